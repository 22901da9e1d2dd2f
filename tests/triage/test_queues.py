"""Whose turn it is, the queues, and the people."""

import gzip
import json
from datetime import timedelta

import pytest

from sigtrack.config import ConfigFile
from sigtrack.domain.entries import Move, Snooze
from sigtrack.domain.prow import likely_release_branch
from sigtrack.domain.statistics import Duration, percentile
from tests.feature import code_pull
from tests.invented import CODE, assigned, comment, event, issue, labeled, pull, repo_file, review
from tests.project import enter, export, numbers
from tests.shared_data import DATA, needs_real_data

NOW = "2021-07-01"
OWNERS = (
    repo_file("OWNERS_ALIASES", "aliases: {sig-node-reviewers: [bea_busy, ida_idle, gus_gone]}"),
    repo_file(
        "pkg/kubelet/OWNERS",
        "approvers: [sig-node-approvers, kub_approver]\nreviewers: [sig-node-reviewers]\n"
        "emeritus_approvers: [emma_emeritus]",
    ),
    repo_file("pkg/volume/OWNERS", "approvers: [sig-storage-approvers]"),
)


def queue(key, as_of=NOW):
    rows = next(q["rows"] for q in export("queues", as_of=as_of)["queues"] if q["key"] == key)
    return {row["number"]: row["reason"] for row in rows}


def triaged(as_of=NOW, **options):
    return export("triage", as_of=as_of, **options)["pull_requests"]


def test_neither_a_robot_nor_the_authors_ping_resets_the_reviewers_wait(project):
    story = [
        assigned("2021-06-02", "bea_busy"),
        comment("2021-06-05", "bea_busy"),
        comment("2021-06-20", "ana_author", "Ping"),
        comment("2021-06-25", "k8s-triage-robot"),
        comment("2021-06-26", "helper[bot]"),
        event("2021-06-27", "cross_referenced", "ida_idle", source=f"{CODE}#9"),
    ]
    project.load(pull(1, "2021-06-01", *story))
    [row] = triaged()
    days = [row[key][:10] for key in ("waiting_since", "others_active_at", "author_active_at")]
    assert (row["turn"], days) == ("bea_busy", ["2021-06-05", "2021-06-05", "2021-06-20"])


def test_the_turn_passes_to_the_author_when_a_rebase_is_needed(project):
    project.load(
        pull(1, "2021-06-01", labeled("2021-06-10", "needs-rebase"), labeled("2021-06-15", "x"))
    )
    [row] = triaged()
    assert (row["turn"], row["waiting_since"][:10], row["next_step"]) == (
        "ana_author",
        "2021-06-10",
        "Rebase it",
    )


def test_what_really_waits_on_another_sig_is_set_apart(project):
    both = {"files": ["pkg/kubelet/a.go", "pkg/volume/b.go"], "labels": ["lgtm", "needs-triage"]}
    notice = "[APPROVALNOTIFIER]\n- ~~[pkg/kubelet/OWNERS](u)~~\n- **[pkg/volume/OWNERS](u)**"
    project.load(
        *OWNERS,
        code_pull(1, **both),
        code_pull(2, comment("2021-06-03", "kub_approver", "/approve"), **both),
        code_pull(3, comment("2021-06-03", "k8s-ci-robot", notice), files=[], labels=["lgtm"]),
        code_pull(4, files=[], labels=["lgtm"]),
        code_pull(5, labels=["lgtm", "needs-rebase"]),
    )
    assert sorted(queue("needs-approval")) == [1, 4]
    assert queue("other-sig") == {
        2: "Needs approval from sig/storage for pkg/volume. Not triaged",
        3: "Needs approval from sig/storage for pkg/volume",
    }


def test_pull_requests_that_only_look_covered_are_found(project):
    def held_by(number, *logins):
        return code_pull(number, *(assigned("2021-06-02", login) for login in logins))

    project.load(
        *OWNERS,
        held_by(1, "gus_gone"),
        held_by(2, "emma_emeritus"),
        held_by(3, "gus_gone", "bea_busy"),
        held_by(4, "ana_author"),
        code_pull(
            5,
            review("2021-06-20", "bea_busy"),
            comment("2021-06-20", "emma_emeritus"),
            review("2021-06-21", "ana_author"),
        ),
        code_pull(6, assigned("2021-06-30", "new_comer")),
    )
    assert {number: why.partition(".")[0] for number, why in queue("unattended").items()} == {
        1: "gus_gone has been inactive for 60 d",
        2: "emma_emeritus is emeritus",
    }
    assert sorted(queue("unassigned")) == [4]
    assert list(queue("reviewed-unassigned")) == [5]


def test_time_that_was_not_read_makes_nobody_inactive(project):
    said = review("2021-03-01", "bea_busy")
    project.load(pull(1, "2021-02-01", assigned("2021-02-02", "bea_busy"), said))
    assert queue("unattended") == {}
    project.load(pull(2, NOW))
    assert queue("unattended")[1].startswith("bea_busy has been inactive for 60 d")


