"""Make one request to an incoming webhook. Nothing that leaves this module can hold its URL."""

import logging
import re
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from http import HTTPStatus
from http.client import HTTPException
from typing import Any

from slack_sdk.webhook import WebhookClient, WebhookResponse

from sigtrack.domain.meeting.slack import Webhook

_TIMEOUT_SECONDS = 10
_USUAL_WAIT_SECONDS = 5
_LONGEST_WAIT_SECONDS = 3600
_DEAD = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)

# The library logs errors and replies, either of which may quote the URL.
_silent = logging.getLogger(f"{__name__}.sdk")
_silent.disabled = True


class PostOutcome(Enum):
    DELIVERED = auto()
    RATE_LIMITED = auto()
    TRY_AGAIN = auto()
    BAD_MESSAGE = auto()
    DEAD_HOOK = auto()


@dataclass(frozen=True)
class SlackReply:
    verdict: PostOutcome
    error: str = ""
    wait: timedelta = timedelta()


def post(webhook: Webhook, payload: dict[str, Any]) -> SlackReply:
    # By default the library would post again after a dropped connection, unrecorded.
    client = WebhookClient(
        webhook.url.get_secret_value(), _TIMEOUT_SECONDS, retry_handlers=[], logger=_silent
    )
    try:
        return _read(client.send_dict(payload), webhook)
    except (OSError, HTTPException, ValueError) as error:
        cause = type(getattr(error, "reason", error)).__name__
        return SlackReply(PostOutcome.TRY_AGAIN, f"The connection to Slack failed ({cause}).")


def _read(response: WebhookResponse, webhook: Webhook) -> SlackReply:
    status, body = response.status_code, response.body.strip()
    if status == HTTPStatus.OK and body == "ok":
        return SlackReply(PostOutcome.DELIVERED)
    # Only Slack's error codes are kept, since a proxy's error page may quote the URL.
    is_code = re.fullmatch(r"[a-z_]{1,60}", body) and body not in webhook.url.get_secret_value()
    error = f"Slack answered {status} {body}." if is_code else f"Slack answered {status}."
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        asked = str(response.headers.get("Retry-After", "")).strip()
        seconds = int(asked) if asked.isdecimal() else _USUAL_WAIT_SECONDS
        wait = timedelta(seconds=min(seconds, _LONGEST_WAIT_SECONDS))
        return SlackReply(PostOutcome.RATE_LIMITED, error, wait)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return SlackReply(PostOutcome.TRY_AGAIN, error)
    if status < HTTPStatus.BAD_REQUEST:
        return SlackReply(
            PostOutcome.DEAD_HOOK, f"The answer was {status}, but not a webhook's ok."
        )
    return SlackReply(PostOutcome.DEAD_HOOK if status in _DEAD else PostOutcome.BAD_MESSAGE, error)
