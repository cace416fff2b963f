import Proofs.Records.Labels

/-! # Without collisions, an AEAD key tells its role, its epoch and how often it was updated -/

namespace Kemtls.Records

open kemtls_spec output key_schedule record.protection

variable {B : Type} {c : Primitives B}

theorem afterUpdates_epoch {key : TrafficKey B} {count} : (afterUpdates c key count).epoch = key.epoch := by
  induction count with
  | zero => rfl
  | succ _ ih => exact ih

/-- Reads a role and an epoch back from the text of their label. -/
noncomputable def owner (text : base.bytes.Bytes) : Option (Role × Epoch) :=
  ([Role.Client, .Server].flatMap fun role =>
    [Epoch.EarlyHandshake, .EarlyData, .Handshake, .AuthenticatedHandshake, .Application].map (role, ·)).find?
      fun (role, epoch) => (trafficLabel role epoch).map label_text.fn == some text

theorem owner_label {role epoch label} (named : trafficLabel role epoch = some label) :
    owner (label_text.fn label) = some (role, epoch) := by
  cases role <;> cases epoch <;> cases named <;> rfl

theorem secret_tells (injective : ExpandIsInjective c) {role role' key key' count count'}
    (labelled : Labelled c role key) (labelled' : Labelled c role' key')
    (same : (afterUpdates c key count).secret = (afterUpdates c key' count').secret) :
    role = role' ∧ key.epoch = key'.epoch ∧ count = count' := by
  obtain ⟨label, _, _, named, derived⟩ := labelled
  obtain ⟨label', _, _, named', derived'⟩ := labelled'
  have update : owner (label_text.fn .TrafficUpdate) = none := rfl
  have named := owner_label named
  have named' := owner_label named'
  induction count generalizing count' with
  | zero =>
    cases count'
    · rw [(injective (derived.symm.trans (same.trans derived'))).2.2, named'] at named
      simp_all
    · rw [(injective (derived.symm.trans same)).2.2, update] at named
      cases named
  | succ count ih =>
    cases count'
    · rw [← (injective (same.trans derived')).2.2, update] at named'
      cases named'
    · simpa using ih (injective same).2.1

theorem key_tells (injective : ExpandIsInjective c) {a b : Sealed B} (same : a.aeadKey c = b.aeadKey c) :
    a.key.secret = b.key.secret ∧ (traffic_keys.fn c a.key.suite a.key.secret)._1 = (traffic_keys.fn c b.key.suite b.key.secret)._1 := by
  have keys (suite secret) : ∃ length, traffic_keys.fn c suite secret =
      ⟨c.expand_label (profile.hash_of.fn suite) secret (label_text.fn .Key) (crypto.empty.fn c) length,
        c.expand_label (profile.hash_of.fn suite) secret (label_text.fn .Iv) (crypto.empty.fn c) 12⟩ := by
    simp only [traffic_keys.fn]
    split <;> exact ⟨_, rfl⟩
  obtain ⟨_, first⟩ := keys a.key.suite a.key.secret
  obtain ⟨_, second⟩ := keys b.key.suite b.key.secret
  simp only [Sealed.aeadKey, first, second] at same ⊢
  simp [injective same]

theorem nonce_tells {iv first second} (same : nonce.fn iv first = nonce.fn iv second) : first = second :=
  (UInt64.xor_right_inj _).1 (congrArg Nonce.low same)

end Kemtls.Records
