"""Signing in to a REST catalog, and commits that it does not confirm, against a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest


class Catalog(BaseHTTPRequestHandler):
    """Has the table `db.t`, takes only the token "fresh", and answers each commit with the server's `commit_status`."""

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        if self.headers["Authorization"] != "Bearer fresh":
            return self.answer(401, {"error": {"message": "Who are you?"}})
        bodies = {
            "/v1/config": {"overrides": {"prefix": "p"}},
            "/v1/p/namespaces/db/tables/t": {"metadata": self.server.metadata},
        }
        return self.answer(200 if self.path in bodies else 404, bodies.get(self.path, {}))

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path != "/v1/oauth/tokens":
            return self.answer(self.server.commit_status, {})
        is_known = (form["client_id"], form["client_secret"]) == (["me"], ["a&b"])
        return self.answer(200 if is_known else 401, {"access_token": "fresh"} if is_known else {})


@pytest.fixture
def server(lake):
    lake.rows("CREATE TABLE t USING iceberg AS SELECT 7 AS n;")
    with HTTPServer(("127.0.0.1", 0), Catalog) as stand_in:
        stand_in.metadata = json.loads((lake.path / "default/t/metadata/v1.metadata.json").read_text())
        threading.Thread(target=stand_in.serve_forever, args=(0.01,)).start()
        yield stand_in
        stand_in.shutdown()


def ask(lake, server, statement, **options):
    options |= {"type": "rest", "uri": f"http://127.0.0.1:{server.server_port}"}
    settings = "".join(f"SET spark.sql.catalog.r.{key} = {value};" for key, value in options.items())
    return lake.answers(f"SET spark.sql.catalog.r = org.apache.iceberg.spark.SparkCatalog; {settings} {statement};")[-1]


@pytest.mark.parametrize(
    "options", [{"token": "fresh"}, {"credential": "me:a&b"}, {"token": "stale", "credential": "me:a&b"}]
)
def test_signing_in(lake, server, options):
    assert ask(lake, server, "SELECT * FROM r.db.t", **options)["rows"] == [["7"]]


@pytest.mark.parametrize("options", [{}, {"token": "stale"}, {"credential": "me:wrong"}])
def test_strangers_are_told_why(lake, server, options):
    error = ask(lake, server, "SELECT * FROM r.db.t", **options)["error"]
    assert error["class"] == "ICEBERG_REST_ERROR"
    assert "401" in error["message"]


@pytest.mark.parametrize(
    ("status", "error_class", "files"), [(403, "ICEBERG_REST_ERROR", 3), (504, "COMMIT_STATE_UNKNOWN", 6)]
)
def test_files_stay_unless_the_commit_surely_failed(lake, server, status, error_class, files):
    server.commit_status = status
    assert ask(lake, server, "INSERT INTO r.db.t VALUES (8)", token="fresh")["error"]["class"] == error_class
    assert sum(path.suffix in (".parquet", ".avro") for path in lake.path.rglob("*")) == files
