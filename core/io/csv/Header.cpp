#include "core/data/Text.h"
#include "core/io/csv/Dialect.h"
#include "core/io/csv/Numbers.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace lloydscope::csv {
namespace {

/// A record that is not empty, with its cells counted.
struct Line {
    const Record* record = nullptr;
    bool standsApart = false; ///< It follows an empty line, or one with a single cell.
    std::vector<Reading> readings = {};
    std::size_t filled = 0;
    // In the columns of numbers:
    std::size_t words = 0;
    std::size_t gaps = 0; ///< Those that are written out.
    std::vector<double> numbers = {};

    std::size_t size() const { return readings.size(); }
    bool hasNumber() const { return std::ranges::any_of(readings, &Reading::isNumber); }
    bool hasCorner() const { return record->cells[0].raw.empty(); }
    bool hasHash() const { return record->cells[0].raw.starts_with('#') && readings[0].isText(); }
};

bool hasTwins(const std::vector<std::string>& names) {
    std::set<std::string_view> seen;
    return std::ranges::any_of(
        names, [&](const std::string& name) { return !name.empty() && !seen.insert(name).second; });
}

std::vector<std::string> namesOn(const Record& record) {
    std::vector<std::string> names(record.cells.size());
    std::ranges::transform(record.cells, names.begin(), &Cell::text);
    return names;
}

bool hasFractions(const std::vector<double>& values) {
    return std::ranges::any_of(values, [](double value) { return value != std::floor(value); });
}

/// Whether each step is within 1% of the mean step.
bool isEvenlySpaced(const std::vector<double>& values) {
    const double step = (values.back() - values[0]) / double(values.size() - 1);
    return std::ranges::adjacent_find(values, [&](double left, double right) {
               return std::abs(right - left - step) > 0.01 * std::abs(step);
           }) == values.end();
}

class Finder {
public:
    Finder(Dialect& dialect, const std::vector<Record>& sample, const std::string& option,
           const TextFile& file)
        : m_dialect(dialect),
          m_sample(sample),
          m_file(file),
          m_isGiven(!option.empty()),
          m_isNone(option == "none") {
        for (const Record& record : sample) {
            const Record* above = &record == sample.data() ? nullptr : &record - 1;
            Line line{&record,
                      above != nullptr && above->extent() < (above->cells.size() == 2 ? 1 : 2)};
            for (const Cell& cell : record.cells) {
                line.readings.push_back(readCellOrVector(cell.raw));
                line.filled += cell.raw.empty() ? 0 : 1;
            }
            if (line.filled > 0)
                m_lines.push_back(std::move(line));
        }
    }

    /// Takes the shape of the rows from the most common among the lines with numbers.
    void findColumns() {
        const bool allHaveHash = std::ranges::none_of(
            m_lines, [](const Line& line) { return line.hasNumber() && !line.hasHash(); });
        const auto counts = [&](const Line& line) {
            return line.hasNumber() && (allHaveHash || !line.hasHash());
        };
        std::map<std::size_t, std::size_t> sizes;
        std::pair<std::size_t, std::size_t> usual;
        for (const Line& line : m_lines) {
            if (counts(line))
                usual = std::max(usual, {sizes[line.size()] += line.filled, line.size()});
        }
        m_dialect.width = usual.second;
        std::vector<const Line*> rows;
        for (const Line& line : m_lines) {
            if (counts(line) && line.size() == m_dialect.width) {
                rows.push_back(&line);
                m_dialect.usualExtent = std::max(m_dialect.usualExtent, line.record->extent());
            }
        }
        for (std::size_t column = 0; column < m_dialect.width; ++column)
            findColumn(column, rows);
        if (m_numberColumns == 0)
            refuseWithoutNumbers(m_file);
    }

