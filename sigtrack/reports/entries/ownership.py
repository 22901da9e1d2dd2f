"""Find whose entry it is. What we hold decides, so a form cannot claim another SIG's KEP or item.

People who are not editors may bring a topic, finish their own action item, and say when they are
away.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.entries import (
    AboutItem,
    AboutKep,
    AboutRepo,
    AboutSig,
    ActionDone,
    Availability,
    Content,
    Topic,
)
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.sigs import Sig, sig_label
from sigtrack.reports.meeting.actions import action_rows
from sigtrack.reports.scope import Scope, check_sig
from sigtrack.store.files.owners import owners
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps

OPEN_KINDS = (Topic, ActionDone, Availability)


class EntryOwners:
    """It looks up the subjects of several entries together, when the first is asked for."""

    def __init__(self, contents: Collection[Content], scope: Scope) -> None:
        self._contents, self._scope = contents, scope

    @cached_property
    def items(self) -> dict[Ref, ItemAsOf]:
        refs = {said.ref for said in self._contents if isinstance(said, AboutItem)}
        return items_as_of(refs, self._scope.as_of)

    @cached_property
    def keps_by_number(self) -> dict[int, list[Kep]]:
        found, as_of = defaultdict(list), self._scope.as_of
        for kep in keps.keps({x.kep for x in self._contents if isinstance(x, AboutKep)}, as_of):
            found[kep.number].append(kep)
        return dict(found)

    def of(self, content: Content) -> list[str]:
        """Return the SIGs that own an entry. Raise NotFoundError if its subject is unknown."""
        match content:
            case AboutKep(kep=number):
                if not (found := self.keps_by_number.get(number)):
                    raise NotFoundError(f"No KEP {number} is known.")
                return sorted({sig for kep in found for sig in kep.owners_at(self._scope.as_of)})
            case AboutItem(ref=ref):
                if ref not in self.items:
                    raise NotFoundError(f"{ref} is not known.")
                return sorted(self._scope.triage.sigs_of(self.items[ref]))
            case AboutRepo(repo=repo):
                return sorted(self._scope.triage.owning_sigs.get(repo, ()))
            case AboutSig(sig=name):
                check_sig(name)
                return [name]
            case Availability():
                return []
        raise TypeError(f"{type(content).__name__} is about no KEP, item or SIG")

    def if_known(self, content: Content) -> list[str]:
        """Return no SIG if its subject has gone, since someone must still be able to retract it."""
        try:
            return self.of(content)
        except NotFoundError:
            return []


def is_open_to(login: str, content: Content, scope: Scope) -> bool:
    if isinstance(content, Availability):
        return content.login == login.lower()
    if isinstance(content, Topic):
        return not content.afterwards and may_bring_topics(login, scope.for_sig(content.sig))
    return isinstance(content, ActionDone) and any(
        row.id == content.action_id and row.owner.lower() == login.lower()
        for row in action_rows(scope, sig=content.sig)
    )


def is_own(login: str, history: EntryHistory[Content]) -> bool:
    """Tell whether this person may change the entry without being an editor."""
    if isinstance(said := history.latest.content, Availability):
        return said.login == login.lower()
    is_open = isinstance(said, OPEN_KINDS) and not (isinstance(said, Topic) and said.afterwards)
    deciders = {history.added.author, history.latest.retracted_by or login}
    return is_open and {each.lower() for each in deciders} == {login.lower()}


def may_bring_topics(login: str, scope: Scope) -> bool:
    if settings.SIGTRACK.of_sig(scope.sig.name).open_topics:
        return True
    files = (file for _, file in keps.current_metadata(scope.as_of))
    authors = (x for file in files if file.owning_sig == scope.sig.name for x in file.authors)
    return login.lower() in map(str.lower, authors) or login.lower() in _owners(scope.sig)


def _owners(sig: Sig) -> Iterator[str]:
    """Yield everyone in the SIG's aliases, and in the OWNERS that it lists or that label it."""
    listed = {place for subproject in sig.subprojects for place in subproject.owners}
    for repo in {*settings.SIGTRACK.polled_repos, *(repo for repo, _ in listed)}:
        known = owners(repo)
        for folder, file in known.files.items():
            for rule in file.rules:
                if (repo, folder) in listed or sig_label(sig.name) in rule.labels:
                    yield from known.expand((*rule.approvers, *rule.reviewers))
        prefix = sig_label(sig.name).replace("/", "-")
        yield from known.expand(name for name in known.aliases if name.startswith(f"{prefix}-"))
