#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/StoredNames.h"
#include "core/io/runfile/RunFormat.h"

namespace lloydscope::runformat {
namespace {

using namespace hdf5;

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
    require(!rows.empty() && rows.front() >= 0 && rows.back() < sourceRows &&
                std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end(),
            "/chosen_rows is out of range or out of order");
    return {std::make_shared<const std::vector<std::int64_t>>(std::move(rows)),
            readText(file, "within")};
}

} // namespace

void writeModel(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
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
    createGroup(file, "model");
    writeArray(file, "model/shift", dataset.shift, monitor);
    writeNames(file, "model/column_names", dataset.columnNames, monitor);
    writeArray(file, "model/columns", preparation.columns, monitor);
    writeArray(file, "model/fill", preparation.fill, monitor);
    writeNumber(createGroup(file, "model/steps"), "count", std::int64_t(preparation.steps.size()));
    for (std::size_t step = 0; step < preparation.steps.size(); ++step)
        writeStep(file, stepPath(step), preparation.steps[step], monitor);
}

DatasetInfo readModel(hid_t file, SourceInfo source, const Monitor& monitor) {
    DatasetInfo dataset;
    dataset.source = std::move(source);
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
    require(dataset.preparation.steps.empty()
                ? dataset.shift.size() == chosen
                : !dataset.shift.empty() && dataset.shift.size() <= chosen,
            "/model/shift has the wrong shape");
    dataset.columnNames = readNames(file, "model/column_names", dataset.columns(), monitor);
    require(dataset.columnNames.empty() || dataset.columnNames.size() == dataset.shift.size(),
            "/model/column_names has the wrong shape");
    return dataset;
}

} // namespace lloydscope::runformat
