"""List the KEPs that went from alpha to stable, and those that stay in beta."""

from dataclasses import dataclass

from sigtrack.domain.keps.metadata import KepStatus, Stage
from sigtrack.domain.keps.on_record import on_record
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.history import LONG_IN_BETA, stages_reached
from sigtrack.reports.retro.outcomes import Histories
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, kep_link, known

_ALIVE = (KepStatus.IMPLEMENTABLE, KepStatus.IMPLEMENTED)


@dataclass(frozen=True, slots=True)
class GraduatedKep:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    alpha: Release
    stable: Release
    releases: int
    is_confirmed: bool  # both retros have it as shipped; or else one has it as unknown


@dataclass(frozen=True, slots=True)
class StuckKep:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    sig: str | None
    beta_since: Release
    is_confirmed: bool  # that release's retro has it as shipped; or else as unknown
    releases: int
    has_a_gate: bool  # or else its kep.yaml may only be stale


GRADUATED_COLUMNS: tuple[Column[GraduatedKep], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("Alpha", lambda kep: str(kep.alpha)),
    Column("Stable", lambda kep: str(kep.stable)),
    Column("Releases", lambda kep: kep.releases, is_number=True),
    Column("Both confirmed", lambda kep: "Yes" if kep.is_confirmed else "No"),
)
STUCK_COLUMNS: tuple[Column[StuckKep], ...] = (
    Column("KEP", lambda kep: kep_link(kep.number)),
    Column("Title", lambda kep: kep.title),
    Column("SIG", lambda kep: known(kep.sig), Medium.EXPORT),
    Column("Beta since", lambda kep: str(kep.beta_since)),
    Column("Shipped then", lambda kep: known("yes" if kep.is_confirmed else None), Medium.EXPORT),
    Column("Releases", lambda kep: kep.releases, is_number=True),
    Column("According to", lambda kep: "its gate" if kep.has_a_gate else "kep.yaml"),
)


def graduations(
    histories: Histories, release: Release, scope: Scope
) -> tuple[list[GraduatedKep], list[StuckKep]]:
    """Return the SIG's KEPs that had graduated by the release, and those that were stuck then."""
    graduated, stuck = [], []
    for kep in histories.keps:
        file, owners = kep.metadata, kep.owners_at(scope.as_of)
        if not file or (kep.file and kep.file.deleted_at) or not scope.covers(owners):
            continue
        reached = stages_reached(histories.of(kep), release)
        alpha, beta, stable = map(reached.get, (Stage.ALPHA, Stage.BETA, Stage.STABLE))
        if alpha and stable and alpha.release < stable.release:
            graduated.append(
                GraduatedKep(
                    number=kep.number,
                    title=kep.title,
                    folder=kep.own_folder,
                    alpha=alpha.release,
                    stable=stable.release,
                    releases=stable.release.minor - alpha.release.minor,
                    is_confirmed=alpha.outcome is stable.outcome is Outcome.SHIPPED,
                )
            )
        is_still_beta = file.status in _ALIVE and reached.keys() <= {Stage.ALPHA, Stage.BETA}
        if beta and is_still_beta and beta.release + LONG_IN_BETA <= release:
            gates = on_record(kep, scope.releases.public_record).gates
            stuck.append(
                StuckKep(
                    number=kep.number,
                    title=kep.title,
                    folder=kep.own_folder,
                    sig=next(iter(owners), None),
                    beta_since=beta.release,
                    is_confirmed=beta.outcome is Outcome.SHIPPED,
                    releases=release.minor - beta.release.minor,
                    has_a_gate=any(gate.stage_in(release) is Stage.BETA for gate in gates),
                )
            )
    return graduated, sorted(stuck, key=lambda each: (each.beta_since, each.number))
