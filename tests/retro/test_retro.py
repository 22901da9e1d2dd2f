import pytest

from tests.invented import ENHANCEMENTS, demilestoned, issue, labeled, milestoned, unlabeled
from tests.project import export, sync_git
from tests.retro.cycle import track, write_exception, write_kep, write_release_note


@pytest.fixture(autouse=True)
def _proposed(project):
    write_kep(project)


def retro(sig="node", **options):
    sync_git()
    return export("retro", sig, release="1.22", **options)


def outcome(**options):
    [row] = retro(**options)["keps"]
    assert row["evidence"]
    return row["outcome"]


def verdicts(as_of):
    return [row["status"] for row in retro(as_of=as_of)["exceptions"]]


def test_kep_yaml_alone_never_ships(project):
    write_kep(project, "2021-08-10", status="implemented")
    assert outcome() == "unknown"


def test_a_release_note_ships_it_once_the_release_is_out(project):
    write_release_note(project)
    assert (outcome(as_of="2021-08-01"), outcome()) == ("in_progress", "shipped")


@pytest.mark.parametrize("day", ["2021-08-04", "2021-09-01"])
def test_the_end_of_cycle_wipe_is_no_removal(project, day):
    write_release_note(project)
    track(project, demilestoned(day, "v1.22"), unlabeled(day, "tracked/yes"))
    assert outcome() == "shipped"


@pytest.mark.parametrize(
    "removal", [demilestoned("2021-07-10", "v1.22"), milestoned("2021-07-10", "v1.23")]
)
def test_leaving_the_milestone_in_the_cycle_is_a_miss_even_with_merged_code(project, removal):
    write_release_note(project)
    track(project, removal)
    assert (outcome(as_of="2021-07-09"), outcome()) == ("in_progress", "missed")


def test_a_kep_that_was_removed_and_put_back_ships(project):
    write_release_note(project)
    track(project, demilestoned("2021-07-10", "v1.22"), milestoned("2021-07-13", "v1.22"))
    assert (outcome(as_of="2021-07-11"), outcome()) == ("missed", "shipped")


def test_a_label_tidied_away_after_code_freeze_is_no_removal(project):
    write_release_note(project)
    track(project, unlabeled("2021-07-30", "tracked/yes"))
    assert outcome() == "shipped"


def test_keeping_the_milestone_with_no_code_merged_is_not_shipping(project):
    track(project)
    assert outcome() == "unknown"


def test_swapping_the_label_for_tracked_no_is_a_removal(project):
    track(project, unlabeled("2021-07-10", "tracked/yes"), labeled("2021-07-10", "tracked/no"))
    assert outcome() == "missed"


def test_an_issue_last_seen_before_release_day_proves_nothing(project):
    opting_in = milestoned("2021-05-02", "v1.22"), labeled("2021-05-02", "tracked/yes")
    project.load(issue(812, "2021-03-01", *opting_in, repo=ENHANCEMENTS))
    assert outcome() == "unknown"


def test_an_issue_that_never_had_the_milestone_is_a_miss_from_code_freeze(project):
    track(project, milestone="v1.21")
    assert (outcome(as_of="2021-07-08"), outcome(as_of="2021-07-09")) == ("in_progress", "missed")


def test_the_same_stage_retargeted_within_two_cycles_is_a_miss(project):
    write_kep(project, "2021-09-20", release="1.23")
    assert (outcome(as_of="2021-09-19"), outcome()) == ("unknown", "missed")


@pytest.mark.parametrize(
    ("moment", "fields"),
    [
        pytest.param("2023-02-01", {"release": "1.27"}, id="a rewrite"),
        pytest.param("2021-09-20", {"release": "1.23", "stage": "beta"}, id="the next stage"),
    ],
)
def test_a_later_edit_that_is_no_slip_changes_nothing(project, moment, fields):
    write_release_note(project)
    before = retro()["keps"]
    write_kep(project, moment, **fields)
    assert retro()["keps"] == before


def test_a_kep_withdrawn_in_the_cycle_is_a_miss(project):
    write_kep(project, "2021-06-01", status="withdrawn")
    assert outcome() == "missed"


def test_a_rejected_exception_is_a_miss(project):
    write_exception(project, "denied")
    assert outcome() == "missed"


def test_a_granted_exception_does_not_show_that_the_code_merged(project):
    write_exception(project, "approved")
    assert outcome() == "unknown"


def test_conflicting_evidence_is_unknown_and_says_so(project):
    write_release_note(project)
    track(project)
    write_exception(project, "rejected")
    [row] = retro()["keps"]
    assert (row["outcome"], row["evidence"][0]["text"]) == ("unknown", "The evidence conflicts")


def test_an_exception_counts_from_its_own_dates_and_not_from_its_commit(project):
    write_exception(project, "approved")
    days = "2021-07-09", "2021-07-10", "2021-07-12"
    assert [verdicts(day) for day in days] == [[], ["pending"], ["approved"]]


def test_an_edited_verdict_leaves_earlier_reports_alone(project):
    write_exception(project, "approved", "2021-07-13")
    write_exception(project, "rejected", "2021-07-20")
    assert (verdicts("2021-07-15"), verdicts("2021-07-20")) == (["approved"], ["rejected"])


def test_a_deleted_exception_stays_in_earlier_dates(project):
    write_exception(project, "approved", "2021-07-13")
    project.release.commit(
        "2021-07-20", {"releases/release-1.22/exceptions.yaml": "codeFreeze: []"}
    )
    assert [verdicts(day) for day in ("2021-07-15", "2021-07-21")] == [["approved"], []]


def test_an_exception_whose_kep_was_corrected_is_not_listed_twice(project):
    write_exception(project, "approved", "2021-07-13", kep=821)
    write_exception(project, "approved", "2021-07-20")
    report = retro(as_of="2021-07-15")
    assert len(report["exceptions"] + report["unattributed_exceptions"]) == 1


def test_an_exception_belongs_to_the_sig_of_its_kep(project):
    write_exception(project, "approved")
    assert [(row["kep"], row["freeze"]) for row in retro()["exceptions"]] == [(812, "code")]
    assert retro("storage")["exceptions"] == []
    assert retro()["exceptions_gap"] is None


def test_an_exception_for_an_unknown_kep_is_shown_apart(project):
    write_exception(project, "approved", kep=7)
    report = retro()
    assert (report["exceptions"], report["unattributed_exceptions"][0]["kep"]) == ([], 7)


def test_a_missing_or_early_file_means_not_recorded(project):
    assert "no record" in retro()["exceptions_gap"]
    write_exception(project, "approved", "2021-06-01", requested="2021-05-15")
    assert "before code freeze" in retro()["exceptions_gap"]
