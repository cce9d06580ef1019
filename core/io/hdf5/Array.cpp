#include "core/io/hdf5/Array.h"

#include "core/io/hdf5/Hdf5Types.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <limits>

namespace lloydscope::hdf5 {
namespace {

using Extent = std::vector<hsize_t>;

// One call of libhdf5 can be neither cancelled nor overtaken by another thread's, so each is small.
constexpr hsize_t maxTileValues = 1 << 19;
constexpr hsize_t maxTileChunks = 1024;

/// Reads a range of rows as a few boxes, and each box in tiles of whole chunks.
class DenseSource final : public RowSource {
public:
    DenseSource(Handle dataset, SourceInfo info, const Monitor* monitor)
        : m_dataset(std::move(dataset)),
          m_monitor(monitor),
          m_extent(extentOf(m_dataset)),
          m_file(fileOf(m_dataset)),
          m_fileBytes(fileBytes()) {
        describe() = std::move(info);
        const Handle type(H5Dget_type(m_dataset));
        m_element = arrayExtent(type);
        m_exact = hdf5::isExactInFloat(scalarType(type));

        const bool lastAxisIsColumns = m_element.empty() && m_extent.size() > 1;
        m_rowsPerStep.assign(m_extent.size() - (lastAxisIsColumns ? 1 : 0), 1);
        for (std::size_t axis = m_rowsPerStep.size() - 1; axis > 0; --axis)
            m_rowsPerStep[axis - 1] = m_rowsPerStep[axis] * m_extent[axis];
        planTiles();
    }

    bool isExactInFloat() const override { return m_exact; }
    std::int64_t blockRows() const override { return m_blockRows; }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, values);
    }

private:
    void planTiles() {
        m_tile = chunkExtent(m_dataset);
        hsize_t chunks = m_tile.empty() ? maxTileValues : maxTileChunks;
        m_tile.resize(m_extent.size(), 1);
        hsize_t values = m_element.empty() ? 1 : m_element[0];
        for (std::size_t axis = m_tile.size(); axis-- > 0;) {
            m_tile[axis] = std::clamp<hsize_t>(m_tile[axis], 1, m_extent[axis]);
            values *= m_tile[axis];
            if (axis < m_rowsPerStep.size() && m_tile[axis] > 1)
                m_blockRows = std::int64_t(m_tile[axis] * m_rowsPerStep[axis]);
        }
        chunks = std::clamp<hsize_t>(maxTileValues / values, 1, chunks);
        for (std::size_t axis = m_tile.size(); axis-- > 0;) {
            const hsize_t factor = std::min(chunks, (m_extent[axis] - 1) / m_tile[axis] + 1);
            m_tile[axis] *= factor;
            chunks /= factor;
        }
    }

    std::uintmax_t fileBytes() const {
        std::error_code gone;
        const std::uintmax_t bytes = std::filesystem::file_size(m_file, gone);
        return gone ? 0 : bytes;
    }

    template <typename T>
    void readRows(hsize_t first, hsize_t count, T* values) {
        silence();
        try {
            if (first > hsize_t(info().rows) || count > info().rows - first)
                throw Failure("there are no such rows");
            const Handle type(m_element.empty()
                                  ? H5Tcopy(nativeType<T>())
                                  : H5Tarray_create2(nativeType<T>(), 1, m_element.data()));
            while (count > 0) {
                const hsize_t rows = readLargestBox(first, count, type, values);
                first += rows;
                count -= rows;
                values += rows * info().columns;
            }
            // libhdf5 reads zeros beyond the end of a file.
            if (fileBytes() < m_fileBytes)
                throw Failure("the file was cut short or removed while it was being read");
        } catch (const Failure& failure) {
            std::string_view cause = failure.what();
            if (cause.find("filter returned failure") != std::string_view::npos ||
                cause.find("inflate() failed") != std::string_view::npos)
                cause = "its compressed data cannot be unpacked";
            throw Error(std::format("Cannot read {} in {}: {}. If the file is damaged, copy or "
                                    "download it again.",
                                    info().dataset, info().file, cause));
        }
    }

