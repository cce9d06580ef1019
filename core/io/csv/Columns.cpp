#include "core/io/csv/Columns.h"

#include "core/data/Text.h"
#include "core/io/csv/Sequences.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope::csv {
namespace {

using Kind = Reading::Kind;
using Role = Column::Role;

constexpr std::size_t leastAxisLength = 16;

class Chooser {
public:
    Chooser(const TextFile& file, const Dialect& dialect, Survey& survey)
        : m_file(file),
          m_dialect(dialect),
          m_survey(survey),
          m_isWhole(survey.pieces.back().isLast) {}

    Columns choose() {
        m_result.notes = m_dialect.notes;
        listColumns();
        findRowNames();
        keepCodes();
        const std::string strays = strayWords();
        if (m_isWhole && !strays.empty() && m_result.features() == 0)
            m_file.refuse("no column holds only numbers: " + strays);
        if (m_isWhole && (m_result.features() == 0 || m_survey.rows == 0))
            refuseWithoutNumbers(m_file);
        if (!strays.empty())
            note("Columns with words among their numbers are not clustered: " + strays);
        if (m_isWhole) {
            chooseMarks();
            noteRows();
            noteUnnamedTotal();
        }
        findAxis();
        return std::move(m_result);
    }

private:
    void note(std::string sentence) { m_result.notes.push_back(std::move(sentence)); }
    const ColumnTally& tallyOf(const Column& column) const { return m_survey.columns[column.cell]; }

    void listColumns() {
        for (std::size_t cell = 0; cell < m_dialect.width; ++cell) {
            const ColumnTally& tally = m_survey.columns[cell];
            const std::string name = m_dialect.names.empty() ? "" : m_dialect.names[cell];
            const bool isText = tally.of(Kind::Text).count > 0;
            if (isText || tally.numbers() > 0 || !name.empty()) {
                m_result.list.push_back({cell, name, isText ? Role::Annotation : Role::Feature,
                                         isText, tally.numbers() == tally.of(Kind::Integer).count});
            }
        }
    }

    bool areNamesDistinct() {
        std::vector<std::size_t>& hashes = m_survey.nameHashes;
        hashes.push_back(std::hash<std::string_view>()(""));
        std::sort(hashes.begin(), hashes.end());
        return std::ranges::adjacent_find(hashes) == hashes.end();
    }

    void findRowNames() {
        std::vector<Column>& list = m_result.list;
        if (list.size() < 2)
            return;
        if (m_dialect.isHeaderShort) {
            const std::string header = "header in line " + formatCount(m_dialect.headerLine) +
                                       " is one cell shorter than the rows";
            const char* remedy = "each column, and put cells that hold the separator in quotes.";
            if (!areNamesDistinct())
                m_file.refuse("the " + header + ". Name " + remedy);
            if (!list[0].isText)
                note("The " + header + ", so the first column names them. If not, name " + remedy);
        }
        if (!m_dialect.names.empty() && (list[0].name.empty() || list[0].name == "Unnamed: 0")) {
            list[0].name = "name";
            list[0].role = Role::RowNames;
            if (std::ranges::count(m_dialect.names, "name") > 0)
                list[0].name = "row name";
            return;
        }
        const auto named = std::ranges::find(list, m_survey.nameColumn, &Column::cell);
        if (named != list.end() && named->isText && areNamesDistinct())
            named->role = Role::RowNames;
    }

    /// As numbers, 007 and 07 would be one name, and a postcode would lose a digit.
    void keepCodes() {
        for (Column& column : m_result.list) {
            const Sighting& zeros = tallyOf(column).leadingZeros;
            if (column.role == Role::RowNames) {
                column.isText |= zeros.count > 0 || !column.isInteger;
            } else if (column.role == Role::Feature && column.isInteger && zeros.count > 0 &&
                       m_result.features() > 1) {
                column.role = Role::Annotation;
                column.isText = true;
                note("Column " + m_dialect.columnTitle(column.cell) + " has a leading zero in " +
                     zeros.place() + ", so it is kept as text and not clustered.");
            }
        }
    }

    std::string strayWords() const {
        std::vector<std::string> places;
        for (const Column& column : m_result.list) {
            const Sighting& words = tallyOf(column).of(Kind::Text);
            if (column.role == Role::Annotation && words.count > 0 &&
                4 * tallyOf(column).numbers() >= words.count) {
                places.push_back("column " + m_dialect.columnTitle(column.cell) +
                                 " has a word in " + words.place());
            }
        }
        return places.empty() ? "" : formatList(places) + ". Correct or empty such cells.";
    }

    bool anyHas(Kind kind) const {
        return std::ranges::any_of(m_result.list, [&](const Column& column) {
            return !column.isText && tallyOf(column).of(kind).count > 0;
        });
    }

    void chooseMarks() {
        const bool hasPoints = anyHas(Kind::Point);
        const bool hasCommas = anyHas(Kind::Comma);
        for (Column& column : m_result.list) {
            if (!column.isText)
                column.mark = markOf(column, hasPoints, hasCommas);
        }
    }

