#pragma once

#include "widgets/ClusterKey.h"

#include <QColor>
#include <QList>

namespace lloydscope {

struct Picture;

/// What a user may set for a figure, without changing the window.
struct FigureStyle {
    /// A cluster, or a category of the colouring.
    struct Category {
        /// Empty for a cluster that goes by its number.
        QString name;
        QColor colour;

        bool operator==(const Category&) const = default;
    };

    /// Only the picture has these.
    struct Marks {
        /// What stands on the centroids.
        enum class Labels { Names, Numbers, None };

        QString legendTitle;
        Labels labels = Labels::Names;
        bool showsSteps = false;
        double dotScale = 1;

        bool operator==(const Marks&) const = default;
    };

    FigureStyle() = default;
    // These are as the window shows them.
    explicit FigureStyle(const Picture& picture);
    FigureStyle(const ClusterKey& key, int k);

    // These take what the style was made from.
    void applyTo(Picture& picture) const;
    void applyTo(Palette& palette, ClusterNames& names) const;

    bool operator==(const FigureStyle&) const = default;

    QList<Category> categories;
    std::optional<Marks> marks;
};

} // namespace lloydscope
