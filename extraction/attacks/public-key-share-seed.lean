import Proofs.Traces.Violations

/-! An eavesdropper reads the private key of the key share in ClientHello. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client {}, .server {}, .talk (.client 0) (.server 0)]

theorem client_keys_wfs1.violated : client_keys_wfs1.Violated := witness script (by decide +kernel)
theorem server_keys_wfs1.violated : server_keys_wfs1.Violated := witness script (by decide +kernel)

end Kemtls.Security
