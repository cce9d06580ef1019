#include "core/export/formats/AnnDataCells.h"
#include "core/matrix/Matching.h"
#include "core/matrix/Quality.h"
#include "core/prepare/Steps.h"
#include "core/sources/WholeAnnotation.h"

#include <climits>
#include <ranges>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

/// SciPy wants one type for the indices and the offsets.
template <typename T, typename Index>
void writeCounts(hid_t group, DiskFile& file, ExportJob& job) {
    RowSource& source = job.source();
    const std::int64_t rows = source.info().rows;
    SparseWriter<T, Index, Index> writer(group, file, job.monitor());
    SparseRows piece;
    for (std::int64_t first = 0, block = sourceBlockRows(source); first < rows; first += block) {
        job.monitor().report(Phase::Writing, double(first) / double(rows));
        const std::int64_t count = std::min(block, rows - first);
        source.readSparse(first, count, piece);
        writer.append(piece, first, std::views::iota(first, first + count));
    }
    writer.finish();
}

/// For each source column, whether the step hvg has kept it; empty without that step.
std::vector<std::int8_t> variableGenesOf(const DatasetInfo& info) {
    using enum prepare::StepSpec::Kind;
    prepare::Stage stage(info);
    for (const FittedStep& step : info.preparation.steps) {
        const auto kind = prepare::specOf(step).kind;
        if (kind == Pca || kind == Harmony || kind == Spectral)
            break;
        prepare::makeStep(step, stage);
        if (kind != Hvg)
            continue;
        std::vector<std::int8_t> isKept(info.source.columns);
        for (const std::int32_t column : stage.columns)
            isKept[column] = 1;
        return isKept;
    }
    return {};
}

} // namespace

void writeCells(DiskFile& file, ExportJob& job) {
    RowSource& source = job.source();
    const SourceInfo& info = source.info();
    const ElementWriter write(file, job);
    declare(file, "anndata", "0.1.0");
    const Handle counts = write.sparse(file, "X", info.rows, info.columns);
    if (source.storedValues().value_or(info.rows * info.columns) > INT_MAX)
        (source.isExactInFloat() ? writeCounts<float, std::int64_t>
                                 : writeCounts<double, std::int64_t>)(counts, file, job);
    else
        (source.isExactInFloat() ? writeCounts<float, std::int32_t>
                                 : writeCounts<double, std::int32_t>)(counts, file, job);

    std::vector<std::string> names(info.rows);
    if (info.rowNames)
        names = namesFrom(readWholeAnnotation(source, *info.rowNames, job.monitor()));
    for (std::int64_t row = 0; !info.rowNames && row < info.rows; ++row)
        names[row] = std::to_string(row);
    const Handle obs = write.frame(file, "obs", names);
    for (int index = 0; index < std::ssize(info.annotations); ++index) {
        std::string name = info.annotations[index].name;
        std::ranges::replace(name, '/', '_');
        name = freeName(name.empty() || name == "." ? "unnamed" : name,
                        [&](const std::string& taken) { return exists(obs, taken); });
        if (index != info.rowNames)
            write.column(obs, name, readWholeAnnotation(source, index, job.monitor()));
    }

    const Handle var = write.frame(file, "var", uniqueGeneNames(info));
    if (!info.columnIds.empty()) {
        write.texts(var, "gene_ids", info.columnIds);
        appendToOrder(var, "gene_ids");
    }
    if (!info.otherFeatures.empty()) {
        std::vector<std::string> kinds(info.columns, "Gene Expression");
        for (const std::int32_t column : info.otherFeatures)
            kinds[column] = "Other";
        write.column(var, "feature_types", Annotation::fromTexts(kinds));
    }
    if (const std::vector<std::int8_t> isKept = variableGenesOf(job.info()); !isKept.empty()) {
        write.dataset(var, "highly_variable", boolType(), {isKept.size()}, isKept.data(), "array");
        appendToOrder(var, "highly_variable");
    }
    if (!hasAttribute(var, "column-order"))
        writeTexts(var, "column-order", {});
}

} // namespace lloydscope::formats
