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
class QPlainTextEdit;

namespace lloydscope {

/// A row's values as the image that they are, from black for the least to white for the greatest,
/// with sharp pixels, within a square of `side` logical ones.
QPixmap rowImage(const std::vector<double>& values, const ImageShape& shape, int side);

/// An image in the middle of a square of `side` logical pixels, which is empty for a null one.
QPixmap squarePixmap(const QImage& image, int side);

/// A few rows with their distances, and their texts or images if they have any.
class RowListView : public QTableView {
    Q_OBJECT

public:
    RowListView(const char* name, const QString& accessibleName);

    void setRows(std::vector<ListedRow> rows, const std::optional<ImageShape>& shape);
    void setKey(const ClusterKey& key);
    const std::vector<ListedRow>& rows() const;
    /// For rows of length 1: their cosine similarity in place of the distance.
    void setShowsSimilarity(bool showsSimilarity);

signals:
    void rowClicked(std::int64_t row);

private:
    class Model;

    void fitRows();

    bool m_hasShape = false;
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
    /// Takes in what the key's excerpts now have.
    void showReport();

private:
    class Values;
    class StayStrip;

    std::optional<RowReport> m_report;
    std::optional<ImageShape> m_shape;
    ClusterKey m_key;
    std::string m_shownText;
    QLabel* m_image;
    QLabel* m_name;
    QLabel* m_cluster;
    QLabel* m_stays;
    StayStrip* m_strip;
    QPlainTextEdit* m_text;
    Values* m_values;
};

} // namespace lloydscope
