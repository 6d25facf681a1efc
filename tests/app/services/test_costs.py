"""Work that is batched over targets, or kept to what has changed, gives what the plain way gives, and costs
no more than the job. Costs are counted in statements and in rows."""

import math
from contextlib import closing, contextmanager
from random import Random

import pytest
from sqlalchemy import Engine, delete, event, select, update
from sqlalchemy.engine.cursor import CursorResult

from app.config import load_config
from app.files.columns.mapping import Mapping, guess
from app.files.table import open_table
from app.jobs.model_process import do_step
from app.jobs.workflow import Executor
from app.models import active, transfer
from app.services.corpus import deleting, groups, scope
from app.services.corpus.scope_rules import Rule
from app.services.imports import importing
from app.services.models import scoring
from app.storage.workspace import Workspace
from db.corpus import extents, statements, targets, texts
from db.labelling import labels
from db.modelling import predictions, runs, sources, totals
from db.models import Run, RunTarget, Target, TargetRow, TargetText
from db.models.groups import Exclusion, Group
from stance_engine.question import STANCES
from tests.support import tiny
from tests.support.comments import sentence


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


@pytest.mark.both_databases
def test_small_imports_leave_what_working_out_whole_targets_would(database, workspace, bring, monkeypatch):
    seed = ["sqlite", "postgresql"].index(database)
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


@pytest.mark.both_databases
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

    def noting(real):
        def fetch(*given, **options):
            found = real(*given, **options)
            fetched.extend(found if isinstance(found, list) else [found])
            return found

        return fetch

    for name in ("_fetchone_impl", "_fetchall_impl", "_fetchmany_impl"):
        monkeypatch.setattr(CursorResult, name, noting(getattr(CursorResult, name)))
    monkeypatch.setattr(CursorResult, "_fetchiter_impl", lambda result: iter(result._fetchone_impl, None))
    new = [said[5], f"RT @ann: {said[6]}", *said[800:808]]
    assert bring(header, [(f"b{n}", text, "none", "s") for n, text in enumerate(new)], "dams").rows == 10
    assert 10 < len(fetched) < 400


def score_all(workspace, random):
    """Made-up predictions: some targets have no run, and some have both, of which either may be ahead."""
    with workspace.db.write() as session:
        for target in targets.every(session):
            definition = targets.definition(session, target.id)
            text_ids = session.scalars(
                select(TargetText.text_id).where(TargetText.target_id == target.id)
            ).all()
            for method in random.sample(["zero-shot", "instant"], random.randint(0, 2)):
                key = active.untrained_key(method, definition, workspace.backbone)
                run = runs.add(session, Run(key=key, method=method, name=method, backbone="b"), [definition])
                some = text_ids[random.randint(0, 1) :]
                said = [random.sample([0.7, 0.2, 0.1], 3) for _ in some]
                predictions.put(session, run.id, target.id, some, said)
                if method == "instant":
                    runs.note_labels(
                        session, run.id, [item.label_id for item in texts.labelled(session, target.id)]
                    )


@pytest.mark.both_databases
def test_targets_are_exported_together_as_each_is_alone(workspace, bring, exported, monkeypatch):
    monkeypatch.setattr(predictions, "_TRIED_IN_TURN", 2)
    random, said = Random(0), tiny.texts(6, 0)
    said += [f"RT @ann: {text}" for text in said[:3]]
    rows = [(n, f"topic {n % 12}", random.choice(said), random.choice([*STANCES, ""])) for n in range(60)]
    bring("id,target,text,stance", rows)
    score_all(workspace, random)
    with workspace.db.write() as session:
        sources.refuse(session, 12, range(1, 12))
    with workspace.db.read() as session:
        every = active.models_of_all(session, range(1, 13), workspace.backbone)
        assert every == {n: active.models_of(session, n, workspace.backbone) for n in every}
        assert [n for n, one in every.items() if not one.has_sources] == [12]
    alone = [row for n in range(12) for row in exported(options=["--details", "--target", f"topic {n}"])]
    assert exported(options=["--details"]) == sorted(alone, key=lambda row: int(row["id"]))
    assert len({row["p_favor"] for row in alone}) > 9


def test_an_export_takes_far_fewer_statements_than_it_has_targets(workspace, bring, exported):
    bring("id,target,text,stance", many_targets(100))
    with counting() as seen:
        assert len(exported(options=["--details"])) == 200
    assert len(seen) < 100
    score_all(workspace, Random(0))
    with counting() as seen:
        assert any(row["p_favor"] for row in exported())
    assert len(seen) < 100


def test_taking_an_import_back_takes_fewer_statements_than_it_has_targets(workspace, bring):
    bring("id,target,text,stance", many_targets(300))
    with counting() as seen:
        assert len(deleting.every_import(workspace)[0].targets) == 300
        deleting.carry_out(workspace, deleting.of_import(workspace, 1), "ana")
    assert len(seen) < 200
    with workspace.db.read() as session:
        assert not any(derived(session).values())


def test_an_estimate_starts_one_model_process_and_gathers_each_set_of_sources_once(
    workspace, bring, stancelab, monkeypatch, tmp_path
):
    monkeypatch.setenv("STANCELAB_BACKBONE", str(tiny.backbone(tmp_path / "tiny")))
    bring("id,target,text,stance", many_targets(25))
    started, gathered, start, gather = [], [], Executor.__init__, transfer.source_texts
    monkeypatch.setattr(Executor, "__init__", lambda *given: started.append(1) or start(*given))
    monkeypatch.setattr(transfer, "source_texts", lambda *given: gathered.append(1) or gather(*given))
    stancelab("estimate", *(f"--target=topic {n}" for n in (0, 1, 5, 6, 10)))
    assert (len(started), len(gathered)) == (1, 2)


def test_a_small_target_stores_each_prediction_once(bring, monkeypatch, tmp_path):
    monkeypatch.setenv("STANCELAB_BACKBONE", str(tiny.backbone(tmp_path / "tiny")))
    bring("id,target,text,stance", many_targets(2))
    workspace = Workspace(load_config())
    with closing(workspace.db):
        job = scoring.request(workspace, scoring.coverage(workspace, 1))
        monkeypatch.setattr("app.jobs.steps.scoring._BRIEF_SECONDS", math.inf)
        with counting() as seen:
            do_step(workspace, job.id, job.ticket)
        found = scoring.coverage(workspace, 1)
        with workspace.db.read() as session:
            assert [totals.stored(session, run.id, 1).texts for _, run in found.models.untrained] == [2, 2]
    assert found.complete
    assert sum(one.startswith("INSERT INTO predictions") for one in seen) == 2
