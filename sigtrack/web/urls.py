from functools import partial

from django.urls import include, path, register_converter
from django.urls.converters import IntConverter

from sigtrack.catalog import REPORTS
from sigtrack.domain.items import MAX_NUMBER
from sigtrack.web.views import (
    api,
    assets,
    burndown,
    ci,
    errors,
    glossary,
    items,
    keps,
    meeting,
    metrics,
    past_meetings,
    reports,
    retro,
    reviews,
    search,
    slack,
    status,
    triage,
)


class NumberConverter(IntConverter):
    regex = "[0-9]{1,10}"

    def to_python(self, value: str) -> int:
        if int(value) > MAX_NUMBER:  # it would overflow the database's integers
            raise ValueError(value)
        return int(value)


register_converter(NumberConverter, "number")

# For the reports whose page needs more than the report.
_VIEWS = {
    "meeting": meeting.meeting,
    "notes": past_meetings.notes,
    "triage": triage.triage,
    "queues": triage.queues,
    "keps": keps.board,
    "plan": keps.plan,
    "api-review": reviews.api_review,
    "reviewers": reviews.reviewers,
    "burndown": burndown.burndown,
    "retro": retro.retro,
    "ci": ci.ci,
}

of_a_sig = [
    *(
        path(each.path, _VIEWS.get(name) or partial(reports.report, name=name), name=name)
        for name, each in REPORTS.items()
        if each.template
    ),
    path("reports/", past_meetings.section_of_notes, {"section": "meetings"}),
    path("reports/<moment>/", past_meetings.stored_report, name="stored-report"),
    path("deadlines.ics", keps.calendar, name="calendar"),
    path("entries/", past_meetings.section_of_notes, {"section": "entries"}),
    path("slack/", slack.preview, name="slack-preview"),
]

urlpatterns = [
    path("", meeting.home, name="home"),
    path("sig/<sig>/", include(of_a_sig)),
    path("keps/<number:number>/", keps.kep, name="kep"),
    path("people/<login>/", reviews.person, name="person"),
    path("search/", search.search, name="search"),
    path("search/suggestions/", search.suggestions, name="suggestions"),
    path("help/", glossary.glossary, name="help"),
    path("sigs/", triage.overview, name="overview"),
    path("items/<owner>/<name>/<number:number>/", items.item, name="item"),
    path("status/", status.status, name="status"),
    path("status/summary/", status.summary, name="sync-summary"),
    path("", include("sigtrack.web.accounts.urls")),
    path("", include("sigtrack.web.editing.urls")),
    path("healthz", status.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
    path("api/v1/", api.api.urls),
    path("api/v1/sigs/<sig>/<name>", api.report, name="api-report"),
    path("api/v1/sigs/<sig>/<name>/", api.report),
    path("static/plotly-<version>.min.js", assets.plotly_js, name="plotly-js"),
]

handler404 = errors.not_found
