import Proofs.Security.Finished
import Proofs.Security.Refusals

/-!
# Secrecy and authentication of the extracted state machines

The theorems hold in every `Reachable` world of `Security/World.lean`: any number of sessions, of all variants and
branches, on shared keys. `Security/Words.lean` defines the rest. None of them exempts a session whose own long-term key
is revealed, so each includes resistance to key-compromise impersonation.

A theorem about a `later` world is about forward secrecy: what happens after `w` is not restricted.
-/

namespace Kemtls.Security

open kemtls_spec key_schedule

variable {w : World} {client : ClientRun} {server : ServerRun} {name : Nat} {label : Label} {key : Term}

/-! ## Early keys, and 0-RTT data -/

theorem client_early_secrecy (trace : Reachable w) (running : client ∈ w.clients) (names : client.Names name)
    (holds : Holds .Client client.outputs label key) (early : stageOf label = .early) (learns : Learns w key) :
    w.Corrupt name := by
  have own := trace.sound.clients _ running
  obtain ⟨_, account⟩ := own.account
  obtain ⟨_, origin, known⟩ := account.early holds early (trace.sound.broken learns)
  exact (own.stored_guarded names origin.1).corrupt known

/-- The key that must be revealed is the server's own: the one that its partner had stored. -/
theorem server_early_secrecy (trace : Reachable w) (running : server ∈ w.servers) (partner : client ∈ w.clients)
    (hears : server.HearsOnly client) (holds : Holds .Server server.outputs label key) (early : stageOf label = .early)
    (learns : Learns w key) :
    ∃ own stored, identityOf own ∈ server.config.identities ∧ client.config.stored_key = .Some stored ∧
      stored.key = .publicKey (.longTerm own) ∧ w.Corrupt own := by
  have own := trace.sound.servers _ running
  have peer := trace.sound.clients _ partner
  obtain ⟨_, account⟩ := own.account
  obtain ⟨_, ⟨_, _, received, opens⟩, known⟩ := account.early holds early (trace.sound.broken learns)
  obtain ⟨_, _, _, offers⟩ := peer.own_offer (hears _ (received_iff.1 received))
  obtain ⟨name, stored, rfl, present, isKey, locked, -⟩ := opens_with own peer.profile offers opens
  exact ⟨name, stored, opens.elim fun _ => (·.1.1), present, isKey, locked _ known⟩

/-! ## wfs1: against an attacker who relayed the hello, whichever long-term keys it has -/

theorem client_keys_wfs1 (trace : Reachable w) (running : client ∈ w.clients) (partner : server ∈ w.servers)
    (hears : client.HearsOnly server) (holds : Holds .Client client.outputs label key) (late : stageOf label ≠ .early)
    (learns : Learns w key) : LostEphemeral w client server := by
  obtain ⟨_, account⟩ := (trace.sound.clients _ running).account
  obtain ⟨_, -, _, facts, known⟩ := account.later holds late (trace.sound.broken learns)
  exact Client.Greeted.passive facts.1 (trace.sound.servers _ partner) hears known.inputs.2.1

theorem server_keys_wfs1 (trace : Reachable w) (running : server ∈ w.servers) (partner : client ∈ w.clients)
    (hears : server.HearsOnly client) (holds : Holds .Server server.outputs label key) (late : stageOf label ≠ .early)
    (learns : Learns w key) : LostEphemeral w client server := by
  obtain ⟨_, account⟩ := (trace.sound.servers _ running).account
  obtain ⟨_, -, _, ⟨_, greeted, -⟩, known⟩ := account.later holds late (trace.sound.broken learns)
  exact Server.Greeted.passive greeted (trace.sound.clients _ partner) hears known.inputs.2.1

/-! ## wfs2: from the moment of acceptance, unless the peer's key is ever revealed -/

/-- Every key of a client, but for the two handshake keys of a full handshake. -/
theorem client_keys_wfs2 (trace : Reachable w) (running : client ∈ w.clients) (names : client.Names name)
    (holds : Holds .Client client.outputs label key) (mixed : stageOf label = .handshake → client.UsesStoredKey)
    (learns : Learns w key) : w.Corrupt name := by
  by_cases early : stageOf label = .early
  · exact client_early_secrecy trace running names holds early learns
  have own := trace.sound.clients _ running
  obtain ⟨_, account⟩ := own.account
  obtain ⟨_, current, _, facts, known⟩ := account.later holds early (trace.sound.broken learns)
  refine (own.guarded names facts fun first => ?_).corrupt known
  obtain ⟨_, same, pdk⟩ := mixed first
  exact Option.mem_unique same current ▸ pdk

theorem server_keys_wfs2 (trace : Reachable w) (running : server ∈ w.servers) (names : server.Names name)
    (holds : Holds .Server server.outputs label key) (last : stageOf label = .main) (learns : Learns w key) :
    w.Corrupt name := by
  have own := trace.sound.servers _ running
  obtain ⟨_, account⟩ := own.account
  obtain ⟨_, current, _, ⟨_, -, settled⟩, known⟩ :=
    account.later holds (by simp only [last]; decide) (trace.sound.broken learns)
  exact (own.guarded names current (settled last)).corrupt (last ▸ known)

