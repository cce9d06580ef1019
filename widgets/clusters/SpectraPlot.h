#pragma once

#include "core/analysis/Spectra.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Canvas.h"

namespace lloydscope {

/// The clusters' mean spectra, each in a band of one standard deviation, and one row's. Among many
/// clusters only the one that stands out has a band. A copy may go to another thread.
struct SpectraPlot {
    /// More curves would only make a blot.
    static constexpr std::size_t mostClusters = 100;

    Channels channels;
    /// They stand on the axis in place of numbers, unless there are none.
    std::vector<std::string> columnNames;
    /// What the values have been through, as in "normalize, log1p".
    std::string steps;

    /// Some of `k`, or all.
    std::vector<ClusterSpectrum> clusters;
    int k = 0;
    /// It stands out, and the others fade.
    std::optional<int> chosen;
    /// One value per column, or none.
    std::vector<double> row;
    QString rowName;
    std::optional<int> clusterOfRow;

    bool isEmpty() const { return clusters.empty() && row.empty(); }
    /// A figure lists the clusters, which on the screen the table above it does.
    Drawing draw(const Sheet& sheet, const ClusterKey& key, bool isFigure) const;
};

/// The plot on the screen.
class SpectraView : public Canvas {
    Q_OBJECT

public:
    SpectraView();

    const SpectraPlot& plot() const { return m_plot; }
    const ClusterKey& key() const { return m_key; }
    /// Where a value is drawn.
    QPointF placeOf(double position, double value) const;

    // These set the plot's members of the same names.
    void setChannels(Channels channels, std::vector<std::string> columnNames);
    void setSteps(std::string steps);
    void setClusters(std::vector<ClusterSpectrum> clusters, int k, std::optional<int> chosen = {},
                     std::optional<int> clusterOfRow = {});
    /// A matrix row and its values, or neither.
    void setRow(std::optional<std::int64_t> row, std::vector<double> values);

    void setKey(const ClusterKey& key);
    /// The curves stay until the next have come, but are marked as outdated.
    void setReading();

signals:
    /// A click near a curve, or else on none or on the chosen one.
    void clusterClicked(std::optional<int> cluster);

protected:
    Drawing draw() const override;
    QString toolTipAt(QPoint position) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    SpectraPlot m_plot;
    ClusterKey m_key;
    std::optional<std::int64_t> m_row;
    bool m_isReading = false;
};

} // namespace lloydscope
