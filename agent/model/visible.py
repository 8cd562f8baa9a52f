"""Keeps from the customer what a badly set up server streams as text: reasoning and call markup."""

import re
from collections.abc import Iterable

# How model families open a call, with white space removed.
_MARKERS = (
    "<tool_call",
    "<toolcall",
    "<TOOLCALL",
    "<tool_use",
    "<function=",
    "<function_call",
    "<invokename=",
    "<minimax:tool_call",
    "<|tool_call",
    "<|python_tag|>",
    "<|channel|>",
    "<｜tool▁call",
    "<｜DSML｜",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    '{"tool_call',
    '{"function_call"',
    '{"type":"function"',
)
_LONGEST = 120
_OPENING = re.compile(r"[<\[{]")
# A code fence or a bracket, which may turn out to wrap a call.
_WRAPPER = re.compile(r"(?:`{1,3}\w*\s*\[?|\[)\s*\Z")
_THINK, _END_THINK = "<think>", "</think>"


class VisibleText:
    def __init__(self, tool_names: Iterable[str]) -> None:
        by_name = [form % name for name in tool_names for form in ('{"name":"%s"', "[%s(")]
        self._markers = (*_MARKERS, *by_name)
        self._clear_until = 0

    def split(self, text: str, *, final: bool) -> tuple[str, str]:
        """What may be shown of the reply so far, and any markup. Doubtful text is held back."""
        start = text.find(_END_THINK)
        start = 0 if start < 0 else start + len(_END_THINK)
        if not start and _THINK.startswith(opening := text[:40].lstrip()[: len(_THINK)]):
            return text if final and opening != _THINK else "", ""
        end, is_markup = self._first_doubt(text, max(start, self._clear_until), final)
        self._clear_until = end
        if (is_markup or not final) and (
            wrapper := _WRAPPER.search(text, max(start, end - 20), end)
        ):
            end = wrapper.start()
        shown = text[start:end]
        return shown.lstrip() if start else shown, text[end:] if is_markup else ""

    def _first_doubt(self, text: str, start: int, final: bool) -> tuple[int, bool]:
        for match in _OPENING.finditer(text, start):
            at = match.start()
            compact = "".join(text[at : at + _LONGEST].split())
            if compact.startswith(self._markers):
                return at, True
            undecided = not final and len(text) - at < _LONGEST
            if undecided and any(marker.startswith(compact) for marker in self._markers):
                return at, False
        return len(text), False
