"""These tags draw the controls that add and change entries. Every template has these without
loading them.

They only decide what to show. The views check again, against what the entry is really about.
"""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any
from urllib.parse import urlencode

from django import template
from django.contrib.messages import INFO
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest
from django.template import RequestContext
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import mark_safe

from sigtrack import clock
from sigtrack.addresses import published
from sigtrack.domain.entries import Content
from sigtrack.domain.entry_history import Action, EntryHistory
from sigtrack.domain.sigs import Sig
from sigtrack.domain.times import parse_instant
from sigtrack.store import entries, repos
from sigtrack.web.accounts.permissions import may_change, rights_of
from sigtrack.web.editing.forms import FORMS, form_class_of, scope_now

register = template.Library()

Owners = str | Sig | Iterable[str] | None  # an item can belong to several SIGs, or to none


@register.filter
def owning_sigs(repo: str) -> tuple[str, ...]:
    return repos.owning_sigs().get(repo, ())


@register.simple_tag(takes_context=True)
def entry_form(
    context: RequestContext,
    kind: str,
    owners: Owners,
    label: str = "",
    also: str | None = None,
    on_demand: bool = False,
    **values: Any,
) -> str:
    """Show a kind's form as a menu, or as a button if every field is fixed.

    Write `{% entry_form "note" sig kep=2712 release=release %}`. An item is fixed as `item=`, with
    anything that has a repo and a number. `initial_status=` only fills a field in, if no entry
    does. A form about a SIG takes its `sig` from `owners`. It shows to their editors, and to the
    login `also`. One in every row of a list is loaded `on_demand`.
    """
    form_class, names = FORMS[kind], _names(owners)
    fixed = {name for name in values if not name.startswith("initial_")}
    values = {name.removeprefix("initial_"): value for name, value in values.items()}
    if unknown := values.keys() - form_class.base_fields.keys():
        raise TypeError(f"{form_class.__name__} has no field {', '.join(sorted(unknown))}")
    if not _is_editable(context.request, names, also):
        return ""
    label = label or form_class.action
    if on_demand:
        return _menu_for(context.request, reverse("add-entry", args=[kind]), label, **values)
    if "sig" in form_class.base_fields and len(names) == 1:
        values.setdefault("sig", names[0])
        fixed.add("sig")
    form = form_class.opened(scope_now(), values, fixed)
    name = "menu" if form.visible_fields() else "button"
    if name == "menu" and not form.offer_what_is_possible():
        return ""
    return _render(context.request, name, form=form, label=label)


@register.simple_tag(takes_context=True)
def edit_menu(context: RequestContext, entry_id: str, owners: Owners, label: str = "Edit") -> str:
    """Offer to edit an entry. A correction shows on every date, so past dates offer it too."""
    if not (history := _changeable(context.request, entry_id, owners)):
        return ""
    entry = history.latest
    if entry.retracted_at:
        if not (history.texts and rights_of(context.request).cover_any(_names(owners))):
            return ""
        label = "Erase"
    elif not form_class_of(entry).edits:
        return ""
    return _menu_for(context.request, reverse("edit-entry", args=[entry_id]), label)


@register.simple_tag(takes_context=True)
def retract_button(
    context: RequestContext,
    entry_id: str,
    owners: Owners,
    label: str = "Undo",
    is_mistake: bool = False,
) -> str:
    """Offer to retract an entry, or to put it back. A mistake also leaves past meetings' notes."""
    history = _changeable(context.request, entry_id, owners)
    if not history or _shows_past(context.request):
        return ""
    if history.latest.retracted_at:
        url, label = reverse("restore-entry", args=[entry_id]), "Put back"
    else:
        url = reverse("retract-entry", args=[entry_id])
        # It would be taken for undoing the edit.
        label = "Withdraw" if label == "Undo" and history.latest.is_edited else label
    return _render(context.request, "act", url=url, label=label, is_mistake=is_mistake)


@register.simple_tag(takes_context=True)
def undo_button(context: RequestContext, serial: str) -> str:
    """Offer to take back a save, unless that is too late or impossible."""
    saved = entries.changed_by(int(serial)) if serial.isdecimal() else []
    if not saved:
        return ""
    actions = [change.action for change in reversed(saved[0].changes)]
    is_reverted = len(list(takewhile(lambda x: x is Action.REVERTED, actions))) % 2
    label = "Redo" if is_reverted else "Put back" if actions[0].retracts else "Undo"
    return _render(context.request, "act", url=reverse("undo-save", args=[serial]), label=label)


@register.simple_tag(takes_context=True)
def is_withdrawn(context: RequestContext, entry_id: str) -> bool:
    """Tell whether an entry that is in a past meeting's notes has been retracted since."""
    entry = (history := entries.find(entry_id)) and history.as_of(context["as_of"])
    return bool(entry and entry.retracted_at)


@register.filter
def edited_mark(is_edited: bool) -> str:
    return mark_safe('<span class="edited">edited</span>') if is_edited else ""


@register.filter
def worth_showing(messages: Iterable[Message]) -> list[Message]:
    """Keep only the last that is news. A double click sends two, of which the second is not."""
    sent = list(messages)
    return [message for message in sent if message.level != INFO][-1:] or sent[-1:]


@register.simple_tag(takes_context=True)
def may_edit(context: RequestContext, owners: Owners) -> bool:
    return _is_editable(context.request, _names(owners))


@register.simple_tag(takes_context=True)
def edit_hint(context: RequestContext, what: str) -> str:
    """Invite an anonymous reader to sign in, since nobody knows yet whose editor they are."""
    request = context.request
    is_of_use = not (request.user.is_authenticated or _shows_past(request) or published())
    return _render(request, "hint", what=what) if is_of_use else ""


def _changeable(request: HttpRequest, uid: str, owners: Owners) -> EntryHistory[Content] | None:
    if not request.user.is_authenticated or not (history := entries.find(uid)):
        return None
    return history if may_change(request, history, _names(owners)) else None


def _menu_for(request: HttpRequest, path: str, label: str, **values: Any) -> str:
    query = urlencode(values | {"next": request.get_full_path()})
    return render_to_string("editing/menu.html", {"url": f"{path}?{query}", "label": label})


def _names(owners: Owners) -> list[str]:
    if isinstance(owners, Sig):
        return [owners.name]
    return [owners] if isinstance(owners, str) else list(owners or ())


def _is_editable(request: HttpRequest, sigs: list[str], also: str | None = None) -> bool:
    is_named = also and also.lower() == request.user.get_username().lower()
    return bool(is_named or rights_of(request).cover_any(sigs)) and not _shows_past(request)


def _shows_past(request: HttpRequest) -> bool:
    """An entry is dated now, so such a page would not show what was just added."""
    as_of = request.GET.get("as_of", "").strip().lower()
    return as_of not in ("", "now") and parse_instant(as_of) < clock.now()


def _render(request: HttpRequest, name: str, **values: Any) -> str:
    values |= {"next": request.get_full_path(), "seen": entries.last_serial()}
    return render_to_string(f"editing/{name}.html", values, request)
