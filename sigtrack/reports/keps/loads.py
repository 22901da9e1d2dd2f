"""Count how many KEPs each approver carries, beside what they carried before."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sigtrack.domain.releases import Release
from sigtrack.reports.tables import Column, Medium, known, listed

RELEASES_COMPARED = 4

Named = Iterable[tuple[str, int]]  # a login, and a KEP that names it


@dataclass(frozen=True)
class Load:
    login: str
    keps: tuple[int, ...]
    before: dict[str, int]  # by release, oldest first

    @property
    def most_before(self) -> int | None:
        return max(self.before.values(), default=None)

    @property
    def is_a_record(self) -> bool:
        """One KEP is no burden, even for someone new."""
        return len(self.keps) > max(self.most_before or 0, 1) and bool(self.before)


LOAD_COLUMNS: tuple[Column[Load], ...] = (
    Column("Approver", lambda row: row.login),
    Column("KEPs", lambda row: len(row.keps), is_number=True),
    Column("Most before", lambda row: known(row.most_before), is_number=True),
    Column(
        "Earlier releases",
        lambda row: listed(f"{r}: {n}" for r, n in row.before.items()),
        Medium.EXPORT,
    ),
    Column("Which", lambda row: listed(row.keps), Medium.EXPORT),
)


def loads(now: Named, past: Mapping[Release, Named], others: Sequence[str] = ()) -> list[Load]:
    """Return the busiest first, and include `others` even with no KEP. Logins ignore case."""
    spelling: dict[str, str] = {}

    def by_login(named: Named) -> dict[str, set[int]]:
        found = defaultdict(set)
        for login, number in named:
            spelling.setdefault(login.lower(), login)
            found[login.lower()].add(number)
        return found

    current, before = by_login(now), {str(r): by_login(past[r]) for r in sorted(past)}
    rows = (
        Load(
            login=spelling.get(key, key),
            keps=tuple(sorted(current.get(key, ()))),
            before={release: len(then.get(key, ())) for release, then in before.items()},
        )
        for key in {*current, *map(str.lower, others)}
    )
    return sorted(rows, key=lambda row: (-len(row.keps), row.login.lower()))
