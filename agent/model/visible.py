"""Keeps from the customer what a badly set up server streams as text: reasoning and call markup."""

import re
from collections.abc import Iterable
from functools import cached_property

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
    '{"arguments":',
    "<seed:tool_call",
    "```tool_code",
    "```tool_call",
    '{"type":"function"',
)
_LONGEST = 120
_OPENING = re.compile(r"[<\[{]|(?<!`)`|\bf(?=unctions\.|[unctios]*\Z)")
# A code fence or a bracket, which may turn out to wrap a call.
_WRAPPER = re.compile(r"(?:`{1,3}\w*\s*\[?|\[)\s*\Z")
_REASONING = ("<think>", "<thinking>", "<thought>", "<reasoning>", "<seed:think>", "[THINK]")
_REASONING_BEGUN = {tag[:length] for tag in _REASONING for length in range(len(tag))}
_LONGEST_CLOSING = 20
_REASONING_ENDS = re.compile(r"</(?:seed:)?(?:think|thinking|thought|reasoning)>|\[/THINK\]")
_BY_NAME = ('{"name":"%s"', '{"tool":"%s"', '{"function":"%s"', "[%s(", "functions.%s:")


class VisibleText:
    """With `thinks_first`, a reply is taken to begin inside reasoning that has no opening tag."""

    def __init__(self, tool_names: Iterable[str], *, thinks_first: bool = False) -> None:
        self._tool_names = tool_names
        self._clear_until = self._no_closing_until = 0
        self._thinks_first = thinks_first
        self.thought_first = False

    @cached_property
    def _markers(self) -> tuple[str, ...]:
        return (*_MARKERS, *(form % name for name in self._tool_names for form in _BY_NAME))

    def split(self, text: str, *, final: bool) -> tuple[str, str]:
        """What may be shown of the reply so far, and any markup. Doubtful text is held back."""
        opening = text[:60].lstrip()
        opened = opening.startswith(_REASONING)
        undecided = self._thinks_first or opening in _REASONING_BEGUN
        closing = _REASONING_ENDS.search(text, self._no_closing_until)
        if not closing:
            self._no_closing_until = len(text) - _LONGEST_CLOSING
        self.thought_first = bool(closing) and not opened
        if not closing and (opened or (undecided and not final)):
            return "", ""
        start = closing.end() if closing else 0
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
