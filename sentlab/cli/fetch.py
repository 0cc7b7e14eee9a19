"""The command that packs data and models for a machine with no network."""

import argparse
from typing import Any

from sentlab.cli.arguments import path
from sentlab.core.profiles import SIZES


def add_command(commands: Any) -> None:
    fetch = commands.add_parser(
        "fetch",
        help="download a profile's data and models, for use with no network",
        description="Run it again to continue, or to check the files against their checksums.",
        epilog="example: sentlab fetch 05 08 --to usb --no-models",
    )
    fetch.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
    fetch.add_argument("--to", type=path, required=True, metavar="DIR", help="later given as --data")
    fetch.add_argument("--profile", choices=SIZES, default="laptop", help="(default: laptop)")
    fetch.add_argument("--data", default="hub", help="hub, or a data folder to copy from (default: hub)")
    fetch.add_argument("--no-models", action="store_true", help="leave out pretrained weights")
    fetch.set_defaults(act=_fetch)


def _fetch(options: argparse.Namespace) -> int:
    from sentlab.runner import fetch

    return fetch.run(options.to, options.profile, options.notebooks, options.data, not options.no_models)
