"""A real LibreOffice with the extension installed, in a profile that is thrown away afterwards."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

from support.tools import missing, require
from xlbayes_addin.libreoffice.extension import build_oxt
from xlbayes_udfs.cells import CellError

# As on a desktop, whatever Python is first on the tests' own PATH.
DESKTOP = {**os.environ, "PATH": os.pathsep.join([os.defpath, os.environ["PATH"]])}


class Calc:
    """Has the methods of calc_driver.Calc, with errors as CellError."""

    def __init__(self, office, driver, profile):
        self.office = office
        self.profile = profile
        self._driver = driver

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([method, arguments], default=str), file=self._driver.stdin, flush=True)
            reply = json.loads(self._driver.stdout.readline(), object_hook=_cell_error)
            assert "failure" not in reply, reply["failure"]
            return reply["result"]

        return call

    def value(self, place):
        [[value]] = self.read(place)
        return value

    def processes(self):
        """The /proc folder of the office and of everything that it started."""
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(int(folder.name)) == self.office.pid:
                    yield folder


def _cell_error(item):
    return CellError(item["error"]) if list(item) == ["error"] else item


def python_with_uno():
    program = Path(require("soffice")).resolve().parent
    for python in (program / "python", Path("/usr/bin/python3")):
        if (
            python.exists()
            and subprocess.run([python, "-c", "import uno"], capture_output=True).returncode == 0
        ):
            return python
    return missing("LibreOffice's Python support (python3-uno) is not installed")


def install_extension(folder, content=None):
    """Into a new profile in that folder. Gives the option that makes LibreOffice use it."""
    import pwd  # which Windows lacks, where these tests skip

    extension = folder / "xlbayes.oxt"
    extension.write_bytes(content or build_oxt())
    # For root, unopkg installs only for all users. A test must not, so it installs as an ordinary one.
    user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    os.chown(folder, user.pw_uid, user.pw_gid)
    subprocess.run(
        [require("unopkg"), "add", str(extension), _profile_in(folder)],
        user=user.pw_uid,
        group=user.pw_gid,
        cwd=folder,
        env={"HOME": str(folder), "PATH": os.defpath},
        check=True,
    )
    return _profile_in(folder)


def _profile_in(folder):
    return f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"


@contextlib.contextmanager
def running_calc(*, with_extension=True):
    python = python_with_uno()
    pipe = f"xlbayes-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as folder:
        profile = install_extension(Path(folder)) if with_extension else _profile_in(folder)
        listen = f"--accept=pipe,name={pipe};urp;"
        start = [require("soffice"), profile, "--headless", "--norestore", listen, "private:factory/scalc"]
        drive = [python, Path(__file__).with_name("calc_driver.py"), pipe]
        with (
            subprocess.Popen(
                start,
                env=DESKTOP,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as office,
            subprocess.Popen(drive, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver,
        ):
            try:
                calc = Calc(office, driver, Path(folder, "profile"))
                calc.open()  # which waits until the office is ready
                yield calc
                calc.open()  # which unlocks the last file
            finally:
                os.killpg(office.pid, signal.SIGKILL)
                driver.kill()


def edits(book):
    """For each numeric input of a template, a nearby value that it accepts as well."""
    numbers = {name: each.value for name, each in book.inputs.items() if type(each.value) in (int, float)}
    return {
        name: value * 0.99 if type(value) is float else float(value - 1 if value > 2 else value + 1)
        for name, value in numbers.items()
    }
