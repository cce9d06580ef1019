#include "core/kmeans/Options.h"
#include "core/base/Error.h"
#include "tests/support/Suites.h"

#include <QTest>

using namespace lloydscope;

class OptionsTest : public QObject {
    Q_OBJECT
private slots:
    void aFrontEndSpellsTheOptionThatHelps() {
        const std::string message = "Give more ⟦option sample⟧ or other rows" +
                                    optionHint({"where", "a b>1"}) + ". ⟦option unfinished";
        const auto spell = [](const OptionHint& hint) { return hint.option + '=' + hint.value; };
        QCOMPARE(spellHints(message, spell),
                 "Give more (sample=) or other rows (where=a b>1). ⟦option unfinished");
        QCOMPARE(withoutHints(message), "Give more or other rows. ⟦option unfinished");
    }

    void everyOptionSurvivesAsText() {
        const Options original{.k = 1000000,
                               .seed = ~0ULL,
                               .init = Init::Given,
                               .tolerance = 0.1 + 0.2,
                               .maxIterations = 7,
                               .engine = EngineKind::Reference,
                               .threads = 3,
                               .devices = {1, 0, 1},
                               .gpuMemoryLimit = 1'500'000,
                               .history = false};
        Options copy;
        for (const OptionSpec& spec : optionTable())
            spec.set(copy, spec.get(original));
        QVERIFY(copy == original);
        QCOMPARE(optionSpec("tolerance").get({}), "0.0001");
    }

    void bytesComeInDecimalAndBinaryUnits() {
        for (const auto& [text, bytes] : {std::pair{"12", 12LL},
                                          {"1.5k", 1500},
                                          {"500 MB", 500'000'000},
                                          {"16GiB", 16LL << 30}}) {
            Options options;
            optionSpec("gpu-memory-limit").set(options, text);
            QCOMPARE(options.gpuMemoryLimit, bytes);
        }
    }

    void badTextIsRefusedByName_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("text");
        for (const auto& [name, text] : {std::pair{"k", "0"},
                                         {"k", "2.5"},
                                         {"k", ""},
                                         {"k", "99999999999"},
                                         {"seed", "-1"},
                                         {"tolerance", "nan"},
                                         {"tolerance", "0,1"},
                                         {"tolerance", "5"},
                                         {"max-iterations", "0"},
                                         {"engine", "gpu"},
                                         {"device", ""},
                                         {"device", "0,"},
                                         {"device", "-1"},
                                         {"gpu-memory-limit", "1Q"},
                                         {"gpu-memory-limit", "G"},
                                         {"gpu-memory-limit", "1e30"},
                                         {"history", "yes"}})
            QTest::addRow("%s=%s", name, text) << name << text;
    }

    void badTextIsRefusedByName() {
        QFETCH(QString, name);
        QFETCH(QString, text);
        Options options;
        try {
            optionSpec(name.toStdString()).set(options, text.toStdString());
            QFAIL("The text was accepted.");
        } catch (const Error& error) {
            QVERIFY2(QString(error.what()).contains("'" + name + "' takes"), error.what());
        }
        QVERIFY(options == Options());
    }
};

LLOYDSCOPE_SUITE(OptionsTest)
#include "OptionsTest.moc"
