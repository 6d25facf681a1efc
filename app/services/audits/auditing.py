"""An audit as the Label page works through it, and having it oversample some rows."""

from collections import Counter
from dataclasses import asdict, dataclass

from sqlalchemy.orm import Session

from app.errors import UserError
from app.services.audits import sampling
from app.services.audits.sampling import EVEN_GROUPS, Field
from app.services.labels.assignment import Assigner, Seen
from app.services.labels.suggestions import Card
from app.storage.workspace import Workspace
from db.corpus import texts
from db.labelling import audits
from db.modelling import text_weights
from db.models import Audit
from stance_engine.prevalence.oversampling import even_factor

# Rows count only once all before them are answered, so a team keeps close together in the draw.
_TEAM_LEASE = 6
# Each oversampled group takes as many draws as the even sample, which therefore keeps at least a quarter.
MOST_AT_ONCE = 3
_MOST_VALUES = 200


@dataclass(frozen=True)
class Progress:
    audit: Audit
    counted: Counter[str]  # the sample's rows that are labelled, skipped and disputed
    ahead: int  # texts that are answered, but come after a row that is not
    later_rows: int
    cards: list[Card]
    skipped: int  # texts, whether or not the rows drawn before them are answered
    withheld: bool  # colleagues hold some of the rows


@dataclass(frozen=True)
class Stratum:
    """Rows to oversample."""

    kind: str  # column, language, campaign or groups
    words: str
    value: str | int = ""
    column: str = ""


def begin(workspace: Workspace, target_id: int, analyst: str) -> None:
    """Draw an audit, or extend it to the rows that came since. With none such, the audit stays."""
    with workspace.db.write() as session:
        if audits.later_rows(session, target_id):
            sampling.begin(session, target_id, analyst)
        elif audits.current(session, target_id) is None:
            raise UserError("This target has no texts to audit.")


def progress(
    workspace: Workspace,
    target_id: int,
    analyst: str,
    count: int,
    *,
    skipped: bool = False,
    seen: Seen | None = None,
) -> Progress | None:
    """How far the audit is, with its next texts or its skipped ones. None: there is no audit.

    For a card, which says what it has `seen`, the texts are leased. Otherwise they are only looked at.
    """
    assigner = Assigner(workspace, target_id, analyst, f"audit-{skipped}", seen) if seen else None
    most = assigner.enough(count) if assigner else count
    with workspace.db.read() as session:
        audit = audits.current(session, target_id)
        if audit is None:
            return None
        counted: Counter[str] = Counter()
        ahead: set[int] = set()
        answered: set[int] = set()
        queues: dict[str, dict[int, None]] = {"open": {}, "skipped": {}}
        for row in audits.drawn(session, audit):
            if not queues["open"] and row.state != "open":
                counted[row.state] += 1
                answered.add(row.text_id)
            elif row.state != "open":
                ahead.add(row.text_id)
            if row.state in queues:
                queues[row.state][row.text_id] = None
            if len(queues["open"]) >= most:
                break
        later = audits.later_rows(session, target_id)
    order = list(queues["skipped" if skipped else "open"])
    assigned = assigner.assign(order, count, _TEAM_LEASE) if assigner else order[:count]
    with workspace.db.read() as session:
        cards = [Card(item, "audit") for item in texts.in_order(session, target_id, assigned)]
    withheld = bool(assigner and assigner.withheld)
    return Progress(audit, counted, len(ahead - answered), later, cards, len(queues["skipped"]), withheld)


LONE_TEXTS = Stratum(EVEN_GROUPS, "lone texts and small campaigns")


def of_value(column: str, value: str) -> Stratum:
    return Stratum("column", f"rows whose “{column}” is {f'“{value}”' if value else 'empty'}", value, column)


def campaigns_dominate(workspace: Workspace, target_id: int) -> bool:
    """An even audit would then spend most of its labels on a few campaigns."""
    with workspace.db.read() as session:
        whole = text_weights.whole(session, target_id)
    return 2 * whole.groups < whole.rows


def values(workspace: Workspace, target_id: int, column: str | None) -> list[tuple[str, int]]:
    """The commonest values of a column, or with None the languages, among the audit's rows in scope."""
    with workspace.db.read() as session:
        audit = _current(session, target_id)
        rows = audits.draw_candidates(session, audit, columns=bool(column), languages=not column)
        found = Counter(
            row.extra.get(column, "").strip() if column else row.language for row in rows if row.in_scope
        )
    return found.most_common(_MOST_VALUES)


def oversample(workspace: Workspace, target_id: int, stratum: Stratum) -> None:
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        running = [one["words"] for one in audit.boosts if one["end"] is None]
        if stratum.words in running:
            return
        if len(running) >= MOST_AT_ONCE:
            raise UserError(f"An audit oversamples at most {MOST_AT_ONCE} groups at once. Stop one first.")
        field = Field(session, audit, [*audit.boosts, asdict(stratum)])
        parts = field.parts[field.in_scope, -1]
        if not parts.any():
            raise UserError(f"Among the rows that the audit was drawn from, there are no {stratum.words}.")
        kept = sampling.begun(session, audit)
        span = {"factor": even_factor(parts), "start": sampling.last_time(kept), "end": None}
        audit.boosts = [*audit.boosts, asdict(stratum) | span]
        field.draw_on([one._replace(parts=[*one.parts, field.parts_of(one.row_id)[-1]]) for one in kept])


def stop(workspace: Workspace, target_id: int, words: str) -> None:
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        kept = sampling.begun(session, audit)
        ended = {"end": sampling.last_time(kept)}
        audit.boosts = [
            one | ended if one["words"] == words and one["end"] is None else one for one in audit.boosts
        ]
        Field(session, audit, audit.boosts).draw_on(kept)


def draw_more(workspace: Workspace, target_id: int) -> None:
    """For an audit that has run out of drawn rows, as when most of them were excluded."""
    with workspace.db.write() as session:
        audit = _current(session, target_id)
        Field(session, audit, audit.boosts).draw_on(sampling.timed(session, audit))


def _current(session: Session, target_id: int) -> Audit:
    if audit := audits.current(session, target_id):
        return audit
    raise UserError("This target has no audit yet. Start one first.")
