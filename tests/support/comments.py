"""Invented comments on a regulation: campaigns of form letters, among distinct comments on the same subject.

Every sentence comes from one small grammar, so distinct comments share far more wording than real ones do.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np


def _choices(listed: str) -> list[str]:
    return listed.split("|")


_OPENINGS = _choices(
    "In my view|Last winter|Where I live|As a nurse I know|By all accounts|Frankly|Since the flood|"
    "After thirty years here I think|My neighbours say|It is plain that|We have seen that|Every season|||||"
)
_WHO = _choices(
    "the rule|the agency|this proposal|the new limit|the permit system|the state|the industry|the county|"
    "the reporting duty|the draft|our council|the inspection plan|the buffer zone|the fee|the exemption"
)
_DOES = _choices(
    "protects|threatens|ignores|burdens|would help|could ruin|overlooks|depends on|has failed|will change|"
    "should consult|must answer to|does little for|takes money from|gives hope to|was written for"
)
_WHICH = _choices(
    "small|rural|local|young|poor|coastal|older|working|nearby|tribal|urban|private|upstream|||"
)
_WHOM = _choices(
    "farms|families|wetlands|businesses|schools|ranchers|towns|anglers|wells|builders|utilities|forests|"
    "hospitals|workers|landowners|streams|tenants|orchards|mills|children|veterans|beaches|dairies|parks"
)
_HOW = _choices(
    "because|while|although|and so|even though|as long as|now that|unless|and meanwhile|just when|but|since"
)
_THINGS = _choices(
    "costs|nitrates|taxes|floods|lawsuits|prices|delays|fish stocks|wages|permits|complaints|yields|rents|"
    "water bills|fines|droughts|profits|spills|jobs|forms"
)
_MOVE = _choices(
    "keep rising|have doubled|are falling|go unmeasured|vary widely|remain a worry|get worse|stay flat|"
    "pile up|are hard to predict|came as a shock|matter most|return|were never studied"
)
_WHERE = _choices(
    "in the valley|each spring|across the region|downstream|year after year|on our road|near the lake|"
    "in dry years|along the coast|without warning||||"
)
_STOCK = _choices(
    "Thank you for the opportunity to comment on this proposed rule.|I am writing to comment on the proposed "
    "clean water rule.|I urge the agency to withdraw this rule.|I strongly support the proposed rule.|"
    "Please take my comments into consideration.|Clean water is essential to our health and our economy.|"
    "I am a concerned citizen and a taxpayer.|Thank you for your time and attention to this matter."
)
_GREETINGS = _choices(
    "Dear Administrator,|To whom it may concern:|Dear Sir or Madam,|Hello,|Attention, Office of Water:|"
    "Dear Mr. {name},|Re: docket 2291.|Members of the board,|"
)
_CLOSINGS = _choices("Sincerely,|Regards,|Respectfully,|Thank you,|From|In hope,|A worried voter,|")
_SYLLABLES = _choices("an|bel|cor|da|el|fen|gar|hol|is|jo|kim|lu|mar|nor|ol|pet|ros|sam|tor|vi|wen|ya|zel")
SHORT = 3


class Comment(NamedTuple):
    text: str
    campaign: int | None
    sentences: int  # in the campaign's letter, or in the comment


def sentence(random: Random) -> str:
    parts = (_OPENINGS, _WHO, _DOES, _WHICH, _WHOM, _HOW, _THINGS, _MOVE, _WHERE)
    said = " ".join(filter(None, map(random.choice, parts)))
    return f"{said[0].upper()}{said[1:]}."


def _name(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=random.randint(2, 3))).title()


def _body(random: Random, sentences: int) -> list[str]:
    """Up to two of the sentences are stock phrases, and most are not."""
    stock = random.sample(_STOCK, random.randint(0, min(2, sentences // 2)))
    return [*stock[:1], *(sentence(random) for _ in range(sentences - len(stock))), *stock[1:]]


def _signed(random: Random, body: list[str]) -> str:
    greeting = random.choice(_GREETINGS).format(name=_name(random))
    signature = f"{random.choice(_CLOSINGS)} {_name(random)} {_name(random)}, {_name(random)}ville"
    return random.choice([" ", "\n\n"]).join([greeting, " ".join(body), signature.strip()]).strip()


def _copies(random: Random, campaign: int, count: int) -> Iterator[Comment]:
    """Each has a sentence of its own. In a letter longer than `SHORT`, half put it in place of another."""
    letter = _body(random, random.choice([2, 3, 3, 4, 5, 6, 8, 12]))
    for _ in range(count):
        place = random.randrange(len(letter))
        replaced = len(letter) > SHORT and random.random() < 0.5
        body = [*letter[:place], sentence(random), *letter[place + replaced :]]
        yield Comment(_signed(random, body), campaign, len(letter))


def comments(count: int, seed: int) -> list[Comment]:
    """Half are in campaigns, of 2 to 1,000 copies, with as many campaigns in each doubling of the size."""
    random, made, campaign = Random(seed), list[Comment](), 0
    while len(made) < count // 2:
        campaign += 1
        made += _copies(random, campaign, min(round(2 * 500 ** random.random()), count // 2 - len(made)))
    while len(made) < count:
        body = _body(random, random.choice([1, 2, 2, 3, 3, 4, 5, 6, 8, 12]))
        made.append(Comment(_signed(random, body), None, len(body)))
    random.shuffle(made)
    return made


def _pairs(keys: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(keys).values())


def pairwise(made: Sequence[Comment], firsts: Sequence[int]) -> dict[str, float]:
    copies = [(one, first) for one, first in zip(made, firsts, strict=True) if one.campaign]

    def recall(among: list[tuple[Comment, int]]) -> float:
        true = _pairs(one.campaign for one, _ in among)
        return _pairs((one.campaign, first) for one, first in among) / true if true else np.nan

    sizes, true_sizes = Counter(firsts), Counter(one.campaign for one in made)
    distinct = [first for one, first in zip(made, firsts, strict=True) if not one.campaign]
    return {
        "precision": _pairs((one.campaign, first) for one, first in copies) / _pairs(firsts),
        "recall": recall(copies),
        "recall, letters of 2 or 3 sentences": recall([c for c in copies if c[0].sentences <= SHORT]),
        "recall, campaigns of up to 10": recall([c for c in copies if true_sizes[c[0].campaign] <= 10]),
        "distinct comments put in a group": sum(sizes[first] > 1 for first in distinct) / len(distinct),
    }
