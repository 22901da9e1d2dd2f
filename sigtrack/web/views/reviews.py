from django.http import HttpRequest, HttpResponse

from sigtrack.domain.api_review import ApiState
from sigtrack.domain.entries import parse_login
from sigtrack.reports.reviews.api_radar import api_review_report
from sigtrack.reports.reviews.person import person_report
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame
from sigtrack.web.sections import Section, opened


@page
def api_review(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    report = api_review_report(frame.scope)
    states = [
        Section(state, state.label, [r for r in report.pull_requests if r.state is state], limit=25)
        for state in ApiState
    ]
    alone = opened(request, states)
    return frame.render("api_review.html", report=report, states=states, alone=alone)


@page
def reviewers(request: HttpRequest, sig: str) -> HttpResponse:
    frame = Frame.with_filter_box(request, sig)
    report = reviewers_report(frame.scope)
    section = Section(
        "need-a-reviewer", "Pull requests with no active assignee", report.need_a_reviewer
    )
    if alone := opened(request, [section]):
        return frame.render_list(alone, report, "Reviewers")
    return frame.render("reviewers.html", report=report, section=section)


@page
def person(request: HttpRequest, login: str) -> HttpResponse:
    frame = Frame.of(request)
    report = person_report(frame.scope, parse_login(login))
    sections = [
        Section("to-review", "Their turn on others’ work", report.to_review, limit=15),
        Section("to-answer", "Their turn on their own", report.to_answer, limit=15),
        Section("waiting", "Waiting on others", report.waiting_on_others),
    ]
    if alone := opened(request, sections):
        return frame.render_list(alone, report, report.login)
    return frame.render("person.html", report=report, sections=sections[:2], waiting=sections[2])
