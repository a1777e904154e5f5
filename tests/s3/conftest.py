import pytest
from s3.proxy import start_proxy
from s3.store import start_store


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with start_store(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture
def bucket(store):
    return store.new_bucket()


@pytest.fixture
def lake(bucket):
    return bucket.lake()


@pytest.fixture
def proxy(store):
    with start_proxy(store) as started:
        yield started


@pytest.fixture
def proxied(bucket, proxy):
    """The same lake as `lake`, through the proxy."""
    return bucket.lake(proxy.endpoint)
