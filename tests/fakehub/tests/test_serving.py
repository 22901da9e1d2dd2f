"""The stand-in's HTTP, its limits, and how it starts."""

import gzip
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import pytest
import requests

from sigtrack.sources.github.queries import LIST_ITEMS
from tests.fakehub import FakeHub
from tests.fakehub.archive import ArchiveError
from tests.fakehub.budget import Budget
from tests.fakehub.tests.client import (
    ROOT,
    TOKEN,
    VIEWER,
    details,
    error_types,
    item,
    noon,
    post,
    pulls,
    statuses,
    values,
    write_archive,
)


class TestHttp:
    def test_a_request_without_a_token_is_refused(self, hub):
        assert requests.post(f"{hub.url}/graphql", json={"query": VIEWER}).status_code == 401

    def test_the_enterprise_path_is_served(self, hub):
        response = requests.post(f"{hub.url}/api/graphql", json={"query": VIEWER}, headers=TOKEN)
        assert response.json() == {"data": {"viewer": {"login": "fakehub"}}}

    def test_other_paths_are_not_found(self, hub):
        assert requests.get(f"{hub.url}/user", headers=TOKEN).status_code == 404

    def test_the_date_header_is_the_chosen_moment(self, hub):
        assert parsedate_to_datetime(post(hub).headers["Date"]) == noon(25)

    def test_the_date_header_is_otherwise_the_real_clock(self, hub):
        hub.now = None
        before = datetime.now(UTC).replace(microsecond=0)
        assert before <= parsedate_to_datetime(post(hub).headers["Date"]) <= datetime.now(UTC)

    def test_stats_count_requests_but_not_themselves(self, hub):
        post(hub)
        requests.get(f"{hub.url}/_stats")
        assert requests.get(f"{hub.url}/_stats").json() == {"requests": 1, "points": 1}
        assert hub.last_authorization == "token anything"

    def test_overlapping_requests_are_noticed(self, hub):
        statuses(hub, 2)
        assert hub.max_in_flight == 1
        hub.before_request = threading.Barrier(2, timeout=30).wait
        with ThreadPoolExecutor() as pool:
            list(pool.map(post, [hub, hub]))
        assert hub.max_in_flight == 2

    def test_one_connection_serves_many_requests_until_the_hub_stops(self):
        serving_threads = set()
        with requests.Session() as session:
            with FakeHub() as hub:
                hub.before_request = lambda: serving_threads.add(threading.current_thread())
                for _ in range(3):
                    session.post(f"{hub.url}/graphql", json={"query": VIEWER}, headers=TOKEN)
            assert len(serving_threads) == 1
            with pytest.raises(requests.ConnectionError):
                session.get(f"{hub.url}/_stats")

    def test_an_app_exchanges_its_jwt_for_a_token_that_is_good_by_the_real_clock(self, hub):
        url = f"{hub.url}/app/installations/7/access_tokens"
        assert requests.post(url, headers=TOKEN).status_code == 401
        granted = requests.post(url, headers={"Authorization": "Bearer aa.bb.cc"}).json()
        assert granted["token"].startswith("ghs_")
        assert datetime.fromisoformat(granted["expires_at"]) > datetime.now(UTC)


class TestLimits:
    @pytest.mark.parametrize(
        ("arguments", "error_type"),
        [
            ("", "MISSING_PAGINATION_BOUNDARIES"),
            ("(first: 0)", "EXCESSIVE_PAGINATION"),
            ("(first: 101)", "EXCESSIVE_PAGINATION"),
            ('(first: 1, after: "nonsense")', "INVALID_CURSOR_ARGUMENTS"),
        ],
    )
    def test_bad_paging_is_refused(self, hub, arguments, error_type):
        query = f'{{ repository(owner: "a", name: "b") {{ issues{arguments} {{ totalCount }} }} }}'
        assert error_types(post(hub, query)) == [error_type]

    def test_a_query_for_too_many_nodes_is_refused(self, hub):
        query = """{ repository(owner: "a", name: "b") { issues(first: 100) { nodes { repository {
            issues(first: 100) { nodes { labels(first: 50) { nodes { name } } } } } } } } }"""
        assert error_types(post(hub, query)) == ["MAX_NODE_LIMIT_EXCEEDED"]

    @pytest.mark.parametrize("query", ["{", "{ nonsense }", "mutation { a }", LIST_ITEMS, None])
    def test_an_invalid_query_gets_errors_and_no_data(self, hub, query):
        assert list(post(hub, query).json()) == ["errors"]

    def test_a_point_buys_a_hundred_connections(self, hub):
        query = """{
            rateLimit { cost remaining nodeCount }
            repository(owner: "a", name: "b") { issues(first: 100) { nodes {
                labels(first: 5) { nodes { name } } assignees(first: 5) { nodes { login } } } } }
        }"""
        response = post(hub, query)
        rate_limit = response.json()["data"]["rateLimit"]
        assert rate_limit == {"cost": 2, "remaining": 4998, "nodeCount": 1100}
        assert response.headers["x-ratelimit-remaining"] == "4998"
        assert hub.points == 2

    def test_a_spent_budget_renews_after_an_hour_though_the_date_is_frozen(self, hub):
        elapsed = 0
        hub.budget = Budget(clock=lambda: elapsed)
        hub.budget.used = 4999
        assert "data" in post(hub).json()

        elapsed = 3000
        refused = post(hub)
        assert error_types(refused) == ["RATE_LIMITED"]
        assert int(refused.headers["x-ratelimit-reset"]) == noon(25).timestamp() + 600

        elapsed = 3600
        assert post(hub).headers["x-ratelimit-remaining"] == "4999"


class TestArchives:
    def test_the_newest_copy_wins_across_plain_and_gzipped_files(self, tmp_path):
        newer = write_archive(tmp_path / "newer", item(title="New", updated=9))
        newer.write_bytes(gzip.compress(newer.read_bytes()))
        older = write_archive(tmp_path / "older", item(title="Old", updated=8), item(2))
        with FakeHub.from_archives([newer, older]) as hub:
            assert values(pulls(hub)) == [2, 1]
            assert details(hub)["title"] == "New"

    def test_bad_lines_and_other_records_are_skipped(self, tmp_path):
        bad = [[], {"record": "file"}, {"record": "item"}, item(2, created_at="soon"), item("3")]
        path = write_archive(tmp_path / "archive", *bad, item(1))
        path.write_bytes(b"{broken\n\xff\n\n" + path.read_bytes())
        with FakeHub.from_archives([path]) as hub:
            assert values(pulls(hub)) == [1]

    def test_a_newer_format_is_refused_by_name(self, tmp_path):
        with pytest.raises(ArchiveError, match="version 2"):
            FakeHub.from_archives([write_archive(tmp_path / "archive", version=2)])


class TestCommand:
    @pytest.mark.slow
    def test_a_bare_date_serves_the_end_of_that_day(self, tmp_path):
        archive = write_archive(tmp_path / "archive", item())
        command = [sys.executable, "-m", "tests.fakehub", archive, "--now", "2024-03-05"]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = process.stdout.readline().split()[-1]
                response = requests.get(f"{url}/_stats")
            finally:
                process.terminate()
        assert response.headers["Date"] == "Tue, 05 Mar 2024 23:59:59 GMT"

    @pytest.mark.slow
    def test_it_imports_neither_sigtrack_nor_django(self):
        script = "import sys, tests.fakehub.__main__; print(*sys.modules)"
        modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
        assert {"sigtrack", "django"}.isdisjoint(modules.split())
