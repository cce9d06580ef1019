#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/RunList.h"
#include "core/analysis/Comparison.h"
#include "core/analysis/RowSet.h"

#include <map>

namespace lloydscope {

/// Compares a run with another, or with a field of its source, on a worker thread. Only the latest
/// request is answered.
class CompareJobs : public QObject {
    Q_OBJECT

public:
    explicit CompareJobs(QObject* parent);

    /// Each at its iteration. They must have the same source rows.
    void compare(const KeptRun& first, const KeptRun& second);
    /// `field` is a column or an annotation of the origin's source.
    void compare(const KeptRun& first, const std::shared_ptr<const DatasetOrigin>& origin,
                 RowField field);
    /// Finds the rows in one cell of the table.
    void select(const std::shared_ptr<const Comparison>& comparison, int first, int second);
    void abandon();

signals:
    /// A `warning` says why the rows may not be the same. Finding that out may take a while, and
    /// the comparison then comes once before, without it.
    void compared(const std::shared_ptr<const lloydscope::Comparison>& comparison,
                  const QString& warning);
    /// Null for no row.
    void selected(const std::shared_ptr<const lloydscope::RowSet>& rows);
    void failed(const QString& message);

private:
    std::string warningFor(const OpenData& first, const OpenData& second, Monitor& monitor);
    Delivery deliver(const std::shared_ptr<const Comparison>& comparison,
                     const std::string& warning = {});

    /// By the source's file and the two content hashes. Only the comparer's worker uses it.
    std::map<std::array<std::string, 3>, std::string> m_warnings;
    JobRunner m_comparer{this};
    JobRunner m_selector{this};
};

} // namespace lloydscope
