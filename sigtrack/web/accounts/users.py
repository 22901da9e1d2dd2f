"""A user's name is their GitHub login. Every other name has brackets, which no login can."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

LOCAL_NAME = "(local)"


def local_user() -> User:
    """Whoever holds a one-time link, and so can run commands on the server."""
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
