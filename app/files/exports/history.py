"""The columns of a label history, and telling one from a file of labels."""

from typing import TYPE_CHECKING

from app.errors import UserError
from app.files.columns.vocabulary import name_key

if TYPE_CHECKING:
    from app.files.table import Table

COLUMNS = (
    *("event", "time", "analyst", "target", "version", "id", "rows", "text", "context"),
    *("action", "stance", "off_topic", "source", "picked", "suggestion", "model", "note", "undoes", "undone"),
    "independent",
)
_TELLING = {"event", "action", "picked", "undoes", "undone"}
_ACTIONS = {"label", "clear", "skip", "reject", "undo"}


def refuse_labels(table: "Table") -> None:
    """A history's stances include those that were undone, replaced or rejected."""
    places = {name_key(column): place for place, column in enumerate(table.columns)}
    telling = _TELLING & places.keys()
    has_actions = "action" in places and {cells[places["action"]] for cells in table.sample} <= _ACTIONS
    if len(telling) > 2 or (has_actions and (len(telling) > 1 or "suggestion" in places)):
        raise UserError(
            f"{table.name} is a label history, which also lists labels since undone, replaced or rejected."
            ' Import an export of the rows, or only the texts (--label-column "").'
        )
