import Proofs.Traces.Script

/-!
# What it takes to refute each security theorem

`theorem_name.Violated` describes a counterexample to that theorem of `../Security.lean`, in a form that a script can
establish. The files in `attacks/` prove these of a specification with a planted bug, where the theorems themselves
cannot be imported. `../Symbolic.lean` shows that each theorem excludes its own.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec key_schedule extension

/-- The attacker learns a key that the session holds under one of these labels. -/
abbrev Leaks (w : World) (role : Role) (outputs : List (output.Output Term)) (labels : List Label) : Prop :=
  ∃ label ∈ labels, ∃ key, Holds role outputs label key ∧ Learns w key

/-- No key share that the client has read was made from a revealed seed or revealed coins. -/
def ClientRun.keepsEphemeral (client : ClientRun) (w : World) : Bool :=
  (serverHellos client.received).all fun hello =>
    match key_share.fn hello.extensions with
    | .Some ⟨_, .ciphertext seed _ coins⟩ => seed ∉ w.revealed ∧ coins ∉ w.revealed
    | _ => true

abbrev client_early_secrecy.Violated : Prop := ∃ w, Reachable w ∧ ¬w.Corrupt bob ∧
  ∃ client ∈ w.clients, client.Names bob ∧ Leaks w .Client client.outputs earlyDataKeys

abbrev server_early_secrecy.Violated : Prop := ∃ w, Reachable w ∧ w.revealed = [] ∧
  ∃ server ∈ w.servers, ∃ client ∈ w.clients, server.HearsOnly client ∧ Leaks w .Server server.outputs earlyDataKeys

abbrev client_keys_wfs1.Violated : Prop := ∃ w, Reachable w ∧ ∃ client ∈ w.clients, ∃ server ∈ w.servers,
  client.HearsOnly server ∧ ¬LostEphemeral w client server ∧ Leaks w .Client client.outputs handshakeKeys

abbrev server_keys_wfs1.Violated : Prop := ∃ w, Reachable w ∧ ∃ client ∈ w.clients, ∃ server ∈ w.servers,
  server.HearsOnly client ∧ ¬LostEphemeral w client server ∧ Leaks w .Server server.outputs handshakeKeys

abbrev client_keys_wfs2.Violated : Prop := ∃ w, Reachable w ∧ ¬w.Corrupt bob ∧
  ∃ client ∈ w.clients, client.Names bob ∧ Leaks w .Client client.outputs applicationKeys

abbrev server_keys_wfs2.Violated : Prop := ∃ w, Reachable w ∧ ¬w.Corrupt alice ∧
  ∃ server ∈ w.servers, server.Names alice ∧ Leaks w .Server server.outputs applicationKeys

abbrev application_secrecy.Violated : Prop := client_keys_wfs2.Violated ∨ server_keys_wfs2.Violated

abbrev client_keys_fs.Violated : Prop := ∃ w later, Reachable w ∧ Later w later ∧ ¬w.Corrupt bob ∧
  (∀ client ∈ w.clients, client.keepsEphemeral later) ∧
  ∃ client ∈ w.clients, client.Finished ∧ client.Names bob ∧ Leaks later .Client client.outputs applicationKeys

abbrev server_keys_fs.Violated : Prop := ∃ w later, Reachable w ∧ Later w later ∧ ¬w.Corrupt alice ∧
  (∀ client ∈ w.clients, client.keepsEphemeral later) ∧
  ∃ server ∈ w.servers, server.Finished ∧ server.Names alice ∧ Leaks later .Server server.outputs applicationKeys

abbrev forward_secrecy.Violated : Prop := client_keys_fs.Violated ∨ server_keys_fs.Violated

abbrev server_authentication.Violated : Prop := ∃ w, Reachable w ∧ ¬w.Corrupt bob ∧
  ∃ client ∈ w.clients, client.Finished ∧ client.Names bob ∧
    ∀ server ∈ w.servers, ∀ handshake, ¬Agreement .Server client server handshake

abbrev client_authentication.Violated : Prop := ∃ w, Reachable w ∧ ¬w.Corrupt alice ∧
  ∃ server ∈ w.servers, server.Finished ∧ server.Names alice ∧
    ∀ client ∈ w.clients, ¬client.Meant w server ∨ ∀ handshake, ¬Agreement .Client client server handshake

end Kemtls.Security
