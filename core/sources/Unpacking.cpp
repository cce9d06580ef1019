#include "core/sources/Unpacking.h"

#include "core/base/SpillFile.h"
#include "core/sources/FileFormat.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

namespace lloydscope {
namespace {

constexpr std::size_t unpackedAtOnce = 1 << 18;

class GzipUnpacker final : public Unpacker {
public:
    explicit GzipUnpacker(const std::string& file)
        : m_size(array::RawFile(file).size()), m_stream(gzopen(file.c_str(), "rbe"), gzclose) {
        if (!m_stream)
            throw Failure("it cannot be opened");
    }

    std::size_t unpack(std::span<char> bytes) override {
        const int count = gzread(m_stream.get(), bytes.data(), unsigned(bytes.size()));
        int code = Z_OK;
        gzerror(m_stream.get(), &code);
        if (code != Z_OK)
            throw Failure(code == Z_BUF_ERROR ? "its gzip data is cut short"
                                              : "its gzip data does not unpack");
        return std::size_t(count);
    }
    double share() const override { return double(gzoffset(m_stream.get())) / double(m_size); }

private:
    std::int64_t m_size;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> m_stream;
};

class ZlibUnpacker final : public Unpacker {
public:
    ZlibUnpacker(array::ByteReader packed, std::int64_t size, const Monitor& monitor)
        : m_packed(std::move(packed)), m_size(size), m_monitor(monitor) {
        if (inflateInit(&m_stream) != Z_OK)
            throw std::bad_alloc();
    }
    ZlibUnpacker(const ZlibUnpacker&) = delete;
    ZlibUnpacker& operator=(const ZlibUnpacker&) = delete;
    ~ZlibUnpacker() override { inflateEnd(&m_stream); }

    std::size_t unpack(std::span<char> bytes) override {
        m_stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
        m_stream.avail_out = uInt(bytes.size());
        while (m_stream.avail_out == bytes.size() && !m_hasEnded) {
            m_monitor.throwIfCancelled();
            if (m_stream.avail_in == 0) {
                const auto used = std::int64_t(m_stream.total_in);
                m_input.resize(std::min<std::int64_t>(1 << 16, m_size - used));
                m_packed(used, std::as_writable_bytes(std::span(m_input)));
                m_stream.next_in = m_input.data();
                m_stream.avail_in = uInt(m_input.size());
            }
            const int code = inflate(&m_stream, Z_NO_FLUSH);
            m_hasEnded = code == Z_STREAM_END;
            if (code != Z_OK && !m_hasEnded)
                throw Failure(code == Z_BUF_ERROR ? "its compressed data is cut short"
                                                  : "its compressed data does not unpack");
        }
        return bytes.size() - m_stream.avail_out;
    }

    double share() const override { return double(m_stream.total_in) / double(m_size); }

private:
    array::ByteReader m_packed;
    std::int64_t m_size;
    const Monitor& m_monitor;
    z_stream m_stream{};
    std::vector<Bytef> m_input;
    bool m_hasEnded = false;
};

class ZstdUnpacker final : public Unpacker {
public:
    explicit ZstdUnpacker(const std::string& file) : m_file(file), m_size(m_file.size()) {
        // As much as `zstd --long=31` may ask for.
        ZSTD_DCtx_setParameter(m_state.get(), ZSTD_d_windowLogMax, 31);
    }

