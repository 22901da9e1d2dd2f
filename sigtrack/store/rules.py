"""Which rules the derived tables follow, and which settings the server has."""

import hashlib
import inspect

from django.conf import settings

from sigtrack.config import Config, ConfigFile
from sigtrack.domain import lanes
from sigtrack.store import markers

# Raise this when a rule that `store.derived` applies changes. A lane's rule needs no such step.
DERIVATION_VERSION = 3
_LANE_RULES = inspect.getsource(lanes)
_DERIVED_WITH, _SERVERS_SETTINGS = "derived-with", "server-settings"
_TABLES_OF_RULES = {"labels", "activity", "api_review", "repos"}  # none holds a secret


def are_current() -> bool:
    """Whether every row was derived by this process's rules."""
    return markers.read(_DERIVED_WITH) == _digest()


def are_ours() -> bool:
    """Whether they are, or a rebuild by these rules has begun and no other has since."""
    return (markers.read(_DERIVED_WITH) or "").endswith(_digest())


def mark(*, is_finished: bool) -> None:
    markers.write(_DERIVED_WITH, _digest() if is_finished else f"unfinished {_digest()}")


def note_writing() -> None:
    """Rows that are derived by other rules than the rest call for a rebuild."""
    if (held := markers.read(_DERIVED_WITH)) and not held.endswith(_digest()):
        mark(is_finished=False)


def remember_as_servers() -> None:
    markers.write(
        _SERVERS_SETTINGS, settings.SIGTRACK.file.model_dump_json(include=_TABLES_OF_RULES)
    )


def has_a_server() -> bool:
    """Whether one has ever run on this database."""
    return markers.read(_SERVERS_SETTINGS) is not None


def with_the_servers(config: Config) -> Config:
    """For a command that was given no TOML file, so that it agrees with the pages."""
    if "file" in config.model_fields_set or not (stored := markers.read(_SERVERS_SETTINGS)):
        return config
    return config.with_values(file=ConfigFile.model_validate_json(stored))


def _digest() -> str:
    config = settings.SIGTRACK
    names = (
        config.labels.model_dump_json(),
        config.file.activity.robots,
        config.roles,
        config.kubernetes_repos,
    )
    return hashlib.sha256(f"{DERIVATION_VERSION} {_LANE_RULES} {names}".encode()).hexdigest()
