#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/ColumnMoments.h"
#include "core/matrix/Quality.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Spelling.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {
namespace {

/// One comparison of a recipe's `where`.
struct Condition {
    /// Whether `or` stands before it. `and` binds more tightly.
    bool beginsAlternative = false;
    Word name;
    bool ifLess = false;
    bool ifEqual = false;
    bool ifGreater = false;
    bool ifContained = false;
    std::string value;
};

constexpr std::string_view signs = "<>=!";

std::size_t valueLength(std::string_view rest) {
    const std::string lower = lowerCase(rest) + ' ';
    return std::min({lower.find(" and "), lower.find(" or "), lower.find_first_of(signs)});
}

constexpr std::string_view contains = "contains ";

/// A name may have the word `contains` in it, if a sign follows before the condition ends.
std::size_t nameLength(std::string_view rest) {
    const std::size_t sign = rest.find_first_of(signs);
    const std::size_t word = lowerCase(rest).find(' ' + std::string(contains));
    if (word >= sign)
        return sign;
    const std::string_view value = trimmed(rest.substr(word + contains.size()));
    const bool endsInSign = sign != rest.npos && value.find_first_of("\"'`") != 0 &&
                            valueLength(value) == value.find_first_of(signs);
    return endsInSign ? sign : word;
}

/// Each program has its own spelling of true and false.
bool isSameText(const std::string& text, const std::string& value) {
    if (text == value || text.size() != value.size() || text.size() > 5)
        return text == value;
    const std::string lower = lowerCase(text);
    return (lower == "true" || lower == "false") && lower == lowerCase(value);
}

std::optional<long double> numberOf(const std::string& text) {
    if (const std::string lower = lowerCase(text); lower == "true" || lower == "false")
        return lower == "true" ? 1 : 0;
    if (const auto whole = parseNumber<std::int64_t>(text))
        return *whole;
    if (const auto whole = parseNumber<std::uint64_t>(text))
        return *whole;
    return parseNumber<double>(text);
}

std::vector<Condition> parseWhere(std::string_view where) {
    const auto misspelt = [&](std::string_view cause) {
        return Error(formatText(
            "The condition '{}' {}. Write a name, one of < <= > >= == != or 'contains', and a "
            "value, and join several with 'and' or 'or' ⟦option where lpx<0.03 and total>=500⟧.",
            where, cause));
    };
    std::vector<Condition> conditions;
    for (std::string_view rest = trimmed(where); !rest.empty();) {
        Condition condition;
        if (!conditions.empty()) {
            const Word joint = takeWord(rest, [](std::string_view bare) { return bare.find(' '); });
            condition.beginsAlternative = lowerCase(joint.text) == "or";
            if (!condition.beginsAlternative && lowerCase(joint.text) != "and")
                throw misspelt("goes on after a value");
        }
        condition.name = takeWord(rest, nameLength);
        if (condition.name.text.empty() && !condition.name.isQuoted)
            throw misspelt("lacks a name");

        const std::string_view sign = rest.substr(0, rest.find_first_not_of(signs));
        condition.ifContained = lowerCase(rest).starts_with(contains);
        rest.remove_prefix(condition.ifContained ? contains.size() : sign.size());
        condition.ifLess = sign == "<" || sign == "<=" || sign == "!=";
        condition.ifEqual = sign == "<=" || sign == ">=" || sign == "==" || sign == "=";
        condition.ifGreater = sign == ">" || sign == ">=" || sign == "!=";
        if (!condition.ifLess && !condition.ifEqual && !condition.ifGreater &&
            !condition.ifContained)
            throw misspelt("lacks a comparison");

        const Word value = takeWord(rest, valueLength);
        if (value.text.empty() && !value.isQuoted)
            throw misspelt("lacks a value");
        condition.value = value.text;
        conditions.push_back(std::move(condition));
    }
    return conditions;
}

/// A condition, resolved against a source.
struct RowTest : Condition {
    enum class Of { Column, Annotation, Quality, Total };
    Of of = Of::Total;
    int index = 0;
    bool isText = false;
    /// Holds any double and any 64-bit integer.
    long double number = 0;
    std::vector<bool> results = {}; ///< Per row, but for the total.

    bool holds(long double left, long double right) const {
        return left < right ? ifLess : left > right ? ifGreater : left == right && ifEqual;
    }

