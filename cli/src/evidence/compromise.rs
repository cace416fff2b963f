//! `kemtls compromise`.

use clap::builder::PossibleValuesParser;
use kemtls_evidence::{Property, Reveal, compromise};
use serde_json::json;

use super::{Common, print::table};
use crate::outcome::{Outcome, one_line, print, print_json};

#[derive(clap::Args)]
pub struct Compromise {
    #[arg(value_parser = PossibleValuesParser::new(["kemtls", "kemtls-mutual", "pdk", "pdk-mutual"]))]
    variant: String,
    #[command(flatten)]
    common: Common,
}

pub fn run(arguments: &Compromise) -> Outcome {
    let home = arguments.common.home()?;
    let (properties, problems) = compromise(&home.project, &arguments.variant)?;
    // A table whose claims are not settled is not printed, since it could be copied as a result.
    if !problems.is_empty() {
        return arguments.common.conclude(&problems, "");
    }
    if arguments.common.json {
        let properties: Vec<_> = properties.iter().map(as_json).collect();
        print_json(&json!({ "properties": properties }))
    } else {
        let rows: String = properties.iter().map(as_text).collect();
        print(format_args!("{rows}{}\n", Reveal::LEGEND))
    }
}

fn as_json(property: &Property) -> serde_json::Value {
    let sets: Vec<_> = property.sets.iter().map(|set| &set.keys).collect();
    let claims: Vec<_> = property.claims().collect();
    json!({ "name": property.name, "minimal_sets": sets, "claims": claims })
}

fn as_text(property: &Property) -> String {
    let sets = property.sets.iter();
    let mut rows: Vec<_> = sets
        .map(|set| vec![format!("  {:36}", set.to_string()), set.attacks.join(", ")])
        .collect();
    if !property.bound.is_empty() {
        rows.push(vec!["  and no other set".into(), property.bound.join(", ")]);
    }
    format!("{}\n{}\n", one_line(&property.name), table(&rows))
}
