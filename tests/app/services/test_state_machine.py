"""Two analysts work on two targets in a seeded order, beside a plain model of what should stand."""

from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from uuid import uuid4

import pytest
from sqlalchemy import select

from app.files.columns.mapping import Mapping, guess
from app.files.table import open_table
from app.services.audits import sampling
from app.services.corpus import deleting, targets
from app.services.imports import importing
from app.services.labels import bulk, labelling
from db.labelling import audits
from db.modelling import predictions
from db.models import Text
from stance_engine.question import STANCES

TEXTS = [f"comment number {n}" for n in range(10)]
ANALYSTS = ("ana", "ben")
STATES = ("open", "labelled", "disputed")


@dataclass(eq=False)
class Said:
    how: str  # file, model, audit, settle, search or map
    analyst: str
    stance: str | None
    batch: object = None
    undone: bool = False


@dataclass
class Model:
    """One target."""

    imports: dict = field(default_factory=dict)  # by number: its texts, and what it said of them
    history: dict = field(default_factory=dict)  # by text, for those that the target has

    def voices(self, text):
        voices = {}
        for said in self.history[text]:
            settled = voices and all(one.how == "settle" for one in voices.values())
            if said.undone or (said.how == "audit" and settled):
                continue
            beside = voices if said.how in ("file", "model", "audit") else {}
            voices = beside | {said.analyst: said} if said.stance else {}
        return voices

    def stances(self, text):
        return {said.stance for said in self.voices(text).values()}

    def stance(self, text):
        return next(iter(self.stances(text))) if len(self.stances(text)) == 1 else None

    def audited(self, text):
        return any(said.how == "audit" and not said.undone for said in self.history[text])

    def take_back(self, number):
        _, given = self.imports.pop(number)
        for said in given:
            said.undone = not any(said in others for _, others in self.imports.values())
        held = {text for texts, _ in self.imports.values() for text in texts}
        self.history = {text: past for text, past in self.history.items() if text in held}


