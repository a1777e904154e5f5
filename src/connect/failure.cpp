#include "connect/failure.h"

#include <nlohmann/json.hpp>

#include "connect/client.h"

namespace lochan::connect {
namespace {

/// gRPC clients drop a status of more than 8 KB, in which the message stands twice and escaped.
constexpr size_t kMaxStatusMessage = 1200;
constexpr int kInternalCode = 13;

constexpr std::string_view kAnalysis = "org.apache.spark.sql.AnalysisException";
constexpr std::string_view kRuntime = "org.apache.spark.SparkRuntimeException";
constexpr std::string_view kDateTime = "java.time.DateTimeException";
constexpr std::string_view kNumberFormat = "java.lang.NumberFormatException";

struct ExceptionType {
    std::string_view java_class;
    /// With spaces between, and without subclasses.
    std::string_view error_classes;
};

constexpr ExceptionType kExceptionTypes[] = {
    {"org.apache.spark.sql.catalyst.parser.ParseException",
     "PARSE_SYNTAX_ERROR PARSE_EMPTY_STATEMENT INVALID_SQL_SYNTAX INVALID_TYPED_LITERAL UNSUPPORTED_TYPED_LITERAL "
     "UNSUPPORTED_DATATYPE INCOMPLETE_TYPE_DEFINITION DATATYPE_MISSING_SIZE INVALID_IDENTIFIER DUPLICATE_CLAUSES "
     "DUPLICATE_KEY UNCLOSED_BRACKETED_COMMENT INVALID_NUMERIC_LITERAL_RANGE INVALID_STATEMENT_OR_CLAUSE"},
    {"java.lang.ArithmeticException",
     "DIVIDE_BY_ZERO REMAINDER_BY_ZERO ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW CAST_OVERFLOW DATETIME_OVERFLOW "
     "CAST_OVERFLOW_IN_TABLE_INSERT NUMERIC_VALUE_OUT_OF_RANGE NUMERIC_OUT_OF_SUPPORTED_RANGE INTERVAL_DIVIDED_BY_ZERO "
     "INTERVAL_ARITHMETIC_OVERFLOW DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"},
    {kDateTime,
     "CANNOT_PARSE_TIMESTAMP CANNOT_PARSE_TIME DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND "
     "INVALID_TIMEZONE"},
    {"java.lang.ArrayIndexOutOfBoundsException", "INVALID_ARRAY_INDEX INVALID_ARRAY_INDEX_IN_ELEMENT_AT"},
    {"java.lang.IllegalArgumentException",
     "ILLEGAL_ARGUMENT INVALID_CONF_VALUE CONVERSION_INVALID_INPUT INVALID_FORMAT INVALID_URL INVALID_INTERVAL_FORMAT "
     "ILLEGAL_DAY_OF_WEEK INVALID_DELIMITER_VALUE DELTA_ILLEGAL_OPTION DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT"},
    {"java.lang.UnsupportedOperationException",
     "NOT_IMPLEMENTED UNSUPPORTED_ARROWTYPE DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE "
     "DELTA_CANNOT_MODIFY_APPEND_ONLY"},
    {"org.apache.spark.SparkUpgradeException", "INCONSISTENT_BEHAVIOR_CROSS_VERSION"},
    {"org.apache.spark.SparkNoSuchElementException", "SQL_CONF_NOT_FOUND"},
    {"org.apache.spark.api.python.PythonException", "PYTHON_EXCEPTION"},
    {"org.apache.spark.sql.streaming.StreamingQueryException", "STREAM_FAILED"},
    {"org.apache.spark.sql.connect.common.InvalidPlanInput", "CONNECT_INVALID_PLAN"},
    {"org.apache.spark.SparkException",
     "INTERNAL_ERROR OPERATION_CANCELED FAILED_READ_FILE MALFORMED_RECORD_IN_PARSING TASK_WRITE_FAILED "
     "PYTHON_WORKER_DIED SCALAR_SUBQUERY_TOO_MANY_ROWS DATA_SOURCE_NOT_FOUND"},
    {kRuntime,
     "USER_RAISED_EXCEPTION DUPLICATED_MAP_KEY NULL_MAP_KEY NOT_NULL_ASSERT_VIOLATION EXCEED_LIMIT_LENGTH "
     "DELTA_NOT_NULL_CONSTRAINT_VIOLATED DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"},
    {"io.delta.exceptions.ConcurrentAppendException", "DELTA_CONCURRENT_APPEND"},
    {"io.delta.exceptions.ConcurrentDeleteReadException", "DELTA_CONCURRENT_DELETE_READ"},
    {"io.delta.exceptions.ConcurrentDeleteDeleteException", "DELTA_CONCURRENT_DELETE_DELETE"},
    {"io.delta.exceptions.ConcurrentTransactionException", "DELTA_CONCURRENT_TRANSACTION"},
    {"io.delta.exceptions.ConcurrentWriteException", "DELTA_CONCURRENT_WRITE"},
    {"io.delta.exceptions.MetadataChangedException", "DELTA_METADATA_CHANGED"},
    {"io.delta.exceptions.ProtocolChangedException", "DELTA_PROTOCOL_CHANGED"},
};

/// Spark throws one of three types for this class, after the type that was cast to.
std::string_view type_of_invalid_cast(std::string_view message) {
    const auto names = [&](std::string_view type) { return message.find(fmt("not a valid {}", type)) != message.npos; };
    if (names("DATE") || names("TIME")) return kDateTime;
    return names("BOOLEAN") ? kRuntime : kNumberFormat;
}

std::string_view java_class_of(const Error& error) {
    const std::string main_class = split(error.error_class(), '.').front();
    if (main_class == "CAST_INVALID_INPUT") return type_of_invalid_cast(error.message());
    for (const ExceptionType& type : kExceptionTypes) {
        if (std::ranges::count(split(type.error_classes, ' '), main_class) != 0) return type.java_class;
    }
    const bool is_about_data = error.sql_state().starts_with("22") || error.sql_state().starts_with("23");
    return is_about_data && !main_class.starts_with("DELTA_") ? kRuntime : kAnalysis;
}

/// Keeps the whole message for the client to fetch.
std::string keep_details(Client& client, const Error& error, const std::string& message) {
    const Builder details = client.response("FetchErrorDetailsResponse");
    const Builder entry = details.set("root_error_idx", 0).add("errors");
    entry.set("error_type_hierarchy", java_class_of(error)).set("message", message);
    entry["spark_throwable"].set("error_class", error.error_class());
    std::string id = random_uuid();
    client.errors.put(id, details);
    return id;
}

}  // namespace

Error to_error(const std::exception& exception) {
    const auto* error = dynamic_cast<const Error*>(&exception);
    return error != nullptr ? *error : Error("INTERNAL_ERROR", exception.what());
}

CallFailure to_failure(const Error& error, Client* client) {
    // PySpark puts its own heading above a traceback.
    const std::string message = repair_utf8(error.error_class() == "PYTHON_EXCEPTION" ? error.message() : error.what());
    Properties metadata = {{"classes", nlohmann::json::array({java_class_of(error)}).dump()},
                           {"errorClass", error.error_class()}};
    if (!error.sql_state().empty()) metadata["sqlState"] = error.sql_state();
    if (message.size() > kMaxStatusMessage && client != nullptr) {
        metadata["errorId"] = keep_details(*client, error, message);
    }

    const Builder info("google.rpc.ErrorInfo");
    info.set("reason", java_class_of(error)).set("domain", "org.apache.spark");
    for (const auto& [key, value] : metadata) info.add("metadata").set("key", key).set("value", value);

    std::string brief = repair_utf8(std::string_view(message).substr(0, kMaxStatusMessage));
    const Builder status("google.rpc.Status");
    status.set("code", kInternalCode).set("message", brief);
    status.add("details").set("type_url", "type.googleapis.com/google.rpc.ErrorInfo").set("value", info.serialize());
    return {std::move(brief), status.serialize()};
}

}  // namespace lochan::connect
