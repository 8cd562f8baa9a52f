import csv
import io
import json

import pytest

from accounts.models import AuditEntry
from insights.calls import export
from tests.traces.stored import store_call

pytestmark = pytest.mark.django_db


def download(browser, path):
    return b"".join(browser.get(f"/console/traces/export/{path}").streaming_content)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_json_lines_are_the_apis_traces_one_to_a_line(admin_browser, monkeypatch):
    monkeypatch.setattr(export, "_BATCH", 2)
    for text in ("杭州", "two\nlines", "line\u2028separator", "", "last"):
        store_call(result=text, arguments={"text": text})
    store_call("another")

    lines = download(admin_browser, "jsonl/?tool_name=get_order").decode().splitlines()

    traces = admin_browser.get("/api/v1/calls/?tool_name=get_order").json()["results"]
    assert (list(map(json.loads, lines)), len(lines)) == (traces, 5)
    assert AuditEntry.objects.get(action="traces.exported").details == {"filters": ["tool_name"]}


def test_csv_is_as_excel_expects_it(admin_browser):
    store_call(result='订单, "已发货"\n明天到', arguments={"城市": "杭州"}, choice_score=-0.25)

    data = download(admin_browser, "csv/")

    assert data.startswith(b"\xef\xbb\xbftrace_id,") and data.endswith(b"\r\n")
    [row] = rows_of(data)
    assert row["result"] == '订单, "已发货"\n明天到'
    assert row["input_args"] == '{"城市":"杭州"}'
    assert (row["model_choice_score"], row["is_valid"], row["error_code"]) == ("-0.25", "true", "")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1+1"])
def test_no_cell_becomes_a_formula(admin_browser, text):
    store_call(text, result=text, customer="=ada", scene=text)

    [row] = rows_of(download(admin_browser, "csv/"))

    assert [row["tool_name"], row["result"], row["scene"]] == [f"'{text}"] * 3


def test_a_cell_is_cut_to_what_excel_holds(admin_browser):
    store_call(result="a" + "🙂" * 20_000)

    [row] = rows_of(download(admin_browser, "csv/"))

    assert row["result"].endswith("🙂…")
    assert 30_000 < len(row["result"].encode("utf-16-le")) // 2 <= 32_767


def test_with_no_match_a_csv_still_has_its_heading(admin_browser):
    assert download(admin_browser, "csv/").count(b"\r\n") == 1
