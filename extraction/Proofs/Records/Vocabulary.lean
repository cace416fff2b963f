import Proofs.Runs

/-! # Runs of an endpoint, and the words in which `Proofs/Records.lean` speaks of them -/

noncomputable section

namespace Kemtls.Records

open kemtls_spec output endpoint record record.protection record.reader record.writer
open kemtls_spec.base.bytes (Bytes)
open kemtls_spec.key_schedule (Role Label)

variable {B : Type} (c : Primitives B)

/-- A role, with its configuration and coins. -/
inductive Party (B : Type)
  | client (inputs : ClientInputs B)
  | server (inputs : ServerInputs B)

def Party.role : Party B → Role
  | .client _ => .Client
  | .server _ => .Server

/-- An input, and the endpoint that was given it. -/
structure Turn (B : Type) where
  before : Endpoint B
  input : Input

/-- After the inputs in `history`, whatever they are, the party is `now` and has asked for `actions`. -/
inductive Endpoint.Reaches (settings : Settings) :
    Party B → (history : List (Turn B)) → (now : Endpoint B) → (actions : List (Action B)) → Prop
  | client {inputs now actions} :
    start_client B _ c settings inputs = pure (.Ok ⟨now, actions⟩) → Reaches settings (.client inputs) [] now actions
  | server {inputs now} : start_server B inputs = pure now → Reaches settings (.server inputs) [] now []
  | step {party history now actions input next more} :
    Reaches settings party history now actions →
    endpoint.step B _ c settings now input = pure ⟨next, more⟩ →
    Reaches settings party (history ++ [⟨now, input⟩]) next (actions ++ more)

/-- The party's state machine has read `received` and given `outputs`, and the phase is its state.
A failed endpoint has forgotten that state. -/
inductive Follows : Party B → (received : List B) → Phase B → (outputs : List (Output B)) → Prop
  | client {inputs received state outputs} : Client.Reaches c inputs.config inputs.randomness received state outputs →
    Follows (.client inputs) received (.Client inputs state) outputs
  | server {inputs received state outputs} : Server.Reaches c inputs.config inputs.randomness received state outputs →
    Follows (.server inputs) received (.Server inputs state) outputs
  | connectedClient {inputs received connection outputs} :
    Client.Reaches c inputs.config inputs.randomness received (.Connected connection) outputs →
    Follows (.client inputs) received (.Connected connection) outputs
  | connectedServer {inputs received connection outputs} :
    Server.Reaches c inputs.config inputs.randomness received (.Connected connection) outputs →
    Follows (.server inputs) received (.Connected connection) outputs
  | failed {party received phase outputs failure} : Follows party received phase outputs →
    Follows party received (.Failed failure) outputs

/-! ## Sending -/

def epochOf (batch : Batch B) : Epoch :=
  match batch.key with
  | .Some key => key.epoch
  | .None => .Plaintext

/-- A handshake message under an application key. `WellSent` says that it is a KeyUpdate. -/
def isKeyUpdate : Action B → Bool
  | .Send batch => batch.content_type == HANDSHAKE && (epochOf batch matches .Application)
  | _ => false

/-- One use of the AEAD. -/
structure Sealed (B : Type) where
  key : TrafficKey B
  /-- How many KeyUpdate messages were sent before. -/
  updates : Nat
  sequence : u64

def sealedBy (updates : Nat) : Action B → List (Sealed B)
  | .Send { key := .Some key, frames, .. } => frames.map fun frame => ⟨key, updates, frame.sequence⟩
  | _ => []

/-- Every frame of every batch that has a key, in order. -/
def sealed (actions : List (Action B)) (updates := 0) : List (Sealed B) :=
  match actions with
  | [] => []
  | action :: later => sealedBy updates action ++ sealed later (updates + if isKeyUpdate action then 1 else 0)