/-- The keys from the Main secret, and the data under them, of either role. -/
theorem application_secrecy (trace : Reachable w) (last : stageOf label = .main) (learns : Learns w key)
    (held : (∃ client ∈ w.clients, client.Names name ∧ Holds .Client client.outputs label key) ∨
      ∃ server ∈ w.servers, server.Names name ∧ Holds .Server server.outputs label key) : w.Corrupt name := by
  obtain ⟨_, running, names, holds⟩ | ⟨_, running, names, holds⟩ := held
  · exact client_keys_wfs2 trace running names holds (fun first => absurd (last ▸ first) (by decide)) learns
  · exact server_keys_wfs2 trace running names holds last learns

/-! ## fs: once the session has finished, unless the peer's key was revealed before -/

/-- A key needs the ephemeral secret, and the server's key as well once SSs is mixed in. One from the Main secret needs
each long-term key in use. -/
def StaysSecret (w : World) (role : Role) (client : ClientRun) (server : ServerRun) (handshake : Handshake) : Prop :=
  ∀ later label key, Later w later → Holds role (byRole client.outputs server.outputs role) label key →
    Learns later key →
    (stageOf label ≠ .early → handshake.LostEphemeral later ∧
      ((stageOf label = .handshake → client.UsesStoredKey) → ∀ name, server.Is name → later.Corrupt name)) ∧
    (stageOf label = .main → LostEverything later client server handshake)

theorem Confirmed.staysSecret {role handshake} (trace : Reachable w)
    (confirmed : Confirmed role (byRole client.outputs server.outputs role) client server handshake) :
    StaysSecret w role client server handshake := fun _ _ _ steps holds learns =>
  have broken := (trace.sound.onward steps).broken learns
  ⟨fun late => confirmed.ephemeral holds late broken, fun last => confirmed.everything holds last broken⟩

theorem client_keys_fs (trace : Reachable w) (running : client ∈ w.clients) (finished : client.Finished)
    (names : client.Names name) (honest : ¬w.Corrupt name) :
    ∃ server ∈ w.servers, ∃ handshake, server.Is name ∧ Agreement .Server client server handshake ∧
      StaysSecret w .Client client server handshake :=
  have ⟨server, serving, handshake, is, confirmed⟩ := client_confirmed trace.sound running finished names honest
  ⟨server, serving, handshake, is, confirmed.agreement, confirmed.staysSecret trace⟩

theorem server_keys_fs (trace : Reachable w) (running : server ∈ w.servers) (finished : server.Finished)
    (names : server.Names name) (honest : ¬w.Corrupt name) :
    ∃ client ∈ w.clients, ∃ handshake, client.Is name ∧ Agreement .Client client server handshake ∧
      StaysSecret w .Server client server handshake :=
  have ⟨client, asking, handshake, is, _, confirmed⟩ := server_confirmed trace.sound running finished names honest
  ⟨client, asking, handshake, is, confirmed.agreement, confirmed.staysSecret trace⟩

theorem forward_secrecy (trace : Reachable w) (honest : ¬w.Corrupt name) :
    (∀ client ∈ w.clients, client.Finished → client.Names name → ∃ server ∈ w.servers, ∃ handshake,
      Agreement .Server client server handshake ∧ StaysSecret w .Client client server handshake) ∧
    (∀ server ∈ w.servers, server.Finished → server.Names name → ∃ client ∈ w.clients, ∃ handshake,
      Agreement .Client client server handshake ∧ StaysSecret w .Server client server handshake) :=
  ⟨fun _ running finished names =>
    (client_keys_fs trace running finished names honest).imp fun _ => .imp_right (.imp fun _ => (·.2)),
  fun _ running finished names =>
    (server_keys_fs trace running finished names honest).imp fun _ => .imp_right (.imp fun _ => (·.2))⟩

/-! ## Injective agreement, which includes the offer and every choice made from it -/

theorem server_authentication (trace : Reachable w) (running : client ∈ w.clients) (finished : client.Finished)
    (names : client.Names name) (honest : ¬w.Corrupt name) :
    ∃ server ∈ w.servers, ∃ handshake, server.Is name ∧ Agreement .Server client server handshake ∧
      ∀ other any, Agreement .Server other server any → other.id = client.id := by
  obtain ⟨server, serving, handshake, is, confirmed⟩ := client_confirmed trace.sound running finished names honest
  obtain ⟨_, account⟩ := (trace.sound.servers _ serving).account
  exact ⟨server, serving, handshake, is, confirmed.agreement,
    fun _ _ also => (same_hellos account Server.no_finished also confirmed.agreement rfl rfl).1⟩

theorem client_authentication (trace : Reachable w) (running : server ∈ w.servers) (finished : server.Finished)
    (names : server.Names name) (honest : ¬w.Corrupt name) :
    ∃ client ∈ w.clients, ∃ handshake, client.Is name ∧ client.Meant w server ∧
    Agreement .Client client server handshake ∧
      ∀ other any, Agreement .Client client other any → other.id = server.id := by
  obtain ⟨client, asking, handshake, is, meant, confirmed⟩ := server_confirmed trace.sound running finished names honest
  obtain ⟨_, account⟩ := (trace.sound.clients _ asking).account
  exact ⟨client, asking, handshake, is, meant, confirmed.agreement,
    fun _ _ also => (same_hellos account Client.no_finished also confirmed.agreement rfl rfl).2⟩

end Kemtls.Security
