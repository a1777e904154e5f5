#include "connect/pipelines/python_files.h"

#include <nlohmann/json.hpp>

#include "connect/pipelines/graph.h"
#include "connect/python_functions.h"
#include "connect/service.h"

namespace lochan::connect {

void read_python_files(const pipeline::Spec& spec, pipeline::Declarations& declarations) {
    if (!spec.has_python()) return;
    const auto graph = std::make_shared<Graph>(declarations);
    Service service([&](const std::string& id, const std::string& address) {
        return std::make_shared<Client>(id, graph, address);
    });
    const std::unique_ptr<Server> server = service.listen(0);
    // It goes before the server, which would wait for its connection to close.
    const auto python = Worker::start("lochan.pipelines.loader", cancellation_of(declarations.session()));

    Worker::Parts request{"load", service.address(), spec.folder};
    for (const std::string& file : spec.files) {
        if (file.ends_with(".py")) request.push_back(file);
    }
    python->send(request);
    const nlohmann::json outcome = nlohmann::json::parse(python->receive().at(1));
    if (outcome.contains("error")) {
        const pipeline::Origin origin{outcome.at("file"), outcome.at("line")};
        throw origin.locate({outcome.at("class").get<std::string>(), outcome.at("error")});
    }
    if (!outcome.at("is_repeatable")) declarations.set_unrepeatable();
}

}  // namespace lochan::connect
