"""Planning a release, and sharing out its production readiness reviews."""

import pytest

from sigtrack import clock
from sigtrack.domain.entries import PlanDecision
from tests.feature import board_row, kep_files, kep_pull, tracking_issue
from tests.gitrepo import kep_yaml, prr_yaml
from tests.invented import ENHANCEMENTS, at, issue, labeled
from tests.project import SCHEDULE_1_22, enter, export, sync_git
from tests.web.people import sign_in

MID_CYCLE = "2021-06-20"
ALIASES = "aliases: {node-leads: [Tia_Lead], prod-readiness-approvers: [pria_prr, pat_prr]}"


def kep(number, release, stage, approvers="['@abe_approver']", **more):
    text = kep_yaml(release, stage, extra=f"approvers: {approvers}\n", **more)
    return {f"keps/sig-node/{number}-x/kep.yaml": text}


def plan(as_of=MID_CYCLE, **options):
    sync_git()
    return export("plan", as_of=as_of, **options)


def candidate(number, **options):
    return next(row for row in plan(**options)["candidates"] if row["number"] == number)


def decide(number, decision="accepted", release="1.23", **more):
    enter("2021-06-10", PlanDecision(kep=number, release=release, decision=decision, **more))


@pytest.fixture
def _history(project):
    project.enhancements.commit(
        "2020-01-02",
        kep(1, "1.17", "beta")
        | kep(2, "1.21", "beta")
        | kep(3, "1.20", "stable")
        | kep(4, "1.21", "alpha", status="withdrawn")
        | kep(5, "1.21", "beta", sig="storage")
        | {"OWNERS_ALIASES": ALIASES},
    )
    project.enhancements.commit("2021-05-01", kep(6, "1.22", "alpha") | kep(7, "1.22", "beta"))
    new = {"keps/sig-node/8-x/kep.yaml": "title: New\nowning-sig: sig-node\nstatus: provisional"}
    project.enhancements.commit(
        "2021-06-01", kep(7, "1.23", "beta", "[ABE_approver, tia_lead]") | new
    )


