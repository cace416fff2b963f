import Proofs.Total

/-! # Big-endian numbers and fields of fixed length -/

namespace Kemtls.Codec

open kemtls_spec base base.bytes
open rust_primitives.hax (Tuple2)

theorem length_digits (width value : Nat) : (digits width value).length = width := by
  induction width generalizing value <;> simp [digits, *]

theorem valueOf_push (bytes : Bytes) (last : UInt8) :
    valueOf (bytes ++ [last]) = valueOf bytes * 256 + last.toNat := by
  simp [valueOf]

theorem valueOf_digits {width value : Nat} (fits : value < 256 ^ width) :
    valueOf (digits width value) = value := by
  induction width generalizing value with
  | zero => simp [digits, valueOf]; omega
  | succ width ih =>
    rw [digits, valueOf_push, ih (by omega), UInt8.toNat_ofNat']
    omega

theorem digits_valueOf {width : Nat} {bytes : Bytes} (length : bytes.length = width) :
    valueOf bytes < 256 ^ width ∧ digits width (valueOf bytes) = bytes := by
  induction width generalizing bytes with
  | zero => simp_all [digits, valueOf]
  | succ width ih =>
    obtain rfl | ⟨front, last, rfl⟩ := bytes.eq_nil_or_concat
    · cases length
    have ⟨fits, same⟩ := @ih front (by simpa using length)
    have := last.toNat_lt
    rw [List.concat_eq_append, valueOf_push, digits,
      show (valueOf front * 256 + last.toNat) / 256 = valueOf front by omega, same]
    refine ⟨by omega, congrArg (front ++ [·]) (UInt8.toNat_inj.mp ?_)⟩
    rw [UInt8.toNat_ofNat']
    omega

theorem exists_digits {width : Nat} {input : Bytes} (long : width ≤ input.length) :
    ∃ value rest, value < 256 ^ width ∧ input = digits width value ++ rest := by
  have ⟨fits, same⟩ := digits_valueOf (List.length_take_of_le long)
  exact ⟨_, input.drop width, fits, by rw [same, List.take_append_drop]⟩

theorem sizeOfList_toNat (bytes : Bytes) :
    (sizeOfList bytes).toNat = min bytes.length (2 ^ 64 - 1) :=
  Nat.mod_eq_of_lt (by omega)

/-! `derive_total` inlines the prelude's readers. The `fold_` lemmas give them names again. -/

def takeU8 : Bytes → Maybe (Tuple2 u8 Bytes)
  | [] => .None
  | first :: rest => .Some ⟨first, rest⟩

def takeU16 (input : Bytes) : Maybe (Tuple2 u16 Bytes) :=
  if 2 ≤ input.length then .Some ⟨.ofNat (valueOf (input.take 2)), input.drop 2⟩ else .None

def takeBytes (length : usize) (input : Bytes) : Maybe (Tuple2 Bytes Bytes) :=
  if length.toNat ≤ input.length then .Some ⟨input.take length.toNat, input.drop length.toNat⟩
  else .None

variable {input rest : Bytes}

theorem fold_u8 :
    (if 1 ≤ input.length then .Some ⟨.ofNat (valueOf (input.take 1)), input.drop 1⟩ else .None) =
      takeU8 input := by
  cases input <;> simp [takeU8, valueOf]

theorem fold_u16 :
    (if 2 ≤ input.length then .Some ⟨.ofNat (valueOf (input.take 2)), input.drop 2⟩ else .None) =
      takeU16 input := rfl

theorem fold_bytes {length : usize} :
    (if length.toNat ≤ input.length then .Some ⟨input.take length.toNat, input.drop length.toNat⟩
      else .None) = takeBytes length input := rfl

theorem takeU8_cons {first : u8} : takeU8 (first :: rest) = .Some ⟨first, rest⟩ := rfl

theorem takeU8_eq_some {value : u8} : takeU8 input = .Some ⟨value, rest⟩ ↔ input = value :: rest := by
  cases input <;> simp [takeU8]

theorem takeU16_append {value : u16} : takeU16 (digits 2 value.toNat ++ rest) = .Some ⟨value, rest⟩ := by
  simp [takeU16, length_digits, valueOf_digits (width := 2) value.toNat_lt]

theorem takeU16_digits {value : u16} : takeU16 (digits 2 value.toNat) = .Some ⟨value, []⟩ := by
  simpa using takeU16_append (rest := [])

theorem takeU16_eq_some {value : u16} :
    takeU16 input = .Some ⟨value, rest⟩ ↔ input = digits 2 value.toNat ++ rest := by
  refine ⟨fun taken => ?_, fun same => same ▸ takeU16_append⟩
  unfold takeU16 at taken
  split at taken <;> cases taken
  have ⟨fits, same⟩ := digits_valueOf (List.length_take_of_le ‹2 ≤ input.length›)
  rw [UInt16.toNat_ofNat_of_lt' fits, same, List.take_append_drop]

theorem takeBytes_eq_some {length : usize} {value : Bytes} :
    takeBytes length input = .Some ⟨value, rest⟩ ↔
      value.length = length.toNat ∧ input = value ++ rest := by
  unfold takeBytes
  constructor
  · intro taken
    split at taken <;> cases taken
    exact ⟨List.length_take_of_le ‹_›, (List.take_append_drop ..).symm⟩
  · rintro ⟨same, rfl⟩
    simp [← same]

theorem takeBytes_append {length : usize} {value : Bytes} (same : value.length = length.toNat) :
    takeBytes length (value ++ rest) = .Some ⟨value, rest⟩ :=
  takeBytes_eq_some.mpr ⟨same, rfl⟩

end Kemtls.Codec
