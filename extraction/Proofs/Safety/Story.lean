import Proofs.Vocabulary

/-!
# What a party's history says

A state forgets its messages and its KEM secrets. The invariants of both roles bring them back as a
`Story`, and say through a `Plan` what every output so far must be.
-/

noncomputable section

namespace Kemtls

open kemtls_spec key_schedule handshake output message
open kemtls_spec.profile (Profile)

variable {B : Type} (c : Primitives B) (profile : Profile)

abbrev Extensions (B : Type) := List (base.list.Entry (extension.Body B))

/-- What a transcript negotiates: its latest hellos, its EncryptedExtensions and its chains in order. -/
structure Reading (B : Type) where
  hello : Option (ClientHello B) := none
  answer : Option (ServerHello B) := none
  extensions : Extensions B := []
  chains : List (List (CertificateEntry B)) := []

def Reading.add (reading : Reading B) : Message B → Reading B
  | .ClientHello hello => { reading with hello }
  | .ServerHello answer => { reading with answer }
  | .EncryptedExtensions extensions => { reading with extensions }
  | .Certificate certificate => { reading with chains := reading.chains ++ [certificate.chain] }
  | _ => reading

/-- The running hash has absorbed whole messages, from the ClientHello `first` or its stand-in on. -/
inductive Covers (first : B) : B → Reading B → Prop
  | opening {hash hello} : Means c profile first (.ClientHello hello) →
    Covers first (c.absorb (c.start_hash hash) first) { hello := some hello }
  | retried {hash standIn} :
    c.encode profile (.MessageHash (c.digest (c.absorb (c.start_hash hash) first))) = .Some standIn →
    Covers first (c.absorb (c.start_hash hash) standIn) {}
  | add {running reading raw message} : Covers first running reading → Means c profile raw message →
    Covers first (c.absorb running raw) (reading.add message)

/-- The messages that decided a handshake, and the inputs of its key schedule. -/
structure Story (B : Type) where
  hello : ClientHello B
  answer : ServerHello B
  extensions : Extensions B
  chains : List (List (CertificateEntry B))
  /-- SSs in PDK, and `0` otherwise. -/
  early : B
  SSe : B
  /-- SSs in the full handshake. -/
  middle : B
  /-- SSc or `0`. -/
  last : B

namespace Story

variable (story : Story B) (suite : u16) (pdk : Bool)

abbrev reading : Reading B := ⟨story.hello, story.answer, story.extensions, story.chains⟩

@[simp] def handshake : B := next_secret.fn c suite (early_secret.fn c suite story.early) story.SSe

@[simp] def authenticated : B :=
  if pdk then story.handshake c suite else next_secret.fn c suite (story.handshake c suite) story.middle

@[simp] def main : B := next_secret.fn c suite (story.authenticated c suite pdk) story.last

end Story

/-- What differs between the roles' outputs. -/
structure Voice (B : Type) where
  role : Role
  /-- The messages that it may send, but for Finished. -/
  Says : Message B → Prop
  /-- The SSs of its early key with this label. -/
  Early : Label → B → Prop

/-- A whole handshake. An invariant holds for every value of the parts that are still to come. -/
structure Plan (B : Type) where
  suite : u16
  handshake : B
  authenticated : B
  main : B
  client : Finish B
  server : Finish B
  /-- Whether the party has sent its Finished. -/
  vouched : Bool

def Story.plan (story : Story B) (suite : u16) (pdk : Bool) (client server : Finish B) (vouched : Bool) : Plan B :=
  ⟨suite, story.handshake c suite, story.authenticated c suite pdk, story.main c suite pdk, client, server, vouched⟩

@[simp] def Plan.finish (plan : Plan B) : Role → Finish B
  | .Client => plan.client
  | .Server => plan.server

variable (voice : Voice B) (plan : Plan B)

def EarlyKey (label : Label) (key : B) : Prop :=
  ∃ suite SSs hash, voice.Early label SSs ∧ key = derive_secret.fn c suite (early_secret.fn c suite SSs) label hash

def DerivedFrom (suite : u16) (stage : B) (label : Label) (key : B) : Prop :=
  ∃ hash, key = derive_secret.fn c suite stage label hash

@[simp] theorem derivedFrom_derive {suite stage label hash} :
    DerivedFrom c suite stage label (derive_secret.fn c suite stage label hash) := ⟨_, rfl⟩

@[simp] def Planned (label : Label) (key : B) : Prop :=
  match label with
  | .ClientEarlyHandshakeTraffic | .ClientEarlyTraffic | .EarlyExporter => EarlyKey c voice label key
  | .ClientHandshakeTraffic | .ServerHandshakeTraffic => DerivedFrom c plan.suite plan.handshake label key
  | .ClientAuthenticatedTraffic | .ServerAuthenticatedTraffic => DerivedFrom c plan.suite plan.authenticated label key
  | .ClientApplicationTraffic => key = plan.client.secret c plan.suite plan.main label ∧
    (voice.role = .Client → plan.vouched)
  | .ServerApplicationTraffic | .ExporterMain => key = plan.server.secret c plan.suite plan.main label
  | .ResumptionMain => DerivedFrom c plan.suite plan.main label key
  | _ => False

