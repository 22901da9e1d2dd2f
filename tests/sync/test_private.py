"""Repositories that reports leave out: private ones, and those that are no longer polled."""

import pytest

from sigtrack import clock
from sigtrack.catalog import REPORTS
from sigtrack.config import load_config
from sigtrack.domain.entries import LinkCorrection, Move
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.exports.formats import STORED_FORMATS
from sigtrack.jobs.forgetting import forget
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.store import meeting_reports, models
from sigtrack.store.items.rebuild import rebuild_derived
from sigtrack.store.site import remember_as_servers, with_the_servers
from sigtrack.sync import archives
from tests.feature import board_row, code_pull, kep_files, tracking_issue
from tests.invented import CODE, at, event, issue, milestoned, pull
from tests.project import all_entries, enter, export, sync_git
from tests.sync.polling import load, open_pulls, status
from tests.sync.polling import stored as held
from tests.web.people import sign_in
from tests.web.test_pages import PAGES

VAULT, SECRET, INSIDER = "example/vault", "Embargoed", "ivy_insider"
FIX = code_pull(
    7,
    milestoned("2021-06-02", "v1.22"),
    labels=("kind/api-change", "release-blocker"),
    repo=VAULT,
    title=f"KEP-100: {SECRET} fix",
    author=INSIDER,
)


@pytest.fixture(autouse=True)
def _two_repositories(project, hub, configure):
    project.enhancements.commit("2021-05-01", kep_files())
    sync_git()
    flaw = issue(8, "2021-06-28", repo=VAULT, title=f"{SECRET} flaw", author=INSIDER)
    hub.replace([pull(1, "2021-06-01"), tracking_issue(), FIX, flaw])
    configure(repos=f"{CODE},{VAULT}", file={"repos": {VAULT: {"kubernetes": True}}})


def stored():
    return {each.meeting_at: each for each in meeting_reports.summaries("node")}


def leaks(client):
    """Return each address at which a reader finds something of the private repository's work."""
    of_items = [f"/items/{VAULT}/7/", "/search/?q=fix", "/search/suggestions/?q=ivy"]
    of_items += [f"/api/v1/items/{VAULT}/7", "/api/v1/search?q=fix"]
    of_items += ["/sig/node/feed.atom", "/people/ana_author/feed.atom"]
    exports = [f"/api/v1/sigs/{sig}/{name}" for sig in ("node", "all") for name in REPORTS]
    meetings = [f"/sig/node/reports/{x:%Y-%m-%dT%H:%M:%SZ}/" for x in stored()]
    downloads = [f"{path}?format={name}" for path in meetings for name in STORED_FORMATS]
    query = "release=1.22&kep=100&person=ana_author"
    found = []
    for path in (*PAGES, *of_items, *exports, *meetings, *downloads, "/metrics"):
        response = client.get(path if "?" in path else f"{path}?{query}", follow=True)
        assert response.status_code < 500, path
        if SECRET.encode() in response.content or INSIDER.encode() in response.content:
            found.append(path)
    return found


