"""Store and read the jobs' states, which dashboards are whose, and the issues on failures."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from types import MappingProxyType

from django.conf import settings
from django.db.models import Q
from pydantic import TypeAdapter

from sigtrack.domain.ci.issues import FailureIssue, IssueSubject, Mentions
from sigtrack.domain.ci.jobs import (
    TRUSTED_FOR,
    JobState,
    Reading,
    Tab,
    is_group_of,
    is_noisy_dashboard,
)
from sigtrack.domain.ci.updates import after_summary
from sigtrack.domain.items import Ref
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import FOREVER
from sigtrack.store import models
from sigtrack.store.cache import Version, cached, writing

LISTING = "TestGrid’s dashboards"  # the source whose cursor has the group of each

_STATE = TypeAdapter(JobState)
_MENTIONS = TypeAdapter(Mentions)


def dashboards_of(sig: str) -> list[str]:
    """Return the dashboards that a SIG's settings name, or else those of its groups."""
    config = settings.SIGTRACK
    if sig != ALL_SIGS and (named := config.of_sig(sig).dashboards) is not None:
        return list(dict.fromkeys(named))
    groups = _listing() or {each.dashboard: each.group or "" for each in every_reading()}
    found = set[str]()
    if sig == ALL_SIGS:
        found = found.union(*map(dashboards_of, {*config.sigs, *config.file.sigs} - {ALL_SIGS}))
    if sig != ALL_SIGS or ALL_SIGS in config.sigs:
        found |= {x for x in groups if is_group_of(sig, groups[x]) and not is_noisy_dashboard(x)}
    return sorted(found)


def states_at(dashboards: Collection[str], as_of: datetime) -> list[JobState]:
    """Return each tab's state at a moment, leaving out presubmits and image pushes."""
    rows = models.JobState.objects.filter(dashboard__in=dashboards, start__lte=as_of, end__gt=as_of)
    found = map(
        _STATE.validate_json, rows.order_by("dashboard", "tab").values_list("json", flat=True)
    )
    there = _with_jobs([state for state in found if state.status is not None])
    return [state.as_of(as_of) for state in there if not state.is_left_out]


def histories(
    dashboards: Collection[str], since: datetime, as_of: datetime
) -> dict[Tab, list[JobState]]:
    """Return each tab's states that were in force in that time, oldest first.

    A tab counts as gone while it shows a presubmit or an image push.
    """
    if not dashboards:
        return {}
    rows = models.JobState.objects.filter(dashboard__in=dashboards, start__lte=as_of, end__gt=since)
    stored = list(rows.order_by("start").values_list("json", "end"))
    states = _with_jobs([_STATE.validate_json(text) for text, _ in stored])
    found: dict[Tab, list[JobState]] = {}
    for state, (_, end) in zip(states, stored, strict=True):
        if not state.is_left_out:
            phases = (x for x in state.phases() if x.seen_at <= as_of and x.seen_at < end)
            found.setdefault(state.key, []).extend(phases)
        elif state.key in found:
            found[state.key].append(JobState(*state.key, state.seen_at, None))
    return found


def _with_jobs(states: Sequence[JobState]) -> list[JobState]:
    """Give a state with no job the one that its tab was next known to show, or else last."""
    if not (lacking := [state for state in states if state.job is None]):
        return list(states)
    rows = models.JobState.objects.filter(
        dashboard__in={x.dashboard for x in lacking}, tab__in={x.tab for x in lacking}
    ).exclude(json__contains='"job":null')
    known = defaultdict(list)
    for *tab, start, pk in rows.order_by("start").values_list("dashboard", "tab", "start", "pk"):
        known[Tab(*tab)].append((start, pk))
    nearest = {
        (x.key, x.seen_at): next((pk for start, pk in each if start > x.seen_at), each[-1][1])
        for x in lacking
        if (each := known.get(x.key))
    }
    texts = models.JobState.objects.only("json").in_bulk(set(nearest.values()))
    told = {key: _STATE.validate_json(texts[pk].json) for key, pk in nearest.items()}
    return [
        replace(x, job=other.job, is_presubmit=other.is_presubmit)
        if x.job is None and (other := told.get((x.key, x.seen_at)))
        else x
        for x in states
    ]


