#include "widgets/picture/Scene.h"

#include "widgets/Theme.h"
#include "widgets/VtkSurface.h"
#include "widgets/picture/Dots.h"

#include <QImage>
#include <QLineF>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkShaderProperty.h>
#include <vtkTexture.h>
#include <vtkUniforms.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <numeric>

namespace lloydscope {
namespace {

/// Cuts a disc with a soft edge out of each square point. VTK's spheres write their own depth,
/// which is slow in software, and are shaded, which would falsify the colours.
constexpr const char* discShader = R"(//VTK::Light::Impl
  float inside = radius - length(gl_PointCoord - 0.5) * side;
  if (inside < -0.4) discard;
  vec3 colour = vertexColorVSOutput.rgb;
  if (rim > 0.0) colour = mix(ink, colour, clamp(inside - halo - rim + 0.5, 0.0, 1.0));
  if (halo > 0.0) colour = mix(vec3(1.0), colour, clamp(inside - halo + 0.5, 0.0, 1.0));
  gl_FragData[0] = vec4(colour, clamp(inside + 0.5, 0.0, 1.0));
)";

/// Cuts a line with soft edges out of a ribbon, whose red runs from 0 to 1 across it. OpenGL's own
/// lines are smooth only with multisampling, which would slow down every dot.
constexpr const char* ribbonShader = R"(//VTK::Light::Impl
  float inside = radius - abs(vertexColorVSOutput.r - 0.5) * side;
  if (inside < -0.5) discard;
  gl_FragData[0] = vec4(ink, clamp(inside + 0.5, 0.0, 1.0));
)";

constexpr double trailWidth = 2;
constexpr double haloWidth = 4;
constexpr double ribbonWidth = haloWidth + 2;

/// Below this many device pixels a disc looks no different from a square.
constexpr double smallestDisc = 2.5;

Vector3 channels(const QColor& colour) {
    return {colour.redF(), colour.greenF(), colour.blueF()};
}

void copyColours(std::span<const QRgb> colours, unsigned char* channel) {
    for (const QRgb colour : colours) {
        *channel++ = qRed(colour);
        *channel++ = qGreen(colour);
        *channel++ = qBlue(colour);
        *channel++ = 255;
    }
}

/// A renderer of its own lets a layer cover those behind it, whatever their depth.
struct Layer {
    vtkNew<vtkRenderer> renderer;
    vtkNew<vtkPolyData> data;
    vtkNew<vtkActor> actor;
    Scene::DotSize size;
    bool isDisc = false;

    Layer() {
        vtkNew<vtkPolyDataMapper> mapper;
        mapper->SetInputData(data);
        mapper->SetColorModeToDirectScalars();
        actor->SetMapper(mapper);
        actor->ForceOpaqueOn();
        actor->GetProperty()->LightingOff();
        renderer->AddActor(actor);
    }

    void setPoints(std::span<const float> coordinates, double scale) const {
        vtkNew<vtkFloatArray> values;
        values->SetNumberOfComponents(3);
        values->SetNumberOfTuples(std::ssize(coordinates) / 3);
        std::ranges::transform(coordinates, values->GetPointer(0), [scale](float value) {
            return std::isfinite(value) ? float(value * scale) : 1e9F;
        });
        vtkNew<vtkPoints> points;
        points->SetData(values);
        data->Initialize();
        data->SetPoints(points);
    }

    void setColours(std::span<const QRgb> colours) const {
        vtkNew<vtkUnsignedCharArray> values;
        values->SetNumberOfComponents(4);
        values->SetNumberOfTuples(std::ssize(colours));
        copyColours(colours, values->GetPointer(0));
        data->GetPointData()->SetScalars(values);
    }

    /// All points in order, `perCell` to a cell.
    vtkSmartPointer<vtkCellArray> cells(vtkIdType perCell) const {
        auto cellArray = vtkSmartPointer<vtkCellArray>::New();
        if (const vtkIdType count = data->GetNumberOfPoints(); count > 0) {
            vtkNew<vtkIdTypeArray> ids;
            ids->SetNumberOfValues(count);
            std::iota(ids->GetPointer(0), ids->GetPointer(0) + count, 0);
            cellArray->SetData(perCell, ids);
        }
        return cellArray;
    }

