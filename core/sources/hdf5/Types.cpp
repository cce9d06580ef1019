#include "core/sources/hdf5/Types.h"

#include "core/base/Text.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

constexpr std::int64_t mostCompoundsInArray = 4096;

Member::Kind kindOf(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (isNumber(type) || (kind == H5T_BITFIELD && H5Tget_size(type) <= sizeof(std::uint64_t)))
        return Member::Kind::Number;
    if (kind == H5T_STRING || kind == H5T_ENUM)
        return Member::Kind::Text;
    return isComplex(type) ? Member::Kind::Complex : Member::Kind::Other;
}

/// The integer or float type with the same bits, which libhdf5 converts to any other.
Handle arithmeticType(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_ENUM)
        return Handle(H5Tget_super(type));
    if (kind != H5T_BITFIELD)
        return Handle::share(type);
    Handle integer(H5Tcopy(H5T_STD_U8LE));
    check(H5Tset_precision(integer, 8 * H5Tget_size(type)));
    check(H5Tset_order(integer, H5Tget_order(type)));
    return integer;
}

template <typename T>
std::vector<T> convert(hid_t type, const StoredValues& values) {
    const std::size_t size = H5Tget_size(type);
    std::vector<T> result(values.count * ((size + sizeof(T) - 1) / sizeof(T)));
    const auto gather = [&](auto bytes) {
        auto* packed = reinterpret_cast<std::byte*>(result.data());
        for (std::int64_t row = 0; row < values.count; ++row)
            std::memcpy(packed + row * bytes, values.first + row * values.stride, bytes);
    };
    if (size == 4)
        gather(std::integral_constant<std::size_t, 4>());
    else if (size == 8)
        gather(std::integral_constant<std::size_t, 8>());
    else
        gather(size);
    if (values.count > 0) {
        check(H5Tconvert(arithmeticType(type), nativeType<T>(), values.count, result.data(),
                         nullptr, H5P_DEFAULT));
    }
    result.resize(values.count);
    return result;
}

Annotation decodeStrings(hid_t type, const StoredValues& values) {
    const bool isVariable = check(H5Tis_variable_str(type)) > 0;
    const bool hasBlanks = H5Tget_strpad(type) == H5T_STR_SPACEPAD;
    const std::size_t size = H5Tget_size(type);
    std::vector<std::string> texts(values.count);
    for (std::int64_t row = 0; row < values.count; ++row) {
        const char* letters = reinterpret_cast<const char*>(values.first + row * values.stride);
        std::string_view text;
        if (isVariable) {
            std::memcpy(static_cast<void*>(&letters), letters, sizeof(void*));
            text = letters != nullptr ? letters : "";
        } else {
            text = {letters, strnlen(letters, size)};
        }
        if (hasBlanks)
            text = text.substr(0, text.find_last_not_of(' ') + 1);
        texts[row] = text;
    }
    return Annotation::fromTexts(texts);
}

/// Categories come in the order of their values. A value without a name shows as its number.
Annotation decodeEnumeration(hid_t type, const StoredValues& values) {
    std::map<std::int64_t, std::string> names;
    std::vector<std::byte> stored(H5Tget_size(type));
    for (int index = 0; index < H5Tget_nmembers(type); ++index) {
        check(H5Tget_member_value(type, index, stored.data()));
        names[convert<std::int64_t>(type, {stored.data(), 0, 1})[0]] = memberName(type, index);
    }
    Annotation result;
    result.type = Annotation::Type::Text;
    std::map<std::int64_t, std::int64_t> codes;
    for (auto& [value, name] : names) {
        codes[value] = std::ssize(result.categories);
        result.categories.push_back(std::move(name));
    }
    result.codes = convert<std::int64_t>(type, values);
    for (std::int64_t& value : result.codes) {
        const auto [entry, isNew] = codes.try_emplace(value, std::ssize(result.categories));
        if (isNew)
            result.categories.push_back(std::to_string(value));
        value = entry->second;
    }
    return result;
}

Annotation decodeIntegers(hid_t type, const StoredValues& values) {
    Annotation result;
    result.type = Annotation::Type::Integer;
    result.codes = convert<std::int64_t>(type, values);
    // libhdf5 clips what is too large.
    constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
    if (std::ranges::count(result.codes, largest) == 0 ||
        H5Tget_sign(arithmeticType(type)) != H5T_SGN_NONE)
        return result;
    std::vector<std::string> texts;
    for (const std::uint64_t value : convert<std::uint64_t>(type, values))
        texts.push_back(std::to_string(value));
    return Annotation::fromTexts(texts);
}

void spread(Member member, std::vector<Member>& members) {
    while (H5Tget_class(member.type) == H5T_ARRAY) {
        const std::vector<hsize_t> extent = arrayExtent(member.type);
        member.extent.insert(member.extent.end(), extent.begin(), extent.end());
        member.type = Handle(H5Tget_super(member.type));
    }
    member.kind = kindOf(member.type);
    if (member.kind != Member::Kind::Other || H5Tget_class(member.type) != H5T_COMPOUND ||
        member.width() > mostCompoundsInArray) {
        members.push_back(std::move(member));
        return;
    }
    const int count = check(H5Tget_nmembers(member.type));
    for (std::int64_t element = 0; element < member.width(); ++element) {
        const std::string prefix = member.name.empty() && member.extent.empty()
                                       ? std::string()
                                       : member.nameOf(element) + '.';
        const std::size_t start = member.offset + element * H5Tget_size(member.type);
        for (int index = 0; index < count; ++index) {
            spread({prefix + memberName(member.type, index),
                    Member::Kind::Other,
                    Handle(H5Tget_member_type(member.type, index)),
                    {},
                    start + H5Tget_member_offset(member.type, index)},
                   members);
        }
    }
}

} // namespace

