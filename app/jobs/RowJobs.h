#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/RowReport.h"

namespace lloydscope {

/// Finds out about single rows, on worker threads. Only the latest request of each kind is
/// answered.
class RowJobs : public QObject {
    Q_OBJECT

public:
    explicit RowJobs(QObject* parent);

    /// Answers only if the source names its rows.
    void readNames(const std::shared_ptr<const DatasetOrigin>& origin);
    void findMembers(const std::shared_ptr<const DatasetOrigin>& origin, const Moment& moment,
                     int cluster);
    /// `moment` may be of no run.
    void report(const std::shared_ptr<const DatasetOrigin>& origin, const Moment& moment,
                std::int64_t row);

    void abandonNames() { m_namer.abandon(); }
    void abandonMembers() { m_memberFinder.abandon(); }
    void abandonReport() { m_reporter.abandon(); }

signals:
    /// One per source row.
    void namesRead(const std::shared_ptr<const lloydscope::Annotation>& names);
    void membersFound(const lloydscope::Members& members);
    void reported(const lloydscope::RowReport& report);
    void failed(const QString& message);

private:
    JobRunner m_namer{this};
    JobRunner m_memberFinder{this};
    JobRunner m_reporter{this};
};

} // namespace lloydscope
