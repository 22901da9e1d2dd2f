"""Gather a subproject's own KEPs into the attempts and facts that the KEP reports are made of."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf, snapshot_at
from sigtrack.domain.items import Ref, Role, State
from sigtrack.domain.keps.attempts import Attempt, attempt, without_namesakes
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.links import CITING, Basis, Claim, KepPull, link
from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.keps.on_record import on_record
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.keps import role_by_files, stage_promoted_to
from sigtrack.domain.times import FOREVER
from sigtrack.reports.coverage import repos_read
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.turns import turns_of
from sigtrack.store.items import visibility
from sigtrack.store.items.by_ref import changed_files, items_as_of
from sigtrack.store.subprojects import git
from sigtrack.store.subprojects import keps as stored

_ROLES = list(Role)


class _Work:
    """This holds some KEPs' pull requests, and tells which release each is work towards."""

    def __init__(self, keps: Collection[Kep], scope: Scope) -> None:
        self.releases = scope.subproject_releases
        repo, tags = self.releases.repo, self.releases.tags
        self.tagged = git.released_in(repo, max(tags)) if tags else {}
        coming = self.releases.merges(self.releases.running) if self.releases.running else ()
        self.untagged = {x.number for x in coming or ()}
        claims: dict[int, dict[Ref, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        for claim in stored.claims(repo, {kep.number for kep in keps}, scope.as_of):
            claims[claim.kep][claim.ref].append(claim)
        refs = {ref for of_kep in claims.values() for ref in of_kep}
        self.files, items = changed_files(refs), items_as_of(refs, scope.as_of)
        if repo in visibility.dropped(scope.as_of):  # what has become of the open ones is unknown
            items = {ref: item for ref, item in items.items() if not item.is_open}
        self.links = {
            number: [x for ref in sorted(said) if (x := self._link(said[ref], items.get(ref)))]
            for number, said in claims.items()
        }

    def _link(self, claims: list[Claim], item: ItemAsOf | None) -> KepPull | None:
        first = claims[0]
        if item is None:  # only git can speak of one that is not held, or did not exist yet
            is_merged = first.ref.number in self.tagged or first.ref.number in self.untagged
            claims = [x for x in claims if is_merged and x.basis is Basis.FILES]
        elif settings.SIGTRACK.labels.feature in item.snapshot.labels:
            claims = [replace(x, basis=Basis.FEATURE) if x.basis in CITING else x for x in claims]
        if not (found := link(claims, item, self.releases.project.roles)):
            return None
        role = role_by_files(self.files.get(found.ref), changes_a_kep=found.rests_on(Basis.FILES))
        return replace(found, role=role)

    def release_of(self, pull: KepPull) -> Release | None:
        """Git places what has merged. The rest goes by the day it closed, or by its milestone."""
        number, running = pull.ref.number, self.releases.running
        if number in self.tagged or number in self.untagged or not pull.item:
            return self.tagged.get(number, running)
        now = pull.item.snapshot
        if now.closed_at:
            return self.release_at(now.closed_at)
        planned = Release.match(now.milestone)
        return planned if planned and running and planned > running else running

    def release_at(self, moment: datetime) -> Release | None:
        later = (x for x, at in self.releases.days.items() if at >= moment)
        return min(later, default=self.releases.running)

    def towards(self, number: int, release: Release) -> list[KepPull]:
        return [x for x in self.links.get(number, ()) if self.release_of(x) == release]

    def features(self, kep: Kep) -> dict[Release, list[KepPull]]:
        """Return the code that carries a KEP forward. A bug's fix puts it in no release."""
        found, feature = defaultdict(list), settings.SIGTRACK.labels.feature
        for pull in self._code(kep):
            is_feature = pull.item and feature in pull.item.snapshot.labels
            counts = (is_feature or _promoted_to(pull)) and not self._is_dormant(pull)
            if counts and (release := self.release_of(pull)):
                found[release].append(pull)
        return found

    def left_open(self, tried: Attempt) -> Iterator[KepPull]:
        """Yield the code that was open when a release at which kep.yaml aimed came out."""
        tag = self.releases.tags.get(tried.release)
        if not (tag and tried.proposal):
            return
        for pull in self._code(tried.kep):
            item = pull.item
            if item and item.created_at <= tag.at < (item.snapshot.closed_at or FOREVER):
                yield pull

    def is_proposed(self, kep: Kep) -> bool:
        links = self.links.get(kep.number, ())
        return any(x.rests_on(Basis.FILES) and x.state is not State.CLOSED for x in links)

    def _is_dormant(self, pull: KepPull) -> bool:
        """Tell whether it is open, and its author has done nothing since the last release."""
        item, tags = pull.item, self.releases.tags
        if not (item and item.is_open and tags):
            return False
        return (item.author_active_at or item.last_activity) < tags[max(tags)].at

    def _code(self, kep: Kep) -> Iterator[KepPull]:
        live = (x for x in self.links.get(kep.number, ()) if x.state is not State.CLOSED)
        return (x for x in live if x.role is Role.CODE and x.implements)


def own_attempts(
    keps: Collection[Kep], scope: Scope, only: Collection[Release] | None = None
) -> list[Attempt]:
    """Return the attempts, oldest first. Few keep kep.yaml up, so the work itself counts too."""
    work, releases = _Work(keps, scope), scope.subproject_releases
    by_release = defaultdict(list)
    for kep in (x for x in keps if x.file or work.is_proposed(x)):
        features, record = work.features(kep), on_record(kep, releases.public_record)
        milestones = filter(None, map(Release.match, kep.issue.milestones if kep.issue else ()))
        named = {*kep.releases_named, *record.reached.values(), *features, *milestones}
        # One whose kep.yaml names no release would be on no board, so it is on that of its merge.
        first = work.release_at(kep.file.added_at) if kep.file and not named else None
        named.update(filter(None, [first]))
        for release in named if only is None else named.intersection(only):
            if releases.is_passed_over(release):
                continue
            schedule = releases.schedule_of(release)
            bare = Attempt(kep, schedule, None, None, None, None, (), record)
            made = attempt(replace(kep, issue=None), record, schedule, (), settings.SIGTRACK.labels)
            if made:
                by_release[release].append(replace(made, kep=kep))
            elif release in (*features, first) or _is_in_milestone(bare, scope):
                by_release[release].append(replace(bare, stage=_stage_of_work(bare, features)))
    return [x for release in sorted(by_release) for x in without_namesakes(by_release[release])]


def _is_in_milestone(tried: Attempt, scope: Scope) -> bool:
    issue = tried.kep.issue
    then = snapshot_at(issue.spans, tried.last_at(scope.as_of)) if issue else None
    return bool(then and Release.match(then.milestone) == tried.release)


def _promoted_to(pull: KepPull) -> Stage | None:
    return stage_promoted_to(pull.item.snapshot.title) if pull.item else None


def _stage_of_work(tried: Attempt, features: dict[Release, list[KepPull]]) -> Stage | None:
    """Return the stage of work in a release that kep.yaml does not name, if anything tells it."""
    release, then = tried.release, tried.kep.revision_near(tried.last_at(FOREVER))
    if by_gate := next(filter(None, (x.stage_in(release) for x in tried.limiting_gates)), None):
        return by_gate
    stages = {_promoted_to(pull) for x in features if x <= release for pull in features[x]}
    if then and then.content.milestones.get(then.content.stage or Stage.ALPHA, release) <= release:
        stages.add(then.content.stage)
    return next((stage for stage in reversed(GRADUATION) if stage in stages), None)


def own_pulls(kep: Kep, scope: Scope) -> list[KepPull]:
    """Return all its pull requests, which need not be in a release that it tried for."""
    return _Work([kep], scope).links.get(kep.number, [])


def own_facts(attempts: Sequence[Attempt], scope: Scope) -> list[KepFacts]:
    """Entries about a KEP are about Kubernetes' of that number, so none is among these facts."""
    work, releases = _Work([each.kep for each in attempts], scope), scope.subproject_releases
    linked = [
        sorted(
            {
                x.ref: x for x in (*work.towards(a.kep.number, a.release), *work.left_open(a))
            }.values(),
            key=lambda x: (_ROLES.index(x.role), x.ref),
        )
        for a in attempts
    ]
    turns = turns_of({x.ref: x.item for links in linked for x in links if x.item}.values(), scope)
    polled = frozenset(Role if releases.repo in repos_read() else ())
    return [
        KepFacts(
            attempt=each,
            as_of=scope.as_of,
            labels=settings.SIGTRACK.labels,
            merged=None,
            links=tuple(links),
            polled=polled,
            files=work.files,
            turns=turns,
            code_gates=stored.code_gates(releases.repo, scope.as_of),
            in_tag=frozenset(
                x.ref.number for x in links if work.tagged.get(x.ref.number) == release
            )
            if release in releases.tags
            else None,
        )
        for each, links in zip(attempts, linked, strict=True)
        for release in [each.release]
    ]
