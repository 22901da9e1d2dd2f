"""Whose approval a pull request still lacks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sigtrack.domain.items import Event
from sigtrack.domain.owners import Owners, Ownership
from sigtrack.domain.prow import approval_in, folders_lacking_approval
from sigtrack.domain.sigs import ALL_SIGS, sigs_of

_SIG_ALIAS = re.compile(r"sig-(.+?)-(?:api-)?(?:approvers|maintainers|leads)")


@dataclass(frozen=True, slots=True)
class Lacking:
    folders: tuple[str, ...]
    others: tuple[str, ...]  # who can approve them, if the SIG can approve none
    approvers: frozenset[str]  # who can approve any of them; empty if that is not known


def lacking_approval(
    events: Sequence[Event], paths: Iterable[str], owners: Owners, sig: str
) -> Lacking:
    """Prow's own notice says it best. Without one, OWNERS and the approvals so far do."""
    noticed = folders_lacking_approval(events)
    if noticed:
        pending = [owners.of(f"{folder}/OWNERS".lstrip("/")) for folder in noticed]
    else:
        approving = _approving(events)
        pending = [o for o in map(owners.of, paths) if not owners.expand(o.approvers) & approving]
    folders = noticed or [each.folders[0] for each in pending if each.folders]
    groups = [_groups(each) for each in pending]
    is_ours = sig == ALL_SIGS or not all(groups) or any(_names(sig, each) for each in groups)
    others = () if is_ours else tuple(sorted({name for each in groups for name in each}))
    able = [owners.expand(each.approvers) for each in pending]
    approvers = frozenset[str]().union(*able) if all(able) else frozenset()
    return Lacking(tuple(dict.fromkeys(folders)), others, approvers)


def _approving(events: Iterable[Event]) -> set[str]:
    said = {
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
