import Proofs.KeySchedule
import Proofs.Security.Calculus

/-! # The idealisations that some theorems assume can be met -/

namespace Kemtls.Security

theorem ideal_primitives_exist : ∃ (B : Type) (c : Primitives B), IdealHkdf c ∧ ∀ profile, IdealTranscripts c profile :=
  ⟨Term, symbolic, ⟨Term.extract.inj, fun same => (Term.expand.inj same).1⟩, fun _ => ideal_transcripts⟩

end Kemtls.Security
