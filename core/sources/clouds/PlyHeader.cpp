#include "core/sources/clouds/PlyHeader.h"

#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/text/Lines.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace lloydscope::ply {
namespace {

constexpr std::size_t mostHeaderBytes = 1 << 20;

[[noreturn]] void refuseLine(const Header& header) {
    throw Failure(formatText("line {} of its header cannot be understood", header.lines));
}

array::NumberFormat formatCalled(std::string_view type, bool isSwapped, const Header& header) {
    using enum array::NumberFormat::Kind;
    static const std::map<std::string_view, array::NumberFormat> formats{
        {"char", {Signed, 1}},     {"int8", {Signed, 1}},     {"uchar", {Unsigned, 1}},
        {"uint8", {Unsigned, 1}},  {"short", {Signed, 2}},    {"int16", {Signed, 2}},
        {"ushort", {Unsigned, 2}}, {"uint16", {Unsigned, 2}}, {"int", {Signed, 4}},
        {"int32", {Signed, 4}},    {"uint", {Unsigned, 4}},   {"uint32", {Unsigned, 4}},
        {"int64", {Signed, 8}},    {"uint64", {Unsigned, 8}}, {"float16", {Float, 2}},
        {"float", {Float, 4}},     {"float32", {Float, 4}},   {"double", {Float, 8}},
        {"float64", {Float, 8}}};
    const auto found = formats.find(type);
    if (found == formats.end())
        refuseLine(header);
    return {found->second.kind, found->second.bytes, isSwapped};
}

void addElement(Header& header, std::string_view line) {
    Element& element = header.elements.emplace_back();
    element.name = takeWord(line);
    const std::string_view count = takeWord(line);
    const auto [end, error] = std::from_chars(count.begin(), count.end(), element.count);
    if (error != std::errc() || end != count.end() || element.count < 0)
        refuseLine(header);
}

void addProperty(Header& header, std::string_view line, bool isSwapped) {
    Property property;
    std::string_view type = takeWord(line);
    if (type == "list") {
        property.countFormat = formatCalled(takeWord(line), isSwapped, header);
        type = takeWord(line);
    }
    property.format = formatCalled(type, isSwapped, header);
    for (auto word = takeWord(line); !word.empty(); word = takeWord(line))
        property.name.append(property.name.empty() ? "" : " ").append(word);
    if (property.name.empty() || header.elements.empty())
        refuseLine(header);
    header.elements.back().properties.push_back(std::move(property));
}

} // namespace

bool Element::hasLists() const {
    return std::ranges::any_of(properties,
                               [](const Property& each) { return each.countFormat.has_value(); });
}

std::int64_t Element::leastBytes() const {
    std::int64_t bytes = 0;
    for (const Property& property : properties)
        bytes += property.countFormat.value_or(property.format).bytes;
    return bytes;
}

std::string_view takeWord(std::string_view& line) {
    const auto isBlank = [](char letter) {
        return letter == ' ' || letter == '\t' || letter == '\r';
    };
    const auto start = std::ranges::find_if_not(line, isBlank);
    const auto end = std::find_if(start, line.end(), isBlank);
    line = {end, line.end()};
    return {start, end};
}

Header readHeader(const std::string& file) {
    const std::string head = headOf(file, mostHeaderBytes);
    std::string_view rest = head;
    Header header;
    std::string_view format;
    for (std::string_view keyword; keyword != "end_header";) {
        if (rest.empty())
            throw Failure("its header has no end");
        std::string_view line = csv::takeLine(rest);
        ++header.lines;
        keyword = takeWord(line);
        if (keyword == "format")
            format = takeWord(line);
        else if (keyword == "element")
            addElement(header, line);
        else if (keyword == "property")
            addProperty(header, line, format == "binary_big_endian");
    }
    header.start = std::ssize(head) - std::ssize(rest);
    header.isText = format == "ascii";
    if (!header.isText && format != "binary_little_endian" && format != "binary_big_endian")
        throw Failure("its header names no known format");
    const auto vertices = std::ranges::find(header.elements, "vertex", &Element::name);
    if (vertices == header.elements.end())
        header.elements = {Element()};
    else
        header.elements.erase(vertices + 1, header.elements.end());
    return header;
}

} // namespace lloydscope::ply
