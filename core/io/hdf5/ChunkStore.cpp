#include "core/data/Memory.h"
#include "core/io/array/Tiles.h"
#include "core/io/hdf5/ChunkPipeline.h"
#include "core/io/hdf5/Hdf5Storage.h"
#include "core/io/hdf5/Stores.h"

#include <algorithm>
#include <limits>

namespace lloydscope::hdf5 {
namespace {

using array::Box;
using array::Extent;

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
    const Handle type(H5Dget_type(dataset));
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
        : Store({element.extended(chunking.extent), element.extended(chunking.chunk),
                 element.format.isExactInFloat()}),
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
        Bulk<std::byte> chunk;
        Bulk<std::byte> spare;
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
        struct Listing {
            const ChunkStore& store;
            hsize_t fileBytes;
            std::vector<Chunk> chunks;
            bool isWhole = true;
        } listing{*this, hsize_t(m_file->size()), std::vector<Chunk>(m_chunking.count)};
        const auto note = [](const hsize_t* corner, unsigned skipped, haddr_t address, hsize_t size,
                             void* data) noexcept -> int {
            auto& list = *static_cast<Listing*>(data);
            list.isWhole = size > 0 && size <= list.fileBytes && address <= list.fileBytes - size;
            if (const std::int64_t index = list.store.indexOf(corner); index != none)
                list.chunks[index] = {std::int64_t(address), std::uint32_t(size), skipped};
            return list.isWhole && !list.store.m_monitor.isCancelled() ? H5_ITER_CONT
                                                                       : H5_ITER_STOP;
        };
        check(H5Dchunk_iter(m_dataset, H5P_DEFAULT, note, &listing));
        m_monitor.throwIfCancelled();
        if (!listing.isWhole)
            throw Failure("the file is cut short");
        m_chunks = std::move(listing.chunks);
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

} // namespace

bool canListChunks(hid_t dataset) {
    H5D_chunk_index_t index{};
    check(H5Dget_chunk_index_type(dataset, &index));
    std::vector<hsize_t> limits(H5S_MAX_RANK);
    check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, limits.data()));
    return index != H5D_CHUNK_IDX_EARRAY || limits[0] == H5S_UNLIMITED;
}

std::unique_ptr<array::Store> openChunkStore(hid_t dataset, const array::Element& element,
                                             std::shared_ptr<const array::RawFile> file,
                                             const Monitor& monitor) {
    const Handle creation(H5Dget_create_plist(dataset));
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

} // namespace lloydscope::hdf5
