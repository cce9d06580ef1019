#include "core/prepare/RowFilter.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/Quality.h"
#include "core/matrix/RowBatch.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Spelling.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {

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

namespace {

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

} // namespace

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

namespace {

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

} // namespace

void checkWhere(std::string_view where, const SourceInfo* source) {
    for (const Condition& condition : parseWhere(where)) {
        if (source != nullptr)
            resolve(condition, *source);
    }
}

RowFilter::RowFilter(std::string_view where, const SourceInfo& source, const RowChoice& within) {
    for (const Condition& condition : parseWhere(where))
        m_tests.push_back(resolve(condition, source));
    if (!within)
        return;
    if (within.rows->back() >= source.rows) {
        throw Error(formatText("{} has no row {}, which is in {}. Its rows are 0 to {}.",
                               source.title(), within.rows->back(), within.title, source.rows - 1));
    }
    m_isWithin.resize(source.rows);
    for (const std::int64_t row : *within.rows)
        m_isWithin[row] = true;
}

RowFilter::~RowFilter() = default;

std::vector<std::string> RowFilter::read(RowSource& source, Communicator& ranks, Monitor& monitor) {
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
        if (ranks.sumOf(int(isKnown)) == 0 && test.isText && !test.ifContained && !texts.empty()) {
            notes.push_back(formatText("No row has '{}' as its '{}'. {}", test.value,
                                       test.name.text, offerNames(test.value, texts)));
        }
    }
    return notes;
}

bool RowFilter::keeps(std::int64_t row, double total) const {
    if (!m_isWithin.empty() && !m_isWithin[row])
        return false;
    bool holds = true;
    for (const RowTest& test : m_tests) {
        if (test.beginsAlternative && holds)
            return true;
        holds =
            (holds || test.beginsAlternative) &&
            (test.of == RowTest::Of::Total ? test.holds(total, test.number) : test.results[row]);
    }
    return holds;
}

} // namespace lloydscope::prepare
