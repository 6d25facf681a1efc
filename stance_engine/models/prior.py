"""The built-in prior: a linear transfer that was fitted on public data, by `benchmarks/fit_priors.py`.

`STANCELAB_PRIORS` names another folder of priors. A backbone that has no file there has none.
"""

import os
from functools import lru_cache
from pathlib import Path

from stance_engine.backbone.catalogue import prior_name
from stance_engine.models import modelfile
from stance_engine.models.ridge import Transfer
from stance_engine.question import Question

FOLDER = Path(__file__).parent / "priors"
# Another corpus lies further off than another target of the same corpus, so its own mean counts for more.
OWN = 2 / 3


def of(backbone: str, *questions: Question) -> Transfer | None:
    """It learned what authors think of a target, and misleads on questions such as what will happen."""
    name = prior_name(backbone)
    if name is None or not all("author" in f"{one.favor} {one.against}".lower() for one in questions):
        return None
    return _load(Path(os.environ.get("STANCELAB_PRIORS") or FOLDER, f"{name}.safetensors"))


def save(prior: Transfer, backbone: str, folder: Path, notes: dict[str, object]) -> None:
    arrays = {"centre": prior.centre, "weights": prior.weights}
    modelfile.write(folder / f"{prior_name(backbone)}.safetensors", {"backbone": backbone} | notes, arrays)


@lru_cache(maxsize=8)
def _load(path: Path) -> Transfer | None:
    return Transfer(**modelfile.read(path)[1], own=OWN) if path.is_file() else None
