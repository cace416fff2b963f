import Proofs.Traces.Violations

/-! An eavesdropper has the handshake keys at once, and the others when it gets the long-term keys. -/

noncomputable section

namespace Kemtls.Security

def script : List Action :=
  [.client (usualClient false true), .server (usualServer true), .talk (.client 0) (.server 0)]

theorem client_keys_wfs1.violated : client_keys_wfs1.Violated := witness script (by decide +kernel)
theorem server_keys_wfs1.violated : server_keys_wfs1.Violated := witness script (by decide +kernel)
theorem client_keys_fs.violated : client_keys_fs.Violated :=
  witnessLater script [.corrupt alice, .corrupt bob] (by decide +kernel)
theorem server_keys_fs.violated : server_keys_fs.Violated :=
  witnessLater script [.corrupt alice, .corrupt bob] (by decide +kernel)
theorem forward_secrecy.violated : forward_secrecy.Violated := .inl client_keys_fs.violated

end Kemtls.Security
