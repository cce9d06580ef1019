#include "core/api/Supervise.h"

#include "core/base/Error.h"

#include <cfenv>
#include <future>

namespace lloydscope::api {
namespace {

constexpr std::chrono::milliseconds callbackInterval(20);

/// Lets only the public exceptions out.
template <typename Iteration>
auto translated(const Iteration& step) try {
    return step();
} catch (const Cancelled& cancelled) {
    throw KMeansCancelled(cancelled.what());
} catch (const std::bad_alloc&) {
    throw KMeansError("There is not enough memory for this run.");
} catch (const std::exception& error) {
    throw KMeansError(withOptionNames(error.what()));
}

} // namespace

std::string withOptionNames(std::string_view message) {
    return spellHints(message, [](const OptionHint& hint) {
        return "option \"" + hint.option + (hint.value.empty() ? "\"" : "\": " + hint.value);
    });
}

Run supervise(const Work& work, const KMeans::ProgressCallback& callback) {
    std::mutex mutex;
    KMeansProgress progress{phaseName(Phase::Preparing)};
    Monitor monitor([&](Phase phase, double fraction) {
        const std::scoped_lock lock(mutex);
        progress = {phaseName(phase), fraction, progress.iterations};
    });
    const IterationListener count = [&](const History& history) {
        const std::scoped_lock lock(mutex);
        progress.iterations = history.iterations();
    };
    const auto latest = [&] {
        const std::scoped_lock lock(mutex);
        return progress;
    };

    if (callback && !callback(latest()))
        throw KMeansCancelled(Cancelled().what());
    // Its destructor waits for the thread.
    std::future<Run> run = translated([&] {
        return std::async(std::launch::async, [&] {
            std::fesetenv(FE_DFL_ENV);
            return work(monitor, callback ? count : IterationListener());
        });
    });
    try {
        while (callback && !monitor.isCancelled() &&
               run.wait_for(callbackInterval) == std::future_status::timeout) {
            if (!callback(latest()))
                monitor.cancel();
        }
    } catch (...) {
        monitor.abandon();
        throw;
    }
    return translated([&] { return run.get(); });
}

} // namespace lloydscope::api
