import Proofs.Total

/-!
# The words that the safety theorems use

`f.fn` is the extracted function `f`, taken out of hax's monad (see `Proofs/Total.lean`).
-/

noncomputable section

namespace Kemtls

open kemtls_spec crypto key_schedule handshake connected output message

variable {B : Type} (c : Primitives B)

/-! ## Runs -/

/-- After the messages `received`, whatever they are, the client is in `state` and has given
`outputs`. Once connected, its user may also update keys at any time. -/
inductive Client.Reaches (config : client.Config B) (coins : client.Randomness B) :
    (received : List B) → (state : client.State B) → (outputs : List (Output B)) → Prop
  | start {state outputs} :
    client.start B _ c config coins = pure ⟨state, outputs⟩ → Reaches config coins [] state outputs
  | step {received state outputs raw next more} :
    Reaches config coins received state outputs →
    client.step B _ c config coins state raw = pure ⟨next, more⟩ →
    Reaches config coins (received ++ [raw]) next (outputs ++ more)
  | update {received connection outputs request next more} :
    Reaches config coins received (.Connected connection) outputs →
    send_key_update B _ c config.profile connection request = pure (.Ok ⟨next, more⟩) →
    Reaches config coins received (.Connected next) (outputs ++ more)

/-- The same for the server. -/
inductive Server.Reaches (config : server.Config B) (coins : server.Randomness B) :
    (received : List B) → (state : server.State B) → (outputs : List (Output B)) → Prop
  | start : Reaches config coins [] .WaitClientHello []
  | step {received state outputs raw next more} :
    Reaches config coins received state outputs →
    server.step B _ c config coins state raw = pure ⟨next, more⟩ →
    Reaches config coins (received ++ [raw]) next (outputs ++ more)
  | update {received connection outputs request next more} :
    Reaches config coins received (.Connected connection) outputs →
    send_key_update B _ c config.profile connection request = pure (.Ok ⟨next, more⟩) →
    Reaches config coins received (.Connected next) (outputs ++ more)

/-- The handshake messages among some outputs. -/
def sent (outputs : List (Output B)) : List B :=
  outputs.filterMap fun | .Send _ raw => some raw | _ => none

/-- What the theorems need to know of a state, for either role. -/
inductive Phase (B : Type)
  /-- Before ServerHello. -/
  | hello
  | handshaking (session : Session B) (transcript : List B) (secret : B)
  | connected (session : Session B) (transcript : List B) (main : B)
  | failed

@[simp] def Client.phase : client.State B → Phase B
  | .WaitServerHello _ => .hello
  | .WaitEncryptedExtensions p _ | .WaitCertificateOrRequest p | .WaitCertificate p _
  | .WaitKemEncapsulation p | .WaitFinished p _ => .handshaking p.session p.transcript p.secret
  | .Connected connection => .connected connection.session connection.transcript connection.main
  | .Failed _ => .failed

@[simp] def Server.phase : server.State B → Phase B
  | .WaitClientHello | .WaitSecondClientHello _ | .WaitEarlyCertificate _ _ => .hello
  | .WaitKemEncapsulation p _ | .WaitCertificate p | .WaitEndOfEarlyData p _
  | .WaitFinished p _ => .handshaking p.session p.transcript p.secret
  | .Connected connection => .connected connection.session connection.transcript connection.main
  | .Failed _ => .failed

/-! ## Finished -/

/-- `raw` is a Finished message, and its tag is the HMAC of the hash of `transcript` under the
sender's Finished key. -/
def ValidFinished (profile : profile.Profile) (sender : Role) (suite : u16) (main : B)
    (transcript : List B) (raw : B) : Prop :=
  let hash := kemtls_spec.profile.hash_of.fn suite
  ∃ tag, c.decode profile raw = .Some (.Finished tag) ∧
    c.equal tag (c.hmac hash (finished_key.fn c profile suite main sender) (c.digest hash transcript))

/-- The only moves that a party may make when it reads `raw` from `peer` and sends `answer`. -/
def Advances (profile : profile.Profile) (peer : Role) (raw : B) (answer : List B) :
    (before after : Phase B) → Prop
  | _, .failed => True
  | .hello, .hello | .hello, .handshaking .. => True
  | .handshaking _ before _, .handshaking _ after _ => after = before ++ raw :: answer
  | .handshaking _ before _, .connected session after main =>
    after = before ++ raw :: answer ∧ ValidFinished c profile peer session.suite main before raw
  | .connected session transcript main, after => after = .connected session transcript main
  | _, _ => False

/-! ## Where secrets come from -/

/-- `secret` was encapsulated, with `coins`, to the key that path validation found in `chain`. -/
def EncapsulatedTo (profile : profile.Profile) (peer : Peer B) (owner : Role) (coins : B)
    (chain : List (CertificateEntry B)) (secret : B) : Prop :=
  ∃ key made, c.validate_chain peer chain = .Ok key ∧
    encapsulate_to.fn c profile owner key coins = .Some made ∧ made.secret = secret

