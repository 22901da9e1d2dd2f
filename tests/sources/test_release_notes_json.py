import json

import pytest

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.release_notes import ReleaseNote, ReleaseNotes
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.release_notes_json import parse_release_notes
from tests.shared_data import needs_real_data
from tests.sources.real_files import latest_by_release, revisions

DRAFT = json.dumps(
    {
        "7": {
            "text": "Added warm pools.\nSee https://kep.k8s.io/813.",
            "documentation": [
                {"url": "https://github.com/example/enhancements/issues/812)", "type": "external"},
                {"url": "https://github.com/example/enhancements/pull/900", "type": "KEP"},
            ],
            "author": "ada-fern",
            "pr_url": "https://github.com/Example/Code/pull/71",
            "pr_number": 71,
        },
        "72": {"text": "Fixed a leak.", "pr_number": 72},
    },
    indent=2,
)
NOTES = ReleaseNotes(
    merged=(71, 72),
    kep_notes=(ReleaseNote(Ref("example/code", 71), (812, 813), (900,), is_feature=True),),
)


def test_notes_give_merged_pull_requests_and_the_keps_they_link():
    assert parse_release_notes(DRAFT) == Parsed(NOTES)


def test_the_repository_defaults_to_kubernetes():
    draft = '{"1": {"PR-Number": "5", "documentation": "kep.k8s.io/812"}}'
    (note,) = parse_release_notes(draft).value.kep_notes
    assert note == ReleaseNote(Ref("kubernetes/kubernetes", 5), (812,), is_feature=True)


@pytest.mark.parametrize(
    ("clean", "broken", "line"), [('leak."', 'leak.""', 19), (": 71\n", ": 71,\n", 17)]
)
def test_broken_json_is_salvaged_and_reported(clean, broken, line):
    parsed = parse_release_notes(DRAFT.replace(clean, broken))
    (finding,) = parsed.findings
    assert parsed.value == NOTES
    assert finding.line in {line - 1, line}  # Python 3.13 points at a trailing comma itself


@pytest.mark.parametrize("number", ["null", "true", "-1", "1.5", "2147483648", "9" * 5000])
def test_a_note_without_a_usable_number_is_skipped(number):
    parsed = parse_release_notes(DRAFT.replace(": 72", f": {number}"))
    assert (parsed.value.merged, len(parsed.findings)) == ((71,), 1)


def test_escapes_cannot_smuggle_in_what_the_database_refuses():
    draft = DRAFT.replace("warm pools", r"warm\u0000 pools\ud800")
    assert parse_release_notes(draft) == Parsed(NOTES)


@pytest.mark.parametrize("text", ["", "7", "[" * 100_000], ids=["empty", "scalar", "deep"])
def test_anything_else_has_no_value(text):
    parsed = parse_release_notes(text)
    assert (parsed.value, len(parsed.findings)) == (None, 1)


@pytest.mark.slow
@needs_real_data
def test_every_real_release_has_notes_that_link_keps(tmp_path):
    history = revisions("sig-release", "*/release-notes-draft.json", tmp_path)
    for revision in latest_by_release(history).values():
        notes = parse_release_notes(revision.text).value
        assert len(notes.merged) == revision.text.count('"pr_number"')
        assert len(notes.kep_notes) > len(notes.merged) / 20
