#include "core/io/pandas/Times.h"

#include <chrono>

namespace lloydscope::pandas {
namespace {

constexpr std::int64_t secondsPerDay = 86'400;
constexpr std::int64_t ordinalOf1970 = 719'163;

std::string padded(std::int64_t value, std::size_t digits) {
    std::string text = std::to_string(value);
    return value < 0 || text.size() >= digits ? text : text.insert(0, digits - text.size(), '0');
}

/// Rounds down, so that the rest is never negative.
std::pair<std::int64_t, std::int64_t> divide(std::int64_t value, std::int64_t by) {
    const std::int64_t rest = value % by;
    return rest < 0 ? std::pair(value / by - 1, rest + by) : std::pair(value / by, rest);
}

std::string dateText(std::int64_t days) {
    // The calendar repeats every 400 years, and that of the library ends in the year 32767.
    const auto [eras, rest] = divide(days, 146'097);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(rest))};
    return padded(int(date.year()) + 400 * eras, 4) + '-' + padded(unsigned(date.month()), 2) +
           '-' + padded(unsigned(date.day()), 2);
}

std::string fractionText(std::int64_t ticks, std::int64_t perSecond) {
    if (ticks == 0)
        return {};
    const std::string digits = std::to_string(perSecond + ticks);
    return '.' + digits.substr(1, digits.find_last_not_of('0'));
}

std::string instantText(std::int64_t count, std::int64_t perSecond) {
    const auto [seconds, ticks] = divide(count, perSecond);
    const auto [days, rest] = divide(seconds, secondsPerDay);
    return dateText(days) + 'T' + padded(rest / 3600, 2) + ':' + padded(rest / 60 % 60, 2) + ':' +
           padded(rest % 60, 2) + fractionText(ticks, perSecond);
}

std::string durationText(std::int64_t count, std::int64_t perSecond) {
    const auto [seconds, ticks] = divide(std::abs(count), perSecond);
    const auto [days, rest] = divide(seconds, secondsPerDay);
    return (count < 0 ? "-P" : "P") + std::to_string(days) + "DT" + std::to_string(rest / 3600) +
           'H' + std::to_string(rest / 60 % 60) + 'M' + std::to_string(rest % 60) +
           fractionText(ticks, perSecond) + 'S';
}

std::string periodText(std::int64_t count, std::string_view type) {
    if (std::abs(count) > std::int64_t(1) << 48)
        return std::to_string(count);
    if (type == "date")
        return dateText(count - ordinalOf1970);
    if (type == "period[YearEnd]")
        return padded(1970 + count, 4);
    if (type == "period[QuarterEnd]" || type == "period[MonthEnd]") {
        const bool isMonth = type == "period[MonthEnd]";
        const auto [years, part] = divide(count, isMonth ? 12 : 4);
        return padded(1970 + years, 4) + (isMonth ? "-" : "Q") + padded(part + 1, isMonth ? 2 : 1);
    }
    if (type == "period[Day]")
        return dateText(count);
    if (type == "period[Hour]" || type == "period[Minute]")
        return instantText(count * (type == "period[Hour]" ? 3600 : 60), 1);
    return type == "period[Second]" ? instantText(count, 1) : std::to_string(count);
}

} // namespace

bool isTime(std::string_view type) {
    return type.starts_with("datetime64") || type.starts_with("timedelta64") || type == "date" ||
           type.starts_with("period[");
}

std::string timeText(std::int64_t count, std::string_view type, bool hasZone) {
    if (count == Annotation::missing)
        return {};
    const auto has = [&](const char* unit) { return type.find(unit) != type.npos; };
    const std::int64_t perSecond = has("[s")    ? 1
                                   : has("[ms") ? 1000
                                   : has("[us") ? 1'000'000
                                                : 1'000'000'000;
    if (type.starts_with("timedelta64"))
        return durationText(count, perSecond);
    if (type.starts_with("datetime64"))
        return instantText(count, perSecond) + (hasZone ? "Z" : "");
    return periodText(count, type);
}

AnnotationReader timesOf(AnnotationReader counts, const std::string& type, bool hasZone) {
    return [counts = std::move(counts), type, hasZone](std::int64_t first, std::int64_t count) {
        Annotation stored = counts(first, count);
        if (stored.type != Annotation::Type::Integer)
            return stored;
        std::vector<std::string> texts;
        texts.reserve(stored.codes.size());
        for (const std::int64_t value : stored.codes)
            texts.push_back(timeText(value, type, hasZone));
        return Annotation::fromTexts(texts);
    };
}

} // namespace lloydscope::pandas
