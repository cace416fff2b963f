import Proofs.Security.Flatten
import Proofs.Vocabulary

/-!
# The attacker, and what can happen

With `Term.lean` and the statements in `../Security.lean`, this file is all that a reader must agree with.
It holds no protocol logic: a session moves only by the extracted `client.start`, `client.step` and `server.step`.

The attacker is stronger than the real one in four ways. It reads and writes handshake messages in the clear. A
session that refuses a message may be given another. No server remembers a ClientHello, so 0-RTT can always be
replayed. And no primitive depends on which hash, group or KEM was chosen, so one cannot be told from another.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule

/-! ## Cryptography -/

def decapsulate (privateKey : Term) : Term → Term
  | whole@(.ciphertext recipient secret _) => if recipient = privateKey then secret else .rejected privateKey whole
  | other => .rejected privateKey other

def encapsulate (coins : Term) : Term → Result (Encapsulation Term) KemError
  | .publicKey recipient => .Ok ⟨.ciphertext recipient (.shared recipient coins) coins, .shared recipient coins⟩
  | _ => .Err .Invalid

def chainOf (name : Nat) (key : Term) : List (CertificateEntry Term) := [⟨.certificate name key, []⟩]

/-- Any certificate will do for a client. A server's must have the name that the client wants. -/
def validate : Peer Term → List (CertificateEntry Term) → Result (PublicKey Term) alert.Alert
  | .Client, [⟨.certificate _ key, []⟩] => .Ok ⟨.MlKem768, key⟩
  | .Server wanted, [⟨.certificate name key, []⟩] =>
    if wanted = .number name then .Ok ⟨.MlKem768, key⟩ else .Err .BadCertificate
  | _, _ => .Err .BadCertificate

def identityOf (name : Nat) : Identity Term :=
  ⟨chainOf name (.publicKey (.longTerm name)), ⟨.MlKem768, .publicKey (.longTerm name)⟩, .longTerm name⟩

def hasName (identity : Identity Term) (name : Term) : Bool := validate (.Server name) identity.chain matches .Ok _

/-- The specification's `Crypto` trait, on terms. -/
def symbolic : Primitives Term where
  literal := .bytes
  bytes_of _ := []
  equal left right := left = right
  has_hash_length _ _ := true
  encode _ message := .Some (wire message)
  decode _ raw := if wire (restore raw) = raw then .Some (restore raw) else .None
  start_hash _ := .number 0
  absorb := .absorbed
  digest := .digest
  hmac _ := .mac
  extract _ := .extract
  expand_label _ secret label context _ := .expand secret label context
  hpke_export _ _ := .exported
  generate_share _ seed := .Some ⟨seed, .publicKey seed⟩
  encapsulate_share _ share coins := encapsulate coins share
  decapsulate_share _ privateKey ciphertext := .Ok (decapsulate privateKey ciphertext)
  encapsulate key coins := encapsulate coins key.key
  decapsulate _ privateKey ciphertext := .Ok (decapsulate privateKey ciphertext)
  fingerprint key := .digest key.key
  validate_chain := validate
  covers_name := hasName
  has_exact_name := hasName
  is_signed_with _ _ := true
  is_first_use _ := true

def standard : profile.Profile := profile.standard.fn ⟨⟩

/-! ## Sessions -/

structure Run (Config State : Type) where
  /-- Its place among the sessions of its role, which makes its coins fresh. -/
  id : Nat
  config : Config
  state : State
  received : List Term
  outputs : List (Output Term)

abbrev ClientRun := Run (client.Config Term) (client.State Term)
abbrev ServerRun := Run (server.Config Term) (server.State Term)

def Run.after {Config State : Type} (run : Run Config State) (raw : Term) (state : State) (more : List (Output Term)) :
    Run Config State :=
  { run with state, received := run.received ++ [raw], outputs := run.outputs ++ more }

def clientCoins (id : Nat) : client.Randomness Term :=
  let coin := Term.coin .Client id
  ⟨coin .random, coin .sessionId, coin .share, coin .retryShare, coin .auth, coin .storedKey⟩

def serverCoins (id : Nat) : server.Randomness Term :=
  let coin := Term.coin .Server id
  ⟨coin .random, coin .cookie, coin .share, coin .auth⟩

structure World where
  clients : List ClientRun := []
  servers : List ServerRun := []
  revealed : List Term := []

/-- Some session has given this output. -/
def World.Gave (w : World) (output : Output Term) : Prop :=
  (∃ client ∈ w.clients, output ∈ client.outputs) ∨ ∃ server ∈ w.servers, output ∈ server.outputs

/-- The name's private key is revealed. A name of the attacker's own is such a name. -/
abbrev World.Corrupt (w : World) (name : Nat) : Prop := .longTerm name ∈ w.revealed

/-! ## The attacker -/

