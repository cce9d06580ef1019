#include "core/matrix/Quality.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/BatchPass.h"

#include <atomic>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace lloydscope {
namespace {

/// In any case, since mice write Rpl13 and mt-Co1.
bool hasGenePrefix(std::string_view name, std::string_view prefix) {
    return name.size() > prefix.size() && lowerCase(name.substr(0, prefix.size())) == prefix;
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

MeasuredQuality::MeasuredQuality(RowSource& source, RowRange rows, Monitor& monitor)
    : m_title(source.info().title()) {
    requireMemory(double(rows.size()) * sizeof(RowQuality), "Measuring " + m_title);
    const QualityMeter meter(source.info());
    m_rows.resize(rows.size());
    std::atomic<bool> hasFraction = false;
    std::atomic<bool> hasLarge = false;
    std::atomic<bool> hasNegative = false;
    const auto measure = [&](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row)
            m_rows[batch.first + row] = meter.of(batch, row);
        const auto note = [&](std::atomic<bool>& isSeen, const auto& holds) {
            if (!isSeen && std::ranges::any_of(batch.values, holds))
                isSeen = true;
        };
        note(hasFraction, [](double value) { return value > std::floor(value); });
        note(hasLarge, [](double value) { return value > largestLogarithm; });
        note(hasNegative, [](double value) { return value < 0; });
    };
    readBatches(source, {.rows = rows, .work = measure}, monitor);
    m_areCounts = !hasNegative && (hasLarge || !hasFraction);
}

Annotation MeasuredQuality::figure(QualityFigure which) const {
    if (which == QualityFigure::Mito && !m_areCounts) {
        throw Error("The mitochondrial share needs counts, and the values of " + m_title +
                    " look logged or scaled. Choose the counts, which are often in layers or raw "
                    "⟦option dataset⟧.");
    }
    Annotation values = Annotation::zeros(std::ssize(m_rows), true);
    std::ranges::transform(m_rows, values.numbers.begin(),
                           [&](const RowQuality& row) { return row.at(std::size_t(which)); });
    return values;
}

std::vector<std::string> uniqueGeneNames(const SourceInfo& source) {
    std::unordered_set<std::string> taken(source.columnNames.begin(), source.columnNames.end());
    std::unordered_map<std::string, int> uses;
    std::vector<std::string> names(source.columns);
    for (int column = 0; column < source.columns; ++column) {
        const std::string name = names[column] = source.columnName(column);
        for (bool isFree = uses.emplace(name, 0).second; !isFree;) {
            names[column] = name + '-' + std::to_string(++uses[name]);
            isFree = taken.insert(names[column]).second;
        }
    }
    return names;
}

} // namespace lloydscope
