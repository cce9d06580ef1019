#include "core/io/hdf5/StoredNames.h"

#include "core/data/Memory.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Vectors.h"

#include <cstring>

namespace lloydscope::hdf5 {
namespace {

constexpr std::size_t pieceRows = 1 << 16;
/// Padding is worth it up to this many times the letters, plus a string's own overhead.
constexpr double paddingFactor = 8;
constexpr double overheadBytes = 64;

std::vector<const char*> textsOf(const Annotation& values) {
    std::vector<const char*> texts;
    texts.reserve(values.codes.size());
    for (const std::int64_t code : values.codes)
        texts.push_back(code == Annotation::missing ? "" : values.categories[code].c_str());
    return texts;
}

/// The length to pad to, or 0 for none; and the most bytes that the texts take.
std::pair<std::size_t, double> planFor(std::span<const char* const> texts) {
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
    const std::size_t width = planFor(texts).first;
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

} // namespace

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
        return writeStrings(file, path, textsOf(values), monitor);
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
    const double plain = values.type == Annotation::Type::Text ? planFor(textsOf(values)).second
                                                               : 8 * double(values.size());
    return 1.01 * plain; // Deflate can add a little.
}

} // namespace lloydscope::hdf5
