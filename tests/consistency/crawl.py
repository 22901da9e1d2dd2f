"""Fetching pages and lists as a reader gets them, and keeping the score."""

import json
import re
from collections import Counter
from functools import cache
from urllib.parse import parse_qsl, urldefrag, urlencode, urljoin, urlsplit

from django.test import Client

from tests.consistency.markup import parse


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def changed(url, **query):
    """Return the address with other parameters. None drops one."""
    kept = sorted((name, x) for name, x in (query_of(url) | query).items() if x is not None)
    return f"{urlsplit(url).path}?{urlencode(kept, safe=':/')}"


def number_in(text):
    """Return the count with which the text begins, if it does. A date or a span is none."""
    found = re.match(r"(\d[\d,]*)(?: (?!(?:d|[A-Z][a-z]{2})\b)|$)", text)
    return int(found[1].replace(",", "")) if found else None


def rows_in(element):
    """Return the rows of a list, but for the headings and what opens under a row."""
    if body := [x for tbody in element.all("tbody", ["td", "details"]) for x in tbody.children]:
        return [x for x in body if not x.is_a(".rest") and not x.is_a(".heading-row")]
    bullets = element.first("ol", ["details"]) or element.first("ul.points")
    return bullets.children if bullets else []


class Crawl:
    def __init__(self, random, breadth):
        self.random, self.breadth = random, breadth
        self.checked, self.disagreements = Counter(), {}
        self._client = Client()
        self.get, self.page, self.json = map(cache, (self._get, self._page, self._json))

    def _get(self, url):
        response = self._client.get(url)
        assert response.status_code in (200, 404), f"{url} gives {response.status_code}"
        return response.content.decode("utf-8-sig") if response.status_code == 200 else None

    def _page(self, url):
        html = self.get(url)
        assert html, f"{url} is not found"
        return parse(html[html.index("<main") : html.index("</main>")])

    def _json(self, url):
        return json.loads(self.get(url) or "null")

    def forget_pages(self):
        for each in (self.get, self.page, self.json):
            each.cache_clear()

    def some(self, found):
        """Return a sample, since each of these costs further requests."""
        found = list(found)
        return self.random.sample(found, min(self.breadth, len(found)))

    def sometimes(self, found):
        return self.some(found)[:1] if self.random.random() < self.breadth / 4 else []

    def target(self, url, href):
        """Return the address that a link on the page leads to, and its anchor."""
        address, anchor = urldefrag(urljoin(url, href))
        return changed(address), anchor

    def section(self, url, key):
        return self.page(url).first(f"#{key}")

    def rows(self, url, key):
        """Return every row of a list, through "Show all" and "Next", or None if it is unknown."""
        if self.get(url) is None:
            return None
        if (section := self.section(url, key)) is None:
            return []
        if more := section.first("a.more"):
            return self.rows(self.target(url, more["href"])[0], key)
        if (count := section.first(".count")) and count.text.startswith("unknown"):
            return None
        following = (x["href"] for x in section.all("a") if x["rel"] == "next")
        rest = (self.rows(self.target(url, href)[0], key) for href in following)
        return [*rows_in(section), *next(rest, [])]

    def agree(self, kind, what, values):
        """Note a disagreement unless the values, each under its place, are all equal."""
        first, *others = values.values()
        self.checked[kind] += len(others)
        if any(other != first for other in others):
            if all(isinstance(x, set) for x in values.values()):
                shared = set.intersection(*values.values())
                values = {place: sorted(x - shared, key=str) for place, x in values.items()}
            lines = (f"    {str(value)[:300]} at {place}" for place, value in values.items())
            self.disagreements["\n".join([f"{kind}: {what}", *lines])] = None

    def assert_consistent(self, at_least):
        assert not self.disagreements, "\n".join(["Pages disagree.", *self.disagreements])
        few = {kind: self.checked[kind] for kind, n in at_least.items() if self.checked[kind] < n}
        assert not few, f"Too few figures were found, so the markup may have changed: {few}"
