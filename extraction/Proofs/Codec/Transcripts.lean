import Proofs.Codec.Messages

/-! # Concatenations of messages -/

namespace Kemtls.Codec

open kemtls_spec base.bytes codec.messages message

/-- The bytes are the encodings of these messages, one after another. -/
inductive Spells (profile : profile.Profile) : Bytes → List (Message Bytes) → Prop
  | nil : Spells profile [] []
  | cons {message raw rest messages} : encode profile message = pure (.Some raw) →
    Spells profile rest messages → Spells profile (raw ++ rest) (message :: messages)

variable {other profile : profile.Profile} {message : Message Bytes} {raw : Bytes}

theorem pure_inj {T : Type} {left right : T} : (pure left : RustM T) = pure right ↔ left = right :=
  ⟨fun same => by cases same; rfl, congrArg pure⟩

theorem encode_returns {result} :
    encode profile message = pure result ↔ encode.fn profile message = result := by
  rw [encode.total, pure_inj]

theorem decode_returns {result} :
    decode profile raw = pure result ↔ decode.fn profile raw = result := by
  rw [decode.total, pure_inj]

theorem spells_unique (distinct : profile.kem_encapsulation_type ∉ fixedTypes) {bytes bytes' first second}
    (one : Spells profile bytes first) (two : Spells profile bytes' second) (same : bytes = bytes') :
    first = second := by
  induction one generalizing bytes' second with
  | nil =>
    obtain _ | ⟨encoded, _⟩ := two
    · rfl
    · exact absurd (List.nil_eq_append_iff.mp same).1 (message_ne_nil (encode_returns.mp encoded))
  | cons encoded _ ih =>
    rw [encode_returns] at encoded
    obtain _ | ⟨encoded', others⟩ := two
    · exact absurd (List.append_eq_nil_iff.mp same).1 (message_ne_nil encoded)
    rw [encode_returns] at encoded'
    obtain ⟨rfl, rests⟩ := message_prefix_free encoded encoded' same
    cases (message_complete distinct encoded).symm.trans (message_complete distinct encoded')
    rw [ih others rests]

theorem exists_spells {parts : List Bytes}
    (encoded : ∀ raw ∈ parts, ∃ message, encode.fn profile message = .Some raw) :
    ∃ messages, Spells profile parts.flatten messages := by
  induction parts with
  | nil => exact ⟨_, .nil⟩
  | cons raw parts ih =>
    obtain ⟨⟨_, first⟩, others⟩ := List.forall_mem_cons.mp encoded
    obtain ⟨_, rest⟩ := ih others
    exact ⟨_, .cons (encode_returns.mpr first) rest⟩

theorem parts_unique {parts parts' : List Bytes}
    (encoded : ∀ raw ∈ parts, ∃ message, encode.fn profile message = .Some raw)
    (encoded' : ∀ raw ∈ parts', ∃ message, encode.fn other message = .Some raw)
    (same : parts.flatten = parts'.flatten) : parts = parts' := by
  induction parts generalizing parts' with
  | nil =>
    obtain _ | ⟨raw, _⟩ := parts'
    · rfl
    obtain ⟨_, first⟩ := encoded' raw (.head _)
    exact absurd (List.nil_eq_append_iff.mp same).1 (message_ne_nil first)
  | cons raw parts ih =>
    obtain ⟨⟨_, first⟩, others⟩ := List.forall_mem_cons.mp encoded
    obtain _ | ⟨raw', parts'⟩ := parts'
    · exact absurd (List.append_eq_nil_iff.mp same).1 (message_ne_nil first)
    obtain ⟨⟨_, first'⟩, others'⟩ := List.forall_mem_cons.mp encoded'
    obtain ⟨rfl, rests⟩ := message_prefix_free first first' same
    rw [ih others others' rests]

end Kemtls.Codec
