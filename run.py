"""Installs Stancelab in `.venv` if need be, and runs it with the given arguments.

`--install` only installs, and `--install-dev` adds the tools for testing. This file must run on any Python
from 3.6, with nothing but the standard library, so that it can say what is wrong with one that will not do.
"""

import hashlib
import importlib.util
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = sys.platform == "win32"
SCRIPTS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = SCRIPTS / ("python.exe" if WINDOWS else "python")
# It is there from the making of an environment to the end of its first install.
UNFINISHED = VENV / "unfinished"
# Those for which every dependency has a wheel, the preferred one first.
VERSIONS = ("3.13", "3.12", "3.11")
OLDEST_SQLITE = (3, 35)
# It marks the answer, as a Python may print something of its own when it starts.
ANSWER = "Fault:"
TORCH_INDEXES = "https://download.pytorch.org/whl"


def machine_fault() -> str:
    """Why no Python on this machine will do, or nothing."""
    if sys.platform == "darwin":
        # By the kernel, as an Intel build of Python would report neither the chip nor macOS truly.
        if "ARM64" not in platform.version() or numbers(platform.release()) < (23,):
            return "PyTorch needs a Mac with Apple silicon and macOS 14 or later"
    elif sys.platform == "linux":
        library, version = platform.libc_ver()
        # Before 3.8, Python reports the glibc that it was built for.
        if sys.version_info[:2] > (3, 7) and (library != "glibc" or numbers(version) < (2, 28)):
            return "PyTorch needs a Linux with glibc 2.28 or later"
        if platform.machine() == "aarch64" and not shutil.which("c++"):
            return "on Arm, pycld2 has to be compiled. Install a C++ compiler and Python's headers"
    return ""


def python_fault() -> str:
    """Why the running Python will not do, or nothing."""
    if ".".join(platform.python_version_tuple()[:2]) not in VERSIONS:
        return f"is version {platform.python_version()}"
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "is not the standard build"
    if (WINDOWS and sysconfig.get_platform() != "win-amd64") or sys.maxsize < 2**32:
        return "is not a build for x86-64"
    if sys.platform == "darwin" and platform.machine() != "arm64":
        return "is a build for Intel"
    if not (importlib.util.find_spec("ensurepip") or sys.prefix != sys.base_prefix):
        return "lacks the venv module, which Debian and Ubuntu have in the package python3-venv"
    try:
        import sqlite3
    except ImportError:
        return "was built without SQLite"
    return f"has SQLite {sqlite3.sqlite_version}" if sqlite3.sqlite_version_info < OLDEST_SQLITE else ""


def numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def fault_of(python: "list[str]") -> str:
    try:
        asking = [*python, str(ROOT / "run.py"), "--python-fault"]
        said = subprocess.check_output(asking, stderr=subprocess.DEVNULL).decode(errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return "does not run"
    return said.rpartition(ANSWER)[2].strip()


def choose_python() -> "list[str]":
    """The one that was asked for if it will do, and otherwise another that is installed."""
    fault = python_fault()
    if not fault:
        return [sys._base_executable]  # type: ignore[attr-defined]  # not that of the .venv to be replaced
    for version in VERSIONS:
        os.environ["PYENV_VERSION"] = version  # or pyenv would offer only the one in .python-version
        # Windows' launcher knows python.org's installs. uv's have the same names as elsewhere.
        for other in [["py", f"-{version}"]] * WINDOWS + [[f"python{version}"]]:
            if not fault_of(other):
                say(f"{sys.executable} {fault}, so Stancelab is installed with {' '.join(other)}.")
                return other
    sys.exit(
        f"Stancelab needs Python {VERSIONS[-1]} to {VERSIONS[0]} with SQLite {OLDEST_SQLITE[0]}."
        f"{OLDEST_SQLITE[1]} or later, but {sys.executable} {fault}. Install another, as docs/install.md "
        "describes, and run this again."
    )


def torch_index() -> str:
    """PyPI's build has CUDA on Linux, where it is wasted without an NVIDIA card, and has none on Windows."""
    build = {("linux", False): "cpu", ("win32", True): "cu130"}.get(
        (sys.platform, bool(shutil.which("nvidia-smi")))
    )
    return os.environ.get("STANCELAB_TORCH_INDEX", f"{TORCH_INDEXES}/{build}" if build else "")


def install(dev: bool) -> None:
    stamp = VENV / ("installed-dev" if dev else "installed")
    declared = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    wanted = b"\n".join([os.fsencode(ROOT), hashlib.sha256(declared).hexdigest().encode()])
    if read(stamp) == wanted and not fault_of([str(PYTHON)]):
        return
    if machine_fault():
        sys.exit(f"Stancelab cannot be installed here: {machine_fault()}.")
    # An environment's scripts name its path, so one that has been moved is broken too.
    moved = read(VENV / "installed").split(b"\n")[0] not in (b"", os.fsencode(ROOT))
    afresh = moved or UNFINISHED.exists() or fault_of([str(PYTHON)])
    if afresh and VENV.is_symlink():
        sys.exit(f"{VENV} is a link to an environment that will not do. Remove the link, and run this again.")
    python = choose_python() if afresh else []
    if afresh and VENV.exists():
        say(f"{VENV} is unfinished, has been moved, or has a Python that will not do. It is made anew.")
    try:
        if afresh:
            shutil.rmtree(VENV, ignore_errors=True)
            VENV.mkdir(exist_ok=True)
            UNFINISHED.touch()
            subprocess.check_call([*python, "-m", "venv", str(VENV)])
        install_packages(dev)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        if afresh:
            shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("The install did not finish. Put right any error above, and run this again.")
    for path in {stamp, VENV / "installed"}:
        path.write_bytes(wanted)
    if afresh:
        UNFINISHED.unlink()


def install_packages(dev: bool) -> None:
    def python(*arguments: str) -> None:
        # Standard output is the command's own, and may be on its way to a file.
        subprocess.check_call([str(PYTHON), "-m", *arguments], cwd=ROOT, stdout=sys.stderr)

    if not list(SCRIPTS.glob("pip*")):  # uv makes environments without it
        python("ensurepip")
    if torch_index():
        [torch] = re.findall(r"^torch==\S+", (ROOT / "requirements.txt").read_text("utf-8"), re.MULTILINE)
        say(f"PyTorch comes from {torch_index()}, or from PyPI if that cannot be reached.")
        # pip prefers a named build, such as 2.13.0+cpu. Alone, so that nothing else comes from that index.
        python("pip", "install", "--no-deps", "--retries", "1", "--extra-index-url", torch_index(), torch)
    python("pip", "install", "-r", "requirements.txt")
    if dev:
        python("pip", "install", "-e", ".[dev]")


def read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def main(arguments: "list[str]") -> None:
    if arguments == ["--python-fault"]:
        print(ANSWER, python_fault())
        return
    with (ROOT / "run.py").open("rb") as this:
        if not WINDOWS:
            import fcntl

            # A second install waits, or it would take the first for a broken one. Some shares have no locks.
            with suppress(OSError):
                fcntl.flock(this, fcntl.LOCK_EX)
        install(dev=arguments == ["--install-dev"])
    if arguments in (["--install"], ["--install-dev"]):
        return
    command = [str(SCRIPTS / "stancelab"), *arguments]
    if WINDOWS:  # which has no exec. Ctrl-C is for Stancelab to handle.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
