"""Slip-risk signals, their record in past releases, and when a page shows them."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from sigtrack import clock
from sigtrack.domain import entries
from sigtrack.domain.keps.backtest import (
    Checkpoint,
    Replay,
    SignalCounts,
    track_record,
    wilson_lower_bound,
)
from sigtrack.domain.releases import Release
from sigtrack.reports.keps.backtest import readings, refresh_backtest
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.keps.backtests import save_replays
from sigtrack.store.models import Marker
from tests.feature import FOLDER, board_row, code_pull, kep_files, tracking_issue
from tests.gitrepo import WITH_A_GATE, gate_page, kep_yaml
from tests.invented import AUTHOR, CODE, at, comment, demilestoned, event, labeled, unlabeled
from tests.project import enter, export, sync_git

FREEZE = "2021-05-14T01:00"
THREE_WEEKS_BEFORE = "2021-06-18T01:00"
WIP = "do-not-merge/work-in-progress"
API_FILES = ["pkg/apis/core/types.go"]
FROM_GITHUB = ("owners_silent", "no_code", "api_review_not_asked", "code_wip")
STRONG = SignalCounts(judged=100, flagged=20, flagged_and_missed=12, missed=31)


@pytest.fixture
def merge(project):
    def commit(moment, files):
        project.enhancements.commit(moment, files)
        sync_git()

    return commit


def read(as_of):
    return readings(resolve_scope("all", {"release": "1.22", "as_of": as_of}, clock.now()))


def fired(as_of=THREE_WEEKS_BEFORE):
    return {name: reading.fired for name, reading in dict(read(as_of))[100].items()}


def flagged(as_of=THREE_WEEKS_BEFORE):
    return {name for name, has_fired in fired(as_of).items() if has_fired}


def replay(ended="2021-04-08", checkpoint=Checkpoint.ENHANCEMENTS_FREEZE, **tallies):
    return Replay(Release(1, 21), at(ended), checkpoint, at("2021-02-09"), 100, 0, tallies)


def later_issue(*events, **fields):
    """Return an issue that was fetched after the release, so its timeline covers the cycle."""
    return tracking_issue(*events, comment("2021-09-01", "bo_bystander"), **fields)


def run(*arguments):
    call_command("backtest", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


class TestSignals:
    def test_a_healthy_beta_raises_none(self, project, merge):
        merge("2021-05-05", kep_files("beta"))
        project.load(
            later_issue(), code_pull(7, comment("2021-06-15", AUTHOR), title="KEP-100: beta")
        )
        assert set(fired().values()) == {False}

    def test_from_git_alone_those_of_github_cannot_be_known(self, merge):
        merge("2021-05-05", kep_files())
        assert {fired()[name] for name in FROM_GITHUB} == {None}
        assert flagged() == {"alpha"}

    def test_a_stage_moved_on_from_the_last_release_slipped(self, merge):
        merge("2021-02-01", kep_files("beta", release="1.21"))
        merge("2021-05-05", kep_files("beta"))
        assert flagged() == {"slipped_before"}

    def test_graduating_is_no_slip(self, merge):
        merge("2021-02-01", kep_files("alpha", release="1.21"))
        merge("2021-05-05", kep_files("beta"))
        assert flagged() == set()

    @pytest.mark.parametrize(
        ("moment", "unanswered", "expected"),
        [
            ("2021-05-11", (), set()),
            ("2021-05-13", (), {"aimed_late"}),
            ("2021-05-05", ["Test Plan"], {"paperwork_unmet"}),
            ("2021-04-20", (), {"untouched"}),
        ],
    )
    def test_the_files_show_haste_gaps_and_neglect(self, merge, moment, unanswered, expected):
        merge(moment, kep_files("beta", unanswered))
        assert flagged() == expected

    @pytest.mark.parametrize(("who", "is_silent"), [(AUTHOR, False), ("bo_bystander", True)])
    def test_only_an_owner_breaks_the_silence(self, project, merge, who, is_silent):
        merge("2021-05-05", kep_files())
        project.load(later_issue(comment("2021-06-10", who)))
        assert fired()["owners_silent"] is is_silent

    def test_code_is_absent_until_it_is_opened(self, project, merge):
        merge("2021-05-05", kep_files())
        project.load(later_issue(code=[7]), code_pull(7, labels=[WIP], files=API_FILES))
        assert flagged(FREEZE) == {"alpha", "owners_silent", "no_code"}
        assert flagged() == {"alpha", "owners_silent", "code_wip", "api_review_not_asked"}

    def test_a_listed_pull_request_that_was_not_fetched_leaves_doubt(self, project, merge):
        merge("2021-05-05", kep_files())
        project.load(later_issue(code=[7]), code_pull(8))
        assert [fired()[name] for name in FROM_GITHUB] == [None, False, None, None]


def test_the_backtest_cannot_see_the_future(project, merge):
    merge("2021-05-13", kep_files(unanswered=["Test Plan"]))
    opened = {"labels": [WIP], "files": API_FILES}
    project.load(later_issue(code=[7]), code_pull(7, **opened))
    before = [read(FREEZE), read(THREE_WEEKS_BEFORE)]
    replays = refresh_backtest(clock.now()).replays
    assert flagged() >= {"aimed_late", "paperwork_unmet", "owners_silent", "code_wip"}

    soon = "2021-06-18T01:01"
    merge(soon, kep_files("beta") | {"keps/sig-node/200-second/kep.yaml": kep_yaml()})
    merge("2021-06-20", kep_files("beta", release="1.23"))
    mended = (unlabeled(soon, WIP), labeled(soon, "api-review"), event("2021-06-19", "merged"))
    project.load(
        tracking_issue(
            comment(soon, AUTHOR),
            demilestoned("2021-06-20", "v1.22"),
            comment("2021-09-02", AUTHOR),
            code=[7, 8],
        ),
        code_pull(7, *mended, **opened),
        code_pull(8, created=soon, title="KEP-100: the rest"),
    )
    about = {"kep": 100, "release": "1.22"}
    enter(soon, entries.LinkCorrection(**about, repo=CODE, number=7, linked=False))

    assert [read(FREEZE), read(THREE_WEEKS_BEFORE)] == before
    assert read("2021-06-19T18:00") != before[1]
    again = refresh_backtest(clock.now()).replays
    assert [each.tallies["alpha"].missed for each in replays] == [0, 0]  # only the truth moved
    assert [each.tallies["alpha"] for each in again] == [SignalCounts(1, 1, 1, 1)] * 2


class TestCounting:
    @pytest.fixture
    def cycle(self, project, merge):
        """An alpha leaves in June, a beta ships, and another SIG's KEP has an unknown outcome."""
        others = {
            "keps/sig-node/200-second/kep.yaml": kep_yaml(stage="beta", extra=WITH_A_GATE),
            "keps/sig-storage/300-third/kep.yaml": kep_yaml(sig="storage"),
        }
        project.website.commit("2021-09-01", gate_page(beta="1.22"))
        merge("2021-05-05", kep_files() | others)
        merge("2021-06-01", {f"{FOLDER}/kep.yaml": kep_yaml("1.23")})
        project.load(later_issue(demilestoned("2021-06-01", "v1.22")), later_issue(number=200))

    def test_it_counts_those_in_flight_and_leaves_out_unknown_outcomes(self, cycle):
        first, second = json.loads(run("--format", "json"))["checkpoints"]
        assert (first["in_flight"], first["outcome_unknown"], second["in_flight"]) == (3, 1, 2)
        assert first["signals"]["alpha"] == {
            "judged": 2,
            "flagged": 1,
            "flagged_and_missed": 1,
            "missed": 1,
            "precision": 1,
            "recall": 1,
            "base_rate": 0.5,
            "lift": 2,
            "beats_base_rate": False,
            "shows": False,
        }

    def test_one_sig_is_measured_without_replacing_the_stored_counts(self, cycle):
        assert "2 in flight, 0 left out" in run("--sig", "node")
        assert not Marker.objects.filter(name="backtest").exists()

    def test_what_cannot_be_judged_reads_unknown(self, cycle):
        line = next(line for line in run().splitlines() if line.startswith("code_wip"))
        assert line.split()[1:] == ["0"] * 4 + ["unknown"] * 5

    def test_a_running_release_is_not_replayed(self, cycle):
        assert refresh_backtest(at("2021-08-01")).replays == ()

    def test_with_no_history_it_says_what_to_do(self, db):
        assert "sigtrack sync" in run()

    def test_an_unknown_sig_is_refused(self, cycle):
        with pytest.raises(CommandError, match="Did you mean node"):
            run("--sig", "nodee")


