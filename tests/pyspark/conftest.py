import os
import time

from harness import LOCHAN
from lochan.pytest_plugin import spark  # noqa: F401

os.environ["LOCHAN_SERVER"] = str(LOCHAN.with_name("lochan-server"))
os.environ["TZ"] = "UTC"
time.tzset()
