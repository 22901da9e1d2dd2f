import json
from datetime import date

import pytest

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_instant
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.sources.formats.schedule_md import parse_schedule
from tests.shared_data import DATA, needs_real_data
from tests.sources.real_files import latest_by_release, release_of, revisions

RELEASE = Release(1, 50)
COMMITTED = date(2030, 1, 2)
HEADER = "| **What** | **Who** | **When** | **Week** |\n|---|---|---|---|\n"
CODE_FREEZE_LINE = 5


def table(when="Tuesday 5th March 2030", what="**Begin [Code Freeze]**"):
    return f"""{HEADER}\
| Start of Release Cycle | Lead | Monday 7th January 2030 | week 1 |
| **Begin [Enhancements Freeze]** | Lead | Thursday 7th February 2030 | week 5 |
| {what} | Lead | {when} | week 9 |
| **v1.50.0 released** | Lead | Wednesday 17th April 2030 | week 15 |
"""


def parse(text):
    return parse_schedule(text, RELEASE, COMMITTED)


def code_freeze(parsed):
    deadline = parsed.value.get(Phase.CODE_FREEZE)
    return deadline and (deadline.date.day, format_instant(deadline.at), deadline.time_stated)


@pytest.mark.parametrize(
    ("when", "day", "at"),
    [
        ("02:00 UTC Wednesday 6th March 2030 / 18:00 PST Tuesday 5th March 2030", 6, "02:00"),
        ("[02:00 UTC Wed 6nd March2030 / 18:00 PDT Tueday 5 March](https://t.example)", 6, "02:00"),
        ("01:00 UTC Wednesday 6th March 2030 / 18:00 PDT Tuesday 5th March 2030", 6, "01:00"),
        ("Tuesday 5th March 2030 (AoE) / Wednesday 6th March 2030, 12:00 UTC", 5, "12:00"),
        ("Tuesday 5th March 2030 (AoE) / Wednesday 6th March 2030", 5, "12:00"),
        ("Tuesday 5th March 2030 (AoE)", 5, "12:00"),
        ("Tue March 5, 2030, 6 pm PT", 5, "02:00"),
        ("~~1 March 2030~~ 2030-03-06 02:00 UTC", 6, "02:00"),
    ],
)
def test_each_style_of_cell_gives_its_day_and_instant(when, day, at):
    parsed = parse(table(when))
    assert code_freeze(parsed) == (day, f"2030-03-06T{at}:00Z", True)
    assert parsed.findings == ()


def test_the_time_may_stand_beside_the_name():
    parsed = parse(table(what="Begin Code Freeze (18:00 PST)"))
    assert code_freeze(parsed) == (5, "2030-03-06T02:00:00Z", True)


def test_without_a_time_the_day_ends_in_pacific_time():
    parsed = parse(table(what="Begin Code Freeze (EOD PST)"))
    assert code_freeze(parsed) == (5, "2030-03-06T07:59:59Z", False)


@pytest.mark.parametrize(
    ("when", "at", "complaint"),
    [
        ("15:00 PST Tue 5 March 2030 / 02:00 UTC Wed 6 March 2030", "02:00:00", "disagree"),
        ("Friday 5th March 2030", "07:59:59", "is a Tuesday"),
        ("Tuesday 5th March 2028", "07:59:59", "read as 2030"),
        ("18:00 Tuesday 5th March 2030", "07:59:59", "time zone"),
        ("18:00 UTC+2 Tuesday 5th March 2030", "07:59:59", "time zone"),
    ],
)
def test_a_flawed_cell_is_read_and_reported(when, at, complaint):
    parsed = parse(table(when))
    (finding,) = parsed.findings
    assert code_freeze(parsed)[1] == f"2030-03-06T{at}Z"
    assert finding.line == CODE_FREEZE_LINE
    assert complaint in finding.message


@pytest.mark.parametrize(
    ("when", "findings"),
    [("**TBC**", 0), ("", 0), ("03/05/2030", 1), ("31 February 2030", 1), ("5 March 2003", 1)],
)
def test_a_cell_without_a_clear_date_gives_no_deadline(when, findings):
    parsed = parse(table(when))
    assert (code_freeze(parsed), len(parsed.findings)) == (None, findings)


@pytest.mark.parametrize(
    ("what", "phases"),
    [
        ("Begin [Code Freeze] and [Test Freeze]", {Phase.CODE_FREEZE, Phase.TEST_FREEZE}),
        ("Begin code and test freeze", {Phase.CODE_FREEZE, Phase.TEST_FREEZE}),
        ("Production Readiness Soft Freeze", {Phase.PRR_FREEZE}),
        ("Docs deadline — Open placeholder PRs", {Phase.DOCS_PLACEHOLDER}),
        ("Docs deadline - PRs ready for review", {Phase.DOCS_READY_FOR_REVIEW}),
        ("Docs complete - All PRs reviewed and ready to merge", {Phase.DOCS_FREEZE}),
        ("Brace Yourself, Code Freeze is Coming", set()),
        ("Call for Code Freeze Exceptions", set()),
        ("Begin Feature blog freeze - Open placeholder PRs", {"feature_blog_freeze"}),
        ("Feature blogs ready to review", set()),
        ("v1.50.0-rc.0 released", set()),
        ("1.51 Release Cycle Begins", set()),
    ],
)
def test_rows_name_their_phases_and_decoys_none(what, phases):
    deadlines = parse(table(what=what)).value.deadlines
    assert {each.name for each in deadlines if each.date == date(2030, 3, 5)} == phases


