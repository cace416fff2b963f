import Proofs.Correctness.Variants

/-!
# 5. An honest client and server finish with the same keys

`Proofs/Correctness/Exchange.lean` defines the setup, the hypotheses, the run and its outcome.
`Proofs/Witnesses.lean` shows that the hypotheses can be met.
-/

namespace Kemtls

variable {B : Type} {c : Primitives B} {setup : Setup B}

/-- In all four variants, with or without 0-RTT, both parties connect and agree. -/
theorem honest_parties_agree (honest : Honest c setup) : Agreed setup (exchange c setup) := by
  cases pdk : setup.pdk <;> cases mutualAuth : setup.mutualAuth
  · exact kemtls_ends honest pdk mutualAuth
  · exact kemtls_mutual_ends honest pdk mutualAuth
  · exact pdk_ends honest pdk mutualAuth
  · exact pdk_mutual_ends honest pdk mutualAuth

end Kemtls
