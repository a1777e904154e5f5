"""`lochan submit`: runs a PySpark program against a server of its own."""

import gc
import importlib.util
import os
import runpy
import sys
import traceback
from pathlib import Path

from lochan import notebook_format, server

USAGE = "usage: lochan submit SCRIPT.py|NOTEBOOK|FOLDER|-m MODULE [ARG...]"
WRONG_USAGE = 2


def prepare_client() -> None:
    running = server.shared()  # starts while PySpark is imported
    # Importing makes many objects and no garbage, so the collector would only slow it, and later the exit.
    gc.disable()
    from lochan import client

    client.adapt(running)
    gc.freeze()
    gc.enable()


def run_module(name: str, arguments: list[str]) -> None:
    sys.argv = [name, *(["-p", "lochan.pytest_plugin"] if name == "pytest" else []), *arguments]
    runpy.run_module(name, run_name="__main__", alter_sys=True)


def run_path(path: Path, arguments: list[str]) -> None:
    sys.argv = [str(path), *arguments]
    sys.path[0] = os.path.abspath(path if path.is_dir() else path.parent)
    if notebooks := notebook_format.notebooks_in(path):
        from lochan import notebook

        notebook.run_all(notebooks, arguments)
    else:
        runpy.run_path(str(path), run_name="__main__")


def print_users_traceback(error: BaseException) -> None:
    """Without the frames of this package, of PySpark and of the code that starts the program."""
    packages = [importlib.util.find_spec(name) for name in ("lochan", "pyspark", "delta")]
    folders = [f"{Path(package.origin).parent}/" for package in packages if package and package.origin]
    hidden = (*folders, runpy.__file__, "<frozen runpy>")
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(hidden)]
    sys.stdout.flush()
    sys.stderr.writelines(report.format())


def usage_problem(arguments: list[str]) -> str | None:
    if not arguments or arguments == ["-m"]:
        return USAGE
    path = Path(arguments[0])
    if arguments[0] != "-m" and not path.exists():
        return f"There is no file or folder {path}.\n{USAGE}"
    if path.is_dir() and not notebook_format.notebooks_in(path) and not (path / "__main__.py").exists():
        return f"{path} holds no notebooks. Name a script in it."
    if importlib.util.find_spec("pyspark") is None:
        return f"{sys.executable} has no PySpark. Install lochan[spark] for it, or set LOCHAN_PYTHON to another."
    return None


def main(arguments: list[str]) -> int:
    if problem := usage_problem(arguments):
        print(problem, file=sys.stderr)
        return WRONG_USAGE
    try:
        prepare_client()
        if arguments[0] == "-m":
            run_module(arguments[1], arguments[2:])
        else:
            run_path(Path(arguments[0]), arguments[1:])
    except Exception as error:
        print_users_traceback(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
