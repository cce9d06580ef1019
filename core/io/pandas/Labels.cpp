#include "core/io/pandas/Labels.h"

#include "core/data/Text.h"
#include "core/io/Encoding.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/pandas/Times.h"

#include <bit>
#include <chrono>
#include <cmath>

namespace lloydscope::pandas {
namespace {

using namespace hdf5;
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

} // namespace

Pickle attributeOf(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        return Pickle(Value());
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const H5T_class_t kind = H5Tget_class(type);
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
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

} // namespace lloydscope::pandas
