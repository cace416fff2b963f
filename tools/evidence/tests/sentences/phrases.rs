//! The phrases of the ledger's sentences, and what each demands of a chart.

use kemtls_evidence::chart::Role::{Attacker, Client, Server};
use kemtls_evidence::chart::{Event, Fate, Role};
use regex_lite::Captures;

use crate::drawn::Drawn;

/// What is about the model, the papers or the consequences, and not about the run.
pub const REMARKS: &[&str] = &[
    "In the drafts as written",
    "The early keys never gain forward secrecy",
    "against the first published claim",
    "No key of this server is ever authenticated( or more than wfs1)?",
    "They are only wfs1 until the server finishes",
    "The paper of June 2021 claimed forward secrecy here",
    "So the first data may never arrive",
    "It is never explicitly authenticated",
    "With the MAC inputs as first published, where the server's Finished leaves out its KEMEncapsulation",
    "It needs a KEM whose secret does not bind the ciphertext",
    "Until the client's Finished, the certificate says nothing about who wrote the data",
    "No Finished covers 0-RTT data",
    "The draft's promise .* to be sound",
    "With a KEM that lets a known secret be encapsulated again to another key",
    "The Main Secret and the Finished keys identify .* does not help",
    "in the model where stage keys can be revealed",
    "With a KEM that binds neither key nor ciphertext",
    "With raw KEM secrets in place of HPKE exports, and a KEM that binds nothing",
    "with hybrid keys",
    "although the client offered the weak ones too",
    "For this variant",
    "The model may also derive the early keys that the specification does not use",
];

const AP: [&str; 2] = ["c ap traffic", "s ap traffic"];
const HS: [&str; 2] = ["c hs traffic", "s hs traffic"];
const AHS: [&str; 2] = ["c ahs traffic", "s ahs traffic"];
const MAIN: [&str; 4] = [AP[0], AP[1], "exp master", "res master"];
const EARLY: [&str; 2] = ["c e traffic", "e exp master"];
const HONEST: [Fate; 1] = [Fate::Relayed];

fn role(word: &str) -> Role {
    if word == "client" { Client } else { Server }
}

fn quoted(words: &str) -> Vec<&str> {
    words.split('"').skip(1).step_by(2).collect()
}

fn authenticates(it: &Drawn) -> bool {
    it.sends(Client, "Certificate") && it.sends(Server, "KEMEncapsulation")
}

fn uses_stored_key(it: &Drawn) -> bool {
    it.sends(Server, "stored_auth_key") || it.gets_made(Client, "stored_auth_key")
}

fn learns_of_both(it: &Drawn, secrets: &[&str]) -> bool {
    it.learns(Client, secrets) && it.learns(Server, secrets)
}

type Condition = fn(&Drawn, &Captures) -> bool;

