"""Work that is batched over targets, or kept to what has changed, gives what the plain way gives, and costs
no more than the job. Costs are counted in statements and in rows."""

from contextlib import contextmanager
from random import Random

import pytest
from sqlalchemy import Engine, delete, event, select, update
from sqlalchemy.engine.cursor import CursorResult

from app.files.columns.mapping import Mapping, guess
from app.files.table import open_table
from app.services.corpus import groups, scope
from app.services.corpus.scope_rules import Rule
from app.services.imports import importing
from db.corpus import extents, statements
from db.labelling import labels
from db.modelling import predictions, runs
from db.models import Run, RunTarget, Target, TargetRow, TargetText
from db.models.groups import Exclusion, Group
from stance_engine.question import STANCES
from tests.support import tiny
from tests.support.comments import sentence

pytestmark = pytest.mark.both_databases


@pytest.fixture
def bring(workspace, csv_file):
    def run(header, rows, *targets, progress=lambda _: None):
        table = open_table(csv_file(header, *rows))
        plan = importing.plan(
            table, guess(table, Mapping(group="campaign" * ("campaign" in header))), targets
        )
        return importing.run(workspace, plan, None, progress)

    return run


@contextmanager
def counting():
    """Gives a list that gets each statement."""
    seen = []

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def derived(session):
    """All that follows from the rows, the labels and the rules."""
    tables = [one.__table__ for one in (Target, TargetRow, TargetText, Group, Exclusion)]
    return {
        table.name: session.execute(
            select(*(one for one in table.c if one.name != "corpus_version")).order_by(*table.primary_key)
        ).all()
        for table in tables
    }


def from_scratch(session):
    """Wiped, and then worked out for one whole target at a time."""
    session.execute(delete(Group))
    session.execute(update(TargetRow).values(group_id=None, exclusion_id=None, label_id=None))
    alone = {"group_id": None, "behind": False, "repeats": 1, "part": 1}
    session.execute(update(TargetText).values(state="open", label_id=None, **alone))
    for target_id in session.scalars(select(Target.id)).all():
        labels.refresh(session, target_id, labels.touched(session, target_id))
        scope.take_in(session, {target_id: None})
    return derived(session)


@pytest.mark.parametrize("seed", range(3))
def test_small_imports_leave_what_working_out_whole_targets_would(seed, workspace, bring, monkeypatch):
    monkeypatch.setattr(extents, "FEWEST_ROWS", 0)
    monkeypatch.setattr(extents, "ROWS_PER_CHANGE", 1)
    random, names = Random(seed), ["dams", "fees", "wells"]
    letters = [" ".join(sentence(random) for _ in range(4)) for _ in range(6)]
    said = [*letters, *tiny.texts(60, seed), "", "[deleted]", "Das ist eine schlechte Idee für unsere Stadt"]
    reached, reach = [], extents._reach
    monkeypatch.setattr(extents, "_reach", lambda *given: reached.append(reach(*given)) or reached[-1])

    def row(number, target):
        text = random.choice([random.choice(said), f"{random.choice(letters)} {sentence(random)}"])
        cells = random.choice(["north", "south", ""]), f"2025-0{random.randint(1, 4)}-20"
        campaign = random.choice(["a", "b", "c", *[""] * 9])
        return number, target, text, random.choice([*STANCES, "", ""]), campaign, *cells

    header = "id,target,text,stance,campaign,region,day"
    rows = [row(n, names[n % 3]) for n in range(90)]
    rows += [(f"shared {n}", name, text, "", "", "", "") for n, text in enumerate(letters) for name in names]
    bring(header, rows)
    rules = [
        Rule("search", ["farms"]),
        Rule("column", ["north"], "region"),
        Rule("date", column="day", before="2025-02-01"),
        Rule("language", ["en"], others=True),
        Rule("group", [f"#{91 + seed}"]),
        Rule("group", ["#95"]),
    ]
    for target_id, grouping in enumerate(random.sample(["file", "file", "likeness", "none"], 3), 1):
        for rule in random.sample(rules, 3):
            scope.exclude(workspace, [target_id], rule, "ana")
        groups.group_by(workspace, target_id, grouping)
    with workspace.db.write() as session:
        run = runs.add(session, Run(key="k", method="zero-shot", name="zero-shot", backbone="b"), [])
        session.add(RunTarget(run_id=run.id, target_id=1, definition_id=1))
        scored = session.scalars(select(TargetText.text_id).where(TargetText.target_id == 1)).all()
        predictions.put(session, run.id, 1, scored, [[0.5, 0.3, 0.2]] * len(scored))
    for turn in range(8):
        # Known rows come again too, in another campaign.
        again = [(*one[:3], "", random.choice("abcd"), *one[5:]) for one in random.sample(rows, turn % 3)]
        bring(header, [row(f"{turn}.{n}", random.choice(names)) for n in range(3)] + again)
        with workspace.db.write() as session:
            in_scope = select(TargetText.text_id).where(
                TargetText.target_id == 1, TargetText.state != "excluded"
            )
            assert predictions.count(session, run.id, 1) == len({*session.scalars(in_scope)} & {*scored})
            assert derived(session) == from_scratch(session)
            session.rollback()
    assert sum(len(texts) < 20 for texts in reached) > 3


