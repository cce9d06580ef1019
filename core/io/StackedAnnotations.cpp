#include "core/io/StackedAnnotations.h"

#include "core/data/Text.h"
#include "core/io/Stacking.h"

#include <algorithm>
#include <set>

namespace lloydscope::stacking {
namespace {

std::vector<std::string> textsOf(const Annotation& values, const std::string& prefix) {
    std::vector<std::string> texts(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row)
        texts[row] = prefix + values.text(row);
    return texts;
}

/// Where each file has the first one's annotation; empty unless all have it.
std::vector<int> placesOf(int annotation, const std::vector<SourceInfo>& parts) {
    const SourceInfo& first = parts[0];
    const auto namesRows = [](const SourceInfo& part) { return part.rowNames.has_value(); };
    const bool byRole = first.rowNames == annotation && std::ranges::all_of(parts, namesRows);
    std::vector<int> places{annotation};
    for (const SourceInfo& part : std::span(parts).subspan(1)) {
        const auto found = std::ranges::find(part.annotations, first.annotations[annotation].name,
                                             &AnnotationInfo::name);
        if (!byRole && found == part.annotations.end())
            return {};
        places.push_back(byRole ? part.rowNames.value_or(0)
                                : int(found - part.annotations.begin()));
    }
    return places;
}

/// If two files share a name, as barcodes and indexes do, all start with their file's label.
class RowNames {
public:
    RowNames(FileStack& files, std::vector<int> places, std::vector<std::string> labels,
             const Monitor& monitor)
        : m_files(files),
          m_places(std::move(places)),
          m_labels(std::move(labels)),
          m_monitor(monitor) {}

    Annotation read(std::size_t part, std::int64_t start, std::int64_t length) {
        if (!m_namesClash)
            m_namesClash = namesClash();
        const std::string prefix = m_namesClash == true ? m_labels[part] + ':' : "";
        return Annotation::fromTexts(
            textsOf(m_files.sourceOf(part).readAnnotation(m_places[part], start, length), prefix));
    }

private:
    bool namesClash() {
        constexpr std::int64_t block = 1 << 16;
        std::vector<std::size_t> earlier; // Hashes, sorted.
        for (std::size_t part = 0; part < m_files.parts().size(); ++part) {
            const auto known = std::ssize(earlier);
            for (std::int64_t row = 0; row < m_files.parts()[part].rows; row += block) {
                m_monitor.throwIfCancelled();
                const Annotation names = m_files.sourceOf(part).readAnnotation(
                    m_places[part], row, std::min(block, m_files.parts()[part].rows - row));
                for (const std::string& name : textsOf(names, "")) {
                    earlier.push_back(std::hash<std::string>()(name));
                    if (std::binary_search(earlier.begin(), earlier.begin() + known,
                                           earlier.back()))
                        return true;
                }
            }
            std::sort(earlier.begin() + known, earlier.end());
            std::ranges::inplace_merge(earlier, earlier.begin() + known);
        }
        return false;
    }

    FileStack& m_files;
    std::vector<int> m_places;
    std::vector<std::string> m_labels;
    const Monitor& m_monitor;
    std::optional<bool> m_namesClash;
};

} // namespace

void joinAnnotations(FileStack& files, RowSource& whole, const Monitor& monitor) {
    const std::vector<SourceInfo>& parts = files.parts();
    const std::vector<std::string> labels = fileLabels(parts);
    const auto addJoined = [&](AnnotationInfo annotation, const FileStack::PartReader& reader) {
        return whole.annotate(std::move(annotation),
                              [&files, reader](std::int64_t first, std::int64_t count) {
                                  return files.gather(first, count, reader);
                              });
    };

    std::set<std::string> leftOut;
    for (const SourceInfo& part : parts) {
        for (const AnnotationInfo& annotation : part.annotations)
            leftOut.insert(annotation.name);
    }
    std::string fileTitle = "file";
    while (leftOut.contains(fileTitle) ||
           std::ranges::count(whole.info().columnNames, fileTitle) > 0)
        fileTitle.insert(0, "source_");

    for (int index = 0; index < std::ssize(parts[0].annotations); ++index) {
        const std::vector<int> places = placesOf(index, parts);
        AnnotationInfo annotation = parts[0].annotations[index];
        for (std::size_t part = 0; part < places.size(); ++part) {
            annotation.isText |= parts[part].annotations[places[part]].isText;
            leftOut.erase(parts[part].annotations[places[part]].name);
        }
        if (!places.empty() && parts[0].rowNames == index) {
            annotation.isText = true;
            const auto names = std::make_shared<RowNames>(files, places, labels, monitor);
            whole.describe().rowNames =
                addJoined(annotation, std::bind_front(&RowNames::read, names));
        } else if (!places.empty()) {
            addJoined(annotation, [&files, places, isText = annotation.isText](
                                      std::size_t part, std::int64_t start, std::int64_t length) {
                Annotation values =
                    files.sourceOf(part).readAnnotation(places[part], start, length);
                if (isText && values.type != Annotation::Type::Text)
                    return Annotation::fromTexts(textsOf(values, ""));
                return values;
            });
        }
    }
    addJoined({fileTitle, true, whole.info().columns}, [labels](std::size_t part, std::int64_t,
                                                                std::int64_t length) {
        return Annotation{
            Annotation::Type::Text, {labels[part]}, std::vector<std::int64_t>(length), {}};
    });
    if (!leftOut.empty()) {
        whole.describe().notes.push_back("Annotations that not all files have are left out: " +
                                         formatList(std::vector(leftOut.begin(), leftOut.end())) +
                                         ".");
    }
}

} // namespace lloydscope::stacking