/-- The label of the key that a role writes with in an epoch. `Key` stands for none. -/
@[simp] def trafficLabel : Role → Epoch → Label
  | .Client, .EarlyHandshake => .ClientEarlyHandshakeTraffic
  | .Client, .EarlyData => .ClientEarlyTraffic
  | .Client, .Handshake => .ClientHandshakeTraffic
  | .Server, .Handshake => .ServerHandshakeTraffic
  | .Client, .AuthenticatedHandshake => .ClientAuthenticatedTraffic
  | .Server, .AuthenticatedHandshake => .ServerAuthenticatedTraffic
  | role, .Application => applicationLabel role
  | _, _ => .Key

def Spoken (raw : B) : Prop := ∃ message, c.encode profile message = .Some raw ∧ voice.Says message

@[simp] def Fits : Output B → Prop
  | .Secret (.Derived label) key => Planned c voice plan label key
  | .WriteKey key => Planned c voice plan (trafficLabel voice.role key.epoch) key.secret
  | .ReadKey key => Planned c voice plan (trafficLabel (peerOf voice.role) key.epoch) key.secret
  | .Send _ raw => Spoken c profile voice raw ∨ (plan.vouched ∧ raw = (plan.finish voice.role).raw)
  | _ => True

def Follows (outputs : List (Output B)) : Prop := ∀ output ∈ outputs, Fits c profile voice plan output

/-- The party has sent this Finished at the end of the story, and accepted the keys that it fixes. -/
structure Vouched (role : Role) (first : B) (reading : Reading B) (suite : u16) (main : B)
    (outputs : List (Output B)) (finish : Finish B) : Prop where
  covers : Covers c profile first finish.before reading
  made : OwnFinished c profile role suite main finish
  key : Accepted outputs (applicationLabel role) (finish.secret c suite main (applicationLabel role))
  exporter : role = .Server → Accepted outputs .ExporterMain (finish.secret c suite main .ExporterMain)

/-- The party has checked this Finished of `sender` at the end of the story. -/
structure Verified (sender : Role) (first : B) (reading : Reading B) (suite : u16) (main : B) (inbox : List B)
    (finish : Finish B) : Prop where
  covers : Covers c profile first finish.before reading
  read : finish.raw ∈ inbox
  valid : ValidFinished c profile sender suite main finish

/-- What every state between ServerHello and Connected has. -/
structure Flowing (first : B) (story : Story B) (suite : u16) (transcript : B) (key : TrafficKey B) : Prop where
  covers : Covers c profile first transcript story.reading
  epoch : key.epoch = .Handshake
  derived : DerivedFrom c suite (story.handshake c suite) .ClientHandshakeTraffic key.secret

variable {c profile voice plan} {outputs more : List (Output B)} {first running raw : B} {reading : Reading B}
  {message : Message B}

theorem Covers.sent (covers : Covers c profile first running reading) (encoded : c.encode profile message = .Some raw) :
    Covers c profile first (c.absorb running raw) (reading.add message) := covers.add (.inl encoded)

theorem Covers.read (covers : Covers c profile first running reading) (decoded : c.decode profile raw = .Some message) :
    Covers c profile first (c.absorb running raw) (reading.add message) := covers.add (.inr decoded)

theorem Spoken.of (says : voice.Says message) (encoded : c.encode profile message = .Some raw) :
    Spoken c profile voice raw := ⟨_, encoded, says⟩

theorem EarlyKey.of {label suite SSs hash} (origin : voice.Early label SSs) :
    EarlyKey c voice label (derive_secret.fn c suite (early_secret.fn c suite SSs) label hash) := ⟨_, _, _, origin, rfl⟩

@[simp] theorem follows_nil : Follows c profile voice plan [] := nofun

@[simp] theorem follows_cons {output} : Follows c profile voice plan (output :: more) ↔
    Fits c profile voice plan output ∧ Follows c profile voice plan more := List.forall_mem_cons

@[simp] theorem follows_append : Follows c profile voice plan (outputs ++ more) ↔
    Follows c profile voice plan outputs ∧ Follows c profile voice plan more := List.forall_mem_append

@[simp] theorem follows_ite {condition : Prop} [Decidable condition] :
    Follows c profile voice plan (if condition then outputs else []) ↔
      (condition → Follows c profile voice plan outputs) := by
  split <;> simp [*]

theorem Vouched.later {role suite main finish}
    (vouched : Vouched c profile role first reading suite main outputs finish) :
    Vouched c profile role first reading suite main (outputs ++ more) finish :=
  ⟨vouched.covers, vouched.made, List.mem_append_left _ vouched.key, fun server =>
    List.mem_append_left _ (vouched.exporter server)⟩

theorem certified_key_post {peer schemes limit chain} :
    Post (authentication.certified_key.fn c profile peer schemes limit chain)
      (c.validate_chain peer chain = .Ok ·) := by
  walk [authentication.certified_key.fn, authentication.validate.fn]
  assumption

theorem open_encapsulation_post {owner identity message} :
    Post (authentication.open_encapsulation.fn c profile owner identity message)
      (DecapsulatedBy c profile owner identity) := by
  walk [authentication.open_encapsulation.fn, authentication.open_ciphertext.fn]
  exact ⟨_, ‹_›⟩

end Kemtls
