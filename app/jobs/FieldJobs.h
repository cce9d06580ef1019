#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/Colouring.h"
#include "core/analysis/Placement.h"
#include "core/analysis/RowField.h"

#include <map>

namespace lloydscope {

/// Reads fields on worker threads and makes axes and colours of them. The source is open only
/// during a job. A request replaces the last of its kind; the fields in use are not read again.
class FieldJobs : public QObject {
    Q_OBJECT

public:
    FieldJobs();

    /// Abandons all work. Without an origin, nothing can be asked for.
    void setOrigin(std::shared_ptr<const DatasetOrigin> origin);

    /// Two or three numeric fields; or none, which only abandons the last request.
    void place(const std::vector<RowField>& axes);
    /// Likewise.
    void colour(std::optional<RowField> field);

    bool isBusy() const { return m_placer.isBusy() || m_colourer.isBusy(); }

signals:
    void placed(const std::shared_ptr<const lloydscope::Placement>& placement);
    void coloured(const std::shared_ptr<const lloydscope::Colouring>& colouring);
    void placingFailed(const QString& message);
    void colouringFailed(const QString& message);
    void busyChanged();

private:
    using Values = std::map<RowField, std::shared_ptr<const Annotation>>;

    Values atHand() const;
    static Values fetch(const DatasetOrigin& origin, const std::vector<RowField>& fields,
                        const Values& known, const Monitor& monitor);

    std::shared_ptr<const DatasetOrigin> m_origin;
    Values m_axisValues;
    Values m_colourValues;
    JobRunner m_placer;
    JobRunner m_colourer;
};

} // namespace lloydscope
