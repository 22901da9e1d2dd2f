"""Invent an issue or pull request, and how the robots answer what people say on it."""

from dataclasses import replace
from datetime import datetime

from sigtrack.demo.cycles import DAY
from sigtrack.demo.hub import CODE_REPO, SUBPROJECT_REPO, Hub, Script
from sigtrack.demo.people import PROW, TRIAGE_ROBOT, Team
from sigtrack.domain.items import EarlierBody, Event, EventType, Item, ItemType, State

_LABELS_SET_BY = {"/lgtm": "lgtm", "/hold": "do-not-merge/hold", "/ok-to-test": "ok-to-test"}
_LABELS_CLEARED_BY = {
    "/unhold": "do-not-merge/hold",
    "/ok-to-test": "needs-ok-to-test",
    "/triage": "needs-triage",
    "/priority": "needs-priority",
}
_ROT = (
    (90, "Nothing has happened here for 90 days.\n\n/lifecycle stale"),
    (120, "Another 30 idle days.\n\n/remove-lifecycle stale\n/lifecycle rotten"),
    (150, "Closing after 150 idle days. Reopen it if it still matters.\n\n/close"),
)


class Thread:
    item_type = ItemType.ISSUE

    def __init__(
        self,
        hub: Hub,
        team: Team,
        at: datetime,
        author: str,
        title: str,
        *,
        repo: str = CODE_REPO,
        number: int | None = None,
        body: str = "",
    ) -> None:
        self.hub, self.team, self.author, self.title = hub, team, author, title
        self.opened_at = at = at.replace(microsecond=0)
        number = number or hub.take_number(repo, at)
        item = Item(repo, number, self.item_type, title, author, at, at, State.OPEN, body)
        self.ref = item.ref
        self.script = Script(item)
        hub.scripts.append(self.script)
        if repo != SUBPROJECT_REPO:
            self.label(at, f"sig/{team.sig}")
        if repo == CODE_REPO:
            self.label(at, "needs-triage", "needs-priority")

    @property
    def url(self) -> str:
        kind = "pull" if self.item_type is ItemType.PR else "issues"
        return f"https://github.com/{self.ref.repo}/{kind}/{self.ref.number}"

    def describe(self, body: str) -> None:
        self.script.opened = replace(self.script.opened, body=body)

    def edit(self, at: datetime, body: str) -> None:
        """Replace the description. Edits must be made in order, and before `now`."""
        item = self.script.opened
        earlier = (*item.earlier_bodies, EarlierBody(item.body, at))
        self.script.opened = replace(item, body=body, earlier_bodies=earlier)

    def record(
        self, at: datetime, what: EventType, actor: str = PROW, subject: str = "", text: str = ""
    ) -> None:
        self.script.events.append(Event(at.replace(microsecond=0), what, actor, subject, text))

    def label(self, at: datetime, *labels: str) -> None:
        for label in labels:
            self.record(at, EventType.LABELED, subject=label)

    def unlabel(self, at: datetime, label: str) -> None:
        self.record(at, EventType.UNLABELED, subject=label)

    def mention(self, other: "Thread") -> None:
        other.record(self.opened_at, EventType.CROSS_REFERENCED, self.author, str(self.ref))

    def say(self, at: datetime, speaker: str, text: str) -> None:
        """Comment, and have Prow carry out the commands in the comment."""
        self.record(at, EventType.COMMENTED, speaker, text=text)
        for line in text.splitlines():
            command, _, argument = line.partition(" ")
            self._obey(at, speaker, command, argument)
            if label := _LABELS_SET_BY.get(command):
                self.label(at, label)
            if label := _LABELS_CLEARED_BY.get(command):
                self.unlabel(at, label)

    def accept(self, at: datetime, priority: str) -> None:
        triager = self.hub.random.choice(self.team.reviewers)
        self.say(at, triager, f"/triage accepted\n/priority {priority}")

    def set_milestone(self, at: datetime, milestone: str) -> None:
        self.say(at, self.team.chair, f"/milestone {milestone}")

    def abandon(self) -> None:
        """Leave it to the triage robot."""
        last_activity = max(event.at for event in self.script.events)
        for idle_days, text in _ROT:
            self.say(last_activity + idle_days * DAY, TRIAGE_ROBOT, text)

    def _obey(self, at: datetime, speaker: str, command: str, argument: str) -> None:
        match command:
            case "/triage" | "/priority" | "/kind" | "/sig" | "/stage" | "/lifecycle":
                self.label(at, f"{command[1:]}/{argument}")
            case "/remove-sig" | "/remove-stage" | "/remove-lifecycle":
                self.unlabel(at, f"{command.removeprefix('/remove-')}/{argument}")
            case "/label":
                self.label(at, argument)
            case "/remove-label":
                self.unlabel(at, argument)
            case "/assign":
                self.record(at, EventType.ASSIGNED, subject=argument.lstrip("@") or speaker)
            case "/milestone":
                self.record(at, EventType.DEMILESTONED)
                if argument != "clear":
                    self.record(at, EventType.MILESTONED, subject=argument)
            case "/close":
                self.record(at, EventType.CLOSED)
            case "/reopen":
                self.record(at, EventType.REOPENED)
