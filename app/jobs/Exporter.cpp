#include "app/jobs/Exporter.h"

#include "core/data/Error.h"
#include "core/io/AtomicFile.h"

#include <QFileInfo>

namespace lloydscope {
namespace {

std::string absolute(const std::string& file) {
    return QFileInfo(QString::fromStdString(file)).absoluteFilePath().toStdString();
}

} // namespace

Exporter::Exporter(Session& session) : m_session(session) {
    for (const JobRunner* runner : {&m_writer, &m_copier})
        connect(runner, &JobRunner::failed, this, &Exporter::failed);
    connect(&m_writer, &JobRunner::progressed, this, &Exporter::progressed);
    connect(&m_writer, &JobRunner::busyChanged, this, &Exporter::busyChanged);
}

Exporter::~Exporter() {
    m_writer.wait();
}

bool Exporter::canExportRun() const {
    return m_session.run() && !m_session.isRunning() && !isBusy();
}

void Exporter::exportRun(const ExportRequest& request) {
    const QString file = QString::fromStdString(request.file);
    if (!m_session.run() || m_session.isRunning()) {
        emit failed(tr("%1 was not written: there is no finished run to export.").arg(file));
        return;
    }
    const auto result = std::make_shared<const Result>(m_session.result());
    start(
        file,
        [request, result](Monitor& monitor) { return exportResult(request, *result, monitor); },
        [this, request, source = result->info.source, revision = m_session.shownRun()->revision] {
            const bool isRun = formatOf(request, source).name == "run";
            m_session.runs().markSaved(absolute(request.file), std::vector(isRun ? 1 : 0, revision),
                                       false);
        });
}

void Exporter::saveWorkspace(const QString& file, const SavedView& view) {
    const RunList& list = m_session.runs();
    const KeptRun shown = *(m_session.shownRun() ? m_session.shownRun() : list.latest());
    const std::vector runs(list.all().begin(), list.all().end());
    std::vector<std::uint64_t> revisions(runs.size());
    std::ranges::transform(runs, revisions.begin(), &KeptRun::revision);
    const auto selection = m_session.shownRun() ? m_session.selection() : nullptr;
    ExportRequest request{file.toStdString(), "run"};
    start(
        file,
        [=](Monitor& monitor) mutable {
            request.workspace = std::make_shared<const Workspace>(
                workspaceOf(runs, shown.number, selection.get(), view, monitor));
            return exportResult(request, shown.result(monitor), monitor);
        },
        [this, revisions, path = absolute(request.file)] {
            m_session.runs().markSaved(path, revisions, true);
        });
}

void Exporter::exportBytes(const QStringList& files, Encoder encode) {
    SourceAddress source;
    if (m_session.data())
        source = m_session.data()->info.source;
    start(files.last(), [files, source, encode = std::move(encode)](Monitor& monitor) {
        for (const QString& file : files) {
            if (files.size() > 1 && QFileInfo::exists(file))
                throw Error(file.toStdString() + " exists already. Choose another name or folder.");
        }
        for (int index = 0; index < files.size(); ++index) {
            monitor.report(Phase::Writing, double(index) / double(files.size()));
            const QByteArray bytes = encode(index, monitor);
            monitor.throwIfCancelled();
            streamAtomically(files[index].toStdString(), source,
                             [&](const ByteSink& append) { append(bytes); });
        }
        return std::vector<std::string>();
    });
}

void Exporter::start(const QString& file, Write write, const Delivery& then) {
    if (isBusy()) {
        emit failed(tr("%1 was not written: wait for the export before it to end.").arg(file));
        return;
    }
    // The run may be of an earlier file than the one that is open, which is a source as well.
    SourceAddress open;
    if (m_session.catalogue())
        open = {m_session.catalogue()->file, {}, {}, m_session.moreFiles()};
    m_writer.start([this, file, open, then, write = std::move(write)](Job& job) -> Delivery {
        checkWritable(file.toStdString(), open);
        QStringList warnings;
        for (const std::string& warning : write(job.monitor()))
            warnings << QString::fromStdString(warning);
        return [this, file, warnings, then] {
            if (then)
                then();
            emit exported(file, warnings);
        };
    });
}

} // namespace lloydscope
