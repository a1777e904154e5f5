"""Functions that give one value for each row or group: `udf`, `pandas_udf` and `arrow_udf`."""

import collections
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.errors import PySparkRuntimeError
from pyspark.sql.types import ArrayType, StructType
from pyspark.util import PythonEvalType as Kind

from lochan.udf_data import Function

Evaluate = Callable[[pa.RecordBatch], pa.Array]

ROW_KINDS = {Kind.SQL_BATCHED_UDF, Kind.SQL_ARROW_BATCHED_UDF}
SCALAR_KINDS = {Kind.SQL_SCALAR_PANDAS_UDF, Kind.SQL_SCALAR_ARROW_UDF}
ITERATOR_KINDS = {Kind.SQL_SCALAR_PANDAS_ITER_UDF, Kind.SQL_SCALAR_ARROW_ITER_UDF}
GROUP_KINDS = {Kind.SQL_GROUPED_AGG_PANDAS_UDF, Kind.SQL_GROUPED_AGG_ARROW_UDF}
GROUP_ITERATOR_KINDS = {Kind.SQL_GROUPED_AGG_PANDAS_ITER_UDF, Kind.SQL_GROUPED_AGG_ARROW_ITER_UDF}
ARROW_KINDS = {
    Kind.SQL_SCALAR_ARROW_UDF,
    Kind.SQL_SCALAR_ARROW_ITER_UDF,
    Kind.SQL_GROUPED_AGG_ARROW_UDF,
    Kind.SQL_GROUPED_AGG_ARROW_ITER_UDF,
}


def evaluator(function: Function) -> Evaluate:
    kind = function.eval_type
    if kind in ROW_KINDS:
        return lambda batch: function.from_objects(list(map(function.call, function.to_tuples(batch, function.input))))
    if kind in SCALAR_KINDS:
        return lambda batch: _whole([_result(function, function.call(_columns(function, batch)))], batch)
    if kind in ITERATOR_KINDS:
        return IteratorEvaluator(function)
    if kind in GROUP_KINDS | GROUP_ITERATOR_KINDS:
        return lambda batch: _aggregate(function, batch)
    raise NotImplementedError(f"Lochan does not support Python functions of the evaluation type {kind} in expressions.")


def _columns(function: Function, batch: pa.RecordBatch, schema: StructType | None = None) -> list[Any]:
    if function.eval_type in ARROW_KINDS:
        return list(batch.columns)
    return function.to_series(batch, schema or function.input) if batch.num_columns else []


def _item(columns: list[Any]) -> Any:
    """What an iterator function gets for one batch."""
    return columns[0] if len(columns) == 1 else tuple(columns)


def _result(function: Function, result: Any) -> pa.Array:
    return function.from_array(result) if function.eval_type in ARROW_KINDS else function.from_series(result)


def _whole(parts: list[pa.Array], batch: pa.RecordBatch) -> pa.Array:
    given = sum(map(len, parts))
    if given != batch.num_rows:
        raise PySparkRuntimeError(
            f"[SCHEMA_MISMATCH_FOR_PANDAS_UDF] The function got {batch.num_rows} rows and returned {given}."
        )
    return pa.concat_arrays(parts)


class IteratorEvaluator:
    """Keeps the function's generator alive between batches, so that its set-up runs once.

    A function that asks for more input before it has answered a batch sees the input end, and is started again.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self._pending: collections.deque[Any] = collections.deque()
        self._output: Iterator[Any] | None = None

    def _input(self) -> Iterator[Any]:
        while self._pending:
            yield self._pending.popleft()
        self._output = None

    def __call__(self, batch: pa.RecordBatch) -> pa.Array:
        self._pending.append(_item(_columns(self._function, batch)))
        output = self._output = self._output or iter(self._function.run(self._input()))
        parts = []
        for result in output:
            parts.append(_result(self._function, result))
            if sum(map(len, parts)) >= batch.num_rows:
                break
        return _whole(parts, batch)


def _aggregate(function: Function, batch: pa.RecordBatch) -> pa.Array:
    """The one column holds each group's rows, as an array of structs."""
    groups = function.input[0].dataType
    assert isinstance(groups, ArrayType) and isinstance(groups.elementType, StructType)
    results = []
    for group in batch.column(0):
        columns = _columns(function, pa.RecordBatch.from_struct_array(group.values), groups.elementType)
        takes_iterator = function.eval_type in GROUP_ITERATOR_KINDS
        results.append(function.run(iter([_item(columns)])) if takes_iterator else function.call(columns))
    if function.eval_type in ARROW_KINDS:
        return function.from_objects([value.as_py() if isinstance(value, pa.Scalar) else value for value in results])
    return function.from_series(pd.Series(results))
