"""What can be entered. Forms offer only that, and saving checks it again.

Every kind of entry has a check here, which refuses one that would change nothing, or do harm.
"""

from collections.abc import Callable
from datetime import date
from typing import Any

from sigtrack.domain import entries
from sigtrack.domain.entries import AboutKep, AboutMeeting, AboutSig, Content
from sigtrack.domain.errors import InputError
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.checklist.readiness import Status, can_be_set
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import end_of_day_anywhere, format_day
from sigtrack.domain.triage.lanes import Lane
from sigtrack.reports.entries import meeting_checks
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.kep import kep_report
from sigtrack.reports.keps.plan import is_plannable
from sigtrack.reports.keps.rows import KepRow
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.urgency import can_be_in, is_blocker, lane_now
from sigtrack.store import sources
from sigtrack.store.entries import in_force
from sigtrack.store.items import visibility
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps


def check(content: Content, scope: Scope) -> None:
    """Raises InputError, saying why it cannot take effect now."""
    if isinstance(content, AboutSig):
        if content.sig == ALL_SIGS:
            raise InputError("Choose one SIG for this.")
        scope = scope.for_sig(content.sig)
    if isinstance(content, AboutMeeting):
        scope = scope.for_meeting(content.meeting)
    CHECKS[type(content)](content, scope)
    check_correction(content)


def check_correction(content: Content) -> None:
    """Refuse words that no entry may have, however old it is."""
    is_declined = isinstance(content, entries.PlanDecision) and content.decision == "declined"
    if is_declined and not content.free_texts:
        raise InputError("Give a reason for declining it. Its authors will ask.")


def possible_lanes(item: ItemAsOf, scope: Scope) -> list[Lane]:
    return [x for x in Lane if can_be_in(x, item, scope) and x is not lane_now(item, scope)]


def possible_statuses(number: int, release: Release, scope: Scope) -> list[Status]:
    attempts = attempts_of(keps.keps([number], scope.as_of), scope)
    of_release = [each for each in attempts if each.release == release]
    settable = (status for status in Status if status is not Status.UNKNOWN and of_release)
    return [status for status in settable if all(can_be_set(status, x) for x in of_release)]


def cycle_days(release: Release, scope: Scope) -> tuple[date, date] | None:
    schedule = scope.releases.schedule_of(release)
    first, last = schedule.get(Phase.CYCLE_START), schedule.get(Phase.RELEASE)
    return (first.date, last.date) if first and last else None


def _move(move: entries.Move, scope: Scope) -> None:
    item = _open_item(move.ref, scope)
    if move.lane is lane_now(item, scope):
        raise InputError(f"{move.ref} is in “{move.lane.label}” already.")
    if move.lane not in possible_lanes(item, scope):
        what = "A pull request" if item.is_pull else "An issue"
        why = " with the labels that it has" if item.type in move.lane.holds else ""
        raise InputError(f"{what} cannot be in “{move.lane.label}”{why}.")


def _snooze(snooze: entries.Snooze, scope: Scope) -> None:
    if is_blocker(_open_item(snooze.ref, scope), scope):
        raise InputError(f"{snooze.ref} blocks the release, so it cannot be snoozed.")
    if snooze.until <= scope.as_of.date():
        raise InputError("Choose a day after today.")


def _open_item(ref: Ref, scope: Scope) -> ItemAsOf:
    item = items_as_of([ref], scope.as_of)[ref]
    if not item.is_open:
        raise InputError(f"{ref} is {item.snapshot.state}, so it is in no list to be triaged.")
    if ref.repo in visibility.dropped(scope.as_of):
        raise InputError(f"{ref.repo} is no longer polled, so its items are in no list.")
    return item


def _soft_freeze(said: entries.SoftFreeze, scope: Scope) -> None:
    _in_cycle(said.day, said.release, scope)
    code_freeze = scope.releases.schedule_of(said.release).get(Phase.CODE_FREEZE)
    if code_freeze and said.day > code_freeze.date:
        raise InputError(f"Choose a day up to code freeze, on {format_day(code_freeze.date)}.")


def _exception(said: entries.ExceptionEntry, scope: Scope) -> None:
    if said.release not in scope.releases.published:
        _row(said, scope)
    if said.requested_on and said.requested_on > scope.as_of.date():
        raise InputError("The day on which it was asked for cannot be in the future.")
    if said.until:
        _in_cycle(said.until, said.release, scope)
        freeze = scope.releases.schedule_of(said.release).get(said.freeze.phase)
        if freeze and end_of_day_anywhere(said.until) <= freeze.at:
            raise InputError(f"The freeze is on {format_day(freeze.date)}. Choose a later day.")


