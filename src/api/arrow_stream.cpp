#include "api/arrow_stream.h"

#include <cerrno>

#include "engine/arrow_export.h"

namespace lochan::api {
namespace {

std::string arrow_format(const Type& type, const std::string& zone) {
    switch (type.kind()) {
        case TypeKind::Boolean: return "b";
        case TypeKind::Byte: return "c";
        case TypeKind::Short: return "s";
        case TypeKind::Null:
        case TypeKind::Int: return "i";
        case TypeKind::Long: return "l";
        case TypeKind::Decimal: return fmt("d:{},{}", type.precision(), type.scale());
        case TypeKind::Float: return "f";
        case TypeKind::Double: return "g";
        case TypeKind::String: return "u";
        case TypeKind::Binary: return "z";
        case TypeKind::Date: return "tdD";
        case TypeKind::Time: return "ttu";
        case TypeKind::Timestamp: return "tsu:" + zone;
        case TypeKind::TimestampNtz: return "tsu:";
        case TypeKind::YearMonthInterval: return "tiM";
        case TypeKind::DayTimeInterval: return "tDu";
        case TypeKind::CalendarInterval: return "tin";
        case TypeKind::Array: return "+l";
        case TypeKind::Map: return "+m";
        case TypeKind::Struct:
        case TypeKind::Variant: break;
    }
    return "+s";
}

Schema arrow_children(const Type& type) {
    switch (type.kind()) {
        case TypeKind::Array: return {{"element", type.element(), type.contains_null()}};
        case TypeKind::Map: {
            const Schema entry = {{"key", type.key(), false}, {"value", type.value(), type.contains_null()}};
            return {{"entries", Type::structure(entry), false}};
        }
        case TypeKind::Variant: return {{"value", TypeKind::Binary}, {"metadata", TypeKind::Binary}};
        // The engine has no empty struct.
        case TypeKind::Struct: return type.children().empty() ? Schema{{"", TypeKind::Null}} : type.children();
        default: return {};
    }
}

/// What one ArrowSchema points to. A consumer may move a child away, and then releases it itself.
struct SchemaParts {
    SchemaParts(const SchemaParts&) = delete;
    SchemaParts& operator=(const SchemaParts&) = delete;
    SchemaParts(std::string format, std::string name) : format(std::move(format)), name(std::move(name)) {}
    ~SchemaParts() {
        for (ArrowSchema& child : children) {
            if (child.release != nullptr) child.release(&child);
        }
    }

    std::string format;
    std::string name;
    std::vector<ArrowSchema> children;
    std::vector<ArrowSchema*> pointers;
};

ArrowSchema export_field(const Field& field, const Schema& children, const std::string& zone) {
    auto parts = std::make_unique<SchemaParts>(arrow_format(field.type, zone), field.name);
    for (const Field& child : children)
        parts->children.push_back(export_field(child, arrow_children(child.type), zone));
    for (ArrowSchema& child : parts->children) parts->pointers.push_back(&child);
    const auto release = [](ArrowSchema* schema) {
        delete static_cast<SchemaParts*>(schema->private_data);
        schema->release = nullptr;
    };
    return {.format = parts->format.c_str(),
            .name = parts->name.c_str(),
            .flags = field.nullable ? ARROW_FLAG_NULLABLE : 0,
            .n_children = std::ssize(children),
            .children = parts->pointers.data(),
            .release = release,
            .private_data = parts.release()};
}

struct StreamState {
    std::shared_ptr<session::Session> session;
    session::Result result;
    std::string zone;
    std::string error;
};

StreamState& state_of(ArrowArrayStream* stream) { return *static_cast<StreamState*>(stream->private_data); }

/// A stream that has failed stays so, or it might seem to end early.
template <class Work>
int without_exceptions(ArrowArrayStream* stream, Work work) noexcept {
    StreamState& state = state_of(stream);
    try {
        if (state.error.empty()) work(state);
    } catch (const std::exception& error) {
        state.error = error.what();
    }
    return state.error.empty() ? 0 : EIO;
}

int get_stream_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
    return without_exceptions(stream, [&](const StreamState& state) {
        *schema = export_field({"", Type::structure({}), false}, state.result.schema, state.zone);
    });
}

int get_next_batch(ArrowArrayStream* stream, ArrowArray* batch) {
    return without_exceptions(stream, [&](const StreamState& state) {
        *batch = {};
        const auto chunk = state.result.rows->next();
        if (!chunk) return;
        if (!state.result.schema.empty()) return engine::export_chunk(*chunk, *batch);
        // The engine would add its hidden column.
        static const void* no_validity = nullptr;
        *batch = {.length = static_cast<int64_t>(chunk->rows()),
                  .n_buffers = 1,
                  .buffers = &no_validity,
                  .release = [](ArrowArray* array) { array->release = nullptr; }};
    });
}

const char* get_stream_error(ArrowArrayStream* stream) {
    return state_of(stream).error.empty() ? nullptr : state_of(stream).error.c_str();
}

void release_stream(ArrowArrayStream* stream) {
    delete &state_of(stream);
    stream->release = nullptr;
}

}  // namespace

ArrowArrayStream to_arrow_stream(std::shared_ptr<session::Session> session, session::Result result) {
    std::string zone = session->time_zone();
    return {get_stream_schema, get_next_batch, get_stream_error, release_stream,
            new StreamState{std::move(session), std::move(result), std::move(zone)}};
}

}  // namespace lochan::api
