import Proofs.Security.World
import Proofs.Safety.Story

/-! # The words that the security theorems use -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake extension

/-! ## Keys -/

/-- The secret of the key schedule that a stage key comes from. -/
inductive Stage | early | handshake | authenticated | main
  deriving DecidableEq

@[simp] def stageOf : Label → Stage
  | .ClientEarlyHandshakeTraffic | .ClientEarlyTraffic | .EarlyExporter => .early
  | .ClientHandshakeTraffic | .ServerHandshakeTraffic => .handshake
  | .ClientAuthenticatedTraffic | .ServerAuthenticatedTraffic => .authenticated
  | _ => .main

/-- The session has accepted this stage key, or has given it to its record layer. -/
inductive Holds (role : Role) (outputs : List (Output Term)) : Label → Term → Prop
  | accepted {label key} : Accepted outputs label key → Holds role outputs label key
  | writes {key} : .WriteKey key ∈ outputs → Holds role outputs (trafficLabel role key.epoch) key.secret
  | reads {key} : .ReadKey key ∈ outputs → Holds role outputs (trafficLabel (peerOf role) key.epoch) key.secret

/-- The attacker knows the key, or the data written under it, though that stage key was not revealed. -/
def Learns (w : World) (key : Term) : Prop := (Knows w key ∨ Knows w (.data key)) ∧ key ∉ w.revealed

/-! ## Sessions -/

@[simp] def sessionOf : Phase Term → Option (Session Term)
  | .handshaking session .. | .connected session => some session
  | _ => none

/-- What the session has settled on, from ServerHello on. -/
abbrev ClientRun.session (client : ClientRun) := sessionOf (Client.phase client.state)
abbrev ServerRun.session (server : ServerRun) := sessionOf (Server.phase server.state)

def ClientRun.Finished (client : ClientRun) : Prop := ∃ connection, client.state = .Connected connection
def ServerRun.Finished (server : ServerRun) : Prop := ∃ connection, server.state = .Connected connection

abbrev ClientRun.Names (client : ClientRun) (server : Nat) : Prop := client.config.server_name = .number server

/-- The client has authenticated, under this name. -/
def ClientRun.Is (client : ClientRun) (name : Nat) : Prop :=
  ∃ session ∈ client.session, session.client_authenticated ∧ client.config.identity = .Some (identityOf name)

/-- The server calls its client authenticated, and reports a certificate for this name. -/
def ServerRun.Names (server : ServerRun) (client : Nat) : Prop :=
  ∃ session ∈ server.session, session.client_authenticated ∧ ∃ key, session.peer_chain = chainOf client key

/-- The server answers under this one of its names. -/
def ServerRun.Is (server : ServerRun) (name : Nat) : Prop :=
  ∃ session ∈ server.session, session.own_key = .Some (.publicKey (.longTerm name))

def ClientRun.UsesStoredKey (client : ClientRun) : Prop := ∃ session ∈ client.session, session.stored_key_accepted

/-- The client names this server, or sent no `server_name` with a key that it had stored under a corrupt name. -/
def ClientRun.Meant (client : ClientRun) (w : World) (server : ServerRun) : Prop :=
  ∀ name, client.Names name → server.Is name ∨ client.UsesStoredKey ∧ client.config.by_address ∧ w.Corrupt name

/-- The server is a hello partner: it sent the ServerHello from which the client took its key share. -/
def ClientRun.HearsOnly (client : ClientRun) (server : ServerRun) : Prop :=
  ∀ hello share, wire (.ServerHello hello) ∈ client.received → key_share.fn hello.extensions = .Some share →
    wire (.ServerHello hello) ∈ sent server.outputs

/-- The client is a hello partner: it sent each ClientHello that the server has read. -/
def ServerRun.HearsOnly (server : ServerRun) (client : ClientRun) : Prop :=
  ∀ hello, wire (.ClientHello hello) ∈ server.received → wire (.ClientHello hello) ∈ sent client.outputs

/-- One of the two sessions has lost an ephemeral secret. -/
def LostEphemeral (w : World) (client : ClientRun) (server : ServerRun) : Prop :=
  ∃ secret ∈ w.revealed,
    secret ∈ [.coin .Client client.id .share, .coin .Client client.id .retryShare, .coin .Server server.id .share]

/-! ## Agreement -/

/-- A transcript up to a Finished, with its latest hellos. -/
structure Handshake where
  transcript : Term
  hello : ClientHello Term
  answer : ServerHello Term

/-- The private key of this handshake's key share, or the coins of the encapsulation to it, are revealed. -/
def Handshake.LostEphemeral (handshake : Handshake) (w : World) : Prop :=
  ∃ group seed secret coins, key_share.fn handshake.answer.extensions = .Some ⟨group, .ciphertext seed secret coins⟩ ∧
    (seed ∈ w.revealed ∨ coins ∈ w.revealed)

/-- The attacker has all that the Main secret rests on: the ephemeral secret, and each long-term key in use. -/
structure LostEverything (w : World) (client : ClientRun) (server : ServerRun) (handshake : Handshake) : Prop where
  ephemeral : handshake.LostEphemeral w
  server : ∀ name, server.Is name → w.Corrupt name
  client : ∀ name, client.Is name → w.Corrupt name

@[simp] def byRole {T : Type} (client server : T) : Role → T
  | .Client => client
  | .Server => server

/-- What negotiation decides. -/
def choices (session : Session Term) :=
  (session.suite, session.group, session.stored_key_accepted, session.early_data_accepted,
    session.client_authenticated, session.protocol)

/-- Both sessions have this transcript, and have drawn the same conclusions from it. -/
structure SameHandshake (client : ClientRun) (server : ServerRun) (handshake : Handshake) : Prop where
  /-- The transcript starts from the first message of both, so a retry hides no offer. -/
  covers : ∃ first extensions chains, (sent client.outputs).head? = some first ∧ server.received.head? = some first ∧
    Covers symbolic standard first handshake.transcript ⟨handshake.hello, handshake.answer, extensions, chains⟩
  /-- The server read the client's own offer. -/
  offer : wire (.ClientHello handshake.hello) ∈ server.received ∧
    handshake.hello.random = .coin .Client client.id .random ∧ handshake.hello.suites = client.config.suites ∧
    listed.fn handshake.hello.extensions SUPPORTED_GROUPS = .Some client.config.groups
  answer : wire (.ServerHello handshake.answer) ∈ client.received ∧
    handshake.answer.random = .coin .Server server.id .random
  choices : ∃ ours ∈ client.session, ∃ theirs ∈ server.session, choices ours = choices theirs
  clientName : ∀ name, client.Is name ↔ server.Names name

/-- The two sessions ran one handshake, through the Finished of `sender`. -/
structure Agreement (sender : Role) (client : ClientRun) (server : ServerRun) (handshake : Handshake) : Prop
    extends SameHandshake client server handshake where
  /-- One sent, and the other verified, a Finished over this transcript. -/
  finished : ∃ key, let raw := wire (.Finished (.mac key (.digest handshake.transcript)))
    raw ∈ sent (byRole client.outputs server.outputs sender) ∧ raw ∈ byRole server.received client.received sender
  /-- The sender has accepted the application key that the other reads with. -/
  key : ∀ key, Holds (peerOf sender) (byRole server.outputs client.outputs sender) (applicationLabel sender) key →
    Accepted (byRole client.outputs server.outputs sender) (applicationLabel sender) key
  exporter : sender = .Server → ∀ connection, client.state = .Connected connection →
    Accepted server.outputs .ExporterMain connection.exporter

end Kemtls.Security