class TestPrivate:
    def test_a_public_site_does_not_fetch_it_and_says_why(self, hub, poller):
        hub.private.add(VAULT)
        poller.sync()
        assert (held(VAULT), open_pulls()) == ({}, [1])
        assert "SIGTRACK_PRIVATE=true" in status(VAULT)["last_error"]

    @pytest.mark.slow
    def test_a_private_site_shows_it_to_its_editors(self, hub, poller, configure, client):
        hub.private.add(VAULT)
        configure(private=True)
        poller.sync()
        assert not leaks(client)
        sign_in(client, "cleo_chair")
        assert "/sig/node/triage/" in leaks(client)

    @pytest.mark.slow
    @pytest.mark.parametrize("how", ["private", "missing"])
    def test_one_that_turns_private_is_hidden_until_it_is_public(self, hub, poller, client, how):
        poller.sync()
        enter("2021-06-20", Move(repo=VAULT, number=7, lane="waiting_on_author"))
        store_due_reports(at("2021-06-29T16:30"))
        shown = leaks(client)
        assert {"/sig/node/", "/search/?q=fix", "/api/v1/sigs/node/triage"} <= set(shown)
        assert any("/reports/2021" in path for path in shown)

        getattr(hub, how).add(VAULT)
        poller.later(minutes=2)
        assert leaks(client) == []
        rebuild_derived()
        assert leaks(client) == []

        getattr(hub, how).clear()
        poller.start()
        poller.finish()
        assert leaks(client) == shown

    @pytest.mark.slow
    def test_a_report_that_lacks_it_proves_nothing_and_gives_way(self, hub, poller):
        poller.sync()
        hub.missing.add(VAULT)
        poller.later(minutes=2)
        store_due_reports(at("2021-06-29T16:30"))
        assert export("meeting", as_of="2021-06-29")["release_blockers"] is None
        hub.missing.clear()
        poller.sync()
        store_due_reports(at("2021-06-30"))
        assert stored()[at("2021-06-29T17:00")].shortcomings.gaps == ()

    @pytest.mark.slow
    def test_a_link_to_it_by_hand_is_hidden_too(self, hub, poller, client):
        poller.sync()
        enter("2021-06-20", LinkCorrection(kep=100, release="1.22", repo=VAULT, number=7, linked=1))
        assert f"{VAULT}#7" in client.get("/keps/100/").text
        hub.private.add(VAULT)
        poller.later(minutes=2)
        assert VAULT not in client.get("/keps/100/").text

    def test_a_command_follows_a_private_server(self, configure):
        configure(private=True)
        remember_as_servers()
        assert with_the_servers(load_config({})).private
        assert not with_the_servers(load_config({"SIGTRACK_PRIVATE": "false"})).private

    @pytest.mark.slow
    def test_a_site_that_is_opened_hides_it_at_once(self, hub, poller, configure, client):
        hub.private.add(VAULT)
        configure(private=True)
        poller.sync()
        configure(private=False)
        assert leaks(client) == []

    def test_a_backup_does_not_carry_it_to_a_public_site(self, hub, poller, configure, tmp_path):
        hub.private.add(VAULT)
        configure(private=True)
        poller.sync()
        archives.dump(backup := tmp_path / "backup.jsonl", clock.now())
        for table in (models.Item, models.RepoStatus):
            table.objects.all().delete()
        configure(private=False)
        archives.load(backup, clock.now())
        assert (open_pulls(), sorted(held(VAULT))) == ([1], [7, 8])

    def test_its_mention_of_a_public_item_is_not_kept(self, hub, poller):
        mentions = [event("2021-06-05", "cross_referenced", source=f"{x}#7") for x in (VAULT, CODE)]
        hub.put(pull(1, "2021-06-01", *mentions))
        hub.private.add(VAULT)
        poller.sync()
        assert [x.subject for x in held()[1].events if "#" in x.subject] == [f"{CODE}#7"]


class TestDropped:
    @pytest.fixture(autouse=True)
    def _dropped(self, _two_repositories, poller, configure):
        poller.sync(is_server=True)
        configure(repos=CODE)

    def test_it_leaves_current_reports_and_keeps_its_history(self, poller):
        assert open_pulls() == [1, 7]  # the server still polls it
        poller.sync(is_server=True)
        assert (open_pulls(), open_pulls("2021-06-30")) == ([1], [1, 7])
        assert status(VAULT)["state"] == "dropped"

    @pytest.mark.slow
    def test_nothing_is_said_to_wait_on_its_items(self, poller, client):
        poller.sync(is_server=True)
        sign_in(client, "cleo_chair")
        assert "What has happened since is unknown" in client.get(f"/items/{VAULT}/7/").text
        snooze = {"item": f"{VAULT}#8", "until": "2199-01-01"}
        assert "no longer polled" in client.post("/entries/add/snooze/", snooze).text
        assert board_row("now")["pull_requests"] == []

    @pytest.mark.slow
    def test_it_returns_with_the_setting(self, poller, configure):
        poller.sync(is_server=True)
        configure(repos=f"{CODE},{VAULT}")
        poller.sync(is_server=True)
        assert open_pulls() == [1, 7]

    @pytest.mark.slow
    def test_a_loaded_archive_stays_in_the_reports(self, poller):
        load([pull(3, "2021-06-01", repo="example/elsewhere")])
        poller.sync(is_server=True)
        assert open_pulls() == [1, 3]

    @pytest.mark.slow
    def test_it_does_not_stop_reports_from_being_stored(self, poller):
        load([pull(3, "2021-06-01", repo="example/elsewhere")])
        poller.sync(is_server=True)
        store_due_reports(at("2021-06-29T16:30"))
        assert not stored()[at("2021-06-29T17:00")].shortcomings.is_provisional

    @pytest.mark.slow
    def test_forgetting_deletes_its_history_and_keeps_entries(self, poller):
        enter("2021-06-20", Move(repo=VAULT, number=7, lane="waiting_on_author"))
        with pytest.raises(InputError, match="is still polled"):
            forget(VAULT, clock.now())
        poller.sync(is_server=True)
        assert forget(VAULT, clock.now())[0] == 2
        assert (open_pulls("2021-06-30"), len(all_entries())) == ([1], 1)
        with pytest.raises(NotFoundError, match="Nothing is held"):
            forget(VAULT, clock.now())
