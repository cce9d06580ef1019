#include "core/io/hdf5/OptionalAttributes.h"

#include "core/io/hdf5/Hdf5Attributes.h"

#include <charconv>

namespace lloydscope::hdf5 {

std::vector<std::string> textsIfAny(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        return {};
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    if (H5Tget_class(Handle(H5Aget_type(attribute))) != H5T_STRING)
        return {};
    return readTexts(object, name);
}

std::string textIfAny(hid_t object, const std::string& name) {
    const std::vector<std::string> texts = textsIfAny(object, name);
    if (texts.empty())
        return {};
    std::string text = texts[0];
    text.erase(text.find_last_not_of(' ') + 1);
    return text.erase(0, text.find_first_not_of(' '));
}

std::vector<double> numbersIfAny(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        return {};
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    if (!isNumber(Handle(H5Aget_type(attribute)))) {
        const std::string text = textIfAny(object, name);
        const char* end = text.data() + text.size();
        double value = 0;
        const auto [stop, fault] = std::from_chars(text.data(), end, value);
        return fault == std::errc() && stop == end ? std::vector{value} : std::vector<double>();
    }
    std::vector<double> values(
        check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
    if (!values.empty())
        check(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()));
    return values;
}

std::optional<double> numberIfAny(hid_t object, const std::string& name) {
    const std::vector<double> values = numbersIfAny(object, name);
    return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::string unitOf(hid_t object) {
    std::string unit = textIfAny(object, "units");
    return unit.empty() ? textIfAny(object, "unit") : unit;
}

} // namespace lloydscope::hdf5
