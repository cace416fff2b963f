import Proofs.Primitives

/-! # Rust's `?` as a function, and the rules by which `derive_total` builds its proofs -/

namespace core_models

def result.Result.andThen {T U E : Type} : result.Result T E → (T → result.Result U E) → result.Result U E
  | .Ok value, next => next value
  | .Err error, _ => .Err error

def option.Option.andThen {T U : Type} : option.Option T → (T → option.Option U) → option.Option U
  | .Some value, next => next value
  | .None, _ => .None

end core_models

namespace Kemtls.Total

variable {T U E : Type}

theorem bind_rule {first : RustM T} {next : T → RustM U} {value : T} {result : U}
    (hFirst : first = pure value) (hNext : next value = pure result) :
    first >>= next = pure result := by
  rw [hFirst, pure_bind, hNext]

theorem ite_rule (condition : Prop) [Decidable condition] {yes no : RustM T} {a b : T}
    (hYes : yes = pure a) (hNo : no = pure b) :
    (if condition then yes else no) = pure (if condition then a else b) := by
  split <;> assumption

theorem result_rule (code : Result T E → RustM (Result U E)) (tried : Result T E)
    (next : T → Result U E) (hOk : ∀ value, code (.Ok value) = pure (next value))
    (hErr : ∀ error, code (.Err error) = pure (.Err error)) :
    code tried = pure (tried.andThen next) := by
  cases tried <;> simp only [hOk, hErr, core_models.result.Result.andThen]

theorem option_rule (code : Maybe T → RustM (Maybe U)) (tried : Maybe T) (next : T → Maybe U)
    (hSome : ∀ value, code (.Some value) = pure (next value)) (hNone : code .None = pure .None) :
    code tried = pure (tried.andThen next) := by
  cases tried <;> simp only [hSome, hNone, core_models.option.Option.andThen]

end Kemtls.Total
