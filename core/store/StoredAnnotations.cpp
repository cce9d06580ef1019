#include "core/base/Text.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/store/RunFormat.h"

namespace lloydscope::runformat {
namespace {

constexpr const char* ownAnnotationsPath = "/workspace/annotations";

OwnAnnotation readOwnAnnotation(hid_t group, const Monitor& monitor) {
    using namespace hdf5;
    OwnAnnotation annotation{
        .name = readText(group, "name"),
        .dataset = readText(group, "dataset"),
        .columnAxis = readNumber<std::int32_t>(group, "column_axis"),
        .labels = readArray<std::int32_t>(group, "labels", ArrayReader::anyLength, monitor)};
    require(!annotation.name.empty(), "the attribute name is empty");
    const auto depths =
        readArray<std::int32_t>(group, "depths", std::ssize(annotation.labels), monitor);
    require(
        std::ranges::all_of(depths, [](std::int32_t depth) { return depth >= 0 && depth < 256; }),
        "depths is out of range");
    annotation.depths.assign(depths.begin(), depths.end());

    const auto colours = readArray<std::int32_t>(group, "colours", ArrayReader::anyLength, monitor);
    const std::vector<std::string> names = readNames(group, "names", std::ssize(colours), monitor);
    require(names.size() == colours.size(), "names has the wrong shape");
    for (std::size_t index = 0; index < names.size(); ++index)
        annotation.groups.push_back({names[index], std::uint32_t(colours[index]) | 0xff000000});
    const auto isGroup = [&](std::int32_t label) {
        return label >= -1 && label < std::ssize(names);
    };
    require(std::ranges::all_of(annotation.labels, isGroup), "labels is out of range");
    annotation.tidy();
    return annotation;
}

} // namespace

void writeAnnotations(hid_t file, const OwnAnnotations& annotations, const Monitor& monitor) {
    using namespace hdf5;
    if (annotations.empty())
        return;
    const Handle all = createGroup(file, ownAnnotationsPath);
    writeNumber(all, "count", std::int64_t(annotations.size()));
    for (int number = 0; const auto& annotation : annotations) {
        const Handle group = createGroup(all, std::to_string(number++));
        writeText(group, "name", annotation->name);
        writeText(group, "dataset", annotation->dataset);
        writeNumber(group, "column_axis", std::int64_t(annotation->columnAxis));
        std::vector<std::string> names;
        std::vector<std::int32_t> colours;
        for (const auto& [name, colour] : annotation->groups) {
            names.push_back(name);
            colours.push_back(std::int32_t(colour & 0xffffff));
        }
        writeNames(group, "names", names, monitor);
        writeArray(group, "colours", colours, monitor);
        writeArray(group, "labels", annotation->labels, monitor);
        writeArray(group, "depths",
                   std::vector<std::int32_t>(annotation->depths.begin(), annotation->depths.end()),
                   monitor);
    }
}

OwnAnnotations readAnnotations(hid_t file, const Monitor& monitor) {
    if (!hasLink(file, ownAnnotationsPath))
        return {};
    OwnAnnotations annotations;
    const auto count =
        hdf5::readNumber<std::int32_t>(hdf5::openObject(file, ownAnnotationsPath), "count");
    for (int number = 0; number < count; ++number) {
        const std::string path = formatText("{}/{}", std::string(ownAnnotationsPath), number);
        try {
            annotations.push_back(std::make_shared<const OwnAnnotation>(
                readOwnAnnotation(hdf5::openObject(file, path), monitor)));
        } catch (const Failure& failure) {
            throw Failure("in " + path + ", " + failure.what());
        }
    }
    return annotations;
}

} // namespace lloydscope::runformat
