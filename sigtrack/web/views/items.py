from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import Ref, parse_repo
from sigtrack.domain.sigs import sigs_of
from sigtrack.reports.triage.item import item_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame


@page
def item(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    frame = Frame.of(request)
    report = item_report(frame.scope, Ref(parse_repo(f"{owner}/{name}"), number))
    sigs = sigs_of(report.item.labels)
    if sigs and frame.scope.sig.name not in sigs:
        frame = frame.for_sig(sigs[0])
    return frame.render("item.html", report=report, sigs=sigs)
