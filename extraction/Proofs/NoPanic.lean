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
    (∀ config coins state raw, Returns (server.step B _ c config coins state raw)) := by
  and_intros <;> intros
  · exact ⟨_, client.start.total ..⟩
  · exact ⟨_, client.step.total ..⟩
  · exact ⟨_, server.step.total ..⟩

open endpoint record in
/-- For every endpoint, whether or not a run reaches it. -/
theorem record_layer_never_panics (c : Primitives B) :
    (∀ settings inputs, Returns (start_client B _ c settings inputs)) ∧
    (∀ inputs, Returns (start_server B inputs)) ∧
    (∀ settings endpoint input, Returns (step B _ c settings endpoint input)) ∧
    (∀ failure, Returns (fail B failure)) ∧
    (∀ settings endpoint, Returns (messages.next_message B settings endpoint)) ∧
    (∀ raw, Returns (header.read_header raw)) ∧
    (∀ iv sequence, Returns (protection.nonce iv sequence)) ∧
    (∀ key, Returns (protection.epoch_of B key)) ∧
    (∀ state, Returns (writer.may_write_data B state)) ∧
    (∀ limits state, Returns (writer.records_left B limits state)) ∧
    (∀ limits state, Returns (writer.early_data_left B limits state)) ∧
    (∀ code reason, Returns (alert.refusal code reason)) ∧
    (∀ suite, Returns (profile.hash_of suite)) ∧
    (∀ hash, Returns (profile.hash_length hash)) := by
  and_intros <;> intros
  · exact ⟨_, start_client.total ..⟩
  · exact ⟨_, start_server.total ..⟩
  · exact ⟨_, step.total ..⟩
  · exact ⟨_, fail.total ..⟩
  · exact ⟨_, messages.next_message.total ..⟩
  · exact ⟨_, header.read_header.total ..⟩
  · exact ⟨_, protection.nonce.total ..⟩
  · exact ⟨_, protection.epoch_of.total ..⟩
  · exact ⟨_, writer.may_write_data.total ..⟩
  · exact ⟨_, writer.records_left.total ..⟩
  · exact ⟨_, writer.early_data_left.total ..⟩
  · exact ⟨_, alert.refusal.total ..⟩
  · exact ⟨_, profile.hash_of.total ..⟩
  · exact ⟨_, profile.hash_length.total ..⟩

theorem codec_never_panics :
    (∀ profile message, Returns (codec.messages.encode profile message)) ∧
    (∀ profile raw, Returns (codec.messages.decode profile raw)) :=
  ⟨fun _ _ => ⟨_, codec.messages.encode.total ..⟩, fun _ _ => ⟨_, codec.messages.decode.total ..⟩⟩

theorem key_derivation_never_panics {S : Type} (c : Primitives B) (h : HkdfPrimitives S)
    (onBytes : HkdfPrimitives base.bytes.Bytes) :
    (∀ suite secret, Returns (key_schedule.traffic_keys B _ c suite secret)) ∧
    (∀ suite secret label context length,
      Returns (key_schedule.exported_key B _ c suite secret label context length)) ∧
    (∀ hash secret label context length, Returns (kdf.expand_label S _ h hash secret label context length)) ∧
    (∀ suite kem, Returns (kdf.hpke_context _ onBytes suite kem)) ∧
    (∀ suite kem schedule secret context, Returns (kdf.hpke_export S _ h suite kem schedule secret context)) ∧
    (∀ dh ephemeral recipient, Returns (kdf.dhkem_secret _ onBytes dh ephemeral recipient)) := by
  and_intros <;> intros
  · exact ⟨_, key_schedule.traffic_keys.total ..⟩
  · exact ⟨_, key_schedule.exported_key.total ..⟩
  · exact ⟨_, kdf.expand_label.total ..⟩
  · exact ⟨_, kdf.hpke_context.total ..⟩
  · exact ⟨_, kdf.hpke_export.total ..⟩
  · exact ⟨_, kdf.dhkem_secret.total ..⟩

end Kemtls
