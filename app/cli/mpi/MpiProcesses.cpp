#include "app/cli/Processes.h"

#include <mpi.h>

#include <algorithm>
#include <thread>

namespace lloydscope::cli {
namespace {

/// MPI counts in ints.
template <typename T, typename Work>
void inMessages(std::span<T> values, const Work& work) {
    constexpr std::size_t most = 1 << 30;
    for (std::size_t done = 0; done < values.size(); done += most)
        work(values.data() + done, int(std::min(most, values.size() - done)));
}

/// MPI ends all processes itself if one of its calls fails.
class MpiProcesses final : public Processes {
public:
    MpiProcesses() {
        int granted = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        MPI_Comm_size(MPI_COMM_WORLD, &m_size);
        MPI_Comm_rank(MPI_COMM_WORLD, &m_rank);
        MPI_Comm local = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
        MPI_Comm_size(local, &m_localSize);
        MPI_Comm_free(&local);
    }
    MpiProcesses(const MpiProcesses&) = delete;
    MpiProcesses& operator=(const MpiProcesses&) = delete;
    ~MpiProcesses() override { MPI_Finalize(); }

    int size() const override { return m_size; }
    int rank() const override { return m_rank; }
    int localSize() const override { return m_localSize; }

    void addUp(std::span<std::int64_t> values) override {
        inMessages(values, [](std::int64_t* first, int count) {
            MPI_Allreduce(MPI_IN_PLACE, first, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        });
    }

    void yieldToFirst() const override {
        if (m_rank > 0)
            std::this_thread::sleep_for(std::chrono::seconds(2));
    }
    void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    void joinBytes(std::span<const std::byte> own, std::span<const std::int64_t> sizes,
                   std::span<std::byte> all, To audience) override {
        if (m_rank > 0) {
            inMessages(own, [](const std::byte* first, int count) {
                MPI_Send(first, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
            });
        } else {
            std::span rest(std::ranges::copy(own, all.begin()).out, all.end());
            for (int other = 1; other < m_size; ++other) {
                inMessages(rest.first(sizes[other]), [&](std::byte* first, int count) {
                    MPI_Recv(first, count, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                });
                rest = rest.subspan(sizes[other]);
            }
        }
        if (audience == To::All) {
            inMessages(all, [](std::byte* first, int count) {
                MPI_Bcast(first, count, MPI_BYTE, 0, MPI_COMM_WORLD);
            });
        }
    }

    int m_size = 1;
    int m_rank = 0;
    int m_localSize = 1;
};

} // namespace

Processes* joinMpiProcesses() {
    return new MpiProcesses;
}

} // namespace lloydscope::cli
