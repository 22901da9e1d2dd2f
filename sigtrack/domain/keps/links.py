"""Work out which pull requests belong to a KEP, and on what evidence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property, partial

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf, Span
from sigtrack.domain.items import Item, ItemType, Ref, Repos, Role, State
from sigtrack.domain.keps.citations import keps_in_text, keps_in_title
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.tracking_body import listed_pull_requests, said_when
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.times import FOREVER

# A pull request that touches or cites more KEPs than this is housekeeping, and belongs to none.
MOST_KEPS = 5
_KEP_FILE = re.compile(
    r"keps/(?:prod-readiness/[^/]+/(\d{1,6})\.ya?ml$|(?:[^/\d][^/]*/){1,3}(\d{1,6})-[^/]*/)"
)
_TOOLING = re.compile(r"(?:api|cmd|hack|pkg|test)/|go\.mod$|Makefile$|keps/NNNN-")


class Basis(StrEnum):
    """The strongest basis comes first."""

    BY_HAND = "by_hand"
    TRACKING_ISSUE = "tracking_issue"
    FILES = "files"
    EXCEPTION = "exception"
    RELEASE_NOTE = "release_note"
    TITLE = "title"
    # The next four are for a subproject's KEPs, whose issues list no pull requests.
    FIXES = "fixes"
    GATE = "gate"
    FEATURE = "feature"
    CITES_ISSUE = "cites_issue"
    BODY = "body"

    @cached_property
    def rank(self) -> int:
        return list(Basis).index(self)


CITING = (Basis.CITES_ISSUE, Basis.BODY)
_WORDS = {
    Basis.BY_HAND: "Linked by hand",
    Basis.TRACKING_ISSUE: "Listed in the tracking issue",
    Basis.FILES: "Changes the KEP's files",
    Basis.EXCEPTION: "Named in an exception request",
    Basis.RELEASE_NOTE: "Its release note links the KEP",
    Basis.TITLE: "Its title names the KEP",
    Basis.FIXES: "It says that it fixes the KEP's issue",
    Basis.GATE: "Its title promotes the KEP's feature gate",
    Basis.FEATURE: "It is a feature, and cites the KEP or its issue",
    Basis.CITES_ISSUE: "Its description cites the KEP's issue",
    Basis.BODY: "Its description cites the KEP",
}


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim is one source's word that a pull request belongs to a KEP."""

    kep: int
    ref: Ref
    basis: Basis
    since: datetime
    stage: Stage | None = None
    release: Release | None = None
    url: str | None = None
    by: str | None = None
    until: datetime = FOREVER

    @property
    def evidence(self) -> Evidence:
        text = f"Linked by {self.by}" if self.by else _WORDS[self.basis]
        return Evidence(text, None if self.by else self.url or self.ref.url)


@dataclass(frozen=True, slots=True)
class KepPull:
    ref: Ref
    role: Role
    claims: tuple[Claim, ...]  # strongest first
    item: ItemAsOf | None  # None if we do not hold it

    def rests_on(self, *bases: Basis) -> bool:
        return any(claim.basis in bases for claim in self.claims)

    @property
    def implements(self) -> bool:
        """Citing a KEP is not implementing it."""
        return self.claims[0].basis not in CITING

    def merged_too_late(self, schedule: Schedule) -> bool:
        """The branch thaws before release day, and Prow gives what merges the next milestone."""
        if self.item is None or self.state is not State.MERGED:
            return False
        now = self.item.snapshot
        milestone = Release.match(now.milestone)
        is_after = now.closed_at is not None and schedule.has_passed(Phase.RELEASE, now.closed_at)
        return is_after or (milestone is not None and milestone > schedule.release)

    @property
    def state(self) -> State | None:
        if self.item:
            return self.item.snapshot.state
        has_merged = self.rests_on(Basis.RELEASE_NOTE, Basis.FILES)  # both come from git then
        return State.MERGED if has_merged else None


@dataclass(frozen=True)
class Window:
    """Work counts towards a release from the day of the release before until its own."""

    release: Release
    after: datetime
    until: datetime


def claims_of(
    item: Item, spans: Sequence[Span], repos: Repos, *, shares_keps: bool
) -> Iterator[Claim]:
    """A pull request's description and files are today's, so they count from its creation."""
    created = item.created_at
    if item.type is ItemType.ISSUE:
        if item.repo == repos.enhancements:
            for x, since, until in said_when(item, partial(listed_pull_requests, repos=repos)):
                basis = Basis.TRACKING_ISSUE
                yield Claim(item.number, x.ref, basis, since, x.stage, x.release, until=until)
        return
    if item.repo == repos.enhancements:
        yield from (Claim(kep, item.ref, Basis.FILES, created) for kep in keps_changed(item.files))
    if not shares_keps:  # its titles and folders have its own KEPs' numbers
        cited = keps_in_text(item.body, spelt_out=True)
        yield from (Claim(kep, item.ref, Basis.BODY, created) for kep in cited)
        return
    named: dict[int, datetime] = {}
    for span in spans:
        for kep in keps_in_title(span.snapshot.title):
            named.setdefault(kep, span.start)
    yield from (Claim(kep, item.ref, Basis.TITLE, since) for kep, since in named.items())
    yield from (Claim(kep, item.ref, Basis.BODY, created) for kep in keps_in_text(item.body))


def keps_changed(paths: Sequence[str]) -> list[int]:
    """Return the KEPs whose files are among the paths.

    A sweep has none, and nor has a change to the repository's tools that mends a KEP on its way.
    """
    matches = filter(None, map(_KEP_FILE.match, paths))
    numbers = sorted({int(found[1] or found[2]) for found in matches})
    return [] if len(numbers) > MOST_KEPS or any(map(_TOOLING.match, paths)) else numbers


def link(claims: Iterable[Claim], item: ItemAsOf | None, repos: Repos) -> KepPull | None:
    """Join the claims about one pull request, or return None if none holds at its moment."""
    ranked = sorted(claims, key=lambda claim: claim.basis.rank)
    if item:
        if item.type is not ItemType.PR or item.is_cherry_pick:
            return None
        titled = keps_in_title(item.snapshot.title)
        ranked = [
            claim for claim in ranked if claim.basis is not Basis.TITLE or claim.kep in titled
        ]
    if not ranked:
        return None
    return KepPull(ranked[0].ref, repos.role_of(ranked[0].ref.repo), tuple(ranked), item)


def is_for(link: KepPull, window: Window, stage: Stage | None) -> bool:
    """Tell whether the pull request is work towards the release. One that slips is in several."""
    placed = {claim.release for claim in link.claims if claim.release}
    if window.release in placed:
        return True
    stages = {claim.stage for claim in link.claims if claim.stage}
    if stage and stages and stage not in stages:
        return False
    if link.item is None:
        merges = [claim.since for claim in link.claims if claim.basis is Basis.FILES]
        if merges:
            return window.after < merges[0] <= window.until
        return not placed and stage in stages
    item, now = link.item, link.item.snapshot
    if link.role is Role.DOCS and (branch := Release.match((item.base or "").removeprefix("dev-"))):
        return branch == window.release
    if now.state is State.MERGED and window.release == Release.match(now.milestone):
        return True
    if placed and min(placed) > window.release and now.closed_at is None:
        return False
    return item.created_at <= window.until and (now.closed_at or FOREVER) > window.after
