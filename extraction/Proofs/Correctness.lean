import Proofs.Correctness.Start

/-!
# 5. An honest client and server finish with the same keys

In `Proofs/Correctness/`, `Branch.lean` has the branches and how each should end, `Setup.lean` the
parties and the hypotheses, and `Exchange.lean` the run and its outcome. `Proofs/Witnesses.lean`
shows that the hypotheses can be met.
-/

namespace Kemtls

variable {B : Type} {c : Primitives B} {setup : Setup B}

/-- In every viable branch, both parties connect and agree. -/
theorem honest_parties_agree (honest : Honest c setup) : ∃ count, Agreed c setup (exchange c setup count) := by
  cases retry : setup.retry
  · exact Evaluate.ends_without_retry honest retry
  · exact Evaluate.ends_with_retry honest retry

end Kemtls
