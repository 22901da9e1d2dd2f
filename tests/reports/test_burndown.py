import pytest

from tests.gitrepo import schedule_md
from tests.invented import demilestoned, event, issue, milestoned, pull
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
