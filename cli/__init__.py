"""The `counterlens` command. With no command, it opens the window."""

import io
import os
import sys
from importlib.metadata import version
from pathlib import Path

from counterlens.cli import (
    compare,
    explain,
    inspect,
    networks,
    pack,
    parts,
    probe,
    profile,
    review,
    shapley,
    study,
    versus,
)
from counterlens.cli.parsing import Parser
from counterlens.core import Cancelled, InputError
from counterlens.core.files import clear_leftovers

COMMANDS = {
    "explain": explain,
    "shapley": shapley,
    "compare": compare,
    "study": study,
    "review": review,
    "versus": versus,
    "probe": probe,
    "parts": parts,
    "pack": pack,
    "inspect": inspect,
    "profile": profile,
    "networks": networks,
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label in any script must not end the run.
    clear_leftovers()
    try:
        if arguments and arguments[0] in COMMANDS:
            command = COMMANDS[arguments[0]]
            parser = Parser(prog=f"counterlens {arguments[0]}", description=command.__doc__)
            command.add_arguments(parser)
            status = command.execute(parser.parse_args(arguments[1:]))
            print(end="", flush=True)  # So that a closed pipe is noticed here.
            return status
        return _open_window(arguments)
    except InputError as error:
        print(f"counterlens: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return BAD_INPUT
    except (Cancelled, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it ends.
        return PIPE_CLOSED


def _open_window(arguments: list[str]) -> int:
    commands = "\n".join(f"  {name:10}{command.__doc__}" for name, command in COMMANDS.items())
    parser = Parser(
        prog="counterlens",
        usage="counterlens [FILE]\n       counterlens COMMAND ...",
        description="Shows why an ONNX image classifier decided as it did. With no command, opens the window.",
        epilog=f"commands (each has its own --help):\n{commands}",
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a file to open in the window")
    parser.add_argument("--version", action="version", version=f"Counterlens {version('counterlens')}")
    parser.add_argument("--self-test", action="store_true", help="check that this copy works, in its real window")
    options, rest = parser.parse_known_args(arguments)
    if rest:
        raise InputError(f"“{arguments[0]}” is not a command; the commands are {', '.join(COMMANDS)}.")
    if options.self_test:
        from counterlens.gui.shell.self_test import self_test

        return self_test()
    from counterlens.gui.shell.app import open_window  # Commands must work where Qt cannot load.

    return open_window(options.file)
