#include "core/sources/FileFormat.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/Unpacking.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// A kind of file that no format reads.
struct ForeignKind {
    std::string_view magic;     ///< The first bytes.
    std::string_view extension; ///< Empty for any.
    std::string_view what;
    std::string_view remedy;
};

constexpr auto saveAsCsv = "Save the sheet as CSV"sv;
constexpr auto saveDataAsCsv = "Save its data as CSV"sv;
constexpr auto saveAsJsonLines = "Save its data as CSV, or as JSON Lines with a row in each line"sv;
constexpr auto saveAsNpy = "Read it in Python and write the array with numpy.save"sv;
constexpr auto saveAsPng = "Save it as PNG"sv;
constexpr auto lacksHeader = "an image without an ENVI header"sv;
constexpr auto addHeader = "Put that beside it, with the same name and the ending .hdr"sv;
constexpr auto copyAgain = "Copy or download it again"sv;

/// The first that fits counts.
constexpr auto foreignKinds = std::to_array<ForeignKind>({
    {"MATLAB 7.3 MAT-file", "", "a MATLAB file that is cut short or damaged", copyAgain},
    {"\0\0\0\0"sv, ".mat", "a MATLAB file whose header is damaged", copyAgain},
    {"\x0e\x03\x13\x01", "", "an HDF4 file", "Convert it to HDF5 with h4toh5"},
    {"\x89HDF", "", "an HDF5 file that is cut short or damaged", copyAgain},
    {"PK\x03\x04", ".xlsx", "an Excel workbook", saveAsCsv},
    {"PK\x03\x04", ".xlsm", "an Excel workbook", saveAsCsv},
    {"PK\x03\x04", ".ods", "an OpenDocument spreadsheet", saveAsCsv},
    {"PK\x03\x04", "", "a ZIP archive", "Unzip it, and open a file from inside"},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook or another Office document", saveAsCsv},
    {"\x1f\x8b", ".rds", "an R object", "Write the matrix from R as CSV, or as .h5ad"},
    {"\x1f\x8b", "", "compressed with gzip, and no table in text", "Unpack it with gunzip"},
    {"BZh91AY", "", "compressed with bzip2", "Unpack it with bunzip2"},
    {"\xfd\x37zXZ", "", "compressed with xz", "Unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "", "compressed with Zstandard, and no table in text",
     "Unpack it with unzstd"},
    {"PARE\x15", "", "an encrypted Parquet file", "Save a copy without encryption"},
    {"FEA1\0"sv, "", "a Feather file of version 1", "Read it with pandas, and save it again"},
    {"SQLite format 3\0"sv, "", "an SQLite database", "Export the table as CSV"},
    {"GIF8", ".gif", "a GIF image", saveAsPng},
    {"BM", ".bmp", "a BMP image", saveAsPng},
    {"RIFF", ".webp", "a WebP image", saveAsPng},
    {"", ".bsq", lacksHeader, addHeader},
    {"", ".bil", lacksHeader, addHeader},
    {"", ".bip", lacksHeader, addHeader},
    {"", ".img", lacksHeader, addHeader},
    {"LASF", "", "a LAS point cloud", "Save it as PLY"},
    {"%PDF", "", "a PDF document", "Save its table as CSV"},
    {"SIMPLE  =", "", "a FITS file", saveAsNpy},
    {"<?xml", "", "an XML file", saveDataAsCsv},
    {"<!DOCTYPE", "", "a web page", saveDataAsCsv},
    {"<!doctype", "", "a web page", saveDataAsCsv},
    {"<html", "", "a web page", saveDataAsCsv},
    {"{\"", "", "a JSON file", saveAsJsonLines},
    {"{\n", "", "a JSON file", saveAsJsonLines},
    {"{\r", "", "a JSON file", saveAsJsonLines},
    {"[{", "", "a JSON file", saveAsJsonLines},
    {"[[", "", "a JSON file", saveAsJsonLines},
    {"[\n", "", "a JSON file", saveAsJsonLines},
    {"[\r", "", "a JSON file", saveAsJsonLines},
    {"@relation", "", "an ARFF file", saveDataAsCsv},
    {"@RELATION", "", "an ARFF file", saveDataAsCsv},
    {"%", ".arff", "an ARFF file", saveDataAsCsv},
    {"version https://git-lfs", "", "only a Git LFS pointer to the data",
     "Fetch the data with git lfs pull"},
});

