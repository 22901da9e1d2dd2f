"""What a report is about. Pages, the API and the command line all ask through `resolve_scope`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from difflib import get_close_matches
from functools import partial
from typing import Protocol, TypeVar

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.entries import (
    AboutMeeting,
    Cancellation,
    Entry,
    MeetingWeeks,
    Move,
    Snooze,
    SoftFreeze,
    of_kind,
    parse_login,
)
from sigtrack.domain.errors import InputError, NotFoundError, parse_choice
from sigtrack.domain.evidence import Revision
from sigtrack.domain.filters import Filter, parse_filter
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Event, EventType, Ref, parse_number, parse_repo
from sigtrack.domain.keps.checklist.gates import parse_gate
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.meeting.alternation import day_between, partner_of
from sigtrack.domain.meeting.calendar import Calendar, previous_meeting
from sigtrack.domain.prow import PUSHES, SPEECH
from sigtrack.domain.releases import Release
from sigtrack.domain.reviews.bandwidth import weight
from sigtrack.domain.rules import MeetingSettings
from sigtrack.domain.schedule import Phase, Schedule, current_release
from sigtrack.domain.sigs import ALL_SIGS, Meeting, Sig, groups_of, parse_sig, unlisted_sig
from sigtrack.domain.times import FOREVER, parse_day, parse_instant, parse_year
from sigtrack.reports.repos import Repository
from sigtrack.store import entries, meeting_reports, repos
from sigtrack.store.files import releases
from sigtrack.store.files.feature_gates import public_record
from sigtrack.store.files.sigs import sigs
from sigtrack.store.items import by_ref, by_sig, sql, visibility
from sigtrack.store.items.by_sig import milestones
from sigtrack.store.items.selection import Selection
from sigtrack.store.keps import keps

T = TypeVar("T")

MAX_WINDOW_YEARS = 3  # a window reads every item that was active in it


class Options(Protocol):
    """A query string, or a command's flags."""

    def get(self, key: str, /) -> str | None: ...


