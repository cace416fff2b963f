import Proofs.Traces.Script

/-!
# What happens in an attack's script, for its chart

No proof rests on this file. `film` takes the script out of a theorem, has the kernel play it,
  and prints a line for each
thing that happens. The extracted code is not compiled, so the lines leave the kernel as the digits of one number.
-/

namespace Kemtls.Security.Film

open kemtls_spec output message key_schedule

/-- A text of 2 to 31 bytes, as a number. A number below 256 stands for itself. -/
macro "word " text:str : term =>
  return Lean.Syntax.mkNatLit (text.getString.toUTF8.foldl (256 * · + ·.toNat) 0)

abbrev Line := List Nat

noncomputable section

/-! ## The world after each delivery -/

def relays (scene : Scene) (links : List (Party × Party)) : (fuel : Nat) → List Scene
  | 0 => []
  | fuel + 1 =>
    match links.findSome? fun (sender, receiver) => (scene.next sender receiver).map (scene.deliver receiver) with
    | some (some next) => next :: relays next links fuel
    | _ => []

def frames (scene : Scene) : List Action → List World
  | [] => []
  | action :: others =>
    let scenes := match action with
      | .flight sender receiver => relays scene [(sender, receiver)] 16
      | .talk one other => relays scene [(one, other), (other, one)] 16
      | _ => (scene.act action).toList
    scenes.map (·.world) ++ frames (scenes.getLastD scene) others

/-! ## What changed -/

/-- A session of either role. The name 0 is nobody's. -/
structure Seen where
  role : Role
  id : Nat
  name : Nat
  peer : Nat
  finished : Bool
  received : List Term
  outputs : List (Output Term)

def sessions (w : World) : List Seen :=
  let named (is : Nat → Bool) := ([alice, bob, mallory].find? is).getD 0
  w.clients.map (fun run => ⟨.Client, run.id, named (fun name => run.config.identity = .Some (identityOf name)),
    named (run.Names ·),
    run.Finished, run.received, run.outputs⟩) ++
  w.servers.map fun run => ⟨.Server, run.id, named (run.Is ·), named (run.Names ·), run.Finished, run.received,
    run.outputs⟩

def labels : List (Label × Nat) := [
  (.ClientEarlyHandshakeTraffic, word "c e hs traffic"), (.ClientEarlyTraffic, word "c e traffic"),
  (.EarlyExporter, word "e exp master"), (.ClientHandshakeTraffic, word "c hs traffic"),
  (.ServerHandshakeTraffic, word "s hs traffic"), (.ClientAuthenticatedTraffic, word "c ahs traffic"),
  (.ServerAuthenticatedTraffic, word "s ahs traffic"), (.ClientApplicationTraffic, word "c ap traffic"),
  (.ServerApplicationTraffic, word "s ap traffic"), (.ExporterMain, word "exp master"),
  (.ResumptionMain, word "res master")]

def Seen.key (seen : Seen) (label : Label) : Option Term := (held seen.role seen.outputs label).head?

def offers (extensions : List (base.list.Entry (extension.Body Term))) : Line :=
  [(standard.stored_auth_key, word "stored_auth_key"), (standard.early_auth, word "early_auth"),
    (extension.EARLY_DATA, word "early_data")].filterMap fun (code, name) =>
      if extensions.any (·.code = code) then some name else none

def caption : Message Term → Line
  | .ClientHello hello => word "ClientHello" :: offers hello.extensions
  | .ServerHello hello => word "ServerHello" :: offers hello.extensions
  | .EncryptedExtensions extensions => word "EncryptedExtensions" :: offers extensions
  | .CertificateRequest _ => [word "CertificateRequest"]
  | .Certificate ⟨_, [⟨.certificate name _, _⟩]⟩ => [word "Certificate", name]
  | .Certificate _ => [word "Certificate", word "empty"]
  | .KemEncapsulation _ => [word "KEMEncapsulation"]
  | .EndOfEarlyData => [word "EndOfEarlyData"]
  | .Finished _ => [word "Finished"]
  | _ => [word "another message"]

