#include "core/base/Parallel.h"
#include "core/sources/FileFormat.h"
#include "core/sources/Table.h"
#include "core/sources/jsonl/LineScan.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace lloydscope {
namespace jsonl {
namespace {

using enum Value::Kind;

/// Measuring cannot be cancelled, so it judges a longer file by this much of it.
constexpr std::int64_t mostBytesMeasured = 4'000'000;

/// Whether a key is a column of the matrix at "/".
bool isPlainColumn(const LineScan& scan, const Key& key) {
    return key.isNumber() && !(scan.hasRowNames && key.name == "id");
}

/// The key that holds a field's vectors, or null.
const Key* keyOfField(const LineScan& scan, const std::string& field) {
    const auto found = std::ranges::find_if(
        scan.keys.all, [&](const Key& key) { return key.has(Vector) && key.fieldName() == field; });
    return found == scan.keys.all.end() ? nullptr : &*found;
}

void requireEvenVectors(const LineScan& scan, const Key& key) {
    if (key.otherLine > 0) {
        scan.file.refuse("'{}' has {} in line {}, and {} in line {}. Mend or remove that line, or "
                         "name another dataset ⟦option dataset⟧.",
                         key.name, formatCount(key.length, "value"),
                         formatCount(key.firstLineOf(Vector)), formatCount(key.otherLength),
                         formatCount(key.otherLine));
    }
    for (const Value::Kind kind : {Text, Integer, Real}) {
        if (key.has(kind)) {
            scan.file.refuse("'{}' is no list of numbers in line {}. Write null for a missing one.",
                             key.name, formatCount(key.firstLineOf(kind)));
        }
    }
}

/// Vectors that were not listed must not let other numbers be clustered in their place.
void requireNoLateVectors(const LineScan& scan) {
    const auto late = std::ranges::lower_bound(scan.pieces, mostBytesMeasured, {}, &Piece::begin);
    for (const Key& key : scan.keys.all) {
        if (late != scan.pieces.end() && key.isLikeEmbedding() &&
            key.firstLineOf(Vector) >= late->firstLine) {
            scan.file.refuse("'{}' has no vector before line {}. Move a line with one to the top.",
                             key.name, formatCount(key.firstLineOf(Vector)));
        }
    }
}

/// The numbers of a scanned file, as a block of columns for a Table, and its other values.
class LineRows final : public RowSource {
public:
    /// `field` is empty for the plain columns. `monitor` must outlive it.
    LineRows(LineScan scan, const std::string& field, const Monitor& monitor)
        : m_scan(std::move(scan)), m_matrix(keyOfField(m_scan, field)), m_monitor(monitor) {
        if (m_matrix != nullptr)
            requireEvenVectors(m_scan, *m_matrix);
        else if (!field.empty())
            throw Failure("it changed while it was being opened");
        else
            requireNoLateVectors(m_scan);
        for (const Key& key : m_scan.keys.all) {
            if (m_matrix == nullptr && isPlainColumn(m_scan, key))
                m_columns.push_back(&key);
        }
        describe().rows = m_scan.rows;
        describe().columns = int(m_matrix != nullptr ? m_matrix->length : std::ssize(m_columns));
    }

    const LineScan& scan() const { return m_scan; }
    /// The key of the vectors, or null.
    const Key* matrix() const { return m_matrix; }

    bool isExactInFloat() const override { return false; }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        fill(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        fill(first, count, values);
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        if (m_matrix == nullptr)
            return readKey(m_columns.at(column), first, count);
        Annotation result;
        forEachRow(first, count, [&](const Parsed& parsed, std::int64_t row) {
            result.numbers.push_back(numberAt(parsed, row, column));
        });
        return result;
    }

