import Proofs.Codec.Domain
import Proofs.Codec.HkdfLabel
import Proofs.Codec.Samples
import Proofs.Codec.Transcripts

/-!
# 2. Decoding inverts encoding, and a transcript has one reading

`encode` and `decode` are the extracted `codec::messages::{encode, decode}`, and
`f x = pure (.Some y)` says that the Rust function returns `Some(y)`. `WellFormed` is in
`Codec/WellFormed.lean`, and `Spells` in `Codec/Transcripts.lean`.
-/

namespace Kemtls.Codec

open kemtls_spec base.bytes codec.messages message

/-- The profile gives KEMEncapsulation a type that none of the other ten messages has. -/
def DistinctTypes (profile : profile.Profile) : Prop := profile.kem_encapsulation_type ∉ fixedTypes

/-- The state machines encode and decode with the specification's codec. -/
def UsesCodec (c : Primitives Bytes) : Prop :=
  (∀ profile message, encode profile message = pure (c.encode profile message)) ∧
  ∀ profile raw, decode profile raw = pure (c.decode profile raw)

/-- The bytes are the encodings of exactly one list of messages. -/
def HasOneReading (profile : profile.Profile) (bytes : Bytes) : Prop :=
  ∃ messages, Spells profile bytes messages ∧ ∀ others, Spells profile bytes others → others = messages

variable {other profile : profile.Profile} {message message' : Message Bytes} {raw : Bytes}

/-! ## One message -/

/-- Exactly the well-formed messages have an encoding. -/
theorem encodes_iff_well_formed :
    (∃ raw, encode profile message = pure (.Some raw)) ↔ WellFormed profile message := by
  simp only [encode_returns, message_domain]

/-- Decoding inverts encoding. -/
theorem decode_inverts_encode (distinct : DistinctTypes profile)
    (encoded : encode profile message = pure (.Some raw)) : decode profile raw = pure (.Some message) :=
  decode_returns.mpr (message_complete distinct (encode_returns.mp encoded))

/-- Whatever decodes, encodes back to the same bytes: a message has no second form. -/
theorem encode_inverts_decode (decoded : decode profile raw = pure (.Some message)) :
    encode profile message = pure (.Some raw) :=
  encode_returns.mpr (message_sound (decode_returns.mp decoded))

/-- Two messages never share an encoding. -/
theorem encode_is_injective (distinct : DistinctTypes profile)
    (first : encode profile message = pure (.Some raw))
    (second : encode profile message' = pure (.Some raw)) : message = message' := by
  cases (decode_inverts_encode distinct first).symm.trans (decode_inverts_encode distinct second)
  rfl

/-! ## Transcripts -/

/-- A byte string is the encodings of at most one list of messages. -/
theorem reading_is_unique (distinct : DistinctTypes profile) {bytes first second}
    (one : Spells profile bytes first) (two : Spells profile bytes second) : first = second :=
  spells_unique distinct one two rfl

/-- Parties who agree on the bytes agree on where each message ends, even under different profiles. -/
theorem boundaries_are_unique {ours theirs : List Bytes}
    (our : ∀ raw ∈ ours, ∃ message, encode profile message = pure (.Some raw))
    (their : ∀ raw ∈ theirs, ∃ message, encode other message = pure (.Some raw))
    (same : ours.flatten = theirs.flatten) : ours = theirs := by
  simp only [encode_returns] at our their
  exact parts_unique our their same

/-! ## The input of HKDF-Expand-Label -/

/-- HkdfLabel determines its label, its context and its length. -/
theorem hkdf_label_is_injective {label context length label' context' length' info}
    (first : kdf.hkdf_label label context length = pure (.Some info))
    (second : kdf.hkdf_label label' context' length' = pure (.Some info)) :
    label = label' ∧ context = context' ∧ length = length' := by
  rw [kdf.hkdf_label.total, pure_inj] at first second
  simpa using (read_hkdf_label first).symm.trans (read_hkdf_label second)

/-! ## The hypotheses can be met, and are needed -/

/-- Both built-in profiles have distinct types. -/
theorem built_in_profiles_have_distinct_types
    (built_in : kemtls_spec.profile.standard ⟨⟩ = pure profile ∨
      kemtls_spec.profile.rustls_authkem ⟨⟩ = pure profile) : DistinctTypes profile := by
  rw [kemtls_spec.profile.standard.total, kemtls_spec.profile.rustls_authkem.total, pure_inj, pure_inj]
    at built_in
  obtain rfl | rfl := built_in <;> unfold DistinctTypes <;> decide

/-- Under the standard profile, each of the eleven types has a message that encodes and decodes. -/
theorem every_type_round_trips : ∃ profile, kemtls_spec.profile.standard ⟨⟩ = pure profile ∧
    ∀ type ∈ profile.kem_encapsulation_type :: fixedTypes, ∃ message raw,
      type_of Bytes profile message = pure type ∧
      encode profile message = pure (.Some raw) ∧ decode profile raw = pure (.Some message) := by
  have standard := kemtls_spec.profile.standard.total ⟨⟩
  refine ⟨_, standard, fun type listed => ?_⟩
  obtain ⟨message, sample, rfl⟩ := samples_cover type listed
  obtain ⟨raw, encoded⟩ := samples_encode message sample
  rw [← encode_returns] at encoded
  exact ⟨message, raw, type_of.total .., encoded,
    decode_inverts_encode (built_in_profiles_have_distinct_types (.inl standard)) encoded⟩

/-- Any cryptography can be given the specification's codec. -/
theorem codec_can_be_used (c : Primitives Bytes) : ∃ encode decode, UsesCodec { c with encode, decode } :=
  ⟨encode.fn, decode.fn, encode.total, decode.total⟩

/-- Under any profile without distinct types, some message encodes and does not come back. -/
theorem distinct_types_are_needed (clash : ¬DistinctTypes profile) : ∃ message raw,
    encode profile message = pure (.Some raw) ∧ decode profile raw ≠ pure (.Some message) := by
  have ⟨raw, encoded⟩ := (encodes_iff_well_formed (profile := profile)
    (message := .KemEncapsulation ⟨[], []⟩)).mpr ⟨Nat.zero_le _, Nat.zero_le _⟩
  exact ⟨_, raw, encoded, mt decode_returns.mp (message_shadowed (Classical.not_not.mp clash) _)⟩

end Kemtls.Codec
