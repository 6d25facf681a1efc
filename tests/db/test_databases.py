"""What the rest of the code takes for granted, on either database."""

import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select, text, update
from sqlalchemy.exc import IntegrityError, OperationalError

from app.config import load_config
from app.errors import describe
from app.storage.workspace import Workspace
from db import facts
from db.corpus import texts
from db.engine import postgresql
from db.engine.connection import hold_labels
from db.engine.errors import BusyError, is_passing
from db.labelling import labels
from db.models import Fact, Row, TargetText, Text

_WORDS = st.lists(st.sampled_from(["\0", "\ufdd0", "\ufdd1", "\ufdd2", "\\", '"', "u0000", "NaN", "é"])).map(
    "".join
)


@given(
    st.recursive(
        _WORDS | st.floats(), lambda inner: st.lists(inner) | st.dictionaries(_WORDS, inner), max_leaves=6
    )
)
def test_any_json_is_made_fit_for_postgresql_and_comes_back(value):
    stored = postgresql.dump_json(value)
    strict = json.loads(stored, parse_constant=pytest.fail)
    assert "\\u0000" not in json.dumps(strict).replace("\\\\", "")
    assert json.dumps(postgresql.load_json(stored.encode())) == json.dumps(value)


@pytest.mark.both_databases
def test_values_are_stored_sorted_matched_and_summed_alike(workspace, stancelab, csv_file):
    bodies = ["b", "ÉCOLE", "a", "B", "ΟΔΟΣ", "100%", "😀", "_"]
    ids = [str(3**power) for power in range(8000, 8008)]  # too long for a B-tree, even compressed
    stancelab("import", csv_file("id,text", *zip(ids, bodies, strict=True)), "--target", "cars")
    odd = "\0 \ufdd0\ufdd1"
    with workspace.db.write() as session:
        facts.put(session, odd, {odd: odd, "town": "Ayr"})
    with workspace.db.read() as session:
        query = select(Fact.name, Fact.value, Fact.value["town"].as_string()).where(Fact.name == odd)
        assert session.execute(query).one() == (odd, {odd: odd, "town": "Ayr"}, "Ayr")
        assert session.scalars(select(Text.body).order_by(Text.body)).all() == sorted(bodies)
        lowered = session.scalars(select(func.lower(Text.body)).order_by(Text.id)).all()
        assert lowered == [body.lower() for body in bodies]
        for words, found in (("écol", ["ÉCOLE"]), ("οδος", ["ΟΔΟΣ"]), ("%", ["100%"]), ("_", ["_"])):
            assert session.scalars(select(Text.body).where(texts.containing(words))).all() == found
        sums = session.execute(select(func.sum(TargetText.shuffle % 7), func.avg(TargetText.length))).one()
        assert list(map(type, sums)) == [int, float]
    with pytest.raises(IntegrityError), workspace.db.write() as session:
        session.execute(update(Row).values(key=ids[0]))


@pytest.mark.both_databases
def test_writers_take_turns_and_a_reader_keeps_its_view(workspace):
    def count(database):
        for _ in range(5):
            with database.write() as session:
                facts.put(session, "count", facts.get(session, "count", 0) + 1)

    with closing(Workspace(load_config()).db) as other, workspace.db.read() as reader:
        assert facts.get(reader, "count") is None
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(count, [workspace.db, other] * 3))
        assert facts.get(reader, "count") is None
    with workspace.db.read() as session:
        assert facts.get(session, "count") == 30


@pytest.mark.both_databases
def test_what_goes_on_during_an_import(workspace, cars, database):
    def label(key, wait):
        with workspace.db.write_labels(wait) as session:
            where = {"target_id": cars, "definition_id": 1, "text_id": 20}
            return labels.record(
                session, [labels.Event(key=key, action="skip", analyst="a", picked="model", **where)]
            )

    with closing(Workspace(load_config()).db) as importer, importer.write_rows() as session:
        with workspace.db.live.write():
            pass
        with pytest.raises(BusyError), workspace.db.write(0.05):
            pass
        if database == "postgresql":
            assert label("beside", 60) == 1
            session.execute(update(TargetText).values(length=1))
            with pytest.raises(BusyError):  # or the next line would be a deadlock
                label("on a held row", 60)
            hold_labels(session)
        with pytest.raises(BusyError) as busy:
            label("later", 0.05)
        assert is_passing(busy.value) and "import" in describe(busy.value)
    assert label("later", 60) == 1


