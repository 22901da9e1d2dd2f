from django.db import migrations, models

import sigtrack.store.fields


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0014_subprojects"),
    ]

    operations = [
        migrations.CreateModel(
            name="Milestone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repo", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("seen_at", sigtrack.store.fields.InstantField()),
                ("title", models.TextField(null=True)),
                ("created_at", sigtrack.store.fields.InstantField(null=True)),
                ("due_on", sigtrack.store.fields.InstantField(null=True)),
                ("closed_at", sigtrack.store.fields.InstantField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("repo", "number", "seen_at"), name="milestone_seen"
                    )
                ],
            },
        ),
    ]