    /// Any key but those of vectors.
    Annotation readKey(const Key* key, std::int64_t first, std::int64_t count) {
        Annotation numbers;
        std::vector<std::string> texts;
        std::vector<std::size_t> emptyTexts;
        if (!key->has(Real))
            numbers.type = Annotation::Type::Integer;
        const Cell gap;
        forEachRow(first, count, [&](const Parsed& parsed, std::int64_t row) {
            const Cell* found = parsed.find(row, key);
            const Cell& cell = found != nullptr ? *found : gap;
            if (found != nullptr && cell.text.empty())
                emptyTexts.push_back(texts.size());
            if (!key->isNumber())
                texts.push_back(cell.text);
            else if (numbers.isFloat())
                numbers.numbers.push_back(cell.number);
            else
                numbers.codes.push_back(cell.integer);
        });
        if (key->isNumber())
            return numbers;
        // Unlike in other formats, an empty text is no gap.
        Annotation values = Annotation::fromTexts(texts);
        for (const std::size_t row : emptyTexts)
            values.codes[row] = std::ssize(values.categories);
        if (!emptyTexts.empty())
            values.categories.emplace_back();
        return values;
    }

private:
    struct Cell {
        std::pair<std::int64_t, const Key*> place = {}; ///< Its row and its key.
        double number = std::nan("");
        std::int64_t integer = Annotation::missing;
        std::string text = {};
        std::vector<double> vector = {};
    };

    /// The values that a piece has, so that its memory goes by its bytes however many are missing.
    struct Parsed {
        std::vector<Cell> cells; ///< By place.

        /// Of a key that a line repeats, the last value counts.
        const Cell* find(std::int64_t row, const Key* key) const {
            const auto same =
                std::ranges::equal_range(cells, std::pair(row, key), {}, &Cell::place);
            return same.empty() ? nullptr : &same.back();
        }
    };

    static constexpr std::int64_t mostPiecesKept = 16;

    Parsed parse(const Piece& piece) const {
        Parsed parsed;
        const std::int64_t rows = visitValues(m_scan.file, piece, [&](const Value& value) {
            const auto place = m_scan.keys.places.find(value.key);
            if (place == m_scan.keys.places.end())
                return;
            const Key& key = m_scan.keys.all[place->second];
            Cell cell{{value.row, &key}};
            if (&key == m_matrix) {
                cell.vector.assign(value.numbers.begin(), value.numbers.end());
                cell.vector.resize(key.length);
            } else if (key.isVector()) {
                return;
            } else if (key.isNumber() && !value.numbers.empty()) {
                cell.number = value.numbers[0];
                cell.integer = value.integer;
            } else {
                cell.text = value.text();
            }
            parsed.cells.push_back(std::move(cell));
        });
        m_scan.file.requireUnchanged();
        if (rows != piece.rows)
            throw Failure("it changed while it was being read");
        std::ranges::stable_sort(parsed.cells, {}, &Cell::place);
        return parsed;
    }

    /// Keeps the last pieces, since other keys of the same rows tend to follow.
    template <typename Use>
    void forEachRow(std::int64_t first, std::int64_t count, const Use& use) {
        requireRows(first, count);
        const std::vector<Piece>& pieces = m_scan.pieces;
        const auto pieceOf = [&](std::int64_t row) {
            return std::ranges::upper_bound(pieces, row, {}, &Piece::firstRow) - pieces.begin() - 1;
        };
        const std::int64_t end = first + count;
        for (std::int64_t row = first; row < end;) {
            m_monitor.throwIfCancelled();
            const std::int64_t index = pieceOf(row);
            if (index < m_firstKept || index >= m_firstKept + std::ssize(m_kept)) {
                m_kept.clear();
                std::vector<Parsed> fresh(std::min(mostPiecesKept, pieceOf(end - 1) + 1 - index));
                parallelFor(std::ssize(fresh),
                            [&](std::int64_t each) { fresh[each] = parse(pieces[index + each]); });
                m_kept = std::move(fresh);
                m_firstKept = index;
            }
            const Piece& piece = pieces[index];
            for (; row < std::min(end, piece.firstRow + piece.rows); ++row)
                use(m_kept[index - m_firstKept], row - piece.firstRow);
        }
    }

    double numberAt(const Parsed& parsed, std::int64_t row, int column) const {
        const Cell* cell = parsed.find(row, m_matrix != nullptr ? m_matrix : m_columns[column]);
        if (cell == nullptr)
            return std::nan("");
        return m_matrix != nullptr ? cell->vector[column] : cell->number;
    }

    template <typename T>
    void fill(std::int64_t first, std::int64_t count, T* values) {
        forEachRow(first, count, [&](const Parsed& parsed, std::int64_t row) {
            if (const Cell* cell = parsed.find(row, m_matrix)) {
                values = std::ranges::copy(cell->vector, values).out;
                return;
            }
            for (int column = 0; column < info().columns; ++column)
                *values++ = T(numberAt(parsed, row, column));
        });
    }