def test_without_timelines_nobody_is_called_inactive(project):
    project.load(pull(1, "2021-06-01", assignees=["gus_gone"]))
    assert queue("unattended") == {}


def test_rot_is_foretold_with_its_date(project):
    project.load(
        pull(1, "2021-04-10"),
        pull(2, "2021-01-01", labeled("2021-06-05", "lifecycle/stale")),
        issue(3, "2021-01-01", labeled("2021-06-03", "lifecycle/rotten")),
        issue(4, "2021-01-01", labels=["sig/node", "triage/accepted"]),
        pull(5, "2021-05-10"),
    )
    assert list(queue("rotting").items()) == [
        (3, "Is closed on 3 Jul 2021"),
        (2, "Goes rotten on 5 Jul 2021"),
        (1, "Goes stale on 9 Jul 2021"),
    ]


def test_an_accepted_issue_goes_back_to_triage_and_an_important_one_is_never_closed(project):
    def idle(number, since, *labels):
        return issue(number, since, labels=["sig/node", *labels])

    accepted = "triage/accepted"
    project.load(
        idle(1, "2021-06-05", accepted, "priority/critical-urgent"),
        idle(2, "2021-04-08", accepted, "priority/important-soon"),
        idle(3, "2020-07-09", accepted, "priority/backlog"),
        idle(4, "2020-07-09", accepted, "help wanted"),
        idle(5, "2020-07-09", accepted, "lifecycle/frozen"),
        idle(6, "2021-06-05", "lifecycle/rotten", "priority/important-longterm"),
    )
    assert queue("rotting") == {
        1: "Loses triage/accepted on 5 Jul 2021",
        2: "Loses triage/accepted on 7 Jul 2021",
        3: "Loses triage/accepted on 9 Jul 2021",
    }


def test_a_mention_elsewhere_does_not_put_off_rot(project):
    mention = event("2021-06-01", "cross_referenced", "ida_idle", source=f"{CODE}#9")
    project.load(pull(1, "2021-04-10", mention, labeled("2021-07-09", "lifecycle/stale")))
    assert queue("rotting") == {1: "Goes stale on 9 Jul 2021"}


def test_only_what_the_robot_closed_counts_as_rotted(project):
    def closed_by(number, login):
        close = comment("2021-06-20", login, "/close"), event("2021-06-20", "closed")
        return pull(number, "2021-01-01", *close, labels=["sig/node", "lifecycle/rotten"])

    project.load(closed_by(1, "k8s-triage-robot"), closed_by(2, "bea_busy"))
    assert list(queue("rotted")) == [1]


def test_cherry_picks_are_grouped_by_their_parent(project):
    merged = event("2021-06-20", "merged")
    project.load(
        code_pull(1, merged, title="Fix the leak"),
        code_pull(2, title="Automated cherry pick of #1: Fix #77", base="release-1.21"),
        code_pull(3, merged, head="cherry-pick-1-to-release-1.20", base="release-1.20"),
        code_pull(4, base="release-1.21"),
    )
    picks = export("queues", as_of=NOW)["cherry_picks"]
    assert picks["branches"] == ["release-1.21", "release-1.20"]
    assert [(f["title"], [p and p["number"] for p in f["picks"]]) for f in picks["fixes"]] == [
        ("Fix the leak", [2, 3]),
        ("Invented change 4", [4, None]),
    ]


def test_a_cherry_pick_with_no_known_base_is_found_by_its_marks(project):
    unapproved = ["do-not-merge/cherry-pick-not-approved"]
    project.load(
        code_pull(2, title="Automated cherry pick of #1: Fix", base=None, milestone="v1.21"),
        code_pull(3, title="[release-1.20] Cherry pick of #1", base=None),
        code_pull(4, title="Bump Go", base=None, labels=unapproved),
        code_pull(5, title="Explain how to cherry pick", base=None, milestone="v1.21"),
        code_pull(6, title="Cherry pick of #1 to the wrong branch", base="master"),
    )
    fixes = export("queues", as_of=NOW)["cherry_picks"]["fixes"]
    assert sorted([(p["number"], p["cherry_pick_to"]) for p in f["picks"] if p] for f in fixes) == [
        [(2, "release-1.21"), (3, "release-1.20")],
        [(4, "unknown branch")],
    ]
    assert sorted(numbers(triaged(q="is:cherry-pick"))) == [2, 3, 4]


def test_a_saved_filter_becomes_a_queue(project, configure):
    configure(
        file=ConfigFile.model_validate({"sigs": {"node": {"queues": {"Old": "waiting:>14d"}}}})
    )
    project.load(pull(1, "2021-06-01"), pull(2, "2021-06-25"))
    assert (list(queue("saved-1")), numbers(triaged(q="-waiting:>14d"))) == ([1], [2])


