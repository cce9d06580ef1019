#include "core/io/csv/Header.h"

#include "core/data/Text.h"
#include "core/io/csv/Numbers.h"
#include "core/io/csv/Sequences.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace lloydscope::csv {
namespace {

/// A record with its cells counted.
struct Line {
    const Record* record = nullptr;
    std::vector<Reading> readings = {};
    std::size_t filled = 0;
    std::size_t texts = 0;
    // In the columns of numbers:
    std::size_t words = 0;
    std::vector<double> numbers = {};

    std::size_t size() const { return readings.size(); }
    bool hasNumber() const { return std::ranges::any_of(readings, &Reading::isNumber); }
    /// Dashes stand for no unit, or underline the names.
    bool holdsUnits() const {
        return numbers.empty() &&
               (words > 0 || record->raw.find_first_not_of("-,;| \t") == record->raw.npos);
    }
};

Line lineOf(const Record& record) {
    Line line{&record};
    for (const Cell& cell : record.cells) {
        line.texts += line.readings.emplace_back(readCell(cell.raw)).isText() ? 1 : 0;
        line.filled += cell.raw.empty() ? 0 : 1;
    }
    return line;
}

class Finder {
public:
    Finder(Dialect& dialect, const std::vector<Record>& sample) : m_dialect(dialect) {
        for (const Record& record : sample) {
            const std::string_view first = record.at(0).raw;
            const bool isRemark = first.starts_with('#') && readCell(first).isText();
            (isRemark ? m_remarks : m_lines).push_back(lineOf(record));
        }
        if (std::ranges::none_of(m_lines, &Line::hasNumber)) { // Each row starts with #.
            m_lines.clear();
            for (const Record& record : sample)
                m_lines.push_back(lineOf(record));
        }
    }

    /// Takes the shape of the rows from the most common among the lines with numbers.
    bool findColumns() {
        std::map<std::size_t, std::size_t> sizes;
        std::pair<std::size_t, std::size_t> usual;
        for (const Line& line : m_lines) {
            if (line.hasNumber())
                usual = std::max(usual, {sizes[line.size()] += line.filled, line.size()});
        }
        m_dialect.width = usual.second;
        std::vector<std::size_t> numbers(m_dialect.width);
        std::vector<std::size_t> texts(m_dialect.width);
        for (const Line& line : m_lines) {
            if (line.size() != m_dialect.width || !line.hasNumber())
                continue;
            m_dialect.usualExtent = std::max(m_dialect.usualExtent, line.record->extent());
            for (std::size_t column = 0; column < line.size(); ++column) {
                numbers[column] += line.readings[column].isNumber() ? 1 : 0;
                texts[column] += line.readings[column].isText() ? 1 : 0;
            }
        }
        for (std::size_t column = 0; column < m_dialect.width; ++column) {
            m_dialect.isText.push_back(texts[column] > numbers[column]);
            m_filledColumns += texts[column] + numbers[column] > 0 ? 1 : 0;
            if (m_dialect.isText.back() || numbers[column] == 0)
                continue;
            ++m_numberColumns;
            for (Line& line : m_lines) {
                const Reading reading = column < line.size() ? line.readings[column] : Reading();
                line.words += reading.isText() ? 1 : 0;
                if (reading.isNumber())
                    line.numbers.push_back(reading.withPoint);
            }
        }
        return m_numberColumns > 0;
    }

    void findRows(const TextFile& file) {
        const std::size_t full = firstFullRow();
        std::size_t first = full;
        const Line* header = headerBefore(full);
        if (header != nullptr) {
            first = header - m_lines.data() + 1;
            if (first < full && isLowerLevel(first))
                header = &m_lines[first++];
            if (first < full && m_lines[first].holdsUnits() && !isLowerLevel(first - 1)) {
                note(m_lines[first], "is skipped as a second header line");
                ++first;
            }
        } else {
            while (first > 0 && m_lines[first - 1].words == 0 &&
                   m_lines[first - 1].size() >= m_dialect.usualExtent &&
                   m_lines[first - 1].filled > m_lines[first - 1].texts)
                --first;
            if (isHeaderOfNumbers(first))
                header = &m_lines[first++];
        }
        m_dialect.firstLine = m_lines[first].record->line;
        if (header != nullptr) {
            takeNames(*header, file);
            m_dialect.firstLine = m_lines[first - 1].record->line + 1;
            if (const std::size_t index = header - m_lines.data(); isLowerLevel(index)) {
                joinLevels(index);
                --header;
            }
        } else {
            takeRemarkAsHeader(first);
            includeRowsLikeRemarks(first);
        }
        noteTitles(header != nullptr ? *header : m_lines[first]);
    }

private:
    void note(const Line& line, const std::string& what) {
        m_dialect.notes.push_back("Line " + formatCount(line.record->line) + " (" +
                                  excerpt(line.record->raw) + ") " + what + ".");
    }

