import Proofs.Traces.Compromise
import Proofs.Traces.EarlyData
import Proofs.Traces.Eavesdropping
import Proofs.Traces.Impersonation

/-!
# Each exception in the security theorems is needed

The attacks are in the three imports. The examples here show that a script grants the attacker nothing for free: each
is one secret short of an attack, and fails.
-/

namespace Kemtls.Security

/-- Without Bob's key there is no Finished for his client. -/
example : (play [.client {}, .fakeServer {}, .talk (.client 0) (.fakeServer 0)]).isNone := by decide +kernel

/-- `Knows` would allow this KEMEncapsulation, but the attacker lacks the key of its record. -/
example : (play (fakeAnswer (usualClient false true) (usualServer true) ++
    [.flight (.client 0) (.fakeServer 0), .flight (.fakeServer 0) (.client 0)])).isNone := by decide +kernel

/-- Nor can it read the KEMEncapsulation of an honest connection, so Bob's key alone does not give it SSs. -/
example : (play (usualConnection false false ++ [.corrupt bob])).any fun w =>
    !derives w (.shared (.longTerm bob) (.coin .Client 0 .auth)) := by decide +kernel

end Kemtls.Security
