from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigtrack.domain.burndown.series import Progress, ProgressChange, burn_down, daily_instants
from tests.feature import code_pull, tracking_issue
from tests.gitrepo import schedule_md
from tests.invented import at, demilestoned, event, issue, milestoned, pull, unlabeled
from tests.project import export, numbers, sync_git

JOINS = milestoned("2021-05-01", "v1.22")


@pytest.fixture(autouse=True)
def _synced(project):
    sync_git()


def burndown(**options):
    return export("burndown", release="1.22", **options)


def test_there_is_a_point_a_day_from_the_cycles_start_to_release_day():
    days = [point["at"] for point in burndown()["points"]]
    assert (days[0], days[-1], len(days)) == ("2021-04-26T23:59:59Z", "2021-08-04T23:59:59Z", 101)


def test_a_running_cycle_ends_at_the_moment_asked_for(project):
    project.load(pull(1, "2021-04-01", JOINS, event("2021-05-03T15:00", "merged")))
    last = burndown(as_of="2021-05-03T14:00")["points"][-1]
    assert last == {"at": "2021-05-03T14:00:00Z", "prs": 1, "issues": 0}


def test_a_point_counts_what_was_open_in_the_milestone_that_day(project):
    project.load(
        pull(1, "2021-04-01", JOINS, event("2021-05-02", "merged")),
        pull(2, "2021-04-01", JOINS, demilestoned("2021-05-03", "v1.22")),
        pull(3, "2021-04-01", JOINS, labels=["sig/storage"]),
        pull(4, "2021-04-01"),
        issue(
            5, "2021-04-01", JOINS, event("2021-05-02", "closed"), event("2021-05-04", "reopened")
        ),
    )
    points = burndown(as_of="2021-05-04")["points"][-5:]
    assert [point["prs"] for point in points] == [0, 2, 1, 0, 0]
    assert [point["issues"] for point in points] == [0, 1, 0, 0, 1]


def test_what_was_left_on_release_day_survives_the_milestones_clearing(project):
    project.load(pull(1, "2021-04-01", JOINS, demilestoned("2021-08-10", "v1.22")))
    report = burndown()
    assert (report["points"][-1]["prs"], numbers(report["pull_requests"])) == (1, [1])


def test_a_deadline_that_moves_later_shows_as_it_was_published(project):
    moved = schedule_md("2021-04-26", "2021-05-14", "2021-07-23", "2021-08-18")
    project.release.commit("2021-06-20", {"releases/release-1.22/README.md": moved})
    sync_git()
    assert burndown(as_of="2021-06-19")["deadlines"][-1]["date"] == "2021-08-04"
    assert burndown()["points"][-1]["at"] == "2021-08-18T23:59:59Z"


def flows(days):
    keys = ("remaining", "scope", "added", "finished", "pushed_out")
    return [tuple(day[key] for key in keys) for day in days]


def test_only_a_merge_finishes_a_pull_request_and_reopening_adds_it_again(project):
    project.load(
        pull(1, "2021-04-01", JOINS, event("2021-05-02", "merged")),
        pull(2, "2021-04-01", JOINS, demilestoned("2021-05-03", "v1.22")),
        pull(3, "2021-04-01", JOINS, unlabeled("2021-05-03", "sig/node")),
        pull(
            4, "2021-04-01", JOINS, event("2021-05-03", "closed"), event("2021-05-04", "reopened")
        ),
    )
    assert flows(burndown(as_of="2021-05-04")["series"]["prs"][-4:]) == [
        (4, 4, 4, 0, 0),
        (3, 4, 0, 1, 0),
        (0, 1, 0, 0, 3),
        (1, 2, 1, 0, 0),
    ]
    changes = burndown(as_of="2021-05-03")["changes"]["prs"]
    assert sorted(numbers(changes["pushed_out"])) == [2, 3, 4]


def test_what_was_there_before_the_cycle_is_not_added_on_its_first_day(project):
    project.load(issue(1, "2021-04-01", milestoned("2021-04-02", "v1.22")))
    assert flows(burndown(as_of="2021-04-26")["series"]["issues"]) == [(1, 1, 0, 0, 0)]


STEPS = st.lists(st.tuples(st.integers(-48, 168), st.sampled_from(Progress)), max_size=8)


@given(st.lists(STEPS, max_size=6))
def test_each_day_follows_from_the_one_before(stories):
    start = at("2021-05-01")
    work = {
        key: [
            ProgressChange(start + timedelta(hours=h), to)
            for h, to in sorted(steps, key=lambda s: s[0])
        ]
        for key, steps in enumerate(stories)
    }
    tallies = burn_down(daily_instants(start, start + timedelta(days=5)), work)
    assert tallies == [burn_down([tally.at], work)[0] for tally in tallies]
    days = [tally.day for tally in tallies]
    for before, day in pairwise(days):
        assert day.remaining == before.remaining + day.added - day.finished - day.pushed_out
        assert 0 <= day.remaining <= day.scope


