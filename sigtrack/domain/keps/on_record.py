"""Read one KEP's gates, and when it came to each stage, from the public record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

from sigtrack.domain.keps.feature_gates import Gate, GateHistory
from sigtrack.domain.keps.kep import Kep, KepFile
from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.keps.public_record import Promoted, PublicRecord
from sigtrack.domain.project import KepId
from sigtrack.domain.releases import Release

G = TypeVar("G", bound=GateHistory)


@dataclass(frozen=True)
class OnRecord:
    """Only a KEP's main gates speak for it.

    kep.yaml also lists the gates that it builds on, and side gates for lesser parts of the work.
    Neither moves when the KEP does.
    """

    _kep: Kep
    public: PublicRecord

    @cached_property
    def gates(self) -> Sequence[Gate]:
        """Return the KEP's main gates."""
        return self._main_among(self.public.gates)

    @cached_property
    def side_gates(self) -> list[Gate]:
        own = (self.public.gates[key] for key in self._own if key in self.public.gates)
        return [gate for gate in own if gate not in self.gates]

    @cached_property
    def limiting_gates(self) -> Sequence[Gate]:
        return self.limiting_among(self.public.gates)

    def limiting_among(self, known: Mapping[str, G]) -> Sequence[G]:
        """Return the gates that it cannot be ahead of: its first, and any that this replaced.

        With none of its own, those are the gates that it builds on.
        """
        if not (gates := self._main_among(known)):
            return [known[key] for key in self._named if key in known]
        began = {gate.name.lower(): gate.steps[0].since for gate in gates if gate.steps}
        first = min((began[key] for key in began.keys() & self._listed or began), default=None)
        return [x for x in gates if not first or (x.steps and x.steps[0].since <= first)]

    def _main_among(self, known: Mapping[str, G]) -> list[G]:
        """Return its own gates that have moved as it planned, or all its own if none has."""
        own = [known[key] for key in self._own if key in known]
        if len(own) < 2:
            return own
        planned = self._kep.stages_planned
        return [x for x in own if any((s.stage, s.since) in planned for s in x.steps)] or own

    @cached_property
    def main_names(self) -> set[str]:
        """Return the names of its main gates, or else of those that no source has yet."""
        unknown = {key for key in self._named if key not in self.public.gates}
        return {x.name.lower() for x in self.gates} or unknown.intersection(self._own) or unknown

    @cached_property
    def own_names(self) -> set[str]:
        return self.main_names.union(self._own)

    @cached_property
    def _named(self) -> list[str]:
        return self._keys(self._kep.gate_names)

    @cached_property
    def _listed(self) -> list[str]:
        return self._keys(self._kep.current_gate_names)

    @cached_property
    def _own(self) -> list[str]:
        return [key for key in self._named if self.public.belongs_to(key, self._kep.number)]

    def _keys(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.public.near_names.get(name, name) for name in names))

    @cached_property
    def announced(self) -> dict[Release, Stage]:
        return {
            release: post.content.stages[number]
            for release, post in self.public.announcements.items()
            for number in self._kep.numbers
            if number in post.content.stages
        }

    @cached_property
    def promoted(self) -> list[Promoted]:
        """Return the promotions that link the KEP or name its main gate."""
        main, side = self.main_names, self.own_names - self.main_names
        keys: list[int | str] = [*sorted(self._kep.numbers), *sorted(main)]
        found = (each for key in keys for each in self.public.promotions.get(key, ()))
        return [each for each in found if each.gates & main or not each.gates & side]

    @cached_property
    def reached(self) -> dict[Stage, Release]:
        """Return the first release in which it came to each stage."""
        return {x: min(found) for x in GRADUATION if (found := self._came_to(x))}

    def _came_to(self, stage: Stage) -> list[Release]:
        said = [release for release, x in self.announced.items() if x is stage][-1:]
        said += [each.release for each in self.promoted if each.stage is stage]
        moves = filter(None, (gate.reached(stage) for gate in self.gates))
        return [
            *(at for at in moves if self._is_whole(stage, at)),
            # Where its gates are known, they have the last word.
            *(at for at in said if all(gate.through < at for gate in self.gates)),
        ]

    def _is_whole(self, stage: Stage, release: Release) -> bool:
        """A KEP in several parts is as far as its last, unless a post or kep.yaml says more."""
        parts = (x for x in self.gates if x.stage_in(release) and x.name.lower() in self._listed)
        written = self._kep.metadata.milestones.get(stage) if self._kep.metadata else None
        is_vouched_for = self.announced.get(release) is stage or release == written
        return is_vouched_for or not any(gate.is_behind(stage, release) for gate in parts)


def on_record(kep: Kep, public: PublicRecord) -> OnRecord:
    is_as_filed = not kep.draft and len(kep.numbers) == 1
    return _of_file(kep.id, kep.file, public) if is_as_filed else OnRecord(kep, public)


@lru_cache(maxsize=4096)  # it changes only with git, and every page about KEPs asks again
def _of_file(kep: KepId, file: KepFile | None, public: PublicRecord) -> OnRecord:
    return OnRecord(Kep(kep, file), public)
