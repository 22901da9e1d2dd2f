"""The product's settings, cut off from the user's data, token and network."""

import atexit
import os
import shutil
import tempfile

_FOR_THE_TESTS = ("SIGTRACK_TEST_", "GITHUB_SCHEMA")

for _name in list(os.environ):
    if _name.startswith(("SIGTRACK_", "GITHUB_")) and not _name.startswith(_FOR_THE_TESTS):
        del os.environ[_name]

# Each command that a test starts would otherwise compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

_folder = tempfile.mkdtemp(prefix="sigtrack-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# Commands that the tests start inherit all of this.
os.environ.update(
    SIGTRACK_DATA_DIR=_folder,
    SIGTRACK_ENHANCEMENTS_GIT=f"{_folder}/absent",
    SIGTRACK_RELEASE_GIT=f"{_folder}/absent",
    SIGTRACK_COMMUNITY_GIT=f"{_folder}/absent",
    GIT_ALLOW_PROTOCOL="file",
    GITHUB_API_URL="http://127.0.0.1:1",
    GITHUB_WEB_URL="http://127.0.0.1:1",
    GITHUB_TOKEN="",
    DATABASE_URL=os.environ.get("SIGTRACK_TEST_DATABASE_URL", ""),
    REDIS_URL="",
)

from sigtrack.settings import *  # noqa: E402, F403
from sigtrack.settings import CACHES, DATABASES  # noqa: E402

# Tests move the clock, which a cached page would not notice.
CACHES["pages"]["TIMEOUT"] = 0

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
