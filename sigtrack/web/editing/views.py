from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sigtrack import clock
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.sigs import sig_label
from sigtrack.reports.entries.listing import entry_rows
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import resolve_scope
from sigtrack.reports.tables import Table
from sigtrack.store.entries import find_entries, one_editor_at_a_time
from sigtrack.web.accounts.permissions import rights_of
from sigtrack.web.accounts.rates import limit_writes
from sigtrack.web.accounts.redirects import safe_next
from sigtrack.web.caching import page
from sigtrack.web.context import PageContext
from sigtrack.web.editing import saving
from sigtrack.web.editing.base import EntryForm
from sigtrack.web.editing.forms import FORMS
from sigtrack.web.tables import paged


@page
def entries(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    rows = entry_rows(context.scope)
    return context.render(
        "editing/entries.html", table=paged(Table("entries", "Entries", (), rows), request)
    )


@require_POST
@limit_writes
def add(request: HttpRequest, kind: str) -> HttpResponse:
    author = _editor(request)
    if kind not in FORMS:
        raise NotFoundError(f"There is no kind of entry called {kind}.")
    form = FORMS[kind](request.POST, fixed=request.POST.getlist("fixed"))
    if not form.is_valid():
        return _ask_again(request, form, 400)
    with one_editor_at_a_time():
        scope = resolve_scope(None, {}, clock.now())
        try:
            owners = EntryOwners(form.contents, scope)
            for content in form.contents:
                _require_rights(request, owners.of(content))
            uid, is_new = saving.add(form.contents, author, scope.as_of)
        except InputError as error:
            form.add_error(None, str(error))
            return _ask_again(request, form, 404 if isinstance(error, NotFoundError) else 400)
    said = form.confirmation if is_new else "That was saved already."
    messages.success(request, said, extra_tags=uid)  # for its Undo button
    return HttpResponseRedirect(safe_next(request))


@require_POST
@limit_writes
def retract(request: HttpRequest, uid: str) -> HttpResponse:
    author = _editor(request)
    with one_editor_at_a_time():
        scope = resolve_scope(None, {}, clock.now())
        if not (found := find_entries(uid)):
            raise NotFoundError("There is no such entry.")
        owners = EntryOwners([entry.content for entry in found], scope)
        for entry in found:
            _require_rights(request, owners.if_known(entry.content))
        left = [saving.retract(x, author, scope.as_of) for x in found if not x.retracted_at]
        if not left:
            said = "That was retracted already."
        elif other := next(filter(None, left), None):
            said = f"Retracted. Another entry, by {other.author}, holds: {other.content}"
        else:
            said = "Retracted. Earlier dates still show it."
    messages.success(request, said)
    return HttpResponseRedirect(safe_next(request))


def _ask_again(request: HttpRequest, form: EntryForm, status: int) -> HttpResponse:
    form.offer_what_is_possible()
    context = {"form": form, "next": safe_next(request)}
    return render(request, "editing/invalid.html", context, status=status)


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
