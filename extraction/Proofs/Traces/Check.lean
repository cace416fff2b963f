import Proofs.Traces.Attacker

/-! # Testing a statement about one world, in the words of the security theorems -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake extension

deriving instance DecidableEq for Label, core_models.option.Option, base.list.Entry, StoredKey, Body, CertificateEntry,
  profile.Kem, PublicKey, Identity

variable {w : World} {client : ClientRun} {server : ServerRun} {role : Role} {outputs : List (Output Term)}
  {label : Label} {key : Term} {name : Nat}

/-! ## What can be decided -/

def held (role : Role) (outputs : List (Output Term)) (label : Label) : List Term :=
  outputs.filterMap fun
    | .Secret (.Derived used) key => if used = label then some key else none
    | .WriteKey key => if trafficLabel role key.epoch = label then some key.secret else none
    | .ReadKey key => if trafficLabel (peerOf role) key.epoch = label then some key.secret else none
    | _ => none

theorem mem_held : key ∈ held role outputs label ↔ Holds role outputs label key := by
  rw [held, List.mem_filterMap]
  constructor
  · rintro ⟨output, given, same⟩
    split at same <;> simp only [Option.ite_none_right_eq_some, Option.some.injEq, reduceCtorEq] at same <;>
      obtain ⟨rfl, rfl⟩ := same
    · exact .accepted given
    · exact .writes given
    · exact .reads given
  · rintro (given | given | given) <;> exact ⟨_, given, if_pos rfl⟩

instance : Decidable (Holds role outputs label key) := decidable_of_iff _ mem_held

instance : Decidable client.Finished :=
  decidable_of_iff (client.state matches .Connected _) (by unfold ClientRun.Finished; split <;> simp_all)

instance : Decidable server.Finished :=
  decidable_of_iff (server.state matches .Connected _) (by unfold ServerRun.Finished; split <;> simp_all)

instance {chain} : Decidable (∃ key, chain = chainOf name key) :=
  decidable_of_iff (chain = chainOf name (match chain with | [⟨.certificate _ key, _⟩] => key | _ => .number 0))
    ⟨fun same => ⟨_, same⟩, by rintro ⟨_, rfl⟩; rfl⟩

instance : Decidable (client.Is name) := by unfold ClientRun.Is; infer_instance
instance : Decidable (server.Is name) := by unfold ServerRun.Is; infer_instance
instance : Decidable (server.Names name) := by unfold ServerRun.Names; infer_instance
instance : Decidable client.UsesStoredKey := by unfold ClientRun.UsesStoredKey; infer_instance
instance : Decidable (LostEphemeral w client server) := by unfold LostEphemeral; infer_instance

instance : Decidable (client.Meant w server) :=
  decidable_of_iff (∀ name ∈ [client.config.server_name.value], client.Names name →
      server.Is name ∨ client.UsesStoredKey ∧ client.config.by_address ∧ w.Corrupt name)
    ⟨fun meant name names => meant name (by simp [names]) names, fun meant name _ => meant name⟩

def clientHellos (messages : List Term) : List (ClientHello Term) :=
  (messages.map restore).filterMap fun | Message.ClientHello hello => some hello | _ => none

def serverHellos (messages : List Term) : List (ServerHello Term) :=
  (messages.map restore).filterMap fun | Message.ServerHello hello => some hello | _ => none

instance : Decidable (server.HearsOnly client) :=
  decidable_of_iff (∀ hello ∈ clientHellos server.received,
      wire (.ClientHello hello) ∈ server.received → wire (.ClientHello hello) ∈ sent client.outputs) <| by
    refine ⟨fun hears hello read => hears hello ?_ read, fun hears hello _ => hears hello⟩
    exact List.mem_filterMap.2 ⟨_, List.mem_map_of_mem read, by simp⟩

instance : Decidable (client.HearsOnly server) :=
  decidable_of_iff (∀ hello ∈ serverHellos client.received, wire (.ServerHello hello) ∈ client.received →
      key_share.fn hello.extensions ≠ .None → wire (.ServerHello hello) ∈ sent server.outputs) <| by
    refine ⟨fun hears hello _ read has => hears hello ?_ read (by simp [has]), fun hears hello _ read present => ?_⟩
    · exact List.mem_filterMap.2 ⟨_, List.mem_map_of_mem read, by simp⟩
    · cases has : key_share.fn hello.extensions
      · exact hears _ _ read has
      · exact absurd has present

/-! ## What can be confirmed -/

/-- Weaker than `Decidable`, so that it covers what the attacker knows: a test that fails says nothing. -/
class Check (claim : Prop) where
  test : Bool
  sound : test → claim

export Check (test)

variable {T : Type} {P Q : Prop} {R : T → Prop} {items : List T}

abbrev Check.of (P : Prop) [Check P] (implies : P → Q) : Check Q :=
  ⟨test P, fun passed => implies (Check.sound passed)⟩

