import pytest
from interop.peers import start_peer


@pytest.fixture(scope="session")
def spark_peer(tmp_path_factory):
    with start_peer("spark", "spark", tmp_path_factory.mktemp("spark")) as call:
        yield call


@pytest.fixture(scope="session")
def spark(spark_peer):
    return lambda *statements: spark_peer("rows", *statements)


@pytest.fixture(scope="session")
def delta_rs(tmp_path_factory):
    with start_peer("native", "delta-rs", tmp_path_factory.mktemp("delta-rs")) as call:
        yield call


@pytest.fixture
def lochan(lake):
    return lambda *statements: lake.rows(";\n".join(statements) + ";")
