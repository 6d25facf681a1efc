"""Every experiment behind the docs' accuracy tables, and where its result is kept."""

import json
import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import common

DATA = {"semeval2016": "SemEval", "covid19": "COVID"}
CORPORA = DATA | {"replies": "Replies"}
BASELINE = "a49d435"
MODELS, DRAWS = ("quick", "accurate", BASELINE), ("random", "picked")
# The ablations in the STCC paper's Tables 2 and 3, and two of our own: the correction and a second layer.
STCC_VARIANTS: dict[str, dict[str, Any]] = {
    "Without consistency (−TCR)": {"consistency": False},
    "Without the contrastive loss (−TCL)": {"contrastive": False},
    "Without self-training (−ST)": {"self_training": False},
    "Contrastive loss alone (−ST&TCR)": {"self_training": False, "consistency": False},
    "Consistency alone (−ST&TCL)": {"self_training": False, "contrastive": False},
    "Self-training alone (−TCR&TCL)": {"consistency": False, "contrastive": False},
    "Self-training and plain SCL": {"consistency": False, "target_aware": False},
    "Labels alone (−ST&TCR&TCL)": {"self_training": False, "consistency": False, "contrastive": False},
    "Without the correction": {"correction": False},
    "Two trainable layers": {"trainable_layers": 2},
    "Random deletion for the mask": {"augmentation": "deletion"},
    "Synonyms for the mask": {"augmentation": "synonyms"},
    "Back-translation for the mask": {"augmentation": "translation"},
}
# Targets by their places in their corpora. Settings that make the backbone read again are tried on a few.
ALL_TARGETS = [
    (data, place) for data, count in zip(CORPORA, (6, 4, 3), strict=True) for place in range(count)
]
FEW_TARGETS = [("semeval2016", 0), ("covid19", 0), ("semeval2016", 2), ("semeval2016", 4)]
SCHEDULES_AND_LOSSES: dict[str, dict[str, Any]] = {
    "One epoch, of 4 or 5 steps": {"steps": 1},
    "20 steps": {},
    "60 steps": {"steps": 60},
    "With consistency": {"consistency": True},
    "Without the contrastive loss": {"contrastive": False},
    "A learning rate of 1e-4": {"learning_rate": 1e-4},
    "Five rounds with consistency, which is the default": {"rounds": 5, "consistency": True},
}
DEPTHS_AND_MASKS: dict[str, dict[str, Any]] = {
    name: {"batch_size": 16} | changes
    for name, changes in (
        ("The last layer", {}),
        ("… with the target masked", {"consistency": True}),
        ("… with words deleted", {"consistency": True, "augmentation": "deletion"}),
        ("… with synonyms", {"consistency": True, "augmentation": "synonyms"}),
        ("Four layers, at a rate of 1e-4", {"trainable_layers": 4, "learning_rate": 1e-4}),
        ("The whole model, at 1e-5", {"whole_model": True, "learning_rate": 1e-5}),
        ("The whole model, at 4e-5", {"whole_model": True, "learning_rate": 4e-5}),
    )
}
# The correction would hide what the network itself learns, so FECL's ablations go without it.
FECL_VARIANTS: dict[str, dict[str, Any]] = {
    "Without the correction": {"correction": False},
    "… and random masks (w/o topicmask)": {"correction": False, "topic_masking": False},
    "… and no contrastive loss (w/o Instance-CL)": {"correction": False, "contrastive": False},
    "… and no attention (w/ concat)": {"correction": False, "attention_fusion": False},
}


@dataclass(frozen=True)
class Experiment:
    function: str
    options: dict[str, Any]
    seeded: bool = True  # otherwise every seed would give the first one's result

    def path(self, seed: int) -> Path:
        name = "-".join([self.function.replace(":", "-"), *(f"{k}={v}" for k, v in self.options.items())])
        return common.RESULTS / "accuracy" / f"{name}-seed={seed}.json"

    def run(self, seed: int) -> None:
        figures = pkgutil.resolve_name(f"benchmarks.{self.function}")(seed=seed, **self.options)
        draft = self.path(seed).with_suffix(".partial")
        draft.write_text(json.dumps({"hardware": common.hardware(), "figures": figures}))
        draft.replace(self.path(seed))

    def results(self) -> list[dict[str, Any]]:
        """The results of seeds 0, 1, 2 and so on, up to the first seed that has not finished."""
        found = []
        while self.path(len(found)).is_file():
            found.append(json.loads(self.path(len(found)).read_text()))
        return found


def analyst(data: str, model: str, draw: str) -> Experiment:
    return Experiment("analyst:run", {"data": data, "model": model, "draw": draw}, seeded=draw != "none")


def tuning(targets: Sequence[tuple[str, int]], changes: dict[str, Any]) -> list[Experiment]:
    return [Experiment("tuning:student", {"data": data, "target": n, **changes}) for data, n in targets]


def few_shot(data: str, labels: int = 20, **changes: Any) -> Experiment:
    return Experiment("accuracy:few_shot", {"data": data, "labels": labels, **changes})


def unseen(data: str, **changes: Any) -> Experiment:
    """On SemEval and COVID, the full method is also scored with 20 labels on the new target."""
    return Experiment("accuracy:unseen", {"data": data} | (changes or {"labels": 20 * (data in DATA)}))


def setfit(data: str) -> Experiment:
    return Experiment("setfit_baseline:few_shot", {"data": data, "labels": 20})


def fidelity(*, contrastive: bool) -> Experiment:
    return Experiment("accuracy:fidelity", {"contrastive": contrastive})


CROSS_TARGET, VAST = Experiment("accuracy:cross_target", {}), Experiment("accuracy:vast", {})


def experiments() -> Iterator[Experiment]:
    """Every experiment, beginning with those behind the headline figures."""
    yield from (analyst(data, m, draw) for m in MODELS for draw in ("none", *DRAWS) for data in CORPORA)
    yield from (few_shot(data, labels) for labels in (20, 10, 5) for data in DATA)
    yield from (unseen(data) for data in (*DATA, "wtwt"))
    yield from (CROSS_TARGET, VAST)
    yield from (few_shot("covid19", **changes) for changes in STCC_VARIANTS.values())
    yield from (unseen("covid19", **changes) for changes in FECL_VARIANTS.values())
    for targets, variants in ((ALL_TARGETS, SCHEDULES_AND_LOSSES), (FEW_TARGETS, DEPTHS_AND_MASKS)):
        yield from (one for changes in variants.values() for one in tuning(targets, changes))
    yield from map(setfit, DATA)
    yield from (fidelity(contrastive=contrastive) for contrastive in (False, True))
