import Proofs.Traces.Violations

/-! The attacker strikes the group that both prefer from the first ClientHello, and neither notices. -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec

def downgrade : message.Message Term → message.Message Term
  | .ClientHello hello => .ClientHello { hello with
    extensions := hello.extensions.map fun entry =>
      if entry.code = extension.KEY_SHARE then ⟨entry.code, .KeyShares []⟩
      else if entry.code = extension.SUPPORTED_GROUPS then ⟨entry.code, .Codes [profile.MLKEM768]⟩
      else entry }
  | other => other

def script : List Action :=
  let groups := [profile.X25519MLKEM768, profile.MLKEM768]
  [.client { groups }, .server { groups }, .relay (.client 0) (.server 0) downgrade, .talk (.client 0) (.server 0)]

theorem server_authentication.violated : server_authentication.Violated := witness script (by decide +kernel)

end Kemtls.Security
