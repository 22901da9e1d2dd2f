"""Work out which KEPs could go into a release, and why."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.items import State
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, KepMetadata, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.keps.record import CYCLE_LENGTH
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.history import LONG_IN_BETA
from sigtrack.domain.wording import Labelled

_ALIVE = (None, KepStatus.PROVISIONAL, KepStatus.IMPLEMENTABLE, KepStatus.IMPLEMENTED)
_NEXT = {Stage.ALPHA: Stage.BETA, Stage.BETA: Stage.STABLE}


class Reason(Labelled):
    """The reason that is likeliest to bring a KEP in comes first."""

    AIMED = "aimed"
    SLIPPED = "slipped"
    NEXT_STAGE = "next_stage"
    NEW = "new"
    LONG_IN_BETA = "long_in_beta"
    LONG_IN_ALPHA = "long_in_alpha"
    ADDED = "added"


@dataclass(frozen=True, slots=True)
class PastTry:
    release: Release
    stage: Stage | None
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Ground:
    reason: Reason
    stage: Stage | None  # the stage that it argues for
    text: str


def grounds(
    kep: Kep,
    aiming: Attempt | None,
    record: Sequence[PastTry],
    reached: Mapping[Stage, PastTry],
    release: Release,
    as_of: datetime,
) -> Iterator[Ground]:
    """Yield the reasons why a KEP could go into the release.

    `record` has its earlier tries, oldest first, and `reached` the stages that they came to.
    """
    if aiming:
        by = "kep.yaml" if aiming.proposal else "a pull request" if aiming.draft else "its issue"
        yield Ground(Reason.AIMED, aiming.stage_at(as_of), f"Aimed at {release} by {by}")
    file, last = kep.latest_metadata, next(reversed(record), None)
    is_deleted = kep.file is not None and kep.file.deleted_at is not None
    if is_deleted or (file and file.status not in _ALIVE):
        return
    if last and last.outcome is Outcome.MISSED and last.stage not in reached:
        yield Ground(Reason.SLIPPED, last.stage, f"Slipped from {last.release}")
    elif last == PastTry(release + -1, Stage.STABLE, Outcome.UNKNOWN):
        yield Ground(Reason.SLIPPED, Stage.STABLE, f"Unless it became stable in {release + -1}")
    elif last and last.outcome is Outcome.IN_PROGRESS:
        if last.stage in _NEXT:
            text = f"If {last.stage} ships in {last.release}"
            yield Ground(Reason.NEXT_STAGE, _NEXT[last.stage], text)
    elif reached:
        is_implementable = file is not None and file.status is KepStatus.IMPLEMENTABLE
        yield from _by_its_stage(reached, release, is_implementable=is_implementable)
    elif not record and _is_new(kep, as_of):
        yield Ground(Reason.NEW, (file and file.stage) or Stage.ALPHA, "Newly proposed")
    if file and not aiming and (forecast := _forecast(file, reached, release)):
        yield Ground(Reason.NEXT_STAGE, forecast, f"kep.yaml forecasts {forecast} in {release}")


def lacks_a_tech_lead(
    stage: Stage | None,
    approvers: Collection[str],
    assigned: Collection[str],
    leads: Collection[str],
) -> bool:
    """Past alpha, an approver whom the SIG has assigned will do instead."""
    has_a_lead = any(login.lower() in leads for login in approvers)
    return not has_a_lead and not (assigned and stage not in (Stage.ALPHA, None))


def _by_its_stage(
    reached: Mapping[Stage, PastTry],
    release: Release,
    *,
    is_implementable: bool,
) -> Iterator[Ground]:
    if not reached.keys() <= _NEXT.keys():
        return
    stage = Stage.BETA if Stage.BETA in reached else Stage.ALPHA
    arrival = reached[stage]
    doubt = ", if it shipped then" if arrival.outcome is Outcome.UNKNOWN else ""
    since = f"{arrival.release}{doubt}"
    if release <= arrival.release + LONG_IN_BETA:
        yield Ground(Reason.NEXT_STAGE, _NEXT[stage], f"{stage.capitalize()} since {since}")
    elif stage is Stage.BETA:
        yield Ground(Reason.LONG_IN_BETA, Stage.STABLE, f"Long in beta, since {since}")
    elif is_implementable:
        yield Ground(Reason.LONG_IN_ALPHA, Stage.BETA, f"Long in alpha, since {since}")


def _forecast(
    file: KepMetadata, reached: Mapping[Stage, PastTry], release: Release
) -> Stage | None:
    """Return the next stage if kep.yaml plans it for the release. Later ones are rarely kept up."""
    ahead = [x for x in file.milestones if x not in reached]
    first = min(ahead, key=list(Stage).index, default=None)
    is_passed = first in GRADUATION and Stage.STABLE in reached
    return first if first and file.milestones[first] == release and not is_passed else None


def _is_new(kep: Kep, as_of: datetime) -> bool:
    if kep.file:
        return bool(kep.draft) or as_of < kep.file.added_at + 2 * CYCLE_LENGTH
    spans = kep.issue.spans if kep.issue else ()
    is_open = bool(spans) and spans[-1].snapshot.state is State.OPEN
    return bool(kep.draft) or (is_open and as_of < spans[0].start + CYCLE_LENGTH)
