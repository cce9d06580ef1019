#include "core/sources/hdf5/OwnFormat.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Storage.h"

#include <libdeflate.h>

#include <array>
#include <cstring>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

constexpr std::size_t maxCompactBytes = 16 << 10;
/// Within libhdf5's default chunk cache, so that reading in small pieces inflates a chunk once.
constexpr std::size_t chunkBytes = 512 << 10;
constexpr int deflateLevel = 1;

/// What HDF5's shuffle filter would make of a chunk.
template <typename Size>
void shuffleBytes(std::span<const std::byte> chunk, Size valueBytes, std::byte* planes) {
    const std::size_t count = chunk.size() / valueBytes;
    for (std::size_t plane = 0; plane < valueBytes; ++plane) {
        for (std::size_t index = 0; index < count; ++index)
            planes[plane * count + index] = chunk[index * valueBytes + plane];
    }
}

/// A chunk as HDF5's shuffle and deflate filters take it. The low bytes of measured numbers are
/// noise, on which deflate is slowest, so such planes go into the zlib stream as stored blocks.
Buffer<std::byte> compress(std::span<const std::byte> chunk, std::size_t valueBytes) {
    Buffer<std::byte> planes(chunk.size());
    // With a size that it knows, the compiler uses vectors.
    if (valueBytes == 4)
        shuffleBytes(chunk, std::integral_constant<std::size_t, 4>(), planes.data());
    else if (valueBytes == 8)
        shuffleBytes(chunk, std::integral_constant<std::size_t, 8>(), planes.data());
    else
        shuffleBytes(chunk, valueBytes, planes.data());

    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(deflateLevel), libdeflate_free_compressor);
    if (!compressor)
        throw std::bad_alloc();
    Buffer<std::byte> packed(libdeflate_zlib_compress_bound(compressor.get(), planes.size()) + 256);
    std::byte* end = packed.data();
    const auto put = [&](std::initializer_list<std::size_t> bytes) {
        for (const std::size_t byte : bytes)
            *end++ = std::byte(byte);
    };
    const auto deflate = [&](std::span<const std::byte> bytes, std::size_t room) {
        return libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(), end, room);
    };

    put({0x78, 0x01});
    constexpr std::size_t probe = 2048;
    const std::size_t count = chunk.size() / valueBytes;
    std::span<const std::byte> rest(planes);
    while (count >= 8 * probe && rest.size() > count && deflate(rest.first(probe), probe) == 0) {
        for (std::size_t left = count; left > 0;) {
            const std::size_t size = std::min<std::size_t>(left, 0xffff);
            put({0, size, size >> 8, ~size, ~size >> 8});
            end = std::copy_n(rest.data(), size, end);
            rest = rest.subspan(size);
            left -= size;
        }
    }
    end += deflate(rest, packed.data() + packed.size() - end);
    const std::size_t checksum = libdeflate_adler32(1, planes.data(), planes.size());
    put({checksum >> 24, checksum >> 16, checksum >> 8, checksum});
    packed.resize(end - packed.data());
    return packed;
}

constexpr std::size_t pieceRows = 1 << 16;
/// Padding is worth it up to this many times the letters, plus a string's own overhead.
constexpr double paddingFactor = 8;
constexpr double overheadBytes = 64;

std::vector<const char*> textPointers(const Annotation& values) {
    std::vector<const char*> texts;
    texts.reserve(values.codes.size());
    for (const std::int64_t code : values.codes)
        texts.push_back(code == Annotation::missing ? "" : values.categories[code].c_str());
    return texts;
}

/// The length to pad to, or 0 for none; and the most bytes that the texts take.
std::pair<std::size_t, double> paddingFor(std::span<const char* const> texts) {
    std::size_t width = 1;
    double letters = 0;
    for (const char* text : texts) {
        const std::size_t length = std::strlen(text);
        width = std::max(width, length);
        letters += double(length);
    }
    const auto count = double(texts.size());
    if (double(width) * count <= paddingFactor * letters + overheadBytes * count)
        return {width, double(width) * count};
    return {0, 2 * (letters + overheadBytes * count)};
}

void writeStrings(hid_t file, const std::string& path, std::span<const char* const> texts,
                  const Monitor& monitor) {
    const std::size_t width = paddingFor(texts).first;
    if (width == 0) {
        writeVariableTexts(file, path, texts, monitor);
        return;
    }
    const Handle type = textType(width);
    ArrayWriter writer(file, path, type, {texts.size()}, monitor);
    std::vector<char> padded(width);
    for (const char* text : texts) {
        std::fill(std::copy_n(text, std::strlen(text), padded.begin()), padded.end(), '\0');
        writer.append(padded);
    }
}

