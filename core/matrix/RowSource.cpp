#include "core/matrix/RowSource.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// Calls `use` with each row's values.
template <typename Use>
void forEachRow(RowSource& source, std::int64_t first, std::int64_t count, const Use& use) {
    const std::int64_t columns = source.info().columns;
    const std::int64_t band = source.blockRows();
    const std::int64_t most = std::max<std::int64_t>(1, (1 << 22) / columns);
    const std::int64_t block = std::min(count, most < band ? most : most / band * band);
    std::vector<double> values(block * columns);
    for (std::int64_t done = 0; done < count; done += block) {
        const std::int64_t rows = std::min(block, count - done);
        source.read(first + done, rows, values.data());
        for (std::int64_t row = 0; row < rows; ++row)
            use(&values[row * columns]);
    }
}

} // namespace

void RowSource::readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) {
    rows.offsets.assign(1, 0);
    rows.columns.clear();
    rows.values.clear();
    forEachRow(*this, first, count, [&](const double* values) {
        for (int column = 0; column < m_info.columns; ++column) {
            if (values[column] != 0) {
                rows.columns.push_back(column);
                rows.values.push_back(values[column]);
            }
        }
        rows.offsets.push_back(std::ssize(rows.values));
    });
}

Annotation RowSource::readColumn(int column, std::int64_t first, std::int64_t count) {
    Annotation result = Annotation::zeros(count, isExactInFloat());
    auto next = result.numbers.begin();
    forEachRow(*this, first, count, [&](const double* values) { *next++ = values[column]; });
    return result;
}

Annotation RowSource::readAnnotation(int annotation, std::int64_t first, std::int64_t count) {
    Annotation values = m_annotationReaders.at(annotation)(first, count);
    if (values.size() != count) {
        throw Error(formatText("The annotation '{}' of {} has another length than the matrix.",
                               m_info.annotations[annotation].name, m_info.title()));
    }
    return values;
}

void RowSource::requireRows(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > m_info.rows - first)
        throw Error("Cannot read " + m_info.title() + ": there are no such rows.");
}

int RowSource::annotate(AnnotationInfo annotation, AnnotationReader reader) {
    m_info.annotations.push_back(std::move(annotation));
    m_annotationReaders.push_back(std::move(reader));
    return int(m_annotationReaders.size()) - 1;
}

} // namespace lloydscope
