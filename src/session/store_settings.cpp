#include "session/store_settings.h"

#include "base/secrets.h"

namespace lochan::session {
namespace {

template <class Node>
void refuse_store_settings_of(const Node& node) {
    if constexpr (requires { node.properties.begin()->first; }) refuse_store_settings(node.properties);
    if constexpr (requires { node.options.begin()->first; }) refuse_store_settings(node.options);
    if constexpr (requires { node.set.begin()->first; }) refuse_store_settings(node.set);
    if constexpr (requires { node.definition; }) refuse_store_settings_of(node.definition);
    if constexpr (requires { node.target; }) refuse_store_settings_of(node.target);
    if constexpr (std::is_same_v<Node, plan::CopyInto>) {
        refuse_store_settings(node.format_options);
        refuse_store_settings(node.copy_options);
    }
    if constexpr (std::is_same_v<Node, plan::AlterTable>) {
        for (const auto& change : node.changes) {
            std::visit([](const auto& part) { refuse_store_settings_of(part); }, change);
        }
    }
}

}  // namespace

bool is_store_setting(std::string_view key) {
    const std::string lower = '.' + ascii_lower(key);
    const bool is_of_aws = lower.find(".s3.") != std::string::npos || lower.find(".aws") != std::string::npos;
    return lower.find(".fs.s3") != std::string::npos || (is_of_aws && is_secret_setting(key));
}

void refuse_store_setting(std::string_view key) {
    if (is_store_setting(key)) {
        refuse(fmt("{} as an option or a property (give S3's fs.s3a.* settings to SET or spark.conf.set)", key));
    }
}

void refuse_store_settings(const plan::Statement& statement) {
    std::visit([](const auto& node) { refuse_store_settings_of(node); }, statement.node);
}

}  // namespace lochan::session