    LineScan m_scan;
    const Key* m_matrix;
    const Monitor& m_monitor;
    std::vector<const Key*> m_columns; ///< Empty if the matrix is one key's vectors.
    std::vector<Parsed> m_kept;
    std::int64_t m_firstKept = 0;
};

/// One JSON value in each line, mostly an object.
class JsonLinesFormat final : public SingleMatrixFormat {
public:
    /// By its name, or else by a first line that is an object and is followed by another.
    bool recognises(const std::string& file) const override {
        std::filesystem::path name(file);
        if (name.extension() == ".gz" || name.extension() == ".zst")
            name.replace_extension();
        if (name.extension() == ".jsonl" || name.extension() == ".ndjson")
            return true;
        const std::string start = plainHeadOf(file, 8);
        if (!start.starts_with("{\"") && !start.starts_with("\xEF\xBB\xBF{\""))
            return false;
        const std::string head = plainHeadOf(file, 1 << 20);
        const std::size_t end = head.find_first_of("\r\n");
        const std::size_t next = head.find_first_not_of("\r\n", end);
        return next != head.npos && head[end - 1] == '}' && head[next] == '{';
    }

private:
    MatrixShape measure(const std::string& file, const std::string& field,
                        const ReadOptions& reading) const override {
        const LineScan scan(file, reading, Monitor(), mostBytesMeasured);
        if (scan.keys.all.empty())
            scan.file.refuse("its first lines hold no values.");
        MatrixShape shape{
            .rows = scan.rows, .layout = "JSON Lines", .layoutType = {LayoutType::Kind::Records}};
        for (const Key& key : scan.keys.all) {
            if (key.isVector())
                shape.fields.push_back(key.fieldName());
            shape.columns += int(isPlainColumn(scan, key));
        }
        if (const Key* key = keyOfField(scan, field)) {
            shape.columns = int(key->length);
            if (!key->isLikeEmbedding() &&
                std::ranges::any_of(scan.keys.all, &Key::isLikeEmbedding))
                shape.prominence = Prominence::Auxiliary;
        } else if (shape.columns == 0 && shape.fields.empty()) {
            shape.obstacle = {"has no numbers", "Add each row's vector, as a list of numbers."};
        } else if (shape.columns == 0) {
            shape.obstacle = {"has numbers only in vectors", "Name their key ⟦option dataset⟧."};
        }
        if (!scan.hasEnded) {
            shape.rows =
                1 + std::int64_t(double(scan.rows) / scan.file.shareBefore(scan.pieces.back().end));
            shape.layout += ", rows estimated";
        }
        return shape;
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const auto rows = std::make_shared<LineRows>(LineScan(info.file, info.reading, monitor),
                                                     info.dataset.substr(1), monitor);
        const LineScan& scan = rows->scan();
        if (rows->info().columns == 0 && !info.reading.isForAnnotations)
            scan.file.refuse("none of its keys holds only numbers. Write null for a missing one.");
        info.rows = scan.rows;
        info.layout = "JSON Lines";
        auto table = std::make_unique<Table>(std::move(info), monitor);
        for (const Key& key : scan.keys.all) {
            const auto reader = std::bind_front(&LineRows::readKey, rows, &key);
            if (&key == rows->matrix()) {
                for (int index = 0; index < key.length; ++index)
                    table->addColumn(formatText("{}[{}]", key.name, index), rows, index);
            } else if (key.isVector()) {
                continue;
            } else if (rows->matrix() == nullptr && isPlainColumn(scan, key)) {
                table->addColumn(key.name, rows, table->info().columns);
            } else if (scan.hasRowNames && key.name == "id") {
                table->addRowNames(key.name, reader, !key.isNumber());
            } else {
                table->addAnnotation(key.name, reader, !key.isNumber());
            }
            if (rows->matrix() == nullptr && key.has(Text) && (key.has(Integer) || key.has(Real))) {
                table->describe().notes.push_back(
                    formatText("'{}' is not clustered, since it is no number in line {}.", key.name,
                               formatCount(key.firstLineOf(Text))));
            }
        }
        return table;
    }
};

} // namespace
} // namespace jsonl

const FileFormat& jsonLinesFileFormat() {
    static const jsonl::JsonLinesFormat format;
    return format;
}

} // namespace lloydscope
