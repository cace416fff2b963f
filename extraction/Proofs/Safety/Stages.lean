import Proofs.Safety.Post

/-! # The stages of the key schedule, and what each KEM operation yields -/

namespace Kemtls

open kemtls_spec key_schedule handshake authentication message

variable {B : Type} (c : Primitives B) (origins : Origins B) (suite group : u16) (pdk : Bool)
  (chain : List (CertificateEntry B))

def AtHandshake (secret : B) : Prop :=
  ∃ SSe input, secret = next_secret.fn c suite (early_secret.fn c suite input) SSe ∧
    origins.SSe group SSe ∧ if pdk then origins.storedSSs input else input = zero.fn c suite

/-- SSe and SSs are in, and only the last input is missing. -/
def BeforeMain (secret : B) : Prop :=
  ∃ SSe SSs, (∀ last, next_secret.fn c suite secret last = mainSecret c suite pdk SSe SSs last) ∧
    origins.SSe group SSe ∧ if pdk then origins.storedSSs SSs else origins.certifiedSSs chain SSs

variable {c origins suite group pdk chain} {secret input SSe : B}

@[simp] theorem atHandshake_stored (ephemeral : origins.SSe group SSe) (stored : origins.storedSSs input) :
    AtHandshake c origins suite group true (next_secret.fn c suite (early_secret.fn c suite input) SSe) :=
  ⟨SSe, input, rfl, ephemeral, stored⟩

@[simp] theorem atHandshake_full (ephemeral : origins.SSe group SSe) :
    AtHandshake c origins suite group false
      (next_secret.fn c suite (early_secret.fn c suite (zero.fn c suite)) SSe) :=
  ⟨SSe, _, rfl, ephemeral, rfl⟩

@[simp] theorem beforeMain_stored (stage : AtHandshake c origins suite group true secret) :
    BeforeMain c origins suite group true chain secret := by
  obtain ⟨SSe, SSs, rfl, ephemeral, stored⟩ := stage
  exact ⟨SSe, SSs, fun _ => rfl, ephemeral, stored⟩

@[simp] theorem beforeMain_full (stage : AtHandshake c origins suite group false secret)
    (certified : origins.certifiedSSs chain input) :
    BeforeMain c origins suite group false chain (next_secret.fn c suite secret input) := by
  obtain ⟨SSe, _, rfl, ephemeral, rfl : _ = _⟩ := stage
  exact ⟨SSe, input, fun _ => rfl, ephemeral, certified⟩

variable {retried early : Bool} {name protocol : Maybe B}

@[simp] theorem isMain_anonymous (stage : BeforeMain c origins suite group pdk chain secret) :
    IsMain c origins ⟨suite, group, retried, pdk, early, false, name, protocol, chain⟩
      (next_secret.fn c suite secret (zero.fn c suite)) := by
  obtain ⟨SSe, SSs, schedule, ephemeral, server⟩ := stage
  exact ⟨SSe, SSs, _, schedule _, ephemeral, server, rfl⟩

@[simp] theorem isMain_authenticated (stage : BeforeMain c origins suite group pdk chain secret)
    (client : origins.SSc chain input) :
    IsMain c origins ⟨suite, group, retried, pdk, early, true, name, protocol, chain⟩
      (next_secret.fn c suite secret input) := by
  obtain ⟨SSe, SSs, schedule, ephemeral, server⟩ := stage
  exact ⟨SSe, SSs, _, schedule _, ephemeral, server, client⟩

attribute [simp] ApplicationKey.updated

section Finished

variable {used : profile.Profile} {sender : Role} {main raw : B} {before part whole longer : List B}
  {key : output.TrafficKey B}

theorem ThroughFinished.sent
    (encoded : c.encode used (.Finished (verify_data.fn c suite (finished_key.fn c used suite main sender) before)) = .Some raw)
    (ends : part = before ++ [raw] := by simp) (starts : part <+: whole := by simp) :
    ThroughFinished c used sender suite main part whole :=
  ⟨starts, before, raw, ends, .inl encoded⟩

theorem ThroughFinished.verified {tag} (decoded : c.decode used raw = .Some (.Finished tag))
    (valid : c.equal tag (verify_data.fn c suite (finished_key.fn c used suite main sender) before))
    (starts : before ++ [raw] <+: whole := by simp) :
    ThroughFinished c used sender suite main (before ++ [raw]) whole :=
  ⟨starts, before, raw, rfl, .inr ⟨tag, decoded, valid⟩⟩

theorem ApplicationKey.later (derived : ApplicationKey c used sender suite main whole key) (more : List B) :
    ApplicationKey c used sender suite main (whole ++ more) key := by
  induction derived with
  | derived through => exact .derived ⟨through.1.trans (List.prefix_append ..), through.2⟩
  | updated _ ih => exact ih.updated

theorem ExporterSecret.later (derived : ExporterSecret c used suite main whole secret) (more : List B) :
    ExporterSecret c used suite main (whole ++ more) secret :=
  derived.imp fun _ ⟨through, same⟩ => ⟨⟨through.1.trans (List.prefix_append ..), through.2⟩, same⟩

theorem ApplicationKey.epoch (derived : ApplicationKey c used sender suite main whole key) :
    key.epoch = .Application := by
  cases derived <;> rfl

end Finished

theorem encapsulate_to_chain_post {profile peer schemes coins} :
    Post (encapsulate_to_chain.fn c profile peer schemes chain coins) fun made =>
      EncapsulatedTo c profile peer (match peer with | .Server _ => .Server | .Client => .Client)
        coins chain made.secret := by
  unfold encapsulate_to_chain.fn
  refine .skip fun _ => .skip fun _ => .then (fun _ valid => valid) fun key valid => .skip fun _ => ?_
  cases peer <;> exact post_present.2 fun made encapsulated => ⟨key, made, valid, encapsulated, rfl⟩

theorem open_ciphertext_post {profile owner identity ciphertext} :
    Post (open_ciphertext.fn c profile owner identity ciphertext)
      (DecapsulatedBy c profile owner identity) :=
  post_present.2 fun _ opened => ⟨ciphertext, opened⟩

theorem open_encapsulation_post {profile owner identity message} :
    Post (open_encapsulation.fn c profile owner identity message)
      (DecapsulatedBy c profile owner identity) :=
  .skip fun _ => open_ciphertext_post

end Kemtls
