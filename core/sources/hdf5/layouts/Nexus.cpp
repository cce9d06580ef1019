#include "core/io/cube/NexusScaling.h"

#include "core/data/Format.h"
#include "core/io/hdf5/Fill.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Stores.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>

namespace lloydscope::cube {
namespace {

using namespace hdf5;
using array::Box;
using array::Extent;

/// An offset or a scaling factor.
struct ScalingTerm {
    double number = 0; ///< Unless there is an array.
    std::shared_ptr<const Handle> array = {};
    /// The axis of the field along which the array's first one runs.
    std::size_t firstAxis = 0;
};

/// An array ends with the field's last axis, as in NumPy, or has one value for each image.
std::optional<std::size_t> firstAxisOf(const Extent& term, const Extent& field) {
    if (term.size() > field.size())
        return std::nullopt;
    const bool isPerImage =
        term[0] == field[0] && std::count(term.begin() + 1, term.end(), 1) + 1 == std::ssize(term);
    const std::size_t skipped = field.size() - term.size();
    const bool isTrailing =
        std::equal(term.begin(), term.end(), field.begin() + std::ptrdiff_t(skipped),
                   [](std::int64_t own, std::int64_t other) { return own == other || own == 1; });
    if (isPerImage && (term.size() > 1 || !isTrailing))
        return 0;
    return isTrailing ? std::optional(skipped) : std::nullopt;
}

ScalingTerm readScalingTerm(hid_t group, const std::string& name, double neutral,
                            const Extent& field) {
    if (H5Lexists(group, name.c_str(), H5P_DEFAULT) <= 0)
        return {neutral};
    const auto refusal = [&](const std::string& problem) {
        return Error(
            formatText("Cannot apply {} in {}: it {}. Mend it, or remove it from its group.",
                       wholePath(group, name), fileOf(group), problem));
    };
    if (!exists(group, name))
        throw refusal("is a broken link to " + linkTarget(group, name));
    Handle dataset = openObject(group, name);
    if (H5Iget_type(dataset) != H5I_DATASET || !isNumber(Handle(H5Dget_type(dataset))))
        throw refusal("holds no numbers");
    if (const auto obstacle = storageObstacle(dataset))
        throw refusal(obstacle->problem);
    if (H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))) == 1) {
        ScalingTerm term;
        check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &term.number));
        return term;
    }
    const auto firstAxis = firstAxisOf(signedExtent(extentOf(dataset)), field);
    if (!firstAxis)
        throw refusal("has neither one value, nor one for each pixel, image or value");
    return {0, std::make_shared<const Handle>(std::move(dataset)), *firstAxis};
}

Packing packingOf(double offset, double factor) {
    Packing packing;
    packing.scale = factor;
    packing.offset = offset * factor;
    return packing;
}

/// Gives a term's values for boxes of the field.
class TermReader {
public:
    TermReader(const ScalingTerm& term, SourceInfo& info, const Monitor& monitor)
        : m_firstAxis(term.firstAxis), m_values{term.number} {
        if (!term.array)
            return;
        m_store = withGaps(openStore(*term.array, {}, monitor), *term.array, {}, info);
    }

    void read(const Box& box, const array::Target& target) {
        Extent strides(box.size.size(), 0);
        if (m_store) {
            const Extent& extent = m_store->facts().extent;
            Box own{Extent(extent.size(), 0), extent};
            for (std::size_t axis = 0; axis < extent.size(); ++axis) {
                if (extent[axis] > 1) {
                    own.start[axis] = box.start[m_firstAxis + axis];
                    own.size[axis] = box.size[m_firstAxis + axis];
                }
            }
            const Extent packed = array::packedStrides(own.size);
            if (own.start != m_held.start || own.size != m_held.size) {
                m_held = {};
                m_values.resize(packed[0] * own.size[0]);
                m_store->read(own, {m_values.data(), packed});
                m_held = own;
            }
            for (std::size_t axis = 0; axis < extent.size(); ++axis)
                strides[m_firstAxis + axis] =
                    extent[axis] > 1 ? packed[axis] * std::int64_t(sizeof(double)) : 0;
        }
        array::convert({}, reinterpret_cast<const std::byte*>(m_values.data()), strides, box.size,
                       target);
    }

private:
    std::unique_ptr<array::Store> m_store;
    std::size_t m_firstAxis;
    Box m_held;
    std::vector<double> m_values;
};

