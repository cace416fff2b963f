import Proofs.Safety.ClientFacts
import Proofs.Safety.OneReading
import Proofs.Safety.ServerFacts
import Proofs.Security.Public

/-! # What the specification's functions give on terms -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule extension
open kemtls_spec.base.list (Entry firstUnder)

variable {w : World} {used : profile.Profile} {raw : Term} {message : Message Term}

@[simp] theorem encode_iff : symbolic.encode used message = .Some raw ↔ raw = wire message := by
  simp [symbolic, eq_comm]

@[simp] theorem decode_iff : symbolic.decode used raw = .Some message ↔ raw = wire message := by
  simp only [symbolic]
  split
  · exact ⟨by rintro ⟨⟩; simp [*], by rintro rfl; simp⟩
  · exact ⟨nofun, by rintro rfl; simp_all⟩

@[simp] theorem received_iff {inbox} : Received symbolic used inbox message ↔ wire message ∈ inbox := by
  simp [Received]

@[simp] theorem equal_iff {one two} : symbolic.equal one two ↔ one = two := by simp [symbolic]
@[simp] theorem literal_eq {text} : symbolic.literal text = .bytes text := rfl
@[simp] theorem empty_eq : empty.fn symbolic = .bytes [] := rfl
@[simp] theorem fingerprint_eq {key} : symbolic.fingerprint key = .digest key.key := rfl

theorem ideal_transcripts : IdealTranscripts symbolic used where
  absorb_injective := Term.absorbed.inj
  absorb_ne_start := nofun
  digest_injective := Term.digest.inj
  one_meaning := by simp +contextual [Means]

/-! ## KEMs and certificates -/

def encapsulation (recipient coins : Term) : Encapsulation Term :=
  ⟨.ciphertext recipient (.shared recipient coins) coins, .shared recipient coins⟩

theorem encapsulate_ok {key coins made} (ok : encapsulate coins key = .Ok made) :
    ∃ recipient, key = .publicKey recipient ∧ made = encapsulation recipient coins := by
  cases key <;> cases ok
  exact ⟨_, rfl, rfl⟩

/-- SSs or SSc, from the KEM's secret. -/
def authSecret (owner : Role) (secret : Term) : Term := auth_secret.fn symbolic standard owner .MlKem768 secret

@[simp] theorem public_authSecret {owner secret} : Public w (authSecret owner secret) ↔ Public w secret := by
  cases owner <;> rfl

@[simp] theorem authSecret_ne_zero {owner secret suite} : authSecret owner secret ≠ zero.fn symbolic suite := by
  cases owner <;> nofun

theorem encapsulate_to_ok {owner key coins made} (ok : encapsulate_to.fn symbolic standard owner key coins = .Ok made) :
    ∃ recipient, key.key = .publicKey recipient ∧
      made = ⟨.ciphertext recipient (.shared recipient coins) coins, authSecret owner (.shared recipient coins)⟩ := by
  obtain ⟨_, key⟩ := key
  cases key <;> cases ok
  exact ⟨_, rfl, by cases owner <;> rfl⟩

theorem decapsulate_as_ok {owner kem key ciphertext secret}
    (ok : decapsulate_as.fn symbolic standard owner kem key ciphertext = .Ok secret) :
    secret = authSecret owner (decapsulate key ciphertext) := by
  cases ok
  cases owner <;> rfl

/-- An honest ciphertext gives a secret that needs the recipient's key or the sender's coins. -/
theorem Public.decapsulated {key recipient coins}
    (known : Public w (decapsulate key (.ciphertext recipient (.shared recipient coins) coins))) :
    Public w key ∨ Public w coins := by
  simp only [decapsulate] at known
  split at known <;> simp_all

theorem validate_ok {peer chain key} (ok : validate peer chain = .Ok key) :
    ∃ name, chain = chainOf name key.key ∧ ∀ wanted, peer = .Server wanted → wanted = .number name := by
  unfold validate at ok
  repeat' split at ok
  all_goals cases ok
  all_goals exact ⟨_, rfl, by simp_all⟩

@[simp] theorem chainOf_injective {name key name' key'} :
    chainOf name key = chainOf name' key' ↔ name = name' ∧ key = key' := by
  simp [chainOf]

@[simp] theorem covers_name_iff {own name} : symbolic.covers_name (identityOf own) name ↔ name = .number own := by
  by_cases same : name = .number own <;> simp [symbolic, hasName, validate, identityOf, chainOf, same]

