// The files of benchmarks for nearest neighbours. They have no signature, so the name tells them.
#include "core/base/Text.h"
#include "core/sources/arrays/ArraySource.h"
#include "core/sources/arrays/FlatStore.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

namespace lloydscope {
namespace vecs {
namespace {

using enum array::NumberFormat::Kind;

struct Variant {
    std::string_view extension;
    array::NumberFormat format;

    /// Whether each row begins with its length. Otherwise the file begins with the shape.
    bool repeatsLength() const { return extension.ends_with("vecs"); }
};

constexpr auto variants = std::to_array<Variant>({{".fvecs", {Float, 4}},
                                                  {".ivecs", {Signed, 4}},
                                                  {".bvecs", {Unsigned, 1}},
                                                  {".fbin", {Float, 4}},
                                                  {".f16bin", {Float, 2}},
                                                  {".u8bin", {Unsigned, 1}},
                                                  {".i8bin", {Signed, 1}}});

const Variant* variantOf(const std::string& file) {
    const std::string extension = std::filesystem::path(file).extension();
    const auto found = std::ranges::find(variants, extension, &Variant::extension);
    return found == variants.end() ? nullptr : &*found;
}

constexpr std::int64_t countBytes = sizeof(std::uint32_t);

std::int64_t countAt(const array::RawFile& file, std::int64_t position) {
    std::uint32_t count = 0;
    file.read(position, std::as_writable_bytes(std::span(&count, 1)));
    return count;
}

/// A file, as its first bytes and its size describe it.
struct Vectors {
    explicit Vectors(const std::string& name)
        : variant(*variantOf(name)),
          file(std::make_shared<const array::RawFile>(name)),
          start(variant.repeatsLength() ? 0 : 2 * countBytes),
          columns(countAt(*file, start / 2)),
          prefix(variant.repeatsLength() ? countBytes : 0),
          rowBytes(prefix + columns * variant.format.bytes),
          rows(variant.repeatsLength() ? file->size() / rowBytes : countAt(*file, 0)) {}

    MatrixShape measure() const {
        if (columns > 0 &&
            double(start) + double(rows) * double(rowBytes) != double(file->size())) {
            return {
                .obstacle = Obstacle{
                    formatText("has {}, which is not the size of {} of {}",
                               formatCount(file->size(), "byte"),
                               variant.repeatsLength() ? "whole rows" : formatCount(rows, "row"),
                               formatCount(columns, "value")),
                    "Copy or download it again, or check that its name ends as it should."}};
        }
        return array::measureExtent({rows, columns}, {});
    }

    /// Also checks the lengths that lie among these bytes.
    void read(std::int64_t position, std::span<std::byte> bytes) const {
        file->read(start + position, bytes);
        for (std::int64_t row = (position + rowBytes - 1) / rowBytes;
             prefix > 0 && row * rowBytes + prefix <= position + std::ssize(bytes); ++row) {
            std::uint32_t length = 0;
            std::memcpy(&length, &bytes[row * rowBytes - position], sizeof(length));
            requireLength(row, length);
        }
        if (prefix > 0 && position % rowBytes != 0)
            requireLength(position / rowBytes, countAt(*file, position / rowBytes * rowBytes));
    }

    void requireLength(std::int64_t row, std::int64_t length) const {
        if (length != columns) {
            throw Failure(formatText("row {} has {}, where the first has {}", formatCount(row),
                                     formatCount(length, "value"), formatCount(columns)));
        }
    }

    Variant variant;
    std::shared_ptr<const array::RawFile> file;
    std::int64_t start;
    std::int64_t columns;
    std::int64_t prefix;
    std::int64_t rowBytes;
    std::int64_t rows;
};

class VectorFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& file) const override { return variantOf(file) != nullptr; }

private:
    MatrixShape measure(const std::string& file, const std::string& /*field*/,
                        const ReadOptions& /*reading*/) const override {
        const Vectors vectors(file);
        MatrixShape shape = vectors.measure();
        shape.layout = vectors.variant.extension.substr(1);
        shape.layoutType.kind = LayoutType::Kind::ArrayFile;
        return shape;
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const Vectors vectors(info.file);
        if (vectors.measure().rows != info.rows)
            throw Failure("it changed while it was being opened");
        const array::Element row{
            vectors.variant.format, vectors.rowBytes, vectors.prefix, {vectors.columns}};
        return array::openRows(array::openFlatStore(std::bind_front(&Vectors::read, vectors),
                                                    {vectors.rows}, row, monitor),
                               std::move(info), {});
    }
};

} // namespace
} // namespace vecs

const FileFormat& vectorFileFormat() {
    static const vecs::VectorFormat format;
    return format;
}

} // namespace lloydscope