/-- `secret` was decapsulated with the identity's private key. -/
def DecapsulatedBy (profile : profile.Profile) (owner : Role) (identity : Identity B) (secret : B) :
    Prop :=
  ∃ ciphertext,
    decapsulate_as.fn c profile owner identity.public_key.kem identity.private_key ciphertext = .Some secret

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

/-- One of the messages `received` decodes to `message`. -/
def Received (profile : profile.Profile) (received : List B) (message : Message B) : Prop :=
  ∃ raw ∈ received, c.decode profile raw = .Some message

def Client.origins (config : client.Config B) (coins : client.Randomness B) (received : List B) :
    Origins B where
  SSe group secret := ∃ pair hello share, OwnShare c coins group pair ∧
    Received c config.profile received (.ServerHello hello) ∧
    extension.key_share.fn hello.extensions = .Some share ∧ share.code = group ∧
    c.decapsulate_share group pair.private_key share.value = .Some secret
  storedSSs secret := ∃ key made, config.stored_key = .Some key ∧
    encapsulate_to.fn c config.profile .Server key coins.stored_key_coins = .Some made ∧
    made.secret = secret
  certifiedSSs := EncapsulatedTo c config.profile (.Server config.server_name) .Server coins.auth_coins
  SSc _ secret := ∃ identity, config.identity = .Some identity ∧
    DecapsulatedBy c config.profile .Client identity secret

def Server.origins (config : server.Config B) (coins : server.Randomness B) (received : List B) :
    Origins B where
  SSe group secret := ∃ hello shares share made, Received c config.profile received (.ClientHello hello) ∧
    extension.key_shares.fn hello.extensions = .Some shares ∧ base.list.firstUnder group shares = .Some share ∧
    c.encapsulate_share group share coins.key_share_coins = .Some made ∧ made.secret = secret
  storedSSs secret := ∃ identity ∈ config.identities,
    DecapsulatedBy c config.profile .Server identity secret
  certifiedSSs _ secret := ∃ identity ∈ config.identities,
    DecapsulatedBy c config.profile .Server identity secret
  SSc := EncapsulatedTo c config.profile .Client .Client coins.auth_coins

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

/-- `raw` is the Finished that this party made for `transcript`. -/
def OwnFinished (profile : profile.Profile) (sender : Role) (suite : u16) (main : B)
    (transcript : List B) (raw : B) : Prop :=
  c.encode profile (.Finished (verify_data.fn c suite (finished_key.fn c profile suite main sender) transcript)) =
    .Some raw

/-- `part` is the start of `whole`, through a Finished of `sender` that this party made or verified. -/
def ThroughFinished (profile : profile.Profile) (sender : Role) (suite : u16) (main : B)
    (part whole : List B) : Prop :=
  part <+: whole ∧ ∃ before raw, part = before ++ [raw] ∧
    (OwnFinished c profile sender suite main before raw ∨ ValidFinished c profile sender suite main before raw)

@[simp] def applicationLabel : Role → Label
  | .Client => .ClientApplicationTraffic
  | .Server => .ServerApplicationTraffic

/-- The key that `sender` writes data with: derived from `main` over the transcript through its Finished,
then updated any number of times. -/
inductive ApplicationKey (profile : profile.Profile) (sender : Role) (suite : u16) (main : B)
    (transcript : List B) : TrafficKey B → Prop
  | derived {part : List B} : ThroughFinished c profile sender suite main part transcript →
    ApplicationKey profile sender suite main transcript
      ⟨.Application, suite, derive_secret.fn c suite main (applicationLabel sender) part⟩
  | updated {key : TrafficKey B} : ApplicationKey profile sender suite main transcript key →
    ApplicationKey profile sender suite main transcript
      ⟨.Application, key.suite, updated_traffic_secret.fn c key.suite key.secret⟩

/-- The exporter secret: derived from `main` over the transcript through the server's Finished. -/
def ExporterSecret (profile : profile.Profile) (suite : u16) (main : B) (transcript : List B) (secret : B) :
    Prop :=
  ∃ part, ThroughFinished c profile .Server suite main part transcript ∧
    secret = derive_secret.fn c suite main .ExporterMain part

/-- Both traffic keys and the exporter secret of a connection come from its Main secret and its transcript. -/
def KeyedFromMain (profile : profile.Profile) (own peer : Role) (it : Connection B) : Prop :=
  ApplicationKey c profile own it.session.suite it.main it.transcript it.write_key ∧
  ApplicationKey c profile peer it.session.suite it.main it.transcript it.read_key ∧
  ExporterSecret c profile it.session.suite it.main it.transcript it.exporter

end Kemtls
