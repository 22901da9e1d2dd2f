"""These tables hold what TestGrid said; see `domain.ci.jobs`."""

from django.db import models

from sigtrack.store.fields import InstantField


class JobState(models.Model):
    """A row says how a tab stood through [start, end)."""

    dashboard = models.TextField()
    tab = models.TextField()
    start = InstantField()
    end = InstantField()
    json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dashboard", "tab", "start"], name="job_seen")
        ]
        indexes = [models.Index(fields=["dashboard", "end"], name="job_by_time")]


class Reading(models.Model):
    dashboard = models.TextField()
    since = InstantField()
    through = InstantField()
    group = models.TextField(null=True)
    failed_at = InstantField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dashboard", "since"], name="reading_start")]
