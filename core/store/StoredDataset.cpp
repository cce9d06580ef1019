#include "core/matrix/Matching.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/RunFormat.h"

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

/// Whether the text between two quotes is a name or a part of the recipe.
bool quotesNoCell(std::string_view sentence, std::size_t open, std::size_t close,
                  const DatasetInfo& dataset) {
    const std::string_view text = sentence.substr(open + 1, close - open - 1);

    // A quote right after a bracket holds text from a line of the file.
    if (text.empty() || sentence[std::max<std::size_t>(open, 1) - 1] == '(')
        return false;
    const SourceInfo& source = dataset.source;
    return std::ranges::count(source.columnNames, text) > 0 ||
           std::ranges::count(source.annotations, text, &AnnotationInfo::name) > 0 ||
           dataset.recipe.where.find(text) != std::string::npos;
}

std::string stepPath(std::size_t step) {
    return "model/steps/" + std::to_string(step);
}

void writeStep(hid_t file, const std::string& path, const FittedStep& step,
               const Monitor& monitor) {
    const Handle group = createGroup(file, path);
    std::vector<std::string> names;
    for (const auto& [array, values] : step.arrays) {
        names.push_back(array);
        writeArray(group, array, values, monitor);
    }
    writeText(group, "name", step.name);
    writeTexts(group, "arrays", names);
}