    std::size_t unpack(std::span<char> bytes) override {
        ZSTD_outBuffer output{bytes.data(), bytes.size(), 0};
        while (output.pos == 0) {
            if (m_input.pos == m_input.size) {
                m_packed.resize(std::min<std::int64_t>(1 << 16, m_size - m_position));
                m_file.read(m_position, m_packed);
                m_position += std::ssize(m_packed);
                m_input = {m_packed.data(), m_packed.size(), 0};
            }
            if (m_input.size == 0 && m_isBetweenFrames)
                break;
            const std::size_t hint = ZSTD_decompressStream(m_state.get(), &output, &m_input);
            if (ZSTD_isError(hint) != 0)
                throw Failure("its Zstandard data does not unpack");
            m_isBetweenFrames = hint == 0;
            if (m_input.size == 0 && output.pos == 0 && !m_isBetweenFrames)
                throw Failure("its Zstandard data is cut short");
        }
        return output.pos;
    }
    double share() const override {
        return double(m_position - std::int64_t(m_input.size - m_input.pos)) / double(m_size);
    }

private:
    array::RawFile m_file;
    std::int64_t m_size;
    std::int64_t m_position = 0;
    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> m_state{ZSTD_createDCtx(),
                                                                    ZSTD_freeDCtx};
    std::vector<std::byte> m_packed;
    ZSTD_inBuffer m_input{};
    bool m_isBetweenFrames = true;
};

[[noreturn]] void refuseWithoutRoom() {
    throw Error("The unpacked data finds no room in a temporary file. Set TMPDIR to another "
                "folder, or unpack the file yourself.");
}

std::FILE* openCopy() {
    std::FILE* copy = fdopen(openNamelessFile(), "w+");
    if (copy == nullptr)
        refuseWithoutRoom();
    return copy;
}

} // namespace

std::unique_ptr<Unpacker> openUnpacker(const std::string& file) {
    const std::string head = headOf(file, 4);
    if (head.starts_with("\x1f\x8b"))
        return std::make_unique<GzipUnpacker>(file);
    // pzstd begins with a frame that is to be skipped.
    if (head == "\x28\xb5\x2f\xfd" || head == "\x50\x2a\x4d\x18")
        return std::make_unique<ZstdUnpacker>(file);
    return nullptr;
}

std::unique_ptr<Unpacker> openZlibUnpacker(array::ByteReader packed, std::int64_t size,
                                           const Monitor& monitor) {
    return std::make_unique<ZlibUnpacker>(std::move(packed), size, monitor);
}

std::string plainHeadOf(const std::string& file, std::size_t count) {
    std::string head(count, '\0');
    std::size_t length = 0;
    try {
        const std::unique_ptr<Unpacker> unpacker = openUnpacker(file);
        if (!unpacker)
            return headOf(file, count);
        for (std::size_t more = 1; more > 0 && length < count; length += more)
            more = unpacker->unpack(std::span(head).subspan(length));
    } catch (const Failure&) {
        return head.substr(0, length);
    }
    return head.substr(0, length);
}

Unpacked::Unpacked(std::unique_ptr<Unpacker> unpacker)
    : m_unpacker(std::move(unpacker)),
      m_copy(openCopy(), std::fclose),
      m_reader(fileno(m_copy.get())) {}

std::int64_t Unpacked::reach(std::int64_t end) {
    const std::scoped_lock lock(m_mutex);
    if (m_fault)
        std::rethrow_exception(m_fault);
    try {
        for (std::vector<char> bytes; m_unpacker && m_length <= end;) {
            bytes.resize(unpackedAtOnce);
            const std::size_t count = m_unpacker->unpack(bytes);
            if (std::fwrite(bytes.data(), 1, count, m_copy.get()) < count ||
                std::fflush(m_copy.get()) != 0)
                refuseWithoutRoom();
            m_length += std::int64_t(count);
            if (count == 0)
                m_unpacker.reset();
        }
    } catch (const Error&) {
        m_fault = std::current_exception();
        throw;
    }
    return std::min(end, m_length);
}

double Unpacked::likelyLength() const {
    const std::scoped_lock lock(m_mutex);
    return double(m_length) / (m_unpacker ? m_unpacker->share() : 1);
}

array::ByteReader unpackingReader(std::unique_ptr<Unpacker> unpacker) {
    return [unpacked = std::make_shared<Unpacked>(std::move(unpacker))](
               std::int64_t position, std::span<std::byte> bytes) {
        unpacked->reach(position + std::ssize(bytes));
        unpacked->read(position, bytes);
    };
}

} // namespace lloydscope
