"""Tables in a REST catalog, against Iceberg's own test server on loopback."""

import shutil
import subprocess
from pathlib import Path

import pytest
from interop.peers import PEERS

SERVER = Path(__file__).with_name("rest_server")


def server_jars():
    jars = PEERS / "iceberg-rest"
    if not (jars / "installed").exists():
        if not shutil.which("mvn"):
            pytest.skip("needs Maven, to fetch the server")
        fetch = ["mvn", "--quiet", "--batch-mode", "dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
        subprocess.run(fetch, cwd=SERVER, check=True)
        (jars / "installed").touch()
    return jars


@pytest.fixture(scope="module")
def rest_catalog(tmp_path_factory):
    """The statements that make it the catalog `rest`."""
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{server_jars()}/*"]
    command = [*java, SERVER / "RestServer.java", tmp_path_factory.mktemp("rest")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the server did not start"
            yield f"""SET spark.sql.catalog.rest = org.apache.iceberg.spark.SparkCatalog;
                SET spark.sql.catalog.rest.type = rest; SET spark.sql.catalog.rest.uri = {address};
                SET spark.sql.catalog.rest.credential = lochan:made-up;"""
        finally:
            server.kill()


@pytest.mark.parametrize("version", [2, 3])
def test_a_tables_life(lake, rest_catalog, version):
    def rows(script):
        return lake.rows(f"{rest_catalog} CREATE SCHEMA IF NOT EXISTS rest.v{version}; USE rest.v{version}; {script};")

    assert rows(f"""CREATE TABLE t PARTITIONED BY (bucket(2, id))
        TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read')
        AS SELECT id FROM range(6);
        DELETE FROM t WHERE id < 3; ALTER TABLE t CREATE TAG half; ALTER TABLE t ADD COLUMN s STRING;
        ALTER TABLE t ADD PARTITION FIELD s; ALTER TABLE t WRITE ORDERED BY id DESC; UPDATE t SET s = 'x' WHERE id = 4;
        CALL system.expire_snapshots('t', TIMESTAMP '2200-01-01'); ALTER TABLE t RENAME TO u;
        SELECT * FROM u ORDER BY id""") == [["3", None], ["4", "x"], ["5", None]]
    assert rows("CREATE OR REPLACE TABLE u AS SELECT 'new' AS word; SELECT * FROM u") == [["new"]]
    assert rows("SELECT count(*) FROM u VERSION AS OF 'half'") == [["3"]]
    assert [row[1] for row in rows("SHOW TABLES")] == ["u"]
    assert rows("DROP TABLE u; SHOW TABLES") == []
