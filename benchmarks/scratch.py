"""Give each part of the benchmark a database and a data folder of its own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection

from sigtrack.config import Config
from sigtrack.store.models import Source
from sigtrack.sync.foreground import catch_up


@contextmanager
def scratch() -> Iterator[None]:
    """On a server the database is a new one, beside the one that the URL names."""
    config, name = settings.SIGTRACK, connection.settings_dict["NAME"]
    if connection.vendor != "sqlite":
        connection.settings_dict["TEST"]["NAME"] = f"sigtrack_benchmark_{os.getpid()}"
    with tempfile.TemporaryDirectory(dir=config.data_dir) as folder:
        connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
        try:
            configure(data_dir=Path(folder))
            yield
        finally:
            connection.creation.destroy_test_db(name, verbosity=0)
            settings.SIGTRACK = config


@contextmanager
def second_database() -> Iterator[tuple[str, str]]:
    """Yield the names of the database in use, and of a copy of it."""
    creation, name = connection.creation, connection.settings_dict["NAME"]
    connection.close()  # SQLite must write its log back, and PostgreSQL copies only what is idle
    creation.clone_test_db("copy", verbosity=0, autoclobber=True)
    try:
        yield name, creation.get_test_db_clone_settings("copy")["NAME"]
    finally:
        use_database(name)
        creation.destroy_test_db(verbosity=0, suffix="copy")


def use_database(name: str) -> None:
    connection.close()
    connection.settings_dict["NAME"] = name


def configure(**values: object) -> None:
    settings.SIGTRACK = Config.model_validate(dict(settings.SIGTRACK) | values)


def sync(kind: str) -> None:
    """A source that failed would look fast, so it ends the benchmark."""
    for source in catch_up(kind):
        if source.failures:
            break
    if failed := Source.objects.filter(kind=kind).exclude(state=Source.State.CURRENT).first():
        raise SystemExit(f"{failed.name} did not sync: {failed.last_error}")
