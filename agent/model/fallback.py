"""The model, and a second one for when it is down."""

import time

from agent.model.client import Endpoint, Model
from agent.model.transcript import Fault, ModelError

# How long a model that was down is asked second, so that each round does not wait for it again.
_REST_SECONDS = 30


class Models:
    def __init__(self) -> None:
        self.main = Model(Endpoint.from_settings())
        second = Endpoint.fallback()
        self._all = [self.main, *([Model(second)] if second.is_set else [])]
        self._resting_until = 0.0

    def in_order(self) -> list[Model]:
        return self._all[::-1] if time.monotonic() < self._resting_until else self._all

    def first(self) -> Model:
        return self.in_order()[0]

    def hands_over(self, model: Model, error: ModelError) -> bool:
        """Whether another model might do better than this one did."""
        if model is self.main and (error.may_pass or error.fault is Fault.TOO_SLOW):
            self._resting_until = time.monotonic() + _REST_SECONDS
        return error.fault not in (Fault.TOO_LONG, Fault.FILTERED)

    async def close(self) -> None:
        for model in self._all:
            await model.close()
