import Proofs.Traces.Violations

/-! The attacker shows Alice's certificate, and reads SSc in the answer. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.fakeClient (usualClient true true), .server (usualServer true), .flight (.fakeClient 0) (.server 0)]

theorem server_keys_wfs2.violated : server_keys_wfs2.Violated := witness script (by decide +kernel)

end Kemtls.Security
