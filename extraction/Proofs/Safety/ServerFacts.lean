import Proofs.Safety.Story

/-! # The server's invariant: what it knows in each state -/

noncomputable section

namespace Kemtls.Server

open kemtls_spec server crypto key_schedule handshake connected output message extension

variable {B : Type} (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B) (first : B)

/-- The server made this encapsulation to the share that `hello` has for the group. -/
def Shares (hello : ClientHello B) (group : u16) (made : Encapsulation B) : Prop :=
  ∃ shares share, key_shares.fn hello.extensions = .Some shares ∧ base.list.firstUnder group shares = .Some share ∧
    c.encapsulate_share group share coins.key_share_coins = .Ok made

/-- `hello` names this identity of the server by its key, and by no other name. -/
def Names (hello : ClientHello B) (identity : Identity B) (stored : StoredKey B) : Prop :=
  identity ∈ config.identities ∧ stored_key.fn hello.extensions config.profile = .Some stored ∧
  c.equal (c.fingerprint identity.public_key) stored.fingerprint ∧
  ∀ name, host_name.fn hello.extensions = .Some name → c.covers_name identity name

/-- `SSs` is what that identity finds in `hello`. -/
def Opens (hello : ClientHello B) (identity : Identity B) (SSs : B) : Prop :=
  ∃ stored, Names c config hello identity stored ∧
    decapsulate_as.fn c config.profile .Server identity.public_key.kem identity.private_key stored.ciphertext = .Ok SSs

def OwnProtocol (protocol : Maybe B) : Prop := ∀ name, protocol = .Some name → name ∈ config.protocols

def answerWith (hello : ClientHello B) (suite group : u16) (ciphertext : B) (pdk earlyAuth earlyData : Bool) :
  ServerHello B :=
  ⟨profile.TLS_1_2, coins.random, hello.session_id, suite, 0,
    [extension.fn SUPPORTED_VERSIONS (.Code profile.TLS_1_3)] ++
      ([extension.fn KEY_SHARE (.KeyShare ⟨group, ciphertext⟩)] ++
        (if pdk then [extension.fn config.profile.stored_auth_key .StoredKeyAccepted] else []) ++
        (if earlyAuth then [extension.fn config.profile.early_auth .Empty] else []) ++
        (if earlyData && config.profile.early_data_in_server_hello then [extension.fn EARLY_DATA .Empty] else []))⟩

def extensionsWith (covered : Bool) (protocol : Maybe B) (earlyData : Bool) : Extensions B :=
  (if covered then [extension.fn SERVER_NAME .Empty] else []) ++ answer.protocol_extension.fn protocol ++
    (if earlyData && !config.profile.early_data_in_server_hello then [extension.fn EARLY_DATA .Empty] else [])

inductive Says : Message B → Prop
  | retry {hello suite group} : Received c config.profile inbox (.ClientHello hello) →
    Says (answer.server_hello.fn (c.literal (retry_random.fn ⟨⟩)) hello suite
      ([extension.fn KEY_SHARE (.Code group)] ++ cookie_extension.fn (server.hello.own_cookie.fn config coins)))
  | answer {hello suite group made pdk earlyAuth earlyData} : Received c config.profile inbox (.ClientHello hello) →
    Shares c coins hello group made →
    Says (.ServerHello (answerWith config coins hello suite group made.ciphertext pdk earlyAuth earlyData))
  | extensions {covered protocol earlyData} : OwnProtocol config protocol →
    Says (.EncryptedExtensions (extensionsWith config covered protocol earlyData))
  | request : Says (.CertificateRequest ⟨empty.fn c, algorithm_extensions.fn config.schemes config.ca_schemes⟩)
  | certificate {identity} :
    identity ∈ config.identities → Says (authentication.certificate_message.fn c identity.chain)
  | encapsulation {key made} : encapsulate_to.fn c config.profile .Client key coins.auth_coins = .Ok made →
    Says (authentication.encapsulation_message.fn c made.ciphertext)

abbrev voice : Voice B :=
  ⟨.Server, Says c config coins inbox, fun _ SSs =>
    ∃ hello identity, Received c config.profile inbox (.ClientHello hello) ∧ Opens c config hello identity SSs⟩

section

variable (identity : Identity B) (session : Session B) (story : Story B)

/-- What the server's first flight settled. -/
structure Greeted : Prop where
  read : Received c config.profile inbox (.ClientHello story.hello)
  own : identity ∈ config.identities
  key : session.own_key = .Some identity.public_key.key
  answer : ∃ made earlyAuth, Shares c coins story.hello session.group made ∧ story.SSe = made.secret ∧
    story.answer = answerWith config coins story.hello session.suite session.group made.ciphertext
      session.stored_key_accepted earlyAuth session.early_data_accepted
  extensions : ∃ covered, story.extensions = extensionsWith config covered session.protocol session.early_data_accepted
  early : if session.stored_key_accepted then Opens c config story.hello identity story.early
    else story.early = zero.fn c session.suite ∧ story.chains.head? = some identity.chain

