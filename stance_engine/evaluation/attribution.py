"""Which words a model looks at, and which words its answer depends on. The two often differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from stance_engine.long_texts.passages import Passage, offset_of
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.topics import HIDDEN
from stance_engine.question import STANCES, Question

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
# Each removal reads the passage again. This many tokens in all take about as long as 150 tweets.
TOKEN_BUDGET = 12_000


@dataclass(frozen=True)
class Explanation:
    """One entry for each word of the text, or of its deciding passage.

    `attention` is the last layer's `[CLS]` attention, averaged over heads and hypotheses, as a share of what
    all the words get (the paper's Figure 3). `effects` is the probability of `stance` less its probability
    without the word, so a positive word speaks for the stance. In a long passage, neighbouring words are
    removed together and get the same effect.

    A FECL model also gives the text with its topic words `hidden`, and the `fusion` attention on each word.
    All of this describes the network. Where it passes the text on, `committee` has the final probabilities.
    """

    words: list[str]
    attention: list[float]
    effects: list[float]
    probabilities: list[float]
    stance: str
    hidden: str | None = None
    fusion: list[float] | None = None
    committee: list[float] | None = None


def explain(model: StanceModel, question: Question, text: str, *, masked: bool = False) -> Explanation:
    [passage] = model.reader.passages(question, [text])
    offset = offset_of(passage)
    passage = Passage(passage.strip(), offset)
    words = list(WORD.finditer(passage))
    output = model.run(question, [passage], masked=masked)
    [probabilities] = model.probabilities(question, output, masked=masked)
    [final] = [probabilities] if masked else model.amended(question, [text], probabilities[None])
    stance = int(probabilities.argmax())
    attention, effects = np.zeros(len(words)), np.zeros(len(words))
    fusion = None
    if words:
        _, spans = model.reader.scanner.trunk.tokens.encode(passage)
        # A token's span may begin with the space before its word, so its last character says whose it is.
        owners = np.searchsorted([word.start() for word in words], [end - 1 for _, end in spans], "right") - 1
        on_text = [
            weights[len(frame.before) : len(weights) - len(frame.after)]
            for frame, weights in zip(model.view(question, masked).frames, output.attention[0], strict=True)
        ]
        attention = _by_word(on_text, owners, len(words))
        if output.fusion:
            fusion = _by_word(output.fusion[0].chunk(len(on_text)), owners, len(words)).tolist()

        removals = max(TOKEN_BUDGET // sum(map(len, output.attention[0])), 1)
        runs = np.array_split(np.arange(len(words)), min(removals, len(words)))
        without = [Passage(_without(passage, words[r[0]].start(), words[r[-1]].end()), offset) for r in runs]
        after = model.probabilities(question, model.run(question, without, masked=masked), masked=masked)
        effects = np.repeat(probabilities[stance] - after[:, stance], [len(run) for run in runs])
    return Explanation(
        [word[0] for word in words],
        attention.tolist(),
        effects.tolist(),
        probabilities.tolist(),
        STANCES[stance],
        model.topics.hide(question.target, passage).replace(HIDDEN, "[MASK]") if model.topics else None,
        fusion,
        None if np.array_equal(final, probabilities) else final.tolist(),
    )


def _by_word(by_frame: Sequence[Tensor], owners: np.ndarray, words: int) -> np.ndarray:
    shares = np.zeros(words)
    for weights in by_frame:
        np.add.at(shares, owners[: len(weights)].clip(0), weights[: len(owners)].cpu().numpy())
    return shares / (shares.sum() or 1)


def _without(passage: str, start: int, end: int) -> str:
    before, after = passage[:start], passage[end:]
    return before + (after.lstrip() if before[-1:].isspace() else after)
