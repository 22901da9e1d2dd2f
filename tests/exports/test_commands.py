"""Commands for Prow come out of every format as they must be pasted."""

from datetime import UTC, datetime

from sigtrack.exports.csv import to_csv
from sigtrack.exports.document import Document, Section
from sigtrack.exports.html import to_html
from sigtrack.exports.markdown import to_markdown
from sigtrack.reports.tables import ProwCommand


def test_each_keeps_its_own_line_and_its_exact_logins():
    section = Section(
        "Rows", columns=["Command"], rows=[[ProwCommand("/unassign @a_b\n/assign @c")]]
    )
    document = Document("Title", datetime(2021, 6, 1, tzinfo=UTC), [], [section])
    assert "`/unassign @a_b`<br>`/assign @c`" in to_markdown(document).decode()
    assert "/unassign @a_b<br>/assign @c" in to_html(document).decode()
    assert '"/unassign @a_b\n/assign @c"' in to_csv(document).decode()
