import Proofs.Codec.Format
import Proofs.Codec.WellFormed

/-! # Each writer succeeds on the well-formed values, and on no others -/

namespace Kemtls.Codec

open kemtls_spec base.bytes base.list codec.vectors codec.extensions codec.messages extension message

def Outcome (result : Maybe Bytes) (success : Bytes → Prop) (failure : Prop) : Prop :=
  match result with
  | .Some bytes => success bytes
  | .None => failure

/-- `result` is a success exactly if `valid` holds, and then has `size` bytes. -/
abbrev Writes (result : Maybe Bytes) (valid : Prop) (size : Nat) : Prop :=
  Outcome result (fun bytes => valid ∧ bytes.length = size) ¬valid

variable {T : Type} {result : Maybe Bytes} {success : Bytes → Prop} {failure valid : Prop} {size : Nat}
  {floor ceiling : usize} {body : Bytes}

theorem Outcome.some (holds : success body) : Outcome (.Some body) success failure := holds

theorem Outcome.andThen {next : Bytes → Maybe Bytes}
    (first : Outcome result (fun bytes => Outcome (next bytes) success failure) failure) :
    Outcome (result.andThen next) success failure := by
  cases result <;> exact first

theorem Writes.outcome (writes : Writes result valid size) (invalid : ¬valid → failure)
    (written : valid → ∀ bytes : Bytes, bytes.length = size → success bytes) :
    Outcome result success failure := by
  cases result
  · exact written writes.1 _ writes.2
  · exact invalid writes

theorem Writes.of_iff {bytes : Bytes} (writes : ∀ other, result = .Some other ↔ valid ∧ bytes = other)
    (length : valid → bytes.length = size) : Writes result valid size := by
  cases result
  · obtain ⟨holds, rfl⟩ := (writes _).mp rfl
    exact ⟨holds, length holds⟩
  · exact fun holds => nomatch (writes _).mpr ⟨holds, rfl⟩

theorem writes_fixed (length : usize) (small : length.toNat < 2 ^ 64 - 1 := by decide) :
    Writes (put_fixed.fn length body) (body.length = length.toNat) length.toNat :=
  .of_iff (fun _ => put_fixed_eq_some small) id

theorem writes_opaque : Writes (put_opaque.fn floor ceiling body)
    (Between floor.toNat ceiling.toNat body.length ∧ body.length < 256 ^ (width.fn ceiling).toNat)
    ((width.fn ceiling).toNat + body.length) :=
  .of_iff (bytes := digits (width.fn ceiling).toNat body.length ++ body)
    (fun other => by simp only [put_opaque_eq_some, Between, and_assoc, @eq_comm _ other])
    (fun _ => by rw [List.length_append, length_digits])

theorem writes_all {put : T → Maybe Bytes} {valid : T → Prop} {size : T → Nat} {items : List T}
    (each : ∀ item, Writes (put item) (valid item) (size item)) :
    Writes (put_all.fn put items) (∀ item ∈ items, valid item) (totalSize size items) := by
  induction items with
  | nil => exact ⟨nofun, rfl⟩
  | cons item items ih =>
    refine .andThen <| (each item).outcome (by simp +contextual) fun first _ length =>
      .andThen <| ih.outcome (fun bad all => bad (List.forall_mem_cons.mp all).2) fun others _ total =>
        ⟨List.forall_mem_cons.mpr ⟨first, others⟩, by simp [totalSize, length, total]⟩

theorem totalSize_two (items : List T) : totalSize (fun _ => 2) items = 2 * items.length := by
  induction items <;> simp_all [totalSize] <;> omega

theorem limits : MAX_8.toNat = 0xff ∧ MAX_16.toNat = 0xffff ∧ MAX_24.toNat = 0xffffff ∧
    (width.fn 32).toNat = 1 ∧ (width.fn MAX_8).toNat = 1 ∧ (width.fn MAX_16).toNat = 2 ∧
    (width.fn MAX_24).toNat = 3 := by decide

theorem WellFormedExtensions.size_le {profile place extensions}
    (valid : WellFormedExtensions profile place extensions) :
    totalSize (extensionSize profile) extensions ≤ 0xffff := valid.2

