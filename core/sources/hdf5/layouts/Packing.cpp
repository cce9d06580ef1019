#include "core/sources/hdf5/layouts/Cube.h"

#include "core/sources/WrappedSource.h"
#include "core/sources/hdf5/Objects.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <strings.h>

namespace lloydscope::hdf5 {
namespace {

class UnpackedSource final : public WrappedSource {
public:
    UnpackedSource(std::unique_ptr<RowSource> source, Packing packing)
        : WrappedSource(std::move(source)), m_packing(std::move(packing)) {}

    bool isExactInFloat() const override {
        return inner().isExactInFloat() &&
               (m_packing.isSingle || (m_packing.scale == 1 && m_packing.offset == 0));
    }
    ElementType narrowType() const override {
        return onlyMarksGaps() ? inner().narrowType() : ElementType::Float32;
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        Annotation values = RowSource::readColumn(column, first, count);
        Annotation stored =
            onlyMarksGaps() ? inner().readColumn(column, first, count) : Annotation();
        if (stored.type != Annotation::Type::Integer)
            return values;
        stored.takeGapsFrom(values);
        return stored;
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
    bool onlyMarksGaps() const {
        return m_packing.scale == 1 && m_packing.offset == 0 && m_packing.wrap == 0;
    }

    template <typename T>
    void readInPlace(std::int64_t first, std::int64_t count, T* values) {
        inner().read(first, count, values);
        for (T& value : std::span(values, count * info().columns))
            value = T(m_packing.unpack(value));
    }

    Packing m_packing;
};

/// What netCDF writes where nothing else was written, and no _FillValue is given. Bytes may take
/// every value.
std::optional<double> defaultFill(hid_t dataset, hid_t type, bool isNetCdf) {
    const std::size_t bytes = H5Tget_size(type);
    const double range = std::ldexp(1, int(8 * bytes));
    double fill = 0x1.ep122;
    // Those of 64 bits lie closer to the ends of their range than a double can tell.
    if (H5Tget_class(type) == H5T_INTEGER && (bytes == 2 || bytes == 4 || bytes == 8))
        fill = H5Tget_sign(type) == H5T_SGN_NONE ? range - 1 : 1 - range / 2;
    else if (H5Tget_class(type) != H5T_FLOAT || (bytes != 4 && bytes != 8))
        return std::nullopt;
    if (isNetCdf)
        return fill;
    // Old netCDF files have no other mark.
    const Handle creation = creationOf(dataset);
    double stored = 0;
    const bool isSet = H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &stored) >= 0;
    return isSet && stored == fill ? std::optional(stored) : std::nullopt;
}

/// One end of the valid range, as its attribute has it.
struct RangeEnd {
    double value;
    bool isUnpacked = false;
};

std::array<RangeEnd, 2> validRange(hid_t dataset, bool isPackedInteger) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::array ends{RangeEnd{-infinity}, RangeEnd{infinity}};
    const bool isPair = numbersIfAny(dataset, "valid_range").size() == 2;
    for (const int end : {0, 1}) {
        const char* name = isPair ? "valid_range" : end == 0 ? "valid_min" : "valid_max";
        const std::vector<double> values = numbersIfAny(dataset, name);
        if (values.empty() || std::isnan(values[isPair ? end : 0]))
            continue;
        // Limits of packed numbers should have their type; floats are meant for the unpacked ones.
        ends[end] = {values[isPair ? end : 0],
                     isPackedInteger && Attribute(dataset, name).typeClass == H5T_FLOAT};
    }
    return ends;
}

/// Packing::wrap for integers. _Unsigned decides or, for bytes and shorts, a range that only
/// unsigned ones can have: in a wider type, or wrapped around in their own.
double wrapOf(hid_t dataset, hid_t type, const std::array<RangeEnd, 2>& ends) {
    const bool isSigned = H5Tget_sign(type) == H5T_SGN_2;
    const double range = std::ldexp(1, int(8 * H5Tget_size(type)));
    const std::string flag = textIfAny(dataset, "_Unsigned");
    if (strcasecmp(flag.c_str(), "true") == 0)
        return isSigned ? range : 0;
    if (strcasecmp(flag.c_str(), "false") == 0)
        return isSigned ? 0 : -range;
    const auto& [low, high] = ends;
    if (!isSigned || H5Tget_size(type) > 2 || low.isUnpacked || high.isUnpacked)
        return 0;
    const bool isWider =
        high.value >= range / 2 && high.value < range && (low.value >= 0 || std::isinf(low.value));
    return isWider || (low.value >= 0 && high.value < 0) ? range : 0;
}

/// Sets the bounds of a packing that has its other members.
void applyRange(Packing& packing, const std::array<RangeEnd, 2>& ends, bool isFloat32) {
    for (const int end : {0, 1}) {
        const auto [value, isUnpacked] = ends[end];
        if (std::isinf(value) || (isUnpacked && packing.scale == 0))
            continue;
        const bool isUpper = (end == 1) != (isUnpacked && packing.scale < 0);
        double bound = isFloat32 ? float(value) : packing.wrapped(value);
        if (isUnpacked) {
            // A value on the limit must not be lost to the rounding of float32 attributes.
            const double slack =
                std::min(0.5, 0x1p-22 * (std::abs(value) + std::abs(packing.offset)) /
                                  std::abs(packing.scale));
            bound = (value - packing.offset) / packing.scale + (isUpper ? slack : -slack);
        }
        if (isUpper)
            packing.highest = std::min(packing.highest, bound);
        else
            packing.lowest = std::max(packing.lowest, bound);
    }
}

bool isAbsentOrSingle(hid_t dataset, const char* name) {
    if (!hasAttribute(dataset, name))
        return true;
    const Attribute attribute(dataset, name);
    return attribute.typeClass == H5T_FLOAT && H5Tget_size(attribute.type) == sizeof(float);
}

} // namespace

