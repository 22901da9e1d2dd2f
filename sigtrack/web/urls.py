from collections.abc import Callable
from functools import partial

from django.http import HttpResponse
from django.urls import path, register_converter
from django.urls.converters import IntConverter

from sigtrack.addresses import PAGES
from sigtrack.catalog import REPORTS
from sigtrack.domain.items import MAX_NUMBER
from sigtrack.web.accounts import views as accounts
from sigtrack.web.editing import views as editing
from sigtrack.web.views import (
    api,
    assets,
    burndown,
    ci,
    errors,
    feeds,
    keps,
    meeting,
    metrics,
    past_meetings,
    reports,
    retro,
    reviews,
    search,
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

# A report that is not listed has a page that needs nothing but the report.
_VIEWS: dict[str, Callable[..., HttpResponse]] = {
    **{name: partial(reports.report, name=name) for name, x in REPORTS.items() if x.template},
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
    "stored-report": past_meetings.stored_report,
    "calendar": keps.calendar,
    "slack-preview": meeting.slack_preview,
    "sig-feed": feeds.sig,
    "person-feed": feeds.person,
    "home": meeting.home,
    "kep": keps.kep,
    "person": reviews.person,
    "item": triage.item,
    "overview": triage.overview,
    "search": search.search,
    "suggestions": search.suggestions,
    "help": reports.glossary,
    "status": status.status,
    "sync-summary": status.summary,
    "api-report": api.report,
    "plotly-js": assets.plotly_js,
}

urlpatterns = [
    path("api/v1/", api.api.urls),  # ahead of "api-report", which takes any name
    *(path(PAGES[name].route, view, name=name) for name, view in _VIEWS.items()),
    path("api/v1/sigs/<sig>/<name>/", api.report),
    path("sig/<sig>/reports/", past_meetings.section_of_notes, {"section": "meetings"}),
    path("sig/<sig>/entries/", past_meetings.section_of_notes, {"section": "entries"}),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-in/github/", accounts.to_github, name="sign-in-github"),
    # allauth looks for this name.
    path("sign-in/github/callback/", accounts.from_github, name="github_callback"),
    path("sign-in/<slug:token>/", accounts.by_link, name="sign-in-link"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("entries/add/<slug:kind>/", editing.add, name="add-entry"),
    path("entries/edit/<slug:uid>/", editing.edit, name="edit-entry"),
    path("entries/retract/<slug:uid>/", editing.retract, name="retract-entry"),
    path("entries/restore/<slug:uid>/", editing.restore, name="restore-entry"),
    path("entries/erase/<slug:uid>/", editing.erase, name="erase-entry"),
    path("entries/undo/<int:serial>/", editing.undo, name="undo-save"),
    path("healthz", status.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
]

handler404 = errors.not_found
