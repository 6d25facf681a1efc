"""Having an audit oversample some rows from now on, and stop. The rows that were drawn before still count."""

from collections import Counter
from dataclasses import asdict, dataclass

from sqlalchemy.orm import Session

from app.errors import UserError
from app.services import audit_race
from app.services.audit_race import Field
from app.services.audit_weights import EVEN_GROUPS
from app.workspace import Workspace
from db import audits, draws, portions
from db.models import Audit
from stance_engine.oversampling import even_factor

# Each takes as many draws as all the rows get evenly, which so keep at least a quarter.
MOST_AT_ONCE = 3
_MOST_VALUES = 200


@dataclass(frozen=True)
class Wish:
    """Rows to oversample."""

    kind: str  # column, language, campaign or groups
    words: str
    value: str | int = ""
    column: str = ""


LONE_TEXTS = Wish(EVEN_GROUPS, "lone texts and small campaigns")


def of_value(column: str, value: str) -> Wish:
    return Wish("column", f"rows whose “{column}” is {f'“{value}”' if value else 'empty'}", value, column)


def campaigns_dominate(workspace: Workspace, target_id: int) -> bool:
    """An even audit would then spend most of its labels on a few campaigns."""
    with workspace.db.read() as session:
        whole = portions.whole(session, target_id)
    return 2 * whole.groups < whole.rows


def values(workspace: Workspace, target_id: int, column: str | None) -> list[tuple[str, int]]:
    """The commonest values of a column, or with None the languages, among the audit's rows in scope."""
    with workspace.db.read() as session:
        rows = draws.candidates(
            session, _current(session, target_id), columns=bool(column), languages=not column
        )
        found = Counter(
            row.extra.get(column, "").strip() if column else row.language for row in rows if row.in_scope
        )
    return found.most_common(_MOST_VALUES)


def oversample(workspace: Workspace, target_id: int, wish: Wish) -> None:
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        running = [one["words"] for one in audit.boosts if one["end"] is None]
        if wish.words in running:
            return
        if len(running) >= MOST_AT_ONCE:
            raise UserError(f"An audit oversamples at most {MOST_AT_ONCE} groups at once. Stop one first.")
        field = Field(session, audit, [*audit.boosts, asdict(wish)])
        parts = field.parts[field.in_scope, -1]
        if not parts.any():
            raise UserError(f"Among the rows that the audit was drawn from, there are no {wish.words}.")
        kept = audit_race.timed(session, audit)[: audit_race.begun(session, audit)]
        span = {"factor": even_factor(parts), "start": kept[-1].time if kept else 0.0, "end": None}
        audit.boosts = [*audit.boosts, asdict(wish) | span]
        field.draw_on([one._replace(parts=[*one.parts, field.parts_of(one.row_id)[-1]]) for one in kept])


def stop(workspace: Workspace, target_id: int, words: str) -> None:
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        kept = audit_race.timed(session, audit)[: audit_race.begun(session, audit)]
        ended = {"end": kept[-1].time if kept else 0.0}
        audit.boosts = [
            one | ended if one["words"] == words and one["end"] is None else one for one in audit.boosts
        ]
        Field(session, audit, audit.boosts).draw_on(kept)


def draw_more(workspace: Workspace, target_id: int) -> None:
    """For an audit that has run out of drawn rows, as when most of them were excluded."""
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        Field(session, audit, audit.boosts).draw_on(audit_race.timed(session, audit))


def _current(session: Session, target_id: int) -> Audit:
    if audit := audits.current(session, target_id):
        return audit
    raise UserError("This target has no audit yet. Start one first.")
