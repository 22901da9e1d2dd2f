"""Deriving every item's rows again, when asked or when the rules have changed."""

import hashlib
import inspect

from django.conf import settings
from django.db import transaction

from sigtrack.domain import lanes
from sigtrack.store import markers, models, version
from sigtrack.store.derived import derive
from sigtrack.store.items import batched, read_with_keys

# Raise this when a rule that `store.derived` applies changes. A lane's rule needs no such step.
DERIVATION_VERSION = 3
_LANE_RULES = inspect.getsource(lanes)


def rebuild_derived() -> int:
    """Returns how many items there are."""
    ids = list(models.Item.objects.values_list("pk", flat=True))
    for batch in batched(ids):
        with transaction.atomic():
            rows = models.Item.objects.select_for_update().filter(pk__in=batch)
            derive(dict(read_with_keys(rows)))
    version.advance_now(version.DERIVED)
    version.advance()
    return len(ids)


def ensure_derived() -> None:
    config = settings.SIGTRACK
    names = (
        config.labels.model_dump_json(),
        config.file.activity.robots,
        config.roles,
        config.kubernetes_repos,
    )
    rules = f"{DERIVATION_VERSION} {_LANE_RULES} {names}"
    digest = hashlib.sha256(rules.encode()).hexdigest()
    if markers.read("derived-with") != digest:
        rebuild_derived()
        markers.write("derived-with", digest)
