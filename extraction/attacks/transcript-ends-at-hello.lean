import Proofs.Traces.Violations

/-! With the client's ephemeral secret, the attacker takes the application protocol out of EncryptedExtensions. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client { protocols := [7] }, .server { protocols := [7] }, .leak .Client 0, .flight (.client 0) (.server 0),
    .relay (.server 0) (.client 0), .relay (.server 0) (.client 0) fun _ => .EncryptedExtensions [],
    .talk (.client 0) (.server 0)]

theorem server_authentication.violated : server_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
