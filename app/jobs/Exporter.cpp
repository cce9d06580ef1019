#include "app/jobs/Exporter.h"

#include "core/data/Error.h"
#include "core/io/AtomicFile.h"

#include <QFileInfo>

namespace lloydscope {

Exporter::Exporter(const Session& session) : m_session(session) {
    connect(&m_writer, &JobRunner::failed, this, &Exporter::failed);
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
    start(file, [request, result = std::make_shared<const Result>(m_session.result())](
                    Monitor& monitor) { return exportResult(request, *result, monitor); });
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

void Exporter::start(const QString& file, Write write) {
    if (isBusy()) {
        emit failed(tr("%1 was not written: wait for the export before it to end.").arg(file));
        return;
    }
    // The run may be of an earlier file than the one that is open, which is a source as well.
    SourceAddress open;
    if (m_session.catalogue())
        open = {m_session.catalogue()->file, {}, {}, m_session.moreFiles()};
    m_writer.start([this, file, open, write = std::move(write)](Job& job) -> Delivery {
        checkWritable(file.toStdString(), open);
        QStringList warnings;
        for (const std::string& warning : write(job.monitor()))
            warnings << QString::fromStdString(warning);
        return [this, file, warnings] { emit exported(file, warnings); };
    });
}

} // namespace lloydscope
