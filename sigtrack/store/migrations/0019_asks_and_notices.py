"""Open items that were fetched so far lack the lines of their comments that name someone."""

from typing import Any

from django.db import migrations, models

import sigtrack.store.fields


def fetch_open_items_again(apps: Any, _: Any) -> None:
    items, wanted = apps.get_model("store", "Item"), apps.get_model("store", "WantedItem")
    for source in apps.get_model("store", "Source").objects.filter(kind="github"):
        held = items.objects.filter(repo=source.name, state="open", gone_at=None)
        found = held.filter(fetched_at__isnull=False).order_by("-updated_at")
        rows = (
            wanted(source=source, number=number, is_issue=kind == "issue")
            for number, kind in found.values_list("number", "type")
        )
        wanted.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0018_merge_cases"),
    ]

    operations = [
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(unique=True)),
                ("sig", models.TextField()),
                ("at", models.DateTimeField()),
                ("message", models.JSONField()),
                ("is_complete", models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name="span",
            name="asks",
            field=sigtrack.store.fields.AsksField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="mentions",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="requested",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.RunPython(fetch_open_items_again, migrations.RunPython.noop),
    ]
