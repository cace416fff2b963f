import Proofs.Correctness
import Proofs.Correctness.Toy

/-! # Correctness is not vacuous: its hypotheses can be met, and both parties can connect -/

namespace Kemtls

open kemtls_spec
open kemtls_spec.base.bytes (Bytes)

/-- Both parties got to their states by steps of the extracted code. -/
def Network.IsReached {B : Type} (c : Primitives B) (setup : Setup B) (network : Network B) : Prop :=
  (∃ received outputs, Client.Reaches c setup.client setup.clientCoins received network.client outputs) ∧
  (∃ received outputs, Server.Reaches c setup.server setup.serverCoins received network.server outputs)

theorem exchange_is_reached {B : Type} (c : Primitives B) (setup : Setup B) (count : Nat) :
    (exchange c setup count).IsReached c setup := by
  have keeps : ∀ network : Network B, network.IsReached c setup → (deliver c setup count network).IsReached c setup := by
    induction count with
    | zero => exact fun _ reached => reached
    | succ count ih =>
      refine fun network reached => ih _ ?_
      have ⟨⟨_, _, clientRun⟩, ⟨_, _, serverRun⟩⟩ := reached
      unfold Network.next
      dsimp only
      repeat' split
      · exact ⟨reached.1, _, _, serverRun.step (server.step.total ..)⟩
      iterate 3 exact reached
      · exact ⟨⟨_, _, clientRun.step (client.step.total ..)⟩, reached.2⟩
      all_goals exact reached
  exact keeps _ ⟨⟨_, _, .start (client.start.total ..)⟩, ⟨_, _, .start⟩⟩

/-- For each viable branch there are primitives over the real codec that meet the hypotheses of
`honest_parties_agree`, and with which both parties reach Connected and agree. -/
theorem every_variant_connects (branch : Branch) (viable : branch.Viable) :
    ∃ (c : Primitives Bytes) (setup : Setup Bytes) (count : Nat),
      c.encode = codec.messages.encode.fn ∧ c.decode = codec.messages.decode.fn ∧ setup.toBranch = branch ∧
      Honest c setup ∧ Agreed c setup (exchange c setup count) ∧ (exchange c setup count).IsReached c setup := by
  have ⟨count, agreed⟩ := honest_parties_agree (Toy.honest viable)
  exact ⟨Toy.primitives branch, Toy.setup branch, count, rfl, rfl, rfl, Toy.honest viable, agreed, exchange_is_reached ..⟩

end Kemtls
