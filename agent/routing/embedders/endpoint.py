"""An embeddings endpoint in OpenAI's format."""

from collections.abc import Sequence

import httpx2
import numpy as np
from django.utils.translation import gettext as _

from agent.routing.embedders.errors import EmbedderError
from agent.routing.lexical import Scores

_TIMEOUT = 2.0
_INDEXING_TIMEOUT = 60.0


class Endpoint:
    def __init__(self, name: str, url: str, api_key: str):
        self._name = name
        self._url = f"{url.rstrip('/').removesuffix('/embeddings')}/embeddings"
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {}
        )
        self.identity = f"{self._url}:{name}"

    def embed(self, texts: Sequence[str], *, patient: bool) -> Scores:
        body = {"model": self._name, "input": list(texts)}
        try:
            timeout = _INDEXING_TIMEOUT if patient else _TIMEOUT
            response = self._client.post(self._url, json=body, timeout=timeout)
        except httpx2.HTTPError:
            raise EmbedderError(_("HANDRAIL_EMBEDDER_URL does not answer.")) from None
        if not response.is_success:
            # The body is left out: providers quote the key in it.
            message = _(
                "HANDRAIL_EMBEDDER_URL answered with status %(status)d. Check the address, "
                "HANDRAIL_EMBEDDER and HANDRAIL_EMBEDDER_API_KEY."
            )
            raise EmbedderError(message % {"status": response.status_code})
        try:
            items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], np.float32)
            if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all():
                return vectors
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        raise EmbedderError(_("HANDRAIL_EMBEDDER_URL did not answer with a vector for each text."))
