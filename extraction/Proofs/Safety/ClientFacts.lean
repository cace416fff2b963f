import Proofs.Safety.Story

/-! # The client's invariant: what it knows in each state -/

noncomputable section

namespace Kemtls.Client

open kemtls_spec client crypto key_schedule handshake connected output message extension

variable {B : Type} (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B) (first : B)

/-- The encapsulation to the stored key, if there is one. -/
def Stored (stored : Maybe (Encapsulation B)) : Prop :=
  ∀ made, stored = .Some made → ∃ key, config.stored_key = .Some key ∧
    encapsulate_to.fn c config.profile .Server key coins.stored_key_coins = .Ok made

def helloWith (cookie : Maybe B) (group : u16) (pair : KeyPair B) (stored : Maybe (Encapsulation B))
    (earlyAuth earlyData : Bool) : ClientHello B :=
  ⟨profile.TLS_1_2, coins.random, offer.session_id.fn c config coins, config.suites, c.literal [0],
    offer.hello_extensions.fn c config cookie group pair stored ++
      (if earlyAuth then [extension.fn config.profile.early_auth .Empty] else []) ++
      (if earlyData then [extension.fn EARLY_DATA .Empty] else [])⟩

/-- `hello` is one of the client's own, with this key share and this encapsulation. -/
def Offers (hello : ClientHello B) (group : u16) (pair : KeyPair B) (stored : Maybe (Encapsulation B)) : Prop :=
  OwnShare c coins group pair ∧ Stored c config coins stored ∧ ∃ echo earlyAuth earlyData,
    hello = helloWith c config coins echo group pair stored earlyAuth earlyData ∧
    (echo = .None ∨ ∃ request, Received c config.profile inbox (.ServerHello request) ∧
      echo = cookie.fn request.extensions)

def OwnChain (chain : List (CertificateEntry B)) : Prop :=
  ∃ identity, config.identity = .Some identity ∧ chain = identity.chain

inductive Says : Message B → Prop
  | hello {hello group pair stored} : Offers c config coins inbox hello group pair stored → Says (.ClientHello hello)
  | certificate {chain} : chain = [] ∨ OwnChain config chain → Says (authentication.certificate_message.fn c chain)
  | encapsulation {key made} : encapsulate_to.fn c config.profile .Server key coins.auth_coins = .Ok made →
    Says (authentication.encapsulation_message.fn c made.ciphertext)
  | endOfEarlyData : Says .EndOfEarlyData

abbrev voice : Voice B :=
  ⟨.Client, Says c config coins inbox, fun label SSs =>
    (origins c config coins inbox).storedSSs SSs ∧ (label = .ClientEarlyTraffic → config.early_data)⟩

section

variable (session : Session B) (story : Story B)

/-- What ServerHello settled. -/
def Greeted : Prop :=
  Received c config.profile inbox (.ServerHello story.answer) ∧ session.suite = story.answer.suite ∧
  session.stored_key_accepted = has.fn story.answer.extensions config.profile.stored_auth_key ∧
  ∃ pair stored share, Offers c config coins inbox story.hello session.group pair stored ∧
    key_share.fn story.answer.extensions = .Some share ∧ share.code = session.group ∧
    c.decapsulate_share session.group pair.private_key share.value = .Ok story.SSe ∧
    if session.stored_key_accepted then ∃ made, stored = .Some made ∧ story.early = made.secret
    else story.early = zero.fn c session.suite

/-- What EncryptedExtensions settled. -/
def Negotiated : Prop :=
  session.protocol = protocol.fn story.extensions ∧
  session.early_data_accepted = (has.fn story.answer.extensions EARLY_DATA || has.fn story.extensions EARLY_DATA)

/-- In a full handshake, SSs went to the first chain of the transcript. -/
def Challenged : Prop := session.stored_key_accepted = false →
  story.chains.head? = session.peer_chain ∧
  (origins c config coins inbox).certifiedSSs session.peer_chain story.middle

def OwnLast : Prop := ∀ chain, story.chains.getLast? = some chain → OwnChain config chain

