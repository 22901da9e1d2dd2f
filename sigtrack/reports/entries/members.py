"""What people who are not editors may enter: a topic, or that their own action item is done."""

from collections.abc import Iterator

from django.conf import settings

from sigtrack.domain.entries import ActionDone, Content, Topic
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.sigs import Sig, sig_label
from sigtrack.reports.meeting.actions import action_rows
from sigtrack.reports.scope import Scope
from sigtrack.store.files.owners import owners
from sigtrack.store.keps import keps

OPEN_KINDS = (Topic, ActionDone)


def is_open_to(login: str, content: Content, scope: Scope) -> bool:
    if isinstance(content, Topic):
        return not content.afterwards and may_bring_topics(login, scope.for_sig(content.sig))
    return isinstance(content, ActionDone) and any(
        row.id == content.action_id and row.owner.lower() == login.lower()
        for row in action_rows(scope, sig=content.sig)
    )


def is_own(login: str, history: EntryHistory[Content]) -> bool:
    """Tell whether this person may change the entry without being an editor."""
    said = history.latest.content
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
    """Of the OWNERS files that sigs.yaml lists or that apply its label, and of its aliases."""
    listed = {place for subproject in sig.subprojects for place in subproject.owners}
    for repo in {*settings.SIGTRACK.polled_repos, *(repo for repo, _ in listed)}:
        known = owners(repo)
        for folder, file in known.files.items():
            for rule in file.rules:
                if (repo, folder) in listed or sig_label(sig.name) in rule.labels:
                    yield from known.expand((*rule.approvers, *rule.reviewers))
        prefix = sig_label(sig.name).replace("/", "-")
        yield from known.expand(name for name in known.aliases if name.startswith(f"{prefix}-"))
