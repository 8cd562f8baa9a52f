import threading

import pytest

from tests.support.replies import Reply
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