inductive Knows (w : World) : Term → Prop
  -- What it sees.
  | sent {epoch raw} : w.Gave (.Send epoch raw) → Knows w raw
  | written {key} : w.Gave (.WriteKey key) → Knows w (.sealed key.secret (.data key.secret))
  | revealed {secret} : secret ∈ w.revealed → Knows w secret
  | number {value} : Knows w (.number value)
  | bytes {value} : Knows w (.bytes value)
  | nonce {role id use} : use ∈ [.random, .sessionId, .cookie] → Knows w (.coin role id use)
  -- The CA asks for no proof of possession.
  | issued {name} : Knows w (.certificate name (.publicKey (.longTerm name)))
  | registered {name key} : w.Corrupt name → Knows w key → Knows w (.certificate name key)
  -- What it can take apart.
  | left {left right} : Knows w (.pair left right) → Knows w left
  | right {left right} : Knows w (.pair left right) → Knows w right
  | certified {name key} : Knows w (.certificate name key) → Knows w key
  | decapsulated {key ciphertext} : Knows w key → Knows w ciphertext → Knows w (decapsulate key ciphertext)
  | opened {key plaintext} : Knows w key → Knows w (.sealed key plaintext) → Knows w plaintext
  -- What it can make.
  | pair {left right} : Knows w left → Knows w right → Knows w (.pair left right)
  | publicKey {key} : Knows w key → Knows w (.publicKey key)
  | shared {recipient coins} : Knows w (.publicKey recipient) → Knows w coins → Knows w (.shared recipient coins)
  | ciphertext {recipient secret coins} : Knows w (.publicKey recipient) → Knows w secret → Knows w coins →
    Knows w (.ciphertext recipient secret coins)
  | absorbed {running message} : Knows w running → Knows w message → Knows w (.absorbed running message)
  | digest {input} : Knows w input → Knows w (.digest input)
  | mac {key input} : Knows w key → Knows w input → Knows w (.mac key input)
  | extract {salt input} : Knows w salt → Knows w input → Knows w (.extract salt input)
  | expand {secret label context} : Knows w secret → Knows w context → Knows w (.expand secret label context)
  | exported {secret context} : Knows w secret → Knows w (.exported secret context)
  | sealed {key plaintext} : Knows w key → Knows w plaintext → Knows w (.sealed key plaintext)

inductive Revealable (w : World) : Term → Prop
  | longTerm {name} : Revealable w (.longTerm name)
  | ephemeral {role id use} : use ∈ [.share, .retryShare] → Revealable w (.coin role id use)
  | stageKey {label key} : w.Gave (.Secret (.Derived label) key) → Revealable w key

/-- The attacker chooses all of a configuration but this. `known` is what it knows. -/
structure ClientSetup (known : Term → Prop) (config : client.Config Term) (server : Nat) : Prop where
  profile : config.profile = standard
  name : config.server_name = .number server
  protocols : ∀ name ∈ config.protocols, known name
  identity : ∀ identity, config.identity = .Some identity → ∃ name, identity = identityOf name
  stored : ∀ key, config.stored_key = .Some key → known (.certificate server key.key)

structure ServerSetup (known : Term → Prop) (config : server.Config Term) : Prop where
  profile : config.profile = standard
  protocols : ∀ name ∈ config.protocols, known name
  identities : ∀ identity ∈ config.identities, ∃ name, identity = identityOf name

/-! ## Traces -/

/-- A refusal gives no output (`Refusals.lean`), so the steps that fail are left out. -/
inductive Step (w : World) : World → Prop
  | reveal {secret} : Revealable w secret → Step w { w with revealed := secret :: w.revealed }
  | startClient {config name state outputs} : ClientSetup (Knows w) config name →
    client.start Term _ symbolic config (clientCoins w.clients.length) = pure ⟨state, outputs⟩ →
    Client.phase state ≠ .failed →
    Step w { w with clients := w.clients ++ [⟨w.clients.length, config, state, [], outputs⟩] }
  | startServer {config} : ServerSetup (Knows w) config →
    Step w { w with servers := w.servers ++ [⟨w.servers.length, config, .WaitClientHello, [], []⟩] }
  | toClient {before run after raw state more} : w.clients = before ++ run :: after → Knows w raw →
    client.step Term _ symbolic run.config (clientCoins run.id) run.state raw = pure ⟨state, more⟩ →
    Client.phase state ≠ .failed →
    Step w { w with clients := before ++ run.after raw state more :: after }
  | toServer {before run after raw state more} : w.servers = before ++ run :: after → Knows w raw →
    server.step Term _ symbolic run.config (serverCoins run.id) run.state raw = pure ⟨state, more⟩ →
    Server.phase state ≠ .failed →
    Step w { w with servers := before ++ run.after raw state more :: after }

/-- `Later now later`: none or more steps lead from one to the other. -/
inductive Later (now : World) : World → Prop
  | now : Later now now
  | step {w next} : Later now w → Step w next → Later now next

abbrev Reachable : World → Prop := Later {}

end Kemtls.Security
