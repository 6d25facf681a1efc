import sqlite3
from contextlib import closing

from app.config import load_config
from app.services import labelling, targets
from app.workspace import Workspace
from db import formats, labels
from db.connection import Database

# Ben has replaced Ana's label on text 1; a file labelled one row of text 2; text 3 is skipped.
FIRST_FORMAT = """
INSERT INTO collections VALUES (1, 'posts.csv', 'd', 1, 3, '2026-01-01');
INSERT INTO texts VALUES (1, 'a', 'Yes', ''), (2, 'b', 'No', ''), (3, 'c', 'Hm', '');
INSERT INTO rows (id, key, collection_id, text_id, file_id, stem, group_name)
    VALUES (1, '1:1', 1, 1, '1', 'a', ''), (2, '2:2', 1, 2, '2', 'b', ''), (3, '3:3', 1, 3, '3', 'c', '');
INSERT INTO targets (id, name, folded_name, archived, created_at) VALUES (1, 'cars', 'cars', 0, '2026-01-01');
INSERT INTO definitions (id, target_id, version, name, favor, against, guidelines, created_at)
    VALUES (1, 1, 1, 'cars', 'For {target}.', 'Against {target}.', '', '2026-01-01');
INSERT INTO labels (id, key, target_id, definition_id, text_id, row_id, action, stance, source, off_topic,
                    note, analyst, picked, created_at) VALUES
    (1, 'k1', 1, 1, 1, NULL, 'label', 'none', 'analyst', 0, '', 'ana', 'model', '2026-01-01'),
    (2, 'k2', 1, 1, 1, NULL, 'label', 'favor', 'analyst', 0, 'plain', 'ben', 'model', '2026-01-01'),
    (3, 'k3', 1, 1, 2, 2, 'label', 'against', 'analyst', 0, '', 'ana', 'import', '2026-01-01'),
    (4, 'k4', 1, 1, 3, NULL, 'skip', NULL, 'analyst', 0, '', 'ana', 'random', '2026-01-01');
INSERT INTO target_rows (target_id, row_id, text_id, extra, label_id)
    VALUES (1, 1, 1, '{"town": "Ayr"}', NULL), (1, 2, 2, '{}', 3), (1, 3, 3, '{}', NULL);
INSERT INTO target_texts (target_id, text_id, shuffle, length, state, label_id)
    VALUES (1, 1, 7, 3, 'labelled', 2), (1, 2, 8, 2, 'labelled', 3), (1, 3, 9, 2, 'skipped', NULL);
"""


def contents(path, columns=None):
    with closing(sqlite3.connect(path)) as database:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        columns = columns or {
            table: ", ".join(f'"{column[1]}"' for column in database.execute(f"PRAGMA table_info({table})"))
            for (table,) in database.execute(tables).fetchall()
        }
        return columns, [database.execute(f"SELECT {c} FROM {t}").fetchall() for t, c in columns.items()]


def test_a_first_format_workspace_opens_whole_and_its_labels_mean_the_same(home):
    home.mkdir()
    path = home / "stancelab.sqlite"
    with Database(path).write() as session:
        formats.upgrade(session.connection(), "0001")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(FIRST_FORMAT)
    columns, before = contents(path)

    workspace = Workspace(load_config(home=home))
    with workspace.db.write() as session:
        labels.refresh(session, 1, [1, 2, 3])
    assert contents(path, columns)[1] == before
    assert targets.counts(workspace, 1).stances == {"favor": 1, "against": 1, "none": 0}
    assert labelling.look_up(workspace, 1, [1])[1].note == "plain"
