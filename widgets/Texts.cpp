#include "widgets/Texts.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/kmeans/Options.h"
#include "core/matrix/Recipe.h"

#include <QLocale>
#include <QRegularExpression>

#include <cmath>

namespace lloydscope {

QString clipped(const QString& text) {
    constexpr int mostLetters = 1500;
    return text.size() > mostLetters ? text.left(mostLetters) + "…" : text;
}

QString withCaptions(const QString& message) {
    const auto spell = [](const OptionHint& hint) {
        std::string caption = hint.option == "feature-axis" ? "Feature axis" : "";
        for (const OptionSpec& option : optionTable())
            caption = option.name == hint.option ? option.label : caption;
        for (const RecipePart& part : recipeTable())
            caption = part.name == hint.option ? part.label : caption;
        return caption.empty() || hint.value.empty() ? caption : caption + ": " + hint.value;
    };
    return QString::fromStdString(spellHints(message.toStdString(), spell));
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plainCaption(QString text) {
    return text.replace('&', "&&");
}

QString breakable(const QString& text) {
    static const QRegularExpression breakPoint(R"((/|[^\s/]{20}(?=[^\s/]{4})))");
    return QString(text).replace(breakPoint, "\\1\u200b");
}

QString countText(std::int64_t count) {
    return QString::fromStdString(formatCount(count));
}

QString countText(std::int64_t count, const char* noun) {
    return QString::fromStdString(formatCount(count, noun));
}

QString roughNumber(double value) {
    if (std::isnan(value))
        return "–";
    if (std::abs(value) >= 999.5 && std::abs(value) < 999'999.5)
        return QString::fromStdString(formatCount(std::llround(value)));
    return QString::number(value, 'g', 3);
}

QString fiveDigits(double value) {
    if (std::abs(value) >= 9'999.95 && std::abs(value) < 99'999'999.5)
        return QString::fromStdString(formatCount(std::llround(value)));
    return QLocale(QLocale::English).toString(value, 'g', 5);
}

QString briefNumber(double value) {
    if (value == std::trunc(value) && std::abs(value) < 1e15)
        return QString::number(qint64(value));
    // Large values, such as map coordinates and timestamps, differ in their last digits.
    const int mostDigits = double(float(value)) == value ? 8 : 12;
    return QString::number(value, 'g', std::abs(value) < 1e5 ? 6 : mostDigits);
}

QString mapHelp() {
    return QObject::tr("On a map, rows lie among their neighbours. Distances between islands, and "
                       "their sizes, mean little.");
}

} // namespace lloydscope