const ForeignKind* foreignKindOf(const std::string& file) {
    std::string head = plainHeadOf(file, 512);
    // Only text is read from inside a compressed file, and only UTF-16 and UTF-32 have zeros in it.
    const bool isWide = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
    if (head.find('\0') != head.npos && !isWide)
        head = headOf(file, 32);
    std::string_view start = head;
    // A byte-order mark and empty lines may precede the kinds that are text.
    start.remove_prefix(std::min(start.size(), start.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
    const std::string extension = fs::path(file).extension();
    const auto found = std::ranges::find_if(foreignKinds, [&](const ForeignKind& kind) {
        return start.starts_with(kind.magic) &&
               (kind.extension.empty() || kind.extension == extension);
    });
    return found == foreignKinds.end() ? nullptr : &*found;
}

/// Empty if nothing is in the way.
std::string whyUnreadable(const std::string& file) {
    std::error_code code;
    const fs::file_status status = fs::status(file, code);
    if (status.type() == fs::file_type::not_found)
        return "there is no such file. Check the name";
    if (code)
        return code.message();
    if (fs::is_directory(status))
        return "it is a folder without Parquet, Arrow, JSON Lines or Matrix Market files. Choose a "
               "file inside it";
    if (!fs::is_regular_file(status))
        return "it is a device or a pipe. Save the data as an ordinary file first";
    if (access(file.c_str(), R_OK) != 0)
        return "you have no permission to read it";
    if (fs::file_size(file, code) == 0)
        return "it is empty, and so not an HDF5 file. Copy or download it again";
    return {};
}

} // namespace

std::string headOf(const std::string& file, std::size_t count) {
    std::string head(count, '\0');
    std::ifstream stream(file, std::ios::binary);
    stream.read(head.data(), std::streamsize(count));
    head.resize(stream.gcount());
    return head;
}

const FileFormat* findFileFormat(const std::string& file) {
    if (!whyUnreadable(file).empty())
        return nullptr;
    for (const FileFormat* format :
         {&hdf5FileFormat(), &npyFileFormat(), &npzFileFormat(), &columnarFileFormat(),
          &vectorFileFormat(), &safetensorsFileFormat(), &matFileFormat(), &netCdfFileFormat(),
          &pngFileFormat(), &jpegFileFormat(), &tiffFileFormat(), &plyFileFormat(),
          &enviFileFormat(), &matrixMarketFileFormat(), &jsonLinesFileFormat()}) {
        if (format->recognises(file))
            return format;
    }
    // Text has no signature, so it takes what is left.
    return foreignKindOf(file) == nullptr ? &textFileFormat() : nullptr;
}

const FileFormat& fileFormatOf(const std::string& file) {
    if (const FileFormat* format = findFileFormat(file))
        return *format;
    requireReadable(file);
    if (const ForeignKind* kind = foreignKindOf(file))
        throw Error(formatText("Cannot open {}: it is {}. {}.", file, kind->what, kind->remedy));
    throw Failure("it changed while it was being opened");
}

void requireReadable(const std::string& file) {
    if (const std::string cause = whyUnreadable(file); !cause.empty())
        throw Error(formatText("Cannot open {}: {}.", file, cause));
}

void requireDescriptor() {
    const int descriptor = open("/", O_PATH | O_CLOEXEC);
    if (descriptor >= 0) {
        close(descriptor);
    } else if (errno == EMFILE || errno == ENFILE) {
        throw Error("The data lies in more files than a process may keep open. Raise that limit "
                    "(ulimit -n), or copy the data into fewer files.");
    }
}

void raiseDescriptorLimit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
    setrlimit(RLIMIT_NOFILE, &limit);
}

