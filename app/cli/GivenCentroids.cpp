#include "app/cli/GivenCentroids.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/NamedArray.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <cmath>
#include <utility>

namespace lloydscope::cli {
namespace {

/// Our own centroids CSV has each cluster's number and size before its values.
int leadingColumns(const SourceInfo& info) {
    const std::vector<std::string>& names = info.columnNames;
    return names.size() > 2 && names[0] == "cluster" && names[1] == "count" ? 2 : 0;
}

[[noreturn]] void refuseShape(const std::string& name, std::int64_t k, std::int64_t width,
                              const std::string& data, std::int64_t rows, int columns) {
    throw Error(formatText("The centroids {} are {} x {}, but {} is {} x {}. Give one row per "
                           "cluster, with the data's columns.",
                           name, formatCount(k), formatCount(width), data, formatCount(rows),
                           formatCount(columns)));
}

} // namespace

GivenCentroids::GivenCentroids(const std::string& argument, const SourceInfo& data,
                               Monitor& monitor) {
    m_address = splitArgument(argument);
    if (m_address.dataset.empty()) {
        const Catalogue catalogue = readCatalogue(m_address.file, monitor);
        m_address.dataset = catalogue.isRunFile
                                ? "/centroids"
                                : chooseDataset(catalogue, "--centroids " + m_address.file + ':');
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
    if (const int leading = leadingColumns(info); leading > 0) {
        std::int64_t place = 0;
        std::vector<double> kept;
        for (const double value : m_values) {
            if (place++ % info.columns >= leading)
                kept.push_back(value);
        }
        m_values = std::move(kept);
    }
}

std::vector<float> GivenCentroids::seeds(const DatasetInfo& dataset) const {
    const std::size_t columns = dataset.shift.size();
    if (m_values.size() != m_k * columns) {
        refuseShape(m_name, m_k, std::ssize(m_values) / m_k,
                    (dataset.recipe == Recipe() ? "" : "the prepared ") + dataset.source.title(),
                    dataset.rows(), dataset.columns());
    }
    std::vector<float> seeds(m_values.size());
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        seeds[index] = float(m_values[index] - dataset.shift[index % columns]);
        if (!std::isfinite(seeds[index])) {
            throw Error(formatText("Row {} of the centroids {} holds {:g}. Give finite values "
                                   "within the range of float32.",
                                   index / columns, m_name, m_values[index]));
        }
    }
    return seeds;
}

} // namespace lloydscope::cli
