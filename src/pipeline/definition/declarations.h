#pragma once

#include <map>

#include "pipeline/definition/definition.h"
#include "plan/statement.h"
#include "session/session.h"

namespace lochan::pipeline {

/// Collects what a pipeline's files declare, in any order and with names as written, and joins it into a Definition.
class Declarations {
public:
    /// What comes with each declaration.
    struct Context {
        /// The current catalog and schema; empty for the pipeline's.
        Name scope;
        /// Equal for declarations that say the same.
        std::string content;
    };

    /// What a flow takes from its target, which may not be declared yet.
    struct Binding {
        Name target;
        /// Its columns go to the target's declared ones in order.
        bool by_position = false;
    };

    /// Gives the session the spec's configuration, catalog and database.
    Declarations(Spec spec, session::Session& session);

    const Spec& spec() const { return definition_.spec; }
    session::Session& session() const { return session_; }

    /// It has no flows yet. If `follows_query`, it is a streaming table only if its flow streams.
    void add(Dataset dataset, const Context& context, bool follows_query = false);
    /// A flow without a name gets its target's.
    void add(Flow flow, const Binding& binding, const Context& context);
    void add(Check check, const Context& context);
    /// A function that the pipeline's own code registers, so that a change of it changes what calls it.
    void add_function(const std::string& name, std::string content);
    void set_unrepeatable() { definition_.is_repeatable = false; }

    /// The scope after `USE`.
    Name scope_after(const Name& scope, const plan::Use& use) const;
    /// What a name in a query stands for, as a Reference has it.
    Name resolve(const Name& name, const Name& scope = {}) const;

    /// What has been declared so far, unchecked: a dataset may still lack its flows.
    Definition so_far() const;
    /// Fails if the declarations do not fit together.
    Definition finish() const;

private:
    struct Declared {
        Context context;
        bool follows_query = false;
    };
    struct LooseFlow {
        Flow flow;
        Binding binding;
        Context context;
    };

    Name qualify(Name name, const Name& scope) const;
    /// Resolves the query's names, and gives what a fingerprint needs of it.
    std::string bind(Query& query, const Context& context) const;
    void bind_parents(Dataset& dataset, const Context& context) const;

    session::Session& session_;
    Definition definition_;
    /// One for each dataset, and for each check.
    std::vector<Declared> declared_;
    std::vector<Context> check_contexts_;
    std::vector<LooseFlow> flows_;
    std::map<std::string, std::string, LessIgnoreCase> functions_;
};

}  // namespace lochan::pipeline
