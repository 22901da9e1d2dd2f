import pytest
from django.template import Context, Template, TemplateSyntaxError

from sigtrack.reports.tables import Column, Medium, Table
from sigtrack.web.tables import ShownTable
from tests.consistency.markup import parse

COLUMNS = (
    Column("Name", lambda row: row),
    Column("Length", len, is_number=True),
    Column("Initial", lambda row: row[0], Medium.EXPORT),
)


def draw(cells):
    table = Table("words", "Words", COLUMNS, ["<b>", "pod"])
    template = Template(f"{{% table table as word %}}{cells}{{% endtable %}}")
    return parse(template.render(Context({"table": ShownTable(table, table.rows)})))


def test_a_table_shows_the_values_of_its_columns_as_text():
    page = draw("")
    assert [th.text for th in page.all("th")] == ["Name", "Length"]
    assert [(td["data-label"], td.text) for td in page.all("td")][:2] == [
        ("Name", "<b>"),
        ("Length", "3"),
    ]


def test_a_cell_changes_only_its_own_column():
    page = draw('{% cell "name" css="title" %}{{ word|upper }}{% endcell %}')
    assert [td.text for td in page.all("td.title")] == ["<B>", "POD"]
    assert [td.text for td in page.all("td.num")] == ["3", "3"]


def test_what_a_row_unfolds_spans_the_table():
    page = draw('{% rest prefix="#" number=1 %}{{ word }}{% endrest %}')
    assert [(td["colspan"], td.text) for td in page.first("tr.rest").all("td")] == [("3", "<b>")]


def test_a_cell_for_a_renamed_column_is_an_error():
    with pytest.raises(TemplateSyntaxError, match="no column title"):
        draw('{% cell "title" %}{% endcell %}')
