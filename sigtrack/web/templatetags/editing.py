"""The controls that add and retract entries. Every template has these without loading them.

They only decide what to show. The views check again, against what the entry is really about.
"""

from collections.abc import Iterable
from typing import Any

from django import template
from django.http import HttpRequest
from django.template import RequestContext
from django.template.loader import render_to_string

from sigtrack import clock
from sigtrack.domain.sigs import Sig
from sigtrack.domain.times import parse_instant
from sigtrack.web.accounts.permissions import rights_of
from sigtrack.web.editing.forms import FORMS

register = template.Library()

Owners = str | Sig | Iterable[str] | None  # an item can belong to several SIGs, or to none


@register.simple_tag(takes_context=True)
def entry_form(
    context: RequestContext,
    kind: str,
    owners: Owners,
    label: str = "",
    initial: dict[str, Any] | None = None,
    also: str | None = None,
    **fixed: Any,
) -> str:
    """`{% entry_form "note" sig kep=2712 release=release %}`: a menu, or a button if all is fixed.

    An item is fixed as `item=`, with anything that has a repo and a number. A form about a SIG
    takes its `sig` from `owners`. It shows to their editors, and to the login `also`.
    """
    form_class, names = FORMS[kind], _names(owners)
    if unknown := fixed.keys() - form_class.base_fields.keys():
        raise TypeError(f"{form_class.__name__} has no field {', '.join(sorted(unknown))}")
    if not _is_editable(context.request, names, also):
        return ""
    if "sig" in form_class.base_fields and len(names) == 1:
        fixed.setdefault("sig", names[0])
    form = form_class(fixed=fixed, initial=(initial or {}) | fixed)
    name = "menu" if form.visible_fields() else "button"
    if name == "menu" and not form.offer_what_is_possible():
        return ""
    return _render(context.request, name, form=form, label=label or form.action)


@register.simple_tag(takes_context=True)
def retract_button(
    context: RequestContext,
    entry_id: str,
    owners: Owners,
    label: str = "Undo",
    also: str | None = None,
) -> str:
    if not _is_editable(context.request, _names(owners), also):
        return ""
    return _render(context.request, "retract", entry_id=entry_id, label=label)


@register.simple_tag(takes_context=True)
def may_edit(context: RequestContext, owners: Owners) -> bool:
    return _is_editable(context.request, _names(owners))


@register.simple_tag(takes_context=True)
def edit_hint(context: RequestContext, what: str) -> str:
    """The same for every SIG: nobody knows yet whose editor an anonymous reader is."""
    request = context.request
    is_of_use = not request.user.is_authenticated and not _shows_past(request)
    return _render(request, "hint", what=what) if is_of_use else ""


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
    values["next"] = request.get_full_path()
    return render_to_string(f"editing/{name}.html", values, request)
