"""Instants as whole seconds since the epoch, which is as fine as GitHub's times get."""

import time
from datetime import UTC, datetime


def to_seconds(moment: datetime) -> int:
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def parse_time(text: str) -> int:
    return to_seconds(datetime.fromisoformat(text))


def format_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
