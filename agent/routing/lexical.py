"""Scoring by shared terms: BM25 over an inverted index."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.routing.documents import Document
from agent.routing.terms import is_unspaced, terms

Scores = NDArray[np.floating[Any]]

# What a term counts for in the arguments or in one example, beside 1 in the summary.
ARGUMENTS = 0.5
EXAMPLE = 0.25
# Most pairs of characters are not words, so one example that has them says less.
UNSPACED_EXAMPLE = 0.08
SATURATION = 0.5
# How far a long document is marked down, and a long message.
LENGTH = 0.5
POWER = 0.4


class LexicalIndex:
    def __init__(self, documents: Sequence[Document]):
        self._size = size = len(documents)
        numbers: dict[str, int] = defaultdict(count().__next__)
        found: list[int] = []
        texts = []
        for row, document in enumerate(documents):
            examples = (
                (text, UNSPACED_EXAMPLE if is_unspaced(text) else EXAMPLE)
                for text in document.examples
            )
            for text, weight in ((document.summary, 1), (document.arguments, ARGUMENTS), *examples):
                own = terms(text)
                found += map(numbers.__getitem__, own)
                texts.append((row, weight, len(own)))
        self._numbers = dict(numbers)
        rows, weights, lengths = np.array(texts).reshape(-1, 3).T
        rows, weights = (np.repeat(column, lengths.astype(int)) for column in (rows, weights))
        # Sorted by term, so that each term's documents are one slice.
        pairs, places = np.unique(np.array(found) * size + rows.astype(int), return_inverse=True)
        term, self._rows = np.divmod(pairs.astype(int), max(size, 1))
        counts = np.bincount(places, weights)
        length = np.bincount(self._rows, counts, size)[self._rows]
        typical = counts.sum() / max(size, 1)
        strength = counts / (counts + SATURATION * (1 - LENGTH + LENGTH * length / typical))
        holders = np.bincount(term)
        rarity = np.log((size + 1) / (holders + 0.5)) / np.log((size + 1) / 0.5)
        self._weights = strength * rarity[term]
        self._starts: list[int] = [0, *np.cumsum(holders).tolist()]

    def scores(self, text: str) -> Scores:
        asked = terms(text)
        known = [(self._numbers[t], weight) for t, weight in asked.items() if t in self._numbers]
        if not known:
            return np.zeros(self._size, np.float32)
        spans = [slice(self._starts[number], self._starts[number + 1]) for number, _ in known]
        weights = np.concatenate([self._weights[span] for span in spans])
        weights *= np.repeat([weight for _, weight in known], [s.stop - s.start for s in spans])
        total = np.bincount(np.concatenate([self._rows[s] for s in spans]), weights, self._size)
        scores: Scores = (total / sum(asked.values()) ** POWER).astype(np.float32)
        return scores
