"""After each fault, real processes come to serve the reports of an undisturbed run."""

import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
import redis

from tests.faults.deployment import OTHER_REPO
from tests.faults.world import MERGED_PULL, OPEN_PULLS
from tests.invented import CODE, event, unlabeled
from tests.project import numbers
from tests.servers import wait_until
from tests.sync.polling import TOKEN

pytestmark = pytest.mark.slow


def is_mid_page(site):
    """Some of a page's items are stored, and others are still to be fetched."""
    stored = f"SELECT 1 FROM store_item WHERE updated_at = '{site.world.now.isoformat()}'"
    return site.sql(stored) and site.sql("SELECT 1 FROM store_wanteditem WHERE state = 'pending'")


@contextmanager
def in_the_middle_of_a_page(site):
    """Change every item, and run the block while a worker waits for GitHub's answer."""
    reached, released = threading.Event(), threading.Event()

    def hold():
        if is_mid_page(site):
            site.world.hub.before_request = None
            reached.set()
            released.wait()

    site.world.hub.before_request = hold
    try:
        site.world.change()
        wait_until(reached.is_set)
        yield
    finally:
        released.set()


class TestOurOwnProcesses:
    def test_a_worker_killed_in_the_middle_of_a_page_loses_nothing(self, site):
        with in_the_middle_of_a_page(site):
            site.kill_worker()
        site.start_worker()
        site.assert_recovers()

    def test_polling_outlives_a_restart_of_redis(self, site, world):
        with in_the_middle_of_a_page(site):
            site.redis.stop()
        wait_until(site.has_caught_up)  # the running task ends with no broker to tell
        world.change([1, 2])
        world.add_kep()
        site.redis.start()
        site.assert_recovers()

    def test_polling_and_pages_outlive_a_restart_of_postgresql(self, site, world):
        site.report("triage")  # so that the web process has a connection to lose
        log = site.folder / "worker.log"
        seen = len(log.read_text())
        with in_the_middle_of_a_page(site):
            site.postgres.stop()
        wait_until(lambda: "OperationalError" in log.read_text()[seen:])
        world.add_kep()
        site.postgres.start()
        site.assert_recovers()

    def test_two_beats_and_three_workers_keep_one_request_in_flight(self, site, world, hub):
        with ExitStack() as stack, redis.Redis.from_url(site.redis.url) as broker:
            stack.enter_context(site.running("second", "worker", "--beat"))
            # With a data folder of its own, as on another machine.
            stack.enter_context(site.running("third", "worker", data="elsewhere"))
            wait_until(lambda: [c["cmd"] for c in broker.client_list()].count("brpop") >= 3)
            hub.max_in_flight = 0
            hub.before_request = lambda: time.sleep(0.2)  # slow enough for others to barge in
            world.change()
            world.add_kep()
            site.assert_recovers()
            assert hub.max_in_flight == 1
            hub.before_request = None
        world.change([1])  # the one that is left carries on
        site.assert_recovers()


class TestGitHubFailing:
    def test_a_spent_rate_limit_is_waited_out(self, site, hub):
        with in_the_middle_of_a_page(site):
            hub.budget.used = hub.budget.limit
        paused = wait_until(lambda: site.sql("SELECT * FROM store_source WHERE state ~ 'limited'"))
        polled = [source for source in site.sources().values() if source.kind == "github"]
        assert {source.due_at for source in polled} == {paused[0].due_at}
        hub.budget.used = 0
        site.skip_waits()
        site.assert_recovers()

    def test_a_revoked_token_is_named_and_needs_only_a_new_one(self, site, hub):
        with in_the_middle_of_a_page(site):
            hub.revoked.add(TOKEN)
        assert "token" in site.wait_for_state("failed").last_error.lower()
        site.kill_worker()
        site.variables["GITHUB_TOKEN"] = "ghp_inventedreplacement"
        site.start_worker()
        site.assert_recovers()

    def test_a_storm_of_502s_costs_no_item(self, site, hub):
        with in_the_middle_of_a_page(site):
            hub.fail("bad_gateway", times=None)
        assert "502" in site.wait_for_state("retrying").last_error
        # It eases before it ends.
        hub.before_request = lambda: hub.fail("bad_gateway", times=int(hub.requests % 5 == 0))
        wait_until(lambda: not site.sql("SELECT 1 FROM store_wanteditem WHERE state = 'pending'"))
        hub.before_request = None
        hub.heal()
        site.assert_recovers()

    def test_a_weeks_outage_is_made_up(self, site, world, hub):
        hub.fail("dropped", times=None)
        wait_until(lambda: site.skip_waits() or site.sources()[CODE].state == "failed")
        for day in range(7):
            world.pass_time(days=1)
            world.change(OPEN_PULLS[day::7])
            world.open_issue(200 + day)
        world.add_events(200, event(world.now, "closed"))
        world.add_events(201, unlabeled(world.now, "sig/node"))
        world.pass_time(hours=1)
        site.skip_to_the_reconcile()
        hub.heal()
        site.skip_waits()
        site.assert_recovers()


class TestGitHubChanging:
    def test_items_that_change_while_being_paged_are_not_missed(self, site, world, hub):
        # The highest are on the page already read. The lowest jump ahead of the cursor, unseen.
        movers = [[number, OPEN_PULLS[-number]] for number in range(1, 5)]
        finished = threading.Event()

        def move():
            if movers:
                world.change(movers.pop())
            else:
                finished.set()

        with in_the_middle_of_a_page(site):
            world.change(movers.pop())
            hub.before_request = move
        wait_until(finished.is_set)
        site.assert_recovers()

    def test_a_renamed_label_changes_on_open_and_closed_items(self, site, world):
        world.rename_label("kind/bug", "kind/defect")
        world.pass_time(days=1)
        site.skip_to_the_reconcile()
        site.assert_recovers()
        stale = site.sql("SELECT 1 FROM store_event WHERE subject = 'kind/bug'")
        assert (stale, world.records[CODE, MERGED_PULL]["state"]) == ([], "merged")

    def test_a_deleted_issue_leaves_and_a_transferred_one_moves(self, site, world):
        world.open_issue(301)
        world.open_issue(302)
        world.pass_time(minutes=5)
        site.assert_recovers()
        world.remove(301)
        world.pass_time(days=1)
        moved = {"repo": OTHER_REPO, "number": 7}
        world.put(world.remove(302) | moved)
        site.skip_to_the_reconcile()
        site.assert_recovers()
        assert {7, 301, 302}.intersection(numbers(site.report("triage")["issues"])) == {7}


class TestGit:
    def test_a_force_push_replaces_the_history(self, site, world):
        dropped = world.add_kep()
        site.assert_recovers()
        world.keps.git("reset", "--hard", "HEAD~")
        added = world.add_kep()
        site.assert_recovers()
        assert {dropped, added}.intersection(numbers(site.report("keps")["keps"])) == {added}

    def test_a_corrupt_clone_is_made_again(self, site, world):
        objects = site.folder / "data/git/enhancements.git/objects"
        damaged = [path for path in objects.rglob("*") if path.is_file()]
        assert damaged
        for path in damaged:
            path.unlink()  # git leaves them read-only
            path.write_text("rubbish")
        added = world.add_kep()
        site.assert_recovers()
        assert added in numbers(site.report("keps")["keps"])
