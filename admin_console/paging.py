from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field


class Paged(BaseModel):
    """A request for one page of a list."""

    page: int = Field(default=1, ge=1, le=1_000_000)

    def part(self, size: int) -> slice:
        return slice((self.page - 1) * size, self.page * size)

    def of(self, rows: Sequence[Any], size: int) -> dict[str, Any]:
        """The context that `staff/_pager.html` needs, and the page's `rows`."""
        part = self.part(size)
        return {"asked": self, "rows": rows[part], "more": len(rows) > part.stop}
