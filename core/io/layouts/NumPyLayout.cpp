#include "core/io/array/ArraySource.h"
#include "core/io/array/FlatStore.h"
#include "core/io/npy/Records.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using hdf5::Obstacle;
using npy::Header;
using FieldKind = npy::Field::Kind;

std::int64_t fieldsOf(const Header& header, FieldKind kind) {
    return std::ranges::count(header.fields, kind, &npy::Field::kind);
}

array::Extent storedExtent(const Header& header) {
    const array::Extent& shape = header.shape;
    return header.isFortranOrder ? array::Extent(shape.rbegin(), shape.rend()) : shape;
}

std::optional<Obstacle> typeObstacle(const Header& header) {
    if (fieldsOf(header, FieldKind::Object) > 0) {
        return Obstacle{"holds pickled Python objects",
                        "Convert the array to numbers, with astype(float), and save it again."};
    }
    if (header.isStructured && header.isFortranOrder && header.shape.size() > 1)
        return Obstacle{"holds a grid of records in Fortran order", "Save its ravel() instead."};
    if (fieldsOf(header, FieldKind::Number) > 0)
        return std::nullopt;
    if (fieldsOf(header, FieldKind::Complex) > 0) {
        return Obstacle{"holds complex numbers", "Save their magnitudes, or their real and "
                                                 "imaginary parts, as an array of their own."};
    }
    if (fieldsOf(header, FieldKind::Time) > 0)
        return Obstacle{"holds dates or durations", "Save them as numbers, of seconds or days."};
    const bool hasText =
        fieldsOf(header, FieldKind::Bytes) + fieldsOf(header, FieldKind::Unicode) > 0;
    return Obstacle{hasText ? "holds text" : "holds no numbers", "Save an array of numbers."};
}

MatrixShape measureHeader(const Header& header, std::int64_t fileBytes) {
    if (auto obstacle = typeObstacle(header))
        return {.obstacle = std::move(obstacle)};
    array::Extent extent = storedExtent(header);
    if (header.isStructured)
        extent.push_back(1);
    MatrixShape shape =
        array::measureExtent(extent, {.isReversed = header.isFortranOrder && !header.isStructured});
    if (shape.obstacle)
        return shape;
    if (shape.rows * shape.columns > (fileBytes - header.start) / header.elementBytes)
        return {.obstacle = Obstacle{"is cut short", "Copy or download it again."}};
    if (header.isStructured)
        shape.columns = int(fieldsOf(header, FieldKind::Number));
    return shape;
}

MatrixShape measureNumPy(const Place& place) {
    const array::RawFile file(place.file);
    MatrixShape shape = measureHeader(npy::readHeader(file), file.size());
    shape.layout = "NumPy";
    shape.prominence = Prominence::Main;
    return shape;
}

std::unique_ptr<RowSource> openNumPy(const Place& place, SourceInfo info, const Monitor& monitor) {
    const auto file = std::make_shared<const array::RawFile>(place.file);
    const Header header = npy::readHeader(*file);
    const MatrixShape shape = measureHeader(header, file->size());
    if (shape.obstacle || shape.rows != info.rows)
        throw hdf5::Failure("it changed while it was being opened");
    if (header.isStructured)
        return npy::openRecords(file, header, std::move(info), monitor);
    const auto reader = [file, start = header.start](std::int64_t position,
                                                     std::span<std::byte> bytes) {
        file->read(start + position, bytes);
    };
    const array::Element element{header.fields[0].format, header.elementBytes};
    return array::openRows(array::openFlatStore(reader, storedExtent(header), element, monitor),
                           std::move(info), {.isReversed = header.isFortranOrder});
}

bool recognisesNumPy(const Place& place) {
    return npy::hasSignature(array::RawFile(place.file));
}

} // namespace

/// What numpy.save writes.
extern constinit const Layout numPy{
    .isHdf5 = false, .recognises = recognisesNumPy, .measure = measureNumPy, .open = openNumPy};

} // namespace lloydscope::layouts
