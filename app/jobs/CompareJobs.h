#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/RunList.h"
#include "core/analysis/Comparison.h"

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
    void compared(const std::shared_ptr<const lloydscope::Comparison>& comparison);
    /// Null for no row.
    void selected(const std::shared_ptr<const lloydscope::RowSet>& rows);
    void failed(const QString& message);

private:
    Delivery deliver(Comparison comparison);

    JobRunner m_comparer{this};
    JobRunner m_selector{this};
};

} // namespace lloydscope
