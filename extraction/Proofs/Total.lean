import Proofs.Total.Derive

/-!
# Every extracted function returns

`f.fn` is `f` as a plain function, and `f.total` proves the two equal. Loops need an
induction, so they are done by hand. The last line does the rest, and fails if it cannot.
-/

namespace kemtls_spec

open Kemtls base.bytes
open rust_primitives.hax (Tuple2)

section Lists

open base.list

variable {T I : Type} [Item.AssociatedTypes I T] [Item I T] {format : I}

def base.list.put_all.fn (put : T → Maybe Bytes) : List T → Maybe Bytes
  | [] => .Some []
  | item :: items => (put item).andThen fun first =>
    (base.list.put_all.fn put items).andThen fun rest => .Some (first ++ rest)

theorem base.list.put_all.total {put : T → Maybe Bytes} (items : List T)
    (returns : ∀ item, Item.put format item = pure (put item)) :
    put_all T I format items = pure (put_all.fn put items) := by
  induction items with
  | nil => rfl
  | cons item items ih =>
    simp only [put_all, put_all.fn, returns, ih, pure_bind]
    cases put item <;> cases put_all.fn put items <;> rfl

def base.list.take_all.fn (take : Bytes → Maybe (Tuple2 T Bytes)) (input : Bytes) : Maybe (List T) :=
  if input.isEmpty then .Some [] else
    (take input).andThen fun taken =>
      if _shorter : taken._1.length < input.length then
        (base.list.take_all.fn take taken._1).andThen fun items => .Some (taken._0 :: items)
      else .None
termination_by input.length

theorem base.list.take_all.total {take : Bytes → Maybe (Tuple2 T Bytes)} (input : Bytes)
    (returns : ∀ input, Item.take format input = pure (take input)) :
    take_all T I format input = pure (take_all.fn take input) := by
  rw [take_all, take_all.fn, returns, pure_bind]
  split
  · rfl
  obtain ⟨item, rest⟩ | _ := take input
  · simp only [core_models.option.Option.andThen]
    split
    · rw [base.list.take_all.total rest returns]
      cases take_all.fn take rest <;> rfl
    · rfl
  · rfl
termination_by input.length

open codec.vectors

derive_total put_opaque take_opaque

noncomputable def codec.vectors.put_list.fn (put : T → Maybe Bytes) (floor ceiling : usize) (items : List T) :
    Maybe Bytes :=
  (put_all.fn put items).andThen (put_opaque.fn floor ceiling)

theorem codec.vectors.put_list.total {put : T → Maybe Bytes} (floor ceiling : usize) (items : List T)
    (returns : ∀ item, Item.put format item = pure (put item)) :
    put_list T I format floor ceiling items = pure (put_list.fn put floor ceiling items) := by
  simp only [put_list, put_list.fn, put_all.total items returns, put_opaque.total, pure_bind]
  cases put_all.fn put items <;> rfl

noncomputable def codec.vectors.take_list.fn (take : Bytes → Maybe (Tuple2 T Bytes)) (floor ceiling : usize)
    (input : Bytes) : Maybe (Tuple2 (List T) Bytes) :=
  (take_opaque.fn floor ceiling input).andThen fun body =>
    (take_all.fn take body._0).andThen fun items => .Some ⟨items, body._1⟩

theorem codec.vectors.take_list.total {take : Bytes → Maybe (Tuple2 T Bytes)} (floor ceiling : usize)
    (input : Bytes) (returns : ∀ input, Item.take format input = pure (take input)) :
    take_list T I format floor ceiling input = pure (take_list.fn take floor ceiling input) := by
  simp only [take_list, take_list.fn, take_all.total _ returns, take_opaque.total, pure_bind]
  obtain ⟨body, rest⟩ | _ := take_opaque.fn floor ceiling input
  · simp only [core_models.option.Option.andThen]
    cases take_all.fn take body <;> rfl
  · rfl

end Lists

section Closures

open base.list

variable {T S E F : Type} (items : List T) {test : T → RustM Bool} {passes : T → Bool}

theorem base.list.all.total (returns : ∀ item, test item = pure (passes item)) :
    all T F items test = pure (items.all passes) := by
  rw [all, funext returns, List.allM_pure]

theorem base.list.keep.total (returns : ∀ item, test item = pure (passes item)) :
    keep T F items test = pure (items.filter passes) := by
  have gather (kept : List T) : List.filterAuxM test items kept = pure ((items.filter passes).reverse ++ kept) := by
    induction items generalizing kept with
    | nil => rfl
    | cons item others ih => cases passing : passes item <;> simp [List.filterAuxM, returns, ih, passing]
  simp [keep, List.filterM, gather]

theorem base.list.find.total (returns : ∀ item, test item = pure (passes item)) :
    find T F items test = pure (base.maybe (items.find? passes)) := by
  rw [find, funext returns, List.findM?_pure, map_pure]

def base.list.try_fold.fn (next : S → T → Result S E) : List T → S → Result S E
  | [], state => .Ok state
  | item :: others, state => (next state item).andThen (base.list.try_fold.fn next others)

theorem base.list.try_fold.total (state : S) {code : S → T → RustM (Result S E)} {next : S → T → Result S E}
    (returns : ∀ state item, code state item = pure (next state item)) :
    try_fold T S E F items state code = pure (try_fold.fn next items state) := by
  induction items generalizing state with
  | nil => rfl
  | cons item others ih =>
    simp only [try_fold, try_fold.fn, returns, pure_bind]
    cases next state item
    · exact ih _
    · rfl

end Closures

derive_total_everywhere

end kemtls_spec
