"""What it takes to have shipped at a stage, and what cannot be missed."""

import json

import pytest

from sigtrack.domain.entries import OutcomeCorrection
from tests.feature import FOLDER, kep_files, tracking_issue
from tests.gitrepo import WITH_A_GATE, announcement, gate_page, schedule_md
from tests.invented import demilestoned, labeled, milestoned
from tests.project import enter, export, sync_git

LINK = "https://www.kubernetes.dev/resources/keps/100/"
WITH_A_SIDE_GATE = f"{WITH_A_GATE}- name: PoolTimeouts\n"
LATER = "2022-01-01"


@pytest.fixture(autouse=True)
def _next_release(project):
    schedule = schedule_md("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07", "1.23")
    project.release.commit("2021-08-15", {"releases/release-1.23/README.md": schedule})


def plan(project, stage, latest="1.22", gates=WITH_A_GATE, moment="2021-05-01", **milestones):
    written = ", ".join(f"{x}: v{release}" for x, release in milestones.items())
    text = (
        f"title: Warm pools\nowning-sig: sig-node\nstatus: implementable\nstage: {stage}\n"
        f"latest-milestone: v{latest}\nmilestone: {{{written}}}\n{gates}"
    )
    project.enhancements.commit(moment, kep_files() | {f"{FOLDER}/kep.yaml": text})


def note(project, text, link="", kind="feature"):
    said = {"text": text, "pr_number": 7, "kinds": [kind], "documentation": link}
    path = "releases/release-1.22/release-notes/release-notes-draft.json"
    project.release.commit("2021-08-16", {path: json.dumps({"7": said})})


def outcomes():
    sync_git()
    found = {x["release"]: (x["stage"], x["outcome"]) for x in export("kep", kep=100)["releases"]}
    for release in ("1.22", "1.23"):
        rows = [x for x in export("retro", release=release)["keps"] if x["number"] == 100]
        assert next(((x["stage"], x["outcome"]) for x in rows), None) == found.get(release)
        if rows and rows[0]["outcome"] == "missed":  # PRR takes a shorter way to the same verdict
            assert 100 not in [x["number"] for x in export("prr", release=release)["keps"]]
    return {release: found[release] for release in ("1.22", "1.23") if release in found}


@pytest.mark.parametrize("stage", ["alpha", "beta", "stable"])
def test_a_plan_and_a_note_that_only_cites_the_kep_prove_no_stage(project, stage):
    plan(project, stage, **{stage: "1.22"})
    note(project, "Added a label to the pools' counter.", LINK)
    assert outcomes() == {"1.22": (stage, "unknown")}


@pytest.mark.parametrize(
    ("stage", "text"),
    [
        ("alpha", "Pods can wait in a pool if `WarmPools` is enabled."),
        ("beta", "`WarmPools` is now enabled by default."),
        ("beta", "The `WarmPools` feature was beta and enabled by default."),
    ],
)
def test_a_note_can_show_the_planned_stage_by_its_gate(project, stage, text):
    plan(project, stage, **{stage: "1.22"})
    note(project, text)
    assert outcomes() == {"1.22": (stage, "shipped")}


def test_a_second_beta_ships_with_its_work(project):
    plan(project, "beta", beta="1.21")
    project.website.commit(LATER, gate_page(beta="1.21"))
    assert outcomes() == {"1.22": ("beta", "unknown")}
    note(project, "Added a label to the pools' counter.", LINK)
    assert outcomes() == {"1.22": ("beta", "shipped")}


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("kubeadm: Graduated the `NodePools` feature gate to beta.", LINK),
        ("Promoted `WarmPools` to beta.", "https://kep.k8s.io/999"),
        ("Moved warm pools from alpha to Beta.", "https://kep.k8s.io/999"),
        ("Warm node pools are now in beta.", ""),
        ("Promoted waiting pods to beta. The `WarmPools` gate is on.", ""),
    ],
)
@pytest.mark.parametrize("latest", ["1.20", "1.22"])
def test_a_promotion_counts_however_stale_kep_yaml_is(project, text, link, latest):
    plan(project, "alpha", latest, alpha="1.20")
    note(project, text, link, kind="cleanup")
    assert outcomes() == {"1.22": ("beta", "shipped")}


@pytest.mark.parametrize(
    "text",
    [
        "Promoted the `warm_pool_size` and `warm_pool_age` metrics to BETA.",
        "Added a flag. Once `WarmPools` graduates to beta, it goes away.",
        "Fixed a race, which delayed the graduation of `WarmPools` to beta.",
        "Documented that `WarmPools` graduated to beta in v1.21.",
        "Moved `WarmPools` back to alpha from beta.",
    ],
)
def test_other_talk_of_a_stage_is_no_promotion(project, text):
    plan(project, "alpha", "1.20", alpha="1.20")
    note(project, text, LINK)
    assert outcomes() == {}