def test_each_open_item_is_in_one_list(project):
    def labelled(make, number, *labels, created="2021-04-01", events=(JOINS,)):
        return make(number, created, *events, labels=["sig/node", *labels])

    project.load(
        labelled(pull, 1, "priority/critical-urgent", "lgtm"),
        labelled(pull, 2, "release-blocker", "approved", events=()),
        labelled(issue, 13, "kind/flake", "kind/regression"),
        labelled(issue, 3, "kind/flake", created="2021-04-30"),
        labelled(issue, 4, "kind/flake"),
        labelled(pull, 5, "lgtm", "approved"),
        labelled(pull, 6, "lgtm", "approved", "do-not-merge/hold"),
        labelled(pull, 7, "lgtm"),
        labelled(pull, 8, "approved"),
        labelled(pull, 9),
        labelled(issue, 10),
        labelled(pull, 11, "approved", events=()),
        labelled(pull, 12, "approved", events=()) | {"base": "release-1.21"},
    )
    groups = burndown(as_of="2021-06-01")["groups"]
    assert [numbers(rows) for rows in groups.values()] == [
        [1, 2],
        [13],
        *([n] for n in range(3, 12)),
    ]


def test_a_filter_narrows_the_lists_and_no_number(project, client):
    project.load(pull(1, "2021-04-01", JOINS), pull(2, "2021-04-01", JOINS))
    query = {"release": "1.22", "q": "number:2"}
    report = client.get("/api/v1/sigs/node/burndown", query).json()
    assert (numbers(report["pull_requests"]), report["prs_left"]) == ([2], 2)


def test_keps_are_unknown_without_a_tracking_issue(project):
    project.load(pull(1, "2021-04-01", JOINS))
    report = burndown()
    assert (report["series"]["keps"], report["keps"], report["changes"]["keps"]) == (None,) * 3


def test_a_kep_is_finished_while_all_the_code_that_exists_has_merged(project):
    project.load(
        tracking_issue(code=[1, 2]),
        code_pull(1, event("2021-06-02", "merged")),
        code_pull(2, event("2021-06-04", "closed"), created="2021-06-03"),
    )
    assert flows(burndown(as_of="2021-06-04")["series"]["keps"][-4:]) == [
        (1, 1, 0, 0, 0),
        (0, 1, 0, 1, 0),
        (1, 1, 1, 0, 0),
        (0, 1, 0, 1, 0),
    ]
    assert numbers(burndown(as_of="2021-06-03")["keps"]) == [100]


@pytest.mark.parametrize(("cleared", "pushed_out"), [("2021-06-01", 1), ("2021-08-04", 0)])
def test_a_kep_is_pushed_out_by_removal_but_not_by_the_wipe(project, cleared, pushed_out):
    project.load(tracking_issue(demilestoned(cleared, "v1.22")), code_pull(1))
    assert sum(day["pushed_out"] for day in burndown()["series"]["keps"]) == pushed_out


def merging_daily(count, left):
    merges = (event(at("2021-05-02") + timedelta(days=n), "merged") for n in range(count))
    return [
        *(pull(n, "2021-04-01", JOINS, merge) for n, merge in enumerate(merges, start=1)),
        *(pull(100 + n, "2021-04-01", JOINS) for n in range(left)),
    ]


@pytest.mark.parametrize("left", [60, 1])
def test_the_projection_falls_with_the_recent_pace_but_not_below_zero(project, left):
    project.load(*merging_daily(39, left))
    projection = burndown(as_of="2021-06-09")["projection"]
    assert (projection["days"], projection["arrivals"], projection["departures"]) == (39, 0, 39)
    low, expected, high = map(projection["at_freeze"].get, ("low", "expected", "high"))
    assert 0 <= low <= expected <= high
    assert expected < left or left == 1


@pytest.mark.parametrize(
    ("as_of", "reason"),
    [
        ("2021-05-13", "14 days"),
        ("2021-06-28", "10 changes"),
        ("2021-07-07", "known after 29 Jun"),
        ("2021-07-20", "has passed"),
    ],
)
def test_a_withheld_projection_says_why(project, as_of, reason):
    project.load(*merging_daily(12, left=3), pull(200, "2021-06-29"))
    projection = burndown(as_of=as_of)["projection"]
    assert projection["at_freeze"] is None
    assert reason in projection["withheld"]


def test_the_previous_release_is_overlaid_with_its_code_freeze_on_ours(project, client):
    earlier = schedule_md("2021-01-11", "2021-02-09", "2021-03-09", "2021-04-08")
    project.release.commit("2021-04-20", {"releases/release-1.21/README.md": earlier})
    sync_git()
    joins, merges = milestoned("2021-02-01", "v1.21"), event("2021-03-09", "merged")
    project.load(pull(1, "2021-02-01", joins, merges), pull(2, "2021-06-01"))
    page = client.get("/sig/node/burndown/", {"release": "1.22", "compare": "previous"})
    line = next(each for each in page.context["chart"]["data"] if "1.21" in each["name"])
    freeze = next(d["date"] for d in burndown()["deadlines"] if d["name"] == "code_freeze")
    index = line["x"].index(f"{freeze}T23:59:59Z")
    assert line["y"][index - 1 : index + 1] == [1, 0]
