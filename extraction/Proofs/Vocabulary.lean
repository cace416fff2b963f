import Proofs.Runs

/-! # The words that the safety theorems use -/

noncomputable section

namespace Kemtls

open kemtls_spec crypto key_schedule handshake connected output message
open kemtls_spec.profile (Profile)

variable {B : Type} (c : Primitives B)

/-- What the theorems need to know of a state, for either role. -/
inductive Phase (B : Type)
  /-- Before ServerHello. -/
  | hello
  | handshaking (session : Session B) (transcript secret : B)
  | connected (session : Session B)
  | failed

@[simp] def Client.phase : client.State B → Phase B
  | .WaitServerHello _ => .hello
  | .WaitEncryptedExtensions p _ | .WaitCertificateOrRequest p | .WaitCertificate p _
  | .WaitKemEncapsulation p | .WaitFinished p => .handshaking p.session p.transcript p.secret
  | .Connected connection => .connected connection.session
  | .Failed _ => .failed

@[simp] def Server.phase : server.State B → Phase B
  | .WaitClientHello | .WaitSecondClientHello _ | .WaitEarlyCertificate _ _ => .hello
  | .WaitKemEncapsulation p _ | .WaitCertificate p | .WaitEndOfEarlyData p _
  | .WaitFinished p _ => .handshaking p.session p.transcript p.secret
  | .Connected connection => .connected connection.session
  | .Failed _ => .failed

@[simp] def peerOf : Role → Role
  | .Client => .Server
  | .Server => .Client

@[simp] def applicationLabel : Role → Label
  | .Client => .ClientApplicationTraffic
  | .Server => .ServerApplicationTraffic

/-- The party has accepted `key` as the stage key with this label. -/
def Accepted (outputs : List (Output B)) (label : Label) (key : B) : Prop := .Secret (.Derived label) key ∈ outputs

/-! ## Transcripts -/

/-- A running hash, after these messages too. -/
@[simp] def absorbAll (running : B) (messages : List B) : B := messages.foldl c.absorb running

/-- The party encoded `message` as `raw`, or decoded `raw` to it. -/
def Means (profile : Profile) (raw : B) (message : Message B) : Prop :=
  c.encode profile message = .Some raw ∨ c.decode profile raw = .Some message

/-- One of the messages `received` decodes to `message`. -/
def Received (profile : Profile) (received : List B) (message : Message B) : Prop :=
  ∃ raw ∈ received, c.decode profile raw = .Some message

/-! ## Finished -/

/-- A Finished message, with the running hash of the transcript before it. -/
structure Finish (B : Type) where
  before : B
  raw : B

/-- The HMAC of the transcript's hash under the sender's Finished key. -/
def finishedMac (profile : Profile) (sender : Role) (suite : u16) (main before : B) : B :=
  c.hmac (kemtls_spec.profile.hash_of.fn suite) (finished_key.fn c profile suite main sender) (c.digest before)

/-- The party read this Finished, and its tag is that MAC. -/
def ValidFinished (profile : Profile) (sender : Role) (suite : u16) (main : B) (finish : Finish B) : Prop :=
  ∃ tag, c.decode profile finish.raw = .Some (.Finished tag) ∧
    c.equal tag (finishedMac c profile sender suite main finish.before)

/-- The party made this Finished. -/
def OwnFinished (profile : Profile) (sender : Role) (suite : u16) (main : B) (finish : Finish B) : Prop :=
  c.encode profile (.Finished (finishedMac c profile sender suite main finish.before)) = .Some finish.raw

/-- The secret with this label, over the transcript through that Finished. -/
def Finish.secret (finish : Finish B) (suite : u16) (main : B) (label : Label) : B :=
  derive_secret.fn c suite main label (c.digest (c.absorb finish.before finish.raw))

/-- The only moves that a party may make when it reads `raw` from `peer` and sends `answer`. -/
def Advances (profile : Profile) (peer : Role) (raw : B) (answer : List B) : (before after : Phase B) → Prop
  | _, .failed => True
  | .hello, .hello | .hello, .handshaking .. => True
  | .handshaking _ before _, .handshaking _ after _ => after = absorbAll c before (raw :: answer)
  | .handshaking session before main, .connected confirmed =>
    confirmed = session ∧ ValidFinished c profile peer session.suite main ⟨before, raw⟩
  | _, _ => False

/-! ## Where secrets come from -/

/-- `secret` was encapsulated, with `coins`, to the key that path validation found in a `chain` that was received. -/
def EncapsulatedTo (profile : Profile) (received : List B) (peer : Peer B) (owner : Role) (coins : B)
    (chain : List (CertificateEntry B)) (secret : B) : Prop :=
  (∃ context, Received c profile received (.Certificate ⟨context, chain⟩)) ∧ ∃ key made,
    c.validate_chain peer chain = .Ok key ∧
    encapsulate_to.fn c profile owner key coins = .Ok made ∧ made.secret = secret

