"""Keep what each SIG has been told. Its feed lists these, and Slack is sent the same."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import starmap
from typing import Any

from sigtrack.domain.stored import PostedNotice
from sigtrack.store.cache import Version, writing
from sigtrack.store.items import visibility
from sigtrack.store.models import Notice

_KEPT_FOR = timedelta(weeks=26)
_MOST_LISTED = 50


@writing(Version.STATUS)
def post(key: str, sig: str, message: Any, at: datetime, *, is_complete: bool = True) -> None:
    """Store a notice once. Only one that came before its sources were read is replaced."""
    values = {"message": message, "is_complete": is_complete}
    Notice.objects.filter(key=key, is_complete=False).update(**values)
    Notice.objects.get_or_create(key=key, defaults={"sig": sig, "at": at, **values})
    Notice.objects.filter(at__lt=at - _KEPT_FOR).delete()


def has(key: str, *, only_complete: bool) -> bool:
    return Notice.objects.filter(key=key, is_complete__in={True, only_complete}).exists()


def every() -> Iterator[PostedNotice]:
    rows = Notice.objects.order_by("pk").values_list("key", "sig", "at", "message", "is_complete")
    return starmap(PostedNotice, rows)


def restore(notice: PostedNotice) -> None:
    post(notice.key, notice.sig, notice.message, notice.at, is_complete=notice.is_complete)


def newest(sig: str) -> list[Notice]:
    """Leave out any that names a repository that is hidden."""
    hidden = [re.compile(rf"{re.escape(repo)}(?![\w-])") for repo in visibility.hidden()]
    found = Notice.objects.filter(sig=sig).exclude(message={}).order_by("-at", "-pk")
    return [x for x in found[:_MOST_LISTED] if not any(y.search(str(x.message)) for y in hidden)]


@writing(Version.STATUS)
def clear_naming(repo: str) -> None:
    """Empty those that link to the repository. Their keys stay, so that none is posted again."""
    Notice.objects.filter(message__icontains=f"/{repo}/").update(message={}, is_complete=True)
