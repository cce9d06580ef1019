#include "app/model/ViewJobs.h"

#include "app/model/Examples.h"
#include "tests/app/Models.h"
#include "tests/app/model/Desk.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <map>

namespace lloydscope {

/// The views' workers, all at once on one run. It needs no window, so ThreadSanitizer can run it.
class ViewJobsTest : public QObject {
    Q_OBJECT

private slots:
    void allAnswerTheLatestRequestWhileARunGoesOn() {
        constexpr int rows = 5000;
        test::Desk desk;
        Model& model = desk.model;
        test::writeTableFile(desk.folder.filePath("table.csv"), rows);
        model.browser.open(test::fileRequest(desk.folder.filePath("table.csv")));
        QTRY_VERIFY_WITH_TIMEOUT(model.document.data() && !model.activity.isBusy(),
                                 test::patienceMs);
        const std::shared_ptr<const OpenData> data = model.document.data();
        const auto everyRow = std::make_shared<RowMask>(rows);
        for (int row = 0; row < rows; ++row)
            everyRow->insert(row);

        QStringList failures;
        const auto fail = [&](const QString& message) { failures << message; };
        Renderer renderer(model.scheduler, nullptr, fail);
        const QSignalSpy traced(&renderer, &Renderer::traced);
        Moment drawn;
        connect(
            &renderer, &Renderer::drawn, &renderer,
            [&](const std::shared_ptr<const Rendering>& made) { drawn = made->request.moment; });

        std::map<std::string, Lane> lanes;
        std::map<std::string, Moment> answered;
        const auto ask = [&](const std::string& name, const Moment& moment, const auto& compute) {
            Lane& lane = lanes.try_emplace(name, model.scheduler, nullptr, fail).first->second;
            lane.start(compute,
                       [&answered, name, moment](const auto&) { answered[name] = moment; });
        };
        const auto& origin = data->origin;
        const ViewChoice fields{ViewChoice::Kind::Fields,
                                {{RowField::Kind::Column, 1}, {RowField::Kind::Distance}}};
        Lane counter(model.scheduler, nullptr, fail);
        std::vector<std::int64_t> counts;

        const auto askAbout = [&](const Moment& at) {
            renderer.draw({{data->placement, {}, 200, 200}, {}, at});
            renderer.trace(data->placement, at);
            ask("axes", at,
                [=](Monitor& monitor) { return placeInView(fields, *origin, {}, at, monitor); });
            ask("colours", at, [=](Monitor& monitor) {
                return colourByField({RowField::Kind::Moves}, *origin, {}, at, monitor);
            });
            ask("spreads", at, [=](Monitor& monitor) {
                return clusterSpreads(data->dataset->matrix.view(), *at.snapshot(monitor), monitor);
            });
            ask("nearest", at, [=](Monitor& monitor) {
                return nearestClusters(at.snapshot(monitor)->centroids, std::vector{0, 1}, monitor);
            });
            ask("flows", at, [=](Monitor& monitor) { return flowsOf(at, monitor); });
            ask("members", at,
                [=](Monitor& monitor) { return findMembers(*origin, at, 1, monitor); });
            ask("row", at, [=](Monitor& monitor) { return reportOn(*origin, at, 7, monitor); });
            ask("profile", at, [=](Monitor& monitor) {
                return profileGroups(*origin, Grouping::around(1, at, *origin), monitor);
            });
            counter.start(
                [=](Monitor& monitor) { return countByCluster(*everyRow, *at.snapshot(monitor)); },
                [&](const std::vector<std::int64_t>& selected) { counts = selected; });
        };
        Lane sketcher(model.scheduler, nullptr, fail);
        std::size_t sketches = 0;
        sketcher.start(&sketchExamples, [&](const auto& made) { sketches = made.size(); });
        model.loader.startRun(test::endlessOptions(5));
        QTRY_VERIFY_WITH_TIMEOUT(model.viewState.timeline().iteration() > 1, test::patienceMs);
        for (int turn = 0; turn < 30; ++turn) {
            const Moment now = model.viewState.timeline().moment();
            askAbout(turn % 2 == 0 ? now : now.at(1 + turn % now.iteration()));
            QTest::qWait(turn);
        }
        model.activity.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(model.document.shownRun() && !model.activity.isBusy(),
                                 test::patienceMs);

        const Moment first = model.viewState.timeline().moment().at(1);
        askAbout(first);
        ask("comparison", first, [=, run = *model.document.shownRun()](Monitor& monitor) {
            return compareWithField(run, *origin, {RowField::Kind::Annotation, 1}, monitor);
        });
        QTRY_VERIFY_WITH_TIMEOUT(model.scheduler.isIdle(), test::patienceMs);
        for (const auto& [name, lane] : lanes)
            QVERIFY2(answered[name] == first, name.c_str());
        QVERIFY(drawn == first && !traced.empty());
        QCOMPARE(counts, first.snapshot(Monitor())->counts);
        QCOMPARE(sketches, examples().size());
        QCOMPARE(failures, QStringList());
        QVERIFY(desk.failed.empty());
    }
};

LLOYDSCOPE_SUITE(ViewJobsTest)

} // namespace lloydscope

#include "ViewJobsTest.moc"
