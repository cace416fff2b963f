import Proofs.Total.Derive

/-!
# Every extracted function returns

`f.fn` is `f` as a plain function, and `f.total` proves the two equal. Loops and recursion need an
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

section Recursion

open authentication server.negotiation server.identity handshake base.list

variable {B : Type} (c : Primitives B)

def authentication.has_no_extensions.fn (chain : List (message.CertificateEntry B)) : Bool :=
  chain.all (·.extensions.isEmpty)

theorem authentication.has_no_extensions.total (chain : List (message.CertificateEntry B)) :
    has_no_extensions B chain = pure (has_no_extensions.fn chain) := by
  induction chain with
  | nil => rw [has_no_extensions]; rfl
  | cons entry others ih =>
    rw [has_no_extensions]
    simp only [split_first, splitFirst, pure_bind, ih]
    rfl

derive_total is_wanted

noncomputable def server.identity.only.fn (profile : profile.Profile) (identities : List (Identity B))
    (wanted : Wanted B) : List (Identity B) :=
  identities.filter (is_wanted.fn c profile · wanted)

theorem server.identity.only.total (profile : profile.Profile) (identities : List (Identity B))
    (wanted : Wanted B) :
    server.identity.only B (Primitives B) c profile identities wanted =
      pure (server.identity.only.fn c profile identities wanted) := by
  induction identities with
  | nil => rw [server.identity.only]; rfl
  | cons identity others ih =>
    rw [server.identity.only]
    simp only [split_first, splitFirst, pure_bind, ih, is_wanted.total, server.identity.only.fn, List.filter_cons]
    cases is_wanted.fn c profile identity wanted <;> rfl

def server.negotiation.common_protocol.fn (ours theirs : List B) : Result (Maybe B) alert.Alert :=
  match ours with
  | [] => .Err .NoApplicationProtocol
  | protocol :: others =>
    if c.is_member protocol theirs then .Ok (.Some protocol)
    else server.negotiation.common_protocol.fn others theirs

theorem server.negotiation.common_protocol.total (ours theirs : List B) :
    common_protocol B (Primitives B) c ours theirs = pure (common_protocol.fn c ours theirs) := by
  induction ours with
  | nil => rw [common_protocol]; rfl
  | cons protocol others ih =>
    rw [common_protocol]
    simp only [split_first, splitFirst, pure_bind, ih, crypto.Crypto.is_member, common_protocol.fn,
      apply_ite pure]

end Recursion

derive_total_everywhere

end kemtls_spec