    /// For a text, or for the digits of a number: integers beyond int64 come as those.
    bool holdsForText(const std::string& text) const {
        if (ifContained)
            return text.find(value) != text.npos;
        // Keys of more than 64 bits are told apart by their digits, which a number would round.
        if (isText || (ifLess == ifGreater && std::abs(number) >= 0x1p64))
            return isSameText(text, value) ? ifEqual : ifLess;
        return holds(numberOf(text).value_or(std::nan("")), number);
    }

    void addResults(const Annotation& values) {
        // 0.1 means the float32 that is shown as 0.1.
        const bool isRounded =
            values.type == Annotation::Type::Float32 && std::isfinite(float(number));
        const long double limit = isRounded ? float(number) : number;
        for (std::int64_t row = 0; row < values.size(); ++row) {
            if (values.isMissing(row))
                results.push_back(false);
            else if (values.type == Annotation::Type::Text)
                results.push_back(holdsForText(values.categories[values.codes[row]]));
            else if (values.isFloat())
                results.push_back(holds(values.numbers[row], limit));
            else
                results.push_back(holds(values.codes[row], limit));
        }
    }
};

RowTest resolve(const Condition& condition, const SourceInfo& source) {
    RowTest test{condition};
    const std::string& name = condition.name.text;
    const auto annotation = std::ranges::find(source.annotations, name, &AnnotationInfo::name);
    const std::vector<std::int32_t> columns = findColumns(name, condition.name.isQuoted, source);
    if (annotation != source.annotations.end() &&
        std::ranges::count(source.columnNames, name) == 0) {
        test.of = RowTest::Of::Annotation;
        test.index = int(annotation - source.annotations.begin());
    } else if (columns.size() == 1) {
        test.of = RowTest::Of::Column;
        test.index = columns[0];
    } else if (!columns.empty()) {
        throw Error(
            formatText("{} has {} columns named '{}'. Choose one by its number, such as #{}.",
                       source.title(), columns.size(), name, columns[0]));
    } else if (name == "detected" || name == "mito") {
        if (name == "mito" && !QualityMeter(source).hasMito()) {
            throw Error(source.title() + " has no mitochondrial genes, whose names begin with MT-. "
                                         "Choose its rows by another figure ⟦option where⟧.");
        }
        test.of = RowTest::Of::Quality;
        test.index = int(name == "mito" ? QualityFigure::Mito : QualityFigure::Detected);
    } else if (name != "total") {
        std::vector<std::string> names{"total"};
        if (isOfCells(source))
            names.assign(qualityNames.begin(), qualityNames.end());
        for (const AnnotationInfo& each : source.annotations)
            names.push_back(each.name);
        names.insert(names.end(), source.columnNames.begin(), source.columnNames.end());
        if (source.columnNames.empty())
            names.push_back(formatText("the column numbers 0 to {}", source.columns - 1));
        throw Error(formatText("{} has no column or annotation '{}' to choose rows by. {}",
                               source.title(), name, offerNames(name, names)));
    }

    const std::optional<long double> number = numberOf(condition.value);
    test.number = number.value_or(std::nan(""));
    test.isText = test.of == RowTest::Of::Annotation && annotation->isText;
    if (test.isText && condition.ifLess != condition.ifGreater) {
        throw Error(formatText(
            "'{}' in {} is text, which has no order. Compare it with ==, != or 'contains'.", name,
            source.title()));
    }
    if (!test.isText && condition.ifContained) {
        throw Error(formatText("'{}' in {} is a number, and only text contains anything. Compare "
                               "it with one of < <= > >= == !=.",
                               name, source.title()));
    }
    if (!test.isText && !number) {
        throw Error(formatText("'{}' in {} is a number, and '{}' is none. Compare it with a "
                               "number, such as 0.5 or 1e3.",
                               name, source.title(), condition.value));
    }
    return test;
}

/// A recipe's `where` and `within`, for one source. A missing value meets no condition.
class RowFilter {
public:
    RowFilter(std::string_view where, const SourceInfo& source, const RowChoice& within) {
        for (const Condition& condition : parseWhere(where))
            m_tests.push_back(resolve(condition, source));
        if (!within)
            return;
        if (within.rows->back() >= source.rows) {
            throw Error(formatText("{} has no row {}, which is in {}. Its rows are 0 to {}.",
                                   source.title(), within.rows->back(), within.title,
                                   source.rows - 1));
        }
        m_isWithin.resize(source.rows);
        for (const std::int64_t row : *within.rows)
            m_isWithin[row] = true;
    }

