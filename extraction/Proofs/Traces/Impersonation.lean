import Proofs.Traces.Honest

/-! # Attacks in which the attacker plays the peer -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule

set_option synthInstance.maxSize 1024

/-! ## As the server -/

theorem client_exposed_by_server_key (pdk auth : Bool) : ∃ w, Reachable w ∧
    w.revealed = [.longTerm bob] ∧ w.servers.length = 0 ∧
    ∃ client ∈ w.clients, client.Finished ∧ client.Names bob ∧ Runs client.session pdk auth ∧
      Exposed w .Client client.outputs applicationKeys :=
  witness [.corrupt bob, .client (usualClient pdk auth), .fakeServer (usualServer auth),
    .talk (.client 0) (.fakeServer 0)] (by decide +kernel +revert)

/-- The first flight of a full handshake needs no private key. -/
def fakeAnswer (client : ClientOptions) (server : ServerOptions) : List Action :=
  [.client client, .fakeServer server, .flight (.client 0) (.fakeServer 0), .flight (.fakeServer 0) (.client 0)]

abbrev ClientRun.SentCertificate (client : ClientRun) (name : Nat) : Prop :=
  wire (.Certificate ⟨.bytes [], (identityOf name).chain⟩) ∈ sent client.outputs

/-- The server session is a bystander, and no hello partner. -/
theorem client_handshake_keys_exposed (auth : Bool) : ∃ w, Reachable w ∧ w.revealed = [] ∧
    ∃ client ∈ w.clients, client.Names bob ∧ ¬client.UsesStoredKey ∧ (auth → client.SentCertificate alice) ∧
      Exposed w .Client client.outputs handshakeKeys ∧ ∃ server ∈ w.servers, ¬client.HearsOnly server :=
  witness (.server {} :: fakeAnswer (usualClient false auth) (usualServer auth)) (by decide +kernel +revert)

theorem forged_certificate_request : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.servers.length = 0 ∧
    ∃ client ∈ w.clients, client.Names bob ∧ client.SentCertificate alice :=
  witness (fakeAnswer (usualClient false true) (usualServer true)) (by decide +kernel)

/-! ## As the server, whose key it gets only after the client has accepted -/

/-- A client that has not finished accepts these keys while nothing is revealed, and no server takes part. Then the
key of its server alone exposes them. -/
abbrev ExposedByLateServerKey (labels : List Label) (also : World → ClientRun → Prop) : Prop :=
  ∃ w later, Reachable w ∧ Later w later ∧ w.revealed = [] ∧ later.revealed = [.longTerm bob] ∧
    later.servers.length = 0 ∧ ∃ client ∈ w.clients, client.Names bob ∧ ¬client.Finished ∧
      Exposed later .Client client.outputs labels ∧ also later client

/-- The attacker reads the data that the session writes under this key. -/
abbrev ReadsData (w : World) (role : Role) (outputs : List (output.Output Term)) (label : Label) : Prop :=
  ∃ key, Holds role outputs label key ∧ Knows w (.data key)

theorem authenticated_keys_exposed_by_late_server_key (auth : Bool) :
    ExposedByLateServerKey authenticatedKeys fun _ client => auth → client.SentCertificate alice :=
  witnessLater (fakeAnswer (usualClient false auth) (usualServer auth)) [.corrupt bob] (by decide +kernel +revert)

/-- The attacker sends no CertificateRequest, so it does not help the client to have a certificate. -/
theorem first_data_exposed_by_late_server_key (certified : Bool) :
    ExposedByLateServerKey [.ClientApplicationTraffic] fun later client =>
      (certified → client.config.identity = .Some (identityOf alice)) ∧ Runs client.session false false ∧
      ReadsData later .Client client.outputs .ClientApplicationTraffic :=
  witnessLater (fakeAnswer (usualClient false certified) {}) [.corrupt bob] (by decide +kernel +revert)

theorem forced_fallback : ExposedByLateServerKey [.ClientApplicationTraffic] fun later client =>
    client.config.stored_key ≠ .None ∧ Runs client.session false false ∧
    ReadsData later .Client client.outputs .ClientApplicationTraffic :=
  witnessLater (fakeAnswer (usualClient true false) { acceptStoredKey := false }) [.corrupt bob] (by decide +kernel)

/-- The attacker can forge ServerHello, but nothing after it. -/
theorem handshake_keys_exposed_by_late_server_key (auth : Bool) :
    ExposedByLateServerKey handshakeKeys fun _ client => client.UsesStoredKey ∧ (auth → client.SentCertificate alice) :=
  witnessLater [.client (usualClient true auth), .fakeServer (usualServer auth), .flight (.client 0) (.fakeServer 0),
    .relay (.fakeServer 0) (.client 0)] [.corrupt bob] (by decide +kernel +revert)