double Packing::unpack(double stored) const {
    const double value = wrapped(stored);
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
    const Handle type = scalarType(typeOf(dataset));
    const bool isInteger = H5Tget_class(type) == H5T_INTEGER;
    const bool isFloat32 = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    Packing packing;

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
    const bool isPacked = packing.scale != 1 || packing.offset != 0;
    packing.isSingle = isPacked && isExactInFloat(type) &&
                       isAbsentOrSingle(dataset, "scale_factor") &&
                       isAbsentOrSingle(dataset, "add_offset");

    const std::array<RangeEnd, 2> ends = validRange(dataset, isPacked && isInteger);
    packing.wrap = isInteger ? wrapOf(dataset, type, ends) : 0;
    applyRange(packing, ends, isFloat32);
    if (packing.lowest > packing.highest) {
        notes.emplace_back("The valid range ends before it begins, and is ignored.");
        packing.lowest = Packing().lowest;
        packing.highest = Packing().highest;
    }

    const bool isSigned = isInteger && (H5Tget_sign(type) == H5T_SGN_2 || packing.wrap < 0);
    const double range = std::ldexp(1, int(8 * H5Tget_size(type)));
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
        for (double& value : values)
            value = isFloat32 ? float(value) : packing.wrapped(value);
        return values;
    };
    packing.gaps = asStored("missing_value");
    if (const std::vector<double> fill = asStored("_FillValue"); !fill.empty())
        packing.gaps.push_back(fill[0]);
    else if (const auto usual = defaultFill(dataset, type, isNetCdf); usual && packing.wrap == 0)
        packing.gaps.push_back(*usual);
    return packing;
}

std::unique_ptr<RowSource> unpacked(std::unique_ptr<RowSource> source, const Packing& packing) {
    if (packing == Packing())
        return source;
    return std::make_unique<UnpackedSource>(std::move(source), packing);
}

} // namespace lloydscope::hdf5
