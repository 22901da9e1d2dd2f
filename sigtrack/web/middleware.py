from collections.abc import Callable

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.store.cache import memoizing
from sigtrack.web.accounts.responses import forbid
from sigtrack.web.views.errors import refuse
from sigtrack.web.workload import RETRY_SECONDS, BusyError

View = Callable[[HttpRequest], HttpResponse]

STRICT_POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
# Plotly styles its elements inline, and draws through data and blob URLs.
CHART_POLICY = f"{STRICT_POLICY}; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"


def memoize_queries(get_response: View) -> View:
    return memoizing()(get_response)


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", STRICT_POLICY)
        return response

    return middleware


def refuse_as_busy(request: HttpRequest, error: BusyError | type[BusyError]) -> HttpResponse:
    response = refuse(request, str(error), 503)
    response["Retry-After"] = RETRY_SECONDS
    return response


class RefusalMiddleware(MiddlewareMixin):
    """This lets any layer refuse a request, in words meant for the visitor."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, PermissionDenied):
            return forbid(request, str(error))
        if isinstance(error, BusyError):
            return refuse_as_busy(request, error)
        if not isinstance(error, InputError):
            return None
        return refuse(request, str(error), 404 if isinstance(error, NotFoundError) else 400)
