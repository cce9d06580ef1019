#include "core/io/Table.h"

#include "core/data/Error.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lloydscope {
namespace {

constexpr std::int64_t tileValues = 1 << 20;

/// An integer beyond int64 comes as its digits.
double numberAt(const Annotation& values, std::int64_t row) {
    double number = values.number(row);
    if (values.type == Annotation::Type::Text && !values.isMissing(row)) {
        const std::string& digits = values.categories[values.codes[row]];
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
    }
    return number;
}

} // namespace

Table::Table(SourceInfo info, const Monitor& monitor) : m_monitor(monitor) {
    info.columns = 0;
    info.columnNames.clear();
    info.subject = Subject::Table;
    describe() = std::move(info);
}

std::string Table::uniqueName(const std::string& name) {
    std::string unique = name;
    while (!m_nameUses.try_emplace(unique, 0).second)
        unique = name + '.' + std::to_string(++m_nameUses[name]);
    return unique;
}

void Table::addColumn(const std::string& name, const std::shared_ptr<RowSource>& block,
                      int column) {
    if (!m_blocks.contains(block)) {
        describe().hasFill |= block->info().hasFill;
        for (const std::string& note : block->info().notes) {
            if (std::ranges::count(info().notes, note) == 0)
                describe().notes.push_back(note);
        }
    }
    m_blocks[block].push_back({column, info().columns});
    m_blockRows = std::max(m_blockRows, block->blockRows());
    addColumn(
        name,
        [block, column](std::int64_t first, std::int64_t count) {
            return block->readColumn(column, first, count);
        },
        block->isExactInFloat());
    m_loneColumns.pop_back();
}

void Table::keepFill() {
    for (const auto& [block, placements] : m_blocks)
        block->keepFill();
    describe().keepsFill = true;
}

void Table::addColumn(const std::string& name, AnnotationReader reader, bool isExactInFloat) {
    m_loneColumns.push_back(info().columns);
    m_readers.push_back(std::move(reader));
    m_isExactInFloat &= isExactInFloat;
    describe().columnNames.push_back(uniqueName(name));
    ++describe().columns;
}

int Table::addAnnotation(const std::string& name, AnnotationReader reader, bool isText) {
    return annotate({uniqueName(name), isText, info().columns}, std::move(reader));
}

void Table::addRowNames(const std::string& name, AnnotationReader reader, bool isText) {
    describe().rowNames = addAnnotation(name, std::move(reader), isText);
}

void Table::read(std::int64_t first, std::int64_t count, double* values) {
    readRows(first, count, values);
}

void Table::read(std::int64_t first, std::int64_t count, float* values) {
    readRows(first, count, values);
}

Annotation Table::readColumn(int column, std::int64_t first, std::int64_t count) {
    m_monitor.throwIfCancelled();
    Annotation values = m_readers.at(column)(first, count);
    if (values.size() != count) {
        throw Error("The column '" + info().columnName(column) + "' of " + info().title() +
                    " has another length than the table.");
    }
    return values;
}

template <typename T>
void Table::readRows(std::int64_t first, std::int64_t count, T* values) {
    for (const auto& [block, placements] : m_blocks)
        readBlock(*block, placements, first, count, values);
    for (const int column : m_loneColumns) {
        for (std::int64_t done = 0; done < count; done += tileValues) {
            const Annotation part =
                readColumn(column, first + done, std::min(tileValues, count - done));
            for (std::int64_t row = 0; row < part.size(); ++row)
                values[(done + row) * info().columns + column] = T(numberAt(part, row));
        }
    }
}

template <typename T>
void Table::readBlock(RowSource& block, const std::vector<Placement>& placements,
                      std::int64_t first, std::int64_t count, T* values) const {
    const std::int64_t width = block.info().columns;
    const std::int64_t columns = info().columns;
    if (width == columns && std::ssize(placements) == columns &&
        std::ranges::all_of(placements, [](Placement each) { return each.from == each.to; })) {
        block.read(first, count, values);
        return;
    }
    const std::int64_t band = block.blockRows();
    const std::int64_t tile = std::max<std::int64_t>(1, tileValues / width / band) * band;
    std::vector<T> buffer(std::min(tile, count) * width);
    for (std::int64_t row = first; row < first + count;) {
        m_monitor.throwIfCancelled();
        const std::int64_t rows = std::min(tile - row % band, first + count - row);
        block.read(row, rows, buffer.data());
        for (std::int64_t index = 0; index < rows; ++index, ++row, values += columns) {
            for (const auto [from, to] : placements)
                values[to] = buffer[index * width + from];
        }
    }
}

} // namespace lloydscope
