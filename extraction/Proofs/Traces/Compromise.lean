import Proofs.Traces.Eavesdropping

/-! # Each minimal set of revealed keys exposes the keys that `proofs-notes/compromise.toml` lists for it -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule

set_option synthInstance.maxSize 2048

def mainKeys : List Label := applicationKeys ++ [.ExporterMain, .ResumptionMain]

/-- The first keys that mix SSs in. -/
def serverBoundKeys (pdk : Bool) : List Label := if pdk then handshakeKeys else authenticatedKeys

def everyKey (pdk : Bool) : List Label := handshakeKeys ++ mainKeys ++ if pdk then earlyDataKeys else authenticatedKeys

theorem server_impersonation (pdk auth : Bool) : ∃ w, Reachable w ∧
    w.revealed = [.longTerm bob] ∧ w.servers.length = 0 ∧
    ∃ client ∈ w.clients, client.Finished ∧ client.Names bob ∧ Runs client.session pdk auth ∧
      Exposed w .Client client.outputs (everyKey pdk) :=
  witness [.corrupt bob, .client { usualClient pdk auth with earlyData := pdk }, .fakeServer (usualServer auth),
    .talk (.client 0) (.fakeServer 0)] (by decide +kernel +revert)

theorem client_impersonation (pdk auth : Bool) : ∃ w, Reachable w ∧
    w.revealed = (if auth then [.longTerm alice] else []) ∧ w.clients.length = 0 ∧
    ∃ server ∈ w.servers, server.Finished ∧ (auth → server.Names alice) ∧ Runs server.session pdk auth ∧
      Exposed w .Server server.outputs (everyKey pdk) :=
  witness ((if auth then [.corrupt alice] else []) ++ [.fakeClient { usualClient pdk auth with earlyData := pdk },
    .server (usualServer auth), .talk (.fakeClient 0) (.server 0)]) (by decide +kernel +revert)

theorem handshake_keys_exposed_afterwards (auth : Bool) :
    ExposedAfterwards false auth [.coin .Client 0 .share] handshakeKeys :=
  witnessLater (usualConnection false auth) [.leak .Client 0] (by decide +kernel +revert)

theorem server_bound_keys_exposed_afterwards (pdk auth : Bool) :
    ExposedAfterwards pdk auth [.longTerm bob, .coin .Client 0 .share] (serverBoundKeys pdk) :=
  witnessLater (usualConnection pdk auth) [.leak .Client 0, .corrupt bob] (by decide +kernel +revert)

theorem main_keys_exposed_afterwards (pdk auth : Bool) : ExposedAfterwards pdk auth
    ((if auth then [.longTerm alice] else []) ++ [.longTerm bob, .coin .Client 0 .share]) mainKeys :=
  witnessLater (usualConnection pdk auth) ([.leak .Client 0, .corrupt bob] ++ if auth then [.corrupt alice] else [])
    (by decide +kernel +revert)

end Kemtls.Security
