#include "core/sources/Table.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"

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

/// The values of a table's columns from `firstColumn` on, with each column as a row.
class TurnedValues final : public RowSource {
public:
    TurnedValues(std::unique_ptr<RowSource> table, int firstColumn, const Monitor& monitor)
        : m_table(std::move(table)), m_firstColumn(firstColumn), m_monitor(monitor) {
        describe().rows = m_table->info().columns - firstColumn;
        describe().columns = int(m_table->info().rows);
    }

    bool isExactInFloat() const override { return m_table->isExactInFloat(); }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        gather(first, count, 0, info().columns, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        gather(first, count, 0, info().columns, values);
    }
    void keepFill() override {
        m_table->keepFill();
        m_bands.clear();
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        Annotation result = Annotation::zeros(count, isExactInFloat());
        gather(first, count, column, 1, result.numbers.data());
        return result;
    }

private:
    /// Some of the table's rows. Counts, the largest tables by far, take half the memory as floats.
    struct Band {
        std::vector<float> floats;
        std::vector<double> doubles;
    };

    void load() {
        const SourceInfo& table = m_table->info();
        const std::string what = "Turning " + table.title();
        if (m_bands.empty())
            requireMemory(4.0 * double(table.rows) * table.columns, what);
        for (auto row = std::ssize(m_bands) * m_bandRows; row < table.rows; row += m_bandRows) {
            m_monitor.throwIfCancelled();
            const std::int64_t rows = std::min(m_bandRows, table.rows - row);
            requireMemory(12.0 * double(rows) * table.columns, what);
            std::vector<double> values(rows * table.columns);
            m_table->read(row, rows, values.data());
            const auto isFloat = [](double value) {
                return std::isnan(value) || double(float(value)) == value;
            };
            if (std::ranges::all_of(values, isFloat))
                m_bands.push_back({std::vector<float>(values.begin(), values.end()), {}});
            else
                m_bands.push_back({{}, std::move(values)});
        }
    }

    template <typename T>
    void gather(std::int64_t first, std::int64_t count, int firstColumn, int columns, T* values) {
        requireRows(first, count);
        load();
        const std::int64_t width = m_table->info().columns;
        // A few rows at a time, so that the lines being written stay in the cache.
        for (std::int64_t done = 0; done < count; done += 64) {
            m_monitor.throwIfCancelled();
            const std::int64_t rows = std::min<std::int64_t>(64, count - done);
            for (std::int64_t column = 0; column < columns; ++column) {
                const Band& band = m_bands[(firstColumn + column) / m_bandRows];
                const std::int64_t start =
                    (firstColumn + column) % m_bandRows * width + m_firstColumn + first + done;
                for (std::int64_t row = 0; row < rows; ++row) {
                    values[(done + row) * columns + column] = band.floats.empty()
                                                                  ? T(band.doubles[start + row])
                                                                  : T(band.floats[start + row]);
                }
            }
        }
    }

    std::unique_ptr<RowSource> m_table;
    int m_firstColumn;
    const Monitor& m_monitor;
    std::int64_t m_bandRows = std::max(1, (1 << 22) / m_table->info().columns);
    std::vector<Band> m_bands;
};

/// Of the annotations before the first column of numbers, the first of text, or else the first.
/// That passes over the row numbers which pandas puts in front.
std::optional<int> leadingAnnotation(const SourceInfo& table) {
    std::optional<int> found;
    for (int index = 0; index < std::ssize(table.annotations); ++index) {
        const AnnotationInfo& annotation = table.annotations[index];
        if (annotation.position == 0 && annotation.isText)
            return index;
        if (annotation.position == 0 && !found)
            found = index;
    }
    return found;
}

/// Names such as wavelengths, by the rule for a header: 16 or more that rise or fall, and do not
/// merely count.
std::optional<Axis> axisOfNames(const Annotation& names) {
    Axis axis{.name = "", .unit = "", .length = names.size(), .values = {}};
    for (std::int64_t row = 0; row < names.size(); ++row)
        axis.values.push_back(names.number(row));
    const auto each = [&](auto holds) {
        return std::ranges::adjacent_find(axis.values, std::not_fn(holds)) == axis.values.end();
    };
    if (axis.length < 16 || !(each(std::less()) || each(std::greater())))
        return std::nullopt;
    const bool isCount = (axis.values[0] == 0 || axis.values[0] == 1) &&
                         each([](double left, double right) { return right == left + 1; });
    return isCount ? std::nullopt : std::optional(std::move(axis));
}

void noteWhatTurningDrops(SourceInfo& table, std::optional<int> names) {
    if (!names) {
        table.notes.push_back("The first column, '" + table.columnName(0) +
                              "', names the columns of the turned table, and is no row of it.");
    }
    std::vector<std::string> dropped;
    for (int index = 0; index < std::ssize(table.annotations); ++index) {
        if (index != names && (index != table.rowNames || table.annotations[index].isText))
            dropped.push_back('\'' + table.annotations[index].name + '\'');
    }
    if (!dropped.empty())
        table.notes.push_back("The turned table has no place for " + formatList(dropped) + '.');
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

ElementType Table::narrowType() const {
    const bool isOneBlock = m_blocks.size() == 1 && m_loneColumns.empty();
    return isOneBlock ? m_blocks.begin()->first->narrowType() : ElementType::Float32;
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

std::unique_ptr<RowSource> turnTable(std::unique_ptr<RowSource> table, const Monitor& monitor) {
    SourceInfo info = table->info();
    const std::optional<int> nameAnnotation = leadingAnnotation(info);
    const int firstColumn = nameAnnotation ? 0 : 1;
    if (info.columns <= firstColumn)
        refuse(info, {"has no column of numbers beside its names", "Do not turn it."});
    requireNone(sizeObstacle(info.columns - firstColumn, double(info.rows)), info);
    requireMemory(Table::bytesPerColumn * double(info.rows), "Turning " + info.title());
    const Annotation names = nameAnnotation ? table->readAnnotation(*nameAnnotation, 0, info.rows)
                                            : table->readColumn(0, 0, info.rows);
    noteWhatTurningDrops(info, nameAnnotation);

    const auto values = std::make_shared<TurnedValues>(std::move(table), firstColumn, monitor);
    std::vector<std::string> header = std::move(info.columnNames);
    info.rows = values->info().rows;
    info.annotations.clear();
    info.rowNames.reset();
    info.axes.clear();
    info.columnAxis = 0;
    auto turned = std::make_unique<Table>(std::move(info), monitor);
    if (!header.empty()) {
        turned->addRowNames("name", [header = std::move(header), firstColumn](std::int64_t first,
                                                                              std::int64_t count) {
            return Annotation::fromTexts(std::span(header).subspan(firstColumn + first, count));
        });
    }
    for (int column = 0; column < names.size(); ++column) {
        turned->addColumn(names.isMissing(column) ? "column " + std::to_string(column)
                                                  : names.text(column),
                          values, column);
    }
    if (std::optional<Axis> axis = axisOfNames(names)) {
        turned->describe().subject = Subject::Spectra;
        turned->describe().axes = {std::move(*axis), Axis{"", "", turned->info().rows, {}}};
    }
    return turned;
}

} // namespace lloydscope