def test_a_move_or_a_snooze_holds_until_the_item_changes(project):
    project.load(pull(1, "2021-06-01", comment("2021-06-20", "ana_author")), pull(2, "2021-06-01"))
    enter("2021-06-10", Move(repo=CODE, number=1, lane="waiting_on_author"))
    enter("2021-06-10", Snooze(repo=CODE, number=2, until="2021-06-17"))
    days = ("2021-06-09", "2021-06-16", "2021-06-21")
    assert [triaged(day, q="#1")[0]["lane"] for day in days] == [
        "waiting_on_reviewer",
        "waiting_on_author",
        "waiting_on_reviewer",
    ]
    assert [list(queue("snoozed", day)) for day in days] == [[], [2], []]
    assert sorted(queue("unassigned", "2021-06-16")) == []


@pytest.fixture
def reviewed(project):
    def on(number, size, days_to_answer):
        answer = [comment(f"2021-06-{2 + days_to_answer:02}", "bea_busy")] if days_to_answer else []
        return code_pull(
            number, assigned("2021-06-02", "bea_busy"), *answer, labels=[f"size/{size}"]
        )

    kubelet = {"files": ["pkg/kubelet/a.go"]}
    spoke = comment("2021-06-28", "ida_idle")
    project.load(
        *OWNERS, on(1, "XS", 1), on(2, "XL", 3), on(3, "M", None), code_pull(4, spoke, **kubelet)
    )


def test_load_is_weighted_and_the_least_loaded_active_owner_is_suggested(reviewed):
    report = export("reviewers", as_of=NOW)
    assert [(r["login"], r["load"], r["inactive"]) for r in report["reviewers"]] == [
        ("ida_idle", 0, False),
        ("bea_busy", 5.25, False),
        ("gus_gone", 0, True),
    ]
    assert report["reviewers"][1]["first_response"] == {"days": 3, "at_least": False}
    assert [(r["number"], r["command"]) for r in report["need_a_reviewer"]] == [
        (4, "/assign @ida_idle")
    ]


def test_a_persons_page_has_what_waits_on_them(reviewed):
    theirs = export("person", person="BEA_busy", as_of=NOW)
    assert (numbers(theirs["to_review"]), numbers(theirs["gone_silent"])) == ([1, 2], [3])
    assert numbers(export("person", person="ana_author", as_of=NOW)["waiting_on_others"]) == [
        1,
        2,
        3,
        4,
    ]


def test_each_figure_across_sigs_is_the_length_of_its_list(project):
    project.load(pull(1, "2021-06-25"), pull(2, "2021-05-01", draft=True), pull(3, "2019-05-01"))
    [row] = export("sigs", as_of=NOW)["sigs"]
    assert [cell["count"] for cell in row["ages"]] == [1, 1, 0, 1]
    for cell in (*row["lanes"], *row["ages"]):
        assert len(triaged(q=cell["filter"])) == cell["count"]


def test_a_percentile_counts_those_who_still_wait():
    def waits(over, running):
        return [Duration(timedelta(d), d in over) for d in (*over, *running)]

    assert percentile(waits([1, 2, 9], [20, 30]), 50).days == 9
    assert percentile(waits([1], [20, 30]), 50).at_least
    assert percentile([], 50) is None


@needs_real_data
def test_real_pull_requests_keep_their_release_branch_when_the_base_is_withheld():
    with gzip.open(DATA / "github" / "kubernetes-items.jsonl.gz") as lines:
        pulls = [record for record in map(json.loads, lines) if record.get("base")]
    inferred = [
        likely_release_branch(p["title"], p.get("head"), frozenset(p["labels"]), p["milestone"])
        for p in pulls
    ]
    assert inferred == [None if p["base"] == "master" else p["base"] for p in pulls]
    assert any(inferred)


def test_only_an_assignee_who_can_approve_is_asked_to(project):
    reviewer, approver = assigned("2021-06-02", "bea_busy"), assigned("2021-06-02", "kub_approver")
    files = {"files": ["pkg/kubelet/a.go"], "labels": ["lgtm"]}
    project.load(
        *OWNERS, code_pull(1, reviewer, approver, **files), code_pull(2, reviewer, **files)
    )
    rows = export("queues", as_of=NOW)["queues"][0]["rows"]
    assert {row["number"]: row["turn"] for row in rows} == {1: "kub_approver", 2: "Any approver"}


def test_a_rows_command_gives_all_that_triage_lacks(project):
    project.load(code_pull(1, labels=["needs-triage", "needs-priority", "needs-kind"]))
    [row] = triaged()
    assert row["command"] == "/triage accepted"
    assert {"/priority backlog", "/kind bug"} < set(row["choices"])
    assert all(len(choice.split()) == 2 for choice in row["choices"])


def test_a_release_blocker_cannot_be_snoozed(project):
    project.load(code_pull(1, labels=["release-blocker"]), code_pull(2))
    for number in (1, 2):
        enter("2021-06-10", Snooze(repo=CODE, number=number, until="2021-08-01"))
    assert list(queue("snoozed")) == [2]
    assert export("meeting", as_of=NOW)["snoozed"] == 1
