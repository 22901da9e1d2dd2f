"""Every parser keeps these promises, whatever it is given."""

from datetime import date
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigtrack.domain.releases import Release
from sigtrack.sources.formats.exceptions_yaml import parse_exceptions
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.formats.owners_yaml import parse_aliases, parse_owners
from sigtrack.sources.formats.prr_yaml import parse_prr
from sigtrack.sources.formats.release_notes_json import parse_release_notes
from sigtrack.sources.formats.schedule_md import parse_schedule
from sigtrack.sources.formats.sigs_yaml import parse_sigs
from tests.sources.test_exceptions_yaml import entry
from tests.sources.test_kep_yaml import KEP
from tests.sources.test_release_notes_json import DRAFT
from tests.sources.test_schedule_md import table
from tests.sources.test_sigs_yaml import SIGS

SAMPLES = {
    "kep": (parse_kep, KEP),
    "prr": (parse_prr, 'alpha:\n  approver: "@ada"\n'),
    "exceptions": (parse_exceptions, f"codeFreeze:\n{entry()}{entry()}"),
    "sigs": (parse_sigs, SIGS),
    "notes": (parse_release_notes, DRAFT),
    "schedule": (
        partial(parse_schedule, release=Release(1, 50), committed_on=date(2030, 1, 2)),
        table("Tue 5 March 2030 (AoE) / Wed 6 March 2030, 12:00 UTC"),
    ),
}
DAMAGE = st.sampled_from([*"\n\t\0\ud800\"'[]{}|:-#&*!?,/ 09", "\n- ", "\n---\n", r"\0", ""])
EDITS = st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 5), DAMAGE), max_size=8)
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{f'*a{level}, ' * 9}]\n" for level in range(12)
)


@pytest.mark.parametrize("name", SAMPLES)
@settings(deadline=None)
@given(edits=EDITS)
def test_a_damaged_file_gives_a_storable_value_or_says_why_not(name, edits):
    parse, text = SAMPLES[name]
    for position, length, damage in edits:
        start = position % (len(text) + 1)
        text = text[:start] + damage + text[start + length :]
    parsed = parse(text)
    assert parsed.value is not None or parsed.findings
    shown = repr(parsed).replace("\\\\", "")
    assert r"\x00" not in shown
    assert r"\ud800" not in shown


@pytest.mark.parametrize("name", SAMPLES)
def test_an_oversized_file_is_refused(name):
    parse, text = SAMPLES[name]
    parsed = parse(text + " " * 10_000_000)
    assert parsed.value is None
    assert "more than" in parsed.findings[0].message


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param(ALIAS_BOMB, "100,000 values", id="alias bomb"),
        pytest.param(f"a: &a {'x' * 100_000}\ntitle: [{'*a, ' * 99}]", "characters", id="echo"),
        pytest.param("[\n" * 30_000, "levels deep", id="nested brackets"),
        pytest.param("- " * 500_000, "levels deep", id="nested lists"),
        pytest.param("\n" * 50_000, "lines", id="many lines"),
    ],
)
@pytest.mark.parametrize("parse", [parse_kep, parse_exceptions, parse_owners, parse_aliases])
def test_yaml_beyond_the_limits_is_refused(parse, text, reason):
    parsed = parse(text)
    assert parsed.value is None
    assert reason in parsed.findings[0].message


def test_findings_are_cut_short():
    findings = parse_kep("authors:\n" + "- not a login\n" * 80).findings
    assert (len(findings), findings[-1].message) == (51, "And 30 more.")
