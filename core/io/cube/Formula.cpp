#include "core/io/cube/Formula.h"

#include "core/io/hdf5/Hdf5.h"

#include <charconv>
#include <cmath>
#include <map>
#include <numbers>

namespace lloydscope::cube {
namespace {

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
            throw hdf5::Failure("Lloydscope cannot work out the formula " + m_formula);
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

} // namespace

double evaluate(const std::string& formula, const Variables& variables) {
    return Evaluator(formula, variables).whole();
}

} // namespace lloydscope::cube
