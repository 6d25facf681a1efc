"""A text with a colour behind each word."""

from collections.abc import Sequence
from html import escape

import streamlit as st

_ATTENTION, _TOWARDS, _AWAY = "200, 30, 40", "26, 140, 80", "130, 70, 190"
# Without a floor, a text in which no word matters would look as vivid as one that hangs on a word.
_SMALLEST_SCALE = 0.1


def attention(words: Sequence[str], weights: Sequence[float]) -> None:
    top = max(weights, default=0) or 1
    _show([_word(word, _ATTENTION, w / top, f"{w:.1%}") for word, w in zip(words, weights, strict=True)])


def effects(words: Sequence[str], drops: Sequence[float]) -> None:
    """`drops` says how far the prediction falls without each word."""
    top = max([_SMALLEST_SCALE, *map(abs, drops)])
    spans = [
        _word(word, _TOWARDS if drop > 0 else _AWAY, abs(drop) / top, f"{-100 * drop:+.1f} points without")
        for word, drop in zip(words, drops, strict=True)
    ]
    _show(spans)


def _word(word: str, colour: str, strength: float, tip: str) -> str:
    return (
        f'<span style="background: rgba({colour}, {0.6 * strength:.2f})" title="{tip}">{escape(word)}</span>'
    )


def _show(spans: list[str]) -> None:
    st.html(f'<div class="sl-heat" dir="auto">{" ".join(spans)}</div>')
