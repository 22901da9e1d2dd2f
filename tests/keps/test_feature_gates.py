"""Feature gates and announcements: in outcomes, at code freeze, and beside kep.yaml."""

import json

import pytest

from sigtrack import clock
from sigtrack.domain.entries import SoftFreeze
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.store import models
from sigtrack.sync import archives
from tests.feature import FOLDER, board_row, code_pull, kep_files, states, tracking_issue
from tests.gitrepo import WITH_A_GATE, announcement, gate_list, gate_page, kep_yaml, schedule_md
from tests.invented import event, repo_file
from tests.project import enter, export, sync_git

AFTER = "2021-09-01"
PATCHES = """\
schedules:
- release: "1.22"
  next: {release: 1.22.2, cherryPickDeadline: "2021-09-10", targetDate: "2021-09-15"}
upcoming_releases:
- {cherryPickDeadline: "2021-10-22", targetDate: "2021-10-27"}
"""


@pytest.fixture(autouse=True)
def _beta_planned(project):
    project.enhancements.commit("2021-05-01", kep_files("beta", extra=WITH_A_GATE))


def row(**options):
    sync_git()
    [found] = export("retro", release="1.22", **options)["keps"]
    return found


def seen(moment, **releases):
    return repo_file(GATE_LIST_PATH, gate_list(**releases)) | {"seen_at": f"{moment}T12:00:00Z"}


def listing_one_pull():
    issue = tracking_issue(code=[1])
    return issue | {"body": issue["body"].replace("Alpha", "Beta")}


class TestOutcomes:
    @pytest.mark.parametrize(
        ("gate", "stage", "outcome"),
        [
            ({"alpha": "1.20", "beta": "1.22"}, "beta", "shipped"),
            ({"alpha": "1.20"}, "beta", "missed"),
            ({"beta": "1.20", "stable": "1.22"}, "stable", "shipped"),
            ({"beta": "1.21"}, "beta", "unknown"),  # a second beta changes no gate
        ],
    )
    def test_the_gate_tells(self, project, gate, stage, outcome):
        project.website.commit(AFTER, gate_page(**gate))
        assert (row()["stage"], row()["outcome"]) == (stage, outcome)

    def test_a_fact_counts_from_release_day(self, project):
        project.website.commit(AFTER, gate_page(beta="1.22"))
        days = ("2021-08-03", "2021-08-06")
        assert [row(as_of=day)["outcome"] for day in days] == ["in_progress", "shipped"]

    def test_a_website_that_ends_before_the_release_says_nothing(self, project):
        project.website.commit("2021-07-01", gate_page(alpha="1.20"))
        assert row()["outcome"] == "unknown"

    def test_the_codes_list_outranks_a_page(self, project):
        project.website.commit(AFTER, gate_page(beta="1.22"))
        project.load(seen(AFTER, Alpha="1.21"))
        assert row()["outcome"] == "missed"

    def test_a_verdict_names_the_evidence_that_it_outweighed(self, project, read):
        project.enhancements.commit("2021-05-02", kep_files("stable", extra=WITH_A_GATE))
        project.enhancements.commit(AFTER, kep_files("stable", release="1.23", extra=WITH_A_GATE))
        project.website.commit(AFTER, gate_page(beta="1.20") | announcement("1.22", 100))
        assert row()["outcome"] == "missed"
        page = read("/sig/node/retro/", release="1.22")
        assert "The evidence conflicts: The announcement lists it as stable" in page

    @pytest.mark.parametrize(
        ("text", "kind", "outcome"),
        [
            ("Fixed a leak in the beta `WarmPools` feature.", "bug", "unknown"),
            ("Promoted `WarmPools` to beta.", "cleanup", "shipped"),
        ],
    )
    def test_a_bug_fix_is_no_graduation_and_a_promotion_is(self, project, text, kind, outcome):
        note = {"text": text, "pr_number": 7, "kinds": [kind], "documentation": "kep.k8s.io/100"}
        path = "releases/release-1.22/release-notes/release-notes-draft.json"
        project.release.commit("2021-07-20", {path: json.dumps({"7": note})})
        assert row()["outcome"] == outcome

    @pytest.mark.parametrize(
        "text", ["Graduated `WarmPools` to beta.", "A timeout, if `WarmPools`."]
    )
    def test_a_note_that_does_not_say_so_makes_nothing_stable(self, project, text):
        project.enhancements.commit("2021-05-02", kep_files("stable", extra=WITH_A_GATE))
        note = {"text": text, "pr_number": 7, "kinds": ["feature"]}
        path = "releases/release-1.22/release-notes/release-notes-draft.json"
        project.release.commit("2021-07-20", {path: json.dumps({"7": note})})
        assert row()["outcome"] == ("missed" if "beta" in text else "unknown")

    def test_a_gate_is_found_under_a_name_that_is_one_letter_off(self, project):
        misspelt = WITH_A_GATE.replace("WarmPools", "WarmPool")
        files = {"keps/sig-node/200-other/kep.yaml": kep_yaml(stage="beta", extra=misspelt)}
        project.enhancements.commit("2021-05-02", files | {f"{FOLDER}/kep.yaml": None})
        project.website.commit(AFTER, gate_page(beta="1.22"))
        sync_git()
        found = export("kep", kep=200)["releases"][0]
        assert found["evidence"][0]["text"] == "The gate WarmPools became beta in 1.22"

    def test_it_lands_where_its_gate_did_and_the_retro_counts_the_slip(self, project):
        later = schedule_md("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07", "1.23")
        project.release.commit("2021-08-15", {"releases/release-1.23/README.md": later})
        project.website.commit("2022-01-01", gate_page(alpha="1.20", beta="1.23"))
        assert row()["landed_in"] == "1.23"
        findings = export("retro", release="1.23")["findings"]
        assert [x["name"] for x in findings] == ["landed_after_a_slip", "carried_over"]
        arrivals = export("kep", kep=100)["version_skew"]["kubelets"]
        assert [(x["stage"], x["since"]) for x in arrivals] == [("alpha", "1.20"), ("beta", "1.23")]


