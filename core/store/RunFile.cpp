#include "core/store/RunFile.h"

#include "core/base/Text.h"
#include "core/matrix/Dataset.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Records.h"
#include "core/store/AtomicFile.h"
#include "core/store/Hdf5Output.h"
#include "core/store/RunFormat.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace lloydscope {
namespace runformat {
namespace {

using namespace hdf5;
using OptionType = OptionSpec::Type;

constexpr std::array bookmarkParts{std::pair("resume_starts", &Bookmark::starts),
                                   std::pair("resume_depth", &Bookmark::depth),
                                   std::pair("resume_failures", &Bookmark::failures),
                                   std::pair("resume_patience", &Bookmark::patience),
                                   std::pair("resume_draws", &Bookmark::draws),
                                   std::pair("resume_given_seeds", &Bookmark::givenSeeds),
                                   std::pair("resume_repairs", &Bookmark::repairs),
                                   std::pair("resume_repair_failures", &Bookmark::repairFailures),
                                   std::pair("resume_was_auto", &Bookmark::wasAuto)};
/// Release 0.1.0 wrote only so many of them.
constexpr std::size_t firstBookmarkParts = 6;

std::string attributeName(const OptionSpec& option) {
    std::string attribute = option.name;
    std::ranges::replace(attribute, '-', '_');
    return attribute;
}

template <typename T>
T parseOption(const std::string& text) {
    T value{};
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

/// Each entry of optionTable() as a root attribute.
void writeOptions(hid_t file, const Options& options) {
    for (const OptionSpec& option : optionTable()) {
        const std::string attribute = attributeName(option);
        const std::string text = option.get(options);
        switch (option.type) {
        case OptionType::Integer:
            writeNumber(file, attribute, parseOption<std::int64_t>(text));
            break;
        case OptionType::Unsigned:
            writeNumber(file, attribute, parseOption<std::uint64_t>(text));
            break;
        case OptionType::Real:
            writeNumber(file, attribute, parseOption<double>(text));
            break;
        case OptionType::Flag:
            writeNumber(file, attribute, std::int64_t(text == "true"));
            break;
        default:
            writeText(file, attribute, text);
        }
    }
}

std::string readOptionText(hid_t file, const std::string& attribute, OptionType type) {
    switch (type) {
    case OptionType::Integer:
        return std::to_string(readNumber<std::int64_t>(file, attribute));
    case OptionType::Unsigned:
        return std::to_string(readNumber<std::uint64_t>(file, attribute));
    case OptionType::Real:
        return formatText("{}", readNumber<double>(file, attribute));
    case OptionType::Flag:
        return readNumber<std::int64_t>(file, attribute) != 0 ? "true" : "false";
    case OptionType::Text:
        // A single device may be a number.
        if (isNumber(Handle(H5Aget_type(Handle(H5Aopen(file, attribute.c_str(), H5P_DEFAULT))))))
            return readOptionText(file, attribute, OptionType::Integer);
        [[fallthrough]];
    default:
        return readText(file, attribute);
    }
}

/// An option that is newer than the file keeps its default.
Options readOptions(hid_t file) {
    Options options;
    for (const OptionSpec& option : optionTable()) {
        const std::string attribute = attributeName(option);
        if (!hasAttribute(file, attribute))
            continue;
        const std::string text = readOptionText(file, attribute, option.type);
        try {
            option.set(options, text);
        } catch (const Error&) {
            throw Failure(formatText("the option {} cannot be {}", attribute, text));
        }
    }
    return options;
}

void writeDescription(hid_t file, const DatasetInfo& dataset, const Run& run, int iteration) {
    writeText(file, "program_version", LLOYDSCOPE_VERSION);
    writeNumber(file, "iteration", std::int64_t(iteration));
    writeNumber(file, "inertia", run.history.step(iteration).inertia);
    writeText(file, "stop_reason", std::string(stopReasonName(run.stopReason)));
    writeText(file, "engine_used", run.engine);
    writeText(file, "device_used", run.device);
    writeTexts(file, "warnings", withoutCells(run.warnings, dataset));
    writeNumber(file, "seconds_upload", run.seconds.upload);
    writeNumber(file, "seconds_seeding", run.seconds.seeding);
    writeNumber(file, "seconds_iterations", run.seconds.iterations);
    writeNumber(file, "gpu_bytes_used", run.gpuBytesUsed);
    writeNumber(file, "gpu_bytes_total", run.gpuBytesTotal);
    writeText(file, "plan", run.plan);
    writeOptions(file, run.options);
    if (run.bookmark) {
        for (const auto& [attribute, member] : bookmarkParts)
            writeNumber(file, attribute, (*run.bookmark).*member);
    }
}

/// All but the history and the last snapshot.
Run readDescription(hid_t file) {
    Run run;
    run.options = readOptions(file);
    run.engine = readText(file, "engine_used");
    run.device = readText(file, "device_used");
    const auto stopReason = stopReasonFromName(readText(file, "stop_reason"));
    if (!stopReason)
        throw Failure("the attribute stop_reason is unknown");
    run.stopReason = *stopReason;
    run.warnings = readTexts(file, "warnings");
    run.seconds.upload = readNumber<double>(file, "seconds_upload");
    run.seconds.seeding = readNumber<double>(file, "seconds_seeding");
    run.seconds.iterations = readNumber<double>(file, "seconds_iterations");
    run.gpuBytesUsed = readNumber<std::int64_t>(file, "gpu_bytes_used");
    run.gpuBytesTotal = readNumber<std::int64_t>(file, "gpu_bytes_total");
    if (hasAttribute(file, "plan"))
        run.plan = readText(file, "plan");
    run.bookmark = readBookmark(file);
    // Every later release writes the option `quick`.
    if (!hasAttribute(file, "quick")) {
        const Options before = std::exchange(run.options, asInFormat1(run.options));
        if (run.bookmark && before != run.options)
            run.bookmark->wasAuto = 1;
    }
    return run;
}

void requireKnownVersion(hid_t file, const std::string& name) {
    if (!isRunFile(file))
        throw Error(name + " is not a Lloydscope run file. Open it as data instead.");
    const auto found = readNumber<std::int64_t>(file, "format_version");
    require(found >= 1, "the attribute format_version is out of range");
    if (found > version) {
        throw Error(formatText("{} is a run file of format {}, and this Lloydscope reads formats "
                               "up to {}. Open it with a newer Lloydscope.",
                               name, found, version));
    }
}

void writeShown(hid_t file, const DatasetInfo& dataset, const Snapshot& shown,
                const Monitor& monitor) {
    const int columns = dataset.columns();
    if (dataset.rowsLeftOut.empty())
        writeArray(file, "labels", shown.labels, monitor);
    else
        writeArray(file, "labels", dataset.sourceLabels(shown.labels), monitor);
    writeArray(file, "centroids", dataset.inSourceUnits(shown.centroids), monitor, columns);
    writeArray(file, "counts", shown.counts, monitor);
    ArrayWriter(file, "model/centroids", storedType(shown.centroids.type()),
                {hsize_t(shown.k()), hsize_t(columns)}, monitor)
        .append(shown.centroids.view().bytes());
}

Snapshot readShown(hid_t file, DatasetInfo& dataset, const Monitor& monitor) {
    Snapshot shown;
    shown.iteration = readNumber<std::int32_t>(file, "iteration");
    shown.counts = readArray<std::int64_t>(file, "counts", ArrayReader::anyLength, monitor);
    require(!shown.counts.empty() && std::in_range<int>(shown.counts.size()),
            "/counts has the wrong shape");
    const int columns = dataset.columns();
    const auto centroids = readArray<double>(file, "model/centroids", shown.k(), monitor, columns);
    shown.centroids = HostMatrix({centroids.data(), shown.k(), columns}, dataset.centroidType());
    require(readArray<double>(file, "centroids", shown.k(), monitor, columns) ==
                dataset.inSourceUnits(shown.centroids),
            "/centroids disagrees with /model");

    shown.labels = readArray<std::int32_t>(file, "labels", dataset.source.rows, monitor);
    std::vector<std::int64_t> counts(shown.k());
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        const std::int32_t label = shown.labels[row];
        if (label == -1) {
            dataset.rowsLeftOut.push_back(row);
        } else {
            requireCluster(label, shown.k(), "/labels");
            shown.labels[kept++] = label;
            ++counts[label];
        }
    }
    shown.labels.resize(kept);
    require(kept > 0, "/labels leaves out every row");
    require(counts == shown.counts, "/counts disagrees with /labels");
    require(dataset.rowsFiltered >= 0 && dataset.rowsFiltered <= std::ssize(dataset.rowsLeftOut),
            "the attribute rows_filtered is out of range");
    return shown;
}

void writeDistances(hid_t file, const DatasetInfo& dataset, const std::vector<double>& distances,
                    const Monitor& monitor) {
    if (dataset.rowsLeftOut.empty()) {
        writeArray(file, "distances", distances, monitor);
        return;
    }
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

/// A column that was left out gets no mean, since that of a small cluster gives its values away.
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
    RunDetails details;
    if (hasLink(file, "row_names")) {
        const Vector names = Vector::at(file, "row_names");
        require(names.size() == dataset.source.rows, "/row_names has the wrong shape");
        details.rowNames = readWholeAnnotation(names.reader(), names.size(), monitor);
    }
    if (hasLink(file, "distances"))
        details.distances = readDistances(file, dataset, monitor);
    if (hasLink(file, "means")) {
        details.means =
            readArray<double>(file, "means", k, monitor, dataset.source.columns, Gaps::Allowed);
    }
    if (hasLink(file, "map"))
        details.map = std::make_shared<const RowMap>(readMap(file, dataset, monitor));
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

void writePreview(hid_t file, const DatasetInfo& dataset, const PointCloud& preview,
                  const Monitor& monitor) {
    require(preview.size() <= previewPoints, "the preview has too many points");
    std::vector<std::int64_t> rows(preview.size());
    for (std::int64_t point = 0; point < preview.size(); ++point)
        rows[point] = dataset.sourceRow(preview.row(point));
    const Projection& projection = preview.projection;
    const Handle group = createGroup(file, "preview");
    writeArray(file, "preview/rows", rows, monitor);
    writeArray(file, "preview/coordinates", preview.coordinates, monitor, 3);
    writeArray(file, "preview/centre", projection.centre, monitor);
    writeArray(file, "preview/axes", projection.axes, monitor, dataset.columns());
    writeArray(file, "preview/origin",
               std::vector(projection.origin.begin(), projection.origin.end()), monitor);
    writeNumber(group, "dimensions", std::int64_t(projection.dimensions));
    writeTexts(group, "axis_names", {projection.axisNames.begin(), projection.axisNames.end()});
}

Projection readProjection(hid_t file, int columns, const Monitor& monitor) {
    const Handle group(H5Oopen(file, "preview", H5P_DEFAULT));
    Projection projection;
    projection.dimensions = readNumber<std::int32_t>(group, "dimensions");
    require(projection.dimensions >= 0 && projection.dimensions <= 3,
            "the attribute dimensions is out of range");
    if (projection.dimensions == 0)
        return projection;
    projection.centre = readArray<double>(file, "preview/centre", columns, monitor);
    projection.axes = readArray<double>(file, "preview/axes", 3, monitor, columns);
    std::ranges::copy(readArray<double>(file, "preview/origin", 3, monitor),
                      projection.origin.begin());
    const std::vector<std::string> names = readTexts(group, "axis_names");
    require(names.size() == 3, "the attribute axis_names has the wrong length");
    std::ranges::copy(names, projection.axisNames.begin());
    return projection;
}

/// An axis name ends in its share of the variance. If the file's pca step lacks the total variance,
/// that share is one of the kept components alone and would mislead.
void dropPartialShares(Projection& projection, const Preparation& preparation) {
    const auto lacksTotal = [](const FittedStep& step) {
        return step.name.starts_with("pca:") && !step.arrays.contains("total_variance");
    };
    if (std::ranges::none_of(preparation.steps, lacksTotal))
        return;
    for (std::string& name : projection.axisNames)
        name.resize(std::min(name.size(), name.find(" (")));
}

PointCloud readPreview(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    PointCloud preview;
    preview.rows = readArray<std::int64_t>(file, "preview/rows", ArrayReader::anyLength, monitor);
    preview.coordinates =
        readArray<float>(file, "preview/coordinates", std::ssize(preview.rows), monitor, 3);
    preview.projection = readProjection(file, dataset.columns(), monitor);
    dropPartialShares(preview.projection, dataset.preparation);
    require(preview.rows.empty() || preview.projection.dimensions > 0,
            "the attribute dimensions is out of range");

    require(areClusteredRows(preview.rows, dataset),
            "/preview/rows is out of range or out of order");
    for (std::int64_t& row : preview.rows)
        row = matrixRowOf(row, dataset.rowsLeftOut);
    if (preview.size() == dataset.rows())
        preview.rows.clear();
    return preview;
}

void writeRun(hid_t file, std::int64_t formatVersion, const DatasetInfo& dataset, const Run& run,
              const Snapshot& shown, const PointCloud& preview, const RunDetails& details,
              const ClusterNames& names, Monitor& monitor) {
    writeText(file, "format", runFileMark);
    writeNumber(file, "format_version", formatVersion);
    writeDescription(file, dataset, run, shown.iteration);
    writeDataset(file, dataset, monitor);
    writeShown(file, dataset, shown, monitor);
    writeDetails(file, dataset, details, monitor);
    writeClusterNames(file, names, shown.k(), monitor);
    writePreview(file, dataset, preview, monitor);
    writeHistory(file, run.history, dataset.rows(), monitor);
}

void copyOut(std::string_view bytes, const ByteSink& append, Monitor& monitor) {
    constexpr std::size_t piece = 4 << 20;
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
        monitor.report(Phase::Writing, 0.9 + 0.1 * double(done) / double(bytes.size()));
        append(bytes.substr(done, piece));
    }
}

} // namespace

std::optional<Bookmark> readBookmark(hid_t file) {
    if (!hasAttribute(file, bookmarkParts[0].first))
        return std::nullopt;
    Bookmark bookmark;
    for (std::size_t place = 0; const auto& [attribute, member] : bookmarkParts) {
        if (place++ < firstBookmarkParts || hasAttribute(file, attribute))
            bookmark.*member = readNumber<std::int64_t>(file, attribute);
    }
    require(bookmark.starts >= 0 && bookmark.failures >= 0 && bookmark.patience <= 64 &&
                bookmark.repairs >= 0 && bookmark.repairFailures >= 0,
            "an attribute for resuming is out of range");
    return bookmark;
}

ClusterNames readClusterNames(hid_t file, int k, const Monitor& monitor) {
    if (!hasLink(file, "cluster_names"))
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

void writeListed(hid_t file, const ListedRun& listed, Monitor& monitor) {
    const Run& run = *listed.run;
    Snapshot earlier;
    if (listed.shownIteration != run.last.iteration)
        seek(earlier, run.history, listed.shownIteration);
    const RunDetails none;
    writeRun(file, versionFor(*listed.dataset, run), *listed.dataset, run,
             earlier.iteration > 0 ? earlier : run.last, *listed.preview,
             listed.details ? *listed.details : none, listed.names, monitor);
}

SavedRun readRun(hid_t file, Monitor& monitor) {
    SavedRun saved;
    saved.run = readDescription(file);
    saved.dataset = readDataset(file, monitor);
    saved.run.options.spherical = saved.dataset.recipe.isCosine();
    const Snapshot shown = readShown(file, saved.dataset, monitor);
    saved.shownIteration = shown.iteration;
    saved.preview = readPreview(file, saved.dataset, monitor);
    saved.details = readDetails(file, saved.dataset, shown.k(), monitor);
    saved.names = readClusterNames(file, shown.k(), monitor);
    readHistory(file, shown, saved.run, monitor);
    return saved;
}

} // namespace runformat

void writeRunFile(Destination destination, const DatasetInfo& dataset, const Run& run,
                  const Snapshot& shown, const PointCloud& preview, Monitor& monitor,
                  const RunDetails& details, const ClusterNames& names,
                  const Workspace* workspace) {
    hdf5::silence();
    destination.rules.inputs.push_back(dataset.source);
    streamAtomically(destination, monitor, [&](const ByteSink& append) {
        try {
            monitor.report(Phase::Writing, 0);
            hdf5::MemoryFile image;
            const double share = workspace ? 1 / double(workspace->runs.size()) : 1;
            Monitor first(monitor, 0, share);
            Monitor rest(monitor, 0.9 * share, 0.9 * (1 - share));
            // A reader of format 1 would lose the annotation when it saves the workspace again.
            std::int64_t version = workspace != nullptr && !workspace->annotations.empty()
                                       ? 2
                                       : runformat::versionFor(dataset, run);
            for (std::size_t place = 0; workspace != nullptr && place < workspace->runs.size();
                 ++place)
                version = std::max(version, runformat::versionFor(*workspace->runs[place].dataset,
                                                                  *workspace->runs[place].run));
            runformat::writeRun(image, version, dataset, run, shown, preview, details, names,
                                first);
            if (details.map)
                runformat::writeMap(image, dataset, *details.map, first);
            if (workspace)
                runformat::writeWorkspace(image, *workspace, rest);
            runformat::copyOut(image.finish(), append, monitor);
            monitor.report(Phase::Writing, 1);
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot write {}: {}.", destination.file, failure.what()));
        }
    });
}

SavedRun readRunFile(const std::string& file, Monitor& monitor) {
    monitor.report(Phase::Reading, 0);
    try {
        const hdf5::Handle handle = hdf5::openFile(file);
        runformat::requireKnownVersion(handle, file);
        return runformat::readRun(handle, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("The run file {} is damaged: {}. Use another copy, or run again.",
                               file, failure.what()));
    }
}

} // namespace lloydscope
