#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/Genes.h"
#include "core/sources/text/Lines.h"

#include <charconv>
#include <climits>
#include <filesystem>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

using csv::LineWalk;

/// The next line that is neither empty nor a comment.
std::optional<std::string_view> nextFilled(LineWalk& lines) {
    std::optional<std::string_view> line = lines.next();
    while (line && (line->starts_with('%') || line->find_first_not_of(" \t") == line->npos))
        line = lines.next();
    return line;
}

template <typename T>
bool takeField(std::string_view& line, T& value) {
    while (line.starts_with(' ') || line.starts_with('\t'))
        line.remove_prefix(1);
    const char* begin = std::to_address(line.begin());
    const auto [end, error] = std::from_chars(begin, begin + line.size(), value);
    line.remove_prefix(end - begin);
    return error == std::errc() && (line.empty() || line[0] == ' ' || line[0] == '\t');
}

struct MarketHeader {
    explicit MarketHeader(LineWalk& lines) {
        const std::string banner = lowerCase(lines.next().value_or(""));
        const auto says = [&](const char* word) { return banner.find(word) != banner.npos; };
        isPattern = says(" pattern");
        isSymmetric = says(" symmetric");
        if (!says(" coordinate") || says(" complex") || (!says(" general") && !isSymmetric)) {
            obstacle = {"is no list of real entries",
                        "Read it with scipy.io.mmread, and write the array with numpy.save."};
            return;
        }
        std::string_view sizes = nextFilled(lines).value_or("");
        if (!takeField(sizes, rows) || !takeField(sizes, columns) || !takeField(sizes, entries) ||
            std::min({rows, columns, entries}) < 0 || (isSymmetric && rows != columns))
            throw Failure("its rows, columns and entries are not counted above them");
        if (std::max(rows, columns) > INT_MAX)
            obstacle = {"has over two billion rows or columns", "Save a part of it."};
    }

    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t entries = 0;
    bool isPattern = false;
    bool isSymmetric = false;
    std::optional<Obstacle> obstacle;
};

/// The lists beside a 10x matrix, whose names begin as its own does. Each is empty if it is
/// lacking.
struct TenXLists {
    explicit TenXLists(const std::string& matrix) {
        const std::size_t name = matrix.rfind("matrix.mtx");
        if (name == matrix.npos || matrix.find('/', name) != matrix.npos)
            return;
        const auto find = [&](const char* stem) {
            for (const char* ending : {".tsv.gz", ".tsv"}) {
                std::string file = matrix.substr(0, name) + stem + ending;
                if (std::error_code absent; std::filesystem::is_regular_file(file, absent))
                    return file;
            }
            return std::string();
        };
        barcodes = find("barcodes");
        features = find("features").empty() ? find("genes") : find("features");
    }

    /// Then the file has genes by cells.
    bool areThere() const { return !barcodes.empty() || !features.empty(); }

    std::string barcodes;
    std::string features;
};

/// The first three columns of a list, of which the later ones may be empty.
std::array<std::vector<std::string>, 3> readList(const std::string& file, std::int64_t count,
                                                 const SourceInfo& info, const Monitor& monitor) {
    std::array<std::vector<std::string>, 3> columns;
    LineWalk lines(file, info.reading.encoding);
    for (std::optional<std::string_view> line; (line = lines.next());) {
        monitor.throwIfCancelled();
        for (std::size_t column = 0; column < columns.size() && !line->empty(); ++column) {
            const std::string& cell =
                columns[column].emplace_back(line->substr(0, line->find('\t')));
            line->remove_prefix(std::min(line->size(), cell.size() + 1));
        }
    }
    if (std::ssize(columns[0]) != count) {
        throw Error(formatText("{} has {}, but {} needs {}. Keep only the files of one sample "
                               "together, and no header in the lists.",
                               file, formatCount(std::ssize(columns[0]), "line"), info.file,
                               formatCount(count)));
    }
    return columns;
}

/// The entries may come in any order, so the first read takes them all into memory.
class MarketRows final : public RowSource {
public:
    MarketRows(SourceInfo info, bool isTurned, const Monitor& monitor)
        : m_lines(info.file), m_header(m_lines), m_isTurned(isTurned), m_monitor(monitor) {
        describe() = std::move(info);
    }

    bool isExactInFloat() const override { return false; }
    std::optional<std::int64_t> storedValues() const override {
        return std::min(m_header.entries, INT64_MAX / 2) * (m_header.isSymmetric ? 2 : 1);
    }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        spread(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        spread(first, count, values);
    }

    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        const std::span<const Entry> entries = entriesOf(first, count);
        rows.offsets.assign(count + 1, 0);
        rows.columns.resize(entries.size());
        rows.values.resize(entries.size());
        for (std::size_t index = 0; const Entry& entry : entries) {
            ++rows.offsets[entry.row - first + 1];
            rows.columns[index] = entry.column;
            rows.values[index++] = entry.value;
        }
        std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
    }

    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        Annotation values = Annotation::zeros(count, false);
        for (const Entry& entry : entriesOf(first, count)) {
            if (entry.column == column)
                values.numbers[entry.row - first] = entry.value;
        }
        return values;
    }

