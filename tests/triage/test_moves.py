"""What a move by hand may claim, and what ends a snooze."""

import pytest

from sigtrack.domain.entries import Move, Snooze
from sigtrack.domain.errors import InputError
from sigtrack.reports.scope import resolve_scope
from sigtrack.web.editing.forms.items import MoveForm
from tests.invented import AUTHOR, CODE, at, comment, event, issue, labeled, pull, review
from tests.project import enter, export

OPENED, ENTERED, LATER, NOW = "2021-06-01", "2021-06-10", "2021-06-20", "2021-06-30"


def row():
    report = export("triage", as_of=NOW)
    [found] = *report["pull_requests"], *report["issues"]
    return found


def is_snoozed():
    queues = export("queues", as_of=NOW)["queues"]
    return any(queue["rows"] for queue in queues if queue["key"] == "snoozed")


@pytest.mark.parametrize(
    ("kind", "labels", "lane", "is_allowed"),
    [
        (pull, [], "approved", False),
        (pull, ["lgtm"], "approved", False),
        (pull, ["approved"], "approved", False),
        (pull, ["lgtm", "approved", "needs-rebase"], "approved", False),
        (pull, ["lgtm", "approved", "do-not-merge/needs-kind"], "approved", False),
        (pull, ["lgtm", "approved", "needs-priority"], "approved", True),
        (pull, [], "waiting_on_approver", False),
        (pull, ["lgtm", "do-not-merge/hold"], "waiting_on_approver", True),
        (pull, ["lgtm", "approved"], "waiting_on_reviewer", True),
        (issue, ["needs-triage"], "triaged", False),
        (issue, ["needs-triage", "priority/important-soon"], "high_priority", False),
        (issue, ["triage/accepted", "priority/important-soon"], "triaged", False),
        (issue, ["triage/accepted", "priority/backlog"], "high_priority", True),
        (issue, ["needs-triage"], "needs_information", True),
    ],
)
def test_a_move_cannot_claim_what_the_labels_deny(project, kind, labels, lane, is_allowed):
    project.load(kind(1, OPENED, labels=["sig/node", *labels]))
    move, scope = Move(repo=CODE, number=1, lane=lane), resolve_scope("node", {}, at(NOW))
    form = MoveForm(scope, {"item": "1"})
    if is_allowed:
        form.check(move)
    else:
        with pytest.raises(InputError, match="cannot be in"):
            form.check(move)
    enter(ENTERED, move)
    assert (row()["lane"] == lane) is is_allowed


@pytest.mark.parametrize(
    ("author", "later", "holds"),
    [
        (AUTHOR, comment(LATER, "k8s-triage-robot", "/lifecycle stale"), True),
        (AUTHOR, review(LATER, "helper[bot]"), True),
        (AUTHOR, labeled(LATER, "size/L"), True),
        (AUTHOR, event(LATER, "cross_referenced", "bo_bystander", source="a/b#1"), True),
        ("helper[bot]", comment(LATER, "helper[bot]"), True),
        ("helper[bot]", event(LATER, "force_pushed", "helper[bot]"), False),
        (AUTHOR, comment(LATER, "bo_bystander"), False),
        (AUTHOR, comment(LATER, None), False),
        (AUTHOR, event(LATER, "committed", None), False),
        (AUTHOR, event(LATER, "labeled", "bo_bystander", label="kind/bug"), False),
        (AUTHOR, labeled(LATER, "needs-rebase"), False),
        (AUTHOR, labeled(LATER, "release-blocker"), False),
    ],
)
def test_only_people_or_a_real_change_end_a_snooze(project, author, later, holds):
    project.load(pull(1, OPENED, comment("2021-06-02", "bo_bystander"), later, author=author))
    enter(ENTERED, Snooze(repo=CODE, number=1, until="2021-08-01"))
    assert is_snoozed() is holds
