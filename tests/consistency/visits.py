"""One visit reads every page of a SIG at one moment, and checks all that it finds."""

import os
import re
from dataclasses import dataclass, replace
from random import Random

from sigtrack.catalog import REPORTS
from sigtrack.domain.times import format_instant
from tests.consistency import subprojects
from tests.consistency.crawl import Crawl, changed
from tests.consistency.elsewhere import FIGURES, check_figures
from tests.consistency.lists import check_page

ROUNDS = int(os.environ.get("SIGTRACK_TEST_ROUNDS", "1"))


@dataclass(frozen=True)
class Visit:
    crawl: Crawl
    sig: str
    query: dict

    def but(self, sig=None, **query):
        return replace(self, sig=sig or self.sig, query=self.query | query)

    def __getitem__(self, name):
        """Return a report as its JSON."""
        return self.crawl.json(changed(f"/api/v1/sigs/{self.sig}/{name}", **self.query))

    def url(self, name):
        query = dict(self.query)
        path = {
            "meeting": f"/sig/{self.sig}/",
            "weekly": f"/api/v1/sigs/{self.sig}/weekly",
            "sigs": "/sigs/",
            "kep": f"/keps/{query.pop('kep', '')}/",
            "person": f"/people/{query.pop('person', '')}/",
        }.get(name, f"/sig/{self.sig}/{name}/")
        return changed(path, **query)

    def says(self, name, pattern, within="p"):
        """Return the number that a page gives in these words, under the page's address."""
        texts = (each.text for each in self.crawl.page(self.url(name)).all(within))
        found = next(filter(None, (re.search(pattern, text) for text in texts)), None)
        return {f"{self.url(name)} ({found[0]})": int(found[1])} if found else {}

    @property
    def people(self):
        busy = [x["login"] for x in self["reviewers"]["reviewers"] if x["their_turn"]]
        return Random(self.url("meeting")).sample(busy, min(self.crawl.breadth, len(busy)))

    def pages(self):
        yield from (self.url(name) for name, each in REPORTS.items() if each.template)
        yield self.url("sigs")
        yield self.but(series="keps").url("burndown")
        yield from (self.but(person=login).url("person") for login in self.people)

    def figures(self):
        return FIGURES

    def check(self):
        for url in self.pages():
            check_page(self.crawl, url)
        check_figures(self, self.figures())
        self.crawl.forget_pages()


class SubprojectVisit(Visit):
    def pages(self):
        return (self.url(name) for name, x in REPORTS.items() if x.template and x.for_subprojects)

    def figures(self):
        return subprojects.FIGURES


def visit_at_random(crawl, sigs, first, last, visits=1, subproject=None):
    """Every other visit looks back at an earlier release than the one under way."""
    for index in range(visits * ROUNDS):
        moment = format_instant(first + (last - first) * crawl.random.random())
        kind = SubprojectVisit if subproject else Visit
        visit = kind(crawl, crawl.random.choice(sigs), {"as_of": moment, "repo": subproject})
        if index % 2 and (rows := visit.but(sig=sigs[0])["trends"]["rows"][:-1]):
            visit = visit.but(release=crawl.random.choice(rows)["release"])
        visit.check()
