"""The `xlbayes` command.

Each module here whose name has no leading underscore is the command of that name, and holds it as
`command`. Only the one that is asked for is imported.
"""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from xlbayes_addin.cli._process import whole_process
from xlbayes_engine.errors import WorkbookError
from xlbayes_workbooks.errors import InputError
from xlbayes_workbooks.stack import with_room


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def __call__(self, *arguments: Any, **options: Any) -> None:
        """The command as a whole process. `main` is the same within another program."""
        with whole_process():
            with_room(lambda: self.main(*arguments, **options))

    def main(self, *arguments: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # A pipe on Windows has the code page otherwise, which cannot take every label.
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Or click would take the * in a formula for a pattern of file names, and %x% for a variable.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (InputError, WorkbookError, OSError) as error:
            raise _Refusal(str(error)) from error
        except MemoryError as error:
            raise _Refusal("There is not enough memory for this job.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xlbayes", message="xlbayes %(version)s")
def main() -> None:
    """Bayesian inference as spreadsheet formulas."""
