from tests.feature import tracking_issue
from tests.invented import CODE, event, pull
from tests.sync.polling import problems, status, stored


def test_a_listed_pull_request_is_fetched_though_it_lacks_the_sigs_label(hub, poller):
    old = [pull(n, "2019-01-01", event("2019-02-01", "merged"), labels=()) for n in (1, 2)]
    hub.replace([tracking_issue(code=[1, 404]), *old])
    poller.sync()
    assert list(stored()) == [1]
    assert ([subject for subject, _ in problems()], status()["state"]) == (
        [f"{CODE}#404"],
        "current",
    )

    hub.requests = 0
    poller.later(minutes=2)
    assert hub.requests == 1
