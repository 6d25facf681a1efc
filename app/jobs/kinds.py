"""Each kind of job: the queue that it waits in, and the function that does one step of it.

Steps are named, not imported, as they bring in torch and only the model process may.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    queue: str
    step: str


KINDS = {
    "read": Kind("long", "app.jobs.steps.reading:read_ahead"),
    "borrow": Kind("long", "app.jobs.steps.reading:borrow"),
    "pairs": Kind("long", "app.jobs.steps.reading:read_pairs"),
    "check": Kind("long", "app.jobs.steps.checking:check_transfer"),
    "rank": Kind("short", "app.jobs.steps.checking:rank_hypotheses"),
    "score": Kind("long", "app.jobs.steps.scoring:score"),
    "help": Kind("long", "app.jobs.steps.helping:help_out"),
    "train": Kind("long", "app.jobs.steps.training:train"),
    "apply": Kind("long", "app.jobs.steps.scoring:apply"),
    "ask": Kind("llm", "app.jobs.steps.asking:ask"),
    "map": Kind("maps", "app.jobs.steps.inspection:draw_map"),
    "explain": Kind("short", "app.jobs.steps.inspection:explain_text"),
    "try": Kind("short", "app.jobs.steps.inspection:try_hypotheses"),
}
QUEUES = sorted({kind.queue for kind in KINDS.values()})
# Only workers with a GPU listen to this one.
GPU_QUEUE = "gpu"
# A worker looks at this one only when it has nothing else to do.
HELP_QUEUE = "help"
