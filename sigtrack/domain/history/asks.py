"""Follow who has been asked by name, as an item's timeline is replayed. Robots ask nobody."""

from dataclasses import replace
from datetime import datetime

from sigtrack.domain.fields import LOGIN
from sigtrack.domain.items import Event, EventType, Item, ItemType
from sigtrack.domain.mentions import (
    Ask,
    Asking,
    asked_in,
    lines_that_mention,
    mentioned_in,
    only_thanked_in,
)
from sigtrack.domain.prow import (
    COMMAND_TAKES,
    PUSHES,
    SPEECH,
    approval_in,
    assignments,
    is_a_retest,
    keep_commands,
    review_requests,
    says_lgtm,
)
from sigtrack.domain.rules import Activity
from sigtrack.domain.times import BEGINNING


class Asks:
    """This keeps the three sets that `Snapshot` describes, with logins in lower case."""

    def __init__(self, item: Item, activity: Activity) -> None:
        self._author, self._is_robot = (item.author or "").lower(), activity.is_robot
        self._spelt, self._is_pull = item.author, item.type is ItemType.PR
        self._standing: dict[str, Ask] = {}
        self._unanswered: set[str] = set()  # who has spoken since the author last did
        self._content_at: dict[str, datetime] = {}  # when each last gave lgtm or approval
        self.mentions = self.requested = frozenset[str]()
        # Only today's description is known, so it counts from the start.
        body = "\n".join(lines_that_mention(item.body))
        self.hear(Event(item.created_at, EventType.COMMENTED, item.author, text=body))

    @property
    def standing(self) -> tuple[Ask, ...]:
        return tuple(sorted(self._standing.values()))

    def hear(self, event: Event) -> None:
        subject = event.subject.lower()
        match event.type:
            case kind if kind in SPEECH and not self._is_robot(event.actor):
                self._of_speech(event)
            case kind if kind in PUSHES:
                self._standing.pop(self._author, None)
                self._answer(event)
            case EventType.REVIEW_REQUESTED if subject:
                self.requested |= {subject}
                self._ask(subject, event, Asking.REVIEW_REQUEST)
            case EventType.ASSIGNED if subject:
                self._ask(subject, event, Asking.ASSIGNMENT)
            case EventType.REVIEW_REQUEST_REMOVED:
                self._let_off(subject)
            case EventType.UNASSIGNED:
                self._step_back(subject)
            case EventType.CLOSED | EventType.MERGED:
                self._standing.clear()
                self._unanswered.clear()

    def _of_speech(self, event: Event) -> None:
        speaker = (event.actor or "").lower()
        if is_a_retest(event):
            return
        self._standing.pop(speaker, None)
        if speaker == self._author:
            self._answer(event)
        elif self._is_pull:
            self._of_remark(speaker, event)
        if event.text:
            self._of_names(speaker, event)

    def _of_remark(self, speaker: str, event: Event) -> None:
        """Whoever is content wants no answer, and nor does a bare command."""
        is_review = event.type is EventType.REVIEWED
        self.requested -= {speaker} if is_review else set()
        if says_lgtm(event) or approval_in(event):
            self._content_at[speaker] = event.at
            self._unanswered.discard(speaker)
        elif event.at - self._content_at.get(speaker, BEGINNING) > COMMAND_TAKES and (
            is_review or not event.text or keep_commands(event.text) != event.text.strip()
        ):
            self._unanswered.add(speaker)

    def _answer(self, event: Event) -> None:
        thanked = only_thanked_in(event.text)
        for login in self._unanswered - self._standing.keys() - thanked:
            self._ask(login, replace(event, actor=self._spelt), Asking.REPLY)
        self._unanswered &= thanked

    def _of_names(self, speaker: str, event: Event) -> None:
        self.mentions |= mentioned_in(event.text)
        for login in asked_in(event.text, is_of_a_pull=self._is_pull):
            self._ask(login, event, Asking.MENTION)
        for login, is_wanted in assignments(event.text, speaker):
            if is_wanted:
                self._ask(login, event, Asking.ASSIGNMENT)
            else:
                self._step_back(login)
        for login, is_wanted in review_requests(event.text, speaker):
            if is_wanted and "/" not in login:  # which would be a team
                self.requested |= {login} if self._is_pull else set()
                self._ask(login, event, Asking.CC)
            else:
                self._let_off(login)

    def _ask(self, login: str, event: Event, how: Asking) -> None:
        asker = event.actor
        is_a_person = all(
            x and LOGIN.fullmatch(x) and not self._is_robot(x) for x in (asker, login)
        )
        if asker and is_a_person and login != asker.lower():
            self._standing[login] = Ask(login, asker, event.at, how)

    def _step_back(self, login: str) -> None:
        self._standing.pop(login, None)
        self._unanswered.discard(login)

    def _let_off(self, login: str) -> None:
        self._step_back(login)
        self.requested -= {login}
