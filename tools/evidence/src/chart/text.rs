//! A chart as ASCII art.

use super::layout::{Layout, Shape, Tone};

pub fn draw(layout: &Layout) -> String {
    let mut grid = vec![vec![' '; layout.width]; layout.height];
    for line in &mut grid[layout.top..] {
        layout
            .lifelines
            .iter()
            .for_each(|&column| line[column] = '|');
    }
    for (shape, tone) in &layout.shapes {
        match *shape {
            Shape::Text {
                column,
                line,
                ref text,
            } => {
                let cells = grid[line][column..].iter_mut();
                cells
                    .zip(text.chars())
                    .for_each(|(cell, character)| *cell = character);
            }
            Shape::Arrow { from, to, line } if from != to => {
                let shaft = if *tone == Tone::Honest { '-' } else { '=' };
                grid[line][from.min(to) + 1..from.max(to)].fill(shaft);
                let (tip, head) = if from < to {
                    (to - 1, '>')
                } else {
                    (to + 1, '<')
                };
                grid[line][tip] = head;
            }
            Shape::Arrow { .. } => {}
            Shape::Frame {
                left,
                right,
                top,
                bottom,
            } => {
                let [corner, edge, side] = if *tone == Tone::Broken {
                    ['#'; 3]
                } else {
                    ['+', '-', '|']
                };
                for (index, line) in grid.iter_mut().enumerate().take(bottom + 1).skip(top) {
                    let (end, fill) = if index == top || index == bottom {
                        (corner, edge)
                    } else {
                        (side, ' ')
                    };
                    line[left..=right].fill(fill);
                    (line[left], line[right]) = (end, end);
                }
            }
        }
    }
    let line = |cells: &Vec<char>| String::from_iter(cells).trim_end().to_owned() + "\n";
    grid.iter().map(line).collect()
}
