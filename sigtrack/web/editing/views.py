"""These views add and change entries. Each checks who may, against what is held."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from sigtrack.domain.entries import KINDS, Availability, Content, Topic
from sigtrack.domain.entry_history import Action
from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.sigs import sig_label
from sigtrack.reports.entries.listing import summary
from sigtrack.reports.entries.ownership import OPEN_KINDS, EntryOwners, is_open_to
from sigtrack.reports.scope import Scope
from sigtrack.store import entries
from sigtrack.web.accounts.permissions import may_change, rights_of
from sigtrack.web.accounts.rates import limit_writes
from sigtrack.web.accounts.responses import safe_next
from sigtrack.web.editing.forms import FORMS, EntryForm, form_class_of, scope_now
from sigtrack.web.editing.saving import Editor, History, Saved, StaleError, copies_of

_has_a_form = require_http_methods(["GET", "HEAD", "POST"])


@_has_a_form
@never_cache
@limit_writes
def add(request: HttpRequest, kind: str) -> HttpResponse:
    author = _login(request)
    if kind not in FORMS:
        raise NotFoundError(f"There is no kind of edit called {kind}.")
    if not (rights_of(request).anywhere or KINDS[kind] in OPEN_KINDS):
        raise PermissionDenied(f"{author} is not a lead or an editor of any SIG.")
    if request.method != "POST":
        fixed = request.GET.keys() - FORMS[kind].edits
        return _answer(request, FORMS[kind].opened(scope_now(), request.GET.dict(), fixed), None)

    def save() -> Saved:
        for content in form.contents:
            sigs = form.owners.of(content)
            if not (
                rights_of(request).cover_any(sigs) or is_open_to(author, content, editor.scope)
            ):
                _require_rights(request, sigs, content)
        return editor.add(form)

    with _editing(request) as editor:
        form = FORMS[kind](editor.scope, request.POST, fixed=request.POST.getlist("fixed"))
        outcome = _attempt(form, save)
    return _answer(request, form, outcome)


@_has_a_form
@never_cache
@limit_writes
def edit(request: HttpRequest, uid: str) -> HttpResponse:
    _login(request)
    if request.method != "POST":
        history = _changeable(request, uid, scope := scope_now())
        form, outcome = form_class_of(history.latest)(scope, edited=history.latest), None
    else:
        with _editing(request) as editor:
            history = _changeable(request, uid, scope := editor.scope)
            form = form_class_of(history.latest)(scope, request.POST, edited=history.latest)

            def save() -> Saved:
                [content] = form.contents
                form.owners.of(content)  # its subject must still be known
                return editor.edit(form, history, form.replacing(history.latest, content))

            outcome = _attempt(form, save)
    may_erase = rights_of(request).cover_any(_owners(history, scope))
    return _answer(request, form, outcome, history=history, may_erase=may_erase)


@require_POST
@limit_writes
def retract(request: HttpRequest, uid: str) -> HttpResponse:
    def take_back(editor: Editor) -> Saved:
        history = _changeable(request, uid, editor.scope)
        if not request.POST.get("is_mistake"):
            return editor.retract(history, Action.RETRACTED)
        _require_rights(request, _owners(history, editor.scope))
        return editor.retract(history, Action.REMOVED)

    return _act(request, take_back)


@require_POST
@limit_writes
def restore(request: HttpRequest, uid: str) -> HttpResponse:
    return _act(request, lambda editor: editor.restore(_changeable(request, uid, editor.scope)))


@require_POST
@limit_writes
def undo(request: HttpRequest, serial: int) -> HttpResponse:
    def take_back(editor: Editor) -> Saved:
        saved = entries.changed_by(serial)
        return editor.undo([_changeable(request, each.id, editor.scope) for each in saved])

    return _act(request, take_back)


@require_POST
@limit_writes
def erase(request: HttpRequest, uid: str) -> HttpResponse:
    def erase_copies(editor: Editor) -> Saved:
        history, *copies = copies_of(_changeable(request, uid, editor.scope))
        _require_rights(request, _owners(history, editor.scope))
        theirs = (x for x in copies if rights_of(request).cover_any(_owners(x, editor.scope)))
        return editor.erase([history, *theirs], keeps_latest=request.POST.get("what") == "earlier")

    return _act(request, erase_copies)


@contextmanager
def _editing(request: HttpRequest) -> Iterator[Editor]:
    login, seen = _login(request), request.POST.get("seen", "")
    with entries.one_editor_at_a_time():
        # The clock is read with the lock held, so that the scope has every earlier save.
        yield Editor(login, scope_now(), int(seen) if seen.isdecimal() and len(seen) < 10 else None)


def _attempt(form: EntryForm, save: Callable[[], Saved]) -> Saved | InputError | None:
    """Save a form if it is valid. A refusal comes before anything is written."""
    try:
        return save() if form.is_valid() else None
    except InputError as error:
        return error


def _answer(
    request: HttpRequest, form: EntryForm, outcome: Saved | InputError | None, **values: object
) -> HttpResponse:
    """Confirm a save, or else show the form with all that was typed. No lock is held by now."""
    if isinstance(outcome, Saved):
        _confirm(request, outcome, form.follow_up())
        return HttpResponseRedirect(safe_next(request))
    status = 400 if form.is_bound else 200
    if isinstance(outcome, StaleError):
        unseen = [form_class_of(x)(form.scope, edited=x) for x in outcome.unseen]
        form = form if unseen[1:] else form.over(unseen[0])
        values["unseen"], status = unseen, 409
    elif form.is_bound:
        values["seen"] = request.POST.get("seen", "")
    if outcome:
        form.refuse(outcome)
    form.offer_what_is_possible()
    context = {"form": form, "next": safe_next(request), "seen": entries.last_serial()} | values
    status = 404 if isinstance(outcome, NotFoundError) else status
    return render(request, "editing/page.html", context, status=status)


def _act(request: HttpRequest, change: Callable[[Editor], Saved]) -> HttpResponse:
    """Do what a button asks. Nothing was typed, so a refusal is only a message."""
    try:
        with _editing(request) as editor:
            saved = change(editor)
    except NotFoundError:
        raise
    except StaleError as error:
        now = summary(error.unseen[0].content)
        messages.error(request, f"Nothing was done. {error} It now says: “{now}”.")
    except InputError as error:
        messages.error(request, f"Nothing was done. {error}")
    else:
        _confirm(request, saved)
    return HttpResponseRedirect(safe_next(request))


def _confirm(request: HttpRequest, saved: Saved, remark: str = "") -> None:
    level = messages.SUCCESS if saved.is_new else messages.INFO
    said = f"{saved.message} {remark}".strip()
    messages.add_message(request, level, said, extra_tags=str(saved.serial or ""))


def _login(request: HttpRequest) -> str:
    if not request.user.is_authenticated:
        raise PermissionDenied("Sign in to make changes.")
    return request.user.get_username()


def _changeable(request: HttpRequest, uid: str, scope: Scope) -> History:
    if not (history := entries.find(uid)):
        raise NotFoundError("There is no such edit.")
    if not may_change(request, history, owners := _owners(history, scope)):
        _require_rights(request, owners)
    return history


def _owners(history: History, scope: Scope) -> list[str]:
    content = history.latest.content
    return EntryOwners([content], scope).if_known(content)


def _require_rights(request: HttpRequest, owners: list[str], added: Content | None = None) -> None:
    if rights_of(request).cover_any(owners):
        return
    if isinstance(added, Availability):
        raise PermissionDenied(f"Only {added.login} can say when {added.login} is away.")
    if not owners:
        raise PermissionDenied("No SIG owns this, so only those in SIGTRACK_EDITORS may edit it.")
    login, names = request.user.get_username(), " or ".join(map(sig_label, owners))
    others = " Its OWNERS and its KEPs’ authors may add topics too." * isinstance(added, Topic)
    raise PermissionDenied(f"{login} is not a lead or an editor of {names}.{others}")
