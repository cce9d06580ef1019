#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/MatrixFeed.h"

#include <bit>
#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

/// Holds an engine against the reference on seeded random problems. LLOYDSCOPE_PROPERTY_CASES and
/// LLOYDSCOPE_PROPERTY_START choose how many, and from which seed on.
class PropertyTest : public EngineSuite {
    Q_OBJECT
protected:
    struct Variant {
        QString name;
        std::function<std::unique_ptr<Engine>(const Matrix&)> make;
    };

    virtual std::vector<Variant> variants(std::uint64_t seed) const = 0;

private:
    static Options optionsFor(const Problem& problem, std::uint64_t seed) {
        constexpr Init inits[] = {Init::KMeansPlusPlus, Init::Random, Init::First, Init::AfkMc2};
        return {.k = problem.k,
                .seed = seed,
                .init = inits[mixBits(seed) % 4],
                .maxIterations = 8,
                .history = seed % 5 != 0};
    }

    static Run runOn(Engine& engine, const Problem& problem, const Options& options) {
        Monitor monitor;
        return runLloyd(engine, options, monitor, asDoubles(problem.seeds));
    }

    static void addSeeds(int share) {
        QTest::addColumn<int>("seed");
        const int cases =
            qEnvironmentVariableIntegerValue("LLOYDSCOPE_PROPERTY_CASES").value_or(210);
        const int start = qEnvironmentVariableIntValue("LLOYDSCOPE_PROPERTY_START");
        for (int seed = start; seed < start + cases / share; ++seed)
            QTest::addRow("%d", seed) << seed;
    }

    /// Every third has weights.
    static Problem problemFor(std::uint64_t seed) {
        return seed % 3 == 2 ? randomWeightedProblem(seed) : randomProblem(seed);
    }

    /// Changes the values to nearby ones, or to scaled ones, that a narrow type holds.
    static Sample narrowed(const Sample& data, ElementType type) {
        const auto keeping = [](float value, std::uint32_t mask) {
            return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & mask);
        };
        double largest = 1e-30;
        for (const float value : data.values)
            largest = std::max<double>(largest, std::abs(value));
        return data.map([&](float value) -> double {
            if (type == ElementType::BFloat16)
                return keeping(value, 0xffff0000);
            if (type == ElementType::Float16)
                return keeping(float(std::round(value / largest * 0x1p30) * 0x1p-24), 0xffffe000);
            return int(value / largest * 127.9) + (type == ElementType::UInt8 ? 128 : 0);
        });
    }

