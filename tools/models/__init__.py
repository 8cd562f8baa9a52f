from tools.models.calls import FAILURES, CallState, Lock, StoredResult, ToolCall
from tools.models.catalog import CatalogEntry, CatalogState, CatalogVersion, Draft, Revision

__all__ = [
    "FAILURES",
    "CallState",
    "CatalogEntry",
    "CatalogState",
    "CatalogVersion",
    "Draft",
    "Lock",
    "Revision",
    "StoredResult",
    "ToolCall",
]
