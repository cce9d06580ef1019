#include "core/pipeline/engines/ClusterBatch.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/cuda/lloyd/BatchRun.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/pipeline/engines/Cluster.h"
#include "core/pipeline/engines/EngineChoice.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace lloydscope {
namespace {

class BatchJob {
public:
    BatchJob(const ProblemBatch& batch, const Options& options)
        : m_batch(batch),
          m_options(options),
          m_problems(std::ssize(batch.starts) - 1),
          m_isOnGpu(batch.rows.location == Location::Device),
          m_centroidBytes(std::size_t(options.k) * batch.rows.columns *
                          elementBytes(pointType(batch.rows.type))) {
        std::int64_t shortest = 0;
        for (std::int64_t problem = 0; problem < m_problems; ++problem) {
            m_mostRows = std::max(m_mostRows, rowsOf(problem).rows);
            shortest = rowsOf(problem).rows < rowsOf(shortest).rows ? problem : shortest;
        }
        naming(shortest, [&] { validate(options, rowsOf(shortest).rows, batch.rows.columns); });
        allocate();
    }

    BatchResults run(Monitor& monitor) {
        std::vector<std::int64_t> left(m_problems);
        std::iota(left.begin(), left.end(), 0);
        if (suitsKernel()) {
            const std::vector<std::int32_t> iterations = runKernel(monitor);
            std::erase_if(left, [&](std::int64_t problem) { return iterations[problem] > 0; });
        }
        // Setting up an engine on the GPU takes longer than a core needs for a small problem.
        Options machine = m_options;
        machine.devices = {0};
        machine.engine = EngineKind::Auto;
        const bool areSmall = m_options.engine != EngineKind::Cuda &&
                              isQuickOnCpu(m_mostRows, m_batch.rows.columns, machine);
        const auto clusterOne = [&](std::int64_t place, const Worker&) {
            Monitor quiet(&monitor);
            naming(left[place], [&] { runAlone(left[place], areSmall, quiet); });
        };
        if (areSmall) {
            Workers(m_options.threads)
                .forEach({std::ssize(left), 1e7 * double(std::ssize(left) - 1), &monitor,
                          Phase::Iterating},
                         clusterOne);
            return m_results;
        }
        for (std::int64_t place = 0; place < std::ssize(left); ++place) {
            monitor.report(Phase::Iterating, double(place) / double(left.size()));
            clusterOne(place, {0, &monitor});
        }
        return m_results;
    }

private:
    Matrix rowsOf(std::int64_t problem) const {
        const std::int64_t start = m_batch.starts[problem];
        return m_batch.rows.slice(start, m_batch.starts[problem + 1] - start);
    }

    static void naming(std::int64_t problem, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            throw Error(formatText("Problem {} cannot be clustered. {}", problem, error.what()));
        }
    }

    void allocate() {
        // Other programs take an array without a copy only if it is aligned as theirs are.
        constexpr std::size_t alignment = 256;
        const std::array<std::size_t, 5> sizes{
            m_batch.rows.rows * sizeof(std::int32_t), m_problems * m_centroidBytes,
            m_problems * sizeof(double), m_problems * sizeof(std::int32_t),
            m_batch.starts.size_bytes()};
        std::array<std::size_t, 6> offsets{};
        for (std::size_t part = 0; part < sizes.size(); ++part)
            offsets[part + 1] =
                offsets[part] + (sizes[part] + alignment - 1) / alignment * alignment;
        m_results.memory =
            m_isOnGpu ? cuda::allocateShared(offsets.back())
                      : std::shared_ptr<std::byte>(
                            static_cast<std::byte*>(allocateAligned(offsets.back(), alignment)),
                            std::free);
        std::byte* const memory = m_results.memory.get();
        m_results.labels = reinterpret_cast<std::int32_t*>(memory);
        m_results.centroids = memory + offsets[1];
        m_results.inertia = reinterpret_cast<double*>(memory + offsets[2]);
        m_results.iterations = reinterpret_cast<std::int32_t*>(memory + offsets[3]);
        m_starts = reinterpret_cast<std::int64_t*>(memory + offsets[4]);
    }

    void copy(void* target, const void* source, std::size_t bytes) const {
        if (m_isOnGpu)
            cuda::copyBytes(target, source, bytes);
        else
            std::memcpy(target, source, bytes);
    }

