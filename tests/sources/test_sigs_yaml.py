from datetime import time

import pytest

from sigtrack.domain.sigs import Meeting, Monthly, Sig
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.sigs_yaml import parse_sigs
from tests.shared_data import needs_real_data
from tests.sources.real_files import revisions

SIGS = """\
sigs:
- dir: sig-warm-pools
  name: Warm Pools
  leadership:
    chairs:
    - github: ada-fern
    tech_leads:
    - github: bo-lind
    - github: ada-fern
    emeritus_leads:
    - github: cy-marsh
  meetings:
  - description: Bug Triage Meeting
    day: Monday (from spring)
    time: "16:30"
    tz: UTC
    frequency: first Monday of the month
  - description: Regular SIG Meeting
    day: Tuesday
    time: "9:00"
    tz: PT (Pacific Time)
    frequency: weekly
workinggroups:
- dir: wg-cold-starts
"""


def main_meeting(text):
    return parse_sigs(text).value[0].meetings[0]


def test_a_sig_has_its_current_leads_and_its_main_meeting_first():
    meetings = (
        Meeting("Regular SIG Meeting", 1, time(9), "America/Los_Angeles", 1),
        Meeting("Bug Triage Meeting", 0, time(16, 30), "UTC", None, monthly=Monthly(1, 0)),
    )
    sig = Sig("warm-pools", "Warm Pools", ("ada-fern", "bo-lind"), meetings)
    assert parse_sigs(SIGS) == Parsed((sig, Sig("wg-cold-starts", "cold-starts")))


def test_the_meeting_of_no_special_topic_is_the_main_one():
    text = SIGS.replace("Bug Triage", "Heater").replace("Regular SIG", "SIG Warm Pools")
    assert main_meeting(text).description == "SIG Warm Pools Meeting"


@pytest.mark.parametrize(
    ("frequency", "weeks"),
    [
        ("Bi-weekly from May", 2),
        ("every other week", 2),
        ("every four weeks", 4),
        ("monthly", None),
    ],
)
def test_frequencies_become_weeks(frequency, weeks):
    assert main_meeting(SIGS.replace("weekly", frequency)).every_weeks == weeks


@pytest.mark.parametrize(
    ("written", "zone"),
    [("Eastern Time (ET)", "America/New_York"), ("Asia/Kolkata", "Asia/Kolkata"), ("IST", None)],
)
def test_only_unambiguous_zones_are_read(written, zone):
    assert main_meeting(SIGS.replace("PT (Pacific Time)", written)).zone == zone


@pytest.mark.parametrize(("written", "starts"), [("2:30 PM", time(14, 30)), ("25:00", None)])
def test_only_real_times_are_read(written, starts):
    assert main_meeting(SIGS.replace("9:00", written)).starts == starts


def test_nameless_and_repeated_sigs_are_skipped():
    parsed = parse_sigs("sigs:\n- dir: sig-a\n- charter: x\n- dir: sig-a")
    assert parsed.value == (Sig("a", "a"),)
    assert [finding.line for finding in parsed.findings] == [3, 4]


@pytest.mark.slow
@needs_real_data
def test_every_real_sig_has_leads_and_a_complete_main_meeting(tmp_path):
    parsed = parse_sigs(revisions("community", "sigs.yaml", tmp_path)[-1].text)
    assert parsed.findings == ()
    assert all(sig.leads for sig in parsed.value)
    sigs = [sig for sig in parsed.value if not sig.name.startswith("wg-")]
    for main in (sig.meetings[0] for sig in sigs if sig.meetings):
        assert None not in (main.weekday, main.starts, main.zone, main.every_weeks)
