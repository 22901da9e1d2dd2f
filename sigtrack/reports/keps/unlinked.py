"""List the open feature pull requests that belong to no KEP."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from sigtrack.domain.items import ItemType
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Medium,
    item_link,
    known,
)
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import descriptions
from sigtrack.store.keps.links import keps_of_pulls

_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class UnlinkedFeature:
    repo: str
    number: int
    url: str
    title: str
    author: str | None
    milestone: str | None
    suggested_kep: int | None
    suggested_by: str | None  # the feature gate that it names


UNLINKED_COLUMNS: tuple[Column[UnlinkedFeature], ...] = (
    Column("Item", lambda pull: item_link(pull.repo, pull.number)),
    Column("Title", lambda pull: pull.title),
    Column("Author", lambda pull: known(pull.author), Medium.EXPORT),
    Column("Suggestion", lambda pull: pull.suggested_kep),
)


def unlinked_features(scope: Scope, attempts: Sequence[Attempt]) -> tuple[UnlinkedFeature, ...]:
    """The pull requests in the release's milestone come first."""
    labelled = by_sig.open_items(
        scope.release_selection, scope.as_of, ItemType.PR, settings.SIGTRACK.labels.feature
    )
    features = {item.ref: item for item in labelled if not item.is_cherry_pick}
    unlinked = features.keys() - keps_of_pulls(features, scope.as_of, scope.release).keys()
    gates = {
        gate.name: attempt.kep.number
        for attempt in attempts
        if attempt.kep.latest_metadata
        for gate in attempt.kep.latest_metadata.feature_gates
    }
    rows = []
    for ref, body in descriptions(unlinked).items():
        now = features[ref].snapshot
        gate = next((word for word in _WORD.findall(f"{now.title} {body}") if word in gates), None)
        rows.append(
            UnlinkedFeature(
                repo=ref.repo,
                number=ref.number,
                url=ref.url,
                title=now.title,
                author=features[ref].author,
                milestone=now.milestone,
                suggested_kep=gates.get(gate or ""),
                suggested_by=gate,
            )
        )
    milestone = scope.release.milestone if scope.release else ""
    return tuple(
        sorted(rows, key=lambda r: (r.milestone != milestone, not r.suggested_by, -r.number))
    )
