import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0012_entry_changes"),
    ]

    operations = [
        migrations.CreateModel(
            name="IssueTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("opened", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                ("end", models.BigIntegerField()),
                ("term", models.TextField()),
                ("weight", models.IntegerField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="store.item",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["term", "opened", "number", "start", "end", "weight", "item"],
                        name="issue_by_term",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TitleForm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("opened", models.BigIntegerField()),
                ("start", models.BigIntegerField()),
                ("end", models.BigIntegerField()),
                ("digest", models.BigIntegerField()),
                ("is_whole", models.BooleanField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="store.item",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["digest", "is_whole", "opened", "number"], name="issue_by_title"
                    )
                ],
            },
        ),
    ]
