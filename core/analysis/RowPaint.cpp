#include "core/analysis/RowPaint.h"

namespace lloydscope {

void RowPaint::setColouring(std::shared_ptr<const Colouring> colouring) {
    m_colouring = std::move(colouring);
    for (int shade = 0; m_colouring && shade < Colouring::levels; ++shade) {
        const Rgb colour = m_colouring->scale ? scaleColour(shade / (Colouring::levels - 1.0))
                                              : clusterColour(shade);
        m_shades[shade] = isDark() ? forDarkPaper(colour) : colour;
    }
    m_shades[Colouring::other] = unlabelledColour;
    m_shades[Colouring::missing] = isDark() ? rgb(78, 82, 90) : rgb(200, 200, 200);
}

Rgb RowPaint::faded(Rgb colour) const {
    const int ground = isDark() ? 40 : 238;
    const auto fade = [ground](int channel) { return ground + (channel - ground) / 6; };
    return rgb(fade(redOf(colour)), fade(greenOf(colour)), fade(blueOf(colour)));
}

Rgb RowPaint::ofCentroid(int cluster) const {
    const Rgb colour = m_colouring ? paper : palette.of(cluster);
    return chosen && cluster != *chosen ? faded(colour) : colour;
}

} // namespace lloydscope
