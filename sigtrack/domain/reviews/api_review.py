"""Work out which pull requests need API review, and how far each has got."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import groupby

from sigtrack.domain.history.replay import ItemAsOf, ItemHistory, Snapshot
from sigtrack.domain.items import Event, EventType, ReviewState
from sigtrack.domain.keps.citations import HTML_COMMENT
from sigtrack.domain.prow import SPEECH, approval_in, assignments, review_requests, says_lgtm
from sigtrack.domain.reviews.owners import Owners
from sigtrack.domain.rules import Activity, ApiRules, Labels
from sigtrack.domain.wording import Labelled

# All that a review's progress depends on, besides the pull request's spans.
REVIEW_EVENTS = (
    EventType.REVIEW_REQUESTED,
    EventType.REVIEW_REQUEST_REMOVED,
    EventType.COMMENTED,
    EventType.REVIEWED,
)
_MODULE_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")
_VERSIONED_TYPES = re.compile(r"(?:^|/)v\d+(?:(?:alpha|beta)\d+)?/(?:\w+_)?types(?:_\w+)?\.go$")
_NOT_OURS = re.compile(r"^(?:vendor|third_party)/|/testdata/|_test\.go$|_generated\.go$")


class ApiState(Labelled):
    """The state that is furthest from done comes first."""

    NOT_REQUESTED = "not_requested"
    UNASSIGNED = "unassigned"
    CHANGES_REQUESTED = "changes_requested"
    IN_REVIEW = "in_review"
    APPROVED = "approved"


@dataclass(frozen=True, slots=True)
class Need:
    files: tuple[str, ...]
    labels: tuple[str, ...]
    guessed: bool  # some file counts by its path, as its OWNERS are not known
    # The members of each set of OWNERS aliases that guards a file. One of each must approve.
    guards: Mapping[str, frozenset[str]]


@dataclass(frozen=True, slots=True)
class ApiPeople:
    """The logins are in lower case."""

    approvers: frozenset[str]
    reviewers: frozenset[str]  # includes the approvers


@dataclass(frozen=True, slots=True)
class ApiReview:
    need: Need
    steps: tuple[tuple[datetime, ApiState], ...]  # each change of state, oldest first
    reviewers: tuple[str, ...]  # the API reviewers who are on it
    awaited: tuple[str, ...]  # the reviewers who have not approved
    missing: tuple[str, ...]  # the groups of approvers from which no approval has come

    @property
    def state(self) -> ApiState:
        return self.steps[-1][1]

    @property
    def since(self) -> datetime:
        return self.steps[-1][0]

    def first(self, *states: ApiState) -> datetime | None:
        return next((at for at, state in self.steps if state in states), None)


def api_people(owners: Owners, rules: ApiRules) -> ApiPeople:
    def members(alias: str, configured: Iterable[str]) -> frozenset[str]:
        named = owners.expand(name for name in owners.aliases if _is_alias(name, alias))
        return named | {login.lower().removeprefix("@") for login in configured}

    approvers = members("api-approvers", rules.approvers)
    return ApiPeople(approvers, approvers | members("api-reviewers", rules.reviewers))


def need(
    pull: ItemAsOf, paths: Iterable[str], owners: Owners, labels: Labels, rules: ApiRules
) -> Need | None:
    """WIP and held pull requests count: the reminder robot's skipping them loses features."""
    if pull.is_cherry_pick:
        return None
    files, guards, guessed = [], {}, False
    for path in paths:
        ownership = owners.of(path)
        approvers = ownership.approvers
        if _are_api_approvers(approvers):
            guards[" or ".join(sorted(approvers))] = owners.expand(
                approvers & owners.aliases.keys()
            )
        elif _is_guessed(path, ownership.folders, rules):
            guessed = True
        elif not (path.endswith(".proto") and path.startswith(rules.proto_folders)):
            continue
        files.append(path)
    named = (labels.api_review, *labels.needs_api_review)
    carried = tuple(name for name in named if name in pull.snapshot.labels)
    if not files and not carried:
        return None
    return Need(tuple(files), carried, guessed, guards)


def api_review(
    history: ItemHistory,
    body: str,
    needed: Need,
    people: ApiPeople,
    labels: Labels,
    activity: Activity,
) -> ApiReview:
    progress = _Progress(needed, people, labels, activity, (history.item.author or "").lower())
    progress.take_requests(HTML_COMMENT.sub("", body), history.item.author or "")
    changes: list[tuple[datetime, Snapshot | Event]] = [
        (s.start, s.snapshot) for s in history.spans
    ]
    changes += ((max(event.at, history.item.created_at), event) for event in history.events)
    steps: list[tuple[datetime, ApiState]] = []
    for at, simultaneous in groupby(sorted(changes, key=_when), key=_when):
        for _, change in simultaneous:
            progress.take(change)
        state = progress.state
        if not steps or steps[-1][1] is not state:
            steps.append((at, state))
    reviewers = tuple(sorted(progress.engaged))
    return ApiReview(needed, tuple(steps), reviewers, progress.awaited, progress.missing)


