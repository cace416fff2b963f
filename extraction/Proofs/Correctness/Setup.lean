import Proofs.Correctness.Branch
import Proofs.Runs

/-! # An honest client and server, and what is assumed of their primitives -/

noncomputable section

namespace Kemtls

open kemtls_spec crypto message extension
open kemtls_spec.base.list (Entry)

/-- Everything that the two parties start from. -/
structure Setup (B : Type) extends Branch where
  suite : u16
  group : u16
  /-- The client's first group, if there is a retry. -/
  refusedGroup : u16
  schemes : List u16
  caScheme : u16
  maxChain : usize
  name : B
  serverIdentity : Identity B
  clientIdentity : Identity B
  clientCoins : client.Randomness B
  serverCoins : server.Randomness B
  /-- This and the rest are only names for what the KEMs return on those coins: see `Honest`. -/
  share : KeyPair B
  refusedShare : KeyPair B
  toShare : Encapsulation B
  toStoredKey : Encapsulation B
  toServer : Encapsulation B
  toClient : Encapsulation B

variable {B : Type} (c : Primitives B) (setup : Setup B)

def standardProfile : profile.Profile := profile.standard.fn ⟨⟩

def Setup.client : client.Config B where
  profile := standardProfile
  suites := [setup.suite]
  groups := if setup.retry then [setup.refusedGroup, setup.group] else [setup.group]
  schemes := setup.schemes
  ca_schemes := [setup.caScheme]
  max_chain_length := setup.maxChain
  server_name := setup.name
  by_address := false
  send_server_name := true
  protocols := []
  identity := if setup.hasCertificate then .Some setup.clientIdentity else .None
  stored_key := if setup.pdk then .Some setup.serverIdentity.public_key else .None
  early_auth := setup.earlyAuth
  early_data := setup.earlyData
  compatibility_mode := false

def Setup.server : server.Config B where
  profile := standardProfile
  suites := [setup.suite]
  groups := [setup.group]
  identities := [setup.serverIdentity]
  client_auth := setup.clientAuth
  schemes := setup.schemes
  ca_schemes := [setup.caScheme]
  max_chain_length := setup.maxChain
  known_schemes := setup.schemes
  protocols := []
  accept_stored_key := setup.allowsStoredKey
  early_data := setup.allowsEarlyData
  send_cookie := setup.cookie

/-! ## Their messages -/

/-- An encapsulation to an identity, with its secret made into SSs or SSc. -/
def authenticating (owner : key_schedule.Role) (identity : Identity B) (made : Encapsulation B) : Encapsulation B :=
  ⟨made.ciphertext, key_schedule.auth_secret.fn c standardProfile owner identity.public_key.kem made.secret⟩

def Setup.stored : Maybe (Encapsulation B) :=
  if setup.pdk then .Some (authenticating c .Server setup.serverIdentity setup.toStoredKey) else .None

def Setup.extensions (cookie certificate data : Bool) (group : u16) (share : KeyPair B) : List (Entry (Body B)) :=
  client.offer.hello_extensions.fn c setup.client (if cookie then .Some setup.serverCoins.cookie else .None)
    group share (setup.stored c) ++
  (if certificate then [⟨standardProfile.early_auth, .Empty⟩] else []) ++
  (if data then [⟨EARLY_DATA, .Empty⟩] else [])

def Setup.hello (extensions : List (Entry (Body B))) : ClientHello B :=
  ⟨profile.TLS_1_2, setup.clientCoins.random, empty.fn c, [setup.suite], c.literal [0], extensions⟩

/-- The ClientHello that gets a HelloRetryRequest. -/
def Setup.refusedHello : ClientHello B := setup.hello c <|
  setup.extensions c false setup.offersCertificate setup.offersData setup.refusedGroup setup.refusedShare

/-- The ClientHello that gets a ServerHello. -/
def Setup.answeredHello : ClientHello B := setup.hello c <|
  setup.extensions c (setup.retry && setup.cookie) setup.sendsCertificate setup.sendsData setup.group setup.share

def Setup.answer (random : B) (extensions : List (Entry (Body B))) : ServerHello B :=
  ⟨profile.TLS_1_2, random, empty.fn c, setup.suite, 0, ⟨SUPPORTED_VERSIONS, .Code profile.TLS_1_3⟩ :: extensions⟩

def Setup.retryRequest : ServerHello B := setup.answer c (c.literal (retry_random.fn ⟨⟩)) <|
  ⟨KEY_SHARE, .Code setup.group⟩ :: if setup.cookie then [⟨COOKIE, .Cookie setup.serverCoins.cookie⟩] else []

