import os
import shutil

from tests.servers import unavailable

_NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_chromium():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    return found or unavailable("Chromium is not on the PATH, and CHROMIUM does not name it")
