#pragma once

#include "core/analysis/ClusterProfile.h"
#include "core/analysis/ImageShape.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Chart.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTableView;

namespace lloydscope {

/// A cluster or the selection against all rows: a table of the columns and, where they make one, a
/// spectrum or an image over it.
class ClusterProfilePanel : public QWidget {
    Q_OBJECT

public:
    enum Column { Name, Mean, Overall, WelchT };

    ClusterProfilePanel();

    /// Sets the source that later profiles describe. `clustered` lists the columns that went into
    /// the matrix in rising order, or is empty for all.
    void setColumns(const SourceInfo& source, std::span<const std::int32_t> clustered,
                    const std::optional<ImageShape>& shape);
    /// Whether the rows have weights. A profile takes no heed of them, and then says so.
    void setWeighted(bool isWeighted) { m_isWeighted = isWeighted; }
    void setKey(const ClusterKey& key);
    const ClusterProfile& profile() const;
    /// Whether a profile is shown, and no other is on its way.
    bool isCurrent() const { return !m_isReading && !profile().means.empty(); }
    /// Null unless one is shown.
    const ChartView* spectrum() const;
    /// A profile that is shown stays until the next has come, but is marked as outdated.
    void setReading();
    void setProfile(ClusterProfile profile);
    void clear();

signals:
    void profileChanged();
    /// A click on one of the source's columns.
    void columnChosen(int column);

private:
    class Model;

    /// Draws the bars and the spectrum in the colour of what the profile describes.
    void showColour();
    Chart spectrumIn(const QColor& colour) const;
    QString describeChannel(const Channels::Channel& channel) const;

    Model* m_model;
    QLabel* m_state;
    QLabel* m_values;
    QLineEdit* m_filter;
    QTableView* m_table;
    ChartView* m_spectrum;
    QWidget* m_spectrumFrame;
    QLabel* m_image;
    /// None unless the columns make a spectrum.
    Channels m_channels;
    bool m_isReading = false;
    bool m_isWeighted = false;
    std::optional<ImageShape> m_shape;
    ClusterKey m_key;
};

} // namespace lloydscope
