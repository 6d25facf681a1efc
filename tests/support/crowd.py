"""Analysts who label at once through the card's own services, and a check of what became of their labels."""

import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import uuid4

from sqlalchemy import select

from app.services.corpus import targets
from app.services.labels import labelling, suggestions, teams
from app.services.labels.assignment import Seen
from app.services.labels.suggestions import Card
from app.storage.workspace import Workspace
from db.engine.errors import BusyError
from db.models import Label
from stance_engine.question import STANCES

DECK = 60


class Crowd:
    """Each analyst is a thread, as each page is in the web process. An error in any ends `work` with it."""

    def __init__(self, workspace: Workspace, target_id: int, analysts: int, pause: float) -> None:
        self._workspace, self._target_id, self._analysts, self._pause = workspace, target_id, analysts, pause
        self._definition = targets.definition(workspace, target_id).id
        self._lock = threading.Lock()
        self._decks: dict[str, set[int]] = defaultdict(set)
        self.presses: list[dict[str, Any]] = []
        self.deals: list[float] = []  # how long each took
        self.held_twice: set[int] = set()  # in two decks at one time

    def work(self, meanwhile: Callable[[], object]) -> None:
        stop = threading.Event()
        with ThreadPoolExecutor(self._analysts) as pool:
            analysts = [pool.submit(self._label, f"analyst {n}", stop) for n in range(self._analysts)]
            try:
                meanwhile()
            finally:
                stop.set()
        for analyst in analysts:
            analyst.result()

    def _label(self, analyst: str, stop: threading.Event) -> None:
        """Like the card, it moves on within its deck at a press, then saves, and then asks for a new deck."""
        draws, outbox, showing = random.Random(analyst), [], None
        while not stop.is_set():
            cards = self._deal(analyst, showing, outbox)
            showing = showing or next(iter(cards), None)
            if stop.wait(draws.uniform(0, 2 * self._pause)) or showing is None:
                self._save(analyst, outbox)
                continue
            outbox.append(self._press(analyst, showing, draws.choice(STANCES)))
            showing = next((card for card in cards if card.item.text_id != showing.item.text_id), None)
            self._save(analyst, outbox)
        while outbox:
            self._save(analyst, outbox)

    def _deal(self, analyst: str, showing: Card | None, outbox: list[dict[str, Any]]) -> list[Card]:
        started, on_card = time.perf_counter(), [showing.item.text_id] if showing else []
        seen = Seen(on_card, [press["text"] for press in outbox])
        with self._lock:
            self._decks[analyst] = set(on_card)
        suggestions.read_ahead(self._workspace, self._target_id)
        cards = teams.deck(self._workspace, self._target_id, analyst, DECK, seen=seen).cards
        self.deals.append(time.perf_counter() - started)
        with self._lock:
            mine = self._decks[analyst] = {*on_card, *(card.item.text_id for card in cards)}
            self.held_twice.update(*(deck & mine for name, deck in self._decks.items() if name != analyst))
        return cards

    def _press(self, analyst: str, card: Card, stance: str) -> dict[str, Any]:
        press = {"key": uuid4().hex, "definition": self._definition, "text": card.item.text_id}
        press |= {"action": "label", "stance": stance, "analyst": analyst, "picked": card.picked}
        press["pressed_at"] = time.perf_counter()
        with self._lock:
            self._decks[analyst].discard(card.item.text_id)
            self.presses.append(press)
        return press

    def _save(self, analyst: str, outbox: list[dict[str, Any]]) -> None:
        try:
            answers = labelling.save(self._workspace, outbox, analyst).stored
        except BusyError:
            return
        for press in outbox:
            assert answers[press["key"]], press
            press["saved_at"] = time.perf_counter()
        outbox.clear()

    def faults(self) -> dict[str, int]:
        query = select(Label.key, Label.text_id, Label.analyst, Label.stance).where(Label.key.like("card:%"))
        with self._workspace.db.read() as session:
            stored = Counter(tuple(row) for row in session.execute(query))
        pressed = Counter((f"card:{p['key']}", p["text"], p["analyst"], p["stance"]) for p in self.presses)
        readers = defaultdict(list)
        for press in self.presses:
            readers[press["text"]].append(press)
        too_often = {
            text_id
            for text_id, presses in readers.items()
            if len(presses) > (2 if all(press["picked"] == "double" for press in presses) else 1)
            or len({press["analyst"] for press in presses}) < len(presses)
        }
        return {
            "labels lost or changed": (pressed - stored).total(),
            "labels doubled": (stored - pressed).total(),
            "texts handed out twice": len(too_often | self.held_twice),
        }
