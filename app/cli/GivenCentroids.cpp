#include "app/cli/GivenCentroids.h"

#include "app/cli/ChooseDataset.h"
#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <cmath>
#include <filesystem>
#include <format>
#include <utility>

namespace lloydscope::cli {
namespace {

/// Both halves may hold colons, so the file is the longest start that exists.
std::size_t fileLength(const std::string& argument) {
    for (std::size_t end = argument.size(); end != std::string::npos && end > 0;
         end = argument.rfind(':', end - 1)) {
        if (std::error_code absent; std::filesystem::exists(argument.substr(0, end), absent))
            return end;
    }
    return std::min(argument.rfind(':'), argument.size());
}

std::unique_ptr<RowSource> open(const std::string& argument, Monitor& monitor) {
    const std::size_t length = fileLength(argument);
    const std::string file = argument.substr(0, length);
    if (length + 1 < argument.size())
        return openSource({file, argument.substr(length + 1)}, monitor);
    const Catalogue catalogue = readCatalogue(file, monitor);
    return openSource({file, catalogue.isRunFile
                                 ? "/centroids"
                                 : chooseDataset(catalogue, "--centroids " + file + ':')},
                      monitor);
}

[[noreturn]] void refuseShape(const std::string& name, std::int64_t k, std::int64_t width,
                              const std::string& data, std::int64_t rows, int columns) {
    throw Error(std::format("The centroids {} are {} x {}, but {} is {} x {}. Give one row per "
                            "cluster, with the data's columns.",
                            name, formatCount(k), formatCount(width), data, formatCount(rows),
                            formatCount(columns)));
}

} // namespace

GivenCentroids::GivenCentroids(const std::string& argument, const SourceInfo& data,
                               Monitor& monitor) {
    const std::unique_ptr<RowSource> source = open(argument, monitor);
    const SourceInfo& info = source->info();
    m_name = info.title();
    if (info.rows > data.rows || !std::in_range<int>(info.rows))
        refuseShape(m_name, info.rows, info.columns, data.dataset, data.rows, data.columns);
    m_k = int(info.rows);
    requireMemory(double(info.rows) * info.columns * sizeof(double), "Reading " + m_name);
    m_values.resize(info.rows * info.columns);
    source->read(0, info.rows, m_values.data());
}

std::vector<float> GivenCentroids::seeds(const DatasetInfo& dataset) const {
    const std::size_t columns = dataset.shift.size();
    if (m_values.size() != m_k * columns) {
        refuseShape(m_name, m_k, std::ssize(m_values) / m_k,
                    (dataset.recipe == Recipe() ? "" : "the prepared ") + dataset.source.dataset,
                    dataset.rows(), dataset.columns());
    }
    std::vector<float> seeds(m_values.size());
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        seeds[index] = float(m_values[index] - dataset.shift[index % columns]);
        if (!std::isfinite(seeds[index])) {
            throw Error(std::format("Row {} of the centroids {} holds {:g}. Give finite values "
                                    "within the range of float32.",
                                    index / columns, m_name, m_values[index]));
        }
    }
    return seeds;
}

} // namespace lloydscope::cli
