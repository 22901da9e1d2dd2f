from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0003_fetch_replies"),
    ]

    operations = [
        migrations.CreateModel(
            name="RepoStatus",
            fields=[
                ("repo", models.TextField(primary_key=True, serialize=False)),
                ("private", models.BooleanField(default=False)),
                ("hidden", models.BooleanField(default=False)),
                ("dropped_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="storedfile",
            name="gaps",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="storedfile",
            name="is_provisional",
            field=models.BooleanField(default=False),
        ),
    ]
