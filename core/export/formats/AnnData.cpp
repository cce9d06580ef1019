#include "core/data/Format.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"
#include "core/export/OwnShape.h"
#include "core/export/formats/ObsColumn.h"
#include "core/io/AtomicFile.h"
#include "core/io/SourceFiles.h"
#include "core/io/hdf5/ExportMark.h"
#include "core/io/hdf5/NumberedMembers.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>
#include <fstream>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

constexpr const char* useLabels = " Export the labels as CSV instead (--format labels).";

/// The AnnData group in which `path` has one row per observation, ending in a slash; else empty.
std::string ownerOf(const std::string& path) {
    const std::string closed = path + '/';
    std::size_t owner = closed.npos;
    for (const char* slot : {"/X/", "/raw/X/", "/raw.X/", "/layers/", "/obs/", "/obsm/", "/obsp/"})
        owner = std::min(owner, closed.find(slot));
    for (const char* slot : {"/var/", "/varm/", "/varp/", "/raw.var/", "/raw.varm/", "/uns/"}) {
        if (closed.find(slot) < owner)
            return {};
    }
    return owner == closed.npos ? "" : closed.substr(0, owner + 1);
}

std::int64_t countObservations(hid_t obs) {
    if (H5Iget_type(obs) == H5I_DATASET) {
        const std::vector<hsize_t> extent = extentOf(obs);
        return extent.size() == 1 ? std::int64_t(extent[0]) : -1;
    }
    if (const std::vector<double> shape = numbersIfAny(obs, "df:shape"); !shape.empty())
        return std::int64_t(std::clamp(shape[0], -1.0, 0x1p53));
    const Handle index = openObject(obs, readText(obs, "_index"));
    if (H5Iget_type(index) == H5I_DATASET)
        return countObservations(index);
    return countObservations(openObject(index, exists(index, "codes") ? "codes" : "values"));
}

bool isTaken(hid_t annData, const std::string& name) {
    const Handle obs = openObject(annData, "obs");
    if (const std::optional<NumberedMembers> members = numberedMembers(obs))
        return members->numbers.contains(name);
    if (H5Iget_type(obs) == H5I_GROUP)
        return exists(obs, name) || exists(obs, "__categories/" + name);
    // The categories in uns would apply to a field of var as well.
    const auto hasField = [&](const char* frame) {
        if (!exists(annData, frame))
            return false;
        const Handle records = openObject(annData, frame);
        return H5Iget_type(records) == H5I_DATASET &&
               std::ranges::count(fieldNames(records), name) > 0;
    };
    return hasField("obs") || hasField("var") || exists(annData, "uns/" + name + "_categories");
}

/// Writing through a link to another file would change that file.
void requireOwnGroups(hid_t file, const std::string& owner, const SourceInfo& source) {
    for (const char* part : {".", "obs", "obs/__categories", "uns"}) {
        const std::string path = owner + part;
        if (exists(file, path) && fileOf(openObject(file, path)) != fileOf(file)) {
            throw Error(formatText("{} in {} is a link to another file, so a copy cannot get a "
                                   "column of its own.{}",
                                   path, source.file, useLabels));
        }
    }
}

void copyFile(const std::string& file, const ByteSink& append, Monitor& monitor) {
    std::ifstream input(file, std::ios::binary | std::ios::ate);
    const auto size = double(input.tellg());
    input.seekg(0);
    std::vector<char> piece(4 << 20);
    for (double done = 0; input; done += double(input.gcount())) {
        monitor.report(Phase::Writing, 0.95 * done / size);
        input.read(piece.data(), std::ssize(piece));
        append({piece.data(), std::size_t(input.gcount())});
    }
    if (!input.eof() || input.bad())
        throw Error("Cannot read " + file + " to its end. Check the disk that it is on.");
}

} // namespace

std::string annDataObjection(const SourceInfo& source) {
    if (!source.layout.starts_with("AnnData"))
        return "The source is not a matrix of an AnnData file.";
    if (!source.moreFiles.empty())
        return "The rows come from several files, and no copy of one holds them all.";
    const bool isTurned =
        source.axes.size() > 2 || (source.axes.size() == 2 && source.columnAxis == 0);
    if (ownerOf(source.dataset).empty() || isTurned)
        return "The rows of " + source.dataset + " are not the file's observations (obs).";
    return {};
}

void writeAnnData(ExportJob& job) {
    const SourceInfo& source = job.source().info();
    const std::string owner = ownerOf(source.dataset);
    const Handle originalFile = openFile(source.file);
    requireOwnGroups(originalFile, owner, source);
    const Handle original = openObject(originalFile, owner);
    if (!exists(original, "obs") || countObservations(openObject(original, "obs")) != source.rows)
        throw Error("The rows of " + source.title() + " are not those of its obs." + useLabels);
    const ObsColumn column{
        labelColumnName(job.request(),
                        [&](const std::string& name) { return isTaken(original, name); }),
        job.labels(), distinctNames(job.result().names, job.k())};

    const std::string& target = job.request().file;
    writeAtomically(job.destination(), job.monitor(),
                    [&](const std::string& temporary, const ByteSink& append) {
                        copyFile(source.file, append, job.monitor());
                        job.confirmSource();
                        DiskFile copy(temporary, target);
                        addObsColumn(original, openObject(copy, owner), copy, column,
                                     job.monitor());
                        markAsExport(copy, "anndata");
                        countOwnParts(copy, job.request());
                        copy.finish();
                        job.confirmSource();
                        job.monitor().report(Phase::Writing, 1);
                    });
    if (job.request().column.empty() && column.name != "cluster")
        job.warn("The name 'cluster' is taken, so the new column of obs is '" + column.name + "'.");
    if (const std::vector<std::string> files = filesOf(source); files.size() > 1) {
        job.warn(target + " links to other files as its source does, such as " + files[1] +
                 ". Keep them together.");
    }
}

} // namespace lloydscope::formats
