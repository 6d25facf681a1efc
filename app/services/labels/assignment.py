"""Dealing texts so that no two analysts hold the same one. Nothing here waits for an import."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil
from typing import Generic, NamedTuple, TypeVar

from app.storage.workspace import Workspace
from db.labelling import labels, leases, teams
from db.labelling.resolution import person
from db.models import now
from db.models.people import Hand

# An open card renews its hand every 20 seconds, or every minute where the browser slows a hidden tab.
LEASE = timedelta(minutes=2)
# A text stays held for so long after it leaves a hand, as the browser has the old deck until the new comes.
GRACE = timedelta(seconds=10)
# With colleagues at work: twenty such hands leave most of the texts that are read ahead to pick from.
TEAM_HAND = 20
# So many of a hand are the best free texts of the moment. The rest stay, or each deal would hold up a deck.
_FRESH = 3
_OUTBOX = "outbox"


@dataclass(frozen=True)
class Seen:
    """The texts that an analyst's card has dealt with, and the database knows nothing of."""

    showing: Sequence[int] = ()
    pressed: Sequence[int] = ()
    passed: Sequence[int] = ()


NOTHING = Seen()
_Card = TypeVar("_Card")


class Deck(NamedTuple, Generic[_Card]):
    cards: list[_Card]
    withheld: bool  # colleagues hold others of the queue's texts


class Dealer:
    """Make one before looking up the texts to deal from, so that it can tell which were labelled since."""

    def __init__(self, workspace: Workspace, target_id: int, analyst: str, queue: str, seen: Seen) -> None:
        self._workspace, self._target_id, self._analyst = workspace, target_id, person(analyst)
        self._queue, self._seen, self._done = queue, seen, {*seen.pressed, *seen.passed}
        with workspace.db.read() as session:
            self._newest = teams.newest_event(session)
        with workspace.db.live.read() as live:
            self.unavailable = self._taken(leases.current(live, target_id)) | self._done
        self.withheld = False  # some of the texts were kept from this analyst, for now

    def enough(self, count: int) -> int:
        """How many texts to look up for a hand of `count`."""
        return 2 * count + len(self.unavailable)

    def deal(self, ranked: Sequence[int], count: int, team_hand: int = TEAM_HAND) -> list[int]:
        """Up to `count` of these texts, which the analyst now holds. The best come first."""
        seen, whose = self._seen, (self._target_id, self._analyst, self._queue)
        with self._workspace.db.live.write() as live:
            leases.forget_expired(live)
            everyone = leases.current(live, self._target_id)
            taken = self._taken(everyone)
            hand = live.get(Hand, whose) or _empty_hand(*whose)
            free = [n for n in ranked if n not in taken and n not in self._done]
            showing = [n for n in seen.showing if n in free]
            free = [n for n in free if n not in showing]
            colleagues = len({one.analyst for one in everyone} - {self._analyst})
            most = (min(count, team_hand) if colleagues else count) - len(showing)
            size = max(min(most, self._share(len(free), colleagues, bool(showing))), 0)
            kept = set(hand.text_ids)
            dealt = [*showing, *[*free[:_FRESH], *sorted(free[_FRESH:], key=lambda n: n not in kept)][:size]]
            _give(hand, [*dealt, *({*seen.showing, *seen.pressed} - taken - set(dealt))])
            live.add(hand)
        # A colleague may have labelled one, and let go of it, between the look-up and now.
        with self._workspace.db.read() as session:
            late = teams.touched_since(session, self._target_id, dealt, self._newest) - set(showing)
        self.withheld = bool(late) or not taken.isdisjoint(ranked)
        return [n for n in dealt if n not in late]

    def _share(self, free: int, colleagues: int, has_one: bool) -> int:
        """Of a short queue, an equal part is left for each colleague, and for one who may come."""
        # An analyst who has not even given a name is taken to work alone.
        if not colleagues and self._analyst == person(self._workspace.config.analyst):
            return free
        return free // (colleagues + 2) if has_one else ceil(free / (colleagues + 2))

    def _taken(self, everyone: Sequence[Hand]) -> set[int]:
        return {n for hand in everyone if hand.analyst != self._analyst for n in leases.held(hand)}


def colleagues_hold(workspace: Workspace, target_id: int, analyst: str) -> set[int] | None:
    """None: nobody else is at work on the target."""
    with workspace.db.live.read() as live:
        theirs = [hand for hand in leases.current(live, target_id) if hand.analyst != person(analyst)]
    return {text_id for hand in theirs for text_id in leases.held(hand)} if theirs else None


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
        hand = _empty_hand(target_id, person(analyst), _OUTBOX)
        _give(hand, list(text_ids))
        live.merge(hand)


def release(workspace: Workspace, target_id: int, analyst: str, text_ids: Collection[int]) -> None:
    """Let go of texts whose presses are stored, so that a second analyst can have them at once."""
    with workspace.db.live.write() as live:
        for hand in leases.current(live, target_id):
            if hand.analyst == person(analyst):
                leases.take_from(hand, text_ids)


def leave(workspace: Workspace, analyst: str) -> None:
    """Give back all that was dealt to a name that its browser no longer goes by."""
    with workspace.db.live.write() as live:
        leases.forget(live, person(analyst), but=_OUTBOX)


def _empty_hand(target_id: int, analyst: str, queue: str) -> Hand:
    return Hand(target_id=target_id, analyst=analyst, queue=queue, text_ids=[], leaving={})


def _give(hand: Hand, text_ids: list[int]) -> None:
    until = (now() + GRACE).isoformat()
    hand.leaving = leases.leaving(hand) | {str(n): until for n in set(hand.text_ids) - set(text_ids)}
    hand.text_ids, hand.expires_at = text_ids, now() + LEASE
