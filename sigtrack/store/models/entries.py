from django.db import models


class Entry(models.Model):
    """Something that a person added; see `domain.entries`."""

    uid = models.TextField(unique=True)
    at = models.DateTimeField()
    author = models.TextField()
    retracted_at = models.DateTimeField(null=True)
    retracted_by = models.TextField(null=True)
    content = models.JSONField()
