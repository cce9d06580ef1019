#pragma once

#include "app/jobs/Session.h"

namespace lloydscope {

/// Writes what a session shows, one file at a time, on a worker thread. A file appears whole or not
/// at all, and never replaces the source. The session may move on meanwhile.
///
/// Use it from the session's thread.
class Exporter : public QObject {
    Q_OBJECT

public:
    enum class Format { RunFile, LabelsCsv, CentroidsCsv };

    /// `session` must outlive the exporter.
    explicit Exporter(const Session& session);
    /// Finishes the file that is being written.
    ~Exporter() override;

    bool isBusy() const { return m_writer.isBusy(); }
    /// Whether there is a run that has ended, and no other export in the way.
    bool canExportRun() const;

    /// Writes the iteration that the timeline shows now.
    void exportRun(Format format, const QString& file);
    /// Writes what `encode` returns, which is called on the worker: a picture, say.
    void exportBytes(const QString& file, std::function<QByteArray()> encode);
    void cancel() { m_writer.cancel(); }

signals:
    void exported(const QString& file);
    void failed(const QString& message);
    void progressed(lloydscope::Phase phase, double fraction);
    void busyChanged();

private:
    using Write = std::function<void(const std::string& file, Monitor&)>;
    void start(const QString& file, Write write);

    const Session& m_session;
    JobRunner m_writer;
};

} // namespace lloydscope