    void shapeDots(double pixelRatio) {
        const double diameter = size.diameter * pixelRatio;
        vtkShaderProperty* shader = actor->GetShaderProperty();
        if (const bool disc = diameter >= smallestDisc; disc != std::exchange(isDisc, disc)) {
            shader->ClearAllFragmentShaderReplacements();
            if (disc)
                shader->AddFragmentShaderReplacement("//VTK::Light::Impl", true, discShader, false);
        }
        const float side = float(isDisc ? std::ceil(diameter) + 1 : std::round(diameter));
        actor->GetProperty()->SetPointSize(side);
        vtkUniforms* uniforms = shader->GetFragmentCustomUniforms();
        uniforms->SetUniformf("side", side);
        uniforms->SetUniformf("radius", float(diameter / 2));
        uniforms->SetUniformf("rim", float(size.rim * pixelRatio));
        uniforms->SetUniformf("halo", float(size.halo * pixelRatio));
        uniforms->SetUniform3f("ink", channels(theme::ink).data());
    }

    void shapeRibbons(double width, const QColor& colour, double pixelRatio) const {
        vtkUniforms* uniforms = actor->GetShaderProperty()->GetFragmentCustomUniforms();
        uniforms->SetUniformf("side", float(ribbonWidth * pixelRatio));
        uniforms->SetUniformf("radius", float(width * pixelRatio / 2));
        uniforms->SetUniform3f("ink", channels(colour).data());
        renderer->SetDraw(data->GetNumberOfPoints() > 0);
    }
};

/// Four corners per line, in pixels with y upward, and coloured as the ribbon shader wants them.
Dots ribbonsAlong(std::span<const float> lines, const Camera& camera) {
    Dots corners;
    for (std::size_t start = 0; start < lines.size(); start += 6) {
        const float* ends = &lines[start];
        const QLineF line(camera.toScreen({ends[0], ends[1], ends[2]}),
                          camera.toScreen({ends[3], ends[4], ends[5]}));
        if (!(line.length() > 0.02))
            continue;
        // Each reaches a little beyond its ends, which closes the notch at a bend.
        const QPointF along = (line.p2() - line.p1()) / line.length() / 2;
        const QPointF aside = QPointF(along.y(), -along.x()) * ribbonWidth;
        const auto add = [&](QPointF corner, int red) {
            corners.add(std::array{float(corner.x()), float(-corner.y()), 0.0F}.data(),
                        qRgb(red, 0, 0));
        };
        add(line.p1() - along - aside, 0);
        add(line.p2() + along - aside, 0);
        add(line.p2() + along + aside, 255);
        add(line.p1() - along + aside, 255);
    }
    return corners;
}

} // namespace

struct Scene::Parts {
    VtkSurface* surface = nullptr;
    vtkNew<vtkCamera> camera;
    std::array<Layer, 5> dots;
    Layer grid;
    vtkNew<vtkTexture> image;
    /// These two are laid out afresh for every frame, and seen through `screen`.
    Layer halos;
    Layer trails;
    vtkNew<vtkCamera> screen;
    std::vector<float> trailLines;
    double scale = 1;

    Layer& operator[](DotLayer layer) { return dots.at(std::size_t(layer)); }

    void layOutTrails(const Camera& view, const QRectF& area) const {
        const Dots corners = ribbonsAlong(trailLines, view);
        trails.setPoints(corners.coordinates, 1);
        trails.data->SetPolys(trails.cells(4));
        trails.setColours(corners.colours);
        halos.data->ShallowCopy(trails.data);
        halos.shapeRibbons(haloWidth, theme::paper, surface->devicePixelRatio());
        trails.shapeRibbons(trailWidth, theme::ink, surface->devicePixelRatio());
        screen->SetPosition(area.center().x(), -area.center().y(), 1);
        screen->SetFocalPoint(area.center().x(), -area.center().y(), 0);
        screen->SetParallelScale(area.height() / 2);
    }
};

