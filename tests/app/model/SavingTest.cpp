#include "tests/app/Models.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"

#include <QDir>
#include <QProcess>
#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTemporaryDir>

#include <sys/resource.h>

#include <csignal>

namespace lloydscope {

/// A workspace outlives a kill, and a lack of space, while it is being saved.
class SavingTest : public QObject {
    Q_OBJECT

    bool save(const QString& file) {
        QEventLoop loop;
        const QSignalSpy saved(&m_exporter, &Exporter::exported);
        m_exporter.saveWorkspace(file, {});
        connect(&m_exporter, &Exporter::busyChanged, &loop, &QEventLoop::quit);
        loop.exec();
        return !saved.empty();
    }

    static bool isWhole(const QString& file) {
        Model model;
        model.browser.open(test::fileRequest(file));
        return test::settle(model) && model.document.runs().all().size() == 2;
    }

    QStringList hiddenFiles() const {
        return QDir(m_folder.path()).entryList({".*"}, QDir::Files | QDir::Hidden);
    }

    static constexpr const char* victimVariable = "LLOYDSCOPE_SAVE_FOREVER";
    QTemporaryDir m_folder;
    QString m_file = m_folder.filePath("work.h5");
    Model m_model;
    Exporter& m_exporter = m_model.exporter;

private slots:
    void initTestCase() {
        m_model.browser.open(test::exampleRequest("digits"));
        QVERIFY(test::settle(m_model));
        for (const int k : {5, 10}) {
            m_model.loader.startRun({.k = k, .engine = EngineKind::Cpu});
            QVERIFY(test::settle(m_model));
        }
        // This is the process that is to be killed.
        for (const QString file = qEnvironmentVariable(victimVariable); !file.isEmpty();) {
            QVERIFY(save(file));
            std::fputs("saved\n", stderr);
        }
        QVERIFY(save(m_file));
    }

    void aKillLeavesAWholeFile() {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert(victimVariable, m_file);
        environment.insert("TMPDIR", m_folder.path());
        const auto rounds = qEnvironmentVariableIntegerValue("LLOYDSCOPE_ROUNDS").value_or(10);
        for (int round = 0; round < rounds; ++round) {
            QProcess victim;
            victim.setProcessEnvironment(environment);
            victim.setReadChannel(QProcess::StandardError);
            victim.start(QCoreApplication::applicationFilePath(), {"SavingTest"});
            // Qt may print warnings first, such as one about the locale.
            for (QByteArray said; !said.contains("saved\n"); said += victim.readAll())
                QVERIFY(victim.waitForReadyRead(test::patienceMs));
            QTest::qSleep(1 + QRandomGenerator::global()->bounded(60));
            victim.kill();
            QVERIFY(victim.waitForFinished(test::patienceMs) && isWhole(m_file));
        }
        QVERIFY(save(m_file));
        QCOMPARE(hiddenFiles(), QStringList());
    }

    void aFullDiskLeavesTheOldFile() {
        const QByteArray old = test::contents(m_file);
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, SIG_IGN);
        for (int tenths = 0; tenths < 10; ++tenths) {
            const QSignalSpy failures(&m_exporter, &Exporter::failed);
            const rlimit limit{rlim_t(old.size() * tenths / 10), before.rlim_max};
            setrlimit(RLIMIT_FSIZE, &limit);
            const bool isSaved = save(m_file);
            setrlimit(RLIMIT_FSIZE, &before);
            QVERIFY(!isSaved && test::contents(m_file) == old && hiddenFiles().empty());
            VERIFY_SAYS(failures.value(0).value(0).toString(), "Cannot write");
        }
        QVERIFY(save(m_file) && isWhole(m_file));
    }
};

LLOYDSCOPE_SUITE(SavingTest)

} // namespace lloydscope

#include "SavingTest.moc"