/// In the order of Subject.
constexpr std::array subjectNames{"matrix", "table", "cells", "spectra"};

} // namespace

std::string wholePath(hid_t location, const std::string& path) {
    return path.starts_with('/') ? path : pathIn(objectPath(location), path);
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
        write(m_pending);
    m_pending.clear();
    m_bytesToCome = 0;
}

void ArrayWriter::appendBytes(std::span<const std::byte> bytes) {
    if (bytes.size() > m_bytesToCome)
        throw Failure("an array has more values than its shape");
    m_bytesToCome -= bytes.size();
    const std::size_t capacity =
        m_chunkBytes == 0 ? maxCompactBytes
                          : std::max<std::size_t>(1, batchBytes / m_chunkBytes) * m_chunkBytes;
    while (!bytes.empty()) {
        const bool needsNoCopy = m_pending.empty() && bytes.size() >= capacity;
        const std::span piece =
            bytes.first(needsNoCopy ? bytes.size() / capacity * capacity
                                    : std::min(bytes.size(), capacity - m_pending.size()));
        bytes = bytes.subspan(piece.size());
        if (needsNoCopy) {
            write(piece);
            continue;
        }
        m_pending.insert(m_pending.end(), piece.begin(), piece.end());
        if (m_pending.size() == capacity || m_bytesToCome == 0) {
            write(m_pending);
            m_pending.clear();
        }
    }
}

