#include "core/sources/hdf5/Objects.h"

#include "core/base/Text.h"
#include "core/sources/hdf5/Records.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

Handle openAttribute(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name))
        throw Failure("the attribute " + name + " is missing");
    return Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
}

void writeValues(hid_t object, const std::string& name, hid_t type,
                 const std::vector<hsize_t>& extent, const void* values) {
    const Handle attribute(
        H5Acreate2(object, name.c_str(), type, makeSpace(extent), H5P_DEFAULT, H5P_DEFAULT));
    if (extent.empty() || extent[0] > 0)
        check(H5Awrite(attribute, type, values));
}

} // namespace

std::string parentOf(const std::string& path) {
    return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

std::string lastNameOf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

std::string pathIn(const std::string& group, const std::string& name) {
    return group + (group.ends_with('/') ? "" : "/") + name;
}

std::string objectPath(hid_t object) {
    return fetchText([&](char* text, std::size_t size) { return H5Iget_name(object, text, size); });
}

std::vector<Link> linksOf(hid_t group) {
    std::vector<Link> links;
    const auto collect = [](hid_t holder, const char* name, const H5L_info2_t* info,
                            void* list) noexcept {
        try {
            Link& link = static_cast<std::vector<Link>*>(list)->emplace_back(name);
            link.creationOrder = info->corder_valid ? info->corder : 0;
            return info->type == H5L_TYPE_HARD
                       ? H5VLnative_token_to_addr(holder, info->u.token, &link.address)
                       : herr_t(H5_ITER_CONT);
        } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
            return herr_t(H5_ITER_ERROR);
        }
    };
    check(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &links));
    if (!std::ranges::is_sorted(links, {}, &Link::name))
        std::ranges::sort(links, {}, &Link::name);
    return links;
}

std::vector<std::string> memberNames(hid_t group) {
    std::vector<Link> links = linksOf(group);
    std::ranges::stable_sort(links, {}, &Link::creationOrder);
    std::vector<std::string> names;
    names.reserve(links.size());
    for (Link& link : links)
        names.push_back(std::move(link.name));
    return names;
}

bool exists(hid_t location, const std::string& path) {
    silence();
    return H5Oexists_by_name(location, path.c_str(), H5P_DEFAULT) > 0;
}

Handle findObject(hid_t location, const std::string& path) {
    if (exists(location, path))
        return Handle(H5Oopen(location, path.c_str(), H5P_DEFAULT));
    requireDescriptor();
    Handle object;
    for (const std::filesystem::path& name : std::filesystem::path(path)) {
        const hid_t group = object >= 0 ? hid_t(object) : location;
        const std::string stored = storedName(group, name);
        if (!exists(group, stored))
            return {};
        object = Handle(H5Oopen(group, stored.c_str(), H5P_DEFAULT));
    }
    return object;
}

Handle openObject(hid_t location, const std::string& path) {
    Handle object = findObject(location, path);
    if (object < 0)
        throw Failure(path + " is missing");
    return object;
}

Handle findDataset(hid_t location, const std::string& path) {
    if (path.empty() || !exists(location, path))
        return {};
    Handle object = openObject(location, path);
    return isDataset(object) ? std::move(object) : Handle();
}

std::string linkTarget(hid_t location, const std::string& path) {
    H5L_info2_t link{};
    if (H5Lget_info2(location, path.c_str(), &link, H5P_DEFAULT) < 0 ||
        (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL))
        return {};
    std::vector<char> value(link.u.val_size + 1);
    check(H5Lget_val(location, path.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
    if (link.type == H5L_TYPE_SOFT)
        return value.data();
    const char* file = nullptr;
    const char* object = nullptr;
    check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &object));
    return formatText("{}:{}", file, object);
}

haddr_t addressOf(hid_t object) {
    H5O_info2_t info{};
    check(H5Oget_info3(object, &info, H5O_INFO_BASIC));
    haddr_t address = HADDR_UNDEF;
    check(H5VLnative_token_to_addr(object, info.token, &address));
    return address;
}

