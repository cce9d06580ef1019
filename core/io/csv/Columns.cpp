#include "core/io/csv/Columns.h"

#include "core/data/Text.h"

#include <algorithm>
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
        if (m_isWhole &&
            (m_survey.rows == 0 || (m_result.features() == 0 && m_dialect.vectorLengths.empty())))
            refuseWithoutNumbers(m_file);
        if (m_isWhole) {
            chooseMarks();
            noteOddities();
        }
        if (m_dialect.matrix)
            chooseVectors(*m_dialect.matrix);
        findAxis();
        std::array<int, 2> counts{}; // Of annotations and of features.
        for (Column& column : m_result.list) {
            const bool isFeature = column.role == Role::Feature;
            const int count = counts[int(isFeature)]++;
            if (column.name.empty())
                column.name = (isFeature ? "column " : "text ") + std::to_string(count);
        }
        return std::move(m_result);
    }

private:
    void note(std::string sentence) { m_result.notes.push_back(std::move(sentence)); }
    const ColumnTally& tallyOf(const Column& column) const { return m_survey.columns[column.cell]; }

    /// Words are gaps among fractions. Among integers they may be codes, as X and Y are among
    /// chromosomes, unless they are few or all the same.
    static bool isMeasured(const ColumnTally& tally) {
        const std::int64_t numbers = tally.numbers();
        const std::int64_t words = tally.of(Kind::Text).count;
        return numbers > words && 10 * numbers > tally.of(Kind::Odd).count &&
               (numbers > tally.of(Kind::Integer).count || !tally.hasSeveralWords ||
                words <= 2 + numbers / 50);
    }

    void listColumns() {
        for (std::size_t cell = 0; cell < m_dialect.width; ++cell) {
            const ColumnTally& tally = m_survey.columns[cell];
            const std::string name = m_dialect.names.empty() ? "" : m_dialect.names[cell];
            const bool isText =
                tally.words().count > 0 && !isMeasured(tally) && cell != m_dialect.matrix;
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
        const bool isUnnamed =
            !m_dialect.names.empty() && (list[0].name.empty() || list[0].name == "Unnamed: 0");
        if (isUnnamed)
            list[0].name = std::ranges::count(m_dialect.names, "name") > 0 ? "row name" : "name";
        if ((isUnnamed || m_dialect.hasIndex) && list[0].cell != m_dialect.matrix) {
            list[0].role = Role::RowNames;
            return;
        }
        const auto named = std::ranges::find(list, m_survey.nameColumn, &Column::cell);
        if (named != list.end() && named->isText && areNamesDistinct())
            named->role = Role::RowNames;
    }

    /// As numbers, 007 and 07 would be one name, and a postcode would lose a digit. A few short
    /// numbers with a leading zero are merely typed so.
    void keepCodes() {
        for (Column& column : m_result.list) {
            const ColumnTally& tally = tallyOf(column);
            const std::int64_t zeros = tally.leadingZeros.count;
            if (column.role == Role::RowNames) {
                column.isText |= zeros + tally.words().count > 0 || !column.isInteger;
            } else if (column.role == Role::Feature && column.isInteger && zeros > 0) {
                column.isText = m_result.features() > 1 &&
                                (tally.leastDigits > (zeros > 1 ? 3 : 4) ||
                                 (tally.leastDigits > 1 && zeros > 2 + tally.numbers() / 50));
                column.role = column.isText ? Role::Annotation : Role::Feature;
                note("Column " + m_dialect.columnTitle(column.cell) + " has a leading zero in " +
                     tally.leadingZeros.places() +
                     (column.isText ? ", so it is kept as text and not clustered."
                                    : ", and is read as numbers."));
            }
        }
    }

    void chooseVectors(std::size_t cell) {
        if (m_result.features() > 1) {
            note("The vectors in column " + m_dialect.columnTitle(cell) +
                 " are the matrix, and the "
                 "other columns its annotations. To cluster those, name them (--columns).");
        }
        for (Column& column : m_result.list) {
            if (column.cell != cell && column.role == Role::Feature)
                column.role = Role::Annotation;
        }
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
        // Whole numbers beside it are just what thousands marks leave of those under 1,000.
        const double largest = tallyOf(column).largest;
        if (isComma ? m_dialect.separator != ';' : largest > 0 && largest < 1000)
            m_file.refuse("in " + doubt + "Save " + remedy);
        if ((m_dialect.separator == ';' || hasCommas) && (isComma || m_dialect.width > 1) &&
            !std::exchange(m_hasAssumedMark, true))
            note("In " + doubt + "Decimals are assumed. To be sure, save " + remedy);
        return isComma ? Mark::Comma : Mark::Point;
    }

    void noteOddities() {
        const auto tell = [&](const Sighting& seen, const std::string& what, const char* remedy) {
            if (seen.count > 0)
                note(what + ": " + seen.places() + '.' + remedy);
        };
        tell(m_survey.comments, "Comments and repeated headers among the rows are skipped", "");
        tell(m_survey.shortRows, "Rows with too few cells are filled up with missing values",
             " Check that no separator is lost and that the file is complete.");
        tell(m_survey.footer, "Summaries and remarks below the table are skipped", "");
        tell(m_survey.totals, "Rows that look like totals are read like the others",
             " Delete them if they are.");
        Sighting percentages;
        std::array<std::vector<std::string>, 2> odd; // By Column::isText.
        for (const Column& column : m_result.list) {
            const Sighting words = tallyOf(column).words();
            if (!column.isText)
                percentages.merge(tallyOf(column).percentages);
            if (column.role != Role::RowNames && words.count > 0 &&
                4 * tallyOf(column).numbers() >= words.count * int(column.isText)) {
                odd[int(column.isText)].push_back(formatCount(words.count, "cell") + " of column " +
                                                  m_dialect.columnTitle(column.cell) + " from " +
                                                  words.place());
            }
        }
        tell(percentages, "Percentages are read as fractions of 1", "");
        if (!odd[0].empty())
            note("What is no number among numbers is a missing value: " + formatList(odd[0]) + '.');
        if (!odd[1].empty())
            note("Columns with many words among their numbers are text: " + formatList(odd[1]) +
                 '.');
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