std::vector<std::string> namesInPath(const std::string& path) {
    std::vector<std::string> names;
    std::istringstream stream(path);
    for (std::string name; std::getline(stream, name, '/');) {
        if (!name.empty() && name != ".")
            names.push_back(name);
    }
    return names;
}

std::string joinedPath(std::span<const std::string> names) {
    std::string path;
    for (const std::string& name : names)
        path += '/' + name;
    return path.empty() ? "/" : path;
}

void MatrixShape::describe(CatalogueEntry& entry) const {
    entry.layout = layout;
    entry.layoutType = layoutType;
    if (const auto found = obstacle ? obstacle : sizeObstacle(double(rows), columns)) {
        entry.problem = found->problem;
        entry.hasUnknownEncoding = found->isUnknownEncoding;
    } else {
        entry.rows = rows;
        entry.columns = columns;
    }
}

void MatrixShape::describe(SourceInfo& info) const {
    requireNone(obstacle, info);
    if (info.reading.featureAxis.empty()) // Another axis gives another shape.
        requireNone(sizeObstacle(double(rows), columns), info);
    info.rows = rows;
    info.columns = columns;
    info.layout = layout;
    info.layoutType = layoutType;
}

Catalogue SingleMatrixFormat::list(const std::string& file, const ReadOptions& reading,
                                   Monitor& /*monitor*/,
                                   const OutlineListener& /*listener*/) const {
    Catalogue catalogue;
    catalogue.file = file;
    const MatrixShape whole = measure(file, "", reading);
    std::vector<CatalogueEntry>& entries = catalogue.entries;
    entries.resize(1 + whole.fields.size());
    std::vector<int> lengths; // Of each field's vectors, if they may be what the user came for.
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const std::string field = index == 0 ? "" : whole.fields[index - 1];
        const MatrixShape shape = index == 0 ? whole : measure(file, field, reading);
        entries[index].path = '/' + field;
        entries[index].kind = CatalogueEntry::Kind::Dataset;
        shape.describe(entries[index]);
        if (index > 0)
            lengths.push_back(
                shape.prominence == Prominence::Auxiliary ? 0 : int(entries[index].columns));
    }
    // A table's longest vectors are its matrix, unless they are mere pairs beside more columns.
    const auto longest = std::ranges::max_element(lengths);
    if (longest != lengths.end() && (*longest > 2 || entries[0].columns <= 2)) {
        catalogue.likeliest = 1 + (longest - lengths.begin());
        catalogue.likeliestIsObvious = std::ranges::count(lengths, *longest) == 1;
    } else if (entries[0].isMatrix()) {
        catalogue.likeliest = 0;
        catalogue.likeliestIsObvious = true;
    }
    return catalogue;
}

std::unique_ptr<RowSource> SingleMatrixFormat::open(SourceInfo info, const Monitor& monitor) const {
    const std::string path = joinedPath(namesInPath(info.dataset));
    const std::string field = path.substr(1);
    MatrixShape shape =
        info.members.empty() ? measure(info.file, field, info.reading) : MatrixShape();
    const bool isUnknown = !field.empty() && std::ranges::count(shape.fields, field) == 0;
    if (isUnknown && !shape.fields.empty()) {
        throw Error(formatText("{} has no dataset {}. Its vectors are {}.", info.file, info.dataset,
                               formatList(shape.fields)));
    }
    if (!info.members.empty() || isUnknown) {
        throw Error(formatText("{} is one matrix and has no dataset {}: no column of that name "
                               "holds vectors. Name no dataset, and choose among its columns "
                               "instead ⟦option columns⟧.",
                               info.file, info.members.empty() ? info.dataset : info.members[0]));
    }
    info.dataset = path;
    if (info.reading.isForAnnotations && shape.rows > 0)
        shape.obstacle.reset();
    shape.describe(info);
    return openMeasured(std::move(info), monitor);
}

} // namespace lloydscope
