"""The GitHub stand-in, as a client sees it over HTTP."""

import gzip
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import graphql
import pytest
import requests

from sigtrack.domain.items import ItemType
from sigtrack.sources.github.queries import LIST_ITEMS, item_details, next_page
from tests.fakehub import FAULTS, FakeHub
from tests.fakehub.archive import ArchiveError
from tests.fakehub.budget import Budget
from tests.fakehub.graph import Graph
from tests.fakehub.planning import schema
from tests.fakehub.store import Store

ROOT = Path(__file__).parents[1]
REPO = "acme/Widgets"
IN_REPO = {"owner": "acme", "name": "Widgets"}
TOKEN = {"Authorization": "token anything"}
VIEWER = "{ viewer { login } }"


def day(number):
    return f"2024-03-{number:02}T12:00:00Z"


def noon(number):
    return datetime.fromisoformat(day(number))


def item(number=1, *, created=1, updated=20, **fields):
    return {
        "record": "item",
        "repo": REPO,
        "number": number,
        "type": "pr",
        "title": "Oil the gears",
        "author": "ada",
        "created_at": day(created),
        "updated_at": day(updated),
        "state": "open",
        "labels": [],
        "milestone": None,
        "assignees": [],
        "events": [],
    } | fields


def event(on_day, event_type, **fields):
    return {"at": day(on_day), "actor": "bo", "type": event_type} | fields


def post(hub, query=VIEWER, **variables):
    body = {"query": query, "variables": variables}
    return requests.post(f"{hub.url}/graphql", json=body, headers=TOKEN, timeout=30)


def ask_for(hub, *numbers, first=100):
    variables = {f"n{index}": number for index, number in enumerate(numbers)}
    return post(hub, item_details(len(numbers)), first=first, **IN_REPO, **variables)


def details(hub, number=1, first=100):
    return ask_for(hub, number, first=first).json()["data"]["repository"]["n0"]


def ask_for_list(hub, **variables):
    defaults = {"first": 100, "order": "CREATED_AT", "withPulls": True, "withIssues": False}
    return post(hub, LIST_ITEMS, **(IN_REPO | defaults | variables))


def pulls(hub, **variables):
    return ask_for_list(hub, **variables).json()["data"]["repository"]["pullRequests"]


def values(connection, key="number"):
    return [node[key] for node in connection["nodes"]]


def error_types(response):
    return [error.get("type") for error in response.json()["errors"]]


def statuses(hub, count):
    return [post(hub).status_code for _ in range(count)]


def write_archive(path, *records, version=1):
    header = {"format": "sigtrack-archive", "version": version}
    path.write_text("".join(f"{json.dumps(record)}\n" for record in (header, *records)))
    return path


@pytest.fixture
def hub():
    with FakeHub([item()], now=noon(25)) as hub:
        yield hub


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


class TestListing:
    def test_repository_names_ignore_case(self, hub):
        assert values(pulls(hub, owner="ACME", name="widgets")) == [1]

    def test_an_unknown_repository_is_empty(self, hub):
        assert pulls(hub, name="gadgets")["totalCount"] == 0

    def test_issues_and_pull_requests_are_listed_apart(self, hub):
        hub.put(item(2, type="issue"))
        lists = ask_for_list(hub, withIssues=True).json()["data"]["repository"]
        assert (values(lists["pullRequests"]), values(lists["issues"])) == ([1], [2])

    def test_any_of_the_labels_matches_whatever_its_case(self, hub):
        hub.replace([item(1, labels=["Red"]), item(2, labels=["blue"]), item(3, labels=["tan"])])
        assert values(pulls(hub, labels=["red", "BLUE"])) == [2, 1]

    def test_filters_apply_to_the_state_at_the_moment(self, hub):
        events = [event(5, "labeled", label="red"), event(10, "merged")]
        hub.put(item(state="merged", labels=["red"], events=events))
        found = {}
        for today in (4, 5, 10, 9):
            hub.now = noon(today)
            found[today] = values(pulls(hub, labels=["red"], pullStates=["OPEN"]))
        assert found == {4: [], 5: [1], 9: [1], 10: []}

    def test_pages_cover_ties_once_each(self, hub):
        hub.replace(item(number) for number in range(1, 5))
        first = pulls(hub, first=2)
        second = pulls(hub, first=2, pullsAfter=first["pageInfo"]["endCursor"])
        assert values(first) + values(second) == [4, 3, 2, 1]
        assert [page["pageInfo"]["hasNextPage"] for page in (first, second)] == [True, False]

    def test_a_cursor_survives_a_restart_a_later_clock_and_the_loss_of_its_item(self, hub):
        hub.replace(item(number, created=number) for number in (1, 2, 3))
        cursor = pulls(hub, first=2)["pageInfo"]["endCursor"]
        with FakeHub([item(1), item(3, created=3), item(4, created=4)], noon(28)) as restarted:
            assert values(pulls(restarted, pullsAfter=cursor)) == [1]

    def test_a_cursor_is_refused_under_another_order(self, hub):
        cursor = pulls(hub)["pageInfo"]["endCursor"]
        response = ask_for_list(hub, order="UPDATED_AT", pullsAfter=cursor)
        assert error_types(response) == ["INVALID_CURSOR_ARGUMENTS"]

    def test_changes_between_requests_are_seen(self, hub):
        hub.replace([item(1, updated=5), item(2, updated=6), item(3, updated=7)])
        assert values(pulls(hub, order="UPDATED_AT")) == [3, 2, 1]
        hub.remove(REPO, 2)
        assert values(pulls(hub, order="UPDATED_AT")) == [3, 1]
        hub.before_request = lambda: hub.put(item(1, updated=8))
        assert values(pulls(hub, order="UPDATED_AT")) == [1, 3]


