"""The incremental poll and the daily reconcile."""

from datetime import timedelta

import pytest

from sigtrack import clock
from sigtrack.sync import runner
from tests.fakehub.store import Repository
from tests.invented import CODE, at, event, labeled, pull, unlabeled
from tests.project import export
from tests.sync.polling import GITHUB, TODAY, open_pulls, problems, pulls, status, stored

TOMORROW = at("2021-07-02")


def requests_of_next_poll(hub, poller):
    before = hub.requests
    poller.later(minutes=1)
    return hub.requests - before


class TestPoll:
    def test_an_idle_poll_costs_one_request(self, hub, poller):
        hub.replace([*pulls(110), pull(200, TODAY)])
        poller.sync()
        assert [requests_of_next_poll(hub, poller) for _ in range(2)] == [1, 1]

    def test_nothing_is_asked_between_polls(self, hub, poller):
        poller.sync()
        before = hub.requests
        poller.later(seconds=59)
        assert hub.requests == before

    @pytest.mark.slow
    def test_twenty_five_changed_items_cost_at_most_three_more(self, hub, poller):
        changed = [pull(n, "2021-06-01", event(TOMORROW, "merged")) for n in range(1, 26)]
        hub.replace([*changed, *pulls(5, first=26)])
        poller.sync()
        hub.now = at("2021-07-03")
        assert requests_of_next_poll(hub, poller) <= 1 + 3
        assert open_pulls() == [26, 27, 28, 29, 30]

    @pytest.mark.slow
    def test_more_changes_than_a_page_holds_all_arrive(self, hub, poller):
        hub.replace(pulls(130, created=TOMORROW))
        poller.sync()
        hub.now = at("2021-07-03")
        poller.later(minutes=1)
        assert len(open_pulls()) == 130

    def test_an_item_that_loses_the_label_leaves_the_sig_but_not_its_past(self, hub, poller):
        hub.put(pull(1, "2019-01-01", unlabeled(TOMORROW, "sig/node")))
        poller.sync()
        hub.now = TOMORROW
        poller.later(minutes=1)
        assert (open_pulls(TODAY), open_pulls()) == ([1], [])

    @pytest.mark.slow
    def test_a_second_change_in_the_same_second_is_not_missed(self, hub, poller):
        hub.put(pull(1, TODAY))
        poller.sync()
        hub.put(pull(1, TODAY, labeled(TODAY, "lgtm")))
        hub.now += timedelta(minutes=1)
        poller.later(minutes=1)
        assert "lgtm" in stored()[1].labels

    @pytest.mark.slow
    def test_a_change_that_the_list_shows_late_is_not_missed(self, hub, poller):
        poller.sync()
        hub.put(pull(1, TODAY - timedelta(minutes=9)))
        poller.later(minutes=1)
        assert open_pulls() == [1]

    @pytest.mark.slow
    def test_a_change_made_while_a_poll_runs_is_left_for_the_next(self, hub, poller):
        hub.replace([pull(1, TOMORROW), pull(2, "2021-07-03")])
        poller.sync()
        hub.now = TOMORROW
        poller.start()
        while not status()["progress"].startswith("Fetching"):
            poller.step()
        hub.now = at("2021-07-04")
        poller.finish()
        poller.later(minutes=1)
        assert open_pulls() == [1, 2]

    @pytest.mark.slow
    def test_an_entry_out_of_order_does_not_end_the_scan(self, hub, poller, monkeypatch):
        hub.replace([*pulls(30, "2020-01-01"), *pulls(60, TOMORROW, first=31)])
        poller.sync()
        listing = Repository.listing

        def misordered(self, search, now):
            """Old ones stand at the top, and at the end of the first page."""
            places = {1: 1000, 2: 525, 3: 524}
            found = listing(self, search, now)
            return sorted((places.get(n, 10 * n if n > 30 else n), n) for _, n in found)

        monkeypatch.setattr(Repository, "listing", misordered)
        hub.now = at("2021-07-03")
        poller.later(minutes=1)
        assert len(open_pulls()) == 90

    @pytest.mark.slow
    def test_a_change_in_an_approved_pull_requests_checks_shows_at_the_next_poll(self, hub, poller):
        def approved(tide, **fields):
            return pull(
                1, "2021-06-01", labels=["sig/node", "lgtm", "approved"], tide=tide, **fields
            )

        hub.put(approved("In merge pool.", checks="success"))
        poller.sync()
        hub.put(approved("Not mergeable. Job unit has not succeeded.", failing_jobs=["unit"]))
        assert requests_of_next_poll(hub, poller) == 2
        [row] = export("triage")["pull_requests"]
        assert (row["turn"], row["reason"]) == ("ana_author", "Failing: unit")

    def test_the_quota_is_shown(self, hub, poller):
        poller.sync()
        quota = export("status")["quota"]
        assert (quota["limit"], quota["remaining"]) == (5000, 5000 - hub.points)


