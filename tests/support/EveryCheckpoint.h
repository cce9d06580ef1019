#pragma once

#include "core/kmeans/Run.h"

namespace lloydscope::test {

/// Keeps the run at every chance.
class EveryCheckpoint : public Checkpoints {
public:
    const Run* resumeFrom() const override { return earlier; }
    int iterationsUntilDue(const Run& run) override {
        return onlyCancelled || run.iterations() == 0 ? 1 : 0;
    }
    bool wantsCancelled() const override { return true; }
    void save(const Run& run) override { saved.push_back(run); }

    const Run* earlier = nullptr;
    bool onlyCancelled = false;
    std::vector<Run> saved;
};

} // namespace lloydscope::test
