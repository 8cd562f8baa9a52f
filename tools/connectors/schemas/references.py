"""Following `$ref`: within a document, and to files beside it. Nothing is ever fetched."""

from os.path import normpath
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tools.documents import load_document
from tools.errors import DefinitionError

_MAX_FILES = 5000
_MAX_HOPS = 30


class Unusable(Exception):
    """Why an operation, or a part of one, cannot be used."""


class References:
    def __init__(self, document: Any, path: Path | None = None) -> None:
        """Without the document's `path`, as for an upload, no other file can be named."""
        self._folder = path.absolute().parent.resolve() if path else None
        self._documents: dict[str, Any] = {"": document} | ({path.name: document} if path else {})

    def follow(self, node: Any) -> Any:
        """What an object stands for. Keys beside a reference win over those of its target."""
        for _ in range(_MAX_HOPS):
            if not (isinstance(node, dict) and isinstance(node.get("$ref"), str)):
                return node
            target = self.target(node["$ref"])
            beside = {key: value for key, value in node.items() if key != "$ref"}
            node = target | beside if isinstance(target, dict) else target
        raise Unusable("its references go in a circle")

    def target(self, reference: str) -> Any:
        file, _, pointer = reference.partition("#")
        node = self._document(file)
        try:
            if pointer and not pointer.startswith("/"):
                return next(n for n in _objects(node) if n.get("$anchor") == pointer)
            for step in pointer.split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                if isinstance(node, list):
                    node = node[int(key)]
                else:
                    node = node[key if key in node else unquote(key)]
        except (LookupError, TypeError, ValueError, StopIteration):
            raise Unusable(f"it refers to {reference[:200]}, which does not exist") from None
        return node

    def _document(self, file: str) -> Any:
        if file not in self._documents:
            try:
                self._documents[file] = self._load(file)
            except Unusable as reason:
                self._documents[file] = reason
        if isinstance(found := self._documents[file], Unusable):
            raise Unusable(str(found))
        return found

    def _load(self, file: str) -> Any:
        if _is_remote(file):
            raise Unusable(f"it refers to {file[:200]}, and remote references are never fetched")
        if self._folder is None:
            raise Unusable(f"it refers to another file, {file[:200]}, which was not given")
        try:
            path = (self._folder / unquote(file)).resolve()
            if not path.is_relative_to(self._folder):
                raise Unusable(f"it refers to {file[:200]}, which is outside the document's folder")
            if not path.is_file() or path.suffix.lower() not in (".json", ".yaml", ".yml"):
                raise Unusable(f"it refers to {file[:200]}, which is not a JSON or YAML file there")
            if len(self._documents) > _MAX_FILES:
                raise Unusable(f"the document refers to more than {_MAX_FILES} files")
            document = load_document(path)
        except (DefinitionError, OSError, RuntimeError, ValueError) as error:
            raise Unusable(str(error)) from None
        for node in _objects(document):  # So that each can be followed from anywhere.
            if isinstance(reference := node.get("$ref"), str) and not _is_remote(reference):
                other, _, pointer = reference.partition("#")
                whole = Path(normpath(Path(file).parent / other)).as_posix() if other else file
                node["$ref"] = f"{whole}#{pointer}"
        return document


def _is_remote(reference: str) -> bool:
    return ":" in reference.partition("#")[0] or reference.startswith("//")


def _objects(document: Any) -> list[dict[str, Any]]:
    nodes = [document]
    for node in nodes:
        nodes += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return [node for node in nodes if isinstance(node, dict)]
