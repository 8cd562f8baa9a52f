"""What tokens cost, at the prices in the settings. A model with no price is never guessed at."""

from dataclasses import dataclass

from django.conf import settings

from insights.rollups.tally import Tally


@dataclass(frozen=True)
class Usage:
    model: str
    read: int
    written: int

    @property
    def tokens(self) -> int:
        return self.read + self.written

    @property
    def cost(self) -> float | None:
        prices: dict[str, float] | None = settings.MODEL_PRICES.get(self.model)
        if prices is None:
            return None
        return (self.read * prices["input"] + self.written * prices["output"]) / 1_000_000


def usage_by_model(tally: Tally) -> list[Usage]:
    read, written = tally.under("in"), tally.under("out")
    models = sorted(read.keys() | written.keys())
    return [Usage(model, read.get(model, 0), written.get(model, 0)) for model in models]


def tokens(tally: Tally) -> int:
    return sum(n for name, n in tally.counts.items() if name.startswith(("in:", "out:")))


def cost(tally: Tally) -> float | None:
    """Of the tokens that have a price. None if there are tokens, and none of them has."""
    costs = [usage.cost for usage in usage_by_model(tally)]
    known = [amount for amount in costs if amount is not None]
    return sum(known) if known or (settings.MODEL_PRICES and not costs) else None


def unpriced(tally: Tally) -> list[str]:
    return [usage.model for usage in usage_by_model(tally) if usage.cost is None]
