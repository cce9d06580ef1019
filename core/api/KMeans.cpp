#include "core/api/CallerRows.h"
#include "core/api/Supervise.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/pipeline/engines/Cluster.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace lloydscope {
namespace {

/// What is listed here is promised for good, so a new option of the table does not join by itself.
constexpr std::array<std::string_view, 13> publicOptions{
    "seed",   "init",   "tolerance", "max-iterations", "restarts",         "refine", "balanced",
    "sample", "engine", "threads",   "device",         "gpu-memory-limit", "quick"};

} // namespace

struct Clustering::State {
    explicit State(Run found)
        : run(std::move(found)),
          centroids(run.last.centroids.row<float>(0), run.last.centroids.row<float>(run.last.k())) {
        run.last.centroids = {};
        for (std::string& warning : run.warnings)
            warning = api::withOptionNames(warning);
    }

    Run run;
    std::vector<float> centroids;
};

Clustering::Clustering(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

const std::vector<std::int32_t>& Clustering::labels() const {
    return m_state->run.last.labels;
}

const std::vector<float>& Clustering::centroids() const {
    return m_state->centroids;
}

const std::vector<std::int64_t>& Clustering::counts() const {
    return m_state->run.last.counts;
}

double Clustering::inertia() const {
    return m_state->run.inertia();
}

int Clustering::iterations() const {
    return m_state->run.iterations();
}

std::string_view Clustering::stopReason() const {
    return stopReasonName(m_state->run.stopReason);
}

std::string_view Clustering::engine() const {
    return m_state->run.engine;
}

const std::vector<std::string>& Clustering::warnings() const {
    return m_state->run.warnings;
}

struct KMeans::State {
    Options options{.history = false};
    ProgressCallback callback;
};

KMeans::KMeans(int k) {
    auto state = std::make_shared<State>();
    api::setOption(state->options, "k", std::to_string(k), std::array{std::string_view("k")});
    m_state = std::move(state);
}

KMeans& KMeans::set(std::string_view option, std::string_view value) {
    auto state = std::make_shared<State>(*m_state);
    api::setOption(state->options, option, value, publicOptions);
    m_state = std::move(state);
    return *this;
}

KMeans& KMeans::setReal(std::string_view option, double value) {
    // Without an exponent, 1e6 is a whole number too. No double has more digits than this.
    std::array<char, 400> text{};
    char* const first = text.data();
    char* const last =
        std::to_chars(first, first + text.size(), value, std::chars_format::fixed).ptr;
    return set(option, std::string_view(first, last));
}

KMeans& KMeans::onProgress(ProgressCallback callback) {
    m_state = std::make_shared<State>(m_state->options, std::move(callback));
    return *this;
}

Clustering KMeans::cluster(const RowView& rows, const std::vector<float>& seeds) const {
    // The callback may change this object.
    const std::shared_ptr<const State> state = m_state;
    Run run;
    const auto work = [&](Monitor& monitor, const IterationListener& listener) {
        const api::CallerRows given(rows, state->options);
        run = lloydscope::cluster(given.matrix(), given.options(), monitor,
                                  std::vector<double>(seeds.begin(), seeds.end()), listener);
    };
    api::supervise(work, state->callback);
    return Clustering(std::make_shared<Clustering::State>(std::move(run)));
}

Clustering KMeans::assign(const RowView& rows, const std::vector<float>& centroids) const {
    const std::shared_ptr<const State> state = m_state;
    Run run;
    const auto work = [&](Monitor& monitor, const IterationListener& /*listener*/) {
        const api::CallerRows given(rows, state->options);
        if (std::ssize(centroids) != std::int64_t(state->options.k) * rows.columns) {
            throw Error(formatText("The centroids hold {} values, and not K x columns = {} x {}.",
                                   centroids.size(), state->options.k, rows.columns));
        }
        run = assignRows(given.matrix(), std::vector<double>(centroids.begin(), centroids.end()),
                         given.options(), monitor);
    };
    api::supervise(work, state->callback);
    return Clustering(std::make_shared<Clustering::State>(std::move(run)));
}

} // namespace lloydscope
