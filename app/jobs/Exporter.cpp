#include "app/jobs/Exporter.h"

#include "core/analysis/ProjectRows.h"
#include "core/export/CsvExport.h"
#include "core/io/AtomicFile.h"
#include "core/io/runfile/RunFile.h"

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

void Exporter::exportRun(Format format, const QString& file) {
    if (!m_session.run() || m_session.isRunning()) {
        emit failed(tr("%1 was not written: there is no finished run to export.").arg(file));
        return;
    }
    start(file, [format, data = m_session.data(), run = m_session.run(),
                 shown = std::make_shared<const Snapshot>(m_session.timeline().snapshot())](
                    const std::string& target, Monitor& monitor) {
        switch (format) {
        case Format::RunFile:
            writeRunFile(target, data->info, *run, *shown, samplePoints(data->cloud, previewPoints),
                         monitor);
            break;
        case Format::LabelsCsv:
            writeLabelsCsv(target, data->info, *shown, monitor);
            break;
        case Format::CentroidsCsv:
            writeCentroidsCsv(target, data->info, *shown, monitor);
            break;
        }
    });
}

void Exporter::exportBytes(const QString& file, std::function<QByteArray()> encode) {
    const std::string source = m_session.catalogue() ? m_session.catalogue()->file : "";
    start(file, [source, encode = std::move(encode)](const std::string& target, Monitor& monitor) {
        monitor.report(Phase::Writing, 0);
        const QByteArray bytes = encode();
        monitor.throwIfCancelled();
        streamAtomically(target, source, [&](const ByteSink& append) { append(bytes); });
    });
}

void Exporter::start(const QString& file, Write write) {
    if (isBusy()) {
        emit failed(tr("%1 was not written: wait for the export before it to end.").arg(file));
        return;
    }
    m_writer.start([this, file, write = std::move(write)](Job& job) -> Delivery {
        write(file.toStdString(), job.monitor());
        return [this, file] { emit exported(file); };
    });
}

} // namespace lloydscope
