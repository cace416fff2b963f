import Hax

/-! What the guards of `spec-hacspec/examples/base_guards.rs` need. `check-base` puts them after this. -/

open kemtls_spec.base core_models

deriving instance BEq for option.Option, result.Result, rust_primitives.hax.Tuple2, number.Piece

def gives {T : Type} [BEq T] (call : RustM T) (expected : T) : Bool :=
  match call with
  | .ok value => value == expected
  | _ => false

def hex (text : String) : bytes.Bytes := pairs (text.toList.map fun digit => "0123456789abcdef".toList.idxOf digit)
where pairs : List Nat → bytes.Bytes
  | high :: low :: rest => .ofNat (16 * high + low) :: pairs rest
  | _ => []

def slice (bytes : bytes.Bytes) : RustSlice u8 :=
  if fits : bytes.length < USize64.size then ⟨bytes.toArray, fits⟩ else ⟨#[], by decide⟩

def above (code item : u16) : RustM Bool := pure (item > code)

def mix (code sum item : u16) : RustM (result.Result u16 u16) :=
  let sum := sum * 31 + item
  pure (if item == code then .Err sum else .Ok sum)

instance : list.Item.AssociatedTypes Nat bytes.Bytes := {}

instance : list.Item Nat bytes.Bytes where
  put width item := pure (if item.length = width then .Some item else .None)
  take width input := bytes.Impl.take input (.ofNat width)

-- Lists the operations, which are the definitions in `RustM`, so that none goes without a guard.
open Lean in
run_meta
  let environment ← getEnv
  let some prelude' := environment.getModuleIdx? `Hax | throwError "the prelude is not imported"
  for known in environment.header.moduleData[prelude'.toNat]!.constants do
    let name := known.name
    if known.type.getForallBody.isAppOf ``RustM && !name.isInternalDetail && !environment.isProjectionFn name then
      IO.println s!"operation {(name.replacePrefix `kemtls_spec.base .anonymous).toString (escape := false)}"
