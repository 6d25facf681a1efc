"""Runs one `stancelab` command for each line of JSON that it is sent, and answers with an empty line.

It works in whichever checkout is on the path. Jobs are done in this process, so that hundreds of commands
do not each wait for torch to load.
"""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module, util

from app.cli import _app
from app.jobs.runner import Runner
from db import jobs

do_step = import_module(
    "app.jobs.child" if util.find_spec("app.jobs.child") else "app.jobs.model_process"
).do_step


def step(runner: Runner, job_id: int, ticket: str) -> bool:
    do_step(runner._workspace, job_id, ticket)
    with runner._workspace.db.read() as session:
        return jobs.held(session, job_id, ticket) is not None


if __name__ == "__main__":
    setattr(Runner, "step", step)  # noqa: B010
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):
            arguments = json.loads(line)
            # The public sets are scored as they were published, as a checkout that cleans nothing reads them.
            arguments += ["--no-clean"] * (
                "import" in arguments and bool(util.find_spec("app.files.cleaning"))
            )
            _app(arguments, standalone_mode=False)
        print(flush=True)
