#pragma once

#include <cstdint>
#include <string_view>

/// Numbers from the format's parquet.thrift.
namespace lochan::parquet {

inline constexpr std::string_view kMagic = "PAR1";
/// The footer's key under which Spark keeps its own schema, as JSON.
inline constexpr std::string_view kSparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata";

enum class Physical : uint8_t { Boolean, Int32, Int64, Int96, Float, Double, ByteArray, FixedLenByteArray };
enum class Repetition : uint8_t { Required, Optional, Repeated };
enum class Codec : uint8_t { Uncompressed = 0, Snappy = 1, Gzip = 2, Zstd = 6 };
enum class Encoding : uint8_t { Plain = 0, Rle = 3, RleDictionary = 8 };
enum class PageType : uint8_t { Data = 0, Dictionary = 2 };

/// The older annotation of a type.
enum class Converted : uint8_t {
    Utf8,
    Map,
    MapKeyValue,
    List,
    Enum,
    Decimal,
    Date,
    TimeMillis,
    TimeMicros,
    TimestampMillis,
    TimestampMicros,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Int8,
    Int16,
    Int32,
    Int64,
    Json,
};

/// The newer annotation, by its field in the LogicalType union.
enum class Logical : uint8_t {
    None = 0,
    String = 1,
    Map = 2,
    List = 3,
    Decimal = 5,
    Date = 6,
    Time = 7,
    Timestamp = 8,
    Unknown = 11,
    Uuid = 14,
    Variant = 16,
};

}  // namespace lochan::parquet