def test_a_rule_lets_go_of_a_group_when_the_row_that_names_it_leaves(workspace, bring, monkeypatch):
    monkeypatch.setattr(extents, "FEWEST_ROWS", 0)
    said = tiny.texts(40, 0)
    bring(
        "id,text,campaign", [(n, text, "ab"[n // 3] if n < 6 else "") for n, text in enumerate(said)], "dams"
    )
    scope.exclude(workspace, [1], Rule("group", ["a"]), "ana")
    groups.group_by(workspace, 1, "none")
    bring("id,text,campaign", [(0, said[0], "b")], "dams")
    with workspace.db.read() as session:
        out = select(TargetRow.row_id).where(TargetRow.exclusion_id.is_not(None))
        assert set(session.scalars(out)) == {1, 4, 5, 6}


def test_pairs_are_found_whatever_the_batches(workspace, bring, monkeypatch):
    random, said = Random(0), tiny.texts(12, 0)
    bring("id,target,text", [(n, f"t{random.randrange(9)}", random.choice(said)) for n in range(70)])
    wanted = {(random.randint(1, 10), random.randint(1, 13)) for _ in range(60)}
    query = select(TargetText.target_id, TargetText.text_id)
    with workspace.db.read() as session:
        expected = sorted(row[:] for row in session.execute(query) if row[:] in wanted)
        for lookups in (1, 7, 2000):
            monkeypatch.setattr(statements, "_LOOKUPS", lookups)
            assert sorted(row[:] for row in statements.select_pairs(session, query, wanted)) == expected


def many_targets(count):
    said = tiny.texts(count, 1)
    return [
        (f"{n}.{k}", f"topic {n}", said[(n + k) % count], STANCES[k]) for n in range(count) for k in (0, 1)
    ]


def test_an_import_takes_far_fewer_statements_than_it_has_targets_and_shows_its_progress(bring):
    rows, shown = many_targets(600), []
    for _ in ("new", "known"):
        with counting() as seen:
            bring("id,target,text,stance", rows, progress=shown.append)
        assert len(seen) < 300
        assert shown == sorted(shown) and shown[0] < 0.5 and shown[-1] <= 1
        shown.clear()


@pytest.mark.parametrize("header", ["id,text,stance,region", "note,text,stance,region"])
def test_a_few_more_rows_read_few_of_the_stored_ones(header, workspace, bring, monkeypatch):
    said = tiny.texts(810, 2)
    bring(header, [(f"a{n}", said[n % 700], STANCES[n % 3], "ns"[n % 2]) for n in range(800)], "dams")
    for rule in (
        Rule("search", [said[0].split()[0]]),
        Rule("column", ["n"], "region"),
        Rule("group", ["#2"]),
    ):
        scope.exclude(workspace, [1], rule, "ana")
    fetched = []
    for name in ("_fetchone_impl", "_fetchall_impl", "_fetchmany_impl", "_fetchiter_impl"):

        def fetch(*given, real=getattr(CursorResult, name), name=name, **options):
            found = real(*given, **options)
            found = list(found) if name == "_fetchiter_impl" else found
            fetched.append(len(found) if isinstance(found, list) else 1)
            return iter(found) if name == "_fetchiter_impl" else found

        monkeypatch.setattr(CursorResult, name, fetch)
    new = [said[5], f"RT @ann: {said[6]}", *said[800:808]]
    assert bring(header, [(f"b{n}", text, "none", "s") for n, text in enumerate(new)], "dams").rows == 10
    assert 10 < sum(fetched) < 400
