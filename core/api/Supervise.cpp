#include "core/api/Supervise.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <cfenv>
#include <future>

namespace lloydscope::api {
namespace {

constexpr std::chrono::milliseconds callbackInterval(20);

/// Lets only the public exceptions out.
template <typename Step>
auto translated(const Step& step) try {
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

void setOption(Options& options, std::string_view name, std::string_view value,
               std::span<const std::string_view> allowed) {
    if (std::ranges::count(allowed, name) == 0)
        throw KMeansError(formatText("There is no option '{}' to set.", name));
    translated([&] { optionSpec(name).set(options, value); });
}

void supervise(const Work& work, const KMeans::ProgressCallback& callback) {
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
    std::future<void> run = translated([&] {
        return std::async(std::launch::async, [&] {
            std::fesetenv(FE_DFL_ENV);
            work(monitor, callback ? count : IterationListener());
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
    translated([&] { run.get(); });
}

} // namespace lloydscope::api
