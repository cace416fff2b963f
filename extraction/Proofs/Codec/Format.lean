import Proofs.Codec.Numbers

/-! # Writers and readers that are inverse, and the vectors of RFC 9846, section 3 -/

namespace Kemtls.Codec

open kemtls_spec base base.bytes base.list codec.vectors
open rust_primitives.hax (Tuple0 Tuple2)

variable {T U : Type} {input bytes rest : Bytes} {floor ceiling : usize}

/-! ## Rust's `?` -/

theorem some_andThen {value : T} {next : T → Maybe U} :
    core_models.option.Option.andThen (.Some value) next = next value := rfl

theorem none_andThen {next : T → Maybe U} : core_models.option.Option.andThen .None next = .None := rfl

theorem andThen_eq_some {first : Maybe T} {next : T → Maybe U} {result : U} :
    first.andThen next = .Some result ↔ ∃ value, first = .Some value ∧ next value = .Some result := by
  cases first <;> simp [some_andThen, none_andThen]

theorem exists_tuple {p : Tuple2 T U → Prop} : (∃ pair, p pair) ↔ ∃ left right, p ⟨left, right⟩ :=
  ⟨fun ⟨⟨_, _⟩, holds⟩ => ⟨_, _, holds⟩, fun ⟨_, _, holds⟩ => ⟨_, holds⟩⟩

theorem check_andThen {condition : Bool} {next : Tuple0 → Maybe U} :
    (check.fn condition).andThen next = if condition then next ⟨⟩ else .None := by
  cases condition <;> rfl

theorem ite_eq_some {condition : Prop} [Decidable condition] {yes : Maybe T} {value : T} :
    (if condition then yes else .None) = .Some value ↔ condition ∧ yes = .Some value := by
  split <;> simp [*]

theorem whole_eq_some {taken : Maybe (Tuple2 T Bytes)} {value : T} :
    whole.fn taken = .Some value ↔ taken = .Some ⟨value, []⟩ := by
  obtain ⟨_, _⟩ | _ := taken <;>
    simp [whole.fn, some_andThen, none_andThen, check_andThen, ite_eq_some, and_comm]

theorem whole_some {value : T} : whole.fn (.Some ⟨value, []⟩) = .Some value := rfl

/-! ## Formats -/

/-- `take` accepts exactly what `put` writes, whatever follows it, and that is never empty. -/
structure Format (put : T → Maybe Bytes) (take : Bytes → Maybe (Tuple2 T Bytes)) : Prop where
  take_eq_some {input value rest} :
    take input = .Some ⟨value, rest⟩ ↔ ∃ bytes, put value = .Some bytes ∧ input = bytes ++ rest
  take_nil : take [] = .None

namespace Format

variable {put : T → Maybe Bytes} {take : Bytes → Maybe (Tuple2 T Bytes)} {value : T}

theorem of_inverses (take_nil : take [] = .None)
    (sound : ∀ input value rest, take input = .Some ⟨value, rest⟩ →
      ∃ bytes, put value = .Some bytes ∧ input = bytes ++ rest)
    (complete : ∀ value bytes rest, put value = .Some bytes → take (bytes ++ rest) = .Some ⟨value, rest⟩) :
    Format put take :=
  ⟨⟨sound _ _ _, fun ⟨_, written, same⟩ => same ▸ complete _ _ _ written⟩, take_nil⟩

theorem take_append (format : Format put take) (written : put value = .Some bytes) (rest : Bytes) :
    take (bytes ++ rest) = .Some ⟨value, rest⟩ :=
  format.take_eq_some.mpr ⟨_, written, rfl⟩

/-- Turns a fact about the writer into the two rewrite rules that run the reader. -/
theorem put_eq_some (format : Format put take) : put value = .Some bytes ↔
    take bytes = .Some ⟨value, []⟩ ∧ ∀ rest, take (bytes ++ rest) = .Some ⟨value, rest⟩ :=
  ⟨fun written => ⟨by simpa using format.take_append written [], format.take_append written⟩,
    fun ⟨taken, _⟩ => by simpa using format.take_eq_some.mp taken⟩

theorem put_ne_nil (format : Format put take) (written : put value = .Some bytes) : bytes ≠ [] := by
  rintro rfl
  cases format.take_nil.symm.trans (format.take_append written [])

end Format

open Lean.Parser.Tactic

