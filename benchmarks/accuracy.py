"""The accuracy experiments. Each trains on `train` with the product's own code, and scores `test`.

Each returns, for every model in it, its figures in percent. No test row is ever in a pool.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from benchmarks import common, fit_priors, samples
from benchmarks.common import Row, reader
from stance_engine.backbone.catalogue import second_for
from stance_engine.backbone.device import has_gpu
from stance_engine.evaluation.metrics import score
from stance_engine.models import prior
from stance_engine.models.ridge import CENTRE_TEXTS, Transfer
from stance_engine.models.ridge_head import RidgeHead
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES, Example, by_question
from stance_engine.settings import FeclSettings, StccSettings
from stance_engine.training import fecl, stcc
from stance_engine.training.presets import PAPER_BACKBONE, fecl_preset, stcc_preset

CROSS_TARGETS = [
    ("Feminist Movement", "Legalization of Abortion"),
    ("Legalization of Abortion", "Feminist Movement"),
    ("Hillary Clinton", "Donald Trump"),
    ("Donald Trump", "Hillary Clinton"),
]

Figures = dict[str, dict[str, float]]
# For each model, probabilities for some rows.
Answers = dict[str, np.ndarray]


def few_shot(data: str, labels: int, seed: int, **changes: Any) -> Figures:
    """All of a data set's targets train together, each on a few labels. The other rows are the pool."""
    settings = StccSettings(**stcc_preset("auto", has_gpu()).model_dump() | changes | {"seed": seed})
    fit_priors.leave_out(data)
    labelled, pool = _draw(data, samples.first_train(data), labels, seed, settings.pool_size)
    test = samples.split(data, "test")
    asked = samples.examples(data, test, labelled=False)
    answers = {"zero-shot": reader().read_examples(asked, keep=True).probabilities}
    answers["instant"] = ridge_heads(reader(), labelled, asked, pool, labelled)
    *_, last = stcc.train(reader(), settings, labelled, pool, stcc.Sources(second=second_reader(settings)))
    answers["student"] = last.model.predict_examples(asked)
    return figures(test, answers)


def unseen(data: str, seed: int, labels: int = 0, **changes: Any) -> Figures:
    """Each target in turn is the new one, and the others lend all of `train`. `labels` then adds its own."""
    train, parts, test = common.by_target(samples.split(data, "train")), [], []
    for target, rows in common.by_target(samples.split(data, "test")).items():
        sources = [row for other, some in train.items() if other != target for row in some]
        parts.append(_transfer(data, sources, train[target], rows, seed, labels, changes))
        test += rows
    return figures(test, {model: np.concatenate([part[model] for part in parts]) for model in parts[0]})


def cross_target(seed: int) -> Figures:
    """One source for one new target. As in the FECL paper: the mean of micro- and macro-F1, none aside."""
    train, test = (common.by_target(samples.split("semeval2016", split)) for split in ("train", "test"))
    found: dict[str, list[float]] = {}
    for source, new in CROSS_TARGETS:
        for model, probabilities in _transfer(
            "semeval2016", train[source], train[new], test[new], seed, 0, {}
        ).items():
            scores = score(_truth(test[new]), probabilities.argmax(1))
            counts = scores.confusion
            micro = 2 * counts.diagonal()[:2].sum() / (counts[:2].sum() + counts[:, :2].sum())
            found.setdefault(model, []).append(50 * (micro + scores.favg))
    return {model: {"mean": float(np.mean(values))} for model, values in found.items()}


def vast(seed: int, splits: Sequence[str] = ("zero-shot", "few-shot")) -> Figures:
    """One model for all of VAST's targets. Few-shot ones have a few rows among the sources."""
    test = samples.split("vast", *splits)
    answers = _transfer("vast", samples.split("vast", "train"), [], test, seed, 0, {})
    places = {split: [n for n, row in enumerate(test) if row.split == split] for split in splits}
    return {
        model: {
            split: 100 * score(_truth(test)[rows], probabilities[rows].argmax(1)).macro_f1
            for split, rows in places.items()
        }
        for model, probabilities in answers.items()
    }


def fidelity(seed: int, contrastive: bool) -> Figures:
    """The STCC paper's BERT and TCL rows on SemEval at 20 labels, with its Table 4's settings."""
    own = {"lambda_contrastive": 0.2, "temperature": 0.05} if contrastive else {"learning_rate": 2e-5}
    changes = own | {"seed": seed, "rounds": 0, "contrastive": contrastive}
    settings = StccSettings(**stcc_preset("paper", has_gpu()).model_dump() | changes)
    labelled, _ = _draw("semeval2016", samples.split("semeval2016", "train"), 20, seed, 0)
    test = samples.split("semeval2016", "test")
    [teacher] = stcc.train(reader(PAPER_BACKBONE), settings, labelled, [])
    return figures(test, {"teacher": teacher.model.predict_examples(samples.examples("semeval2016", test))})


