#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/RowBatch.h"

#include <array>

// What tells cells and their genes from other data, and a good cell from a bad one.
namespace lloydscope {

/// Whether this is an id of Ensembl, WormBase or FlyBase.
bool isGeneId(std::string_view name);
/// Whether a list has enough ids, or genes that every cell has, to be one of genes.
bool namesGenes(std::span<const std::string> names);
/// Whether the file says so, or the columns' names do.
bool isOfCells(const SourceInfo& source);

enum class QualityFigure { Total, Detected, Mito };
/// As a condition spells them.
constexpr std::array qualityNames{"total", "detected", "mito"};
/// As the window does.
constexpr std::array qualityTitles{"Total", "Genes detected", "Mitochondrial %"};

/// By QualityFigure: a row's sum, how many of its values are above 0, and the percentage of the sum
/// that lies in mitochondrial genes.
using RowQuality = std::array<float, 3>;

/// Measures a source's own values, without its gaps and its otherFeatures.
class QualityMeter {
public:
    explicit QualityMeter(const SourceInfo& source);

    bool hasMito() const { return m_hasMito; }
    /// The batch has all columns.
    RowQuality of(RowBatch& batch, std::int64_t row) const;

private:
    enum class Role : std::uint8_t { Gene, Mito, Other };

    std::vector<Role> m_roles;
    bool m_hasMito = false;
};

/// Values that are not whole, and none above this, are taken for the logarithms of counts.
constexpr double largestLogarithm = 30;

/// The figures of some rows, read in one pass. Its functions throw Cancelled or Error.
class MeasuredQuality {
public:
    MeasuredQuality(RowSource& source, RowRange rows, Monitor& monitor);

    /// Whether the values are neither logged nor scaled. Otherwise a share of them means nothing.
    bool areCounts() const { return m_areCounts; }
    Annotation figure(QualityFigure which) const;

private:
    std::string m_title;
    std::vector<RowQuality> m_rows;
    bool m_areCounts = true;
};

/// The columns' names, with -1, -2 and so on after those that repeat, as scanpy makes them unique.
std::vector<std::string> uniqueGeneNames(const SourceInfo& source);

} // namespace lloydscope
