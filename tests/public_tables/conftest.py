import tarfile

import pytest


@pytest.fixture(scope="session")
def public_tables(shared, tmp_path_factory):
    """The folder of tables that Spark, Databricks and others wrote."""
    folder = tmp_path_factory.mktemp("public")
    with tarfile.open(shared / "data/tables.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "tables"