def Challenged : Prop := session.stored_key_accepted = false →
  DecapsulatedBy c config.profile .Server identity story.middle

/-- SSc went to the last chain of the transcript. -/
def Answered : Prop :=
  if session.client_authenticated then story.chains.getLast? = some session.peer_chain ∧
    (origins c config coins inbox).SSc session.peer_chain story.last
  else story.last = zero.fn c session.suite

/-- All that the Main secret rests on. -/
def Settled : Prop :=
  Greeted c config coins inbox identity session story ∧ Challenged c config identity session story ∧
  Answered c config coins inbox session story

end

/-- The ClientHello has passed every check, and the choices for its answer are the server's own. -/
structure Answerable (pending : Pending B) : Prop where
  read : Received c config.profile inbox (.ClientHello pending.hello)
  covers : ∃ request, Covers c config.profile first pending.transcript { hello := pending.hello, answer := request }
  shares : Shares c coins pending.hello pending.group pending.share
  identity : ∀ identity, pending.choice.identity = .Some identity → identity ∈ config.identities
  stored : ∀ identity, pending.choice.stored_identity = .Some identity → ∃ stored,
    Names c config pending.hello identity stored
  protocol : OwnProtocol config pending.choice.protocol

variable (outputs : List (Output B))

abbrev Logged (plan : Plan B) : Prop := Follows c config.profile (voice c config coins inbox) plan outputs

abbrev Flows (p : Progress B) (story : Story B) : Prop :=
  Flowing c config.profile first story p.session.suite p.transcript p.client_handshake_key

def Invariant : State B → Prop
  | .WaitClientHello => outputs = []
  | .WaitSecondClientHello retry => (∀ plan, Logged c config coins inbox outputs plan) ∧
    ∃ request, Covers c config.profile first retry.transcript { answer := some request }
  | .WaitEarlyCertificate pending known => (∀ plan, Logged c config coins inbox outputs plan) ∧
    Answerable c config coins inbox first pending ∧ Opens c config pending.hello known.identity known.ss_s
  | .WaitKemEncapsulation p identity => ∃ story, Flows c config first p story ∧
    Greeted c config coins inbox identity p.session story ∧
    p.session.stored_key_accepted = false ∧ p.session.client_authenticated = false ∧
    p.secret = story.handshake c p.session.suite ∧
    ∀ authenticated main client server vouched, Logged c config coins inbox outputs
      ⟨p.session.suite, story.handshake c p.session.suite, authenticated, main, client, server, vouched⟩
  | .WaitCertificate p => ∃ identity story, Flows c config first p story ∧
    Greeted c config coins inbox identity p.session story ∧ Challenged c config identity p.session story ∧
    p.session.stored_key_accepted = false ∧ p.session.client_authenticated = false ∧
    p.secret = story.authenticated c p.session.suite false ∧
    ∀ main client server vouched, Logged c config coins inbox outputs
      ⟨p.session.suite, story.handshake c p.session.suite, p.secret, main, client, server, vouched⟩
  | .WaitFinished p .None => ∃ identity story, Flows c config first p story ∧
    Settled c config coins inbox identity p.session story ∧ p.session.stored_key_accepted = false ∧
    p.secret = story.main c p.session.suite false ∧
    ∀ client server vouched, Logged c config coins inbox outputs
      (story.plan c p.session.suite false client server vouched)
  | .WaitEndOfEarlyData p exporter | .WaitFinished p (.Some exporter) => ∃ identity story own,
    Flows c config first p story ∧
    Settled c config coins inbox identity p.session story ∧ p.session.stored_key_accepted = true ∧
    p.secret = story.main c p.session.suite true ∧
    Vouched c config.profile .Server first story.reading p.session.suite p.secret outputs own ∧
    exporter = own.secret c p.session.suite p.secret .ExporterMain ∧
    ∀ client, Logged c config coins inbox outputs (story.plan c p.session.suite true client own true)
  | .Connected ⟨session, exporter⟩ => ∃ identity story own client,
    let main := story.main c session.suite session.stored_key_accepted
    Settled c config coins inbox identity session story ∧
    Vouched c config.profile .Server first story.reading session.suite main outputs own ∧
    Verified c config.profile .Client first story.reading session.suite main inbox client ∧
    exporter = own.secret c session.suite main .ExporterMain ∧
    Logged c config coins inbox outputs (story.plan c session.suite session.stored_key_accepted client own true)
  | .Failed _ => True

end Kemtls.Server