def latest_states(dashboard: str, only: str | None = None) -> dict[str, JobState]:
    rows = models.JobState.objects.filter(dashboard=dashboard, end=FOREVER)
    rows = rows if only is None else rows.filter(tab=only)
    return {
        state.tab: state for state in map(_STATE.validate_json, rows.values_list("json", flat=True))
    }


def save_summary(dashboard: str, states: Collection[JobState], now: datetime) -> None:
    """Store the states of all a dashboard's tabs. Only a change of state takes a row."""
    before, seen = latest_states(dashboard), {state.tab for state in states}
    gone = [
        JobState(dashboard, tab, now, None) for tab in before.keys() - seen if before[tab].status
    ]
    for state in (*states, *gone):
        old = before.get(state.tab)
        if (new := after_summary(old, state) if old else state) != old:
            save_state(new)
    last = models.Reading.objects.filter(dashboard=dashboard).order_by("since").last()
    is_unbroken = last and not last.failed_at and now <= last.through + TRUSTED_FOR
    since = last.since if last and is_unbroken else now
    save_reading(Reading(dashboard, since, now, _listing().get(dashboard)))


@writing(Version.STATUS)
def save_failure(dashboard: str, now: datetime) -> None:
    if last := models.Reading.objects.filter(dashboard=dashboard).order_by("since").last():
        models.Reading.objects.filter(pk=last.pk, failed_at=None).update(failed_at=now)


@writing(Version.STATUS)
def save_state(state: JobState) -> None:
    """Store a tab's state. States may come in any order, as they do from a backup."""
    of_tab = models.JobState.objects.filter(dashboard=state.dashboard, tab=state.tab)
    text, start = _STATE.dump_json(state).decode(), state.seen_at
    if not of_tab.filter(start=start).update(json=text):
        later = of_tab.filter(start__gt=start).order_by("start").values_list("start", flat=True)
        of_tab.filter(start__lt=start, end__gt=start).update(end=start)
        of_tab.create(
            dashboard=state.dashboard,
            tab=state.tab,
            start=start,
            end=later.first() or FOREVER,
            json=text,
        )


def mark_presubmit(state: JobState) -> None:
    """Mark the tab's earlier states with the same job, whose name did not show a presubmit."""
    rows = models.JobState.objects.filter(dashboard=state.dashboard, tab=state.tab)
    for each in map(_STATE.validate_json, list(rows.values_list("json", flat=True))):
        if each.job == state.job and not each.is_left_out:
            save_state(replace(each, is_presubmit=True))


@writing(Version.STATUS)
def save_reading(reading: Reading) -> None:
    same = models.Reading.objects.filter(dashboard=reading.dashboard, since=reading.since)
    if not same.filter(through__gt=reading.through).exists():
        same.update_or_create(
            dashboard=reading.dashboard, since=reading.since, defaults=asdict(reading)
        )


def every_state() -> Iterator[JobState]:
    rows = models.JobState.objects.order_by("dashboard", "tab", "start")
    return map(_STATE.validate_json, rows.values_list("json", flat=True).iterator())


@cached()
def every_reading() -> tuple[Reading, ...]:
    rows = models.Reading.objects.order_by("since", "dashboard")
    columns = rows.values_list("dashboard", "since", "through", "group", "failed_at")
    return tuple(Reading(*row) for row in columns)


def failure_issues(since: datetime, as_of: datetime) -> list[FailureIssue]:
    """Return those that are open, and those on tests that were closed since then."""
    rows = models.FailureIssue.objects.filter(start__lte=as_of, end__gt=since).order_by(
        "-start", "repo", "-number"
    )
    rows = rows.filter(Q(end__gt=as_of) | Q(mentions__subject=IssueSubject.TESTS.value))
    columns = rows.values_list("repo", "number", "mentions")
    return [
        FailureIssue(Ref(repo, n), _MENTIONS.validate_python(said)) for repo, n, said in columns
    ]


@cached()
def _listing() -> Mapping[str, str]:
    source = models.Source.objects.filter(kind=models.Source.Kind.TESTGRID, name=LISTING)
    return MappingProxyType(source.values_list("cursor", flat=True).first() or {})
