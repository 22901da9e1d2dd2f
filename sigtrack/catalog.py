"""This module lists every report.

Routes, tabs, exports, the API and links from Slack all follow from this table.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, get_type_hints

from django.conf import settings

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.items import REPO_NAME
from sigtrack.domain.project import Project
from sigtrack.domain.wording import first_few
from sigtrack.exports.document import Document
from sigtrack.exports.formats import Format
from sigtrack.exports.json import to_json
from sigtrack.exports.layouts.burndown import burndown_document
from sigtrack.exports.layouts.common import tables_document
from sigtrack.exports.layouts.keps import (
    kep_document,
    keps_document,
    plan_document,
    prr_document,
    schedule_document,
)
from sigtrack.exports.layouts.meeting import meeting_document, notes_document
from sigtrack.exports.layouts.retro import annual_document, retro_document, trends_document
from sigtrack.exports.layouts.reviews import api_review_document, person_document
from sigtrack.exports.layouts.status import status_document
from sigtrack.exports.layouts.subprojects import (
    subproject_retro_document,
    subproject_trends_document,
)
from sigtrack.exports.layouts.triage import overview_document, queues_document, triage_document
from sigtrack.exports.layouts.weekly import ci_document, weekly_document
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.report import burndown_report
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.gates import gates_report
from sigtrack.reports.keps.kep import kep_report
from sigtrack.reports.keps.plan import plan_report
from sigtrack.reports.keps.prr import prr_report
from sigtrack.reports.keps.schedule import schedule_report
from sigtrack.reports.meeting.notes import notes_report
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.retro.annual import annual_report
from sigtrack.reports.retro.report import retro_report
from sigtrack.reports.retro.trends import trends_report
from sigtrack.reports.reviews.api_review import api_review_report
from sigtrack.reports.reviews.person import person_report
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.reports.search import search_report
from sigtrack.reports.sorting import sort_column, sorted_fields, sorted_table
from sigtrack.reports.status.report import status_report
from sigtrack.reports.subprojects.retro import subproject_retro_report
from sigtrack.reports.subprojects.trends import subproject_trends_report
from sigtrack.reports.tables import find_table
from sigtrack.reports.triage.item import item_report
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.weekly import weekly_with_tests
from sigtrack.store.cache import memoizing

# Each is a flag of `sigtrack export` and a parameter of the API.
OPTIONS = {
    "release": "1.22 or v1.22, or a subproject's, like 0.17; default: the one under way",
    "as_of": "an ISO 8601 time or date; default: now",
    "since": "the weekly window's start (default: the last meeting), or a person's last look",
    "repo": "only this repository, as owner/name; a subproject has its own releases",
    "q": "only items that match, like 'is:pr -label:lgtm'; for search, its words",
    "deadline": "whose checks to show, like code_freeze",
    "stage": "only KEPs at this stage",
    "status": "only KEPs with this status, like at_risk",
    "person": "only KEPs in which this login has a part; the person report needs it",
    "kep": "a KEP's number; the kep report needs it",
    "item": "a pull request or issue, like owner/name#123; the item report needs it",
    "folder": "which KEP, where several share the number",
    "year": "of the annual report; default: last year until April, and then this one",
    "meeting": "which of the SIG's meetings, as in its page's address; default: the main one",
    "day": "of the meeting whose notes to give; default: the last one",
    "list": "only this list of the report, like pr-triage",
    "sort": "the column that orders the rows, like whose-turn; -whose-turn reverses it",
}
_OF_ANY_REPORT = ("format", "list", "sort")
_USUAL = ("release", "as_of", "repo")
_OF_ITEMS = (*_USUAL, "q")
_BY_MEETING = (*_OF_ITEMS, "meeting")  # a subproject's meeting brings its repositories
_OF_A_WEEK = (*_BY_MEETING, "since")


class Variant(NamedTuple):
    build: Callable[[Scope], Report]
    layout: Callable[[Any], Document]
    template: str


@dataclass(frozen=True)
class ReportType:
    name: str
    title: str
    build: Callable[[Scope], Report]
    layout: Callable[[Any], Document] | None = None  # by default, its tables one after another
    template: str | None = None  # of its page under /sig/SIG/, if it has one
    tab: str | None = None  # the name of the report under whose tab it shows; its own makes a tab
    options: tuple[str, ...] = _USUAL  # those that change it
    label: str | None = None  # in its tab's switch, if that is not its title
    tab_title: str | None = None  # likewise
    looks_ahead: bool = False  # its default is the next release
    for_subprojects: "bool | Variant" = True  # whether they have it, or what they have in its place

    def of(self, project: Project) -> "ReportType":
        """Return the type of the report that the project has under this name."""
        return self.variant if project.is_subproject else self

    @property
    def variant(self) -> "ReportType":
        own = self.for_subprojects
        return (
            replace(self, **own._asdict(), for_subprojects=True)
            if isinstance(own, Variant)
            else self
        )

    def narrow(self, scope: Scope) -> tuple[Scope, tuple[str, ...]]:
        """Return the scope to build it from, and a note if that is not the project asked for."""
        if self.for_subprojects or not scope.project.is_subproject:
            return scope, ()
        note = "Subprojects have no such report, so this one goes by Kubernetes’ releases."
        return scope.in_kubernetes(), (note,)

    def note_on_idle(self, given: Iterable[str]) -> tuple[str, ...]:
        """Name the options that do nothing to it, a mistyped one included."""
        idle = [key[:40] for key in given if key not in (*self.options, *_OF_ANY_REPORT)]
        names = first_few(idle, len(OPTIONS))
        return (f"Not applied, since this report has no such option: {names}",) if idle else ()

    @property
    def report_class(self) -> type[Report]:
        report_class: type[Report] = get_type_hints(self.build)["return"]
        return report_class

    @property
    def path(self) -> str:
        """Return the page's path under /sig/SIG/. The first report has that address itself."""
        return "" if self.name == next(iter(REPORTS)) else f"{self.name}/"


