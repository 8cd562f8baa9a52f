from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.host_site import HostSite, token_for
from tests.support.people import Person


def test_tabs_that_open_together_are_one_customer_with_one_way_in(site, admin):
    with HostSite() as host, Person(site.url, "", "none").api as api, ThreadPoolExecutor(8) as tabs:
        host.is_added_to(site, admin)

        def open_session(subject):
            token = token_for(host.key, host.secret, subject)
            path, headers = f"widget/sites/{host.key}/session/", {"Origin": site.url}
            answer = api.post(path, json={"token": token}, headers=headers).raise_for_status()
            return answer.json()["session"]

        opened = list(tabs.map(open_session, [f"tabs-{number // 8}" for number in range(40)]))
        assert len({session["user"] for session in opened}) == 5

        secret = opened[0]["secret"]
        started = api.post("conversations/", headers={"Authorization": f"Bearer {secret}"}).json()

    def socket(secret, origin):
        address = f"ws://127.0.0.1:{site.web.port}/ws/conversations/{started['id']}/"
        offered = ["handrail", f"bearer.{secret}"]
        return connect(address, origin=origin, subprotocols=offered, proxy=None)

    with socket(secret, site.url) as own:
        assert own.subprotocol == "handrail"
    refusals = {403: (secret, host.url), 404: (opened[-1]["secret"], site.url), 401: ("", site.url)}
    for status, attempt in refusals.items():
        with pytest.raises(InvalidStatus, match=str(status)), socket(*attempt):
            pass
