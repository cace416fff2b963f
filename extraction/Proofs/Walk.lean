import Proofs.Total

/-!
# Postconditions, and the tactic that walks through the specification's code

On a goal `Post code Q`, `walk [f, g]` follows every path through `code`, into the functions `f` and
`g` too. It passes each check and keeps what the check established, and it keeps `call = .Ok value` for
any other call. What is left is `Q value` for each path that succeeds. A proof that uses it does not
depend on how many checks there are, or on their order.
-/

namespace Kemtls

open kemtls_spec alert

/-- If `result` is a success, its value satisfies `Q`. -/
def Post {T E : Type} (result : Result T E) (Q : T → Prop) : Prop := ∀ value, result = .Ok value → Q value

variable {T U E : Type} {Q : T → Prop} {refusal : Refusal}

theorem Post.ok {value : T} (holds : Q value) : Post (.Ok value : Result T E) Q := by
  rintro _ ⟨⟩; exact holds

theorem Post.err {error : E} : Post (.Err error) Q := nofun

theorem Post.call {result : Result T E} (rest : ∀ value, result = .Ok value → Q value) : Post result Q := rest

theorem Post.andThen {first : Result U E} {next : U → Result T E} (both : Post first fun value => Post (next value) Q) :
    Post (first.andThen next) Q := by
  cases first
  · exact both _ rfl
  · exact .err

theorem Post.ite {condition : Prop} [Decidable condition] {yes no : Result T E} (ifYes : condition → Post yes Q)
    (ifNo : ¬condition → Post no Q) : Post (if condition then yes else no) Q := by
  split
  · exact ifYes ‹_›
  · exact ifNo ‹_›

theorem Post.require {condition : Bool} {Q : _ → Prop} (rest : condition = true → Q ⟨⟩) :
    Post (require.fn condition refusal) Q := .ite (fun holds => .ok (rest holds)) fun _ => .err

theorem Post.present {option : Maybe T} (rest : ∀ value, option = .Some value → Q value) :
    Post (present.fn option refusal) Q := by
  cases option
  · exact .ok (rest _ rfl)
  · exact .err

theorem Post.valid {outcome : Result T crypto.KemError} (rest : ∀ value, outcome = .Ok value → Q value) :
    Post (crypto.valid.fn outcome refusal) Q := by
  obtain _ | _ | _ := outcome
  · exact .ok (rest _ rfl)
  all_goals exact .err

/-- What each turn of a loop keeps, the loop keeps. -/
theorem Post.try_fold {next : T → U → Result T E} {items : List U} {state : T} (before : Q state)
    (keeps : ∀ state, ∀ item ∈ items, Q state → Post (next state item) Q) :
    Post (base.list.try_fold.fn next items state) Q := by
  induction items generalizing state with
  | nil => exact .ok before
  | cons item others ih =>
    exact .andThen fun _ turn => ih (keeps _ _ (.head _) before _ turn) fun _ _ later => keeps _ _ (.tail _ later)

namespace Walk

open Lean Meta Elab Tactic

def ruleFor (code : Expr) : Name :=
  match code.getAppFn.constName with
  | ``core_models.result.Result.Ok => ``Post.ok
  | ``core_models.result.Result.Err => ``Post.err
  | ``core_models.result.Result.andThen => ``Post.andThen
  | ``ite => ``Post.ite
  | ``require.fn => ``Post.require
  | ``present.fn => ``Post.present
  | ``crypto.valid.fn => ``Post.valid
  | _ => ``Post.call

/-- Introduces what a rule has learned, and nothing of the postcondition. -/
def assume (rule : Name) (goal : MVarId) : MetaM MVarId := do
  let count := if rule == ``Post.ok || rule == ``Post.andThen then 0
    else if rule == ``Post.ite || rule == ``Post.require then 1 else 2
  return (← goal.introN count).2

/-- A `match` on a tuple leaves an equation between tuples. -/
def splitTuples (goal : MVarId) : MetaM (Option MVarId) := goal.withContext do
  for known in ← getLCtx do
    let some (_, left, _) := (← instantiateMVars known.type).eq? | continue
    if left.getAppFn.constName.getPrefix.getPrefix != `rust_primitives.hax then continue
    unless ← isConstructorApp left do continue
    match ← injection goal known.fvarId with
    | .solved => return none
    | .subgoal goal .. => return ← substVars goal
  return goal

partial def walk (unfolding : Array Name) (goal : MVarId) : MetaM (List MVarId) := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta.cleanupAnnotations
  let_expr Post T E code Q := target | return [← goal.replaceTargetDefEq target]
  let code ← whnfCore code
  let restated (code : Expr) := goal.replaceTargetDefEq (mkApp4 target.getAppFn T E code Q)
  let onward (goals : List MVarId) := goals.flatMapM (walk unfolding)
  if unfolding.contains code.getAppFn.constName then
    return ← walk unfolding (← restated (← withTransparency .all (unfoldDefinition code)))
  let goal ← restated code
  if ← isMatcherApp code then
    return ← onward (← (← Split.splitMatch goal code).filterMapM splitTuples)
  let rule := ruleFor code
  onward (← (← withReducible (goal.applyConst rule)).mapM (assume rule))

elab "walk" "[" functions:ident,* "]" : tactic => do
  let unfolding ← functions.getElems.mapM fun name => realizeGlobalConstNoOverloadWithInfo name
  liftMetaTactic (walk unfolding)

end Walk

end Kemtls
