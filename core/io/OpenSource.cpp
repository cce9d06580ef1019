#include "core/data/ConcurrentReading.h"
#include "core/data/Format.h"
#include "core/data/Limits.h"
#include "core/io/AllLayouts.h"
#include "core/io/Catalogue.h"
#include "core/io/Encoding.h"
#include "core/io/FileKind.h"
#include "core/io/SizeLimits.h"
#include "core/io/SourceFiles.h"
#include "core/io/StackedSource.h"
#include "core/io/TurnedTable.h"
#include "core/io/WatchedSource.h"
#include "core/io/WrappedSource.h"
#include "core/io/hdf5/NumberedMembers.h"

#include <algorithm>
#include <sstream>

namespace lloydscope {
namespace {

using namespace hdf5;

/// Gives a layout's bare causes the file's and the dataset's name, and makes its texts UTF-8.
class NamingSource final : public WrappedSource, public ConcurrentReading {
public:
    /// Opens the same matrix so that it keeps its fill. Empty where there is no such thing.
    using Reopen = std::function<std::unique_ptr<RowSource>()>;

    NamingSource(std::unique_ptr<RowSource> source, Reopen reopen, std::vector<Handle> swmrFiles)
        : WrappedSource(std::move(source)),
          m_reopen(std::move(reopen)),
          m_swmrFiles(std::move(swmrFiles)) {
        decodeNames(describe());
    }

    void keepFill() override {
        if (!m_reopen || info().keepsFill)
            return;
        std::unique_ptr<RowSource> again = m_reopen();
        const SourceInfo& now = again->info();
        if (now.rows != info().rows || now.columns != info().columns ||
            now.annotations.size() != info().annotations.size())
            throw Error(info().title() + " has changed since it was opened. Open it again.");
        replaceInner(std::move(again));
        describe().keepsFill = true;
    }

    bool isConcurrent() const override { return readsConcurrently(inner()); }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        named("", [&] { inner().read(first, count, values); });
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        named("", [&] { inner().read(first, count, values); });
    }
    std::optional<std::int64_t> storedValues() const override { return inner().storedValues(); }
    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        named("", [&] { inner().readSparse(first, count, rows); });
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        return named("", [&] { return inner().readColumn(column, first, count); });
    }

private:
    Annotation innerAnnotation(int annotation, std::int64_t first, std::int64_t count) override {
        Annotation values =
            named("the annotation '" + info().annotations[annotation].name + "' of ",
                  [&] { return inner().readAnnotation(annotation, first, count); });
        decodeTexts(values, info().reading.encoding);
        return values;
    }

    template <typename Read>
    std::invoke_result_t<Read> named(const std::string& part, const Read& work) const {
        silence();
        try {
            return work();
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot read {}{}: {}. If the file is damaged, copy or "
                                   "download it again.",
                                   part, info().title(), failure.what()));
        }
    }

    Reopen m_reopen;
    std::vector<Handle> m_swmrFiles;
};

std::vector<std::string> namesInPath(const std::string& path) {
    std::vector<std::string> names;
    std::istringstream stream(path);
    for (std::string name; std::getline(stream, name, '/');) {
        if (!name.empty() && name != ".")
            names.push_back(name);
    }
    return names;
}

std::string joinedPath(std::span<const std::string> names) {
    std::string path;
    for (const std::string& name : names)
        path += '/' + name;
    return path.empty() ? "/" : path;
}

/// Walks down name by name, so that the error is about the step that fails. Returns the last
/// object on the way, and how many names led to it. The names become those that a listing shows.
std::pair<Handle, std::size_t> walkDown(hid_t root, std::span<std::string> names,
                                        const std::string& file) {
    Handle object = Handle::share(root);
    std::size_t depth = 0;
    for (; depth < names.size(); ++depth) {
        const std::string stored = storedName(object, names[depth]);
        const char* name = stored.c_str();
        if (const auto members = numberedMembers(object))
            names[depth] = members->shown(stored);
        if (H5Iget_type(object) != H5I_GROUP || check(H5Lexists(object, name, H5P_DEFAULT)) == 0)
            break;
        const std::string target = linkTarget(object, name);
        const hid_t next = H5Oopen(object, name, H5P_DEFAULT);
        if (next < 0 && !target.empty()) {
            requireDescriptor();
            throw Error(formatText("{} in {} is a broken link to {}. Put back what it points to, "
                                   "or choose another dataset.",
                                   joinedPath(names.first(depth + 1)), file, target));
        }
        object = Handle(next);
    }
    return {std::move(object), depth};
}

std::unique_ptr<RowSource> openPlace(const Layout* layout, const Place& place, SourceInfo info,
                                     const Monitor& monitor) {
    // Such a group is measured only if it is small, but opens at any size.
    if (layout != nullptr && isLooseGroup(*layout, place))
        return layout->open(place, std::move(info), monitor);
    const MatrixShape shape = layout != nullptr ? layout->measure(place) : MatrixShape();
    if (shape.obstacle)
        refuse(info, *shape.obstacle);
    if (info.reading.featureAxis.empty())
        requireNone(sizeObstacle(double(shape.rows), shape.columns), info);
    if (layout == nullptr || (shape.rows == 0 && place.object >= 0)) {
        if (place.isGroup || !shape.fields.empty())
            refuse(info, {"is a group", "Choose a matrix inside it."});
        refuse(info, {layout != nullptr ? "is empty" : "is a type definition", "Choose a matrix."});
    }
    info.rows = shape.rows;
    info.columns = shape.columns;
    info.layout = shape.layout;
    return layout->open(place, std::move(info), monitor);
}

