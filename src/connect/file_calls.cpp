#include "connect/file_calls.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "storage/routing.h"

namespace lochan::connect {
namespace {

nlohmann::json file_status(const storage::Entry& entry) {
    return {repair_utf8(entry.path), entry.size, entry.modified_ms, entry.is_folder};
}

}  // namespace

bool is_file_call(const Message& extension) { return extension.text("type_url") == "lochan/FileCall"; }

std::string run_file_call(session::Session& session, const Message& extension) {
    const auto call = nlohmann::json::parse(extension.text("value"));
    const std::string action = call.at("action");
    const std::string path = session.resolve_path(call.at("path").get<std::string>());
    storage::Storage& storage = *session.storage();
    nlohmann::json answer;
    if (action == "read") {
        const auto file = storage.open(path);
        std::string bytes(std::min<uint64_t>(file->size(), call.at("length")), '\0');
        bytes.resize(file->read(0, bytes.data(), bytes.size()));
        return bytes;
    }
    if (action == "resolve") {
        answer = path;
    } else if (action == "stat") {
        if (const auto entry = storage.stat(path)) answer = file_status(*entry);
    } else if (action == "list") {
        answer = nlohmann::json::array();
        for (const storage::Entry& entry : storage.list(path)) answer.push_back(file_status(entry));
    } else if (action == "create") {
        answer = storage.create_if_absent(path, call.at("text").get<std::string>());
    } else if (action == "replace") {
        storage.replace(path, call.at("text").get<std::string>());
    } else if (action == "remove") {
        storage.remove_recursively(path);
    } else if (action == "copy") {
        const std::string target = session.resolve_path(call.at("target").get<std::string>());
        // On S3 the new file takes the old one's place in one step.
        if (!storage::is_on_s3(target) && storage.stat(path)) storage.remove(target);
        storage::copy_file(storage, path, target);
    } else {
        refuse(fmt("the file call {}", action));
    }
    return answer.dump();
}

}  // namespace lochan::connect
