"""Public data sets, as their makers saved them."""

import csv
import json
import tarfile

import pytest

OLIST_ROWS = {
    "olist_orders_dataset": 99_441,
    "olist_customers_dataset": 99_441,
    "olist_order_items_dataset": 112_650,
    "olist_order_payments_dataset": 103_886,
    "olist_order_reviews_dataset": 99_159,
    "olist_products_dataset": 32_951,
    "olist_sellers_dataset": 3_095,
    "product_category_name_translation": 71,
}
EXPORTS = {
    "adventureworks_purchase_orders_noheader.tsv": ("--no-header", {"_c6": "timestamp", "_c8": "decimal(18,4)"}),
    "adventureworks_reseller_sales_utf16.csv": ("--encoding utf-16", {"OrderDate": "date", "OrderQuantity": "bigint"}),
    "adventureworks_sales_mixed_dates.csv": ("", {"OrderDate": "date", "StockDate": "date"}),
    "adventureworks_sales_quoted.csv": ("", {"OrderDate": "date", "UnitPrice": "decimal(18,4)"}),
    "adventureworks_targets_utf16.csv": ("--encoding utf-16", {"M01": "bigint"}),
    "online_retail_2010-12-01.csv": ("", {"InvoiceNo": "string", "InvoiceDate": "timestamp", "Quantity": "bigint"}),
    "sales_currency_percent.csv": ("", {"2016": "decimal(18,2)", "2017": "decimal(18,2)", "Jan Units": "string"}),
    "superstore_comma.csv": ("--encoding windows-1252", {"Order Date": "date", "Sales": "decimal(18,4)"}),
}


@pytest.fixture(scope="module")
def data(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ["olist", "csv"]:
        with tarfile.open(shared / f"data/{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize(("name", "rows"), OLIST_ROWS.items())
def test_olist(ingest, data, name, rows):
    assert ingest.load(next(data.rglob(f"{name}.csv"))) == (rows, 0)


def test_orders(ingest, shared):
    assert ingest.load(shared / "data/orders.csv") == (201, 1)


@pytest.mark.parametrize("name", EXPORTS)
def test_sales_exports(ingest, data, name):
    flags, types = EXPORTS[name]
    path = next(data.rglob(name))
    with next(data.rglob("real.tsv")).open() as index:
        (facts,) = (row for row in csv.DictReader(index, delimiter="\t") if row["file"].endswith(name))
    if flags:
        assert flags in ingest.refusal(path)
    records = int(facts["records_incl_header"]) - (flags != "--no-header")
    assert ingest.load(path, *flags.split()) == (records, 0)
    assert types.items() <= ingest.table()[0].items()


def test_csv_spectrum(lake, data):
    answers = sorted(next(data.rglob("csv-spectrum")).rglob("*.json"))
    assert answers
    for answer in answers:
        expected = json.loads(answer.read_text())
        if not isinstance(expected, list):
            continue
        path = next(answer.parent.parent.rglob(f"{answer.stem}.csv"))
        if answer.stem.endswith("_crlf"):  # some copies of the set have lost their carriage returns
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        rows = lake.rows(f"SELECT * FROM read_files('{path}', inferColumnTypes => false);")
        assert rows == [[value or None for value in row.values()] for row in expected], answer.stem