/// In order: a phrase reads only what those before it have left.
#[rustfmt::skip]
pub const CONDITIONS: &[(&str, Condition)] = &[
    // The minimal sets of keys.
    (r"A client and a server finish with nothing revealed", |it, _| it.agrees() && it.first_reveal() > it.finish(Client).max(it.finish(Server))),
    (r#"The ephemeral secret alone, revealed afterwards, exposes ("[a-z ]+" and "[a-z ]+") of both"#, |it, w| it.reveals_keys_of(&[]) && it.reveals_ephemeral_only() && learns_of_both(it, &quoted(&w[1]))),
    (r"The ephemeral secret and the server's long-term key, revealed afterwards, expose the first two keys that mix in SSs: the authenticated handshake keys, or with a stored key the handshake keys", |it, _| {
        it.reveals_keys_of(&[Server]) && it.reveals_ephemeral_only() && learns_of_both(it, if uses_stored_key(it) { &HS } else { &AHS })
    }),
    (r"The ephemeral secret, the server's long-term key and, if it authenticated, the client's, all revealed afterwards, expose the application, exporter and resumption keys of both", |it, _| {
        it.reveals_keys_of(&[Server, Client][..1 + usize::from(authenticates(it))]) && it.reveals_ephemeral_only() && learns_of_both(it, &MAIN)
    }),
    (r#"The server's long-term key alone, revealed afterwards, exposes ("[a-z ]+" and "[a-z ]+") of both, and the client's 0-RTT data"#, |it, w| {
        it.reveals_keys_of(&[Server]) && it.short_term_reveals() == 0 && learns_of_both(it, &quoted(&w[1])) && it.learns(Client, &["0-RTT data"])
    }),
    (r"The attacker learns its handshake, application, exporter and resumption keys, and its authenticated handshake keys or, with a stored key, its 0-RTT key and early exporter secret", |it, _| {
        let keys = [&HS[..], &MAIN, if uses_stored_key(it) { &EARLY } else { &AHS }].concat();
        [Client, Server].into_iter().any(|role| it.finishes(role) && it.learns(role, &keys))
    }),
    (r"a (client|server) finishes( naming that client,| with an anonymous client,)? though no (client|server) takes part", |it, w| {
        let peer = w.get(2).map_or("", |words| if words.as_str().contains("naming") { "naming Alice" } else { "anonymous" });
        it.finishes(role(&w[1])) && it.says(role(&w[1]), peer) && it.sessions(role(&w[3])) == 0
    }),

    // Which secrets are revealed, and when.
    // A finished session is forward secret, so a key that suffices alone must come before its end.
    (r"the (client|server)'s long-term key and no other secret, the attacker learns both application keys of a finished (client|server)", |it, w| {
        let reveal = it.long_term_reveals().first().map(|reveal| reveal.0);
        it.reveals_keys_of(&[role(&w[1])]) && it.short_term_reveals() == 0 && reveal < it.finish(role(&w[2])) && it.learns(role(&w[2]), &AP)
    }),
    (r"nothing revealed or broken", |it, _| it.reveals_nothing() && it.count(|it| matches!(it, Event::Breaks(_))) == 0),
    (r"nothing revealed|no (private )?key (is )?revealed|an attacker with no keys", |it, _| it.reveals_nothing()),
    (r"no other secret", |it, _| it.short_term_reveals() == 0),
    (r"no stage key( revealed)?", |it, _| it.stage_reveals() == 0),
    (r"an ephemeral secret", |it, _| it.count(|it| *it == Event::RevealsEphemeralSecret) > 0),
    (r"the server's long-term key is never revealed", |it, _| !it.is_detailed || it.long_term_reveals().iter().all(|(_, owner)| !it.plays(owner, Server))),
    (r"reveals the server's long-term key afterwards", |it, _| it.reveals_keys_of(&[Server]) && it.reveals_only_after(it.sent(Client, "Certificate").pop())),
    (r"(?:the|that) (client|server)'s (own )?long-term key", |it, w| it.reveals_keys_of(&[role(&w[1])])),
    (r"both long-term keys|both of their long-term keys are revealed", |it, _| it.reveals_keys_of(&[Client, Server])),
    (r"revealed only after (?:the|a) (client|server)( that authenticated)? has finished", |it, w| it.reveals_only_after(it.finish(role(&w[1]))) && (w.get(2).is_none() || authenticates(it))),
    (r"revealed only after the (client|server) has sent Finished and its first data", |it, w| it.reveals_only_after(it.sent(role(&w[1]), "Finished").pop())),
    (r"revealed only after the (client|server) accepted (it|them)", |it, w| it.reveals_only_after(it.acceptance(role(&w[1])))),
    (r"revealed only afterwards", |it, _| it.reveals_only_after(it.finish(Server).max(it.finish(Client)).or(it.sent(Client, "Finished").pop()))),
    (r#"It reveals "([a-z ]+)", to forge the server's KEMEncapsulation"#, |it, w| it.reveals_stage_key(&w[1]) && it.gets_made(Client, "KEMEncapsulation")),
    (r#"The attacker reveals the client's key and "([a-z ]+)", and encapsulates SSc again"#, |it, w| it.reveals_keys_of(&[Client]) && it.reveals_stage_key(&w[1]) && it.gets_made(Client, "KEMEncapsulation")),
    (r"without revealing that key", |it, _| it.count(|it| *it == Event::RevealsStageKey(AP[0].into())) == 0),
    (r"both X25519 and ML-KEM broken", |it, _| ["X25519", "ML-KEM"].iter().all(|name| it.count(|it| *it == Event::Breaks(name.to_string())) > 0)),

    // What the attacker learns.
    (r"the attacker learns both of the (client|server)'s application keys", |it, w| it.learns(role(&w[1]), &AP)),
    (r"the attacker learns an application key of a finished client", |it, _| it.finishes(Client) && AP.iter().any(|key| it.learns(Client, &[key]))),
    (r#"the attacker learns the ("[a-z ]+") key of both"#, |it, w| it.learns(Client, &quoted(&w[1])) && it.learns(Server, &quoted(&w[1]))),
    (r#"the attacker learns (?:the )?("[a-z ]+"(?: and "[a-z ]+")?) of a (client|server)"#, |it, w| it.sessions(role(&w[2])) > 0 && it.learns(role(&w[2]), &quoted(&w[1]))),
    (r#"the attacker learns a (client|server)'s ("[a-z ]+"(?: and "[a-z ]+")?)"#, |it, w| it.sessions(role(&w[1])) > 0 && it.learns(role(&w[1]), &quoted(&w[2]))),
    (r#"(?:(?:the attacker|it) learns(?: its)?|exposes) ("[a-z ]+")( key)?"#, |it, w| [Client, Server].iter().any(|role| it.learns(*role, &quoted(&w[1])))),
    (r"learns the handshake(, authenticated handshake)? and application keys of a finished server", |it, w| {
        it.finishes(Server) && it.learns(Server, &HS) && it.learns(Server, &AP) && (w.get(1).is_none() || it.learns(Server, &AHS))
    }),
    (r"the attacker reads the client's 0-RTT data", |it, _| it.sends(Client, "0-RTT data") && it.learns(Client, &["0-RTT data"])),
    (r"reads the data that a full-handshake client sends right after its Finished", |it, _| it.sends(Client, "KEMEncapsulation") && it.sends(Client, "Application Data") && it.learns(Client, &["first data"])),
    (r"can tell which of two clients was connecting", |it, _| it.count(|it| *it == Event::Distinguishes) == 1 && it.says(Attacker, "Alice / Carol")),
    (r"can tell a client that has a certificate from one that has none: only the second sends Finished at once", |it, _| it.count(|it| *it == Event::Distinguishes) == 1 && it.says(Client, "certificate to send in one world only")),
    (r"can tell apart two clients whose keys are of different KEMs: the client whose KEM is not listed sends Finished at once, and the other waits", |it, _| it.sends(Client, "/ empty") && it.says(Client, "certificate to send in one world only")),

    // What the attacker does to messages.
    (r"(The attacker answers|An attacker that answered) the ClientHello itself", |it, _| it.gets_made(Client, "ServerHello")),
    (r"An attacker that recorded the first flight", |it, _| it.sends(Client, "ClientHello") && !it.gets_made(Client, "")),
    (r"leaves out CertificateRequest, so a client that has a certificate goes on without it", |it, _| !it.gets_made(Client, "CertificateRequest") && !it.sends(Client, "Certificate")),
    (r"By forging a CertificateRequest( that lists one KEM)?|in answer to a CertificateRequest that no server sent", |it, _| it.gets_made(Client, "CertificateRequest") && !it.sends(Server, "CertificateRequest")),
    (r"The attacker sends an honest client's certificate in its own first flight", |it, _| it.gets_made(Server, "ClientHello") && it.gets_made(Server, "Certificate")),
    (r"the attacker plays the anonymous client", |it, _| it.gets_made(Server, "Finished") && it.says(Server, "anonymous")),
    (r"The attacker answers a client that offered a stored key with a full handshake", |it, _| it.sends(Client, "stored_auth_key") && it.gets_made(Client, "Certificate")),
    (r"the attacker stops delivering the client's messages", |it, _| it.sends(Client, "KEMEncapsulation") && !it.gets(Server, "Finished", &HONEST)),
    (r"two server sessions accept the ClientHello and early Certificate that one client session sent once", |it, _| {
        (it.sessions(Client), it.sessions(Server), it.sent(Client, "ClientHello").len()) == (1, 2, 1) && ["ClientHello", "Certificate"].iter().all(|name| it.gets(Server, name, &[Fate::Replayed]))
    }),
    (r"two server sessions accept 0-RTT data that a client sent once", |it, _| {
        (it.sessions(Server), it.sent(Client, "0-RTT").len(), it.count(|it| *it == Event::Accepts("0-RTT data".into()))) == (2, 1, 2) && it.gets(Server, "0-RTT", &[Fate::Replayed])
    }),
    (r"a server accepts an honest client's early Certificate followed by 0-RTT data that no client sent", |it, _| it.sends(Server, "KEMEncapsulation") && it.gets_made(Server, "0-RTT")),
    (r"the attacker replaces the 0-RTT data of an honest client, who is another party", |it, _| {
        it.sends(Client, "0-RTT") && it.gets_made(Server, "0-RTT") && (!it.is_detailed || it.long_term_reveals().iter().all(|(_, owner)| !it.plays(owner, Client)))
    }),
    (r"no honest server selecting the weak suite", |it, _| !it.sends(Server, "weak suite")),
    (r"the attacker selects (it in a forged ServerHello|the weak suite)", |it, _| it.gets_made(Client, if it.is_detailed { "weak suite" } else { "ServerHello" })),
    (r"forges the server's KEMEncapsulation under it", |it, _| it.gets_made(Client, if it.is_detailed { "[weak] KEMEncapsulation" } else { "KEMEncapsulation" })),
    (r"sends its certificate under it", |it, _| it.sends(Client, if it.is_detailed { "[weak] Certificate" } else { "Certificate" })),
    (r"A server is sent something that is no encapsulation to its key, decapsulates it without failing, and accepts keys derived from the result", |it, _| it.gets_made(Server, "") && it.says(Server, "accepts")),
    (r"the attacker has an honest server's public key certified under a name of its own", |it, _| it.count(|event| matches!(event, Event::Registers(owner) if it.plays(owner, Server))) > 0),
    (r"where a stored key needs no server_name", |it, _| it.sends(Client, if it.is_detailed { "no server_name" } else { "stored_auth_key" })),

    // Where the sessions get to.
    (r"A client that stored that certificate finishes, naming the attacker", |it, _| it.finishes(Client) && it.says(Client, "certificate of Mallory") && it.says(Client, "naming Mallory")),
    (r"with the same keys as the honest server|the honest server finishes with the same keys", |it, _| it.agrees() && it.says(Server, "same keys as the client")),
    (r"(the server still finishes )?naming that client", |it, _| it.finishes(Server) && it.says(Server, "naming Alice")),
    (r"which never meant it", |it, _| it.says(Server, "names Mallory instead")),
    (r"a dishonest server makes an honest client and an honest server finish with the same Main Secret and different transcripts", |it, _| {
        it.finishes(Client) && it.finishes(Server) && it.count(|it| matches!(it, Event::Registers(_) | Event::RevealsLongTermKey(_))) > 0 && it.says(Server, "Main Secret of the client but other")
    }),
    (r"a client finishes with a transcript that no server has", |it, _| it.finishes(Client) && it.gets_made(Client, "") && !it.finishes(Server)),
    (r"A client finishes on the weak group and the strong suite", |it, _| it.finishes(Client) && it.count(|it| *it == Event::Breaks("the weak group".into())) > 0 && !it.sends(Client, "[weak]")),
    (r#"a (client|server) (finishes and )?accepts "([a-z ]+)"( and can send data| and encapsulates to an honest client's certificate)?, though no (client|server) has accepted that key,?( because)?"#, |it, w| {
        let finished = w.get(2).is_none() || it.finishes(role(&w[1]));
        finished && !it.finishes(role(&w[5])) && it.says(role(&w[1]), &format!("no other session accepts its \"{}\"", &w[3]))
    }),
    (r"that encapsulates to an honest client's certificate", |it, _| (it.is_detailed || it.sends(Server, "KEMEncapsulation")) && it.says(Server, "encapsulates to the certificate of Alice")),
    (r"(a client )?that names an honest server", |it, _| it.chart.lanes.iter().any(|lane| lane.role == Client && (!it.is_detailed || lane.peer == "Bob"))),
    (r"(A client )?(that (has )?sent|sends) its certificate", |it, _| it.sends(Client, "Certificate")),
    // ProVerif's trace stops at the event just before that flight.
    (r"sends Finished and its first data", |it, _| it.sends(Client, "Finished") || it.says(Client, "goes on as if")),
    (r"The client sends its first data without the forward secrecy that it would have had", |it, _| it.sends(Client, "Finished") && !it.finishes(Client)),
    (r"no server taking part", |it, _| it.sessions(Server) == 0),
    (r"that authenticated", |it, _| it.sends(Client, "Certificate")),

    // Witnesses. That the terms are equal is the lemma's part; a chart shows who finishes, and on what.
    (r"one party finishes a full handshake as an authenticated client and a stored-key handshake as a server, on one certificate. In each, both sides finish with the same transcript and keys", |it, _| {
        it.agrees() && authenticates(it) && it.sends(Server, "stored_auth_key") && it.count(|it| matches!(it, Event::Finishes(_))) == 4
    }),
    (r"A client and (a server|another party, as its server,)( both)? finish,? with the same transcript( and keys)?", |it, _| it.agrees()),
    (r"the model has an honest run in which client and server send exactly .* on symbolic terms", |it, _| it.agrees() && it.reveals_nothing()),
    (r"In each case of the tie, .* that the specification sends", |it, _| it.sessions(Client) + it.sessions(Server) == 1),
    (r"in a full handshake with client authentication, after the client offered a stored key and an early Certificate|When a server that requires client authentication falls back from a stored key", |it, _| {
        it.sends(Client, "stored_auth_key") && it.sends(Server, "CertificateRequest") && authenticates(it)
    }),
    (r"(When )?the server (accepted the stored key and declined|declines) the early Certificate", |it, _| it.sends(Client, "early_auth") && it.gets(Client, "(stored_auth_key)", &HONEST)),
    (r"(When )?the client (answered CertificateRequest with|sends) an empty Certificate", |it, _| it.sends(Client, "(empty)")),
    (r"(For a (mutual full|stored-key) handshake )?after (a )?HelloRetryRequest(, which drops the early Certificate)?", |it, _| it.sends(Server, "HelloRetryRequest")),
    (r"the server accepted the client's early Certificate and 0-RTT data|For a mutual stored-key handshake with 0-RTT data", |it, _| authenticates(it) && it.gets(Server, "0-RTT", &HONEST)),
    (r"For an anonymous stored-key handshake with 0-RTT data", |it, _| it.gets(Server, "0-RTT", &HONEST)),
    (r"on the strong group and suite", |it, _| !it.is_detailed || !(it.gets(Client, "weak", &HONEST) || it.gets_made(Client, "weak"))),
    (r"client authentication", |it, _| authenticates(it)),
];