/-- On a goal `code = .Some result → _`: assumes that each step of `code` succeeded. -/
macro "steps_of" "[" rules:simpLemma,* "]" : tactic => `(tactic| (
  simp only [fold_u8, fold_u16, fold_bytes, check_andThen, andThen_eq_some, ite_eq_some, exists_tuple,
    whole_eq_some, takeU8_eq_some, takeU16_eq_some, List.append_nil,
    core_models.option.Option.Some.injEq, Tuple2.mk.injEq, beq_iff_eq, List.isEmpty_iff,
    forall_exists_index, and_imp, $rules,*]
  intros
  subst_vars))

/-- Runs the code in the goal, with the result of each step taken from the hypotheses. -/
macro "replay" "[" rules:simpLemma,* "]" : tactic => `(tactic|
  simp [↓fold_u8, ↓fold_u16, ↓fold_bytes, some_andThen, check_andThen, whole_some, takeU8_cons,
    takeU16_append, takeU16_digits, $rules,*, *])

/-! ## Vectors -/

theorem put_fixed_eq_some {length : usize} {body : Bytes} (small : length.toNat < 2 ^ 64 - 1) :
    put_fixed.fn length body = .Some bytes ↔ body.length = length.toNat ∧ body = bytes := by
  simp only [put_fixed.fn, check_andThen, ite_eq_some, beq_iff_eq, ← USize64.toNat_inj,
    sizeOfList_toNat, core_models.option.Option.Some.injEq]
  exact and_congr_left' (by omega)

