"""What a message's wording says about its place in the conversation, in English and Chinese."""

import re
from dataclasses import dataclass
from functools import cached_property

from agent.routing.terms import has_subject, words

MAX_CHARS = 800
MAX_PARTS = 6

_PLEASANTRIES = re.compile(
    r"\b(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|how are you|thanks?|thx|cheers"
    r"|(?:so|very) much|a lot|(?:good)?bye|see you|have a (?:nice|good|great) day|great|perfect)\b"
    r"|[你您]好|早上好|晚上好|在吗|(?:非常|十分|太)?(?:谢谢|感谢|多谢)|辛苦|再见|拜拜",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this|those|these|them|ones?|same|(?:what|how) about)\b"
    r"|这[个家些里儿两件款单]|那[个家些里儿件款]|[它他她该]|呢\W*$",
    re.IGNORECASE,
)
_ASKS_ANEW = re.compile(
    r"\b(?:i (?:want|need|would like)|i.d like|also|another|something else|by the way|now|next)\b"
    r"|[想要][去找买订]|我们?[还再也]?(?:想|要|需要|打算)|[帮给]我找|另外|顺便|接下来",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[?？]|^(?:who|what|why|how|when|where)\b|什么|怎么|[吗谁]", re.IGNORECASE)
_BREAKS = re.compile(
    r"(?<=[.?!;])\s|\n|[。？！；]|\b(?:and|also|as well as)\b|另外|还有|顺便|然后|并且|同时|，再",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"#\d{3,}|\b[A-Za-z]{1,5}[-_]?\d{3,}", re.ASCII)
_LONGEST_ANSWER = 5


@dataclass(frozen=True)
class Message:
    text: str

    @classmethod
    def bounded(cls, text: str) -> "Message":
        """A long message, such as one with a pasted e-mail, has its request at either end."""
        if len(text := text.strip()) > MAX_CHARS:
            text = f"{text[: MAX_CHARS * 5 // 8]}\n{text[-MAX_CHARS * 3 // 8 :]}"
        # Half of a surrogate pair is legal in JSON, and no tokenizer takes it.
        return cls(text.encode(errors="ignore").decode())

    @cached_property
    def has_subject(self) -> bool:
        return has_subject(_PLEASANTRIES.sub(" ", _IDENTIFIER.sub(" ", self.text)))

    @cached_property
    def has_identifier(self) -> bool:
        return bool(_IDENTIFIER.search(self.text))

    @property
    def is_pleasantry(self) -> bool:
        """Nothing but a greeting or thanks. `yes, thanks` and `1042, thanks` are answers."""
        answers = re.search(r"(?i)\d|\b(?:yes|yeah|sure|please|one)\b|是的|第", self.text)
        return not (self.has_subject or answers) and bool(_PLEASANTRIES.search(self.text))

    @property
    def points_back(self) -> bool:
        return bool(_POINTS_BACK.search(self.text))

    @property
    def asks_anew(self) -> bool:
        return bool(_ASKS_ANEW.search(self.text))

    @property
    def could_be_a_reply(self) -> bool:
        """Whether it may belong to the subject without naming it, as an address does."""
        if self.points_back or re.search(r"[\d@]", self.text):
            return True
        return not _QUESTION.search(self.text) and len(words(self.text)) <= _LONGEST_ANSWER

    @cached_property
    def parts(self) -> list[str]:
        """Its sentences and clauses, each of which may be a request. Empty if there is just one."""
        pieces = (piece.strip(" ,，") for piece in _BREAKS.split(self.text))
        parts = [piece for piece in pieces if _can_stand_alone(piece)]
        size = -(-len(parts) // MAX_PARTS)
        if len(parts) < 2:
            return []
        return [" ".join(parts[at : at + size]) for at in range(0, len(parts), size)]


def _can_stand_alone(piece: str) -> bool:
    long_enough = len(piece.split()) >= 3 if piece.isascii() else len(piece) >= 4
    return long_enough and has_subject(_PLEASANTRIES.sub(" ", piece))
