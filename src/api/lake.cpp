#include <future>

#include "api/arrow_stream.h"
#include "base/overloaded.h"
#include "base/process.h"
#include "lochan/lochan.h"
#include "plan/expr.h"

namespace lochan {
namespace {

template <class Work>
auto with_lake_errors(Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw LakeError(error.error_class(), error.what());
    }
}

plan::ExprPtr literal_of(const Argument& argument) {
    return std::visit(Overloaded{[](std::nullptr_t) { return plan::literal({}, TypeKind::Null); },
                                 [](bool value) { return plan::bool_literal(value); },
                                 [](int64_t value) { return plan::literal(value, TypeKind::Long); },
                                 [](double value) { return plan::literal(value, TypeKind::Double); },
                                 [](const std::string& text) { return plan::string_literal(repair_utf8(text)); }},
                      argument);
}

}  // namespace

Lake::Lake(const std::string& path) {
    static std::once_flag once;
    std::call_once(once, raise_process_limits);
    session_ = with_lake_errors([&] { return std::make_shared<session::Session>(session::Session::Config{path}); });
}

Rows Lake::sql(std::string_view statement, const std::map<std::string, Argument>& arguments) {
    const auto session = std::static_pointer_cast<session::Session>(session_);
    session::Parameters parameters;
    for (const auto& [name, argument] : arguments) parameters.named[name] = literal_of(argument);
    // On a new thread, since the caller's stack may be too small for a deep plan.
    auto result = std::async(std::launch::async, [&] { return session->sql(statement, parameters); });
    return Rows(api::to_arrow_stream(session, with_lake_errors([&] { return result.get(); })));
}

}  // namespace lochan
