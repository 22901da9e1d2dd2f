from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0005_shortcomings_and_expiry"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="derived_with",
            field=models.TextField(default=""),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["derived_with"], name="item_by_rules"),
        ),
    ]
