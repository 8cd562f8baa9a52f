"""Text as weighted terms that can be matched without a model, in any language."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from operator import mul

from agent.routing.glossary import meanings

Terms = dict[str, float]

# Scripts written without spaces: Thai, kana, Han, and Hangul, whose words take many endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUNS = re.compile(rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]{{1,30}}")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

# Words that say nothing about the subject.
_FILLERS = frozenset(
    """
    a about again all also am an and any are as at be been both but by can could d did do does
    first for fourth from go had has have he her here his how i if in is it its just last like ll m
    may me my need no not now of ok okay on one ones or other our please re s same second she
    should so some sure t than that the their them then there these they third this those to too
    us ve want was we were what which will with would yeah yep yes you your
    """.split()
)
_CHINESE_FILLERS = re.compile(
    "你好|您好|谢谢|请问|麻烦|一下|什么|多少|哪些|哪里|可以|知道|告诉|我们|最后|第[一二三四五]|没有"
    "|一[个家]|[这那哪][个家]|[的了吗呢吧啊呀哦嗯我你您他她它是有在和请帮给想要能这那哪都也就还再去个啥么好对]"
)
_FILLER_WEIGHT = 0.3
_UNSPACED_WEIGHT = 3.0


def spell_out(name: str) -> str:
    """`orders.getById` as `orders get By Id`."""
    return " ".join(re.split(r"[\W_]+", _HUMPS.sub(" ", name))).strip()


def words(text: str) -> list[str]:
    """Numbers are left out: they say which order, never which tool."""
    if not text.isascii():
        text = _CHINESE_FILLERS.sub(" ", unicodedata.normalize("NFKC", text))
    return _RUNS.findall(text.casefold())


def is_unspaced(text: str) -> bool:
    return bool(_IS_UNSPACED.search(text))


def has_subject(text: str) -> bool:
    """False for `1042`, `yes please` and `the second one`."""
    return any(len(word) > 1 and word not in _FILLERS for word in words(text)) or bool(
        meanings(text)
    )


def terms(text: str) -> Terms:
    """Words, pairs of words, and pieces of words so that `refunded` matches `refund`."""
    found: Terms = {}
    own = words(text)
    for word in (*own, *" ".join(meanings(text)).split()):
        found.update(_pieces(word))
    for left, right in pairwise(own):
        if not _IS_UNSPACED.match(left):
            plain = left in _FILLERS or right in _FILLERS
            found[f"{left[:5]}+{right[:5]}"] = _FILLER_WEIGHT if plain else 1.0
    return found


def overlap(left: Terms, right: Terms) -> float:
    """The cosine of two texts' terms."""
    both = left.keys() & right.keys()
    shared: float = sum(map(mul, map(left.__getitem__, both), map(right.__getitem__, both)))
    if not shared:
        return 0.0
    return min(shared / (math.hypot(*left.values()) * math.hypot(*right.values())), 1.0)


@lru_cache(maxsize=20_000)
def _pieces(word: str) -> Terms:
    if _IS_UNSPACED.match(word):
        pairs = dict.fromkeys(map("".join, pairwise(word)), _UNSPACED_WEIGHT)
        return dict.fromkeys(word, _UNSPACED_WEIGHT / 2) | pairs
    word, plain = f" {word} ", word in _FILLERS
    if plain:
        return {word: _FILLER_WEIGHT}
    return dict.fromkeys([word, *(word[at : at + 4] for at in range(len(word) - 3))], 1.0)
