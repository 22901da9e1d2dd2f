"""`KepFacts` holds all that is known of one attempt at one moment.

The checklist reads nothing else.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sigtrack.domain.entries import Content, Entry, Wrangler, latest
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Files, Ref, Role, State
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.kep import Documents
from sigtrack.domain.keps.links import KepPull
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.projects import Card, ProjectBoard
from sigtrack.domain.keps.public_record import CodeGates
from sigtrack.domain.keps.release_notes import ReleaseNotes
from sigtrack.domain.reviews.api_review import ApiReview
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Phase
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.triage.turns import Turn


@dataclass(frozen=True)
class KepFacts:
    attempt: Attempt
    as_of: datetime
    labels: Labels
    merged: Documents | None  # None if git has not been read
    notes: ReleaseNotes | None = None
    links: tuple[KepPull, ...] = ()
    polled: frozenset[Role] = frozenset()  # the kinds of pull request whose repository we read
    # For the linked pull requests that we hold.
    files: dict[Ref, Files] = field(default_factory=dict)
    api_reviews: dict[Ref, ApiReview] = field(default_factory=dict)  # for the code that needs one
    # For the linked pull requests that are open.
    turns: dict[Ref, tuple[Lane, Turn]] = field(default_factory=dict)
    entries: tuple[Entry[Content], ...] = ()  # oldest first
    code_gates: CodeGates | None = None  # None if the list had not been read
    needs_no_docs: bool = False  # as its tracking issue says
    release_board: ProjectBoard | None = None  # None if it had not been read
    sig_board: ProjectBoard | None = None
    # As things stood at a freeze, where the files have since been rewritten for later releases.
    at_freezes: "Mapping[Phase, KepFacts]" = field(default_factory=dict)
    # The linked pull requests that a subproject's tag brought. None if the release has no tag.
    in_tag: frozenset[int] | None = None

    @property
    def is_over(self) -> bool:
        return self.attempt.schedule.has_passed(Phase.RELEASE, self.as_of)

    def live(self, role: Role) -> list[KepPull]:
        """Return the KEP's pull requests of one kind, except those that were closed unmerged."""
        return [link for link in self.links if link.role is role and link.state is not State.CLOSED]

    @property
    def stage(self) -> Stage | None:
        return self.attempt.stage_at(self.as_of)

    @property
    def card(self) -> Card | None:
        return self.release_board.card_of(self.attempt.kep.numbers) if self.release_board else None

    @property
    def wrangler(self) -> str | None:
        """Return the wrangler that an editor entered, or else the one on the SIG's own board."""
        if entered := latest(self.entries, Wrangler):
            return entered.content.login
        card = self.sig_board.card_of(self.attempt.kep.numbers) if self.sig_board else None
        return next(iter(card.wranglers), None) if card else None

    @property
    def owners(self) -> Sequence[str]:
        """Return the logins of the people who answer for the KEP."""
        kep = self.attempt.kep
        assigned = sorted(kep.issue.spans[-1].snapshot.assignees) if kep.issue else []
        written = kep.latest_metadata.authors if kep.latest_metadata else ()
        return [login for login in written if login in assigned] or assigned or written

    @property
    def authors(self) -> str:
        return " or ".join(self.owners[:2]) or "the authors"

    @property
    def awaited_prr(self) -> ItemAsOf | None:
        """Return the open pull request that asks for this stage's PRR, until it is approved."""
        stage, merged = self.stage, self.merged.prr if self.merged else None
        if self.is_over:
            return None
        if stage is None or (merged and merged.content.approvers.get(stage) == self.prr_approver):
            return None
        proposals = self.attempt.kep.proposals.items()
        asking = {ref for ref, x in proposals if x.prr and stage in x.prr.content.approvers}
        pulls = (link.item for link in self.links if link.item and link.ref in asking)
        return next((x for x in pulls if self.labels.approved not in x.snapshot.labels), None)

    @property
    def prr_approver(self) -> str | None:
        """Return this stage's approver, as an open pull request proposes or else as merged."""
        stage, proposed = self.stage, () if self.is_over else self.attempt.kep.proposals.values()
        files = [each.prr for each in (*proposed, self.merged) if each and each.prr]
        return next(filter(None, (f.content.approvers.get(stage) for f in files if stage)), None)
