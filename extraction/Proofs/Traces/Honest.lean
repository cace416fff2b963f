import Proofs.Traces.Script

/-! # The security theorems are not vacuous: in each variant and branch, a run meets their premises -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule

set_option synthInstance.maxSize 1024

/-- The session has settled on this variant: with a stored key or not, and with client authentication or not. -/
abbrev Runs (session : Option (handshake.Session Term)) (pdk auth : Bool) : Prop :=
  ∃ settled ∈ session, settled.stored_key_accepted = pdk ∧ settled.client_authenticated = auth

abbrev Share (client : ClientRun) (server : ServerRun) (labels : List Label) : Prop :=
  ∀ label ∈ labels, ∃ key, Holds .Client client.outputs label key ∧ Holds .Server server.outputs label key

def ClientRun.exporter (client : ClientRun) : Option Term :=
  if let .Connected connection := client.state then some connection.exporter else none

def ServerRun.exporter (server : ServerRun) : Option Term :=
  if let .Connected connection := server.state then some connection.exporter else none

/-- Both have finished this variant as hello partners, with the same key at each of its stages. So they have the same
transcript: `res master` is derived over all of it. -/
abbrev Matched (client : ClientRun) (server : ServerRun) (pdk auth : Bool) : Prop :=
  client.Finished ∧ server.Finished ∧ Runs client.session pdk auth ∧ Runs server.session pdk auth ∧
  client.HearsOnly server ∧ server.HearsOnly client ∧ client.exporter = server.exporter ∧
  Share client server (handshakeKeys ++ applicationKeys ++ [.ExporterMain, .ResumptionMain]) ∧
  (pdk = false → Share client server authenticatedKeys) ∧
  (pdk ∧ auth → Share client server [.ClientEarlyHandshakeTraffic])

/-- The server is Bob, whom the client wants. The client is Alice, if it authenticates. -/
abbrev AliceAndBob (client : ClientRun) (server : ServerRun) (pdk auth : Bool) : Prop :=
  Matched client server pdk auth ∧ client.Names bob ∧ server.Is bob ∧ (auth → client.Is alice ∧ server.Names alice)

/-- Such a pair, with nothing revealed, and so with nobody `Corrupt`. -/
abbrev HonestRun (pdk auth : Bool) (also : ClientRun → ServerRun → Prop := fun _ _ => True) : Prop :=
  ∃ w, Reachable w ∧ w.revealed = [] ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, AliceAndBob client server pdk auth ∧ also client server

def connection (client : ClientOptions) (server : ServerOptions) : List Action :=
  [.client client, .server server, .talk (.client 0) (.server 0)]

def usualConnection (pdk auth : Bool) : List Action := connection (usualClient pdk auth) (usualServer auth)

/-! ## The four variants -/

theorem honest_run (pdk auth : Bool) : HonestRun pdk auth :=
  witness (usualConnection pdk auth) (by decide +kernel +revert)

/-- Alice's one certificate serves her as a client and as a server. -/
theorem both_roles_run : ∃ w, Reachable w ∧ w.revealed = [] ∧
    (∃ client ∈ w.clients, ∃ server ∈ w.servers, client.Is alice ∧ Matched client server false true) ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, server.Is alice ∧ Matched client server true false :=
  witness (usualConnection false true ++
    [.client { server := alice, stored := alice }, .server { names := [alice] }, .talk (.client 1) (.server 1)])
    (by decide +kernel)

/-! ## With long-term keys revealed -/

theorem revealed_keys_run (pdk : Bool) : ∃ w, Reachable w ∧ w.Corrupt alice ∧ w.Corrupt bob ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, AliceAndBob client server pdk true :=
  witness (.corrupt alice :: .corrupt bob :: usualConnection pdk true) (by decide +kernel +revert)

/-- The premises of key-compromise impersonation: one party's key is revealed before any session starts, and the
other's never is. -/
theorem own_key_revealed_run (pdk : Bool) (role : Role) : ∃ w later, Reachable w ∧ Later w later ∧
    w.clients.length = 0 ∧ w.servers.length = 0 ∧ w.Corrupt (byRole alice bob role) ∧
    ¬later.Corrupt (byRole bob alice role) ∧
    ∃ client ∈ later.clients, ∃ server ∈ later.servers, AliceAndBob client server pdk true :=
  witnessLater [.corrupt (byRole alice bob role)] (usualConnection pdk true)
    (by cases role <;> decide +kernel +revert)

/-! ## The branches -/

abbrev ClientRun.SentEarlyCertificate (client : ClientRun) : Prop := sentIn client.outputs .EarlyHandshake ≠ []

theorem fallback_run : HonestRun false true fun client _ =>
    client.config.stored_key ≠ .None ∧ client.SentEarlyCertificate :=
  witness (connection (usualClient true true) { usualServer true with acceptStoredKey := false }) (by decide +kernel)

/-- The server reads the Certificate, but does not list its KEM. -/
theorem declined_certificate_run : HonestRun true false fun client server =>
    client.SentEarlyCertificate ∧ ∀ raw ∈ sentIn client.outputs .EarlyHandshake, raw ∈ server.received :=
  witness (connection (usualClient true true) { clientAuth := .Optional, schemes := [standard.mlkem1024] })
    (by decide +kernel)

theorem empty_certificate_run : HonestRun false false fun client _ =>
    wire (.Certificate ⟨.bytes [], []⟩) ∈ sent client.outputs :=
  witness (connection {} { clientAuth := .Optional }) (by decide +kernel)

/-- The client's first key share is for a group that the server lacks. -/
def retriedConnection (pdk : Bool) : List Action :=
  connection { usualClient pdk false with groups := [profile.MLKEM768, profile.X25519MLKEM768] } { cookie := true }

theorem retry_run (pdk : Bool) : HonestRun pdk false fun client server =>
    (∃ session ∈ client.session, session.retried) ∧ ∃ session ∈ server.session, session.retried :=
  witness (retriedConnection pdk) (by decide +kernel +revert)

def earlyClient (auth : Bool) : ClientOptions := { usualClient true auth with earlyData := true }

abbrev ServerRun.AcceptsEarlyData (server : ServerRun) : Prop := ∃ session ∈ server.session, session.early_data_accepted

theorem early_data_run (auth : Bool) : HonestRun true auth fun client server =>
    server.AcceptsEarlyData ∧ Share client server earlyDataKeys :=
  witness (connection (earlyClient auth) (usualServer auth)) (by decide +kernel +revert)

end Kemtls.Security