class TestCodeFreeze:
    def check(self, as_of):
        sync_git()
        return states(board_row(as_of, deadline="code_freeze"))["gate_stage"]

    def test_it_goes_by_the_list_as_it_was_seen(self, project):
        merged = code_pull(1, event("2021-06-10", "merged"))
        lists = seen("2021-06-01", Alpha="1.21"), seen("2021-07-01", Alpha="1.21", Beta="1.22")
        project.load(listing_one_pull(), merged, *lists)
        assert [self.check(day) for day in ("2021-06-30", "2021-07-02")] == ["unmet", "met"]
        assert "move the gate WarmPools to beta" in board_row("2021-06-30")["next_step"]

    def test_an_open_pull_request_that_changes_the_list_may_move_it(self, project):
        pull = code_pull(1, files=[GATE_LIST_PATH])
        project.load(listing_one_pull(), pull, seen("2021-06-01", Alpha="1.21"))
        assert self.check("2021-06-30") == "unknown"

    def test_a_gate_that_options_only_pass_through_is_not_judged(self, project):
        gate = WITH_A_GATE.replace("WarmPools", "PoolPolicyAlphaOptions")
        project.enhancements.commit("2021-05-02", kep_files("beta", extra=gate))
        project.load(seen("2021-06-01", Alpha="1.21"))
        assert self.check("2021-06-30") == "not_applicable"

    def test_every_change_of_the_list_is_in_a_backup(self, project, tmp_path):
        project.load(
            *(
                seen(day, Alpha=at)
                for day, at in (
                    ("2021-06-01", "1.20"),
                    ("2021-06-02", "1.20"),
                    ("2021-06-03", "1.21"),
                )
            )
        )
        before = list(models.GateList.objects.values_list("seen_at", "text"))
        archives.dump(backup := tmp_path / "backup.jsonl", clock.now())
        models.GateList.objects.all().delete()
        archives.load(backup, clock.now())
        assert len(before) == 2
        assert list(models.GateList.objects.values_list("seen_at", "text")) == before


def test_each_disagreement_has_the_line_to_change(project):
    project.website.commit(AFTER, gate_page(alpha="1.18", beta="1.20", stable="1.21"))
    sync_git()
    assert [(x["line"], x["change_to"]) for x in export("gates")["mismatches"]] == [
        ("", 'alpha: "v1.18"'),
        ('beta: "v1.22"', 'beta: "v1.20"'),
        ("", 'stable: "v1.21"'),
        ("stage: beta", "stage: stable"),
    ]
    assert export("gates", "storage")["mismatches"] == []


def test_with_no_gate_read_nothing_is_said_to_agree(project):
    sync_git()
    assert export("gates")["compared"] is None


def test_each_branch_has_its_next_patch_deadline_until_the_schedule_runs_out(project, client):
    project.website.commit(AFTER, {"data/releases/schedule.yaml": PATCHES})
    sync_git()
    days = ("2021-09-10", "2021-09-12", "2021-11-01")
    found = [export("queues", as_of=day)["cherry_picks"]["deadlines"] for day in days]
    assert [each["release-1.22"] for each in found] == ["2021-09-10", "2021-10-22", None]
    feed = client.get("/sig/node/deadlines.ics", {"as_of": AFTER}).text
    assert "SUMMARY:1.22.2 cherry-pick deadline" in feed


def test_a_sigs_soft_freeze_does_not_judge_another_sigs_kep(project):
    theirs = kep_yaml(sig="storage", extra="participating-sigs: [sig-node]\n")
    project.enhancements.commit("2021-05-02", {f"{FOLDER.replace('100', '200')}/kep.yaml": theirs})
    sync_git()
    enter("2021-05-03", SoftFreeze(sig="node", release="1.22", day="2021-06-20"))
    report = export("keps", as_of="2021-06-01")
    judged_by = [x["deadline"] for x in (*report["keps"], *report["participating"])]
    assert judged_by == ["soft_freeze", "code_freeze"]
