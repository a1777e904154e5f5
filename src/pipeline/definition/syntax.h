#pragma once

#include "pipeline/definition/definition.h"
#include "sql/cursor.h"

/// The grammar that pipelines add to SQL's, in the manner of sql/grammar.h.
namespace lochan::pipeline {

/// What one statement declares, with names as written. It may have both a dataset and a flow into it.
struct Declaration {
    std::optional<Dataset> dataset;
    std::optional<Flow> flow;
    Name target;
    bool by_position = false;
    std::optional<Check> check;
};

/// The statement that is being read.
struct StatementInput {
    sql::Cursor& in;
    const sql::ParseOptions& options;
    const Origin& origin;
};

/// Nothing unless it is one of the statements that declare something.
std::optional<Declaration> try_declaration(const StatementInput& statement);

// dataset_syntax.cpp
/// After CREATE; nothing if no kind of table or view follows.
std::optional<Declaration> try_dataset(const StatementInput& statement);
/// What a DDL string gives as columns, and perhaps constraints: `id INT, CONSTRAINT one UNIQUE (id)`.
void parse_table_elements(const std::string& text, Dataset& dataset);

// flow_syntax.cpp
Query query_to_end(const StatementInput& statement);
/// From INSERT, AUTO CDC or APPLY CHANGES on. The target is named unless `declaration` has one.
void flow_body(const StatementInput& statement, Declaration& declaration);

}  // namespace lochan::pipeline
