#include "core/io/csv/Survey.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/csv/InParallel.h"

#include <algorithm>

namespace lloydscope::csv {
namespace {

constexpr std::int64_t pieceBytes = 1 << 18;

Cell firstFilled(const Record& record) {
    const auto found =
        std::ranges::find_if(record.cells, [](Cell cell) { return !cell.raw.empty(); });
    return found == record.cells.end() ? Cell() : *found;
}

bool isCalledTotal(const Record& record) {
    constexpr auto words = std::to_array<std::string_view>(
        {"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "summe", "gesamt",
         "totale", "totaal", "somme"});
    std::string_view label = firstFilled(record).raw;
    if (label.ends_with(':'))
        label.remove_suffix(1);
    return std::ranges::any_of(words, [&](std::string_view word) {
        return std::ranges::equal(label, word,
                                  [](char letter, char lower) { return (letter | 0x20) == lower; });
    });
}

class Surveyor {
public:
    Surveyor(TextFile& file, const Dialect& dialect)
        : m_file(file),
          m_dialect(dialect),
          m_nameColumn(dialect.isHeaderShort
                           ? 0
                           : std::ranges::find(dialect.isText, true) - dialect.isText.begin()) {}

    std::size_t nameColumn() const { return m_nameColumn; }

    /// The last piece is never small, so that it has all of a footer. Advances `line`.
    Piece cut(std::int64_t begin, std::int64_t& line) const {
        for (std::int64_t bytes = pieceBytes;;
             bytes = std::min(2 * bytes, TextFile::mostLineBytes)) {
            Piece piece{begin, m_file.reach(begin + bytes + pieceBytes / 4), line};
            piece.isLast = piece.end < begin + bytes + pieceBytes / 4;
            if (piece.isLast)
                return piece;
            const std::string units = m_file.bytes(begin, begin + bytes);
            if (const std::size_t whole = wholeRecords(units, m_dialect.separator); whole > 0) {
                piece.end = begin + std::int64_t(whole);
                line += countLineEnds({units.data(), whole});
                return piece;
            }
            if (bytes == TextFile::mostLineBytes) {
                m_file.refuse("line " + formatCount(line) + " is longer than " +
                              formatBytes(TextFile::mostLineBytes) +
                              ". Close its quote if one is open, or save so wide a matrix as HDF5 "
                              "or .npy.");
            }
        }
    }

    Tally tally(const Piece& piece) const {
        const std::string text = m_file.text(piece.begin, piece.end);
        if (const std::size_t zero = text.find(std::string(512, '\0')); zero != text.npos) {
            m_file.refuse(
                "line " + formatCount(piece.firstLine + countLineEnds({text.data(), zero})) +
                " holds a block of NULs, as a crash leaves it. Copy or save the file again.");
        }
        Tally result;
        result.columns.resize(m_dialect.width);
        const std::string_view body =
            piece.isLast ? withoutFooter(text, piece, result.footer) : text;
        std::string_view lastRow;
        Splitter splitter(body, m_dialect.separator, piece.firstLine);
        for (Record record; splitter.next(record);) {
            if (record.hasOpenQuote) {
                m_file.refuse("a quote in line " + formatCount(record.line) +
                              " is not closed. Close it, or remove it.");
            }
            if (m_dialect.isRow(record)) {
                add(result, record);
                lastRow = record.raw;
                result.lastLine = record.line;
            } else if (record.line >= m_dialect.firstLine && record.extent() > 0) {
                result.comments.see(record.line, record.raw);
            }
        }
        result.lastRow = lastRow;
        return result;
    }

private:
    /// A remark has no number, and is no row whose numbers are merely missing.
    bool isRemark(const Record& record, bool followsGap) const {
        const auto isNumber = [](Cell cell) { return readCell(cell.raw).isNumber(); };
        const auto isText = [](Cell cell) { return readCell(cell.raw).isText(); };
        const auto first =
            std::size_t(std::ranges::find_if(record.cells, isText) - record.cells.begin());
        if (first == record.cells.size() || record.hasOpenQuote)
            return false;
        const bool isOutOfPlace = first >= m_dialect.width || !m_dialect.isText[first];
        if (std::ranges::any_of(record.cells, isNumber))
            return followsGap && isOutOfPlace && record.cells.size() != m_dialect.width;
        return followsGap || isOutOfPlace || record.cells.size() < m_dialect.usualExtent;
    }

    std::string_view withoutFooter(std::string_view text, const Piece& piece,
                                   Sighting& footer) const {
        std::size_t end = text.size();
        bool followsGap = false;
        Splitter splitter(text, m_dialect.separator, piece.firstLine);
        for (Record record; splitter.next(record);) {
            if (!m_dialect.isRow(record)) {
                followsGap |= record.extent() == 0;
            } else if (isCalledTotal(record) || isRemark(record, followsGap)) {
                end = std::min(end, std::size_t(record.raw.data() - text.data()));
                footer.see(record.line, record.raw);
            } else {
                end = text.size();
                footer = {};
                followsGap = false;
            }
        }
        return text.substr(0, end);
    }

