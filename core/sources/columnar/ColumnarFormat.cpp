#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/sources/Table.h"
#include "core/sources/columnar/Values.h"

#include <arrow/array/array_base.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>

namespace lloydscope {
namespace columnar {
namespace {

/// What one column of a file is taken for.
struct Role {
    enum class Kind { Annotation, Number, Vectors };
    Kind kind = Kind::Annotation;
    /// What its vectors are called as a dataset.
    std::string field = {};
    int length = 1;
    bool isLikeEmbedding = false;
};

/// By the first lists that are not empty. Ragged lists of integers are tokens or labels.
Role roleOfLists(ColumnFile& file, int column) {
    constexpr std::int64_t step = 64;
    std::map<std::int64_t, std::int64_t> counts;
    std::int64_t seen = 0;
    std::int64_t usual = 0;
    const auto count = [&](const arrow::Array& values, std::int64_t /*first*/) {
        const Lists lists(values);
        for (std::int64_t row = 0; row < values.length(); ++row) {
            if (const std::int64_t length = lists.length(row); length > 0 && values.IsValid(row)) {
                ++seen;
                ++counts[length];
                usual = counts[length] > counts[usual] ? length : usual;
            }
        }
    };
    for (std::int64_t first = 0; first < file.rows() && seen == 0; first += step)
        file.read(column, first, std::min(step, file.rows() - first), step, count);
    const bool isWhole = arrow::is_integer(numbersInList(*file.columns[column].type)->id());
    const bool isRagged = seen - counts[usual] > std::max<std::int64_t>(1, seen / 5);
    if (seen == 0 || usual > INT_MAX || (isWhole && isRagged))
        return {};
    std::string field = file.columns[column].name;
    std::ranges::replace(field, '/', '.');
    return {Role::Kind::Vectors, field.find_first_not_of('.') == field.npos ? "vectors" : field,
            int(usual), usual > 2 && !isWhole && !isRagged};
}

/// The columns in which pandas has stored its index.
std::vector<std::string> indexColumnsOf(const ColumnFile& file) {
    const auto notes = nlohmann::json::parse(file.pandasNotes, nullptr, false);
    std::vector<std::string> names;
    if (notes.contains("index_columns")) {
        for (const nlohmann::json& entry : notes["index_columns"]) {
            if (entry.is_string())
                names.push_back(entry);
        }
    }
    return names;
}

struct Roles {
    explicit Roles(ColumnFile& file) {
        const std::vector<std::string> index = indexColumnsOf(file);
        for (int column = 0; column < std::ssize(file.columns); ++column) {
            const auto& [name, type] = file.columns[column];
            Role& role =
                all.emplace_back(numbersInList(*type) ? roleOfLists(file, column) : Role());
            const bool isIndex = std::ranges::count(index, name) > 0;
            if (role.kind != Role::Kind::Vectors &&
                (name == "id" || (isIndex && index.size() == 1 && !rowNames)))
                rowNames = column;
            else if (isNumber(*type) && !isIndex)
                role.kind = Role::Kind::Number;
        }
    }

    /// The columns that make the matrix of a field or, if that is empty, of the plain numbers.
    std::vector<int> matrixOf(const std::string& field) const {
        std::vector<int> chosen;
        for (int column = 0; column < std::ssize(all); ++column) {
            if (field.empty() ? all[column].kind == Role::Kind::Number
                              : all[column].field == field && chosen.empty())
                chosen.push_back(column);
        }
        return chosen;
    }

    std::vector<Role> all;
    std::optional<int> rowNames;
};

Annotation readValues(ColumnFile& file, int column, std::int64_t first, std::int64_t count,
                      const Monitor& monitor) {
    AnnotationJoiner whole(count);
    file.read(column, first, count, 1 << 16, [&](const arrow::Array& values, std::int64_t) {
        monitor.throwIfCancelled();
        whole.append(annotationOf(values));
    });
    return whole.take();
}

/// Some columns of numbers, or one of vectors, as a block for a Table.
class NumberBlock final : public RowSource {
public:
    /// `length` is that of the vectors, or 0 for plain numbers. `monitor` must outlive it.
    NumberBlock(std::shared_ptr<ColumnFile> file, std::vector<int> columns, int length,
                const SourceInfo& address, const Monitor& monitor)
        : m_file(std::move(file)),
          m_columns(std::move(columns)),
          m_length(length),
          m_monitor(monitor) {
        static_cast<SourceAddress&>(describe()) = address;
        describe().rows = m_file->rows();
        describe().columns = length > 0 ? length : int(m_columns.size());
        if (length > 0)
            m_file->expectLength(m_columns[0], length);
    }

