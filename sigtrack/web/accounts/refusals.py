"""Saying why a visitor may not do something."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sigtrack.web.accounts.redirects import safe_next
from sigtrack.web.views.errors import refuse


def forbid(request: HttpRequest, cause: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return refuse(request, cause, 403)
    context = {"cause": cause, "next": safe_next(request)}
    return render(request, "accounts/forbidden.html", context, status=403)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return forbid(request, f"The form is out of date or came from another site. {reason}")