/-- Equal messages get equal numbers, and so do equal keys with one label: their first place in the `last` world. -/
def step (last : List Seen) (old new : Seen) : List Line :=
  let message (verb : Nat) (sender : Role) (epoch : Epoch) (raw : Term) : Line :=
    let key := if epoch = .Plaintext then none else labels.lookup (trafficLabel sender epoch)
    verb :: (last.flatMap fun seen => sent seen.outputs ++ seen.received).idxOf raw :: key.getD 0 :: caption
      (restore raw)
  let epoch := ((readKeys old.outputs).getLast?.map (·.epoch)).getD .Plaintext
  if old.received.length = new.received.length ∧ old.outputs.length = new.outputs.length then [] else
  [byRole (word "client") (word "server") new.role, new.id, new.name, new.peer] ::
    (new.received.drop old.received.length).map (message (word "reads") (peerOf new.role) epoch) ++
    (new.outputs.drop old.outputs.length).filterMap
      (fun | .Send epoch raw => some (message (word "sends") new.role epoch raw) | _ => none) ++
    labels.filterMap (fun (label, name) =>
      if (old.key label).isSome || (new.key label).isNone then none
      else some [word "accepts", name, last.findIdx (·.key label = new.key label)]) ++
    if new.finished && !old.finished then [[word "finishes"]] else []

def reveal : Term → Line
  | .longTerm name => [word "long-term key", name]
  | .coin role id _ => [word "ephemeral secret", byRole (word "client") (word "server") role, id]
  | _ => [word "stage key"]

def changes (last : List Seen) (before after : World) : List Line :=
  (after.revealed.take (after.revealed.length - before.revealed.length)).map reveal ++
  (sessions after).flatMap fun new =>
    let old := (sessions before).find? fun old => old.role = new.role && old.id = new.id
    step last (old.getD { new with finished := false, received := [], outputs := [] }) new

def learnt (w : World) : List Line :=
  (sessions w).flatMap fun seen => labels.flatMap fun (label, name) =>
    match seen.key label with
    | none => []
    | some key =>
      if !derives w key || key ∈ w.revealed then [] else
      [word "learns", name, (sessions w).findIdx (·.key label = some key)] ::
        if label = .ClientEarlyTraffic && derives w (.data key) then [[word "learns 0-RTT data"]] else []

def lines (script : List Action) : List Line :=
  let worlds := frames {} script
  let last := worlds.getLastD {}
  (List.zipWith (changes (sessions last)) ({} :: worlds) worlds).flatten ++ learnt last

def digit : Nat := 256 ^ 32

/-- The digit 1 ends a line. -/
def encoded (script : List Action) : Nat :=
  ((lines script).flatMap fun line => line.map (· + 2) ++ [1]).foldr (· + digit * ·) 0

end

/-! ## Printing -/

def digits (base : Nat) (number : Nat) : List Nat :=
  (List.range (number.log2 / base.log2 + 1)).map (number / base ^ · % base)

def spell (value : Nat) : String :=
  if value < 256 then toString value else .ofList ((digits 256 value).reverse.map .ofNat)

open Lean Meta in
/-- The theorem's proof must be `witness` or `witnessLater`, and it may vary only with `pdk` and `auth`. -/
def film (name : Name) (variant : String) : MetaM Unit := do
  let .thmInfo theorem' ← getConstInfo name | throwError "{name} is no theorem"
  let settings := [(`pdk, variant.startsWith "pdk"), (`auth, variant.endsWith "-mutual")]
  let proof ← lambdaTelescope theorem'.value fun binders proof => do
    let values ← binders.mapM fun binder => do
      let some value := settings.lookup (← binder.fvarId!.getUserName) | throwError "{name} varies with {binder}"
      pure (toExpr value)
    pure (proof.replaceFVars binders values)
  let script ← match_expr proof with
    | witness _ _ script _ => pure script
    | witnessLater _ _ script sequel _ => mkAppM ``List.append #[script, sequel]
    | _ => throwError "{name} has no script"
  let result ← ofExceptKernelException (Kernel.whnf (← getEnv) {} (.app (.const ``encoded []) script))
  let some number := result.rawNatLit? | throwError "the kernel cannot play the script of {name}"
  IO.println s!"film {name} {variant}"
  for value in digits (256 ^ 32) number do
    IO.print (if value = 1 then "\n" else spell (value - 2) ++ "\t")

end Kemtls.Security.Film