theorem fixed_format (length : usize) (bounds : 0 < length.toNat ∧ length.toNat < 2 ^ 64 - 1 := by decide) :
    Format (put_fixed.fn length) (takeBytes length) :=
  ⟨by simp only [takeBytes_eq_some, put_fixed_eq_some bounds.2, and_assoc, exists_and_left,
      exists_eq_left', implies_true],
    if_neg (Nat.not_le.mpr bounds.1)⟩

theorem width_bounds (ceiling : usize) :
    1 ≤ (width.fn ceiling).toNat ∧ (width.fn ceiling).toNat ≤ 3 := by
  unfold width.fn
  repeat' split
  all_goals decide

theorem pow_width_le (ceiling : usize) : 256 ^ (width.fn ceiling).toNat ≤ 256 ^ 3 :=
  Nat.pow_le_pow_right (by decide) (width_bounds ceiling).2

theorem put_opaque_eq_some {body : Bytes} : put_opaque.fn floor ceiling body = .Some bytes ↔
    floor.toNat ≤ body.length ∧ body.length ≤ ceiling.toNat ∧
    body.length < 256 ^ (width.fn ceiling).toNat ∧
    bytes = digits (width.fn ceiling).toNat body.length ++ body := by
  have := pow_width_le ceiling
  simp only [put_opaque.fn, check_andThen, andThen_eq_some, ite_eq_some, width_bounds, true_and,
    Bool.and_eq_true, decide_eq_true_eq, USize64.le_iff_toNat_le, sizeOfList_toNat,
    core_models.option.Option.Some.injEq]
  constructor
  · rintro ⟨⟨above, below⟩, _, ⟨fits, rfl⟩, rfl⟩
    rw [Nat.min_eq_left (by omega)] at above below fits ⊢
    exact ⟨above, below, fits, rfl⟩
  · rintro ⟨above, below, fits, rfl⟩
    rw [Nat.min_eq_left (by omega)]
    exact ⟨⟨above, below⟩, _, ⟨fits, rfl⟩, rfl⟩

theorem take_opaque_digits {length : Nat} (fits : length < 256 ^ (width.fn ceiling).toNat) :
    take_opaque.fn floor ceiling (digits (width.fn ceiling).toNat length ++ rest) =
      if floor.toNat ≤ length ∧ length ≤ ceiling.toNat then takeBytes (.ofNat length) rest else .None := by
  have exact : (USize64.ofNat length).toNat = length :=
    Nat.mod_eq_of_lt (by have := pow_width_le ceiling; omega)
  simp only [take_opaque.fn, fold_bytes]
  simp [width_bounds, length_digits, valueOf_digits fits, some_andThen, check_andThen,
    USize64.le_iff_toNat_le, exact, -USize64.toNat_ofNat']

theorem take_opaque_short (short : input.length < (width.fn ceiling).toNat) :
    take_opaque.fn floor ceiling input = .None := by
  rw [take_opaque.fn, if_neg (by omega), none_andThen]

theorem opaque_format : Format (put_opaque.fn floor ceiling) (take_opaque.fn floor ceiling) := by
  have exact {length} (fits : length < 256 ^ (width.fn ceiling).toNat) :
      (USize64.ofNat length).toNat = length :=
    Nat.mod_eq_of_lt (by have := pow_width_le ceiling; omega)
  refine .of_inverses (take_opaque_short (width_bounds ceiling).1) ?_ ?_
  · intro input body rest taken
    obtain short | long := Nat.lt_or_ge input.length (width.fn ceiling).toNat
    · cases (take_opaque_short short).symm.trans taken
    obtain ⟨length, after, fits, rfl⟩ := exists_digits long
    rw [take_opaque_digits fits, ite_eq_some, takeBytes_eq_some, exact fits] at taken
    obtain ⟨⟨above, below⟩, rfl, rfl⟩ := taken
    exact ⟨_, put_opaque_eq_some.mpr ⟨above, below, fits, rfl⟩, (List.append_assoc ..).symm⟩
  · intro body bytes rest written
    obtain ⟨above, below, fits, rfl⟩ := put_opaque_eq_some.mp written
    rw [List.append_assoc, take_opaque_digits fits, if_pos ⟨above, below⟩,
      takeBytes_append (exact fits).symm]

namespace Format

variable {put : T → Maybe Bytes} {take : Bytes → Maybe (Tuple2 T Bytes)} {items : List T}

theorem take_all_eq_some (format : Format put take) :
    take_all.fn take input = .Some items ↔ put_all.fn put items = .Some input := by
  induction items generalizing input with
  | nil =>
    rw [take_all.fn, put_all.fn]
    cases input <;> simp [andThen_eq_some, ite_eq_some]
  | cons item items ih =>
    rw [take_all.fn, put_all.fn]
    constructor
    · split
      · nofun
      steps_of [dite_eq_ite, List.cons.injEq, format.take_eq_some]
      replay [← ih, ih.mp ‹_›]
    · simp only [andThen_eq_some]
      rintro ⟨first, written, others, all, ⟨⟩⟩
      have := format.put_ne_nil written
      simp [format.take_append written, some_andThen, ih.mpr all, List.length_pos_iff, this]

theorem list (format : Format put take) :
    Format (put_list.fn put floor ceiling) (take_list.fn take floor ceiling) := by
  refine .of_inverses (by rw [take_list.fn, opaque_format.take_nil, none_andThen]) ?_ ?_ <;> intro _ _ _
  · steps_of [take_list.fn, opaque_format.take_eq_some, format.take_all_eq_some]
    replay [put_list.fn]
  · steps_of [put_list.fn, opaque_format.put_eq_some, ← format.take_all_eq_some]
    replay [take_list.fn]

end Format

theorem code_format :
    Format (codec.vectors.Impl.put_hoisted.fn ⟨⟩) (codec.vectors.Impl.take_hoisted.fn ⟨⟩) :=
  ⟨by simp only [codec.vectors.Impl.take_hoisted.fn, fold_u16, takeU16_eq_some]
      simp [codec.vectors.Impl.put_hoisted.fn], rfl⟩

theorem protocol_format : Format (Impl_1.put_hoisted.fn ⟨⟩) (Impl_1.take_hoisted.fn ⟨⟩) :=
  opaque_format

theorem take_entry_eq_some {entry : Entry Bytes} : take_entry.fn floor input = .Some ⟨entry, rest⟩ ↔
    ∃ bytes, put_entry.fn floor entry.code entry.value = .Some bytes ∧ input = bytes ++ rest := by
  constructor
  · steps_of [take_entry.fn, opaque_format.take_eq_some]
    replay [put_entry.fn]
  · steps_of [put_entry.fn, opaque_format.put_eq_some]
    replay [take_entry.fn]

theorem entry_format :
    Format (fun entry => put_entry.fn floor entry.code entry.value) (take_entry.fn floor) :=
  ⟨take_entry_eq_some, rfl⟩

theorem put_entry_eq_some {code : u16} {value : Bytes} : put_entry.fn floor code value = .Some bytes ↔
    take_entry.fn floor bytes = .Some ⟨⟨code, value⟩, []⟩ ∧
    ∀ rest, take_entry.fn floor (bytes ++ rest) = .Some ⟨⟨code, value⟩, rest⟩ := by
  simp only [← entry_format.put_eq_some]

theorem key_share_format : Format (Impl_2.put_hoisted.fn ⟨⟩) (Impl_2.take_hoisted.fn ⟨⟩) :=
  entry_format

end Kemtls.Codec