    void noteTitles(const Line& top) {
        if (&top == m_lines.data())
            return;
        m_dialect.notes.push_back("The table starts in line " + formatCount(top.record->line) +
                                  ". What stands above it is skipped, from " +
                                  excerpt(m_lines[0].record->raw) + " on.");
    }

    /// Settings above a table may look like its rows, until an empty line and a header follow.
    std::vector<Line>::const_iterator endOfPreamble() const {
        for (std::size_t index = 1; 3 * index < m_lines.size(); ++index) {
            const Line& line = m_lines[index];
            if (line.record->line > m_lines[index - 1].record->line + 1 && !line.hasNumber() &&
                line.texts >= m_filledColumns && m_lines[0].record->raw != line.record->raw)
                return m_lines.begin() + std::ptrdiff_t(index);
        }
        return m_lines.begin();
    }

    /// pandas writes each level of its columns' names on a line, and then the index's name on one
    /// of its own. Returns whether that is what `header` and the line below it are.
    bool isLowerLevel(std::size_t header) const {
        const std::size_t width = m_dialect.width;
        if (header == 0 || header + 1 >= m_lines.size() || width < 3)
            return false;
        const Record& below = *m_lines[header + 1].record;
        return m_lines[header - 1].filled + 1 >= width && !m_lines[header].hasNumber() &&
               below.extent() == 1 && below.cells.size() == width;
    }

    void joinLevels(std::size_t header) {
        const Record& above = *m_lines[header - 1].record;
        for (std::size_t column = 1; column < m_dialect.width; ++column)
            m_dialect.names[column] = above.at(column).text() + ' ' + m_dialect.names[column];
        m_dialect.firstLine = m_lines[header + 1].record->line + 1;
    }

    std::size_t firstFullRow() const {
        const auto isWide = [&](const Line& line) {
            return line.size() >= m_dialect.usualExtent && !line.numbers.empty();
        };
        auto found = std::find_if(endOfPreamble(), m_lines.end(), [&](const Line& line) {
            return isWide(line) && line.words == 0 && 2 * line.numbers.size() > m_numberColumns;
        });
        if (found == m_lines.end())
            found = std::ranges::find_if(m_lines, isWide);
        return found == m_lines.end() ? m_lines.size() - 1 : found - m_lines.begin();
    }

    /// Of two lines with as many names, the lower may hold units, or the upper a title.
    bool continuesHeader(const Line& upper, const Line& lower) const {
        if (lower.record->line != upper.record->line + 1)
            return false;
        std::set<std::string_view> names;
        for (const Cell& cell : upper.record->cells)
            names.insert(cell.raw);
        const std::string_view last = lower.record->at(lower.record->extent() - 1).raw;
        return last.starts_with('[') || last.starts_with('(') ||
               (upper.filled > 2 && names.size() >= upper.filled && m_dialect.separator != blanks);
    }

    const Line* headerBefore(std::size_t row) const {
        const Line* best = nullptr;
        for (std::size_t index = 0; index < row; ++index) {
            const Line& line = m_lines[index];
            const std::size_t extent = m_dialect.usualExtent;
            const bool isShort = line.size() + 1 == extent;
            const bool fits = m_dialect.separator != blanks || isShort || line.size() == extent;
            // One cell above two columns is a title, unless R has quoted it.
            const bool isWide = 2 * line.filled > m_filledColumns ||
                                (extent == 2 && (isShort ? line.record->cells[0].isQuoted
                                                         : line.record->at(0).raw.empty()));
            if (!fits || !isWide || (line.words == 0 && (!isShort || line.texts < line.filled)))
                continue;
            // With a word among its numbers, a line is a row if anything before it is a header.
            const bool isRowLike = line.numbers.size() >= line.words && line.size() >= extent;
            if (best == nullptr || (!isRowLike && line.filled > best->filled) ||
                (line.filled == best->filled && line.texts >= best->texts &&
                 !continuesHeader(*best, line)) ||
                (best->filled < line.filled && isMonotonic(line.numbers) && line.filled > 8))
                best = &line;
        }
        return best;
    }