    /// A column's own numbers decide its decimal mark, or else those of the others.
    Mark markOf(const Column& column, bool hasPoints, bool hasCommas) {
        const Sighting& points = tallyOf(column).of(Kind::Point);
        const Sighting& commas = tallyOf(column).of(Kind::Comma);
        const Sighting& doubts = tallyOf(column).of(Kind::Ambiguous);
        const std::string title = "column " + m_dialect.columnTitle(column.cell);
        if (points.count > 0 && commas.count > 0) {
            m_file.refuse(title + " has a decimal point in " + points.place() +
                          " and a decimal comma in " + commas.place() + ". Use one of the two.");
        }
        if (points.count + commas.count > 0)
            return commas.count > 0 ? Mark::Comma : Mark::Point;
        if (hasPoints != hasCommas || doubts.count == 0)
            return hasCommas ? Mark::Comma : Mark::Point;

        const bool isComma = doubts.text.find(',') != std::string::npos;
        const std::string doubt = doubts.place() + " of " + title + ", the " +
                                  (isComma ? "comma" : "point") +
                                  " may mark decimals or thousands. ";
        const char* remedy = "the file without thousands marks, or with 4 decimals.";
        if (isComma && m_dialect.separator != ';')
            m_file.refuse("in " + doubt + "Save " + remedy);
        if ((m_dialect.separator == ';' || hasCommas) && (isComma || m_dialect.width > 1) &&
            !std::exchange(m_hasAssumedMark, true))
            note("In " + doubt + "Decimals are assumed. To be sure, save " + remedy);
        return isComma ? Mark::Comma : Mark::Point;
    }

    void noteRows() {
        const auto tell = [&](const Sighting& seen, const std::string& what, const char* remedy) {
            if (seen.count > 0) {
                note(what + ": " + seen.place() +
                     (seen.count > 1 ? " and " + formatCount(seen.count - 1) + " more." : ".") +
                     remedy);
            }
        };
        tell(m_survey.comments, "Comments and repeated headers among the rows are skipped", "");
        tell(m_survey.shortRows, "Rows with too few cells are filled up with missing values",
             " Check that no separator is lost and that the file is complete.");
        tell(m_survey.footer, "Totals and remarks below the table are skipped", "");
        tell(m_survey.totals, "Rows that look like totals are read like the others",
             " Delete them if they are.");
        Sighting percentages;
        for (const Column& column : m_result.list) {
            if (!column.isText)
                percentages.merge(tallyOf(column).percentages);
        }
        tell(percentages, "Percentages are read as fractions of 1", "");
    }

    void noteUnnamedTotal() {
        Record last;
        Splitter(m_survey.lastRow, m_dialect.separator).next(last);
        int sums = 0;
        int others = 0;
        for (const Column& column : m_result.list) {
            const double value = readCell(last.at(column.cell).raw).value(column.mark);
            if (column.role != Role::Feature || !std::isfinite(value) || value == 0)
                continue;
            const double rest = tallyOf(column).sums[std::size_t(column.mark)] - value;
            ++(std::abs(rest - value) <= 1e-4 * std::abs(value) ? sums : others);
        }
        if (m_survey.rows > 4 && sums > others) {
            note("Line " + formatCount(m_survey.lastLine) + " (" + excerpt(m_survey.lastRow) +
                 ") holds the sums of the rows above it. Delete it if it is a total.");
        }
    }

    /// Names such as 400 or "400 nm". Other columns of numbers then describe the rows.
    void findAxis() {
        const auto unitStart = [](const std::string& name) {
            return name.find_first_not_of("0123456789.,+-");
        };
        Axis axis;
        std::vector<Column*> others;
        for (Column& column : m_result.list) {
            if (column.role != Role::Feature)
                continue;
            const std::string& name = column.name;
            const std::size_t end = readCell(name).isNumber() ? name.npos : unitStart(name);
            const Reading place = readCell(std::string_view(name).substr(0, end));
            const std::size_t start = name.find_first_not_of(' ', end);
            const std::string unit = start == name.npos ? "" : name.substr(start);
            if (place.isNumber() && (axis.values.empty() || unit == axis.unit)) {
                axis.unit = unit;
                axis.values.push_back(
                    place.value(name.find(',') == name.npos ? Mark::Point : Mark::Comma));
            } else {
                others.push_back(&column);
            }
        }
        if (axis.values.size() < std::max(leastAxisLength, 2 * others.size()) ||
            !isMonotonic(axis.values) || (axis.unit.empty() && isCounting(axis.values)))
            return;
        axis.length = std::ssize(axis.values);
        m_result.axis = std::move(axis);
        std::vector<std::string> names;
        for (Column* column : others) {
            column->role = Role::Annotation;
            names.push_back(m_dialect.columnTitle(column->cell));
        }
        if (!names.empty())
            note("Columns beside the spectrum are kept as annotations: " + formatList(names) + ".");
    }

    const TextFile& m_file;
    const Dialect& m_dialect;
    Survey& m_survey;
    bool m_isWhole;
    bool m_hasAssumedMark = false;
    Columns m_result;
};

} // namespace

int Columns::features() const {
    return int(std::ranges::count(list, Role::Feature, &Column::role));
}

Columns chooseColumns(const TextFile& file, const Dialect& dialect, Survey& survey) {
    return Chooser(file, dialect, survey).choose();
}

} // namespace lloydscope::csv
