#pragma once

#include "core/analysis/Colouring.h"
#include "core/analysis/Palette.h"
#include "core/analysis/RowSet.h"

#include <array>

namespace lloydscope {

/// Gives each matrix row its colour: its shade's if there is a colouring, else its cluster's.
/// A label of -1 stands for no cluster yet. A copy may go to another thread.
struct RowPaint {
    Palette palette;
    /// What lies behind the rows, and what marks them.
    Rgb paper = rgb(255, 255, 255);
    Rgb ink = rgb(0, 0, 0);
    /// Rows outside of either are faded.
    std::optional<int> chosen;
    std::shared_ptr<const RowSet> selection;

    /// May be null. Set the paper first.
    void setColouring(std::shared_ptr<const Colouring> colouring);
    const std::shared_ptr<const Colouring>& colouring() const { return m_colouring; }

    bool isDark() const { return greenOf(paper) < 128; }
    Rgb ofShade(std::uint8_t shade) const { return m_shades[shade]; }
    Rgb full(std::int64_t row, int label) const {
        if (m_colouring)
            return m_shades[m_colouring->shades[row]];
        return label < 0 ? unlabelledColour : palette.of(label);
    }
    bool fadesAny() const { return chosen || selection; }
    bool isFaded(std::int64_t row, int label) const {
        // Neither test branches on the row, as rows come in random order.
        const int isOther = chosen ? int(label != *chosen) : 0;
        return (isOther | (selection ? int(!selection->contains(row)) : 0)) != 0;
    }
    Rgb faded(Rgb colour) const;
    Rgb shown(std::int64_t row, int label) const {
        return isFaded(row, label) ? faded(full(row, label)) : full(row, label);
    }
    /// Under a colouring it is the paper's, since a cluster's colour would pass for a shade.
    Rgb ofCentroid(int cluster) const;

    bool operator==(const RowPaint&) const = default;

private:
    std::shared_ptr<const Colouring> m_colouring;
    std::array<Rgb, 256> m_shades{};
};

} // namespace lloydscope
