"""The vectors of catalog texts, kept so that a publish or a restart embeds only what changed."""

import hashlib
import logging
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from agent.routing.lexical import Scores

logger = logging.getLogger(__name__)

_MOST_KEPT = 100_000


class VectorStore:
    def __init__(self, folder: Path | None, identity: str):
        self._identity = identity
        self._lock = threading.Lock()
        self._db = _open(":memory:")
        if folder and folder.is_dir():
            try:
                self._db = _open(str(folder / "embeddings.sqlite3"))
            except sqlite3.Error as error:
                self._do_without_the_file(error)

    def load(self, texts: Iterable[str]) -> dict[str, Scores]:
        found = {}
        query = "SELECT vector FROM vectors WHERE key = ?"
        with self._lock:
            try:
                for text in texts:
                    if row := self._db.execute(query, [self._key(text)]).fetchone():
                        found[text] = np.frombuffer(row[0], np.float32)
            except sqlite3.Error as error:
                self._do_without_the_file(error)
        return found

    def save(self, vectors: Mapping[str, Scores]) -> None:
        rows = [(self._key(text), vector.tobytes()) for text, vector in vectors.items()]
        with self._lock:
            try:
                with self._db:
                    self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                    self._db.execute(
                        "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                        [_MOST_KEPT],
                    )
            except sqlite3.Error as error:
                self._do_without_the_file(error)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._identity}\n{text}".encode()).digest()

    def _do_without_the_file(self, error: sqlite3.Error) -> None:
        logger.warning("embeddings.sqlite3 cannot be used, so vectors stay in memory: %s", error)
        self._db = _open(":memory:")


def _open(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, check_same_thread=False)
    db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return db
