import pytest
from django.urls import resolve

from sigtrack.addresses import PAGES, Links, address
from sigtrack.domain.items import Ref

ON_A_LIST = Links("triage", {"sig": "node"}, {"as_of": "2021-06-15", "repo": "a/b", "list": "open"})


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"static"}))
def test_every_address_leads_to_its_page(page: str) -> None:
    found = resolve(address(page, dict.fromkeys(PAGES[page].parts, 12)))
    assert found.url_name == page.replace("api-docs", "openapi-view")


def test_options_are_quoted_and_blank_ones_are_left_out() -> None:
    options = {"login": "a/b?", "q": 'is:pr "x&y" é', "page": 0, "sort": "", "list": None}
    assert (
        address("person", options, "keps")
        == "/people/a%2Fb%3F/?q=is:pr+%22x%26y%22+%C3%A9&page=0#keps"
    )


def test_a_link_takes_the_options_that_its_page_keeps() -> None:
    assert ON_A_LIST.to("keps") == "/sig/node/keps/?as_of=2021-06-15&repo=a/b"
    assert ON_A_LIST.to_item(Ref("c/d", 5)) == "/items/c/d/5/?as_of=2021-06-15"
    assert ON_A_LIST.to("status") == "/status/"


def test_a_link_to_the_same_page_changes_only_what_it_names() -> None:
    assert ON_A_LIST.here(repo=None, as_of=None, page=2) == "/sig/node/triage/?list=open&page=2"


def test_a_parameter_in_the_query_cannot_change_a_path() -> None:
    links = Links("triage", {"sig": "node"}, {"sig": "apps", "anchor": "x"})
    assert links.here() == "/sig/node/triage/?anchor=x"
