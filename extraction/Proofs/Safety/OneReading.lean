import Proofs.Safety.Story

/-! # A running hash without collisions has one reading -/

namespace Kemtls

open kemtls_spec message
open kemtls_spec.profile (Profile)

variable {B : Type} {c : Primitives B} {profile : Profile}

/-- The transcript hash has no collisions, and a string means at most one message. -/
structure IdealTranscripts (c : Primitives B) (profile : Profile) : Prop where
  absorb_injective : ∀ {running raw running' raw'},
    c.absorb running raw = c.absorb running' raw' → running = running' ∧ raw = raw'
  absorb_ne_start : ∀ {running raw hash}, c.absorb running raw ≠ c.start_hash hash
  digest_injective : ∀ {running running'}, c.digest running = c.digest running' → running = running'
  one_meaning : ∀ {raw message message'},
    Means c profile raw message → Means c profile raw message' → message = message'

theorem Covers.ne_start (ideal : IdealTranscripts c profile) {first running reading hash}
    (covers : Covers c profile first running reading) : running ≠ c.start_hash hash := by
  cases covers <;> exact ideal.absorb_ne_start

/-- The running hash fixes the first ClientHello, and all that the transcript negotiates. -/
theorem Covers.unique (ideal : IdealTranscripts c profile) {first first' running : B} {reading reading' : Reading B}
    (one : Covers c profile first running reading) (two : Covers c profile first' running reading') :
    first = first' ∧ reading = reading' := by
  suffices ∀ {running'}, Covers c profile first' running' reading' → running = running' → _ from this two rfl
  clear two
  induction one generalizing reading' with
  | opening means =>
    rintro _ (means' | encoded' | ⟨earlier', _⟩) same <;> obtain ⟨start, rfl⟩ := ideal.absorb_injective same
    · cases ideal.one_meaning means means'
      exact ⟨rfl, rfl⟩
    · cases ideal.one_meaning means (.inl encoded')
    · exact absurd start.symm (earlier'.ne_start ideal)
  | retried encoded =>
    rintro _ (means' | encoded' | ⟨earlier', _⟩) same <;> obtain ⟨start, rfl⟩ := ideal.absorb_injective same
    · cases ideal.one_meaning (.inl encoded) means'
    · injection ideal.one_meaning (.inl encoded) (.inl encoded') with hashes
      exact ⟨(ideal.absorb_injective (ideal.digest_injective hashes)).2, rfl⟩
    · exact absurd start.symm (earlier'.ne_start ideal)
  | add earlier means ih =>
    rintro _ (_ | _ | ⟨earlier', means'⟩) same <;> obtain ⟨start, rfl⟩ := ideal.absorb_injective same
    · exact absurd start (earlier.ne_start ideal)
    · exact absurd start (earlier.ne_start ideal)
    · obtain ⟨sameFirst, rfl⟩ := ih earlier' start
      exact ⟨sameFirst, congrArg _ (ideal.one_meaning means means')⟩

end Kemtls
