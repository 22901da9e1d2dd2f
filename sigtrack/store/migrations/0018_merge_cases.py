import django.db.models.deletion
from django.db import migrations, models

import sigtrack.store.fields


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0017_backports"),
    ]

    operations = [
        migrations.CreateModel(
            name="MergeCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repo", models.TextField()),
                ("kind", models.TextField()),
                ("first_week", models.IntegerField()),
                ("last_week", models.IntegerField()),
                ("merged_at", sigtrack.store.fields.InstantField(null=True)),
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
                    models.Index(
                        fields=["repo", "last_week", "first_week", "kind", "merged_at"],
                        name="case_by_week",
                    )
                ],
            },
        ),
    ]