def test_a_missing_essential_row_is_reported():
    (finding,) = parse(table(what="Begin the Big Chill")).findings
    assert "Code freeze" in finding.message


def test_the_table_wins_over_the_summary_with_a_finding():
    parsed = parse(f"- **Tuesday 12th March 2030**: Week 10 — [Code Freeze]\n\n{table()}")
    assert code_freeze(parsed)[0] == 5
    assert [finding.line for finding in parsed.findings] == [1]


def test_a_summary_may_give_just_one_of_the_days():
    when = "02:00 UTC Wed 6 March 2030 / 18:00 PST Tue 5 March 2030"
    assert parse(f"- **Tuesday, March 5**: Week 9 - Code Freeze\n\n{table(when)}").findings == ()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + table().replace("\n", "  \r\n"),
        table().replace("\n", "\n\n"),
        table().replace("\n", "\n    "),
        table().replace(" ", "\xa0"),
        table().upper(),
        table().replace("| Lead | Tuesday", "| Tuesday"),
        table().replace("| **v1", "<!-- | Code Freeze | Lead | 1 March 2030 | -->\n| **v1"),
    ],
)
def test_ways_of_saving_the_file_read_alike(text):
    assert parse(text) == parse(table())


@pytest.mark.parametrize("committed_on", [date(2019, 12, 20), date(2023, 6, 1), date(2026, 4, 1)])
def test_weekdays_supply_the_year_however_late_the_file_was_edited(committed_on):
    text = f"{HEADER}| Code Freeze | Lead | Wed June 3 |\n| 1.19.0 released | Lead | Mon July 6 |"
    schedule = parse_schedule(text, Release(1, 19), committed_on).value
    assert schedule.get(Phase.CODE_FREEZE).date == date(2020, 6, 3)


def test_a_cycle_without_years_may_cross_new_year():
    text = f"{HEADER}| Code Freeze | Lead | Mon Dec 3 |\n| v1.50.0 released | Lead | Tue Jan 8 |"
    assert [each.date.year for each in parse(text).value.deadlines] == [2029, 2030]


def test_a_year_that_nothing_confirms_is_reported():
    parsed = parse(f"{HEADER}| Code Freeze | Lead | March 5 |")
    assert any("no year" in finding.message for finding in parsed.findings)


def test_months_may_be_columns():
    text = "In 2030:\n\n| What | Feb | Mar |\n|---|---|---|\n| Begin code freeze | | 5 |"
    assert parse(text).value.get(Phase.CODE_FREEZE).date == date(2030, 3, 5)


def test_a_missing_table_is_a_finding_except_in_the_oldest_releases():
    assert "no timeline" in parse("# Soon").findings[0].message
    assert parse_schedule("# Long ago", Release(1, 5), COMMITTED) == Parsed(None)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return revisions("sig-release", "releases/*/README.md", tmp_path_factory.mktemp("release"))


def test_where_deadlines_are_aoe_a_day_ends_there_and_is_shown_as_published():
    rows = "| What | When |\n|---|---|\n| Docs freeze | Monday 7 January 2030 |\n"
    [plain], [anywhere] = (
        parse_schedule(note + rows, Release(1, 50), date(2030, 1, 1)).value.deadlines
        for note in ("", "Deadlines are expressed in AoE.\n\n")
    )
    assert plain.due == "7 Jan 2030 (8 Jan, 07:59 UTC)"
    assert anywhere.due == "7 Jan 2030 AoE (8 Jan, 12:00 UTC)"


def real_deadlines(revision):
    release = Release.parse(release_of(revision))
    found = parse_schedule(revision.text, release, revision.committed_on).value.deadlines
    return [each for each in found if each.name != "feature_blog_freeze"]  # none is expected


def expected_schedules():
    return json.loads((DATA / "expected" / "schedules.json").read_text())


@pytest.mark.slow
@needs_real_data
def test_real_deadlines_match_the_expected_ones(history):
    latest = latest_by_release(history)
    for release, expected in expected_schedules().items():
        assert {
            each.name: (str(each.date), format_instant(each.at) if each.time_stated else None)
            for each in real_deadlines(latest[release])
        } == {name: (each["date"], each["at"]) for name, each in expected.items()}


@pytest.mark.slow
@needs_real_data
def test_every_earlier_revision_stays_near_the_final_dates(history):
    expected = expected_schedules()
    days_moved = [
        abs(each.date - date.fromisoformat(expected[release_of(revision)][each.name]["date"])).days
        for revision in history
        if release_of(revision) in expected
        for each in real_deadlines(revision)
    ]
    assert max(days_moved) < 60
