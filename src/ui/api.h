#pragma once

#include "explore/stored_rows.h"
#include "ui/http.h"
#include "ui/job.h"
#include "ui/recent.h"

namespace lochan::ui {

/// The calls that the page makes, each `POST /api/NAME` with JSON both ways. They are private to the page, which is
/// built into the same program.
class Api {
public:
    using Call = std::function<Json(const Json& arguments)>;
    using LongCall = std::function<Json(Job& job, const Json& arguments)>;

    explicit Api(std::string lake);

    Json call(const std::string& name, const Json& arguments);
    void upload(const Request& request);
    /// `file` is the id of a result, then `.csv` or `.parquet`.
    Response download(const std::string& file);

    void add(const std::string& name, Call call);
    /// One that answers with the id of a job. It runs in the session of the editor that `arguments` name, or a new one.
    void add_job(const std::string& name, LongCall call);
    /// Gives the description of the rows, with the id by which the page reads them.
    Json keep(std::shared_ptr<explore::StoredRows> rows);

    const std::string& lake() const { return lake_; }
    /// Shared by all short calls, so that each table's log is read once.
    session::Session& browser() { return browser_; }

private:
    void add_catalog_calls();
    void add_sql_calls();
    void add_job_calls();
    std::shared_ptr<Desk> desk_for(const Json& arguments);
    std::shared_ptr<explore::StoredRows> find_rows(const std::string& id);

    std::string lake_;
    session::Session browser_;
    std::map<std::string, Call> calls_;
    Recent<Desk> editors_{64};
    Recent<Job> jobs_{256};
    Recent<explore::StoredRows> results_{64};
};

}  // namespace lochan::ui
