"""Values about the data as a whole."""

import hashlib

from django.conf import settings

from sigtrack.domain.lanes import Lane
from sigtrack.store import version
from sigtrack.store.items import rebuild_derived
from sigtrack.store.models import Marker

# Raise this when a rule that `store.derived` applies changes. The next command then rebuilds.
DERIVATION_VERSION = 1


def read(name: str) -> str | None:
    return Marker.objects.filter(name=name).values_list("value", flat=True).first()


def write(name: str, value: str) -> None:
    Marker.objects.update_or_create(name=name, defaults={"value": value})
    version.advance()


def ensure_derived() -> None:
    """Lanes, links and activity are stored, so a change to their rules derives them again."""
    config = settings.SIGTRACK
    lanes = ",".join(Lane)
    labels, robots = config.labels.model_dump_json(), config.file.activity.robots
    rules = f"{DERIVATION_VERSION} {lanes} {labels} {robots} {config.roles}"
    digest = hashlib.sha256(rules.encode()).hexdigest()
    if read("derived-with") != digest:
        rebuild_derived()
        write("derived-with", digest)
