import pytest

from tests.gitrepo import kep_yaml
from tests.invented import demilestoned, unlabeled
from tests.project import export, numbers, sync_git
from tests.retro.cycle import KEP_PATH, track, write_kep


def keps(sig="node", release="1.22", **options):
    sync_git()
    return export("keps", sig, release=release, **options)["keps"]


def test_a_kep_is_listed_from_the_moment_its_file_aims_at_the_release(project):
    write_kep(project)
    assert keps(as_of="2021-04-30") == []
    [row] = keps(as_of="2021-05-01")
    assert (row["number"], row["title"], row["sig"]) == (812, "An invented feature", "node")
    assert (row["stage"], row["latest_milestone"]) == ("alpha", "1.22")


def test_a_rewritten_file_leaves_the_kep_in_its_old_release_at_its_old_stage(project):
    write_kep(project)
    write_kep(project, "2023-02-01", release="1.27", stage="beta")
    assert [(row["stage"], row["latest_milestone"]) for row in keps()] == [("alpha", "1.27")]
    assert keps(as_of="2021-07-09")[0]["latest_milestone"] == "1.22"


def test_a_plan_dropped_before_the_cycle_does_not_count(project):
    write_kep(project, "2021-01-01")
    write_kep(project, "2021-03-01", release="1.23")
    assert keps() == []


def test_a_forecast_for_a_later_stage_does_not_count(project):
    write_kep(project, "2021-01-01", release="1.21", extra="  beta: v1.22\n")
    assert keps() == []


@pytest.mark.parametrize(
    ("release", "label", "listed"),
    [
        ("1.22", "tracked/yes", [812]),
        ("1.22", "lead-opted-in", []),
        ("1.26", "tracked/yes", []),
        ("1.26", "lead-opted-in", [812]),
    ],
)
def test_an_issue_needs_the_milestone_and_the_label_of_its_time(project, release, label, listed):
    track(project, label=label, milestone=f"v{release}")
    assert numbers(keps(release=release)) == listed


def test_a_kep_stays_listed_after_the_end_of_cycle_wipe(project):
    track(project, demilestoned("2021-08-10", "v1.22"), unlabeled("2021-08-10", "tracked/yes"))
    assert numbers(keps()) == [812]


def test_a_later_move_to_another_sig_leaves_the_release_with_its_first_owner(project):
    write_kep(project)
    moved = {KEP_PATH: None, KEP_PATH.replace("node", "storage"): kep_yaml(sig="storage")}
    project.enhancements.commit("2022-01-01", moved)
    assert (numbers(keps()), keps("storage"), numbers(keps("all"))) == ([812], [], [812])
