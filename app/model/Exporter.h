#pragma once

#include "app/model/Mapper.h"
#include "app/model/SourceBrowser.h"
#include "app/model/ViewState.h"
#include "core/export/Export.h"

namespace lloydscope {

/// Writes what the window shows, one file at a time, on a worker thread. A file appears whole or
/// not at all, and never replaces the source. It does replace any other file, so the user must have
/// been asked. The document may move on meanwhile.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(Scheduler& scheduler, Document& document, const SourceBrowser& browser,
             const ViewState& viewState, const Mapper& mapper);
    /// Finishes the file that is being written.
    ~Exporter() override;

    bool isBusy() const { return m_writer.isBusy(); }
    /// Whether there is a run that has ended, and no other export in the way.
    bool canExportRun() const;

    /// Writes the iteration that the timeline shows now or, at a pass, the run's end.
    void exportRun(ExportRequest request);
    /// Writes all runs of the list, of which there must be one, as a run file of the one shown.
    void saveWorkspace(const QString& file, const SavedView& view);
    /// Is called on the worker, with the file's place in the list.
    using Encoder = std::function<QByteArray(int index, const Monitor&)>;
    /// Writes what `encode` returns: a picture, say.
    void exportBytes(const QString& file, Encoder encode);
    /// None of the files may exist yet, since nobody has been asked about those.
    void exportFrames(const QStringList& files, Encoder encode);
    /// For a file that is made piece by piece, such as a film. `stream` is called on the worker.
    using Stream = std::function<void(const ByteSink& append, Monitor&)>;
    void exportStream(const QString& file, Stream stream);
    /// For a file that nobody has been asked about: see checkWritable().
    void exportUnasked(Destination destination, Encoder encode);
    void cancel() { m_writer.cancel(); }

signals:
    /// `warnings` are whole sentences about the file.
    void exported(const QString& file, const QStringList& warnings);
    void failed(const QString& message);
    void progressed(lloydscope::Phase phase, double fraction);
    void busyChanged();

private:
    /// Returns its warnings.
    using Write = std::function<std::vector<std::string>(Monitor&)>;
    /// Gets the stamp of the file that has been written.
    using Written = std::function<void(const std::optional<FileStamp>&)>;
    /// `then` is called on success, before exported().
    void start(const QString& file, Write write, const Written& then = {});
    void startEncoding(const QStringList& files, bool mayReplace, Encoder encode);
    /// With all that the window has read.
    WriteRules rules(bool force) const;
    /// The same for a file that may show any name that the user has given.
    WriteRules figureRules(bool force) const;

    Document& m_document;
    const SourceBrowser& m_browser;
    const ViewState& m_viewState;
    const Mapper& m_mapper;
    Lane m_writer;
};

} // namespace lloydscope
