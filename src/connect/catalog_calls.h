#pragma once

#include "connect/message.h"
#include "plan/relation.h"
#include "session/session.h"

// `spark.catalog`, answered by the statements that ask the same in SQL. Both take a Catalog message.
namespace lochan::connect {

/// Carries out the call, and gives its answer.
plan::RelationPtr call_catalog(session::Session& session, const Message& catalog);

/// The DataFrame that `createTable` returns, when it is used later.
plan::RelationPtr catalog_relation(const Message& catalog);

}  // namespace lochan::connect
