#include "widgets/picture/RowPaint.h"

#include "widgets/Theme.h"

namespace lloydscope {

void RowPaint::setK(int k) {
    m_clusters.resize(std::min(this->k(), k));
    while (this->k() < k)
        m_clusters.push_back(clusterColour(this->k()));
    choose(m_chosen);
}

void RowPaint::setColouring(std::shared_ptr<const Colouring> colouring) {
    m_colouring = std::move(colouring);
    for (int shade = 0; m_colouring && shade < Colouring::levels; ++shade) {
        m_shades[shade] = m_colouring->scale ? scaleColour(shade / (Colouring::levels - 1.0))
                                             : clusterColour(shade);
    }
    m_shades[Colouring::other] = unlabelledColour;
    m_shades[Colouring::missing] = missingColour;
}

void RowPaint::choose(std::optional<int> cluster) {
    m_chosen = cluster && *cluster < k() ? cluster : std::nullopt;
}

QRgb RowPaint::ofCentroid(int cluster) const {
    return fadeOthers(m_colouring ? theme::paper.rgb() : m_clusters[cluster], cluster);
}

} // namespace lloydscope
