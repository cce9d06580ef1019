#pragma once

#include "core/analysis/Colouring.h"
#include "widgets/ClusterColours.h"

#include <array>
#include <memory>

namespace lloydscope {

/// Gives each matrix row its colour: its shade's if there is a colouring, else its cluster's.
/// A label of -1 stands for no cluster yet. A copy may go to another thread.
class RowPaint {
public:
    void setK(int k);
    /// May be null.
    void setColouring(std::shared_ptr<const Colouring> colouring);
    /// Fades all other clusters.
    void choose(std::optional<int> cluster);

    int k() const { return int(m_clusters.size()); }
    const Colouring* colouring() const { return m_colouring.get(); }
    std::optional<int> chosen() const { return m_chosen; }

    QRgb ofShade(std::uint8_t shade) const { return m_shades[shade]; }
    QRgb full(std::int64_t row, int label) const {
        if (m_colouring)
            return m_shades[m_colouring->shades[row]];
        return label < 0 ? unlabelledColour : m_clusters[label];
    }
    /// Faded, if another cluster is chosen.
    QRgb shown(std::int64_t row, int label) const { return fadeOthers(full(row, label), label); }
    /// Under a colouring it is white, since a cluster's colour would pass for a shade.
    QRgb ofCentroid(int cluster) const;

private:
    QRgb fadeOthers(QRgb colour, int label) const {
        const auto fade = [](int channel) { return 238 + (channel - 238) / 6; };
        return !m_chosen || label == m_chosen
                   ? colour
                   : qRgb(fade(qRed(colour)), fade(qGreen(colour)), fade(qBlue(colour)));
    }

    std::vector<QRgb> m_clusters;
    std::shared_ptr<const Colouring> m_colouring;
    std::array<QRgb, 256> m_shades{};
    std::optional<int> m_chosen;
};

} // namespace lloydscope
