#include "core/base/Memory.h"
#include "core/sources/arrays/FlatStore.h"
#include "core/sources/arrays/Store.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Filters.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Twin.h"
#include "core/sources/hdf5/Types.h"
#include "core/sources/hdf5/Virtual.h"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>

// The ways to a dataset's numbers. libhdf5 works under one lock for the whole process, so where it
// can tell where the bytes lie, they are read and unpacked without it.
namespace lloydscope::hdf5 {
namespace {

using array::Box;
using array::Extent;
using array::NumberFormat;

// One call of libhdf5 can be neither cancelled nor overtaken by another thread's, so each is small.
constexpr std::int64_t maxTileValues = 1 << 19;
constexpr std::int64_t maxTileChunks = 1024;

/// The format of a number type, if it has a usual one.
std::optional<NumberFormat> numberFormatOf(hid_t type) {
    using Kind = NumberFormat::Kind;
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_ENUM)
        return numberFormatOf(Handle(H5Tget_super(type)));
    const std::size_t bytes = H5Tget_size(type);
    const bool isSwapped = bytes > 1 && H5Tget_order(type) != H5Tget_order(H5T_NATIVE_INT);
    if (kind == H5T_FLOAT) {
        for (const hid_t usual : {H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F16LE, H5T_IEEE_F32BE,
                                  H5T_IEEE_F64BE, H5T_IEEE_F16BE, H5T_NATIVE_LDOUBLE}) {
            if (H5Tequal(type, usual) > 0)
                return NumberFormat{Kind::Float, int(bytes), isSwapped};
        }
    }
    if ((kind != H5T_INTEGER && kind != H5T_BITFIELD) || bytes > 8 || !std::has_single_bit(bytes) ||
        H5Tget_precision(type) != 8 * bytes)
        return std::nullopt;
    const bool isSigned = kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
    return NumberFormat{isSigned ? Kind::Signed : Kind::Unsigned, int(bytes), isSwapped};
}

/// What libhdf5 is asked for: the numbers as they are stored, unless only it can convert them.
struct LibraryRequest {
    Handle type;
    array::Element element;
};

LibraryRequest requestFor(hid_t dataset, const std::string& field) {
    using Kind = array::NumberFormat::Kind;
    const Handle stored = valueType(dataset, field);
    Handle type = scalarType(stored);
    array::NumberFormat format{Kind::Float, sizeof(double)};
    if (const auto usual = numberFormatOf(type)) {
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
    return {asField(std::move(type), field), {format, std::int64_t(bytes), 0, signedExtent(inner)}};
}

array::Store::Facts factsOf(hid_t dataset, const std::string& field,
                            const array::Element& element) {
    const Extent extent = signedExtent(extentOf(dataset));
    Extent grain = signedExtent(chunkExtent(dataset));
    grain.resize(extent.size(), 1);
    array::Store::Facts facts = element.facts(extent, grain);
    const Handle stored = scalarType(valueType(dataset, field));
    facts.isExactInFloat = isExactInFloat(stored);
    if (H5Tequal(stored, H5T_FLOAT_BFLOAT16LE) > 0 || H5Tequal(stored, H5T_FLOAT_BFLOAT16BE) > 0)
        facts.narrowType = ElementType::BFloat16;
    return facts;
}

/// Reads any dataset of numbers through libhdf5, on one core, in tiles of whole chunks.
class LibraryStore final : public array::Store {
public:
    LibraryStore(hid_t dataset, const std::string& field, LibraryRequest request,
                 const Monitor& monitor)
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
    LibraryRequest m_request;
    const Monitor& m_monitor;
    std::size_t m_rank; ///< Without the axes of an array type.
    bool m_isChunked;
    bool m_isVirtual;
    std::string m_file;
    std::uintmax_t m_fileBytes;
    std::vector<std::byte> m_buffer;
};

struct Chunk {
    std::int64_t address = 0;
    std::uint32_t bytes = 0; ///< 0 if it was never written.
    std::uint32_t skippedFilters = 0;
};

/// What a dataset's chunks have in common. The extents leave out the axes of an array type.
struct Chunking {
    Extent extent;
    Extent chunk;
    Extent counts;
    std::int64_t count = 1;
    double bytes = 0; ///< Of one unpacked chunk.
};

Chunking chunkingOf(hid_t dataset, const array::Element& element) {
    Chunking chunking{signedExtent(extentOf(dataset)), signedExtent(chunkExtent(dataset)), {}};
    if (chunking.chunk.size() != chunking.extent.size() ||
        std::ranges::count(chunking.chunk, 0) > 0)
        throw Failure("its chunks do not suit its shape");
    chunking.bytes = double(element.bytes);
    for (std::size_t axis = 0; axis < chunking.chunk.size(); ++axis) {
        chunking.counts.push_back((chunking.extent[axis] - 1) / chunking.chunk[axis] + 1);
        chunking.count *= chunking.counts.back();
        chunking.bytes *= double(chunking.chunk[axis]);
    }
    return chunking;
}

/// The element that stands for those never written.
std::vector<std::byte> fillElement(hid_t dataset, hid_t creation) {
    const Handle type = typeOf(dataset);
    std::vector<std::byte> fill(H5Tget_size(type));
    H5D_fill_value_t state{};
    check(H5Pfill_value_defined(creation, &state));
    if (state == H5D_FILL_VALUE_USER_DEFINED)
        check(H5Pget_fill_value(creation, type, fill.data()));
    return fill;
}

/// Reads and unpacks chunks on all cores. libhdf5 only says where they lie.
class ChunkStore final : public array::Store {
public:
    ChunkStore(hid_t dataset, hid_t creation, const array::Element& element, Chunking chunking,
               ChunkPipeline pipeline, std::shared_ptr<const array::RawFile> file,
               const Monitor& monitor)
        : Store(element.facts(chunking.extent, chunking.chunk)),
          m_dataset(Handle::share(dataset)),
          m_element(element),
          m_chunking(std::move(chunking)),
          m_strides(element.strides(m_chunking.chunk)),
          m_fill(fillElement(dataset, creation)),
          m_pipeline(std::move(pipeline)),
          m_file(std::move(file)),
          m_monitor(monitor),
          m_workers(array::affordableWorkers(facts().extent, 2 * m_chunking.bytes)) {}

    void read(const Box& box, const array::Target& target) override {
        if (m_chunks.empty())
            listChunks();
        // A read that ends within a chunk is mostly followed by one that begins there.
        std::vector<std::int64_t> served;
        for (const Worker& worker : m_workers) {
            if (const auto tile = overlap(worker.holds, box)) {
                deliver(worker.chunk.data(), m_strides, *tile, target.within(box, *tile));
                served.push_back(worker.holds);
            }
        }
        array::Tiles(box, facts().grain, Extent(box.size.size(), 0))
            .forEach(int(m_workers.size()), m_monitor, [&](const Box& tile, int worker) {
                const std::int64_t index = indexOf(tile.start.data());
                if (std::ranges::find(served, index) == served.end())
                    readTile(index, tile, target.within(box, tile), m_workers[worker]);
            });
    }

private:
    static constexpr std::int64_t none = -1;

    struct alignas(64) Worker {
        Buffer<std::byte> chunk;
        Buffer<std::byte> spare;
        std::int64_t holds = none;
    };

    /// Of the chunk that holds a position; none beyond the extent.
    template <typename Position>
    std::int64_t indexOf(const Position* position) const {
        return chunkIndex(m_chunking.extent, m_chunking.chunk, position).value_or(none);
    }

    std::optional<Box> overlap(std::int64_t index, Box box) const {
        if (index == none)
            return std::nullopt;
        const Extent& counts = m_chunking.counts;
        for (std::size_t axis = counts.size(); axis-- > 0; index /= counts[axis]) {
            const std::int64_t length = m_chunking.chunk[axis];
            const std::int64_t corner = index % counts[axis] * length;
            const std::int64_t end = std::min(corner + length, box.start[axis] + box.size[axis]);
            box.start[axis] = std::max(corner, box.start[axis]);
            box.size[axis] = end - box.start[axis];
            if (box.size[axis] <= 0)
                return std::nullopt;
        }
        return box;
    }

    void listChunks() {
        silence();
        const double bytes = 2 * m_chunking.bytes * double(m_workers.size());
        if (bytes > 64e6)
            requireMemory(bytes, "Unpacking the chunks of " + fileOf(m_dataset));
        const auto fileBytes = hsize_t(m_file->size());
        std::vector<Chunk> chunks(m_chunking.count);
        bool isWhole = true;
        forEachChunk(m_dataset,
                     [&](const hsize_t* corner, unsigned skipped, haddr_t address, hsize_t size) {
                         isWhole = size > 0 && size <= fileBytes && address <= fileBytes - size;
                         if (const std::int64_t index = indexOf(corner); index != none)
                             chunks[index] = {std::int64_t(address), std::uint32_t(size), skipped};
                         return isWhole && !m_monitor.isCancelled();
                     });
        m_monitor.throwIfCancelled();
        if (!isWhole)
            throw Failure("the file is cut short");
        m_chunks = std::move(chunks);
    }

    void readTile(std::int64_t index, const Box& tile, const array::Target& target,
                  Worker& worker) const {
        const Chunk& stored = m_chunks[index];
        if (stored.bytes == 0) {
            Extent strides = m_strides;
            std::fill_n(strides.begin(), m_chunking.chunk.size(), 0);
            deliver(m_fill.data(), strides, tile, target);
            return;
        }
        worker.holds = none;
        worker.chunk.clear();
        worker.chunk.resize(stored.bytes);
        m_file->read(stored.address, worker.chunk);
        m_pipeline.unpack(worker.chunk, stored.skippedFilters, worker.spare);
        worker.holds = index;
        deliver(worker.chunk.data(), m_strides, tile, target);
    }

    void deliver(const std::byte* chunk, const Extent& strides, const Box& tile,
                 const array::Target& target) const {
        std::int64_t offset = m_element.offset;
        for (std::size_t axis = 0; axis < strides.size(); ++axis)
            offset += tile.start[axis] % facts().grain[axis] * strides[axis];
        convert(m_element.format, chunk + offset, strides, tile.size, target);
    }

    Handle m_dataset;
    array::Element m_element;
    Chunking m_chunking;
    Extent m_strides; ///< Within a chunk.
    std::vector<std::byte> m_fill;
    ChunkPipeline m_pipeline;
    std::shared_ptr<const array::RawFile> m_file;
    const Monitor& m_monitor;
    std::vector<Worker> m_workers;
    std::vector<Chunk> m_chunks; ///< Listed by the first read.
};

/// Null for chunks that only libhdf5 can find or unpack.
std::unique_ptr<array::Store> openChunkStore(hid_t dataset, const array::Element& element,
                                             std::shared_ptr<const array::RawFile> file,
                                             const Monitor& monitor) {
    const Handle creation = creationOf(dataset);
    Chunking chunking = chunkingOf(dataset, element);
    // The list of chunks must stay small beside their values.
    const std::int64_t mostChunks = chunking.bytes < 16 * sizeof(Chunk) ? 1 << 18 : 1 << 24;
    unsigned options = 0;
    check(H5Pget_chunk_opts(creation, &options));
    if (chunking.count > mostChunks || chunking.bytes > std::numeric_limits<std::int32_t>::max() ||
        options != 0 || !canListChunks(dataset))
        return nullptr;
    auto pipeline = ChunkPipeline::of(creation, std::size_t(chunking.bytes));
    if (!pipeline)
        return nullptr;
    return std::make_unique<ChunkStore>(dataset, creation, element, std::move(chunking),
                                        std::move(*pipeline), std::move(file), monitor);
}

/// Whether a type has the size and offsets in the file that libhdf5 reports.
bool isSelfContained(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_COMPOUND:
        for (int member = 0; member < H5Tget_nmembers(type); ++member) {
            if (!isSelfContained(Handle(H5Tget_member_type(type, member))))
                return false;
        }
        return true;
    case H5T_ARRAY:
        return isSelfContained(scalarType(type));
    case H5T_STRING:
        return H5Tis_variable_str(type) == 0;
    case H5T_VLEN:
    case H5T_REFERENCE:
        return false;
    default:
        return true;
    }
}

std::optional<array::Element> storedElement(hid_t dataset, const std::string& field) {
    const Handle whole = typeOf(dataset);
    const Handle type = valueType(dataset, field);
    const auto format = numberFormatOf(scalarType(type));
    if (!format || !isSelfContained(whole))
        return std::nullopt;
    const std::size_t offset =
        field.empty() ? 0 : H5Tget_member_offset(whole, H5Tget_member_index(whole, field.c_str()));
    array::Element element{*format, std::int64_t(H5Tget_size(whole)), std::int64_t(offset),
                           signedExtent(arrayExtent(type))};
    if (double(offset) + format->bytes * productOf(element.extent) > double(element.bytes))
        throw Failure("its type is larger than its elements");
    return element;
}

/// All datasets of a file share one descriptor, as a group may have more than a process can open.
std::shared_ptr<const array::RawFile> sharedRawFile(int descriptor) {
    static std::mutex mutex;
    static std::map<std::pair<dev_t, ino_t>, std::weak_ptr<const array::RawFile>> files;
    struct stat status{};
    if (fstat(descriptor, &status) != 0)
        return nullptr;
    const std::scoped_lock lock(mutex);
    std::erase_if(files, [](const auto& entry) { return entry.second.expired(); });
    auto& known = files[{status.st_dev, status.st_ino}];
    auto file = known.lock();
    if (!file)
        known = file = std::make_shared<const array::RawFile>(descriptor);
    return file;
}

/// Null unless the dataset lies in one ordinary file, to which libhdf5 has nothing left to write.
std::shared_ptr<const array::RawFile> rawFileOf(hid_t dataset) {
    const Handle file(H5Iget_file_id(dataset));
    const Handle access(H5Fget_access_plist(file));
    unsigned intent = 0;
    check(H5Fget_intent(file, &intent));
    if (intent != H5F_ACC_RDONLY || H5Pget_driver(access) != H5FD_SEC2)
        return nullptr;
    void* descriptor = nullptr;
    check(H5Fget_vfd_handle(file, access, &descriptor));
    return sharedRawFile(*static_cast<int*>(descriptor));
}

std::unique_ptr<array::Store> openDirectly(hid_t dataset, const array::Element& element,
                                           const Monitor& monitor) {
    const Handle creation = creationOf(dataset);
    const array::Extent extent = signedExtent(extentOf(dataset));
    if (array::ByteReader values = twinValues(dataset))
        return array::openFlatStore(std::move(values), extent, element, monitor);
    if (H5Pget_external_count(creation) > 0)
        return array::openFlatStore(externalReader(dataset, creation), extent, element, monitor);
    const H5D_layout_t layout = H5Pget_layout(creation);
    const auto file =
        layout == H5D_CHUNKED || layout == H5D_CONTIGUOUS ? rawFileOf(dataset) : nullptr;
    if (!file)
        return nullptr;
    if (layout == H5D_CHUNKED)
        return openChunkStore(dataset, element, file, monitor);
    if (H5Dget_storage_size(dataset) == 0)
        return nullptr;
    const auto reader = [file, start = H5Dget_offset(dataset)](std::int64_t position,
                                                               std::span<std::byte> bytes) {
        file->read(std::int64_t(start + position), bytes);
    };
    return array::openFlatStore(reader, extent, element, monitor);
}

} // namespace

std::unique_ptr<array::Store> openStore(hid_t dataset, const std::string& field,
                                        const Monitor& monitor) {
    const auto element = storedElement(dataset, field);
    auto store = element ? openDirectly(dataset, *element, monitor) : nullptr;
    if (store)
        return store;
    return std::make_unique<LibraryStore>(dataset, field, requestFor(dataset, field), monitor);
}

} // namespace lloydscope::hdf5
