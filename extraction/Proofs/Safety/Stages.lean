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

attribute [simp] ApplicationKey.derived ApplicationKey.updated

@[simp] theorem ApplicationKey.is_derived {main : B} {label : Label} {transcript : List B} :
    ∃ other, derive_secret.fn c suite main label transcript = derive_secret.fn c suite main label other :=
  ⟨_, rfl⟩

theorem ApplicationKey.epoch {main : B} {label : Label} {key : output.TrafficKey B}
    (derived : ApplicationKey c suite main label key) : key.epoch = .Application := by
  cases derived <;> rfl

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
