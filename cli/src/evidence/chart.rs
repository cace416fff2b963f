//! One claim's trace as a figure, with nothing around it.

use kemtls_evidence::chart::Chart;
use kemtls_evidence::{Prover, Status};
use serde_json::json;

use crate::outcome::{Failure, Outcome, print, print_json};

#[derive(clap::Args)]
pub struct Drawing {
    /// Print only the claim's attack or run, as a sequence chart
    #[arg(long, value_enum, value_name = "FORMAT")]
    chart: Option<Format>,
    /// Whose trace to draw: tamarin, proverif or lean [default: the clearest one]
    #[arg(long, requires = "chart")]
    prover: Option<Prover>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// ASCII art of at most 69 columns
    Text,
    Svg,
}

impl Drawing {
    /// Does nothing unless a chart was asked for.
    pub fn print(&self, claims: &[Status], json: bool) -> Option<Outcome> {
        Some(self.print_as(self.chart?, claims, json))
    }

    fn print_as(&self, format: Format, claims: &[Status], json: bool) -> Outcome {
        let [claim] = claims else {
            let count = claims.len();
            return Err(Failure::input(format!(
                "--chart draws one claim, and {count} match"
            )));
        };
        let id = &claim.id;
        let is_wanted = |prover| self.prover.is_none_or(|wanted| wanted == prover);
        let mut charts = Chart::of_claim(claim).into_iter();
        let Some((result, chart)) = charts.find(|(result, _)| is_wanted(result.prover)) else {
            let whose = self
                .prover
                .map(|it| format!(" by {it}"))
                .unwrap_or_default();
            return Err(Failure::input(format!(
                "{id} has no trace{whose} that can be drawn"
            )));
        };
        if result.stale {
            return Err(Failure::check(format!("{id} has {}", result.describe())));
        }
        let drawing = match format {
            Format::Text => chart.text(),
            Format::Svg => chart.svg(&format!("{id}: {}", claim.statement)) + "\n",
        };
        if json {
            print_json(
                &json!({ "id": id, "prover": result.prover, "chart": chart, "drawing": drawing }),
            )
        } else {
            print(drawing)
        }
    }
}
