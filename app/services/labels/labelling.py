"""Storing what analysts press on a card, and finding their labels and notes again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from sqlalchemy.orm import Session

from app.services.corpus.targets import NAME_CHARACTERS
from app.services.labels import assignment, bulk
from app.storage.workspace import Workspace
from db.corpus import texts
from db.corpus.texts import Item
from db.engine.errors import BusyError
from db.labelling import labels, undoing
from db.labelling.resolution import GROUP, person
from db.models import Definition, Label, Run, TargetText

Stance = Literal["favor", "against", "none"]
NOTE_CHARACTERS = 2000
SEARCH_LIMIT = 200
_WAIT_SECONDS = 2
_Id = Field(ge=1, lt=2**31)


class Press(BaseModel):
    """One key press on a card. It names the text and target that were showing, so it can arrive late."""

    model_config = ConfigDict(extra="ignore")

    key: str = Field(min_length=8, max_length=64)
    definition: int = _Id
    text: int = _Id
    action: Literal["label", "skip", "reject", "undo"]
    stance: Stance | None = None
    analyst: str = Field(min_length=1, max_length=NAME_CHARACTERS)
    picked: Literal["model", "random", "rejected", "review", "audit", "double", "reread", "settle"]
    suggestion: Stance | None = None
    run: int | None = Field(default=None, ge=1, lt=2**31)
    off_topic: bool = False
    note: str | None = Field(default=None, max_length=NOTE_CHARACTERS)  # None: it was not edited
    undoes: str = Field(default="", max_length=64)

    @model_validator(mode="after")
    def _has_its_stance(self) -> Self:
        if (self.stance is None) == (self.action in ("label", "reject")):
            raise ValueError("the action and the stance do not fit")
        return self


class Answers(NamedTuple):
    """What the browser is told, by the key of each press."""

    stored: dict[str, bool]  # whether it is now on disk
    remarks: dict[str, str]  # on an undo that did less than the card expects


def save(workspace: Workspace, sent: Sequence[dict[str, Any]], signed_in: str | None = None) -> Answers:
    """Store the presses in order, each only once, and each as a batch of its own.

    A press by someone who is not the one signed in gets no answer, so the browser keeps it for them.
    Raises `BusyError`, and stores nothing, if an import does not let go of the database soon.
    """
    answers = Answers({}, {})
    presses = []
    for one in sent:
        try:
            press = Press.model_validate(one)
        except ValidationError:
            answers.stored[str(one.get("key"))] = False
            continue
        if person(press.analyst) == person(signed_in or press.analyst):
            presses.append(press.model_copy(update={"analyst": signed_in or press.analyst}))
    if presses:
        _store(workspace, presses, answers)
    return answers


def _store(workspace: Workspace, presses: Sequence[Press], answers: Answers) -> None:
    # For each target and analyst, the texts that were pressed, and whether the last press is an undo.
    pressed: dict[tuple[int, str], dict[int, bool]] = defaultdict(dict)
    with workspace.db.read() as session:
        for press in presses:
            if definition := session.get(Definition, press.definition):
                pressed[definition.target_id, press.analyst][press.text] = press.action == "undo"
    for whose, undone in pressed.items():
        if any(undone.values()):  # such a text is open again, and back on the analyst's card
            assignment.hold(workspace, *whose, undone)
    try:
        with workspace.db.write_labels(wait=_WAIT_SECONDS) as session:
            for press in presses:
                answers.stored[press.key] = _save(session, press, answers.remarks)
    except BusyError:
        for whose, undone in pressed.items():
            assignment.hold(workspace, *whose, undone)
        raise
    for whose, undone in pressed.items():
        assignment.release(workspace, *whose, {text_id for text_id in undone if not undone[text_id]})


def _save(session: Session, press: Press, remarks: dict[str, str]) -> bool:
    definition = session.get(Definition, press.definition)
    if definition is None or session.get(TargetText, (definition.target_id, press.text)) is None:
        return False
    if press.action == "undo":
        undone = undoing.undo(session, definition.target_id, press.undoes, press.analyst)
        if undone.changed_since or not undone.texts:
            remarks[press.key] = bulk.said_of(undone, "that decision")
        return True
    if (note := press.note) is None:
        earlier = labels.notes(session, definition.target_id, [press.text]).get(press.text, {})
        note = earlier.get(person(press.analyst), "")
    event = labels.Event(
        key=labels.CARD + press.key,
        batch=press.key,
        target_id=definition.target_id,
        definition_id=definition.id,
        text_id=press.text,
        action=press.action,
        stance=press.stance,
        source="reviewed" if press.picked == "review" else "analyst",
        analyst=press.analyst,
        picked=press.picked,
        suggestion=press.suggestion,
        run_id=press.run if press.run and session.get(Run, press.run) else None,  # it may have been deleted
        off_topic=press.off_topic and press.stance == "none",
        note=note,
        independent=press.action == "label" and press.picked not in ("review", "settle"),
    )
    labels.record(session, [event])
    return True


def group_batch(workspace: Workspace, target_id: int, text_id: int) -> str | None:
    """The batch of the text's label, if that was given to its group."""
    with workspace.db.read() as session:
        item = texts.by_id(session, target_id, [text_id]).get(text_id)
        return session.get_one(Label, item.label_id).batch if item and item.picked == GROUP else None


def search(
    workspace: Workspace,
    target_id: int,
    words: str = "",
    states: Sequence[str] = ("labelled",),
    stance: str | None = None,
) -> list[Item]:
    """Matching texts, the most recently labelled first."""
    with workspace.db.read() as session:
        return texts.search(session, target_id, words, states, stance, SEARCH_LIMIT)


def look_up(workspace: Workspace, target_id: int, text_ids: Iterable[int]) -> dict[int, Item]:
    with workspace.db.read() as session:
        return texts.by_id(session, target_id, text_ids)


def notes(workspace: Workspace, target_id: int, text_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    with workspace.db.read() as session:
        return labels.notes(session, target_id, text_ids)
