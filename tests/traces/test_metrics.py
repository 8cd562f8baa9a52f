import gzip
from contextlib import closing
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from insights.rollups.upkeep import catch_up
from tests.traces.stored import METRICS_TOKEN, store_call
from tools.models import ToolCall

BEARER = {"Authorization": f"Bearer {METRICS_TOKEN}"}


def samples(text):
    return {
        (sample.name.removeprefix("handrail_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def scrape(db, client, settings):
    settings.METRICS_TOKEN = METRICS_TOKEN
    return lambda: samples(client.get("/metrics", headers=BEARER).text)


def test_metrics_are_off_without_a_token_and_closed_without_the_right_one(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404

    settings.METRICS_TOKEN = METRICS_TOKEN
    for given in ("", "Bearer ", "Bearer wröng", f"Basic {METRICS_TOKEN}"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401


def test_the_figures_are_those_of_the_calls(scrape):
    last_week = timezone.now() - timedelta(days=7)
    store_call(execution_ms=30, created_at=last_week)
    store_call(execution_ms=700, code="TIMEOUT", attempts=3, created_at=last_week)
    catch_up()
    store_call(execution_ms=70, result_truncated=True)
    store_call(state="unknown")
    store_call("my card is 4111", code="UNKNOWN_TOOL", state="blocked", tool_version=None)

    found = scrape()

    assert {key[1:]: n for key, n in found.items() if key[0] == "tool_calls_total"} == {
        ("succeeded", "get_order"): 2,
        ("failed", "get_order"): 1,
        ("blocked", "(unknown)"): 1,
    }
    within = [found["tool_duration_seconds_bucket", s, "get_order"] for s in ("0.05", "0.5", "1.0")]
    assert within == [1, 2, 3]
    assert found["tool_duration_seconds_sum", "get_order"] == 0.8
    assert found["tool_errors_total", "TIMEOUT", "get_order"] == 1
    assert found["tool_retried_calls_total", "get_order"] == 1
    assert found["tool_truncated_results_total", "get_order"] == 1
    assert found["open_calls", "unknown"] == 1


def test_a_counter_does_not_fall_when_calls_are_deleted(scrape):
    key = ("tool_calls_total", "succeeded", "get_order")
    for _ in range(3):
        store_call(execution_ms=5)
    counts = [scrape()[key]]

    ToolCall.objects.all().delete()
    counts += [scrape()[key], scrape()[key]]
    store_call(execution_ms=5)
    counts.append(scrape()[key])

    assert counts == [3, 3, 3, 4]
    assert scrape()["tool_duration_seconds_count", "get_order"] == 4


def test_a_turn_shows_up_in_a_scrape_by_address(site, chat, model):
    def scrape():
        headers = BEARER | {"Host": "10.0.0.7:8000"}
        # Not httpx2, which would hide a doubled header. Proxies refuse one.
        with closing(HTTPConnection(urlsplit(site.url).netloc)) as connection:
            connection.request("GET", "/metrics", headers=headers | {"Accept-Encoding": "gzip"})
            answer = connection.getresponse()
            assert len(answer.headers.get_all("Content-Length")) == 1
            return samples(gzip.decompress(answer.read()).decode())

    before = scrape()
    model.will_call("list_orders")
    model.will_say("Two.")
    chat.asks("My orders?")

    grown = {key: count - before.get(key, 0) for key, count in scrape().items()}

    assert grown["tool_calls_total", "succeeded", "list_orders"] == 1
    assert grown["model_calls_total",] == 2
    assert grown["model_tokens_total", "input", "scripted"] == 200