    /// Reads this rank's share of the columns and annotations that are compared. Returns a sentence
    /// for each text that no row has.
    std::vector<std::string> read(RowSource& source, Communicator& ranks, Monitor& monitor) {
        const SourceInfo& info = source.info();
        const RowRange own = ranks.ownShare(info.rows);
        std::vector<std::string> notes;
        std::optional<MeasuredQuality> quality;
        for (RowTest& test : m_tests) {
            if (test.of == RowTest::Of::Total)
                continue;
            test.results.resize(own.first);
            if (test.of == RowTest::Of::Quality) {
                if (!quality)
                    quality.emplace(source, own, monitor);
                test.addResults(quality->figure(QualityFigure(test.index)));
                continue;
            }
            const bool isColumn = test.of == RowTest::Of::Column;
            const std::int64_t block = isColumn ? rowsPerRead(source, info.rows) : 1 << 17;
            bool isKnown = false;
            std::vector<std::string> texts;
            for (std::int64_t first = own.first; first < own.end; first += block) {
                monitor.report(Phase::Reading, double(first - own.first) / double(own.size()));
                const std::int64_t count = std::min(block, own.end - first);
                Annotation values = isColumn ? source.readColumn(test.index, first, count)
                                             : source.readAnnotation(test.index, first, count);
                test.addResults(values);
                isKnown |= std::ranges::any_of(values.categories, [&](const std::string& text) {
                    return isSameText(text, test.value);
                });
                if (texts.empty())
                    texts = std::move(values.categories);
            }
            if (ranks.sumOf(int(isKnown)) == 0 && test.isText && !test.ifContained &&
                !texts.empty()) {
                notes.push_back(formatText("No row has '{}' as its '{}'. {}", test.value,
                                           test.name.text, offerNames(test.value, texts)));
            }
        }
        return notes;
    }

    /// For a row that read() has seen, from any thread.
    bool keeps(std::int64_t row, double total) const {
        if (!m_isWithin.empty() && !m_isWithin[row])
            return false;
        bool holds = true;
        for (const RowTest& test : m_tests) {
            if (test.beginsAlternative && holds)
                return true;
            holds = (holds || test.beginsAlternative) &&
                    (test.of == RowTest::Of::Total ? test.holds(total, test.number)
                                                   : test.results[row]);
        }
        return holds;
    }

private:
    std::vector<RowTest> m_tests;
    /// Per row; empty if all are.
    std::vector<bool> m_isWithin;
};

constexpr std::int32_t filtered = -1;
constexpr std::string_view fillRemedy =
    "Fill the gaps with their column's mean ⟦option missing mean⟧";

/// A sentence to follow one about gaps, where some of them may be fill values.
const char* fillHint(const DatasetInfo& info) {
    return info.source.hasFill && !info.source.keepsFill
               ? " The dataset's fill value and parts never written are gaps too; to take them as "
                 "values, keep the fill ⟦option missing keep-fill⟧."
               : "";
}

struct Gaps {
    /// Per source row: how many gaps it has, or `filtered`; and its total.
    Buffer<std::int32_t> rowGaps;
    std::vector<double> totals;
    /// Per chosen column, in the rows that are not filtered.
    std::vector<std::int64_t> columnGaps;
    /// Empty unless gaps are to be filled.
    std::vector<double> means;
};

/// Only a process on its own can find means or totals.
Gaps findGaps(RowSource& source, std::span<const std::int32_t> columns, const RowFilter& filter,
              bool needsMeans, bool needsTotals, DeviceSource* device, Communicator& ranks,
              Monitor& monitor) {
    const SourceInfo& info = source.info();
    requireMemory((needsTotals ? 20.0 : 8.0) * double(info.rows) + 100.0 * info.columns,
                  "Reading " + info.title());
    Gaps found;
    const RowRange own = ranks.ownShare(info.rows);
    found.rowGaps.resize(own.size());
    found.totals.resize(needsTotals ? own.size() : 0);
    found.columnGaps.resize(columns.size());
    const DeviceStep pick = [&](DeviceBatch& batch) { batch.pick(columns); };
    if (device != nullptr && !needsMeans &&
        device->addUpRows({.rows = own, .steps = {pick}}, found.totals, monitor)) {
        for (std::int64_t row = 0; row < own.size(); ++row)
            found.rowGaps[row] = filter.keeps(row, found.totals[row]) ? 0 : filtered;
        return found;
    }
    ColumnMoments moments(std::vector<double>(needsMeans ? columns.size() : 0));

    BatchPass pass{.rows = own, .columns = columns};
    pass.work = [&](RowBatch& batch) {
        const bool isClean = kernels().areFinite(batch.values.data(), std::ssize(batch.values));
        const auto isGap = [](double value) { return !std::isfinite(value); };
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int64_t at = batch.first + row;
            const double total = batch.total(row);
            if (needsTotals)
                found.totals[at] = total;
            found.rowGaps[at] =
                isClean ? 0 : std::int32_t(std::ranges::count_if(batch.row(row), isGap));
            if (!filter.keeps(own.first + at, total))
                found.rowGaps[at] = filtered;
        }
    };
    pass.collect = [&](RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int32_t gaps = found.rowGaps[batch.first + row];
            if (needsMeans && gaps != filtered)
                moments.add(batch, row);
            if (gaps > 0)
                batch.forEach(row, [&](int column, double value) {
                    found.columnGaps[column] += int(!std::isfinite(value));
                });
        }
    };
    readBatches(source, pass, monitor);
    found.rowGaps = ranks.join(std::move(found.rowGaps));
    ranks.addUp(found.columnGaps);
    for (int column = 0; needsMeans && column < std::ssize(columns); ++column)
        found.means.push_back(moments.mean(column));
    return found;
}

