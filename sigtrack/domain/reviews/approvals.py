"""Work out whose approval a pull request still lacks."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sigtrack.domain.items import Event, Files
from sigtrack.domain.prow import (
    APPROVAL_NOTICE,
    approval_in,
    folders_lacking_approval,
    says_approve,
    says_lgtm,
)
from sigtrack.domain.reviews.owners import Owners, Ownership, is_unknown_alias
from sigtrack.domain.sigs import ALL_SIGS, sigs_of

_SIG_ALIAS = re.compile(r"sig-(.+?)-(?:api-)?(?:approvers|maintainers|leads)")


@dataclass(frozen=True, slots=True)
class Lacking:
    folders: tuple[str, ...]
    others: tuple[str, ...]  # who can approve the folders, if the SIG can approve none
    approvers: frozenset[str]  # whose approval would help; empty if that is not known
    is_certain: bool  # nobody but `approvers` can help
    content: frozenset[str]  # the people who have given lgtm or approval


def lacking_approval(
    author: str | None, events: Sequence[Event], files: Files, owners: Owners, sig: str
) -> Lacking:
    """Prow's own notice says it best. Without one, OWNERS and the approvals so far do."""
    noticed, content = folders_lacking_approval(events) or [], _approving(author, events)
    # A repository may not count a review, or an author, as approving. The notice has weighed those.
    notices = [n for n, event in enumerate(events) if event.text.startswith(APPROVAL_NOTICE)]
    sure = (x for n, x in enumerate(events) if n > notices[-1] or says_approve(x))
    approving = _approving(None, sure) if noticed else content
    every = {path: owners.of(path) for path in files.paths}
    left = {path: x for path, x in every.items() if not owners.expand(x.approvers) & approving}
    if noticed:
        pending = [each for folder in noticed for each in _under(folder, left, owners)]
    else:
        pending = list((left or every).values()) or [owners.of("OWNERS")]
    groups = [_groups(each) for each in set(pending)]
    is_ours = sig == ALL_SIGS or not all(groups) or any(_names(sig, each) for each in groups)
    others = () if is_ours else tuple(sorted({name for each in groups for name in each}))

    able = {owners.expand(each.approvers) for each in set(pending)}
    # If all who can approve one file can approve another too, those who can only the other wait.
    narrowest = {x for x in able if x and not any(y and y < x for y in able)}
    needed = frozenset[str]().union(*narrowest)
    folders = noticed or [x.approved_in for x in pending if owners.expand(x.approvers) in narrowest]
    people = frozenset(name for name in needed if not is_unknown_alias(name))
    has_every_file = owners.files.keys() >= set(noticed) if noticed else files.is_complete
    return Lacking(
        folders=tuple(dict.fromkeys(folders)) if noticed or every else (),
        others=others if noticed or every else (),
        approvers=people - approving - {(author or "").lower()} or people - approving,
        is_certain=has_every_file and all(able) and people == needed,
        content=frozenset({*content, *((x.actor or "").lower() for x in events if says_lgtm(x))}),
    )


def _under(folder: str, files: Mapping[str, Ownership], owners: Owners) -> list[Ownership]:
    """Return the ownership of the folder's files if they are known, since OWNERS can filter."""
    prefix = f"{folder}/".lstrip("/")
    found = [each for path, each in files.items() if path.startswith(prefix)]
    return found or [owners.of(f"{prefix}OWNERS")]


def _approving(author: str | None, events: Iterable[Event]) -> set[str]:
    """An author approves what they own, unless they take that back."""
    said = {(author or "").lower(): True} | {
        event.actor.lower(): verdict
        for event in events
        if event.actor and (verdict := approval_in(event)) is not None
    }
    return {login for login, approves in said.items() if approves}


def _groups(ownership: Ownership) -> set[str]:
    """Aliases say who can approve. Labels only say whose code it is, so they come second."""
    if ownership.approvers == {"api-approvers"}:
        return {"the API approvers"}
    aliases = filter(None, map(_SIG_ALIAS.fullmatch, ownership.approvers))
    return {f"sig/{sig}" for sig in [found[1] for found in aliases] or sigs_of(ownership.labels)}


def _names(sig: str, groups: set[str]) -> bool:
    return any(name == f"sig/{sig}" or name.startswith(f"sig/{sig}-") for name in groups)
