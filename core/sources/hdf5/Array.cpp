#include "core/sources/hdf5/Array.h"

#include "core/sources/SizeLimits.h"
#include "core/sources/arrays/Store.h"
#include "core/sources/hdf5/Fill.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::hdf5 {
namespace {

std::string whatItHolds(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return "text";
    case H5T_COMPOUND:
        return "compound records";
    case H5T_VLEN:
        return "lists of varying length";
    default:
        return typeName(type) + " values";
    }
}

class GapStore final : public array::Store {
public:
    GapStore(std::unique_ptr<Store> stored, Fill fill, std::vector<double> values)
        : Store(stored->facts()),
          m_stored(std::move(stored)),
          m_fill(std::move(fill)),
          m_values(std::move(values)) {}

    bool isConcurrent() const override { return m_stored->isConcurrent(); }

    void read(const array::Box& box, const array::Target& target) override {
        std::size_t count = 1;
        for (const std::int64_t length : box.size)
            count *= length;
        if (std::holds_alternative<std::int64_t*>(target.values)) {
            m_stored->read(box, target); // Integers have no way to show a gap.
        } else if (double* const* doubles = std::get_if<double*>(&target.values)) {
            readInto(box, std::span(*doubles, count), target.strides);
        } else if (facts().isExactInFloat || m_values.empty()) {
            readInto(box, std::span(std::get<float*>(target.values), count), target.strides);
        } else { // Rounded first, a number could be taken for the fill value.
            std::vector<double> wide(count);
            readInto(box, std::span(wide), target.strides);
            std::ranges::copy(wide, std::get<float*>(target.values));
        }
    }

private:
    template <typename T>
    void readInto(const array::Box& box, std::span<T> values, const array::Extent& strides) {
        const array::Target target{values.data(), strides};
        m_stored->read(box, target);
        const double gap = std::nan("");
        for (const double fill : m_values)
            std::ranges::replace(values, T(fill), T(gap));
        const array::Extent stay(strides.size(), 0);
        m_fill.forEachHole(box, [&](const array::Box& hole) {
            array::convert({}, reinterpret_cast<const std::byte*>(&gap), stay, hole.size,
                           target.within(box, hole));
        });
    }

    std::unique_ptr<Store> m_stored;
    Fill m_fill;
    std::vector<double> m_values;
};

} // namespace

std::unique_ptr<array::Store> withGaps(std::unique_ptr<array::Store> store, hid_t dataset,
                                       const std::string& field, SourceInfo& info,
                                       const GapRules& rules) {
    Fill fill(dataset);
    fill.keepHolesAcross(rules.zeroAxes);
    const Handle type = asField(valueType(dataset, field), field);
    std::vector<double> values;
    for (const Fill::Element& element : fill.elements(type)) {
        const std::vector<Member> members = membersOf(type);
        if (!fillValues({element}, members[0]).empty())
            values.push_back(members[0].decodeNumbers({element.data(), 0, 1})[0]);
    }
    const bool isDeclared = rules.isGap && std::erase_if(values, rules.isGap) > 0;
    noteFill(info, fill.hasHoles() && !isDeclared, !values.empty());
    if (info.keepsFill || (!fill.hasHoles() && values.empty()))
        return store;
    return std::make_unique<GapStore>(std::move(store), std::move(fill), std::move(values));
}

MatrixShape measureArray(hid_t dataset, const ArrayPlan& plan) {
    const Handle type = valueType(dataset, plan.field);
    const Handle scalar = scalarType(type);
    const H5T_class_t kind = H5Tget_class(scalar);
    if (!isNumber(scalar) && kind != H5T_ENUM && kind != H5T_BITFIELD) {
        if (isComplex(scalar)) {
            return {.obstacle = Obstacle{"holds complex numbers",
                                         "Save their magnitudes, or their real and imaginary "
                                         "parts, as an array of their own."}};
        }
        return {.obstacle = Obstacle{"holds " + whatItHolds(type), "Choose an array of numbers."}};
    }
    std::vector<hsize_t> extent = extentOf(dataset);
    for (const hsize_t length : arrayExtent(type))
        extent.push_back(length);
    MatrixShape shape = array::measureExtent(signedExtent(extent), plan.shown);
    if (auto obstacle = shape.obstacle ? std::nullopt : storageObstacle(dataset))
        return {.obstacle = std::move(obstacle)};
    return shape;
}

std::unique_ptr<RowSource> openArray(hid_t dataset, SourceInfo info, const Monitor& monitor,
                                     const ArrayPlan& plan) {
    requireNone(measureArray(dataset, plan).obstacle, info);
    const Handle scalar = scalarType(valueType(dataset, plan.field));
    if (H5Tget_class(scalar) == H5T_ENUM && !isNumber(scalar)) {
        info.notes.push_back(info.title() + " holds named categories, which are read as the "
                                            "numbers that stand for them.");
    }
    auto store = openStore(dataset, plan.field, monitor);
    GapRules rules{plan.isGap};
    if (plan.skipsZeros)
        rules.zeroAxes = array::storedColumnAxes(store->facts().extent, info, plan.shown);
    store = withGaps(std::move(store), dataset, plan.field, info, rules);
    if (plan.correct)
        store = plan.correct(std::move(store), info, monitor);
    return array::openRows(std::move(store), std::move(info), plan.shown);
}

RangeReader::RangeReader(hid_t dataset, const Monitor& monitor, const std::string& field) {
    if (std::ranges::count(extentOf(dataset), 0) > 0)
        return;
    const MatrixShape shape = measureArray(dataset, {.field = field});
    if (shape.obstacle)
        throw Failure("a vector of numbers was expected, but it " + shape.obstacle->problem);
    m_store = openStore(dataset, field, monitor);
    const array::Extent& extent = m_store->facts().extent;
    m_axis = std::ranges::max_element(extent) - extent.begin();
    m_size = extent[m_axis];
    if (m_size != shape.rows * shape.columns)
        throw Failure("a vector of numbers was expected, but it has several axes");
}

void RangeReader::markGaps(hid_t dataset, SourceInfo& info) {
    if (m_store)
        m_store = withGaps(std::move(m_store), dataset, {}, info);
}

void RangeReader::read(std::int64_t first, std::int64_t count,
                       decltype(array::Target::values) values) {
    if (first < 0 || count < 0 || count > m_size - first)
        throw Failure("a vector is too short");
    if (count == 0)
        return;
    const std::size_t rank = m_store->facts().extent.size();
    array::Box box{array::Extent(rank, 0), array::Extent(rank, 1)};
    box.start[m_axis] = first;
    box.size[m_axis] = count;
    m_store->read(box, {values, array::Extent(rank, 1)});
}

} // namespace lloydscope::hdf5
