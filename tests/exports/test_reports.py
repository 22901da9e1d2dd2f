import json
from collections import Counter
from datetime import datetime

import pytest

from sigtrack.catalog import REPORTS
from tests.exports.reading import Page, csv_rows, texts, workbook, written

LAID_OUT = ["md", "html", "csv", "xlsx"]


@pytest.mark.parametrize("name", REPORTS)
def test_the_demo_says_so_in_every_format_and_does_not_link_to_github(week, configure, name):
    configure(demo=True)
    for extension in LAID_OUT:
        data = written(name, extension)
        assert any("Invented demo data." in text for text in texts(data, extension))
        assert b"https://github.com" not in data


@pytest.mark.parametrize("name", sorted(set(REPORTS) - {"kep", "item", "notes"}))
def test_before_any_sync_a_report_reads_unknown(db, name):
    for extension in LAID_OUT:
        found = texts(written(name, extension), extension)
        assert "unknown" in " ".join(found).lower()
        assert "0" not in found
        # What people enter is known without a sync.
        assert name in ("retro", "status") or found.count("None.") <= (name == "person")


@pytest.mark.parametrize("extension", LAID_OUT)
def test_a_gap_in_the_data_is_stated(week, extension):
    assert "may not hold every item" in " ".join(texts(written("triage", extension), extension))


@pytest.mark.parametrize("name", ["weekly", "meeting"])
def test_markdown_follows_the_sigs_notes(week, name):
    data = written(name, "md")
    assert b"\nTotal active pull requests: 2 (-1 from last week)" in data
    assert b"3 open + 1 created - 1 closed - 1 merged = 2." in data
    searches = json.loads(written("weekly", "json"))["searches"]
    assert set(searches.values()) <= set(Page(data, "md").links)


def test_the_meeting_marks_what_is_new(week):
    assert "\n- New · [#2](" in written("meeting", "md").decode()


def test_every_format_has_the_same_numbers(week):
    report = json.loads(written("weekly", "json"))
    counts = {
        name: len(report[name.lower()]) for name in ("Created", "Updated", "Closed", "Merged")
    }
    assert counts == {"Created": 1, "Updated": 2, "Closed": 1, "Merged": 1}
    for extension in ("md", "html"):
        found = texts(written("weekly", extension), extension)
        assert {name: int(found[found.index(name) + 1]) for name in counts} == counts
    book = workbook(written("weekly", "xlsx"))
    assert counts.items() <= dict(book["Summary"].values).items()
    assert {name: book[name].max_row - 1 for name in counts} == counts
    sections = Counter(row["Section"] for row in csv_rows(written("weekly", "csv")))
    assert sections == counts | {"Open": len(report["open"])}


def test_csv_is_one_table_that_excel_can_open(week):
    data = written("triage", "csv")
    assert data.startswith(b"\xef\xbb\xbfSection,")
    assert data.count(b"\r\n") == data.count(b"\n") == 4
    issue = csv_rows(data)[-1]
    assert (issue["Section"], issue["Created"]) == ("Issues", "2021-06-10T12:00:00Z")
    assert issue["URL"].endswith("/5")


def test_a_sheet_has_real_values_links_a_frozen_header_and_filters(week):
    sheet = workbook(written("triage", "xlsx"))["Issues"]
    cells = {head.value: cell for head, cell in zip(sheet[1], sheet[2], strict=True)}
    assert cells["Created"].value == datetime.fromisoformat("2021-06-10T12:00")
    assert cells["Number"].value == 5
    assert cells["Number"].hyperlink.target.endswith("/5")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
