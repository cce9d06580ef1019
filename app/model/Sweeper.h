#pragma once

#include "app/model/Loader.h"
#include "core/kmeans/Sweep.h"

namespace lloydscope {

/// Sweeps over K on a document's data, on a worker thread. Other data ends the sweep.
class Sweeper : public QObject {
    Q_OBJECT

public:
    Sweeper(Scheduler& scheduler, const Activity& activity, const Document& document,
            const SourceBrowser& browser, Loader& loader);

    /// Also while it waits for the data.
    bool isBusy() const { return m_lane.isBusy() || !m_ks.empty(); }

    /// Has the recipe applied, and then tries each of the ascending `ks`.
    void start(std::vector<int> ks, const Options& options);
    void cancel();

signals:
    /// The points so far, and at last all of them.
    void swept(const lloydscope::Sweep& sweep);
    void progressed(lloydscope::Phase phase, double fraction);
    void failed(const QString& message);
    void busyChanged();

private:
    void startIfReady();

    const Activity& m_activity;
    const Document& m_document;
    const SourceBrowser& m_browser;
    Loader& m_loader;
    /// Those that wait for the recipe to be applied.
    std::vector<int> m_ks;
    Options m_options;
    Lane m_lane;
};

} // namespace lloydscope
