import Proofs.Traces.Honest

/-! # Attacks on two honest parties, by an attacker who only relays, stops relaying, or reveals -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule

set_option synthInstance.maxSize 1024

/-- Alice and Bob finish with nothing revealed. Just these secrets, revealed afterwards, expose these keys of both. -/
abbrev ExposedAfterwards (pdk auth : Bool) (secrets : List Term) (labels : List Label) : Prop :=
  ∃ w later, Reachable w ∧ Later w later ∧ w.revealed = [] ∧ later.revealed = secrets ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, client.id = 0 ∧ server.id = 0 ∧ AliceAndBob client server pdk auth ∧
      Exposed later .Client client.outputs labels ∧ Exposed later .Server server.outputs labels

/-! ## Secrets that are revealed after both have finished -/

/-- The ephemeral secret may be the client's seed or the server's coins. -/
theorem exposed_by_late_keys (pdk auth : Bool) (careless : Role) : ExposedAfterwards pdk auth
    ((if auth then [.longTerm alice] else []) ++ [.longTerm bob, .coin careless 0 .share]) applicationKeys :=
  witnessLater (usualConnection pdk auth) ([.leak careless 0, .corrupt bob] ++ if auth then [.corrupt alice] else [])
    (by cases careless <;> decide +kernel +revert)

theorem handshake_keys_exposed_by_ephemeral (careless : Role) :
    ExposedAfterwards false true [.coin careless 0 .share] handshakeKeys :=
  witnessLater (usualConnection false true) [.leak careless 0] (by cases careless <;> decide +kernel)

theorem handshake_keys_exposed_by_second_seed :
    ExposedAfterwards false false [.coin .Client 0 .retryShare] handshakeKeys :=
  witnessLater (retriedConnection false) [.leak .Client 0 (retried := true)] (by decide +kernel)

theorem early_keys_not_forward_secret : ExposedAfterwards true true [.longTerm bob] [.ClientEarlyHandshakeTraffic] :=
  witnessLater (usualConnection true true) [.corrupt bob] (by decide +kernel)

/-- Why `Learns` leaves out a key that was itself revealed. -/
theorem revealed_key_is_known : ∃ w, Reachable w ∧ ¬w.Corrupt alice ∧ ¬w.Corrupt bob ∧
    ∃ client ∈ w.clients, ∃ server ∈ w.servers, AliceAndBob client server false true ∧
      ∃ key, Holds .Client client.outputs .ClientApplicationTraffic key ∧ w.revealed = [key] ∧
        Knows w key ∧ Knows w (.data key) :=
  witness (usualConnection false true ++ [.revealKey (.client 0) .ClientApplicationTraffic]) (by decide +kernel)

/-! ## The last flight may never arrive -/

/-- The first flights of a connection. The client's comes first. -/
def firstFlights (pdk auth : Bool) (count : Nat) : List Action :=
  .client (usualClient pdk auth) :: .server (usualServer auth) :: (List.range count).map fun index =>
    if index % 2 = 0 then .flight (.client 0) (.server 0) else .flight (.server 0) (.client 0)

theorem client_key_unconfirmed (pdk auth : Bool) : ∃ w, Reachable w ∧ w.revealed = [] ∧
    ∃ client ∈ w.clients, Runs client.session pdk auth ∧ (pdk → client.Finished) ∧
      ∃ key, Holds .Client client.outputs .ClientApplicationTraffic key ∧ Knows w (.sealed key (.data key)) ∧
        ∀ server ∈ w.servers, ¬Holds .Server server.outputs .ClientApplicationTraffic key :=
  witness (firstFlights pdk auth (if auth && !pdk then 4 else 2)) (by decide +kernel +revert)

theorem server_key_unconfirmed : ∃ w, Reachable w ∧ w.revealed = [] ∧
    ∃ server ∈ w.servers, server.Finished ∧ Runs server.session false true ∧
      ∃ key, Holds .Server server.outputs .ServerApplicationTraffic key ∧
        ∀ client ∈ w.clients, ¬Holds .Client client.outputs .ServerApplicationTraffic key ∧
          ∀ handshake, ¬Agreement .Server client server handshake :=
  witness (firstFlights false true 5) (by decide +kernel)

end Kemtls.Security
