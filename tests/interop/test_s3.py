"""Spark, through Hadoop's S3A, and Lochan take turns on tables in a bucket of MinIO's on loopback."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from interop.peers import PEERS, peer_python, start_peer
from s3.store import ACCESS_KEY, SECRET_KEY, start_store

CLIENT_JARS = [
    "software.amazon.awssdk:bundle:2.35.4",
    "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
]
PEER_OF = {"delta": ("spark", "spark"), "iceberg": ("iceberg", "spark-iceberg")}
MASKING = {
    "delta": "'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '2'",
    "iceberg": "'write.delete.mode' = 'merge-on-read'",
}
ROWS = "SELECT id, element_at(array('a b', 'c+d', '50%', 'é'), int(id % 4 + 1)) AS p, id * 2 AS n FROM range({}, {})"


def fetch_jar(artifact):
    jar = PEERS / "s3a" / ("-".join(artifact.split(":")[1:]) + ".jar")
    if not jar.exists():
        if not shutil.which("mvn"):
            pytest.skip("needs Maven, to fetch hadoop-aws")
        fetch = ["mvn", "--quiet", "--batch-mode", "dependency:copy", f"-Dartifact={artifact}"]
        subprocess.run([*fetch, f"-DoutputDirectory={jar.parent}"], check=True)
    return str(jar)


@contextmanager
def start_spark(table_format, bucket, folder):
    environment, peer = PEER_OF[table_format]
    [hadoop] = peer_python(environment).parents[1].glob("lib/*/site-packages/pyspark/jars/hadoop-client-api-*.jar")
    jars = map(fetch_jar, [f"org.apache.hadoop:hadoop-aws:{hadoop.stem.rpartition('-')[2]}", *CLIENT_JARS])
    hadoop_settings = {
        "endpoint": bucket.store.endpoint,
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": ACCESS_KEY,
        "secret.key": SECRET_KEY,
        "buffer.dir": folder,
    }
    settings = {f"spark.hadoop.fs.s3a.{key}": value for key, value in hadoop_settings.items()}
    if table_format == "iceberg":
        catalog = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "hadoop", ".cache-enabled": "false"}
        catalog[".warehouse"] = f"s3a://{bucket.name}/lake"
        settings |= {f"spark.sql.catalog.there{key}": value for key, value in catalog.items()}
    flags = " ".join(f"--conf {key}={value}" for key, value in settings.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_SUBMIT_ARGS", f"--driver-class-path {':'.join(jars)} {flags} pyspark-shell")
        with start_peer(environment, peer, folder) as call:
            yield lambda *statements: call("rows", *statements)


class Meeting:
    """The two engines, on one lake."""

    def __init__(self, table_format, bucket, spark):
        self.format = table_format
        self.bucket = bucket
        self.spark = spark

    def in_spark(self, name, *statements):
        """`{t}` stands for the table."""
        path = f"delta.`s3a://{self.bucket.name}/lake/default/{name}`"
        table = path if self.format == "delta" else f"there.default.{name}"
        return self.spark(*(statement.replace("{t}", table) for statement in statements))

    def in_lochan(self, name, *statements):
        return self.bucket.lake().rows("".join(statement.replace("{t}", name) + ";\n" for statement in statements))

    def create(self):
        return f"""CREATE TABLE {{t}} USING {self.format} PARTITIONED BY (p) TBLPROPERTIES ({MASKING[self.format]})
            AS {ROWS.format(0, 40)}"""


@pytest.fixture(scope="module", params=PEER_OF)
def meeting(request, tmp_path_factory):
    with start_store(tmp_path_factory.mktemp("minio")) as store:
        bucket = store.new_bucket()
        with start_spark(request.param, bucket, tmp_path_factory.mktemp("spark")) as spark:
            yield Meeting(request.param, bucket, spark)


def model(ids, updated=()):
    return [[str(i), ["a b", "c+d", "50%", "é"][i % 4], str(-1 if i in updated else i * 2)] for i in ids]


@pytest.mark.parametrize("maker", ["lochan", "spark"])
def test_each_reads_and_continues_the_others_table(meeting, maker):
    first, second = (meeting.in_lochan, meeting.in_spark)[:: 1 if maker == "lochan" else -1]
    name, query = f"of_{maker}", "SELECT id, p, n FROM {t} ORDER BY id"
    first(name, meeting.create(), "DELETE FROM {t} WHERE id < 3", f"INSERT INTO {{t}} {ROWS.format(40, 44)}")
    assert second(name, query) == model(range(3, 44))
    second(
        name,
        "DELETE FROM {t} WHERE id < 6",
        "UPDATE {t} SET n = -1 WHERE id = 9",
        f"INSERT INTO {{t}} {ROWS.format(44, 48)}",
    )
    assert first(name, query) == model(range(6, 48), updated=[9])

    no_check = "SET spark.databricks.delta.retentionDurationCheck.enabled = false"
    meeting.in_lochan(name, "OPTIMIZE {t}", no_check, "VACUUM {t} RETAIN 0 HOURS")
    assert meeting.in_spark(name, query) == model(range(6, 48), updated=[9])
    meeting.in_lochan(name, "DROP TABLE {t}")
    assert not meeting.bucket.keys(f"lake/default/{name}/")


def test_spark_follows_the_absolute_paths_of_a_shallow_clone(meeting):
    if meeting.format != "delta":
        pytest.skip("only Delta has clones")
    meeting.in_lochan("source", meeting.create(), "DELETE FROM {t} WHERE id < 3", "CREATE TABLE twin SHALLOW CLONE {t}")
    assert meeting.in_spark("twin", "SELECT id, p, n FROM {t} ORDER BY id") == model(range(3, 40))
