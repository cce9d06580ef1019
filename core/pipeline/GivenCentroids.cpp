#include "core/pipeline/GivenCentroids.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/pipeline/Opening.h"
#include "core/prepare/Preview.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

/// Our own centroids CSV has each cluster's number and size before its values.
int leadingColumns(const SourceInfo& info) {
    const std::vector<std::string>& names = info.columnNames;
    return names.size() > 2 && names[0] == "cluster" && names[1] == "count" ? 2 : 0;
}

/// `table` has rows of a cluster's number, its size and its centroid. The clusters of standardized
/// columns have the mean 0 together, and a variance of at most 1.
bool looksStandardized(std::span<const double> table, std::size_t width) {
    for (std::size_t column = 2; column < width; ++column) {
        double rows = 0;
        double sum = 0;
        double squares = 0;
        for (std::size_t start = 0; start < table.size(); start += width) {
            const double size = table[start + 1];
            rows += size;
            sum += size * table[start + column];
            squares += size * table[start + column] * table[start + column];
        }
        if (!(std::abs(sum) < 0.01 * rows && squares < 1.01 * rows))
            return false;
    }
    return true;
}

/// Of a SourceInfo or a DatasetInfo.
template <typename Info>
std::vector<std::string> columnNamesOf(const Info& info, int first, int end) {
    std::vector<std::string> names;
    for (int column = first; column < end; ++column)
        names.push_back(info.columnName(column));
    return names;
}

/// The run whose centroids these are, if any.
std::optional<DatasetInfo> runOf(const SourceAddress& centroids, Monitor& monitor) {
    if (centroids.dataset != "/centroids" || !readCatalogue(centroids.file, monitor).isRunFile)
        return std::nullopt;
    try {
        return readResult(centroids.file, monitor).info;
    } catch (const Error&) {
        // Its centroids will do, but it is too damaged to say more.
        return std::nullopt;
    }
}

[[noreturn]] void refuseShape(const std::string& name, std::int64_t k, std::int64_t width,
                              const std::string& data, std::int64_t rows, int columns) {
    throw Error(formatText("The centroids {} are {} x {}, but {} is {} x {}. Give one row per "
                           "cluster, with the data's columns.",
                           name, formatCount(k), formatCount(width), data, formatCount(rows),
                           formatCount(columns)));
}

} // namespace

GivenCentroids::GivenCentroids(SourceAddress address, const SourceInfo& data, Monitor& monitor)
    : m_address(std::move(address)) {
    if (m_address.dataset.empty()) {
        const Catalogue catalogue = readCatalogue(m_address.file, monitor);
        m_address.dataset = catalogue.isRunFile
                                ? "/centroids"
                                : obviousDataset(catalogue, {"centroids", m_address.file + ':'});
    }
    const std::unique_ptr<RowSource> source = openSource(m_address, monitor);
    const SourceInfo& info = source->info();
    m_name = info.title();
    if (info.rows > data.rows || !std::in_range<int>(info.rows))
        refuseShape(m_name, info.rows, info.columns, data.title(), data.rows, data.columns);
    m_k = int(info.rows);
    requireMemory(double(info.rows) * info.columns * sizeof(double), "Reading " + m_name);
    m_values.resize(info.rows * info.columns);
    source->read(0, info.rows, m_values.data());
    const int leading = leadingColumns(info);
    m_run = runOf(m_address, monitor);
    m_columnNames = m_run && m_run->columns() == info.columns
                        ? columnNamesOf(*m_run, 0, info.columns)
                        : columnNamesOf(info, leading, info.columns);
    if (leading > 0) {
        m_areStandardized = looksStandardized(m_values, info.columns);
        std::int64_t place = 0;
        std::vector<double> kept;
        for (const double value : m_values) {
            if (place++ % info.columns >= leading)
                kept.push_back(value);
        }
        m_values = std::move(kept);
    }
}

