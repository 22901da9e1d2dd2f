"""What a topic is about: a KEP, a pull request or issue, or any web address."""

import re

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import REPO_NAME, Ref
from sigtrack.domain.urls import is_http_url

Target = int | Ref | str  # a KEP's number, an item, or an address

_NUMBER = r"([1-9][0-9]{0,8})"
_KEP = re.compile(rf"\bKEP[- ]?#?{_NUMBER}\b", re.ASCII | re.IGNORECASE)
_KEP_URL = re.compile(
    rf"https?://(?:(?:kep|features)\.k8s\.io/|\S+/keps/(?:[a-z][\w-]*/){{1,2}}){_NUMBER}\b\S*",
    re.ASCII,
)
_REF = re.compile(rf"({REPO_NAME.pattern})#{_NUMBER}", re.ASCII | re.IGNORECASE)
ITEM_URL = re.compile(
    rf"(?:https?://)?(?:www\.)?github\.com/({REPO_NAME.pattern})/(?:pull|issues)/{_NUMBER}"
    r"(?:[/?#]\S*)?",
    re.ASCII | re.IGNORECASE,
)


def parse_target(link: str) -> Target:
    if found := _KEP.fullmatch(link) or _KEP_URL.fullmatch(link):
        return int(found[1])
    if found := _REF.fullmatch(link) or ITEM_URL.fullmatch(link):
        return Ref(found[1].lower(), int(found[2]))
    if is_http_url(link):
        return link
    raise InputError("Write KEP-123, #123, owner/name#123, or an address beginning with https://.")


def only_kep_in(text: str) -> int | None:
    numbers = set(_KEP.findall(text))
    return int(numbers.pop()) if len(numbers) == 1 else None