@pytest.mark.postgresql
def test_twenty_readers_fit_in_the_pool_while_forty_writers_wait(workspace):
    together = threading.Barrier(20, timeout=120)

    def read():
        with workspace.db.read() as session:
            facts.get(session, "identity")
            together.wait()

    def write():
        with workspace.db.write():
            pass

    with ThreadPoolExecutor(60) as pool:
        with workspace.db.write():
            writers = [pool.submit(write) for _ in range(40)]
            for reader in [pool.submit(read) for _ in range(20)]:
                reader.result()
        for writer in writers:
            writer.result()


@pytest.mark.postgresql
def test_the_planner_learns_of_an_import_before_its_end(workspace):
    with workspace.db.write() as session:
        session.connection().execute(
            Fact.__table__.insert(), [{"name": str(n), "value": n} for n in range(1000)]
        )
        assert session.scalar(text("SELECT reltuples FROM pg_class WHERE relname = 'facts'")) >= 1000


@pytest.mark.postgresql
def test_a_restarted_server_is_named_and_then_found_again(workspace, cluster, stancelab):
    with pytest.raises(OperationalError) as lost, workspace.db.write() as session:
        facts.put(session, "lost", 1)
        session.flush()
        cluster.stop()
    assert is_passing(lost.value) and "server is lost" in describe(lost.value)
    assert "does not answer" in stancelab("predict", fails=True)
    cluster.start()
    with workspace.db.read() as session:
        assert (facts.get(session, "lost"), facts.get(session, "identity")) == (None, workspace.identity)


def test_each_wrong_url_is_explained_without_its_password(cluster, stancelab, csv_file, monkeypatch, home):
    good, secret = cluster.create(), cluster.password
    with psycopg.connect(taken := cluster.create()) as connection:
        connection.execute("CREATE TABLE labels (name text)")
    command = ("import", csv_file("text", ["Hello"]), "--target", "cars")
    for url, cause in {
        good.replace(secret, f"{secret}x"): "refused the user name or the password",
        f"{good}x": "no such database",
        f"{good}?colour={secret}": "parameter",
        f"{good}?sslmode=require": "sslmode",
        cluster.create("ENCODING 'LATIN1' TEMPLATE template0"): "LATIN1",
        taken: "another program's tables",
        good.replace(secret, f"x@{secret}"): "%40",
        good.replace("postgresql", "mysql"): "must look like",
        good.rpartition("/")[0]: "must look like",
        f"postgresql://stancelab:{secret}/work": "must look like",
        f"host=127.0.0.1 password={secret}": "must look like",
    }.items():
        monkeypatch.setenv("STANCELAB_DATABASE_URL", url)
        said = stancelab(*command, fails=True)
        assert cause in said and secret not in said + repr(load_config())
    assert not home.exists()
    monkeypatch.setenv("STANCELAB_DATABASE_URL", good.replace("postgresql", "postgres"))
    stancelab(*command)
    assert not any(secret.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
    monkeypatch.delenv("STANCELAB_DATABASE_URL")
    assert "Set STANCELAB_DATABASE_URL" in stancelab(*command, fails=True)


def test_a_sqlite_workspace_does_not_look_empty_under_a_url(
    cluster, stancelab, csv_file, monkeypatch, tmp_path
):
    command = ("import", csv_file("text", ["Hello"]), "--target", "cars")
    stancelab(*command)
    stancelab("backup", tmp_path / "backup.zip")
    monkeypatch.setenv("STANCELAB_DATABASE_URL", cluster.create())
    assert "is in SQLite" in stancelab(*command, fails=True)
    with closing(sqlite3.connect(tmp_path / "home" / "stancelab.sqlite")) as running:
        running.execute("SELECT * FROM facts").fetchall()
        assert "in use" in stancelab("restore", tmp_path / "backup.zip", fails=True)
    stancelab("restore", tmp_path / "backup.zip")
    assert "Already there" in stancelab(*command)
    monkeypatch.delenv("STANCELAB_DATABASE_URL")
    for forgetful in (command, ("backup", tmp_path / "backup.zip")):
        assert "is not set" in stancelab(*forgetful)
    assert "is not set" not in stancelab("restore", tmp_path / "backup.zip", "--replace")
