"""Read a project's releases and deadlines as they were known at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from django.utils.functional import cached_property

from sigtrack.domain.entries import Entry, SoftFreeze
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.project import Project
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule, current_release
from sigtrack.store import entries
from sigtrack.store.files.feature_gates import public_record
from sigtrack.store.files.releases import schedules
from sigtrack.store.items.by_sig import milestones


@dataclass(frozen=True)
class Releases:
    """These are Kubernetes' releases. `SubprojectReleases` finds a subproject's."""

    project: Project
    as_of: datetime

    @cached_property
    def published(self) -> dict[Release, Schedule]:
        return {release: file.content for release, file in schedules(self.as_of).items()}

    def source_of(self, release: Release) -> str | None:
        file = schedules(self.as_of).get(release)
        return file.url if file else None

    def is_estimated(self, release: Release) -> bool:
        return False

    def overdue_since(self, release: Release) -> date | None:
        """Return the day that has passed without the release. A schedule's day is taken as kept."""
        return None

    def remark_on(self, release: Release) -> str | None:
        """Say where the release's day comes from, if that is not a published schedule."""
        return None

    @cached_property
    def days(self) -> dict[Release, datetime]:
        """Return when each release is due, or came out."""
        found = self.published.items()
        return {release: at for release, x in found if (at := x.at(Phase.RELEASE))}

    @cached_property
    def public_record(self) -> PublicRecord:
        return public_record(self.days, self.as_of)

    @cached_property
    def running(self) -> Release | None:
        """Return the release whose cycle is under way, or else the newest that is known."""
        if scheduled := current_release(self.published.values(), self.as_of):
            return scheduled
        return max(
            filter(None, map(Release.match_kubernetes, milestones(self.as_of))), default=None
        )

    @cached_property
    def frozen(self) -> Release | None:
        """Return the release that is between code freeze and thaw, if any."""
        if self.running is None:
            return None
        schedule = self.schedule_of(self.running)
        thaw, has_begun = (
            schedule.at(Phase.RELEASE),
            schedule.has_passed(Phase.CODE_FREEZE, self.as_of),
        )
        return self.running if has_begun and thaw and self.as_of < thaw else None

    def before(self, release: Release) -> Release | None:
        return release + -1

    def schedule_of(self, release: Release, sigs: Iterable[str] = ()) -> Schedule:
        """Return a release's schedule, with the soft freeze of the first of `sigs` that has one.

        A release that had no schedule yet has one with no deadlines.
        """
        schedule = self.published.get(release) or Schedule(release, ())
        soft = next(filter(None, (self.soft_freezes.get((sig, release)) for sig in sigs)), None)
        return schedule.with_soft_freeze(soft.content.day) if soft else schedule

    @cached_property
    def soft_freezes(self) -> dict[tuple[str, Release], Entry[SoftFreeze]]:
        entered = entries.in_force(self.as_of, SoftFreeze)
        return {(entry.content.sig, entry.content.release): entry for entry in entered}