class TestDetails:
    def test_a_missing_number_is_not_found_beside_good_data(self, hub):
        reply = ask_for(hub, 1, 404).json()
        assert reply["data"]["repository"]["n0"]["title"] == "Oil the gears"
        assert reply["data"]["repository"]["n1"] is None
        [error] = reply["errors"]
        assert (error["type"], error["path"]) == ("NOT_FOUND", ["repository", "n1"])

    def test_what_the_archive_lacks_is_neutral(self, hub):
        neutral = {"body": "", "baseRefName": "", "additions": 0, "isDraft": False, "files": None}
        assert neutral.items() <= details(hub).items()

    def test_nulls_stay_null(self, hub):
        events = [event(2, "labeled", label=None, actor=None), event(3, "assigned", user=None)]
        hub.put(item(author=None, events=events))
        pull = details(hub)
        labeled, assigned = pull["timelineItems"]["nodes"]
        assert {pull["author"], labeled["actor"], labeled["label"], assigned["assignee"]} == {None}

    def test_commits_reviews_and_references_have_githubs_shapes(self, hub):
        events = [
            event(4, "committed"),
            event(3, "reviewed", state="approved"),
            event(5, "cross_referenced", source="acme/docs#9"),
        ]
        hub.put(item(events=events))
        commit, review, reference = details(hub)["timelineItems"]["nodes"]
        assert commit["commit"] == {"committedDate": day(4), "author": {"user": {"login": "bo"}}}
        assert (review["submittedAt"], review["state"]) == (day(3), "APPROVED")
        assert reference["source"] == {"number": 9, "repository": {"nameWithOwner": "acme/docs"}}

    def test_events_that_an_issue_cannot_have_are_dropped(self, hub):
        events = [event(2, "committed"), event(3, "teleported"), event(4, "commented")]
        hub.put(item(type="issue", events=events))
        assert values(details(hub)["timelineItems"], "__typename") == ["IssueComment"]

    def test_the_timelines_count_ignores_item_types(self, hub):
        hub.put(item(events=[event(2, "commented"), event(3, "committed")]))
        query = """{ repository(owner: "acme", name: "widgets") { pullRequests(first: 1) { nodes {
            timelineItems(first: 9, itemTypes: [ISSUE_COMMENT]) { totalCount nodes { __typename } }
        } } } }"""
        [pull] = post(hub, query).json()["data"]["repository"]["pullRequests"]["nodes"]
        assert pull["timelineItems"] == {"totalCount": 2, "nodes": [{"__typename": "IssueComment"}]}

    def test_files_are_paged_and_stop_at_three_thousand(self, hub):
        paths = [f"gears/{index}.go" for index in range(3001)]
        hub.put(item(files=paths))
        query = next_page(ItemType.PR, "files")
        page = details(hub)["files"]
        served = values(page, "path")
        while page["pageInfo"]["hasNextPage"]:
            after = page["pageInfo"]["endCursor"]
            reply = post(hub, query, number=1, first=100, after=after, **IN_REPO).json()
            page = reply["data"]["repository"]["issueOrPullRequest"]["files"]
            served += values(page, "path")
        assert served == paths[:3000]

    def test_answers_match_those_of_the_reference_executor(self, hub):
        extras = {"label": "red", "milestone": "v1", "user": "cy", "source": f"{REPO}#1"}
        event_types = """labeled unlabeled milestoned demilestoned assigned unassigned commented
            renamed cross_referenced closed reopened review_requested review_request_removed
            reviewed committed merged force_pushed ready_for_review converted_to_draft"""
        events = [event(2, event_type, **extras) for event_type in event_types.split()]
        records = [
            item(1, events=events, labels=["red"], files=["a.go"], checks="pending"),
            item(2, events=events, assignees=["cy"], milestone="v1", type="issue"),
        ]
        hub.replace(records)

        def resolve(node, info, **arguments):
            value = node[info.field_name]
            return value(arguments) if callable(value) else value

        expected = graphql.graphql_sync(
            schema(),
            item_details(2),
            Graph(Store(records), int(hub.now.timestamp())).root(rate_limit={}),
            variable_values=IN_REPO | {"first": 100, "n0": 1, "n1": 2},
            field_resolver=resolve,
        )
        assert ask_for(hub, 1, 2).json() == expected.formatted
        assert len(details(hub)["timelineItems"]["nodes"]) == len(events)


