//! Message sequence charts, as inline SVG that takes its colours from the page.

use maud::{Markup, html};

use crate::{Origin, Step, Trace};

const ROW: usize = 34;
/// Of the chart's 12 px monospace font, rounded up.
const CHARACTER_WIDTH: usize = 8;
const MARGIN: usize = 12;

pub enum Row {
    Action {
        lane: usize,
        text: String,
    },
    Message {
        from: usize,
        to: usize,
        text: String,
    },
}

pub struct Chart {
    pub lanes: Vec<String>,
    /// What happens in this lane, or comes from it, is drawn in the warning colour.
    pub attacker: Option<usize>,
    pub rows: Vec<Row>,
}

impl Chart {
    /// One lane per session, with the attacker between the clients and the servers.
    pub fn of_trace(trace: &Trace) -> Self {
        let sessions = |role: char| {
            let mut subjects = Vec::new();
            for step in trace
                .steps
                .iter()
                .filter(|step| step.is_protocol() && step.name.starts_with(role))
            {
                if !subjects.contains(&&step.subject) {
                    subjects.push(&step.subject);
                }
            }
            subjects
        };
        let (clients, servers) = (sessions('C'), sessions('S'));
        let names = |role: &str, count: usize| -> Vec<String> {
            (1..=count)
                .map(|number| {
                    if count == 1 {
                        role.to_owned()
                    } else {
                        format!("{role} {number}")
                    }
                })
                .collect()
        };
        let attacker = clients.len();
        let lane_of = |step: &Step| {
            let (sessions, first) = if step.name.starts_with('C') {
                (&clients, 0)
            } else {
                (&servers, attacker + 1)
            };
            let session = sessions
                .iter()
                .position(|subject| **subject == step.subject)
                .filter(|_| step.is_protocol());
            session.map_or(attacker, |index| first + index)
        };

        // Key generation and certification are left out: every trace has them.
        let shown = |step: &Step| {
            step.is_protocol() || step.name.starts_with("Reveal") || step.name.starts_with("Broke")
        };
        let number = |index: usize| {
            trace.steps[..=index]
                .iter()
                .filter(|step| shown(step))
                .count()
        };
        let mut rows = Vec::new();
        for (index, step) in trace
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| shown(step))
        {
            let lane = lane_of(step);
            for origin in step.inputs.iter().filter(|_| step.is_protocol()) {
                rows.push(match *origin {
                    Origin::Step(sender) if sender < index && trace.steps[sender].is_protocol() => {
                        Row::Message {
                            from: lane_of(&trace.steps[sender]),
                            to: lane,
                            text: format!("as sent in {}", number(sender)),
                        }
                    }
                    _ => Row::Message {
                        from: attacker,
                        to: lane,
                        text: "put together".into(),
                    },
                });
            }
            rows.push(Row::Action {
                lane,
                text: format!("{} {}", number(index), step.name),
            });
            let delivered = trace
                .steps
                .iter()
                .any(|later| later.inputs.contains(&Origin::Step(index)));
            if step.is_protocol() && step.sends && !delivered {
                rows.push(Row::Message {
                    from: lane,
                    to: attacker,
                    text: "intercepted".into(),
                });
            }
        }
        let lanes = [
            names("Client", clients.len()),
            vec!["Attacker".into()],
            names("Server", servers.len()),
        ]
        .concat();
        Self {
            lanes,
            attacker: Some(attacker),
            rows,
        }
    }

    pub fn render(&self, description: &str) -> Markup {
        let text_width = |text: &str| text.chars().count() * CHARACTER_WIDTH + MARGIN;
        let mut boxes: Vec<usize> = self.lanes.iter().map(|name| text_width(name)).collect();
        let mut gap = 0;
        for row in &self.rows {
            match row {
                Row::Action { lane, text } => boxes[*lane] = boxes[*lane].max(text_width(text)),
                Row::Message { text, .. } => gap = gap.max(text_width(text) + MARGIN),
            }
        }
        // A box may reach towards the next lifeline, but not across it.
        let mut centres = vec![boxes[0] / 2 + MARGIN];
        for pair in boxes.windows(2) {
            centres
                .push(centres[centres.len() - 1] + gap.max(pair[0].max(pair[1]) / 2 + 2 * MARGIN));
        }
        let width = centres[centres.len() - 1] + boxes[boxes.len() - 1] / 2 + MARGIN;
        let height = ROW * (self.rows.len() + 1) + MARGIN;
        let hostile = |lane: usize| self.attacker == Some(lane);
        html! {
            div.scroll {
                svg.chart width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(description) {
                    @for (lane, name) in self.lanes.iter().enumerate() {
                        g.lane.hostile[hostile(lane)] {
                            text x=(centres[lane]) y="18" { (name) }
                            line x1=(centres[lane]) x2=(centres[lane]) y1="26" y2=(height) {}
                        }
                    }
                    @for (index, row) in self.rows.iter().enumerate() {
                        @let y = ROW * (index + 1) + ROW / 2;
                        @match row {
                            Row::Action { lane, text } => g.action.hostile[hostile(*lane)] {
                                rect x=(centres[*lane] - text_width(text) / 2) y=(y - 13) width=(text_width(text)) height="24" rx="4" {}
                                text x=(centres[*lane]) y=(y + 3) { (text) }
                            },
                            Row::Message { from, to, text } => g.message.hostile[hostile(*from)] {
                                (arrow(centres[*from], centres[*to], y + 6))
                                // Beside the receiver, where no other lifeline runs through the text.
                                @let neighbour = if from < to { to - 1 } else { (to + 1).min(*from) };
                                text x=((centres[neighbour] + centres[*to]) / 2) y=(y) { (text) }
                            },
                        }
                    }
                }
            }
        }
    }
}

fn arrow(from: usize, to: usize, y: usize) -> Markup {
    let back = if from < to { -8 } else { 8 };
    html! { path d={ "M" (from) " " (y) "H" (to) "m" (back) " -4L" (to) " " (y) "l" (back) " 4" } {} }
}
