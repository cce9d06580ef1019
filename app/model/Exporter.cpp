#include "app/model/Exporter.h"

#include "core/base/Error.h"
#include "core/store/AtomicFile.h"

#include <QFileInfo>

namespace lloydscope {
namespace {

std::string absolute(const std::string& file) {
    return QFileInfo(QString::fromStdString(file)).absoluteFilePath().toStdString();
}

/// exportResult(), with a warning if the file should have had the map that `isMapping` is making.
std::vector<std::string> exportAmidMapping(const ExportRequest& request, const Result& result,
                                           bool isMapping, Monitor& monitor) {
    std::vector<std::string> warnings = exportResult(request, result, monitor);
    if (isMapping && formatOf(request, result.info.source).holdsMap) {
        warnings.push_back(
            request.file +
            " lacks the map that was still settling. Write it again once that is done.");
    }
    return warnings;
}

} // namespace

Exporter::Exporter(Scheduler& scheduler, Document& document, const SourceBrowser& browser,
                   const ViewState& viewState, const Mapper& mapper)
    : m_document(document),
      m_browser(browser),
      m_viewState(viewState),
      m_mapper(mapper),
      m_writer(scheduler) {
    connect(&m_writer, &Lane::failed, this, &Exporter::failed);
    connect(&m_writer, &Lane::progressed, this, &Exporter::progressed);
    connect(&m_writer, &Lane::busyChanged, this, &Exporter::busyChanged);
}

Exporter::~Exporter() {
    m_writer.wait();
}

bool Exporter::canExportRun() const {
    return m_document.run() && !m_document.isRunning() && !isBusy();
}

void Exporter::exportRun(ExportRequest request) {
    const QString file = QString::fromStdString(request.file);
    if (!m_document.run() || m_document.isRunning()) {
        emit failed(tr("%1 was not written: there is no finished run to export.").arg(file));
        return;
    }
    const Timeline& timeline = m_viewState.timeline();
    const auto result = std::make_shared<Result>(
        resultOf(m_document.data(), m_document.finished(),
                 timeline.pass() > 0 ? m_document.run()->last : timeline.snapshot()));
    if (const auto found = findAnnotation(m_document.runs().annotations(), result->info.source);
        found && !found->groups.empty())
        result->annotation = found;
    request.rules = rules(true);
    start(
        file,
        [request, result, isMapping = m_mapper.isBusy()](Monitor& monitor) mutable {
            request.rules.isNamedByUser =
                (!result->names.empty() || result->annotation) &&
                (formatOf(request, result->info.source).showsNames || request.testsAnnotation);
            return exportAmidMapping(request, *result, isMapping, monitor);
        },
        [this, request, result,
         revision = m_document.shownRun()->revision](const std::optional<FileStamp>& stamp) {
            const bool isRun = formatOf(request, result->info.source).holdsRun;
            if (isRun)
                m_document.runs().markAnnotationImplied(*result);
            m_document.runs().markSaved(absolute(request.file), stamp,
                                        std::vector(isRun ? 1 : 0, revision), false);
        });
}

void Exporter::saveWorkspace(const QString& file, const SavedView& view) {
    const RunList& list = m_document.runs();
    const KeptRun shown = *(m_document.shownRun() ? m_document.shownRun() : list.latest());
    const std::vector runs(list.all().begin(), list.all().end());
    std::vector<std::uint64_t> revisions(runs.size());
    std::ranges::transform(runs, revisions.begin(), &KeptRun::revision);
    const OwnAnnotations annotations = list.annotations();
    const auto selection = m_document.shownRun() ? m_viewState.selection() : nullptr;
    ExportRequest request{file.toStdString(), "run"};
    request.rules = rules(true);
    start(
        file,
        [=, isMapping = m_mapper.isBusy()](Monitor& monitor) mutable {
            Workspace workspace = workspaceOf(runs, shown.number, selection.get(), view, monitor);
            workspace.annotations = annotations;
            request.workspace = std::make_shared<const Workspace>(std::move(workspace));
            return exportAmidMapping(request, shown.result(monitor), isMapping, monitor);
        },
        [this, revisions, annotations, path = absolute(request.file),
         saved = list.identity()](const std::optional<FileStamp>& stamp) {
            // Another file may have been opened meanwhile.
            if (saved == m_document.runs().identity())
                m_document.runs().markAnnotationsSaved(annotations);
            m_document.runs().markSaved(path, stamp, revisions, true);
        });
}

void Exporter::exportBytes(const QString& file, Encoder encode) {
    startEncoding({file}, true, std::move(encode));
}

void Exporter::exportFrames(const QStringList& files, Encoder encode) {
    startEncoding(files, false, std::move(encode));
}

void Exporter::exportStream(const QString& file, Stream stream) {
    start(file, [file, allowed = figureRules(true), stream = std::move(stream)](Monitor& monitor) {
        streamAtomically({file.toStdString(), allowed}, monitor,
                         [&](const ByteSink& append) { stream(append, monitor); });
        return std::vector<std::string>();
    });
}

void Exporter::startEncoding(const QStringList& files, bool mayReplace, Encoder encode) {
    start(files.last(), [files, allowed = figureRules(mayReplace),
                         encode = std::move(encode)](Monitor& monitor) {
        for (const QString& file : files) {
            if (!allowed.force && QFileInfo::exists(file))
                throw Error(file.toStdString() + " exists already. Choose another name or folder.");
        }
        for (int index = 0; index < files.size(); ++index) {
            monitor.report(Phase::Writing, double(index) / double(files.size()));
            const QByteArray bytes = encode(index, monitor);
            monitor.throwIfCancelled();
            streamAtomically({files[index].toStdString(), allowed}, monitor,
                             [&](const ByteSink& append) { append(bytes); });
        }
        return std::vector<std::string>();
    });
}

void Exporter::exportUnasked(Destination destination, Encoder encode) {
    const WriteRules own = rules(false);
    std::ranges::copy(own.inputs, std::back_inserter(destination.rules.inputs));
    destination.rules.earlierFiles = own.earlierFiles;
    start(QString::fromStdString(destination.file), [destination,
                                                     encode = std::move(encode)](Monitor& monitor) {
        const QByteArray bytes = encode(0, monitor);
        streamAtomically(destination, monitor, [&](const ByteSink& append) { append(bytes); });
        return std::vector<std::string>();
    });
}

WriteRules Exporter::rules(bool force) const {
    WriteRules all{.force = force};
    // The runs may be of an earlier file than the one that is open, which is a source as well.
    if (const Listing& listing = m_browser.listing(); listing.catalogue)
        all.inputs.push_back({listing.catalogue->file, {}, {}, listing.moreFiles});
    if (m_document.data())
        all.inputs.push_back(m_document.data()->info.source);
    for (const KeptRun& run : m_document.runs().all()) {
        all.inputs.push_back(run.data->info.source);
        if (!run.finished.origin.empty())
            all.earlierFiles.push_back(run.finished.origin);
    }
    return all;
}

WriteRules Exporter::figureRules(bool force) const {
    WriteRules all = rules(force);
    all.isNamedByUser = !m_document.runs().annotations().empty() ||
                        std::ranges::any_of(m_document.runs().all(), [](const KeptRun& run) {
                            return !run.finished.names.empty();
                        });
    return all;
}

void Exporter::start(const QString& file, Write write, const Written& then) {
    if (isBusy()) {
        emit failed(tr("%1 was not written: wait for the export before it to end.").arg(file));
        return;
    }
    m_writer.start([this, file, then, write = std::move(write)](Job& job) -> Delivery {
        QStringList warnings;
        for (const std::string& warning : write(job.monitor()))
            warnings << QString::fromStdString(warning);
        // A pipe or a device holds nothing afterwards.
        const std::string name = file.toStdString();
        const auto stamp = isStream(name) ? std::nullopt : stampOf(name);
        return [this, file, warnings, then, stamp] {
            if (then && stamp)
                then(stamp);
            emit exported(file, warnings);
        };
    });
}

} // namespace lloydscope
