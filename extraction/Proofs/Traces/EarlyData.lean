import Proofs.Traces.Honest

/-!
# Attacks on the first flight of a stored-key handshake

The state machines never see data. They give the record layer a key, and it accepts any record under that key.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule

set_option synthInstance.maxSize 2048

/-- The server would now take a record under this key for 0-RTT data. -/
abbrev ServerRun.ReadsEarlyData (server : ServerRun) (key : Term) : Prop :=
  server.AcceptsEarlyData ∧
  ∃ current ∈ (readKeys server.outputs).getLast?, current.epoch = .EarlyData ∧ current.secret = key

theorem early_data_not_forward_secret (auth : Bool) : ∃ w later, Reachable w ∧ Later w later ∧
    w.revealed = [] ∧ later.revealed = [.longTerm bob] ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, AliceAndBob client server true auth ∧
      Exposed later .Client client.outputs earlyDataKeys ∧ Exposed later .Server server.outputs earlyDataKeys ∧
      ∃ key, Holds .Client client.outputs .ClientEarlyTraffic key ∧ Knows later (.data key) :=
  witnessLater (connection (earlyClient auth) (usualServer auth)) [.corrupt bob] (by decide +kernel +revert)

/-! ## Replay -/

def replay (client : ClientOptions) (server : ServerOptions) : List Action :=
  [.client client, .server server, .server server, .flight (.client 0) (.server 0), .flight (.client 0) (.server 1)]

/-- It needs servers that share no memory of ClientHellos. -/
theorem early_data_replay : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.clients.length = 1 ∧
    ∃ client ∈ w.clients, ∃ key, Holds .Client client.outputs .ClientEarlyTraffic key ∧
      Knows w (.sealed key (.data key)) ∧
      ∃ one ∈ w.servers, ∃ two ∈ w.servers, one.id ≠ two.id ∧ one.ReadsEarlyData key ∧ two.ReadsEarlyData key :=
  witness (replay (earlyClient false) {}) (by decide +kernel)

theorem early_certificate_replay : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.clients.length = 1 ∧ w.servers.length = 2 ∧
    ∃ client ∈ w.clients, client.SentEarlyCertificate ∧
      ∀ server ∈ w.servers, server.received = sent client.outputs ∧ server.Names alice :=
  witness (replay (usualClient true true) (usualServer true)) (by decide +kernel)

/-! ## Forgery -/

/-- The one client session is a bystander: it is no hello partner, and writes no data. -/
theorem early_data_forgery : ∃ w, Reachable w ∧ w.revealed = [] ∧ w.clients.length = 1 ∧
    ∃ server ∈ w.servers, server.Names alice ∧
      (∀ client ∈ w.clients, ¬server.HearsOnly client ∧ (writeKeys client.outputs).length = 0) ∧
      Exposed w .Server server.outputs (.ClientEarlyHandshakeTraffic :: earlyDataKeys) ∧
      ∃ key, Holds .Server server.outputs .ClientEarlyTraffic key ∧ server.ReadsEarlyData key ∧
        Knows w (.sealed key (.number 0)) :=
  witness [.client {}, .fakeClient (earlyClient true), .server (usualServer true), .flight (.fakeClient 0) (.server 0)]
    (by decide +kernel)

/-- The server's own key lets the attacker write Alice's 0-RTT data, and the handshake still finishes. -/
theorem early_data_impersonation : ∃ w later, Reachable w ∧ Later w later ∧
    later.revealed = [.longTerm bob] ∧ later.servers.length = 1 ∧
    ∃ server ∈ w.servers, ∃ key, Holds .Server server.outputs .ClientEarlyTraffic key ∧ server.ReadsEarlyData key ∧
      Knows w (.sealed key (.number 0)) ∧
      ∃ client ∈ later.clients, ∃ finished ∈ later.servers, AliceAndBob client finished true true ∧
        Holds .Client client.outputs .ClientEarlyTraffic key :=
  witnessLater [.corrupt bob, .client (earlyClient true), .server (usualServer true), .flight (.client 0) (.server 0)]
    [.talk (.client 0) (.server 0)] (by decide +kernel)

end Kemtls.Security
