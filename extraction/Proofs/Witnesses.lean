import Proofs.Correctness
import Proofs.Correctness.Toy
import Proofs.KeySchedule

/-! # No theorem is vacuous: every hypothesis can be met, and both parties can connect -/

namespace Kemtls

open kemtls_spec
open kemtls_spec.base.bytes (Bytes)

/-- Both parties got to their states by steps of the extracted code. -/
def Network.IsReached {B : Type} (c : Primitives B) (setup : Setup B) (network : Network B) : Prop :=
  (∃ received outputs, Client.Reaches c setup.client setup.clientCoins received network.client outputs) ∧
  (∃ received outputs, Server.Reaches c setup.server setup.serverCoins received network.server outputs)

theorem exchange_is_reached {B : Type} (c : Primitives B) (setup : Setup B) :
    (exchange c setup).IsReached c setup := by
  have keeps limit : ∀ network : Network B, network.IsReached c setup →
      (deliver c setup limit network).IsReached c setup := by
    induction limit with
    | zero => exact fun _ reached => reached
    | succ limit ih =>
      intro network reached
      have ⟨⟨_, _, clientRun⟩, ⟨_, _, serverRun⟩⟩ := reached
      unfold deliver
      repeat' split
      · exact reached
      · exact ih _ ⟨reached.1, _, _, serverRun.step (server.step.total ..)⟩
      · exact ih _ ⟨⟨_, _, clientRun.step (client.step.total ..)⟩, reached.2⟩
      · exact reached
  exact keeps _ _ ⟨⟨_, _, .start (client.start.total ..)⟩, ⟨_, _, .start⟩⟩

/-- For each variant, and 0-RTT in PDK, there are primitives over the real codec that meet the
hypotheses of `honest_parties_agree`, and with which both parties reach Connected and agree. -/
theorem every_variant_connects (pdk mutualAuth earlyData : Bool) :
    ∃ (c : Primitives Bytes) (setup : Setup Bytes),
      c.encode = codec.messages.encode.fn ∧ c.decode = codec.messages.decode.fn ∧
      setup.pdk = pdk ∧ setup.mutualAuth = mutualAuth ∧ setup.earlyData = earlyData ∧
      Honest c setup ∧ Agreed setup (exchange c setup) ∧ (exchange c setup).IsReached c setup := by
  have honest := Toy.honest pdk mutualAuth earlyData
  exact ⟨Toy.primitives, Toy.setup pdk mutualAuth earlyData, rfl, rfl, rfl, rfl, rfl, honest,
    honest_parties_agree honest, exchange_is_reached ..⟩

inductive Symbol
  | atom
  | extract (salt input : Symbol)
  | expand (secret : Symbol)

/-- HKDF builds terms, and nothing else matters. -/
def symbolic : Primitives Symbol := by
  constructor
  case extract => exact fun _ => .extract
  case expand_label => exact fun _ secret _ _ _ => .expand secret
  all_goals intros; first | exact .atom | exact .None | exact .Err .InternalError | exact default

theorem ideal_hkdf_exists : ∃ c : Primitives Symbol, IdealHkdf c :=
  ⟨symbolic, Symbol.extract.inj, Symbol.expand.inj⟩

end Kemtls
