#include "core/sources/classic/NetCdfHeader.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Twin.h"

#include <hdf5_hl.h>

#include <algorithm>
#include <cstring>

// Classic NetCDF, as the twin that NetCDF-4 would make of it.
namespace lloydscope {
namespace cdf {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Joins a variable's `size` bytes of each record. Those of the next lie `stride` further on.
array::ByteReader recordReader(array::ByteReader file, std::int64_t size, std::int64_t stride) {
    // Reading over a short gap is cheaper than a call for each record.
    const std::int64_t atOnce =
        stride - size > 4096 ? 1 : std::max<std::int64_t>(1, (256 << 10) / stride);
    return [=, file = std::move(file)](std::int64_t position, std::span<std::byte> bytes) {
        std::vector<std::byte> records;
        while (!bytes.empty()) {
            const std::int64_t skipped = position % size;
            const std::int64_t start = position / size * stride + skipped;
            const std::int64_t whole = skipped > 0 ? 0 : std::min(atOnce, std::ssize(bytes) / size);
            const std::int64_t count =
                whole > 1 ? whole * size : std::min(size - skipped, std::ssize(bytes));
            if (whole > 1) {
                records.resize((whole - 1) * stride + size);
                file(start, records);
                for (std::int64_t record = 0; record < whole; ++record)
                    std::memcpy(&bytes[record * size], &records[record * stride], size);
            } else {
                file(start, bytes.first(count));
            }
            position += count;
            bytes = bytes.subspan(count);
        }
    };
}

/// Leaves out the names that dimension scales have taken.
void addAttributes(hid_t object, const std::vector<Attribute>& attributes) {
    constexpr std::array reserved{"CLASS", "NAME", "DIMENSION_LIST", "DIMENSION_LABELS",
                                  "REFERENCE_LIST"};
    for (const auto& [name, type, values] : attributes) {
        if (std::ranges::count(reserved, name) > 0 || hdf5::hasAttribute(object, name))
            continue;
        if (type.isText) {
            hdf5::writeScalar(object, name, hdf5::textType(values.size() + 1), values.c_str());
            continue;
        }
        const Handle stored = hdf5::storedType(type.format);
        const Handle space = hdf5::makeSpace({values.size() / type.format.bytes});
        const Handle attribute(
            H5Acreate2(object, name.c_str(), stored, space, H5P_DEFAULT, H5P_DEFAULT));
        check(H5Awrite(attribute, stored, values.data()));
    }
}

std::string_view fillOf(const Variable& variable) {
    const auto own = std::ranges::find(variable.attributes, "_FillValue", &Attribute::name);
    const bool fits = own != variable.attributes.end() &&
                      own->type.format == variable.type.format &&
                      std::ssize(own->values) == variable.type.format.bytes;
    return fits ? own->values : variable.type.defaultFill;
}

Handle addVariable(hid_t twin, const Variable& variable, const Header& header,
                   std::shared_ptr<const array::RawFile> file) {
    array::Extent extent;
    for (const std::size_t id : variable.dimensions)
        extent.push_back(header.dimensions[id].length);
    array::ByteReader values = array::readerOf(std::move(file), variable.start);
    if (variable.isRecord && variable.bytes != header.recordBytes)
        values = recordReader(std::move(values), variable.bytes, header.recordBytes);
    const Handle type =
        variable.type.isText ? hdf5::textType(1) : hdf5::storedType(variable.type.format);
    Handle dataset = hdf5::addTwinDataset(twin, variable.name, type, extent, std::move(values),
                                          fillOf(variable).data());
    addAttributes(dataset, variable.attributes);
    return dataset;
}

/// A coordinate variable is named like its first dimension.
bool isCoordinate(const Variable& variable, const Header& header) {
    return !variable.dimensions.empty() &&
           header.dimensions[variable.dimensions[0]].name == variable.name;
}

/// The scale of a dimension: its coordinate variable, or else a dataset without values.
struct Scale {
    Handle dataset;
    std::string label; ///< The dimension's name, if that is not the dataset's.
};

/// Those that are coordinate variables are left open.
std::vector<Scale> addBareScales(hid_t twin, const Header& header) {
    std::vector<Scale> scales(header.dimensions.size());
    for (std::size_t id = 0; id < scales.size(); ++id) {
        auto [name, length, isRecord] = header.dimensions[id];
        const auto namesake = std::ranges::find(header.variables, name, &Variable::name);
        if (namesake != header.variables.end()) {
            if (isCoordinate(*namesake, header) && namesake->dimensions[0] == id)
                continue;
            scales[id].label = name;
            name += " (dimension)";
        }
        Handle& dataset = scales[id].dataset;
        dataset = hdf5::addTwinDataset(twin, name, H5T_IEEE_F32BE, {isRecord ? 0 : length});
        check(H5DSset_scale(dataset, "This is a netCDF dimension but not a netCDF variable."));
    }
    return scales;
}

void attachScales(hid_t dataset, const Variable& variable, const std::vector<Scale>& scales) {
    for (unsigned axis = 0; axis < variable.dimensions.size(); ++axis) {
        const Scale& scale = scales[variable.dimensions[axis]];
        check(H5DSattach_scale(dataset, scale.dataset, axis));
        if (!scale.label.empty())
            check(H5DSset_label(dataset, axis, scale.label.c_str()));
    }
}

class NetCdfFormat final : public hdf5::TwinFormat {
public:
    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, 4);
        return head == "CDF\x01" || head == "CDF\x02" || head == "CDF\x05";
    }

private:
    Handle twinOf(const std::string& name, const std::string& /*dataset*/,
                  const Monitor& monitor) const override {
        const auto file = std::make_shared<const array::RawFile>(name);
        const Header header = readHeader(*file);
        Handle twin = hdf5::createTwin(name, hdf5::MemberOrder::ByCreation);
        hdf5::writeNumber(twin, "_nc3_strict", 1);
        addAttributes(twin, header.attributes);
        std::vector<Scale> scales = addBareScales(twin, header);
        std::vector<std::pair<Handle, const Variable*>> others;
        for (const Variable& variable : header.variables) {
            monitor.throwIfCancelled();
            Handle dataset = addVariable(twin, variable, header, file);
            if (isCoordinate(variable, header)) {
                check(H5DSset_scale(dataset, variable.name.c_str()));
                scales[variable.dimensions[0]].dataset = std::move(dataset);
            } else {
                others.emplace_back(std::move(dataset), &variable);
            }
        }
        for (const auto& [dataset, variable] : others) {
            monitor.throwIfCancelled();
            attachScales(dataset, *variable, scales);
        }
        return twin;
    }
};

} // namespace
} // namespace cdf

const FileFormat& netCdfFileFormat() {
    static const cdf::NetCdfFormat format;
    return format;
}

} // namespace lloydscope