@pytest.mark.parametrize(
    ("counts", "beats"),
    [
        (STRONG, True),
        (SignalCounts(100, 5, 5, 31), True),
        (SignalCounts(100, 4, 4, 31), False),  # too few
        (SignalCounts(100, 20, 8, 31), False),  # above the base rate, but perhaps by chance
        (SignalCounts(100, 20, 0, 0), False),
        (SignalCounts(), False),
    ],
)
def test_a_signal_must_beat_the_base_rate_beyond_chance(counts, beats):
    assert track_record("alpha", [replay(alpha=counts)]).beats_base_rate is beats


@pytest.mark.parametrize(("missed", "shows"), [(51, True), (50, False), (36, False)])
def test_a_signal_shows_only_if_most_of_the_keps_that_it_flagged_missed(missed, shows):
    record = track_record("alpha", [replay(alpha=SignalCounts(1000, 100, missed, 240))])
    assert (record.beats_base_rate, record.shows) == (True, shows)


def test_the_bound_is_wilsons():
    assert wilson_lower_bound(12, 20) == pytest.approx(0.4573, abs=1e-3)


class TestOnPages:
    @pytest.fixture(autouse=True)
    def accepted(self, merge):
        merge("2021-05-05", kep_files())

    def shown(self, as_of):
        return [signal["name"] for signal in board_row(as_of)["signals"]]

    @pytest.mark.parametrize("path", ["/sig/node/keps/", reverse("kep", args=[100])])
    def test_a_proven_signal_comes_with_its_record(self, read, path):
        save_replays((replay(alpha=STRONG),))
        page = read(path, release="1.22", as_of="2021-05-20")
        assert "Slip risk: it is an alpha (12 of 20 such KEPs missed, against 31% of all)" in page

    def test_a_weak_one_stays_off(self):
        save_replays((replay(alpha=SignalCounts(100, 20, 7, 31)),))
        assert self.shown("2021-05-20") == []

    def test_only_releases_that_had_ended_vouch_for_it(self):
        save_replays((replay(ended="2021-05-25", alpha=STRONG),))
        assert (self.shown("2021-05-20"), self.shown("2021-05-30")) == ([], ["alpha"])

    def test_the_record_is_that_of_the_latest_checkpoint_reached(self):
        save_replays((replay(alpha=STRONG),))
        days = ("2021-05-10", "2021-05-20", "2021-06-20")
        assert [self.shown(day) for day in days] == [[], ["alpha"], []]

    def test_a_kep_that_has_left_or_whose_release_is_out_has_none(self, merge):
        save_replays(tuple(replay(checkpoint=each, alpha=STRONG) for each in Checkpoint))
        assert (self.shown("2021-07-01"), self.shown("2021-08-10")) == (["alpha"], [])
        merge("2021-06-01", kep_files(release="1.23"))
        assert self.shown("2021-07-01") == []

    def test_counts_in_another_versions_format_are_ignored(self):
        Marker.objects.create(name="backtest", value='{"version": 0}')
        assert self.shown("2021-05-20") == []

    def test_more_rows_take_no_more_queries(self, project, merge):
        def queries():
            with CaptureQueriesContext(connection) as captured:
                rows = export("keps", release="1.22", as_of="2021-05-20")["keps"]
            assert all(len(row["signals"]) == 2 for row in rows)
            return len(captured)

        save_replays((replay(alpha=STRONG, owners_silent=STRONG),))
        project.load(later_issue())
        few = queries()
        merge("2021-05-06", {f"keps/sig-node/{n}-more/kep.yaml": kep_yaml() for n in (201, 202)})
        project.load(later_issue(number=201), later_issue(number=202))
        assert queries() == few
