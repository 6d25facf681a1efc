import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import numpy as np
import pytest

from stance_engine.backbone.cache import Cache, pack_reading
from stance_engine.backbone.store import Store
from stance_engine.question import Question

PROBABILITIES, FEATURES = np.array([0.7, 0.2, 0.1]), np.array([0.5, -0.25, 1.0, 2.0])
READING = pack_reading(PROBABILITIES, FEATURES)


def test_readings_come_back_in_order_with_gaps_marked(cache, question):
    cache.put_readings("r", question, {"b": READING})
    found = cache.readings("r", question, ["a", "b"])
    assert found.found.tolist() == [False, True]
    assert found.probabilities[1] == pytest.approx(PROBABILITIES)
    assert found.features.tolist() == [[0, 0, 0, 0], FEATURES.tolist()]


def test_another_revision_target_or_wording_is_a_miss(cache, question):
    cache.put_readings("r", question, {"a": READING})
    for revision, asked in [
        ("s", question),
        ("r", Question("cars")),
        ("r", Question(question.target, "Yes {target}")),
    ]:
        assert not cache.readings(revision, asked, ["a"]).found.any()


def test_over_budget_the_longest_unused_activations_go_and_readings_stay(tmp_path, question):
    cache = Cache(tmp_path, 500_000)
    cache.put_readings("r", question, {"first": READING})
    for number in range(30):
        cache.put_activations("r", "view", {str(number): bytes(50_000)})
        cache.activations("r", "view", ["0"])
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 510_000
    assert [bool(value) for value in cache.activations("r", "view", ["0", "1", "29"])] == [True, False, True]
    assert cache.readings("r", question, ["first"]).found.all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
        lambda file: file.write_bytes(file.read_bytes().replace(READING, READING[::-1])),
        lambda file: shutil.rmtree(file.parent),
    ],
    ids=["overwritten", "cut", "altered", "deleted"],
)
def test_damage_is_a_miss_and_heals(cache, question, tmp_path, damage):
    cache.put_readings("r", question, {"a": READING})
    damage(tmp_path / "cache" / "cache.sqlite")
    assert not cache.readings("r", question, ["a"]).found.any()
    cache.put_readings("r", question, {"a": READING})
    assert cache.readings("r", question, ["a"]).found.all()


def test_a_folder_that_cannot_be_made_holds_nothing(tmp_path, question):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache", 10**6)
    cache.put_readings("r", question, {"a": READING})
    assert not cache.readings("r", question, ["a"]).found.any()


def test_writers_at_once_lose_nothing(cache, question):
    cache.put_readings("r", question, {"first": READING})
    texts = [str(number) for number in range(80)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda text: cache.put_readings("r", question, {text: READING}), texts))
    assert cache.readings("r", question, texts).found.all()


@pytest.mark.parametrize("seed", range(40))
def test_any_garbling_gives_no_wrong_value_and_heals(seed, tmp_path):
    random, path = Random(seed), tmp_path / "cache.sqlite"
    store, values = Store(path, 10**6), {bytes([n]) * 16: random.randbytes(300) for n in range(60)}
    store.put(values, 1)
    garbled = bytearray(path.read_bytes())
    for _ in range(random.choice([1, 5, 50])):
        at = random.choice(
            [random.randrange(len(garbled)), random.randrange(100), 4096 - random.randrange(400)]
        )
        garbled[at : at + 4] = random.randbytes(4)
    path.write_bytes(garbled)
    assert store.get(list(values)).items() <= values.items()
    store.put(values, 1)
    if store.get(list(values)) != values:  # some damage shows only on reading
        store.put(values, 1)
    assert store.get(list(values)) == values


def test_the_log_counts_in_the_budget_while_another_process_keeps_the_file_open(tmp_path):
    path, budget = tmp_path / "cache.sqlite", 4_000_000
    Store(path, 3 * budget).put({bytes([n]): bytes(50_000) for n in range(200)}, 0)
    with closing(sqlite3.connect(path)) as other:  # only the last to close it would remove the log
        other.execute("SELECT count(*) FROM entries").fetchall()
        for turn in range(4):
            Store(path, budget).put({bytes([turn, n]): bytes(50_000) for n in range(100)}, 0)
            assert 0.8 * budget < sum(file.stat().st_size for file in tmp_path.iterdir()) <= budget


def test_the_cache_leaves_room_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("stance_engine.backbone.store.LEFT_FREE_BYTES", 2 * shutil.disk_usage(tmp_path).total)
    store = Store(tmp_path / "cache.sqlite", 10**9)
    store.put({b"key": b"value"}, 1)
    assert store.get([b"key"]) == {}
