//! The cases that stay within what an implementation says that it supports.

use kemtls_oracle::names::{GROUPS, SUITES};

use super::{Algorithms, Call, Case, KemName};
use crate::difftest::protocol::{Capabilities, ClientAuth, Feature};
use crate::role::Role;

fn stated<T: PartialEq>(list: &Option<Vec<T>>, item: T) -> bool {
    list.as_ref().is_none_or(|list| list.contains(&item))
}

/// Keeps the order that was drawn, unless nothing of it is left.
fn narrow<T: Clone + PartialEq>(drawn: &mut Vec<T>, supported: &[T]) {
    drawn.retain(|it| supported.contains(it));
    if drawn.is_empty() {
        drawn.extend_from_slice(supported);
    }
}

impl Capabilities {
    fn algorithms(&self) -> Algorithms {
        let codes = |all: &[(u16, &str)], list| {
            let codes = all.iter().map(|(code, _)| *code);
            codes.filter(|code| stated(list, *code)).collect()
        };
        let kems = KemName::ALL.into_iter();
        Algorithms {
            suites: codes(&SUITES, &self.suites),
            groups: codes(&GROUPS, &self.groups),
            kems: kems
                .filter(|kem| stated(&self.kems, kem.name().into()))
                .collect(),
            ..Algorithms::default()
        }
    }

    fn lacks(&self, feature: Feature) -> bool {
        !stated(&self.features, feature)
    }

    /// Whether any case can be drawn.
    pub fn check(&self) -> Result<(), String> {
        let ours = self.algorithms();
        let codes = |all: &[(u16, &str)]| {
            let named = all.iter().map(|(code, name)| format!("{code} ({name})"));
            named.collect::<Vec<_>>().join(", ")
        };
        let lists = [
            ("suites", ours.suites.len(), codes(&SUITES)),
            ("groups", ours.groups.len(), codes(&GROUPS)),
            (
                "kems",
                ours.kems.len(),
                KemName::ALL.map(KemName::name).join(", "),
            ),
        ];
        match lists.iter().find(|(_, known, _)| *known == 0) {
            Some((list, _, all)) => Err(format!("its capabilities.{list} has none of {all}")),
            None => Ok(()),
        }
    }

    /// A drawn case, for an implementation in `role`.
    pub fn adapt(&self, case: Case, role: Role) -> Case {
        let mut case = self.confine(case, role);
        // Otherwise a server with few groups would start most cases with a retry.
        if !case.randomness.is_multiple_of(4) {
            case.avoid_retry(role);
        }
        case
    }

    pub fn admit(&self, case: &Case, role: Role) -> bool {
        self.confine(case.clone(), role) == *case
    }

    /// The peer keeps its wider lists, so that there is still something to negotiate.
    fn confine(&self, mut case: Case, role: Role) -> Case {
        let (supported, client, server) = (self.algorithms(), &mut case.client, &mut case.server);
        let own = match role {
            Role::Client => &mut client.algorithms,
            Role::Server => &mut server.algorithms,
        };
        narrow(&mut own.suites, &supported.suites);
        narrow(&mut own.groups, &supported.groups);
        narrow(&mut own.kems, &supported.kems);
        let credentials = (client.credential.iter_mut().chain(&mut client.stored_key))
            .chain(&mut server.more_credentials)
            .chain([&mut server.credential]);
        for credential in credentials.filter(|it| !supported.kems.contains(&it.kem)) {
            credential.kem = supported.kems[credential.kem as usize % supported.kems.len()];
        }

        if self.lacks(Feature::Mutual) {
            (client.credential, server.client_auth) = (None, ClientAuth::Off);
        }
        client.stored_key.take_if(|_| self.lacks(Feature::Pdk));
        let kems = &mut client.algorithms.kems;
        let unlisted = client.stored_key.filter(|key| !kems.contains(&key.kem));
        kems.extend(unlisted.map(|key| key.kem));
        if self.lacks(Feature::Pdk) || self.lacks(Feature::EarlyData) {
            (client.early_data, server.max_early_data) = (false, 0);
        }
        if self.lacks(Feature::Alpn) {
            client.algorithms.protocols.clear();
            server.algorithms.protocols.clear();
        }
        case.actions.retain(|action| match action.call {
            Call::KeyUpdate { .. } => !self.lacks(Feature::KeyUpdate),
            Call::Export(_) => !self.lacks(Feature::Export),
            Call::Write(_) | Call::Close => true,
        });
        if self.lacks(Feature::Retry) {
            case.avoid_retry(role);
        }
        case
    }
}

impl Case {
    /// Changes only the groups of `role`'s peer.
    fn avoid_retry(&mut self, role: Role) {
        let offered = &mut self.client.algorithms.groups;
        let accepted = &mut self.server.algorithms.groups;
        match offered.iter().position(|group| accepted.contains(group)) {
            None | Some(0) => {}
            Some(_) if role == Role::Client => accepted.push(offered[0]),
            Some(common) => offered.swap(0, common),
        }
    }
}
