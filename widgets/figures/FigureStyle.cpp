#include "widgets/figures/FigureStyle.h"

#include "widgets/picture/Picture.h"

#include <QObject>

#include <cmath>

namespace lloydscope {

FigureStyle::FigureStyle(const ClusterKey& key, int k) {
    for (int cluster = 0; cluster < std::min<int>(k, Colouring::levels); ++cluster) {
        const auto name = key.names.find(cluster);
        categories << Category{name == key.names.end() ? "" : QString::fromStdString(name->second),
                               key.colour(cluster)};
    }
}

FigureStyle::FigureStyle(const Picture& picture) {
    const RowPaint& paint = picture.paint;
    const Colouring* colouring = paint.colouring().get();
    if (colouring) {
        for (std::uint8_t shade = 0; const std::string& name : colouring->categories)
            categories << Category{QString::fromStdString(name), paint.ofShade(shade++)};
    } else {
        *this = FigureStyle({paint.palette, picture.names}, picture.moment.k());
    }
    // Beside a legend of other names, those of the clusters would mislead.
    const bool isLabelled = picture.showsCentroids && (!colouring || categories.empty());
    marks = {colouring ? QString::fromStdString(colouring->title) : QObject::tr("Cluster"),
             isLabelled ? Marks::Labels::Names : Marks::Labels::None,
             picture.showsTrails || picture.showsMoves};
}

void FigureStyle::applyTo(Palette& palette, ClusterNames& names) const {
    std::vector<Rgb> colours;
    for (const auto& [name, colour] : categories) {
        if (name.isEmpty())
            names.erase(int(colours.size()));
        else
            names[int(colours.size())] = name.toStdString();
        colours.push_back(colour.rgb());
    }
    palette = palette.beginningWith(colours);
}

void FigureStyle::applyTo(Picture& picture) const {
    if (marks) {
        picture.legendTitle = marks->legendTitle;
        picture.showsCentroids = marks->labels != Marks::Labels::None;
        picture.badgesHaveNames = marks->labels != Marks::Labels::Numbers;
        if (marks->showsSteps != (picture.showsTrails || picture.showsMoves))
            picture.showsTrails = picture.showsMoves = marks->showsSteps;
        // The usual dots suit a picture of a window's size, and would crowd a smaller one.
        const double side = std::sqrt(double(picture.size.width()) * picture.size.height());
        picture.paint.dotScale = marks->dotScale * std::min(1.0, side / 700);
    }
    RowPaint& paint = picture.paint;
    if (!paint.colouring()) {
        applyTo(paint.palette, picture.names);
        return;
    }
    std::vector<std::string> names = paint.colouring()->categories;
    // The window may have gone on to another colouring while the style was being chosen.
    if (std::ssize(names) != categories.size())
        return;
    std::ranges::transform(categories, names.begin(),
                           [](const Category& category) { return category.name.toStdString(); });
    if (names != paint.colouring()->categories) {
        const auto renamed = std::make_shared<Colouring>(*paint.colouring());
        renamed->categories = names;
        paint.setColouring(renamed);
    }
    for (std::uint8_t shade = 0; const Category& category : categories)
        paint.setShade(shade++, category.colour.rgb());
}

} // namespace lloydscope
