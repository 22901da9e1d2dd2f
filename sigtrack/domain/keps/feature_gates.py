"""Feature gates show the release in which a feature really reached each stage."""

from dataclasses import dataclass, replace

from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.releases import Release

GATE_LIST_NAME = "versioned_feature_list.yaml"
GATE_LIST_PATH = f"test/compatibility_lifecycle/reference/{GATE_LIST_NAME}"


@dataclass(frozen=True, slots=True)
class GateStep:
    since: Release
    stage: Stage
    default: bool | None  # a stage repeats when this changes


@dataclass(frozen=True, slots=True)
class GateHistory:
    name: str
    steps: tuple[GateStep, ...]  # oldest first

    def reached(self, stage: Stage) -> Release | None:
        return next((step.since for step in self.steps if step.stage is stage), None)

    def stage_in(self, release: Release) -> Stage | None:
        for step in reversed(self.steps):
            if step.since <= release:
                return step.stage
        return None

    def is_behind(self, stage: Stage, release: Release) -> bool:
        return self.stage_in(release) in (None, *GRADUATION[: GRADUATION.index(stage)])


@dataclass(frozen=True, slots=True)
class Gate(GateHistory):
    """This is a gate's history as far as one source can tell it."""

    through: Release  # the source says nothing of later releases
    url: str

    @classmethod
    def known(cls, history: GateHistory, through: Release, url: str) -> "Gate":
        steps = tuple(step for step in history.steps if step.since <= through)
        return cls(history.name, steps, through, url)

    def over(self, page: "Gate") -> "Gate":
        """The code's list outranks a page, but may leave out the first stages."""
        if page.through > self.through or not self.steps:
            return page
        first = self.steps[0]
        earlier = (x for x in page.steps if x.since < first.since and x.stage is not first.stage)
        return replace(self, steps=(*earlier, *self.steps))
