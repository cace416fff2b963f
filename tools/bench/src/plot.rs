//! Small SVG charts.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

const FONT: (&str, u32) = ("sans-serif", 15);
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];

/// One horizontal bar for each row, in two stacked parts.
pub fn bars(path: &Path, axis: &str, parts: [&str; 2], rows: &[(String, [f64; 2])]) -> Result<()> {
    let count = rows.len() as i32;
    let area = SVGBackend::new(path, (640, 70 + 24 * count as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let longest = rows
        .iter()
        .map(|(_, [first, second])| first + second)
        .fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(42)
        .y_label_area_size(150)
        .build_cartesian_2d(0.0..longest * 1.05, (0..count - 1).into_segmented())?;
    let label = |place: &SegmentValue<i32>| match place {
        SegmentValue::CenterOf(place) => rows[(count - 1 - place) as usize].0.clone(),
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_y_mesh()
        // Asked for no lines on an axis of integers, plotters overflows.
        .x_max_light_lines(0)
        .label_style(FONT)
        .x_desc(axis)
        .x_labels(8)
        .x_label_formatter(&|value| format!("{value:.0}"))
        .y_labels(rows.len())
        .y_label_formatter(&label)
        .draw()?;
    for (part, (name, colour)) in parts.into_iter().zip(COLOURS).enumerate() {
        let bars = rows.iter().rev().zip(0..).map(|((_, values), place)| {
            let start: f64 = values[..part].iter().sum();
            let corners = [
                (start, SegmentValue::Exact(place)),
                (start + values[part], SegmentValue::Exact(place + 1)),
            ];
            let mut bar = Rectangle::new(corners, colour.filled());
            bar.set_margin(4, 4, 0, 0);
            bar
        });
        chart
            .draw_series(bars)?
            .label(name)
            .legend(move |place| swatch(place, colour));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE)
        .label_font(FONT)
        .draw()?;
    Ok(area.present()?)
}

/// One line for each named series of points.
#[cfg(target_os = "linux")]
pub fn lines(
    path: &Path,
    [x_axis, y_axis]: [&str; 2],
    series: &[(String, Vec<(f64, f64)>)],
) -> Result<()> {
    let area = SVGBackend::new(path, (640, 280)).into_drawing_area();
    area.fill(&WHITE)?;
    let points = series.iter().flat_map(|(_, points)| points);
    let (right, top) = points.fold((0.0, 0.0), |(right, top), &(x, y)| {
        (x.max(right), y.max(top))
    });
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(42)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..right, 0.0..top * 1.05)?;
    let whole = |value: &f64| format!("{value:.0}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(FONT)
        .x_desc(x_axis)
        .y_desc(y_axis)
        .y_labels(6)
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .draw()?;
    for ((name, points), colour) in series.iter().zip(COLOURS) {
        let line =
            LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2)).point_size(3);
        chart
            .draw_series(line)?
            .label(name)
            .legend(move |place| swatch(place, colour));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .label_font(FONT)
        .draw()?;
    Ok(area.present()?)
}

fn swatch((x, y): (i32, i32), colour: RGBColor) -> Rectangle<(i32, i32)> {
    Rectangle::new([(x + 8, y - 5), (x + 20, y + 5)], colour.filled())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_bar_has_its_label() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows = ["first", "second", "a < b"].map(|label| (label.to_owned(), [1.0, 2.0]));
        super::bars(file.path(), "bytes", ["keys", "framing"], &rows).unwrap();
        let svg = std::fs::read_to_string(file.path()).unwrap();
        for text in ["first", "second", "a &lt; b", "framing"] {
            assert!(svg.contains(text), "{text}");
        }
    }
}
