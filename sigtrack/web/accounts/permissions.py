"""Decide who may edit what.

Nothing is stored, so a change to sigs.yaml counts from the next request.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, User
from django.http import HttpRequest

from sigtrack.domain.entries import Content
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.reports.entries.ownership import is_own
from sigtrack.store.files.sigs import known_sigs

# A user's name is their GitHub login. Every other name has brackets, which no login can.
LOCAL_NAME = "(local)"

Visitor = AbstractBaseUser | AnonymousUser


@dataclass(frozen=True)
class Rights:
    everywhere: bool = False
    sigs: frozenset[str] = frozenset()

    @property
    def anywhere(self) -> bool:
        return self.everywhere or bool(self.sigs)

    def cover_any(self, names: Iterable[str]) -> bool:
        return self.everywhere or not self.sigs.isdisjoint(names)


_OF_REQUEST: WeakKeyDictionary[HttpRequest, Rights] = WeakKeyDictionary()


def rights_of(request: HttpRequest) -> Rights:
    """Work out the visitor's rights once, since a page asks in every row."""
    if request not in _OF_REQUEST:
        _OF_REQUEST[request] = _rights(request.user)
    return _OF_REQUEST[request]


def may_change(request: HttpRequest, history: EntryHistory[Content], owners: list[str]) -> bool:
    """Tell whether the visitor may edit an entry, take it back or put it back."""
    return rights_of(request).cover_any(owners) or is_own(request.user.get_username(), history)


def local_user() -> User:
    """Return the user for whoever holds a one-time link, and so can run the server's commands."""
    defaults = {"password": make_password(None)}
    return User.objects.get_or_create(username=LOCAL_NAME, defaults=defaults)[0]


def give_login(user: User, login: str) -> None:
    """GitHub lets a login pass to another account, and its rights must not stay behind."""
    for former in User.objects.filter(username__iexact=login).exclude(pk=user.pk):
        former.username = f"(renamed {former.pk})"
        former.set_unusable_password()  # a new hash ends their sessions
        former.save()
    user.username = login
    user.save()


def _rights(user: Visitor) -> Rights:
    if not user.is_authenticated:
        return Rights()
    name, config = user.get_username(), settings.SIGTRACK
    if name == LOCAL_NAME or _is_among(name, config.editors):
        return Rights(everywhere=True)
    led = {sig.name for sig in known_sigs().values() if _is_among(name, sig.leads)}
    given = {sig for sig, table in config.file.sigs.items() if _is_among(name, table.editors)}
    return Rights(sigs=frozenset(led | given))


def _is_among(login: str, logins: Iterable[str]) -> bool:
    return login.lower() in map(str.lower, logins)