    void findRows() {
        // Above the rows, it takes more to make a line with # one of them.
        const Line* given = m_isGiven && !m_isNone ? m_lines.data() : nullptr;
        std::erase_if(m_lines, [&](const Line& line) {
            return &line != given && line.hasHash() &&
                   (!m_dialect.isText[0] || line.numbers.empty() ||
                    m_dialect.isComment(*line.record));
        });
        if (m_lines.empty())
            refuseWithoutNumbers(m_file);
        const std::size_t top = m_isGiven ? 0 : endOfPreamble();
        std::size_t first = firstFullRow(top);
        std::optional<std::size_t> names = given != nullptr ? 0
                                           : m_isNone       ? std::nullopt
                                                            : namesBetween(top, first);
        while (!names && first > 0 && m_lines[first - 1].size() >= m_dialect.usualExtent &&
               (m_isNone || (m_lines[first - 1].words == 0 &&
                             m_lines[first - 1].gaps + m_lines[first - 1].numbers.size() > 0)))
            --first;
        if (!names && !m_isNone && isHeaderOfNumbers(first))
            names = first;
        if (names)
            takeHeader(*names);
        else
            startWithRow(first);
        if (const std::size_t start = names.value_or(first); start > 0) {
            m_dialect.notes.push_back("The table starts in line " +
                                      formatCount(m_lines[start].record->line) +
                                      ". What stands above it is skipped, from " +
                                      excerpt(m_lines[0].record->raw) + " on.");
        }
    }

private:
    void note(const Line& line, const std::string& what) {
        m_dialect.notes.push_back("Line " + formatCount(line.record->line) + " (" +
                                  excerpt(line.record->raw) + ") " + what + ".");
    }

    void findColumn(std::size_t column, const std::vector<const Line*>& rows) {
        std::size_t numbers = 0;
        std::size_t texts = 0;
        std::map<int, std::size_t> lengths;
        std::pair<std::size_t, int> usual;
        bool hasPoint = false;
        for (const Line* row : rows) {
            const Reading& reading = row->readings[column];
            numbers += reading.isNumber() ? 1 : 0;
            texts += reading.isText() ? 1 : 0;
            if (reading.kind == Reading::Kind::Vector) {
                usual =
                    std::max(usual, {++lengths[int(reading.withPoint)], int(reading.withPoint)});
                hasPoint |= row->record->cells[column].raw.find('.') != std::string_view::npos;
            }
        }
        m_dialect.isText.push_back(texts > numbers);
        m_filledColumns += texts + numbers > 0 ? 1 : 0;
        if (texts > numbers || numbers == 0)
            return;
        // Lists of whole numbers that differ in length are tags or tokens.
        if (2 * usual.first > numbers || (hasPoint && lengths.size() > 1))
            m_dialect.vectorLengths[column] = usual.second;
        ++m_numberColumns;
        for (Line& line : m_lines) {
            if (line.record->at(column).raw.empty())
                continue;
            if (const Reading& reading = line.readings[column]; reading.isNumber())
                line.numbers.push_back(reading.withPoint);
            else
                ++(reading.isText() ? line.words : line.gaps);
        }
    }

    /// Settings above a table may look like its rows, until new names follow that stand apart.
    std::size_t endOfPreamble() const {
        const auto all = std::ranges::count_if(m_lines, &Line::hasNumber);
        std::set<std::string_view> seen;
        std::size_t end = 0;
        std::ptrdiff_t above = 0;
        for (std::size_t index = 0; index < m_lines.size() && 3 * above <= all; ++index) {
            const Line& line = m_lines[index];
            above += line.numbers.empty() ? 0 : 1;
            if (seen.insert(line.record->raw).second && line.standsApart && m_dialect.width > 1 &&
                !line.hasNumber() && line.words == m_numberColumns &&
                line.filled + 1 >= m_filledColumns && !hasTwins(namesOn(*line.record)))
                end = index;
        }
        return end;
    }

    std::size_t firstFullRow(std::size_t top) const {
        const auto isWide = [&](const Line& line) {
            return line.size() >= m_dialect.usualExtent && !line.numbers.empty();
        };
        auto found = std::find_if(
            m_lines.begin() + std::ptrdiff_t(top), m_lines.end(), [&](const Line& line) {
                return isWide(line) && line.words == 0 && 2 * line.numbers.size() > m_numberColumns;
            });
        if (found == m_lines.end())
            found = std::ranges::find_if(m_lines, isWide);
        return found == m_lines.end() ? m_lines.size() - 1 : found - m_lines.begin();
    }

