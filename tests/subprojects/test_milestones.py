"""A milestone names a release, dates it and ends it, under whatever title it had."""

import gzip
import json
from datetime import date

import pytest

from sigtrack.domain.entries import ReleasePlan
from sigtrack.domain.project import Project
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.reports.subprojects.releases import SubprojectReleases
from sigtrack.store.subprojects import milestones
from sigtrack.sync import archives
from tests.invented import at, demilestoned, milestoned
from tests.project import enter, export, sync_git
from tests.shared_data import DATA, needs_real_data
from tests.subprojects.driver import DRIVER, DriverGit, milestone, report, settings_of, their_issue
from tests.sync.polling import load

pytestmark = pytest.mark.django_db


def known(as_of):
    return SubprojectReleases(Project.of_one(DRIVER), at(as_of))


def days(as_of):
    found = {str(x): each.get(Phase.RELEASE) for x, each in known(as_of).published.items()}
    return {name: deadline and str(deadline.date) for name, deadline in found.items()}


class TestDates:
    def test_a_past_date_has_the_due_date_that_was_known_then(self):
        load(
            [
                milestone(1, "2021-03-01", "v0.2.0", "2021-06-01", created_at="2021-02-01"),
                milestone(1, "2021-04-01", "v0.2.0", "2021-07-01"),
                milestone(1, "2021-05-01", None),
            ]
        )
        assert [days(f"2021-0{month}-15") for month in range(1, 6)] == [
            {},
            {"0.2": None},
            {"0.2": "2021-06-01"},
            {"0.2": "2021-07-01"},
            {},
        ]

    def test_an_editor_and_the_settings_come_first(self, configure):
        load([milestone(1, "2021-03-01", "0.2", "2021-06-01")])
        configure(file=settings_of(v0_2={"release": date(2021, 6, 2)}))
        enter("2021-04-01", ReleasePlan(repo=DRIVER, release="0.2", day=date(2021, 6, 3)))
        assert (days("2021-03-15"), days("2021-04-15")) == (
            {"0.2": "2021-06-02"},
            {"0.2": "2021-06-03"},
        )

    def test_without_tags_a_release_runs_until_its_milestone_is_closed(self):
        load(
            [
                milestone(1, "2021-03-01", "0.1", created_at="2021-01-01", closed_at="2021-02-01"),
                milestone(2, "2021-03-01", "0.2", "2021-04-01"),
                milestone(3, "2021-03-01", "0.3", "2021-08-01"),
                milestone(4, "2021-03-01", "2.0", closed_at="2021-02-20"),  # given up
                milestone(2, "2021-05-05", "0.2", "2021-04-01", closed_at="2021-05-01"),
            ]
        )
        moments = ("2021-01-15", "2021-03-15", "2021-04-15", "2021-05-02")
        assert [str(known(x).running) for x in moments] == ["0.1", "0.2", "0.2", "0.3"]
        assert [known(x).is_coming(Release(0, 2)) for x in moments[2:]] == [True, False]
        assert [days(x)["0.2"] for x in moments[1:]] == ["2021-04-01", None, "2021-05-01"]

    def test_where_none_is_ever_closed_a_day_that_passes_ends_the_release(self):
        load([milestone(n, "2021-03-01", f"0.{n}", f"2021-0{n}-01") for n in (4, 6)])
        assert str(known("2021-05-01").running) == "0.6"

    def test_a_tag_outranks_a_closed_milestone(self, project, configure, tmp_path):
        git = DriverGit(tmp_path / "driver")
        git.commit("2021-02-01", "Begin (#1)", tag="v0.1.0")
        configure(file=settings_of(git))
        sync_git()
        load([milestone(2, "2021-03-01", "0.2", closed_at="2021-03-01")])
        assert known("2021-04-01").is_coming(Release(0, 2))

    def test_with_no_tag_the_retro_does_not_say_that_nothing_shipped(self, read):
        done = their_issue(1, "2021-01-01", milestoned("2021-01-02", "0.2"), closed="2021-02-01")
        load([milestone(2, "2021-03-01", "0.2", closed_at="2021-03-01"), done])
        page = read("/sig/all/retro/", repo=DRIVER, release="0.2", as_of="2021-04-01")
        assert "1 planned 0 missed, 1 unknown" in page
        assert "it ends on 1 Mar 2021, when its milestone was closed" in page


def members(release):
    found = milestones.memberships(DRIVER, Release.parse(release))
    return {x.number: (f"{x.start:%m-%d}", f"{x.end:%m-%d}") for x in found}


