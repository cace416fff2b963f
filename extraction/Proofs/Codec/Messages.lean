import Proofs.Codec.Extensions

/-! # Handshake messages -/

namespace Kemtls.Codec

open kemtls_spec base.bytes codec.vectors codec.messages message

/-- The types of the messages that TLS 1.3 and KEMTLS share. A profile chooses the remaining one. -/
def fixedTypes : List u8 :=
  [CLIENT_HELLO, SERVER_HELLO, NEW_SESSION_TICKET, END_OF_EARLY_DATA, ENCRYPTED_EXTENSIONS,
    CERTIFICATE, CERTIFICATE_REQUEST, FINISHED, KEY_UPDATE, MESSAGE_HASH]

variable {profile : profile.Profile} {message : Message Bytes} {type : u8} {body raw : Bytes}

theorem certificate_format : Format (codec.messages.Impl.put_hoisted.fn ⟨profile⟩)
    (codec.messages.Impl.take_hoisted.fn ⟨profile⟩) := by
  refine .of_inverses rfl ?_ ?_ <;> intro _ _ _
  · steps_of [codec.messages.Impl.take_hoisted.fn, opaque_format.take_eq_some,
      extensions_format.take_eq_some]
    replay [codec.messages.Impl.put_hoisted.fn]
  · steps_of [codec.messages.Impl.put_hoisted.fn, opaque_format.put_eq_some,
      extensions_format.put_eq_some]
    replay [codec.messages.Impl.take_hoisted.fn]

private theorem ite_cases {T : Type} {condition : Prop} [Decidable condition] {yes no result : T}
    {goal : Prop} (ifYes : condition → yes = result → goal) (ifNo : no = result → goal) :
    (if condition then yes else no) = result → goal := by
  split
  · exact ifYes ‹_›
  · exact ifNo

theorem message_body_sound : decode_message_body.fn profile type body = .Some message →
    type_of.fn profile message = type ∧ encode_message_body.fn profile message = .Some body := by
  unfold decode_message_body.fn
  repeat' with_reducible apply ite_cases
  rotate_right
  · nofun
  all_goals
    steps_of [decode_client_hello.fn, decode_server_hello.fn, decode_encrypted_extensions.fn,
      decode_certificate_request.fn, decode_certificate.fn, decode_end_of_early_data.fn,
      decode_new_session_ticket.fn, decode_key_update.fn, decode_kem_encapsulation.fn,
      opaque_format.take_eq_some, code_format.list.take_eq_some, extensions_format.take_eq_some,
      certificate_format.list.take_eq_some, decode_hello_extensions_eq_some,
      (fixed_format 32).take_eq_some, (fixed_format 8).take_eq_some]
    replay [type_of.fn, encode_message_body.fn, encode_client_hello.fn, encode_server_hello.fn,
      encode_certificate_request.fn, encode_certificate.fn, encode_new_session_ticket.fn,
      encode_kem_encapsulation.fn]

theorem message_body_complete (distinct : profile.kem_encapsulation_type ∉ fixedTypes) :
    encode_message_body.fn profile message = .Some body →
      decode_message_body.fn profile (type_of.fn profile message) body = .Some message := by
  simp only [fixedTypes, List.mem_cons, not_or] at distinct
  cases message
  all_goals
    steps_of [encode_message_body.fn, encode_client_hello.fn, encode_server_hello.fn,
      encode_certificate_request.fn, encode_certificate.fn, encode_new_session_ticket.fn,
      encode_kem_encapsulation.fn, (fixed_format 32).put_eq_some,
      (fixed_format 8).put_eq_some, opaque_format.put_eq_some,
      code_format.list.put_eq_some, extensions_format.put_eq_some,
      certificate_format.list.put_eq_some, ← decode_hello_extensions_eq_some]
    simp +decide only [type_of.fn, decode_message_body.fn, beq_iff_eq, distinct, ↓reduceIte]
  all_goals
    replay [decode_client_hello.fn, decode_server_hello.fn, decode_encrypted_extensions.fn,
      decode_certificate_request.fn, decode_certificate.fn, decode_end_of_early_data.fn,
      decode_new_session_ticket.fn, decode_key_update.fn, decode_kem_encapsulation.fn]

theorem message_sound : decode.fn profile raw = .Some message → encode.fn profile message = .Some raw := by
  steps_of [decode.fn, opaque_format.take_eq_some]
  replay [encode.fn, message_body_sound ‹_›]

theorem message_complete (distinct : profile.kem_encapsulation_type ∉ fixedTypes) :
    encode.fn profile message = .Some raw → decode.fn profile raw = .Some message := by
  steps_of [encode.fn, opaque_format.put_eq_some]
  replay [decode.fn, message_body_complete distinct ‹_›]

/-- If KEMEncapsulation has another message's type, then nothing decodes as KEMEncapsulation. -/
theorem message_shadowed (taken : profile.kem_encapsulation_type ∈ fixedTypes) (message) :
    decode.fn profile raw ≠ .Some (.KemEncapsulation message) := by
  show _ = _ → False
  steps_of [decode.fn]
  rename_i decoded
  obtain rfl : profile.kem_encapsulation_type = _ := (message_body_sound decoded).1
  simp only [fixedTypes, List.mem_cons, List.not_mem_nil, or_false] at taken
  revert decoded
  obtain same | same | same | same | same | same | same | same | same | same := taken
  all_goals
    simp +decide only [decode_message_body.fn, same, ↓reduceIte, decode_client_hello.fn,
      decode_server_hello.fn, decode_encrypted_extensions.fn, decode_certificate_request.fn,
      decode_certificate.fn, decode_end_of_early_data.fn, decode_new_session_ticket.fn,
      decode_key_update.fn, andThen_eq_some, core_models.option.Option.Some.injEq, reduceCtorEq,
      and_false, exists_false]

/-- The header says where a message ends, whatever the profile. -/
theorem message_prefix_free {other : kemtls_spec.profile.Profile} {message' : Message Bytes}
    {raw' rest rest' : Bytes} (encoded : encode.fn profile message = .Some raw)
    (encoded' : encode.fn other message' = .Some raw') (same : raw ++ rest = raw' ++ rest') :
    raw = raw' ∧ rest = rest' := by
  simp only [encode.fn, andThen_eq_some] at encoded encoded'
  obtain ⟨_, _, _, written, ⟨⟩⟩ := encoded
  obtain ⟨_, _, _, written', ⟨⟩⟩ := encoded'
  have taken := opaque_format.take_append written rest
  have tails := congrArg List.tail same
  simp only [List.cons_append, List.nil_append, List.tail_cons] at tails
  rw [tails, opaque_format.take_append written'] at taken
  cases taken
  exact ⟨List.append_cancel_right same, rfl⟩

theorem message_ne_nil : encode.fn profile message = .Some raw → raw ≠ [] := by
  steps_of [encode.fn]
  nofun

end Kemtls.Codec
