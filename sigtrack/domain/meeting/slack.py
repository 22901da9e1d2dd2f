"""Each kind of Slack message has settings that say where it goes."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, SecretStr

from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import Login
from sigtrack.domain.rules import Settings
from sigtrack.domain.urls import is_http_url


class MessageKind(StrEnum):
    DIGEST = "digest"
    METRICS = "metrics"
    REMINDER = "reminder"
    ALERTS = "alerts"


def _webhook_url(secret: SecretStr) -> SecretStr:
    url = secret.get_secret_value()
    if not (is_http_url(url) and re.fullmatch(r"[!-~]+", url)):
        raise InputError("must be a URL like https://hooks.slack.com/services/..., with no spaces")
    return secret


def _member_id(text: str) -> str:
    if not re.fullmatch(r"[UW][A-Z0-9]{2,20}", text):
        raise InputError("must be a Slack member id, like U012AB3CD")
    return text


WebhookUrl = Annotated[SecretStr, AfterValidator(_webhook_url)]


@dataclass(frozen=True)
class Webhook:
    name: str  # the setting that gives it, which is safe to show
    url: SecretStr

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.url.get_secret_value().encode()).hexdigest()


class Webhooks(Settings):
    default: WebhookUrl | None = None
    digest: WebhookUrl | None = None
    metrics: WebhookUrl | None = None
    reminder: WebhookUrl | None = None
    alerts: WebhookUrl | None = None

    def find(self, kind: str, table: str) -> Webhook | None:
        for key in (kind, "default"):
            if url := getattr(self, key):
                return Webhook(f"{table}.webhooks.{key}", url)
        return None


class SlackSettings(Settings):
    webhooks: Webhooks = Webhooks()
    people: dict[
        Annotated[Login, AfterValidator(str.lower)], Annotated[str, AfterValidator(_member_id)]
    ] = {}
