from django.http import HttpRequest, HttpResponse

from sigtrack.domain.items import Ref, parse_repo
from sigtrack.reports.triage.item import item_report
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext


@page
def item(request: HttpRequest, owner: str, name: str, number: int) -> HttpResponse:
    context = PageContext.of(request)
    ref = Ref(parse_repo(f"{owner}/{name}"), number)
    report = item_report(context.scope, ref)
    sigs = report.item.sigs
    if sigs and context.scope.sig.name not in sigs:  # a turn can depend on whose page it is
        context = context.for_sig(sigs[0])
        report = item_report(context.scope, ref)
    return context.render("triage/item.html", report=report, sigs=sigs)
