import json
import stat
import subprocess

import pytest

from tests.support.replies import Reply, call
from tests.support.site import HANDRAIL, clean_environment

embedded = pytest.mark.only("embedded")
SERVERS = {"DATABASE_URL": "postgresql://127.0.0.1:1/x", "REDIS_URL": "redis://127.0.0.1:1"}


@pytest.fixture
def handrail(tmp_path):
    def run(*arguments, **variables):
        env = clean_environment(HANDRAIL_DATA_DIR=str(tmp_path / "data")) | variables
        command = [HANDRAIL, *arguments]
        return subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("arguments", "variables", "says"),
    [
        ("serve", {"REDIS_URL": SERVERS["REDIS_URL"]}, "DATABASE_URL is not set"),
        ("serve", SERVERS, "HANDRAIL_SECRET_KEY is required"),
        ("token a", SERVERS | {"HANDRAIL_SECRET_KEY": "k"}, "the database cannot be used"),
        ("serve", {"HANDRAIL_RATE_LIMIT": "lots"}, "HANDRAIL_RATE_LIMIT must be like 30/min"),
        ("serve", {"HANDRAIL_CARD_TTL": "-1"}, "HANDRAIL_CARD_TTL must be"),
        ("serve --port 0", {"HANDRAIL_TOOLS": "nowhere"}, "there is no such module"),
        ("worker", {}, "needs DATABASE_URL and REDIS_URL"),
        ("token a/b", {}, "valid username"),
        ("catalog import missing.json", {}, "missing.json cannot be read"),
    ],
)
def test_a_wrong_set_up_is_refused_with_its_cause(handrail, arguments, variables, says):
    done = handrail(*arguments.split(), **variables)

    assert (done.returncode, done.stdout) == (1, "")
    assert says in done.stderr
    assert "Traceback" not in done.stderr


def test_a_token_stands_alone_and_the_data_is_private(handrail, tmp_path):
    (tmp_path / "config.py").write_text("raise SystemExit('shadowed')")

    assert len(handrail("token", "ada").stdout.split()) == 1
    for name in ("secret-key", "handrail.sqlite3"):
        assert stat.S_IMODE((tmp_path / "data" / name).stat().st_mode) == 0o600


def test_the_migrations_match_the_models(handrail):
    done = handrail("makemigrations", "--check", "--dry-run", HANDRAIL_DEMO="1")

    assert done.returncode == 0, done.stdout


@embedded
def test_a_second_server_on_one_data_folder_is_refused(site):
    assert "Another server is using" in site.run("serve", "--port", 0, check=False).stderr


@pytest.mark.only("production")
def test_the_workers_health_check(site):
    site.run("worker", "--check")

    failed = site.run("worker", "--check", check=False, REDIS_URL=SERVERS["REDIS_URL"])
    assert "Redis cannot be used" in failed.stderr


@embedded
def test_with_no_model_both_the_owner_and_the_customer_are_told(new_site):
    site = new_site(HANDRAIL_MODEL="")
    chat = site.person().starts()

    assert chat.asks("Hi") == "failed"
    assert "no model" in chat.texts("notice")[0]
    assert "OPENAI_BASE_URL" in site.log()


def test_an_import_takes_effect_without_a_restart_and_outlives_one(new_site, model):
    site = new_site()
    catalog = {
        "scenes": [
            {"name": "back_office", "description": "Open.", "audience": "customer"},
            {"name": "two", "description": "Brief.", "tools": ["get_order"], "max_rounds": 1},
        ],
        "tools": [
            {"name": "get_order", "description": "Better words.", "permission": "user_confirm"},
            {"name": "cancel_order", "description": "No card.", "permission": "readonly"},
            {"name": "new_tool", "description": "No level."},
        ],
    }
    (site.folder / "catalog.json").write_text(json.dumps(catalog))

    report = json.loads(site.run("catalog", "import", "catalog.json", "--json").stdout)

    assert report["imported"] == ["get_order"]
    assert [item["name"] for item in report["skipped"]] == ["cancel_order", "new_tool"]
    model.will_call("get_order", order_id="ORD-1042")
    site.person().starts(scene="two").says("ORD-1042?").until_card()
    assert model.requests[0]["tools"][0]["function"]["description"] == "Better words."

    assert (
        site.person().api.post("conversations/", json={"scene": "back_office"}).status_code == 400
    )

    site.web.end()
    site.web.start()
    exported = site.run("catalog", "export").stdout
    assert "Better words." in exported
    (site.folder / "catalog.json").write_text(exported)
    site.run("catalog", "import", "catalog.json")
    assert site.run("catalog", "export").stdout == exported


@embedded
def test_a_call_approved_under_a_looser_catalog_is_checked_again(new_site, model):
    site = new_site()
    chat = (customer := site.person()).starts()
    model.will(Reply(calls=[call("cancel_order", order_id="ORD-1042")]), Reply("Sorry."))
    card = chat.says("Cancel ORD-1042").until_card()
    (site.folder / "c.yaml").write_text("tools: [{name: cancel_order, permission: admin}]")
    site.run("catalog", "import", "c.yaml")

    customer.approves(card)

    assert chat.until_ended() == "done"
    assert (chat.card(card)["state"], site.ledger()) == ("failed", [])


def test_replay_needs_no_set_up(handrail, tmp_path):
    def made(order_id, result):
        function = {"name": "order.get", "arguments": json.dumps({"order_id": order_id})}
        return [
            {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
            {"role": "tool", "tool_call_id": "1", "content": result},
        ]

    messages = [{"role": "system", "content": "Like A3"}, {"role": "user", "content": "It is A1"}]
    messages += made("A1", '{"next": "A2"}') + made("A2", "Error: try A3") + made("A3", "{}")
    line = json.dumps({"id": "run", "messages": messages})
    (tmp_path / "runs.jsonl").write_text(f"{line}\r\n\r\n", encoding="utf-16")
    (tmp_path / "c.yaml").write_text("tools:\n- {name: order.get, description: Get it.}")

    done = handrail("replay", "runs.jsonl", "--catalog", "c.yaml", "--json", **SERVERS)

    assert [tuple(json.loads(line).values()) for line in done.stdout.splitlines()] == [
        ("run", "order.get", "pass", None),
        ("run", "order.get", "pass", None),
        ("run", "order.get", "blocked", "UNGROUNDED_IDENTIFIER"),
    ]
    assert not (tmp_path / "data").exists()
    (tmp_path / "runs.jsonl").write_text(f"{line}\n{{")
    assert "line 2" in handrail("replay", "runs.jsonl", "--catalog", "c.yaml").stderr
    (tmp_path / "runs.jsonl").write_text(line.replace("Like", "x" * 20_000_000))
    refused = handrail("replay", "runs.jsonl", "--catalog", "c.yaml")
    assert "line 1: it is longer than 20 MB" in refused.stderr
