from dataclasses import replace
from uuid import uuid4

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sigtrack import clock
from sigtrack.domain.entries import Entry
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.sigs import sig_label
from sigtrack.store.entries import find_entry, save_entry
from sigtrack.web.accounts.permissions import rights_of
from sigtrack.web.accounts.rates import limit_writes
from sigtrack.web.accounts.redirects import safe_next
from sigtrack.web.editing.forms import FORMS
from sigtrack.web.editing.ownership import owning_sigs


@require_POST
@limit_writes
def add(request: HttpRequest, kind: str) -> HttpResponse:
    author, now = _editor(request), clock.now()
    if kind not in FORMS:
        raise NotFoundError(f"There is no kind of entry called {kind}.")
    form = FORMS[kind](request.POST, fixed=request.POST.getlist("fixed"))
    if not form.is_valid():
        context = {"form": form, "next": safe_next(request)}
        return render(request, "editing/invalid.html", context, status=400)
    _require_rights(request, owning_sigs(form.content, now))
    entry = Entry(uuid4().hex, now, author, form.content)
    save_entry(entry)
    messages.success(request, form.confirmation, extra_tags=entry.id)  # for its Undo button
    return HttpResponseRedirect(safe_next(request))


@require_POST
@limit_writes
def retract(request: HttpRequest, uid: str) -> HttpResponse:
    author, now = _editor(request), clock.now()
    if not (entry := find_entry(uid)):
        raise NotFoundError("There is no such entry.")
    try:
        owners = owning_sigs(entry.content, now)
    except NotFoundError:
        owners = []  # its subject has gone, and someone must still be able to take it back
    _require_rights(request, owners)
    save_entry(replace(entry, retracted_at=now, retracted_by=author))
    messages.success(request, "Retracted. Earlier dates still show it.")
    return HttpResponseRedirect(safe_next(request))


def _editor(request: HttpRequest) -> str:
    if not request.user.is_authenticated:
        raise PermissionDenied("Sign in to make changes.")
    login = request.user.get_username()
    if not rights_of(request).anywhere:
        raise PermissionDenied(f"{login} is not a lead or an editor of any SIG.")
    return login


def _require_rights(request: HttpRequest, owners: list[str]) -> None:
    if rights_of(request).cover_any(owners):
        return
    if not owners:
        raise PermissionDenied("No SIG owns this, so only those in SIGTRACK_EDITORS may edit it.")
    login, names = request.user.get_username(), " or ".join(map(sig_label, owners))
    raise PermissionDenied(f"{login} is not a lead or an editor of {names}.")
