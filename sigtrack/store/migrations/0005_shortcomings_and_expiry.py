"""Stored reports say what they lack, and messages that were kept for a dead webhook expire."""

import json
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F


def note_shortcomings(apps: Any, _: Any) -> None:
    files = apps.get_model("store", "StoredFile").objects
    for pk in list(files.filter(format="json").values_list("pk", flat=True)):
        row = files.get(pk=pk)
        try:
            said = json.loads(bytes(row.data))["coverage"]
            is_provisional = bool(not said["is_settled"] or said["is_past_the_end"])
            gaps = [str(gap) for gap in said["gaps"]]
        except (KeyError, TypeError, ValueError, RecursionError):  # an archive can bring anything
            continue
        same = files.filter(sig=row.sig, meeting_at=row.meeting_at)
        same.update(is_provisional=is_provisional, gaps=gaps)


def set_expiry(apps: Any, _: Any) -> None:
    messages = apps.get_model("store", "OutboxMessage").objects.filter(expires_at=None)
    messages.update(expires_at=F("created_at") + timedelta(hours=12))


class Migration(migrations.Migration):
    dependencies = [("store", "0004_visibility_and_shortcomings")]
    operations = [
        migrations.RunPython(note_shortcomings, migrations.RunPython.noop),
        migrations.RunPython(set_expiry, migrations.RunPython.noop),
    ]