@dataclass(frozen=True)
class Scope:
    sig: Sig
    as_of: datetime
    known_sigs: dict[str, Sig]
    chosen_release: Release | None = None
    chosen_since: datetime | None = None
    repo: str | None = None
    filter: Filter | None = None  # of pull requests and issues
    # Which checks the KEP board shows, and which of its rows.
    deadline: Phase | None = None
    stage: Stage | None = None
    status: Status | None = None
    person: str | None = None
    # For the report on one KEP. Two folders can share a number.
    kep: int | None = None
    folder: str | None = None
    year: int | None = None  # of the annual report
    meeting_key: str | None = None  # None for the SIG's main meeting
    day: date | None = None  # of the meeting whose notes are wanted

    def for_sig(self, name: str | None) -> "Scope":
        sig = self.known_sigs.get(name or "") or (unlisted_sig(name) if name else self.sig)
        return self if sig == self.sig else replace(self, sig=sig, meeting_key=None)

    def for_meeting(self, key: str | None) -> "Scope":
        """Raises NotFoundError if the SIG has no such meeting."""
        own, listed = self.own_key(key), self.sig.meetings_by_key
        if own and own not in listed and own not in self.ended_meetings:
            others = f" Choose from {', '.join(listed)}." if listed else ""
            raise NotFoundError(f"{self.sig.full_title} has no meeting {own[:40]!r}.{others}")
        return self if own == self.meeting_key else replace(self, meeting_key=own)

    def own_key(self, key: str | None) -> str | None:
        """Turn any key that a meeting has had into its lasting one, or None for the main one."""
        lasting = self.sig.lasting_key(key) if key else None
        return None if lasting == self._main_key else lasting

    @cached_property
    def _main_key(self) -> str | None:
        return next(iter(self.sig.meetings_by_key), None)

    @cached_property
    def ended_meetings(self) -> dict[str, Meeting]:
        """Return, by key, those that left records but are not in sigs.yaml. They have no days."""
        named = {
            x.latest.content.meeting for x in entries.histories(AboutMeeting, sig=self.sig.name)
        }
        named |= {report.meeting for report in meeting_reports.summaries(self.sig.name)}
        keys = set(map(self.own_key, named))
        titles = {meeting.keys[0]: meeting.description for meeting in self.sig.ended_meetings}
        return {
            key: Meeting(titles.get(key) or key, None, None, None, None)
            for key in sorted(filter(None, keys - self.sig.meetings_by_key.keys()))
        }

    @cached_property
    def published_schedules(self) -> dict[Release, Revision[Schedule]]:
        return releases.schedules(self.as_of)

    @cached_property
    def release_days(self) -> dict[Release, datetime]:
        schedules = self.published_schedules.items()
        return {release: at for release, x in schedules if (at := x.content.at(Phase.RELEASE))}

    @cached_property
    def public_record(self) -> PublicRecord:
        return public_record(self.release_days, self.as_of)

    @cached_property
    def running_release(self) -> Release | None:
        """The release whose cycle `as_of` is in; past the newest known, that one."""
        schedules = [revision.content for revision in self.published_schedules.values()]
        if scheduled := current_release(schedules, self.as_of):
            return scheduled
        return max(filter(None, map(Release.match, milestones(self.as_of))), default=None)

    @cached_property
    def release(self) -> Release | None:
        return self.chosen_release or self.running_release

    @property
    def schedule(self) -> Schedule | None:
        return self.schedule_of(self.release) if self.release else None

    def schedule_of(self, release: Release, sigs: Collection[str] = ()) -> Schedule:
        """With the soft freeze of the first of `sigs` that has one, or else of the scope's SIG.

        A release that had no schedule yet has one with no deadlines.
        """
        published = self.published_schedules.get(release)
        schedule = published.content if published else Schedule(release, ())
        of_sigs = (self._soft_freezes.get((sig, release)) for sig in sigs or [self.sig.name])
        soft = next(filter(None, of_sigs), None)
        return schedule.with_soft_freeze(soft.content.day) if soft else schedule

    @property
    def soft_freeze(self) -> Entry[SoftFreeze] | None:
        return self._soft_freezes.get((self.sig.name, self.release)) if self.release else None

    @cached_property
    def _soft_freezes(self) -> dict[tuple[str, Release], Entry[SoftFreeze]]:
        entered = entries.in_force(self.as_of, SoftFreeze)
        return {(entry.content.sig, entry.content.release): entry for entry in entered}

    @cached_property
    def moves(self) -> dict[Ref, Entry[Move]]:
        """The latest for each item."""
        return {entry.content.ref: entry for entry in entries.in_force(self.as_of, Move)}

    @cached_property
    def snoozes(self) -> dict[Ref, Entry[Snooze]]:
        """The latest for each item, unless it was moved since, which is to look at it again."""
        entered: list[Entry[Move | Snooze]] = entries.in_force(self.as_of, Move, Snooze)
        last = {entry.content.ref: entry for entry in entered}
        return {entry.content.ref: entry for entry in of_kind(last.values(), Snooze)}

    @cached_property
    def events_since_moves(self) -> dict[Ref, list[Event]]:
        """What people did on each item after it was moved by hand."""
        moved = {ref: entry.at for ref, entry in self.moves.items()}
        return self._events_since(moved, (*SPEECH, *PUSHES))

    @cached_property
    def events_since_snoozes(self) -> dict[Ref, list[Event]]:
        """All that has happened to each item whose snooze is not yet due."""
        today = self.as_of.date()
        snoozed = {ref: x.at for ref, x in self.snoozes.items() if today < x.content.until}
        return self._events_since(snoozed, list(EventType))

    def _events_since(
        self, moments: dict[Ref, datetime], types: Collection[EventType]
    ) -> dict[Ref, list[Event]]:
        since = min(moments.values(), default=self.as_of)
        found = by_ref.timelines(moments, types, since, self.as_of)
        return {ref: [x for x in found.get(ref, ()) if x.at > at] for ref, at in moments.items()}

    @cached_property
    def frozen_for(self) -> Release | None:
        """The release that is between code freeze and thaw, if any."""
        if self.running_release is None:
            return None
        schedule = self.schedule_of(self.running_release)
        thaw = schedule.at(Phase.RELEASE)
        is_frozen = (
            schedule.has_passed(Phase.CODE_FREEZE, self.as_of) and thaw and self.as_of < thaw
        )
        return schedule.release if is_frozen else None

    @cached_property
    def since(self) -> datetime:
        return self.chosen_since or previous_meeting(self.calendar, self.as_of)

    @cached_property
    def cancellations(self) -> list[Entry[Cancellation]]:
        entered = entries.in_force(self.as_of, Cancellation, sig=self.sig.name)
        return [x for x in entered if self.own_key(x.content.meeting) == self.meeting_key]

    @cached_property
    def meeting(self) -> Meeting:
        """As sigs.yaml lists it, but for what an editor, and above them the settings, say."""
        meeting, partner = self._as_configured, self._partner
        # The first answer holds for earlier dates too, or past meetings would have no days.
        said = self._weeks_said(self.as_of)[-1:] or self._weeks_said(FOREVER)[:1]
        implied = self._day_between(partner._as_configured.anchor) if partner else None
        anchors = (self.meeting_settings.anchor, *said, meeting.anchor, implied)
        return replace(meeting, anchor=next(filter(None, anchors), None))

    @property
    def meeting_settings(self) -> MeetingSettings:
        """They are the main meeting's, but also fix the weeks of one that alternates with it."""
        chosen = settings.SIGTRACK.of_sig(self.sig.name).meeting
        if not self.meeting_key:
            return chosen
        follows_main = self._partner and not self._partner.meeting_key
        return MeetingSettings(anchor=self._day_between(chosen.anchor) if follows_main else None)

    @cached_property
    def _as_configured(self) -> Meeting:
        listed = self.sig.meetings_by_key
        if key := self.meeting_key:
            return listed.get(key) or self.ended_meetings[key]
        return self.meeting_settings.over(next(iter(listed.values()), None))

    @cached_property
    def _partner(self) -> "Scope | None":
        key = partner_of(self.meeting_key or self._main_key or "", self.sig)
        return self.for_meeting(key) if key else None

    def _day_between(self, partners_day: date | None) -> date | None:
        if not self._partner:
            return None
        return day_between(partners_day, self._partner._as_configured, self._as_configured)

    def _weeks_said(self, as_of: datetime) -> list[date]:
        """Return a day of this meeting for each choice of its weeks, or of its partner's."""
        days: list[date | None] = []
        for entry in entries.in_force(as_of, MeetingWeeks, sig=self.sig.name):
            key = self.own_key(entry.content.meeting)
            if key == self.meeting_key:
                days.append(entry.content.day)
            elif self._partner and key == self._partner.meeting_key:
                days.append(self._day_between(entry.content.day))
        return list(filter(None, days))

    @cached_property
    def calendar(self) -> Calendar | None:
        return Calendar.of(self.meeting, {entry.content.day for entry in self.cancellations})

    @cached_property
    def meeting_day(self) -> date:
        """That of today's meeting, or else the next. With no calendar, any day may have one."""
        calendar = self.calendar
        return calendar.day_of(calendar.coming(self.as_of)) if calendar else self.as_of.date()

    @cached_property
    def owning_sigs(self) -> dict[str, list[str]]:
        return repos.owning_sigs()

    def sigs_of(self, item: ItemAsOf) -> tuple[str, ...]:
        """By its repository, and then by its labels."""
        labelled = sorted(groups_of(item.snapshot.labels))
        return tuple(dict.fromkeys((*self.owning_sigs.get(item.ref.repo, ()), *labelled)))

    @cached_property
    def all_repos_selection(self) -> Selection:
        """What the SIG has, whichever repository is chosen."""
        config, sig, held = settings.SIGTRACK, self.sig.name, repos.held()
        owners = {repo: self.owning_sigs[repo] for repo in held if repo in self.owning_sigs}
        own = {repo for repo in owners if sig in owners[repo]}
        # Another SIG's subproject must not count as data on this one, or as a gap in it.
        others = set() if sig == ALL_SIGS else owners.keys() - own - set(config.polled_repos)
        others -= by_sig.repos_with_label(sig, others)
        asked = self.filter.repos if self.filter else ()
        excluded = {*config.side_repos, *others}.difference(own, asked)
        dropped = tuple(x for x in visibility.dropped(self.as_of) if x not in (*asked, self.repo))
        return Selection(sig, (), tuple(sorted(excluded)), tuple(sorted(own)), dropped)

    @cached_property
    def selection(self) -> Selection:
        return replace(self.all_repos_selection, repos=(self.repo,) if self.repo else ())

    @cached_property
    def release_selection(self) -> Selection:
        """For what goes by Kubernetes' releases. A subproject has its own."""
        config = settings.SIGTRACK
        code = tuple(repo for repo in config.kubernetes_repos if repo not in config.side_repos)
        chosen = replace(self.selection, repos=self.selection.repos or code or (config.roles.code,))
        ended = self.schedule.at(Phase.RELEASE) if self.schedule else None
        then = visibility.dropped(min(ended or self.as_of, self.as_of))
        return replace(chosen, dropped_repos=tuple(x for x in chosen.dropped_repos if x in then))

    def release_of(self, repo: str) -> Release | None:
        return self.release if settings.SIGTRACK.is_kubernetes(repo) else None

    def repository(self, name: str) -> Repository:
        if name not in self._repositories:
            self._repositories[name] = Repository(name, self.as_of)
        return self._repositories[name]

    @cached_property
    def _repositories(self) -> dict[str, Repository]:
        return {}

    @cached_property
    def loads(self) -> dict[str, float]:
        """Each person's open reviews, across SIGs and weighted by size, by login in lower case."""
        loads: dict[str, float] = {}
        for labels, logins in by_sig.open_reviews(self.as_of):
            size = weight(labels)
            for login in map(str.lower, logins):
                loads[login] = loads.get(login, 0) + size
        return loads

    def last_active(self, logins: Collection[str]) -> dict[str, datetime]:
        """By login in lower case. Only those who count as active are in it."""
        wanted, known = {login.lower() for login in logins}, self._last_active
        if new := wanted - known.keys():
            since = self.as_of - timedelta(settings.SIGTRACK.file.activity.inactive_days)
            known.update(dict.fromkeys(new) | sql.last_active(new, since, self.as_of))
        return {login: at for login in wanted if (at := known[login])}

    @cached_property
    def _last_active(self) -> dict[str, datetime | None]:
        return {}

    def covers(self, sig_names: list[str]) -> bool:
        return self.sig.name == ALL_SIGS or self.sig.name in sig_names


