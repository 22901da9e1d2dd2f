"""The reports on Kubernetes' own git history, with no GitHub data."""

import json
from datetime import date

import pytest
from django.conf import settings
from django.db import transaction
from django.test import override_settings

from sigtrack.catalog import build_report
from sigtrack.config import Config
from sigtrack.domain.times import PACIFIC, end_of_day, end_of_day_anywhere, format_instant
from sigtrack.exports.comments import freezes_of
from sigtrack.store.keps.keps import current_metadata
from tests.invented import at
from tests.project import export, numbers, sync_git
from tests.retro.agreement import disagreements
from tests.shared_data import DATA, needs_real_data

pytestmark = [
    needs_real_data,
    pytest.mark.slow,
    pytest.mark.django_db,
    pytest.mark.usefixtures("_imported"),
]


@pytest.fixture(scope="module")
def _imported(django_db_setup, django_db_blocker, tmp_path_factory):
    """One import serves the module, in a transaction that is rolled back after it."""
    config = Config.model_validate(
        dict(settings.SIGTRACK)
        | {
            "data_dir": tmp_path_factory.mktemp("real-data"),
            "enhancements_git": str(DATA / "git" / "enhancements.bundle"),
            "release_git": str(DATA / "git" / "sig-release.bundle"),
            "community_git": str(DATA / "git" / "community.bundle"),
            "website_git": str(DATA / "git" / "website.bundle"),
        }
    )
    with override_settings(SIGTRACK=config), django_db_blocker.unblock(), transaction.atomic():
        sync_git()
        yield
        transaction.set_rollback(True)


def expected(name):
    return json.loads((DATA / "expected" / f"{name}.json").read_text(encoding="utf-8"))


def instant(release, name, deadline):
    day = date.fromisoformat(deadline["date"])
    is_aoe = release == "1.35" and name not in ("cycle_start", "release")
    end = end_of_day_anywhere(day) if is_aoe else end_of_day(day, PACIFIC)
    return deadline["at"] or format_instant(end)


def test_every_deadline_is_the_expected_one():
    for release, deadlines in expected("schedules").items():
        found = export("schedule", release=release)["deadlines"]
        found = [row for row in found if row["name"] != "feature_blog_freeze"]  # none is expected
        assert {row["name"]: (row["date"], row["at"]) for row in found} == {
            name: (deadline["date"], instant(release, name, deadline))
            for name, deadline in deadlines.items()
        }, release


def test_every_exception_is_the_expected_one():
    for release, requests in expected("exceptions").items():
        found = export("retro", "all", release=release)["exceptions"]
        keys = ("name", "kep", "freeze", "status")
        assert [{key: row[key] for key in keys} for row in found] == requests, release


def test_a_kep_that_later_slipped_still_targets_its_release_at_code_freeze():
    deadlines = export("schedule", release="1.22")["deadlines"]
    freeze = next(row["at"] for row in deadlines if row["name"] == "code_freeze")
    rows = {row["number"]: row for row in export("keps", as_of=freeze)["keps"]}
    assert (rows[2712]["latest_milestone"], rows[2712]["stage"]) == ("1.22", "alpha")


def test_no_known_kep_of_1_22_gets_the_wrong_outcome():
    outcomes = {row["number"]: row["outcome"] for row in export("retro", release="1.22")["keps"]}
    shipped = (277, 1797, 1967, 2238, 2400, 2413, 2570)
    assert [number for number in shipped if outcomes.get(number) == "missed"] == []
    assert outcomes.get(1287) != "shipped"
    assert {outcomes[number] for number in (2371, 2712, 2727)} == {"missed"}
    assert "shipped" in map(outcomes.get, shipped)


def test_node_was_granted_three_exceptions_in_1_22_and_denied_four():
    found = export("retro", release="1.22")["exceptions"]
    granted = [(number, "approved") for number in (277, 2033, 2238)]
    denied = [(number, "rejected") for number in (2371, 2535, 2712, 2727)]
    assert sorted((row["kep"], row["status"]) for row in found) == granted + denied


@pytest.mark.parametrize("release", [f"1.{minor}" for minor in range(21, 36)])
def test_each_release_lists_its_keps_with_evidence(release):
    retro = export("retro", release=release)
    assert retro["keps"]
    assert all(row["evidence"] for row in retro["keps"])
    assert numbers(export("keps", release=release)["keps"]) == numbers(retro["keps"])
    assert export("burndown", release=release)["points"]


@pytest.mark.parametrize(
    ("kep", "release", "check"),
    [
        (4080, "1.28", "version_skew"),
        (4080, "1.28", "test_plan"),
        (3288, "1.32", "version_skew"),
        (3037, "1.24", "prr_questionnaire"),
    ],
)
def test_a_section_left_as_the_template_is_unmet(kep, release, check):
    row = export("kep", kep=kep, release=release, deadline="enhancements_freeze")["readiness"]
    assert {each["name"]: each["state"] for each in row["checks"]}[check] == "unmet"


def test_from_git_alone_no_kep_is_green_for_code_freeze():
    rows = export("keps", "all", release="1.35", as_of="2025-11-07T12:00:00Z")["keps"]
    assert len(rows) > 50
    assert {row["status"] for row in rows} <= {"unknown", "at_risk", "moved"}