    bool suitsKernel() const {
        const Options& options = m_options;
        return m_isOnGpu && m_batch.rows.type != ElementType::Float64 &&
               (m_batch.seeds.rows > 0 || options.init == Init::First) &&
               m_batch.rows.weights == nullptr && options.restarts == 1 && options.sample == 0 &&
               !options.refine && !options.balanced && !options.quick && !options.spherical &&
               options.leastShift < 0 &&
               cuda::suitsBatchRun(m_mostRows, m_batch.rows.columns, options.k);
    }

    std::vector<std::int32_t> runKernel(Monitor& monitor) {
        copy(m_starts, m_batch.starts.data(), m_batch.starts.size_bytes());
        if (m_batch.seeds.rows > 0)
            copy(m_results.centroids, m_batch.seeds.values, m_problems * m_centroidBytes);
        cuda::runBatch({.rows = m_batch.rows,
                        .starts = m_starts,
                        .k = m_options.k,
                        .hasSeeds = m_batch.seeds.rows > 0,
                        .tolerance = m_options.tolerance,
                        .iterationLimit = m_options.maxIterations,
                        .labels = m_results.labels,
                        .centroids = reinterpret_cast<float*>(m_results.centroids),
                        .inertia = m_results.inertia,
                        .iterations = m_results.iterations},
                       m_problems, m_mostRows, monitor);
        std::vector<std::int32_t> iterations(m_problems);
        copy(iterations.data(), m_results.iterations, m_problems * sizeof(std::int32_t));
        return iterations;
    }

    HostMatrix fetch(const Matrix& matrix) const {
        HostMatrix fetched(matrix.rows, matrix.columns, matrix.type);
        copy(fetched.bytes().data(), matrix.values, fetched.bytes().size());
        return fetched;
    }

    void runAlone(std::int64_t problem, bool isSmall, Monitor& monitor) {
        Options options = m_options;
        Matrix rows = rowsOf(problem);
        HostMatrix fetched;
        if (m_isOnGpu) {
            // This makes the rows' GPU the current one of a worker, too.
            cuda::awaitOwner(rows.values);
            if (isSmall || rows.type == ElementType::Float64) {
                fetched = fetch(rows);
                rows.values = fetched.view().values;
                rows.location = Location::Host;
            }
        }
        if (isSmall) {
            options.engine = options.engine == EngineKind::Auto ? EngineKind::Cpu : options.engine;
            options.threads = 1;
        }
        const std::vector<double> seeds =
            m_batch.seeds.rows > 0
                ? fetch(m_batch.seeds.slice(problem * options.k, options.k)).toDoubles()
                : std::vector<double>();
        const Run run = cluster(rows, options, monitor, seeds);
        monitor.throwIfCancelled();
        const double inertia = run.inertia();
        const std::int32_t iterations = run.iterations();
        copy(m_results.labels + m_batch.starts[problem], run.last.labels.data(),
             rows.rows * sizeof(std::int32_t));
        copy(m_results.centroids + problem * m_centroidBytes, run.last.centroids.view().values,
             m_centroidBytes);
        copy(m_results.inertia + problem, &inertia, sizeof inertia);
        copy(m_results.iterations + problem, &iterations, sizeof iterations);
    }

    const ProblemBatch& m_batch;
    const Options& m_options;
    std::int64_t m_problems;
    bool m_isOnGpu;
    std::size_t m_centroidBytes;
    std::int64_t m_mostRows = 0;
    BatchResults m_results;
    std::int64_t* m_starts = nullptr;
};

} // namespace

BatchResults clusterBatch(const ProblemBatch& batch, Options options, Monitor& monitor) {
    const std::int64_t problems = std::ssize(batch.starts) - 1;
    if (problems < 1)
        throw Error("The batch has no problems.");
    if (batch.starts.front() != 0 || batch.starts.back() != batch.rows.rows ||
        !std::ranges::is_sorted(batch.starts))
        throw Error("The problems' lengths do not add up to the " +
                    formatCount(batch.rows.rows, "row") + ".");
    if (const Matrix& seeds = batch.seeds;
        seeds.rows > 0 &&
        (seeds.rows != problems * options.k || seeds.columns != batch.rows.columns ||
         seeds.type != pointType(batch.rows.type))) {
        throw Error(formatText("The given centroids must be {} x {} x {} values of {}.", problems,
                               options.k, batch.rows.columns,
                               elementTypeName(pointType(batch.rows.type))));
    }
    options.history = false;
    options.init = batch.seeds.rows > 0 ? Init::Given : options.init;
    return BatchJob(batch, options).run(monitor);
}

} // namespace lloydscope