    bool isExactInFloat() const override {
        return std::ranges::all_of(m_columns, [this](int column) {
            const auto type = numberType(column);
            return type->id() == arrow::Type::FLOAT || type->bit_width() <= 16;
        });
    }
    ElementType narrowType() const override {
        const arrow::Type::type id =
            m_length > 0 ? numberType(m_columns[0])->id() : arrow::Type::NA;
        return id == arrow::Type::HALF_FLOAT ? ElementType::Float16
               : id == arrow::Type::UINT8    ? ElementType::UInt8
               : id == arrow::Type::INT8     ? ElementType::Int8
                                             : ElementType::Float32;
    }
    /// Enough for each thread to have pages of its own.
    std::int64_t blockRows() const override { return 1 + (1 << 22) / (info().columns + 4LL); }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        fill(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        fill(first, count, values);
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        requireRows(first, count);
        return m_length > 0 ? RowSource::readColumn(column, first, count)
                            : readValues(*m_file, m_columns[column], first, count, m_monitor);
    }

private:
    /// A thread takes this many columns of a row at once, which fill a cache line.
    static constexpr std::int64_t columnsPerGroup = 16;
    static constexpr std::int64_t valuesPerPiece = 1 << 15;

    std::shared_ptr<arrow::DataType> numberType(int column) const {
        const auto& type = m_file->columns[column].type;
        return m_length > 0 ? numbersInList(*type) : type;
    }

    template <typename T>
    void fill(std::int64_t first, std::int64_t count, T* values) {
        requireRows(first, count);
        const std::int64_t groups = (std::ssize(m_columns) + columnsPerGroup - 1) / columnsPerGroup;
        const std::int64_t parts = std::clamp<std::int64_t>(
            count * info().columns / groups >> 18, 1, (threadCount() + groups - 1) / groups);
        const auto work = [&](std::int64_t item) {
            const std::int64_t begin = count * (item / groups) / parts;
            const std::int64_t rows = count * (item / groups + 1) / parts - begin;
            T* target = values + begin * info().columns;
            if (m_length > 0)
                fillVectors(first + begin, rows, target);
            else
                fillGroup(item % groups * columnsPerGroup, first + begin, rows, target);
        };
        // In order, so that an error names the first faulty row.
        parallelInOrder(parts * groups, 4 * threadCount(), work, [](std::int64_t) {});
    }

    template <typename T>
    void fillGroup(std::int64_t firstColumn, std::int64_t first, std::int64_t count, T* values) {
        constexpr std::int64_t tileRows = valuesPerPiece / columnsPerGroup * 2;
        const std::int64_t width = std::min(columnsPerGroup, std::ssize(m_columns) - firstColumn);
        // Columns that lie a power of two apart would crowd each other out of the cache.
        const std::int64_t stride = std::min(tileRows, count) + 16;
        Buffer<T> tile(width * stride);
        for (std::int64_t done = 0; done < count; done += tileRows) {
            m_monitor.throwIfCancelled();
            const std::int64_t rows = std::min(tileRows, count - done);
            for (std::int64_t column = 0; column < width; ++column) {
                m_file->read(m_columns[firstColumn + column], first + done, rows, rows,
                             [&](const arrow::Array& numbers, std::int64_t row) {
                                 copyNumbers(numbers, &tile[column * stride + row - first - done]);
                             });
            }
            for (std::int64_t row = 0; row < rows; ++row) {
                T* target = values + (done + row) * info().columns + firstColumn;
                for (std::int64_t column = 0; column < width; ++column)
                    target[column] = tile[column * stride + row];
            }
        }
    }

    template <typename T>
    void fillVectors(std::int64_t first, std::int64_t count, T* values) {
        const auto take = [&](const arrow::Array& vectors, std::int64_t start) {
            m_monitor.throwIfCancelled();
            const Lists lists(vectors);
            T* target = values + (start - first) * m_length;
            for (std::int64_t row = 0, end = 0; row < vectors.length(); row = ++end) {
                while (end < vectors.length() && vectors.IsValid(end) &&
                       lists.length(end) == m_length)
                    ++end;
                copyNumbers(*lists.items->Slice(lists.starts[row], (end - row) * m_length),
                            target + row * m_length);
                if (end == vectors.length())
                    break;
                if (vectors.IsValid(end) && lists.length(end) > 0)
                    refuseRagged(start + end, lists.length(end));
                std::fill_n(target + end * m_length, m_length, std::numeric_limits<T>::quiet_NaN());
            }
        };
        m_file->read(m_columns[0], first, count, 1 + valuesPerPiece / m_length, take);
    }

