"""Every report by name, for the command line and the API. To add one, list it in `REPORTS`."""

from collections.abc import Callable
from datetime import datetime
from typing import get_type_hints

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.items import parse_number
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.report import burndown_report
from sigtrack.reports.keps.board import keps_report
from sigtrack.reports.keps.kep import kep_report
from sigtrack.reports.keps.schedule import schedule_report
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.retro.report import retro_report
from sigtrack.reports.retro.trends import trends_report
from sigtrack.reports.reviews.api_radar import api_review_report
from sigtrack.reports.reviews.person import person_report
from sigtrack.reports.reviews.reviewers import reviewers_report
from sigtrack.reports.scope import Options, Scope, resolve_scope
from sigtrack.reports.status.report import status_report
from sigtrack.reports.triage.lanes import triage_report
from sigtrack.reports.triage.overview import overview_report
from sigtrack.reports.triage.queues import queues_report
from sigtrack.reports.triage.weekly import weekly_report
from sigtrack.store.cache import memoizing

REPORTS: dict[str, Callable[[Scope], Report]] = {
    "meeting": meeting_report,
    "triage": triage_report,
    "weekly": weekly_report,
    "queues": queues_report,
    "api-review": api_review_report,
    "reviewers": reviewers_report,
    "sigs": overview_report,
    "burndown": burndown_report,
    "schedule": schedule_report,
    "keps": keps_report,
    "retro": retro_report,
    "trends": trends_report,
}
# These are about something other than a SIG, so `build_report` calls each in its own way.
_OTHERS: dict[str, Callable[..., Report]] = {
    "kep": kep_report,
    "person": person_report,
    "status": status_report,
}
REPORT_TYPES: dict[str, type[Report]] = {
    name: get_type_hints(build)["return"] for name, build in (REPORTS | _OTHERS).items()
}
REPORT_NAMES = tuple(REPORT_TYPES)
# Each is a flag of `sigtrack export` and a parameter of the API.
OPTIONS = {
    "release": "1.22 or v1.22; default: the one under way",
    "as_of": "an ISO 8601 time or date; default: now",
    "since": "the weekly window's start; default: the last meeting",
    "repo": "only this repository, as owner/name",
    "q": "only items that match, like 'is:pr -label:lgtm'",
    "deadline": "whose checks to show, like code_freeze",
    "stage": "only KEPs at this stage",
    "status": "only KEPs with this status, like at_risk",
    "person": "only KEPs in which this login has a part; the person report needs it",
    "kep": "a KEP's number; the kep report needs it",
    "folder": "which KEP, where several share the number",
}


@memoizing()
def build_report(name: str, sig: str | None, options: Options, now: datetime) -> Report:
    if name not in REPORT_NAMES:
        raise NotFoundError(f"There is no report {name!r}. Choose from {', '.join(REPORT_NAMES)}.")
    if name == "status":
        return status_report(now)
    scope = resolve_scope(sig, options, now)
    if name == "person":
        if scope.person is None:
            raise InputError(
                "The person report needs a login, as in --person NAME or ?person=NAME."
            )
        return person_report(scope, scope.person)
    if name != "kep":
        return REPORTS[name](scope)
    if not (number := options.get("kep")):
        raise InputError("The kep report needs a KEP's number, as in --kep 2712 or ?kep=2712.")
    return kep_report(scope, parse_number(number), options.get("folder"))
