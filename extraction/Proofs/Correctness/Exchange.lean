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

/-- The identity's key pair is correct, its KEM is in use, and the peer accepts its chain. -/
structure Certified (schemes : List u16) (peer : Peer B) (identity : Identity B) : Prop where
  kem_correct : ∀ coins, ∃ made, c.encapsulate identity.public_key coins = .Some made ∧
    c.decapsulate identity.public_key.kem identity.private_key made.ciphertext = .Some made.secret
  listed : profile.scheme_of.fn standardProfile identity.public_key.kem ∈ schemes
  valid : c.validate_chain peer identity.chain = .Ok identity.public_key
  not_empty : identity.chain ≠ []
  short : identity.chain.length ≤ 32
  no_extensions : ∀ entry ∈ identity.chain, entry.extensions = []

structure Honest : Prop where
  equal_self : ∀ value, c.equal value value
  hmac_length : ∀ hash key data, c.has_hash_length hash (c.hmac hash key data)
  decodes : ∀ {message raw}, c.encode standardProfile message = .Some raw →
    c.decode standardProfile raw = .Some message
  share_correct : ∃ pair made,
    c.generate_share setup.group setup.clientCoins.key_share_seed = .Some pair ∧
    c.encapsulate_share setup.group pair.public_key setup.serverCoins.key_share_coins = .Some made ∧
    c.decapsulate_share setup.group pair.private_key made.ciphertext = .Some made.secret
  not_retry : c.equal setup.serverCoins.random (c.literal (retry_random.fn ⟨⟩)) = false
  covers_name : c.covers_name setup.serverIdentity.chain setup.name
  server : Certified c setup.schemes (.Server setup.name) setup.serverIdentity
  client : setup.mutualAuth → Certified c setup.schemes .Client setup.clientIdentity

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

/-! ## The outcomes -/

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

/-- A party gave up with `internal_error`, and the encoder refuses some message: on real bytes, a
field that does not fit its length. -/
def Unencodable (network : Network B) : Prop :=
  (network.client = .Failed .InternalError ∨ network.server = .Failed .InternalError) ∧
  ∃ message, c.encode standardProfile message = .None

end Kemtls