/-- To forge the server's KEMEncapsulation, the attacker needs the key that protects it. -/
theorem authenticated_first_data_exposed_by_stage_key : ∃ w later, Reachable w ∧ Later w later ∧
    later.revealed = .longTerm bob :: w.revealed ∧ ∃ client ∈ w.clients, client.Names bob ∧ client.Is alice ∧
      (∃ key, Holds .Client client.outputs .ServerAuthenticatedTraffic key ∧ w.revealed = [key]) ∧ ¬w.Corrupt bob ∧
      Exposed later .Client client.outputs [.ClientApplicationTraffic] :=
  witnessLater (fakeAnswer (usualClient false true) (usualServer true) ++
    [.revealKey (.client 0) .ServerAuthenticatedTraffic, .flight (.client 0) (.fakeServer 0),
      .flight (.fakeServer 0) (.client 0)]) [.corrupt bob] (by decide +kernel)

/-! ## As the client -/

theorem server_exposed_by_client_key (pdk : Bool) : ∃ w, Reachable w ∧
    w.revealed = [.longTerm alice] ∧ w.clients.length = 0 ∧
    ∃ server ∈ w.servers, server.Finished ∧ server.Names alice ∧ Runs server.session pdk true ∧
      Exposed w .Server server.outputs applicationKeys :=
  witness [.corrupt alice, .fakeClient (usualClient pdk true), .server (usualServer true),
    .talk (.fakeClient 0) (.server 0)] (by decide +kernel +revert)

theorem server_exposed_by_anonymous_client (pdk : Bool) : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.clients.length = 0 ∧
    ∃ server ∈ w.servers, server.Finished ∧ Runs server.session pdk false ∧
      Exposed w .Server server.outputs (handshakeKeys ++ applicationKeys) ∧
      (pdk = false → Exposed w .Server server.outputs authenticatedKeys) :=
  witness [.fakeClient (usualClient pdk false), .server {}, .talk (.fakeClient 0) (.server 0)]
    (by decide +kernel +revert)

/-- The attacker shows Alice's certificate, and goes on until the server has encapsulated to it. -/
def borrowedCertificate (pdk : Bool) : List Action :=
  [.fakeClient (usualClient pdk true), .server (usualServer true), .flight (.fakeClient 0) (.server 0)] ++
    if pdk then [] else [.flight (.server 0) (.fakeClient 0), .flight (.fakeClient 0) (.server 0)]

/-- The client session is a bystander, and no hello partner. -/
theorem server_handshake_keys_exposed (pdk : Bool) : ∃ w, Reachable w ∧ w.revealed = [] ∧
    ∃ server ∈ w.servers, server.Names alice ∧ Runs server.session pdk true ∧
      Exposed w .Server server.outputs handshakeKeys ∧
      (pdk = false → Exposed w .Server server.outputs authenticatedKeys) ∧
      ∃ client ∈ w.clients, ¬server.HearsOnly client :=
  witness (.client {} :: borrowedCertificate pdk) (by decide +kernel +revert)

theorem server_names_absent_client : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.clients.length = 0 ∧
    ∃ server ∈ w.servers, server.Names alice ∧ ¬server.Finished ∧
      ∃ key, Holds .Server server.outputs .ClientAuthenticatedTraffic key ∧ key ∉ w.revealed :=
  witness (borrowedCertificate false) (by decide +kernel)

theorem first_data_exposed_by_late_client_key : ∃ w later, Reachable w ∧ Later w later ∧
    w.revealed = [] ∧ later.revealed = [.longTerm alice] ∧ later.clients.length = 0 ∧
    ∃ server ∈ w.servers, server.Names alice ∧ ¬server.Finished ∧ Runs server.session true true ∧
      Exposed later .Server server.outputs [.ServerApplicationTraffic] ∧
      ReadsData later .Server server.outputs .ServerApplicationTraffic :=
  witnessLater (borrowedCertificate true) [.corrupt alice] (by decide +kernel)

/-! ## As the owner of somebody else's key -/

/-- Mallory has Bob's public key certified under her own name. That name is `Corrupt`, as any of the attacker's is, but
no session uses its key. Only a client that connects by address leaves out `server_name`. -/
theorem unknown_key_share_with_copied_key (auth : Bool) : ∃ w, Reachable w ∧ w.revealed = [.longTerm mallory] ∧
    w.clients.length = 1 ∧ ∃ client ∈ w.clients, ∃ server ∈ w.servers, Matched client server true auth ∧
      client.config.by_address ∧ client.Names mallory ∧ server.Is bob ∧ ¬server.Is mallory ∧
      (auth → client.Is alice ∧ server.Names alice) :=
  witness (.corrupt mallory ::
    connection { usualClient true auth with server := mallory, byAddress := true } (usualServer auth))
    (by decide +kernel +revert)

end Kemtls.Security
