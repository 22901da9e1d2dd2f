import os
import platform
from argparse import ArgumentParser, Namespace
from importlib import import_module

import django
from django.db import connection

# Each is a module with a `run`. They use the models, so they load only once Django is set up.
PARTS = (
    "pages",
    "growth",
    "ci",
    "released",
    "workers",
    "git_import",
    "polling",
    "viewers",
    "publishing",
    "kueue",
    "forecast",
    "my_work",
    "duplicates",
    "outcomes",
)
_FEWEST_ITEMS = 2_000  # the demo alone has over half of that


def main() -> None:
    options = _parse_options()
    # The tests' settings keep the user's data, token and network out of reach.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ["SIGTRACK_TEST_DATABASE_URL"] = options.database_url
    django.setup()
    from benchmarks.scratch import scratch

    database = ".".join(map(str, connection.get_database_version()))
    print(
        f"{connection.display_name} {database}, Python {platform.python_version()}, "
        f"{os.cpu_count()} cores ({platform.machine()}), load {os.getloadavg()[0]:.1f}, "
        f"seed {options.seed}"
    )
    for part in options.only or PARTS:
        with scratch():
            import_module(f"benchmarks.{part}").run(options)


def _parse_options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks", description="Measure sigtrack's speed.")
    parser.add_argument("--only", choices=PARTS, action="append", help="may be repeated")
    parser.add_argument("--items", type=int, default=15_000, help="default: 15000")
    parser.add_argument("--samples", type=int, default=10, help="views of a page; default: 10")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument(
        "--database-url",
        default="",
        help="a PostgreSQL server on which to create and drop a database; default: SQLite",
    )
    options = parser.parse_args()
    if options.items < _FEWEST_ITEMS or options.samples < 1:
        parser.error(f"--items must be at least {_FEWEST_ITEMS}, and --samples at least 1")
    return options


if __name__ == "__main__":
    main()
