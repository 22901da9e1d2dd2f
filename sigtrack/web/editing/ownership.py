"""Whose entry it is. What we hold decides, so a form cannot claim another SIG's KEP or item."""

from datetime import datetime

from sigtrack.domain.entries import AboutItem, AboutKep, AboutSig, Content
from sigtrack.domain.errors import NotFoundError
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import keps
from sigtrack.store.named import items_as_of


def owning_sigs(content: Content, now: datetime) -> list[str]:
    """An editor of any of these may write it. Raises NotFoundError if its subject is unknown."""
    match content:
        case AboutKep(kep=number):
            if not (found := keps.keps([number], now)):
                raise NotFoundError(f"No KEP {number} is known.")
            return sorted({sig for kep in found for sig in kep.owners_at(now)})
        case AboutItem(ref=ref):
            if not (item := items_as_of([ref], now).get(ref)):
                raise NotFoundError(f"{ref} is not known.")
            return sorted(resolve_scope(None, {}, now).sigs_of(item))
        case AboutSig(sig=name):
            return [resolve_scope(name, {}, now).sig.name]
    raise TypeError(f"{type(content).__name__} is about no KEP, item or SIG")
