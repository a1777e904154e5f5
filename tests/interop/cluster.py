"""A Spark standalone master, two workers and a Spark Connect server, all on loopback and with little memory."""

import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager

from interop.peers import peer_python

LOOPBACK = "127.0.0.1"
# Short jobs end before the optimizing compiler pays off.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
START_SECONDS = 600


@contextmanager
def started(command, log, environment):
    """Gives a function that waits for a line of the program's log. What the program starts ends with it."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, cwd=log.parent, start_new_session=True
        )

    def wait_for(pattern):
        deadline = time.monotonic() + START_SECONDS
        while not (found := re.search(pattern, log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.5)
        return found

    try:
        yield wait_for
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def start_cluster(folder):
    """Gives the Connect server's address. Each worker keeps its executors' logs in `folder`/workerN."""
    home = next(peer_python("spark").parent.parent.glob("lib/*/site-packages/pyspark"))
    environment = {
        **os.environ,
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_MEMORY": "128m",
        "SPARK_DAEMON_JAVA_OPTS": f"{JAVA_OPTIONS} -Dspark.master.rest.enabled=false",
        # Not that of the tests, so that a run must send its own.
        "TZ": "Asia/Tokyo",
    }
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": 0,
        "spark.driver.host": LOOPBACK,
        "spark.driver.extraJavaOptions": JAVA_OPTIONS,
        "spark.executor.memory": "700m",
        "spark.executor.extraJavaOptions": JAVA_OPTIONS,
        "spark.locality.wait": 0,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.sql.shuffle.partitions": 2,
        "spark.task.maxFailures": 1,
        "spark.ui.enabled": "false",
    }
    with ExitStack() as stack:

        def start(name, *command):
            return stack.enter_context(started(list(map(str, command)), folder / f"{name}.log", environment))

        daemon = [home / "bin/spark-class"]
        ports = ["--host", LOOPBACK, "--port", 0, "--webui-port", 0]
        master = start("master", *daemon, "org.apache.spark.deploy.master.Master", *ports)
        url = master(r"Starting Spark master at (spark://\S+)")[1]
        for name in "worker1", "worker2":
            sizes = ["--cores", 1, "--memory", "700m", "--work-dir", folder / name]
            start(name, *daemon, "org.apache.spark.deploy.worker.Worker", *ports, *sizes, url)
        master(r"(?s)(Registering worker.*){2}")
        # Spark counts its Connect server among the daemons.
        environment["SPARK_DAEMON_MEMORY"] = "1g"
        options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
        server = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
        connect = start("connect", home / "bin/spark-submit", *server, "--master", url, *options)
        yield f"sc://{LOOPBACK}:" + connect(r"Spark Connect server started at: \S*:(\d+)")[1]
