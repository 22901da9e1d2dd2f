"""Send a visitor back to their page, or to one that says why they may not go on."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from sigtrack.web.views.errors import refuse


def safe_next(request: HttpRequest) -> str:
    """Return where the visitor asked to go afterwards, if that is a path on this site."""
    target = request.POST.get("next") or request.GET.get("next") or ""
    is_path = target.startswith("/") and target.isprintable()
    return target if is_path and url_has_allowed_host_and_scheme(target, None) else "/"


def forbid(request: HttpRequest, cause: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return refuse(request, cause, 403)
    context = {"cause": cause, "next": safe_next(request)}
    return render(request, "accounts/forbidden.html", context, status=403)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return forbid(request, f"The form is out of date or came from another site. {reason}")
