"""The weeks of either of two alternating meetings give the other's."""

import pytest

from sigtrack.config import ConfigFile
from sigtrack.domain.entries import MeetingWeeks
from sigtrack.web.editing.forms.meetings import possible_anchors
from tests.meeting.test_identity import but, commit, meeting, scope
from tests.project import enter, sync_git

MAIN = meeting("Regular SIG Meeting", "Friday", frequency="biweekly")
BUGS = meeting("Bug Triage", "Friday", frequency="biweekly, alternating with the regular call")


def next_days(*keys):
    """Return the meeting days after Monday 28 June 2021, or None where the weeks are unknown."""
    scopes = map(scope, keys or (None, "bug-triage"))
    return [f"{x.meeting.day:%m-%d}" if x.meeting.calendar.knows_weeks else None for x in scopes]


def listed(project, *meetings):
    commit(project, *meetings)
    sync_git()


def choose(day, key=None, on="2021-06-21"):
    enter(on, MeetingWeeks(sig="node", meeting=key, day=day))


@pytest.mark.parametrize(
    ("frequency", "day"),
    [
        ("biweekly - alternating with regular meeting", "07-09"),
        ("Bi-weekly, interleaved with the Regular SIG Meeting", "07-09"),
        ("alternates with the main meeting", "07-09"),
        ("weekly (alternating weeks with the SIG Node meeting)", "07-09"),
        ("every other week, opposite the regular meeting", "07-09"),
        ("biweekly, on the off weeks from the main call", "07-09"),
        ("biweekly, alternating with the SIG Storage meeting", None),
        ("alternate weeks, see the agenda", None),
        ("every three weeks, alternating with the regular meeting", None),
        ("weekly alternating chat/video", "07-02"),
        ("weekly, alternating chat with video", "07-02"),
    ],
)
def test_the_wordings(project, frequency, day):
    listed(project, MAIN, BUGS | {"frequency": frequency})
    choose("2021-06-18")
    assert next_days() == ["07-02", day]


def test_the_later_choice_holds_for_both(project):
    listed(project, MAIN, BUGS)
    assert next_days() == [None, None]
    choose("2021-06-25", "bug-triage")
    assert next_days() == ["07-02", "07-09"]
    choose("2021-06-25", on="2021-06-22")
    assert next_days() == ["07-09", "07-02"]


def test_the_settings_fix_both(project, configure):
    anchored = {"sigs": {"node": {"meeting": {"anchor": "2021-06-18"}}}}
    configure(file=ConfigFile.model_validate(anchored))
    listed(project, MAIN, BUGS)
    choose("2021-06-18", "bug-triage")
    assert next_days() == ["07-02", "07-09"]
    assert not possible_anchors(scope("bug-triage").meeting)


def test_a_date_in_the_file_gives_the_other_week_on_another_weekday(project):
    main = MAIN | {"frequency": "biweekly starting June 18, 2021"}
    listed(project, main, BUGS | {"day": "Monday"})
    assert next_days() == ["07-02", "07-05"]


def test_a_side_meeting_is_found_by_a_name_that_it_has_had(project):
    docs = meeting("Docs Hour", "Friday", frequency="biweekly", time="8:00")
    bugs = BUGS | {"frequency": "biweekly, alternating with the docs meeting"}
    listed(project, MAIN, bugs, docs)
    listed(project, MAIN, bugs, but(docs, "Guides Club"))
    choose("2021-06-18", "guides-club")
    assert next_days(None, "docs-hour", "bug-triage") == [None, "07-02", "07-09"]