instance (priority := low) [Decidable P] : Check P := ⟨decide P, of_decide_eq_true⟩

instance [Check P] [Check Q] : Check (P ∧ Q) :=
  ⟨test P && test Q, fun passed => (Bool.and_eq_true_iff.1 passed).imp Check.sound Check.sound⟩

instance [Check P] [Check Q] : Check (P ∨ Q) :=
  ⟨test P || test Q, fun passed => (Bool.or_eq_true_iff.1 passed).imp Check.sound Check.sound⟩

instance [Decidable P] [Check Q] : Check (P → Q) := .of (¬P ∨ Q) Or.neg_resolve_left

instance [∀ item, Check (R item)] : Check (∃ item ∈ items, R item) :=
  ⟨items.any fun item => test (R item), fun passed => (List.any_eq_true.1 passed).imp fun _ => .imp_right Check.sound⟩

instance [∀ item, Check (R item)] : Check (∀ item ∈ items, R item) :=
  ⟨items.all fun item => test (R item), fun passed item member => Check.sound (List.all_eq_true.1 passed item member)⟩

instance {R : Term → Prop} [∀ key, Check (R key)] : Check (∃ key, Holds role outputs label key ∧ R key) :=
  .of (∃ key ∈ held role outputs label, R key) (.imp fun _ => .imp_left mem_held.1)

instance {R : Term → Prop} [∀ key, Check (R key)] : Check (∀ key, Holds role outputs label key → R key) :=
  .of (∀ key ∈ held role outputs label, R key) fun all key holds => all key (mem_held.2 holds)

instance : Check (Knows w key) := ⟨derives w key, derives_sound⟩

instance : Check (Learns w key) := .of (Knows w key ∧ key ∉ w.revealed) (.imp_left .inl)

/-- The session holds a key with each of these labels. The attacker knows it, though that stage key was not revealed. -/
abbrev Exposed (w : World) (role : Role) (outputs : List (Output Term)) (labels : List Label) : Prop :=
  ∀ label ∈ labels, ∃ key, Holds role outputs label key ∧ Knows w key ∧ key ∉ w.revealed

theorem Exposed.learns {labels} (exposed : Exposed w role outputs labels) (listed : label ∈ labels) :
    ∃ key, Holds role outputs label key ∧ Learns w key := (exposed _ listed).imp fun _ => .imp_right (.imp_left .inl)

def earlyDataKeys : List Label := [.ClientEarlyTraffic, .EarlyExporter]
def handshakeKeys : List Label := [.ClientHandshakeTraffic, .ServerHandshakeTraffic]
def authenticatedKeys : List Label := [.ClientAuthenticatedTraffic, .ServerAuthenticatedTraffic]
def applicationKeys : List Label := [.ClientApplicationTraffic, .ServerApplicationTraffic]

/-! ## Refuting agreement -/

def alice : Nat := 1
def bob : Nat := 2
/-- A name of the attacker's own, once it is corrupt. -/
def mallory : Nat := 3

variable {sender : Role}

/-- No Finished went from one to the other, or they differ in the first message, a choice, a name or a key. -/
abbrev Disagree (sender : Role) (client : ClientRun) (server : ServerRun) : Prop :=
  (∀ raw ∈ sent (byRole client.outputs server.outputs sender), (restore raw : Message Term) matches .Finished _ →
    raw ∉ byRole server.received client.received sender) ∨
  (sent client.outputs).head? ≠ server.received.head? ∨
  (client.session.map choices != server.session.map choices) ∨
  (∃ name ∈ [alice, bob, mallory], ¬(client.Is name ↔ server.Names name)) ∨
  ∃ key, Holds (peerOf sender) (byRole server.outputs client.outputs sender) (applicationLabel sender) key ∧
    ¬Holds sender (byRole client.outputs server.outputs sender) (applicationLabel sender) key

theorem Disagree.refutes (differ : Disagree sender client server) (handshake) :
    ¬Agreement sender client server handshake := fun agreed => by
  obtain unsent | first | chosen | ⟨name, -, named⟩ | ⟨key, holds, missing⟩ := differ
  · have ⟨_, given, read⟩ := agreed.finished
    exact unsent _ given (by simp) read
  · have ⟨_, _, _, ours, theirs, _⟩ := agreed.covers
    exact first (ours.trans theirs.symm)
  · have ⟨_, ours, _, theirs, same⟩ := agreed.choices
    rw [Option.mem_def.1 ours, Option.mem_def.1 theirs] at chosen
    simp [same] at chosen
  · exact named (agreed.clientName name)
  · exact missing (.accepted (agreed.key key holds))

instance : Check (∀ handshake, ¬Agreement sender client server handshake) :=
  .of (Disagree sender client server) Disagree.refutes

end Kemtls.Security