/// Drops the columns in which all `rows` are gaps, and returns their number.
int dropEmptyColumns(DatasetInfo& info, Gaps& found, std::int64_t rows) {
    std::vector<std::int32_t>& columns = info.preparation.columns;
    std::vector<std::string> names;
    std::size_t kept = 0;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (found.columnGaps[index] == rows) {
            names.push_back(info.source.columnName(columns[index]));
            continue;
        }
        if (!found.means.empty())
            info.preparation.fill.push_back(found.means[index]);
        found.columnGaps[kept] = found.columnGaps[index];
        columns[kept++] = columns[index];
    }
    columns.resize(kept);
    found.columnGaps.resize(kept);
    const char* among = info.rowsFiltered > 0 ? " in the rows chosen" : "";
    if (columns.empty()) {
        throw Error(formatText("{} holds no value{}, only NaN, Inf or its fill value. Choose other "
                               "columns or another dataset.{}",
                               info.source.title(), among, fillHint(info)));
    }
    if (!names.empty()) {
        const bool isOne = names.size() == 1;
        info.warnings.push_back(formatText("{} {} no value{} and {} left out: {}.{}",
                                           formatCount(std::ssize(names), "column"),
                                           isOne ? "has" : "have", among, isOne ? "is" : "are",
                                           formatList(names), fillHint(info)));
    }
    return int(names.size());
}

/// Those with the most gaps come first.
std::string columnsWithGaps(const DatasetInfo& info, const Gaps& found) {
    std::vector<std::pair<std::int64_t, std::int32_t>> ranked;
    for (std::size_t index = 0; index < found.columnGaps.size(); ++index) {
        if (found.columnGaps[index] > 0)
            ranked.emplace_back(-found.columnGaps[index], info.preparation.columns[index]);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> names(ranked.size());
    std::ranges::transform(ranked, names.begin(),
                           [&](const auto& entry) { return info.source.columnName(entry.second); });
    return formatList(names);
}

} // namespace

void checkWhere(std::string_view where, const SourceInfo* source) {
    for (const Condition& condition : parseWhere(where)) {
        if (source != nullptr)
            resolve(condition, *source);
    }
}

