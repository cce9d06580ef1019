#include "core/io/cube/Packing.h"

#include "core/io/WrappedSource.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/OptionalAttributes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope::cube {
namespace {

using namespace hdf5;

class UnpackedSource final : public WrappedSource {
public:
    UnpackedSource(std::unique_ptr<RowSource> source, Packing packing)
        : WrappedSource(std::move(source)), m_packing(std::move(packing)) {}

    bool isExactInFloat() const override {
        return inner().isExactInFloat() &&
               (m_packing.isSingle || (m_packing.scale == 1 && m_packing.offset == 0));
    }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        readInPlace(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        if (inner().isExactInFloat()) {
            readInPlace(first, count, values);
            return;
        }
        // Rounded first, a number could be taken for the fill value.
        std::vector<double> wide(count * info().columns);
        readInPlace(first, count, wide.data());
        std::ranges::copy(wide, values);
    }

private:
    template <typename T>
    void readInPlace(std::int64_t first, std::int64_t count, T* values) {
        inner().read(first, count, values);
        for (T& value : std::span(values, count * info().columns))
            value = T(m_packing.unpack(value));
    }

    Packing m_packing;
};

/// What netCDF writes where nothing else was written, and no _FillValue is given.
std::optional<double> defaultFill(hid_t dataset, hid_t type, bool isNetCdf) {
    static const std::map<std::string, double> fills{
        {"int8", -127},         {"uint8", 255},         {"int16", -32767},  {"uint16", 65535},
        {"int32", -2147483647}, {"uint32", 4294967295}, {"int64", -0x1p63}, {"uint64", 0x1p64},
        {"float32", 0x1.ep122}, {"float64", 0x1.ep122}};
    const auto fill = fills.find(typeName(type));
    if (fill == fills.end())
        return std::nullopt;
    if (isNetCdf && H5Tget_size(type) > 1)
        return fill->second;
    // Old netCDF files have no other mark, and bytes may take every value unless filling is on.
    const Handle creation(H5Dget_create_plist(dataset));
    double stored = 0;
    const bool isSet = H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &stored) >= 0;
    return isSet && stored == fill->second ? std::optional(stored) : std::nullopt;
}

bool isAbsentOrSingle(hid_t dataset, const char* name) {
    if (!hasAttribute(dataset, name))
        return true;
    const Handle attribute(H5Aopen(dataset, name, H5P_DEFAULT));
    return typeName(Handle(H5Aget_type(attribute))) == "float32";
}

} // namespace

double Packing::unpack(double stored) const {
    const double value = stored < 0 ? stored + wrap : stored;
    if (value < lowest || value > highest || std::ranges::find(gaps, value) != gaps.end())
        return std::nan("");
    // Two statements each, as the format's tools round twice.
    if (isSingle) {
        const float scaled = float(value) * float(scale);
        return scaled + float(offset);
    }
    const double scaled = value * scale;
    return scaled + offset;
}

Packing cfPacking(hid_t dataset, bool isNetCdf, std::vector<std::string>& notes) {
    const Handle type = scalarType(Handle(H5Dget_type(dataset)));
    const bool isInteger = H5Tget_class(type) == H5T_INTEGER;
    const bool isSigned = isInteger && H5Tget_sign(type) == H5T_SGN_2;
    const double range = std::ldexp(1, int(8 * H5Tget_size(type)));
    Packing packing;
    if (const std::string flag = textIfAny(dataset, "_Unsigned"); flag == "true" || flag == "True")
        packing.wrap = isSigned ? range : 0;

    const auto fits = [&](double value) {
        return !isInteger || (value == std::floor(value) && value >= (isSigned ? -range / 2 : 0) &&
                              value <= (isSigned && packing.wrap == 0 ? range / 2 : range));
    };
    const auto asStored = [&](const std::string& name) {
        std::vector<double> values = numbersIfAny(dataset, name);
        if (!std::ranges::all_of(values, fits)) {
            notes.push_back("The attribute " + name + " does not fit the type " + typeName(type) +
                            " and is ignored.");
            values.clear();
        }
        for (double& value : values) {
            value += value < 0 ? packing.wrap : 0;
            value = !isInteger && H5Tget_size(type) == sizeof(float) ? float(value) : value;
        }
        return values;
    };
    packing.gaps = asStored("missing_value");
    if (const std::vector<double> fill = asStored("_FillValue"); !fill.empty())
        packing.gaps.push_back(fill[0]);
    else if (const auto usual = defaultFill(dataset, type, isNetCdf); usual && packing.wrap == 0)
        packing.gaps.push_back(*usual);

    if (const std::vector<double> bounds = asStored("valid_range"); bounds.size() == 2) {
        packing.lowest = bounds[0];
        packing.highest = bounds[1];
    } else {
        if (const std::vector<double> bound = asStored("valid_min"); !bound.empty())
            packing.lowest = bound[0];
        if (const std::vector<double> bound = asStored("valid_max"); !bound.empty())
            packing.highest = bound[0];
    }

    const auto factor = [&](const std::string& name, double neutral) {
        const std::vector<double> values = numbersIfAny(dataset, name);
        if (!values.empty() && std::isfinite(values[0]) &&
            std::ranges::count(values, values[0]) == std::ssize(values))
            return values[0];
        if (hasAttribute(dataset, name))
            notes.push_back("The attribute " + name + " is not one number and is ignored.");
        return neutral;
    };
    packing.scale = factor("scale_factor", 1);
    packing.offset = factor("add_offset", 0);
    packing.isSingle = (packing.scale != 1 || packing.offset != 0) && isExactInFloat(type) &&
                       isAbsentOrSingle(dataset, "scale_factor") &&
                       isAbsentOrSingle(dataset, "add_offset");
    return packing;
}

std::unique_ptr<RowSource> unpacked(std::unique_ptr<RowSource> source, const Packing& packing) {
    if (packing == Packing())
        return source;
    return std::make_unique<UnpackedSource>(std::move(source), packing);
}

} // namespace lloydscope::cube