    /// Wavelengths, years, or the numbers that pandas gives to columns without names.
    bool isHeaderOfNumbers(std::size_t index) {
        const Line& line = m_lines[index];
        const std::vector<double>& values = line.numbers;
        if (index + 1 == m_lines.size() || values.empty())
            return false;
        const std::vector<double>& next = m_lines[index + 1].numbers;
        const auto below = m_lines.begin() + std::ptrdiff_t(index) + 1;
        const bool hasCorner = line.record->at(0).raw.empty() &&
                               std::all_of(below, m_lines.end(), [](const Line& row) {
                                   return !row.record->at(0).raw.empty();
                               });
        const bool hasFractions =
            std::ranges::any_of(next, [](double value) { return value != std::floor(value); });
        const auto sorted = std::count_if(below, m_lines.end(),
                                          [](const Line& row) { return isMonotonic(row.numbers); });
        const bool areRowsSorted = 2 * sorted >= m_lines.end() - below;
        bool isHeader = hasCorner && values[0] == 0 && isCounting(values);
        if (isMonotonic(values) && next.size() > 1) {
            isHeader |= values.size() >= 8 && (!areRowsSorted || hasCorner ||
                                               (isEvenlySpaced(values) && !isEvenlySpaced(next)));
            isHeader |=
                values == std::vector{0.0, 1.0} && line.record->raw.size() == 3 &&
                std::ranges::none_of(next, [](double value) { return value == std::floor(value); });
            isHeader |= areYears(values) && !areYears(next);
            isHeader |= isCounting(values) && values[0] <= 1 && values.size() > 2 &&
                        (hasFractions || (values[0] == 0 && !areRowsSorted));
        }
        if (!isHeader && m_filledColumns > m_numberColumns)
            note(line, "holds numbers, so it is read as a row. If it is the header, put a letter "
                       "in its names");
        return isHeader;
    }

    void takeNames(const Line& header, const TextFile& file) {
        Dialect& dialect = m_dialect;
        const std::size_t extent = dialect.usualExtent;
        dialect.header = header.record->raw;
        dialect.headerLine = header.record->line;
        dialect.isHeaderShort =
            header.size() < dialect.width && header.record->extent() + 1 == extent;
        if (header.size() < extent && !dialect.isHeaderShort) {
            file.refuse("the header in line " + formatCount(dialect.headerLine) + " has " +
                        formatCount(std::int64_t(header.size()), "cell") + ", but the rows have " +
                        formatCount(std::int64_t(extent)) +
                        ". Name each column, and put cells that hold the separator in quotes.");
        }
        if (dialect.isHeaderShort)
            dialect.names.emplace_back();
        for (const Cell& cell : header.record->cells)
            dialect.names.push_back(cell.text());
        dialect.width = std::max(dialect.width, dialect.names.size());
        dialect.usualExtent = std::max(extent, header.record->extent());
        dialect.names.resize(dialect.width);
        dialect.isText.resize(dialect.width);
        if (header.numbers.size() > header.words &&
            (header.words > 0 || !header.record->at(0).raw.empty()))
            note(header, "is read as the header, though it holds numbers. If it is a row, put a "
                         "line of names above it");
    }

    /// numpy.savetxt writes its header as a comment.
    void takeRemarkAsHeader(std::size_t first) {
        const auto isAbove = [&](const Line& line) {
            return line.record->line < m_dialect.firstLine;
        };
        const auto after = std::ranges::find_if_not(m_remarks, isAbove);
        if (after == m_remarks.begin())
            return;
        const Record& remark = *std::prev(after)->record;
        Record names;
        Splitter(remark.raw.substr(remark.raw.find('#') + 1), m_dialect.separator).next(names);
        if (names.extent() != m_dialect.usualExtent || lineOf(names).hasNumber() ||
            remark.line + 1 != m_lines[first].record->line)
            return;
        m_dialect.headerLine = remark.line;
        for (std::size_t column = 0; column < m_dialect.width; ++column)
            m_dialect.names.push_back(names.at(column).text());
    }

    /// The first rows may start with #, as "#1" and "#ff0000" do.
    void includeRowsLikeRemarks(std::size_t first) {
        for (const Line& line : m_remarks) {
            if (first == 0 && !m_dialect.isComment(*line.record))
                m_dialect.firstLine = std::min(m_dialect.firstLine, line.record->line);
        }
    }

    Dialect& m_dialect;
    std::vector<Line> m_lines;
    std::vector<Line> m_remarks;
    std::size_t m_filledColumns = 0;
    std::size_t m_numberColumns = 0;
};

} // namespace

void findHeader(Dialect& dialect, const std::vector<Record>& sample, const TextFile& file) {
    Finder finder(dialect, sample);
    if (!finder.findColumns())
        refuseWithoutNumbers(file);
    finder.findRows(file);
}

} // namespace lloydscope::csv
