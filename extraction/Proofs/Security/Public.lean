import Proofs.Security.Words

/-!
# An upper bound on what the attacker knows

`Public` is defined by recursion on the term, so that a secrecy proof is a calculation.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule extension
open kemtls_spec.base.list (Entry firstUnder)

def IsStageLabel (text : List UInt8) : Prop := ∃ label, label ≠ Label.Derived ∧ text = label_text.fn label

@[simp] def Public (w : World) : Term → Prop
  | .number _ | .bytes _ | .publicKey _ | .absorbed .. | .digest _ => True
  | .pair left right | .extract left right => Public w left ∧ Public w right
  | .coin role id use =>
    use ∈ [.random, .sessionId, .cookie] ∨ use ∈ [.share, .retryShare] ∧ .coin role id use ∈ w.revealed
  | .longTerm name => w.Corrupt name
  | .certificate name key => key = .publicKey (.longTerm name) ∨ w.Corrupt name ∧ Public w key
  | .shared recipient coins => Public w recipient ∨ Public w coins
  | .ciphertext recipient secret coins => secret = .shared recipient coins ∨ Public w secret
  | .rejected key _ | .exported key _ | .data key => Public w key
  | .mac key input => Public w key ∨ ∃ epoch, w.Gave (.Send epoch (wire (.Finished (.mac key input))))
  | .expand secret label context => Public w secret ∨ IsStageLabel label ∧ .expand secret label context ∈ w.revealed
  | .sealed key plaintext => plaintext = .data key ∨ Public w plaintext

/-- Nothing is forgotten. -/
structure Grows (w later : World) : Prop where
  revealed : w.revealed ⊆ later.revealed
  gave : ∀ {output}, w.Gave output → later.Gave output

variable {w later : World}

theorem Public.grow (grows : Grows w later) {term : Term} : Public w term → Public later term := by
  have revealed := @grows.revealed
  have gave := @grows.gave
  induction term <;> simp only [Public, World.Corrupt] <;> grind

theorem public_decapsulate {key ciphertext} (known : Public w key) (seen : Public w ciphertext) :
    Public w (decapsulate key ciphertext) := by
  unfold decapsulate
  split
  · split
    · rcases seen with rfl | secret <;> simp_all
    · exact known
  · exact known

/-! ## Messages -/

section

variable {T U : Type} [Flat T] [Flat U]

@[simp] theorem public_term {term : Term} : Public w (flatten term) ↔ Public w term := .rfl
@[simp] theorem public_u8 {code : UInt8} : Public w (flatten code) := trivial
@[simp] theorem public_u16 {code : UInt16} : Public w (flatten code) := trivial
@[simp] theorem public_tagged {tag} {content : T} : Public w (tagged tag content) ↔ Public w (flatten content) := by
  simp [tagged]

@[simp] theorem public_pair {left : T} {right : U} :
    Public w (flatten (left, right)) ↔ Public w (flatten left) ∧ Public w (flatten right) := .rfl

@[simp] theorem public_nil : Public w (flatten ([] : List T)) := trivial

@[simp] theorem public_cons {item : T} {others : List T} :
    Public w (flatten (item :: others)) ↔ Public w (flatten item) ∧ Public w (flatten others) := .rfl

theorem public_list {items : List T} : Public w (flatten items) ↔ ∀ item ∈ items, Public w (flatten item) := by
  induction items <;> simp [*]

@[simp] theorem public_append {one two : List T} :
    Public w (flatten (one ++ two)) ↔ Public w (flatten one) ∧ Public w (flatten two) := by
  induction one <;> simp [*, and_assoc]

@[simp] theorem public_ite {condition : Prop} [Decidable condition] {items : List T} :
    Public w (flatten (if condition then items else [])) ↔ (condition → Public w (flatten items)) := by
  split <;> simp [*]

@[simp] theorem public_unless {condition : Prop} [Decidable condition] {items : List T} :
    Public w (flatten (if condition then [] else items)) ↔ (¬condition → Public w (flatten items)) := by
  split <;> simp [*]

