"""Metrics, spans and cost, which are each off unless asked for."""

import math

from django.core.exceptions import ImproperlyConfigured

from config import environment as env

METRICS_TOKEN = env.text("HANDRAIL_METRICS_TOKEN")
if 0 < len(METRICS_TOKEN) < 16:
    raise ImproperlyConfigured("HANDRAIL_METRICS_TOKEN must be a secret of at least 16 characters.")

SENDS_SPANS = (
    bool(env.text("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or env.text("OTEL_EXPORTER_OTLP_ENDPOINT"))
    and env.text("OTEL_SDK_DISABLED").lower() != "true"
    and env.text("OTEL_TRACES_EXPORTER").lower() != "none"
)


def _is_price(price: object) -> bool:
    return (
        isinstance(price, dict)
        and price.keys() == {"input", "output"}
        and all(type(each) in (int, float) and 0 <= each < math.inf for each in price.values())
    )


MODEL_PRICES: dict[str, dict[str, float]] = env.json_object("HANDRAIL_MODEL_PRICES")
if not all(map(_is_price, MODEL_PRICES.values())):
    _example = '{"my-model": {"input": 2.5, "output": 10}}'
    raise env.invalid("HANDRAIL_MODEL_PRICES", f"prices per million tokens, such as {_example}")
CURRENCY = env.text("HANDRAIL_CURRENCY", "USD")
