"""A pull request's chance of merging, on an invented past whose habits are plain."""

import json
from datetime import timedelta
from statistics import fmean

import pytest
from django.core.management import call_command

from benchmarks import forecast as measured
from sigtrack import clock
from sigtrack.domain.burndown.projection import project as project_left
from sigtrack.domain.forecast.odds import chance_of_all
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.notify.occasions import occasions
from sigtrack.reports.scope import resolve_scope
from sigtrack.sync import archives
from tests.feature import code_pull, tracking_issue
from tests.invented import CODE, at, comment, event, labeled, milestoned, pull, review
from tests.project import export, polled, sync_git
from tests.shared_data import DATA, needs_real_data
from tests.subprojects.driver import (
    DRIVER,
    listing,
    milestone,
    settings_of,
    their_issue,
    their_pull,
)

NOW = "2021-06-22"  # a Tuesday, 17 days before code freeze
JOINS = milestoned("2021-06-02", "v1.22")
SOON = ["sig/node", "priority/important-soon"]


def past(build=pull, weeks=40):
    """Each Monday brings two that are reviewed and merge, and one that is closed in silence."""
    for week in range(weeks):
        day = at("2021-06-07") - timedelta(weeks=week)
        for number in (1000 + 3 * week, 1001 + 3 * week):
            seen = review(day + timedelta(days=1), "rae_reviewer")
            yield build(number, day, seen, event(day + timedelta(days=4), "merged"))
        if week >= 10:
            yield build(1002 + 3 * week, day, event(day + timedelta(weeks=9), "closed"))


def coin_tosses():
    for number in range(240):
        day = at("2021-06-07") - timedelta(weeks=number // 4)
        ending = event(day + timedelta(days=4), "merged" if number % 2 else "closed")
        yield pull(1000 + number, day, ending)


def lively(number, *events, build=pull, **fields):
    return build(number, "2021-06-20", review("2021-06-21", "rae_reviewer"), *events, **fields)


def silent(number, *events, build=pull, **fields):
    return build(number, "2021-06-01", *events, comment("2021-06-21", "k8s-ci-robot"), **fields)


def chances(as_of=NOW, **options):
    rows = export("triage", as_of=as_of, **options)["pull_requests"]
    return {row["number"]: row["merge_chance"] for row in rows}


class TestWithAHistory:
    @pytest.fixture(autouse=True, scope="class")
    @classmethod
    def _loaded(cls, shared_project):
        sync_git()
        joins = milestoned("2021-06-21", "v1.22")
        shared_project.load(
            *past(),
            lively(1, joins, labels=SOON),
            silent(2, JOINS, labels=SOON),
            silent(3, JOINS),
            silent(4, base="release-1.21"),
            tracking_issue(code=[5]),
            code_pull(5, created="2021-06-01"),
            pull(6, "2021-07-12", review("2021-07-13", "rae_reviewer")),
        )

    def test_a_row_has_the_share_of_its_kind_that_merged_and_a_cherry_pick_has_none(self, db):
        found = chances()
        assert (round(found[1], 1), round(found[2], 1), found[4]) == (1, 0, None)
        assert 0 < found[2] < found[1] < 1

    def test_its_page_gives_the_counts_and_the_usual_wait(self, db, read):
        page = read(f"/items/{CODE}/2/", as_of=f"{NOW}T12:00")
        assert "Within 14 days Under 1%. Of " in page
        assert (
            "like it, 0 merged in time. Silent for 21 days, 21 days old, and not yet reviewed."
            in page
        )
        assert "By code freeze Under 1% by 9 Jul 2021." in page
        assert "pull requests here were first reviewed within 1 day." in page

    def test_the_burndown_lists_the_least_likely_first_with_what_would_help(self, db, read):
        report = export("burndown", as_of=NOW)
        rows = [(row["number"], round(row["chance"])) for row in report["chances"]]
        assert rows == [(2, 0), (3, 0), (1, 1)]
        assert all(row["next_step"] for row in report["chances"])
        assert report["forecast_record"]["skill"] > 0.9
        assert "How right has this forecast been?" in read("/sig/node/burndown/", as_of=NOW)
        assert "Invented change 3" in read("/sig/node/burndown/", as_of=NOW, list="chances")

    def test_the_meeting_raises_only_what_is_both_important_and_unlikely(self, db):
        def raised(as_of):
            agenda = export("meeting", as_of=as_of)["agenda"]
            return [[x["number"] for x in y["points"]] for y in agenda if y["key"] == "unlikely"]

        assert raised(NOW) == [[2]]
        assert raised("2021-06-08") == []  # over four weeks before

    def test_a_kep_has_the_chance_of_its_code_and_the_reminder_leads_with_it(self, db):
        [row] = export("keps", as_of=NOW)["keps"]
        assert row["merge_chance"] < 0.05
        assert "like #5, 0 merged in time" in row["merge_outlook"]
        scope = resolve_scope("node", {}, at("2021-07-03"))
        sent = json.dumps(occasions(MessageKind.REMINDER, scope)[0].compose().payload())
        assert "% likely in time" in sent

    def test_what_code_freeze_holds_has_no_chance(self, db):
        assert chances("2021-07-13")[6] is None

    def test_a_time_long_after_the_data_ends_has_none(self, db):
        assert set(chances("2021-09-20").values()) == {None}

    def test_in_the_last_minute_nothing_more_is_expected_to_change(self, db):
        freeze = next(
            x for x in export("schedule", as_of=NOW)["deadlines"] if x["name"] == "code_freeze"
        )
        report = export("burndown", as_of=(at(freeze["at"]) - timedelta(minutes=1)).isoformat())
        assert (report["chances"], report["chances_withheld"]) == (
            [],
            "The deadline is under a day away.",
        )

    def test_the_backtest_gives_each_year_of_each_repository(self, db, capsys):
        call_command("backtest", "--format=json", "--sig=node")
        years = json.loads(capsys.readouterr().out)["merge_forecasts"]
        assert [(x["repo"], x["year"]) for x in years] == [(CODE, 2020), (CODE, 2021)]
        assert years[-1]["record"]["skill"] > 0.9


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        (lambda: past(weeks=8), "too few past pull requests"),
        (coin_tosses, "no better than one rate"),
    ],
)
def test_it_says_nothing_where_it_has_no_good_record(project, history, reason):
    sync_git()
    project.load(*history(), lively(1), silent(2, JOINS))
    report = export("burndown", as_of=NOW)
    assert set(chances().values()) == {None}
    assert report["chances"] == []
    assert reason in report["chances_withheld"]


