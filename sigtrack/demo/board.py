"""Invent the release team's board. People keep it by hand, so it lags behind here and there."""

from collections.abc import Iterator, Sequence

from sigtrack.demo import cycles
from sigtrack.demo.cycles import CURRENT, DemoRelease
from sigtrack.demo.kep_player import Work
from sigtrack.demo.people import ENHANCEMENTS_CONTACTS
from sigtrack.domain.keps.projects import Card

BOARD = "example/52"
_FORGOTTEN, _STILL_TRACKED, _ASKS_IN_ADVANCE = 8463, 7986, 8231


def cards(cycle: DemoRelease, works: Sequence[Work]) -> Iterator[Card]:
    for work in works:
        story = work.story
        if work.attempt.release == CURRENT and story.number != _FORGOTTEN:
            contact = ENHANCEMENTS_CONTACTS[story.number % len(ENHANCEMENTS_CONTACTS)]
            fields = {
                "SIG": f"sig-{story.team.sig}",
                "Stage": work.attempt.stage.capitalize(),
                "Enhancements Contact": f"@{contact}",
            }
            for day, changed in _changes(cycle, work):
                fields = fields | changed
                seen_at = cycle.day(day)
                yield Card(
                    BOARD, f"demo-{story.number}", seen_at, story.number, story.title, fields
                )


def _changes(cycle: DemoRelease, work: Work) -> Iterator[tuple[float, dict[str, str]]]:
    attempt, number = work.attempt, work.story.number
    yield attempt.proposed + 1, {"Status": "At risk for PRR freeze"}
    if attempt.accepted:
        tracked = {"Status": "Tracked for enhancements freeze", "PRR Status": "Approved"}
        yield max(attempt.accepted, cycles.PRR_FREEZE) + 1, tracked
    if attempt.removal and number != _STILL_TRACKED:
        status = "Deferred" if attempt.removal.by_sig else "Removed from Milestone"
        yield attempt.removal.day + 1, {"Status": status}
    elif attempt.accepted and not attempt.removal:
        yield 44, {"Status": "At risk for code freeze"}
    if number == _ASKS_IN_ADVANCE:
        request = {
            "Status": "Exception Pending",
            "Exception Request Type": "Code and Test Freeze",
            "Exception Status": "In Review",
            "Exception Request Date": str(cycle.day(50).date()),
            "Additional Time": "4.0",
        }
        yield 50.5, request
