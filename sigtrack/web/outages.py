"""Answer while the database cannot be used, without losing what someone has typed."""

from django.contrib.sessions.exceptions import SessionInterrupted
from django.contrib.sessions.middleware import SessionMiddleware
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.log import log_response

from sigtrack.store.disk import DISK_IS_FULL, is_disk_full
from sigtrack.store.items.rebuild import DERIVING
from sigtrack.web.workload import RETRY_SECONDS

_NEED_NO_DERIVED_ROWS = ("/healthz", "/metrics", "/sign-in/", "/sign-out/")
_NOT_TYPED = ("csrfmiddlewaretoken", "next", "fixed", "seen", "opened_on", "is_mistake", "what")


class OutageMiddleware(SessionMiddleware):
    """This replaces Django's session middleware, since saving the session can fail too."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:  # type: ignore[override]
        if DERIVING.is_set() and not request.path.startswith(_NEED_NO_DERIVED_ROWS):
            return _unavailable(
                request,
                "sigtrack is working out the stored history again.",
                "Its version or its rules have changed. Reports would be wrong until it is done, "
                "which can take a few minutes.",
            )
        super().process_request(request)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _disk_full(request, error) if is_disk_full(error) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # PostgreSQL stops altogether when its log has no room, and that can fail any layer.
        if response.status_code == 500 and request.method == "POST":
            advice = "The database may be down. The server’s log has the details."
            return _unavailable(request, "Something broke.", advice, 500)
        try:
            return super().process_response(request, response)
        except (SessionInterrupted, OperationalError) as error:
            if not is_disk_full(error):
                raise
            # A page that only marked a message as read is still worth showing.
            return response if response.status_code == 200 else _disk_full(request, error)


def _disk_full(request: HttpRequest, error: Exception) -> HttpResponse:
    response = _unavailable(request, DISK_IS_FULL, "Whoever runs this site must free some space.")
    log_response(DISK_IS_FULL, response=response, request=request, exception=error)
    return response


def _unavailable(request: HttpRequest, cause: str, advice: str, status: int = 503) -> HttpResponse:
    """Show what was typed, with the CSRF token that was sent, so a forged one stays forged."""
    if request.path.startswith("/api/"):
        response: HttpResponse = JsonResponse({"detail": f"{cause} {advice}"}, status=status)
    else:
        hidden = {*_NOT_TYPED, *request.POST.getlist("fixed")}
        hidden.update(name for name in request.POST if name.startswith("initial-"))
        sent = [
            {"name": name, "value": value, "is_typed": bool(value) and name not in hidden}
            for name, values in request.POST.lists()
            for value in values
        ]
        context = {"cause": cause, "advice": advice, "sent": sent}
        response = render(request, "unavailable.html", context, status=status)
    response["Retry-After"] = RETRY_SECONDS
    return response
