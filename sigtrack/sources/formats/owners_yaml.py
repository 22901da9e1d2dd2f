"""Read OWNERS and OWNERS_ALIASES, as Prow reads them."""

from collections.abc import Iterator

from sigtrack.domain.reviews.owners import EVERY_PATH, OwnersFile, Rule, compile_filter
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._yaml import YamlLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed

Aliases = dict[str, tuple[str, ...]]

_RULE_KEYS = ("approvers", "reviewers", "required_reviewers", "labels")
_EMERITUS_KEYS = ("emeritus_approvers", "emeritus_reviewers")
_KEYS = (*_RULE_KEYS, *_EMERITUS_KEYS, "filters", "options")
# Prow's parser follows YAML 1.1.
_TRUE = ("true", "yes", "y", "on")
_FALSE = ("false", "no", "n", "off", "")


def parse_owners(text: str) -> Parsed[OwnersFile]:
    findings = Findings()
    root = YamlLoader(findings, exact_keys=True).load(text)
    if root is None:
        return findings.attach_to(None)
    if root and not any(key.lower() in _KEYS for key in root.fields):
        findings.add("The file has no keys such as approvers and reviewers.")
        return findings.attach_to(None)

    sections = (root, *_under(root, "filters").fields.values())
    emeritus = (
        name
        for section in sections
        for key in _EMERITUS_KEYS
        for name in _names(_under(section, key), findings)
    )
    file = OwnersFile(
        rules=tuple(_rules(root, findings)),
        emeritus=tuple(dict.fromkeys(emeritus)),
        no_parent_owners=_no_parent_owners(root, findings),
    )
    return findings.attach_to(file)


def parse_aliases(text: str) -> Parsed[Aliases]:
    findings = Findings()
    root = YamlLoader(findings, exact_keys=True).load(text)
    if root is None:
        return findings.attach_to(None)
    groups = _under(root, "aliases").fields
    if not groups and any(root.as_list()) and list(root.fields) != ["aliases"]:
        findings.add("The file has no groups under the key aliases.")
        return findings.attach_to(None)
    return findings.attach_to(
        {_normal(alias): _names(members, findings) for alias, members in groups.items()}
    )


def _rules(root: Node, findings: Findings) -> Iterator[Rule]:
    filters = _under(root, "filters")
    if any(_under(root, key) for key in _RULE_KEYS):
        if filters:
            message = 'Prow ignores filters beside top-level lists. Move those under ".*".'
            findings.add(message, filters.line)
        yield _rule(EVERY_PATH, root, findings)
        return
    if filters.text or filters.items:
        findings.add('Write each filter as a key, such as ".*":, with no dash.', filters.line)
    for pattern, section in filters.fields.items():
        if compile_filter(pattern) is None:
            message = f"Skipped the filter {quoted(pattern)}: it is no regular expression in Go."
            findings.add(message, section.line)
        else:
            yield _rule(pattern, section, findings)


def _rule(pattern: str, section: Node, findings: Findings) -> Rule:
    return Rule(
        pattern=pattern,
        approvers=_names(_under(section, "approvers"), findings),
        reviewers=_names(_under(section, "reviewers"), findings),
        labels=tuple(label.text for label in _under(section, "labels").as_list() if label.text),
    )


def _no_parent_owners(root: Node, findings: Findings) -> bool:
    option = _under(_under(root, "options"), "no_parent_owners")
    if option.text.lower() not in (*_TRUE, *_FALSE):
        findings.add("Set no_parent_owners to true or false.", option.line)
    return option.text.lower() in _TRUE


def _names(node: Node, findings: Findings) -> tuple[str, ...]:
    names = []
    for entry in node.as_list():
        name = _normal(entry.text)
        if name and " " not in name:
            names.append(name)
        else:
            findings.add("Skipped an entry that is not one login or alias.", entry.line)
    return tuple(dict.fromkeys(names))


def _normal(name: str) -> str:
    return name.removeprefix("@").lower()


def _under(node: Node, key: str) -> Node:
    """Prow ignores the case of a key, but no other difference."""
    return next((v for name, v in node.fields.items() if name.lower() == key), Node(node.line))
