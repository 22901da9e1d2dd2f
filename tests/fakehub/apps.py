"""Gives a GitHub App its installation token."""

import re
import secrets
import time

from tests.fakehub.server import Reply
from tests.fakehub.times import format_time

TOKEN_PATH = re.compile(r"(/api/v3)?/app/installations/\d+/access_tokens")

_JWT_BEARER = re.compile(r"bearer [\w-]+\.[\w-]+\.[\w-]+", re.IGNORECASE)
_TOKEN_SECONDS = 3600


def installation_token(authorization: str) -> Reply:
    if not _JWT_BEARER.fullmatch(authorization):
        return Reply.message("The bearer is not a JSON web token", 401)
    # Clients compare the expiry with their own clock, so it ignores the stand-in's.
    expires_at = format_time(int(time.time()) + _TOKEN_SECONDS)
    return Reply.json({"token": f"ghs_{secrets.token_hex(8)}", "expires_at": expires_at}, 201)
