"""`xlbayes examples`"""

from importlib.metadata import files
from pathlib import Path

import click

from xlbayes_workbooks.files import write_atomically


@click.command("examples")
def command() -> None:
    """Put the manual's made-up data in a folder called examples.

    A file that is there already is left as it is.
    """
    folder = Path("examples")
    folder.mkdir(exist_ok=True)
    # With PYTHONPYCACHEPREFIX, pip compiles the scripts into another folder of the same name.
    shipped = (file for file in files("xlbayes") or () if file.suffix != ".pyc")
    for installed in sorted(file for file in shipped if file.parent.name == folder.name):
        path = folder / installed.name
        if not path.exists():
            write_atomically(path, installed.read_binary())
        click.echo(path.as_posix())
