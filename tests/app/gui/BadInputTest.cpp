#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QLabel>
#include <QTest>
#include <QTextDocumentFragment>
#include <QTreeView>

namespace lloydscope {

/// Each test starts with a finished run, and ends by checking that nothing of it was lost.
class BadInputTest : public QObject {
    Q_OBJECT

    void verifyError(const QString& part) {
        QVERIFY2(m_user->error().contains(part), qPrintable(m_user->error()));
        m_user->click("dismiss");
        QVERIFY(!m_user->find<Banner>("banner").isVisible());
    }

    std::unique_ptr<test::User> m_user;
    QString m_source;
    QByteArray m_sourceBytes;
    Snapshot m_shown;

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        m_source = m_user->path("<b>größe & co.h5");
        test::writePointsFile(m_source, 400);
        test::addAwkwardDatasets(m_source);
        m_sourceBytes = test::contents(m_source);
        m_user->model().browser.open(test::fileRequest(m_source, "/points"));
        QVERIFY(m_user->wait());
        QVERIFY(m_user->run(3));
        m_shown = m_user->timeline().snapshot();
    }

    void cleanup() {
        const auto user = std::move(m_user);
        QCOMPARE(user->timeline().snapshot().k(), 3);
        QVERIFY(user->timeline().snapshot() == m_shown);
        QVERIFY(user->find<QWidget>("run").isEnabled());
        QCOMPARE(test::contents(m_source), m_sourceBytes);
    }

    void fileOfNoKnownKind() {
        test::writeContents(m_user->path("notes.h5"), "some notes");
        QVERIFY(m_user->open(m_user->path("notes.h5")));
        verifyError("notes.h5");
    }

    void fileThatIsCutShort() {
        test::writeContents(m_user->path("short.h5"), m_sourceBytes.left(3000));
        QVERIFY(m_user->drop(m_user->path("short.h5")));
        verifyError("short.h5");
    }

    void folder() {
        QVERIFY(m_user->drop(m_user->path(".")));
        verifyError("folder");
    }

    void textDatasetCannotBePicked() {
        m_user->clickDataset("/name");
        QVERIFY(!m_user->model().activity.isBusy());
        const QModelIndex name = m_user->find<DataPanel>().indexOf("/name");
        QVERIFY(name.data(Qt::ToolTipRole).toString().contains("text"));
    }

    void datasetThatExceedsTheMemory() {
        m_user->clickDataset("/vast");
        QVERIFY(m_user->wait());
        QVERIFY2(m_user->text("memory").contains("but only"), qPrintable(m_user->text("memory")));
        QVERIFY(m_user->run(2));
        QVERIFY2(m_user->text("problem").contains("memory"), qPrintable(m_user->text("problem")));
        m_user->clickDataset("/points");
        QVERIFY(m_user->model().browser.isApplied());
    }

    void recipeThatDoesNotSuit() {
        m_user->click("showPreview");
        m_user->type("prepare", "log10");
        QVERIFY(m_user->run(2));
        QVERIFY(m_user->find<QLabel>("problem").isVisible());
        QVERIFY2(m_user->text("problem").contains("column"), qPrintable(m_user->text("problem")));
        QCOMPARE(m_user->text("prepare"), "log10");
    }

    void recipeThatLeavesFewerRowsThanClusters() {
        m_user->click("showPreview");
        m_user->type("where", "total>0");
        QVERIFY(m_user->run(400));
        verifyError("rows");
    }

    void modelThatIsNoRunFile() {
        m_user->find<QAction>("label").trigger();
        QVERIFY(m_user->answerDialog(m_source));
        verifyError("run file");
    }

    void moreClustersThanRows() {
        QVERIFY(m_user->run(401));
        verifyError("400 rows");
    }

    void optionThatIsNoNumber() {
        m_user->type("tolerance", "a bit");
        QVERIFY(m_user->run(4));
        verifyError("'tolerance'");
    }

    void unwritableTarget() {
        m_user->model().exporter.exportRun({m_user->path("gone/labels.csv").toStdString()});
        QVERIFY(m_user->wait());
        verifyError("gone/labels.csv");
    }

    void exportOverTheSource() {
        QVERIFY(m_user->exportAs("exportRun", m_source));
        verifyError("<b>größe & co.h5");
    }

    void namesStayText() {
        for (const QLabel* label : m_user->window().findChildren<QLabel*>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
            if (label->text().startsWith("<b>"))
                QCOMPARE(QTextDocumentFragment::fromHtml(label->toolTip()).toPlainText(), m_source);
        }
        QVERIFY(m_user->window().windowTitle().startsWith("<b>größe & co.h5"));
        QVERIFY(m_user->window().findChildren<QAbstractButton*>("recent").first()->text().contains(
            "&&"));
    }
};

LLOYDSCOPE_SUITE(BadInputTest)

} // namespace lloydscope

#include "BadInputTest.moc"
