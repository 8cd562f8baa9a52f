"""A served site: replays of its conversations, its worker, and the command."""

import json
import threading
from xml.etree import ElementTree

import pytest

from tests.site.test_every_route import browser_of
from tests.support.replies import Reply, call, failure
from tests.support.site import wait_until

CASE = {
    "kind": "unit",
    "text": "Cancel ORD-1",
    "scene": "orders",
    "expect": {"tool": "cancel_order", "arguments": {"order_id": "ORD-1"}},
}


def post(browser, path, files=None, **data):
    headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
    response = browser.post(path, data=data, files=files, headers=headers)
    assert response.status_code == 302, response.text
    return response.headers["Location"]


def finished(browser, path, seconds=20):
    wait_until(lambda: 'data-state="done"' in browser.get(path).text, seconds, "the run")
    return browser.get(path).text


def test_a_replay_and_a_run_on_a_worker_that_dies(new_site, model):
    site = new_site()
    admin, chat = site.person("admin"), site.person().starts(scene="orders")
    browser = browser_of(site, admin)
    recorded = [Reply(calls=[call("list_orders")]), Reply("You have two.")]
    model.will(*recorded, Reply(calls=[call("cancel_order", order_id="ORD-7002")]), Reply("Done."))
    chat.says("What have I ordered?").until_ended()
    chat.person.approves(chat.says("Cancel the second").until_card())
    chat.until_ended()
    ran, events = site.ledger(), chat.stored_events()

    model.will(*recorded, Reply(calls=[call("cancel_order", order_id="ORD-7001")]), Reply("Done."))
    order = {"conversations": 5, "model": "another", "repeats": 1}
    page = finished(browser, post(browser, "/console/evals/runs/new/?replay", **order))

    assert "Arguments, step 2." in page
    assert "expected &quot;ORD-7002&quot;, got &quot;ORD-7001&quot;" in page
    assert model.results()[0] == [{"order_id": "ORD-7001"}, {"order_id": "ORD-7002"}]

    lines = "".join(json.dumps(CASE | {"name": name}) + "\n" for name in "abc")
    post(browser, "/console/evals/import/", files={"file": ("cases.jsonl", lines)})
    right, hold = Reply(calls=[call("cancel_order", order_id="ORD-1")]), threading.Event()
    model.reset()
    model.will(right, Reply("Hm", hold=hold), Reply("Hm", hold=hold))
    run = post(browser, "/console/evals/runs/new/", model="scripted", repeats=1)
    wait_until(lambda: len(model.requests) == 3)
    site.worker.kill()
    hold.set()
    model.will(right, right)
    site.worker.start()

    assert finished(browser_of(site, admin), run, 40).count(">Passed</span>") == 1 + 3
    assert len(model.requests) == 5
    assert (site.ledger(), chat.stored_events()) == (ran, events)


@pytest.mark.only("embedded")
def test_the_command_tells_a_pass_a_failure_and_an_outage_apart(site, model, tmp_path):
    file, junit = tmp_path / "cases.jsonl", tmp_path / "out" / "junit.xml"
    file.write_text(json.dumps(CASE))
    ran = site.ledger()

    def run(reply, *arguments):
        model.will(reply)
        return site.run("eval", file, *arguments, check=False)

    passed = run(Reply(calls=[call("cancel_order", order_id="ORD-1")]))
    failed = run(Reply(calls=[call("list_orders")]), "--json")
    down = run(failure(401, "<Bad> \x1b key"), "--junit", junit)

    assert [done.returncode for done in (passed, failed, down)] == [0, 1, 2]
    assert "1 passed" in passed.stdout
    [result] = json.loads(failed.stdout)["cases"]
    assert (result["outcome"], result["stage"]) == ("failed", "choice")
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("errors"), suite.get("failures")) == ("1", "0")
    assert "<Bad>" in suite.find("testcase/error").get("message")
    assert site.ledger() == ran


@pytest.mark.only("embedded")
def test_the_command_compares_two_catalog_files_with_no_set_up(site, model, tmp_path):
    def catalog(name, description):
        tools = [{"name": "weather", "description": "The forecast."}]
        tools += [{"name": "news", "description": description}]
        (tmp_path / name).write_text(json.dumps({"tools": tools}))
        return tmp_path / name

    (file := tmp_path / "cases.yaml").write_text(
        "kind: unit\ntext: Will it rain tomorrow? Forecast please\nexpect: {tool: weather}"
    )
    old, new = catalog("old.json", "Headlines."), catalog("new.json", "Will it rain tomorrow?")
    arguments = ("eval", file, "--catalog", new, "--baseline", old, "--routing")

    done = site.run(*arguments, check=False, HANDRAIL_DATA_DIR=str(tmp_path / "unused"))

    assert done.returncode == 1
    assert "The description of news now claims this from weather." in done.stdout
    assert not (tmp_path / "unused").exists()
