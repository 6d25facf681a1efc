"""Macro-F1 of the multilingual and the default backbone on COVID's test rows, which are in English.

python -m benchmarks.multilingual
"""

import numpy as np

from benchmarks import accuracy, common, samples
from stance_engine.backbone.catalogue import MULTILINGUAL_BACKBONE
from stance_engine.evaluation.metrics import score
from stance_engine.models.ridge import RidgeHead
from stance_engine.question import by_question
from stance_engine.settings import DEFAULT_BACKBONE

DATA, LABELS = "covid19", 20


def main() -> None:
    test = samples.examples(DATA, samples.split(DATA, "test"))
    labelled = samples.examples(DATA, common.draw_labels(samples.rows(DATA), LABELS, 0))
    truth, own, figures = [example.stance for example in test], by_question(labelled), {}
    for name, backbone in (("default", DEFAULT_BACKBONE), ("multilingual", MULTILINGUAL_BACKBONE)):
        asked, known = (accuracy.reader(backbone).read_examples(some) for some in (test, labelled))
        corrected = np.zeros((len(test), 3))
        for question, rows in by_question(test).items():
            mine = own[question]
            stances = [labelled[row].stance for row in mine]
            model = RidgeHead().fit(known.features[mine], known.probabilities[mine], stances)
            corrected[rows] = model.predict_proba(asked.features[rows], asked.probabilities[rows])
        figures[f"macro-F1 zero-shot, {name}"] = 100 * score(truth, asked.probabilities.argmax(1)).macro_f1
        figures[f"macro-F1 instant, {name}"] = 100 * score(truth, corrected.argmax(1)).macro_f1
    common.report("multilingual", figures)


if __name__ == "__main__":
    main()