void ArrayWriter::write(std::span<const std::byte> bytes) {
    if (m_chunkBytes == 0) {
        check(H5Dwrite(m_dataset, m_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
        return;
    }
    if (m_extent[0] == H5S_UNLIMITED) {
        std::vector<hsize_t> extent = m_extent;
        extent[0] = m_nextRow + bytes.size() / (m_chunkBytes / m_chunkRows);
        check(H5Dset_extent(m_dataset, extent.data()));
    }
    const std::size_t valueBytes = H5Tget_size(m_type);
    std::vector<Buffer<std::byte>> slots(std::size_t(3) * threadCount());
    const auto pack = [&](std::size_t chunk) {
        m_monitor.throwIfCancelled();
        const std::span rest = bytes.subspan(chunk * m_chunkBytes);
        std::vector<std::byte> padded(rest.size() < m_chunkBytes ? m_chunkBytes : 0);
        if (!padded.empty())
            std::ranges::copy(rest, padded.begin());
        slots[chunk % slots.size()] =
            compress(padded.empty() ? rest.first(m_chunkBytes) : padded, valueBytes);
    };
    const auto store = [&](std::size_t chunk) {
        silence();
        const Buffer<std::byte>& packed = slots[chunk % slots.size()];
        const hsize_t corner[] = {m_nextRow, 0};
        check(H5Dwrite_chunk(m_dataset, H5P_DEFAULT, 0, corner, packed.size(), packed.data()));
        m_nextRow += m_chunkRows;
    };
    parallelInOrder(std::int64_t((bytes.size() - 1) / m_chunkBytes + 1), int(slots.size()), pack,
                    store);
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
    if (H5Tget_class(typeOf(m_dataset)) != H5Tget_class(type))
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

Handle writeVariableTexts(hid_t file, const std::string& path, std::span<const char* const> texts,
                          const Monitor& monitor) {
    const Handle type = textType();
    const Handle space = makeSpace({texts.size()});
    Handle dataset(
        H5Dcreate2(file, path.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    for (hsize_t first = 0; first < texts.size(); first += pieceRows) {
        monitor.throwIfCancelled();
        const hsize_t count = std::min<hsize_t>(pieceRows, texts.size() - first);
        check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
        check(H5Dwrite(dataset, type, makeSpace({count}), space, H5P_DEFAULT,
                       static_cast<const void*>(&texts[first])));
    }
    return dataset;
}

void writeNames(hid_t file, const std::string& path, std::span<const std::string> names,
                const Monitor& monitor) {
    std::vector<const char*> texts;
    texts.reserve(names.size());
    for (const std::string& name : names)
        texts.push_back(name.c_str());
    writeStrings(file, path, texts, monitor);
}

std::vector<std::string> readNames(hid_t file, const std::string& path, std::int64_t most,
                                   const Monitor& monitor) {
    const std::int64_t count =
        ArrayReader(file, path, ArrayReader::anyLength, 0, monitor).rowsLeft();
    if (count > most)
        throw Failure(wholePath(file, path) + " has the wrong shape");
    const Vector vector = Vector::at(file, path);
    if (!vector.isText())
        throw Failure(wholePath(file, path) + " has the wrong type");
    requireMemory(double(count) * 2 * overheadBytes, "Reading " + path + " in " + fileOf(file));
    std::vector<std::string> names;
    names.reserve(count);
    for (std::int64_t first = 0; first < count; first += pieceRows) {
        monitor.throwIfCancelled();
        const Annotation piece =
            vector.read(first, std::min<std::int64_t>(pieceRows, count - first));
        for (std::int64_t row = 0; row < piece.size(); ++row)
            names.push_back(piece.text(row));
    }
    return names;
}

void writeAnnotation(hid_t file, const std::string& path, const Annotation& values,
                     const Monitor& monitor) {
    switch (values.type) {
    case Annotation::Type::Text:
        return writeStrings(file, path, textPointers(values), monitor);
    case Annotation::Type::Integer:
        return writeArray(file, path, values.codes, monitor);
    case Annotation::Type::Float32:
        return writeArray(
            file, path, std::vector<float>(values.numbers.begin(), values.numbers.end()), monitor);
    case Annotation::Type::Float64:
        return writeArray(file, path, values.numbers, monitor);
    }
}

double storedBytes(const Annotation& values) {
    const double plain = values.type == Annotation::Type::Text
                             ? paddingFor(textPointers(values)).second
                             : 8 * double(values.size());
    return 1.01 * plain; // Deflate can add a little.
}

void writeAxis(hid_t file, const std::string& path, const Axis& axis, const Monitor& monitor) {
    const Handle group = createGroup(file, path);
    writeText(group, "name", axis.name);
    writeText(group, "unit", axis.unit);
    writeNumber(group, "length", axis.length);
    writeArray(file, path + "/values", axis.values, monitor);
}

Axis readAxis(hid_t file, const std::string& path, const Monitor& monitor) {
    const Handle group(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    Axis axis{readText(group, "name"), readText(group, "unit"),
              readNumber<std::int64_t>(group, "length"),
              readArray<double>(file, path + "/values", ArrayReader::anyLength, monitor, 0,
                                Gaps::Allowed)};
    if (axis.length < 1 || (!axis.values.empty() && std::ssize(axis.values) != axis.length))
        throw Failure(wholePath(file, path) + " has the wrong length");
    return axis;
}

void writeSubject(hid_t object, Subject subject) {
    writeText(object, "subject", subjectNames.at(std::size_t(subject)));
}

Subject readSubject(hid_t object) {
    const auto found = std::ranges::find(subjectNames, readText(object, "subject"));
    return found == subjectNames.end() ? Subject::Matrix : Subject(found - subjectNames.begin());
}

std::string exportKind(hid_t root) {
    try {
        return readText(root, exportMark);
    } catch (const Failure&) {
        return {};
    }
}

bool isRunFile(hid_t root) {
    try {
        return readText(root, "format") == runFileMark;
    } catch (const Failure&) {
        return false;
    }
}

void markAsExport(hid_t root, const std::string& kind) {
    if (hasAttribute(root, exportMark))
        check(H5Adelete(root, exportMark));
    writeText(root, exportMark, kind);
}

std::set<std::string> partsOfFile(hid_t file) {
    struct Visit {
        std::set<std::string> parts;
        std::string path;
    } visit;
    const auto addLink = [](hid_t, const char* path, const H5L_info2_t*, void* data) {
        static_cast<Visit*>(data)->parts.insert(path);
        return herr_t(H5_ITER_CONT);
    };
    const auto addObject = [](hid_t root, const char* path, const H5O_info2_t*, void* data) {
        const auto addAttribute = [](hid_t, const char* name, const H5A_info_t*, void* state) {
            auto& found = *static_cast<Visit*>(state);
            found.parts.insert(found.path + '@' + name);
            return herr_t(H5_ITER_CONT);
        };
        static_cast<Visit*>(data)->path = path;
        return H5Aiterate_by_name(root, path, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, addAttribute,
                                  data, H5P_DEFAULT);
    };
    check(H5Lvisit2(file, H5_INDEX_NAME, H5_ITER_NATIVE, addLink, &visit));
    check(H5Ovisit3(file, H5_INDEX_NAME, H5_ITER_NATIVE, addObject, &visit, H5O_INFO_BASIC));
    return std::move(visit.parts);
}

} // namespace lloydscope::hdf5
