from datetime import UTC
from typing import Any

from django.db import migrations, models


def list_changes(apps: Any, _editor: Any) -> None:
    def change(at: Any, author: str | None, action: str) -> dict[str, Any]:
        return {"at": at.astimezone(UTC).isoformat(), "author": author or "", "action": action}

    entries = apps.get_model("store", "Entry").objects
    for serial, row in enumerate(entries.order_by("at", "pk"), start=1):
        changes = [change(row.at, row.author, "added") | {"content": row.content}]
        if row.retracted_at:
            changes.append(change(max(row.at, row.retracted_at), row.retracted_by, "retracted"))
        entries.filter(pk=row.pk).update(changes=changes, serial=serial)


class Migration(migrations.Migration):
    dependencies = [("store", "0011_search_index")]

    operations = [
        migrations.AddField("entry", "changes", models.JSONField(default=list)),
        migrations.AddField(
            "entry", "serial", models.PositiveIntegerField(db_index=True, default=0)
        ),
        migrations.RunPython(list_changes),
        migrations.RemoveField("entry", "author"),
        migrations.RemoveField("entry", "content"),
        migrations.RemoveField("entry", "retracted_at"),
        migrations.RemoveField("entry", "retracted_by"),
        migrations.RemoveConstraint("storedfile", "stored_once"),
        migrations.AddField("storedfile", "meeting", models.TextField(default="")),
        migrations.AddConstraint(
            "storedfile",
            models.UniqueConstraint(
                fields=("sig", "meeting", "meeting_at", "format"), name="stored_once"
            ),
        ),
    ]