class Machine:
    def __init__(self, workspace, csv_file, seed):
        self.workspace, self.csv_file, self.random = workspace, csv_file, Random(seed)
        self.models = {targets.add(workspace, name): Model() for name in ("cars", "buses")}
        self.presses, self.shown, self.done = [], [], set()
        self.batches = count()

    def step(self):
        self.target, self.analyst = self.random.choice([1, 2]), self.random.choice(ANALYSTS)
        self.model = self.models[self.target]
        self.items = {
            item.body: item for item in labelling.search(self.workspace, self.target, states=STATES)
        }
        actions = [self.label, self.relabel, self.audit, self.settle, self.undo_press, self.undo_batch]
        actions = [*actions, *actions, self.bring, self.take_back, self.press_late]
        action = self.random.choice(actions) if self.items else self.bring
        if action():
            self.done.add(action.__name__)

    def bring(self):
        """The first target's files have ids. The second has one file without, that grows or shrinks."""
        random, model = self.random, self.model
        texts = random.sample(TEXTS, 4) if self.target == 1 else TEXTS[: random.randint(6, 10)]
        random.shuffle(texts)
        rows, given = [], []
        for text in texts:
            past = model.history.setdefault(text, [])
            stance = STANCES[TEXTS.index(text) // (1 + ANALYSTS.index(self.analyst)) % 3]
            labelled = random.random() < 0.4 and all(said.how == "file" for said in past)
            if labelled:
                own = [said for said in past if said.analyst == self.analyst and not said.undone]
                past += [] if own else (own := [Said("file", self.analyst, stance)])
                given += own
            rows.append((f"r{TEXTS.index(text)}", text, stance * labelled)[self.target - 1 :])
        table = open_table(self.csv_file("id,text,stance" if self.target == 1 else "text,stance", *rows))
        plan = importing.plan(table, guess(table, Mapping()), [targets.names(self.workspace)[self.target]])
        outcome = importing.run(self.workspace, replace(plan, second_analyst=True), self.analyst)
        model.imports[outcome.number] = texts, given
        return True

    def take_back(self):
        number, before = self.random.choice(list(self.model.imports)), self.model.history
        shown = deleting.of_import(self.workspace, number)
        deleting.carry_out(self.workspace, shown, self.analyst)
        self.model.take_back(number)
        gone = before.keys() - self.model.history.keys()
        announced = {(one.text, one.analyst) for one in shown.listed}
        lost = {(text, s.analyst) for text in gone for s in before[text] if s.stance and not s.undone}
        assert shown.rows == len(gone) and lost <= announced
        return gone

    def send(self, target, text_id, analyst, **fields):
        definition = targets.definition(self.workspace, target).id
        press = {"key": uuid4().hex, "definition": definition, "text": text_id, "analyst": analyst} | fields
        answers = labelling.save(self.workspace, [press])
        return press["key"], answers.stored[press["key"]]

    def press(self, text, how):
        stance, text_id = self.random.choice(STANCES), self.items[text].text_id
        key, stored = self.send(self.target, text_id, self.analyst, action="label", stance=stance, picked=how)
        assert stored
        self.model.history[text].append(said := Said(how, self.analyst, stance, key))
        self.presses.append((self.target, text_id, said))
        self.shown.append((self.target, text_id, text))
        return True

    def label(self):
        return self.press(self.random.choice(sorted(self.items)), "model")

    def settle(self):
        disputed = [text for text in sorted(self.items) if len(self.model.stances(text)) > 1]
        return disputed and self.press(self.random.choice(disputed), "settle")

    def audit(self):
        with self.workspace.db.write() as session:
            if audits.later_rows(session, self.target):
                sampling.begin(session, self.target, self.analyst, seed=0)
            drawn = list(audits.drawn(session, audits.current(session, self.target)))
        assert sorted(row.text_id for row in drawn) == sorted(item.text_id for item in self.items.values())
        bodies = {item.text_id: text for text, item in self.items.items()}
        waiting = [bodies[row.text_id] for row in drawn if row.state == "open"]
        return waiting and self.press(waiting[0], "audit")

    def press_late(self):
        """From a card that was dealt long ago. Its label goes to the text that it showed, or nowhere."""
        if not self.shown:
            return False
        target, text_id, text = self.random.choice(self.shown)
        _, stored = self.send(target, text_id, self.analyst, action="label", stance="none", picked="model")
        if stored:
            self.models[target].history[text].append(Said("model", self.analyst, "none"))
        return not stored

    def undo_press(self):
        """Perhaps again, or of a colleague's press."""
        if not self.presses:
            return False
        target, text_id, said = self.random.choice(self.presses[-6:])
        self.send(target, text_id, self.analyst, action="undo", undoes=said.batch, picked=said.how)
        said.undone |= said.analyst == self.analyst
        return said.undone

    def relabel(self):
        random, model = self.random, self.model
        texts = random.sample(sorted(self.items), min(random.randint(1, 4), len(self.items)))
        stance, how, asked = (
            random.choice([*STANCES, None]),
            random.choice(["search", "map"]),
            random.random() < 0.5,
        )
        ticked, batch = [self.items[text] for text in texts], next(self.batches)
        saved = bulk.relabel(self.workspace, self.target, ticked, stance, self.analyst, how, replace=asked)
        alone = how == "search" and len(texts) == 1
        free = [text for text in texts if alone or not model.audited(text)]
        changed = [text for text in free if (asked if model.voices(text) else stance)]
        for text in changed:
            model.history[text].append(Said(how, self.analyst, stance, batch))
        assert saved.texts == len(changed)
        return changed

    def undo_batch(self):
        """The newest of the analyst's own from one page, with a double click."""
        how = self.random.choice(["search", "map"])
        every = [said for past in self.model.history.values() for said in past]
        own = [said for said in every if (said.how, said.analyst, said.undone) == (how, self.analyst, False)]
        offered = bulk.undoable(self.workspace, self.target, self.analyst, how)
        assert bool(offered) == bool(own)
        if own:
            newest = [said for said in own if said.batch == max(one.batch for one in own)]
            assert offered[0].texts == len(newest)
            said = [bulk.undo(self.workspace, self.target, offered[0], self.analyst) for _ in range(2)]
            assert ["undone already" in words for words in said] == [False, True]
            for one in newest:
                one.undone = True
        return own

    def check(self):
        with self.workspace.db.read() as session:
            stored = set(session.scalars(select(Text.body)))
            exported = [
                (row.target_id, row.body, row.stance)
                for row in predictions.outcomes(session, {1: None, 2: None})
            ]
        wanted = [(n, text, model.stance(text)) for n, model in self.models.items() for text in model.history]
        assert sorted(exported) == sorted(wanted)
        assert stored == {text for _, text, _ in wanted}
        for target, model in self.models.items():
            items = labelling.search(self.workspace, target, states=STATES)
            assert {item.body: (item.state, item.stance, item.audit) for item in items} == {
                text: (STATES[min(len(model.stances(text)), 2)], model.stance(text), model.audited(text))
                for text in model.history
            }
            assert targets.counts(self.workspace, target).rows == len(model.history)


@pytest.mark.both_databases
def test_what_stands_is_what_a_plain_model_says(workspace, csv_file, database):
    machine = Machine(workspace, csv_file, seed=database)
    for _ in range(300):
        machine.step()
        machine.check()
    assert len(machine.done) == 9, "some action never had an effect"
