#include "core/base/Text.h"
#include "core/sources/text/TableScan.h"

#include <utility>

namespace lloydscope::csv {
namespace {

using Kind = CellValue::Kind;
using Role = Column::Role;

constexpr std::size_t leastAxisLength = 16;

Occurrences wordsOf(const ColumnTally& tally) {
    Occurrences both = tally.of(Kind::Text);
    both.merge(tally.of(Kind::Odd));
    return both;
}

/// Words among numbers are gaps, unless they show the numbers to be codes: many are like V27 or
/// 1.2.3, many differ among integers, or they complete the chromosomes.
bool isMeasured(const ColumnTally& tally) {
    const auto& [words, line, word] = tally.of(Kind::Text);
    const bool isWhole = tally.numbers == tally.of(Kind::Integer).count;
    const bool areCodes = 2 * tally.codes > words || (isWhole && tally.hasSeveralWords);
    const bool areChromosomes = isWhole && words > 1 && isAnyOf(word, {"x", "y", "mt"}) &&
                                tally.largest < 40 && (tally.largest > 15 || tally.hasSeveralWords);
    return tally.numbers > words && 10 * tally.numbers > tally.of(Kind::Odd).count &&
           !areChromosomes && (!areCodes || words <= 3 + tally.numbers / 50);
}

/// An annotation is given back as it came, so it is text if reading numbers would lose anything.
bool wouldChange(const ColumnTally& tally, const std::string& name) {
    const bool isId = name == "id" || name.ends_with("_id");
    return wordsOf(tally).count + tally.leadingZeros.count > 0 ||
           (isId && tally.numbers != tally.of(Kind::Integer).count);
}

void findRowNames(TableScan& scan, std::vector<std::size_t>& hashes) {
    Dialect& dialect = scan.dialect;
    Column& first = scan.columns[0];
    const auto areDistinct = [&] {
        hashes.push_back(std::hash<std::string_view>()(""));
        std::sort(hashes.begin(), hashes.end());
        return std::ranges::adjacent_find(hashes) == hashes.end();
    };
    const std::string cause =
        "header in line " + formatCount(dialect.headerLine) + " is one cell shorter than the rows";
    const char* remedy = "each column, and put cells that hold the separator in quotes.";
    if (dialect.isHeaderShort && !areDistinct())
        scan.file.refuse("the {}. Name {}", cause, remedy);
    if (dialect.isHeaderShort && !first.isText)
        dialect.notes.push_back(
            formatText("The {}, so the first column names them. If not, name {}", cause, remedy));
    const bool isUnnamed =
        !dialect.names.empty() && (first.name.empty() || first.name == "Unnamed: 0");
    if (isUnnamed)
        first.name = std::ranges::count(dialect.names, "name") > 0 ? "row name" : "name";
    const auto named = std::ranges::find(scan.columns, scan.nameColumn, &Column::cell);
    const bool isIndex = (isUnnamed || dialect.hasIndex) && first.cell != scan.matrix;
    // An index that merely counts says less than names do, which follow their rows when sorted.
    const bool hasNames =
        (!isIndex || (dialect.hasCounter && dialect.shortNames == scan.nameColumn)) &&
        named != scan.columns.end() && named->isText && areDistinct();
    if (isIndex)
        first.role = hasNames ? Role::Annotation : Role::RowNames;
    if (hasNames)
        named->role = Role::RowNames;
}

/// As numbers, 007 and 07 would be one name, and a postcode would lose a digit. A few short
/// numbers with a leading zero are merely typed so.
void keepCodes(TableScan& scan, const Tally& whole) {
    auto features = std::ranges::count(scan.columns, Role::Feature, &Column::role);
    for (Column& column : scan.columns) {
        const ColumnTally& tally = whole.columns[column.cell];
        const std::int64_t zeros = tally.leadingZeros.count;
        if (column.role == Role::RowNames) {
            column.isText |= zeros + wordsOf(tally).count > 0 || !column.isInteger;
        } else if (column.role == Role::Feature && column.isInteger && zeros > 0) {
            const bool areMany = tally.leastDigits > 1 && zeros > 2 + tally.numbers / 50;
            const bool areLong = tally.leastDigits > (zeros > 1 ? 3 : 4);
            column.isText =
                (areMany || (areLong && (zeros > 1 || tally.numbers < 20))) && --features > 0;
            column.role = column.isText ? Role::Annotation : Role::Feature;
            scan.dialect.notes.push_back(formatText(
                "There is a leading zero in {} of {}, {}.", tally.leadingZeros.place(true),
                scan.dialect.title(column.cell),
                column.isText ? "so it is text and not clustered" : "still read as numbers"));
        }
    }
}

/// A column's own numbers decide its decimal mark, or else those of the others.
void chooseMarks(TableScan& scan, const Tally& whole) {
    bool hasPoints = false;
    bool hasCommas = false;
    for (const Column& column : scan.columns) {
        hasPoints |= !column.isText && whole.columns[column.cell].of(Kind::Point).count > 0;
        hasCommas |= !column.isText && whole.columns[column.cell].of(Kind::Comma).count > 0;
    }
    Dialect& dialect = scan.dialect;
    bool hasAssumed = false;
    for (Column& column : scan.columns) {
        const ColumnTally& tally = whole.columns[column.cell];
        const Occurrences& points = tally.of(Kind::Point);
        const Occurrences& commas = tally.of(Kind::Comma);
        const Occurrences& doubts = tally.of(Kind::Ambiguous);
        if (!column.isText && points.count > 0 && commas.count > 0) {
            scan.file.refuse(
                "{} has a decimal point in {} and a decimal comma in {}. Use one of the two.",
                dialect.title(column.cell), points.place(), commas.place());
        }
        column.mark =
            commas.count > 0 || (points.count == 0 && hasCommas) ? Mark::Comma : Mark::Point;
        if (column.isText || points.count + commas.count > 0 || hasPoints != hasCommas ||
            doubts.count == 0)
            continue;
        const bool isComma = doubts.text.find(',') != std::string::npos;
        column.mark = isComma ? Mark::Comma : Mark::Point;
        const std::string doubt =
            formatText("{} of {}, the {} may mark decimals or thousands", doubts.place(),
                       dialect.title(column.cell), isComma ? "comma" : "point");
        const char* remedy = "the file without thousands marks, or with 4 decimals.";
        // Whole numbers under 1,000 in the same column suggest that the point marks thousands.
        if (isComma ? dialect.separator != ';' : tally.largest > 0 && tally.largest < 1000)
            scan.file.refuse("in {}. Save {}", doubt, remedy);
        if ((dialect.separator == ';' || hasCommas) && (isComma || dialect.width > 1) &&
            !std::exchange(hasAssumed, true))
            dialect.notes.push_back(
                formatText("In {}. Decimals are assumed. To be sure, save {}", doubt, remedy));
    }
}

void noteOddities(TableScan& scan, const Tally& whole) {
    std::vector<std::string>& notes = scan.dialect.notes;
    Occurrences percentages;
    std::vector<std::string> gaps;
    std::vector<std::string> texts;
    for (const Column& column : scan.columns) {
        const ColumnTally& tally = whole.columns[column.cell];
        const Occurrences words = wordsOf(tally);
        percentages.merge(column.isText ? Occurrences() : tally.percentages);
        if (column.role != Role::RowNames && words.count > 0 &&
            (!column.isText || 4 * tally.numbers >= words.count)) {
            (column.isText ? texts : gaps)
                .push_back(formatText("{} of {} from {}", formatCount(words.count, "cell"),
                                      scan.dialect.title(column.cell), words.place()));
        }
    }
    const auto tell = [&](const Occurrences& seen, const std::string& what,
                          const char* remedy = "") {
        if (seen.count > 0)
            notes.push_back(what + ": " + seen.place(true) + '.' + remedy);
    };
    tell(whole.comments, "Comments and repeated headers among the rows are skipped");
    tell(whole.shortRows, "Rows with too few cells are filled up with missing values",
         " Check that no separator is lost and that the file is complete.");
    tell(whole.footer, "Summaries and remarks below the table are skipped");
    tell(whole.totals, "Rows that look like totals are read like the others",
         " Delete any that are.");
    tell(percentages, "Percentages are read as fractions of 1");
    if (const std::int64_t empty = whole.rows - whole.filledRows;
        empty > 0 && whole.footer.count == 0)
        notes.push_back(
            formatText("Skipped at the end of the table: {}.", formatCount(empty, "empty row")));
    if (!gaps.empty())
        notes.push_back("What is no number among numbers is a gap: " + formatList(gaps) + '.');
    if (!texts.empty())
        notes.push_back("Columns with many words among numbers are text: " + formatList(texts) +
                        '.');
}

/// A column of vectors is the matrix, and so is a spectrum, with names such as 400 or "400 nm".
/// Other columns of numbers then describe the rows.
void findMatrix(TableScan& scan) {
    Axis axis;
    std::vector<Column*> others;
    for (Column& column : scan.columns) {
        if (column.role != Role::Feature || column.cell == scan.matrix)
            continue;
        const std::string& name = column.name;
        const std::size_t end =
            readCell(name).isNumber() ? name.npos : name.find_first_not_of("0123456789.,+-");
        const CellValue place = readCell(std::string_view(name).substr(0, end));
        const std::string unit =
            name.substr(std::min(name.find_first_not_of(' ', end), name.size()));
        if (!scan.matrix && place.isNumber() && (axis.values.empty() || unit == axis.unit)) {
            axis.unit = unit;
            axis.values.push_back(name.find(',') == name.npos ? place.withPoint : place.withComma);
        } else {
            others.push_back(&column);
        }
    }
    axis.length = std::ssize(axis.values);
    if (axis.values.size() >= std::max(leastAxisLength, 2 * others.size()) &&
        isMonotonic(axis.values) && !(axis.unit.empty() && isCounting(axis.values)))
        scan.axis = std::move(axis);
    if (others.empty() || (!scan.axis && !scan.matrix))
        return;
    std::vector<std::string> names;
    for (Column* column : others) {
        column->role = Role::Annotation;
        names.push_back(scan.dialect.title(column->cell));
    }
    scan.dialect.notes.push_back(formatText("Numbers beside the {} are kept as annotations: {}.",
                                            scan.axis ? "spectrum" : "vectors", formatList(names)));
}

} // namespace

void chooseColumns(TableScan& scan, Tally& tally, const ReadOptions& reading) {
    for (std::size_t cell = 0; cell < scan.dialect.width; ++cell) {
        const ColumnTally& seen = tally.columns[cell];
        const std::string name = scan.dialect.names.empty() ? "" : scan.dialect.names[cell];
        const bool isNames =
            reading.turnsTable() && cell == 0; // No name of a column may become a gap.
        const bool isText =
            reading.isForAnnotations
                ? wouldChange(seen, name) && cell != scan.matrix
                : wordsOf(seen).count > 0 && (isNames || !isMeasured(seen)) && cell != scan.matrix;
        if (isText || seen.numbers > 0 || !name.empty()) {
            scan.columns.push_back({cell, name, isText ? Role::Annotation : Role::Feature, isText,
                                    seen.numbers == seen.of(Kind::Integer).count});
        }
    }
    if (scan.columns.size() > 1)
        findRowNames(scan, tally.nameHashes);
    keepCodes(scan, tally);
    findMatrix(scan);
    for (std::size_t texts = 0; Column& column : scan.columns) {
        const bool isFeature = column.role == Role::Feature;
        const std::size_t number = isFeature ? scan.features++ : texts++;
        if (column.name.empty())
            column.name = (isFeature ? "column " : "text ") + std::to_string(number);
    }
    if (scan.matrix)
        scan.features = scan.dialect.vectorLengths[*scan.matrix];
    if (!scan.pieces.back().isLast)
        return;
    if (scan.rows == 0 ||
        (scan.features == 0 && scan.dialect.vectorLengths.empty() && !reading.isForAnnotations))
        scan.file.refuseWithoutNumbers();
    chooseMarks(scan, tally);
    noteOddities(scan, tally);
}

} // namespace lloydscope::csv