_TYPES = (
    ReportType(
        "meeting",
        "Meeting",
        meeting_report,
        meeting_document,
        "meeting/meeting.html",
        tab="meeting",
        options=_OF_A_WEEK,
        label="Agenda",
    ),
    ReportType(
        "notes",
        "Notes",
        notes_report,
        notes_document,
        "meeting/notes.html",
        tab="meeting",
        options=("as_of", "repo", "meeting", "day"),
    ),
    ReportType(
        "triage",
        "Triage",
        triage_report,
        triage_document,
        "triage/lanes.html",
        "triage",
        _BY_MEETING,
        label="Lanes",
    ),
    ReportType("weekly", "The week", weekly_with_tests, weekly_document, options=_OF_A_WEEK),
    ReportType(
        "queues",
        "Queues",
        queues_report,
        queues_document,
        "triage/queues.html",
        "triage",
        _BY_MEETING,
    ),
    ReportType(
        "reviewers",
        "Reviewers",
        reviewers_report,
        template="reviews/reviewers.html",
        tab="reviewers",
        options=_OF_ITEMS,
        tab_title="Reviews",
    ),
    ReportType(
        "api-review",
        "API review",
        api_review_report,
        api_review_document,
        "reviews/api_review.html",
        tab="reviewers",
        options=_OF_ITEMS,
        for_subprojects=False,
    ),
    ReportType(
        "sigs", "Compare SIGs", overview_report, overview_document, options=("as_of", "repo")
    ),
    ReportType(
        "keps",
        "KEPs",
        keps_report,
        keps_document,
        "keps/board.html",
        tab="keps",
        options=(*_USUAL, "deadline", "stage", "status", "person"),
        label="Board",
    ),
    ReportType(
        "kep",
        "KEP",
        kep_report,
        kep_document,
        tab="keps",
        options=(*_USUAL, "deadline", "kep", "folder"),
    ),
    ReportType(
        "plan",
        "Plan",
        plan_report,
        plan_document,
        "keps/plan.html",
        tab="keps",
        options=("release", "as_of"),
        looks_ahead=True,
        for_subprojects=False,
    ),
    ReportType(
        "prr",
        "PRR",
        prr_report,
        prr_document,
        "keps/prr.html",
        "keps",
        ("release", "as_of"),
        for_subprojects=False,
    ),
    ReportType(
        "gates",
        "Feature gates",
        gates_report,
        template="keps/gates.html",
        tab="keps",
        options=("as_of",),
        label="Gates",
        for_subprojects=False,
    ),
    ReportType("schedule", "Deadlines", schedule_report, schedule_document),
    ReportType(
        "person", "Person", person_report, person_document, options=(*_OF_ITEMS, "since", "person")
    ),
    ReportType("item", "Item", item_report, options=("as_of", "item")),
    ReportType("search", "Search", search_report, options=("as_of", "q")),
    ReportType(
        "ci",
        "CI",
        ci_report,
        ci_document,
        "ci/ci.html",
        tab="ci",
        options=("as_of",),
        for_subprojects=False,
    ),
    ReportType(
        "burndown",
        "Burndown",
        burndown_report,
        burndown_document,
        "burndown/burndown.html",
        tab="burndown",
        options=_OF_ITEMS,
    ),
    ReportType(
        "retro",
        "Retro",
        retro_report,
        retro_document,
        "retro/retro.html",
        "retro",
        label="This release",
        for_subprojects=Variant(
            subproject_retro_report, subproject_retro_document, "subprojects/retro.html"
        ),
    ),
    ReportType(
        "trends",
        "Trends",
        trends_report,
        trends_document,
        "retro/trends.html",
        "retro",
        for_subprojects=Variant(
            subproject_trends_report, subproject_trends_document, "subprojects/trends.html"
        ),
    ),
    ReportType(
        "annual",
        "Annual report",
        annual_report,
        annual_document,
        "retro/annual.html",
        tab="retro",
        options=("as_of", "repo", "year"),
        label="The year",
        for_subprojects=False,
    ),
    ReportType("status", "Status", status_report, status_document, options=()),
)
REPORTS = {each.name: each for each in _TYPES}  # in the order of the tabs
BY_RELEASE = ("keps", "plan", "prr", "burndown", "retro")  # each is about one release
_BY_CLASS = {x.report_class: x for each in _TYPES for x in (each, each.variant)}


