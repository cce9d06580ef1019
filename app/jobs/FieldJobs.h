#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/Colouring.h"
#include "core/analysis/Placement.h"
#include "core/analysis/RowField.h"

#include <map>

namespace lloydscope {

/// Reads values on worker threads and makes axes and colours of them. The source is open only
/// during a job. A request replaces the last of its kind; the fields in use are not read again.
class FieldJobs : public QObject {
    Q_OBJECT

public:
    explicit FieldJobs(QObject* parent);

    /// Abandons all work. Without an origin, nothing can be asked for.
    void setOrigin(std::shared_ptr<const DatasetOrigin> origin);
    /// Finds the origin with the values of the matrix at `path`, as withValuesOf() does.
    void findOrigin(const std::string& path);

    /// On two or three numeric fields, in the source's units.
    void place(const std::vector<RowField>& axes, const Moment& moment);
    /// On the first columns of the matrix at `path`.
    void placeByEmbedding(const std::string& path);
    /// On the directions that separate the moment's centroids.
    void placeBySeparation(const Moment& moment);
    void abandonPlacing() { m_placer.abandon(); }
    /// Lets go of the values of the last axes.
    void dropAxes() { m_axisValues.clear(); }
    /// A column counts after the origin's row steps. None abandons the last request, and lets go of
    /// its values.
    void colour(std::optional<RowField> field, const Moment& moment);

    bool isBusy() const { return m_finder.isBusy() || m_placer.isBusy() || m_colourer.isBusy(); }

signals:
    void found(const std::shared_ptr<const lloydscope::DatasetOrigin>& origin);
    void placed(const std::shared_ptr<const lloydscope::Placement>& placement);
    void coloured(const std::shared_ptr<const lloydscope::Colouring>& colouring);
    void findingFailed(const QString& message);
    void placingFailed(const QString& message);
    void colouringFailed(const QString& message);
    void busyChanged();

private:
    using Values = std::map<RowField, std::shared_ptr<const Annotation>>;

    Values atHand() const;
    static Values fetch(const DatasetOrigin& origin, const std::vector<RowField>& fields,
                        const Values& known, const Moment& moment, Monitor& monitor);
    Delivery deliver(Placement placement, Values values = {});

    std::shared_ptr<const DatasetOrigin> m_origin;
    Values m_axisValues;
    Values m_colourValues;
    /// What the colourer was last asked for.
    std::optional<RowField> m_colourField;
    JobRunner m_finder{this};
    JobRunner m_placer{this};
    JobRunner m_colourer{this};
};

} // namespace lloydscope
