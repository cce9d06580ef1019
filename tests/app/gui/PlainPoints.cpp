#include "tests/app/gui/PlainPoints.h"

#include <QVTKOpenGLNativeWidget.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

namespace lloydscope::test {

void withPlainPoints(QWidget& parent, const Placement& placement,
                     std::span<const std::int32_t> labels,
                     const std::function<void(const std::function<void()>& turn)>& use) {
    vtkNew<vtkPoints> points;
    vtkNew<vtkCellArray> vertices;
    vtkNew<vtkUnsignedCharArray> colours;
    colours->SetNumberOfComponents(3);
    vertices->InsertNextCell(int(placement.points));
    for (std::int64_t point = 0; point < placement.points; ++point) {
        const int label = labels[placement.row(point)];
        vertices->InsertCellPoint(points->InsertNextPoint(placement.at(point).data()));
        colours->InsertNextTuple3(label * 37 % 256, label * 91 % 256, label * 153 % 256);
    }
    vtkNew<vtkPolyData> data;
    data->SetPoints(points);
    data->SetVerts(vertices);
    data->GetPointData()->SetScalars(colours);
    vtkNew<vtkPolyDataMapper> mapper;
    mapper->SetInputData(data);
    vtkNew<vtkActor> actor;
    actor->SetMapper(mapper);
    actor->GetProperty()->LightingOff();
    vtkNew<vtkRenderer> renderer;
    renderer->AddActor(actor);
    renderer->ResetCamera();

    QVTKOpenGLNativeWidget surface(&parent);
    surface.renderWindow()->SetMultiSamples(0);
    surface.renderWindow()->AddRenderer(renderer);
    surface.setGeometry(parent.rect());
    surface.show();
    use([&] {
        renderer->GetActiveCamera()->Azimuth(2);
        renderer->ResetCameraClippingRange();
        surface.renderWindow()->Render();
    });
}

} // namespace lloydscope::test
