"""The database keeps these facts of the installation for the other processes that use it."""

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from sigtrack.config import Config, ConfigFile
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.models import Marker

_SERVED_AT, _SERVERS_SETTINGS, _IS_PRIVATE = "served-at", "server-settings", "server-is-private"
_TABLES_OF_RULES = {"labels", "activity", "api_review", "repos"}  # none holds a secret


def read_marker(name: str) -> str | None:
    return Marker.objects.filter(name=name).values_list("value", flat=True).first()


@writing(Version.STATUS)
def write_marker(name: str, value: str) -> None:
    Marker.objects.update_or_create(name=name, defaults={"value": value})


def lock(name: str) -> None:
    """Make others who ask for this name wait until the transaction ends."""
    Marker.objects.update_or_create(name=name, defaults={"value": ""})


def remember_url(url: str) -> None:
    write_marker(_SERVED_AT, url)


@cached()
def site_url() -> str:
    """Return SIGTRACK_URL, or else the address at which `sigtrack up` last served."""
    config = settings.SIGTRACK
    served = None if "url" in config.model_fields_set else read_marker(_SERVED_AT)
    return served or config.url


def remember_as_servers() -> None:
    write_marker(
        _SERVERS_SETTINGS, settings.SIGTRACK.file.model_dump_json(include=_TABLES_OF_RULES)
    )
    write_marker(_IS_PRIVATE, str(settings.SIGTRACK.private))


def has_a_server() -> bool:
    """Tell whether a server has ever run on this database."""
    return read_marker(_SERVERS_SETTINGS) is not None


def with_the_servers(config: Config) -> Config:
    """Add the server's settings that a command was not given, so that it agrees with the pages."""
    given = config.model_fields_set
    if "private" not in given and read_marker(_IS_PRIVATE) == str(True):
        config = config.with_values(private=True)
    if "file" not in given and (stored := read_marker(_SERVERS_SETTINGS)):
        config = config.with_values(file=ConfigFile.model_validate_json(stored))
    return config


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
