#include "core/io/hdf5/Hdf5Arrays.h"

#include "core/data/Memory.h"
#include "core/io/hdf5/Hdf5Storage.h"

#include <libdeflate.h>
#include <tbb/parallel_for.h>

#include <memory>

namespace lloydscope::hdf5 {
namespace {

constexpr std::size_t maxCompactBytes = 16 << 10;
/// Within libhdf5's default chunk cache, so that reading in small pieces inflates a chunk once.
constexpr std::size_t chunkBytes = 512 << 10;
constexpr int deflateLevel = 1;

/// What HDF5's shuffle and deflate filters would make of a chunk.
std::vector<std::byte> compress(std::span<const std::byte> chunk, std::size_t valueBytes) {
    const std::size_t count = chunk.size() / valueBytes;
    std::vector<std::byte> planes(chunk.size());
    for (std::size_t plane = 0; plane < valueBytes; ++plane) {
        std::byte* target = planes.data() + plane * count;
        for (std::size_t index = 0; index < count; ++index)
            target[index] = chunk[index * valueBytes + plane];
    }
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(deflateLevel), libdeflate_free_compressor);
    if (!compressor)
        throw std::bad_alloc();
    std::vector<std::byte> packed(libdeflate_zlib_compress_bound(compressor.get(), planes.size()));
    packed.resize(libdeflate_zlib_compress(compressor.get(), planes.data(), planes.size(),
                                           packed.data(), packed.size()));
    return packed;
}

} // namespace

std::string wholePath(hid_t location, const std::string& path) {
    if (path.starts_with('/'))
        return path;
    const std::string group =
        fetchText([&](char* text, std::size_t size) { return H5Iget_name(location, text, size); });
    return group + (group.ends_with('/') ? "" : "/") + path;
}

