"""What the tests of the runner share."""

ORDERS = """
    CREATE STREAMING TABLE bronze AS
    SELECT * FROM STREAM read_files('landing', schema => 'id INT, shop STRING, amount INT');

    CREATE STREAMING TABLE silver (CONSTRAINT positive EXPECT (amount > 0) ON VIOLATION QUARANTINE) AS
    SELECT * FROM STREAM(bronze);

    CREATE MATERIALIZED VIEW gold AS SELECT shop, sum(amount) AS total FROM silver GROUP BY shop;
"""


def land(folder, name, *records):
    folder.write(f"landing/{name}.csv", "\n".join(["id,shop,amount", *records]) + "\n")


def orders(folder):
    """Three tables, and a file that has not been loaded yet."""
    folder.write("code/orders.sql", ORDERS)
    land(folder, "1", "1,a,10", "2,b,20", "3,a,-1", "four,a,4")
    return folder


def table_files(lake):
    """Every file of the tables in the schema `default`."""
    return sorted(file for file in (lake.path / "default").rglob("*") if file.is_file())


def states(tables):
    return {name: table["state"] for name, table in tables.items()}


def warnings(folder, kind):
    return [warning["message"] for warning in folder.report["warnings"] if warning["kind"] == kind]


def figures(table):
    """The figures of a table's last ledger that are not 0, as (cause, rows)."""
    (flow,) = table["update"]["flows"]
    assert flow["ledger"]["balanced"]
    steps = flow["ledger"]["steps"]
    return [(figure["cause"], figure["rows"]) for step in steps for figure in step["figures"] if figure["rows"]]
