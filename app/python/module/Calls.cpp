#include "app/python/module/Calls.h"

#include "core/base/Error.h"
#include "core/matrix/Recipe.h"

#include <algorithm>
#include <cfenv>
#include <future>

namespace lloydscope::python {
namespace {

/// Other libraries change the floating-point mode, which would change results.
class DefaultArithmetic {
public:
    DefaultArithmetic() {
        std::fegetenv(&m_before);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&m_before); }
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;

private:
    std::fenv_t m_before{};
};

void translate(const std::exception_ptr& failure, void* /*payload*/) {
    try {
        std::rethrow_exception(failure);
    } catch (const Error& error) {
        PyErr_Format(PyExc_ValueError, "%s", withKeywords(error.what()).c_str());
    }
}

} // namespace

Options optionsFrom(const Settings& settings) {
    Options options;
    for (const auto& [name, value] : settings)
        optionSpec(name).set(options, value);
    return options;
}

std::string withKeywords(std::string_view message) {
    return spellHints(message, [](const OptionHint& hint) {
        if (std::ranges::count(recipeTable(), hint.option, &RecipePart::name) > 0) {
            return "recipe={'" + hint.option +
                   "': " + (hint.value.empty() ? "..." : '\'' + hint.value + '\'') + '}';
        }
        std::string keyword = hint.option;
        std::ranges::replace(keyword, '-', '_');
        if (keyword.empty() || hint.value.empty())
            return keyword + hint.value;
        return keyword + "='" + hint.value + '\'';
    });
}

std::vector<std::string> withKeywords(std::vector<std::string> messages) {
    for (std::string& message : messages)
        message = withKeywords(std::string_view(message));
    return messages;
}

void perform(nb::handle progress, const std::function<void(Monitor&)>& work, bool isBrief) {
    std::atomic<Phase> phase = Phase::Preparing;
    std::atomic<double> fraction = 0;
    Monitor monitor([&](Phase now, double share) {
        phase = now;
        fraction = share;
    });
    const auto task = [&] {
        const DefaultArithmetic arithmetic;
        work(monitor);
    };
    if (isBrief) {
        const nb::gil_scoped_release released;
        task();
        return;
    }
    std::future<void> running = std::async(std::launch::async, task);
    const auto isOver = [&] {
        const nb::gil_scoped_release released;
        return running.wait_for(std::chrono::milliseconds(40)) == std::future_status::ready;
    };
    try {
        while (!isOver()) {
            if (PyErr_CheckSignals() != 0)
                throw nb::python_error();
            if (!progress.is_none())
                progress(std::string(phaseName(phase)), fraction.load());
        }
    } catch (...) {
        monitor.abandon();
        const nb::gil_scoped_release released;
        running.wait();
        throw;
    }
    running.get();
}

} // namespace lloydscope::python

// NOLINTNEXTLINE: the macro's own code is not ours to mend.
NB_MODULE(_core, module) {
    using namespace lloydscope::python;
    nb::register_exception_translator(translate);
    // Objects that a program holds until it exits are no leak.
    nb::set_leak_warnings(false);
    module.attr("version") = LLOYDSCOPE_VERSION;
    bindSources(module);
    bindRows(module);
    bindRuns(module);
}
