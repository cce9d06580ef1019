#include "core/sources/SizeLimits.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <filesystem>

namespace lloydscope {
namespace {

/// gzip packs at most about a thousand equal bytes into one.
constexpr double mostDenseValuesPerByte = 1e5;
constexpr double mostSparseValuesPerByte = 1e7;

constexpr const char* checkWriter = "Check that the program that wrote it has finished.";

std::string countOf(double count) {
    return count < 0x1p53 ? formatCount(std::int64_t(count)) : formatText("{:.2g}", count);
}

Obstacle pastLimit(double count, const char* what, std::int64_t limit, const char* remedy) {
    return {formatText("has {} {}, and the limit is {}", countOf(count), what, formatCount(limit)),
            remedy};
}

double bytesOfFiles(const std::vector<std::string>& files) {
    double bytes = 0;
    for (const std::string& file : files) {
        std::error_code absent;
        const auto size = std::filesystem::file_size(file, absent);
        bytes += absent ? 0 : double(size);
    }
    return bytes;
}

} // namespace

std::optional<Obstacle> sizeObstacle(double rows, double columns) {
    if (rows > double(limits::rows))
        return pastLimit(rows, "rows", limits::rows, "Save a part of it.");
    if (columns > limits::columns) {
        return pastLimit(columns, "columns", limits::columns,
                         "Save fewer or, if an array's rows and columns are swapped, choose the "
                         "other axis ⟦option feature-axis⟧.");
    }
    return valuesObstacle(rows * columns);
}

std::optional<Obstacle> valuesObstacle(double values) {
    if (values > double(limits::values))
        return pastLimit(values, "values", limits::values, "Save a part of it.");
    return std::nullopt;
}

Obstacle depthObstacle() {
    return {"lies deeper than the limit of " + formatCount(limits::depth, "level"),
            "Save it nearer to the root."};
}

Obstacle unwrittenObstacle(double declared) {
    return {formatText("declares {} values, but fewer than 1 in {} were ever written",
                       countOf(declared), countOf(mostDeclaredPerWritten)),
            checkWriter};
}

std::optional<Obstacle> sourceObstacle(const RowSource& source) {
    const SourceInfo& info = source.info();
    if (auto obstacle = sizeObstacle(double(info.rows), info.columns))
        return obstacle;
    const double values = double(info.rows) * info.columns;
    const double leastBytes =
        values / (source.storedValues() ? mostSparseValuesPerByte : mostDenseValuesPerByte);
    if (values <= mostValuesOnTrust || bytesOfFiles({info.file}) >= leastBytes)
        return std::nullopt;
    const double bytes = bytesOfFiles(filesOf(info));
    if (bytes >= leastBytes)
        return std::nullopt;
    return Obstacle{formatText("declares {} values, but only {} are stored", countOf(values),
                               formatBytes(bytes)),
                    checkWriter};
}

void refuse(const SourceInfo& info, const Obstacle& obstacle) {
    throw Error(
        formatText("Cannot use {}: it {}. {}", info.title(), obstacle.problem, obstacle.remedy));
}

void requireNone(const std::optional<Obstacle>& obstacle, const SourceInfo& info) {
    if (obstacle)
        refuse(info, *obstacle);
}

} // namespace lloydscope
