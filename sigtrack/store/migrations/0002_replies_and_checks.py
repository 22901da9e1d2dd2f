import django.db.models.deletion
from django.db import migrations, models

import sigtrack.store.fields


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("login", models.TextField()),
                ("since", sigtrack.store.fields.InstantField()),
                ("responded_at", sigtrack.store.fields.InstantField(null=True)),
                ("repo", models.TextField()),
                ("type", models.TextField()),
                ("folders", sigtrack.store.fields.NamesField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="item_by_author",
        ),
        migrations.AddField(
            model_name="item",
            name="failing_jobs",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="item",
            name="tide",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="span",
            name="answered",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="failing_jobs",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="mentioned",
            field=sigtrack.store.fields.MomentsField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="withdrawn",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="new_to",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="responsible_active",
            field=sigtrack.store.fields.MomentsField(default=""),
        ),
        migrations.AddField(
            model_name="span",
            name="tide",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="span",
            name="unanswered",
            field=sigtrack.store.fields.NamesField(default=""),
        ),
        migrations.AddField(
            model_name="participant",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="store.item",
            ),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["key", "since", "login"], name="participant_by_login"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(("responded_at__isnull", False)),
                fields=["repo", "type", "responded_at"],
                name="participant_by_response",
            ),
        ),
    ]
