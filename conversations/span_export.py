"""Sending spans over OTLP/HTTP. The SDK reads the standard `OTEL_*` variables itself.

A turn's trace id and root span id are derived from the turn's id, so the web processes and the
workers agree on them without passing anything along.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any
from uuid import UUID

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision

from conversations.models import TurnState

_root_ids: ContextVar[tuple[int, int] | None] = ContextVar("root_ids", default=None)


class _Ids(RandomIdGenerator):
    def generate_trace_id(self) -> int:
        return ids[0] if (ids := _root_ids.get()) else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return ids[1] if (ids := _root_ids.get()) else super().generate_span_id()


def _resource() -> Resource:
    given = os.getenv("OTEL_RESOURCE_ATTRIBUTES", "")
    named = os.getenv("OTEL_SERVICE_NAME") or "service.name" in given
    return Resource.create({} if named else {"service.name": "handrail"})


# Not the global provider: libraries would then send their own spans, which may hold any text.
_provider = TracerProvider(resource=_resource(), id_generator=_Ids())
_provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
_tracer = _provider.get_tracer("handrail")


@contextmanager
def within_turn(
    name: str, turn_id: UUID | None, attributes: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """An operator's call has no turn, and is a trace of its own."""
    usage: dict[str, Any] = {}
    is_chat = attributes["gen_ai.operation.name"] == "chat"
    with _tracer.start_as_current_span(
        name,
        _under_root(turn_id) if turn_id else Context(),
        trace.SpanKind.CLIENT if is_chat else trace.SpanKind.INTERNAL,
        attributes,
        # An exception's message may quote the customer.
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield usage
        except BaseException as error:
            kind = getattr(error, "fault", None) or getattr(error, "code", None)
            _mark_failed(span, kind if isinstance(kind, str) else type(error).__name__)
            raise
        span.set_attributes({f"gen_ai.usage.{key}": count for key, count in usage.items()})


def whole_turn(turn_id: UUID, started_at: datetime | None, attributes: dict[str, Any]) -> None:
    start = int(started_at.timestamp() * 1e9) if started_at else None
    token = _root_ids.set(_ids_of(turn_id))
    try:
        span = _tracer.start_span(
            "invoke_agent", Context(), attributes=attributes, start_time=start
        )
    finally:
        _root_ids.reset(token)
    if attributes["handrail.turn.state"] == TurnState.FAILED:
        _mark_failed(span, TurnState.FAILED)
    span.end()


def _mark_failed(span: trace.Span, kind: str) -> None:
    span.set_status(trace.StatusCode.ERROR)
    span.set_attribute("error.type", str(kind)[:64])


def _under_root(turn_id: UUID) -> Context:
    trace_id, span_id = _ids_of(turn_id)
    # The root is sampled by its trace id, so the same answer can be had before it exists.
    decision = _provider.sampler.should_sample(Context(), trace_id, "invoke_agent").decision
    flags = trace.TraceFlags(
        trace.TraceFlags.SAMPLED if decision is Decision.RECORD_AND_SAMPLE else 0
    )
    root = trace.SpanContext(trace_id, span_id, is_remote=True, trace_flags=flags)
    return trace.set_span_in_context(trace.NonRecordingSpan(root), Context())


def _ids_of(turn_id: UUID) -> tuple[int, int]:
    # Hashed, as a UUID's fixed bits fall just where a ratio sampler looks.
    digest = hashlib.sha256(turn_id.bytes).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])
