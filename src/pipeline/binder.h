#pragma once

#include "pipeline/rules.h"
#include "pipeline/workspace.h"

namespace lochan::pipeline {

/// A query, analyzed over the inputs that this run gives it.
struct Bound {
    resolved::PlanPtr plan;
    Labels labels;
    /// Those of the views that it reads.
    std::vector<AppliedRule> rules;
    /// The files whose bad records are kept, by label.
    std::map<const plan::Relation*, std::pair<std::string, FileRows>> files;

    /// The leaves that stand for streams.
    std::set<const resolved::Plan*> streams;
    /// Where the streams stand once these rows are stored.
    FlowState progress;
    /// "2 new files", for each stream that has anything.
    std::set<std::string> news;
    std::set<std::string> warnings;
    /// One of the files that were taken earlier and are no longer there.
    std::optional<std::string> vanished_file;
};

/// Binds one query, perhaps several times. It keeps what it has inferred from files.
class Binder {
public:
    Binder(Workspace& workspace, const Query& query) : workspace_(workspace), query_(query) {}

    /// With `only_new`, streams give what has come since `earlier`, and else all that they have. The caller
    /// locates errors.
    Bound bind(const FlowState& earlier = {}, bool only_new = false);

private:
    struct Pass {
        const FlowState& earlier;
        bool only_new;
        Bound bound;
        std::set<std::string> listed;
    };

    resolved::PlanPtr analyze(Pass& pass, const Query& query);
    resolved::PlanPtr of_table(Pass& pass, session::Execution& execution, const Leaf& leaf);
    resolved::PlanPtr of_view(Pass& pass, const Dataset& view, bool is_streamed);
    resolved::PlanPtr of_table_stream(Pass& pass, session::Execution& execution, const plan::TableName& node);
    resolved::PlanPtr of_files(Pass& pass, session::Execution& execution, const plan::Relation& node, const Leaf& leaf);
    std::vector<files::File> take_files(Pass& pass, const std::vector<files::File>& listed) const;
    FileRows open_files(session::Execution& execution, files::Read read,
                        const std::optional<std::string>& known_schema);

    Workspace& workspace_;
    const Query& query_;
    /// By the node, and a digest of the files chosen.
    std::map<std::pair<const plan::Relation*, std::string>, FileRows> opened_;
};

/// What keeps the rows that a query makes of new input from being simply appended: "it groups a stream".
std::optional<std::string> why_needs_whole_streams(const Bound& bound);

/// All of a table or view.
resolved::PlanPtr read_whole(Workspace& workspace, const Name& name);

}  // namespace lochan::pipeline
