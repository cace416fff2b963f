//! Places a chart on a grid of characters. Both renderings draw this, so they cannot disagree.

use textwrap::Options;

use super::{Chart, Event, Fate, Role, Row};
use crate::Message;
use crate::files::regex;

/// An RFC has 72 columns, and indents a figure by three.
const COLUMNS: usize = 69;
const WIDEST_GAP: usize = 42;
/// Room for `[s hs] EncryptedExtensions`, even if it then crosses a lifeline.
const NARROWEST_LABEL: usize = 26;
const NOTE: usize = 28;
const BREAK: usize = 38;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Honest,
    Hostile,
    Broken,
}

pub enum Shape {
    Text {
        column: usize,
        line: usize,
        text: String,
    },
    Arrow {
        from: usize,
        to: usize,
        line: usize,
    },
    /// The columns and lines of its border.
    Frame {
        left: usize,
        right: usize,
        top: usize,
        bottom: usize,
    },
}

pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub lifelines: Vec<usize>,
    /// The line on which they start.
    pub top: usize,
    /// Later shapes cover earlier ones.
    pub shapes: Vec<(Shape, Tone)>,
}

impl Layout {
    pub fn of(chart: &Chart) -> Self {
        let gaps = chart.lanes.len().saturating_sub(1).max(1);
        let gap = ((COLUMNS - 3) / gaps).min(WIDEST_GAP);
        let mut layout = Self {
            width: gap * gaps + 3,
            height: 0,
            lifelines: (0..chart.lanes.len()).map(|lane| 1 + lane * gap).collect(),
            top: 0,
            shapes: Vec::new(),
        };
        layout.width = layout.width.max(BREAK + 4);
        let tone = |lane: usize| match chart.lanes[lane].role {
            Role::Attacker => Tone::Hostile,
            _ => Tone::Honest,
        };
        for (index, lane) in chart.lanes.iter().enumerate() {
            let calls = match lane.role {
                Role::Client if !lane.peer.is_empty() => format!("calls {}", lane.peer),
                _ => String::new(),
            };
            let texts = [&lane.title, &lane.name, &calls]
                .into_iter()
                .filter(|text| !text.is_empty());
            let lines = texts.flat_map(|text| wrap(text, (gap * 3 / 4).max(2) - 1, ""));
            for (line, text) in lines.enumerate() {
                let column = layout.centred(layout.lifelines[index], text.len());
                layout
                    .shapes
                    .push((Shape::Text { column, line, text }, tone(index)));
                layout.top = layout.top.max(line + 1);
            }
        }
        layout.height = layout.top;
        let attacker = chart
            .lanes
            .iter()
            .position(|lane| lane.role == Role::Attacker);
        for row in &chart.rows {
            layout.height += 1;
            match row {
                Row::Arrow {
                    from,
                    to,
                    fate,
                    messages,
                } => {
                    layout.label(*from, *to, attacker, messages, gap, fate_tone(*fate));
                    layout.arrow(*from, *to, attacker, *fate);
                }
                Row::Note {
                    lane,
                    text,
                    breaks: false,
                    ..
                } => layout.note(*lane, wrap(text, NOTE, ""), tone(*lane)),
                Row::Note {
                    lane, text, event, ..
                } => {
                    let heading = match event {
                        Event::Distinguishes => "THE DISTINGUISHING TEST",
                        _ => "THE PROPERTY BREAKS",
                    };
                    let lines = [vec![heading.to_owned()], wrap(text, BREAK, "")].concat();
                    layout.note(*lane, lines, Tone::Broken);
                }
            }
        }
        layout.height += 1;
        layout
    }

    /// Where something of this width starts, as near to the centre as the edges allow.
    fn centred(&self, centre: usize, width: usize) -> usize {
        centre
            .saturating_sub(width / 2)
            .min(self.width.saturating_sub(width))
    }

    fn lines(&mut self, column: usize, lines: Vec<String>, tone: Tone) {
        for text in lines {
            self.shapes.push((
                Shape::Text {
                    column,
                    line: self.height,
                    text,
                },
                tone,
            ));
            self.height += 1;
        }
    }

    /// One message to a line, as in the drafts, beside the honest end of the arrow.
    fn label(
        &mut self,
        from: usize,
        to: usize,
        attacker: Option<usize>,
        messages: &[Message],
        gap: usize,
        tone: Tone,
    ) {
        let room = gap.saturating_sub(3).max(NARROWEST_LABEL);
        let lines: Vec<_> = messages
            .iter()
            .flat_map(|it| wrap(&caption(it), room, "  "))
            .collect();
        let width = lines.iter().map(String::len).max().unwrap_or_default();
        let (near, far) = if Some(from) == attacker {
            (to, from)
        } else {
            (from, to)
        };
        let column = match self.lifelines[near] {
            column if near < far => column + 2,
            column => column.saturating_sub(width + 1),
        };
        self.lines(column.min(self.width - width), lines, tone);
    }

    fn arrow(&mut self, from: usize, to: usize, attacker: Option<usize>, fate: Fate) {
        let passes = attacker.filter(|lane| (from.min(to) + 1..from.max(to)).contains(lane));
        let (from, to, line) = (self.lifelines[from], self.lifelines[to], self.height);
        self.shapes
            .push((Shape::Arrow { from, to, line }, fate_tone(fate)));
        let word = match fate {
            Fate::Sent => "",
            Fate::Relayed => " relayed ",
            Fate::Replayed => " REPLAYED ",
            Fate::Altered => " ALTERED ",
            Fate::Forged => " FORGED ",
            Fate::ForgedOrAltered => " FORGED/ALTERED ",
        };
        let centre = passes.map_or(from.midpoint(to), |lane| self.lifelines[lane]);
        let column = self.centred(centre, word.len());
        let text = Shape::Text {
            column,
            line,
            text: word.into(),
        };
        self.shapes
            .extend((!word.is_empty()).then_some((text, fate_tone(fate))));
        self.height += 1;
    }

    fn note(&mut self, lane: usize, lines: Vec<String>, tone: Tone) {
        let width = lines.iter().map(String::len).max().unwrap_or_default() + 4;
        let (left, top) = (self.centred(self.lifelines[lane], width), self.height);
        let frame = Shape::Frame {
            left,
            right: left + width - 1,
            top,
            bottom: top + lines.len() + 1,
        };
        self.shapes.push((frame, tone));
        self.height += 1;
        self.lines(left + 2, lines, tone);
        self.height += 1;
    }
}

fn fate_tone(fate: Fate) -> Tone {
    match fate {
        Fate::Sent | Fate::Relayed => Tone::Honest,
        _ => Tone::Hostile,
    }
}

fn caption(
    Message {
        name, key, detail, ..
    }: &Message,
) -> String {
    let key = if key.is_empty() {
        String::new()
    } else {
        format!("[{key}] ")
    };
    let detail = if detail.is_empty() {
        String::new()
    } else {
        format!(" ({detail})")
    };
    format!("{key}{name}{detail}")
}

/// Lines of printable ASCII, so that a byte is a column. A model's names can be anything.
fn wrap(text: &str, width: usize, indent: &str) -> Vec<String> {
    let text = text.replace(|it: char| it != ' ' && !it.is_ascii_graphic(), "?");
    // A key's label stays on one line.
    let glued = |label: &regex_lite::Captures| label[0].replace(' ', "\u{a0}");
    let text = regex!(r#""[a-z ]{1,16}""#).replace_all(&text, glued);
    let options = Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .subsequent_indent(indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&text, options)
        .into_iter()
        .map(|line| line.replace('\u{a0}', " "))
        .collect()
}
