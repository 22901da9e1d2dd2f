"""The public record is what gates, announcements and release notes say of finished releases."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.feature_gates import Gate, GateHistory
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.release_notes import ReleaseNote, ReleaseNotes
from sigtrack.domain.releases import Release


@dataclass(frozen=True)
class Announcement:
    """This is what the blog post that announces a release says of its KEPs."""

    release: Release
    total: int  # how many enhancements the post counts
    stable_total: int | None
    stages: dict[int, Stage]  # by tracking issue. Of alphas and betas it has only highlights.

    @property
    def releases_named(self) -> frozenset[Release]:
        return frozenset([self.release])

    @cached_property
    def lists_every_stable(self) -> bool:
        listed = list(self.stages.values()).count(Stage.STABLE)
        return self.stable_total is not None and listed >= self.stable_total


@dataclass(frozen=True)
class CodeGates:
    """This is one version of the code's list of gates, which has the release under way too."""

    gates: Mapping[str, GateHistory]  # by name; every gate's name in this module is in lower case
    url: str
    seen_at: datetime


class Promoted(NamedTuple):
    """One sentence of a release note says that something has come to a stage."""

    release: Release
    stage: Stage
    note: ReleaseNote
    gates: frozenset[str]


@dataclass(frozen=True, eq=False)
class PublicRecord:
    gates: Mapping[str, Gate] = field(default_factory=dict)
    pages_through: Release | None = None  # the website has a page for each gate up to this
    announcements: Mapping[Release, Revision[Announcement]] = field(default_factory=dict)
    notes: Mapping[Release, ReleaseNotes] = field(default_factory=dict)
    keps_by_gate: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # Of the KEPs that share a gate, those whose milestones fit its history best.
    gate_owners: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # Maps a gate's name as a KEP misspells it to the right one.
    near_names: Mapping[str, str] = field(default_factory=dict)

    def belongs_to(self, gate: str, kep: int) -> bool:
        return kep in self.gate_owners.get(gate, ()) or self.keps_by_gate.get(gate, set()) <= {kep}

    @cached_property
    def promotions(self) -> dict[int | str, list[Promoted]]:
        """Index the promotions by each KEP that they link and each gate that they name."""
        found: dict[int | str, list[Promoted]] = defaultdict(list)
        names = sorted({*self.keps_by_gate, *self.gates})
        for release, notes in self.notes.items():
            for each in _promotions(release, notes, names):
                keys: list[int | str] = [*each.note.keps, *each.gates]
                for key in keys:
                    found[key].append(each)
        return found

    @cached_property
    def keps_by_release(self) -> dict[Release, set[int]]:
        """Return the KEPs that were announced or promoted in each, or whose gate changed."""
        found: dict[Release, set[int]] = defaultdict(set)
        for release, post in self.announcements.items():
            found[release].update(post.content.stages)
        misspelt = {right: wrong for wrong, right in self.near_names.items()}
        moves: list[tuple[int | str, Release]] = [
            *((key, step.since) for key, gate in self.gates.items() for step in gate.steps),
            *((key, each.release) for key, said in self.promotions.items() for each in said),
        ]
        for key, release in moves:
            found[release].update(
                [key] if isinstance(key, int) else self.keps_by_gate.get(misspelt.get(key, key), ())
            )
        return dict(found)


def _promotions(release: Release, notes: ReleaseNotes, gates: list[str]) -> Iterator[Promoted]:
    known = set(gates)
    for note in notes:
        for each in note.promotions:
            if each.release in (None, release):
                # The gate may come in the next sentence: "Promoted X. Its gate Y is now on."
                named = each.gates_spelt(gates) or known.intersection(note.names)
                yield Promoted(release, each.stage, note, frozenset(named))
