import Proofs.Traces.Violations

/-! Mallory has Bob's key certified under her name. Alice asks for Mallory by name, and Bob finishes with her. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.corrupt mallory, .client { usualClient true true with server := mallory }, .server (usualServer true),
    .talk (.client 0) (.server 0)]

theorem client_authentication.violated : client_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
