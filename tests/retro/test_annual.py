import pytest

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from tests.feature import kep_files
from tests.gitrepo import WITH_A_GATE, announcement, gate_page
from tests.invented import comment, event, pull, repo_file
from tests.project import SIGS_YAML, enter, export, polled, sync_git
from tests.retro.cycle import schedule_more, write_kep

DRIVER = "example-sigs/driver"


def sigs_yaml(*subprojects, groups=""):
    owners = f"https://raw.githubusercontent.com/{DRIVER}/main"
    listed = "".join(f"  - {{name: {x}, owners: ['{owners}/{x}/OWNERS']}}\n" for x in subprojects)
    text = SIGS_YAML.replace("  meetings:", f"  subprojects:\n{listed}  meetings:")
    return {"sigs.yaml": f"{text}workinggroups:\n{groups}"}


def annual(year=2021):
    sync_git()
    return export("annual", year=year)


def test_it_lists_what_shipped_and_not_what_was_planned(project):
    project.enhancements.commit("2021-05-01", kep_files(extra=WITH_A_GATE))
    assert (annual()["keps"], len(annual()["keps_unknown"])) == ([], 1)
    project.website.commit("2021-09-01", gate_page(alpha="1.22"))
    assert [(x["number"], x["release"], x["stage"]) for x in annual()["keps"]] == [
        (100, "1.22", "alpha")
    ]
    assert annual(2020)["keps"] == []


def test_a_second_alpha_in_the_year_is_listed_with_the_first(project):
    schedule_more(project)
    for day, release in (("2021-05-01", "1.22"), ("2021-09-01", "1.23"), ("2022-01-20", "1.24")):
        write_kep(project, day, release=release)
        sync_git()
        said = entries.OutcomeCorrection(kep=812, release=release, outcome="shipped", reason="So")
        enter("2022-06-01", said)
    assert [
        [(x["release"], x["again_in"], x["since"]) for x in annual(year)["keps"]]
        for year in (2021, 2022)
    ] == [[("1.22", ["1.23"], None)], [("1.24", [], "1.22")]]


def test_it_says_why_it_departs_from_an_announcement(project):
    schedule_more(project)
    write_kep(project, stage="stable", extra=WITH_A_GATE)
    write_kep(project, "2021-09-01", release="1.23", stage="stable", extra=WITH_A_GATE)
    posts = announcement("1.22", 812) | announcement("1.23", 999)
    project.website.commit("2022-01-01", posts | gate_page(beta="1.20", stable="1.23"))
    report = annual()
    assert [(x["release"], x["announced"], x["finding"]) for x in report["departures"]] == [
        ("1.22", "stable", "Missed, and landed in 1.23"),
        ("1.23", None, "Stable in 1.23"),
    ]
    assert all("WarmPools" in x["evidence"][0]["text"] for x in report["departures"])
    [gap] = report["announcement_gaps"]
    assert "999" in gap
    assert export("annual", "storage", year=2021)["departures"] == []


@pytest.mark.parametrize(("query", "year"), [("year=2021", 2021), ("as_of=2023-02-01", 2022)])
def test_its_file_is_named_for_its_year(project, client, query, year):
    response = client.get(f"/api/v1/sigs/node/annual?format=md&{query}")
    assert response["Content-Disposition"] == f'attachment; filename="node-annual-{year}.md"'


def test_pull_requests_count_in_the_year_in_which_it_happened(project):
    assert annual()["pull_requests"]["opened"] is None
    project.load(
        pull(1, "2020-12-30", event("2021-01-02", "merged")),
        pull(2, "2021-06-01", event("2021-06-03", "closed")),
        pull(3, "2021-12-30", event("2022-01-02", "merged")),
    )
    totals = annual()["pull_requests"]
    assert (totals["opened"], totals["merged"], totals["closed_unmerged"]) == (2, 1, 1)


def test_groups_are_new_retired_or_continuing_by_the_ends_of_the_year(project):
    group = "- {dir: wg-pools, name: Pools, stakeholder_sigs: [Node], leadership: {chairs: [a]}}\n"
    project.community.commit("2020-06-01", sigs_yaml("kept", "old"))
    project.community.commit("2021-03-01", sigs_yaml("kept", "brief"))
    project.community.commit("2021-09-01", sigs_yaml("kept", "fresh", groups=group))
    project.community.commit("2022-02-01", sigs_yaml("later"))
    report = annual()
    statuses = {x["name"]: x["status"] for x in report["subprojects"]}
    assert statuses == {"fresh": "new", "kept": "continuing", "old": "retired"}
    [pools] = report["working_groups"]
    assert (pools["name"], pools["status"], pools["has_too_few_owners"]) == (
        "WG Pools",
        "new",
        True,
    )
    assert {x["status"] for x in annual(2020)["subprojects"]} == {"unknown"}


def test_too_few_active_owners_is_said_only_of_a_year_that_was_read(project):
    def too_few():
        return {x["name"]: x["has_too_few_owners"] for x in annual()["subprojects"]}

    project.community.commit("2020-06-01", sigs_yaml("busy", "quiet", "unread"))
    acts = comment("2021-06-02", "al_active"), comment("2021-06-03", "bo_busy")
    project.load(
        repo_file("busy/OWNERS", "approvers: [al_active, bo_busy]") | {"repo": DRIVER},
        repo_file("quiet/OWNERS", "approvers: [al_active, gus_gone]") | {"repo": DRIVER},
        pull(1, "2021-06-01", *acts, repo=DRIVER),
    )
    assert too_few() == {"busy": False, "quiet": None, "unread": None}
    polled("2020-01-01", "2022-02-01", "all", DRIVER)
    assert too_few() == {"busy": False, "quiet": True, "unread": None}


@pytest.mark.parametrize(("year", "cause"), [("21", "is not a year"), ("2199", "has not begun")])
def test_a_bad_year_is_named(project, year, cause):
    with pytest.raises(InputError, match=cause):
        annual(year)
