#pragma once

#include "core/analysis/ImageShape.h"
#include "core/analysis/Statistics.h"
#include "core/matrix/SourceInfo.h"
#include "widgets/ClusterKey.h"

#include <QPixmap>
#include <QTableView>
#include <QWidget>

#include <vector>

class QLabel;

namespace lloydscope {

/// A row's values as the image that they are, from black for the least to white for the greatest,
/// with sharp pixels, within a square of `side` logical ones.
QPixmap rowImage(const std::vector<double>& values, const ImageShape& shape, int side);

/// A few rows with their distances; as images, if they are.
class RowListView : public QTableView {
    Q_OBJECT

public:
    RowListView(const char* name, const QString& accessibleName);

    void setRows(std::vector<ListedRow> rows, const std::optional<ImageShape>& shape);
    void setKey(const ClusterKey& key);
    const std::vector<ListedRow>& rows() const;

signals:
    void rowClicked(std::int64_t row);

private:
    class Model;
    Model* m_model;
};

/// The chosen row: its name, its cluster through the iterations, its annotations and its values.
class RowPanel : public QWidget {
    Q_OBJECT

public:
    RowPanel();

    /// Sets the source that later reports describe.
    void setColumns(const SourceInfo& source, const std::optional<ImageShape>& shape);
    /// Of `iteration`, in a run that has `iterations`.
    void setReport(RowReport report, int iteration, int iterations);
    void setKey(const ClusterKey& key);
    /// Says "Reading…" until a report comes.
    void clear();

private:
    class Values;
    class StayStrip;

    void showReport();

    std::optional<RowReport> m_report;
    std::optional<ImageShape> m_shape;
    ClusterKey m_key;
    QLabel* m_image;
    QLabel* m_name;
    QLabel* m_cluster;
    QLabel* m_stays;
    StayStrip* m_strip;
    Values* m_values;
};

} // namespace lloydscope
