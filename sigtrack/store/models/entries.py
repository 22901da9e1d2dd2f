from django.db import models


class Entry(models.Model):
    """A row holds something that a person added; see `domain.entry_history`."""

    uid = models.TextField(unique=True)
    at = models.DateTimeField()
    changes = models.JSONField(default=list)
    serial = models.PositiveIntegerField(default=0, db_index=True)