def _when(change: tuple[datetime, object]) -> datetime:
    return change[0]


def _is_alias(name: str, alias: str) -> bool:
    return name == alias or name.endswith(f"-{alias}")


@lru_cache(maxsize=1024)
def _are_api_approvers(names: frozenset[str]) -> bool:
    return bool(names) and all(_is_alias(name, "api-approvers") for name in names)


def _is_guessed(path: str, known_folders: tuple[str, ...], rules: ApiRules) -> bool:
    if not path.startswith(rules.fallback_folders):
        is_api = _VERSIONED_TYPES.search(path) and not _NOT_OURS.search(path)
        return bool(is_api) and not known_folders
    if path.endswith(_MODULE_FILES):
        return False
    prefix = next(folder for folder in rules.fallback_folders if path.startswith(folder))
    return not any(f"{folder}/".startswith(prefix) for folder in known_folders)


class _Progress:
    """This holds the state of one review while its timeline is replayed."""

    def __init__(
        self, needed: Need, people: ApiPeople, labels: Labels, activity: Activity, author: str
    ) -> None:
        self._needed, self._people, self._labels, self._author = needed, people, labels, author
        self._is_robot = activity.is_robot
        self._now = Snapshot(title="")
        self._asked: set[str] = set()
        self._content: set[str] = set()  # reviewers who cannot approve, and have given lgtm
        self._approving = {author} & people.approvers  # as Prow has an owner approve their own
        self._approved_last = False  # an approval outranks an earlier request for changes

    def take(self, change: Snapshot | Event) -> None:
        if isinstance(change, Snapshot):
            self._asked -= {login.lower() for login in self._now.assignees - change.assignees}
            self._now = change
        # Prow asks two owners at random on every pull request. A person's /cc is read itself.
        elif change.type is EventType.REVIEW_REQUESTED and not self._is_robot(change.actor):
            self._asked.add(change.subject.lower())
        elif change.type is EventType.REVIEW_REQUEST_REMOVED:
            self._asked.discard(change.subject.lower())
        elif change.type in SPEECH and not self._is_robot(change.actor):
            self._hear((change.actor or "").lower(), change)

    def take_requests(self, text: str, speaker: str) -> None:
        for login, is_asked in review_requests(text, speaker):
            (self._asked.add if is_asked else self._asked.discard)(login)
            self._content.discard(login)
        self._asked -= {login for login, is_wanted in assignments(text, speaker) if not is_wanted}

    @property
    def missing(self) -> tuple[str, ...]:
        """Where a group's members are not known, any API approver will do."""
        guards = self._needed.guards or {"api-approvers": frozenset()}
        met = {x for x in guards if (guards[x] or self._people.approvers) & self._approving}
        return tuple(sorted(guards.keys() - met))

    @property
    def engaged(self) -> frozenset[str]:
        now = self._now
        named = {login.lower() for login in now.assignees | (now.reviewers - now.withdrawn)}
        return self._people.reviewers & (named | self._asked | self._approving) - {self._author}

    @property
    def awaited(self) -> tuple[str, ...]:
        """Leave out those who have done their part, or who wait for the author."""
        done = self._approving | self._content | {x.lower() for x in self._now.unanswered}
        return () if self.state is ApiState.APPROVED else tuple(sorted(self.engaged - done))

    @property
    def state(self) -> ApiState:
        objectors = self._now.changes_requested_by
        objecting = objectors and self._people.reviewers & {x.lower() for x in objectors}
        if not self.missing and (self._approved_last or not objecting):
            return ApiState.APPROVED
        if self._labels.api_review not in self._now.labels:
            return ApiState.NOT_REQUESTED
        if objecting:
            return ApiState.CHANGES_REQUESTED
        return ApiState.IN_REVIEW if self.engaged else ApiState.UNASSIGNED

    def _hear(self, login: str, event: Event) -> None:
        self.take_requests(event.text, login)
        if event.subject == ReviewState.CHANGES_REQUESTED and login in self._people.reviewers:
            self._approved_last = False
        approves = approval_in(event)
        if login not in self._people.approvers and (approves or says_lgtm(event)):
            self._content.add(login)
        if approves and login in self._people.approvers:
            self._approving.add(login)
            self._approved_last = True
        elif approves is False:
            self._approving.discard(login)
