//! Which provers there are.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Prover {
    Tamarin,
    ProVerif,
    Lean,
}

impl Prover {
    pub const ALL: [Self; 3] = [Self::Tamarin, Self::ProVerif, Self::Lean];
    pub const SYMBOLIC: [Self; 2] = [Self::Tamarin, Self::ProVerif];

    pub fn program(self) -> &'static str {
        match self {
            Self::Tamarin => "tamarin-prover",
            Self::ProVerif => "proverif",
            Self::Lean => "lake",
        }
    }

    pub fn official_install(self) -> &'static str {
        match self {
            Self::Tamarin => {
                "brew trust tamarin-prover/tap && brew install tamarin-prover/tap/tamarin-prover"
            }
            Self::ProVerif => {
                "opam install proverif (it needs GTK 2's headers: libgtk2.0-dev, or gtk+ in Homebrew)"
            }
            Self::Lean => "extraction/setup",
        }
    }
}

impl fmt::Display for Prover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tamarin => "tamarin",
            Self::ProVerif => "proverif",
            Self::Lean => "lean",
        })
    }
}

impl FromStr for Prover {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL
            .into_iter()
            .find(|prover| prover.to_string() == name);
        named.ok_or("the provers are tamarin, proverif and lean")
    }
}