class TestSideGates:
    def test_one_that_moves_makes_no_attempt(self, project):
        plan(project, "alpha", "1.23", WITH_A_SIDE_GATE, "2021-08-25", alpha="1.23")
        pages = gate_page(alpha="1.23") | gate_page("PoolTimeouts", beta="1.22")
        project.website.commit(LATER, pages)
        assert outcomes() == {"1.23": ("alpha", "shipped")}

    @pytest.mark.parametrize(
        ("main", "side", "outcome"),
        [
            ({"beta": "1.20", "stable": "1.22"}, {"beta": "1.22"}, "shipped"),
            ({"beta": "1.20"}, {"beta": "1.21", "stable": "1.22"}, "missed"),
        ],
    )
    def test_the_main_gate_decides_though_another_kep_builds_on_it(
        self, project, main, side, outcome
    ):
        plan(project, "stable", gates=WITH_A_SIDE_GATE, beta="1.20", stable="1.22")
        builder = f"title: Other\nowning-sig: sig-storage\n{WITH_A_GATE}"
        project.enhancements.commit("2021-05-02", {"keps/sig-storage/200-other/kep.yaml": builder})
        project.website.commit(LATER, gate_page(**main) | gate_page("PoolTimeouts", **side))
        assert outcomes() == {"1.22": ("stable", outcome)}

    def test_its_promotion_is_not_the_keps(self, project):
        plan(project, "beta", "1.20", WITH_A_SIDE_GATE, beta="1.20")
        project.website.commit("2021-06-01", gate_page(beta="1.20"))
        project.release.commit(
            "2021-08-15T13:00",
            {
                "releases/release-1.21/README.md": schedule_md(
                    "2021-01-11", "2021-02-09", "2021-03-09", "2021-04-08", "1.21"
                )
            },
        )
        note(project, "Promoted `PoolTimeouts` to GA.", LINK)
        assert outcomes() == {}


class TestAfterStable:
    @pytest.fixture(autouse=True, params=["gate", "note", "announcement", "editor"])
    def _stable(self, request, project):
        plan(project, "stable", beta="1.20", stable="1.22")
        if request.param == "gate":
            project.website.commit(LATER, gate_page(beta="1.20", stable="1.22"))
        elif request.param == "note":
            note(project, "Promoted `WarmPools` to GA.")
        elif request.param == "announcement":
            project.website.commit("2021-08-05", announcement("1.22", 100))
        else:
            said = OutcomeCorrection(kep=100, release="1.22", outcome="shipped", reason="Seen.")
            enter("2021-08-05", said)

    @pytest.mark.parametrize("stage", ["beta", "stable"])
    def test_a_later_milestone_is_no_second_try(self, project, stage):
        plan(project, stage, "1.23", moment="2021-09-01", beta="1.20", stable="1.22")
        assert outcomes() == {"1.22": ("stable", "shipped")}

    def test_a_refused_exception_is_listed_and_is_no_miss(self, project):
        refused = "codeFreeze:\n- {name: Tidying, issue: 100, status: rejected}\n"
        project.release.commit("2021-11-20", {"releases/release-1.23/exceptions.yaml": refused})
        assert outcomes() == {"1.22": ("stable", "shipped")}
        assert [x["kep"] for x in export("retro", release="1.23")["exceptions"]] == [100]

    def test_follow_up_work_can_leave_a_release_without_missing_stable(self, project):
        joined = milestoned("2021-09-01", "v1.23"), labeled("2021-09-01", "tracked/yes")
        project.load(tracking_issue(*joined, demilestoned("2021-11-18", "v1.23")))
        assert outcomes() == {"1.22": ("stable", "shipped"), "1.23": ("stable", "unknown")}
        assert export("keps", release="1.23")["keps"][0]["status"] == "moved"


@pytest.mark.parametrize("stage", ["disabled", "removed"])
@pytest.mark.parametrize("key", ["alpha", "stable", "removed"])
def test_a_last_stage_is_read_as_it_is_written(project, stage, key):
    plan(project, stage, **{stage if key == "removed" else key: "1.22"})
    project.website.commit(LATER, gate_page(alpha="1.22") | announcement("1.22", 100))
    assert outcomes() == {"1.22": (stage, "shipped")}


def test_an_announcement_may_link_the_contributor_site(project):
    plan(project, "stable", stable="1.22")
    [(path, text)] = announcement("1.22", 100).items()
    project.website.commit(LATER, {path: text.replace("https://kep.k8s.io/100", LINK)})
    assert outcomes() == {"1.22": ("stable", "shipped")}
