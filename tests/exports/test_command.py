import sys

import pytest
from django.core.management import CommandError, call_command

from tests.exports.reading import WINDOW, written


@pytest.mark.parametrize(
    ("file", "flags", "extension"),
    [
        ("week.XLSX", {}, "xlsx"),
        ("week.out", {}, "json"),
        ("week.txt", {}, "text"),
        ("week.csv", {"format": "Markdown"}, "md"),
    ],
)
def test_the_flag_chooses_the_format_or_else_the_extension(week, tmp_path, file, flags, extension):
    call_command("export", "weekly", output=tmp_path / file, **WINDOW, **flags)
    assert (tmp_path / file).read_bytes() == written("weekly", extension)


def test_an_unknown_format_is_answered_with_the_choices(project):
    with pytest.raises(CommandError, match="Choose from json, md, csv, xlsx, html"):
        call_command("export", "weekly", format="pdf")


def test_a_workbook_is_not_written_to_a_terminal(project, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(CommandError, match="--output"):
        call_command("export", "weekly", format="xlsx")
