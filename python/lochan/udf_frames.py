"""Functions from rows to any number of rows: `mapInPandas`, `applyInPandas` and their Arrow twins."""

import inspect
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql.types import StructType
from pyspark.util import PythonEvalType as Kind

from lochan.udf_data import Function, parse_schema

Batches = Iterator[pa.RecordBatch]

ARROW_GROUP_KINDS = {
    Kind.SQL_GROUPED_MAP_ARROW_UDF,
    Kind.SQL_GROUPED_MAP_ARROW_ITER_UDF,
    Kind.SQL_COGROUPED_MAP_ARROW_UDF,
}
ITERATOR_GROUP_KINDS = {Kind.SQL_GROUPED_MAP_ARROW_ITER_UDF, Kind.SQL_GROUPED_MAP_PANDAS_ITER_UDF}

# The columns that the server puts before the keys of grouped input; the third numbers the rows.
GROUP, SIDE, FIRST_KEY = 0, 1, 3


def apply(function: Function, batches: Batches) -> Batches:
    if function.eval_type == Kind.SQL_MAP_PANDAS_ITER_UDF:
        for frame in function.run(function.to_frame(batch, function.input) for batch in batches):
            yield function.from_frame(frame, strict=False)
    elif function.eval_type == Kind.SQL_MAP_ARROW_ITER_UDF:
        for batch in function.run(batches):
            yield from function.from_arrow(batch)
    else:
        sides = [parse_schema(side) for side in function.description["sides"]]
        takes_key = len(inspect.getfullargspec(function.run).args) > len(sides)
        for group in _groups(batches):
            yield from _apply_to_group(function, group, sides, takes_key)


def _groups(batches: Batches) -> Batches:
    """Cuts and joins sorted batches into one for each group."""

    def pieces() -> Iterator[tuple[int, pa.RecordBatch]]:
        for batch in batches:
            numbers, starts, counts = np.unique(batch.column(GROUP).to_numpy(), return_index=True, return_counts=True)
            for number, start, count in zip(numbers, starts, counts, strict=True):
                yield number, batch.slice(start, count)

    for _, group in itertools.groupby(pieces(), key=lambda piece: piece[0]):
        yield pa.concat_batches([batch for _, batch in group])


def _apply_to_group(function: Function, group: pa.RecordBatch, sides: list[StructType], takes_key: bool) -> Batches:
    in_arrow = function.eval_type in ARROW_GROUP_KINDS
    iterates = function.eval_type in ITERATOR_GROUP_KINDS
    first_column = FIRST_KEY + function.description["key_count"]
    arguments: list[Any] = [_key(function, group, first_column, in_arrow)] if takes_key else []

    for index, schema in enumerate(sides):
        rows = group if len(sides) == 1 else group.filter(group.column(SIDE).to_numpy() == index)
        rows = rows.select(range(first_column, first_column + len(schema))).rename_columns(schema.names)
        first_column += len(schema)
        if iterates:
            arguments.append(iter([rows if in_arrow else function.to_frame(rows, schema)]))
        else:
            arguments.append(pa.Table.from_batches([rows]) if in_arrow else function.to_frame(rows, schema))

    results = function.run(*arguments)
    for result in results if iterates else [results]:
        yield from function.from_arrow(result) if in_arrow else [function.from_frame(result, strict=True)]


def _key(function: Function, group: pa.RecordBatch, end: int, in_arrow: bool) -> tuple[Any, ...]:
    keys = group.slice(0, 1).select(range(FIRST_KEY, end))
    if in_arrow or keys.num_columns == 0:
        return tuple(column[0] for column in keys.columns)
    schema = StructType(function.input.fields[FIRST_KEY:end])
    return tuple(series.iloc[0] for series in function.to_series(keys, schema, struct_as_frame=False))