Handle createGroup(hid_t file, const std::string& path) {
    const Handle creation(H5Pcreate(H5P_GROUP_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    return Handle(H5Gcreate2(file, path.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT));
}

ArrayWriter::ArrayWriter(hid_t file, const std::string& path, hid_t type,
                         const std::vector<hsize_t>& extent, const Monitor& monitor)
    : m_monitor(monitor), m_type(type), m_extent(extent) {
    const std::size_t rowBytes = H5Tget_size(type) * (extent.size() > 1 ? extent[1] : 1);
    const bool grows = extent[0] == H5S_UNLIMITED;
    m_bytesToCome = grows ? SIZE_MAX : extent[0] * rowBytes;
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    if (m_bytesToCome > maxCompactBytes) {
        std::vector<hsize_t> chunk = extent;
        chunk[0] = m_chunkRows = std::clamp<hsize_t>(chunkBytes / rowBytes, 1, extent[0]);
        m_chunkBytes = m_chunkRows * rowBytes;
        check(H5Pset_chunk(creation, int(chunk.size()), chunk.data()));
        check(H5Pset_shuffle(creation));
        check(H5Pset_deflate(creation, deflateLevel));
    } else if (m_bytesToCome > 0) {
        check(H5Pset_layout(creation, H5D_COMPACT));
    }
    std::vector<hsize_t> initial = extent;
    initial[0] = grows ? 0 : extent[0];
    const Handle space(H5Screate_simple(int(extent.size()), initial.data(), extent.data()));
    m_dataset =
        Handle(H5Dcreate2(file, path.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

void ArrayWriter::finish() {
    if (!m_pending.empty())
        writeChunks();
    m_pending.clear();
    m_bytesToCome = 0;
}

void ArrayWriter::appendBytes(std::span<const std::byte> bytes) {
    if (bytes.size() > m_bytesToCome)
        throw Failure("an array has more values than its shape");
    const std::size_t capacity =
        m_chunkBytes == 0 ? maxCompactBytes
                          : std::max<std::size_t>(1, batchBytes / m_chunkBytes) * m_chunkBytes;
    while (!bytes.empty()) {
        const std::span piece = bytes.first(std::min(bytes.size(), capacity - m_pending.size()));
        m_pending.insert(m_pending.end(), piece.begin(), piece.end());
        bytes = bytes.subspan(piece.size());
        m_bytesToCome -= piece.size();
        if (m_pending.size() < capacity && m_bytesToCome > 0)
            return;
        if (m_chunkBytes > 0)
            writeChunks();
        else
            check(H5Dwrite(m_dataset, m_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, m_pending.data()));
        m_pending.clear();
    }
}

void ArrayWriter::writeChunks() {
    if (m_extent[0] == H5S_UNLIMITED) {
        std::vector<hsize_t> extent = m_extent;
        extent[0] = m_nextRow + m_pending.size() / (m_chunkBytes / m_chunkRows);
        check(H5Dset_extent(m_dataset, extent.data()));
    }
    std::vector<std::vector<std::byte>> packed((m_pending.size() - 1) / m_chunkBytes + 1);
    m_pending.resize(packed.size() * m_chunkBytes);
    const std::size_t valueBytes = H5Tget_size(m_type);
    tbb::parallel_for(std::size_t(0), packed.size(), [&](std::size_t chunk) {
        m_monitor.throwIfCancelled();
        packed[chunk] =
            compress(std::span(m_pending).subspan(chunk * m_chunkBytes, m_chunkBytes), valueBytes);
    });
    for (const std::vector<std::byte>& chunk : packed) {
        const hsize_t corner[] = {m_nextRow, 0};
        check(H5Dwrite_chunk(m_dataset, H5P_DEFAULT, 0, corner, chunk.size(), chunk.data()));
        m_nextRow += m_chunkRows;
    }
}

ArrayReader::ArrayReader(hid_t file, const std::string& path, std::int64_t rows, hsize_t columns,
                         const Monitor& monitor)
    : m_monitor(monitor),
      m_path(wholePath(file, path)),
      m_width(std::max<hsize_t>(1, columns)),
      m_blockValues(std::max<hsize_t>(1, (1 << 20) / m_width) * m_width) {
    if (H5Lexists(file, path.c_str(), H5P_DEFAULT) <= 0)
        throw Failure(m_path + " is missing");
    m_dataset = Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
    m_extent = extentOf(m_dataset);
    if (m_extent.size() != (columns > 0 ? 2 : 1) || (columns > 0 && m_extent[1] != columns) ||
        rowsLeft() < 0 || (rows != anyLength && rowsLeft() != rows)) {
        std::string found;
        for (const hsize_t length : m_extent)
            found += (found.empty() ? "" : " x ") + std::to_string(length);
        throw Failure(m_path + " has the wrong shape, " + (found.empty() ? "a scalar" : found) +
                      " instead of " + (rows == anyLength ? "N" : std::to_string(rows)) +
                      (columns > 0 ? " x " + std::to_string(columns) : ""));
    }
    if (const std::optional<Obstacle> obstacle = storageObstacle(m_dataset))
        throw Failure(m_path + ' ' + obstacle->problem);
    if (!isWritten(m_dataset, 1))
        throw Failure(m_path + " has parts that were never written");
}

std::size_t ArrayReader::admit(std::int64_t rows, hid_t type) const {
    if (rows < 0 || rows > rowsLeft())
        throw Failure(m_path + " is too short");
    if (H5Tget_class(Handle(H5Dget_type(m_dataset))) != H5Tget_class(type))
        throw Failure(m_path + " has the wrong type");
    requireMemory(double(rows) * double(m_width) * double(H5Tget_size(type)),
                  "Reading " + m_path + " in " + fileOf(m_dataset));
    return rows * m_width;
}

void ArrayReader::read(std::size_t count, hid_t type, void* values) {
    m_monitor.throwIfCancelled();
    std::vector<hsize_t> size = m_extent;
    size[0] = count / m_width;
    const hsize_t corner[] = {m_nextRow, 0};
    const Handle space(H5Dget_space(m_dataset));
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, corner, nullptr, size.data(), nullptr));
    check(H5Dread(m_dataset, type, makeSpace(size), space, H5P_DEFAULT, values));
    m_nextRow += size[0];
}

} // namespace lloydscope::hdf5
