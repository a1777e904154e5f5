#include "engine/query_objects.h"

#include <list>
#include <unordered_map>

#include "base/error.h"
#include "engine/database.h"
#include "engine/logical_type.h"

namespace lochan::engine {
namespace {

struct OpenScan {
    std::unique_ptr<Source> source;
    /// The engine reads the chunk's strings until it asks for the next.
    std::optional<Chunk> current;
    bool has_ended = false;
};

/// A kernel or a source.
struct Object {
    QueryObjects* owner;
    std::shared_ptr<const Kernel> kernel;
    OpenSource open;
    Types types;
    std::optional<uint64_t> estimated_rows;
    /// Kept here because the engine may free its own state on any thread, after the query and its session have gone.
    std::list<OpenScan> scans;
};

class Directory {
public:
    int64_t add(Object object) {
        const std::scoped_lock lock(mutex_);
        objects_.emplace(++last_id_, std::move(object));
        return last_id_;
    }

    /// Valid until its query ends.
    Object& at(int64_t id) {
        const std::scoped_lock lock(mutex_);
        return objects_.at(id);
    }

    OpenScan& add_scan(Object& object) {
        const std::scoped_lock lock(mutex_);
        return object.scans.emplace_back();
    }

    void remove(int64_t id) {
        std::unique_lock lock(mutex_);
        // The object may own another query, so it must die after the lock is released.
        const auto removed = objects_.extract(id);
        lock.unlock();
    }

private:
    std::mutex mutex_;
    std::unordered_map<int64_t, Object> objects_;
    int64_t last_id_ = 0;
};

Directory& directory() {
    static Directory& instance = *new Directory;
    return instance;
}

/// The one argument is a struct of the kernel's number and its arguments. On a plain argument the engine would run a
/// function over a column's whole dictionary, and so fail on values that a filter has already removed.
void run_kernel(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const size_t rows = duckdb_data_chunk_get_size(input);
    if (rows == 0) return;
    duckdb_vector packed = duckdb_data_chunk_get_vector(input, 0);
    const auto* ids = static_cast<int64_t*>(duckdb_vector_get_data(duckdb_struct_vector_get_child(packed, 0)));
    const Object& object = directory().at(ids[0]);
    const Kernel& kernel = *object.kernel;
    try {
        std::vector<Vector> arguments;
        arguments.reserve(kernel.argument_types.size());
        for (const Type& type : kernel.argument_types) {
            arguments.emplace_back(duckdb_struct_vector_get_child(packed, arguments.size() + 1), type);
        }
        Vector result(output, kernel.result_type);
        kernel.run(arguments, result, rows);
    } catch (...) {
        duckdb_scalar_function_set_error(info, object.owner->keep_current_exception().c_str());
    }
}

/// The engine needs a function for each signature, since none can return "any type".
std::string function_for(const Kernel& kernel) {
    static std::mutex mutex;
    static auto& names = *new std::map<std::string, std::string>;

    Schema fields = {{"", TypeKind::Long}};
    for (const Type& type : kernel.argument_types) fields.push_back({"", type});
    const Type packed = Type::structure(std::move(fields));
    const std::string signature = fmt("{} {} {}", type_sql(packed), type_sql(kernel.result_type), kernel.deterministic);

    const std::scoped_lock lock(mutex);
    if (const auto known = names.find(signature); known != names.end()) return known->second;
    const std::string name = fmt("kernel{}", names.size());
    const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(duckdb_create_scalar_function());
    duckdb_scalar_function_set_name(function.get(), name.c_str());
    duckdb_scalar_function_add_parameter(function.get(), logical_type(packed).get());
    duckdb_scalar_function_set_return_type(function.get(), logical_type(kernel.result_type).get());
    duckdb_scalar_function_set_special_handling(function.get());
    if (!kernel.deterministic) duckdb_scalar_function_set_volatile(function.get());
    duckdb_scalar_function_set_function(function.get(), run_kernel);
    ensure(duckdb_register_scalar_function(Connection().handle(), function.get()) == DuckDBSuccess,
           "the engine accepts a kernel");
    return names[signature] = name;
}

void bind_source(duckdb_bind_info info) {
    const Owned<duckdb_value, duckdb_destroy_value> id(duckdb_bind_get_parameter(info, 0));
    Object& object = directory().at(duckdb_get_int64(id.get()));
    for (size_t i = 0; i < object.types.size(); ++i) {
        duckdb_bind_add_result_column(info, fmt("c{}", i).c_str(), logical_type(object.types[i]).get());
    }
    if (object.types.empty()) duckdb_bind_add_result_column(info, "c0", logical_type(TypeKind::Int).get());
    if (object.estimated_rows) duckdb_bind_set_cardinality(info, *object.estimated_rows, false);
    duckdb_bind_set_bind_data(info, &object, nullptr);
}

void start_source(duckdb_init_info info) {
    auto& object = *static_cast<Object*>(duckdb_init_get_bind_data(info));
    duckdb_init_set_init_data(info, &directory().add_scan(object), nullptr);
}

void read_source(duckdb_function_info info, duckdb_data_chunk output) {
    const auto& object = *static_cast<Object*>(duckdb_function_get_bind_data(info));
    auto& scan = *static_cast<OpenScan*>(duckdb_function_get_init_data(info));
    try {
        if (scan.has_ended) return;
        if (!scan.source) scan.source = object.open();
        scan.current = scan.source->next();
        if (!scan.current) {
            scan = {.has_ended = true};
            return;
        }
        const size_t rows = scan.current->rows();
        for (size_t i = 0; i < object.types.size(); ++i) {
            duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                           static_cast<duckdb_vector>(scan.current->column(i).handle()));
        }
        if (object.types.empty()) {
            std::fill_n(static_cast<int32_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(output, 0))), rows,
                        0);
        }
        duckdb_data_chunk_set_size(output, rows);
    } catch (...) {
        duckdb_function_set_error(info, object.owner->keep_current_exception().c_str());
    }
}

}  // namespace

