"""A real S3 server, MinIO, on loopback, and lakes in its buckets."""

import itertools
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from harness import ROOT, Lake

ACCESS_KEY = "heron-access-key"
SECRET_KEY = "heron/secret+key"


class Store:
    def __init__(self, port):
        self.port = port
        self.endpoint = f"http://127.0.0.1:{port}"
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}, request_checksum_calculation="when_required"),
        )
        self.numbers = itertools.count()

    def new_bucket(self):
        name = f"bucket-{next(self.numbers)}"
        self.client.create_bucket(Bucket=name)
        return Bucket(self, name)


class Bucket:
    def __init__(self, store, name):
        self.store = store
        self.name = name
        self.url = f"s3://{name}"

    def put(self, key, content):
        self.store.client.put_object(Bucket=self.name, Key=key, Body=content)

    def get(self, key):
        return self.store.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def keys(self, prefix=""):
        pages = self.store.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return [found["Key"] for page in pages for found in page.get("Contents", [])]

    def lake(self, endpoint=None, path=None):
        """Runs `lochan` with credentials for this bucket, on a lake in it unless `path` names another."""
        lake = Lake(path or f"{self.url}/lake")
        lake.environment.update(
            AWS_ENDPOINT_URL=endpoint or self.store.endpoint,
            AWS_ACCESS_KEY_ID=ACCESS_KEY,
            AWS_SECRET_ACCESS_KEY=SECRET_KEY,
        )
        return lake


def program(name):
    provision = [sys.executable, ROOT / "scripts/provision.py", "minio"]
    return subprocess.run(provision, check=True, stdout=subprocess.PIPE, text=True).stdout.strip() + f"/bin/{name}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def start_store(folder):
    store = Store(free_port())
    environment = {
        "HOME": str(folder),
        "PATH": os.environ["PATH"],
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        # It would look for a newer release, and serve a web page on every address.
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        # Nothing here must survive a power loss.
        "MINIO_DRIVE_SYNC": "off",
    }
    command = [program("minio"), "server", "--quiet", "--address", f"127.0.0.1:{store.port}", folder / "data"]
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_until_ready(store, server)
            yield store
        finally:
            server.kill()


def wait_until_ready(store, server):
    for _ in range(1200):
        assert server.poll() is None, "MinIO did not start"
        try:
            return store.client.list_buckets()
        except (BotoCoreError, ClientError):
            time.sleep(0.1)
    raise AssertionError("MinIO does not answer")