def type_of(report: Report) -> ReportType:
    return _BY_CLASS[type(report)]


@memoizing()
def build_report(
    name: str, sig: str | None, options: Mapping[str, str | None], now: datetime
) -> Report:
    if not (kind := REPORTS.get(name)):
        raise NotFoundError(f"There is no report {name!r}. Choose from {', '.join(REPORTS)}.")
    given = {key: text for key, text in options.items() if text and text.strip()}
    used = {key: text for key, text in given.items() if key in kind.options}
    if not kind.for_subprojects and _is_a_subproject(given.get("repo")):
        used["repo"] = given.pop("repo")  # `narrow` says more of it
    if name == "search":  # its words are more than a filter
        used["words"] = used.pop("q", "")
    scope, notes = kind.narrow(resolve_scope(sig if kind.options else None, used, now))
    notes += kind.note_on_idle(given)
    if "meeting" in used and kind.options is _BY_MEETING and not scope.meeting.subproject:
        notes += ("Not narrowed by the meeting, since only a subproject’s has items of its own.",)
    report = kind.of(scope.project).build(scope)
    return replace(report, filter_notes=(*report.filter_notes, *notes)) if notes else report


def _is_a_subproject(repo: str | None) -> bool:
    name = (repo or "").strip().lower()
    return bool(REPO_NAME.fullmatch(name)) and settings.SIGTRACK.project_of(name).is_subproject


def write_report(
    report: Report, chosen: Format, only: str | None = None, sort: str | None = None
) -> bytes:
    """Write the list whose key is `only`, or else the whole report."""
    kind, sort = type_of(report), sort or ""
    tables = [find_table(report.tables(), only)] if only else report.tables()
    if sort and not any(sort_column(table, sort) for table in tables):
        note = f"Not sorted, since this {'list' if only else 'report'} has no column {sort[:40]!r}."
        report, sort = replace(report, filter_notes=(*report.filter_notes, note)), ""
    if chosen.write is None:
        if only:
            return to_json(report, sorted_table(tables[0], sort))
        return to_json(sorted_fields(report, tables, sort) if sort else report)
    if kind.layout and not only:
        return chosen.write(kind.layout(report).sorted_by(sort))
    return chosen.write(tables_document(report, kind.title, tables).sorted_by(sort))
