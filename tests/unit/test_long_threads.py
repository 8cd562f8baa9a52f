import re

import pytest

from accounts.models import Role, User
from conversations.models import Author, Conversation, Message


@pytest.mark.django_db
def test_staff_see_the_end_of_a_long_thread_and_can_ask_for_the_rest(client):
    conversation = Conversation.objects.create(owner=User.objects.create(username="ada"))

    def say(number):
        text = f"[line {number}]"
        Message.objects.create(
            conversation=conversation, position=number, role=Author.USER, text=text
        )

    def lines(html):
        return list(map(int, re.findall(r'class="bubble" dir="auto">\[line (\d+)]', html)))

    for number in range(100):
        say(number)
    client.force_login(User.objects.create(username="grace", role=Role.OPERATOR))

    page = client.get(f"/staff/inbox/{conversation.id}/").text
    say(100)
    refreshed = client.get(re.search(r'hx-get="([^"]+since=\d+)"', page)[1]).text
    whole = client.get(re.search(r'href="([^"]+)">Show the whole', page)[1]).text

    assert lines(page) == list(range(40, 100))
    assert lines(refreshed) == list(range(40, 101))
    assert lines(whole) == list(range(101))
    assert "Show the whole" not in whole
