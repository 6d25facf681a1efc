"""The committee that teaches STCC's students, and that answers for them where they are unsure.

Its members are ridge heads: one for each pair of hypotheses that takes part, and one on a second backbone.
An n-gram model then moves each text towards those that are worded like it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from stance_engine import hypotheses
from stance_engine.backbone.catalogue import cost_of
from stance_engine.models import ngrams, prior, scores
from stance_engine.models.ngrams import NgramModel
from stance_engine.models.ridge import CENTRE_TEXTS, Transfer
from stance_engine.models.ridge_head import RidgeHead
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example, Question

# Of two backbones of different sizes, the larger one's weight.
LARGER = 2 / 3
# A threshold above every margin.
ALWAYS = 2.0
# The committee takes over gradually in this top part of the threshold, so that rounding flips no answer.
_RAMP = 0.2


class Seat(NamedTuple):
    """What one member reads with, and how much it counts."""

    reader: Reader
    question: Question
    weight: float


def weigh(reader: Reader, question: Question, labelled: Sequence[Example]) -> dict[Question, float]:
    """Of a question's own pair and the praise pair, those that take part, the weightiest first."""
    odds, known = hypotheses.candidates([question]), labelled[: hypotheses.MOST_LABELS]
    known = known if hypotheses.can_compare([example.stance for example in known]) else []
    return hypotheses.weigh_pairs(
        odds,
        {pair: reader.read(pair, [example.text for example in known]) for pair in odds},
        [example.stance or 0 for example in known],
        partial(prior.of, reader.backbone.name),
    )


def seats(reader: Reader, second: Reader | None, pairs: Mapping[Question, float]) -> list[Seat]:
    """The second backbone reads with the weightiest pair alone."""
    if second is None:
        return [Seat(reader, pair, weight) for pair, weight in pairs.items()]
    own = 0.5 + (LARGER - 0.5) * float(np.sign(cost_of(reader.backbone.name) - cost_of(second.backbone.name)))
    own_seats = [Seat(reader, pair, own * weight) for pair, weight in pairs.items()]
    return [*own_seats, Seat(second, max(pairs, key=pairs.__getitem__), 1 - own)]


class Member(NamedTuple):
    revision: str  # of its backbone
    question: Question
    weight: float
    head: RidgeHead


@dataclass(frozen=True)
class Committee:
    """For one target. It answers for a student whose margin is below `threshold`."""

    members: Sequence[Member]
    ngrams: NgramModel | None = None
    threshold: float = ALWAYS

    @classmethod
    def fit(
        cls,
        seated: Sequence[Seat],
        labelled: Sequence[Example],
        pool: Sequence[str],
        sources: Mapping[Reader, Sequence[Example]],
        answered: Sequence[Example] = (),
    ) -> "Committee":
        """`sources` are the labelled texts of other targets that each backbone may learn from. `answered` are
        texts with an external model's stance."""
        every, by_model = [*labelled, *answered], [False] * len(labelled) + [True] * len(answered)
        texts, stances = [example.text for example in every], np.array([example.stance for example in every])
        members, said = [], np.zeros((len(pool), 3))
        for reader, question, weight in seated:
            transfer = prior.of(reader.backbone.name, question)
            if others := sources.get(reader):
                lent = reader.read_examples(others)
                transfer = Transfer.fit(others, lent.features, lent.probabilities, transfer)
            known, unknown = reader.read(question, texts), reader.read(question, pool)
            sample = reader.read(question, pool[:CENTRE_TEXTS])
            head = RidgeHead.fit(
                known.features,
                known.probabilities,
                stances,
                transfer=transfer,
                sample=sample,
                answered=by_model,
            )
            members.append(Member(reader.backbone.revision, question, weight, head))
            said += weight * head.scores(unknown.features, unknown.probabilities)
        return cls(members, NgramModel.fit(pool, said) if len(pool) >= ngrams.FEWEST_TEXTS else None)

    def predict_proba(self, reader: Reader, texts: Sequence[str]) -> np.ndarray:
        total = np.zeros((len(texts), 3))
        for revision, question, weight, head in self.members if texts else ():
            own = reader if revision == reader.backbone.revision else reader.second(revision)
            readings = own.read(question, texts)
            total += weight * head.scores(readings.features, readings.probabilities)
        if self.ngrams and texts:
            total = (total + self.ngrams.scores(texts)) / (1 + ngrams.WEIGHT / 2)
        return scores.to_probabilities(total)

    def taking(self, share: float, student: np.ndarray) -> "Committee":
        """With the threshold at which it takes this share of the texts that a student has predicted."""
        if share >= 1 or not len(student):
            return replace(self, threshold=ALWAYS if share else 0.0)
        return replace(self, threshold=float(np.quantile(scores.margins(student), share)) if share else 0.0)

    def amend(self, reader: Reader, texts: Sequence[str], student: np.ndarray) -> np.ndarray:
        """The student's probabilities, with the committee's where it is unsure."""
        short = self.threshold - scores.margins(student)
        rows, amended = np.flatnonzero(short > 0), student.copy()
        own = self.predict_proba(reader, [texts[row] for row in rows.tolist()])
        amended[rows] += np.minimum(short[rows, None] / (_RAMP * self.threshold), 1) * (own - student[rows])
        return amended

    def stored(self, name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its description and its arrays, for a model file."""
        arrays = (
            {f"{name}.idf": self.ngrams.idf, f"{name}.ngrams": self.ngrams.weights} if self.ngrams else {}
        )
        for number, member in enumerate(self.members):
            arrays[f"{name}.{number}.centre"] = member.head.centre
            arrays[f"{name}.{number}.weights"] = member.head.weights
        members = [[one.revision, astuple(one.question), one.weight] for one in self.members]
        return {"members": members, "threshold": self.threshold}, arrays

    @classmethod
    def restored(
        cls, name: str, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> "Committee":
        members = [
            Member(revision, Question(*parts), weight, RidgeHead(centre, weights))
            for number, (revision, parts, weight) in enumerate(description["members"])
            for centre, weights in [(arrays[f"{name}.{number}.centre"], arrays[f"{name}.{number}.weights"])]
        ]
        words = (
            NgramModel(arrays[f"{name}.idf"], arrays[f"{name}.ngrams"]) if f"{name}.idf" in arrays else None
        )
        return cls(members, words, float(description["threshold"]))
