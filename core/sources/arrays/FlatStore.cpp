#include "core/sources/arrays/FlatStore.h"

#include "core/base/Memory.h"
#include "core/sources/FileFormat.h"
#include "core/sources/arrays/Store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <tbb/enumerable_thread_specific.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace lloydscope::array {
namespace {

template <typename Result>
Result checked(Result result) {
    if (result >= 0)
        return result;
    const int code = errno;
    requireDescriptor();
    throw Failure(std::generic_category().message(code));
}

/// Fits a core's second-level cache.
constexpr std::int64_t tileBytes = 512 << 10;
/// Copying so many bytes costs about as much as one more system call.
constexpr std::int64_t callBytes = 4096;

Store::Facts factsOf(const Extent& extent, const Element& element) {
    Extent grain(extent.size(), 1);
    if (!grain.empty() && element.extent.empty())
        grain.back() = std::clamp<std::int64_t>(callBytes / element.bytes, 1, extent.back());
    return element.facts(extent, grain);
}

class FlatStore final : public Store {
public:
    FlatStore(ByteReader reader, const Extent& extent, const Element& element,
              const Monitor& monitor)
        : Store(factsOf(extent, element)),
          m_reader(std::move(reader)),
          m_element(element),
          m_strides(element.strides(extent)),
          m_origin(m_strides.size(), 0),
          m_monitor(monitor),
          m_workers(affordableWorkers(facts().extent, tileBytes)) {}

    void read(const Box& box, const Target& target) override {
        const Plan plan = planFor(box, target);
        Tiles(box, plan.tile, box.start)
            .forEach(m_workers, m_monitor, [&](const Box& tile, int /*worker*/) {
                readTile(plan, tile, target.within(box, tile), m_buffers.local());
            });
    }
    bool isConcurrent() const override { return true; }

private:
    struct Plan {
        Extent tile;
        Extent strides;     ///< Of a tile in its buffer.
        std::size_t joined; ///< The axes from this one on are read by one call, gaps included.
        std::int64_t bytes;
        bool needsBuffer;
    };

    Plan planFor(const Box& box, const Target& target) const {
        const std::size_t rank = box.size.size();
        const std::int64_t numberBytes = m_element.format.bytes;
        Plan plan{Extent(rank, 1), m_strides, rank, numberBytes, !m_element.format.matches(target)};
        // Room is kept for the axis along which the target's cache lines run.
        std::int64_t kept = 1;
        for (std::size_t axis = 0; axis < rank; ++axis)
            kept *= target.strides[axis] == 1 ? std::min<std::int64_t>(box.size[axis], 32) : 1;
        for (std::size_t axis = rank; axis-- > 0;) {
            const bool isSingle = box.size[axis] == 1;
            if (plan.joined == axis + 1 && (isSingle || m_strides[axis] <= plan.bytes + callBytes))
                plan.joined = axis;
            else
                plan.strides[axis] = plan.bytes;
            if (target.strides[axis] == 1 && !isSingle)
                kept = 1;
            const std::int64_t stride = plan.strides[axis];
            plan.tile[axis] =
                std::clamp<std::int64_t>(tileBytes / kept / stride, 1, box.size[axis]);
            if (plan.tile[axis] > 1)
                plan.needsBuffer |=
                    stride != plan.bytes || stride != target.strides[axis] * numberBytes;
            plan.bytes += (plan.tile[axis] - 1) * stride;
        }
        return plan;
    }

    void readTile(const Plan& plan, const Box& tile, const Target& target,
                  Buffer<std::byte>& buffer) const {
        if (plan.needsBuffer)
            buffer.resize(plan.bytes);
        const auto asBytes = [](auto* values) { return reinterpret_cast<std::byte*>(values); };
        std::byte* bytes = plan.needsBuffer ? buffer.data() : std::visit(asBytes, target.values);

        std::int64_t calls = 1;
        std::int64_t length = m_element.format.bytes;
        for (std::size_t axis = 0; axis < tile.size.size(); ++axis) {
            if (axis < plan.joined)
                calls *= tile.size[axis];
            else
                length += (tile.size[axis] - 1) * m_strides[axis];
        }
        const std::int64_t corner = m_element.offset + distance(m_origin, tile.start, m_strides);
        for (std::int64_t call = 0; call < calls; ++call) {
            std::int64_t from = corner;
            std::byte* to = bytes;
            std::int64_t rest = call;
            for (std::size_t axis = plan.joined; axis-- > 0; rest /= tile.size[axis]) {
                from += rest % tile.size[axis] * m_strides[axis];
                to += rest % tile.size[axis] * plan.strides[axis];
            }
            m_reader(from, {to, std::size_t(length)});
        }
        if (plan.needsBuffer)
            convert(m_element.format, bytes, plan.strides, tile.size, target);
    }

    ByteReader m_reader;
    Element m_element;
    Extent m_strides;
    Extent m_origin;
    const Monitor& m_monitor;
    int m_workers;
    tbb::enumerable_thread_specific<Buffer<std::byte>> m_buffers;
};

} // namespace

RawFile::RawFile(const std::string& file)
    : m_descriptor(checked(open(file.c_str(), O_RDONLY | O_CLOEXEC))) {}

RawFile::RawFile(int descriptor) : m_descriptor(checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0))) {}

RawFile::~RawFile() {
    close(m_descriptor);
}

std::int64_t RawFile::size() const {
    struct stat status{};
    checked(fstat(m_descriptor, &status));
    return status.st_size;
}

bool RawFile::holds(std::int64_t bytes) const {
    for (off_t end = 0; bytes > 0;) {
        const off_t start = lseek(m_descriptor, end, SEEK_DATA);
        if (start < 0)
            return errno != ENXIO && size() - end >= bytes;
        end = checked(lseek(m_descriptor, start, SEEK_HOLE));
        bytes -= end - start;
    }
    return true;
}

void RawFile::read(std::int64_t position, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = pread(m_descriptor, bytes.data(), bytes.size(), position);
        if (count < 0 && errno == EINTR)
            continue;
        if (checked(count) == 0)
            throw Failure("the file is cut short");
        position += count;
        bytes = bytes.subspan(count);
    }
}

ByteReader readerOf(std::shared_ptr<const RawFile> file, std::int64_t start) {
    return [file = std::move(file), start](std::int64_t position, std::span<std::byte> bytes) {
        file->read(start + position, bytes);
    };
}

std::unique_ptr<Store> openFlatStore(ByteReader reader, const Extent& extent,
                                     const Element& element, const Monitor& monitor) {
    return std::make_unique<FlatStore>(std::move(reader), extent, element, monitor);
}

} // namespace lloydscope::array