RowTotals chooseRows(RowSource& source, DatasetInfo& info, const LoadMode& mode, Monitor& monitor) {
    const Recipe& recipe = info.recipe;
    const bool fits = mode.fits;
    const bool needsMeans = fits && recipe.missing == "mean";
    Communicator alone;
    Communicator& ranks = needsMeans ? alone : mode.ranks;
    const std::string title = info.source.title();
    RowFilter filter(recipe.where, info.source, recipe.within);
    const double filterShare = recipe.where.empty() ? 0 : 0.3;
    Monitor filtering(monitor, 0, filterShare);
    Monitor looking(monitor, filterShare, 1 - filterShare);
    const std::vector<std::string> notes = filter.read(source, ranks, filtering);
    info.warnings.insert(info.warnings.end(), notes.begin(), notes.end());
    Gaps found = findGaps(source, info.preparation.columns, filter, needsMeans, mode.holds,
                          mode.device, ranks, looking);

    info.rowsFiltered = std::ranges::count(found.rowGaps, filtered);
    if (info.rowsFiltered == info.source.rows) {
        throw Error(formatText("No row of {} meets the condition {}. {}",
                               recipe.within ? recipe.within.title : title, recipe.where,
                               notes.empty() ? "Change it ⟦option where⟧." : notes.front()));
    }
    const int emptyColumns =
        fits ? dropEmptyColumns(info, found, info.source.rows - info.rowsFiltered) : 0;

    const char* again =
        fits ? "" : " The saved run decides that, so cluster its data again in that way.";
    const bool fills = !info.preparation.fill.empty();
    std::int64_t kept = 0;
    std::int64_t filled = 0;
    for (std::int64_t row = 0; row < info.source.rows; ++row) {
        const std::int32_t gaps = found.rowGaps[row];
        if (gaps > emptyColumns && recipe.missing == "error") {
            throw Error(formatText(
                "{} holds NaN, Inf or a fill value, first in row {}. The gaps are in {}. {}, or "
                "leave their rows out ⟦option missing drop⟧.{}{}",
                title, row, columnsWithGaps(info, found), fillRemedy, fillHint(info), again));
        }
        if (gaps == filtered || (gaps > emptyColumns && !fills)) {
            info.rowsLeftOut.push_back(row);
        } else {
            if (mode.holds)
                found.totals[kept] = found.totals[row];
            ++kept;
            filled += gaps - emptyColumns;
        }
    }
    if (kept == 0) {
        throw Error(formatText(
            "Every row of {}{} holds NaN, Inf or a fill value, so none can be clustered. {}, or "
            "leave out the columns that have them ⟦option columns⟧: {}.{}{}",
            recipe.within ? recipe.within.title : title,
            recipe.where.empty() || info.rowsFiltered == 0 ? "" : " that meets the condition",
            fillRemedy, columnsWithGaps(info, found), fillHint(info), again));
    }
    warnOfGaps(info);
    if (filled > 0) {
        info.warnings.push_back(formatText("{} {} filled with the column's mean.{}",
                                           formatCount(filled, "gap"), filled == 1 ? "is" : "are",
                                           fillHint(info)));
    }
    found.totals.resize(mode.holds ? kept : 0);
    return {std::move(found.totals), filled > 0};
}

void warnOfGaps(DatasetInfo& info) {
    const std::int64_t count = std::ssize(info.rowsLeftOut) - info.rowsFiltered;
    if (count == 0)
        return;
    const SourceInfo& source = info.source;
    if (source.hasFill && !source.keepsFill && source.columnName(source.columns - 1) == "alpha") {
        info.warnings.push_back(formatText(
            "{} of {} {} wholly transparent and left out, with the label -1. To cluster all, keep "
            "the fill ⟦option missing keep-fill⟧.",
            formatCount(count), formatCount(source.rows, "pixel"), count == 1 ? "is" : "are"));
        return;
    }
    info.warnings.push_back(formatText("{} of {} {} NaN or Inf and {} left out, with the label -1.",
                                       formatCount(count), formatCount(info.source.rows, "row"),
                                       count == 1 ? "holds" : "hold", count == 1 ? "is" : "are"));
    if (count > info.rows())
        info.warnings.back() += " To keep them, cluster with each gap filled with its column's "
                                "mean ⟦option missing mean⟧.";
    info.warnings.back() += fillHint(info);
}

void leaveOutZeroRows(DatasetInfo& info, std::span<const std::int64_t> zeroRows) {
    if (zeroRows.empty())
        return;
    if (std::ssize(zeroRows) == info.rows()) {
        throw Error("Every row of " + info.source.title() +
                    " is all zeros once prepared, and so has no direction. Use the Euclidean "
                    "metric ⟦option metric euclidean⟧.");
    }
    std::vector<std::int64_t>& leftOut = info.rowsLeftOut;
    const auto added = leftOut.insert(leftOut.end(), zeroRows.begin(), zeroRows.end());
    std::inplace_merge(leftOut.begin(), added, leftOut.end());
    info.warnings.push_back(
        formatText("Left out, with the label -1: {} of zeros, which the cosine cannot compare.",
                   formatCount(std::ssize(zeroRows), "row")));
}

} // namespace lloydscope::prepare