def figures(test: Sequence[Row], answers: Answers) -> Figures:
    """Macro-F1 and Favg pooled over targets, and the mean of each target's Favg."""
    truth, targets = _truth(test), np.array([row.target for row in test])
    found = {}
    for model, probabilities in answers.items():
        guesses = probabilities.argmax(1)
        pooled = score(truth, guesses)
        each = [score(truth[targets == target], guesses[targets == target]).favg for target in set(targets)]
        found[model] = {
            "macro_f1": 100 * pooled.macro_f1,
            "favg": 100 * pooled.favg,
            "mean favg": 100 * float(np.mean(each)),
        }
    return found


def _truth(rows: Sequence[Row]) -> np.ndarray:
    return np.array([STANCES.index(row.stance) for row in rows])


def _draw(
    data: str, train: list[Row], labels: int, seed: int, size: int
) -> tuple[list[Example], list[Example]]:
    drawn = common.draw_labels(train, labels, seed)
    taken = {(row.target, row.text) for row in drawn}
    rest = common.by_target(row for row in train if (row.target, row.text) not in taken)
    pool = [row for rows in rest.values() for row in rows[:size]]
    return samples.examples(data, drawn), samples.examples(data, pool, labelled=False)


def _transfer(
    data: str,
    sources: list[Row],
    own: list[Row],
    test: list[Row],
    seed: int,
    labels: int,
    changes: Mapping[str, Any],
) -> Answers:
    """As an analyst would: FECL before any label of the new target, and STCC once it has some."""
    settings = FeclSettings(**fecl_preset("auto", has_gpu()).model_dump() | dict(changes) | {"seed": seed})
    lent, asked = samples.examples(data, sources), samples.examples(data, test, labelled=False)
    new = samples.examples(data, own[: settings.pool_size], labelled=False)
    fit_priors.leave_out(data)
    model = fecl.train(reader(), settings, fecl.find_topics(settings, lent + new), lent, new)
    answers = {
        "zero-shot": reader().read_examples(asked, keep=True).probabilities,
        "linear transfer": ridge_heads(reader(), [], asked, new, lent),
    }
    for question, rows in by_question(asked).items():  # kept, so that other seeds need not read them again
        model.inputs(question, reader().passages(question, [asked[row].text for row in rows]), keep=True)
    answers["fecl"] = model.predict_examples(asked)
    if labels:
        stcc_settings = stcc_preset("auto", has_gpu()).model_copy(update={"seed": seed})
        labelled, pool = _draw(data, own, labels, seed, stcc_settings.pool_size)
        answers["instant"] = ridge_heads(reader(), labelled, asked, new, lent)
        others = stcc.Sources(
            lent,
            dict(zip(pool, model.predict_examples(pool), strict=True)),
            second=second_reader(stcc_settings),
        )
        *_, last = stcc.train(reader(), stcc_settings, labelled, pool, others)
        answers["student"] = last.model.predict_examples(asked)
    return answers


def ridge_heads(
    reader: Reader,
    labelled: Sequence[Example],
    asked: Sequence[Example],
    pool: Sequence[Example],
    sources: Sequence[Example] = (),
) -> np.ndarray:
    """The instant model of each target's main pair of hypotheses. It takes no source on its own target."""
    probabilities = np.zeros((len(asked), 3))
    for question, rows in by_question(asked).items():
        transfer = prior.of(reader.backbone.name, question)
        if others := [example for example in sources if example.question != question]:
            transfer = _transfer_from(reader, tuple(others), transfer)
        own = [example for example in labelled if example.question == question]
        first = [example for example in pool if example.question == question] or [asked[row] for row in rows]
        known, sample, new = (
            reader.read(question, [example.text for example in some], keep=True)
            for some in (own, first[:CENTRE_TEXTS], [asked[row] for row in rows])
        )
        stances = [example.stance or 0 for example in own]
        head = RidgeHead.fit(known.features, known.probabilities, stances, transfer=transfer, sample=sample)
        probabilities[rows] = head.predict_proba(new.features, new.probabilities)
    return probabilities


@lru_cache(maxsize=1)
def _transfer_from(reader: Reader, sources: tuple[Example, ...], start: Transfer | None) -> Transfer:
    readings = reader.read_examples(sources, keep=True)
    return Transfer.fit(sources, readings.features, readings.probabilities, start)


def second_reader(settings: StccSettings) -> Reader | None:
    wanted = settings.committee and settings.second_opinion and second_for(reader().backbone.name)
    return reader().second() if wanted else None
