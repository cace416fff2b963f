//! A chart as SVG. Its colours are attributes, which a page's style sheet overrides.

use maud::{Markup, html};

use super::layout::{Layout, Shape, Tone};

/// The size of a cell, for a 13 px monospace font.
const WIDTH: usize = 8;
const HEIGHT: usize = 16;

/// The middle of a cell, inside a margin of half a cell.
fn x(column: usize) -> usize {
    (column + 1) * WIDTH
}

fn y(line: usize) -> usize {
    (line + 1) * HEIGHT
}

pub fn draw(layout: &Layout, title: &str) -> String {
    let (width, height) = (x(layout.width), y(layout.height));
    let picture = html! {
        svg.chart xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            role="img" font-family="monospace" font-size="13" {
            title { (title) }
            rect.paper width=(width) height=(height) fill="#fff" {}
            @for &column in &layout.lifelines {
                path.lifeline d={ "M" (x(column)) " " (y(layout.top) - HEIGHT / 2) "V" (y(layout.height - 1)) } stroke="#c4c9d1" stroke-width="2" {}
            }
            @for (shape, tone) in &layout.shapes {
                @let (class, colour) = match tone {
                    Tone::Honest => ("honest", "#1b1f24"),
                    Tone::Hostile => ("hostile", "#8a3d00"),
                    Tone::Broken => ("broken", "#b3121f"),
                };
                g class=(class) color=(colour) { (figure(shape, *tone)) }
            }
        }
    };
    picture.into_string()
}

fn figure(shape: &Shape, tone: Tone) -> Markup {
    let stroke = if tone == Tone::Honest { 1 } else { 2 };
    match *shape {
        Shape::Text {
            column,
            line,
            ref text,
        } => {
            let (left, shown) = (x(column) - WIDTH / 2, text.trim());
            let indent = text.len() - text.trim_start().len();
            html! {
                rect.paper x=(left) y=(y(line) - HEIGHT / 2) width=(text.len() * WIDTH) height=(HEIGHT) fill="#fff" {}
                text x=(left + indent * WIDTH) y=(y(line) + 4) textLength=(shown.len() * WIDTH) fill="currentColor" { (shown) }
            }
        }
        Shape::Arrow { from, to, line } => {
            let back = if from < to { -8 } else { 8 };
            html! {
                path d={ "M" (x(from)) " " (y(line)) "H" (x(to)) "m" (back) " -4L" (x(to)) " " (y(line)) "l" (back) " 4" }
                    fill="none" stroke="currentColor" stroke-width=(stroke) {}
            }
        }
        Shape::Frame {
            left,
            right,
            top,
            bottom,
        } => html! {
            rect.paper x=(x(left)) y=(y(top)) width=(x(right) - x(left)) height=(y(bottom) - y(top)) rx="5"
                fill="#fff" stroke="currentColor" stroke-width=(stroke) {}
        },
    }
}
