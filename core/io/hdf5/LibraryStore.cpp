#include "core/data/Memory.h"
#include "core/io/array/Tiles.h"
#include "core/io/hdf5/Hdf5Storage.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Stores.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::hdf5 {
namespace {

using array::Box;
using array::Extent;

// One call of libhdf5 can be neither cancelled nor overtaken by another thread's, so each is small.
constexpr std::int64_t maxTileValues = 1 << 19;
constexpr std::int64_t maxTileChunks = 1024;

/// What libhdf5 is asked for: the numbers as they are stored, unless only it can convert them.
struct Request {
    Handle type;
    array::Element element;
};

Request requestFor(hid_t dataset, const std::string& field) {
    using Kind = array::NumberFormat::Kind;
    const Handle stored = valueType(dataset, field);
    Handle type = scalarType(stored);
    array::NumberFormat format{Kind::Float, sizeof(double)};
    if (const auto usual = formatOf(type)) {
        format = *usual;
    } else if (H5Tget_class(type) == H5T_BITFIELD) {
        type = Handle(H5Tcopy(H5T_NATIVE_B64));
        format.kind = Kind::Unsigned;
    } else {
        type = Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    }
    const std::vector<hsize_t> inner = arrayExtent(stored);
    if (!inner.empty())
        type = Handle(H5Tarray_create2(type, unsigned(inner.size()), inner.data()));
    const std::size_t bytes = H5Tget_size(type);
    if (!field.empty()) {
        Handle record(H5Tcreate(H5T_COMPOUND, bytes));
        check(H5Tinsert(record, field.c_str(), 0, type));
        type = std::move(record);
    }
    return {std::move(type), {format, std::int64_t(bytes), 0, signedExtent(inner)}};
}

array::Store::Facts factsOf(hid_t dataset, const std::string& field,
                            const array::Element& element) {
    const Extent extent = signedExtent(extentOf(dataset));
    Extent grain = signedExtent(chunkExtent(dataset));
    grain.resize(extent.size(), 1);
    return {element.extended(extent), element.extended(grain),
            isExactInFloat(scalarType(valueType(dataset, field)))};
}

/// Reads a box in tiles of whole chunks.
class LibraryStore final : public array::Store {
public:
    LibraryStore(hid_t dataset, const std::string& field, Request request, const Monitor& monitor)
        : Store(factsOf(dataset, field, request.element)),
          m_dataset(Handle::share(dataset)),
          m_request(std::move(request)),
          m_monitor(monitor),
          m_rank(facts().extent.size() - m_request.element.extent.size()),
          m_isChunked(!chunkExtent(dataset).empty()),
          m_isVirtual(isVirtual(dataset)),
          m_file(fileOf(dataset)),
          m_fileBytes(fileBytes()) {}

    void read(const Box& box, const array::Target& target) override {
        silence();
        array::Tiles(box, tileFor(box), Extent(box.size.size(), 0))
            .forEach(1, m_monitor,
                     [&](const Box& tile, int) { readTile(tile, target.within(box, tile)); });
        // libhdf5 reads zeros beyond the end of a file.
        if (fileBytes() < m_fileBytes)
            throw Failure("the file was cut short or removed while it was being read");
    }

private:
    Extent tileFor(const Box& box) const {
        Extent tile = facts().grain;
        std::int64_t chunks = maxTileValues;
        for (std::size_t axis = 0; axis < tile.size(); ++axis) {
            tile[axis] = std::clamp<std::int64_t>(tile[axis], 1, facts().extent[axis]);
            chunks /= tile[axis];
        }
        chunks = std::clamp<std::int64_t>(chunks, 1, m_isChunked ? maxTileChunks : maxTileValues);
        for (std::size_t axis = m_rank; axis-- > 0;) {
            const std::int64_t factor = std::min(chunks, (box.size[axis] - 1) / tile[axis] + 1);
            tile[axis] *= factor;
            chunks /= factor;
        }
        return tile;
    }

    void readTile(const Box& tile, const array::Target& target) {
        const array::Element& element = m_request.element;
        const auto outer = std::ptrdiff_t(m_rank);
        const std::vector<hsize_t> start(tile.start.begin(), tile.start.begin() + outer);
        const std::vector<hsize_t> size(tile.size.begin(), tile.size.begin() + outer);
        const Handle fileSpace(H5Dget_space(m_dataset));
        if (m_rank > 0) {
            check(H5Sselect_hyperslab(fileSpace, H5S_SELECT_SET, start.data(), nullptr, size.data(),
                                      nullptr));
        }
        const std::size_t bytes = check(H5Sget_select_npoints(fileSpace)) * element.bytes;
        if (bytes > m_buffer.capacity() && bytes > maxTileValues * sizeof(double))
            requireMemory(2 * double(bytes), "Unpacking a chunk of " + m_file);
        // libhdf5 leaves alone what was never written and has no fill value.
        m_buffer.assign(bytes, std::byte(0));
        check(H5Dread(m_dataset, m_request.type, makeSpace(size), fileSpace, H5P_DEFAULT,
                      m_buffer.data()));

        if (m_isVirtual)
            requireDescriptor();
        const Extent strides = element.strides(signedExtent(size));
        Extent corner = signedExtent(start);
        corner.resize(strides.size(), 0);
        convert(element.format, m_buffer.data() + array::distance(corner, tile.start, strides),
                strides, tile.size, target);
    }

    std::uintmax_t fileBytes() const {
        std::error_code gone;
        const std::uintmax_t bytes = std::filesystem::file_size(m_file, gone);
        return gone ? 0 : bytes;
    }

    Handle m_dataset;
    Request m_request;
    const Monitor& m_monitor;
    std::size_t m_rank; ///< Without the axes of an array type.
    bool m_isChunked;
    bool m_isVirtual;
    std::string m_file;
    std::uintmax_t m_fileBytes;
    std::vector<std::byte> m_buffer;
};

} // namespace

std::unique_ptr<array::Store> openLibraryStore(hid_t dataset, const std::string& field,
                                               const Monitor& monitor) {
    return std::make_unique<LibraryStore>(dataset, field, requestFor(dataset, field), monitor);
}

} // namespace lloydscope::hdf5
