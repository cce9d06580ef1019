#include "core/sources/arrays/NamedArrays.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace lloydscope {
namespace safetensors {
namespace {

using array::NumberFormat;
using enum NumberFormat::Kind;

/// The format's own limit.
constexpr std::uint64_t mostHeaderBytes = 100'000'000;

constexpr auto numberTypes =
    std::to_array<std::pair<std::string_view, NumberFormat>>({{"F64", {Float, 8}},
                                                              {"F32", {Float, 4}},
                                                              {"F16", {Float, 2}},
                                                              {"BF16", {BFloat, 2}},
                                                              {"I64", {Signed, 8}},
                                                              {"I32", {Signed, 4}},
                                                              {"I16", {Signed, 2}},
                                                              {"I8", {Signed, 1}},
                                                              {"U64", {Unsigned, 8}},
                                                              {"U32", {Unsigned, 4}},
                                                              {"U16", {Unsigned, 2}},
                                                              {"U8", {Unsigned, 1}},
                                                              {"BOOL", {Unsigned, 1}}});

array::NamedArray tensorOf(const std::string& name, const nlohmann::json& entry,
                           const std::shared_ptr<const array::RawFile>& file, std::int64_t start) {
    for (const char* sizes : {"shape", "data_offsets"}) {
        if (!std::ranges::all_of(entry.at(sizes), &nlohmann::json::is_number_integer))
            throw Failure("its header gives " + name + " a size that is no whole number");
    }
    array::NamedArray tensor{name};
    npy::Header& header = tensor.header;
    header.shape = entry.at("shape").get<array::Extent>();
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::int64_t, std::int64_t>>();
    if (begin < 0 || end < begin ||
        std::ranges::any_of(header.shape, [](std::int64_t length) { return length < 0; }))
        throw Failure("its header gives " + name + " a negative size");
    const auto typeName = entry.at("dtype").get<std::string>();
    const auto type =
        std::ranges::find(numberTypes, typeName, [](auto each) { return each.first; });
    if (type == numberTypes.end()) {
        tensor.obstacle = {"has the type " + typeName, "Save it as float16 or float32."};
        return tensor;
    }
    header.elementBytes = type->second.bytes;
    header.fields = {{{}, npy::Field::Kind::Number, type->second, 0, header.elementBytes}};
    header.start = begin;
    tensor.size = std::min(end, file->size() - start);
    tensor.open = [file, start](const Monitor&) { return readerOf(file, start); };
    return tensor;
}

/// The length of a JSON header, the header, and the tensors that it describes.
class SafetensorsFormat final : public array::NamedArraysFormat {
public:
    SafetensorsFormat() : NamedArraysFormat("safetensors") {}

    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, 9);
        return head.size() == 9 && head.ends_with(std::string_view("\0\0\0\0{", 5));
    }

private:
    std::vector<array::NamedArray> arraysOf(const std::string& name,
                                            const Monitor& /*monitor*/) const override {
        const auto file = std::make_shared<const array::RawFile>(name);
        std::uint64_t length = 0;
        file->read(0, std::as_writable_bytes(std::span(&length, 1)));
        if (length > mostHeaderBytes)
            throw Failure("its header is too long");
        std::string text(length, '\0');
        file->read(sizeof(length), std::as_writable_bytes(std::span(text)));
        std::vector<array::NamedArray> tensors;
        try {
            const auto header = nlohmann::json::parse(text);
            for (const auto& [key, entry] : header.items()) {
                if (key != "__metadata__")
                    tensors.push_back(tensorOf(key, entry, file, std::int64_t(8 + length)));
            }
        } catch (const nlohmann::json::exception&) {
            throw Failure("its header is not that of safetensors");
        }
        return tensors;
    }
};

} // namespace
} // namespace safetensors

const FileFormat& safetensorsFileFormat() {
    static const safetensors::SafetensorsFormat format;
    return format;
}

} // namespace lloydscope
