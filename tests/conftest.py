import pytest
from harness import SHARED, Lake

pytest.register_assert_rewrite("answers", "remote.twins")


@pytest.fixture
def lake(tmp_path):
    """Runs the `lochan` program on an empty lake."""
    return Lake(tmp_path / "lake")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and recorded cases that may stand beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the folder ../shared")
    return SHARED
