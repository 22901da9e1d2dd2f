"""The demo's pages agree, and the check notices when they do not."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.core.paginator import Paginator
from django.db import transaction

from sigtrack.config import load_config
from sigtrack.demo.hub import SUBPROJECT_REPO
from sigtrack.domain.entries import ReleasePlan
from sigtrack.exports import csv
from sigtrack.notify import digest
from sigtrack.sync.demo import ensure_demo
from sigtrack.web import tables
from sigtrack.web.charts import burndown
from sigtrack.web.views import meeting
from tests.consistency import lists, subprojects
from tests.consistency.crawl import Crawl
from tests.consistency.elsewhere import FIGURES, check_figures, meeting_figures
from tests.consistency.visits import SubprojectVisit, Visit, visit_at_random
from tests.project import enter

NOW = datetime(2026, 12, 31, 17, tzinfo=UTC)
SIGS = ["node", "storage", "network", "all"]


@pytest.fixture(scope="module", autouse=True)
def _demo(installed, tmp_path_factory):
    environ = {"SIGTRACK_DEMO": "1", "SIGTRACK_DATA_DIR": str(tmp_path_factory.mktemp("data"))}
    with installed(load_config(environ), NOW):
        ensure_demo(NOW)
        yield


def test_this_weeks_pages_agree(crawl):
    visit_at_random(crawl, SIGS[:1], NOW - timedelta(days=7), NOW)
    each_figure = {find.__name__: 1 for find in FIGURES}
    crawl.assert_consistent(
        each_figure | {"count": 50, "link": 30, "export": 30, "chart": 4, "fold": 2, "turns": 50}
    )


@pytest.mark.slow
def test_the_pages_agree(crawl):
    visit_at_random(crawl, SIGS[:1], NOW - timedelta(days=7), NOW)
    visit_at_random(crawl, SIGS, NOW - timedelta(days=280), NOW, visits=2)
    each_figure = {find.__name__: 1 for find in FIGURES}
    crawl.assert_consistent(
        each_figure | {"count": 100, "link": 60, "export": 60, "chart": 8, "fold": 4, "turns": 50}
    )


@pytest.mark.slow
def test_a_subprojects_pages_agree(crawl):
    visit_at_random(crawl, ["node"], NOW - timedelta(days=1), NOW, 2, SUBPROJECT_REPO)
    visit_at_random(crawl, ["node", "all"], NOW - timedelta(days=300), NOW, 6, SUBPROJECT_REPO)
    each_figure = {find.__name__: 1 for find in subprojects.FIGURES}
    crawl.assert_consistent(each_figure | {"count": 100, "link": 60, "export": 60, "chart": 8})


def test_a_subprojects_retro_agrees(crawl):
    visit = SubprojectVisit(crawl, "node", {"repo": SUBPROJECT_REPO, "release": "0.5"})
    for name in ("retro", "trends"):
        lists.check_page(crawl, visit.url(name))
    check_figures(visit, [subprojects.releases, subprojects.carried_over, subprojects.plan])
    crawl.assert_consistent({"count": 4, "link": 4, "releases": 8, "carried_over": 1, "plan": 6})


def test_a_chart_opens_no_list_of_the_plan_that_an_editor_replaced(crawl):
    visit = SubprojectVisit(crawl, "node", {"repo": SUBPROJECT_REPO})
    [plan] = (x["number"] for x in visit["triage"]["issues"] if "finish first" in x["title"])
    with transaction.atomic():
        said = ReleasePlan(repo=SUBPROJECT_REPO, release="0.6", plan=plan)
        enter(NOW - timedelta(days=1), said, "anjali_rao")
        figure = json.loads(crawl.page(visit.url("burndown")).first("script").text)
        crawl.breadth = 2
        lists.charts(crawl, visit.url("burndown"))
        transaction.set_rollback(True)
    [remaining] = (x for x in figure["data"] if x["name"] == "Remaining")
    assert list(map(bool, remaining["customdata"][-3:])) == [False, True, True]
    crawl.assert_consistent({"chart": 10})


@pytest.fixture
def visit():
    return Visit(Crawl(Random(0), breadth=99), "node", {})


def assert_names(visit, *places):
    with pytest.raises(AssertionError) as failure:
        visit.crawl.assert_consistent({})
    assert [place for place in places if place not in str(failure.value)] == []


def alter(monkeypatch, module, name, change):
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **keys: change(original(*args, **keys)))


def test_a_figure_that_is_not_its_list_is_found(visit, monkeypatch):
    alter(monkeypatch, meeting, "meeting_report", lambda x: replace(x, need_api_review=99))
    lists.links(visit.crawl, visit.url("meeting"))
    assert_names(visit, "99 at /sig/node/?", "/sig/node/api-review/")


@pytest.mark.parametrize("lost", [0, 1])
def test_a_list_is_counted_across_its_pages(visit, monkeypatch, lost):
    monkeypatch.setattr(tables, "Paginator", lambda rows, _: Paginator(rows[lost:], 10))
    lists.counts(visit.crawl, visit.url("queues"))
    if lost:
        assert_names(visit, "/sig/node/queues/?#")
    else:
        visit.crawl.assert_consistent({"count": 2})


@pytest.mark.parametrize("change", [lambda rows: rows[1:], lambda rows: rows[::-1]])
def test_an_export_that_drops_or_reorders_rows_is_found(visit, monkeypatch, change):
    alter(monkeypatch, csv, "_records", lambda records: change(list(records)))
    lists.exports(visit.crawl, visit.url("reviewers"))
    assert_names(visit, "/sig/node/reviewers/?#people", "format=csv&list=people")


def test_a_point_of_a_chart_that_is_not_its_list_is_found(visit, monkeypatch):
    def raised(trace):
        return trace | {"y": [y + 1 for y in trace["y"]]}

    alter(monkeypatch, burndown, "line", raised)
    visit.crawl.breadth = 1
    lists.charts(visit.crawl, visit.url("burndown"))
    assert_names(visit, "chart: Remaining", "/sig/node/burndown/")


def test_a_figure_that_differs_elsewhere_is_found(visit, monkeypatch):
    alter(monkeypatch, digest, "figures_of", lambda said: said | {"Release blockers": "99"})
    check_figures(visit, [meeting_figures])
    assert_names(visit, "99 at /sig/node/slack/", "/sig/node/triage/")


def test_markup_that_hides_the_figures_fails_the_check(visit, monkeypatch):
    alter(monkeypatch, visit.crawl, "get", lambda html: html.replace('"count"', '"total"'))
    lists.counts(visit.crawl, visit.url("reviewers"))
    with pytest.raises(AssertionError, match="Too few figures"):
        visit.crawl.assert_consistent({"count": 1})


def test_an_export_that_drops_the_evidence_is_found(visit, monkeypatch):
    def titles_alone(records):
        return [{"Title": record.get("Title", "")} for record in records]

    alter(monkeypatch, csv, "_records", titles_alone)
    lists.exports(visit.crawl, visit.but(release="1.51").url("retro"))
    assert_names(visit, "evidence: missed", "/sig/node/retro/?release=1.51#missed")
