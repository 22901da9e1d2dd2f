"""When a KEP really came to each stage."""

from collections.abc import Iterable

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.releases import Release

LONG_IN_BETA = 3  # releases
_STAGES = list(Stage)


def stages_reached(
    number: int,
    file: KepMetadata,
    outcomes: Iterable[tuple[Attempt, Outcome]],
    public: PublicRecord,
    release: Release,
) -> dict[Stage, Release]:
    """Up to the release. Its gates outrank its outcomes, and those its kep.yaml."""
    reached = _as_written(file)
    for attempt, outcome in outcomes:
        stage, is_out = attempt.stage, outcome in (Outcome.MISSED, Outcome.IN_PROGRESS)
        if stage and outcome is Outcome.SHIPPED:
            reached[stage] = min(attempt.release, reached.get(stage, attempt.release))
        elif stage and is_out and reached.get(stage) == attempt.release:
            del reached[stage]
    gates = public.own_gates(number, (gate.name.lower() for gate in file.promotable_gates))
    for stage in GRADUATION if gates else ():
        if by_gates := [at for gate in gates if (at := gate.reached(stage))]:
            reached[stage] = min(by_gates)
        elif stage in reached and all(reached[stage] <= gate.through for gate in gates):
            del reached[stage]
    for post in public.announcements.values():
        has_a_stable_gate = gates and Stage.STABLE in reached
        if not has_a_stable_gate and post.content.stages.get(number) is Stage.STABLE:
            reached[Stage.STABLE] = post.content.release
    return {stage: at for stage, at in reached.items() if at <= release}


def _as_written(file: KepMetadata) -> dict[Stage, Release]:
    """A milestone beyond `stage` is a forecast, unless `latest-milestone` has come as far."""
    last, latest = _STAGES.index(file.stage) if file.stage else -1, file.latest_milestone
    return {
        stage: at
        for stage, at in file.milestones.items()
        if _STAGES.index(stage) <= last or (latest and at <= latest)
    }
