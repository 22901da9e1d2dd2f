"""The commands that start Celery share this code."""

import os
from importlib import import_module
from importlib.util import find_spec

from django.conf import settings
from django.core.management import CommandError
from django.db import connections


def require_redis(who: str) -> None:
    if not settings.SIGTRACK.redis_url:
        raise CommandError(f"{who} needs REDIS_URL. Without Redis, `sigtrack up` polls.")


def run_celery(*arguments: str) -> None:
    connections.close_all()  # a connection must not be shared with the forked pool
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks load every page's code
    # A wheel holds the package inside sigtrack; a checkout holds it at the top.
    package = "sigtrack.worker" if find_spec("sigtrack.worker") else "worker"
    import_module(f"{package}.app").app.start(["--quiet", *arguments])
