import Proofs.Vocabulary

/-! # An honest client and server on a faithful network -/

noncomputable section

namespace Kemtls

open kemtls_spec crypto handshake connected message

/-- Everything that the two parties start from. -/
structure Setup (B : Type) where
  /-- The variant. -/
  pdk : Bool
  mutualAuth : Bool
  /-- Whether both ends want 0-RTT, which only PDK has. -/
  earlyData : Bool
  suite : u16
  group : u16
  schemes : List u16
  caScheme : u16
  name : B
  serverIdentity : Identity B
  clientIdentity : Identity B
  clientCoins : client.Randomness B
  serverCoins : server.Randomness B

variable {B : Type} (c : Primitives B) (setup : Setup B)

def standardProfile : profile.Profile := profile.standard.fn ⟨⟩

def Setup.client : client.Config B where
  profile := standardProfile
  suites := [setup.suite]
  groups := [setup.group]
  schemes := setup.schemes
  ca_schemes := [setup.caScheme]
  server_name := setup.name
  by_address := false
  send_server_name := true
  protocols := []
  identity := if setup.mutualAuth then .Some setup.clientIdentity else .None
  stored_key := if setup.pdk then .Some setup.serverIdentity.public_key else .None
  early_auth := setup.mutualAuth
  early_data := setup.earlyData
  compatibility_mode := false

def Setup.server : server.Config B where
  profile := standardProfile
  suites := [setup.suite]
  groups := [setup.group]
  identities := [setup.serverIdentity]
  client_auth := if setup.mutualAuth then .Required else .Off
  schemes := setup.schemes
  ca_schemes := [setup.caScheme]
  protocols := []
  early_data := setup.earlyData
  send_cookie := false

/-! ## The hypotheses -/

/-- The coins of SSs. -/
def Setup.serverAuthCoins : B :=
  if setup.pdk then setup.clientCoins.stored_key_coins else setup.clientCoins.auth_coins

open extension key_schedule in
/-- The messages that these two parties send. Only a Finished's MAC is left open. -/
def Setup.Sends : Message B → Prop
  | .ClientHello hello => ∃ pair SSs,
    c.generate_share setup.group setup.clientCoins.key_share_seed = .Some pair ∧
    encapsulate_to.fn c standardProfile .Server setup.serverIdentity.public_key setup.serverAuthCoins = .Some SSs ∧
    hello = ⟨profile.TLS_1_2, setup.clientCoins.random, empty.fn c, [setup.suite], c.literal [0],
      client.hello.hello_extensions.fn c setup.client .None setup.group pair (if setup.pdk then .Some SSs else .None) ++
      (if setup.pdk && setup.mutualAuth then [⟨standardProfile.early_auth, .Empty⟩] else []) ++
      (if setup.pdk && setup.earlyData then [⟨EARLY_DATA, .Empty⟩] else [])⟩
  | .ServerHello hello => ∃ pair SSe,
    c.generate_share setup.group setup.clientCoins.key_share_seed = .Some pair ∧
    c.encapsulate_share setup.group pair.public_key setup.serverCoins.key_share_coins = .Some SSe ∧
    hello = ⟨profile.TLS_1_2, setup.serverCoins.random, empty.fn c, setup.suite, 0,
      [⟨SUPPORTED_VERSIONS, .Code profile.TLS_1_3⟩, ⟨KEY_SHARE, .KeyShare ⟨setup.group, SSe.ciphertext⟩⟩] ++
      (if setup.pdk then [⟨standardProfile.stored_auth_key, .StoredKeyAccepted⟩] else []) ++
      (if setup.pdk && setup.mutualAuth then [⟨standardProfile.early_auth, .Empty⟩] else [])⟩
  | .EncryptedExtensions extensions =>
    extensions = ⟨SERVER_NAME, .Empty⟩ :: if setup.pdk && setup.earlyData then [⟨EARLY_DATA, .Empty⟩] else []
  | .CertificateRequest request => request = ⟨empty.fn c, algorithm_extensions.fn setup.schemes [setup.caScheme]⟩
  | .Certificate certificate => certificate = ⟨empty.fn c, setup.serverIdentity.chain⟩ ∨
    setup.mutualAuth ∧ certificate = ⟨empty.fn c, setup.clientIdentity.chain⟩
  | .KemEncapsulation message =>
    (∃ SSs, encapsulate_to.fn c standardProfile .Server setup.serverIdentity.public_key setup.serverAuthCoins = .Some SSs ∧
      message = ⟨empty.fn c, SSs.ciphertext⟩) ∨
    (∃ SSc, encapsulate_to.fn c standardProfile .Client setup.clientIdentity.public_key setup.serverCoins.auth_coins = .Some SSc ∧
      setup.mutualAuth ∧ message = ⟨empty.fn c, SSc.ciphertext⟩)
  | .Finished tag => ∃ hash key data, tag = c.hmac hash key data
  | .EndOfEarlyData => True
  | _ => False

