#include "core/io/hdf5/NumberedMembers.h"

#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Vectors.h"

#include <charconv>

namespace lloydscope::hdf5 {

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
    if (H5Iget_type(group) != H5I_GROUP || !hasAttribute(group, "encoding-version"))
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
