#include "core/export/OwnShape.h"

#include "core/data/Error.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"
#include "core/io/OwnFiles.h"
#include "core/io/hdf5/ExportMark.h"
#include "core/io/hdf5/PartsOfFile.h"

#include <algorithm>
#include <fstream>
#include <unordered_set>

namespace lloydscope {
namespace {

using CsvCells = std::vector<std::string>;

constexpr const char* ownPartCount = "lloydscope_parts";

/// The next line of a CSV export, without the quotes and apostrophes that writing has added.
CsvCells nextExportedLine(std::istream& input, char separator) {
    CsvCells cells(1);
    bool isQuoted = false;
    // Somebody else's file may have no end of line at all.
    std::int64_t left = 1 << 26;
    for (char letter = 0; left-- > 0 && input.get(letter) && (isQuoted || letter != '\n');) {
        if (letter == '"' && isQuoted && input.peek() == '"')
            cells.back() += char(input.get());
        else if (letter == '"')
            isQuoted = !isQuoted;
        else if (letter == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += letter;
    }
    for (std::string& cell : cells) {
        const std::size_t first = cell.find_first_not_of(" \t\r\n", 1);
        if (cell.starts_with('\'') && first != cell.npos &&
            std::string_view("=+-@").find(cell[first]) != cell.npos)
            cell.erase(0, 1);
    }
    return cells;
}

bool isLabelsHeader(const CsvCells& header, const SourceInfo& source) {
    CsvCells named{"name", "label", "distance", "row"};
    CsvCells numbered{"row", "label", "distance"};
    for (const GridColumn& column : gridColumns(source)) {
        named.push_back(column.title);
        numbered.push_back(column.title);
    }
    return header == named || header == numbered;
}

bool isCentroidsHeader(const CsvCells& header, const SourceInfo& source) {
    if (header.size() < 3 || header[0] != "cluster" || header[1] != "count")
        return false;
    // A column that is added comes last.
    bool isKnown = header.back() == "PC " + std::to_string(header.size() - 2);
    for (int column = 0; column < source.columns && !isKnown; ++column)
        isKnown = header.back() == source.columnName(column);
    return isKnown;
}

bool isMeansHeader(const CsvCells& header, bool hasNames) {
    const auto isCluster = [&](const std::string& cell, std::ptrdiff_t cluster) {
        const std::string title = "cluster " + std::to_string(cluster);
        return cell == title || (hasNames && cell.starts_with(title + ": "));
    };
    const std::ptrdiff_t first = header.size() > 1 && isCluster(header[1], 0) ? 1 : 2;
    for (std::ptrdiff_t index = first; index < std::ssize(header); ++index) {
        if (!isCluster(header[index], index - first))
            return false;
    }
    return std::ssize(header) > first;
}

bool isTableHeader(const CsvCells& header, const std::string& label, const SourceInfo& source) {
    // A table in text keeps its header: an unnamed first column, and one name for its vectors.
    const std::string first = source.columnName(0);
    std::unordered_set<std::string> own{"", "Unnamed: 0", first.substr(0, first.rfind("[0]"))};
    for (int column = 0; column < source.columns; ++column)
        own.insert(source.columnName(column));
    for (const AnnotationInfo& annotation : source.annotations)
        own.insert(annotation.name);
    return header.size() > 1 && header.back() == label &&
           std::all_of(header.begin(), header.end() - 1,
                       [&](const std::string& cell) { return own.contains(cell); });
}

bool hasHeaderOf(const std::string& file, const std::string& format, const ExportRequest& request,
                 const SourceInfo& source, bool hasNames) {
    std::ifstream input(file, std::ios::binary);
    CsvCells header = nextExportedLine(input, extensionOf(file) == ".tsv" ? '\t' : ',');
    if (format == "means")
        return isMeansHeader(header, hasNames);
    const std::string label =
        labelColumnName(request, [&](const std::string& name) { return hasColumn(source, name); });
    if (hasNames && header.size() > 1 && header.back().starts_with(label + "_name"))
        header.pop_back();
    if (format == "table")
        return isTableHeader(header, label, source);
    return format == "labels" ? isLabelsHeader(header, source) : isCentroidsHeader(header, source);
}

bool hasOnlyOwnParts(const std::string& file, const std::string& format) {
    try {
        const hdf5::Handle root = hdf5::openFile(file);
        return hdf5::exportKind(root) == format &&
               hdf5::readNumber<std::int64_t>(root, ownPartCount) ==
                   std::ssize(hdf5::partsOfFile(root));
    } catch (const Error&) {
        return false;
    }
}

} // namespace

bool hasShapeOf(const std::string& file, const ExportRequest& request, const SourceInfo& source,
                bool hasNames) {
    const ExportFormat& format = formatOf(request, source);
    if (format.extensions.front() == ".csv")
        return hasHeaderOf(file, format.name, request, source, hasNames);
    if (format.name == "npy")
        return startOfFile(file).starts_with(formats::npyHeader(source.rows));
    if (format.name == "vtp")
        return startOfFile(file).starts_with(formats::polyDataStart);
    if (format.name == "tiff")
        return formats::isLabelMap(file, source);
    return hasOnlyOwnParts(file, format.name);
}

void countOwnParts(hid_t file, const ExportRequest& request) {
    if (hdf5::hasAttribute(file, ownPartCount))
        hdf5::check(H5Adelete(file, ownPartCount));
    // The count is a part itself.
    if (!request.rules.isNamedByUser)
        hdf5::writeNumber(file, ownPartCount, std::int64_t(hdf5::partsOfFile(file).size()) + 1);
}

} // namespace lloydscope
