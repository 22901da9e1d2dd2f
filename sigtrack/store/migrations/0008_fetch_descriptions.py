"""Tracking issues that were fetched so far lack the history of their descriptions."""

from typing import Any

from django.db import migrations


def fetch_tracking_issues_again(apps: Any, _: Any) -> None:
    """Only those that list a pull request have a use for it."""
    items, wanted = apps.get_model("store", "Item"), apps.get_model("store", "WantedItem")
    for source in apps.get_model("store", "Source").objects.filter(kind="github"):
        held = items.objects.filter(repo=source.name, type="issue", gone_at=None)
        listing = held.filter(fetched_at__isnull=False, kep_links__isnull=False).distinct()
        numbers = listing.order_by("-number").values_list("number", flat=True)
        rows = (wanted(source=source, number=number, is_issue=True) for number in numbers)
        wanted.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("store", "0007_gates_and_descriptions")]
    operations = [migrations.RunPython(fetch_tracking_issues_again, migrations.RunPython.noop)]
