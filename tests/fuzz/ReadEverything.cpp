#include "tests/fuzz/ReadEverything.h"

#include "core/base/Error.h"
#include "core/sources/Sources.h"
#include "tests/fuzz/Target.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::fuzz {
namespace {

constexpr std::int64_t mostValues = 4096;
constexpr int mostAnnotations = 32;

bool isSame(double left, double right) {
    return left == right || (std::isnan(left) && std::isnan(right));
}

void checkDescription(const SourceInfo& info) {
    expect(info.rows > 0 && info.columns > 0);
    expect(info.columnNames.empty() || std::ssize(info.columnNames) == info.columns);
    expect(!info.rowNames || *info.rowNames < std::ssize(info.annotations));
    expect(info.axes.empty() || info.spectralAxis()->length == info.columns);
    for (const Axis& axis : info.axes)
        expect(axis.values.empty() || std::ssize(axis.values) == axis.length);
    expect(!info.columnName(info.columns - 1).empty() || !info.columnNames.empty());
}

void checkAnnotation(const Annotation& values, std::int64_t count) {
    expect(values.size() == count);
    for (std::int64_t row = 0; row < count; ++row)
        expect(values.text(row).empty() || !values.isMissing(row));
}

void readRows(RowSource& source, std::int64_t first, std::int64_t count) {
    const int columns = source.info().columns;
    std::vector<double> wide(count * columns);
    std::vector<float> narrow(wide.size());
    source.read(first, count, wide.data());
    const std::int64_t half = count / 2;
    source.read(first + half, count - half, narrow.data() + half * columns);
    source.read(first, half, narrow.data());
    for (std::size_t index = 0; index < wide.size(); ++index)
        expect(!source.isExactInFloat() || isSame(wide[index], narrow[index]));

    SparseRows sparse;
    source.readSparse(first, count, sparse);
    expect(std::ssize(sparse.offsets) == count + 1);
    for (std::int64_t row = 0; row < count; ++row) {
        for (std::int64_t index = sparse.offsets[row]; index < sparse.offsets[row + 1]; ++index) {
            const int column = sparse.columns[index];
            expect(column >= 0 && column < columns);
            expect(isSame(wide[row * columns + column], sparse.values[index]));
        }
    }
    checkAnnotation(source.readColumn(columns - 1, first, count), count);
    const int annotations = std::min(mostAnnotations, int(source.info().annotations.size()));
    for (int annotation = 0; annotation < annotations; ++annotation)
        checkAnnotation(source.readAnnotation(annotation, first, count), count);
}

/// `entry` is what the list has promised, if anything.
bool readMatrix(const SourceAddress& address, const CatalogueEntry& entry = {}) try {
    const Monitor monitor;
    const auto source = openSource(address, monitor);
    const SourceInfo& info = source->info();
    checkDescription(info);
    expect(!entry.isMatrix() || (entry.rows == info.rows && entry.columns == info.columns));
    const std::int64_t count = std::min(info.rows, mostValues / info.columns);
    if (count > 0)
        readRows(*source, 0, count);
    if (count > 0 && count < info.rows)
        readRows(*source, info.rows - count, count);
    if (info.axes.size() > 1 && address.reading.featureAxis.empty())
        readMatrix({.file = address.file, .dataset = address.dataset, .reading = {"0"}});
    return true;
} catch (const Error& error) {
    expect(*error.what() != '\0');
    return false;
}

} // namespace

bool readEverything(const std::string& file) try {
    Monitor monitor;
    const Catalogue catalogue = readCatalogue(file, monitor, [](const Catalogue& /*outline*/) {});
    bool isRead = false;
    for (std::size_t index = 0; index < catalogue.entries.size(); ++index) {
        const CatalogueEntry& entry = catalogue.entries[index];
        if (!entry.isPart && readMatrix({file, entry.path}, entry))
            isRead |= index == catalogue.likeliest;
    }
    return isRead;
} catch (const Error&) {
    return false;
}

} // namespace lloydscope::fuzz