    /// Of two lines with as many names the upper wins, unless a title may well have that many.
    bool isBetterHeader(const Line& lower, const Line& upper) const {
        const std::size_t below = lower.filled - (lower.hasCorner() ? 0 : 1);
        const std::size_t above = upper.filled - (upper.hasCorner() ? 0 : 1);
        if (lower.numbers.size() >= lower.words && lower.size() >= m_dialect.usualExtent)
            return below > above && below >= 8 && isMonotonic(lower.numbers);
        const std::string_view last = lower.record->at(lower.record->extent() - 1).raw;
        const bool mayBeUnits =
            last.starts_with('[') || last.starts_with('(') || hasTwins(namesOn(*lower.record));
        const bool mayBeTitle =
            upper.hasNumber() || m_dialect.separator == blanks ||
            (upper.filled <= 2 && (last.size() > 2 || &upper != m_lines.data() ||
                                   upper.record->raw.find(", ") != last.npos));
        return below > above ||
               (below == above && (lower.standsApart || (mayBeTitle && !mayBeUnits)));
    }

    std::optional<std::size_t> namesBetween(std::size_t top, std::size_t row) const {
        std::optional<std::size_t> best;
        for (std::size_t index = top; index < row; ++index) {
            const Line& line = m_lines[index];
            const std::size_t extent = m_dialect.usualExtent;
            const bool isShort = line.size() + 1 == extent;
            const bool fits = m_dialect.separator != blanks || isShort || line.size() == extent;
            // One cell above two columns is a title, unless R has quoted it.
            const bool isWide =
                2 * line.filled > m_filledColumns ||
                (extent == 2 && (isShort ? line.record->cells[0].isQuoted : line.hasCorner()));
            if (fits && isWide && (line.words > 0 || (isShort && !line.hasNumber())) &&
                (!best || isBetterHeader(line, m_lines[*best])))
                best = index;
        }
        return best;
    }

    /// An empty cell above a column that names or counts all the rows.
    bool hasEmptyCorner(std::size_t index) const {
        std::vector<double> firsts;
        for (const Line& row : std::span(m_lines).subspan(index + 1)) {
            if (row.hasCorner() && !row.numbers.empty())
                return false;
            if (row.readings[0].isNumber())
                firsts.push_back(row.readings[0].withPoint);
        }
        return m_lines[index].hasCorner() && (!hasFractions(firsts) || isMonotonic(firsts));
    }

    /// Wavelengths, years, or the numbers that pandas gives to columns without names.
    bool isHeaderOfNumbers(std::size_t index) {
        const Line& line = m_lines[index];
        const std::vector<double>& values = line.numbers;
        const std::span<const Line> below = std::span(m_lines).subspan(index + 1);
        if (below.empty() || values.empty())
            return false;
        const std::vector<double>& next = below[0].numbers;
        const auto sorted = std::ranges::count_if(below, isMonotonic, &Line::numbers);
        const bool areRowsSorted = 2 * sorted >= std::ssize(below);
        bool isHeader =
            hasEmptyCorner(index) || (next.empty() && below[0].words > 1 && below.size() > 1);
        if (isMonotonic(values) && next.size() > 1) {
            isHeader |= values.size() >= 8 &&
                        (!areRowsSorted || (isEvenlySpaced(values) && !isEvenlySpaced(next)));
            isHeader |= values == std::vector{0.0, 1.0} && line.record->raw.size() == 3 &&
                        hasFractions({next[0]}) && hasFractions({next[1]});
            isHeader |= areYears(values) && !areYears(next);
            isHeader |= isCounting(values) && values[0] <= 1 && values.size() > 2 &&
                        (hasFractions(next) || (values[0] == 0 && !areRowsSorted));
        }
        if (!isHeader && m_filledColumns > m_numberColumns)
            note(line,
                 "holds numbers, so it is read as a row. If it is the header, say so (--header)");
        return isHeader;
    }

    /// Without the # of numpy.savetxt.
    Record withoutHash(const Record& record) const {
        Record names = record;
        if (record.cells[0].raw.starts_with('#') && !record.cells[0].isQuoted)
            Splitter(record.raw.substr(record.raw.find('#') + 1), m_dialect.separator, record.line)
                .next(names);
        return names;
    }

