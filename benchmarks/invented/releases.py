"""The sig-release and community repositories."""

import json
from random import Random

import yaml

from benchmarks.invented import world
from benchmarks.invented.keps import Kep
from sigtrack.demo.cycles import CODE_FREEZE, ENHANCEMENTS_FREEZE, RELEASE_DAY, DemoRelease
from sigtrack.demo.git import CommitLog

_LEAD = "release_lead"
_NOTES = 300
_EXCEPTIONS = 15


def release_history(random: Random, keps: list[Kep]) -> CommitLog:
    history = CommitLog()
    for cycle in world.CYCLES:
        planned = [kep for kep in keps if cycle in kep.stages.values()]
        asking = random.sample(planned, _EXCEPTIONS)
        for day, name, text in (
            (-10, "README.md", _schedule(cycle)),
            (CODE_FREEZE + 2, "exceptions.yaml", _exceptions(cycle, asking[::2])),
            (CODE_FREEZE + 5, "exceptions.yaml", _exceptions(cycle, asking)),
            (RELEASE_DAY - 1, "release-notes/release-notes-draft.json", _notes(random, planned)),
        ):
            files = {f"releases/release-{cycle.release}/{name}": text}
            history.commit(cycle.day(day), _LEAD, f"Update {name}", files)
    return history


def community_history() -> CommitLog:
    meeting = {"day": "Tuesday", "time": "10:00", "tz": "PT (Pacific Time)", "frequency": "weekly"}
    sigs = [
        {"dir": f"sig-{sig}", "name": sig.title(), "label": sig, "meetings": [dict(meeting)]}
        for sig in world.SIGS
    ]
    history = CommitLog()
    history.commit(world.START, _LEAD, "List SIGs", {"sigs.yaml": yaml.safe_dump({"sigs": sigs})})
    return history


def _schedule(cycle: DemoRelease) -> str:
    rows = {
        "Start of Release Cycle": 0,
        "Begin Enhancements Freeze": ENHANCEMENTS_FREEZE,
        "Begin Code Freeze": CODE_FREEZE,
        f"{cycle.release.milestone}.0 released": RELEASE_DAY,
    }
    return "## Timeline\n\n| **What** | **Who** | **When** |\n|---|---|---|\n" + "".join(
        f"| {what} | Lead | {cycle.day(day):%A %d %B %Y} |\n" for what, day in rows.items()
    )


def _exceptions(cycle: DemoRelease, keps: list[Kep]) -> str:
    requests = [
        {
            "name": kep.title,
            "issue": kep.number,
            "date_requested": cycle.day(CODE_FREEZE).date(),
            "date_reviewed": cycle.day(CODE_FREEZE + 1).date(),
            "status": "approved" if kep.number % 4 else "denied",
        }
        for kep in keps
    ]
    return yaml.safe_dump({"codeFreeze": requests})


def _notes(random: Random, keps: list[Kep]) -> str:
    notes = {}
    for number in range(1, _NOTES + 1):
        url = f"https://github.com/{world.ENHANCEMENTS_REPO}/issues/{random.choice(keps).number}"
        notes[number] = {
            "text": world.words(random, 25),
            "documentation": [] if number % 4 else [{"url": url, "type": "KEP"}],
            "pr_url": f"https://github.com/{world.CODE_REPO}/pull/{number}",
            "pr_number": number,
        }
    return json.dumps(notes)
