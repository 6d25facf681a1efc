"""The group of the text on a card, which the G key opens beneath it."""

from app.components.card import Card
from app.services import labelling
from app.views import members
from app.views.visit import Visit


def labelled(chosen: Visit, card: Card) -> dict[str, object] | None:
    """For the card's `grouped`: its text has got the group's label, so it moves on, and U undoes that."""
    text_id = card.told.opened
    batch = text_id and labelling.group_batch(chosen.workspace, chosen.target_id, text_id)
    return {"text": text_id, "batch": batch} if batch else None


def show(chosen: Visit, card: Card) -> None:
    if card.told.opened and not labelled(chosen, card):
        members.show(chosen.workspace, chosen.target_id, card.told.opened, chosen.analyst, card.key)
