"""Values about the data as a whole."""

from sigtrack.store import version
from sigtrack.store.models import Marker


def read(name: str) -> str | None:
    return Marker.objects.filter(name=name).values_list("value", flat=True).first()


def write(name: str, value: str) -> None:
    Marker.objects.update_or_create(name=name, defaults={"value": value})
    version.advance()
