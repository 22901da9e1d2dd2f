"""Report on one KEP across releases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.domain.entries import AnyContent, Entry, PlanDecision
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import story
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.feature_gates import GateStep
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, Answer, FeatureGate, KepMetadata, Stage
from sigtrack.domain.keps.on_record import on_record
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.releases import Release, on_every_kubelet
from sigtrack.domain.times import format_day
from sigtrack.reports.base import Report, Subproject
from sigtrack.reports.coverage import WITH_THE_WEBSITE, release_gaps
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import gather_facts, outcome_facts
from sigtrack.reports.keps.rows import KepRow, PullRow, kep_row, pull_row
from sigtrack.reports.keps.signals import proven_signals
from sigtrack.reports.meeting.notes import Discussion, discussions_of
from sigtrack.reports.releases import Releases
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.keps import own_pulls
from sigtrack.reports.tables import Column, Table, item_link, known
from sigtrack.store import entries
from sigtrack.store.files.feature_gates import code_gates
from sigtrack.store.keps import documents, keps
from sigtrack.store.subprojects import keps as own_keps


@dataclass(frozen=True)
class ReleaseRow:
    release: Release
    stage: Stage | None
    is_out: bool
    outcome: Outcome
    evidence: tuple[Evidence, ...]
    despite: tuple[Evidence, ...]  # what says otherwise
    pull_requests: tuple[PullRow, ...]


@dataclass(frozen=True)
class GateRow:
    name: str
    components: tuple[str, ...]
    steps: tuple[GateStep, ...] | None  # None if no source has it
    url: str | None


@dataclass(frozen=True)
class KubeletReach:
    stage: Stage
    since: Release
    is_confirmed: bool  # or else only kep.yaml says so
    on_every_kubelet: Release  # the first control plane whose supported kubelets all have it


@dataclass(frozen=True)
class VersionSkew:
    answer: Answer | None  # None if there is no README to read
    text: str
    url: str | None
    kubelets: tuple[KubeletReach, ...]


@dataclass(frozen=True, kw_only=True)
class KepReport(Report):
    number: int
    title: str
    sig: str | None
    folder: str | None
    other_folders: tuple[str, ...]  # the other folders that share the number
    renumbered_to: int | None
    unreadable: bool  # the latest kep.yaml is broken, so `metadata` is an earlier one
    metadata: KepMetadata | None
    file_url: str | None
    issue_url: str | None
    readiness: KepRow | None  # in the release asked for, or else in its latest
    entries: tuple[Entry[AnyContent], ...]  # the entries about that release
    plans: tuple[Entry[PlanDecision], ...]  # for that release and any later one, newest first
    gates: tuple[GateRow, ...]
    version_skew: VersionSkew
    releases: tuple[ReleaseRow, ...]  # newest first
    history: tuple[Evidence, ...]  # newest first
    meetings: tuple[Discussion, ...]  # the meetings that discussed it, newest first
    subproject: Subproject = None

    def tables(self) -> list[Table[PullRow]]:
        return [pull_table(each.release, each.pull_requests) for each in self.releases]


_PULL_COLUMNS: tuple[Column[PullRow], ...] = (
    Column("Kind", lambda pull: pull.role),
    Column(
        "Pull request", lambda pull: item_link(pull.repo, pull.number), sort_key=lambda x: x.number
    ),
    Column("Title", lambda pull: known(pull.title)),
    Column("State", lambda pull: known(pull.state)),
)


def pull_table(release: Release, pulls: tuple[PullRow, ...]) -> Table[PullRow]:
    return Table(f"release-{release}", f"Pull requests in {release}", _PULL_COLUMNS, pulls)


def kep_report(scope: Scope) -> KepReport:
    if (number := scope.query.kep) is None:
        raise InputError("The kep report needs a KEP's number, as in --kep 2712 or ?kep=2712.")
    as_of, folder = scope.as_of, scope.query.folder
    own = scope.subproject  # entries and PRR files with this number are Kubernetes'
    found = own_keps.keps(scope.project, as_of, [number]) if own else keps.keps([number], as_of)
    if not found:
        name = f"{number} of {own}" if own else number
        raise NotFoundError(f"No KEP {name} is known as of {format_day(as_of)}.")
    furthest = max(found, key=lambda each: sorted(each.releases_named, reverse=True))
    kep = next((each for each in found if each.folder == folder), furthest)
    owner = next(iter(kep.owners_at(as_of)), None)
    scope = scope.for_sig(owner)
    attempts = [each for each in attempts_of(found, scope) if each.kep is kep][::-1]
    tries = outcome_facts(attempts, scope, with_edits=True)
    asked = [each for each in attempts if each.release == scope.release]
    chosen = (asked or attempts or _if_it_tried(kep, scope))[:1]
    shown = next(iter(gather_facts(chosen, scope, looking_back=True)), None)
    [signals] = proven_signals([shown], as_of) if shown and tries else [()]
    rows = tuple(map(_release_row, tries))
    file = kep.revisions[-1] if kep.revisions else kep.draft
    notes = []
    if folder not in (None, kep.folder):
        notes.append(f"It has no such folder. This is {kep.folder or 'its only one'}.")
    if scope.query.release and attempts and not asked:
        notes.append(f"It made no try at {scope.release}. This is its latest.")
    return KepReport(
        as_of=as_of,
        filter_notes=tuple(notes),
        git_gaps=release_gaps(scope.project, WITH_THE_WEBSITE, as_of),
        number=kep.number,
        title=kep.title,
        sig=owner,
        folder=kep.folder,
        other_folders=tuple(each.folder for each in found if each is not kep and each.folder),
        renumbered_to=None if own else keps.renumbered_to(kep),
        unreadable=bool(kep.file and kep.file.unreadable),
        metadata=file.content if file else None,
        file_url=file.url if file else None,
        issue_url=kep.issue.ref.url if kep.issue else None,
        readiness=kep_row(shown, scope.query.deadline, signals) if shown else None,
        entries=shown.entries if shown else (),
        plans=() if own else _plans(kep, shown.attempt.release if shown else None, scope.as_of),
        gates=tuple(
            _gate_row(gate, scope.releases) for gate in (file.content.feature_gates if file else ())
        ),
        version_skew=VersionSkew(None, "", None, ())
        if own
        else _version_skew(kep, rows, scope.releases),
        releases=rows,
        history=_history(kep, tries, scope),
        meetings=discussions_of(kep.id, scope),
        subproject=own,
    )


def _if_it_tried(kep: Kep, scope: Scope) -> list[Attempt]:
    """A KEP that has aimed at no release can still see what it lacks for this one."""
    stage = kep.latest_metadata.stage if kep.latest_metadata else None
    if scope.schedule is None:
        return []
    return [
        Attempt(
            kep,
            scope.schedule,
            stage,
            None,
            None,
            None,
            (),
            on_record(kep, scope.releases.public_record),
        )
    ]


def _plans(kep: Kep, since: Release | None, as_of: datetime) -> tuple[Entry[PlanDecision], ...]:
    """A KEP that was declined has no attempt at that release, so this is its only trace."""
    entered = entries.in_force(as_of, PlanDecision, kep=kep.number)
    last = {entry.content.release: entry for entry in entered}
    return tuple(last[x] for x in sorted(last, reverse=True) if since is None or x >= since)


def _release_row(facts: KepFacts) -> ReleaseRow:
    judgement = judge(facts)
    return ReleaseRow(
        release=facts.attempt.release,
        stage=facts.attempt.stage,
        is_out=facts.is_over,
        outcome=judgement.outcome,
        evidence=judgement.evidence,
        despite=judgement.despite,
        pull_requests=tuple(map(pull_row, facts.links)),
    )


def _history(kep: Kep, tries: list[KepFacts], scope: Scope) -> tuple[Evidence, ...]:
    releases = scope.releases
    approvals = {} if kep.subproject else keps.prr_approvals([kep.number], releases.as_of)
    history = [
        *story.file_entries(kep),
        *story.prr_entries(approvals.get(kep.number, ())),
        *(entry for each in tries for entry in story.attempt_entries(each)),
        *story.pull_entries(own_pulls(kep, scope) if kep.subproject else ()),
    ]
    if kep.issue:
        schedules = {release: releases.schedule_of(release) for release in releases.published}
        history += story.issue_entries(kep.issue, schedules, settings.SIGTRACK.labels)
    return tuple(sorted(dict.fromkeys(history), key=lambda entry: entry.at or releases.as_of)[::-1])


def _gate_row(gate: FeatureGate, releases: Releases) -> GateRow:
    key, project, as_of = gate.name.lower(), releases.project, releases.as_of
    repo = project.roles.code
    listed = own_keps.code_gates(repo, as_of) if project.is_subproject else code_gates(as_of)
    known = releases.public_record.gates.get(key)
    steps, url = (known.steps, known.url) if known else ((), None)
    if listed and key in listed.gates:  # it has what has merged for the release under way
        steps += tuple(x for x in listed.gates[key].steps if not known or x.since > known.through)
        url = url or listed.url
    return GateRow(gate.name, gate.components, steps or None, url)


def _arrivals(
    kep: Kep, file: KepMetadata, rows: Sequence[ReleaseRow], releases: Releases
) -> Iterator[KubeletReach]:
    gates = on_record(kep, releases.public_record).gates
    for stage in GRADUATION:
        tries = {row.release: row.outcome for row in rows if row.stage is stage}
        shipped = [release for release in tries if tries[release] is Outcome.SHIPPED]
        arrived = [at for gate in gates if (at := gate.reached(stage))] or shipped
        planned = file.milestones.get(stage)
        if arrived:
            yield KubeletReach(stage, min(arrived), True, on_every_kubelet(min(arrived)))
        elif planned and tries.get(planned) is not Outcome.MISSED:
            yield KubeletReach(stage, planned, False, on_every_kubelet(planned))


def _version_skew(kep: Kep, rows: Sequence[ReleaseRow], releases: Releases) -> VersionSkew:
    merged = documents.merged(kep, releases.as_of)
    readme = next(filter(None, (each.readme for each in (merged, *kep.proposals.values()))), None)
    metadata = kep.metadata or kep.latest_metadata
    arrivals = (
        _arrivals(kep, metadata, rows, releases) if metadata and _touches_kubelet(metadata) else ()
    )
    return VersionSkew(
        answer=readme.content.version_skew if readme else None,
        text=readme.content.version_skew_text if readme else "",
        url=readme.url if readme else None,
        kubelets=tuple(arrivals),
    )


def _touches_kubelet(metadata: KepMetadata) -> bool:
    """Go by the components of the KEP's gates, or by its SIG if it lists none."""
    components = [name.lower() for gate in metadata.feature_gates for name in gate.components]
    if components:
        return any("kubelet" in name for name in components)
    return metadata.owning_sig == "node"
