import Proofs.Safety.ServerFacts

/-! # Every step of the server keeps its invariant -/

namespace Kemtls.Server

variable {B : Type} {c : Primitives B}

theorem invariant {config coins received state outputs inbox} (run : Reaches c config coins received state outputs)
    (read : received ⊆ inbox) : Invariant c config coins inbox (received.headD coins.random) outputs state := by
  sorry

end Kemtls.Server
