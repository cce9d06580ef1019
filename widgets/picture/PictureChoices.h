#pragma once

#include "core/analysis/Bands.h"
#include "core/analysis/RowField.h"
#include "core/raster/PixelGrid.h"

#include <QComboBox>
#include <QObject>

#include <array>
#include <memory>

class QLabel;
class QPushButton;
class QSlider;

namespace lloydscope {

class Composite;
class FieldChooser;

/// The choosers of the picture's axes, colours and bands. Only a user's choice emits viewChosen(),
/// colourChosen() and bandsChosen().
class PictureChoices : public QObject {
    Q_OBJECT

public:
    /// `parent` owns the bars, and lays them out.
    explicit PictureChoices(QWidget* parent);

    QWidget* mainBar() const { return m_mainBar; }
    /// The axes, or the bands and the plane; hidden unless the view has any to choose.
    QWidget* detailBar() const { return m_detailBar; }

    /// What there is to choose from.
    struct Offer {
        const DatasetInfo* info = nullptr;
        /// That of the fields: the dataset's own, or another with its rows.
        const SourceInfo* source = nullptr;
        /// As axes and colours. None without the dataset's matrix.
        std::vector<RowField> fields = {};
        std::vector<std::string> embeddings = {};
        bool hasMap = false;
    };

    /// Starts with the projection, coloured by cluster.
    void offer(const Offer& offer);
    /// Without one, no centroids can be separated.
    void setHasRun(bool hasRun);
    /// The grid that is shown, or null.
    void setGrid(std::shared_ptr<const PixelGrid> grid);

    /// The image that is shown, or null.
    void showImage(const Composite* composite);

    /// The nearest that the grid has. It emits planeChosen().
    void setPlane(std::int64_t plane);

    ViewChoice view() const;
    void setView(const ViewChoice& choice);
    /// None for the clusters.
    std::optional<RowField> colour() const;
    void setColour(std::optional<RowField> field);
    /// None for the usual ones. The view of a grid has them too.
    const std::optional<Bands>& bands() const { return m_chosenBands; }

signals:
    void viewChosen();
    void colourChosen();
    void bandsChosen();
    void planeChosen(int plane);

private:
    void makeBandBar();
    bool isImageWithoutGrid() const;
    void showDetails();

    QWidget* m_mainBar;
    QWidget* m_detailBar;
    QWidget* m_axesBar;
    QWidget* m_bandBar;
    QWidget* m_planeBar;
    QComboBox* m_show;
    FieldChooser* m_colour;
    std::array<FieldChooser*, 3> m_axes{};
    std::array<FieldChooser*, 3> m_bandChoosers{};
    QPushButton* m_usualBands;
    QSlider* m_plane;
    QLabel* m_planeName;
    std::shared_ptr<const PixelGrid> m_grid;
    std::optional<Bands> m_chosenBands;
    std::optional<Bands> m_shownBands;
    /// A photograph's channels are not to be chosen.
    bool m_offersBands = false;
    bool m_hasRun = false;
};

} // namespace lloydscope
