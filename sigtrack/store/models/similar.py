"""What is kept of each issue to find those like it; see `store.items.similar`."""

from django.db import models

from sigtrack.store.models.items import Item


class TitledRow(models.Model):
    """A row holds while its issue had one title, through [start, end).

    Times are Unix seconds: an issue has dozens of these rows, and text would treble their size.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    opened = models.BigIntegerField()
    start = models.BigIntegerField()
    end = models.BigIntegerField()

    class Meta:
        abstract = True


class IssueTerm(TitledRow):
    """A row holds a term of an issue's title or description; see `domain.triage.similarity`."""

    term = models.TextField()
    weight = models.IntegerField()

    class Meta:
        indexes = [
            # The index alone can answer.
            models.Index(
                fields=["term", "opened", "number", "start", "end", "weight", "item"],
                name="issue_by_term",
            )
        ]


class TitleForm(TitledRow):
    """A row holds an issue's title, or a shortening of it; see `domain.triage.similarity`."""

    digest = models.BigIntegerField()  # of the repository and the form
    is_whole = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["digest", "is_whole", "opened", "number"], name="issue_by_title")
        ]
