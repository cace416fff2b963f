import Proofs.Total.Rules

/-!
# Deriving plain functions from extracted ones

hax puts every function in the monad `RustM`, which can panic or diverge. For an extracted `f`,
`derive_total f` defines `f.fn`, the same program outside the monad, and proves

    f.total : f args = pure (f.fn args)

It fails on anything that could panic. Nothing here is trusted: the kernel checks each `f.total`.
-/

namespace Kemtls.Total

open Lean Meta Elab

/-- The result of some code, and a proof of `code = pure value`. -/
structure Outcome where
  value : Expr
  proof : Expr
  deriving Inhabited

def resultType (code : Expr) : MetaM Expr := do
  let_expr RustM type := ← whnfR (← inferType code) | throwError "not in RustM:{indentExpr code}"
  return type

def mkRustPure (value : Expr) : MetaM Expr :=
  mkAppOptM ``Pure.pure #[mkConst ``RustM, none, none, value]

/-- Whether `name` is a function that hax generated, and not one of Lean's auxiliaries. -/
def isExtracted (name : Name) : MetaM Bool := do
  let env ← getEnv
  let some index := env.getModuleIdxFor? name | return false
  let some (.defnInfo info) := env.find? name | return false
  return env.header.moduleNames[index.toNat]! == `kemtls_spec && !name.isInternalDetail
    && name.getString! != "mutual" && !env.isProjectionFn name
    && info.type.getForallBody.isAppOf ``RustM

/-- The arms of a `match`, each as `fun fields => body`. -/
def withArm {α : Type} (app : MatcherApp) (index : Nat) (arm : Expr)
    (k : Array Expr → Expr → MetaM α) : MetaM α := do
  forallBoundedTelescope (← inferType arm) app.altNumParams[index]! fun fields _ =>
    k fields (arm.beta fields)

def retype (app : MatcherApp) (type : Expr) (discrs alts : Array Expr) : MetaM Expr := do
  let motive ← lambdaTelescope app.motive fun targets _ => mkLambdaFVars targets type
  return { app with motive, discrs, alts }.toExpr

/-- Proves that a `match` whose arms are all `pure` is `pure`, for arbitrary arms. -/
def matchRule (app : MatcherApp) (type : Expr) (values : Array Expr) : TermElabM Expr := do
  let declare (terms : Array Expr) := terms.mapM fun term => return (`x, ← inferType term)
  withLocalDeclsDND (← declare app.discrs) fun discrs => do
  withLocalDeclsDND (← declare app.alts) fun arms => do
  withLocalDeclsDND (← declare values) fun results => do
    let premises ← arms.mapIdxM fun index arm => withArm app index arm fun fields code => do
      return (`h, ← mkForallFVars fields (← mkEq code (← mkRustPure (mkAppN results[index]! fields))))
    withLocalDeclsDND premises fun premises => do
      let goal ← mkEq { app with discrs, alts := arms }.toExpr
        (← mkRustPure (← retype app type discrs results))
      let proof ← Term.elabTermAndSynthesize (← `(by split <;> apply_assumption)) goal
      mkLambdaFVars (discrs ++ arms ++ results ++ premises) proof

