#include "app/jobs/Sweeper.h"

#include "app/jobs/Session.h"
#include "core/run/Cluster.h"
#include "core/run/RecipeOptions.h"

#include <utility>

namespace lloydscope {

Sweeper::Sweeper(Session& session) : m_session(session) {
    connect(&m_runner, &JobRunner::busyChanged, this, &Sweeper::busyChanged);
    connect(&m_runner, &JobRunner::progressed, this, &Sweeper::progressed);
    connect(&m_runner, &JobRunner::failed, this, &Sweeper::failed);
    connect(&session, &Session::activityChanged, this, &Sweeper::startIfReady);
    connect(&session, &Session::dataClosing, &m_runner, &JobRunner::abandon);
}

void Sweeper::start(std::vector<int> ks, const Options& options) {
    m_session.applyRecipe();
    m_ks = std::move(ks);
    m_options = options;
    emit busyChanged();
    startIfReady();
}

void Sweeper::cancel() {
    if (!std::exchange(m_ks, {}).empty())
        emit busyChanged();
    m_runner.abandon();
}

void Sweeper::startIfReady() {
    if (m_ks.empty() || m_session.isReading())
        return;
    const std::vector<int> ks = std::exchange(m_ks, {});
    if (!m_session.isApplied()) {
        emit failed(m_session.refusal().isEmpty() ? tr("No data has been read.")
                                                  : m_session.refusal());
        emit busyChanged();
        return;
    }
    m_runner.start([this, ks, options = underRecipe(m_options, m_session.recipe()),
                    dataset = m_session.data()->dataset](Job& job) {
        const auto delivery = [this](const Sweep& soFar) -> Delivery {
            return [this, soFar] { emit swept(soFar); };
        };
        return delivery(sweep(dataset->matrix.view(), ks, options, job.monitor(),
                              [&](const Sweep& soFar) { job.publish(delivery(soFar)); }));
    });
}

} // namespace lloydscope
