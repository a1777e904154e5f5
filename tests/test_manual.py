"""Runs the manual's examples, page by page, in a folder that holds what the page takes for granted."""

import re

import pytest
from harness import ROOT
from manual import RUNNABLE, examples, run_example, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# By how they start.
TESTED_ELSEWHERE = {
    "make demo": ".ci/run",
    "cmake -S": "tests/install/try_install.py",
    "$ lochan ui": "tests/ui",
    "lochan --lake s3://": "tests/s3/test_loading.py",
    "SPARK_REMOTE=": "tests/pipeline/test_python.py",
}

GIVEN = {
    "README.md": f"mkdir -p build/bin; ln -s $LOCHAN build/bin; cp -r '{ROOT}/examples' .",
    "files.md": """
        mkdir -p landing/2026-01 landing/orders landing/books
        echo '{"id": 1}' > landing/2026-01/a.json
        printf 'id,qty\\n1,2\\n' | tee landing/orders/a.csv > orders.csv
        echo '<books><book><title>One</title></book></books>' > landing/books/a.xml""",
    "ingest.md": f"cp -r '{ROOT}/examples' .",
    "ledger.md": f"cp -r '{ROOT}/examples' .",
    "sql.md": "mkdir landing; printf 'id,qty\\n1,2\\n' > landing/a.csv",
    "sql-syntax.md": "lochan sql -e 'CREATE TABLE orders (placed DATE)'",
    "tables.md": """
        lochan sql -e "CREATE TABLE orders (id INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')"
        touch -d 2026-01-01 lake/default/orders/_delta_log/*.json
        for id in 1 2 3 4 5 6 7; do lochan sql -e "INSERT INTO orders VALUES ($id)"; done""",
    "ui.md": """
        lochan sql -e "CREATE TABLE prices AS SELECT * FROM VALUES (1, 3.00), (2, 4.50) AS t(id, price);
            ALTER TABLE prices ADD COLUMN note STRING; UPDATE prices SET price = 4.75 WHERE id = 2;
            INSERT INTO prices VALUES (3, 1.20, 'new')" """,
}


def runnable(page):
    found = examples(page)
    return [(kind, text) for kind, text in found if kind in RUNNABLE and not text.startswith(tuple(TESTED_ELSEWHERE))]


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, lake, tmp_path):
    shell(GIVEN.get(page.name, ""), lake, tmp_path)
    for language, text in runnable(page):
        run_example(language, text, lake, tmp_path)


def test_the_example_spec_and_python_file_make_a_pipeline(lake, tmp_path):
    blocks = dict(examples(ROOT / "docs/pipeline-syntax.md"))
    (tmp_path / "spark-pipeline.yml").write_text(blocks["yaml"])
    for path, text in {
        "transformations/sales.py": blocks["python"],
        "landing/a.json": '{"order_id": 1, "day": "2026-01-31", "amount": 2.5}\n{"amount": 1}\n',
    }.items():
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(text)
    shell("lochan run", lake, tmp_path)
    assert lake.rows("SELECT * FROM sales.daily_sales") == [["2026-01-31", "2.50"]]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
