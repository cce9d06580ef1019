#include "core/io/pandas/Times.h"

#include <algorithm>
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
    for (const auto& [name, perSecond] : {std::pair{"period[ms]", 1000},
                                          {"period[us]", 1'000'000},
                                          {"period[ns]", 1'000'000'000}}) {
        if (type == name)
            return instantText(count, perSecond);
    }
    if (std::abs(count) > std::int64_t(1) << 48)
        return std::to_string(count);
    if (type == "date")
        return dateText(count - ordinalOf1970);
    // An index has the name of its offset, and a column its alias, such as "2M" or "Q-DEC".
    std::string_view unit = type.substr(type.find('[') + 1);
    unit.remove_prefix(std::min(unit.size(), unit.find_first_not_of("0123456789")));
    const std::string_view anchor = unit.substr(std::min(unit.size(), unit.find('-')), 4);
    unit = unit.substr(0, unit.find_first_of("-]"));
    const auto is = [&](std::string_view name, std::string_view alias) {
        return unit == name || unit == alias;
    };
    if (is("YearEnd", "Y"))
        return padded(1970 + count, 4);
    if (const bool isMonth = is("MonthEnd", "M"); isMonth || is("QuarterEnd", "Q")) {
        const auto [years, part] = divide(count, isMonth ? 12 : 4);
        return padded(1970 + years, 4) + (isMonth ? "-" : "Q") + padded(part + 1, isMonth ? 2 : 1);
    }
    constexpr std::string_view weekdays = "-SUN-MON-TUE-WED-THU-FRI-SAT";
    if (unit == "W" && anchor.size() == 4 && weekdays.find(anchor) != weekdays.npos) {
        const std::int64_t last = 7 * count - 4 + std::int64_t(weekdays.find(anchor) / 4);
        return dateText(last - 6) + '/' + dateText(last);
    }
    if (is("BusinessDay", "B")) {
        const auto [weeks, day] = divide(count + 3, 5); // 1970 began on a Thursday.
        return dateText(7 * weeks + day - 3);
    }
    if (is("Day", "D"))
        return dateText(count);
    if (const bool isHour = is("Hour", "h"); isHour || is("Minute", "min"))
        return instantText(count * (isHour ? 3600 : 60), 1);
    return is("Second", "s") ? instantText(count, 1) : std::to_string(count);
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
