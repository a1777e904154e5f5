#pragma once

#include "explore/json.h"
#include "session/session.h"

// A name here is whole: the catalog, the schema and the object.
namespace lochan::explore {

/// Every schema of every catalog, with the names and kinds of what it holds. It opens no table.
Json list_schemas(session::Session& session);

/// Each table and view of a schema, with its columns and size, or with the error that opening it gave.
Json summarize_schema(session::Session& session, const Name& schema);

/// A summary, and the location, properties and definition.
Json describe_relation(session::Session& session, const Name& name);

/// The number and size of a table's data files, and the largest of them.
Json list_data_files(session::Session& session, const Name& name);

/// Newest first. Versions are text, since a snapshot id does not fit a JSON number.
Json list_history(session::Session& session, const Name& name);

/// The built-in functions, for completion.
Json list_functions();

}  // namespace lochan::explore
