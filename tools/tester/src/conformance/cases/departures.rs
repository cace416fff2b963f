//! Misreadings of the drafts that a peer must not accept.

use kemtls_oracle::Epoch;

use crate::conformance::reading::Departure;
use crate::conformance::slip::{Change, Hpke, Site, Slip, Source, Treatment};
use crate::conformance::value::{Part, Value};
use crate::role::Role;

const fn slip(site: Site, change: Change) -> Departure {
    Departure::Slip(Slip(site, change))
}

const fn omitting(site: Site, part: Part) -> Departure {
    slip(site, Change::Message(Some(part), Treatment::Omitted))
}

pub const NO_SSS: Departure = slip(
    Site::One(Value::Auth(Role::Server)),
    Change::Is(Source::Zeros),
);
pub const NO_SSC: Departure = slip(
    Site::One(Value::Auth(Role::Client)),
    Change::Is(Source::Zeros),
);
pub const CONTEXTS_SWAPPED: Departure =
    slip(Site::AuthSecrets, Change::Hpke(Hpke::OtherRolesContext));
pub const FINISHED_FROM_TRAFFIC: Departure =
    slip(Site::FinishedKeys, Change::Key(Source::OwnTraffic));
pub const FINISHED_SKIPS_ENCAPSULATION: Departure =
    omitting(Site::VerifyData, Part::each("KEMEncapsulation"));
pub const FINISHED_SKIPS_FINISHED: Departure = omitting(Site::VerifyData, Part::each("Finished"));
pub const EARLY_CERTIFICATE_NOT_HASHED: Departure =
    omitting(Site::Transcript, Part::first("Certificate"));
pub const TRAFFIC_ENDS_AT_FIRST_FINISHED: Departure = slip(
    Site::TrafficSecrets(Some(Epoch::Application)),
    Change::EndsWith(Part::first("Finished")),
);
