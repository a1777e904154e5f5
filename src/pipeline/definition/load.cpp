#include "pipeline/definition/load.h"

#include "pipeline/definition/sql_file.h"
#include "storage/storage.h"

namespace lochan::pipeline {

Definition load_definition(Spec spec, session::Session& session, const ReadPython& read_python) {
    Declarations declarations(std::move(spec), session);
    const Spec& given = declarations.spec();
    for (const std::string& file : given.files) {
        if (file.ends_with(".sql"))
            read_sql_file(file, storage::local_storage()->read_all(given.folder + "/" + file), declarations);
    }
    if (given.has_python() || (read_python && given.files.empty())) {
        if (!read_python) refuse("reading a pipeline's Python files here (`lochan run` reads them)");
        read_python(given, declarations);
    }
    return declarations.finish();
}

}  // namespace lochan::pipeline