/// For floating-point targets whose values lie side by side.
class ScaledStore final : public array::Store {
public:
    ScaledStore(std::unique_ptr<Store> stored, TermReader offset, TermReader factor)
        : Store({stored->facts().extent, stored->facts().grain, false}),
          m_stored(std::move(stored)),
          m_offset(std::move(offset)),
          m_factor(std::move(factor)) {}

    void read(const Box& box, const array::Target& target) override {
        std::vector<double> values(array::packedStrides(box.size)[0] * box.size[0]);
        std::vector<double> terms(values.size());
        m_stored->read(box, {values.data(), target.strides});
        m_offset.read(box, {terms.data(), target.strides});
        std::ranges::transform(values, terms, values.begin(), std::plus());
        m_factor.read(box, {terms.data(), target.strides});
        std::ranges::transform(values, terms, values.begin(), std::multiplies());
        if (double* const* doubles = std::get_if<double*>(&target.values))
            std::ranges::copy(values, *doubles);
        else
            std::ranges::copy(values, std::get<float*>(target.values));
    }

private:
    std::unique_ptr<Store> m_stored;
    TermReader m_offset;
    TermReader m_factor;
};

} // namespace

void readNexusScaling(hid_t group, const std::string& field, bool isSignal, Cube& cube) {
    const Extent extent = signedExtent(extentOf(cube.dataset));
    const auto termOf = [&](const std::string& kind, double neutral) {
        // Older files name no field, and mean the signal. An axis may be called "offset" too.
        const std::string own = field + '_' + kind;
        const bool isOlder = isSignal && field != kind &&
                             H5Lexists(group, own.c_str(), H5P_DEFAULT) <= 0 &&
                             std::ranges::count(cube.axes, kind, &CubeAxis::name) == 0;
        return readScalingTerm(group, isOlder ? kind : own, neutral, extent);
    };
    const ScalingTerm offset = termOf("offset", 0);
    const ScalingTerm factor = termOf("scaling_factor", 1);
    if (!offset.array && !factor.array) {
        cube.packing = packingOf(offset.number, factor.number);
        return;
    }
    cube.correct = [offset, factor](std::unique_ptr<array::Store> stored, SourceInfo& info,
                                    const Monitor& monitor) {
        return std::make_unique<ScaledStore>(std::move(stored), TermReader(offset, info, monitor),
                                             TermReader(factor, info, monitor));
    };
}

std::function<Annotation()> scaledValuesIn(hid_t group, const std::string& field) {
    if (!valuesIn(openObject(group, field)))
        return {};
    return [holder = std::make_shared<const Handle>(Handle::share(group)), field] {
        const Handle dataset = openObject(*holder, field);
        const Extent extent = signedExtent(extentOf(dataset));
        const ScalingTerm offset = readScalingTerm(*holder, field + "_offset", 0, extent);
        const ScalingTerm factor = readScalingTerm(*holder, field + "_scaling_factor", 1, extent);
        if (!offset.array && !factor.array)
            return valuesIn(dataset, packingOf(offset.number, factor.number))();
        const Annotation stored = valuesIn(dataset)();
        const auto numbersOf = [&](const ScalingTerm& term) {
            return term.array ? Vector(*term.array).numbers()
                              : std::vector(stored.size(), term.number);
        };
        std::vector<double> values = numbersOf(offset);
        const std::vector<double> factors = numbersOf(factor);
        if (std::ssize(values) != stored.size() || factors.size() != values.size())
            throw Failure("their scaling has another length");
        for (std::int64_t index = 0; index < stored.size(); ++index)
            values[index] = (stored.number(index) + values[index]) * factors[index];
        return asValues(std::move(values));
    };
}

} // namespace lloydscope::cube