/-- The arm that `app` takes on `target`, if that is already decided. -/
def armFor? (app : MatcherApp) (target : Expr) : MetaM (Option Expr) := do
  let .reduced arm ← reduceMatcher? { app with discrs := #[target] }.toExpr | return none
  return arm.headBeta

/-- Binds `value` to a name, unless that would only add clutter. -/
def naming (name : Name) (value : Expr) (k : Expr → TermElabM Outcome) : TermElabM Outcome := do
  if name.hasMacroScopes || value.isFVar then return ← k value
  withLetDecl name (← inferType value) value fun named => do
    let body ← k named
    return ⟨← mkLetFVars #[named] body.value, ← mkLetFVars #[named] body.proof⟩

/-- Fixes the trait implementations in `code`, and turns its other parameters into variables. -/
partial def specialize (code : Expr) (variables : Array Expr)
    (k : Array Expr → Expr → TermElabM Unit) : TermElabM Unit := do
  let .forallE name type _ binder ← inferType code | k variables code
  if binder.isInstImplicit then specialize (code.app (← synthInstance type)) variables k
  else if name == `C then specialize (code.app (← mkAppM ``Primitives #[variables[0]!])) variables k
  else if name == `H then
    let secret := variables[0]?.getD (mkConst ``kemtls_spec.base.bytes.Bytes)
    specialize (code.app (← mkAppM ``HkdfPrimitives #[secret])) variables k
  else withLocalDecl name (if type.isSort then .implicit else .default) type fun parameter =>
    specialize (code.app parameter) (variables.push parameter) k

mutual

partial def run (code : Expr) : TermElabM Outcome := do
  if let .mdata _ head := code.getAppFn then return ← run (mkAppN head code.getAppArgs)
  if code.isApp && code.getAppFn.isLambda then return ← run (code.getAppFn.beta code.getAppArgs)
  if let .letE name type value body _ := code then
    if type.isForall then return ← run (body.instantiate1 value)
    return ← naming name value fun value => run (body.instantiate1 value)
  if let some app ← matchMatcherApp? code then return ← runMatch app
  match_expr code with
  | Pure.pure _ _ _ value =>
    -- A byte-string literal becomes a plain list.
    let value ← if value.isAppOf ``Array.toList then whnf value else pure value
    return ⟨value, ← mkEqRefl code⟩
  | Bind.bind _ _ T U first next =>
    let head ← run first
    let tail ← naming (if next.isLambda then next.bindingName! else `value) head.value fun value =>
      run (next.app value)
    return ⟨tail.value,
      mkAppN (mkConst ``bind_rule) #[T, U, first, next, head.value, tail.value, head.proof, tail.proof]⟩
  | ite _ condition decidable yes no =>
    let (type, a, b) := (← resultType code, ← run yes, ← run no)
    return ⟨mkApp5 (mkConst ``ite [1]) type condition decidable a.value b.value,
      mkAppN (mkConst ``ite_rule) #[type, condition, decidable, yes, no, a.value, b.value, a.proof, b.proof]⟩
  | _ => runCall code

partial def runUnder (variables : Array Expr) (code : Expr) : TermElabM Outcome := do
  let body ← run code
  return ⟨← mkLambdaFVars variables body.value, ← mkLambdaFVars variables body.proof⟩

partial def runCall (code : Expr) : TermElabM Outcome := do
  let .const name _ := code.getAppFn | throwError "cannot show that this returns:{indentExpr code}"
  if ← isExtracted name then derive name
  if (← getEnv).contains (name ++ `total) then return ← applyRule (mkConst (name ++ `total)) code
  if let some body ← unfoldProjInst? code then return ← run body
  if name.getPrefix == ``RustM then throwError "this can panic:{indentExpr code}"
  let some body ← unfoldDefinition? code | throwError "cannot show that this returns:{indentExpr code}"
  run body

/-- A hand-written rule may have premises of the form `∀ x, code x = pure (?value x)`. -/
partial def applyRule (rule code : Expr) : TermElabM Outcome := do
  let (holes, _, conclusion) ← forallMetaTelescope (← inferType rule)
  unless ← isDefEq conclusion.appFn!.appArg! code do throwError "{rule} does not fit{indentExpr code}"
  for hole in holes do
    let type ← instantiateMVars (← inferType hole)
    if ← isProp type then
      forallTelescope type fun variables equation => do
        let premise ← runUnder variables equation.appFn!.appArg!
        equation.appArg!.appArg!.getAppFn.mvarId!.assign premise.value.eta
        hole.mvarId!.assign premise.proof
  return ⟨← instantiateMVars conclusion.appArg!.appArg!, ← instantiateMVars (mkAppN rule holes)⟩

partial def runMatch (app : MatcherApp) : TermElabM Outcome := do
  if let #[target] := app.discrs then
    if app.alts.size == 1 then
      return ← naming `tuple target fun target => do run (← armFor? app target).get!
    if let some outcome ← runQuestionMark? app target then return outcome
  let arms ← app.alts.mapIdxM fun index arm => do
    forallBoundedTelescope (← inferType arm) app.altNumParams[index]! fun fields _ =>
      runUnder fields (arm.beta fields)
  let (type, values) := (← resultType app.toExpr, arms.map (·.value))
  return ⟨← retype app type app.discrs values,
    mkAppN (← matchRule app type values) (app.discrs ++ app.alts ++ values ++ arms.map (·.proof))⟩

/-- Recognises the `match` that hax makes of `target?`. -/
partial def runQuestionMark? (app : MatcherApp) (target : Expr) : TermElabM (Option Outcome) := do
  let type ← whnfR (← inferType target)
  let (success, failure, rule, andThen) ← match_expr type with
    | core_models.result.Result _ _ => pure (``core_models.result.Result.Ok,
        ``core_models.result.Result.Err, ``result_rule, ``core_models.result.Result.andThen)
    | core_models.option.Option _ => pure (``core_models.option.Option.Some,
        ``core_models.option.Option.None, ``option_rule, ``core_models.option.Option.andThen)
    | _ => return none
  let onCase (constructor : Name) (k : Array Expr → Expr → TermElabM (Option Outcome)) := do
    let constructor := mkAppN (mkConst constructor) type.getAppArgs
    forallTelescope (← inferType constructor) fun fields _ => do
      let some arm ← armFor? app (mkAppN constructor fields) | return none
      k fields arm
  let some failed ← onCase failure fun fields arm => do
      let_expr Pure.pure _ _ _ value := arm.consumeMData | return none
      unless value.isAppOf failure && fields.all (· == value.appArg!) do return none
      runUnder fields arm
    | return none
  let some next ← onCase success fun fields arm => runUnder fields arm | return none
  let code ← withLocalDeclD `tried type fun tried =>
    mkLambdaFVars #[tried] { app with discrs := #[tried] }.toExpr
  let value ← mkAppM andThen #[target, next.value]
  let types := value.getAppArgs.pop.pop
  return some ⟨value, mkAppN (mkConst rule) (types ++ #[code, target, next.value, next.proof, failed.proof])⟩

partial def derive (name : Name) : TermElabM Unit := do
  if (← getEnv).contains (name ++ `total) then return
  withLCtx {} {} <| specialize (mkConst name) #[] fun variables call => do
    let body ← run ((← getConstInfo name).value!.beta call.getAppArgs)
    let value ← instantiateMVars (← mkLambdaFVars variables body.value)
    addDecl <| .defnDecl {
      name := name ++ `fn, levelParams := [], value, safety := .safe
      type := ← mkForallFVars variables (← resultType call)
      hints := .regular (getMaxHeight (← getEnv) value + 1) }
    enableRealizationsForConst (name ++ `fn)
    let equation ← mkEq call (← mkRustPure (mkAppN (mkConst (name ++ `fn)) variables))
    addDecl <| .thmDecl {
      name := name ++ `total, levelParams := []
      type := ← mkForallFVars variables equation
      value := ← instantiateMVars (← mkLambdaFVars variables body.proof) }

end

/-- Derives `f.fn` and `f.total` for these functions and all that they call. -/
elab "derive_total " names:ident+ : command => Command.liftTermElabM do
  for name in names do derive (← realizeGlobalConstNoOverload name)

/-- Does so for every extracted function. -/
elab "derive_total_everywhere" : command => do
  let env ← getEnv
  for name in env.header.moduleData[(env.getModuleIdx? `kemtls_spec).get!.toNat]!.constNames do
    Command.liftTermElabM <| Term.withDeclName (name ++ `total) do
      if ← isExtracted name then derive name

end Kemtls.Total