void register_source_function(duckdb_connection connection) {
    const Owned<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
    duckdb_table_function_set_name(function.get(), "source");
    duckdb_table_function_add_parameter(function.get(), logical_type(TypeKind::Long).get());
    duckdb_table_function_set_bind(function.get(), bind_source);
    duckdb_table_function_set_init(function.get(), start_source);
    duckdb_table_function_set_function(function.get(), read_source);
    ensure(duckdb_register_table_function(connection, function.get()) == DuckDBSuccess, "the engine accepts sources");
}

QueryObjects::~QueryObjects() {
    for (const int64_t id : ids_) directory().remove(id);
}

std::string QueryObjects::call(std::shared_ptr<const Kernel> kernel, std::span<const std::string> arguments) {
    ensure(arguments.size() == kernel->argument_types.size(), "a kernel gets as many arguments as it declares");
    // One number for each kernel lets the engine see that two calls are the same.
    int64_t& id = kernel_ids_[kernel.get()];
    if (id == 0) id = ids_.emplace_back(directory().add({.owner = this, .kernel = kernel}));
    std::string sql = fmt("{}(struct_pack(f0 := CAST({} AS BIGINT)", function_for(*kernel), id);
    for (size_t i = 0; i < arguments.size(); ++i) sql += fmt(", f{} := {}", i + 1, arguments[i]);
    return sql + "))";
}

std::string QueryObjects::scan(OpenSource open, Types types, std::optional<uint64_t> estimated_rows) {
    ids_.push_back(directory().add({this, nullptr, std::move(open), std::move(types), estimated_rows}));
    return fmt("source({})", ids_.back());
}

OpenSource QueryObjects::plain_source(std::string_view sql) const {
    if (ids_.size() != 1 || sql != fmt("SELECT * FROM source({})", ids_[0])) return nullptr;
    return directory().at(ids_[0]).open;
}

std::string QueryObjects::keep_current_exception() {
    // The engine swallows errors under TRY and when it folds constants, so only recent ones can matter.
    constexpr size_t kKept = 256;
    const std::scoped_lock lock(mutex_);
    if (exceptions_.size() == kKept) exceptions_.pop_front();
    exceptions_.push_back({fmt("<exception {}>", ++exception_count_), std::current_exception()});
    return exceptions_.back().token;
}

void QueryObjects::rethrow_if_kept(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [token, exception] : exceptions_) {
        if (message.find(token) != std::string_view::npos) std::rethrow_exception(exception);
    }
}

}  // namespace lochan::engine
