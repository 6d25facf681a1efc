import itertools
import os
import signal

import psutil
import pytest

from app.files import limits
from app.files.formats.reader_process import ReaderError, isolated


def test_an_error_for_the_user_comes_through(save, refusal):
    assert "is not a Parquet file" in refusal(save(b"PAR1\x15 and no more"))


def test_a_reader_that_is_killed():
    with pytest.raises(ReaderError, match="is damaged"):
        list(isolated(map, signal.raise_signal, [signal.SIGTERM]))


def test_what_a_library_prints_is_no_result():
    assert list(isolated(map, os.write, [1], [b"noise"])) == [5]


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("BYTES", 1, "of memory"), ("SECONDS", 0.2, "seconds")]
)
def test_a_reader_past_a_limit_is_ended(limit, value, words, monkeypatch):
    monkeypatch.setattr(limits, f"READER_{limit}", value)
    with pytest.raises(ReaderError, match=words):
        list(isolated(sum, range(10**15)))


def test_a_reader_whose_results_are_not_wanted_is_ended():
    before = set(psutil.Process().children())
    results = isolated(itertools.count)
    assert next(results) == 0
    results.close()
    assert set(psutil.Process().children()) <= before
