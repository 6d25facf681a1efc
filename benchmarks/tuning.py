"""Compares STCC's settings on one target's `train` rows, so that no choice rests on a `test` row."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks import accuracy, common, fit_priors, samples
from stance_engine.evaluation.metrics import score
from stance_engine.settings import StccSettings
from stance_engine.training import stcc

LABELS = 20
POOL = 0.55  # of the rows without a label. The others are scored.
SHARES_PASSED_ON = (0.2, 0.3, 0.5)


def student(data: str, target: int, seed: int, **changes: Any) -> accuracy.Figures:
    """`target` is its place in the corpus. Unless `changes` say so, there is one round and no consistency."""
    settings = StccSettings(**{"rounds": 1, "consistency": False, "seed": seed} | changes)
    rows = samples.examples(data, list(common.by_target(samples.first_train(data)).values())[target])
    shuffled = [rows[index] for index in np.random.default_rng([seed, target]).permutation(len(rows))]
    end = LABELS + round(POOL * (len(rows) - LABELS))
    labelled, scored, question = shuffled[:LABELS], shuffled[end:], rows[0].question
    pool = [replace(example, stance=None) for example in shuffled[LABELS:end]]
    pool_texts, texts = ([example.text for example in some] for some in (pool, scored))

    fit_priors.leave_out(data)
    reader = common.reader()
    sources = stcc.Sources(pairs={question: {question: 1.0}}, second=reader.second())
    committee = stcc.convene(reader, labelled, pool, sources)[question]
    # The committee makes all of the first pseudo-labels, so the first teacher need not be trained.
    taught = committee.predict_proba(reader, pool_texts)
    settings = settings.model_copy(update={"committee": settings.rounds > 1})
    *_, last = stcc.train(reader, settings, labelled, pool, sources, start=1, probabilities=taught)
    alone = replace(last.model, committees=None)
    own, on_pool = alone.predict_examples(scored), alone.predict_examples(pool)
    answers = {
        "ridge head": accuracy.ridge_heads(reader, labelled, scored, pool),
        "committee": committee.predict_proba(reader, texts),
        "alone": own,
    }
    for share in SHARES_PASSED_ON:
        answers[f"{share:.0%} passed on"] = committee.taking(share, on_pool).amend(reader, texts, own)
    truth, its = [example.stance for example in scored], answers["committee"].argmax(1)
    return {
        model: {
            "macro_f1": 100 * score(truth, probabilities.argmax(1)).macro_f1,
            "agreement": 100 * float(np.mean(probabilities.argmax(1) == its)),
        }
        for model, probabilities in answers.items()
    }
