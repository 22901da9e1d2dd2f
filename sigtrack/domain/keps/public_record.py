"""What the feature gates, announcements and release notes say of the releases that are out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeVar

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.announcements import Announcement
from sigtrack.domain.keps.feature_gates import Gate, GateHistory
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.keps.release_notes import ReleaseNote, ReleaseNotes
from sigtrack.domain.releases import Release

G = TypeVar("G", bound=GateHistory)


@dataclass(frozen=True)
class CodeGates:
    """One version of the code's list, which has the release under way too."""

    gates: Mapping[str, GateHistory]  # by name in lower case, as all are here
    url: str
    seen_at: datetime


class Promoted(NamedTuple):
    """What one sentence of a release note says has come to a stage."""

    release: Release
    stage: Stage
    note: ReleaseNote
    gates: frozenset[str]


@dataclass(frozen=True)
class PublicRecord:
    gates: Mapping[str, Gate] = field(default_factory=dict)
    pages_through: Release | None = None  # the website has a page for each gate up to this
    announcements: Mapping[Release, Revision[Announcement]] = field(default_factory=dict)
    notes: Mapping[Release, ReleaseNotes] = field(default_factory=dict)
    keps_by_gate: Mapping[str, set[int]] = field(default_factory=dict)
    # Of the KEPs that share a gate, those whose milestones fit its history best.
    gate_owners: Mapping[str, set[int]] = field(default_factory=dict)
    near_names: Mapping[str, str] = field(default_factory=dict)  # of gates that KEPs misspell

    def gates_of(self, kep: Kep) -> tuple[Gate, ...]:
        """Return the KEP's main gates, which alone speak for it."""
        return self.main_gates(kep, self.gates)

    def main_gates(self, kep: Kep, known: Mapping[str, G]) -> tuple[G, ...]:
        """Return its own gates that have moved as it planned, or all its own if none has.

        kep.yaml also lists the gates that a KEP builds on, and side gates for lesser parts
        of the work. Neither moves when the KEP does.
        """
        own = [known[x] for x in self._keys(kep.gate_names) if x in known and self._is_own(x, kep)]
        planned = (x for x in own if any((s.stage, s.since) in kep.stages_planned for s in x.steps))
        return tuple(planned) or tuple(own)

    def limiting_gates(self, kep: Kep, known: Mapping[str, G]) -> Sequence[G]:
        """Return the gates that it cannot be ahead of: its first, and any that this replaced.

        With none of its own, those are the gates that it builds on.
        """
        gates = self.main_gates(kep, known)
        if not gates:
            return [known[key] for key in self._keys(kep.gate_names) if key in known]
        began = {gate.name.lower(): gate.steps[0].since for gate in gates if gate.steps}
        listed = began.keys() & self._keys(kep.current_gate_names) or began
        first = min((began[key] for key in listed), default=None)
        return [x for x in gates if not first or (x.steps and x.steps[0].since <= first)]

    def side_gates(self, kep: Kep) -> list[Gate]:
        main, keys = self.gates_of(kep), self._keys(kep.gate_names)
        own = (self.gates[key] for key in keys if key in self.gates and self._is_own(key, kep))
        return [gate for gate in own if gate not in main]

    def names_of(self, kep: Kep) -> set[str]:
        """Return the names of its main gates, or else of those that no source has yet."""
        if main := self.gates_of(kep):
            return {gate.name.lower() for gate in main}
        unknown = {key for key in self._keys(kep.gate_names) if key not in self.gates}
        return {key for key in unknown if self._is_own(key, kep)} or unknown

    def own_names(self, kep: Kep) -> set[str]:
        """Return the names of its main gates and its side gates."""
        own = {key for key in self._keys(kep.gate_names) if self._is_own(key, kep)}
        return own | self.names_of(kep)

    def _is_own(self, key: str, kep: Kep) -> bool:
        owners = self.gate_owners.get(key, ())
        return kep.number in owners or self.keps_by_gate.get(key, set()) <= {kep.number}

    def _keys(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.near_names.get(name, name) for name in names))

    def announced(self, kep: Kep) -> dict[Release, Stage]:
        return {
            release: post.content.stages[number]
            for release, post in self.announcements.items()
            for number in kep.numbers
            if number in post.content.stages
        }

    def promoted(self, kep: Kep) -> list[Promoted]:
        """Return, oldest first, the promotions that link the KEP or name its main gate."""
        main = self.names_of(kep)
        side = self.own_names(kep) - main
        keys: list[int | str] = [*kep.numbers, *main]
        found = {x for key in keys for x in self._promoted.get(key, ())}
        return sorted(
            (x for x in found if x.gates & main or not x.gates & side),
            key=lambda x: (x.release, x.note.pull_request, GRADUATION.index(x.stage)),
        )

    @cached_property
    def _promoted(self) -> dict[int | str, list[Promoted]]:
        """Index the promotions by each KEP that they link and each gate that they name."""
        found: dict[int | str, list[Promoted]] = defaultdict(list)
        names = sorted({*self.keps_by_gate, *self.gates})
        for release, notes in self.notes.items():
            for each in _promotions(release, notes, names):
                keys: list[int | str] = [*each.note.keps, *each.gates]
                for key in keys:
                    found[key].append(each)
        return found

    def reached(self, kep: Kep, stage: Stage) -> Release | None:
        """Return the first release in which the KEP is on record as having come to the stage."""
        gates, announced = self.gates_of(kep), self.announced(kep)
        moves = (at for gate in gates if (at := gate.reached(stage)))
        written = kep.metadata.milestones.get(stage) if kep.metadata else None
        # A KEP in several parts is as far as its last, unless others agree with this one.
        by_gates = [
            at
            for at in moves
            if announced.get(at) is stage
            or at == written
            or not any(x.stage_in(at) and x.is_behind(stage, at) for x in self._listed(kep, gates))
        ]
        said = [release for release, x in announced.items() if x is stage][-1:]
        said += [x.release for x in self.promoted(kep) if x.stage is stage]
        # Where its gates are known, they have the last word.
        unopposed = (at for at in said if all(gate.through < at for gate in gates))
        return min((*by_gates, *unopposed), default=None)

    def _listed(self, kep: Kep, gates: Iterable[Gate]) -> list[Gate]:
        return [gate for gate in gates if gate.name.lower() in self._keys(kep.current_gate_names)]

    def keps_in(self, release: Release) -> set[int]:
        """Return the KEPs that were announced or promoted, or whose gate changed."""
        post = self.announcements.get(release)
        moved = (k for k, x in self.gates.items() if any(s.since == release for s in x.steps))
        noted = [
            k for k, found in self._promoted.items() if any(x.release == release for x in found)
        ]
        misspelt = {right: wrong for wrong, right in self.near_names.items()}
        names = (misspelt.get(key, key) for key in (*moved, *noted) if isinstance(key, str))
        by_gate = (number for key in names for number in self.keps_by_gate.get(key, ()))
        linked = (key for key in noted if isinstance(key, int))
        return {*(post.content.stages if post else ()), *linked, *by_gate}


def _promotions(release: Release, notes: ReleaseNotes, gates: list[str]) -> Iterator[Promoted]:
    known = set(gates)
    for note in notes:
        for each in note.promotions:
            if each.release in (None, release):
                # The gate may come in the next sentence: "Promoted X. Its gate Y is now on."
                named = each.gates_spelt(gates) or known.intersection(note.names)
                yield Promoted(release, each.stage, note, frozenset(named))