    [[noreturn]] void refuseRagged(std::int64_t row, std::int64_t length) const {
        throw Error(formatText(
            "Cannot read {}: the vector in row {} has {}, and the first ones have "
            "{}. Mend or remove that row, or name another dataset ⟦option dataset⟧.",
            info().title(), formatCount(row), formatCount(length, "value"), formatCount(m_length)));
    }

    std::shared_ptr<ColumnFile> m_file;
    std::vector<int> m_columns;
    int m_length;
    const Monitor& m_monitor;
};

/// Parquet, and Arrow's file and stream formats.
class ColumnarFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, 7);
        const std::string ending = std::filesystem::path(file).extension();
        return isParquet(file) || head == std::string_view("ARROW1\0", 7) ||
               (head.starts_with("\xff\xff\xff\xff") &&
                (ending == ".arrow" || ending == ".arrows" || ending == ".ipc"));
    }

    bool hasNoRows(const std::string& file) const override { return openFile(file)->rows() == 0; }

private:
    static bool isParquet(const std::string& file) { return headOf(file, 5) == "PAR1\x15"; }
    static std::unique_ptr<ColumnFile> openFile(const std::string& file) {
        requireDescriptor();
        return isParquet(file) ? openParquet(file) : openIpc(file);
    }

    MatrixShape measure(const std::string& name, const std::string& field,
                        const ReadOptions& /*reading*/) const override {
        const std::unique_ptr<ColumnFile> file = openFile(name);
        const Roles roles(*file);
        const std::vector<int> matrix = roles.matrixOf(field);
        MatrixShape shape{.rows = file->rows(),
                          .columns = int(matrix.size()),
                          .layout = isParquet(name) ? "Parquet" : "Arrow",
                          .layoutType = {LayoutType::Kind::Records}};
        for (const Role& role : roles.all) {
            if (role.kind == Role::Kind::Vectors &&
                std::ranges::count(shape.fields, role.field) == 0)
                shape.fields.push_back(role.field);
        }
        if (shape.rows == 0) {
            shape.obstacle = {"has no rows", "Check the program that wrote it."};
        } else if (matrix.empty()) {
            shape.obstacle =
                shape.fields.empty()
                    ? Obstacle{"has no numbers", "Add each row's vector, as a list of numbers."}
                    : Obstacle{"has numbers only in vectors",
                               "Name their column ⟦option dataset⟧."};
        } else if (!field.empty()) {
            shape.columns = roles.all[matrix[0]].length;
            if (!roles.all[matrix[0]].isLikeEmbedding &&
                std::ranges::any_of(roles.all, &Role::isLikeEmbedding))
                shape.prominence = Prominence::Auxiliary;
        }
        return shape;
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const std::shared_ptr<ColumnFile> file = openFile(info.file);
        const Roles roles(*file);
        const std::string field = info.dataset.substr(1);
        const std::vector<int> matrix = roles.matrixOf(field);
        if (file->rows() != info.rows || (matrix.empty() && !field.empty()))
            throw Failure("it changed while it was being opened");
        const int length = field.empty() ? 0 : roles.all[matrix[0]].length;
        const auto block = std::make_shared<NumberBlock>(file, matrix, length, info, monitor);
        auto table = std::make_unique<Table>(std::move(info), monitor);
        for (int column = 0; column < std::ssize(file->columns); ++column) {
            const auto& [name, type] = file->columns[column];
            const auto reader = [file, column, &monitor](std::int64_t first, std::int64_t count) {
                if (first < 0 || count < 0 || count > file->rows() - first)
                    throw Failure("there are no such rows");
                return readValues(*file, column, first, count, monitor);
            };
            if (std::ranges::binary_search(matrix, column)) {
                if (length == 0)
                    table->addColumn(name, block, table->info().columns);
                for (int index = 0; index < length; ++index)
                    table->addColumn(formatText("{}[{}]", name, index), block, index);
            } else if (column == roles.rowNames) {
                table->addRowNames(name, reader, givesText(*type));
            } else if (roles.all[column].kind != Role::Kind::Vectors) {
                table->addAnnotation(name, reader, givesText(*type));
            }
        }
        return table;
    }
};

} // namespace
} // namespace columnar

const FileFormat& columnarFileFormat() {
    static const columnar::ColumnarFormat format;
    return format;
}

} // namespace lloydscope
