from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.http import require_POST

from sigtrack import clock
from sigtrack.domain.entries import Content, Topic
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.sigs import sig_label
from sigtrack.reports.entries.checks import check_retraction
from sigtrack.reports.entries.listing import entry_rows
from sigtrack.reports.entries.members import OPEN_KINDS, is_open_to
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
from sigtrack.web.tables import paged, sorted_by_field


@page
def entries(request: HttpRequest, sig: str) -> HttpResponse:
    context = PageContext.of(request, sig)
    rows = sorted_by_field(entry_rows(context.scope), request)
    return context.render(
        "editing/entries.html", table=paged(Table("entries", "Entries", (), rows), request)
    )


@require_POST
@limit_writes
def add(request: HttpRequest, kind: str) -> HttpResponse:
    author = _login(request)
    if kind not in FORMS:
        raise NotFoundError(f"There is no kind of entry called {kind}.")
    if not (rights_of(request).anywhere or FORMS[kind].content_class in OPEN_KINDS):
        raise PermissionDenied(f"{author} is not a lead or an editor of any SIG.")
    form = FORMS[kind](request.POST, fixed=request.POST.getlist("fixed"))
    if not form.is_valid():
        return _ask_again(request, form, 400)
    with one_editor_at_a_time():
        scope = resolve_scope(None, {}, clock.now())
        try:
            owners = EntryOwners(form.contents, scope)
            for content in form.contents:
                sigs = owners.of(content)
                if not is_open_to(author, content, scope):
                    _require_rights(request, sigs, content)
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
    author = _login(request)
    with one_editor_at_a_time():
        scope = resolve_scope(None, {}, clock.now())
        if not (found := find_entries(uid)):
            raise NotFoundError("There is no such entry.")
        owners = EntryOwners([entry.content for entry in found], scope)
        for entry in found:
            if not (entry.author == author and isinstance(entry.content, OPEN_KINDS)):
                _require_rights(request, owners.if_known(entry.content))
            try:
                check_retraction(entry, scope)
            except InputError as error:
                messages.error(request, str(error))
                return HttpResponseRedirect(safe_next(request))
        left = [saving.retract(x, author, scope.as_of) for x in found if not x.retracted_at]
        if not left:
            said = "That was undone already."
        elif other := next(filter(None, left), None):
            said = f"Undone. Another entry, by {other.author}, holds: {other.content}"
        else:
            said = "Undone. Earlier dates still show it."
    messages.success(request, said)
    return HttpResponseRedirect(safe_next(request))


def _ask_again(request: HttpRequest, form: EntryForm, status: int) -> HttpResponse:
    form.offer_what_is_possible()
    context = {"form": form, "next": safe_next(request)}
    return render(request, "editing/invalid.html", context, status=status)


def _login(request: HttpRequest) -> str:
    if not request.user.is_authenticated:
        raise PermissionDenied("Sign in to make changes.")
    return request.user.get_username()


def _require_rights(request: HttpRequest, owners: list[str], added: Content | None = None) -> None:
    if rights_of(request).cover_any(owners):
        return
    if not owners:
        raise PermissionDenied("No SIG owns this, so only those in SIGTRACK_EDITORS may edit it.")
    login, names = request.user.get_username(), " or ".join(map(sig_label, owners))
    others = " Its OWNERS and its KEPs’ authors may add topics too." * isinstance(added, Topic)
    raise PermissionDenied(f"{login} is not a lead or an editor of {names}.{others}")
