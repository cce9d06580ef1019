#include "widgets/picture/Scene.h"

#include "widgets/Theme.h"
#include "widgets/VtkSurface.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkShaderProperty.h>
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

/// Below this many device pixels a disc looks no different from a square.
constexpr double smallestDisc = 2.5;

Vector3 channels(const QColor& colour) {
    return {colour.redF(), colour.greenF(), colour.blueF()};
}

/// A renderer of its own lets a layer cover those behind it, whatever their depth.
struct Layer {
    vtkNew<vtkRenderer> renderer;
    vtkNew<vtkPolyData> data;
    vtkNew<vtkActor> actor;
    /// For lines, the diameter is their width.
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
};

} // namespace

struct Scene::Parts {
    VtkSurface* surface = nullptr;
    vtkNew<vtkCamera> camera;
    std::array<Layer, 5> dots;
    std::array<Layer, 3> lines;
    double scale = 1;

    Layer& operator[](DotLayer layer) { return dots.at(std::size_t(layer)); }
    Layer& operator[](LineLayer layer) { return lines.at(std::size_t(layer)); }
};

Scene::Scene(QWidget* parent) : m_parts(std::make_unique<Parts>()) {
    Parts& parts = *m_parts;
    parts.surface = new VtkSurface(parent, 0);
    parts.camera->ParallelProjectionOn();

    const std::array backToFront{&parts[LineLayer::Grid],       &parts[DotLayer::Points],
                                 &parts[DotLayer::Chosen],      &parts[DotLayer::Moved],
                                 &parts[LineLayer::TrailHalos], &parts[LineLayer::Trails],
                                 &parts[DotLayer::TrailStops],  &parts[DotLayer::Centroids]};
    vtkRenderWindow* window = parts.surface->renderWindow();
    window->SetNumberOfLayers(int(backToFront.size()));
    for (int depth = 0; const Layer* layer : backToFront) {
        layer->renderer->SetLayer(depth++);
        layer->renderer->SetActiveCamera(parts.camera);
        window->AddRenderer(layer->renderer);
    }

    Layer& grid = parts[LineLayer::Grid];
    grid.renderer->SetBackground(channels(theme::paper).data());
    grid.renderer->SetBackgroundAlpha(1);
    grid.actor->GetProperty()->SetColor(channels(theme::grid).data());
    Layer& trails = parts[LineLayer::Trails];
    trails.actor->GetProperty()->SetColor(channels(theme::ink).data());
    trails.size.diameter = 2;
    parts[LineLayer::TrailHalos].size.diameter = 4;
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

    vtkNew<vtkUnsignedCharArray> values;
    values->SetNumberOfComponents(4);
    values->SetNumberOfTuples(std::ssize(colours));
    unsigned char* channel = values->GetPointer(0);
    for (const QRgb colour : colours) {
        *channel++ = qRed(colour);
        *channel++ = qGreen(colour);
        *channel++ = qBlue(colour);
        *channel++ = 255;
    }
    dots.data->GetPointData()->SetScalars(values);
}

void Scene::setLines(LineLayer layer, std::span<const float> coordinates) {
    const Layer& lines = (*m_parts)[layer];
    lines.setPoints(coordinates, m_parts->scale);
    lines.data->SetLines(lines.cells(2));
}

void Scene::draw(const Camera& camera) {
    Parts& parts = *m_parts;
    const QRect area = parts.surface->parentWidget()->rect();
    parts.surface->setGeometry(area);

    // The eye stays at a fixed distance before the box, however far the view has been panned.
    constexpr double distance = 10;
    const Vector3 middle = camera.fromScreen(QRectF(area).center());
    const double ahead = camera.nearness(camera.box().centre()) - camera.nearness(middle);
    Vector3 focus{};
    Vector3 eye{};
    for (int axis = 0; axis < 3; ++axis) {
        focus[axis] = (middle[axis] + ahead * camera.towardViewer()[axis]) * parts.scale;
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
        dots.actor->SetScale(1, 1, camera.is3d() ? 1 : 1e-12);
        dots.renderer->SetDraw(dots.data->GetNumberOfPoints() > 0);
    }
    for (const Layer& lines : parts.lines)
        lines.actor->GetProperty()->SetLineWidth(float(lines.size.diameter * pixelRatio));
    parts.surface->redraw();
}

} // namespace lloydscope
