"""Whose entry it is. What we hold decides, so a form cannot claim another SIG's KEP or item."""

from collections import defaultdict
from collections.abc import Collection

from sigtrack.domain.entries import AboutItem, AboutKep, AboutSig, Content
from sigtrack.domain.errors import NotFoundError
from sigtrack.reports.scope import Scope, resolve_scope
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps


class EntryOwners:
    """Of several entries, looked up together."""

    def __init__(self, contents: Collection[Content], scope: Scope) -> None:
        self._scope, as_of = scope, scope.as_of
        self.items = items_as_of({x.ref for x in contents if isinstance(x, AboutItem)}, as_of)
        self._of_keps: dict[int, set[str]] = defaultdict(set)
        for kep in keps.keps({x.kep for x in contents if isinstance(x, AboutKep)}, as_of):
            self._of_keps[kep.number].update(kep.owners_at(as_of))

    def of(self, content: Content) -> list[str]:
        """Raises NotFoundError if its subject is unknown."""
        match content:
            case AboutKep(kep=number):
                if number not in self._of_keps:
                    raise NotFoundError(f"No KEP {number} is known.")
                return sorted(self._of_keps[number])
            case AboutItem(ref=ref):
                if ref not in self.items:
                    raise NotFoundError(f"{ref} is not known.")
                return sorted(self._scope.triage.sigs_of(self.items[ref]))
            case AboutSig(sig=name):
                return [resolve_scope(name, {}, self._scope.as_of).sig.name]
        raise TypeError(f"{type(content).__name__} is about no KEP, item or SIG")

    def if_known(self, content: Content) -> list[str]:
        """Its subject may have gone, and someone must still be able to take it back."""
        try:
            return self.of(content)
        except NotFoundError:
            return []
