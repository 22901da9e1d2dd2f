from dataclasses import dataclass

from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release


@dataclass(frozen=True)
class Announcement:
    release: Release
    total: int  # how many enhancements the post counts
    stable_total: int | None
    stages: dict[int, Stage]  # by tracking issue. Of alphas and betas it has only highlights.

    @property
    def releases_named(self) -> frozenset[Release]:
        return frozenset([self.release])

    @property
    def lists_every_stable(self) -> bool:
        listed = list(self.stages.values()).count(Stage.STABLE)
        return self.stable_total is not None and listed >= self.stable_total
