#include "core/sources/Sources.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/JoinedAnnotations.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/StackedSource.h"
#include "core/sources/Table.h"
#include "core/sources/WrappedSource.h"
#include "core/sources/text/Encoding.h"
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <set>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

/// By the clock that stamps files.
const timespec launch = []() noexcept {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}();

std::string absolutePath(const std::string& file) {
    std::error_code code;
    const fs::path path = fs::absolute(file, code);
    // Dropping ".." by the letter would go wrong behind a linked folder.
    const fs::path folder = fs::canonical(path.parent_path(), code);
    return code ? file : (folder / path.filename()).string();
}

/// The files that the address names come first.
std::vector<std::string> findFiles(const SourceAddress& source, FileFormat::Scope scope) {
    std::vector<std::string> files = source.moreFiles;
    if (!source.file.empty())
        files.insert(files.begin(), source.file);
    const std::size_t named = files.size();
    std::set<fs::path> seen;
    std::error_code absent;
    for (const std::string& file : files)
        seen.insert(fs::canonical(file, absent));
    for (std::size_t next = 0; next < files.size(); ++next) {
        const FileFormat* format = findFileFormat(files[next]);
        if (format == nullptr)
            continue;
        const std::string dataset = next < named ? source.dataset : "/";
        for (const std::string& file : format->filesNamedBy(files[next], dataset, scope)) {
            if (seen.insert(fs::canonical(file, absent)).second)
                files.push_back(file);
        }
    }
    return files;
}

std::unique_ptr<RowSource> openIn(const FileFormat& format, const SourceInfo& info,
                                  const Monitor& monitor) {
    try {
        return format.open(info, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("Cannot open {}: the file is damaged ({}). Copy or download it "
                               "again.",
                               info.title(), failure.what()));
    }
}

/// Gives a format's bare causes the file's and the dataset's name, and makes its texts UTF-8.
class NamingSource final : public WrappedSource, public ConcurrentReading {
public:
    /// `unopened` has only the address. `claim` is what the format returned for the files behind
    /// it.
    NamingSource(const FileFormat& format, const SourceInfo& unopened, std::any claim,
                 const Monitor& monitor)
        : WrappedSource(openIn(format, unopened, monitor)),
          m_format(format),
          m_unopened(unopened),
          m_claim(std::move(claim)),
          m_monitor(monitor) {
        decodeNames(describe());
    }

    void keepFill() override {
        if (!m_format.traits().hasFill || info().keepsFill)
            return;
        m_unopened.keepsFill = true;
        std::unique_ptr<RowSource> again = openIn(m_format, m_unopened, m_monitor);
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
        m_format.prepareThread();
        try {
            return work();
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot read {}{}: {}. If the file is damaged, copy or "
                                   "download it again.",
                                   part, info().title(), failure.what()));
        }
    }

    const FileFormat& m_format;
    SourceInfo m_unopened;
    std::any m_claim;
    const Monitor& m_monitor;
};

/// A format may read zeros for what the files behind a source lose, and no caller knows of them.
std::unique_ptr<RowSource> watchedBehind(std::unique_ptr<RowSource> source,
                                         const std::vector<std::string>& files) {
    return files.empty() ? std::move(source) : watched(std::move(source), SourceWatch(files));
}

std::unique_ptr<RowSource> openOneFile(const SourceAddress& address, const Monitor& monitor) {
    SourceInfo info;
    static_cast<SourceAddress&>(info) = address;
    info.file = absolutePath(address.file);
    const FileFormat& format = fileFormatOf(info.file);
    format.claim({info.file}); // Before anything looks into it.
    const std::vector<std::string> behind = filesBehind(info);
    std::unique_ptr<RowSource> source = watchedBehind(
        std::make_unique<NamingSource>(format, info, format.claim(behind), monitor), behind);

    const std::string& axis = address.reading.featureAxis;
    const SourceInfo& opened = source->info();
    if (axis.empty() || !opened.axes.empty())
        return source;
    if (opened.subject != Subject::Table && opened.subject != Subject::Spectra) {
        throw Error(formatText("{} has no axes to choose from: its columns are fixed. Choose no "
                               "axis ⟦option feature-axis⟧.",
                               opened.title()));
    }
    if (address.reading.turnsTable())
        return turnTable(std::move(source), monitor);
    if (axis != "1" && axis != "-1") {
        throw Error(formatText("{} is a table, and has no axis '{}'. Choose 0 to turn it, or no "
                               "axis ⟦option feature-axis⟧.",
                               opened.title(), axis));
    }
    // That is the table as it is, which may then have a spectral axis.
    SourceAddress unturned = address;
    unturned.reading.featureAxis.clear();
    return openOneFile(unturned, monitor);
}

} // namespace

