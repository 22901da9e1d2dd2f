from django.db import models


class StoredFile(models.Model):
    """A row holds one format of the report that was stored before a meeting."""

    sig = models.TextField()
    meeting = models.TextField(default="")  # its key, unless it is the main one
    meeting_at = models.DateTimeField()
    stored_at = models.DateTimeField()
    format = models.TextField()
    is_provisional = models.BooleanField(default=False)
    gaps = models.JSONField(default=list)
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sig", "meeting", "meeting_at", "format"], name="stored_once"
            )
        ]
