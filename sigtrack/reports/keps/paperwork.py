"""List what git alone tells of a release's KEPs, for a meeting that has nothing from GitHub."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sigtrack.domain.keps.checklist.check import Standing, worst
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.wording import spelled
from sigtrack.reports.keps.rows import KepRow, least_ready_first, tally
from sigtrack.reports.tables import Column, Table, kep_link, known


@dataclass(frozen=True, slots=True)
class PaperworkRow:
    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    stage: Stage | None
    state: Standing
    tally: str
    remark: str  # what it lacks or, once the release is out, how it fared


_COLUMNS: tuple[Column[PaperworkRow], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: spelled(known(row.stage))),
    Column("Paperwork", lambda row: row.tally),
    Column("Where it stands", lambda row: row.remark),
)


def paperwork_rows(keps: Iterable[KepRow], *, is_out: bool) -> tuple[PaperworkRow, ...]:
    def order(row: KepRow) -> tuple[int, ...]:
        if is_out:
            return row.status is not Status.TRACKED, row.number
        return *least_ready_first(row.paperwork), row.number

    return tuple(
        PaperworkRow(
            number=row.number,
            title=row.title,
            folder=row.folder,
            stage=row.stage,
            state=worst(check.state for check in row.paperwork),
            tally=tally(row.paperwork),
            remark=row.explanation if is_out else row.paperwork_lacks,
        )
        for row in sorted(keps, key=order)
    )


def paperwork_table(rows: Sequence[PaperworkRow], release: Release | None) -> Table[PaperworkRow]:
    return Table("paperwork", f"KEPs in {release}", _COLUMNS, rows)
