import json
from datetime import date
from textwrap import indent

import pytest

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Freeze, Verdict
from sigtrack.sources.formats.exceptions_yaml import parse_exceptions
from sigtrack.sources.formats.parsed import Parsed
from tests.shared_data import DATA, needs_real_data
from tests.sources.real_files import latest_by_release, revisions


def entry(issue="812", requested="2024-03-06", reviewed="2024-03-08", status="approved"):
    return f"""\
- name: "Warm pools"
  issue: {issue}
  date_requested: {requested}
  date_reviewed: {reviewed}
  thread: https://lists.example.com/t/1
  pull_requests:
    - "https://github.com/Example/Code/pull/71"
  status: "{status}"
"""


def only_request(**values):
    parsed = parse_exceptions("codeFreeze:\n" + entry(**values))
    (request,) = parsed.value
    return request, [finding.message for finding in parsed.findings]


def test_an_entry_is_read_in_full():
    expected = ExceptionRequest(
        name="Warm pools",
        kep=812,
        freeze=Freeze.CODE,
        status=Verdict.APPROVED,
        requested_on=date(2024, 3, 6),
        reviewed_on=date(2024, 3, 8),
        thread="https://lists.example.com/t/1",
        pull_requests=(Ref("example/code", 71),),
    )
    assert only_request() == (expected, [])


def test_comments_name_the_freeze_in_a_flat_list():
    text = f"# Enhancement Freeze Exceptions\n{entry()}\u200b\n# Code Freeze Exceptions\n{entry()}"
    parsed = parse_exceptions(text)
    assert [request.freeze for request in parsed.value] == [Freeze.ENHANCEMENTS, Freeze.CODE]
    assert parsed.findings == ()


def test_the_key_wins_over_comments():
    parsed = parse_exceptions(f"docsFreeze:\n# Code Freeze Exceptions\n{entry()}")
    assert parsed.value[0].freeze == Freeze.DOCS


@pytest.mark.parametrize("heading", ["", "blogFreeze:\n"])
def test_an_unknown_freeze_is_not_guessed(heading):
    parsed = parse_exceptions(heading + entry())
    assert parsed.value[0].freeze is None
    assert len(parsed.findings) == 1


@pytest.mark.parametrize(
    ("status", "verdict", "findings"),
    [
        ("Denied", Verdict.REJECTED, 0),
        ("removed", Verdict.WITHDRAWN, 0),
        ("reverted", Verdict.WITHDRAWN, 0),
        ("<TBD>", Verdict.PENDING, 0),
        ("", Verdict.UNKNOWN, 0),
        ("not approved", Verdict.UNKNOWN, 1),
    ],
)
def test_statuses_become_verdicts(status, verdict, findings):
    request, messages = only_request(status=status)
    assert (request.status, len(messages)) == (verdict, findings)


@pytest.mark.parametrize(
    ("issue", "kep", "findings"),
    [
        ('"#812"', 812, 0),
        ("https://github.com/kubernetes/enhancements/issues/812", 812, 0),
        ("https://github.com/kubernetes/kubernetes/issues/812", None, 0),
        ("99999999999", None, 1),
    ],
)
def test_only_an_enhancements_issue_is_a_kep(issue, kep, findings):
    request, messages = only_request(issue=issue)
    assert (request.kep, len(messages)) == (kep, findings)


@pytest.mark.parametrize("written", ["2024-3-8", "2024/03/08", "8 March 2024", "Mar 8th, 2024"])
def test_unambiguous_dates_are_read(written):
    assert only_request(reviewed=written) == only_request()


@pytest.mark.parametrize("written", ["03/08/2024", "2024-13-08", "2024-03-01", "2025-03-08"])
def test_a_doubtful_review_date_is_unknown_and_reported(written):
    request, messages = only_request(reviewed=written)
    assert (request.reviewed_on, len(messages)) == (None, 1)


@pytest.mark.parametrize("typo", [{"reviewed": "2023-03-08"}, {"requested": "2023-03-06"}])
def test_a_mistyped_year_is_mended_from_the_other_entries(typo):
    parsed = parse_exceptions(f"codeFreeze:\n{entry()}{entry(**typo)}")
    assert parsed.value[0] == parsed.value[1]
    assert [finding.line for finding in parsed.findings] == [10]


@pytest.mark.parametrize("heading", ["# Code Freeze Exceptions\n", "codeFreeze:\n"])
@pytest.mark.parametrize(
    ("middle", "keps"),
    [
        (entry("2").replace('71"', '71",'), [1, 2, 3]),
        (entry("2").replace('pools"', "pools"), [1, 2, 3]),
        (indent(entry("2"), "  "), [1, 2, 3]),
        (entry("2").replace("  thread", "     thread"), [1, 3]),
        ("- a line of prose\n", [1, 3]),
    ],
)
def test_a_broken_entry_costs_only_itself(heading, middle, keps):
    parsed = parse_exceptions(heading + entry("1") + middle + entry("3"))
    assert [(each.kep, each.freeze) for each in parsed.value] == [(k, Freeze.CODE) for k in keps]
    assert len(parsed.findings) == 1


def test_an_entry_that_lost_its_dash_does_not_hide_the_next():
    parsed = parse_exceptions("codeFreeze:\n " + entry("1")[1:] + entry("2"))
    assert [request.kep for request in parsed.value] == [1, 2]


@pytest.mark.parametrize("text", ["# None yet", "codeFreeze:", entry("nnnn"), "- name:\n  issue:"])
def test_an_untouched_template_holds_no_requests(text):
    assert parse_exceptions(text) == Parsed(())


@pytest.mark.slow
@needs_real_data
def test_real_requests_match_the_expected_ones(tmp_path):
    expected = json.loads((DATA / "expected" / "exceptions.json").read_text())
    latest = latest_by_release(revisions("sig-release", "*/exceptions.yaml", tmp_path))
    for release in expected.keys() & latest.keys():
        requests = parse_exceptions(latest[release].text).value
        assert [
            {"name": each.name, "kep": each.kep, "freeze": each.freeze, "status": each.status}
            for each in requests
        ] == expected[release]
        assert all(each.requested_on <= each.reviewed_on for each in requests)
    assert not any(expected[release] for release in expected.keys() - latest.keys())