    void add(Tally& result, const Record& record) const {
        const bool isShort = record.cells.size() < m_dialect.usualExtent;
        if (record.extent() > m_dialect.width || (isShort && m_dialect.separator == blanks)) {
            m_file.refuse("line " + formatCount(record.line) + " (" + excerpt(record.raw) +
                          ") has " + formatCount(std::int64_t(record.extent()), "cell") +
                          ", but the table has " +
                          formatCount(std::int64_t(m_dialect.usualExtent), "column") +
                          (isShort ? ". Write NA where a value is missing."
                                   : ". Put cells that hold the separator in quotes, and keep one "
                                     "table in a file."));
        }
        if (isShort)
            result.shortRows.see(record.line, record.raw);
        if (isCalledTotal(record))
            result.totals.see(record.line, record.raw);
        if (m_nameColumn < m_dialect.width)
            result.nameHashes.push_back(std::hash<std::string_view>()(record.at(m_nameColumn).raw));
        ++result.rows;
        for (std::size_t index = 0; index < std::min(record.cells.size(), m_dialect.width);
             ++index) {
            const std::string_view cell = record.cells[index].raw;
            const Reading reading = readCell(cell);
            ColumnTally& column = result.columns[index];
            column.kinds[std::size_t(reading.kind)].see(record.line, cell);
            if (reading.isNumber()) {
                column.sums[0] += reading.withPoint;
                column.sums[1] += reading.withComma;
                if (cell.back() == '%')
                    column.percentages.see(record.line, cell);
                if (reading.kind == Reading::Kind::Integer && cell.size() > 1 && cell[0] == '0')
                    column.leadingZeros.see(record.line, cell);
            }
        }
    }

    TextFile& m_file;
    const Dialect& m_dialect;
    std::size_t m_nameColumn;
};

void merge(Tally& whole, const Tally& later) {
    whole.rows += later.rows;
    for (std::size_t index = 0; index < whole.columns.size(); ++index) {
        ColumnTally& column = whole.columns[index];
        const ColumnTally& more = later.columns[index];
        for (std::size_t kind = 0; kind < column.kinds.size(); ++kind)
            column.kinds[kind].merge(more.kinds[kind]);
        column.percentages.merge(more.percentages);
        column.leadingZeros.merge(more.leadingZeros);
        column.sums = {column.sums[0] + more.sums[0], column.sums[1] + more.sums[1]};
    }
    whole.shortRows.merge(later.shortRows);
    whole.comments.merge(later.comments);
    whole.totals.merge(later.totals);
    whole.footer.merge(later.footer);
    if (const std::size_t names = whole.nameHashes.size() + later.nameHashes.size();
        names > whole.nameHashes.capacity() && names > 1 << 20)
        requireMemory(16 * double(names), "Comparing the names of the rows");
    whole.nameHashes.insert(whole.nameHashes.end(), later.nameHashes.begin(),
                            later.nameHashes.end());
    if (later.rows > 0) {
        whole.lastRow = later.lastRow;
        whole.lastLine = later.lastLine;
    }
}

} // namespace

void Sighting::see(std::int64_t where, std::string_view what) {
    if (count++ == 0) {
        line = where;
        text = what.substr(0, 50);
    }
}

void Sighting::merge(const Sighting& later) {
    if (count == 0 && later.count > 0)
        *this = later;
    else
        count += later.count;
}

std::string Sighting::place() const {
    return "line " + formatCount(line) + " (" + excerpt(text) + ")";
}

std::int64_t ColumnTally::numbers() const {
    std::int64_t count = 0;
    for (auto kind = std::size_t(Reading::Kind::Integer); kind < kinds.size(); ++kind)
        count += kinds[kind].count;
    return count;
}

Survey takeSurvey(TextFile& file, const Dialect& dialect, std::int64_t mostBytes,
                  const Monitor& monitor) {
    const Surveyor surveyor(file, dialect);
    const std::size_t batch = std::clamp<std::size_t>(100'000 / dialect.width, 1, 32);
    if (dialect.width > 100'000)
        requireMemory(1500 * double(dialect.width), "Reading so many columns");
    Survey survey;
    survey.columns.resize(dialect.width);
    survey.nameColumn = surveyor.nameColumn();
    std::int64_t line = 1;
    const auto goesOn = [&](std::int64_t at) {
        return survey.pieces.empty() || (at < mostBytes && !survey.pieces.back().isLast);
    };
    for (std::int64_t at = file.start(); goesOn(at);) {
        const std::size_t done = survey.pieces.size();
        for (; goesOn(at) && survey.pieces.size() < done + batch; at = survey.pieces.back().end)
            survey.pieces.push_back(surveyor.cut(at, line));
        std::vector<Tally> tallies(survey.pieces.size() - done);
        inParallel(tallies.size(), monitor, [&](std::size_t index) {
            tallies[index] = surveyor.tally(survey.pieces[done + index]);
        });
        for (std::size_t index = 0; index < tallies.size(); ++index) {
            survey.pieces[done + index].firstRow = survey.rows;
            survey.pieces[done + index].rows = tallies[index].rows;
            merge(survey, tallies[index]);
        }
    }
    return survey;
}

} // namespace lloydscope::csv
