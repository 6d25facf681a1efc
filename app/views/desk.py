"""What every tab with a card shares: the card on the left, and the guidelines beside it."""

from collections.abc import Sequence
from zlib import crc32

import streamlit as st

from app.components import plain
from app.components.card import DECK, STANCE_ACTIONS, UNDO, Action, Card, Face
from app.services import dealing, suggestions, targets
from app.services.dealing import Seen
from app.views import group_panel
from app.views.visit import Visit

_WITHHELD = "Colleagues hold the texts that are left. Any that they give back will appear here."
_OFF_TOPIC = Action("Off-topic", ("o", "4"), "label", "none", off_topic=True)


class Desk:
    """Make one before looking up any text, and give its `seen` to whatever deals them."""

    def __init__(self, chosen: Visit, mode: str) -> None:
        self._chosen, self._scope = chosen, f"{mode}:{chosen.target_id}:{chosen.analyst}"
        # A new card for another analyst, who must not find the last one's text and label on it.
        self._card = Card(f"card-{crc32(self._scope.encode())}")
        self.definition = targets.definition(chosen.workspace, chosen.target_id)
        told = self._card.told
        self.size, self.seen = DECK, Seen(told.showing, told.pressed, told.passed)

    def card(
        self,
        faces: Sequence[Face],
        empty: str,
        *,
        stores_skips: bool,
        withheld: bool = False,
        hideable: bool = False,
        poll: bool = False,
    ) -> None:
        chosen = self._chosen
        self._card.show(
            chosen.workspace.identity,
            faces,
            [*STANCE_ACTIONS, _OFF_TOPIC, Action("Skip", ("s",), "skip" if stores_skips else "pass"), UNDO],
            scope=self._scope,
            definition=self.definition.id,
            analyst=chosen.analyst,
            question=f"Where does the author stand on “{self.definition.name}”?",
            empty=_WITHHELD if withheld else empty,
            hideable=hideable,
            poll=poll or (withheld and not faces),
            shared=dealing.has_colleagues(chosen.workspace, chosen.target_id, chosen.analyst),
            grouped=group_panel.labelled(chosen, self._card),
        )

    def group(self) -> None:
        group_panel.show(self._chosen, self._card)

    def guidelines(self) -> None:
        st.write("**Guidelines**")
        if self.definition.guidelines:
            plain.passage(self.definition.guidelines)
        else:
            plain.aside("None yet. Write them on the Targets page.")


def blind(card: suggestions.Card, detail: str) -> Face:
    return Face(card.item.text_id, card.item.body, card.item.context, card.picked, None, detail)
