import pytest

from tests.support.replies import Reply, call


@pytest.fixture
def tries(model):
    """`tries(chat, name, **arguments)` plays one call, confirms any card, returns the result."""

    def turn(chat, name, /, text="Do it.", **arguments):
        model.will(Reply(calls=[call(name, **arguments)]))
        model.otherwise = lambda request: Reply("There.")
        chat.says(text)
        while (frame := chat.next())["data"].get("state") not in (
            "done",
            "failed",
            "handed_off",
        ) or (frame["type"] != "turn"):
            if frame["type"] == "card" and frame["data"]["state"] == "awaiting_user":
                chat.person.approves(frame["data"])
        return model.results()[-1] if frame["data"]["state"] == "done" else None

    return turn
