from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import (
    require_GET,
    require_http_methods,
    require_POST,
    require_safe,
)

from sigtrack import clock
from sigtrack.domain.errors import NotFoundError
from sigtrack.store import sign_in_links
from sigtrack.web.accounts.github import Endpoints
from sigtrack.web.accounts.permissions import local_user
from sigtrack.web.accounts.rates import limit_link_attempts
from sigtrack.web.accounts.responses import forbid, safe_next

_DEAD_LINK = "This link has been used or has expired. `sigtrack signin` prints a fresh one."


@require_safe
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    config = settings.SIGTRACK
    context = {
        "next": safe_next(request),
        "has_github": config.has_github_sign_in,
        "is_private": config.private,
        "is_demo": config.demo,
    }
    return render(request, "accounts/sign_in.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@limit_link_attempts
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, since terminals and chat programs fetch links to preview."""
    if request.method != "POST":
        if not sign_in_links.is_live(token, clock.now()):
            return forbid(request, _DEAD_LINK)
        return render(request, "accounts/confirm.html")
    if not sign_in_links.use_up(token, clock.now()):
        return forbid(request, _DEAD_LINK)
    auth.login(request, local_user())
    messages.success(request, "Signed in. You may edit every SIG.")
    return redirect("home")


@require_POST
def to_github(request: HttpRequest) -> HttpResponse:
    _require_github()
    provider = get_adapter().get_provider(request, "github")
    response: HttpResponse = provider.redirect(request, "login", next_url=safe_next(request))
    return response


@require_GET
@never_cache
def from_github(request: HttpRequest) -> HttpResponse:
    _require_github()
    response: HttpResponse = OAuth2CallbackView.adapter_view(Endpoints)(request)
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return HttpResponseRedirect(safe_next(request))


def _require_github() -> None:
    if not settings.SIGTRACK.has_github_sign_in:
        raise NotFoundError("GitHub sign-in is not set up here.")
