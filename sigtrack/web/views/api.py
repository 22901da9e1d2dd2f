from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sigtrack import clock
from sigtrack.exports.json import to_json
from sigtrack.reports.catalog import build_report


@require_safe
def report(request: HttpRequest, sig: str, name: str) -> HttpResponse:
    data = to_json(build_report(name, sig, request.GET, clock.now()))
    return HttpResponse(data, content_type="application/json")
