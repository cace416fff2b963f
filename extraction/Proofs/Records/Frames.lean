import Proofs.Records.Vocabulary

/-! # How `write` cuts and numbers the records of one batch -/

namespace Kemtls.Records

open kemtls_spec output endpoint record record.protection record.writer base.number
open kemtls_spec.base.bytes (Bytes)

variable {B : Type}

/-- As `nofun`, which takes minutes to split a value as large as an endpoint. -/
scoped macro "vacuous" : term => `(by repeat first | (rintro ⟨⟩; done) | intro _)

theorem toNat_ofNat {value : Nat} (fits : value < 2 ^ 64) : (USize64.ofNat value).toNat = value :=
  Nat.mod_eq_of_lt fits

theorem toNat_size {T : Type} {items : List T} (fits : items.length < 2 ^ 64) :
    (base.sizeOfList items).toNat = items.length := by
  rw [base.sizeOfList, toNat_ofNat] <;> omega

theorem pieces_cover {message : Bytes} {size : Nat} (fits : message.length < 2 ^ 64) (positive : 0 < size) :
    ((pieces message.length size (2 ^ 64 - 1)).flatMap fun piece =>
      (message.drop piece.start.toNat).take piece.length.toNat) = message := by
  have upTo (count) (inside : ∀ index < count, index * size < message.length) :
      ((List.range count).flatMap fun index => (message.drop (USize64.ofNat (index * size)).toNat).take
        (USize64.ofNat (min size (message.length - index * size))).toNat) = message.take (count * size) := by
    induction count with
    | zero => simp
    | succ count ih =>
      have := inside count (by omega)
      rw [List.range_succ, List.flatMap_append, ih fun _ _ => inside _ (by omega), List.flatMap_singleton,
        toNat_ofNat (by omega), toNat_ofNat (by omega), Nat.succ_mul, List.take_add, ← List.length_drop,
        ← List.take_eq_take_min]
  have needed (index) : index < (message.length + size - 1) / size ↔ index * size < message.length := by
    rw [Nat.lt_div_iff_mul_lt positive]; omega
  have few := needed message.length
  have enough := needed ((message.length + size - 1) / size)
  have := Nat.le_mul_of_pos_right message.length positive
  rw [pieces, List.flatMap_map, Nat.min_eq_right (by omega), upTo _ fun _ => (needed _).1,
    List.take_of_length_le (by omega)]

theorem next_lt {count later : u64} (counted : next count = .Some later) : count < later := by
  unfold next at counted
  split at counted <;> cases counted
  simp only [UInt64.lt_iff_toNat_lt, UInt64.toNat_add, UInt64.toNat_one]
  omega

/-- A loop whose invariant speaks of the items that are done. -/
theorem post_fold {T U E : Type} {turn : T → U → Result T E} {Q : List U → T → Prop}
    (keeps : ∀ done state item, Q done state → Post (turn state item) (Q (done ++ [item]))) (items) {done state}
    (before : Q done state) : Post (base.list.try_fold.fn turn items state) (Q (done ++ items)) := by
  induction items generalizing done state with
  | nil => exact .ok (by simpa)
  | cons item others ih => exact .andThen fun _ turned => List.append_cons .. ▸ ih (keeps _ _ _ before _ turned)

/-- The frames have increasing numbers, from `first` and below `stop`. -/
def Numbered (first : u64) (frames : List Frame) (stop : u64) : Prop :=
  first ≤ stop ∧ frames.Pairwise (·.sequence < ·.sequence) ∧ ∀ frame ∈ frames, first ≤ frame.sequence ∧ frame.sequence < stop

theorem Numbered.push {first frames frame stop} (numbered : Numbered first frames frame.sequence)
    (later : frame.sequence < stop) : Numbered first (frames ++ [frame]) stop := by
  unfold Numbered at *
  rw [List.pairwise_append]
  grind

def Advances (frames : List Frame) (after : Maybe (Protection B)) : (before : Maybe (Protection B)) → Prop
  | .None => after = .None
  | .Some before => ∃ stop, after = .Some ⟨before.key, stop⟩ ∧ Numbered before.sequence frames stop

theorem frame_spec {limits} {before : Maybe (Protection B)} {type cuts} :
    Post (frame.fn limits before type cuts) fun made => made._1.map (·.piece) = cuts ∧ Advances made._1 made._0 before := by
  walk [frame.fn, frame_protected.fn, frame_plaintext.fn]
  next before _ folded =>
    have := post_fold (Q := fun done state => state._1.map (·.piece) = done ∧ Numbered before.sequence state._1 state._0)
      (fun done state piece holds => by
        walk [add_protected.fn]
        exact ⟨by simp [holds.1], .push holds.2 (next_lt ‹_›)⟩) cuts (done := []) (by simp [Numbered]) _ folded
    exact ⟨this.1, _, rfl, this.2⟩
  next folded =>
    refine ⟨post_fold (Q := fun done (frames : List Frame) => frames.map (·.piece) = done)
      (fun done frames piece holds => ?_) cuts (done := []) rfl _ folded, rfl⟩
    walk [add_plaintext.fn]
    simp [holds]

@[simp] theorem key_of_some {now : Protection B} : key_of.fn (.Some now) = .Some now.key := rfl
@[simp] theorem key_of_none : key_of.fn (B := B) .None = .None := rfl

theorem unless_closed_eq {writer : Writer B} {batch} :
    unless_closed.fn writer batch = ⟨writer, if writer.closed then .None else .Some batch⟩ := by
  unfold unless_closed.fn
  split <;> rfl

theorem write_spec {limits} {writer : Writer B} {type content cuts} :
    Post (record.writer.write.fn limits writer type content cuts) fun made => ∃ frames protection,
      made = ⟨{ writer with protection },
        if writer.closed then .None else .Some ⟨type, content, key_of.fn writer.protection, frames⟩⟩ ∧
      frames.map (·.piece) = cuts ∧ Advances frames protection writer.protection := by
  walk [record.writer.write.fn]
  exact ⟨_, _, unless_closed_eq, frame_spec _ ‹_›⟩

end Kemtls.Records
