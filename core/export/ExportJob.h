#pragma once

#include "core/data/Error.h"
#include "core/data/SourceWatch.h"
#include "core/export/Export.h"

namespace lloydscope {

/// One export as its format sees it. Whatever the result lacks is fetched when first asked for;
/// that throws Cancelled, or Error if it takes a source that is gone or has changed.
class ExportJob {
public:
    /// All three must outlive the job.
    ExportJob(const ExportRequest& request, const Result& result, Monitor& monitor);

    const ExportRequest& request() const { return m_request; }
    Destination destination() const;
    const Result& result() const { return m_result; }
    const DatasetInfo& info() const { return m_result.info; }
    int k() const { return m_result.shown.k(); }
    Monitor& monitor() const { return m_monitor; }

    /// One per source row; -1 for a row left out.
    const std::vector<std::int32_t>& labels();
    /// The source rows of the request's selection, ascending; none without one.
    std::vector<std::int64_t> selectedRows() const;
    /// Known to give the run's matrix still. Its annotations are those that it has now.
    RowSource& source();
    /// Throws Error if its files have changed during the job. Its own reads check that.
    void confirmSource() const { m_watch.confirm(); }
    /// Projects at most `maxPoints` rows, in the way of the result's own points if it has any.
    PointCloud project(std::int64_t maxPoints);

    /// What the result has, and what has been fetched.
    const RunDetails& details() const { return *m_details; }
    void fetchMeans();
    /// Also those of the columns that were left out, which a run file lacks. Without the source it
    /// makes do with the others, and warns.
    void fetchAllMeans();
    /// These do without, and warn, where the others would throw Error.
    void tryRowNames();
    void tryDistances();
    /// Calls `fetch`. If that throws Error, it warns that the file lacks `part`.
    bool attempt(const std::string& part, const std::function<void()>& fetch);

    void warn(std::string sentence) { m_warnings.push_back(std::move(sentence)); }
    const std::vector<std::string>& warnings() const { return m_warnings; }

private:
    const Dataset& dataset();
    /// Whether the dataset is too large to hold.
    bool isFed() { return dataset().matrix.rows() == 0; }
    std::vector<double> computeMeans();
    RunDetails& ownDetails();

    const ExportRequest& m_request;
    const Result& m_result;
    Monitor& m_monitor;
    SourceWatch m_watch;
    std::vector<std::int32_t> m_labels;
    std::unique_ptr<RowSource> m_source;
    std::string m_sourceFault; ///< Why there is none, once that has been found out.
    std::shared_ptr<const Dataset> m_dataset;
    RunDetails m_ownDetails;
    const RunDetails* m_details;
    std::vector<std::string> m_warnings;
};

} // namespace lloydscope
