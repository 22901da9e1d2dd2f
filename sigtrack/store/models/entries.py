from django.db import models


class Entry(models.Model):
    """Something that a person added; see `domain.entries`."""

    uid = models.TextField(unique=True)
    at = models.DateTimeField()
    author = models.TextField()
    retracted_at = models.DateTimeField(null=True)
    retracted_by = models.TextField(null=True)
    content = models.JSONField()
    # Copied from the content, to select by.
    kind = models.TextField()
    sig = models.TextField(null=True)
    release = models.TextField(null=True)
    kep = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["kind", "release"], name="entry_by_release"),
            models.Index(fields=["kep"], name="entry_by_kep"),
        ]
