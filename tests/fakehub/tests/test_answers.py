"""What the stand-in says about items, now and in the past."""

import graphql
import pytest

from sigtrack.domain.items import ItemType
from sigtrack.sources.github.queries import item_details, next_page
from tests.fakehub import FakeHub
from tests.fakehub.graph import Graph
from tests.fakehub.planning import schema
from tests.fakehub.store import Store
from tests.fakehub.tests.client import (
    IN_REPO,
    REPO,
    ask_for,
    ask_for_list,
    day,
    details,
    error_types,
    event,
    item,
    noon,
    post,
    pulls,
    values,
)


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
        commit, reference = details(hub)["timelineItems"]["nodes"]
        [review] = details(hub)["reviews"]["nodes"]
        assert commit["commit"] == {
            "committedDate": day(4),
            "author": {"user": {"login": "bo_bot"}},
        }
        assert (review["submittedAt"], review["state"]) == (day(3), "APPROVED")
        assert reference["source"] == {
            "number": 9,
            "repository": {"nameWithOwner": "acme/docs", "isPrivate": False},
        }

    def test_the_timeline_lacks_replies_in_review_threads_and_an_app_lacks_its_suffix(self, hub):
        hub.put(
            item(events=[event(3, "reviewed", body="Nit", actor="aid[bot]"), event(4, "reviewed")])
        )
        nodes = "nodes { ... on PullRequestReview { author { __typename login } } }"
        fields = f"timelineItems(first: 9) {{ {nodes} }} reviews(first: 9) {{ {nodes} }}"
        query = f"""{{ repository(owner: "acme", name: "widgets") {{
            issueOrPullRequest(number: 1) {{ ... on PullRequest {{ {fields} }} }} }} }}"""
        pull = post(hub, query).json()["data"]["repository"]["issueOrPullRequest"]
        app, person = (
            {"__typename": "Bot", "login": "aid"},
            {"__typename": "User", "login": "bo_bot"},
        )
        assert values(pull["timelineItems"], "author") == [app]
        assert values(pull["reviews"], "author") == [app, person]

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
        extras = {"label": "red", "milestone": "v1", "user": "cy_reviewer", "source": f"{REPO}#1"}
        event_types = """labeled unlabeled milestoned demilestoned assigned unassigned commented
            renamed cross_referenced closed reopened review_requested review_request_removed
            reviewed committed merged force_pushed ready_for_review converted_to_draft"""
        events = [event(2, event_type, **extras) for event_type in event_types.split()]
        records = [
            item(
                1, events=events, labels=["red"], files=["a.go"], checks="pending", tide="Not yet."
            ),
            item(2, events=events, assignees=["cy_reviewer"], milestone="v1", type="issue"),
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
        assert len(details(hub)["timelineItems"]["nodes"]) == len(events) - 1  # the review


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
        record = item(
            assignees=["ada_author", "cy_reviewer"],
            events=[event(5, "assigned", user="cy_reviewer")],
        )
        seen = on_days(record, 4, 5)
        assert [values(pull["assignees"], "login") for pull in seen] == [
            ["ada_author"],
            ["ada_author", "cy_reviewer"],
        ]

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
