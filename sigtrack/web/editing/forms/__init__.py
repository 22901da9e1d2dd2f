"""Each kind of entry has one form. Importing its module adds it to `FORMS`."""

from sigtrack.web.editing.forms import items, keps, meetings, people, subprojects
from sigtrack.web.editing.forms.base import FORMS, EntryForm, form_class_of, scope_now

__all__ = [
    "FORMS",
    "EntryForm",
    "form_class_of",
    "items",
    "keps",
    "meetings",
    "people",
    "scope_now",
    "subprojects",
]
