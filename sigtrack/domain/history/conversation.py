"""Work out who owes whom an answer, as an item's timeline is replayed. Robots have no part."""

from datetime import datetime

from sigtrack.domain.history.asks import Asks
from sigtrack.domain.items import Event, EventType, Item, ItemType, ReviewState
from sigtrack.domain.prow import (
    COMMAND_TAKES,
    PUSHES,
    SPEECH,
    approval_in,
    is_a_retest,
    keep_commands,
    label_command,
    review_requests,
    says_lgtm,
    triages,
)
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.sigs import groups_of

NOBODY_KNOWN = "ghost"  # as GitHub calls a deleted account
_NONE: frozenset[str] = frozenset()


class Conversation:
    """A conversation keeps the sets of names that `Snapshot` describes."""

    def __init__(self, item: Item, labels: Labels, activity: Activity) -> None:
        self._item, self._labels, self._is_robot = item, labels, activity.is_robot
        self._author = (item.author or "").lower()
        self._content_at: dict[str, datetime] = {}  # when each person last gave lgtm or approval
        self._triaged_at: datetime | None = None
        self._accepted_for: frozenset[str] = _NONE
        self.reviewers = self.changes_requested_by = self.withdrawn = _NONE
        self.unanswered = self.answered = self.new_to = _NONE
        self.asks = Asks(item, activity)

    def hear(self, event: Event, carried: frozenset[str]) -> None:
        """Take in the next event. `carried` has the item's labels once it has happened."""
        self.asks.hear(event)
        if is_a_retest(event):
            return
        is_speech = event.type in SPEECH
        if event.type in PUSHES or (is_speech and self._is_author(event.actor)):
            if self.unanswered:
                # Those of an earlier round seldom come back, so only this round's are waited for.
                self.answered, self.unanswered = self.unanswered, _NONE
            self.changes_requested_by = _NONE
        elif self._item.type is ItemType.ISSUE:
            self._of_question(event, carried)
        elif is_speech and not self._is_robot(event.actor):
            self._of_review(event)
        elif event.type is EventType.ASSIGNED and self.answered and self._is_other(event.subject):
            self.answered |= {event.subject}
        if self._item.type is ItemType.ISSUE:
            self._of_handover(event, carried)
        else:
            self._of_withdrawal(event)

    def _of_review(self, event: Event) -> None:
        login = event.actor or NOBODY_KNOWN
        person, is_review = frozenset([login]), event.type is EventType.REVIEWED
        if is_review and event.actor:
            self.reviewers |= person
            self.withdrawn -= person
        is_lgtm = says_lgtm(event) or event.subject == ReviewState.APPROVED
        if event.subject == ReviewState.CHANGES_REQUESTED:
            self.changes_requested_by |= person
            self.unanswered |= person
        elif is_lgtm or approval_in(event) or event.subject == ReviewState.DISMISSED:
            self.changes_requested_by -= person
            self.unanswered -= person
            self._content_at[login] = event.at
            if not is_lgtm:  # whereas one who gave lgtm is wanted again if a push clears it
                self.answered -= person
        elif is_review and self._is_robot(self._item.author):  # a robot would never reply
            self.answered |= person
        elif is_review and not self._follows(self._content_at.get(login), event):
            self.unanswered |= person

    def _of_withdrawal(self, event: Event) -> None:
        changes = []
        if event.type in (EventType.ASSIGNED, EventType.UNASSIGNED):
            changes = [(event.subject.lower(), event.type is EventType.ASSIGNED)]
        elif event.type in SPEECH and event.text:
            changes = list(review_requests(event.text, event.actor or ""))
        for name, is_wanted in changes:
            person = {x for x in self.reviewers | self.answered if x.lower() == name}
            self.withdrawn = self.withdrawn - person if is_wanted else self.withdrawn | person
        if self.withdrawn:
            self.answered -= self.withdrawn

    def _of_question(self, event: Event, carried: frozenset[str]) -> None:
        asking, login = self._labels.needs_information, event.actor or NOBODY_KNOWN
        if event.type in SPEECH and not self._is_robot(login):
            lines = [" ".join(line.lower().split()) for line in event.text.splitlines()]
            asks = any(label_command(label) in lines for label in asking)
            # With any other command, they are sorting or routing it rather than asking again.
            if asks or (login in self.answered and not keep_commands(event.text)):
                self.unanswered, self.answered = frozenset([login]), _NONE
        elif event.type is EventType.LABELED and event.subject in asking:
            # With no event of its own, a label counts from creation, and may be later than a reply.
            is_dated = event.actor or event.at > self._item.created_at
            if is_dated and not self.unanswered:
                self.unanswered = frozenset([login if self._is_other(login) else NOBODY_KNOWN])
            self.answered = _NONE
        elif event.type is EventType.UNLABELED and carried.isdisjoint(asking):
            self.unanswered = self.answered = _NONE

    def _of_handover(self, event: Event, carried: frozenset[str]) -> None:
        is_label, accepted = event.type is EventType.LABELED, self._labels.accepted
        if is_label and event.subject == accepted:
            self._accepted_for = frozenset(groups_of(carried))
        if triages(event) or (is_label and event.subject == accepted):
            self._triaged_at, self.new_to = event.at, _NONE
        elif event.type is EventType.ASSIGNED or accepted not in carried:
            self.new_to = _NONE
        elif is_label and self._accepted_for and not self._follows(self._triaged_at, event):
            self.new_to |= set(groups_of([event.subject])) - self._accepted_for

    def _is_author(self, login: str | None) -> bool:
        return bool(login) and (login or "").lower() == self._author

    def _is_other(self, login: str) -> bool:
        return bool(login) and not self._is_author(login) and not self._is_robot(login)

    @staticmethod
    def _follows(moment: datetime | None, event: Event) -> bool:
        """Tell whether the event follows the moment so closely that the two are one act."""
        return moment is not None and event.at - moment <= COMMAND_TAKES