std::string typeName(hid_t type) {
    const std::size_t bits = 8 * H5Tget_size(type);
    switch (H5Tget_class(type)) {
    case H5T_INTEGER:
        return formatText("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits);
    case H5T_FLOAT:
        return formatText("float{}", bits);
    case H5T_ENUM:
        return isBool(type) ? "bool" : "enum";
    case H5T_STRING:
        return "text";
    case H5T_COMPOUND:
        return "compound";
    case H5T_ARRAY: {
        std::string name = typeName(scalarType(type));
        for (const hsize_t length : arrayExtent(type))
            name += formatText("[{}]", length);
        return name;
    }
    case H5T_VLEN:
        return "ragged";
    case H5T_REFERENCE:
        return "reference";
    case H5T_BITFIELD:
        return "bit field";
    default:
        return "opaque";
    }
}

bool isBool(hid_t type) {
    const auto has = [&](const char* name) { return H5Tget_member_index(type, name) >= 0; };
    return H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 &&
           ((has("FALSE") && has("TRUE")) || (has("false") && has("true")) ||
            (has("False") && has("True")));
}

bool isNumber(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_INTEGER || kind == H5T_FLOAT || isBool(type);
}

bool isComplex(hid_t type) {
    if (H5Tget_class(type) != H5T_COMPOUND)
        return H5Tget_class(type) == H5T_COMPLEX;
    const auto areNamed = [&](const char* real, const char* imaginary) {
        return H5Tget_member_index(type, real) == 0 && H5Tget_member_index(type, imaginary) == 1;
    };
    return H5Tget_nmembers(type) == 2 && H5Tget_member_class(type, 0) == H5T_FLOAT &&
           H5Tget_member_class(type, 1) == H5T_FLOAT &&
           (areNamed("r", "i") || areNamed("real", "imag") || areNamed("re", "im") ||
            areNamed("Real", "Imag"));
}

bool isExactInFloat(hid_t type) {
    if (H5Tget_class(type) != H5T_FLOAT)
        return H5Tget_precision(type) <= 24;
    std::size_t exponentBits = 0;
    std::size_t mantissaBits = 0;
    check(H5Tget_fields(type, nullptr, nullptr, &exponentBits, nullptr, &mantissaBits));
    return exponentBits <= 8 && mantissaBits <= 23 &&
           H5Tget_ebias(type) + 1 == (std::size_t(1) << exponentBits) / 2;
}

std::vector<hsize_t> arrayExtent(hid_t type) {
    if (H5Tget_class(type) != H5T_ARRAY)
        return {};
    std::vector<hsize_t> extent(check(H5Tget_array_ndims(type)));
    check(H5Tget_array_dims2(type, extent.data()));
    return extent;
}

Handle scalarType(hid_t type) {
    return Handle(H5Tget_class(type) == H5T_ARRAY ? H5Tget_super(type) : H5Tcopy(type));
}

Handle valueType(hid_t dataset, const std::string& field) {
    Handle type = typeOf(dataset);
    if (field.empty())
        return type;
    const int member = H5Tget_member_index(type, field.c_str());
    if (member < 0 || H5Tget_class(type) != H5T_COMPOUND)
        throw Failure("it has no field " + field);
    return Handle(H5Tget_member_type(type, member));
}

Handle asField(Handle type, const std::string& field) {
    if (field.empty())
        return type;
    Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
    check(H5Tinsert(record, field.c_str(), 0, type));
    return record;
}

Handle textType(std::size_t size) {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, size));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    if (size != H5T_VARIABLE)
        check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    return type;
}

std::int64_t Member::width() const {
    std::int64_t count = 1;
    for (const hsize_t length : extent)
        count *= std::int64_t(length);
    return count;
}

std::string Member::nameOf(std::int64_t element) const {
    if (width() == 1)
        return name;
    std::string indices;
    for (std::size_t axis = extent.size(); axis-- > 0; element /= std::int64_t(extent[axis]))
        indices.insert(0, '[' + std::to_string(element % extent[axis]) + ']');
    return name + indices;
}

bool Member::isExactInFloat() const {
    return hdf5::isExactInFloat(arithmeticType(type));
}

Annotation Member::decode(const StoredValues& values) const {
    const H5T_class_t typeClass = H5Tget_class(type);
    if (kind == Member::Kind::Text)
        return (typeClass == H5T_ENUM ? decodeEnumeration : decodeStrings)(type, values);
    if (kind == Member::Kind::Number && typeClass != H5T_FLOAT)
        return decodeIntegers(type, values);
    Annotation result;
    result.numbers = decodeNumbers(values);
    result.type = isExactInFloat() ? Annotation::Type::Float32 : Annotation::Type::Float64;
    return result;
}

std::vector<double> Member::decodeNumbers(const StoredValues& values) const {
    if (kind != Member::Kind::Number)
        throw Failure("it holds " + typeName(type) + " values where numbers belong");
    return convert<double>(type, values);
}

std::vector<Member> membersOf(hid_t type, const std::string& name) {
    std::vector<Member> members;
    spread({name, Member::Kind::Other, Handle(H5Tcopy(type)), {}, 0}, members);
    return members;
}

std::string memberName(hid_t type, int index) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, index),
                                                               H5free_memory);
    if (!name)
        throw Failure(lastCause());
    return name.get();
}

std::vector<std::string> fieldNames(hid_t dataset) {
    const Handle type = typeOf(dataset);
    std::vector<std::string> names(H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : 0);
    for (int index = 0; index < std::ssize(names); ++index)
        names[index] = memberName(type, index);
    return names;
}

} // namespace lloydscope::hdf5
