import Proofs.Codec.Format

/-!
# Extensions

Both directions ask `shape_of` about the same code and place, so nothing here depends on what it
answers, and a profile's extension types need not be distinct.
-/

namespace Kemtls.Codec

open kemtls_spec base.bytes base.list codec.vectors codec.extensions extension

variable {profile : profile.Profile} {place : Place} {shape : Shape} {body : Body Bytes} {bytes : Bytes}

theorem body_sound : decode_body.fn profile shape bytes = .Some body →
    encode_body.fn profile shape body = .Some bytes := by
  cases shape
  all_goals
    steps_of [decode_body.fn, decode_constant.fn, decode_host_name.fn, decode_code.fn, decode_codes.fn,
      decode_versions.fn, decode_protocols.fn, decode_protocol.fn, decode_cookie.fn,
      decode_key_shares.fn, decode_key_share.fn, decode_stored_key.fn, opaque_format.take_eq_some,
      code_format.list.take_eq_some, protocol_format.list.take_eq_some,
      key_share_format.list.take_eq_some, take_entry_eq_some]
    replay [encode_body.fn, encode_host_name.fn, encode_protocol.fn, encode_stored_key.fn]

theorem body_complete : encode_body.fn profile shape body = .Some bytes →
    decode_body.fn profile shape bytes = .Some body := by
  unfold encode_body.fn
  split
  case h_14 => nofun
  all_goals
    cases ‹rust_primitives.hax.Tuple2.mk shape body = _›
    steps_of [encode_host_name.fn, encode_protocol.fn, encode_stored_key.fn, opaque_format.put_eq_some,
      code_format.list.put_eq_some, protocol_format.list.put_eq_some,
      key_share_format.list.put_eq_some, put_entry_eq_some]
    replay [decode_body.fn, decode_constant.fn, decode_host_name.fn, decode_code.fn, decode_codes.fn,
      decode_versions.fn, decode_protocols.fn, decode_protocol.fn, decode_cookie.fn,
      decode_key_shares.fn, decode_key_share.fn, decode_stored_key.fn]

theorem decode_body_eq_some : decode_body.fn profile shape bytes = .Some body ↔
    encode_body.fn profile shape body = .Some bytes :=
  ⟨body_sound, body_complete⟩

theorem extension_format : Format (codec.extensions.Impl.put_hoisted.fn ⟨profile, place⟩)
    (codec.extensions.Impl.take_hoisted.fn ⟨profile, place⟩) := by
  refine .of_inverses rfl ?_ ?_ <;> intro _ _ _
  · steps_of [codec.extensions.Impl.take_hoisted.fn, take_entry_eq_some, decode_body_eq_some]
    replay [codec.extensions.Impl.put_hoisted.fn]
  · steps_of [codec.extensions.Impl.put_hoisted.fn, put_entry_eq_some, ← decode_body_eq_some]
    replay [codec.extensions.Impl.take_hoisted.fn]

theorem extensions_format : Format (put_extensions.fn profile place) (take_extensions.fn profile place) :=
  extension_format.list

theorem decode_hello_extensions_eq_some {extensions : List (Entry (Body Bytes))} :
    decode_hello_extensions.fn profile place bytes = .Some extensions ↔
      encode_hello_extensions.fn profile place extensions = .Some bytes := by
  have nonempty : put_extensions.fn profile place extensions ≠ .Some [] :=
    fun written => extensions_format.put_ne_nil written rfl
  have nonempty_list : decode_some_extensions.fn profile place bytes = .Some extensions ↔
      extensions ≠ [] ∧ put_extensions.fn profile place extensions = .Some bytes := by
    constructor
    · steps_of [decode_some_extensions.fn, extensions_format.take_eq_some]
      exact ⟨by rintro rfl; contradiction, ‹_›⟩
    · steps_of [extensions_format.put_eq_some]
      replay [decode_some_extensions.fn]
  rw [decode_hello_extensions.fn, encode_hello_extensions.fn]
  cases bytes <;> cases extensions <;> simp [nonempty, nonempty_list]

end Kemtls.Codec