theorem encapsulatedTo_ok {received peer owner coins chain secret}
    (made : EncapsulatedTo symbolic used received peer owner coins chain secret) (same : used = standard) :
    ∃ name key, chain = chainOf name (.publicKey key) ∧ (∀ wanted, peer = .Server wanted → wanted = .number name) ∧
      secret = authSecret owner (.shared key coins) := by
  subst same
  obtain ⟨-, key, _, valid, encapsulated, rfl⟩ := made
  obtain ⟨name, rfl, named⟩ := validate_ok valid
  obtain ⟨recipient, isKey, rfl⟩ := encapsulate_to_ok encapsulated
  exact ⟨name, recipient, by rw [isKey], named, rfl⟩

/-! ## Finished -/

theorem finishedMac_eq {sender suite main before} : finishedMac symbolic standard sender suite main before =
    .mac (finished_key.fn symbolic standard suite main sender) (.digest before) := rfl

theorem finished_key_injective {suite main sender suite' main' sender'}
    (same : finished_key.fn symbolic standard suite main sender = finished_key.fn symbolic standard suite' main' sender') :
    main = main' ∧ sender = sender' := by
  cases sender <;> cases sender' <;> obtain ⟨main, label, -⟩ := Term.expand.inj same <;>
    first | exact ⟨main, rfl⟩ | exact absurd label (by decide)

/-! ## Extensions -/

section

variable {V : Type} {code : u16} {others : List (Entry V)}

@[simp] theorem firstUnder_optional {condition : Prop} [Decidable condition] {entry : Entry V} :
    firstUnder code ((if condition then [entry] else []) ++ others) =
      if condition ∧ entry.code = code then .Some entry.value else firstUnder code others := by
  by_cases condition <;> simp [firstUnder, *]

@[simp] theorem firstUnder_unless {condition : Prop} [Decidable condition] {entry : Entry V} :
    firstUnder code ((if condition then [] else [entry]) ++ others) =
      if ¬condition ∧ entry.code = code then .Some entry.value else firstUnder code others := by
  by_cases condition <;> simp [firstUnder, *]

@[simp] theorem firstUnder_last {condition : Prop} [Decidable condition] {entry : Entry V} :
    firstUnder code (if condition then [entry] else []) =
      if condition ∧ entry.code = code then .Some entry.value else .None := by
  by_cases condition <;> simp [firstUnder, *]

end

@[simp] theorem standard_stored_auth_key : standard.stored_auth_key = 0xff30 := rfl
@[simp] theorem standard_early_auth : standard.early_auth = 0xff31 := rfl
@[simp] theorem standard_early_data : standard.early_data_in_server_hello = false := rfl

attribute [scoped simp] firstUnder extension.fn algorithm_extensions.fn cookie_extension.fn has.fn SERVER_NAME
  SUPPORTED_GROUPS SIGNATURE_ALGORITHMS ALPN EARLY_DATA SUPPORTED_VERSIONS COOKIE SIGNATURE_ALGORITHMS_CERT KEY_SHARE
  flattenBody

/-- What a server reads in a client's own ClientHello. -/
theorem read_helloWith {config : client.Config Term} {coins echo group pair stored earlyAuth earlyData}
    (used : config.profile = standard) :
    let extensions := (Client.helloWith symbolic config coins echo group pair stored earlyAuth earlyData).extensions
    listed.fn extensions SUPPORTED_GROUPS = .Some config.groups ∧
    key_shares.fn extensions = .Some [⟨group, pair.public_key⟩] ∧
    (client.offer.names_the_server.fn config → host_name.fn extensions = .Some config.server_name) ∧
    ∀ named, stored_key.fn extensions standard = .Some named → ∃ key made, config.stored_key = .Some key ∧
      stored = .Some made ∧ named = ⟨.digest key.key, made.ciphertext⟩ := by
  simp only [Client.helloWith, client.offer.hello_extensions.fn, used]
  cases echo <;> cases config.stored_key <;> cases stored <;>
    simp +contextual [listed.fn, key_shares.fn, host_name.fn, stored_key.fn]

/-- What a client reads in a server's own ServerHello. -/
theorem read_answerWith {config : server.Config Term} {coins hello suite group ciphertext pdk earlyAuth earlyData}
    (used : config.profile = standard) :
    let extensions := (Server.answerWith config coins hello suite group ciphertext pdk earlyAuth earlyData).extensions
    key_share.fn extensions = .Some ⟨group, ciphertext⟩ ∧ has.fn extensions standard.stored_auth_key = pdk ∧
    has.fn extensions EARLY_DATA = false := by
  cases pdk <;> simp [Server.answerWith, key_share.fn, used]

theorem read_extensionsWith {config : server.Config Term} {covered chosen earlyData}
    (used : config.profile = standard) :
    let extensions := Server.extensionsWith config covered chosen earlyData
    protocol.fn extensions = chosen ∧ has.fn extensions EARLY_DATA = earlyData := by
  cases chosen <;> cases earlyData <;>
    simp [Server.extensionsWith, server.answer.protocol_extension.fn, protocol.fn, used]

end Kemtls.Security
