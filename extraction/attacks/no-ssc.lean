import Proofs.Traces.Violations

/-! The attacker finishes a handshake as Alice with only her certificate. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.fakeClient (usualClient false true), .server (usualServer true), .talk (.fakeClient 0) (.server 0)]

theorem server_keys_wfs2.violated : server_keys_wfs2.Violated := witness script (by decide +kernel)
theorem client_authentication.violated : client_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