class TestHistory:
    @pytest.fixture
    def on_days(self, hub):
        """Serve one item, and give its details on each of the days."""

        def serve(record, *days):
            hub.put(record)
            for today in days:
                hub.now = noon(today)
                yield details(hub)

        return serve

    def test_an_item_is_absent_until_it_is_created(self, on_days):
        before, at_creation = on_days(item(created=5), 4, 5)
        assert before is None
        assert at_creation["updatedAt"] == day(5)

    def test_the_timeline_and_updated_at_stop_at_the_moment(self, on_days):
        record = item(events=[event(5, "commented"), event(22, "commented")])
        assert [
            (pull["updatedAt"], len(pull["timelineItems"]["nodes"]))
            for pull in on_days(record, 4, 5, 21, 22)
        ] == [(day(1), 0), (day(5), 1), (day(20), 1), (day(22), 2)]

    def test_titles_follow_renames(self, on_days):
        renames = [
            event(5, "renamed", **{"from": "A", "to": "B"}),
            event(9, "renamed", **{"from": "B", "to": "C"}),
        ]
        seen = on_days(item(title="D", events=renames), 4, 5, 9, 20)
        assert [pull["title"] for pull in seen] == ["A", "B", "C", "D"]

    def test_a_pull_request_was_a_draft_until_it_was_ready(self, on_days):
        record = item(events=[event(5, "ready_for_review"), event(9, "converted_to_draft")])
        assert [pull["isDraft"] for pull in on_days(record, 4, 5, 9)] == [True, False, True]

    @pytest.mark.parametrize(
        ("final", "changes", "held_on_days_4_5_20"),
        [
            pytest.param(["x"], ["labeled"], [[], ["x"], ["x"]], id="explained"),
            pytest.param(["x"], [], [["x"], ["x"], ["x"]], id="no-event"),
            pytest.param([], ["labeled"], [[], ["x"], []], id="removal-missing"),
            pytest.param([], ["unlabeled"], [["x"], [], []], id="addition-missing"),
            pytest.param([], ["labeled", "unlabeled"], [[], [], []], id="tie"),
        ],
    )
    def test_labels_follow_incomplete_history(self, on_days, final, changes, held_on_days_4_5_20):
        record = item(labels=final, events=[event(5, change, label="x") for change in changes])
        held = [values(pull["labels"], "name") for pull in on_days(record, 4, 5, 20)]
        assert held == held_on_days_4_5_20

    def test_a_new_milestone_outlives_the_late_removal_of_the_old(self, on_days):
        events = [event(5, "milestoned", milestone="v2"), event(5, "demilestoned", milestone="v1")]
        seen = on_days(item(milestone="v2", events=events), 4, 5)
        assert [pull["milestone"]["title"] for pull in seen] == ["v1", "v2"]

    def test_assignees_follow_their_events(self, on_days):
        record = item(assignees=["ada", "cy"], events=[event(5, "assigned", user="cy")])
        seen = on_days(record, 4, 5)
        assert [values(pull["assignees"], "login") for pull in seen] == [["ada"], ["ada", "cy"]]

    def test_state_follows_closes_reopenings_and_merges(self, on_days):
        events = [event(3, "closed"), event(5, "reopened"), event(7, "merged"), event(7, "closed")]
        seen = on_days(item(state="merged", closed_at=day(7), events=events), 3, 5, 7)
        assert [(pull["pullState"], pull["closedAt"]) for pull in seen] == [
            ("CLOSED", day(3)),
            ("OPEN", None),
            ("MERGED", day(7)),
        ]

    @pytest.mark.parametrize("state", ["closed", "merged"])
    def test_a_missing_close_happened_at_closed_at_without_an_event(self, on_days, state):
        before, after = on_days(item(state=state, closed_at=day(7)), 6, 8)
        assert before["pullState"] == "OPEN"
        assert (after["pullState"], after["updatedAt"]) == (state.upper(), day(7))
        assert after["timelineItems"]["nodes"] == []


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

    def test_it_imports_neither_sigtrack_nor_django(self):
        script = "import sys, tests.fakehub.__main__; print(*sys.modules)"
        modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
        assert {"sigtrack", "django"}.isdisjoint(modules.split())