class TestConfiguration:
    def test_without_a_token_nothing_is_asked(self, hub, poller, configure):
        configure(github_token=None)
        poller.sync()
        assert (status()["state"], hub.requests) == ("no_token", 0)

    @pytest.mark.slow
    @pytest.mark.parametrize("other", [{"github_token": None}, {"repos": "example/other"}])
    def test_a_sync_with_other_settings_does_not_stop_a_running_poller(
        self, hub, poller, configure, settings, other
    ):
        poller.sync()
        own = settings.SIGTRACK
        configure(**other)
        poller.sync()
        settings.SIGTRACK = own
        hub.put(pull(1, TODAY))
        [source] = [x.pk for x in runner.first_in_line(clock.now()) if x.kind == GITHUB]
        while source:
            source = runner.poll(source)
        assert open_pulls() == [1]


class TestReconcile:
    @pytest.fixture(autouse=True)
    def _synced(self, hub, poller):
        hub.replace(pulls(12))
        poller.sync()
        hub.now = TOMORROW

    def test_a_deleted_item_leaves_the_reports_after_a_day(self, hub, poller):
        hub.remove(CODE, 1)
        poller.later(hours=23)
        assert 1 in open_pulls()
        poller.later(hours=1)
        assert open_pulls() == list(range(2, 13))
        assert problems() == [(f"{CODE}#1", "Not on GitHub: deleted, moved or mistyped.")]
        assert status()["state"] == "current"

    @pytest.mark.slow
    def test_a_transferred_item_is_shown_only_in_its_new_home(self, hub, poller, configure):
        configure(repos=f"{CODE},example/other")
        hub.remove(CODE, 1)
        hub.put(pull(77, "2021-06-28", repo="example/other"))
        poller.sync(with_reconcile=True)
        assert open_pulls() == [*range(2, 13), 77]

    @pytest.mark.slow
    def test_one_false_not_found_is_not_believed(self, hub, poller):
        hub.remove(CODE, 1)
        poller.start(with_reconcile=True)
        while not poller.step().wanted.filter(not_found_once=True).exists():
            pass
        hub.put(pull(1, "2021-06-28"))
        poller.finish()
        assert (len(open_pulls()), problems()) == (12, [])

    @pytest.mark.slow
    def test_an_item_that_comes_back_returns_to_the_reports(self, hub, poller):
        hub.remove(CODE, 1)
        poller.later(days=1)
        hub.put(pull(1, "2021-06-28"))
        poller.later(days=1)
        assert (len(open_pulls()), problems()) == (12, [])

    @pytest.mark.slow
    def test_an_implausible_share_vanishing_is_shown_and_not_believed(self, hub, poller):
        hub.replace(pulls(2))
        poller.later(days=1)
        assert len(open_pulls()) == 12
        assert "no longer has 10 items, of 12 open" in problems()[0][1]
        hub.replace(pulls(12))
        poller.later(days=1)
        assert problems() == []

    @pytest.mark.slow
    def test_a_renamed_label_is_found(self, hub, poller):
        hub.put(pull(1, "2021-06-28", labels=["sig/nodes"]))
        poller.later(minutes=1)
        assert 1 in open_pulls()
        poller.later(days=1)
        assert 1 not in open_pulls()

    @pytest.mark.slow
    def test_cross_references_and_check_results_are_found(self, hub, poller):
        mention = event("2021-06-28", "cross_referenced", source="example/docs#9")
        hub.put(pull(1, "2021-06-28", mention, checks="failure"))
        poller.later(days=1)
        assert (stored()[1].events[-1].subject, stored()[1].checks) == ("example/docs#9", "failure")
