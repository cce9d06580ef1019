#include "core/data/Format.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/runfile/RunFormat.h"

#include <algorithm>
#include <charconv>

namespace lloydscope::runformat {
namespace {

using namespace hdf5;
using Type = OptionSpec::Type;

std::string attributeName(const OptionSpec& option) {
    std::string attribute = option.name;
    std::ranges::replace(attribute, '-', '_');
    return attribute;
}

template <typename T>
T parse(const std::string& text) {
    T value{};
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

std::string readValue(hid_t file, const std::string& attribute, Type type) {
    switch (type) {
    case Type::Integer:
        return std::to_string(readNumber<std::int64_t>(file, attribute));
    case Type::Unsigned:
        return std::to_string(readNumber<std::uint64_t>(file, attribute));
    case Type::Real:
        return formatText("{}", readNumber<double>(file, attribute));
    case Type::Flag:
        return readNumber<std::int64_t>(file, attribute) != 0 ? "true" : "false";
    case Type::Text:
        // A single device may be a number.
        if (isNumber(Handle(H5Aget_type(Handle(H5Aopen(file, attribute.c_str(), H5P_DEFAULT))))))
            return readValue(file, attribute, Type::Integer);
        [[fallthrough]];
    default:
        return readText(file, attribute);
    }
}

} // namespace

void writeOptions(hid_t file, const Options& options) {
    for (const OptionSpec& option : optionTable()) {
        const std::string attribute = attributeName(option);
        const std::string text = option.get(options);
        switch (option.type) {
        case Type::Integer:
            writeNumber(file, attribute, parse<std::int64_t>(text));
            break;
        case Type::Unsigned:
            writeNumber(file, attribute, parse<std::uint64_t>(text));
            break;
        case Type::Real:
            writeNumber(file, attribute, parse<double>(text));
            break;
        case Type::Flag:
            writeNumber(file, attribute, std::int64_t(text == "true"));
            break;
        default:
            writeText(file, attribute, text);
        }
    }
}

Options readOptions(hid_t file) {
    Options options;
    for (const OptionSpec& option : optionTable()) {
        const std::string attribute = attributeName(option);
        if (!hasAttribute(file, attribute))
            continue;
        const std::string text = readValue(file, attribute, option.type);
        try {
            option.set(options, text);
        } catch (const Error&) {
            throw Failure(formatText("the option {} cannot be {}", attribute, text));
        }
    }
    return options;
}

} // namespace lloydscope::runformat