def test_it_does_not_learn_from_before_the_backfill_began(project):
    project.load(*past(), lively(1))
    assert chances()[1] > 0.95
    polled("2021-05-01", "2021-06-23")
    assert chances()[1] is None


def test_later_events_change_no_earlier_forecast(project):
    def said():
        report = export("burndown", as_of=NOW)
        return chances(), [report[x] for x in ("projection", "chances", "forecast_record")]

    sync_git()
    project.load(*past(), lively(1), silent(2, JOINS), silent(3, JOINS))
    before = said()
    after = [labeled("2021-06-23", "lgtm"), event("2021-06-24", "merged")]
    project.load(
        lively(1, event("2021-06-23", "closed")),
        pull(2, "2021-06-01", JOINS, comment("2021-06-21", "k8s-ci-robot"), *after),
        *(pull(n, "2021-06-23", milestoned("2021-06-23", "v1.22")) for n in range(10, 30)),
    )
    assert before[0][2] < 0.05
    assert said() == before


def test_a_planned_issue_has_the_chance_of_all_that_fix_it(project, configure):
    configure(file=settings_of(v0_3={"release": at("2021-07-09").date(), "plan": 9}))
    project.load(
        *past(their_pull),
        their_issue(9, "2021-05-01", body=listing(1, 2)),
        their_issue(1, "2021-05-01"),
        their_issue(2, "2021-05-01"),
        lively(11, build=their_pull, body="Fixes #1"),
        lively(12, build=their_pull, body="Fixes #2"),
        silent(13, build=their_pull, body="Fixes #2"),
    )
    report = export("burndown", repo=DRIVER, as_of=NOW)
    assert [(row["number"], round(row["chance"])) for row in report["chances"]] == [(2, 0), (1, 1)]
    assert "for 2 pull requests, and #13 is the least likely" in report["chances"][0]["why"]
    assert report["chances_by"] == "release"


def test_a_freeze_after_the_milestones_day_moves_the_release(project, configure):
    configure(file=settings_of(v0_3={"code_freeze": at("2021-08-01").date()}))
    project.load(milestone(1, "2021-05-01", "v0.3", due_on="2021-07-09T07:00:00Z"))
    deadlines = export("schedule", repo=DRIVER, release="0.3", as_of=NOW)["deadlines"]
    assert [(x["name"], x["date"]) for x in deadlines] == [
        ("code_freeze", "2021-08-01"),
        ("release", "2021-08-01"),
    ]


def test_pull_requests_of_one_piece_of_work_are_not_independent():
    assert 0.6 * 0.8 * 0.9 < chance_of_all([0.9, 0.6, 0.8]) < 0.6
    assert chance_of_all([0.6]) == 0.6


def test_the_projection_learns_the_rush_from_earlier_releases():
    now = at(NOW)
    freeze = Deadline(Phase.CODE_FREEZE, now.date(), now + timedelta(weeks=3), time_stated=True)
    still = [frozenset(range(20))] * 5
    rush = [frozenset(range(100 + day, 160)) for day in range(60)]
    assert "14 days" in project_left(still, [], now, freeze).withheld
    found = project_left(still, [rush], now, freeze)
    assert found.band[0].low == found.band[0].high == 20
    assert found.at_freeze.low < found.at_freeze.expected < found.at_freeze.high <= 20


@pytest.mark.slow
@needs_real_data
@pytest.mark.django_db
def test_it_reaches_its_figures_on_kueue():
    archives.load(measured.KUEUE, clock.now())
    found = measured.weekly_chances("kubernetes-sigs/kueue", 2025)
    assert found.spoke == found.asked > 2_500
    assert found.skill >= 0.30
    assert found.worst_fifth <= 0.10


@pytest.mark.slow
@needs_real_data
def test_the_projection_reaches_its_figures_on_real_milestones(db, configure):
    archives.load(DATA / "github" / "bitcoin-milestones.jsonl.gz", clock.now())
    trials = list(measured.projections(lambda file: configure(file=file), weeks_after=0))
    said = [x for x in trials if x.said]
    assert len(said) >= 0.9 * len(trials) > 100
    assert 0.7 <= fmean(x.said.low <= x.truth <= x.said.high for x in said) <= 0.9
    assert fmean(x.said.high - x.said.low for x in said) <= 10
    assert fmean(abs(x.said.expected - x.truth) - abs(x.left - x.truth) for x in said) <= 0
