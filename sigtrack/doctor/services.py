"""Check the configuration, and the programs and servers that it names."""

import shutil
from collections.abc import Iterator, Mapping

import redis
from celery import Celery
from django.conf import settings
from django.db import DatabaseError, connection

from sigtrack.config import misspelt_variables
from sigtrack.doctor.results import Diagnosis, fault, ok, warning
from sigtrack.sources.git import GitError, without_credentials
from sigtrack.store.files.kinds import GIT_REPOSITORIES
from sigtrack.store.site import needs_migrating
from sigtrack.store.subprojects.git import locations
from sigtrack.sync.git import subprojects
from sigtrack.sync.git.step import mirror_of

_LEAST_FREE_BYTES = 1_000_000_000
_ANSWER_SECONDS = 3


def check_configuration(environ: Mapping[str, str]) -> Iterator[Diagnosis]:
    """A value that cannot be used has already stopped the command."""
    config = settings.SIGTRACK
    yield ok("Configuration", f"SIGs {', '.join(config.sigs)} in {', '.join(config.polled_repos)}")
    for name, nearest in misspelt_variables(environ).items():
        yield warning("Configuration", f"{name} is not a setting", f"Did you mean {nearest}?")
    if config.debug:
        yield warning("Configuration", "debug mode shows settings", "Unset SIGTRACK_DEBUG.")
    free = shutil.disk_usage(config.data_dir).free
    found = f"{config.data_dir} has {free / 1e9:.1f} GB free"
    if free < _LEAST_FREE_BYTES:
        yield warning("Data folder", found, "Make room, or move SIGTRACK_DATA_DIR.")
    else:
        yield ok("Data folder", found)


def check_database() -> Diagnosis:
    try:
        is_behind = needs_migrating()
    except DatabaseError as error:
        cause = str(error).partition("\n")[0]
        return fault("Database", cause, "Start the server, or correct DATABASE_URL.")
    if is_behind:
        return fault("Database", "its tables are missing or old", "Run `sigtrack migrate`.")
    version = ".".join(map(str, connection.get_database_version()))
    return ok("Database", f"{connection.display_name} {version}, migrated")


def check_redis() -> Iterator[Diagnosis]:
    if not (secret := settings.SIGTRACK.redis_url):
        yield ok("Redis", "not used, so `sigtrack up` polls")
        return
    url = secret.get_secret_value()
    try:
        direct = url.replace("redis+socket://", "unix://", 1)  # Celery's spelling
        with redis.Redis.from_url(direct, socket_timeout=_ANSWER_SECONDS, retry=None) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        # A URL that cannot be parsed may be quoted in the error, with its password.
        cause = str(error) if isinstance(error, redis.RedisError) else "the URL cannot be read"
        yield fault("Redis", cause, "Start the server, or correct REDIS_URL.")
        return
    yield ok("Redis", "answers")
    with Celery(broker=url, set_as_current=False) as app:
        workers = app.control.ping(timeout=_ANSWER_SECONDS)
    if workers:
        yield ok("Workers", f"{len(workers)} running")
    else:
        yield fault("Workers", "none answers", "Start `sigtrack worker --beat`.")


def check_git(*, has_database: bool) -> Iterator[Diagnosis]:
    if not shutil.which("git"):
        yield fault("Git", "not installed", "Install git. KEPs and schedules are read with it.")
        return
    for name, repository in GIT_REPOSITORIES.items():
        if not repository.url:
            found = f"not read, so {repository.holds} are unknown"
            yield warning(f"Git, {name}", found, f"Set {repository.variable}.")
            continue
        try:
            mirror_of(repository).remote_head()
        except GitError as error:
            remedy = f"Check the network, and {repository.variable}."
            yield fault(f"Git, {name}", str(error), remedy)
        else:
            yield ok(f"Git, {name}", f"{without_credentials(repository.url)} answers")
    # sigs.yaml names most of them, and GitHub says which are hidden.
    yield from map(_subprojects_git, sorted(locations()) if has_database else ())


def _subprojects_git(repo: str) -> Diagnosis:
    subject, mirror = f"Git, {repo}", subprojects.mirror_of(repo)
    try:
        mirror.remote_head()
    except GitError as error:
        setting = f'`git` under [repos."{repo}"]'
        if settings.SIGTRACK.of_repo(repo).git:
            return fault(subject, str(error), f"Check the network, and {setting}.")
        return warning(subject, str(error), f"If it is gone or private, set {setting} to false.")
    return ok(subject, f"{without_credentials(mirror.url)} answers")
