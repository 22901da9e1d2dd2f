import json
import shutil
import subprocess

import pytest

from sigtrack.exports.document import Document, Section
from sigtrack.exports.html import to_html
from sigtrack.exports.xlsx import to_xlsx
from sigtrack.reports.tables import Link
from tests.exports.reading import Page, csv_rows, workbook, written
from tests.invented import at, pull
from tests.servers import unavailable

FORMULAS = ["=1+1", "@SUM(1)", "+1", "-1"]
TITLES = [*FORMULAS, "{=1+1}", "<!channel>", "<script>", "a|b", "[x](y)", "<r>&</r>", "naïve 日本"]


@pytest.fixture
def titled(project):
    project.load(*(pull(n, "2021-06-10", title=title) for n, title in enumerate(TITLES, start=1)))


def document(*sections):
    return Document("Invented", at("2021-06-10"), [], sections)


def titles_in(data):
    cells = workbook(data)["Pull requests"]["C"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    return {cell.value.rstrip("\N{WORD JOINER}") for cell in cells}


@pytest.mark.parametrize("extension", ["md", "html"])
def test_titles_stay_text_in_prose(titled, extension):
    page = Page(written("triage", extension), extension)
    assert set(TITLES) <= set(page.texts)
    assert "script" not in page.tags
    assert "y" not in page.links


def test_titles_are_untouched_in_json(titled):
    rows = json.loads(written("triage", "json"))["pull_requests"]
    assert {row["title"] for row in rows} == set(TITLES)


def test_no_title_starts_a_formula_in_csv(titled):
    found = {row["Title"] for row in csv_rows(written("triage", "csv"))}
    assert found == {f"'{title}" if title in FORMULAS else title for title in TITLES}


def test_titles_stay_text_in_a_workbook(titled):
    assert titles_in(written("triage", "xlsx")) == set(TITLES)


@pytest.mark.slow
def test_libreoffice_opens_the_workbook_and_finds_no_formula(titled, tmp_path):
    soffice = shutil.which("soffice") or unavailable("LibreOffice is not installed")
    source, saved = tmp_path / "triage.xlsx", tmp_path / "saved"
    source.write_bytes(written("triage", "xlsx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", saved, source]
    subprocess.run([soffice, profile, *convert], check=True, capture_output=True)
    assert titles_in((saved / source.name).read_bytes()) == set(TITLES)


def test_what_excel_cannot_hold_does_not_break_a_workbook():
    rows = [["a\x00\x1b\ud800b"], ["x" * 40_000], [Link("far", f"https://a.test/{'x' * 3000}")]]
    sheet = workbook(to_xlsx(document(Section("Rows", columns=["Text"], rows=rows))))["Rows"]
    _, control, long, link = sheet["A"]
    assert control.value == "a���b"
    assert long.value.endswith("x…")
    assert (link.value, link.hyperlink) == ("far", None)


def test_sheet_names_are_valid_and_unique():
    titles = ["a/b: [c]?", "about", "History", "'", "x" * 40, "X" * 40]
    names = workbook(to_xlsx(document(*(Section(title, ["Text"]) for title in titles)))).sheetnames
    assert names[1:] == ["a b c", "about (2)", "History (2)", "Sheet", "x" * 31, f"{'X' * 27} (2)"]


def test_only_web_addresses_become_links():
    links = [Link("x", "javascript:void(0)"), Link("y", "https://example.org/")]
    page = Page(to_html(document(Section("Links", [links]))), "html")
    assert list(page.links) == ["https://example.org/"]
