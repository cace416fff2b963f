import Proofs.Traces.Violations

/-! Mallory answers a client that wants Bob with her own certificate. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.corrupt mallory, .client {}, .fakeServer { names := [mallory] }, .talk (.client 0) (.fakeServer 0)]

theorem client_keys_wfs2.violated : client_keys_wfs2.Violated := witness script (by decide +kernel)
theorem server_authentication.violated : server_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