/-- The messages that these two parties encode. Only a MAC and a hash are left open. -/
def Setup.Sends : Message B → Prop
  | .ClientHello hello => hello = setup.answeredHello c ∨ setup.retry ∧ hello = setup.refusedHello c
  | .ServerHello hello => setup.retry ∧ hello = setup.retryRequest c ∨
    hello = setup.answer c setup.serverCoins.random (⟨KEY_SHARE, .KeyShare ⟨setup.group, setup.toShare.ciphertext⟩⟩ ::
      (if setup.acceptsKey then [⟨standardProfile.stored_auth_key, .StoredKeyAccepted⟩] else []) ++
      (if setup.acceptsCertificate then [⟨standardProfile.early_auth, .Empty⟩] else []))
  | .EncryptedExtensions extensions =>
    extensions = ⟨SERVER_NAME, .Empty⟩ :: if setup.acceptsData then [⟨EARLY_DATA, .Empty⟩] else []
  | .CertificateRequest request => request = ⟨empty.fn c, algorithm_extensions.fn setup.schemes [setup.caScheme]⟩
  | .Certificate certificate => certificate = ⟨empty.fn c, setup.serverIdentity.chain⟩ ∨
    certificate = ⟨empty.fn c, if setup.hasCertificate then setup.clientIdentity.chain else []⟩
  | .KemEncapsulation message => setup.acceptsKey = false ∧ message = ⟨empty.fn c, setup.toServer.ciphertext⟩ ∨
    setup.authenticatesClient ∧ message = ⟨empty.fn c, setup.toClient.ciphertext⟩
  | .Finished tag => ∃ hash key data, tag = c.hmac hash key data
  | .MessageHash hash => setup.retry ∧ ∃ running, hash = c.digest running
  | .EndOfEarlyData => True
  | _ => False

/-! ## The hypotheses -/

/-- Encapsulating to the identity with these coins gives `made`, which decapsulates. -/
structure Opens (identity : Identity B) (coins : B) (made : Encapsulation B) : Prop where
  encapsulates : c.encapsulate identity.public_key coins = .Ok made
  decapsulates : c.decapsulate identity.public_key.kem identity.private_key made.ciphertext = .Ok made.secret

/-- The identity's KEM is in use, and the peer accepts its chain. -/
structure Certified (peer : Peer B) (identity : Identity B) : Prop where
  listed : profile.scheme_of.fn standardProfile identity.public_key.kem ∈ setup.schemes
  valid : c.validate_chain peer identity.chain = .Ok identity.public_key
  not_empty : identity.chain ≠ []
  short : base.sizeOfList identity.chain ≤ setup.maxChain
  no_extensions : ∀ entry ∈ identity.chain, entry.extensions = []

structure Honest : Prop where
  viable : setup.Viable
  equal_self : ∀ value, c.equal value value
  hmac_length : ∀ hash key data, c.has_hash_length hash (c.hmac hash key data)
  /-- On real bytes: each field fits its length. -/
  encodes : ∀ message, setup.Sends c message → ∃ raw, c.encode standardProfile message = .Some raw
  decodes : ∀ {message raw}, c.encode standardProfile message = .Some raw →
    c.decode standardProfile raw = .Some message
  refused_share : setup.retry → setup.refusedGroup ≠ setup.group ∧
    c.generate_share setup.refusedGroup setup.clientCoins.key_share_seed = .Some setup.refusedShare
  share : c.generate_share setup.group
    (if setup.retry then setup.clientCoins.retry_key_share_seed else setup.clientCoins.key_share_seed) = .Some setup.share
  to_share : c.encapsulate_share setup.group setup.share.public_key setup.serverCoins.key_share_coins = .Ok setup.toShare
  from_share : c.decapsulate_share setup.group setup.share.private_key setup.toShare.ciphertext = .Ok setup.toShare.secret
  not_retry : c.equal setup.serverCoins.random (c.literal (retry_random.fn ⟨⟩)) = false
  covers_name : c.covers_name setup.serverIdentity setup.name
  server : Certified c setup (.Server setup.name) setup.serverIdentity
  to_stored_key : setup.pdk → Opens c setup.serverIdentity setup.clientCoins.stored_key_coins setup.toStoredKey
  to_server : setup.acceptsKey = false → Opens c setup.serverIdentity setup.clientCoins.auth_coins setup.toServer
  client : setup.authenticatesClient → Certified c setup .Client setup.clientIdentity ∧
    Opens c setup.clientIdentity setup.serverCoins.auth_coins setup.toClient
  /-- What `trusted = false` means. -/
  distrusted : setup.trusted = false →
    ∃ alert, alert ≠ .InternalError ∧ c.validate_chain .Client setup.clientIdentity.chain = .Err alert
  /-- What `fresh` means. -/
  filter : setup.sendsData → ∀ raw, c.encode standardProfile (.ClientHello (setup.answeredHello c)) = .Some raw →
    c.is_first_use raw = setup.fresh

end Kemtls
