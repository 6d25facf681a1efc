"""The keyboard card of the Label and Review pages, and the courier for presses that it leaves behind."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any

import streamlit as st

Save = Callable[[Sequence[dict[str, Any]]], dict[str, bool]]
DECK = 60
_DECK_CHARACTERS = 300_000


@dataclass(frozen=True)
class Action:
    label: str
    keys: tuple[str, ...]
    does: str  # label, skip, reject, undo, or pass, which stores nothing
    stance: str | None = None  # or "suggested"
    look: str = "plain"
    off_topic: bool = False


@dataclass(frozen=True)
class Face:
    """One text as the card shows it."""

    id: int
    text: str
    context: str
    picked: str
    suggestion: str | None
    detail: str


STANCE_ACTIONS = [
    Action("Favor", ("f", "1"), "label", "favor", "favor"),
    Action("Against", ("a", "2"), "label", "against", "against"),
    Action("None", ("n", "3"), "label", "none", "none"),
]
UNDO = Action("Undo", ("u", "z"), "undo")


def _read(*names: str) -> str:
    return "\n".join(files("app.components").joinpath(name).read_text("utf-8") for name in names)


_card = st.components.v2.component(
    "card", html=_read("card.html"), css=_read("card.css"), js=_read("outbox.js", "card.js")
)
_courier = st.components.v2.component("courier", js=_read("outbox.js", "courier.js"))


class Card:
    """Making one saves the presses that it has sent, so a deck made afterwards allows for them."""

    def __init__(self, key: str, save: Save) -> None:
        self._key = key
        post = (st.session_state.get(key) or {}).get("post") or {}
        self.passed = int(post.get("passed", 0))
        known = st.session_state.get("answers", {})
        presses = post.get("presses", [])
        self._answers = {press["key"]: known[press["key"]] for press in presses if press["key"] in known}
        self._answers |= save([press for press in presses if press["key"] not in known])
        st.session_state["answers"] = dict(list((known | self._answers).items())[-1000:])

    def show(self, workspace: str, faces: Sequence[Face], actions: Sequence[Action], **data: object) -> None:
        deck, characters = [], 0
        for face in faces:
            deck.append(asdict(face))
            characters += len(face.text) + len(face.context)
            if characters > _DECK_CHARACTERS and len(deck) > self.passed + 2:
                break
        self._mount(_card, workspace, cards=deck, actions=[asdict(action) for action in actions], **data)

    def deliver(self, workspace: str, page: str) -> None:
        self._mount(_courier, workspace, page=page)

    def _mount(self, component: Callable[..., object], workspace: str, **data: object) -> None:
        data |= {"workspace": workspace, "answers": self._answers, "passed": self.passed}
        component(key=self._key, data=data, on_post_change=lambda: None)
