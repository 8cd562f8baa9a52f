"""Text as terms that can be matched without a model or a dictionary, in any language."""

import math
import re
import unicodedata
from collections import Counter
from functools import lru_cache

# Scripts written without spaces: Thai, kana, Han, and Hangul, whose words take many endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUNS = re.compile(rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST_WORD = 24


def spell_out(name: str) -> str:
    """`orders.getById` as `orders get By Id`."""
    return " ".join(re.split(r"[\W_]+", _HUMPS.sub(" ", name))).strip()


def words(text: str) -> list[str]:
    """Numbers are left out: they say which order, never which tool."""
    return _RUNS.findall(unicodedata.normalize("NFKC", text).casefold())


def terms(text: str) -> dict[str, float]:
    """Pieces of words, so that `refunds` and a misspelt `refnd` both match `refund`."""
    counts: Counter[str] = Counter()
    for word in words(text):
        counts.update(_pieces(word) if len(word) <= _LONGEST_WORD else _pieces.__wrapped__(word))
    return {term: 1 + math.log(count) if count > 1 else 1.0 for term, count in counts.items()}


def overlap(left: dict[str, float], right: dict[str, float]) -> float:
    """The cosine of two texts' terms."""
    shared = sum(weight * right[term] for term, weight in left.items() if term in right)
    return shared and shared / (math.hypot(*left.values()) * math.hypot(*right.values()))


@lru_cache(maxsize=20_000)
def _pieces(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED.match(word):
        sizes = (1, 2)
    else:
        word, sizes = f" {word[:_LONGEST_WORD]} ", (3, 4)
    return tuple(word[at : at + size] for size in sizes for at in range(len(word) - size + 1))
