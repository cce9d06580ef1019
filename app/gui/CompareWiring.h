#pragma once

#include "app/jobs/CompareJobs.h"
#include "app/jobs/PictureJobs.h"
#include "widgets/compare/ComparePanel.h"

namespace lloydscope {

class Inspector;
class Session;
class Workbench;

/// Keeps the Compare page on the run shown, while it is in sight. Its pictures take their axes from
/// the main one, and all three share one view.
class CompareWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    CompareWiring(Session& session, Workbench& bench, const Inspector& inspector);

    /// What the user has chosen to compare with, as SavedView spells it; may be empty.
    const QString& choice() const { return m_choice; }
    void choose(const QString& key);
    bool isSettled() const;

private:
    /// All that a comparison depends on.
    struct Question {
        std::array<std::uint64_t, 2> revisions{};
        std::array<int, 2> iterations{};
        QString key;
        const void* origin = nullptr;

        bool operator==(const Question&) const = default;
    };

    void connectViews();
    std::vector<RowField> fields() const;
    QList<ComparePanel::Offer> offers(const KeptRun& first) const;
    QString keyAmong(const QList<ComparePanel::Offer>& offers, const KeptRun& first) const;
    void update();
    void ask(const KeptRun& first, const QString& key);
    void showTraces(const KeptRun& first, const KeptRun* second);
    void show(std::shared_ptr<const Comparison> comparison, const QString& note = {});
    void arrange();

    Session& m_session;
    Workbench& m_bench;
    ComparePanel& m_panel;
    const Inspector& m_inspector;
    QString m_choice;
    Question m_asked;
    /// Gathers the many signals of one change.
    QTimer m_soon;
    CompareJobs m_jobs{this};
    std::array<PictureJobs, 2> m_pictures{PictureJobs(this), PictureJobs(this)};
};

} // namespace lloydscope
