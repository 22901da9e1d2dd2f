"""Every report by name, for the command line and the API."""

from collections.abc import Callable
from datetime import datetime

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.items import parse_number
from sigtrack.reports.api_radar import api_review_report
from sigtrack.reports.base import Report
from sigtrack.reports.burndown import burndown_report
from sigtrack.reports.kep import kep_report
from sigtrack.reports.keps import keps_report
from sigtrack.reports.meeting import meeting_report
from sigtrack.reports.overview import overview_report
from sigtrack.reports.person import person_report
from sigtrack.reports.queues import queues_report
from sigtrack.reports.retro import retro_report
from sigtrack.reports.reviewers import reviewers_report
from sigtrack.reports.schedule import schedule_report
from sigtrack.reports.scope import Options, Scope, resolve_scope
from sigtrack.reports.status import status_report
from sigtrack.reports.trends import trends_report
from sigtrack.reports.triage import triage_report
from sigtrack.reports.weekly import weekly_report

_OF_A_SIG: dict[str, Callable[[Scope], Report]] = {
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
REPORT_NAMES = (*_OF_A_SIG, "kep", "person", "status")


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
        return _OF_A_SIG[name](scope)
    if not (number := options.get("kep")):
        raise InputError("The kep report needs a KEP's number, as in --kep 2712 or ?kep=2712.")
    return kep_report(scope, parse_number(number), options.get("folder"))