private:
    struct Entry {
        std::int32_t row;
        std::int32_t column;
        double value;
    };

    template <typename T>
    void spread(std::int64_t first, std::int64_t count, T* values) {
        const std::span<const Entry> entries = entriesOf(first, count);
        std::fill_n(values, count * info().columns, T(0));
        for (const Entry& entry : entries)
            values[(entry.row - first) * info().columns + entry.column] = T(entry.value);
    }

    std::span<const Entry> entriesOf(std::int64_t first, std::int64_t count) {
        requireRows(first, count);
        if (!m_entries)
            m_entries = merged(parse());
        const auto start = [&](std::int64_t row) {
            return std::ranges::lower_bound(*m_entries, row, std::less(), &Entry::row);
        };
        return {start(first), start(first + count)};
    }

    std::vector<Entry> parse() const {
        const std::int64_t stored = storedValues().value_or(0);
        requireMemory(double(stored) * sizeof(Entry), "Reading " + info().title());
        std::vector<Entry> entries;
        entries.reserve(stored);
        LineWalk lines(info().file);
        const MarketHeader header(lines);
        std::int64_t count = 0;
        for (std::optional<std::string_view> line; (line = nextFilled(lines)); ++count) {
            if (count % 4096 == 0)
                m_monitor.throwIfCancelled();
            Entry entry{0, 0, 1};
            if (!takeField(*line, entry.row) || !takeField(*line, entry.column) ||
                (!header.isPattern && !takeField(*line, entry.value)) || entry.row < 1 ||
                entry.row > m_header.rows || entry.column < 1 || entry.column > m_header.columns) {
                throw Failure(formatText("line {} is no entry of its {} by {} matrix",
                                         formatCount(lines.line()), formatCount(m_header.rows),
                                         formatCount(m_header.columns)));
            }
            const Entry plain{entry.row - 1, entry.column - 1, entry.value};
            const Entry turned{plain.column, plain.row, plain.value};
            entries.push_back(m_isTurned ? turned : plain);
            if (m_header.isSymmetric && plain.row != plain.column)
                entries.push_back(m_isTurned ? plain : turned);
        }
        if (count != m_header.entries) {
            throw Failure(formatText("it announces {} entries, and has {}",
                                     formatCount(m_header.entries), formatCount(count)));
        }
        return entries;
    }

    /// Sorted, with the values of one place summed in the file's order.
    std::vector<Entry> merged(std::vector<Entry> entries) const {
        if (!std::ranges::is_sorted(entries, {}, &Entry::row))
            std::ranges::stable_sort(entries, {}, &Entry::row);
        auto kept = entries.begin();
        for (auto begin = entries.begin(); begin != entries.end();) {
            m_monitor.throwIfCancelled();
            const auto end =
                std::ranges::upper_bound(begin, entries.end(), begin->row, {}, &Entry::row);
            if (!std::ranges::is_sorted(begin, end, {}, &Entry::column))
                std::ranges::stable_sort(begin, end, {}, &Entry::column);
            for (const auto first = kept; begin != end; ++begin) {
                if (kept != first && kept[-1].column == begin->column)
                    kept[-1].value += begin->value;
                else
                    *kept++ = *begin;
            }
        }
        entries.erase(kept, entries.end());
        return entries;
    }

    LineWalk m_lines;
    MarketHeader m_header;
    bool m_isTurned;
    const Monitor& m_monitor;
    std::optional<std::vector<Entry>> m_entries;
};

/// Matrix Market's list of entries, by itself or in a folder of 10x Genomics.
class MatrixMarketFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& file) const override {
        constexpr std::string_view banner = "%%MatrixMarket";
        return plainHeadOf(file, banner.size()) == banner;
    }

    std::vector<std::string> filesNamedBy(const std::string& file, const std::string& /*dataset*/,
                                          Scope /*scope*/) const override {
        const TenXLists lists(file);
        std::vector files{lists.barcodes, lists.features};
        std::erase(files, "");
        return files;
    }

private:
    MatrixShape measure(const std::string& file, const std::string& /*field*/,
                        const ReadOptions& /*reading*/) const override {
        LineWalk lines(file);
        const MarketHeader header(lines);
        if (header.obstacle)
            return {.obstacle = header.obstacle};
        if (TenXLists(file).areThere())
            return {header.columns, int(header.rows), {}, "10x Genomics, Matrix Market"};
        return {header.rows, int(header.columns), {}, "Matrix Market"};
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const TenXLists lists(info.file);
        info.subject = lists.areThere() ? Subject::Cells : Subject::Matrix;
        if (!lists.features.empty()) {
            auto [ids, symbols, kinds] = readList(lists.features, info.columns, info, monitor);
            info.columnNames = symbols.size() == ids.size() ? symbols : ids;
            info.columnIds = std::move(ids);
            takeFeatureKinds(info, kinds);
        }
        auto rows = std::make_unique<MarketRows>(std::move(info), lists.areThere(), monitor);
        if (!lists.barcodes.empty()) {
            const auto barcodes = std::make_shared<const std::vector<std::string>>(
                std::move(readList(lists.barcodes, rows->info().rows, rows->info(), monitor)[0]));
            rows->describe().rowNames =
                rows->annotate({"barcode"}, [barcodes](std::int64_t first, std::int64_t count) {
                    return Annotation::fromTexts(std::span(*barcodes).subspan(first, count));
                });
        }
        return rows;
    }
};

} // namespace

const FileFormat& matrixMarketFileFormat() {
    static const MatrixMarketFormat format;
    return format;
}

} // namespace lloydscope