    void takeNames(const Record& header) {
        Dialect& dialect = m_dialect;
        const std::size_t extent = dialect.usualExtent;
        dialect.headerLine = header.line;
        dialect.isHeaderShort =
            header.cells.size() < dialect.width && header.extent() + 1 == extent;
        if (header.cells.size() < extent && !dialect.isHeaderShort) {
            m_file.refuse("the header in line " + formatCount(header.line) + " has " +
                          formatCount(std::ssize(header.cells), "cell") + ", but the rows have " +
                          formatCount(std::int64_t(extent)) +
                          ". Name each column, and put cells that hold the separator in quotes.");
        }
        dialect.names = namesOn(header);
        if (dialect.isHeaderShort)
            dialect.names.emplace(dialect.names.begin());
        dialect.width = std::max(dialect.width, dialect.names.size());
        dialect.usualExtent = std::max(extent, header.extent());
        dialect.names.resize(dialect.width);
        dialect.isText.resize(dialect.width);
    }

    /// The names, and the lines of text between them and the first numbers. Where names repeat,
    /// those lines are their lower levels.
    void takeHeader(std::size_t index) {
        const Line& header = m_lines[index];
        takeNames(header.hasHash() ? withoutHash(*header.record) : *header.record);
        if (header.filled > header.numbers.size() || header.hasCorner()) // Else a row may equal it.
            m_dialect.header = header.record->raw;
        if (!m_isGiven && header.numbers.size() > header.words &&
            (header.words > 0 || !header.hasCorner()))
            note(header, "is read as the header, though it holds numbers. If it is a row, say so "
                         "(--header none)");
        std::vector<std::string> joined = m_dialect.names;
        const auto join = [&](const Record& level) {
            for (std::size_t column = 0; column < joined.size(); ++column) {
                const std::string name = level.at(column).text();
                joined[column] += joined[column].empty() || name.empty() ? name : ' ' + name;
            }
        };
        const Line* last = &header;
        for (; ++index < m_lines.size(); last = &m_lines[index]) {
            const Line& line = m_lines[index];
            const std::string_view raw = line.record->raw;
            const bool isRule =
                raw.find("---") != raw.npos && raw.find_first_not_of("-+:,;| \t") == raw.npos;
            const bool isLevel = hasTwins(joined);
            if (!(line.numbers.empty() && line.words > 0) && !isRule &&
                !(isLevel && header.hasCorner() && hasEmptyCorner(index)))
                break;
            if (isLevel)
                join(*line.record);
        }
        const bool hasLevels = joined != m_dialect.names && !hasTwins(joined);
        // After a full line of text, one with nothing where numbers belong closes the header: it
        // holds the columns' roles, or the name of the index.
        const Record* end = last->record;
        if (last != &header && (hasLevels || last->filled >= m_filledColumns) &&
            index < m_lines.size()) {
            const Line& line = m_lines[index];
            if (end[1].extent() == 0 ||
                (line.record == end + 1 && line.numbers.size() + line.gaps == 0))
                join(*++end);
        }
        m_dialect.firstLine = end->line + 1;
        if (hasLevels) {
            m_dialect.names = joined;
            m_dialect.hasIndex =
                header.hasCorner() || m_lines.back().readings[0].kind == Reading::Kind::Integer;
        } else if (last != &header) {
            note((&header)[1], "and any further text above the numbers belongs to the header");
        }
    }

    /// Without a header, but for one in a comment. The first rows may be empty.
    void startWithRow(std::size_t first) {
        const Record* row = m_lines[first].record;
        while (first == 0 && row != m_sample.data() && row[-1].extent() == 0 &&
               !row[-1].raw.empty())
            --row;
        m_dialect.firstLine = row->line;
        if (m_isNone || row == m_sample.data() || !row[-1].at(0).raw.starts_with('#'))
            return;
        const Record names = withoutHash(row[-1]);
        const auto isNumber = [](Cell cell) { return readCell(cell.raw).isNumber(); };
        if (names.extent() == m_dialect.usualExtent && std::ranges::none_of(names.cells, isNumber))
            takeNames(names);
    }

    Dialect& m_dialect;
    const std::vector<Record>& m_sample;
    const TextFile& m_file;
    bool m_isGiven;
    bool m_isNone;
    std::vector<Line> m_lines;
    std::size_t m_filledColumns = 0;
    std::size_t m_numberColumns = 0;
};

} // namespace

void findHeader(Dialect& dialect, const std::vector<Record>& sample, const std::string& header,
                const TextFile& file) {
    Finder finder(dialect, sample, header, file);
    finder.findColumns();
    finder.findRows();
}

} // namespace lloydscope::csv