/// Chosen members are columns, whatever else their group may be.
std::unique_ptr<RowSource> openMembers(const Place& place, SourceInfo info,
                                       const Monitor& monitor) {
    for (const Layout* layout : layouts::all) {
        if (layout->isHdf5 && isLooseGroup(*layout, place) && layout->recognises(place))
            return layout->open(place, std::move(info), monitor);
    }
    refuse(info, {"has no datasets to combine", "Choose datasets of one group."});
}

std::unique_ptr<RowSource> openInHdf5(SourceInfo info, const Monitor& monitor) {
    std::vector<std::string> names = namesInPath(info.dataset);
    if (names.size() > limits::depth)
        refuse(info, depthObstacle());
    const Handle root(H5Oopen(openFile(info.file), "/", H5P_DEFAULT));
    const auto [object, depth] = walkDown(root, names, info.file);
    Place place = placeOf(info.file, joinedPath(std::span(names).first(depth)), root, object);
    place.reading = info.reading;
    const Layout* layout = FileLayouts(placeOf(info.file, "/", root, root)).find(place);
    if (depth < names.size()) {
        const std::string field = joinedPath(std::span(names).subspan(depth)).substr(1);
        if (layout == nullptr || isLooseGroup(*layout, place) ||
            std::ranges::count(layout->measure(place).fields, field) == 0) {
            throw Error(formatText("{} has no dataset {}. Choose one from the file's list.",
                                   info.file, info.dataset));
        }
        place.field = field;
        place.path = joinedPath(names);
    }
    info.dataset = place.path;
    return info.members.empty() ? openPlace(layout, place, std::move(info), monitor)
                                : openMembers(place, std::move(info), monitor);
}

std::unique_ptr<RowSource> openPlainFile(SourceInfo info, const Monitor& monitor) {
    Place place = placeOfPlainFile(info.file, info.reading);
    const Layout& layout = layoutOfPlainFile(place);
    place.path = joinedPath(namesInPath(info.dataset));
    place.field = place.path.substr(1);
    if (!info.members.empty() ||
        (!place.field.empty() &&
         std::ranges::count(layout.measure(place).fields, place.field) == 0)) {
        throw Error(formatText("{} is one matrix and has no dataset {}. Name no dataset, and "
                               "choose among its columns instead (--columns).",
                               info.file, info.members.empty() ? info.dataset : info.members[0]));
    }
    info.dataset = place.path;
    return openPlace(&layout, place, std::move(info), monitor);
}

std::unique_ptr<RowSource> openMatrix(const SourceInfo& info, const Monitor& monitor) {
    try {
        return isPlainFile(info.file) ? openPlainFile(info, monitor) : openInHdf5(info, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("Cannot open {}: the file is damaged ({}). Copy or download it "
                               "again.",
                               info.title(), failure.what()));
    }
}

/// libhdf5 gives zeros for what the files behind a source lose, and only this layer knows of them.
std::unique_ptr<RowSource> watchedBehind(std::unique_ptr<RowSource> source,
                                         const std::vector<std::string>& files) {
    return files.empty() ? std::move(source) : watched(std::move(source), SourceWatch(files));
}

std::unique_ptr<RowSource> openOneFile(const SourceAddress& address, const Monitor& monitor) {
    SourceInfo info;
    static_cast<SourceAddress&>(info) = address;
    info.file = absolutePath(address.file);
    std::vector<std::string> behind;
    std::vector<Handle> swmrFiles;
    NamingSource::Reopen reopen;
    if (!isPlainFile(info.file)) {
        requireNoWriter({info.file});
        behind = filesBehind(info);
        swmrFiles = requireNoWriter(behind);
        reopen = [info, &monitor]() mutable {
            info.keepsFill = true;
            return openMatrix(info, monitor);
        };
    }
    std::unique_ptr<RowSource> source = openMatrix(info, monitor);
    source = watchedBehind(
        std::make_unique<NamingSource>(std::move(source), std::move(reopen), std::move(swmrFiles)),
        behind);
    const std::string& axis = address.reading.featureAxis;
    const SourceInfo& opened = source->info();
    if (axis.empty() || !opened.axes.empty())
        return source;
    if (opened.subject != Subject::Table && opened.subject != Subject::Spectra) {
        throw Error(formatText("{} has no axes to choose from: its columns are fixed. Choose no "
                               "axis (--feature-axis).",
                               opened.title()));
    }
    if (axis == "0" || axis == "-2")
        return turnTable(std::move(source), monitor);
    if (axis != "1" && axis != "-1") {
        throw Error(formatText("{} is a table, and has no axis '{}'. Choose 0 to turn it, or no "
                               "axis (--feature-axis).",
                               opened.title(), axis));
    }
    // That is the table as it is, which may then have a spectral axis.
    SourceAddress unturned = address;
    unturned.reading.featureAxis.clear();
    return openOneFile(unturned, monitor);
}

} // namespace

bool isTextFile(const std::string& file, const ReadOptions& reading) {
    return isPlainFile(file) &&
           layoutOfPlainFile(placeOfPlainFile(file, reading)).reach == Layout::Reach::Anything;
}

std::unique_ptr<RowSource> openSource(const SourceAddress& address, const Monitor& monitor) {
    std::unique_ptr<RowSource> source =
        address.moreFiles.empty() ? openOneFile(address, monitor) : stackFiles(address, monitor);
    requireNone(sourceObstacle(*source), source->info());
    if (!address.moreFiles.empty()) { // A stack closes some of its files, and their watches.
        const std::vector<std::string> behind = filesBehind(source->info());
        source = watchedBehind(std::move(source), behind);
    }
    if (!isPlainFile(source->info().file)) {
        source->openBeside = [&monitor, &info = source->info()](const std::string& dataset) {
            return openSource({.file = info.file, .dataset = dataset, .moreFiles = info.moreFiles},
                              monitor);
        };
    }
    return source;
}

} // namespace lloydscope
