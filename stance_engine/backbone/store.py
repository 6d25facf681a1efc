"""A size-bounded store of byte strings on disk, shared by threads and processes. It may forget anything."""

import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

# Entries are apart from their contents, so that marking one as used does not rewrite its bytes.
SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, worth INTEGER, used INTEGER);
CREATE INDEX IF NOT EXISTS eviction_order ON entries (worth, used);
CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, checksum INTEGER, value BLOB);
PRAGMA user_version = 1;
COMMIT;
"""
WAIT_SECONDS = 20
KEYS_PER_QUERY = 500
# A cache must never be what fills the disk, on which labels have to be saved.
LEFT_FREE_BYTES = 200_000_000
# The write-ahead log gets a tenth of the budget. A transaction changes a fortieth, and the log is emptied
# once it is past that. The rest is for the pages that are moved into the gaps.
_LOG_SHARE, _TRANSACTION_SHARE, _MOST_TRANSACTION_BYTES = 0.1, 0.025, 16_000_000
_PAGE_BYTES = 4096
# Errors that come from the machine. Garbled pages can give any other.
_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_TOOBIG,
)


class Shelf(Protocol):
    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...

    def present(self, keys: Sequence[bytes]) -> set[bytes]: ...

    def put(self, values: Mapping[bytes, bytes], worth: int) -> None: ...


class _DamageError(sqlite3.DatabaseError):
    pass


class Store:
    def __init__(self, path: Path, budget_bytes: int) -> None:
        self._path = path
        self._budget = budget_bytes
        self._transaction_bytes = min(budget_bytes * _TRANSACTION_SHARE, _MOST_TRANSACTION_BYTES)
        self._notice = path.with_suffix(".damaged")

    def take_damage(self) -> bool:
        try:
            self._notice.unlink()
        except OSError:
            return False
        return True

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The values that are present and intact."""
        found: dict[bytes, bytes] = {}

        def fetch(database: sqlite3.Connection) -> None:
            for start in range(0, len(keys), KEYS_PER_QUERY):
                some = keys[start : start + KEYS_PER_QUERY]
                rows = database.execute(
                    "SELECT key, checksum, value FROM entries JOIN contents USING (id) "
                    f"WHERE key IN ({','.join('?' * len(some))})",
                    some,
                )
                for key, checksum, value in rows:
                    if not isinstance(value, bytes) or checksum != _checksum(key, value):
                        raise _DamageError  # or `present` would go on vouching for such values
                    found[key] = value
            if found and self._log_bytes() <= self._transaction_bytes:
                # Recency is not worth waiting for a writer.
                database.execute("PRAGMA busy_timeout = 0")
                now = time.time_ns()
                with database:
                    database.executemany(
                        "UPDATE entries SET used = ? WHERE key = ?", ((now, k) for k in found)
                    )

        if keys and self._path.exists() and not self._attempt(fetch) and not found:
            self._attempt_read_only(fetch)
        return found

    def present(self, keys: Sequence[bytes]) -> set[bytes]:
        found: set[bytes] = set()

        def look(database: sqlite3.Connection) -> None:
            for start in range(0, len(keys), KEYS_PER_QUERY):
                some = keys[start : start + KEYS_PER_QUERY]
                query = f"SELECT key FROM entries WHERE key IN ({','.join('?' * len(some))})"
                found.update(key for (key,) in database.execute(query, some))

        if keys and self._path.exists() and not self._attempt(look):
            self._attempt_read_only(look)
        return found

    def put(self, values: Mapping[bytes, bytes], worth: int) -> None:
        """Stores values. Over budget, those of least `worth` go first, and among them the longest unused."""

        waiting = list(values.items())[::-1]

        def insert(database: sqlite3.Connection) -> None:
            spare = shutil.disk_usage(self._path.parent).free - LEFT_FREE_BYTES
            room = min(self._budget * (1 - _LOG_SHARE), _size(database) + spare)
            changed = 1
            while self._log_is_small(database) and changed and (waiting or _size(database) > room):
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    changed = 0
                    while changed <= self._transaction_bytes:
                        if _size(database) > room and (evicted := _evict(database)):
                            changed += evicted
                        elif waiting:
                            changed += _insert(database, *waiting.pop(), worth, room)
                        else:
                            break

        # The second attempt finds a new file in place of a damaged one.
        if values and not self._attempt(insert):
            waiting = list(values.items())[::-1]
            self._attempt(insert)

    def _log_is_small(self, database: sqlite3.Connection) -> bool:
        """Empties it if need be. While a reader keeps it from that, nothing more is stored."""
        if self._log_bytes() <= self._transaction_bytes:
            return True
        deadline = time.monotonic() + WAIT_SECONDS
        # A checkpoint waits for readers, but not for another checkpoint.
        while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        return True

    def _log_bytes(self) -> int:
        return self._path.with_name(f"{self._path.name}-wal").stat().st_size

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> bool:
        """Whether `work` succeeded. Each call connects anew, so a deleted file is noticed at once."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=WAIT_SECONDS)) as database:
                # A crash may then damage the file, which costs only the time to read the texts again.
                database.execute("PRAGMA synchronous = OFF")
                if database.execute("PRAGMA user_version").fetchone()[0] == 0:
                    database.executescript(SCHEMA)
                # A garbled definition may still parse, and then make every look-up miss.
                made = database.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
                if not all(str(sql).split(" ", 2)[-1] in SCHEMA for (sql,) in made):
                    raise _DamageError
                work(database)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_DAMAGE:
                self._discard()
            return False
        except OSError:
            return False
        return True

    def _attempt_read_only(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """On a disk that takes no log. With no lock a read may be torn, which the checksums catch."""
        address = f"file:{quote(os.fsencode(self._path), safe='')}?immutable=1"  # `as_uri` fails on a share
        with (
            suppress(sqlite3.Error, UnicodeDecodeError, OSError),
            closing(sqlite3.connect(address, uri=True)) as database,
        ):
            work(database)

    def _discard(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                self._path.with_name(self._path.name + suffix).unlink()
        with suppress(OSError):
            self._notice.touch()


def _size(database: sqlite3.Connection) -> int:
    [(size,)] = database.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return size


def _insert(database: sqlite3.Connection, key: bytes, value: bytes, worth: int, room: float) -> int:
    if len(value) > room:
        return 0
    # With no RETURNING, here or below, as the library also runs where SQLite is too old for the app.
    database.execute(
        "INSERT INTO entries (key, worth, used) VALUES (?, ?, ?) "
        "ON CONFLICT (key) DO UPDATE SET used = excluded.used",
        (key, worth, time.time_ns()),
    )
    row = database.execute("SELECT id FROM entries WHERE key = ?", (key,)).fetchone()
    if row is None:
        raise _DamageError
    database.execute("REPLACE INTO contents VALUES (?, ?, ?)", (*row, _checksum(key, value), value))
    return len(value) + _PAGE_BYTES


def _evict(database: sqlite3.Connection) -> int:
    """About how many bytes that changes. 0: there is nothing left."""
    oldest = database.execute("SELECT id FROM entries ORDER BY worth, used LIMIT 1").fetchone()
    if oldest is None:
        return 0
    if not database.execute("DELETE FROM entries WHERE id = ?", oldest).rowcount:
        raise _DamageError  # the index names an entry that is not there, and would do so for ever
    removed = database.execute("SELECT length(value) FROM contents WHERE id = ?", oldest).fetchall()
    database.execute("DELETE FROM contents WHERE id = ?", oldest)
    return sum(length or 0 for (length,) in removed) + _PAGE_BYTES


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