def item(number, present, *changes):
    """Each change is like "02-01 +v0.5"."""
    events = [
        (milestoned if change[6] == "+" else demilestoned)(f"2021-{change[:5]}", change[7:])
        for change in changes
    ]
    record = their_issue(number, "2021-01-01", *events)
    return record | {"milestone": present, "updated_at": "2021-12-01"}


class TestRenames:
    def test_an_item_counts_from_when_it_got_the_old_title(self):
        load(
            [
                item(1, "22.0", "02-01 +0.22.0"),
                item(2, None, "02-02 +0.22.0", "06-01 -22.0"),
                item(3, None, "02-03 +0.22.0", "03-01 -0.22.0"),
                item(4, "23.0", "02-04 +0.22.0", "06-02 +23.0", "06-02 -22.0"),
            ]
        )
        for_ever = members("23.0")[4][1]
        assert members("22.0") == {
            1: ("02-01", for_ever),
            2: ("02-02", "06-01"),
            3: ("02-03", "03-01"),
            4: ("02-04", "06-02"),
        }
        assert days("2021-02-15") == {"22.0": None}
        assert report("burndown", as_of="2021-02-15")["issues_left"] == 4

    def test_a_title_that_passes_to_another_milestone(self):
        load(
            [
                item(1, "v0.7", "02-01 +v0.6"),
                item(2, "v0.6", "02-01 +v0.5"),
                item(3, None, "02-02 +v0.6", "02-03 -v0.6"),
                item(4, None, "02-02 +v0.5", "02-03 -v0.5"),
                item(5, "v0.6", "05-01 +v0.6"),
                item(6, None, "05-02 +v0.6", "05-03 -v0.6"),
            ]
        )
        assert [sorted(members(x)) for x in ("0.5", "0.6", "0.7")] == [[], [2, 4, 5, 6], [1, 3]]

    def test_one_incomplete_timeline_renames_nothing(self):
        load(
            [
                item(1, "v0.5", "02-01 +v0.5"),
                item(2, "v0.6", "02-05 +v0.5"),
                item(3, None, "02-02 +v0.5", "02-03 -v0.5"),
            ]
        )
        assert sorted(members("0.5")) == [1, 3]


BITCOIN = DATA / "github" / "bitcoin-milestones.jsonl.gz"
# Each release's titles, the present one first.
TITLES = {
    "0.14": ("0.14.0", "0.14"),
    "0.15": ("0.15.0",),
    "0.18": ("0.18.0",),
    "0.21": ("0.21.0",),
    "22.0": ("22.0", "0.22.0"),
}


def is_left(record, titles, moment):
    """Say from the archive's JSON alone whether the item was open in the milestone."""
    if moment < record["created_at"]:
        return False
    moves = [x for x in record["events"] if x.get("milestone") in titles]
    # GitHub's first years recorded no event for a milestone that was set.
    is_in = moves[0]["type"] == "demilestoned" if moves else record["milestone"] in titles
    for move in moves:
        if move["at"] <= moment:
            is_in = move["type"] == "milestoned"
    is_open = True
    for event in record["events"]:
        if event["at"] <= moment and event["type"] in ("closed", "merged", "reopened"):
            is_open = event["type"] == "reopened"
    if record["state"] != "open" and record["closed_at"] <= moment:
        is_open = False
    return is_in and is_open


@pytest.mark.slow
@needs_real_data
def test_every_day_of_real_milestones_equals_a_slow_replay():
    archives.load(BITCOIN, at("2026-01-01"))
    with gzip.open(BITCOIN) as lines:
        records = [{"milestone": None} | json.loads(line) for line in lines][1:]
    for release, titles in TITLES.items():
        ever = [
            record
            for record in records
            if any(x.get("milestone") in titles for x in (record, *record["events"]))
        ]
        found = export("burndown", "all", repo="bitcoin/bitcoin", release=release)
        assert len(found["points"]) > 100
        for point in found["points"]:
            left = [x["type"] for x in ever if is_left(x, titles, point["at"])]
            expected = (left.count("pr"), left.count("issue"))
            assert (point["prs"], point["issues"]) == expected, (release, point["at"])
    published = SubprojectReleases(Project.of_one("bitcoin/bitcoin"), at("2026-01-01")).published
    assert [str(x) for x in published] == [f"0.{n}" for n in range(6, 22)] + [
        "22.0",
        "23.0",
        "24.0",
    ]
