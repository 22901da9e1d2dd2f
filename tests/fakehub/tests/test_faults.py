"""The stand-in's switchable faults."""

import pytest
import requests

from tests.fakehub import FAULTS
from tests.fakehub.tests.client import (
    REPO,
    ask_for,
    ask_for_list,
    details,
    error_types,
    item,
    noon,
    post,
    pulls,
    statuses,
)


class TestFaults:
    @pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "dropped"])
    def test_a_fault_spoils_one_reply(self, hub, fault):
        good = ask_for(hub, 1).content
        hub.fail(fault)
        assert [ask_for(hub, 1).content == good for _ in range(2)] == [False, True]

    def test_a_dropped_connection_gets_no_reply(self, hub):
        hub.fail("dropped")
        with pytest.raises(requests.ConnectionError):
            post(hub)

    @pytest.mark.parametrize(
        ("fault", "status", "retry_after", "remaining"),
        [
            ("rate_limited", 200, None, "5000"),
            ("rate_limit", 200, None, "0"),
            ("secondary_200", 200, "1", "5000"),
            ("secondary_403", 403, "1", "5000"),
            ("secondary_429", 429, "1", "5000"),
            ("secondary_no_header", 403, None, "5000"),
        ],
    )
    def test_rate_limits_say_when_to_return(self, hub, fault, status, retry_after, remaining):
        hub.fail(fault)
        response = post(hub)
        assert (response.status_code, response.headers.get("retry-after")) == (status, retry_after)
        assert response.headers["x-ratelimit-remaining"] == remaining
        assert int(response.headers["x-ratelimit-reset"]) == noon(25).timestamp() + 2

    def test_resource_limits_null_items_that_exist(self, hub):
        hub.fail("resource_limits", times=None)
        assert error_types(ask_for(hub, 1)) == ["RESOURCE_LIMITS_EXCEEDED"]
        assert details(hub) is None
        assert pulls(hub)["nodes"] == [None]

    def test_a_lost_repository_is_null(self, hub):
        hub.fail("repo_not_found")
        response = ask_for_list(hub)
        assert response.json()["data"] == {"repository": None}
        assert error_types(response) == ["NOT_FOUND"]

    def test_a_fault_waits_its_turn(self, hub):
        hub.fail("bad_gateway", times=2, after=1)
        assert statuses(hub, 4) == [200, 502, 502, 200]

    def test_an_endless_fault_lasts_until_healed(self, hub):
        hub.fail("gateway_timeout", times=None)
        assert statuses(hub, 3) == [504, 504, 504]
        hub.heal()
        assert statuses(hub, 1) == [200]

    def test_poison_fails_only_requests_for_that_items_details(self, hub):
        hub.put(item(2))
        hub.poison(REPO.upper(), 2)
        responses = [ask_for(hub, 1, 2), ask_for(hub, 2), ask_for(hub, 1), ask_for_list(hub)]
        assert [response.status_code for response in responses] == [502, 502, 200, 200]
        hub.heal()
        assert details(hub, 2)["number"] == 2

    def test_too_large_a_batch_times_out(self, hub):
        hub.max_batch = 2
        assert (ask_for(hub, 1, 2).status_code, ask_for(hub, 1, 2, 3).status_code) == (200, 502)

    def test_faults_can_be_switched_from_outside_uncounted(self, hub):
        requests.post(
            f"{hub.url}/_fault", json={"fault": "unauthorized", "times": None, "after": 1}
        )
        assert statuses(hub, 3) == [200, 401, 401]
        requests.post(f"{hub.url}/_fault", json={"fault": None})
        assert statuses(hub, 1) == [200]
        assert hub.requests == 4

    @pytest.mark.parametrize(
        "switch", [{"fault": "gremlins"}, {"fault": "dropped", "after": -1}, []]
    )
    def test_a_bad_switch_is_refused(self, hub, switch):
        assert requests.post(f"{hub.url}/_fault", json=switch).status_code == 400
