#include "core/sources/hdf5/Hdf5.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <optional>
#include <string>

namespace lloydscope::hdf5 {
namespace {

/// The value of a name in a formula, if it has one.
using Variables = std::function<std::optional<double>(const std::string& name)>;

/// Works out arithmetic as Python writes it, with the common functions of one argument. Throws
/// Failure for anything else.
class Evaluator {
public:
    Evaluator(const std::string& formula, const Variables& variables)
        : m_formula(formula), m_rest(formula), m_variables(variables) {}

    double whole() {
        // The length bounds the depth of the recursion.
        require(m_formula.size() <= 500);
        const double value = sum();
        require(m_rest.empty());
        return value;
    }

private:
    void require(bool condition) const {
        if (!condition)
            throw Failure("Lloydscope cannot work out the formula " + m_formula);
    }

    /// Also skips the blanks before the token.
    bool take(std::string_view token) {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(' '), m_rest.size()));
        const bool isNext = m_rest.starts_with(token);
        m_rest.remove_prefix(isNext ? token.size() : 0);
        return isNext;
    }

    double sum() {
        for (double value = product();;) {
            if (take("+"))
                value += product();
            else if (take("-"))
                value -= product();
            else
                return value;
        }
    }

    double product() {
        for (double value = power();;) {
            if (take("*"))
                value *= power();
            else if (take("/"))
                value /= power();
            else
                return value;
        }
    }

    double power() {
        if (take("-"))
            return -power();
        if (take("+"))
            return power();
        const double base = operand();
        return take("**") || take("^") ? std::pow(base, power()) : base;
    }

    double bracketed() {
        const double value = sum();
        require(take(")"));
        return value;
    }

    double operand() {
        if (take("("))
            return bracketed();
        const std::string name(m_rest.substr(0, m_rest.find_first_of(" +-*/^()")));
        require(!name.empty());
        if (name[0] == '.' || (name[0] >= '0' && name[0] <= '9')) {
            double number = 0;
            const auto read = std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), number);
            require(read.ec == std::errc());
            m_rest.remove_prefix(read.ptr - m_rest.data());
            return number;
        }
        m_rest.remove_prefix(name.size());
        if (take("("))
            return call(name, bracketed());
        const std::optional<double> value = m_variables(name);
        require(value || name == "pi" || name == "E");
        return value.value_or(name == "pi" ? std::numbers::pi : std::numbers::e);
    }

    double call(const std::string& name, double argument) const {
        static const std::map<std::string, double (*)(double)> functions{
            {"sqrt", sqrt}, {"exp", exp},   {"log", log},   {"ln", log},    {"sin", sin},
            {"cos", cos},   {"tan", tan},   {"asin", asin}, {"acos", acos}, {"atan", atan},
            {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"abs", fabs},  {"Abs", fabs}};
        require(functions.contains(name));
        return functions.at(name)(argument);
    }

    const std::string& m_formula;
    std::string_view m_rest;
    const Variables& m_variables;
};

constexpr std::string_view experiments = "/Experiments/";

std::string wordsAt(hid_t axis, const char* attribute) {
    const std::string text = textIfAny(axis, attribute);
    return text == "_None_" || text == "<undefined>" ? "" : text;
}

/// Values that are listed, or that follow from an offset and a scale.
Annotation plainValues(hid_t axis, std::int64_t length) {
    for (const char* name : {"axis", "_list_axis", "_tuple_axis"}) {
        if (!exists(axis, name))
            continue;
        if (const auto read = valuesIn(openObject(axis, name)))
            return read();
        throw Failure("they are not a list");
    }
    const double offset = numberIfAny(axis, "offset").value_or(0);
    const double scale = numberIfAny(axis, "scale").value_or(1);
    std::vector<double> values(length);
    for (std::int64_t index = 0; index < length; ++index)
        values[index] = offset + scale * double(index);
    return asValues(std::move(values));
}

/// A functional axis is a formula of the axis x, and its parameters are attributes.
Annotation axisValues(hid_t axis, std::int64_t length) {
    const std::string formula = wordsAt(axis, "expression");
    if (formula.empty())
        return plainValues(axis, length);
    const Annotation x = plainValues(openObject(axis, exists(axis, "x") ? "x" : "."), length);
    std::map<std::string, std::optional<double>> known;
    const Variables variables = [&](const std::string& name) {
        if (!known.contains(name))
            known[name] = numberIfAny(axis, name);
        return known[name];
    };
    std::vector<double> values(x.size());
    for (std::int64_t index = 0; index < x.size(); ++index) {
        known["x"] = x.number(index);
        values[index] = Evaluator(formula, variables).whole();
    }
    return asValues(std::move(values));
}

bool isSignalAxis(hid_t axis) {
    const std::optional<double> navigate = numberIfAny(axis, "navigate");
    return navigate ? *navigate == 0 : numberIfAny(axis, "slice_bool").value_or(0) != 0;
}

Cube hyperSpyCube(const Place& place) {
    const Handle group = openObject(place.root, place.groupPath());
    Cube data(openObject(group, "data"));
    std::vector<int> signal;
    for (int index = 0; index < std::ssize(data.axes); ++index) {
        const std::string name = "axis-" + std::to_string(index);
        if (!exists(group, name))
            continue;
        const auto stored = std::make_shared<Handle>(openObject(group, name));
        CubeAxis& axis = data.axes[index];
        axis.name = wordsAt(*stored, "name");
        axis.unit = wordsAt(*stored, "units");
        axis.values = [stored, length = axis.length] { return axisValues(*stored, length); };
        if (isSignalAxis(*stored))
            signal.push_back(index);
    }
    const bool areNeighbours =
        !signal.empty() && signal.back() - signal.front() + 1 == std::ssize(signal);
    if (areNeighbours && signal.size() < data.axes.size()) {
        data.spectralAxis = signal.back();
        data.columnAxes = int(signal.size());
    } else if (signal.size() == 2 && data.axes.size() == 2) {
        data.notes.emplace_back("The signal is a single image, so its lines are the rows.");
    }
    return data;
}

/// A group below /Experiments, or its dataset "data".
bool recognisesHyperSpy(const Place& place) {
    if (!place.path.starts_with(experiments))
        return false;
    const std::size_t slash = place.path.find('/', experiments.size());
    if (slash != std::string::npos)
        return place.path.substr(slash) == "/data" && isDataset(place.object);
    return place.isGroup && findDataset(place.object, "data") >= 0;
}

MatrixShape measureHyperSpy(const Place& place) {
    MatrixShape shape = measureCube(hyperSpyCube(place), "HyperSpy",
                                    place.isGroup ? Prominence::Main : Prominence::Auxiliary);
    shape.layoutType.kind = LayoutType::Kind::HyperSpy;
    shape.ownsMembers = place.isGroup;
    return shape;
}

bool suitsHyperSpyFile(const Place& root) {
    return root.has("file_format_version") || root.has("file_format");
}

std::unique_ptr<RowSource> openHyperSpy(const Place& place, SourceInfo info,
                                        const Monitor& monitor) {
    return openCube(hyperSpyCube(place), std::move(info), monitor);
}

} // namespace

/// A signal of HyperSpy's .hspy, or of its older .hdf5.
extern constinit const Layout hyperSpyLayout{.suitsFile = suitsHyperSpyFile,
                                             .recognises = recognisesHyperSpy,
                                             .measure = measureHyperSpy,
                                             .open = openHyperSpy};

} // namespace lloydscope::hdf5
