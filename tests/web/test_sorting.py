"""Sorting a list by one of its columns: on its page, through its controls and in its exports."""

import json
import re
from dataclasses import make_dataclass
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from sigtrack.exports.formats import FORMATS
from sigtrack.management.commands.export import Command
from sigtrack.reports.sorting import sorted_fields, sorted_table
from sigtrack.reports.tables import Column, Table
from tests.exports.reading import texts
from tests.feature import code_pull, tracking_issue
from tests.invented import issue, milestoned, pull
from tests.project import sync_git
from tests.sampling import cases

TURNS = {1: "A triager", 2: None, 3: "A triager", 4: "A reviewer"}
# More than a lane's preview holds, and in neither the order of their numbers nor of urgency.
FRUIT = ["Fig", "Lime", "Quince", "Kiwi", "Plum", "Apple", "Pear", "Cherry", "Mango", "Grape"]
WHEN = {"as_of": "2021-06-15", "since": "2021-06-01"}


@pytest.mark.parametrize(("sort", "order"), [("turn", [4, 1, 3, 2]), ("-turn", [3, 1, 4, 2])])
def test_rows_that_tie_turn_round_too_and_blank_ones_stay_last(sort, order):
    table = Table("open", "Open", [Column("Turn", TURNS.get)], list(TURNS))

    assert sorted_table(table, sort).rows == order


def test_a_table_of_figures_does_not_keep_the_other_lists_from_being_sorted():
    rows = tuple(map(make_dataclass("Row", ["name"]), "bca"))
    tables = [
        Table("figures", "Figures", [Column("Value", lambda row: row[1])], [("Open", 1)]),
        Table("rows", "Rows", [Column("Name", lambda row: row.name)], rows),
    ]

    assert [row.name for row in sorted_fields({"rows": rows}, tables, "name")["rows"]] == list(
        "abc"
    )


@pytest.fixture
def fruit(project):
    sync_git()
    joins = milestoned("2021-06-14", "v1.22")
    project.load(
        *(pull(n, f"2021-06-{n + 1:02}", joins, title=x) for n, x in enumerate(FRUIT, start=1)),
        issue(20, "2021-05-01"),
    )


def in_order(words):
    """Return each fruit where it first comes."""
    return list(dict.fromkeys(re.findall(rf"\b(?:{'|'.join(FRUIT)})\b", " ".join(words))))


@pytest.mark.parametrize(
    "sort",
    cases(["title", "-title", "-item", "whose-turn", "-whose-turn"], everyday=["-whose-turn"]),
)
@pytest.mark.parametrize(
    ("name", "key"),
    [("triage", "pr-waiting_on_reviewer"), ("queues", "unassigned"), ("burndown", "pull-requests")],
)
def test_every_export_has_the_order_of_the_page(fruit, client, name, key, sort):
    query = WHEN | {"sort": sort}
    shown = in_order([client.get(f"/sig/node/{name}/", query | {"list": key}).text])
    assert sorted(shown) == sorted(FRUIT)
    for extension in FORMATS:
        for only in (key, ""):
            asked = query | {"format": extension, "list": only}
            data = client.get(f"/api/v1/sigs/node/{name}", asked).content
            words = [data.decode()] if extension == "json" else texts(data, extension)
            assert in_order(words) == shown, (extension, only)


def test_a_keps_pull_requests_sort_on_its_page_and_in_its_exports(project, client):
    sync_git()
    pulls = (code_pull(n, title=FRUIT[n]) for n in (1, 2, 3))
    project.load(tracking_issue(code=[1, 2, 3]), *pulls)
    query, order = WHEN | {"kep": 100, "sort": "-pull-request"}, FRUIT[3:0:-1]
    assert in_order([client.get("/keps/100/", query).text]) == order
    for extension in ("md", "json"):
        exported = client.get("/api/v1/sigs/node/kep", query | {"format": extension})
        assert in_order([exported.text]) == order


def test_a_sorted_preview_starts_with_the_first_of_all_its_rows(fruit, client):
    page = client.get("/sig/node/triage/", WHEN | {"sort": "-title"})
    assert in_order([page.text]) == sorted(FRUIT, reverse=True)[:6]


def test_the_command_sorts_too(fruit, tmp_path, monkeypatch):
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)
    flags = ["--as-of", "2021-06-15", "--sort", "-item", "--output", str(tmp_path / "out.json")]
    Command().run_from_argv(["sigtrack", "export", "triage", *flags])
    report = json.loads((tmp_path / "out.json").read_text())
    assert [row["number"] for row in report["pull_requests"]] == list(range(10, 0, -1))


@pytest.mark.parametrize(("only", "what"), [("", "report"), ("pr-waiting_on_reviewer", "list")])
def test_an_export_says_when_the_sort_names_no_column(fruit, client, only, what):
    url, query = (
        "/api/v1/sigs/node/triage",
        {"as_of": WHEN["as_of"], "sort": "colour", "list": only},
    )
    note = f"Not sorted, since this {what} has no column 'colour'."
    assert client.get(url, query).json()["filter_notes"] == [note]
    assert note in client.get(url, query | {"format": "md"}).text


@pytest.mark.parametrize(
    ("path", "query"),
    [("triage", {}), ("triage", {"list": "open", "split": 2}), ("queues", {}), ("burndown", {})],
)
def test_every_form_and_link_to_the_same_page_keeps_the_sort(fruit, client, path, query):
    path = f"/sig/node/{path}/"
    page = client.get(path, WHEN | query | {"sort": "-title"}).text
    main = re.sub(r"<th .*?</th>", "", page[page.index("<main") :])
    forms = re.findall(r"<form (?![^>]*(?:method|action)=).*?</form>", page, re.DOTALL)
    links = [urlsplit(unescape(x)) for x in re.findall(r'href="([^"#][^"]*)"', main)]
    staying = [x for x in links if not x.path or x.path.startswith("/api/v1/sigs/")]
    assert forms
    assert staying
    assert all(re.search(r'name="sort"\s+value="-title"', form) for form in forms)
    assert [x for x in staying if parse_qs(x.query).get("sort") != ["-title"]] == []
