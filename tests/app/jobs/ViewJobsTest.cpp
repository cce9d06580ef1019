#include "app/jobs/ClusterJobs.h"
#include "app/jobs/CompareJobs.h"
#include "app/jobs/FieldJobs.h"
#include "app/jobs/PictureJobs.h"
#include "app/jobs/ProfileJobs.h"
#include "app/jobs/RowJobs.h"
#include "app/jobs/StartupJobs.h"
#include "tests/app/Sessions.h"
#include "tests/app/jobs/Desk.h"
#include "tests/support/Suites.h"

#include <QTest>

namespace lloydscope {

/// The views' workers, all at once on one run. It needs no window, so ThreadSanitizer can run it.
class ViewJobsTest : public QObject {
    Q_OBJECT

private slots:
    void allAnswerTheLatestRequestWhileARunGoesOn() {
        constexpr int rows = 5000;
        test::Desk desk;
        Session& session = desk.session;
        test::writeTableFile(desk.folder.filePath("table.csv"), rows);
        session.openFile(desk.folder.filePath("table.csv"));
        QTRY_VERIFY_WITH_TIMEOUT(session.data() && !session.isBusy(), test::patienceMs);
        const std::shared_ptr<const OpenData> data = session.data();
        const auto everyRow = std::make_shared<RowSet>(rows);
        for (int row = 0; row < rows; ++row)
            everyRow->insert(row);

        const StartupJobs startup;
        PictureJobs pictures(nullptr);
        FieldJobs fields(nullptr);
        ClusterJobs clusters(nullptr);
        RowJobs singleRows(nullptr);
        ProfileJobs profiles(nullptr);
        CompareJobs comparisons(nullptr);
        fields.setOrigin(data->origin);
        profiles.setOrigin(data->origin);
        const std::array answers{QSignalSpy(&pictures, &PictureJobs::traced),
                                 QSignalSpy(&pictures, &PictureJobs::selected),
                                 QSignalSpy(&fields, &FieldJobs::placed),
                                 QSignalSpy(&fields, &FieldJobs::coloured),
                                 QSignalSpy(&clusters, &ClusterJobs::measured),
                                 QSignalSpy(&clusters, &ClusterJobs::nearestFound),
                                 QSignalSpy(&clusters, &ClusterJobs::flowsFound),
                                 QSignalSpy(&singleRows, &RowJobs::membersFound),
                                 QSignalSpy(&singleRows, &RowJobs::reported),
                                 QSignalSpy(&profiles, &ProfileJobs::profiled),
                                 QSignalSpy(&comparisons, &CompareJobs::compared)};
        Moment drawn;
        std::vector<std::int64_t> counts;
        connect(&pictures, &PictureJobs::drawn, &pictures,
                [&](const std::shared_ptr<const Frame>& frame) { drawn = frame->request.moment; });
        connect(&clusters, &ClusterJobs::counted, &clusters,
                [&](const std::vector<std::int64_t>& selected) { counts = selected; });

        const auto askAbout = [&](const Moment& moment) {
            pictures.draw({{data->placement, {}, 200, 200}, {}, moment});
            pictures.trace(data->placement, moment);
            pictures.select(rows, nullptr, [](RowSet& set, const Monitor&) { set.insert(7); });
            fields.place({{RowField::Kind::Column, 1}, {RowField::Kind::Distance}}, moment);
            fields.colour(RowField{RowField::Kind::Moves}, moment);
            clusters.measureSpreads(data->dataset, moment);
            clusters.findNearest(moment, {0, 1});
            clusters.countSelected(everyRow, moment);
            clusters.findFlows(moment);
            singleRows.findMembers(data->origin, moment, 1);
            singleRows.report(data->origin, moment, 7);
            profiles.request(moment, 1);
        };
        session.startRun(test::endlessOptions(5));
        QTRY_VERIFY_WITH_TIMEOUT(session.timeline().iteration() > 1, test::patienceMs);
        for (int turn = 0; turn < 30; ++turn) {
            const Moment now = session.timeline().moment();
            askAbout(turn % 2 == 0 ? now : now.at(1 + turn % now.iteration()));
            QTest::qWait(turn);
        }
        session.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(session.shownRun() && !session.isBusy(), test::patienceMs);

        const Moment first = session.timeline().moment().at(1);
        askAbout(first);
        comparisons.compare(*session.shownRun(), data->origin, {RowField::Kind::Annotation, 1});
        for (const QSignalSpy& answer : answers)
            QTRY_VERIFY2_WITH_TIMEOUT(!answer.empty(), answer.signal(), test::patienceMs);
        QTRY_VERIFY_WITH_TIMEOUT(drawn == first && !startup.isBusy(), test::patienceMs);
        QTRY_COMPARE_WITH_TIMEOUT(counts, first.snapshot(Monitor())->counts, test::patienceMs);
        QVERIFY(desk.failed.empty());
    }
};

LLOYDSCOPE_SUITE(ViewJobsTest)

} // namespace lloydscope

#include "ViewJobsTest.moc"
