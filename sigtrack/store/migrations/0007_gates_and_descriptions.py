import datetime

import django.db.models.deletion
from django.db import migrations, models

import sigtrack.store.fields


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0006_derived_with"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="earlier_bodies",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="keplink",
            name="until",
            field=sigtrack.store.fields.InstantField(
                default=datetime.datetime(9000, 1, 1, 0, 0, tzinfo=datetime.UTC)
            ),
        ),
        migrations.CreateModel(
            name="GateList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repo", models.TextField()),
                ("seen_at", sigtrack.store.fields.InstantField()),
                ("text", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("repo", "seen_at"), name="gate_list_seen")
                ],
            },
        ),
        migrations.CreateModel(
            name="TrackingRemark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", sigtrack.store.fields.InstantField()),
                ("until", sigtrack.store.fields.InstantField()),
                ("folder_number", models.PositiveIntegerField(null=True)),
                ("needs_no_docs", models.BooleanField()),
                ("stage", models.TextField(null=True)),
                ("release", models.TextField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remarks",
                        to="store.item",
                    ),
                ),
            ],
        ),
    ]
