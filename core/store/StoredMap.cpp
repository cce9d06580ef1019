#include "core/sources/hdf5/Objects.h"
#include "core/store/RunFormat.h"

namespace lloydscope::runformat {

void writeMap(hid_t file, const DatasetInfo& dataset, const RowMap& map, const Monitor& monitor) {
    using namespace hdf5;
    const Handle group = createGroup(file, "map");
    writeNumber(group, "neighbours", std::int64_t(map.options.neighbours));
    writeNumber(group, "min_distance", map.options.minDistance);
    writeNumber(group, "dimensions", std::int64_t(map.options.dimensions));
    writeNumber(group, "seed", map.options.seed);
    writeText(group, "note", map.note);
    writeArray(group, "coordinates", dataset.overSourceRows(map.coordinates, std::nanf("")),
               monitor, map.options.dimensions);
}

RowMap readMap(hid_t file, const DatasetInfo& dataset, const Monitor& monitor) {
    using namespace hdf5;
    const Handle group = openObject(file, "map");
    RowMap map{
        {readNumber<std::int32_t>(group, "neighbours"), readNumber<double>(group, "min_distance"),
         readNumber<std::int32_t>(group, "dimensions"), readNumber<std::uint64_t>(group, "seed")},
        {},
        readText(group, "note")};
    require(map.options.isValid(), "an attribute of /map is out of range");
    const int dimensions = map.options.dimensions;
    const auto all = readArray<float>(file, "map/coordinates", dataset.source.rows, monitor,
                                      dimensions, Gaps::Allowed);
    LeftOutCursor cursor(dataset.rowsLeftOut);
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        const bool isLeftOut = cursor.skips(row);
        for (const float value : std::span(all).subspan(row * dimensions, dimensions)) {
            require(std::isfinite(value) != isLeftOut, "/map/coordinates disagrees with /labels");
            if (!isLeftOut)
                map.coordinates.push_back(value);
        }
    }
    return map;
}

} // namespace lloydscope::runformat
