#pragma once

#include "core/sources/hdf5/Types.h"

#include <optional>
#include <string>
#include <unordered_map>

// The objects of a file: their paths, links and attributes. Everything here throws Failure.
namespace lloydscope::hdf5 {

// Absolute paths within a file.

/// The path of the group that holds an object: "/obsm" for "/obsm/X_pca", and "/" for "/X".
std::string parentOf(const std::string& path);
/// An object's name in that group: "X_pca".
std::string lastNameOf(const std::string& path);
/// The path of a member of the group at `group`.
std::string pathIn(const std::string& group, const std::string& name);
/// The path by which an object was opened.
std::string objectPath(hid_t object);

/// A name in a group.
struct Link {
    std::string name;
    /// Where the object's header lies in the group's file; HADDR_UNDEF for a soft or external link.
    haddr_t address = HADDR_UNDEF;
    std::int64_t creationOrder = 0; ///< If the file tracks it.

    bool isHard() const { return address != HADDR_UNDEF; }
};

/// Sorted by name.
std::vector<Link> linksOf(hid_t group);

/// The names in a group, in the order of creation where the file tracks that, else sorted.
std::vector<std::string> memberNames(hid_t group);

/// Whether `path` leads to an object.
bool exists(hid_t location, const std::string& path);

/// The object, or an invalid id. The path may also name numbered members.
Handle findObject(hid_t location, const std::string& path);

/// Throws Failure, naming the path, if there is none.
Handle openObject(hid_t location, const std::string& path);

/// The dataset that `path` leads to, or an invalid id.
Handle findDataset(hid_t location, const std::string& path);

/// Where a soft or external link points: "/a" or "other.h5:/a". Empty for anything else.
std::string linkTarget(hid_t location, const std::string& path);

haddr_t addressOf(hid_t object);

/// Spares the search for a name. `location` is anything in the same file.
Handle openAt(hid_t location, haddr_t address);

/// An open attribute.
struct Attribute {
    Attribute(hid_t object, const std::string& name);

    Handle id;
    Handle type;
    H5T_class_t typeClass;
    std::size_t count; ///< Of its values.
};

std::vector<std::string> attributeNames(hid_t object);
bool hasAttribute(hid_t object, const std::string& name);

/// Strings of fixed or variable length, one or several.
std::vector<std::string> readTexts(hid_t object, const std::string& name);
/// A scalar or an array of one.
std::string readText(hid_t object, const std::string& name);

void writeTexts(hid_t object, const std::string& name, const std::vector<std::string>& texts);
void writeText(hid_t object, const std::string& name, const std::string& text);

void readScalar(hid_t object, const std::string& name, hid_t type, void* value);
void writeScalar(hid_t object, const std::string& name, hid_t type, const void* value);

template <typename T>
T readNumber(hid_t object, const std::string& name) {
    T value{};
    readScalar(object, name, nativeType<T>(), &value);
    return value;
}

template <typename T>
void writeNumber(hid_t object, const std::string& name, T value) {
    writeScalar(object, name, nativeType<T>(), &value);
}

// Attributes that a file may lack or hold in another type than its format asks for. Both give
// nothing.

std::vector<std::string> textsIfAny(hid_t object, const std::string& name);
/// The first of them, without blanks around it.
std::string textIfAny(hid_t object, const std::string& name);

/// Numbers and truth values of any type, or one number written as text.
std::vector<double> numbersIfAny(hid_t object, const std::string& name);
/// The first of them.
std::optional<double> numberIfAny(hid_t object, const std::string& name);

/// The attribute "units", or else "unit".
std::string unitOf(hid_t object);

// AnnData's dict 0.2.0 and dataframe 0.3.0 number their members, and list the names apart. Paths
// use those names, as AnnData's users do.

struct NumberedMembers {
    std::string list;               ///< The dataset of the names: "keys".
    std::string stem;               ///< "item_".
    std::vector<std::string> names; ///< Any texts, which need not suit a path.
    /// The first member of each name.
    std::unordered_map<std::string, std::size_t> numbers;

    std::string stored(std::size_t index) const { return stem + std::to_string(index); }
    /// The name in a path of a stored member: its own, if no earlier one has it and it has no
    /// slash.
    std::string shown(const std::string& member) const;
};

/// None for any other object.
std::optional<NumberedMembers> numberedMembers(hid_t group);

/// The link that a name in a path stands for.
std::string storedName(hid_t group, const std::string& name);

} // namespace lloydscope::hdf5
