"""No option is ignored in silence, and every report can be read in a terminal."""

import pytest

from sigtrack.catalog import OPTIONS, REPORTS
from tests.exports.reading import written
from tests.invented import CODE, comment, pull
from tests.project import export, options_for


@pytest.mark.parametrize("name", REPORTS)
def test_an_option_that_does_not_apply_is_named_and_is_no_error(week, client, name):
    idle = [
        key for key in (*OPTIONS, "asof") if key not in (*REPORTS[name].options, "list", "sort")
    ]
    asked = options_for(name) | dict.fromkeys(idle, "!")
    notes = client.get(f"/api/v1/sigs/node/{name}", asked).json()["filter_notes"]
    assert notes[-1].endswith(f"no such option: {', '.join(idle)}")


def test_a_page_names_a_filter_that_it_does_not_take(week, read):
    assert "no such option: q" in read("/sig/node/keps/", q="is:pr")


def test_text_is_a_table_with_links_that_a_title_cannot_disturb(project):
    asked = comment("2021-06-12", "olga_other", "/cc @ana_author")
    titles = ("Short", "\x1b[31m" + "Long " * 50)
    project.load(
        *(
            pull(n, "2021-06-10", asked, title=x, author="olga_other")
            for n, x in enumerate(titles, 1)
        )
    )
    lines = written("person", "text").decode().splitlines()
    rows = [line for line in lines if "github.com" in line]
    assert [row.split()[-1] for row in rows] == [
        f"https://github.com/{CODE}/issues/{n}" for n in (1, 2)
    ]
    assert len({row.index("olga_other asked") for row in rows}) == 1
    assert all(line.isprintable() and len(line) < 200 for line in lines)


def test_an_item_and_a_search_have_routes_of_their_own(project, client):
    project.load(pull(1, "2021-06-10", title="Warm pools"))
    when = {"as_of": "2021-06-15"}
    item = client.get(f"/api/v1/items/{CODE}/1", when).json()
    assert item == export("item", "all", item=f"https://github.com/{CODE}/pull/1", **when)
    assert item["item"]["title"] == "Warm pools"
    assert client.get(f"/api/v1/items/{CODE}/2").status_code == 404
    found = client.get("/api/v1/search", when | {"q": "warm is:pr"}).json()["results"]
    assert [(x["kind"], x["repo"], x["number"]) for x in found] == [("item", CODE, 1)]
    assert client.get("/api/v1/search").status_code == 400