/-- One encapsulation to the identity, with these coins, decapsulates. Its KEM is in use, and the peer
accepts its chain. -/
structure Certified (schemes : List u16) (peer : Peer B) (identity : Identity B) (coins : B) : Prop where
  kem_correct : ∃ made, c.encapsulate identity.public_key coins = .Some made ∧
    c.decapsulate identity.public_key.kem identity.private_key made.ciphertext = .Some made.secret
  listed : profile.scheme_of.fn standardProfile identity.public_key.kem ∈ schemes
  valid : c.validate_chain peer identity.chain = .Ok identity.public_key
  not_empty : identity.chain ≠ []
  short : identity.chain.length ≤ 32
  no_extensions : ∀ entry ∈ identity.chain, entry.extensions = []

structure Honest : Prop where
  equal_self : ∀ value, c.equal value value
  hmac_length : ∀ hash key data, c.has_hash_length hash (c.hmac hash key data)
  /-- On real bytes: each field fits its length. -/
  encodes : ∀ message, setup.Sends c message → ∃ raw, c.encode standardProfile message = .Some raw
  decodes : ∀ {message raw}, c.encode standardProfile message = .Some raw →
    c.decode standardProfile raw = .Some message
  share_correct : ∃ pair made,
    c.generate_share setup.group setup.clientCoins.key_share_seed = .Some pair ∧
    c.encapsulate_share setup.group pair.public_key setup.serverCoins.key_share_coins = .Some made ∧
    c.decapsulate_share setup.group pair.private_key made.ciphertext = .Some made.secret
  not_retry : c.equal setup.serverCoins.random (c.literal (retry_random.fn ⟨⟩)) = false
  covers_name : c.covers_name setup.serverIdentity.chain setup.name
  server : Certified c setup.schemes (.Server setup.name) setup.serverIdentity setup.serverAuthCoins
  client : setup.mutualAuth → Certified c setup.schemes .Client setup.clientIdentity setup.serverCoins.auth_coins

/-! ## The run -/

structure Network (B : Type) where
  client : client.State B
  server : server.State B
  toServer : List B
  toClient : List B
  /-- Every message sent so far. -/
  log : List B

def Network.hasFailed (network : Network B) : Bool :=
  network.client matches .Failed _ || network.server matches .Failed _

/-- Delivers up to `limit` messages in order, and stops if a party fails. -/
def deliver : (limit : Nat) → Network B → Network B
  | 0, network => network
  | limit + 1, network =>
    if network.hasFailed then network else
    match network.toServer, network.toClient with
    | raw :: toServer, toClient =>
      let next := server.step.fn c setup.server setup.serverCoins network.server raw
      deliver limit ⟨network.client, next._0, toServer, toClient ++ sent next._1, network.log ++ sent next._1⟩
    | [], raw :: toClient =>
      let next := client.step.fn c setup.client setup.clientCoins network.client raw
      deliver limit ⟨next._0, network.server, sent next._1, toClient, network.log ++ sent next._1⟩
    | [], [] => network

/-- The longest of these handshakes has ten messages. -/
def exchange : Network B :=
  let first := client.start.fn c setup.client setup.clientCoins
  deliver c setup 10 ⟨first._0, .WaitClientHello, sent first._1, [], sent first._1⟩

/-! ## The outcome -/

/-- Both are connected in the intended variant, with the same secrets, and with exactly the
messages sent as their transcript. -/
def Agreed (network : Network B) : Prop :=
  ∃ client server, network.client = .Connected client ∧ network.server = .Connected server ∧
    client.write_key = server.read_key ∧ client.read_key = server.write_key ∧
    client.main = server.main ∧ client.exporter = server.exporter ∧
    client.transcript = network.log ∧ server.transcript = network.log ∧
    ∀ session ∈ [client.session, server.session],
      session.stored_key_accepted = setup.pdk ∧ session.client_authenticated = setup.mutualAuth ∧
      session.early_data_accepted = (setup.pdk && setup.earlyData)

end Kemtls
