#include "core/sources/images/TiffStack.h"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <algorithm>
#include <charconv>
#include <ranges>

namespace lloydscope::image {
namespace {

/// `letter` is that of OME and tifffile.
void addStackAxis(TiffStack& stack, char letter, std::int64_t length) {
    const char* name = letter == 'T'   ? "time"
                       : letter == 'Z' ? "z"
                       : letter == 'C' ? "channel"
                                       : "page";
    if (length > 1)
        stack.axes.push_back({name, "", length, {}});
}

TiffStack imageJStack(const std::string& description) {
    const auto count = [&](const std::string& key) {
        std::int64_t value = 1;
        if (const std::size_t place = description.find('\n' + key + '=');
            place != std::string::npos)
            std::from_chars(&description[place + key.size() + 2],
                            std::to_address(description.end()), value);
        return value;
    };
    TiffStack stack{TiffStack::Writer::ImageJ};
    addStackAxis(stack, 'T', count("frames"));
    addStackAxis(stack, 'Z', count("slices"));
    addStackAxis(stack, 'C', count("channels"));
    if (stack.axes.empty())
        addStackAxis(stack, 'I', count("images"));
    return stack;
}

/// Whatever prefix the name has.
bool isElement(pugi::xml_node node, std::string_view name) {
    const std::string_view whole = node.name();
    return whole.substr(whole.find(':') + 1) == name;
}

TiffStack omeStack(const std::string& description, const TiffShape& shape) {
    pugi::xml_document document;
    document.load_buffer(description.data(), description.size());
    const pugi::xml_node pixels =
        document.find_node([](pugi::xml_node node) { return isElement(node, "Pixels"); });
    const std::string_view order = pixels.attribute("DimensionOrder").value();
    if (order.size() != 5 || !order.starts_with("XY"))
        return {};
    TiffStack stack{TiffStack::Writer::Ome};
    for (const char letter : order.substr(2) | std::views::reverse) {
        const std::int64_t length = pixels.attribute(std::string("Size") + letter).as_llong();
        addStackAxis(stack, letter, letter == 'C' ? length / shape.samples : length);
    }
    for (const pugi::xml_node child : pixels) {
        if (isElement(child, "Channel"))
            stack.channelNames.emplace_back(child.attribute("Name").value());
    }
    return stack;
}

/// The array's shape ends in that of a page.
TiffStack tifffileStack(const std::string& description, const TiffShape& shape) try {
    const auto note = nlohmann::json::parse(description);
    if (!std::ranges::all_of(note.at("shape"), &nlohmann::json::is_number_integer))
        return {};
    const auto lengths = note.at("shape").get<std::vector<std::int64_t>>();
    std::string letters = note.value("axes", "");
    letters.resize(lengths.size());
    std::size_t leading = lengths.size();
    double values = shape.bytes() / shape.format.bytes;
    while (leading > 0 && values > 1 && lengths[leading - 1] > 0)
        values /= double(lengths[--leading]);
    if (values != 1)
        return {};
    TiffStack stack{TiffStack::Writer::Tifffile};
    for (std::size_t axis = 0; axis < leading; ++axis)
        addStackAxis(stack, letters[axis], lengths[axis]);
    // Of several axes without a name, only the innermost counts the pages in turn.
    for (std::size_t axis = stack.axes.size(), seen = 0; axis-- > 0;) {
        if (stack.axes[axis].name == "page" && ++seen > 1)
            stack.axes[axis].name.clear();
    }
    return stack;
} catch (const nlohmann::json::exception&) {
    return {};
}

} // namespace

double TiffStack::pages() const {
    double count = 1;
    for (const Axis& axis : axes)
        count *= double(axis.length);
    return count;
}

TiffStack readTiffStack(const std::string& description, const TiffShape& shape) {
    if (description.starts_with("ImageJ="))
        return imageJStack(description);
    if (description.starts_with('{'))
        return tifffileStack(description, shape);
    return omeStack(description, shape);
}

std::vector<std::string> gdalBandNames(const std::string& metadata, int bands) {
    std::vector<std::string> names(bands);
    pugi::xml_document document;
    document.load_buffer(metadata.data(), metadata.size());
    for (const pugi::xml_node item : document.child("GDALMetadata").children("Item")) {
        const int band = item.attribute("sample").as_int(-1);
        if (item.attribute("role").value() == std::string_view("description") && band >= 0 &&
            band < bands)
            names[band] = item.child_value();
    }
    return names;
}

} // namespace lloydscope::image
