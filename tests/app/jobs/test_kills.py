"""Quick versions of `benchmarks.kills`."""

import pytest

from tests.support.rig import until
from tests.support.trials import Trial


def test_a_killed_server_loses_no_acknowledged_label(corpus, rig):
    corpus(20, name="trained")
    corpus(100, labelled=0, name="labelled")
    rig.serve()
    until(rig.workers, "the server has a worker")
    trial = Trial(rig, "server", seed=1)
    trial.labelling()
    assert trial.seen["labels"] and trial.seen["processes ended"]


@pytest.mark.both_databases
def test_a_killed_import_is_not_partial(rig, tmp_path):
    for seed in range(5):  # on a busy machine, the import may be over before this process has its turn
        trial = Trial(rig, "command", seed)
        trial.importing(tmp_path, latest=0.02)
        if trial.seen["imports under way"]:
            break
    assert trial.seen["imports under way"], "Every kill came after the import."


def test_a_run_outlasts_its_models_process_and_then_the_servers_worker(corpus, rig):
    corpus(150)
    rig.serve()
    for victim, takeovers in (("model", 0), ("worker", 1)):
        trial = Trial(rig, victim, seed=1, epochs=4)
        trial.training()
        assert [trial.seen[name] for name in ("runs under way", "runs", "takeovers")] == [1, 1, takeovers]
        assert trial.seen["rounds kept"]
    assert "The worker stopped with status -9. Another starts" in rig.said(rig.server)
