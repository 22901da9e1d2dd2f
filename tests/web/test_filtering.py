"""Filters and shares on the pages."""

import re
from html import unescape
from urllib.parse import urljoin

import pytest

from tests.invented import CODE, WEBSITE, pull
from tests.project import export

LIST = "/sig/node/triage/?list=pr-waiting_on_reviewer"


@pytest.fixture(autouse=True)
def _filled(project):
    project.load(
        *(pull(n, f"2021-06-{n:02}", body=f"About gear{n}") for n in range(10, 16)),
        pull(7, "2021-06-01", repo=WEBSITE),
    )


def listed(q):
    return [row["number"] for row in export("triage", q=q)["pull_requests"]]


def test_a_pasted_search_sorts_reads_bodies_and_reaches_any_repository():
    assert listed("sort:created-desc number:10..12") == [12, 11, 10]
    assert listed("gear11 in:body") == listed("gear11 change in:title,body") == [11]
    assert listed(f"https://github.com/{WEBSITE}/pulls") == [7]


def test_a_typo_shows_in_place_above_the_unfiltered_list(client):
    response = client.get(f"{LIST}&q=lable:lgtm")
    assert response.status_code == 400
    for text in ("Did you mean 'label'?", 'value="lable:lgtm"', "Invented change 10"):
        assert text in unescape(response.text)


@pytest.mark.parametrize(
    "page",
    ["/sig/node/?", f"{LIST}&", "/sig/node/reviewers/?", "/api/v1/sigs/node/triage?format=md&"],
)
def test_a_word_that_is_not_applied_is_named(client, page):
    assert "no data for it: review:none" in client.get(f"{page}q=review:none").text


def test_shares_say_which_they_are_and_take_new_items(client, project):
    split = client.get(f"{LIST}&split=2&q=https://github.com/{CODE}/pulls").text
    links = [unescape(url) for url in re.findall(r'href="([^"]*)"><b>Share', split)]
    project.load(pull(1, "2021-06-20"), pull(99, "2021-06-20"))
    pages = [client.get(urljoin(LIST, link)).text for link in links]
    assert ["Share 1 of 2" in pages[0], "Share 2 of 2" in pages[1]] == [True, True]
    assert [sorted(map(int, re.findall(r"Invented change (\d+)", page))) for page in pages] == [
        [1, 10, 11, 12],
        [13, 14, 15, 99],
    ]
