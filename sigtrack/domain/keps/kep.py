"""A KEP joins its kep.yaml through time with its tracking issue."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from pathlib import PurePosixPath

from sigtrack.domain.evidence import Revision
from sigtrack.domain.history.replay import Span, snapshot_at
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import KepMetadata, KepReadme, PrrApprovals, Stage
from sigtrack.domain.project import KepId
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import sigs_of


@dataclass(frozen=True, eq=False)
class KepFile:
    """This is the history of the kep.yaml at one path, up to some moment."""

    path: str
    revisions: tuple[Revision[KepMetadata], ...]  # the readable ones, oldest first
    added_at: datetime
    deleted_at: datetime | None = None
    unreadable: bool = False  # its latest version could not be read

    @cached_property
    def gate_names(self) -> tuple[str, ...]:
        return _gate_names(self.revisions)

    @cached_property
    def stages_planned(self) -> frozenset[tuple[Stage | None, Release | None]]:
        return _stages_planned(self.revisions)

    @cached_property
    def releases_named(self) -> frozenset[Release]:
        return frozenset().union(*[each.content.releases_named for each in self.revisions])

    @cached_property
    def pull_requests(self) -> frozenset[int]:
        return frozenset(filter(None, (each.pull_request for each in self.revisions)))


@dataclass(frozen=True)
class TrackingIssue:
    ref: Ref
    spans: tuple[Span, ...]  # the spans that had begun; the last has no end yet
    estimated: bool
    known_through: datetime  # changes after this may not have been read

    @property
    def title(self) -> str:
        return self.spans[-1].snapshot.title

    @cached_property
    def milestones(self) -> frozenset[str | None]:
        return frozenset(span.snapshot.milestone for span in self.spans)


@dataclass(frozen=True)
class Documents:
    """These are a KEP's three files, on the main branch or as one pull request changes them."""

    metadata: Revision[KepMetadata] | None = None
    readme: Revision[KepReadme] | None = None
    prr: Revision[PrrApprovals] | None = None
    unreadable: frozenset[str] = frozenset()  # names of the fields above

    def over(self, merged: "Documents") -> "Documents":
        """Return what the main branch would hold after merging these files."""
        still_broken = {name for name in merged.unreadable if getattr(self, name) is None}
        return Documents(
            self.metadata or merged.metadata,
            self.readme or merged.readme,
            self.prr or merged.prr,
            self.unreadable | still_broken,
        )


