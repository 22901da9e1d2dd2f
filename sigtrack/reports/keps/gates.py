"""Report where a SIG's kep.yaml files and the feature gates disagree."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import record
from sigtrack.domain.keps.feature_gates import Gate
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.on_record import on_record
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.releases import Release
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITH_THE_WEBSITE, source_gaps
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Link, Table, kep_link
from sigtrack.store.keps import keps

_ALIVE = (KepStatus.PROVISIONAL, KepStatus.IMPLEMENTABLE, KepStatus.IMPLEMENTED)


@dataclass(frozen=True)
class Mismatch:
    number: int
    title: str
    gate: Evidence  # what the gate shows
    line: str  # as kep.yaml has it, or empty if it lacks one
    change_to: str | None  # None if only its authors can say
    file_url: str


_COLUMNS: tuple[Column[Mismatch], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("The gate", lambda row: Link(row.gate.text, row.gate.url)),
    Column("kep.yaml has", lambda row: Link(row.line or "no such line", row.file_url)),
    Column("Change it to", lambda row: row.change_to or "a later release"),
)


@dataclass(frozen=True, kw_only=True)
class GatesReport(Report):
    sig: str
    compared: int | None  # KEPs with a gate that is known; None if no gate has been read
    mismatches: tuple[Mismatch, ...]

    def tables(self) -> list[Table[Mismatch]]:
        title = "Where kep.yaml and the gates disagree"
        return [Table("mismatches", title, _COLUMNS, self.mismatches, self.compared is None)]


def gates_report(scope: Scope) -> GatesReport:
    public, as_of = scope.releases.public_record, scope.as_of
    gated = {number for number, file in keps.current_metadata(as_of) if file.promotable_gates}
    ours = [
        (kep, file.content, file.url)
        for kep in keps.keps(gated, as_of)
        if scope.covers(kep.owners_at(as_of))
        for file in kep.revisions[-1:]
        if file.content.status in _ALIVE
    ]
    confirmed = {
        (each.attempt.kep.number, each.attempt.stage, each.attempt.release)
        for each in outcome_facts(attempts_of([kep for kep, *_ in ours], scope), scope)
        if any(record.announced(each.attempt))
        or (each.notes and any(record.noted(each.attempt, each.notes)))
    }
    return GatesReport(
        as_of=as_of,
        git_gaps=source_gaps(WITH_THE_WEBSITE, as_of),
        sig=scope.sig.name,
        compared=sum(bool(on_record(kep, public).gates) for kep, *_ in ours)
        if public.gates
        else None,
        mismatches=tuple(
            Mismatch(kep.number, kep.title, gate, line, change_to, url)
            for kep, file, url in ours
            for gate, line, change_to in _differences(kep, file, public, confirmed)
        ),
    )


def _differences(
    kep: Kep,
    file: KepMetadata,
    public: PublicRecord,
    confirmed: Collection[tuple[int, Stage | None, Release]],
) -> Iterator[tuple[Evidence, str, str | None]]:
    """Where the announcement or the notes bear kep.yaml out, it is the gate's page that errs."""
    yield from _misnamed(file, public)
    gates = [gate for gate in on_record(kep, public).gates if _tells_of(file, gate)]
    for stage in GRADUATION if gates else ():
        if (kep.number, stage, file.milestones.get(stage)) not in confirmed:
            yield from _of_milestone(stage, file, gates)
    now = {gate.steps[-1].stage for gate in gates}
    if len(now) == 1 and now <= set(GRADUATION[1:]):
        [stage], gate = now, gates[0]
        if file.stage in GRADUATION[: GRADUATION.index(stage)]:
            yield (
                Evidence(f"{gate.name} is {stage}", gate.url),
                f"stage: {file.stage}",
                f"stage: {stage}",
            )


def _tells_of(file: KepMetadata, gate: Gate) -> bool:
    """Tell whether the gate's history speaks for the KEP.

    It does not if it guards a deprecation or a later part of the work, or if its page is
    implausible.
    """
    if (
        not gate.steps
        or file.stage not in (None, *GRADUATION)
        or Stage.DEPRECATED in file.milestones
    ):
        return False
    first, beta = gate.steps[0], file.milestones.get(Stage.BETA)
    came_later = file.stage is Stage.STABLE and beta is not None and beta < first.since
    return not (first.stage is Stage.ALPHA and (first.default or came_later))


def _of_milestone(
    stage: Stage, file: KepMetadata, gates: list[Gate]
) -> Iterator[tuple[Evidence, str, str | None]]:
    """A milestone agrees with any release in which one of the gates changed at that stage."""
    written = file.milestones.get(stage)
    line = f'{stage}: "{written.milestone}"' if written else ""
    steps = {x.since: gate for gate in gates for x in gate.steps if x.stage is stage}
    may_follow = written and any(written > x.through and not x.reached(stage) for x in gates)
    if steps and written not in steps and not may_follow:
        first, gate = min(steps), steps[min(steps)]
        fact = Evidence(f"{gate.name} became {stage} in {first}", gate.url)
        yield fact, line, f'{stage}: "{first.milestone}"'
    elif written and not steps and all(written <= gate.through for gate in gates):
        last = gates[0].steps[-1]
        if last.stage in GRADUATION[: GRADUATION.index(stage)]:
            yield Evidence(f"{gates[0].name} is still {last.stage}", gates[0].url), line, None


def _misnamed(file: KepMetadata, public: PublicRecord) -> Iterator[tuple[Evidence, str, str]]:
    """A gate that is still to come has no page, so only a near miss counts."""
    first = min(file.milestones.values(), default=None)
    if not (first and public.pages_through and first <= public.pages_through):
        return
    unclaimed = [key for key in public.gates if key not in public.keps_by_gate]
    for named in file.promotable_gates:
        if named.is_core and named.name.lower() not in public.gates:
            for key in get_close_matches(named.name.lower(), unclaimed, n=1, cutoff=0.8):
                gate = public.gates[key]
                fact = Evidence(f"None has that name; the nearest is {gate.name}", gate.url)
                yield fact, f"name: {named.name}", f"name: {gate.name}"
