#include "core/io/hdf5/StoredDescription.h"
#include "core/io/hdf5/StoredNames.h"
#include "core/io/runfile/RunFormat.h"

#include <algorithm>
#include <cctype>
#include <climits>

namespace lloydscope::runformat {
namespace {

using namespace hdf5;

std::string axisPath(std::size_t axis) {
    return "source/axes/" + std::to_string(axis);
}

void writeAnnotationList(hid_t file, const SourceInfo& source, const Monitor& monitor) {
    std::vector<std::string> names;
    std::vector<std::int32_t> isText;
    std::vector<std::int32_t> positions;
    for (const AnnotationInfo& annotation : source.annotations) {
        names.push_back(annotation.name);
        isText.push_back(annotation.isText ? 1 : 0);
        positions.push_back(annotation.position);
    }
    const Handle group = createGroup(file, "source/annotations");
    writeNumber(group, "row_names", std::int64_t(source.rowNames.value_or(-1)));
    writeNames(file, "source/annotations/names", names, monitor);
    writeArray(file, "source/annotations/is_text", isText, monitor);
    writeArray(file, "source/annotations/positions", positions, monitor);
}

void readAnnotationList(hid_t file, SourceInfo& source, const Monitor& monitor) {
    const auto names = readNames(file, "source/annotations/names", INT_MAX, monitor);
    const std::int64_t count = std::ssize(names);
    const auto isText = readArray<std::int32_t>(file, "source/annotations/is_text", count, monitor);
    const auto positions =
        readArray<std::int32_t>(file, "source/annotations/positions", count, monitor);
    for (std::int64_t index = 0; index < count; ++index) {
        require(positions[index] >= 0 && positions[index] <= source.columns,
                "/source/annotations/positions is out of range");
        source.annotations.push_back({names[index], isText[index] != 0, positions[index]});
    }
    const auto rowNames = readNumber<std::int64_t>(
        Handle(H5Oopen(file, "source/annotations", H5P_DEFAULT)), "row_names");
    require(rowNames >= -1 && rowNames < count, "the attribute row_names is out of range");
    if (rowNames >= 0)
        source.rowNames = int(rowNames);
}

void readAxes(hid_t file, SourceInfo& source, const Monitor& monitor) {
    const Handle group(H5Oopen(file, "source/axes", H5P_DEFAULT));
    const auto count = readNumber<std::int32_t>(group, "count");
    source.columnAxis = readNumber<std::int32_t>(group, "column_axis");
    require(count == 0 || (source.columnAxis >= 0 && source.columnAxis < count),
            "the attribute column_axis is out of range");
    for (int axis = 0; axis < count; ++axis)
        source.axes.push_back(readAxis(file, axisPath(axis), monitor));
    double pixels = 1;
    for (const Axis& axis : source.grid())
        pixels *= double(axis.length);
    require((count == 0 || source.spectralAxis()->length == source.columns) &&
                (count < 3 || pixels == double(source.rows)),
            "/source/axes disagrees with the rows and columns");
}

/// Whether the text between two quotes is a name, a part of the recipe or the value of a flag.
bool quotesNoCell(std::string_view sentence, std::size_t open, std::size_t close,
                  const DatasetInfo& dataset) {
    const std::string_view text = sentence.substr(open + 1, close - open - 1);
    const std::string_view before = sentence.substr(0, std::max<std::size_t>(open, 1) - 1);
    if (before.substr(before.find_last_of(" (") + 1).starts_with("--"))
        return true;
    // "('" opens what a line of the file holds.
    if (text.empty() || sentence[before.size()] == '(')
        return false;
    const SourceInfo& source = dataset.source;
    return std::ranges::count(source.columnNames, text) > 0 ||
           std::ranges::count(source.annotations, text, &AnnotationInfo::name) > 0 ||
           dataset.recipe.where.find(text) != std::string::npos;
}

} // namespace

std::vector<std::string> withoutCells(std::vector<std::string> sentences,
                                      const DatasetInfo& dataset) {
    for (std::string& sentence : sentences) {
        // The texts of an annotation, which are offered for a misspelt `where`.
        sentence.resize(std::min(sentence.size(), sentence.find(" The choices are ")));
        for (std::size_t open = sentence.find('\''); open != sentence.npos;
             open = sentence.find('\'', open + 1)) {
            if (open > 0 && std::isalnum(static_cast<unsigned char>(sentence[open - 1])) != 0)
                continue;
            const std::size_t close = sentence.find('\'', open + 1);
            if (close == sentence.npos)
                break;
            if (!quotesNoCell(sentence, open, close, dataset)) {
                // A cell may hold quotes itself, so only the last one is sure to end it.
                sentence.replace(open + 1, sentence.rfind('\'') - open - 1, "...");
                break;
            }
            open = close;
        }
    }
    return sentences;
}

void writeSource(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    const SourceInfo& source = dataset.source;
    writeText(file, "source_file", source.file);
    writeText(file, "source_dataset", source.dataset);
    for (const ReadOption& option : readOptionTable())
        writeText(file, option.attribute, source.reading.*option.member);
    const Handle group = createGroup(file, "source");
    writeText(group, "layout", source.layout);
    writeText(group, "read_by", source.readBy);
    writeSubject(group, source.subject);
    writeNumber(group, "rows", source.rows);
    writeNumber(group, "columns", std::int64_t(source.columns));
    writeNumber(group, "keeps_fill", std::int32_t(source.keepsFill));
    writeTexts(group, "notes", withoutCells(source.notes, dataset));
    writeNames(file, "source/members", source.members, monitor);
    writeNames(file, "source/more_files", source.moreFiles, monitor);
    writeNames(file, "source/column_names", source.columnNames, monitor);
    writeAnnotationList(file, source, monitor);
    const Handle axes = createGroup(file, "source/axes");
    writeNumber(axes, "count", std::int64_t(source.axes.size()));
    writeNumber(axes, "column_axis", std::int64_t(source.columnAxis));
    for (std::size_t axis = 0; axis < source.axes.size(); ++axis)
        writeAxis(file, axisPath(axis), source.axes[axis], monitor);
}

SourceInfo readSource(hid_t file, const Monitor& monitor) {
    SourceInfo source;
    source.file = readText(file, "source_file");
    source.dataset = readText(file, "source_dataset");
    for (const ReadOption& option : readOptionTable()) {
        if (hasAttribute(file, option.attribute))
            source.reading.*option.member = readText(file, option.attribute);
    }
    const Handle group(H5Oopen(file, "source", H5P_DEFAULT));
    source.layout = readText(group, "layout");
    source.readBy = hasAttribute(group, "read_by") ? readText(group, "read_by") : "0.1.0";
    source.subject = readSubject(group);
    source.rows = readNumber<std::int64_t>(group, "rows");
    source.columns = readNumber<std::int32_t>(group, "columns");
    require(source.rows > 0 && source.columns > 0, "/source has no rows or no columns");
    // Release 0.1.0 has no such attribute, and clustered fill values.
    source.keepsFill =
        !hasAttribute(group, "keeps_fill") || readNumber<std::int32_t>(group, "keeps_fill") != 0;
    source.notes = readTexts(group, "notes");
    source.members = readNames(file, "source/members", INT_MAX, monitor);
    source.moreFiles = readNames(file, "source/more_files", INT_MAX, monitor);
    source.columnNames = readNames(file, "source/column_names", source.columns, monitor);
    require(source.columnNames.empty() || std::ssize(source.columnNames) == source.columns,
            "/source/column_names has the wrong shape");
    readAnnotationList(file, source, monitor);
    readAxes(file, source, monitor);
    return source;
}

} // namespace lloydscope::runformat
