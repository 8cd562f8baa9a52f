import threading

import pytest

from tests.support.replies import Reply, call
from tests.support.site import wait_until


@pytest.mark.only("embedded")
def test_past_capacity_a_new_turn_waits_or_is_told_so_and_a_running_one_ends(new_site, model):
    site = new_site(HANDRAIL_MAX_TURNS="1", HANDRAIL_TURN_WAIT="1.5")
    running, refused, stopped, queued = (site.person().starts() for _ in range(4))
    model.will(Reply("First, at length.", hold=(hold := threading.Event())))
    model.otherwise = lambda request: Reply("Next.")
    running.says("One")
    wait_until(lambda: model.requests)

    assert refused.asks("Two") == "failed"
    assert "very busy" in refused.texts("notice")[0]
    stopped.says("Three").until("turn", state="running")
    stopped.post("stop")
    queued.says("Four").until("turn", state="running")
    assert len(model.requests) == 1
    hold.set()

    assert (running.until_ended(), queued.until_ended()) == ("done", "done")
    assert refused.asks("Two again") == "done"
    assert len(model.requests) == 3


WATCHED_WRITE = '''
from django.db import connection
from tools import tool


def look(ctx):
    return {"Connection": "none of its own" if connection.connection is None else "held"}


@tool(permission="user_confirm", details=look)
def pay(ctx):
    """Pay the bill."""
'''


def test_checking_a_write_opens_no_database_connection_for_its_thread(new_site, model, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED_WRITE)
    site = new_site(HANDRAIL_TOOLS="watched", PYTHONPATH=str(tmp_path))
    model.will(Reply(calls=[call("pay")]))

    card = site.person().starts().says("Pay it.").until_card()

    assert "none of its own" in str(card)
