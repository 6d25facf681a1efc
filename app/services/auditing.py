"""An audit as the Label page works through it."""

from collections import Counter
from dataclasses import dataclass

from app.errors import UserError
from app.services import audit_draw
from app.services.dealing import Dealer, Seen
from app.services.suggestions import Card
from app.workspace import Workspace
from db import audits, teams
from db.models import Audit

# Rows count only once all before them are answered, so a team keeps close together in the draw.
_TEAM_HAND = 6


@dataclass(frozen=True)
class Progress:
    audit: Audit
    counted: Counter[str]  # the sample's rows that are labelled, skipped and disputed
    ahead: int  # texts that are answered, but come after a row that is not
    later_rows: int
    cards: list[Card]
    skipped: int  # texts, whether or not the rows drawn before them are answered
    withheld: bool  # colleagues hold some of the rows


def begin(workspace: Workspace, target_id: int, analyst: str) -> None:
    """Draw an audit, or extend it to the rows that came since. With none such, the audit stays."""
    with workspace.db.write() as session:
        if audits.later_rows(session, target_id):
            audit_draw.begin(session, target_id, analyst)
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

    For a card, which says what it has `seen`, the texts are dealt. Otherwise they are only looked at.
    """
    dealer = Dealer(workspace, target_id, analyst, f"audit-{skipped}", seen) if seen else None
    most = dealer.enough(count) if dealer else count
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
    dealt = dealer.deal(order, count, _TEAM_HAND) if dealer else order[:count]
    with workspace.db.read() as session:
        cards = [Card(item, "audit") for item in teams.items(session, target_id, dealt)]
    withheld = bool(dealer and dealer.withheld)
    return Progress(audit, counted, len(ahead - answered), later, cards, len(queues["skipped"]), withheld)