@pytest.mark.usefixtures("_history")
class TestPlan:
    def test_candidates_have_their_reasons_before_the_schedule_exists(self):
        found = plan()
        assert found["release"] == "1.23"
        assert [(x["number"], x["stage"], x["reasons"]) for x in found["candidates"]] == [
            (7, "beta", ["aimed", "slipped"]),
            (2, "stable", ["next_stage"]),
            (6, "beta", ["next_stage"]),
            (8, "alpha", ["new"]),
            (1, "stable", ["long_in_beta"]),
        ]

    def test_until_enhancements_freeze_it_plans_the_release_under_way(self):
        assert plan("2021-05-05")["release"] == "1.22"

    def test_the_load_follows_the_decisions(self):
        def load():
            return {x["login"].lower(): x["keps"] for x in plan()["approvers"]}

        assert load() == {"abe_approver": [7], "tia_lead": [7]}
        decide(2)
        decide(6, approver="tia_lead")
        decide(7, "declined", reason="No time.")
        assert load() == {"abe_approver": [2], "tia_lead": [6]}
        assert plan()["approvers"][0]["before"] == {"1.22": 1}  # KEP 7 left that release
        assert plan("2021-06-05")["size"] == 1

    def test_any_kep_can_be_added(self):
        decide(3)
        assert candidate(3)["reasons"] == ["added"]

    def test_the_tech_lead_rule_is_a_setting(self, configure, project):
        decide(2)
        assert candidate(2)["problems"] == []
        configure(file={"sigs": {"node": {"tech_leads": "node-leads"}}})
        assert candidate(2)["problems"] == ["Needs a tech lead or an assigned approver"]
        assert candidate(7)["problems"] == []
        marked = "\n- '@abe_approver' # sig-node-assigned-approver"
        project.enhancements.commit(
            "2021-06-02", kep(2, "1.21", "beta", marked) | kep(8, "1.23", "alpha", marked)
        )
        assert [candidate(n)["problems"] for n in (2, 8)] == [[], ["Needs a tech lead"]]

    def test_github_is_held_against_the_plan(self, project):
        project.load(tracking_issue(number=6))
        decide(6, "declined", "1.22", reason="No time.")
        decide(6)
        assert candidate(6, release="1.22")["problems"] == [
            "Its tracking issue is still opted in",
            "kep.yaml still aims at 1.22",
        ]
        assert (candidate(6)["problems"], candidate(6)["command"]) == (
            ["Opt it in once 1.22 is out"],
            None,
        )
        project.load(issue(1, "2020-01-01", repo=ENHANCEMENTS))
        decide(1)
        assert candidate(1)["problems"] == ["Its tracking issue is not opted in"]
        assert candidate(1)["command"] == "/milestone v1.23\n/label tracked/yes\n/stage stable"

    def test_declining_needs_a_reason(self, client, monkeypatch):
        sync_git()
        monkeypatch.setattr(clock, "now", lambda: at(MID_CYCLE))
        sign_in(client, "cleo_chair")
        reply = client.post(
            "/entries/add/plan/", {"kep": 2, "release": "1.23", "decision": "declined"}
        )
        assert (reply.status_code, "Give a reason" in reply.text) == (400, True)

    def test_several_are_changed_together_or_not_at_all(self, client, monkeypatch):
        def wranglers():
            return [x["wrangler"] for x in export("keps", release="1.22")["keps"]]

        def post(numbers):
            values = {"kep": numbers, "release": "1.22", "login": "wren_wrangler"}
            return client.post("/entries/add/wrangler/", values)

        sync_git()
        monkeypatch.setattr(clock, "now", lambda: at(MID_CYCLE))
        sign_in(client, "cleo_chair")
        assert [post(x).status_code for x in ("6, 7, 999", "6, 7, 5", "6 x")] == [404, 403, 400]
        assert wranglers() == [None, None]
        post("KEP-6, #7")
        assert wranglers() == ["wren_wrangler"] * 2


def test_with_no_keps_read_the_size_is_unknown(db):
    assert export("plan", release="1.23")["size"] is None


class TestReviews:
    @pytest.fixture(autouse=True)
    def _asked(self, project):
        given = kep(2, "1.22", "beta") | {"keps/prod-readiness/sig-node/2.yaml": prr_yaml("beta")}
        old = kep(3, "1.22", "beta") | {"keps/prod-readiness/sig-node/3.yaml": prr_yaml("alpha")}
        project.enhancements.commit("2021-05-01", given | old | {"OWNERS_ALIASES": ALIASES})
        project.enhancements.propose(50, "2021-05-02", kep_files())
        schedule = SCHEDULE_1_22
        freeze = (
            "| Begin KEP Readiness Deadline | Lead | 01:00 UTC Friday 7 May 2021 |\n| Begin Enh"
        )
        project.release.commit(
            "2021-04-02",
            {"releases/release-1.22/README.md": schedule.replace("| Begin Enh", freeze)},
        )
        project.load(tracking_issue(), kep_pull(50, labeled("2021-05-06", "approved")))
        sync_git()

    def test_each_kep_is_given_waiting_or_has_nobody(self):
        found = export("prr", "all", as_of="2021-05-05")
        assert {x["number"]: x["review"] for x in found["keps"]} == {
            2: "given",
            3: "not_asked",
            100: "waiting",
        }
        assert [(x["login"], x["keps"]) for x in found["approvers"]] == [("pria_prr", [2, 100])]
        assert [x["login"] for x in found["free_approvers"]] == ["pat_prr"]

    def test_a_review_that_is_asked_for_is_not_yet_given(self):
        asked, given = board_row("2021-05-05"), board_row("2021-05-06")
        assert (asked["status"], given["status"]) == ("waiting", "tracked")
        assert asked["next_step"] == "Ready for PRR freeze. #50 waits for pria_prr’s review."
