"""Macro-F1 of the multilingual and the default backbone on COVID's test rows, which are in English.

python -m benchmarks.multilingual
"""

from benchmarks import accuracy, common, fit_priors, samples
from stance_engine.backbone.catalogue import MULTILINGUAL_BACKBONE
from stance_engine.evaluation.metrics import score
from stance_engine.settings import DEFAULT_BACKBONE

DATA, LABELS = "covid19", 20


def main() -> None:
    test = samples.examples(DATA, samples.split(DATA, "test"))
    labelled = samples.examples(DATA, common.draw_labels(samples.rows(DATA), LABELS, 0))
    pool, figures = samples.examples(DATA, samples.first_train(DATA)), {}
    truth = [example.stance for example in test]
    fit_priors.leave_out(DATA)
    for name, backbone in (("default", DEFAULT_BACKBONE), ("multilingual", MULTILINGUAL_BACKBONE)):
        reader = common.reader(backbone)
        zero_shot, instant = (
            reader.read_examples(test).probabilities,
            accuracy.ridge_heads(reader, labelled, test, pool),
        )
        figures[f"macro-F1 zero-shot, {name}"] = 100 * score(truth, zero_shot.argmax(1)).macro_f1
        figures[f"macro-F1 instant, {name}"] = 100 * score(truth, instant.argmax(1)).macro_f1
    common.report("multilingual", figures)


if __name__ == "__main__":
    main()
