#pragma once

#include "core/prepare/LoadDataset.h"

#include <algorithm>

namespace lloydscope::test {

struct ListSource final : RowSource {
    std::vector<double> list;
    SourceInfo& shape = describe();
    bool exact = false;
    bool sparse = false;
    std::int64_t band = 1;
    std::int64_t rowsRead = 0;

    ListSource(std::vector<double> values, int columns) : list(std::move(values)) {
        shape.file = "a.h5";
        shape.dataset = "/X";
        shape.rows = std::ssize(list) / columns;
        shape.columns = columns;
    }

    bool isExactInFloat() const override { return exact; }
    std::int64_t blockRows() const override { return band; }
    std::optional<std::int64_t> storedValues() const override {
        return sparse
                   ? std::optional<std::int64_t>(std::ssize(list) - std::ranges::count(list, 0.0))
                   : std::nullopt;
    }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        copy(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        copy(first, count, values);
    }

    template <typename T>
    void copy(std::int64_t first, std::int64_t count, T* values) {
        rowsRead += count;
        std::copy_n(&list[first * shape.columns], count * shape.columns, values);
    }

    Dataset load(const Recipe& recipe = {}) {
        Monitor monitor;
        return loadDataset(*this, recipe, monitor);
    }
    Dataset replay(const DatasetInfo& model, const std::string& where = {}) {
        Monitor monitor;
        return replayDataset(*this, model, where, monitor);
    }
};

} // namespace lloydscope::test
