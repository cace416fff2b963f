import Proofs.Traces.Violations

/-! An eavesdropper computes the key of 0-RTT data from ClientHello. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client { stored := some bob, earlyData := true }, .server {}, .flight (.client 0) (.server 0)]

theorem client_early_secrecy.violated : client_early_secrecy.Violated := witness script (by decide +kernel)
theorem server_early_secrecy.violated : server_early_secrecy.Violated := witness script (by decide +kernel)

end Kemtls.Security
