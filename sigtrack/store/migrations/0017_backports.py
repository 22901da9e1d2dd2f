"""Pull requests that were fetched so far lack the robot's answers to `/cherrypick`."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import sigtrack.store.fields


def fetch_requests_again(apps: Any, _: Any) -> None:
    items, wanted = apps.get_model("store", "Item"), apps.get_model("store", "WantedItem")
    for source in apps.get_model("store", "Source").objects.filter(kind="github"):
        held = items.objects.filter(repo=source.name, state="merged", gone_at=None)
        asking = held.filter(fetched_at__isnull=False, events__text__contains="/cherry").distinct()
        numbers = asking.order_by("-number").values_list("number", flat=True)
        rows = (wanted(source=source, number=number) for number in numbers)
        wanted.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0016_subproject_keps"),
    ]

    operations = [
        migrations.CreateModel(
            name="Pick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repo", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("branch", models.TextField()),
                ("start", sigtrack.store.fields.InstantField()),
                ("end", sigtrack.store.fields.InstantField()),
                ("state", models.TextField()),
                ("title", models.TextField()),
                ("parent", models.PositiveIntegerField(null=True)),
                ("is_named", models.BooleanField()),
                ("is_scripted", models.BooleanField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.item",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repo", "parent", "branch"], name="pick_by_parent"),
                    models.Index(fields=["repo", "number"], name="pick_by_number"),
                    models.Index(
                        fields=["repo", "branch", "state", "start"], name="pick_by_branch"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PickRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repo", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("branch", models.TextField()),
                ("start", sigtrack.store.fields.InstantField()),
                ("end", sigtrack.store.fields.InstantField()),
                ("asked_by", models.TextField(null=True)),
                ("asked_at", sigtrack.store.fields.InstantField()),
                ("in_review", models.BooleanField()),
                ("failure", models.TextField(null=True)),
                ("opened", models.PositiveIntegerField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.item",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["repo", "number"], name="request_by_number")],
            },
        ),
        migrations.RunPython(fetch_requests_again, migrations.RunPython.noop),
    ]
