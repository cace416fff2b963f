import Proofs.Total

/-!
# 1. No input makes the specification panic

`Proofs/Total.lean` proves this of every extracted function. These are the entry points.
-/

namespace Kemtls

open kemtls_spec

/-- The computation neither panics nor runs for ever. -/
def Returns {T : Type} (computation : RustM T) : Prop := ∃ value, computation = pure value

example : ¬Returns ((255 : u8) +? 1) := fun ⟨_, returned⟩ => nomatch returned

variable {B : Type}

theorem state_machines_never_panic (c : Primitives B) :
    (∀ config coins, Returns (client.start B _ c config coins)) ∧
    (∀ config coins state raw, Returns (client.step B _ c config coins state raw)) ∧
    (∀ config coins state raw, Returns (server.step B _ c config coins state raw)) ∧
    (∀ profile connection request, Returns (connected.send_key_update B _ c profile connection request)) := by
  refine ⟨?_, ?_, ?_, ?_⟩ <;> intros
  · exact ⟨_, client.start.total ..⟩
  · exact ⟨_, client.step.total ..⟩
  · exact ⟨_, server.step.total ..⟩
  · exact ⟨_, connected.send_key_update.total ..⟩

theorem codec_never_panics :
    (∀ profile message, Returns (codec.messages.encode profile message)) ∧
    (∀ profile raw, Returns (codec.messages.decode profile raw)) :=
  ⟨fun _ _ => ⟨_, codec.messages.encode.total ..⟩, fun _ _ => ⟨_, codec.messages.decode.total ..⟩⟩

theorem key_derivation_never_panics (c : Primitives B) (h : HkdfPrimitives) :
    (∀ suite secret, Returns (key_schedule.traffic_keys B _ c suite secret)) ∧
    (∀ suite secret label context length,
      Returns (key_schedule.exported_key B _ c suite secret label context length)) ∧
    (∀ hash secret label context length, Returns (kdf.expand_label _ h hash secret label context length)) ∧
    (∀ suite kem secret context, Returns (kdf.hpke_export _ h suite kem secret context)) ∧
    (∀ dh ephemeral recipient, Returns (kdf.dhkem_secret _ h dh ephemeral recipient)) := by
  refine ⟨?_, ?_, ?_, ?_, ?_⟩ <;> intros
  · exact ⟨_, key_schedule.traffic_keys.total ..⟩
  · exact ⟨_, key_schedule.exported_key.total ..⟩
  · exact ⟨_, kdf.expand_label.total ..⟩
  · exact ⟨_, kdf.hpke_export.total ..⟩
  · exact ⟨_, kdf.dhkem_secret.total ..⟩

end Kemtls