Scene::Scene(QWidget* parent) : m_parts(std::make_unique<Parts>()) {
    Parts& parts = *m_parts;
    parts.surface = new VtkSurface(parent, 0);
    parts.camera->ParallelProjectionOn();

    const std::array backToFront{&parts.grid,
                                 &parts[DotLayer::Points],
                                 &parts[DotLayer::Chosen],
                                 &parts[DotLayer::Moved],
                                 &parts.halos,
                                 &parts.trails,
                                 &parts[DotLayer::TrailStops],
                                 &parts[DotLayer::Centroids]};
    vtkRenderWindow* window = parts.surface->renderWindow();
    window->SetNumberOfLayers(int(backToFront.size()));
    for (int depth = 0; const Layer* layer : backToFront) {
        layer->renderer->SetLayer(depth++);
        layer->renderer->SetActiveCamera(parts.camera);
        window->AddRenderer(layer->renderer);
    }

    parts.grid.renderer->SetBackground(channels(theme::paper).data());
    parts.grid.renderer->SetBackgroundAlpha(1);
    parts.grid.actor->GetProperty()->SetColor(channels(theme::grid).data());
    parts.grid.renderer->SetBackgroundTexture(parts.image);
    parts.screen->ParallelProjectionOn();
    parts.screen->SetClippingRange(0.5, 1.5);
    for (const Layer* ribbons : {&parts.halos, &parts.trails}) {
        ribbons->renderer->SetActiveCamera(parts.screen);
        ribbons->actor->GetShaderProperty()->AddFragmentShaderReplacement(
            "//VTK::Light::Impl", true, ribbonShader, false);
    }
}

Scene::~Scene() = default;

void Scene::setBox(const Box& box) {
    m_parts->scale = 1 / box.longestSide();
}

void Scene::setDots(DotLayer layer, std::span<const float> coordinates,
                    std::span<const QRgb> colours, const DotSize& size) {
    Layer& dots = (*m_parts)[layer];
    dots.size = size;
    dots.setPoints(coordinates, m_parts->scale);
    dots.data->SetVerts(dots.cells(dots.data->GetNumberOfPoints()));
    dots.setColours(colours);
}

void Scene::setGrid(std::span<const float> coordinates) {
    const Layer& grid = m_parts->grid;
    grid.setPoints(coordinates, m_parts->scale);
    grid.data->SetLines(grid.cells(2));
}

void Scene::setTrails(std::vector<float> coordinates) {
    m_parts->trailLines = std::move(coordinates);
}

void Scene::setImage(const QImage& image) {
    vtkRenderer* renderer = m_parts->grid.renderer;
    renderer->SetTexturedBackground(!image.isNull());
    if (image.isNull())
        return;
    vtkNew<vtkImageData> pixels;
    pixels->SetDimensions(image.width(), image.height(), 1);
    pixels->AllocateScalars(VTK_UNSIGNED_CHAR, 4);
    for (int y = 0; y < image.height(); ++y) {
        const auto* line = reinterpret_cast<const QRgb*>(image.scanLine(image.height() - 1 - y));
        copyColours({line, std::size_t(image.width())},
                    static_cast<unsigned char*>(pixels->GetScalarPointer(0, y, 0)));
    }
    m_parts->image->SetInputData(pixels);
}

void Scene::draw(const Camera& camera) {
    Parts& parts = *m_parts;
    const QRect area = parts.surface->parentWidget()->rect();
    parts.surface->setGeometry(area);

    // The eye stays at a fixed distance before the box, however far the view has been panned.
    constexpr double distance = 10;
    const Vector3 middle = camera.fromScreen(QRectF(area).center());
    const double ahead = camera.nearness(camera.box().centre()) - camera.nearness(middle);
    const Vector3 stretch{camera.stretch(), 1, 1};
    Vector3 focus{};
    Vector3 eye{};
    for (int axis = 0; axis < 3; ++axis) {
        focus[axis] =
            (middle[axis] + ahead * camera.towardViewer()[axis]) * parts.scale * stretch[axis];
        eye[axis] = focus[axis] + distance * camera.towardViewer()[axis];
    }
    parts.camera->SetFocalPoint(focus.data());
    parts.camera->SetPosition(eye.data());
    parts.camera->SetViewUp(camera.up().data());
    parts.camera->SetParallelScale(area.height() * parts.scale / camera.pixelsPerUnit() / 2);
    parts.camera->SetClippingRange(0.1, 2 * distance);

    const double pixelRatio = parts.surface->devicePixelRatio();
    for (Layer& dots : parts.dots) {
        dots.shapeDots(pixelRatio);
        // Flattened, dots cover each other in order, and a soft edge hides nothing behind it.
        dots.actor->SetScale(stretch[0], 1, camera.is3d() ? 1 : 1e-12);
        dots.renderer->SetDraw(dots.data->GetNumberOfPoints() > 0);
    }
    parts.grid.actor->SetScale(stretch[0], 1, 1);
    parts.grid.actor->GetProperty()->SetLineWidth(float(pixelRatio));
    parts.layOutTrails(camera, area);
    parts.surface->redraw();
}

} // namespace lloydscope