@dataclass(frozen=True)
class Kep:
    """A KEP has a `file`, an `issue` or a `draft`. A subproject's may have only a pull request."""

    id: KepId
    file: KepFile | None = None
    issue: TrackingIssue | None = None
    # The files in each open pull request.
    proposals: dict[Ref, Documents] = field(default_factory=dict)
    has_namesake: bool = False  # another folder has its number
    sigs: tuple[str, ...] = ()  # those that own its repository, if that is a subproject's

    @property
    def number(self) -> int:
        return self.id.number

    @property
    def subproject(self) -> str | None:
        """Return its repository, unless it is a KEP of Kubernetes."""
        return self.id.project.roles.code if self.id.project.is_subproject else None

    @property
    def revisions(self) -> tuple[Revision[KepMetadata], ...]:
        return self.file.revisions if self.file else ()

    @cached_property
    def numbers(self) -> frozenset[int]:
        """The tracking issue's number can differ from the folder's."""
        return frozenset([self.number, self.issue.ref.number] if self.issue else [self.number])

    @property
    def gate_names(self) -> tuple[str, ...]:
        """Return the lower-case names in every version of its kep.yaml, as gates get renamed."""
        return *_gate_names(self._drafts[::-1]), *(self.file.gate_names if self.file else ())

    @property
    def current_gate_names(self) -> list[str]:
        file = self.latest_metadata
        return [gate.name.lower() for gate in file.promotable_gates] if file else []

    @property
    def pull_requests(self) -> frozenset[int]:
        """Return the pull requests that have changed its kep.yaml."""
        return self.file.pull_requests if self.file else frozenset()

    @property
    def stages_planned(self) -> frozenset[tuple[Stage | None, Release | None]]:
        """Return each stage and release that some version of its kep.yaml has paired."""
        return _stages_planned(self._drafts).union(self.file.stages_planned if self.file else ())

    @property
    def releases_named(self) -> frozenset[Release]:
        """Return the releases that any version of its kep.yaml on the main branch names."""
        return self.file.releases_named if self.file else frozenset()

    @property
    def metadata(self) -> KepMetadata | None:
        return self.revisions[-1].content if self.revisions else None

    @property
    def draft(self) -> Revision[KepMetadata] | None:
        """Return the newest kep.yaml in an open pull request."""
        return self._drafts[0] if self._drafts else None

    def draft_for(self, release: Release) -> Revision[KepMetadata] | None:
        for draft in self._drafts:
            if draft.content.latest_milestone == release:
                return draft
        return None

    @cached_property
    def _drafts(self) -> list[Revision[KepMetadata]]:
        drafts = [each.metadata for each in self.proposals.values() if each.metadata]
        return sorted(drafts, key=lambda draft: draft.at, reverse=True)

    @property
    def latest_metadata(self) -> KepMetadata | None:
        return self.draft.content if self.draft else self.metadata

    @property
    def folder(self) -> str | None:
        return self.file.path.rpartition("/")[0] if self.file else None

    @property
    def own_folder(self) -> str | None:
        """Return the folder if the number alone does not tell which KEP this is."""
        return self.folder if self.has_namesake else None

    @property
    def title(self) -> str:
        if (metadata := self.metadata or self.latest_metadata) and metadata.title:
            return metadata.title
        if self.issue:
            return self.issue.title
        slug = PurePosixPath(self.folder or "").name.partition("-")[2].replace("-", " ")
        return slug[:1].upper() + slug[1:] or f"KEP {self.number}"

    def revision_near(self, moment: datetime) -> Revision[KepMetadata] | None:
        """Return the version in force at `moment`, or the first if the file came later."""
        earlier = bisect_right(self.revisions, moment, key=attrgetter("at"))
        return self.revisions[max(earlier - 1, 0)] if self.revisions else None

    def owners_at(self, moment: datetime) -> list[str]:
        """Return the owning SIG by kep.yaml, else by its folder, else each SIG on the issue."""
        if self.sigs:
            return list(self.sigs)
        revision = self.revision_near(moment) or self.draft
        if revision and revision.content.owning_sig:
            return [revision.content.owning_sig]
        if (filed := revision or self.file) and (sig := folder_sig(filed.path)):
            return [sig]
        if not self.issue:
            return []
        snapshot = snapshot_at(self.issue.spans, moment) or self.issue.spans[-1].snapshot
        return sorted(sigs_of(snapshot.labels))


def _gate_names(files: Sequence[Revision[KepMetadata]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(x.name.lower() for f in files for x in f.content.promotable_gates))


def _stages_planned(
    revisions: Sequence[Revision[KepMetadata]],
) -> frozenset[tuple[Stage | None, Release | None]]:
    files = [each.content for each in revisions]
    # Where `latest-milestone` is some stage's milestone, `stage` may only be stale.
    undated = (x for x in files if x.latest_milestone not in x.milestones.values())
    repeated = [(x.stage, x.latest_milestone) for x in undated]
    return frozenset(repeated).union(*(x.milestones.items() for x in files))


def folder_sig(path: str) -> str | None:
    parent = PurePosixPath(path).parts[1]
    return parent.removeprefix("sig-") if parent.startswith("sig-") else None


def join_moves(files: Sequence[KepFile]) -> list[KepFile]:
    """Join the files of one KEP number into one history for each folder that still exists.

    Git's rename detection misses moves, so the number decides. Two folders can share a number.
    """
    by_age = sorted(files, key=lambda file: (file.added_at, file.path))
    living = [file for file in by_age if file.deleted_at is None]
    heir, *others = living or [max(by_age, key=lambda file: file.deleted_at or file.added_at)]
    line = [file for file in by_age if file is heir or file.deleted_at]
    revisions = sorted((r for file in line for r in file.revisions), key=lambda r: r.at)
    joined = KepFile(
        heir.path, tuple(revisions), line[0].added_at, heir.deleted_at, heir.unreadable
    )
    return [joined, *others]