/-- The lexicographic order of (epoch, updates, sequence number). -/
def Sealed.Before (a b : Sealed B) : Prop :=
  rank.fn a.key.epoch < rank.fn b.key.epoch ∨
    a.key.epoch = b.key.epoch ∧ (a.updates < b.updates ∨ a.updates = b.updates ∧ a.sequence < b.sequence)

def Sealed.aeadKey (record : Sealed B) : B := (key_schedule.traffic_keys.fn c record.key.suite record.key.secret)._0

/-- `read` is the caller's way to take an IV as twelve bytes. -/
def Sealed.nonce (read : B → Nonce) (record : Sealed B) : Nonce :=
  nonce.fn (read (key_schedule.traffic_keys.fn c record.key.suite record.key.secret)._1) record.sequence

/-- The output of HKDF-Expand-Label determines its hash, secret and label. This is an idealisation: a
real hash has collisions, which nobody is expected to find. -/
def ExpandIsInjective : Prop :=
  ∀ {hash secret label context length hash' secret' label' context' length'},
    c.expand_label hash secret label context length = c.expand_label hash' secret' label' context' length' →
    hash = hash' ∧ secret = secret' ∧ label = label'

/-- A key after so many KeyUpdates. -/
def afterUpdates (key : TrafficKey B) : Nat → TrafficKey B
  | 0 => key
  | count + 1 => updated.fn c (afterUpdates key count)

/-- The batch carries `message`, and its frames carry all of it in order, if it fits in memory. -/
def Carries (batch : Batch B) (message : Bytes) : Prop :=
  batch.content = .Some message ∧ (message.length < 2 ^ 64 →
    (batch.frames.flatMap fun frame => (message.drop frame.piece.start.toNat).take frame.piece.length.toNat) = message)

/-- What may be sent, when the state machine has given `outputs`. -/
structure WellSent (settings : Settings) (outputs : List (Output B)) (batch : Batch B) : Prop where
  /-- The caller's data is what a batch without content carries. -/
  data : batch.content_type = APPLICATION_DATA ∨ batch.content = .None →
    epochOf batch = .EarlyData ∨ epochOf batch = .Application
  message : batch.content_type = HANDSHAKE → ∃ raw, Carries batch (c.bytes_of raw) ∧
    (epochOf batch ≠ .Application ∧ .Send (epochOf batch) raw ∈ outputs ∨
      epochOf batch = .Application ∧ ∃ request, c.encode settings.profile (.KeyUpdate request) = .Some raw)

/-! ## Receiving -/

/-- The key under which the caller decrypts. -/
def readKey (now : Endpoint B) : Maybe (TrafficKey B) := key_of.fn now.reader.protection

/-- A record's content, if it has this type and came as `key` demands: decrypted if there is a key,
and as plaintext if there is none. Otherwise nothing. -/
def contentOf (type : u8) : (key : Maybe (TrafficKey B)) → Input → Bytes
  | .None, .Record (.Plaintext outer body) => if outer = type then body.val.toList else []
  | .Some _, .Record (.Decrypted inner) =>
    match base.buffer.lastNonzero inner.val.toList with
    | .Some ⟨length, last⟩ => if last = type then inner.val.toList.take length.toNat else []
    | .None => []
  | _, _ => []

/-- The read key was `key` all through `turns`, whose handshake records, put end to end, contain `message`. -/
def ReadUnder (key : Maybe (TrafficKey B)) (turns : List (Turn B)) (message : Bytes) : Prop :=
  (∀ turn ∈ turns, readKey turn.before = key) ∧ message <:+: turns.flatMap fun turn => contentOf HANDSHAKE key turn.input

/-- `part` is the content of a data record in `history` that decrypted under a key of 0-RTT data. -/
def CameEarly (history : List (Turn B)) (part : Bytes) : Prop :=
  ∃ turn ∈ history, ∃ key inner, readKey turn.before = .Some key ∧ key.epoch = .EarlyData ∧
    turn.input = .Record (.Decrypted inner) ∧ part = contentOf APPLICATION_DATA (.Some key) turn.input

end Kemtls.Records
