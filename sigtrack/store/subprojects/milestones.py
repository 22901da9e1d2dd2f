"""Store each version of the subprojects' milestones. A hidden repository seems to have none."""

from collections.abc import Iterator
from dataclasses import asdict, fields

from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.store import models
from sigtrack.store.cache import Version, writing

_COLUMNS = [field.name for field in fields(Milestone)]


@writing(Version.DATA)
def save(version: Milestone) -> None:
    models.Milestone.objects.update_or_create(
        repo=version.repo, number=version.number, seen_at=version.seen_at, defaults=asdict(version)
    )


def every() -> Iterator[Milestone]:
    rows = models.Milestone.objects.order_by("repo", "seen_at", "number").values_list(*_COLUMNS)
    return (Milestone(*row) for row in rows.iterator())
