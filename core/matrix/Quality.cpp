#include "core/matrix/Quality.h"

#include "core/matrix/BatchPass.h"

#include <strings.h>

#include <cmath>

namespace lloydscope {
namespace {

/// In any case, since mice write Rpl13 and mt-Co1.
bool hasGenePrefix(std::string_view name, std::string_view prefix) {
    return name.size() > prefix.size() &&
           strncasecmp(name.data(), prefix.data(), prefix.size()) == 0;
}

bool isRibosomal(std::string_view name) {
    return (hasGenePrefix(name, "rpl") || hasGenePrefix(name, "rps")) && name.size() <= 7 &&
           name.find_first_of("0123456789") <= 4;
}

} // namespace

bool isGeneId(std::string_view name) {
    return (name.starts_with("ENS") && name.find("G0") <= 7) || name.starts_with("WBGene") ||
           name.starts_with("FBgn");
}

bool namesGenes(std::span<const std::string> names) {
    return std::ranges::count_if(names, [](const std::string& name) {
               return isGeneId(name) || isRibosomal(name);
           }) >= 10;
}

bool isOfCells(const SourceInfo& source) {
    return source.subject == Subject::Cells || namesGenes(source.columnNames);
}

QualityMeter::QualityMeter(const SourceInfo& source) : m_roles(source.columns, Role::Gene) {
    for (std::size_t column = 0; column < source.columnNames.size(); ++column) {
        if (const std::string& name = source.columnNames[column];
            hasGenePrefix(name, "mt-") || hasGenePrefix(name, "mt:")) {
            m_roles[column] = Role::Mito;
            m_hasMito = true;
        }
    }
    for (const std::int32_t column : source.otherFeatures)
        m_roles[column] = Role::Other;
}

RowQuality QualityMeter::of(RowBatch& batch, std::int64_t row) const {
    double total = 0;
    double mito = 0;
    int detected = 0;
    batch.forEach(row, [&](int column, double value) {
        if (m_roles[column] == Role::Other || !std::isfinite(value))
            return;
        total += value;
        mito += m_roles[column] == Role::Mito ? value : 0;
        detected += int(value > 0);
    });
    return {float(total), float(detected), float(total > 0 ? 100 * mito / total : 0)};
}

std::vector<RowQuality> readQuality(RowSource& source, RowRange rows, Monitor& monitor) {
    requireMemory(double(rows.size()) * sizeof(RowQuality), "Measuring " + source.info().title());
    const QualityMeter meter(source.info());
    std::vector<RowQuality> all(rows.size());
    const auto measure = [&](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row)
            all[batch.first + row] = meter.of(batch, row);
    };
    readBatches(source, {.rows = rows, .work = measure}, monitor);
    return all;
}

Annotation figureOf(std::span<const RowQuality> rows, QualityFigure figure) {
    Annotation values = Annotation::zeros(std::ssize(rows), true);
    std::ranges::transform(rows, values.numbers.begin(),
                           [&](const RowQuality& row) { return row[std::size_t(figure)]; });
    return values;
}

} // namespace lloydscope