/-- `secret` was decapsulated with the identity's private key. -/
def DecapsulatedBy (profile : Profile) (owner : Role) (identity : Identity B) (secret : B) : Prop :=
  ∃ ciphertext,
    decapsulate_as.fn c profile owner identity.public_key.kem identity.private_key ciphertext = .Ok secret

/-- What counts as SSe, SSs and SSc for one party. `chain` is the peer's. -/
structure Origins (B : Type) where
  SSe : (group : u16) → B → Prop
  storedSSs : B → Prop
  certifiedSSs : (chain : List (CertificateEntry B)) → B → Prop
  SSc : (chain : List (CertificateEntry B)) → B → Prop

/-- The key pair comes from one of the client's own two seeds. -/
def OwnShare (coins : client.Randomness B) (group : u16) (pair : KeyPair B) : Prop :=
  c.generate_share group coins.key_share_seed = .Some pair ∨
  c.generate_share group coins.retry_key_share_seed = .Some pair

def Client.origins (config : client.Config B) (coins : client.Randomness B) (received : List B) : Origins B where
  SSe group secret := ∃ pair hello share, OwnShare c coins group pair ∧
    Received c config.profile received (.ServerHello hello) ∧
    extension.key_share.fn hello.extensions = .Some share ∧ share.code = group ∧
    c.decapsulate_share group pair.private_key share.value = .Ok secret
  storedSSs secret := ∃ key made, config.stored_key = .Some key ∧
    encapsulate_to.fn c config.profile .Server key coins.stored_key_coins = .Ok made ∧ made.secret = secret
  certifiedSSs := EncapsulatedTo c config.profile received (.Server config.server_name) .Server coins.auth_coins
  SSc _ secret := ∃ identity, config.identity = .Some identity ∧
    DecapsulatedBy c config.profile .Client identity secret

def Server.origins (config : server.Config B) (coins : server.Randomness B) (received : List B) : Origins B where
  SSe group secret := ∃ hello shares share made, Received c config.profile received (.ClientHello hello) ∧
    extension.key_shares.fn hello.extensions = .Some shares ∧ base.list.firstUnder group shares = .Some share ∧
    c.encapsulate_share group share coins.key_share_coins = .Ok made ∧ made.secret = secret
  storedSSs secret := ∃ identity ∈ config.identities, DecapsulatedBy c config.profile .Server identity secret
  certifiedSSs _ secret := ∃ identity ∈ config.identities, DecapsulatedBy c config.profile .Server identity secret
  SSc := EncapsulatedTo c config.profile received .Client .Client coins.auth_coins

/-! ## The key schedule -/

/-- The Main secret of PDK or of the full handshake. `last` is SSc or `0`. -/
def mainSecret (suite : u16) (pdk : Bool) (SSe SSs last : B) : B :=
  let early := early_secret.fn c suite
  let next := next_secret.fn c suite
  if pdk then next (next (early SSs) SSe) last
  else next (next (next (early (zero.fn c suite)) SSe) SSs) last

/-- `main` mixes SSe, SSs and, exactly if the session calls the client authenticated, SSc. -/
def IsMain (origins : Origins B) (session : Session B) (main : B) : Prop :=
  ∃ SSe SSs last,
    main = mainSecret c session.suite session.stored_key_accepted SSe SSs last ∧
    origins.SSe session.group SSe ∧
    (if session.stored_key_accepted then origins.storedSSs SSs
      else origins.certifiedSSs session.peer_chain SSs) ∧
    (if session.client_authenticated then origins.SSc session.peer_chain last
      else last = zero.fn c session.suite)

/-- The connection's exporter secret, and every application key that the party has given to the record
layer, come from `main`. Each covers the transcript through a Finished under `main`: the party's `own`,
or the `peer`'s, which it received and verified. -/
def KeyedFromMain (profile : Profile) (role : Role) (received : List B) (outputs : List (Output B))
    (connection : Connection B) (main : B) : Prop :=
  let suite := connection.session.suite
  ∃ own peer, OwnFinished c profile role suite main own ∧
    peer.raw ∈ received ∧ ValidFinished c profile (peerOf role) suite main peer ∧
    (∀ key, .WriteKey key ∈ outputs → key.epoch = .Application →
      key.secret = own.secret c suite main (applicationLabel role)) ∧
    (∀ key, .ReadKey key ∈ outputs → key.epoch = .Application →
      key.secret = peer.secret c suite main (applicationLabel (peerOf role))) ∧
    connection.exporter = (match role with | .Server => own | .Client => peer).secret c suite main .ExporterMain

end Kemtls