    /// Returns how many of the rows the box held.
    hsize_t readLargestBox(hsize_t first, hsize_t count, hid_t type, void* values) const {
        Extent start(m_extent.size(), 0);
        Extent size = m_extent;
        for (std::size_t axis = 0;; ++axis) {
            const hsize_t step = m_rowsPerStep[axis];
            start[axis] = first / step % m_extent[axis];
            size[axis] = 1;
            if (first % step == 0 && count >= step) {
                size[axis] = std::min(count / step, m_extent[axis] - start[axis]);
                readBox(start, size, type, values);
                return size[axis] * step;
            }
        }
    }

    void readBox(const Extent& start, const Extent& size, hid_t type, void* values) const {
        const Handle fileSpace(H5Dget_space(m_dataset));
        const Handle memorySpace = makeSpace(size);
        const std::size_t rank = size.size();
        Extent offset(rank, 0);
        Extent corner(rank);
        Extent part(rank);
        for (bool more = true; more;) {
            if (m_monitor != nullptr)
                m_monitor->throwIfCancelled();
            for (std::size_t axis = 0; axis < rank; ++axis) {
                corner[axis] = start[axis] + offset[axis];
                part[axis] =
                    std::min(m_tile[axis] - corner[axis] % m_tile[axis], size[axis] - offset[axis]);
            }
            check(H5Sselect_hyperslab(fileSpace, H5S_SELECT_SET, corner.data(), nullptr,
                                      part.data(), nullptr));
            check(H5Sselect_hyperslab(memorySpace, H5S_SELECT_SET, offset.data(), nullptr,
                                      part.data(), nullptr));
            check(H5Dread(m_dataset, type, memorySpace, fileSpace, H5P_DEFAULT, values));
            more = false;
            for (std::size_t axis = rank; !more && axis-- > 0;) {
                offset[axis] = (offset[axis] + part[axis]) % size[axis];
                more = offset[axis] != 0;
            }
        }
    }

    Handle m_dataset;
    const Monitor* m_monitor;
    Extent m_extent;
    std::string m_file; ///< Differs from the source's behind an external link.
    std::uintmax_t m_fileBytes;
    Extent m_element;     ///< The length of an array type, whose members are then the columns.
    Extent m_rowsPerStep; ///< For each axis that counts rows.
    Extent m_tile;
    std::int64_t m_blockRows = 1;
    bool m_exact = false;
};

std::string whatItHolds(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return "text";
    case H5T_COMPOUND:
        return "compound records";
    case H5T_ENUM:
        return "categories";
    case H5T_VLEN:
        return "lists of varying length";
    default:
        return typeName(type) + " values";
    }
}

} // namespace

MatrixShape measureArray(hid_t dataset, const ArrayPlan& /*plan*/) {
    const auto refuse = [](const std::string& problem) {
        return MatrixShape{.obstacle = Obstacle{problem, "Choose an array of numbers."}};
    };
    const Handle type(H5Dget_type(dataset));
    const Extent element = arrayExtent(type);
    if (!isNumber(scalarType(type)) || element.size() > 1)
        return refuse("holds " + whatItHolds(type));
    Extent extent = extentOf(dataset);
    if (extent.empty())
        return refuse("is a single value");
    extent.insert(extent.end(), element.begin(), element.end());
    if (std::ranges::count(extent, 0) > 0)
        return refuse("is empty");

    const hsize_t columns = extent.size() > 1 ? extent.back() : 1;
    hsize_t values = 1;
    for (const hsize_t length : extent) {
        if (length > std::numeric_limits<std::int64_t>::max() / sizeof(double) / values)
            return refuse("declares more values than any machine holds");
        values *= length;
    }
    if (columns > std::numeric_limits<int>::max())
        return refuse("has more than 2,147,483,647 columns");
    if (auto obstacle = storageObstacle(dataset))
        return {.obstacle = std::move(obstacle)};
    return {std::int64_t(values / columns), int(columns), std::nullopt};
}

std::unique_ptr<RowSource> openArray(hid_t dataset, SourceInfo info, const Monitor& monitor,
                                     const ArrayPlan& plan) {
    const MatrixShape shape = measureArray(dataset, plan);
    info.rows = shape.rows;
    info.columns = shape.columns;
    return std::make_unique<DenseSource>(Handle::share(dataset), std::move(info), &monitor);
}

} // namespace lloydscope::hdf5