open Lean Parser.Tactic in
/-- Follows a writer through its steps, each of which `writes_opaque` or one of `facts` describes,
and settles the arithmetic that is left after unfolding `definitions`. -/
macro "measure" "[" facts:term,* "]" "with" "[" definitions:simpLemma,* "]" : tactic => `(tactic| (
  repeat' first
    | with_reducible refine Outcome.andThen ?_
    | with_reducible refine Outcome.some ?_
    | with_reducible refine Writes.outcome writes_opaque ?_ fun _ _ _ => ?_
    $[| with_reducible refine Writes.outcome $facts ?_ fun _ _ _ => ?_]*
    | unfold put_list.fn
    | unfold put_entry.fn
  all_goals simp only [limits, Between, List.length_append, List.length_cons, List.length_nil,
    length_digits, totalSize_two, USize64.reduceToNat, Nat.reducePow, $definitions,*] at * <;>
      grind only [→ WellFormedExtensions.size_le]))

theorem writes_code (code : u16) : Writes (codec.vectors.Impl.put_hoisted.fn ⟨⟩ code) True 2 :=
  ⟨trivial, rfl⟩

theorem writes_protocol (name : Bytes) :
    Writes (Impl_1.put_hoisted.fn ⟨⟩ name) (Between 1 0xff name.length) (protocolSize name) := by
  unfold Impl_1.put_hoisted.fn
  measure [] with [protocolSize]

theorem writes_key_share (share : Entry Bytes) : Writes (Impl_2.put_hoisted.fn ⟨⟩ share)
    (Between 1 0xffff share.value.length) (keyShareSize share) := by
  unfold Impl_2.put_hoisted.fn
  measure [] with [keyShareSize]

variable {profile : profile.Profile} {place : Place} {extensions : List (Entry (Body Bytes))}

theorem writes_body {shape : Shape} {body : Body Bytes} : Writes (encode_body.fn profile shape body)
    (bodyShape body = shape ∧ WellFormedBody body) (bodySize profile body) := by
  by_cases same : bodyShape body = shape
  case neg => cases shape <;> cases body <;> first | exact absurd rfl same | exact fun valid => same valid.1
  subst same
  cases body <;> dsimp only [bodyShape, encode_body.fn, encode_host_name.fn, encode_protocol.fn,
    encode_stored_key.fn]
  measure [writes_all writes_code, writes_all writes_protocol, writes_all writes_key_share]
    with [WellFormedBody, bodySize, protocolSize, keyShareSize]

theorem writes_extension (extension : Entry (Body Bytes)) :
    Writes (codec.extensions.Impl.put_hoisted.fn ⟨profile, place⟩ extension)
      (WellFormedExtension profile place extension) (extensionSize profile extension) := by
  dsimp only [codec.extensions.Impl.put_hoisted.fn]
  measure [writes_body] with [WellFormedExtension, extensionSize]

theorem writes_extensions : Writes (put_extensions.fn profile place extensions)
    (WellFormedExtensions profile place extensions) (2 + totalSize (extensionSize profile) extensions) := by
  unfold put_extensions.fn
  measure [writes_all writes_extension] with [WellFormedExtensions]

theorem writes_hello_extensions : Writes (encode_hello_extensions.fn profile place extensions)
    (WellFormedExtensions profile place extensions)
    ((if extensions.isEmpty then 0 else 2) + totalSize (extensionSize profile) extensions) := by
  cases extensions
  · exact ⟨⟨nofun, Nat.zero_le _⟩, rfl⟩
  · rw [encode_hello_extensions.fn]
    exact writes_extensions

theorem writes_certificate (entry : CertificateEntry Bytes) :
    Writes (codec.messages.Impl.put_hoisted.fn ⟨profile⟩ entry) (WellFormedCertificate profile entry)
      (certificateSize profile entry) := by
  dsimp only [codec.messages.Impl.put_hoisted.fn]
  measure [writes_extensions] with [WellFormedCertificate, certificateSize]

theorem encode_outcome (message : Message Bytes) : Outcome (encode.fn profile message)
    (fun _ => WellFormed profile message) ¬WellFormed profile message := by
  cases message <;> dsimp only [encode.fn, encode_message_body.fn, encode_client_hello.fn,
    encode_server_hello.fn, encode_certificate_request.fn, encode_certificate.fn,
    encode_kem_encapsulation.fn, encode_new_session_ticket.fn]
  measure [writes_fixed 32, writes_fixed 8, writes_all writes_code, writes_all writes_certificate,
    writes_extensions, writes_hello_extensions] with [WellFormed]

theorem message_domain {message : Message Bytes} :
    (∃ raw, encode.fn profile message = .Some raw) ↔ WellFormed profile message := by
  have outcome := encode_outcome (profile := profile) message
  generalize encode.fn profile message = result at outcome
  cases result
  · exact ⟨fun _ => outcome, fun _ => ⟨_, rfl⟩⟩
  · exact ⟨nofun, fun valid => absurd valid outcome⟩

end Kemtls.Codec
