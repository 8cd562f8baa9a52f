"""What the catalog holds about a tool and a scene: plain data, from code or from a file."""

import re
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from accounts.roles import Role
from tools.errors import DefinitionError

GENERAL_SCENE = "general"
# What OpenAI-compatible providers accept as a tool's name.
LEGAL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
# The turn loop's own moves.
_RESERVED_NAMES = ("ask_for_person", "read_result")


class Permission(StrEnum):
    READONLY = "readonly"
    USER_CONFIRM = "user_confirm"
    ADMIN = "admin"

    @property
    def strictness(self) -> int:
        return list(Permission).index(self)


class Audience(StrEnum):
    CUSTOMER = "customer"
    STAFF = "staff"
    OPERATOR = "operator"
    APPROVER = "approver"
    ADMIN = "admin"

    def includes(self, role: str) -> bool:
        if self is Audience.STAFF:
            return role != Role.CUSTOMER
        return self is Audience.CUSTOMER or role in (self.value, Role.ADMIN)


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1)
    description: str = ""
    title: str = ""
    examples: list[str] = []


class ToolSpec(Spec):
    parameters: dict[str, Any] = {"type": "object", "properties": {}}
    permission: Permission
    writes: bool = True
    idempotent: bool = False
    timeout: float | None = Field(default=None, gt=0, le=3600)
    label: str = ""
    effect: str = ""
    receipt: str = ""
    editable: list[str] = []
    alternatives: list[str] = []
    injected: list[str] = []
    ungrounded: Literal["block", "confirm"] = "block"
    result_chars: int | None = Field(default=None, ge=200)
    result_fields: list[str] = []
    mask: list[str] = []
    summarize: bool = False
    vouches: bool = True


class SceneSpec(Spec):
    name: str = Field(min_length=1, max_length=64)
    instructions: str = ""
    tools: list[str] = []
    max_rounds: int | None = Field(default=None, ge=1, le=100)
    audience: Audience = Audience.CUSTOMER


def check_tool_name(name: str) -> None:
    if not LEGAL_NAME.fullmatch(name):
        raise DefinitionError("a name is 1 to 64 letters, digits, '_' or '-'")
    if name in _RESERVED_NAMES:
        raise DefinitionError("this name is one of Handrail's own")


def explain(error: Exception) -> str:
    """Pydantic's findings as one line that names each place."""
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ")
        for problem in error.errors()[:5]
    )
