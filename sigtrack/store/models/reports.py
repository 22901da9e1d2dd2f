from django.db import models


class StoredFile(models.Model):
    """One format of the report that was stored before a meeting. It is never changed."""

    sig = models.TextField()
    meeting_at = models.DateTimeField()
    stored_at = models.DateTimeField()
    format = models.TextField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sig", "meeting_at", "format"], name="stored_once")
        ]
