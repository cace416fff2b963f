import Proofs.Traces.Violations

/-! The attacker answers a client that has stored Bob's key, without that key's private half. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client (usualClient true false), .fakeServer {}, .talk (.client 0) (.fakeServer 0)]

theorem client_keys_wfs2.violated : client_keys_wfs2.Violated := witness script (by decide +kernel)
theorem server_authentication.violated : server_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
