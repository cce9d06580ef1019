#include "core/base/Text.h"
#include "core/export/formats/AnnDataCells.h"
#include "core/matrix/Quality.h"
#include "core/sources/Sources.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Records.h"
#include "core/store/Hdf5Output.h"
#include "core/store/OwnFiles.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>
#include <unordered_map>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

/// anndata 0.14: the column gets the next number, and its name joins the list.
void addNumbered(hid_t obs, NumberedMembers members, const ObsColumn& column,
                 const Monitor& monitor) {
    addAsGroup(obs, members.stored(members.names.size()), column, monitor);
    members.names.push_back(column.name);
    for (const char* attribute : {"df:columns", "df:shape"}) {
        if (hasAttribute(obs, attribute))
            check(H5Adelete(obs, attribute));
    }
    if (exists(obs, members.list))
        check(H5Ldelete(obs, members.list.c_str(), H5P_DEFAULT));
    declare(writeCategories(obs, members.list, members.names, monitor), "string-array");
    const std::array<std::int64_t, 2> shape{std::ssize(column.codes), std::ssize(members.names)};
    const Handle attribute(
        H5Acreate2(obs, "df:shape", H5T_NATIVE_INT64, makeSpace({2}), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, H5T_NATIVE_INT64, shape.data()));
}

/// anndata 0.7: the codes refer to their categories.
void addWithReference(hid_t obs, const ObsColumn& column, const Monitor& monitor) {
    const Handle categories = requireGroup(obs, "__categories");
    declareUnordered(writeCategories(categories, column.name, column.categories, monitor));
    hobj_ref_t reference = 0;
    check(H5Rcreate(&reference, categories, column.name.c_str(), H5R_OBJECT, H5I_INVALID_HID));
    writeScalar(writeCodes(obs, column.name, column, monitor), "categories", H5T_STD_REF_OBJ,
                &reference);
}

/// Whether some member of a record has a length of its own.
bool hasHeapValues(hid_t record) {
    for (int member = 0; member < H5Tget_nmembers(record); ++member) {
        if (H5Tis_variable_str(scalarType(Handle(H5Tget_member_type(record, member)))) > 0)
            return true;
    }
    return H5Tdetect_class(record, H5T_VLEN) > 0;
}

