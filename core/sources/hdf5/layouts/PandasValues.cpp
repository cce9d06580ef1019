#include "core/sources/hdf5/layouts/PandasValues.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/text/Encoding.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>

namespace lloydscope::hdf5::pandas {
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

using Kind = Value::Kind;

std::string floatText(double number) {
    return std::isnan(number) ? std::string() : formatNumber(number);
}

/// Protocols before 3 spell bytes as a call that encodes text to Latin-1.
std::string bytesOf(const Value& value) {
    if (value.kind != Kind::Object)
        return value.text;
    std::string bytes;
    for (const char unit : value.at(0).at(0).text) {
        if ((unit & 0xC0) == 0x80 && !bytes.empty())
            bytes.back() = char(bytes.back() << 6 | (unit & 0x3F));
        else
            bytes += unit;
    }
    return bytes;
}

std::string scalarText(const std::string& type, const std::string& bytes) {
    if (type.starts_with('U'))
        return decodeText(bytes, "UTF-32LE").value_or("");
    if (type.starts_with('S') || bytes.empty() || bytes.size() > 8)
        return bytes;
    std::uint64_t bits = 0;
    for (std::size_t index = bytes.size(); index-- > 0;)
        bits = bits << 8 | static_cast<unsigned char>(bytes[index]);
    if (type == "f8")
        return floatText(std::bit_cast<double>(bits));
    if (type == "f4")
        return floatText(std::bit_cast<float>(std::uint32_t(bits)));
    if (type == "b1")
        return bits != 0 ? "True" : "False";
    const std::size_t spare = 64 - 8 * bytes.size();
    if (type.starts_with('i'))
        return std::to_string(std::int64_t(bits << spare) >> spare);
    return type.starts_with('u') ? std::to_string(bits) : "<numpy." + type + '>';
}

/// A date is 4 bytes, the year first; a time of day adds 6.
std::string pickledDateText(const std::string& bytes) {
    const auto at = [&](int index) { return int(static_cast<unsigned char>(bytes[index])); };
    const std::chrono::sys_days day =
        std::chrono::year(at(0) * 256 + at(1)) / (at(2) & 127) / at(3);
    const std::int64_t days = day.time_since_epoch().count();
    if (bytes.size() == 4)
        return timeText(days, "period[Day]", false);
    const std::int64_t seconds = ((days * 24 + at(4)) * 60 + at(5)) * 60 + at(6);
    return timeText(seconds * 1'000'000 + (at(7) << 16 | at(8) << 8 | at(9)), "datetime64[us]",
                    false);
}

std::string objectText(const Value& object) {
    const std::string& name = object.text;
    const Value& arguments = object.at(0);
    if (name.ends_with(".NA") || name.ends_with("_nat_unpickle"))
        return {};
    if (name.ends_with("multiarray.scalar"))
        return scalarText(arguments.at(0).at(0).at(0).text, bytesOf(arguments.at(1)));
    if (name == "decimal.Decimal")
        return arguments.at(0).text;
    if (name == "datetime.date" || name == "datetime.datetime") {
        if (const std::string bytes = bytesOf(arguments.at(0));
            bytes.size() == 4 || bytes.size() == 10)
            return pickledDateText(bytes);
    }
    if (name.ends_with("_unpickle_timestamp") || name.ends_with(".Timestamp")) {
        const std::int64_t unit = arguments.at(3).integer; // NumPy's numbering.
        const char* type = unit == 7   ? "datetime64[s]"
                           : unit == 8 ? "datetime64[ms]"
                           : unit == 9 ? "datetime64[us]"
                                       : "datetime64";
        return timeText(arguments.at(0).integer, type, arguments.at(2).kind != Kind::None);
    }
    return '<' + name + '>';
}

std::string plainText(const Value& value) {
    switch (value.kind) {
    case Kind::None:
        return {};
    case Kind::Bool:
        return value.integer != 0 ? "True" : "False";
    case Kind::Integer:
        return std::to_string(value.integer);
    case Kind::Float:
        return floatText(value.number);
    case Kind::Text:
        return value.text;
    case Kind::Object:
        return objectText(value);
    default:
        return value.kind == Kind::List ? "<list>" : "<dict>";
    }
}

template <typename T>
std::optional<T> spelledNumber(const std::string& text) {
    T value{};
    const char* const end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data(), end, value);
    return fault == std::errc() && stop == end ? std::optional(value) : std::nullopt;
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

Pickle attributeOf(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        return Pickle(Value());
    const auto [attribute, type, kind, count] = Attribute(object, name);
    if (count != 1)
        return Pickle(Value());
    if (kind == H5T_INTEGER)
        return Pickle(Value{Kind::Integer, readNumber<std::int64_t>(object, name)});
    if (kind == H5T_BITFIELD && H5Tget_size(type) == 1) {
        std::uint8_t truth = 0;
        check(H5Aread(attribute, type, &truth));
        return Pickle(Value{Kind::Bool, truth});
    }
    if (kind == H5T_FLOAT)
        return Pickle(Value{.kind = Kind::Float, .number = readNumber<double>(object, name)});
    if (kind != H5T_STRING)
        return Pickle(Value());

    std::string bytes(H5Tget_size(type), '\0'); // A pickle may hold zeros.
    if (H5Tis_variable_str(type) > 0)
        bytes = readText(object, name);
    else
        check(H5Aread(attribute, type, bytes.data()));
    bytes.erase(bytes.find_last_not_of('\0') + 1);
    const Value text{.kind = Kind::Text, .text = bytes};
    try {
        return bytes.ends_with('.') ? Pickle(bytes) : Pickle(text);
    } catch (const Failure&) {
        return Pickle(text);
    }
}

std::string labelOf(const Value& value) {
    if (value.kind != Kind::List)
        return plainText(value);
    std::string label;
    for (const Value* item : value.items) {
        appendLevel(label, plainText(*item));
        if (label.size() > 4096)
            return label + "/...";
    }
    return label;
}

std::vector<std::string> labelsOf(const Value& list) {
    std::vector<std::string> labels;
    labels.reserve(list.items.size());
    for (const Value* item : list.items)
        labels.push_back(labelOf(*item));
    return labels;
}

bool holdsNumber(const Value& value) {
    if (value.kind != Kind::Object)
        return value.kind == Kind::Integer || value.kind == Kind::Float;
    const std::string& type = value.at(0).at(0).at(0).at(0).text;
    return value.text == "decimal.Decimal" ||
           (value.text.ends_with("multiarray.scalar") && type.find_first_of("fiu") == 0);
}

void appendLevel(std::string& label, const std::string& level) {
    if (!label.empty() && !level.empty())
        label += '/';
    label += level;
}

std::string periodType(const Value& frequency) {
    const bool isRebuilt = frequency.text.ends_with("._reconstructor");
    const std::string& name = isRebuilt ? frequency.at(0).at(0).text : frequency.text;
    return "period[" + name.substr(name.rfind('.') + 1) + ']';
}

ObjectArray::ObjectArray(hid_t dataset, std::int64_t width, const Monitor& monitor)
    : m_dataset(Handle::share(dataset)), m_width(width), m_monitor(monitor) {
    if (width < 1)
        throw Failure("a block has no columns");
}

bool ObjectArray::suits(hid_t dataset) {
    return H5Tget_class(typeOf(dataset)) == H5T_VLEN;
}

std::string ObjectArray::readBytes() const {
    if (extentOf(m_dataset) != std::vector<hsize_t>{1})
        throw Failure("a column of text is not one pickle");
    const Handle type(H5Tvlen_create(H5T_NATIVE_UINT8));
    hvl_t stored{};
    check(H5Dread(m_dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &stored));
    const std::unique_ptr<void, decltype(&H5free_memory)> owner(stored.p, H5free_memory);
    requireMemory(8 * double(stored.len), "Reading a column of text");
    return {static_cast<const char*>(stored.p), stored.len};
}

/// Most arrays are text, and their type or their first rows show that at a fraction of the cost.
bool ObjectArray::beginsAsText() const {
    if (attributeOf(m_dataset, "value_type")->text.starts_with("str"))
        return true;
    constexpr std::size_t rowsSeen = 1000;
    std::vector<std::int64_t> textCells(m_width);
    try {
        const Pickle head(readBytes(), &m_monitor, rowsSeen * m_width);
        for (std::size_t index = 0; index < head->items.size(); ++index) {
            const bool isMissing = labelOf(head->at(index)).empty();
            if (!isMissing && holdsNumber(head->at(index)))
                return false;
            textCells[index % m_width] += int(!isMissing);
        }
    } catch (const Failure&) { // That is an error only for who reads these annotations.
        return true;
    }
    return std::ranges::count(textCells, 0) == 0;
}

void ObjectArray::load() {
    if (!m_columns.empty())
        return;
    const Pickle array(readBytes(), &m_monitor);
    const Value& cells = array->at(1).at(4); // The last part of an ndarray's state.
    m_texts = labelsOf(cells);
    m_columns.resize(m_width);
    for (std::size_t index = 0; index < m_texts.size(); ++index) {
        const std::string& text = m_texts[index];
        if (text.empty())
            continue;
        Census& column = m_columns[index % m_width];
        ++(holdsNumber(cells.at(index)) ? column.numbers : column.others);
        if (!spelledNumber<double>(text))
            ++column.gaps;
        else if (!spelledNumber<std::int64_t>(text))
            column.areIntegers = false;
    }
}

std::int64_t ObjectArray::rows() {
    load();
    return std::ssize(m_texts) / m_width;
}

std::optional<std::int64_t> ObjectArray::oddCells(std::int64_t column) {
    if (!m_isAllText)
        m_isAllText = beginsAsText();
    if (*m_isAllText)
        return std::nullopt;
    load();
    const Census& census = m_columns[column];
    if (census.numbers == 0 || census.numbers < 4 * census.others)
        return std::nullopt;
    return census.gaps;
}

const std::string& ObjectArray::cell(std::int64_t row, std::int64_t column) {
    if (row >= rows())
        throw Failure("a column of text is shorter than its frame");
    return m_texts[row * m_width + column];
}

Annotation ObjectArray::texts(std::int64_t column, std::int64_t first, std::int64_t count) {
    std::vector<std::string> part(count);
    for (std::int64_t row = 0; row < count; ++row)
        part[row] = cell(first + row, column);
    return Annotation::fromTexts(part);
}

Annotation ObjectArray::numbers(std::int64_t column, std::int64_t first, std::int64_t count) {
    load();
    Annotation values;
    if (m_columns[column].areIntegers)
        values.type = Annotation::Type::Integer;
    for (std::int64_t row = first; row < first + count; ++row) {
        const std::string& text = cell(row, column);
        if (values.isFloat())
            values.numbers.push_back(spelledNumber<double>(text).value_or(std::nan("")));
        else
            values.codes.push_back(spelledNumber<std::int64_t>(text).value_or(Annotation::missing));
    }
    return values;
}

} // namespace lloydscope::hdf5::pandas
