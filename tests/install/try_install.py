"""Installs Lochan into a new virtual environment outside the checkout, and uses it as a newcomer would.

Needs only Python's standard library. Every library that the programs load must be the environment's own or glibc's.
"""

import argparse
import http.server
import os
import re
import shutil
import subprocess
import tempfile
import threading
import urllib.request
import venv
from contextlib import contextmanager, nullcontext
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lochan"
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|nss_\w+))\.so.*")
# AWS's library opens this one if the system has it, and does without it otherwise.
OPTIONAL = "libnuma.so.1"

SESSION = """
import sys, lochan
spark = lochan.session("other-lake")
import delta
from pyspark.sql import SparkSession, functions as F

delta.configure_spark_with_delta_pip(SparkSession.builder)
spark.range(3).select(F.udf(lambda n: n * 2, "long")("id").alias("n")).write.saveAsTable("t")
delta.DeltaTable.forName(spark, "t").delete("n = 2")
print(sorted(row.n for row in spark.table("t").collect()), lochan.__file__.startswith(sys.prefix))
"""


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.prefix = folder / "environment"
        venv.create(self.prefix, with_pip=True, symlinks=True)
        shutil.copytree(ROOT / "examples", folder / "examples")
        self.environment = {
            "PATH": f"{self.prefix}/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "TZ": "UTC",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": "http://127.0.0.1:0",
            "AWS_ACCESS_KEY_ID": "no-access-key",
            "AWS_SECRET_ACCESS_KEY": "no-secret-key",
        }
        # Each process notes the libraries that it loads.
        self.watched = {**self.environment, "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(folder / "loaded")}

    def install(self, requirement):
        pip = [self.prefix / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, requirement], check=True, cwd=self.folder)

    def run(self, *command, status=0):
        done = subprocess.run(command, env=self.watched, cwd=self.folder, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stdout + done.stderr

    def loaded_libraries(self):
        """Those of Lochan's programs, not of Python or the shell."""
        loaded = set()
        for log in self.folder.glob("loaded.*"):
            # A process that runs another program goes on in the same file.
            pattern = r"(.*?)initialize program: (\S+)"
            text = log.read_text(errors="replace")
            starts = list(re.finditer(pattern, text, re.S))
            for start in starts:
                if Path(start[2]).name.startswith(("lochan", "takings")):
                    later = text[start.end() :] if start is starts[-1] else ""
                    loaded |= set(map(Path, re.findall(r"calling init: (\S+)", start[1] + later)))
        return loaded


@contextmanager
def cache_moved_away():
    away = CACHE.rename(CACHE.with_name("lochan-moved-away"))
    try:
        yield
    finally:
        away.rename(CACHE)


def build_example(here):
    tools = Path(os.environ["LOCHAN_TOOLS"]) / "bin"
    options = [f"-DCMAKE_PREFIX_PATH={here.prefix}", f"-DCMAKE_CXX_COMPILER={tools}/x86_64-conda-linux-gnu-g++"]
    # This compiler would otherwise lead the program to its own libraries first.
    options += [f"-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath,{here.prefix}/lib/lochan", f"-DCMAKE_MAKE_PROGRAM={tools}/ninja"]
    for step in (["-S", "examples/cpp", "-B", "built", "-G", "Ninja", *options], ["--build", "built"]):
        subprocess.run([tools / "cmake", *step], check=True, cwd=here.folder, stdout=subprocess.DEVNULL)


def try_demo(here):
    assert re.fullmatch(r"lochan \d+\.\d+\.\d+\n", here.run("lochan", "--version"))
    assert "quarantined" in here.run("sh", "examples/demo/run.sh", here.prefix / "bin/lochan", "lake")


def try_library(here):
    assert here.run("built/takings", "shops") == "Harbour: 375\nMill's End: 90\n"


def try_web_page(here):
    command = ["lochan", "ui", "--port", "0"]
    with subprocess.Popen(command, env=here.watched, cwd=here.folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
            address = server.stdout.readline().strip()
            assert b"app.js" in browser.open(address).read()
        finally:
            server.terminate()


def try_network_libraries(here):
    """The module for S3, and libcurl for a REST catalog, are loaded only when they are needed."""

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

        def log_message(self, *_arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        options = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "rest", ".uri": address}
        catalog = "".join(f"SET spark.sql.catalog.r{key} = {value};" for key, value in options.items())
        for script in (
            f"SET fs.s3a.endpoint = {address}; LIST 's3://bucket'",
            f"{catalog} USE r.s",
        ):
            assert "403" in here.run("lochan", "sql", "-e", script, status=1)
        server.shutdown()


def try_pyspark(here):
    wanted = (ROOT / "examples/pyspark/bike_trips.out").read_text()
    assert here.run("lochan", "--lake", "trips", "submit", "examples/pyspark/bike_trips.py") == wanted
    assert here.run("python", "-c", SESSION) == "[0, 4] True\n"
    search_path = here.run("lochan", "submit", "-m", "site")
    assert str(here.prefix) in search_path and str(ROOT) not in search_path


def check_contents(here):
    loaded = here.loaded_libraries()
    assert {"libduckdb.so", "liblochan-s3.so", "libcurl.so.4", "liblochan.so"} <= {path.name for path in loaded}
    foreign = [path for path in loaded if not path.is_relative_to(here.prefix) and not GLIBC.fullmatch(path.name)]
    assert {path.name for path in foreign} <= {OPTIONAL}, foreign
    (licences,) = here.prefix.glob("lib/python*/site-packages/lochan-*.dist-info/licenses")
    index = (licences / "INDEX.txt").read_text().split()
    bundled = [path.name for path in (here.prefix / "lib/lochan").iterdir() if not path.name.startswith("liblochan")]
    assert set(bundled) <= set(index)
    assert (here.prefix / "share/lochan/zoneinfo/Europe/Paris").read_bytes().startswith(b"TZif")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a wheel's path, or an address such as git+file://localhost/path/to/checkout")
    parser.add_argument("--move-cache", action="store_true", help="rename the build cache while Lochan runs")
    arguments = parser.parse_args()
    source = arguments.source if "://" in arguments.source else Path(arguments.source).absolute().as_uri()
    with tempfile.TemporaryDirectory() as folder:
        here = Installation(Path(folder).resolve())
        here.install(f"lochan[spark] @ {source}")
        build_example(here)
        with cache_moved_away() if arguments.move_cache else nullcontext():
            for step in (try_demo, try_library, try_web_page, try_network_libraries, try_pyspark, check_contents):
                step(here)
                print(f"{step.__name__}: passed", flush=True)


if __name__ == "__main__":
    main()
