import Proofs.Traces.Violations

/-! The attacker shows Alice's certificate, cannot open the server's KEMEncapsulation, and sends any Finished. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.fakeClient (usualClient true true), .server (usualServer true), .flight (.fakeClient 0) (.server 0),
    .deliver (.server 0) fun _ => wire (.Finished (.number 0))]

theorem client_authentication.violated : client_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