def _in_cycle(day: date, release: Release, scope: Scope) -> None:
    if not (days := cycle_days(release, scope)):
        raise InputError(f"The schedule of {release} is not known, so no date can be set in it.")
    if not days[0] <= day <= days[1]:
        first, last = map(format_day, days)
        raise InputError(f"The cycle of {release} runs from {first} to {last}. Choose a day in it.")


def _link(said: entries.LinkCorrection, scope: Scope) -> None:
    pulls = _row(said, scope).pull_requests
    linked = next((x for x in pulls if Ref(x.repo, x.number) == said.ref), None)
    where = f"KEP-{said.kep} in {said.release}"
    if not said.linked:
        if not linked:
            raise InputError(f"{said.ref} is not linked to {where}.")
        return
    if linked and linked.implements:
        raise InputError(f"{said.ref} is linked to {where} already.")
    if not (item := items_as_of([said.ref], scope.as_of).get(said.ref)):
        later = " The next poll will look for it, so you can try again in a minute or two."
        hope = later if sources.ask_for(said.ref) else ""
        raise InputError(f"{said.ref} is not known. Check the number.{hope}")
    if not item.is_pull:
        raise InputError(f"{said.ref} is an issue. Only a pull request can be linked.")
    if item.is_cherry_pick:
        raise InputError(f"{said.ref} is a cherry-pick. Link the pull request that it repeats.")


def _status(said: entries.StatusOverride, scope: Scope) -> None:
    if not (possible := possible_statuses(said.kep, said.release, scope)):
        raise _not_aimed(said)
    if said.status not in possible:
        raise InputError(
            f"Its exception was rejected, so it cannot be {said.status}. "
            "If that decision has changed, enter the exception's new status."
        )


def _outcome(said: entries.OutcomeCorrection, scope: Scope) -> None:
    attempts = attempts_of(keps.keps([said.kep], scope.as_of), scope)
    if all(each.release != said.release for each in attempts):
        raise _not_aimed(said)


def _plan(said: entries.PlanDecision, scope: Scope) -> None:
    if not is_plannable(said.release, scope):
        raise InputError(f"{said.release} is out, or too far ahead to be planned.")


def _job_issue(said: entries.JobIssue, scope: Scope) -> None:
    item = items_as_of([said.ref], scope.as_of).get(said.ref)
    if item is None or item.is_pull or not item.is_open:
        raise InputError(f"{said.ref} is not known as an open issue. Check the number.")


def _row(said: AboutKep, scope: Scope) -> KepRow:
    """As the KEP's page shows it for that release."""
    scope = scope.but(release=said.release)
    for kep in keps.keps([said.kep], scope.as_of):
        report = kep_report(scope.but(kep=said.kep, folder=kep.folder))
        is_real = report.releases or _is_known(said.release, scope)
        if is_real and report.readiness and report.readiness.release == said.release:
            return report.readiness
    raise _not_aimed(said)


def _not_aimed(said: AboutKep) -> InputError:
    return InputError(f"KEP-{said.kep} has not aimed at {said.release}.")


def _in_a_retro(release: Release, scope: Scope) -> None:
    if not _is_known(release, scope):
        raise InputError(f"There is no retro of {release}: that release is not known.")


def _action(said: entries.ActionItem, scope: Scope) -> None:
    if said.release:
        _in_a_retro(said.release, scope)
    if said.day:
        meeting_checks.written_at(said.day, said.topic_id, MeetingLog(scope))


def _is_known(release: Release, scope: Scope) -> bool:
    return bool(scope.releases.running and release <= scope.releases.running) or (
        release in scope.releases.published
    )


def _action_done(said: entries.ActionDone, scope: Scope) -> None:
    actions = in_force(scope.as_of, entries.ActionItem, sig=said.sig)
    if all(action.id != said.action_id for action in actions):
        raise InputError("That action item is no longer there.")


CHECKS: dict[type[Content], Callable[[Any, Scope], object]] = {
    entries.Move: _move,
    entries.Snooze: _snooze,
    entries.Cancellation: meeting_checks.cancellation,
    entries.MeetingWeeks: meeting_checks.weeks,
    entries.Topic: meeting_checks.topic,
    entries.TopicOrder: meeting_checks.order,
    entries.Decision: meeting_checks.decision,
    entries.SoftFreeze: _soft_freeze,
    entries.ExceptionEntry: _exception,
    entries.LinkCorrection: _link,
    entries.StatusOverride: _status,
    entries.OutcomeCorrection: _outcome,
    entries.JobIssue: _job_issue,
    entries.PlanDecision: _plan,
    entries.Wrangler: _row,
    entries.Note: _row,
    entries.RetroNote: lambda said, scope: _in_a_retro(said.release, scope),
    entries.ActionItem: _action,
    entries.ActionDone: _action_done,
}