int GivenCentroids::k(int requested) const {
    if (requested != 0 && requested != m_k) {
        throw Error(formatText("K is {}, but the centroids {} have {}. Leave K out ⟦option k⟧.",
                               requested, m_name, formatCount(m_k, "row")));
    }
    return m_k;
}

void GivenCentroids::addInputsTo(WriteRules& rules) const {
    if (m_run) {
        rules.inputs.push_back(m_run->source);
        rules.earlierFiles.push_back(m_address.file);
    } else {
        rules.inputs.push_back(m_address);
    }
}

Suggestion GivenCentroids::recipeFor(RowSource& source, Recipe given, Monitor& monitor) const {
    if (given.prepare.empty()) {
        if (m_areStandardized && !suggestRecipe(source, given, monitor).recipe.prepare.empty()) {
            throw Error("The centroids " + m_name +
                        " are of standardized columns. Give their run file in their place, or add "
                        "the steps of that run ⟦option prepare standardize⟧.");
        }
        given.prepare = m_run && !m_run->recipe.prepare.empty() ? m_run->recipe.prepare : "none";
    }
    // Centroids with fewer columns may lack the identifiers, which the suggestion then leaves out.
    const std::size_t width = m_run ? m_run->preparation.columns.size() : m_columnNames.size();
    if (width != chosenColumns(given, source.info()).size())
        return suggestRecipe(source, given, monitor);
    if (prepare::parseSteps(given.prepare).empty())
        given.prepare.clear();
    return {given};
}

std::vector<double> GivenCentroids::seeds(const DatasetInfo& dataset,
                                          std::vector<std::string>& warnings) const {
    const std::vector<std::int64_t> places = placesOfColumns(dataset, warnings);
    std::vector<double> seeds;
    seeds.reserve(m_k * places.size());
    for (std::int64_t row = 0; row < m_k; ++row) {
        for (int column = 0; column < dataset.columns(); ++column) {
            const double value = m_values[row * std::ssize(m_columnNames) + places[column]];
            seeds.push_back(value - dataset.shift[column]);
            if (!std::isfinite(float(seeds.back()))) {
                throw Error(formatText("Row {} of the centroids {} holds {:g}. Give finite values "
                                       "within the range of float32.",
                                       row, m_name, value));
            }
        }
    }
    return seeds;
}

std::vector<std::int64_t>
GivenCentroids::placesOfColumns(const DatasetInfo& dataset,
                                std::vector<std::string>& warnings) const {
    const std::vector<std::string> names = columnNamesOf(dataset, 0, dataset.columns());
    const std::string data =
        (dataset.recipe == Recipe() ? "" : "the prepared ") + dataset.source.title();
    if (hasColumnTitles(names) && hasColumnTitles(m_columnNames)) {
        const auto [places, lacking, twice] = matchColumns(names, m_columnNames);
        if (!lacking.empty()) {
            throw Error(formatText("The centroids {} lack {} of {}: {}. Give centroids with the "
                                   "data's columns, or choose and prepare those as theirs were.",
                                   m_name, formatCount(std::ssize(lacking), "column"), data,
                                   formatList(lacking)));
        }
        if (!twice.empty()) {
            throw Error(formatText("The centroids {} do not have the columns of {} in the same "
                                   "order, and more than one is named {}. Put them in that order.",
                                   m_name, data, formatList(twice)));
        }
        return places;
    }
    if (names.size() != m_columnNames.size())
        refuseShape(m_name, m_k, std::ssize(m_columnNames), data, dataset.rows(),
                    dataset.columns());
    if (hasColumnTitles(names) || hasColumnTitles(m_columnNames)) {
        warnings.push_back(formatText("The columns of the centroids {} are matched by place with "
                                      "those of {}, as only one of them has names.",
                                      m_name, data));
    }
    std::vector<std::int64_t> places(names.size());
    std::iota(places.begin(), places.end(), 0);
    return places;
}

} // namespace lloydscope