/// Up to anndata 0.6: obs is one dataset of records, which has to be written anew, and the
/// categories lie in uns.
void addAsField(hid_t records, hid_t copy, DiskFile& file, const ObsColumn& column,
                const Monitor& monitor) {
    const Handle oldType(H5Tget_native_type(Handle(H5Dget_type(records)), H5T_DIR_DEFAULT));
    check(H5Tpack(oldType)); // anndata cannot read records with padding.
    const std::size_t offset = H5Tget_size(oldType);
    const std::size_t size = offset + sizeof(std::int32_t);
    const Handle readType(H5Tcopy(oldType));
    check(H5Tset_size(readType, size));
    const Handle type(H5Tcopy(readType));
    check(H5Tinsert(type, column.name.c_str(), offset, H5T_NATIVE_INT32));

    writeCategories(requireGroup(copy, "uns"), column.name + "_categories", column.categories,
                    monitor);
    check(H5Ldelete(copy, "obs", H5P_DEFAULT));
    const hsize_t rows = column.codes.size();
    const Handle space = makeSpace({rows});
    const Handle obs(H5Dcreate2(copy, "obs", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    const bool hasHeap = hasHeapValues(oldType);
    const hsize_t block = 1 + (1 << 20) / size;
    std::vector<std::byte> buffer(block * size);
    for (hsize_t first = 0; first < rows; first += block) {
        monitor.throwIfCancelled();
        const hsize_t count = std::min(block, rows - first);
        const Handle piece = makeSpace({count});
        check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
        hsize_t heapBytes = 0;
        if (hasHeap)
            check(H5Dvlen_get_buf_size(records, oldType, space, &heapBytes));
        // The first write takes the room of all records. A string's 8 bytes here are 16 there.
        file.reserve(2.0 * double((first == 0 ? rows : 0) * size + heapBytes) +
                     8.0 * double(count * size));
        check(H5Dread(records, readType, piece, space, H5P_DEFAULT, buffer.data()));
        for (hsize_t row = 0; row < count; ++row)
            std::memcpy(&buffer[row * size + offset], &column.codes[first + row],
                        sizeof(std::int32_t));
        const herr_t written = H5Dwrite(obs, type, piece, space, H5P_DEFAULT, buffer.data());
        const std::string cause = written < 0 ? lastCause() : "";
        H5Treclaim(readType, piece, H5P_DEFAULT, buffer.data());
        if (written < 0)
            throw Failure(cause);
    }
}

/// Adds the column in the encoding that the file has. `original` and `copy` are the same AnnData
/// group in two files, and the copy is in `file`.
void addObsColumn(hid_t original, hid_t copy, DiskFile& file, const ObsColumn& column,
                  const Monitor& monitor) {
    constexpr double bytesPerCode = 4.1;
    constexpr double bytesPerCategory = 128;
    double bytes = bytesPerCode * double(column.codes.size());
    for (const std::string& name : column.categories)
        bytes += bytesPerCategory + double(name.size());
    file.reserve(bytes);
    if (const Handle records = openObject(original, "obs"); H5Iget_type(records) == H5I_DATASET)
        return addAsField(records, copy, file, column, monitor);
    const Handle obs = openObject(copy, "obs");
    if (std::optional<NumberedMembers> members = numberedMembers(obs)) {
        for (const std::string& name : members->names)
            bytes += bytesPerCategory + double(name.size());
        file.reserve(bytes);
        return addNumbered(obs, std::move(*members), column, monitor);
    }
    if (hasAttribute(obs, "encoding-version") && readText(obs, "encoding-version") != "0.1.0")
        addAsGroup(obs, column.name, column, monitor);
    else
        addWithReference(obs, column, monitor);
    appendToOrder(obs, column.name);
}

/// Under the name that scanpy draws, or a numbered one if that is taken.
void addMap(hid_t annData, DiskFile& file, const RowMap& map, ExportJob& job) {
    const std::string& target = job.request().file;
    const ElementWriter write(file, job);
    const Handle obsm = write.dictionary(annData, "obsm");
    if (H5Iget_type(obsm) != H5I_GROUP || fileOf(obsm) != fileOf(annData) ||
        numberedMembers(obsm)) {
        job.warn(target + " lacks the map, as nothing can be added to the source's kind of obsm. "
                          "Export the map by itself ⟦option format map⟧.");
        return;
    }
    const std::string name =
        freeName("X_umap", [&](const std::string& taken) { return exists(obsm, taken); });
    write.array(obsm, name, job.info().overSourceRows(map.coordinates, std::nanf("")),
                map.options.dimensions);
    if (name != "X_umap")
        job.warn("The name 'X_umap' is taken, so the map in obsm is '" + name + "'.");
}

constexpr const char* useLabels = " Export the labels as CSV instead ⟦option format labels⟧.";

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
    std::error_code absent;
    const auto size = double(std::filesystem::file_size(file, absent));
    double done = 0;
    const bool isRead = readInPieces(file, monitor, [&](std::string_view bytes) {
        monitor.report(Phase::Writing, 0.95 * done / size);
        append(bytes);
        done += double(bytes.size());
    });
    if (!isRead)
        throw Error("Cannot read " + file + " to its end. Check the disk that it is on.");
}

/// Each cluster's name or else its number, with the number added to any that would repeat.
std::vector<std::string> distinctNames(const ClusterNames& names, int k) {
    std::vector<std::string> all(k);
    std::unordered_map<std::string, int> uses;
    for (int cluster = 0; cluster < k; ++cluster)
        ++uses[all[cluster] = clusterName(names, cluster)];
    for (const auto& [cluster, name] : names) {
        if (uses[name] > 1) {
            all[cluster] = freeName(name + " (" + std::to_string(cluster) + ')',
                                    [&](const std::string& text) { return uses.contains(text); });
            uses[all[cluster]] = 1;
        }
    }
    return all;
}

/// Why a source's rows are not the observations of an AnnData file; else empty.
std::string objectionToCopy(const SourceInfo& source) {
    if (source.layoutType.kind != LayoutType::Kind::AnnData)
        return "The source is not a matrix of an AnnData file, and holds no cells.";
    if (!source.moreFiles.empty())
        return "The rows come from several files, and no copy of one holds them all.";
    const bool isTurned =
        source.axes.size() > 2 || (source.axes.size() == 2 && source.columnAxis == 0);
    if (ownerOf(source.dataset).empty() || isTurned)
        return "The rows of " + source.dataset + " are not the file's observations (obs).";
    return {};
}

std::string annDataObjection(const SourceInfo& source) {
    return isOfCells(source) ? "" : objectionToCopy(source);
}

std::string obsColumnObjection(const std::string& name) {
    const bool isReserved = name.find('/') != std::string::npos || name == "." ||
                            name == "_index" || name == "__categories";
    return isReserved ? "AnnData cannot have a column '" + name + "'." : "";
}

/// Whether the parts of an analysis can be written as anndata 0.8 does, and into this very file.
bool takesAnalysis(hid_t annData) {
    const Handle obs = openObject(annData, "obs");
    return hasAttribute(obs, "encoding-version") && readText(obs, "encoding-version") == "0.2.0" &&
           std::ranges::all_of(std::array{"obs", "obsm", "obsp", "uns"}, [&](const char* name) {
               const Handle part = openObject(annData, exists(annData, name) ? name : "obs");
               return H5Iget_type(part) == H5I_GROUP && fileOf(part) == fileOf(annData) &&
                      !numberedMembers(part);
           });
}

/// Adds the result's annotation and its colours, and returns the name of its column.
std::string addOwnAnnotation(hid_t annData, DiskFile& file, ExportJob& job) {
    const OwnAnnotation& annotation = *job.result().annotation;
    std::string wanted = annotation.name;
    std::ranges::replace(wanted, '/', '_');
    const auto isUsed = [&](const std::string& name) {
        return !obsColumnObjection(name).empty() || isTaken(annData, name) ||
               exists(annData, "uns/" + name + "_colors");
    };
    ObsColumn column{freeName(wanted, isUsed), annotation.labels, {}};
    std::vector<std::string> colours;
    for (const auto& [name, colour] : annotation.groups) {
        column.categories.push_back(name);
        colours.push_back(formatText("#{:06x}", colour & 0xffffff));
    }
    addObsColumn(annData, annData, file, column, job.monitor());
    if (column.name != annotation.name)
        job.warn("The name '" + annotation.name + "' is not free, so the annotation in obs is '" +
                 column.name + "'.");

    const ElementWriter write(file, job);
    if (const Handle uns = write.dictionary(annData, "uns");
        H5Iget_type(uns) == H5I_GROUP && !numberedMembers(uns))
        write.texts(uns, column.name + "_colors", colours);
    else
        job.warn(job.request().file + " lacks the annotation's colours, as nothing can be added to "
                                      "the source's kind of uns.");
    return column.name;
}

/// What follows the column of clusters.
void addResults(hid_t annData, DiskFile& file, const ObsColumn& column, ExportJob& job) {
    const std::string annotation =
        job.result().annotation ? addOwnAnnotation(annData, file, job) : std::string();
    if (const RowMap* map = job.optionalMap())
        addMap(annData, file, *map, job);
    if (isAnalysisOfCells(job.info()) && takesAnalysis(annData))
        addAnalysis(annData, file, column, annotation, objectionToCopy(job.source().info()).empty(),
                    job);
    if (job.request().column.empty() && column.name != "cluster")
        job.warn("The name 'cluster' is taken, so the new column of obs is '" + column.name + "'.");
}

void finishAnnData(DiskFile& file, ExportJob& job) {
    markAsExport(file, "anndata");
    countOwnParts(file, job.request());
    file.finish();
    job.confirmSource();
    job.monitor().report(Phase::Writing, 1);
}

void writeNewAnnData(ExportJob& job) {
    const ObsColumn column{labelColumnName(job.request(), job.source().info()), job.labels(),
                           distinctNames(job.result().names, job.k())};
    const auto write = [&](const std::string& temporary, const ByteSink& append) {
        append(MemoryFile().finish());
        DiskFile file(temporary, job.request().file);
        writeCells(file, job);
        addObsColumn(file, file, file, column, job.monitor());
        addResults(file, file, column, job);
        finishAnnData(file, job);
    };
    writeAtomically(job.destination(), job.monitor(), write);
}

void writeAnnData(ExportJob& job) {
    const SourceInfo& source = job.source().info();
    if (!objectionToCopy(source).empty())
        return writeNewAnnData(job);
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
    const auto write = [&](const std::string& temporary, const ByteSink& append) {
        copyFile(source.file, append, job.monitor());
        job.confirmSource();
        DiskFile copy(temporary, target);
        addObsColumn(original, openObject(copy, owner), copy, column, job.monitor());
        addResults(openObject(copy, owner), copy, column, job);
        finishAnnData(copy, job);
    };
    writeAtomically(job.destination(), job.monitor(), write);
    if (const std::vector<std::string> files = filesOf({source.file, source.dataset});
        files.size() > 1) {
        job.warn(target + " links to other files as its source does, such as " + files[1] +
                 ". Keep them together.");
    }
}

} // namespace

ExportFormat annDataFormat() {
    return {.name = "anndata",
            .label = "AnnData with a cluster column",
            .help =
                "The cells, or a copy of their .h5ad file, with the clusters and what led to them.",
            .extensions = {".h5ad"},
            .objection = annDataObjection,
            .takesColumn = true,
            .holdsMap = true,
            .columnObjection = obsColumnObjection,
            .write = writeAnnData,
            .hasSameShape = hasOnlyOwnParts};
}

} // namespace lloydscope::formats