def Answered : Prop :=
  if session.client_authenticated then OwnLast config story ∧
    (origins c config coins inbox).SSc session.peer_chain story.last
  else story.last = zero.fn c session.suite

/-- All that the Main secret rests on. -/
def Settled : Prop :=
  Greeted c config coins inbox session story ∧ Negotiated session story ∧
  Challenged c config coins inbox session story ∧ Answered c config coins inbox session story

end

variable (outputs : List (Output B))

abbrev Logged (plan : Plan B) : Prop := Follows c config.profile (voice c config coins inbox) plan outputs

abbrev Flows (p : Progress B) (story : Story B) : Prop :=
  Flowing c config.profile first story p.session.suite p.transcript p.client_handshake_key

/-- The latest secret is the Handshake secret. -/
structure AtHandshake (p : Progress B) (story : Story B) : Prop where
  flows : Flows c config first p story
  greeted : Greeted c config coins inbox p.session story
  secret : p.secret = story.handshake c p.session.suite
  log : ∀ authenticated main client server vouched, Logged c config coins inbox outputs
    ⟨p.session.suite, story.handshake c p.session.suite, authenticated, main, client, server, vouched⟩

/-- SSs is in, and only the last input is missing. -/
structure BeforeMain (p : Progress B) (story : Story B) : Prop where
  flows : Flows c config first p story
  greeted : Greeted c config coins inbox p.session story
  negotiated : Negotiated p.session story
  challenged : Challenged c config coins inbox p.session story
  secret : p.secret = story.authenticated c p.session.suite p.session.stored_key_accepted
  log : ∀ main client server vouched, Logged c config coins inbox outputs
    ⟨p.session.suite, story.handshake c p.session.suite, p.secret, main, client, server, vouched⟩

def Invariant : State B → Prop
  | .WaitServerHello offer => (∀ plan, Logged c config coins inbox outputs plan) ∧ ∃ hello,
    Offers c config coins inbox hello offer.group offer.share offer.stored ∧
    c.encode config.profile (.ClientHello hello) = .Some offer.hello ∧
    (∀ raw, offer.early_certificate = .Some raw → ∃ chain, OwnChain config chain ∧
      c.encode config.profile (authentication.certificate_message.fn c chain) = .Some raw) ∧
    (offer.retry = .None → offer.hello = first) ∧
    ∀ retry, offer.retry = .Some retry → ∃ request,
      Covers c config.profile first retry.transcript { answer := some request }
  | .WaitEncryptedExtensions p _ => ∃ story, AtHandshake c config coins inbox first outputs p story ∧
    p.session.early_data_accepted = has.fn story.answer.extensions EARLY_DATA ∧
    OwnLast config story ∧ (p.session.stored_key_accepted = false → story.chains = [])
  | .WaitCertificateOrRequest p | .WaitCertificate p _ => ∃ story,
    AtHandshake c config coins inbox first outputs p story ∧
    Negotiated p.session story ∧ p.session.stored_key_accepted = false ∧ story.chains = []
  | .WaitKemEncapsulation p => ∃ story, BeforeMain c config coins inbox first outputs p story ∧ OwnLast config story
  | .WaitFinished p => ∃ story, Flows c config first p story ∧ Settled c config coins inbox p.session story ∧
    p.secret = story.main c p.session.suite p.session.stored_key_accepted ∧
    if p.session.stored_key_accepted then ∀ client server vouched,
      Logged c config coins inbox outputs (story.plan c p.session.suite true client server vouched)
    else ∃ own, Vouched c config.profile .Client first story.reading p.session.suite p.secret outputs own ∧
      ∀ server, Logged c config coins inbox outputs (story.plan c p.session.suite false own server true)
  | .Connected ⟨session, exporter⟩ => ∃ story own server,
    let main := story.main c session.suite session.stored_key_accepted
    Settled c config coins inbox session story ∧
    Vouched c config.profile .Client first story.reading session.suite main outputs own ∧
    Verified c config.profile .Server first story.reading session.suite main inbox server ∧
    exporter = server.secret c session.suite main .ExporterMain ∧
    Logged c config coins inbox outputs (story.plan c session.suite session.stored_key_accepted own server true)
  | .Failed _ => True

end Kemtls.Client
