from sigtrack.management.commands import up


class Command(up.Command):
    """`sigtrack.cli` turns SIGTRACK_DEMO on for this command, before the settings load."""

    help = "Like up, on an invented project, offline, in a data folder of its own."
