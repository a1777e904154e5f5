"""A user's function with its types, and the forms in which it takes and gives data. PySpark's own code converts."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.errors import PySparkRuntimeError, PySparkTypeError
from pyspark.sql.conversion import (
    ArrowBatchTransformer,
    ArrowTableToRowsConversion,
    LocalDataToArrowConversion,
    PandasToArrowConversion,
)
from pyspark.sql.pandas.types import to_arrow_schema, to_arrow_type
from pyspark.sql.types import DataType, StructField, StructType


def parse_schema(text: str) -> StructType:
    return StructType.fromJson(json.loads(text))


def require_type(result: Any, wanted: type | tuple[type, ...], name: str) -> None:
    if not isinstance(result, wanted):
        raise PySparkTypeError(
            errorClass="UDF_RETURN_TYPE", messageParameters={"expected": name, "actual": type(result).__name__}
        )


class Function:
    def __init__(self, run: Callable[..., Any], result_type: DataType, description: dict[str, Any]) -> None:
        self.run = run
        self.result_type = result_type
        self.description = description
        self.eval_type: int = description["eval_type"]
        self.input = parse_schema(description["input"])
        self._zone: str = description["time_zone"]

    def call(self, arguments: Any) -> Any:
        """The last arguments may have been given by name."""
        names = self.description["keywords"]
        if not names:
            return self.run(*arguments)
        return self.run(*arguments[: -len(names)], **dict(zip(names, arguments[-len(names) :], strict=True)))

    def to_tuples(self, batch: pa.RecordBatch, schema: StructType) -> list[tuple[Any, ...]]:
        return ArrowTableToRowsConversion.convert(pa.Table.from_batches([batch]), schema, return_as_tuples=True)

    def to_series(self, batch: pa.RecordBatch, schema: StructType, struct_as_frame: bool = True) -> list[Any]:
        return ArrowBatchTransformer.to_pandas(batch, self._zone, schema, df_for_struct=struct_as_frame)

    def to_frame(self, batch: pa.RecordBatch, schema: StructType) -> pd.DataFrame:
        return pd.concat(self.to_series(batch, schema, struct_as_frame=False), axis=1)

    def from_objects(self, values: list[Any]) -> pa.Array:
        """A value of another type is cast, where Arrow can do so without loss."""
        convert = LocalDataToArrowConversion._create_converter(self.result_type, none_on_identity=True)
        converted = values if convert is None else list(map(convert, values))
        arrow_type = to_arrow_type(self.result_type, timezone="UTC")
        try:
            return pa.array(converted, arrow_type)
        except pa.ArrowInvalid:
            return pa.array(converted).cast(arrow_type)

    def from_series(self, result: Any) -> pa.Array:
        if isinstance(self.result_type, StructType):
            require_type(result, pd.DataFrame, "pandas.DataFrame")
        else:
            require_type(result, pd.Series, "pandas.Series")
        return self._from_pandas([result], StructType([StructField("value", self.result_type)])).column(0)

    def from_array(self, result: Any) -> pa.Array:
        require_type(result, (pa.Array, pa.ChunkedArray), "pyarrow.Array")
        array = result.combine_chunks() if isinstance(result, pa.ChunkedArray) else result
        return array.cast(to_arrow_type(self.result_type, timezone="UTC"))

    def from_frame(self, result: Any, strict: bool) -> pa.RecordBatch:
        """Columns go by name if they have names. Unless `strict`, those that the schema lacks are dropped."""
        require_type(result, pd.DataFrame, "pandas.DataFrame")
        schema = self._result_schema()
        if len(result.columns) > 0 or len(result) > 0:
            named = any(isinstance(name, str) for name in result.columns)
            wanted, given = (schema.names, result.columns) if named else (range(len(schema)), range(result.shape[1]))
            if set(wanted) - set(given) or (strict and set(given) - set(wanted)):
                raise PySparkRuntimeError(
                    f"[RESULT_COLUMN_NAMES_MISMATCH] The function returned the columns {list(result.columns)}, "
                    f"but its schema has {schema.names}."
                )
        return self._from_pandas(result, schema)

    def from_arrow(self, result: Any) -> list[pa.RecordBatch]:
        require_type(result, (pa.Table, pa.RecordBatch), "pyarrow.Table or pyarrow.RecordBatch")
        schema = to_arrow_schema(self._result_schema(), timezone="UTC")
        batches = result.to_batches() if isinstance(result, pa.Table) else [result]
        return [ArrowBatchTransformer.enforce_schema(batch, schema) for batch in batches if batch.num_rows > 0]

    def _result_schema(self) -> StructType:
        assert isinstance(self.result_type, StructType)
        return self.result_type

    def _from_pandas(self, data: Any, schema: StructType) -> pa.RecordBatch:
        return PandasToArrowConversion.convert(
            data, schema, timezone=self._zone, arrow_cast=True, assign_cols_by_name=True
        )
