"""Invent the sig-release repository: schedules, exceptions and release-note drafts."""

import json
import re
from collections.abc import Sequence
from datetime import datetime

import yaml

from sigtrack.demo import cycles
from sigtrack.demo.board import BOARD
from sigtrack.demo.cycles import DAY, DemoRelease
from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import CODE_REPO, ENHANCEMENTS_REPO
from sigtrack.demo.kep_player import Work
from sigtrack.demo.people import ENHANCEMENTS_LEAD, RELEASE_LEAD
from sigtrack.domain.items import Item, State
from sigtrack.domain.keps.exception_requests import Freeze
from sigtrack.domain.keps.projects import board_url
from sigtrack.domain.sigs import sigs_of

_POSTPONED = cycles.CURRENT + -1  # its code freeze was first planned a week earlier
_FREEZES = {
    Freeze.ENHANCEMENTS: ("enhancementFreeze", cycles.ENHANCEMENTS_FREEZE),
    Freeze.CODE: ("codeFreeze", cycles.CODE_FREEZE),
}
_NOTES_DRAFTED = (28, 49, cycles.CODE_FREEZE + 7, cycles.RELEASE_DAY)
_RELEASE_NOTE = re.compile(r"```release-note\n(.+)\n```")
_KEP_LINK = re.compile(rf"https://github\.com/{ENHANCEMENTS_REPO}/issues/\d+")


def release_history(
    current: DemoRelease, works: Sequence[Work], items: Sequence[Item]
) -> CommitLog:
    history = CommitLog()
    for release in cycles.SCHEDULED:
        cycle = current.of(release)
        _commit_schedule(history, cycle)
        _commit_exceptions(history, cycle, [w for w in works if w.attempt.release == release])
        _commit_notes(history, cycle, items)
    links = f"# Links\n\n## Release Tracking\n\n[The board]({board_url(BOARD)}/views/1)\n"
    files = {f"releases/release-{current.release}/links.md": links}
    history.commit(current.day(3), ENHANCEMENTS_LEAD, "Link the tracking board", files)
    return history


def _commit_schedule(history: CommitLog, cycle: DemoRelease) -> None:
    def publish(day: int, message: str, code_freeze: float) -> None:
        files = {f"releases/release-{cycle.release}/README.md": _schedule(cycle, code_freeze)}
        history.commit(cycle.day(day), RELEASE_LEAD, message, files)

    is_postponed = cycle.release == _POSTPONED
    first_plan = cycles.CODE_FREEZE - 7 if is_postponed else cycles.CODE_FREEZE
    publish(-10, f"Add the {cycle.release} schedule", first_plan)
    if is_postponed:
        publish(43, f"Move the {cycle.release} code freeze by a week", cycles.CODE_FREEZE)


def _schedule(cycle: DemoRelease, code_freeze: float) -> str:
    milestone = cycle.release.milestone
    rows = (
        ("Start of Release Cycle", "Lead", 0),
        ("**Begin [Production Readiness Freeze]**", "Enhancements Lead", cycles.PRR_FREEZE),
        ("**Begin [Enhancements Freeze]**", "Enhancements Lead", cycles.ENHANCEMENTS_FREEZE),
        ("Docs deadline — Open placeholder PRs", "Docs Lead", cycles.DOCS_PLACEHOLDER),
        ("**Begin [Feature blog freeze]**", "Comms Lead", cycles.CODE_FREEZE + 5),
        ("**Begin [Code Freeze] and [Test Freeze]**", "Branch Manager", code_freeze),
        ("Docs deadline — PRs ready for review", "Docs Lead", cycles.DOCS_READY),
        ("**[Docs Freeze]**", "Docs Lead", cycles.DOCS_FREEZE),
        (f"**{milestone}.0 released**", "Branch Manager", cycles.RELEASE_DAY),
        ("[Thaw]", "Branch Manager", cycles.THAW),
    )
    table = "".join(
        f"| {what} | {who} | {_when(cycle.day(day))} | week {int(day) // 7 + 1} |\n"
        for what, who, day in rows
    )
    return (
        f"# Orbit {milestone}\n\n## Timeline\n\n"
        f"| **What** | **Who** | **When** | **Week** |\n| --- | --- | --- | --- |\n{table}"
    )


def _when(moment: datetime) -> str:
    if moment.hour:
        return f"{_long_date(moment - DAY)} (AoE) / {_long_date(moment)}, {moment:%H:%M} UTC"
    return _long_date(moment)


def _long_date(moment: datetime) -> str:
    suffixes = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
    return f"{moment:%A} {moment.day}{suffixes.get(moment.day, 'th')} {moment:%B %Y}"


def _commit_exceptions(history: CommitLog, cycle: DemoRelease, works: Sequence[Work]) -> None:
    recorded = {}
    for freeze, (key, day) in _FREEZES.items():
        recorded[key] = [
            {
                "name": work.story.title,
                "issue": work.story.number,
                "date_requested": cycle.day(day).date(),
                "date_reviewed": cycle.day(day + 3).date(),
                "thread": f"https://groups.example.com/release/{cycle.release}-{work.story.slug}",
                "pull_requests": [
                    pull.url for pull in (work.code if freeze is Freeze.CODE else [work.proposal])
                ],
                "status": "approved" if plea.granted else "denied",
            }
            for work in works
            if (plea := work.attempt.plea) and plea.freeze is freeze
        ]
        path = f"releases/release-{cycle.release}/exceptions.yaml"
        message = f"Record the {freeze} freeze exceptions of {cycle.release}"
        files = {path: yaml.safe_dump(recorded, sort_keys=False)}
        history.commit(cycle.day(day + 5), ENHANCEMENTS_LEAD, message, files)


def _commit_notes(history: CommitLog, cycle: DemoRelease, items: Sequence[Item]) -> None:
    path = f"releases/release-{cycle.release}/release-notes/release-notes-draft.json"
    last_thaw = cycle.day(cycles.THAW - cycles.CYCLE_DAYS)
    noted = [
        item
        for item in items
        if item.state is State.MERGED and item.base == "master" and "release-note" in item.labels
    ]
    for day in _NOTES_DRAFTED:
        draft = {
            item.number: _note(item)
            for item in noted
            if item.closed_at and last_thaw <= item.closed_at < cycle.day(day)
        }
        message = f"Update the {cycle.release} release notes draft"
        history.commit(cycle.day(day), RELEASE_LEAD, message, {path: json.dumps(draft, indent=2)})


def _note(item: Item) -> dict[str, object]:
    [text] = _RELEASE_NOTE.findall(item.body)
    return {
        "text": text,
        "documentation": [
            {"description": "[KEP]", "url": url, "type": "KEP"}
            for url in _KEP_LINK.findall(item.body)
        ],
        "author": item.author,
        "pr_url": f"https://github.com/{CODE_REPO}/pull/{item.number}",
        "pr_number": item.number,
        "kinds": [name.removeprefix("kind/") for name in item.labels if name.startswith("kind/")],
        "sigs": sigs_of(item.labels),
    }
