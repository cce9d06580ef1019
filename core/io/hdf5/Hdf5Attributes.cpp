#include "core/io/hdf5/Hdf5Attributes.h"

#include "core/io/hdf5/Hdf5Types.h"

#include <memory>

namespace lloydscope::hdf5 {
namespace {

Handle openAttribute(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        throw Failure("the attribute " + name + " is missing");
    return Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
}

std::size_t valueCount(hid_t attribute) {
    return check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
}

void writeValues(hid_t object, const std::string& name, hid_t type,
                 const std::vector<hsize_t>& extent, const void* values) {
    const Handle attribute(
        H5Acreate2(object, name.c_str(), type, makeSpace(extent), H5P_DEFAULT, H5P_DEFAULT));
    if (extent.empty() || extent[0] > 0)
        check(H5Awrite(attribute, type, values));
}

} // namespace

bool hasAttribute(hid_t object, const std::string& name) {
    return check(H5Aexists(object, name.c_str())) > 0;
}

std::vector<std::string> readTexts(hid_t object, const std::string& name) {
    const Handle attribute = openAttribute(object, name);
    const Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING)
        throw Failure("the attribute " + name + " is not text");
    const std::size_t count = valueCount(attribute);
    std::vector<std::string> texts;
    if (count == 0)
        return texts;
    if (check(H5Tis_variable_str(type)) > 0) {
        std::vector<char*> pointers(count);
        check(H5Aread(attribute, type, static_cast<void*>(pointers.data())));
        for (char* pointer : pointers) {
            const std::unique_ptr<char, decltype(&H5free_memory)> owner(pointer, H5free_memory);
            texts.emplace_back(pointer != nullptr ? pointer : "");
        }
        return texts;
    }
    // One byte longer and terminated, whatever the padding in the file.
    const std::size_t size = H5Tget_size(type) + 1;
    const Handle terminated(H5Tcopy(type));
    check(H5Tset_size(terminated, size));
    check(H5Tset_strpad(terminated, H5T_STR_NULLTERM));
    std::vector<char> letters(count * size);
    check(H5Aread(attribute, terminated, letters.data()));
    for (std::size_t index = 0; index < count; ++index)
        texts.emplace_back(&letters[index * size]);
    return texts;
}

std::string readText(hid_t object, const std::string& name) {
    const std::vector<std::string> texts = readTexts(object, name);
    if (texts.size() != 1)
        throw Failure("the attribute " + name + " is not a single text");
    return texts[0];
}

void writeTexts(hid_t object, const std::string& name, const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (const std::string& text : texts)
        pointers.push_back(text.c_str());
    writeValues(object, name, textType(), {texts.size()},
                static_cast<const void*>(pointers.data()));
}

void writeText(hid_t object, const std::string& name, const std::string& text) {
    const char* pointer = text.c_str();
    writeValues(object, name, textType(), {}, static_cast<const void*>(&pointer));
}

void readScalar(hid_t object, const std::string& name, hid_t type, void* value) {
    const Handle attribute = openAttribute(object, name);
    if (valueCount(attribute) != 1 || !isNumber(Handle(H5Aget_type(attribute))))
        throw Failure("the attribute " + name + " is not a single number");
    check(H5Aread(attribute, type, value));
}

void writeScalar(hid_t object, const std::string& name, hid_t type, const void* value) {
    writeValues(object, name, type, {}, value);
}

} // namespace lloydscope::hdf5
