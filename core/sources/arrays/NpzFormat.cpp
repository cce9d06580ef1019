#include "core/sources/Unpacking.h"
#include "core/sources/arrays/NamedArrays.h"

#include <zip.h>

#include <algorithm>
#include <array>

namespace lloydscope {
namespace npz {
namespace {

constexpr std::string_view ending = ".npy";

/// libzip serves one thread at a time.
struct Archive {
    explicit Archive(const std::string& file) {
        int code = 0;
        zip.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
        if (!zip) {
            requireDescriptor();
            throw Failure("its ZIP directory is missing or broken");
        }
    }

    std::unique_ptr<zip_t, void (*)(zip_t*)> zip{nullptr, zip_discard};
    std::mutex mutex;
};

/// One file of an archive.
class Member final : public Unpacker {
public:
    Member(std::shared_ptr<Archive> archive, const zip_stat_t& facts, const Monitor& monitor)
        : m_archive(std::move(archive)),
          m_size(facts.size),
          m_monitor(monitor),
          m_file(zip_fopen_index(m_archive->zip.get(), facts.index, 0), zip_fclose) {
        if (!m_file)
            throw Failure(zip_strerror(m_archive->zip.get()));
    }

    std::size_t unpack(std::span<char> bytes) override {
        m_monitor.throwIfCancelled();
        const std::scoped_lock lock(m_archive->mutex);
        const std::size_t count = take(bytes.data(), bytes.size());
        m_unpacked += count;
        // The checksum is tested at the end, which nobody would read up to.
        if (m_unpacked > m_size)
            throw Failure("an array unpacks to more than its size");
        return count;
    }
    double share() const override { return double(m_unpacked) / double(m_size); }

    /// Only for a member that is not compressed.
    void readAt(std::int64_t position, std::span<std::byte> bytes) {
        const std::scoped_lock lock(m_archive->mutex);
        if (zip_fseek(m_file.get(), position, SEEK_SET) != 0 ||
            take(bytes.data(), bytes.size()) < bytes.size())
            throw Failure("the file is cut short");
    }

private:
    std::size_t take(void* bytes, std::size_t count) {
        const zip_int64_t taken = zip_fread(m_file.get(), bytes, count);
        if (taken < 0)
            throw Failure(zip_file_strerror(m_file.get()));
        return std::size_t(taken);
    }

    std::shared_ptr<Archive> m_archive;
    std::uint64_t m_size;
    std::uint64_t m_unpacked = 0;
    const Monitor& m_monitor;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> m_file;
};

array::ByteReader openMember(const std::shared_ptr<Archive>& archive, const zip_stat_t& facts,
                             const Monitor& monitor) {
    auto member = std::make_unique<Member>(archive, facts, monitor);
    if (facts.comp_method == ZIP_CM_STORE)
        return std::bind_front(&Member::readAt, std::shared_ptr(std::move(member)));
    return unpackingReader(std::move(member));
}

/// What numpy.savez and numpy.savez_compressed write.
class NpzFormat final : public array::NamedArraysFormat {
public:
    NpzFormat() : NamedArraysFormat("NumPy archive") {}

    /// By the name of its first member, which follows 30 bytes that hold its length.
    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, 30 + 255);
        return head.size() > 30 && head.starts_with("PK\x03\x04") &&
               head.substr(30, static_cast<unsigned char>(head[26])).ends_with(ending);
    }

private:
    std::vector<array::NamedArray> arraysOf(const std::string& file,
                                            const Monitor& monitor) const override {
        const auto archive = std::make_shared<Archive>(file);
        std::vector<array::NamedArray> arrays;
        for (zip_int64_t index = 0; index < zip_get_num_entries(archive->zip.get(), 0); ++index) {
            monitor.throwIfCancelled();
            zip_stat_t facts;
            if (zip_stat_index(archive->zip.get(), index, 0, &facts) != 0)
                throw Failure(zip_strerror(archive->zip.get()));
            if (const std::string_view name = facts.name; name.ends_with(ending)) {
                const auto open = std::bind_front(openMember, archive, facts);
                arrays.push_back({std::string(name.substr(0, name.size() - ending.size())),
                                  npy::readHeader(open(monitor)),
                                  std::int64_t(std::min<std::uint64_t>(facts.size, INT64_MAX)),
                                  open});
            }
        }
        const auto has = [&](std::string_view name) {
            return std::ranges::count(arrays, name, &array::NamedArray::name) > 0;
        };
        if (has("data") && has("format") && has("shape") &&
            std::ranges::any_of(std::array{"indptr", "row", "coords", "offsets"}, has)) {
            throw Error("Cannot open " + file +
                        ": it is a sparse matrix of SciPy. Read it with scipy.sparse.load_npz, and "
                        "write it as .h5ad.");
        }
        return arrays;
    }
};

} // namespace
} // namespace npz

const FileFormat& npzFileFormat() {
    static const npz::NpzFormat format;
    return format;
}

} // namespace lloydscope
