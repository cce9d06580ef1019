#include "core/prepare/RowFilter.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/ReadSlices.h"

#include <algorithm>

namespace lloydscope::prepare {
namespace {

constexpr std::string_view signs = "<>=!";

std::size_t valueLength(std::string_view rest) {
    const std::string lower = lowerCase(rest) + ' ';
    return std::min({lower.find(" and "), lower.find(" or "), lower.find_first_of(signs)});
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

} // namespace

std::vector<Condition> parseWhere(std::string_view where) {
    const auto misspelt = [&](std::string_view cause) {
        return Error(formatText("The condition '{}' {}. Write a name, one of < <= > >= == != and "
                                "a value, and join several with 'and' or 'or' "
                                "(--where 'lpx<0.03 and total>=500').",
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
        condition.name =
            takeWord(rest, [](std::string_view bare) { return bare.find_first_of(signs); });
        if (condition.name.text.empty() && !condition.name.isQuoted)
            throw misspelt("lacks a name");

        const std::string_view sign = rest.substr(0, rest.find_first_not_of(signs));
        rest.remove_prefix(sign.size());
        condition.ifLess = sign == "<" || sign == "<=" || sign == "!=";
        condition.ifEqual = sign == "<=" || sign == ">=" || sign == "==" || sign == "=";
        condition.ifGreater = sign == ">" || sign == ">=" || sign == "!=";
        if (!condition.ifLess && !condition.ifEqual && !condition.ifGreater)
            throw misspelt("lacks a comparison");

        const Word value = takeWord(rest, valueLength);
        if (value.text.empty() && !value.isQuoted)
            throw misspelt("lacks a value");
        condition.value = value.text;
        conditions.push_back(std::move(condition));
    }
    return conditions;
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

RowFilter::Test RowFilter::resolve(const Condition& condition, const SourceInfo& source) {
    Test test{condition};
    const std::string& name = condition.name.text;
    const auto annotation = std::ranges::find(source.annotations, name, &AnnotationInfo::name);
    const std::vector<std::int32_t> columns = findColumns(name, condition.name.isQuoted, source);
    if (annotation != source.annotations.end() &&
        std::ranges::count(source.columnNames, name) == 0) {
        test.of = Test::Of::Annotation;
        test.index = int(annotation - source.annotations.begin());
    } else if (columns.size() == 1) {
        test.of = Test::Of::Column;
        test.index = columns[0];
    } else if (!columns.empty()) {
        throw Error(
            formatText("{} has {} columns named '{}'. Choose one by its number, such as #{}.",
                       source.title(), columns.size(), name, columns[0]));
    } else if (name != "total") {
        std::vector<std::string> names{"total"};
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
    test.isText = test.of == Test::Of::Annotation && annotation->isText;
    if (test.isText && condition.ifLess != condition.ifGreater) {
        throw Error(formatText("'{}' in {} is text, which has no order. Compare it with == or !=.",
                               name, source.title()));
    }
    if (!test.isText && !number) {
        throw Error(formatText("'{}' in {} is a number, and '{}' is none. Compare it with a "
                               "number, such as 0.5 or 1e3.",
                               name, source.title(), condition.value));
    }
    return test;
}

bool RowFilter::Test::holdsForText(const std::string& text) const {
    // Keys of more than 64 bits are told apart by their digits, which a number would round.
    if (isText || (ifLess == ifGreater && std::abs(number) >= 0x1p64))
        return isSameText(text, value) ? ifEqual : ifLess;
    return holds(numberOf(text).value_or(std::nan("")), number);
}

void RowFilter::Test::addResults(const Annotation& values) {
    // 0.1 means the float32 that is shown as 0.1.
    const bool isRounded = values.type == Annotation::Type::Float32 && std::isfinite(float(number));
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

std::vector<std::string> RowFilter::read(RowSource& source, Team& team, Monitor& monitor) {
    const SourceInfo& info = source.info();
    std::vector<std::string> notes;
    for (Test& test : m_tests) {
        if (test.of == Test::Of::Total)
            continue;
        const bool isColumn = test.of == Test::Of::Column;
        const std::int64_t block = isColumn ? rowsPerRead(source, info.rows) : 1 << 17;
        bool isKnown = false;
        std::vector<std::string> texts;
        const RowRange own = team.ownShare(info.rows);
        test.results.resize(own.first);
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
        if (team.sumOf(int(isKnown)) == 0 && test.isText && !texts.empty()) {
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
    for (const Test& test : m_tests) {
        if (test.beginsAlternative && holds)
            return true;
        holds = (holds || test.beginsAlternative) &&
                (test.of == Test::Of::Total ? test.holds(total, test.number) : test.results[row]);
    }
    return holds;
}

} // namespace lloydscope::prepare
