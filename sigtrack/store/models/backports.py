"""These tables are derived from pull requests. A row holds through [start, end)."""

from django.db import models

from sigtrack.store.fields import InstantField
from sigtrack.store.models.items import Item


class BranchRow(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    number = models.PositiveIntegerField()
    branch = models.TextField()
    start = InstantField()
    end = InstantField()

    class Meta:
        abstract = True


class PickRequest(BranchRow):
    """A row asks for a merged pull request on a branch; see `domain.backports.requests`."""

    asked_by = models.TextField(null=True)
    asked_at = InstantField()
    in_review = models.BooleanField()
    failure = models.TextField(null=True)
    opened = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["repo", "number"], name="request_by_number")]


class Pick(BranchRow):
    """A pick has a row for each parent, or one with none; see `domain.backports.picks`."""

    state = models.TextField()
    title = models.TextField()
    parent = models.PositiveIntegerField(null=True)
    is_named = models.BooleanField()
    is_scripted = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["repo", "parent", "branch"], name="pick_by_parent"),
            models.Index(fields=["repo", "number"], name="pick_by_number"),
            models.Index(fields=["repo", "branch", "state", "start"], name="pick_by_branch"),
        ]
