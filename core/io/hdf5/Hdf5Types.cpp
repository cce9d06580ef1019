#include "core/io/hdf5/Hdf5Types.h"

#include "core/data/Format.h"

namespace lloydscope::hdf5 {
namespace {

bool isBool(hid_t type) {
    const auto has = [&](const char* name) { return H5Tget_member_index(type, name) >= 0; };
    return H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 &&
           ((has("FALSE") && has("TRUE")) || (has("false") && has("true")) ||
            (has("False") && has("True")));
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

Handle textType(std::size_t size) {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, size));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    if (size != H5T_VARIABLE)
        check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    return type;
}

} // namespace lloydscope::hdf5
