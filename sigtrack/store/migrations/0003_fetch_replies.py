"""What was fetched so far lacks replies in review threads, and takes apps for people."""

from typing import Any

from django.db import migrations


def fetch_again(apps: Any, _: Any) -> None:
    """They are fetched in the order of these rows, so the open ones go first."""
    items, wanted = apps.get_model("store", "Item"), apps.get_model("store", "WantedItem")
    for source in apps.get_model("store", "Source").objects.filter(kind="github"):
        held = items.objects.filter(repo=source.name, gone_at=None, fetched_at__isnull=False)
        for some in (
            held.filter(state="open").order_by("-type", "-number"),
            held.exclude(state="open").filter(type="pr").order_by("-updated_at"),
        ):
            rows = (
                wanted(source=source, number=number, is_issue=kind == "issue")
                for number, kind in some.values_list("number", "type")
            )
            wanted.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("store", "0002_replies_and_checks")]
    operations = [migrations.RunPython(fetch_again, migrations.RunPython.noop)]
