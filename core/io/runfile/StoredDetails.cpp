#include "core/data/RowsLeftOut.h"
#include "core/io/WholeAnnotation.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/StoredNames.h"
#include "core/io/hdf5/Vectors.h"
#include "core/io/runfile/RunFormat.h"

namespace lloydscope::runformat {
namespace {

using namespace hdf5;

void writeDistances(hid_t file, const DatasetInfo& dataset, const std::vector<double>& distances,
                    const Monitor& monitor) {
    ArrayWriter writer(file, "distances", nativeType<double>(), {hsize_t(dataset.source.rows)},
                       monitor);
    std::vector<double> piece;
    LeftOutCursor cursor(dataset.rowsLeftOut);
    auto distance = distances.begin();
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        piece.push_back(cursor.skips(row) ? std::nan("") : *distance++);
        if (piece.size() == 1 << 16 || row + 1 == dataset.source.rows) {
            writer.append(piece);
            piece.clear();
        }
    }
}

void writeMeans(hid_t file, const DatasetInfo& dataset, const std::vector<double>& means,
                const Monitor& monitor) {
    const std::size_t columns = dataset.source.columns;
    std::vector<double> kept(means.size(), std::nan(""));
    for (std::size_t first = 0; first < means.size(); first += columns) {
        for (const std::int32_t column : dataset.preparation.columns)
            kept[first + column] = means[first + column];
    }
    writeArray(file, "means", kept, monitor, dataset.source.columns);
}

std::vector<double> readDistances(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    auto distances =
        readArray<double>(file, "distances", dataset.source.rows, monitor, 0, Gaps::Allowed);
    LeftOutCursor cursor(dataset.rowsLeftOut);
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        const double distance = distances[row];
        if (cursor.skips(row)) {
            require(std::isnan(distance), "/distances has a value for a row left out");
        } else {
            require(distance >= 0 && std::isfinite(distance), "/distances is out of range");
            distances[kept++] = distance;
        }
    }
    distances.resize(kept);
    return distances;
}

} // namespace

void writeDetails(hid_t file, const DatasetInfo& dataset, const RunDetails& details,
                  const Monitor& monitor) {
    if (details.rowNames)
        writeAnnotation(file, "row_names", *details.rowNames, monitor);
    if (!details.distances.empty())
        writeDistances(file, dataset, details.distances, monitor);
    if (!details.means.empty())
        writeMeans(file, dataset, details.means, monitor);
}

RunDetails readDetails(hid_t file, const DatasetInfo& dataset, int k, const Monitor& monitor) {
    const auto has = [&](const char* path) {
        return check(H5Lexists(file, path, H5P_DEFAULT)) > 0;
    };
    RunDetails details;
    if (has("row_names")) {
        const Vector names = Vector::at(file, "row_names");
        require(names.size() == dataset.source.rows, "/row_names has the wrong shape");
        details.rowNames = readWholeAnnotation(names.reader(), names.size(), monitor);
    }
    if (has("distances"))
        details.distances = readDistances(file, dataset, monitor);
    if (has("means")) {
        details.means =
            readArray<double>(file, "means", k, monitor, dataset.source.columns, Gaps::Allowed);
    }
    return details;
}

void writeClusterNames(hid_t file, const ClusterNames& names, int k, const Monitor& monitor) {
    if (names.empty())
        return;
    std::vector<std::string> all(k);
    for (const auto& [cluster, text] : names)
        all.at(cluster) = text;
    writeNames(file, "cluster_names", all, monitor);
}

ClusterNames readClusterNames(hid_t file, int k, const Monitor& monitor) {
    if (check(H5Lexists(file, "cluster_names", H5P_DEFAULT)) == 0)
        return {};
    const std::vector<std::string> all = readNames(file, "cluster_names", k, monitor);
    require(std::ssize(all) == k, "/cluster_names has the wrong shape");
    ClusterNames names;
    for (int cluster = 0; cluster < k; ++cluster) {
        if (!all[cluster].empty())
            names[cluster] = all[cluster];
    }
    return names;
}

} // namespace lloydscope::runformat
