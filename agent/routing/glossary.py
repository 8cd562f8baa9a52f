"""Common Chinese words in English, so that a Chinese message finds a tool described in English."""

import re
from functools import cache
from pathlib import Path

_HAN = "[\u3400-\u9fff]"
_HAN_OR_PUNCTUATION = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uff0f\uff1a-\uff20]+")


def meanings(text: str) -> list[str]:
    if text.isascii():
        return []
    english, known = _glossary()
    return [english[word] for word in known.findall(text)]


def in_english(text: str) -> str:
    """For an embedder that reads no Chinese. Words that are not in the glossary are dropped."""
    return _HAN_OR_PUNCTUATION.sub(lambda run: f" {' '.join(meanings(run[0]))} ", text).strip()


@cache
def _glossary() -> tuple[dict[str, str], re.Pattern[str]]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    entries = re.findall(rf"(\w[a-z ]*):((?: {_HAN}+)+)", text)
    english = {word: meaning for meaning, words in entries for word in words.split()}
    return english, re.compile("|".join(sorted(english, key=len, reverse=True)))
