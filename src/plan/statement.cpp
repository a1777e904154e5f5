#include "plan/statement.h"

namespace lochan::plan {

template <class T>
StatementPtr make_statement(T node, Span span) {
    return std::make_shared<const Statement>(Statement{std::move(node), span});
}

template StatementPtr make_statement(Query, Span);
template StatementPtr make_statement(Insert, Span);
template StatementPtr make_statement(MultiInsert, Span);
template StatementPtr make_statement(InsertDirectory, Span);
template StatementPtr make_statement(Update, Span);
template StatementPtr make_statement(Delete, Span);
template StatementPtr make_statement(Merge, Span);
template StatementPtr make_statement(Truncate, Span);
template StatementPtr make_statement(CopyInto, Span);
template StatementPtr make_statement(CreateTable, Span);
template StatementPtr make_statement(CloneTable, Span);
template StatementPtr make_statement(AlterTable, Span);
template StatementPtr make_statement(CreateView, Span);
template StatementPtr make_statement(CreateNamespace, Span);
template StatementPtr make_statement(AlterNamespace, Span);
template StatementPtr make_statement(CreateCatalog, Span);
template StatementPtr make_statement(CreateVolume, Span);
template StatementPtr make_statement(CreateFunction, Span);
template StatementPtr make_statement(Drop, Span);
template StatementPtr make_statement(CommentOn, Span);
template StatementPtr make_statement(Optimize, Span);
template StatementPtr make_statement(Vacuum, Span);
template StatementPtr make_statement(Restore, Span);
template StatementPtr make_statement(Reorg, Span);
template StatementPtr make_statement(ConvertToDelta, Span);
template StatementPtr make_statement(GenerateManifest, Span);
template StatementPtr make_statement(CallProcedure, Span);
template StatementPtr make_statement(Analyze, Span);
template StatementPtr make_statement(RepairTable, Span);
template StatementPtr make_statement(Cache, Span);
template StatementPtr make_statement(SetOption, Span);
template StatementPtr make_statement(ResetOption, Span);
template StatementPtr make_statement(SetTimeZone, Span);
template StatementPtr make_statement(Use, Span);
template StatementPtr make_statement(DeclareVariable, Span);
template StatementPtr make_statement(SetVariable, Span);
template StatementPtr make_statement(ExecuteImmediate, Span);
template StatementPtr make_statement(Show, Span);
template StatementPtr make_statement(Describe, Span);
template StatementPtr make_statement(Explain, Span);
template StatementPtr make_statement(ListFiles, Span);

}  // namespace lochan::plan