@[simp] theorem public_codes {codes : List UInt16} : Public w (flatten codes) := public_list.2 fun _ _ => trivial

@[simp] theorem public_entry {entry : Entry T} : Public w (flatten entry) ↔ Public w (flatten entry.value) :=
  and_iff_right trivial

theorem public_firstUnder {entries : List (Entry T)} {code value} (all : Public w (flatten entries))
    (found : firstUnder code entries = .Some value) : Public w (flatten value) := by
  induction entries <;> simp only [firstUnder] at found
  · cases found
  · split at found <;> simp_all

end

@[simp] theorem flatten_body {body : Body Term} : flatten body = flattenBody body := rfl

@[simp] theorem public_clientHello {hello : ClientHello Term} : Public w (wire (.ClientHello hello)) ↔
    Public w hello.random ∧ Public w hello.session_id ∧ Public w hello.compression_methods ∧
      Public w (flatten hello.extensions) := by
  show Public w (tagged _ (hello.legacy_version, hello.random, hello.session_id, hello.suites,
    hello.compression_methods, hello.extensions)) ↔ _
  simp

@[simp] theorem public_serverHello {hello : ServerHello Term} : Public w (wire (.ServerHello hello)) ↔
    Public w hello.random ∧ Public w hello.session_id ∧ Public w (flatten hello.extensions) := by
  show Public w (tagged _ (hello.legacy_version, hello.random, hello.session_id, hello.suite,
    hello.compression_method, hello.extensions)) ↔ _
  simp

@[simp] theorem public_extensions {extensions : Extensions Term} :
    Public w (wire (.EncryptedExtensions extensions)) ↔ Public w (flatten extensions) := public_tagged

@[simp] theorem public_request {request : CertificateRequest Term} : Public w (wire (.CertificateRequest request)) ↔
    Public w request.context ∧ Public w (flatten request.extensions) := public_tagged

@[simp] theorem public_certificate {sent : Certificate Term} :
    Public w (wire (.Certificate sent)) ↔ Public w sent.context ∧ Public w (flatten sent.chain) := public_tagged

@[simp] theorem public_encapsulation {sent : KemEncapsulation Term} : Public w (wire (.KemEncapsulation sent)) ↔
    Public w sent.context ∧ Public w sent.encapsulation := public_tagged

@[simp] theorem public_endOfEarlyData : Public w (wire .EndOfEarlyData) := trivial

@[simp] theorem public_finished {tag : Term} : Public w (wire (.Finished tag)) ↔ Public w tag := public_tagged

@[simp] theorem public_chainOf {name key} : Public w (flatten (chainOf name key)) ↔ Public w (.certificate name key) :=
  (and_iff_left trivial).trans (and_iff_left trivial)

/-! ## The key schedule -/

theorem label_text_injective {one two : Label} : label_text.fn one = label_text.fn two → one = two := by
  cases one <;> cases two <;> first | exact fun _ => rfl | exact fun same => absurd same (by decide)

@[simp] theorem public_zero {suite} : Public w (zero.fn symbolic suite) := trivial

@[simp] theorem public_early_secret {suite input} : Public w (early_secret.fn symbolic suite input) ↔ Public w input :=
  and_iff_right trivial

@[simp] theorem public_next_secret {suite secret input} :
    Public w (next_secret.fn symbolic suite secret input) ↔ Public w secret ∧ Public w input :=
  and_congr_left' (or_iff_left fun ⟨⟨_, other, same⟩, _⟩ => other (label_text_injective same).symm)

theorem Public.stage {suite stage label hash} (known : Public w (derive_secret.fn symbolic suite stage label hash))
    (kept : derive_secret.fn symbolic suite stage label hash ∉ w.revealed) : Public w stage :=
  known.resolve_right (kept ·.2)

@[simp] theorem public_finished_key {suite main sender} :
    Public w (finished_key.fn symbolic standard suite main sender) ↔ Public w main := by
  cases sender <;> exact or_iff_left fun ⟨⟨label, _, same⟩, _⟩ => by cases label <;> exact absurd same (by decide)

end Kemtls.Security
