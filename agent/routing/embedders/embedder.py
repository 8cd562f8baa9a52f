"""Any model, made to behave alike: unit vectors, a known scale, and only text that it can read."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from agent.routing import probes
from agent.routing.embedders.store import VectorStore
from agent.routing.glossary import in_english
from agent.routing.lexical import Scores

_BATCH = 32
_NOT_LATIN = re.compile(r"[^\W\u0000-\u024f\u1e00-\u1eff]")


class Model(Protocol):
    identity: str
    """Changes whenever its vectors would."""

    def embed(self, texts: Sequence[str], *, patient: bool) -> Scores: ...


class Embedder:
    def __init__(self, model: Model, folder: Path | None):
        self._model = model
        self._store = VectorStore(folder, model.identity)
        self.multilingual = True
        self.unrelated = self.embed_catalog(probes.UNRELATED)
        alike = self.unrelated @ self.unrelated.T
        self.baseline = float(alike[np.triu_indices_from(alike, 1)].mean())
        """The cosine of unrelated texts: under 0.1 for some models, and over 0.7 for others."""
        english = self.embed_catalog(list(probes.TRANSLATED))
        chinese = self.embed_catalog(list(probes.TRANSLATED.values()))
        paired = (chinese @ english.T).argmax(axis=1) == np.arange(len(english))
        self.multilingual = bool(paired.sum() >= len(paired) - 1)

    def reads(self, text: str) -> bool:
        if self.multilingual or text.isascii():
            return True
        return len(_NOT_LATIN.findall(text)) < len(text) / 5

    def embed_messages(self, texts: Sequence[str]) -> Scores:
        """Nothing of a message is kept."""
        readable = [self._readable(text) for text in texts]
        vectors = np.zeros((len(texts), self.unrelated.shape[1]), np.float32)
        if rows := [row for row, text in enumerate(readable) if text]:
            vectors[rows] = unit(self._model.embed([readable[row] for row in rows], patient=False))
        return vectors

    def embed_catalog(self, texts: Sequence[str]) -> Scores:
        readable = [self._readable(text) for text in texts]
        known = self._store.load(set(readable))
        missing = [text for text in dict.fromkeys(readable) if text and text not in known]
        for at in range(0, len(missing), _BATCH):
            batch = missing[at : at + _BATCH]
            fresh = dict(zip(batch, unit(self._model.embed(batch, patient=True)), strict=True))
            self._store.save(fresh)
            known |= fresh
        return np.array([known[text] if text else self.unrelated[0] * 0 for text in readable])

    def _readable(self, text: str) -> str:
        if self.multilingual or text.isascii():
            return text
        return " ".join(_NOT_LATIN.sub(" ", in_english(text)).split())


def unit(vectors: Scores) -> Scores:
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    scaled: Scores = vectors / np.maximum(lengths, 1e-9)
    return scaled