def resolve_scope(sig: str | None, options: Options, now: datetime) -> Scope:
    """Raises InputError if an option cannot be used. A blank option counts as absent."""

    def read(key: str, parse: Callable[[str], T]) -> T | None:
        return parse(text) if (text := (options.get(key) or "").strip()) else None

    known = sigs()
    scope = Scope(
        sig=_find_sig(parse_sig(sig) if sig else settings.SIGTRACK.sigs[0], known),
        as_of=read("as_of", lambda t: now if t.lower() == "now" else parse_instant(t)) or now,
        known_sigs=known,
        chosen_release=read("release", Release.parse),
        chosen_since=read("since", parse_instant),
        repo=read("repo", parse_repo),
        filter=read("q", parse_filter),
        deadline=read("deadline", parse_gate),
        stage=read("stage", partial(parse_choice, Stage)),
        status=read("status", partial(parse_choice, Status)),
        person=read("person", parse_login),
        kep=read("kep", parse_number),
        folder=read("folder", str),
        year=read("year", parse_year),
        day=read("day", parse_day),
    ).for_meeting(read("meeting", str.lower))
    if scope.chosen_since and scope.chosen_since > scope.as_of:
        raise InputError("The window's start (since) is after its end (as of).")
    if scope.chosen_since and scope.as_of - scope.chosen_since > timedelta(366 * MAX_WINDOW_YEARS):
        raise InputError(
            f"The window is longer than {MAX_WINDOW_YEARS} years. "
            "Choose a later start (since) or an earlier end (as of)."
        )
    return scope


def _find_sig(name: str, known: dict[str, Sig]) -> Sig:
    if name in known:
        return known[name]
    is_expected = name == ALL_SIGS or name in settings.SIGTRACK.sigs or not known
    if is_expected or by_sig.has_items(name) or keps.has_folder(name):
        return unlisted_sig(name)
    nearest = get_close_matches(name, known, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise NotFoundError(
        f"There is no SIG called {name} in sigs.yaml, and no item has its label.{hint}"
    )
