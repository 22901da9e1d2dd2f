"""What the feature gates and the announcements say of the releases that are out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.announcements import Announcement
from sigtrack.domain.keps.feature_gates import Gate, GateHistory
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release


@dataclass(frozen=True)
class CodeGates:
    """One version of the code's list, which has the release under way too."""

    gates: Mapping[str, GateHistory]  # by name in lower case, as all are here
    url: str
    seen_at: datetime


@dataclass(frozen=True)
class PublicRecord:
    gates: Mapping[str, Gate] = field(default_factory=dict)
    pages_through: Release | None = None  # the website has a page for each gate up to this
    announcements: Mapping[Release, Revision[Announcement]] = field(default_factory=dict)
    keps_by_gate: Mapping[str, set[int]] = field(default_factory=dict)
    near_names: Mapping[str, str] = field(default_factory=dict)  # of gates that KEPs misspell

    def gates_of(self, kep: Kep) -> tuple[Gate, ...]:
        """Its own, if it has any. KEPs also list the gates that they build on."""
        keys = dict.fromkeys(self.near_names.get(name, name) for name in kep.gate_names)
        named = [self.gates[key] for key in keys if key in self.gates]
        return tuple([gate for gate in named if self.is_own(gate, kep)] or named)

    def own_gates(self, number: int, names: Iterable[str]) -> list[Gate]:
        own = (name for name in names if self.keps_by_gate.get(name, set()) <= {number})
        return [self.gates[name] for name in own if name in self.gates]

    def is_own(self, gate: GateHistory, kep: Kep) -> bool:
        return self.keps_by_gate.get(gate.name.lower(), set()) <= {kep.number}

    def announced(self, kep: Kep) -> dict[Release, Stage]:
        return {
            release: post.content.stages[number]
            for release, post in self.announcements.items()
            for number in kep.numbers
            if number in post.content.stages
        }

    def keps_in(self, release: Release) -> set[int]:
        """Those that were announced, or whose gate changed."""
        post = self.announcements.get(release)
        moved = (k for k, x in self.gates.items() if any(s.since == release for s in x.steps))
        by_gate = (number for key in moved for number in self.keps_by_gate.get(key, ()))
        return {*(post.content.stages if post else ()), *by_gate}
