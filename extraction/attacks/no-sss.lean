import Proofs.Traces.Violations

/-! The attacker finishes a handshake as Bob with only his certificate. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client {}, .fakeServer {}, .talk (.client 0) (.fakeServer 0)]

theorem client_keys_wfs2.violated : client_keys_wfs2.Violated := witness script (by decide +kernel)
theorem application_secrecy.violated : application_secrecy.Violated := .inl client_keys_wfs2.violated
theorem server_authentication.violated : server_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
