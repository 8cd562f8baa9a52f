"""A conversation of 1,000 messages against a new one."""

from collections.abc import Iterator
from contextlib import closing

from benchmarks.width.bench import Figure, median_ms, running, tool_turn
from tests.support.pages import Pages
from tests.support.people import Chat

_MESSAGES = 1000
# A batch is longer than the cycle in which history grows and is trimmed.
_BATCHES, _TURNS = 4, 30


def measure(setup: str) -> Iterator[Figure]:
    with running(setup) as bench:
        customer, other = bench.site.person(), bench.site.person()
        long = customer.starts()
        for _ in range(_MESSAGES // 2):
            tool_turn(long)
        tool_turn(short := customer.starts())
        with closing(Pages(bench.site, customer)) as pages:
            for name, chat in (("2 messages", short), ("1,000 messages", long)):
                yield from _opening(pages, name, chat)
        new = old = 0.0
        for _ in range(_BATCHES):
            fresh = iter([other.starts() for _ in range(_TURNS)])
            new += bench.cpu_ms_of(lambda chats=fresh: tool_turn(next(chats)), _TURNS)  # type: ignore[misc]
            old += bench.cpu_ms_of(lambda: tool_turn(long), _TURNS)
        yield Figure("CPU ms of a turn in a new conversation", new / _BATCHES)
        yield Figure("CPU ms of a turn after 1,000 messages", old / _BATCHES)
        yield Figure("the second over the first", old / new, 2)


def _opening(pages: Pages, name: str, chat: Chat) -> Iterator[Figure]:
    def replay() -> None:
        again = chat.person.opens(chat.id)
        while again.seq < chat.seq:
            again.next()
        again.hang_up()

    page = median_ms(lambda: pages.get(f"/conversations/{chat.id}/").raise_for_status(), 7)
    yield Figure(f"ms for the page, {name}", page, 300)
    yield Figure(f"ms to replay the socket from 0, {name}", median_ms(replay, 5), 1000)
