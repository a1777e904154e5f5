"""A stand-in for SparkContext: what programs ask of it in passing works, and RDDs are refused with the way out."""

import os
import sys
import types
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import pyspark
from pyspark.errors import PySparkAttributeError
from pyspark.sql import SparkSession
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession as ConnectSession

ALTERNATIVES = {
    "parallelize": "spark.createDataFrame(rows, schema)",
    "emptyRDD": "spark.createDataFrame([], schema)",
    "range": "spark.range(n)",
    "textFile": "spark.read.text(path)",
    "wholeTextFiles": "spark.read.text(path, wholetext=True)",
    "accumulator": "df.observe(...) or an aggregate",
    "rdd": "df.select(...), df.mapInPandas(...), df.isEmpty() or df.collect()",
}


def refuse(name: str) -> NoReturn:
    instead = ALTERNATIVES.get(name, "DataFrames, spark.sql or spark.conf")
    raise PySparkAttributeError(
        f"[JVM_ATTRIBUTE_NOT_SUPPORTED] `{name}` needs RDDs or a JVM, which Lochan does not have. Use {instead}.",
        errorClass="JVM_ATTRIBUTE_NOT_SUPPORTED",
        messageParameters={"attr_name": name},
    )


@dataclass(frozen=True)
class Broadcast:
    """It travels inside the function that uses it."""

    value: Any

    def unpersist(self, blocking: bool = False) -> None:
        pass

    destroy = unpersist


class HadoopConfiguration:
    """`sc._jsc.hadoopConfiguration()`, through which many programs give S3's settings."""

    def __init__(self, session: SparkSession) -> None:
        self._session = session

    def hadoopConfiguration(self) -> "HadoopConfiguration":
        return self

    def set(self, key: str, value: str) -> None:
        self._session.conf.set(f"spark.hadoop.{key}", value)

    def get(self, key: str, default: str | None = None) -> str | None:
        return self._session.conf.get(f"spark.hadoop.{key}", default)

    def unset(self, key: str) -> None:
        self._session.conf.unset(f"spark.hadoop.{key}")

    def __getattr__(self, name: str) -> NoReturn:
        refuse(name)


class SparkContext:
    def __init__(self, master: str | None = None, appName: str | None = None, *, conf: Any = None) -> None:
        given = {"spark.master": master, "spark.app.name": appName}
        named: dict[str, Any] = {key: value for key, value in given.items() if value}
        self._session = SparkSession.Builder().config(conf=conf or pyspark.SparkConf()).config(map=named).getOrCreate()

    @classmethod
    def getOrCreate(cls, conf: Any = None) -> "SparkContext":
        return cls(conf=conf)

    @classmethod
    def of(cls, session: ConnectSession) -> "SparkContext":
        context = cls.__new__(cls)
        context._session = cast(SparkSession, session)
        return context

    @property
    def appName(self) -> str | None:
        return self._session.conf.get("spark.app.name", "pyspark-shell")

    @property
    def master(self) -> str | None:
        return self._session.conf.get("spark.master", "local[*]")

    @property
    def version(self) -> str:
        return self._session.version

    @property
    def applicationId(self) -> str:
        return f"local-{os.getpid()}"

    @property
    def defaultParallelism(self) -> int:
        return len(os.sched_getaffinity(0))

    uiWebUrl = None

    @property
    def _jsc(self) -> HadoopConfiguration:
        return HadoopConfiguration(self._session)

    def getConf(self) -> pyspark.SparkConf:
        return pyspark.SparkConf().setAll(list(self._session.conf.getAll.items()))

    def broadcast(self, value: Any) -> Broadcast:
        return Broadcast(value)

    def addPyFile(self, path: str) -> None:
        path = os.path.abspath(path)
        sys.path.insert(1, os.path.dirname(path) if path.endswith(".py") else path)

    def stop(self) -> None:
        self._session.stop()

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """There is no log, scheduler or job page for this to act on."""

    setLogLevel = setJobDescription = setJobGroup = setLocalProperty = setCheckpointDir = _ignore

    def __getattr__(self, name: str) -> NoReturn:
        refuse(name)


def install() -> None:
    """Puts the stand-in where programs look for a SparkContext, which the client-only PySpark lacks."""
    module = types.ModuleType("pyspark.context")
    for holder in (module, pyspark):
        vars(holder)["SparkContext"] = SparkContext
    sys.modules[module.__name__] = module

    def session_of(cls: type, sparkContext: SparkContext, *args: Any) -> SparkSession:
        return sparkContext._session

    patches: dict[tuple[type, str], Any] = {
        (SparkSession, "__new__"): session_of,
        (ConnectSession, "sparkContext"): property(SparkContext.of),
        (ConnectSession, "_sc"): property(SparkContext.of),
        (ConnectSession, "_jsc"): property(HadoopConfiguration),
    }
    for (owner, name), patch in patches.items():
        setattr(owner, name, patch)
    _refuse_attributes(DataFrame, {"rdd", "_jdf"})
    _refuse_attributes(ConnectSession, {"_jvm", "_jconf", "_jsparkSession"})


def _refuse_attributes(owner: Any, names: set[str]) -> None:
    look_up = owner.__getattr__
    owner.__getattr__ = lambda self, name: refuse(name) if name in names else look_up(self, name)