FittedStep readStep(hid_t file, const std::string& path, const Monitor& monitor) {
    const Handle group(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    FittedStep step{readText(group, "name"), {}};
    const std::string folder = path + '/';
    for (const std::string& array : readTexts(group, "arrays"))
        step.arrays[array] =
            readArray<double>(file, folder + array, ArrayReader::anyLength, monitor);
    return step;
}

Preparation readPreparation(hid_t file, int sourceColumns, const Monitor& monitor) {
    Preparation preparation;
    const auto& columns = preparation.columns =
        readArray<std::int32_t>(file, "model/columns", ArrayReader::anyLength, monitor);
    const auto isColumn = [&](std::int32_t column) {
        return column >= 0 && column < sourceColumns;
    };
    require(!columns.empty() && std::ssize(columns) <= sourceColumns &&
                std::ranges::all_of(columns, isColumn),
            "/model/columns is out of range");
    preparation.fill = readArray<double>(file, "model/fill", ArrayReader::anyLength, monitor);
    require(preparation.fill.empty() || preparation.fill.size() == columns.size(),
            "/model/fill has the wrong shape");
    const auto steps =
        readNumber<std::int32_t>(Handle(H5Oopen(file, "model/steps", H5P_DEFAULT)), "count");
    require(steps >= 0, "/model/steps has a negative count");
    for (int step = 0; step < steps; ++step)
        preparation.steps.push_back(readStep(file, stepPath(step), monitor));
    return preparation;
}

RowChoice readChoice(hid_t file, std::int64_t sourceRows, const Monitor& monitor) {
    auto rows = readArray<std::int64_t>(file, "chosen_rows", ArrayReader::anyLength, monitor);
    require(!rows.empty() && riseWithin(rows, 0, sourceRows),
            "/chosen_rows is out of range or out of order");
    return {std::make_shared<const std::vector<std::int64_t>>(std::move(rows)),
            readText(file, "within")};
}

/// Release 0.1.0 stored only the layout's name.
LayoutType layoutTypeNamed(std::string_view name) {
    LayoutType type;
    if (name == "CSV" || name == "TSV" || name == "text table")
        type.kind = LayoutType::Kind::TextTable;
    else if (name == "NumPy")
        type.kind = LayoutType::Kind::ArrayFile;
    else if (name == "datasets as columns")
        type.kind = LayoutType::Kind::LooseGroup;
    else if (name.starts_with("AnnData"))
        type.kind = LayoutType::Kind::AnnData;
    else if (name == "HyperSpy")
        type.kind = LayoutType::Kind::HyperSpy;
    if (name.ends_with("CSR"))
        type.compressed = LayoutType::Compressed::Rows;
    else if (name.ends_with("CSC"))
        type.compressed = LayoutType::Compressed::Columns;
    return type;
}

/// The group /source, and the address as root attributes.
void writeSource(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    const SourceInfo& source = dataset.source;
    writeText(file, "source_file", source.file);
    writeText(file, "source_dataset", source.dataset);
    for (const ReadOption& option : readOptionTable())
        writeText(file, option.attribute, source.reading.*option.member);
    const Handle group = createGroup(file, "source");
    writeText(group, "layout", source.layout);
    writeNumber(group, "layout_kind", std::int32_t(source.layoutType.kind));
    writeNumber(group, "layout_compressed", std::int32_t(source.layoutType.compressed));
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
    if (hasAttribute(group, "layout_kind")) {
        source.layoutType = {
            LayoutType::Kind(readNumber<std::int32_t>(group, "layout_kind")),
            LayoutType::Compressed(readNumber<std::int32_t>(group, "layout_compressed"))};
    } else {
        source.layoutType = layoutTypeNamed(source.layout);
    }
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

} // namespace

std::vector<std::string> withoutCells(std::vector<std::string> sentences,
                                      const DatasetInfo& dataset) {
    for (std::string& sentence : sentences) {
        sentence = withoutHints(sentence);
        // The choices offered for a misspelt `where` are an annotation's cells.
        sentence.resize(std::min(sentence.size(), sentence.find(' ' + std::string(choicesLead))));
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

void writeDataset(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    writeSource(file, dataset, monitor);
    for (const RecipePart& part : recipeTable())
        writeText(file, part.name, dataset.recipe.*part.member);
    writeText(file, "content_hash", dataset.contentHash);
    writeNumber(file, "rows_filtered", dataset.rowsFiltered);
    writeTexts(file, "data_warnings", withoutCells(dataset.warnings, dataset));

    if (const RowChoice& within = dataset.recipe.within) {
        writeText(file, "within", within.title);
        writeArray(file, "chosen_rows", *within.rows, monitor);
    }

    const Preparation& preparation = dataset.preparation;
    const Handle model = createGroup(file, "model");
    if (versionFor(dataset) > 1) {
        writeText(model, "precision", std::string(elementTypeName(dataset.centroidType())));
        writeArray(file, "model/integer_columns", dataset.integerColumns, monitor);
    }
    writeArray(file, "model/shift", dataset.shift, monitor);
    writeNames(file, "model/column_names", dataset.columnNames, monitor);
    writeArray(file, "model/columns", preparation.columns, monitor);
    writeArray(file, "model/fill", preparation.fill, monitor);
    writeNumber(createGroup(file, "model/steps"), "count", std::int64_t(preparation.steps.size()));
    for (std::size_t step = 0; step < preparation.steps.size(); ++step)
        writeStep(file, stepPath(step), preparation.steps[step], monitor);
}

DatasetInfo readDataset(hid_t file, const Monitor& monitor) {
    DatasetInfo dataset;
    dataset.source = readSource(file, monitor);
    for (const RecipePart& part : recipeTable()) {
        const bool isOptional = part.member == &Recipe::metric || part.member == &Recipe::weights;
        if (!isOptional || hasAttribute(file, part.name))
            dataset.recipe.*part.member = readText(file, part.name);
    }
    if (hasAttribute(file, "within"))
        dataset.recipe.within = readChoice(file, dataset.source.rows, monitor);
    dataset.contentHash = readText(file, "content_hash");
    dataset.rowsFiltered = readNumber<std::int64_t>(file, "rows_filtered");
    dataset.warnings = readTexts(file, "data_warnings");

    dataset.shift = readArray<double>(file, "model/shift", ArrayReader::anyLength, monitor);
    dataset.preparation = readPreparation(file, dataset.source.columns, monitor);
    const std::size_t chosen = dataset.preparation.columns.size();
    // Only the step spectral can make more columns than it gets.
    const std::vector<FittedStep>& steps = dataset.preparation.steps;
    require(steps.empty() ? dataset.shift.size() == chosen
                          : !dataset.shift.empty() && (dataset.shift.size() <= chosen ||
                                                       steps.back().arrays.contains("vectors")),
            "/model/shift has the wrong shape");
    if (const Handle model(H5Oopen(file, "model", H5P_DEFAULT)); hasAttribute(model, "precision")) {
        const std::string precision = readText(model, "precision");
        dataset.isFloat64 = precision == elementTypeName(ElementType::Float64);
        require(precision == elementTypeName(dataset.centroidType()),
                "the attribute precision is unknown");
        dataset.integerColumns =
            readArray<std::int32_t>(file, "model/integer_columns", ArrayReader::anyLength, monitor);
        const auto hasIntegerShift = [&](std::int32_t column) {
            return std::abs(dataset.shift[column]) <= 0x1p64;
        };
        require(riseWithin(dataset.integerColumns, 0, dataset.columns()) &&
                    std::ranges::all_of(dataset.integerColumns, hasIntegerShift),
                "/model/integer_columns is out of range or out of order");
    }
    dataset.columnNames = readNames(file, "model/column_names", dataset.columns(), monitor);
    require(dataset.columnNames.empty() || dataset.columnNames.size() == dataset.shift.size(),
            "/model/column_names has the wrong shape");
    return dataset;
}

} // namespace lloydscope::runformat
