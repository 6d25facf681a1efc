"""Leasing texts to analysts, so that no two of them hold the same one. Nothing here waits for an import."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil
from typing import Generic, NamedTuple, TypeVar

from app.storage.workspace import Workspace
from db.labelling import labels, leases, teams
from db.labelling.resolution import person
from db.models import now
from db.models.people import Lease

# An open card renews its lease every 20 seconds, or every minute where the browser slows a hidden tab.
LEASE = timedelta(minutes=2)
# A text stays held this long after it leaves a lease, as the browser shows the old texts until new ones come.
GRACE = timedelta(seconds=10)
# The size of a lease in a team. Twenty such leases still leave most of the read-ahead texts to pick from.
_TEAM_LEASE = 20
# Only this many leased texts give way to better ones. If all did, the grace period would hold too many.
_FRESH = 3
_OUTBOX = "outbox"


@dataclass(frozen=True)
class Seen:
    """The texts that an analyst's card has shown or handled, of which the database knows nothing."""

    showing: Sequence[int] = ()
    pressed: Sequence[int] = ()
    passed: Sequence[int] = ()


NOTHING = Seen()
_Card = TypeVar("_Card")


class Deck(NamedTuple, Generic[_Card]):
    cards: list[_Card]
    withheld: bool  # colleagues hold others of the queue's texts


class Assigner:
    """Assigns texts. Make it before looking up the candidates, so it can tell which were labelled since."""

    def __init__(self, workspace: Workspace, target_id: int, analyst: str, queue: str, seen: Seen) -> None:
        self._workspace, self._target_id, self._analyst = workspace, target_id, person(analyst)
        self._queue, self._seen, self._done = queue, seen, {*seen.pressed, *seen.passed}
        with workspace.db.read() as session:
            self._newest = teams.newest_event(session)
        self.unavailable = (colleagues_hold(workspace, target_id, analyst) or set()) | self._done
        self.withheld = False  # some of the texts were kept from this analyst, for now

    def enough(self, count: int) -> int:
        """How many texts to look up for a lease of `count`."""
        return 2 * count + len(self.unavailable)

    def assign(self, ranked: Sequence[int], count: int, in_team: int = _TEAM_LEASE) -> list[int]:
        """Lease up to `count` of these texts, the best first, or `in_team` if colleagues are at work."""
        seen, whose = self._seen, (self._target_id, self._analyst, self._queue)
        with self._workspace.db.live.write() as live:
            leases.forget_expired(live)
            theirs = leases.of_others(live, self._target_id, self._analyst)
            taken, colleagues = leases.held(theirs), len({one.analyst for one in theirs})
            lease = live.get(Lease, whose) or _empty_lease(*whose)
            free = [n for n in ranked if n not in taken and n not in self._done]
            showing = [n for n in seen.showing if n in free]
            free = [n for n in free if n not in showing]
            most = (min(count, in_team) if colleagues else count) - len(showing)
            size = max(min(most, self._share(len(free), colleagues, bool(showing))), 0)
            kept = set(lease.text_ids)
            preferred = free[:_FRESH] + sorted(free[_FRESH:], key=lambda n: n not in kept)
            assigned = showing + preferred[:size]
            _renew(lease, [*assigned, *({*seen.showing, *seen.pressed} - taken - set(assigned))])
            live.add(lease)
        # A colleague may have labelled one, and let go of it, between the look-up and now.
        with self._workspace.db.read() as session:
            late = teams.touched_since(session, self._target_id, assigned, self._newest) - set(showing)
        self.withheld = bool(late) or not taken.isdisjoint(ranked)
        return [n for n in assigned if n not in late]

    def _share(self, free: int, colleagues: int, has_one: bool) -> int:
        """Of a short queue, an equal part is left for each colleague, and for one who may come."""
        # An analyst who has not even given a name is taken to work alone.
        if not colleagues and self._analyst == person(self._workspace.config.analyst):
            return free
        return free // (colleagues + 2) if has_one else ceil(free / (colleagues + 2))


def colleagues_hold(workspace: Workspace, target_id: int, analyst: str) -> set[int] | None:
    """The texts that are leased to others, or None if nobody else is at work on the target."""
    with workspace.db.live.read() as live:
        theirs = leases.of_others(live, target_id, person(analyst))
    return leases.held(theirs) if theirs else None


def answered_by_others(
    workspace: Workspace, target_id: int, analyst: str, text_ids: Collection[int]
) -> set[int]:
    """Those of the texts on which somebody else has had the last word."""
    with workspace.db.read() as session:
        histories = labels.histories(session, target_id, text_ids)
    return {text_id for text_id, past in histories.items() if person(past[-1].analyst) != person(analyst)}


def hold(workspace: Workspace, target_id: int, analyst: str, text_ids: Collection[int]) -> None:
    """Keep texts whose presses are on their way, whether or not a card is still open."""
    with workspace.db.live.write() as live:
        lease = _empty_lease(target_id, person(analyst), _OUTBOX)
        _renew(lease, list(text_ids))
        live.merge(lease)


def release(workspace: Workspace, target_id: int, analyst: str, text_ids: Collection[int]) -> None:
    """Let go of texts whose presses are stored, so that a second analyst can have them at once."""
    with workspace.db.live.write() as live:
        for lease in leases.current(live, target_id):
            if lease.analyst == person(analyst):
                leases.take_from(lease, text_ids)


def leave(workspace: Workspace, analyst: str) -> None:
    """Release the leases of a name that its browser no longer goes by."""
    with workspace.db.live.write() as live:
        leases.forget(live, person(analyst), but=_OUTBOX)


def _empty_lease(target_id: int, analyst: str, queue: str) -> Lease:
    return Lease(target_id=target_id, analyst=analyst, queue=queue, text_ids=[], leaving={})


def _renew(lease: Lease, text_ids: list[int]) -> None:
    until = (now() + GRACE).isoformat()
    lease.leaving = leases.leaving(lease) | {str(n): until for n in set(lease.text_ids) - set(text_ids)}
    lease.text_ids, lease.expires_at = text_ids, now() + LEASE
