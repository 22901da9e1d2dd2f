"""Exports, read back as the programs that open them would."""

import csv
import io
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from openpyxl import load_workbook

from sigtrack import clock
from sigtrack.catalog import build_report, write_report
from sigtrack.exports.formats import FORMATS
from tests.project import options_for

WINDOW = {"since": "2021-06-08T17:00", "as_of": "2021-06-15T17:00"}


def written(name, extension, **options):
    options = options_for(name, **WINDOW) | options
    return write_report(
        build_report(name, "node", options, clock.now()), FORMATS[extension], options.get("list")
    )


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def workbook(data):
    return load_workbook(io.BytesIO(data))


class Page(HTMLParser):
    def __init__(self, data, extension):
        super().__init__()
        self.texts, self.tags, self.links = [], set(), []
        text = data.decode()
        self.feed(MarkdownIt().enable("table").render(text) if extension == "md" else text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.replace("\N{WORD JOINER}", ""))


def texts(data, extension):
    if extension == "csv":
        return [text for row in csv_rows(data) for text in row.values()]
    if extension == "xlsx":
        return [str(cell) for sheet in workbook(data) for row in sheet.values for cell in row]
    return Page(data, extension).texts
