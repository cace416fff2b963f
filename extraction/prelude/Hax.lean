import Hax.MissingLean
import Hax.rust_primitives
import Hax.core_models
import Hax.Tactic

/-!
# The meaning of `spec-hacspec/src/base`

Generated code imports `Hax`. This file is hax's own library plus the one module of the
specification that is not extracted. **It is trusted**: `../check-base` tests each definition against
the Rust function of the same name. Lists are unbounded here, so running out of memory is not modelled.
-/

/-- Supplies the length of an array literal, which hax leaves out and Lean cannot infer. -/
macro_rules
  | `(RustArray.ofVec #v[$items,*]) =>
    `(@RustArray.ofVec _ $(Lean.quote items.getElems.size) #v[$items,*])

namespace kemtls_spec.base

open rust_primitives.hax (Tuple0 Tuple2)

/-- Rust's `Option`. -/
local notation "Maybe" => core_models.option.Option

def copy (T : Type) (value : T) : RustM T := pure value
def copied (T : Type) (value : Maybe T) : RustM (Maybe T) := pure value

def maybe {T : Type} : Option T → Maybe T
  | some value => .Some value
  | none => .None

/-- No list in memory is long enough to reach the cap. -/
def sizeOfList {T : Type} (items : List T) : usize := .ofNat (min items.length (2 ^ 64 - 1))

namespace bytes

abbrev Bytes := List UInt8

/-- The last `width` digits of `value` in base 256, most significant first. -/
def digits : (width value : Nat) → Bytes
  | 0, _ => []
  | width + 1, value => digits width (value / 256) ++ [UInt8.ofNat value]

def valueOf (digits : Bytes) : Nat := digits.foldl (fun value digit => value * 256 + digit.toNat) 0

def Impl.empty (_ : Tuple0) : RustM Bytes := pure []
def Impl.of (bytes : RustSlice u8) : RustM Bytes := pure bytes.val.toList
def Impl.zeros (length : usize) : RustM Bytes := pure (List.replicate length.toNat 0)
def Impl.of_u8 (value : u8) : RustM Bytes := pure [value]
def Impl.of_u16 (value : u16) : RustM Bytes := pure (digits 2 value.toNat)

def Impl.of_length (width value : usize) : RustM (Maybe Bytes) := pure <|
  if 1 ≤ width.toNat ∧ width.toNat ≤ 3 ∧ value.toNat < 256 ^ width.toNat then
    .Some (digits width.toNat value.toNat)
  else .None

def Impl.len (self : Bytes) : RustM usize := pure (sizeOfList self)
def Impl.is_empty (self : Bytes) : RustM Bool := pure self.isEmpty
def Impl.equal (self other : Bytes) : RustM Bool := pure (self == other)
def Impl.concat (self other : Bytes) : RustM Bytes := pure (self ++ other)
def Impl.append (self other : Bytes) : RustM Bytes := pure (self ++ other)

def Impl.take (self : Bytes) (length : usize) : RustM (Maybe (Tuple2 Bytes Bytes)) := pure <|
  if length.toNat ≤ self.length then .Some ⟨self.take length.toNat, self.drop length.toNat⟩
  else .None

def Impl.take_u8 (self : Bytes) : RustM (Maybe (Tuple2 u8 Bytes)) := pure <|
  if 1 ≤ self.length then .Some ⟨.ofNat (valueOf (self.take 1)), self.drop 1⟩ else .None

def Impl.take_u16 (self : Bytes) : RustM (Maybe (Tuple2 u16 Bytes)) := pure <|
  if 2 ≤ self.length then .Some ⟨.ofNat (valueOf (self.take 2)), self.drop 2⟩ else .None

def Impl.take_length (self : Bytes) (width : usize) :
    RustM (Maybe (Tuple2 usize Bytes)) := pure <|
  if 1 ≤ width.toNat ∧ width.toNat ≤ 3 ∧ width.toNat ≤ self.length then
    .Some ⟨.ofNat (valueOf (self.take width.toNat)), self.drop width.toNat⟩
  else .None

end bytes

namespace buffer

def length (buffer : RustSlice u8) : RustM usize := pure (sizeOfList buffer.val.toList)

def «prefix» (buffer : RustSlice u8) (length : usize) : RustM bytes.Bytes :=
  pure (buffer.val.toList.take length.toNat)

def lastNonzero (bytes : List u8) : Maybe (Tuple2 usize u8) :=
  match bytes.reverse.dropWhile (· == 0) with
  | last :: before => .Some ⟨sizeOfList before, last⟩
  | [] => .None

def last_nonzero (buffer : RustSlice u8) : RustM (Maybe (Tuple2 usize u8)) := pure (lastNonzero buffer.val.toList)

end buffer

namespace number

def plus (left right : usize) : RustM usize := pure (.ofNat (min (left.toNat + right.toNat) (2 ^ 64 - 1)))
def minus (left right : usize) : RustM usize := pure (.ofNat (left.toNat - right.toNat))
def least (left right : usize) : RustM usize := pure (.ofNat (min left.toNat right.toNat))

def short_of_multiple (value step : usize) : RustM usize :=
  pure (.ofNat ((step.toNat - value.toNat % step.toNat) % step.toNat))

def next (count : u64) : Maybe u64 := if count.toNat + 1 < 2 ^ 64 then .Some (count + 1) else .None
def successor (count : u64) : RustM (Maybe u64) := pure (next count)
def below (count limit : u64) : RustM u64 := pure (.ofNat (limit.toNat - count.toNat))

structure Piece where
  start : usize
  length : usize

def pieces (length size count : Nat) : List Piece :=
  (List.range (min count ((length + size - 1) / size))).map fun index =>
    ⟨.ofNat (index * size), .ofNat (min size (length - index * size))⟩

def cut (length size : usize) (count : u64) : RustM (List Piece) :=
  pure (pieces length.toNat (max size.toNat 1) count.toNat)

end number

namespace list

open bytes (Bytes)

protected abbrev List (T : Type) := List T

def Impl.empty (T : Type) (_ : Tuple0) : RustM (List T) := pure []
def Impl.of (T : Type) (item : T) : RustM (List T) := pure [item]
def Impl.push (T : Type) (self : List T) (item : T) : RustM (List T) := pure (self ++ [item])

def Impl.push_if (T : Type) (self : List T) (condition : Bool) (item : T) : RustM (List T) :=
  pure (self ++ if condition then [item] else [])

def Impl.concat (T : Type) (self other : List T) : RustM (List T) := pure (self ++ other)
def Impl.len (T : Type) (self : List T) : RustM usize := pure (sizeOfList self)
def Impl.is_empty (T : Type) (self : List T) : RustM Bool := pure self.isEmpty

def first (T : Type) (items : List T) : RustM (Maybe T) := pure (maybe items.head?)
def borrow_each (T : Type) (items : List T) : RustM (List T) := pure items

-- hax passes a closure's type before the closure.
def all (T _Test : Type) (items : List T) (test : T → RustM Bool) : RustM Bool := items.allM test
def keep (T _Test : Type) (items : List T) (test : T → RustM Bool) : RustM (List T) := items.filterM test

def find (T _Test : Type) (items : List T) (test : T → RustM Bool) : RustM (Maybe T) :=
  maybe <$> items.findM? test

def try_fold (T S E Next : Type) (items : List T) (state : S)
    (next : S → T → RustM (core_models.result.Result S E)) : RustM (core_models.result.Result S E) :=
  match items with
  | [] => pure (.Ok state)
  | item :: others => do
    match ← next state item with
    | .Ok state => try_fold T S E Next others state next
    | .Err error => pure (.Err error)

def contains (codes : List u16) (code : u16) : RustM Bool := pure (codes.contains code)
def is_subset (codes others : List u16) : RustM Bool := pure (codes.all others.contains)
def all_distinct (codes : List u16) : RustM Bool := pure (decide codes.Nodup)

structure Entry (V : Type) where
  code : u16
  value : V

def codes (V : Type) (entries : List (Entry V)) : RustM (List u16) := pure (entries.map (·.code))

def firstUnder {V : Type} (code : u16) : List (Entry V) → Maybe V
  | [] => .None
  | entry :: others => if entry.code = code then .Some entry.value else firstUnder code others

def lookup (V : Type) (entries : List (Entry V)) (code : u16) :
    RustM (Maybe V) := pure (firstUnder code entries)

class Item.AssociatedTypes (Self T : Type)

class Item (Self T : Type) [outParam (Item.AssociatedTypes Self T)] where
  put : Self → T → RustM (Maybe Bytes)
  take : Self → Bytes → RustM (Maybe (Tuple2 T Bytes))

def put_all (T I : Type) [Item.AssociatedTypes I T] [Item I T] (format : I) :
    List T → RustM (Maybe Bytes)
  | [] => pure (.Some [])
  | item :: items => do
    let .Some first ← Item.put format item | pure .None
    let .Some rest ← put_all T I format items | pure .None
    pure (.Some (first ++ rest))

def take_all (T I : Type) [Item.AssociatedTypes I T] [Item I T] (format : I) (input : Bytes) :
    RustM (Maybe (List T)) :=
  if input.isEmpty then pure (.Some []) else do
    let .Some ⟨item, rest⟩ ← Item.take (T := T) format input | pure .None
    if _shorter : rest.length < input.length then
      let .Some items ← take_all T I format rest | pure .None
      pure (.Some (item :: items))
    else pure .None
termination_by input.length

end list

end kemtls_spec.base