def test_every_kep_whose_fate_in_1_22_is_on_record_gets_it():
    rows = {row["number"]: row for row in export("retro", release="1.22")["keps"]}
    assert {rows[n]["outcome"] for n in (277, 1797, 1967, 2238, 2400, 2413, 2570)} == {"shipped"}
    assert {rows[n]["outcome"] for n in (1287, 2371, 2712, 2727)} == {"missed"}
    assert (rows[2712]["exit"]["by"], rows[2712]["landed_in"]) == ("release_team", "1.23")


def test_a_kep_whose_milestones_reached_stable_is_not_stuck_in_beta():
    stuck = numbers(export("trends", release="1.35")["stuck_in_beta"])
    assert stuck
    assert {2043, 3545, 3983, 4381}.isdisjoint(stuck)
    storage = export("trends", "storage", release="1.35")["stuck_in_beta"]
    assert {x["number"]: x["beta_since"] for x in storage}[1710] == "1.27"


def test_trends_agree_with_the_retros():
    assert export("trends", "scheduling", release="1.33")["rows"][-1]["carried_over"] == 2
    assert 4412 not in numbers(export("trends", "auth", release="1.35")["stuck_in_beta"])
    assert list(disagreements(export, "scheduling", ["1.33"], [2025])) == []
    assert list(disagreements(export, "auth", [], [2025])) == []  # 4193 was stable twice


def test_few_outcomes_are_unknown_and_the_rest_are_near_what_was_announced():
    announced = (51, 53, 47, 46, 40, 37, 60, 45, 49, 45, 45, 44, 64)
    rows = [export("retro", "all", release=f"1.{minor}")["keps"] for minor in range(21, 36)]
    outcomes = [[row["outcome"] for row in release] for release in rows]
    assert sum(x.count("unknown") for x in outcomes) <= 0.15 * sum(map(len, outcomes))
    for found, total in zip(outcomes, announced, strict=False):
        assert found.count("shipped") == pytest.approx(total, rel=0.2)


@pytest.mark.parametrize(
    ("kep", "release", "stage", "outcome"),
    [
        (2238, "1.27", "stable", "missed"),  # announced a release early
        (2238, "1.28", "stable", "shipped"),
        (3458, "1.29", "stable", "missed"),  # announced twice
        (3962, "1.30", "alpha", "unknown"),  # its gate's page is wrong
        (4381, "1.34", "stable", "shipped"),
        (3751, "1.34", "stable", "shipped"),
        (4656, "1.34", "beta", "shipped"),  # kep.yaml stayed at alpha
        (1790, "1.34", "stable", "shipped"),  # the note spells the gate's name in words
        (4940, "1.34", "stable", "shipped"),  # planned as alpha, and called done afterwards
        (3136, "1.24", "stable", "shipped"),  # announced under a heading on beta APIs
        (3973, "1.35", "beta", "shipped"),
        (5004, "1.35", "beta", "unknown"),  # planned, and cited by a note on a metric
        (4412, "1.32", "alpha", "missed"),  # a side gate became beta
        (4004, "1.33", "disabled", "shipped"),  # announced as stable
        (5040, "1.33", "disabled", "shipped"),  # its milestone is under `alpha`
    ],
)
def test_a_source_that_is_wrong_does_not_decide(kep, release, stage, outcome):
    rows = {row["release"]: row for row in export("kep", kep=kep)["releases"]}
    assert (rows[release]["stage"], rows[release]["outcome"]) == (stage, outcome)


def test_no_kep_of_a_finished_release_is_given_anything_to_paste_or_to_do():
    report = build_report("keps", "all", {"release": "1.33"}, at("2026-01-01"))
    assert [row.number for row in report.keps if freezes_of(row) or row.command] == []
    shipped = [row for row in report.keps if row.status == "tracked"]
    checks = [check for row in shipped for check in row.paperwork]
    late = [x for x in checks if x.name == "latest_milestone" and x.state == "unmet"]
    assert len(late) < len(shipped) / 6
    assert {check.task for check in checks} == {None}


def test_what_was_stable_in_1_34_makes_no_try_in_1_35():
    retro = export("retro", "all", release="1.35")
    assert {3331, 3751, 4381}.isdisjoint(numbers(retro["keps"]))
    assert 3751 in [x["kep"] for x in export("retro", "storage", release="1.35")["exceptions"]]


@pytest.mark.parametrize(("release", "start"), [("1.34", "2025-05-19"), ("1.35", "2025-09-15")])
def test_nodes_candidates_hold_most_of_what_came(release, start):
    plan = export("plan", as_of=start)
    existing = {number for number, _ in current_metadata(at(start))}
    came = set(numbers(export("keps", release=release)["keps"])) & existing
    assert plan["release"] == release
    assert len(came & set(numbers(plan["candidates"]))) >= 0.8 * len(came)
    assert len(plan["candidates"]) <= 3 * len(came)


def test_an_option_graduates_after_the_gate_that_it_shares():
    plan = export("plan", release="1.35", as_of="2025-10-17")
    assert {4540, 4622} <= {n for each in plan["approvers"] for n in each["keps"]}


def test_sig_scheduling_meets_on_every_other_thursday():
    def meeting(as_of):
        report = export("meeting", "scheduling", as_of=as_of)
        return report["week"]["since"][:10], report["day"]

    assert meeting("2025-10-09") == meeting("2025-10-16") == ("2025-10-02", "2025-10-16")
    assert meeting("2025-10-23") == ("2025-10-16", "2025-10-30")
