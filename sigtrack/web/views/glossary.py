from django.http import HttpRequest, HttpResponse

from sigtrack.domain.keps.checklist.gates import GATES
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext


@page
def glossary(request: HttpRequest) -> HttpResponse:
    return PageContext.of(request).render("help.html", gates=GATES)