Handle openAt(hid_t location, haddr_t address) {
    H5O_token_t token{};
    check(H5VLnative_addr_to_token(location, address, &token));
    return Handle(H5Oopen_by_token(location, token));
}

Attribute::Attribute(hid_t object, const std::string& name)
    : id(openAttribute(object, name)),
      type(H5Aget_type(id)),
      typeClass(H5Tget_class(type)),
      count(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(id))))) {}

std::vector<std::string> attributeNames(hid_t object) {
    const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) noexcept {
        try {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return herr_t(H5_ITER_CONT);
        } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
            return herr_t(H5_ITER_ERROR);
        }
    };
    std::vector<std::string> names;
    check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
    return names;
}

bool hasAttribute(hid_t object, const std::string& name) {
    return check(H5Aexists(object, name.c_str())) > 0;
}

std::vector<std::string> readTexts(hid_t object, const std::string& name) {
    const auto [attribute, type, typeClass, count] = Attribute(object, name);
    if (typeClass != H5T_STRING)
        throw Failure("the attribute " + name + " is not text");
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
    const Attribute attribute(object, name);
    if (attribute.count != 1 || !isNumber(attribute.type))
        throw Failure("the attribute " + name + " is not a single number");
    check(H5Aread(attribute.id, type, value));
}

void writeScalar(hid_t object, const std::string& name, hid_t type, const void* value) {
    writeValues(object, name, type, {}, value);
}

std::vector<std::string> textsIfAny(hid_t object, const std::string& name) {
    if (!hasAttribute(object, name) || Attribute(object, name).typeClass != H5T_STRING)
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
    const Attribute attribute(object, name);
    if (!isNumber(attribute.type)) {
        const std::string text = textIfAny(object, name);
        const char* end = text.data() + text.size();
        double value = 0;
        const auto [stop, fault] = std::from_chars(text.data(), end, value);
        return fault == std::errc() && stop == end ? std::vector{value} : std::vector<double>();
    }
    std::vector<double> values(attribute.count);
    if (!values.empty())
        check(H5Aread(attribute.id, H5T_NATIVE_DOUBLE, values.data()));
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

std::string NumberedMembers::shown(const std::string& member) const {
    std::size_t index = names.size();
    if (member.starts_with(stem))
        std::from_chars(member.data() + stem.size(), member.data() + member.size(), index);
    if (index >= names.size() || member != stored(index))
        return member;
    const std::string& name = names[index];
    const bool suits = !name.empty() && name != "." && name.find('/') == name.npos;
    return suits && numbers.at(name) == index ? name : member;
}

std::optional<NumberedMembers> numberedMembers(hid_t group) {
    if (!isGroup(group) || !hasAttribute(group, "encoding-version"))
        return std::nullopt;
    const std::string encoding =
        textIfAny(group, "encoding-type") + ' ' + textIfAny(group, "encoding-version");
    const bool isDict = encoding == "dict 0.2.0";
    if (!isDict && encoding != "dataframe 0.3.0")
        return std::nullopt;
    NumberedMembers members{isDict ? "keys" : "columns", isDict ? "item_" : "column_", {}, {}};
    if (const char* attribute = isDict ? "dict:keys" : "df:columns"; hasAttribute(group, attribute))
        members.names = textsIfAny(group, attribute);
    else if (exists(group, members.list))
        members.names = Vector::at(group, members.list).texts();
    else
        throw Failure("the list of its " + members.list + " is missing");
    for (std::size_t index = 0; index < members.names.size(); ++index)
        members.numbers.try_emplace(members.names[index], index);
    return members;
}

std::string storedName(hid_t group, const std::string& name) {
    const std::optional<NumberedMembers> members = numberedMembers(group);
    return members && members->numbers.contains(name) ? members->stored(members->numbers.at(name))
                                                      : name;
}

} // namespace lloydscope::hdf5
