#include "core/io/hdf5/RecordBlock.h"

#include "core/data/Memory.h"
#include "core/io/Table.h"
#include "core/io/hdf5/Array.h"

#include <algorithm>

namespace lloydscope::hdf5 {

RecordBlock::RecordBlock(hid_t dataset, Records::Rows rows, const SourceInfo& table,
                         const Monitor& monitor)
    : m_monitor(monitor), m_records(std::make_shared<Records>(dataset, rows, "", table.keepsFill)) {
    std::int64_t columns = 0;
    double values = 0;
    for (int index = 0; index < std::ssize(members()); ++index) {
        const Member& member = members()[index];
        m_firstColumns.push_back(int(columns));
        values += double(member.width());
        if (member.kind == Member::Kind::Number) {
            m_numberMembers.push_back(index);
            m_isExactInFloat &= member.isExactInFloat();
            columns += member.width();
        }
    }
    if (values > std::numeric_limits<int>::max())
        throw Failure("a row declares more than 2,147,483,647 values");
    if (values > 1e5)
        requireMemory(Table::bytesPerColumn * values, "Naming the columns of " + table.file);

    SourceInfo& block = describe();
    block.file = table.file;
    block.dataset = table.dataset;
    block.rows = m_records->rows();
    block.columns = int(columns);
    block.keepsFill = table.keepsFill;
    m_records->describeFill(block);
    if (members().size() == 1 && members()[0].name.empty() && columns > 0) {
        const MatrixShape shape = measureArray(dataset);
        if (!shape.obstacle && shape.rows == block.rows && shape.columns == columns)
            m_array = openArray(dataset, block, monitor);
    }
}

AnnotationReader RecordBlock::reader(int member, std::int64_t element) const {
    return [records = m_records, member, element](std::int64_t first, std::int64_t count) {
        return records->read(member, element, first, count);
    };
}

void RecordBlock::read(std::int64_t first, std::int64_t count, double* values) {
    readRows(first, count, values);
}

void RecordBlock::read(std::int64_t first, std::int64_t count, float* values) {
    readRows(first, count, values);
}

Annotation RecordBlock::readColumn(int column, std::int64_t first, std::int64_t count) {
    const auto after = std::ranges::upper_bound(m_firstColumns, column);
    const int member = int(after - m_firstColumns.begin()) - 1;
    return m_records->read(member, column - m_firstColumns[member], first, count);
}

template <typename T>
void RecordBlock::readRows(std::int64_t first, std::int64_t count, T* values) {
    if (m_array) {
        m_array->read(first, count, values);
        return;
    }
    // So few rows at a time that an array's next element finds them in the processor's cache.
    constexpr std::int64_t band = 2048;
    const std::int64_t columns = info().columns;
    const auto use = [&](int index, std::int64_t row, const StoredValues& stored) {
        m_monitor.throwIfCancelled();
        const Member& member = members()[index];
        const std::size_t size = H5Tget_size(member.type);
        for (std::int64_t done = 0; done < stored.count; done += band) {
            for (std::int64_t element = 0; element < member.width(); ++element) {
                std::int64_t at = (row - first + done) * columns + m_firstColumns[index] + element;
                Annotation part;
                part.numbers =
                    member.decodeNumbers({stored.first + done * stored.stride + element * size,
                                          stored.stride, std::min(band, stored.count - done)});
                if (info().hasFill)
                    m_records->markGaps(index, element, row + done, part);
                for (const double number : part.numbers) {
                    values[at] = T(number);
                    at += columns;
                }
            }
        }
    };
    m_records->visit(m_numberMembers, first, count, use);
}

} // namespace lloydscope::hdf5
