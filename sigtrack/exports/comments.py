"""Write the release team's comment on a tracking issue, for one freeze."""

import re
from collections.abc import Sequence
from string import Template

from django.conf import settings

from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.checklist.check import Standing, Task, worst
from sigtrack.domain.keps.checklist.gates import ADMISSION
from sigtrack.domain.keps.checklist.readiness import Checklist, CheckResult, Status
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Verdict
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_due
from sigtrack.domain.wording import with_full_stop
from sigtrack.exports.markdown import escape
from sigtrack.reports.keps.rows import KepRow

_ROLES = {
    Phase.PRR_FREEZE: Role.KEP,
    Phase.ENHANCEMENTS_FREEZE: Role.KEP,
    Phase.CODE_FREEZE: Role.CODE,
    Phase.DOCS_FREEZE: Role.DOCS,
}
_PROCESS = "https://github.com/kubernetes/sig-release/blob/master/releases/EXCEPTIONS.md"
_REMOVAL = "/remove-label tracked/yes\n/label tracked/no\n/milestone clear"
_NUMBER = re.compile(r"(?<![\w/&])\\?#(\d+)")


def freezes_of(row: KepRow) -> list[Checklist]:
    """Return those whose comment is right to paste now.

    A KEP that has left the release is told only of one that it has just missed. Only its
    tracking issue can tell whether a KEP with something unmet was let in after all.
    """
    return [
        each
        for each in row.checklists
        if each.deadline in _ROLES and each.is_current and not row.subproject
        if row.status is not Status.MOVED or (each.passed and each.state is Standing.UNMET)
        if not (each.passed and _opt_in(row) is Standing.UNKNOWN)
    ]


def freeze_at_hand(row: KepRow, chosen: Phase | None) -> Checklist | None:
    """Return the one chosen, or one that it has just missed, or else the next."""
    freezes = freezes_of(row)
    return next(
        iter(
            [x for x in freezes if x.deadline is chosen]
            or [x for x in freezes if x.passed and x.state is Standing.UNMET]
            or [x for x in freezes if not x.passed and not _is_settled(x)]
            or freezes[-1:]
        ),
        None,
    )


def _opt_in(row: KepRow) -> Standing:
    return worst(x.state for each in row.checklists for x in each.checks if x.name == "opted_in")


def _is_settled(freeze: Checklist) -> bool:
    """Tell whether a freeze is settled. An exception keeps it open, even with nothing to do."""
    return freeze.extended and freeze.state is Standing.MET


def _arrears(row: KepRow, freeze: Checklist) -> list[CheckResult]:
    """Return what the KEP still lacks to be in the release at all."""
    if freeze.deadline in (Phase.PRR_FREEZE, Phase.ENHANCEMENTS_FREEZE):
        return []
    admission = (x for x in row.checklists if x.deadline is Phase.ENHANCEMENTS_FREEZE)
    return [x for each in admission for x in each.checks if x.task and x.name in ADMISSION]


def comment(row: KepRow, freeze: Checklist) -> str:
    wording, status, commands = _verdict(row, freeze)
    checks = [
        x
        for x in (*_arrears(row, freeze), *freeze.checks)
        if x.state is not Standing.NOT_APPLICABLE
    ]
    left = dict.fromkeys(f"- {_text(_to_do(x.task), row)}." for x in checks if x.task)
    pulls = [
        f"- {pull.url} ({pull.state or 'state unknown'})"
        for pull in row.pull_requests
        if pull.role is _ROLES[freeze.deadline]
        and pull.implements
        and pull.state is not State.CLOSED
    ]
    asked = [x for x in row.exceptions if x.freeze and x.freeze.phase is freeze.deadline]
    text = Template(wording).substitute(
        owners=" ".join(f"@{login}" for login in row.owners[:5]) or "all",
        kep=row.number,
        title=escape(row.title),
        release=row.release,
        stage=row.stage or "a stage that is not set",
        deadline=freeze.deadline.phrase,
        due=_due(freeze, asked),
        contact=row.contact or "",
        checklist="\n".join(_tick(each, row) for each in checks),
        left="\n".join(["Still to do:", *left]) if left else "",
        pull_requests="\n".join(["The pull requests that we know of:", *pulls]) if pulls else "",
        exception=f"{asked[-1]}." if asked else "",
        status=status,
        how_to_ask="" if asked else _how_to_ask(row, freeze),
        commands=commands,
    )
    invented = "(Invented demo data)\n\n" if settings.SIGTRACK.demo else ""
    return invented + re.sub(r" *\n{2,}", "\n\n", text).strip()


def _due(freeze: Checklist, asked: Sequence[ExceptionRequest]) -> str:
    """Where an exception has no date on record, ours is only a bound, and promises nothing."""
    if freeze.extended and not any(request.until for request in asked):
        return "as its exception has extended it"
    return format_due(freeze.due_on, freeze.due) if freeze.due_on and freeze.due else "date to come"


def _how_to_ask(row: KepRow, freeze: Checklist) -> str:
    ask = f"[ask for an exception]({_PROCESS})"
    if freeze.passed:
        return f"If it should still be in {row.release}, {ask} within three days of the freeze."
    return f"If you expect to be late, you can already {ask}."


def _verdict(row: KepRow, freeze: Checklist) -> tuple[str, str, str]:
    """Return the template, the status and the commands. Only what is certain gets a command."""
    templates, name = settings.SIGTRACK.file.comments, freeze.deadline.phrase
    asked = {x.status for x in row.exceptions if x.freeze and x.freeze.phase is freeze.deadline}
    is_in = _opt_in(row) is Standing.MET
    if row.status is Status.MOVED:
        return templates.missed, "Removed from the milestone", _REMOVAL if is_in else ""
    is_ready = freeze.state is Standing.MET and not _arrears(row, freeze)
    if row.overridden_by and is_ready != (row.status is Status.TRACKED):
        word = "At risk" if is_ready else "Tracked"
        return templates.not_ready, f"{word} for {name}, by the team’s own judgement", ""
    if is_ready:
        return templates.ready, f"Tracked for {name}", "/label tracked/yes"
    if freeze.state not in (Standing.UNMET, Standing.MET):
        return templates.not_ready, f"Not confirmed yet for {name}", ""
    if Verdict.PENDING in asked:
        return templates.not_ready, "Exception pending", ""
    if freeze.state is Standing.MET or not freeze.passed or row.overridden_by:
        return templates.not_ready, f"At risk for {name}", ""
    return templates.missed, "Removed from the milestone", _REMOVAL if is_in else ""


def _tick(check: CheckResult, row: KepRow) -> str:
    if check.state is Standing.MET:
        return f"- [x] {check.label}"
    doubt = "We could not check this. " if check.state is Standing.UNKNOWN else ""
    said = " ".join(with_full_stop(fact.text) for fact in check.evidence[:2])
    return f"- [ ] {check.label}. {doubt}{_text(said, row)}"


def _to_do(task: Task) -> str:
    return f"Please {task.what}" if task.is_own else f"Waiting for {task.who} to {task.what}"


def _text(text: str, row: KepRow) -> str:
    """On the tracking issue, a bare number would lead into the enhancements repository."""
    urls = {str(pull.number): pull.url for pull in row.pull_requests}
    return _NUMBER.sub(lambda found: urls.get(found[1], found[0]), escape(text))