private slots:
    void equalsTheReference_data() { addSeeds(1); }

    void equalsTheReference() {
        QFETCH(int, seed);
        const Problem problem = problemFor(seed);
        const Options options = optionsFor(problem, seed);
        const Run expected = referenceRun(problem.data.matrix(), options, problem.seeds);
        for (const Variant& variant : variants(seed)) {
            const QString wrong =
                difference(runOn(*variant.make(problem.data.matrix()), problem, options), expected);
            QVERIFY2(wrong.isEmpty(),
                     qPrintable(variant.name + ", " + problem.description.c_str() + ": " + wrong));
        }
    }

    void narrowRowsEqualAFloat32Copy_data() { addSeeds(2); }

    void narrowRowsEqualAFloat32Copy() {
        QFETCH(int, seed);
        using enum ElementType;
        const ElementType type = std::array{Float16, BFloat16, UInt8, Int8}[seed % 4];
        Problem problem = problemFor(seed + 3'000'000);
        problem.data = narrowed(problem.data, type);
        problem.seeds.clear();
        HostMatrix rows(problem.data.matrix(), type);
        rows.setWeights(problem.data.weights);
        QVERIFY(asFloats(rows) == problem.data.values);

        const Options options = optionsFor(problem, seed);
        const Run expected = referenceRun(problem.data.matrix(), options);
        std::vector<Variant> all = variants(seed);
        all.push_back(
            {"reference", [](const Matrix& given) { return makeReferenceEngine(given); }});
        for (const Variant& variant : all) {
            const QString wrong =
                difference(runOn(*variant.make(rows), problem, options), expected);
            QVERIFY2(wrong.isEmpty(),
                     qPrintable(variant.name + ", " + problem.description.c_str() + ": " + wrong));
        }
    }

    void theSearchWorksWithoutARun_data() { addSeeds(10); }

    void theSearchWorksWithoutARun() {
        QFETCH(int, seed);
        const Problem problem = problemFor(seed + 4'000'000);
        const Matrix whole = problem.data.matrix();
        const Snapshot expected =
            referenceRun(whole, optionsFor(problem, seed), problem.seeds).last;
        Monitor monitor;
        MatrixFeed feed(whole, 1 + whole.rows / 3);
        for (const Variant& variant : variants(seed))
            QVERIFY2(variant.make(whole)->findNearest(expected.centroids, monitor) ==
                         expected.labels,
                     qPrintable(variant.name));

        const Variant variant = variants(seed).front();
        std::vector<std::unique_ptr<Engine>> shards;
        shards.push_back(variant.make(whole.slice(0, 1)));
        shards.push_back(makeFedEngine(feed, {1, whole.rows}, variant.make, monitor));
        QVERIFY(makeShardedEngine(std::move(shards))->findNearest(expected.centroids, monitor) ==
                expected.labels);
    }

    void twoShardsEqualOne_data() { addSeeds(3); }

    void twoShardsEqualOne() {
        QFETCH(int, seed);
        const Problem problem = problemFor(seed + 1'000'000);
        const Options options = optionsFor(problem, seed);
        const Matrix whole = problem.data.matrix();
        const std::vector<Variant> all = variants(seed);
        const Variant& variant = all[seed % all.size()];
        const std::int64_t cut = 1 + std::int64_t(seed) * 7919 % (whole.rows - 1);
        const Matrix rest = whole.slice(cut, whole.rows - cut);
        const Run expected = runOn(*variant.make(whole), problem, options);

        std::vector<std::unique_ptr<Engine>> shards;
        shards.push_back(variant.make(whole.slice(0, cut)));
        shards.push_back(seed % 4 == 0 ? makeReferenceEngine(rest) : variant.make(rest));
        const QString wrong =
            difference(runOn(*makeShardedEngine(std::move(shards)), problem, options), expected);
        QVERIFY2(wrong.isEmpty(),
                 qPrintable(variant.name + ", " + problem.description.c_str() + ": " + wrong));
    }

    void fedRowsEqualHeldOnes_data() { addSeeds(3); }

    void fedRowsEqualHeldOnes() {
        QFETCH(int, seed);
        const Problem problem = problemFor(seed + 2'000'000);
        const Options options = optionsFor(problem, seed);
        const Matrix whole = problem.data.matrix();
        const Variant variant = variants(seed).front();
        const Monitor monitor;
        MatrixFeed feed(whole, 1 + whole.rows / (1 + seed % 4));
        const QString wrong = difference(
            runOn(*makeFedEngine(feed, {0, whole.rows}, variant.make, monitor), problem, options),
            runOn(*variant.make(whole), problem, options));
        QVERIFY2(wrong.isEmpty(), qPrintable(problem.description.c_str() + (": " + wrong)));
    }

    // Long enough for the bounds to skip most rows, with tails that make some centroids jump.
    void pruningChangesNoLabel() {
        for (const int columns : {2, 20}) {
            const Sample data =
                normalRows(4000, columns, 1).map([](float value) { return std::pow(value, 7); });
            const Problem problem{data, 100, {}, {}};
            const Options options{
                .k = 100, .init = Init::Random, .tolerance = 0, .maxIterations = 50};
            const Run expected = referenceRun(data.matrix(), options);
            for (const Variant& variant : variants(0)) {
                const QString wrong =
                    difference(runOn(*variant.make(data.matrix()), problem, options), expected);
                QVERIFY2(wrong.isEmpty(), qPrintable(variant.name + ": " + wrong));
            }
        }
    }

    void anEngineServesOneRunAfterAnother() {
        const Problem problem{blobRows(900, 24, 8, 1, 2), 0, {}, {}};
        const auto engine = variants(0).front().make(problem.data.matrix());
        for (const int k : {5, 80, 2}) {
            const Options options{.k = k, .maxIterations = 5, .history = k != 80};
            QCOMPARE(difference(runOn(*engine, problem, options),
                                referenceRun(problem.data.matrix(), options)),
                     QString());
        }
    }
};

class CpuPropertyTest : public PropertyTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }

    std::vector<Variant> variants(std::uint64_t /*seed*/) const override {
        return {{"pruning", [](const Matrix& matrix) { return makeCpuEngine(matrix); }},
                {"no pruning",
                 [](const Matrix& matrix) { return makeCpuEngine(matrix, {.pruning = false}); }}};
    }
};

class CudaPropertyTest : public PropertyTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

    std::vector<Variant> variants(std::uint64_t seed) const override {
        std::vector<Variant> all;
        const auto add = [&](const char* name, CudaTuning tuning) {
            if (!supportsKernel(0, tuning.kernel))
                return;
            all.push_back({name, [tuning](const Matrix& matrix) {
                               Monitor monitor;
                               return makeCudaEngine(matrix, tuning, monitor);
                           }});
        };
        const std::int64_t sliceRows = seed % 4 == 1 ? 300 : 0;
        add("auto", {});
        add("auto without pruning", {.pruning = false});
        add("plain", {.kernel = CudaKernel::Plain, .sliceRows = sliceRows});
        add("mma", {.kernel = CudaKernel::Mma, .sliceRows = sliceRows});
        add("wgmma", {.kernel = CudaKernel::Wgmma, .sliceRows = sliceRows});
        constexpr CudaKernel kernels[] = {CudaKernel::Auto, CudaKernel::Plain, CudaKernel::Mma,
                                          CudaKernel::Wgmma};
        add("streamed", {.kernel = kernels[mixBits(~seed) % 4],
                         .sliceRows = seed % 8 == 1 ? 100 : 0,
                         .slabRows = 150 + std::int64_t(seed % 11) * 37,
                         .slabBuffers = 1 + int(seed % 5),
                         .residence = Residence::Streamed});
        return all;
    }
};

LLOYDSCOPE_SUITE(CpuPropertyTest)
LLOYDSCOPE_SUITE(CudaPropertyTest)
#include "PropertyTest.moc"
