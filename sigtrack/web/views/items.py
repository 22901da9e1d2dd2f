from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import Ref, parse_repo
from sigtrack.reports.triage.item import item_report
from sigtrack.web.caching import page
from sigtrack.web.frame import Frame


@page
def item(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    frame = Frame.of(request)
    ref = Ref(parse_repo(f"{owner}/{name}"), number)
    report = item_report(frame.scope, ref)
    sigs = report.item.sigs
    if sigs and frame.scope.sig.name not in sigs:  # a turn can depend on whose page it is
        frame = frame.for_sig(sigs[0])
        report = item_report(frame.scope, ref)
    return frame.render("triage/item.html", report=report, sigs=sigs)