Catalogue readCatalogue(const std::string& file, Monitor& monitor, const OutlineListener& listener,
                        const ReadOptions& reading) {
    monitor.report(Phase::Reading, 0);
    const std::string path = absolutePath(withShards({&file, 1}).front());
    try {
        return fileFormatOf(path).list(path, reading, monitor, listener);
    } catch (const Failure& failure) {
        throw Error(formatText("Cannot list {}: it is damaged ({}). Copy or download it again.",
                               path, failure.what()));
    }
}

SourceAddress splitAtColon(const std::string& name) {
    std::size_t length = std::min(name.rfind(':'), name.size());
    for (std::size_t end = name.size(); end != std::string::npos && end > 0;
         end = name.rfind(':', end - 1)) {
        if (std::error_code absent; fs::exists(name.substr(0, end), absent)) {
            length = end;
            break;
        }
    }
    return {name.substr(0, length), name.substr(std::min(length + 1, name.size()))};
}

bool isTextFile(const std::string& file) {
    const FileFormat* format = findFileFormat(file);
    return format != nullptr && format->traits().isText;
}

std::unique_ptr<RowSource> openSource(const SourceAddress& address, const Monitor& monitor) {
    if (!address.reading.annotations.empty()) {
        SourceAddress bare = address;
        bare.reading.annotations.clear();
        SourceAddress table = splitAtColon(address.reading.annotations);
        table.file = absolutePath(table.file);
        if (isTextFile(table.file)) {
            table.reading.encoding = bare.reading.encoding;
            if (!isTextFile(bare.file))
                std::swap(table.reading.header, bare.reading.header);
        }
        return joinAnnotations(openSource(bare, monitor), table, monitor);
    }
    std::unique_ptr<RowSource> source =
        address.moreFiles.empty() ? openOneFile(address, monitor) : stackFiles(address, monitor);
    requireNone(sourceObstacle(*source), source->info());
    if (!address.moreFiles.empty()) { // A stack closes some of its files, and their watches.
        const std::vector<std::string> behind = filesBehind(source->info());
        source = watchedBehind(std::move(source), behind);
    }
    if (fileFormatOf(source->info().file).traits().hasDatasets) {
        source->openBeside = [&monitor, &info = source->info()](const std::string& dataset) {
            return openSource({.file = info.file, .dataset = dataset, .moreFiles = info.moreFiles},
                              monitor);
        };
    }
    return source;
}

const CatalogueEntry* entryToTry(const Catalogue& catalogue) {
    const std::vector<CatalogueEntry>& entries = catalogue.entries;
    if (catalogue.likeliest)
        return &entries[*catalogue.likeliest];
    constexpr auto dataset = CatalogueEntry::Kind::Dataset;
    if (std::ranges::count(entries, dataset, &CatalogueEntry::kind) != 1)
        return nullptr;
    return &*std::ranges::find(entries, dataset, &CatalogueEntry::kind);
}

void nameDatasets(SourceAddress& address, std::span<const std::string> paths) {
    address.members.clear();
    if (paths.size() == 1) {
        address.dataset = paths.front();
        return;
    }
    for (const std::string& dataset : paths) {
        const auto path = (fs::path("/") / dataset).lexically_normal();
        if (!address.members.empty() && path.parent_path() != address.dataset) {
            throw Error("Only datasets of one group can be combined, and " + dataset +
                        " is not in " + address.dataset + ".");
        }
        address.dataset = path.parent_path();
        address.members.push_back(path.filename());
    }
}

std::vector<std::string> filesOf(const SourceAddress& source) {
    std::vector<std::string> files = findFiles(source, FileFormat::Scope::WholeFile);
    if (!source.reading.annotations.empty()) {
        const std::string table = splitAtColon(source.reading.annotations).file;
        std::ranges::move(withShards({&table, 1}), std::back_inserter(files));
    }
    return files;
}

std::vector<std::string> filesBehind(const SourceAddress& source) {
    const std::vector<std::string> files = findFiles(source, FileFormat::Scope::Dataset);
    return {files.begin() + std::ssize(source.moreFiles) + int(!source.file.empty()), files.end()};
}

bool isUntouchedSinceLaunch(const SourceAddress& source) {
    // The time of the last change of status, which no program can set back.
    const auto isOld = [](const struct stat& status) {
        return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) <
               std::pair(launch.tv_sec, launch.tv_nsec);
    };
    return std::ranges::all_of(filesOf(source), [&](const std::string& file) {
        struct stat link{};
        struct stat target{};
        return lstat(file.c_str(), &link) == 0 && stat(file.c_str(), &target) == 0 && isOld(link) &&
               isOld(target);
    });
}

} // namespace lloydscope
