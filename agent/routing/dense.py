"""Scoring by meaning, and how close a message must come to be about this catalog at all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.routing.documents import Document
from agent.routing.embedders.embedder import Embedder
from agent.routing.lexical import Scores

Mask = NDArray[np.bool_]

# The nearest single text's share, beside the centroid's.
NEAREST = 0.25
# Requests lie farther from the centroid of a document whose examples differ a lot.
BREADTH = 0.3
# Some documents are a little like everything.
HUBNESS = 0.5
# A description alone is farther from any request than a centroid of requests is.
NO_EXAMPLES = 0.07

# The share of the catalog's own examples that may fall under the bar, each left out in turn.
EXAMPLES_UNDER = 0.045
ENOUGH_EXAMPLES = 30
# Without examples: the share of unrelated texts that should.
UNRELATED_UNDER = 0.7
LOWEST_BAR = 0.13
_MOST_TRIALS = 2000
_OWN_TEXTS = 2


class DenseIndex:
    def __init__(self, documents: Sequence[Document], embedder: Embedder):
        self.embedder = embedder
        texts = [[d.summary, f"{d.summary} {d.arguments}".strip(), *d.examples] for d in documents]
        self._vectors = embedder.embed_catalog([text for own in texts for text in own])
        sizes = np.array([len(own) for own in texts])
        self._starts = np.cumsum(sizes) - sizes
        self._sums = np.add.reduceat(self._vectors, self._starts)
        self._lengths = np.maximum(np.linalg.norm(self._sums, axis=1), 1e-9)
        self._stretch = np.clip(self._lengths / sizes, 0.5, 1) ** -BREADTH
        self._unrelated = self._closeness(embedder.unrelated @ self._vectors.T)
        self._shift = NO_EXAMPLES / (1 + sizes - _OWN_TEXTS) - HUBNESS * self._unrelated.mean(
            axis=0
        )
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        examples = np.flatnonzero(np.arange(sizes.sum()) - self._starts[self._owners] >= _OWN_TEXTS)
        self._tried = examples[:: len(examples) // _MOST_TRIALS + 1]
        chunks = np.array_split(self._tried, len(self._tried) // 200 + 1)
        self._trials = np.concatenate([self._leaving_out(rows) for rows in chunks])
        self._bars: dict[tuple[bytes, float], float] = {}

    def closeness(self, vectors: Scores) -> Scores:
        """For each vector and document: 0 if they are unrelated, about 1 if they are the same."""
        # A matrix product would wake the BLAS library's threads, which then spin.
        return self._closeness(np.vecdot(vectors[:, None], self._vectors))

    def scores(self, closeness: Scores) -> Scores:
        """Closeness, made fair between documents."""
        scores: Scores = closeness + self._shift
        return scores

    def bar(self, usable: Mask, covered: float) -> float:
        """The least closeness that counts. `covered` is the share of tools with examples."""
        if (key := (usable.tobytes(), covered)) not in self._bars:
            chance = self._unrelated[:, usable].max(axis=1)
            bar = max(float(np.quantile(chance, UNRELATED_UNDER)), LOWEST_BAR)
            trials = self._trials[usable[self._owners[self._tried]]][:, usable].max(axis=1)
            if len(trials) >= ENOUGH_EXAMPLES:
                # Examples written at one sitting are more alike than real messages will be.
                highest = np.quantile(chance, 0.9) + chance.std()
                learnt = min(np.quantile(trials, EXAMPLES_UNDER), highest)
                bar += covered * (max(float(learnt), LOWEST_BAR) - bar)
            self._bars[key] = bar
        return self._bars[key]

    def _closeness(self, cosines: Scores, lengths: Scores | None = None) -> Scores:
        sums = np.add.reduceat(cosines, self._starts, axis=1)
        centroid = sums / (self._lengths if lengths is None else lengths)
        nearest = np.maximum.reduceat(cosines, self._starts, axis=1)
        baseline = self.embedder.baseline
        mixed: Scores = (1 - NEAREST) * centroid + NEAREST * nearest
        stretched: Scores = (mixed - baseline) * self._stretch / max(1 - baseline, 0.01)
        return stretched

    def _leaving_out(self, rows: NDArray[np.intp]) -> Scores:
        """How close these examples would come to each document if they were new messages."""
        vectors, owners, each = self._vectors[rows], self._owners[rows], np.arange(len(rows))
        cosines = vectors @ self._vectors.T
        cosines[each, rows] = 0
        lengths = np.tile(self._lengths, (len(rows), 1))
        lengths[each, owners] = np.maximum(
            np.linalg.norm(self._sums[owners] - vectors, axis=1), 1e-9
        )
        return self._closeness(cosines, lengths)
