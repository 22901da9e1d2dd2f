"""Report a release's deadlines as they were published at the time."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, PatchRelease, Phase
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITHOUT_KEPS, release_gaps
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Table
from sigtrack.store.files.releases import next_patches

_COLUMNS: tuple[Column[Deadline], ...] = (
    # Not "Deadline", which would also sort the KEPs that share a page with it.
    Column("Phase", lambda deadline: deadline.name.label),
    Column("Due", lambda deadline: deadline.at),
)


@dataclass(frozen=True, kw_only=True)
class ScheduleReport(Report):
    sig: str
    release: Release | None
    # Only a subproject has these two.
    repo: Annotated[str | None, Field(exclude_if=lambda repo: repo is None)]
    release_is_estimated: Annotated[bool, Field(exclude_if=lambda is_so: not is_so)]
    deadlines: tuple[Deadline, ...]  # empty if no schedule is known
    next: Phase | None
    source: str | None
    patches: tuple[PatchRelease, ...]  # each supported branch's next patch release

    def tables(self) -> list[Table[Deadline]]:
        return [Table("deadlines", "Deadlines", _COLUMNS, self.deadlines, not self.deadlines)]


def schedule_report(scope: Scope) -> ScheduleReport:
    release, releases = scope.release, scope.releases
    is_own = scope.project.is_subproject
    deadlines = scope.schedule.deadlines if scope.schedule else ()
    return ScheduleReport(
        as_of=scope.as_of,
        git_gaps=release_gaps(scope.project, WITHOUT_KEPS, scope.as_of),
        filter_notes=tuple(filter(None, [release and releases.remark_on(release)])),
        sig=scope.sig.name,
        release=scope.release,
        repo=scope.subproject,
        release_is_estimated=bool(release and releases.is_estimated(release)),
        deadlines=deadlines,
        next=next((deadline.name for deadline in deadlines if deadline.at >= scope.as_of), None),
        source=releases.source_of(release) if release else None,
        patches=() if is_own else next_patches(scope.as_of, releases.days),
    )
