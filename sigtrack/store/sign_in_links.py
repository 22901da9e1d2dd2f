"""Keep the tokens of one-time sign-in links.

Each is an empty row of Django's session table, which already gives an expiry and a clean-up.
"""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.sessions.models import Session
from django.db.models import QuerySet

LIFETIME = timedelta(hours=1)


def issue(now: datetime) -> str:
    Session.objects.filter(expire_date__lte=now).delete()
    token = secrets.token_hex(20)
    Session.objects.create(session_key=_key(token), session_data="", expire_date=now + LIFETIME)
    return token


def is_live(token: str, now: datetime) -> bool:
    return _live(token, now).exists()


def use_up(token: str, now: datetime) -> bool:
    """Spend a token. Of two requests that race, only one deletes the row and gets True."""
    deleted, _ = _live(token, now).delete()
    return bool(deleted)


def _live(token: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=_key(token), expire_date__gt=now)


def _key(token: str) -> str:
    # Hashed, so that a backup holds no link. No key that Django makes has a colon.
    return f"link:{hashlib.sha256(token.encode()).hexdigest()[:32]}"
