#pragma once

#include "core/analysis/ClusterProfile.h"
#include "widgets/Ticks.h"

#include <QPicture>
#include <QWidget>

namespace lloydscope {

/// A profile as two curves over the axis that the columns run along, in that axis's direction.
/// Columns that were not clustered lie on grey, and do not count for the upright scale.
class ClusterSpectrum : public QWidget {
    Q_OBJECT

public:
    ClusterSpectrum();

    /// Forgets the profile. `clustered` is ascending, or empty for all columns.
    void setColumns(const SourceInfo& source, std::span<const std::int32_t> clustered);
    void setProfile(ClusterProfile profile, const QColor& colour);
    /// What it would paint at another size, for a file.
    QPicture record(QSize size) const;

    /// "energy (eV)".
    const QString& axisName() const { return m_axisName; }
    /// Where a value on the axis and a mean are drawn.
    QPointF toScreen(double position, double mean) const;

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Channel {
        int column;
        double position;
        bool isClustered;
    };

    void layOut();
    void paint(QPainter& painter) const;
    double xOf(double position) const { return toScreen(position, m_low).x(); }
    void paintAxes(QPainter& painter) const;
    void paintKey(QPainter& painter) const;
    void paintCurve(QPainter& painter, const std::vector<double>& means) const;

    QString m_axisName;
    QString m_unit;
    /// Ends the key in a file, which lacks the panel around it.
    QString m_note;
    bool m_onlyCounts = true;
    /// From left to right.
    std::vector<Channel> m_channels;
    ClusterProfile m_profile;
    QColor m_colour;
    double m_left = 0;
    double m_right = 1;
    double m_low = 0;
    double m_high = 1;
    std::vector<Tick> m_levels;
    QRectF m_plot;
};

} // namespace lloydscope
