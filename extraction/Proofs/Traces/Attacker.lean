import Proofs.Security.Words

/-!
# What an attacker on a real network can compute

`Knows` shows the attacker every handshake message, which suits a proof of security but would make an attack too easy.
`derives` reads a message only if it can first derive the key that protects it.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec output

deriving instance DecidableEq for Epoch

variable {w : World} {known : List Term} {term : Term}

/-- The outputs of each session. -/
def World.logs (w : World) : List (List (Output Term)) := w.clients.map (·.outputs) ++ w.servers.map (·.outputs)

theorem World.gave {log output} (logged : log ∈ w.logs) (given : output ∈ log) : w.Gave output := by
  simp only [World.logs, List.mem_append, List.mem_map] at logged
  obtain ⟨run, running, rfl⟩ | ⟨run, running, rfl⟩ := logged
  · exact .inl ⟨run, running, given⟩
  · exact .inr ⟨run, running, given⟩

def writeKeys (log : List (Output Term)) : List (TrafficKey Term) :=
  log.filterMap fun | .WriteKey key => some key | _ => none

def readKeys (log : List (Output Term)) : List (TrafficKey Term) :=
  log.filterMap fun | .ReadKey key => some key | _ => none

/-- The secret that protects what a session sends in this epoch. Plaintext has none. -/
def protection (log : List (Output Term)) (epoch : Epoch) : Option Term :=
  ((writeKeys log).find? (·.epoch = epoch)).map (·.secret)

def sentIn (log : List (Output Term)) (epoch : Epoch) : List Term :=
  log.filterMap fun | .Send used raw => if used = epoch then some raw else none | _ => none

theorem knows_sent {log epoch} (logged : log ∈ w.logs) (member : term ∈ sentIn log epoch) : Knows w term := by
  obtain ⟨output, given, same⟩ := List.mem_filterMap.1 member
  cases output <;> simp at same
  exact same.2 ▸ .sent (w.gave logged given)

/-! ## Taking apart -/

/-- The fields of a message, but for constants. -/
def fields : Term → List Term
  | .pair left right => fields left ++ fields right
  | .number _ | .bytes _ => []
  | other => [other]

theorem knows_field {whole} (knows : Knows w whole) (member : term ∈ fields whole) : Knows w term := by
  fun_induction fields whole with
  | case1 _ _ left right => exact (List.mem_append.1 member).elim (left knows.left) (right knows.right)
  | case2 | case3 => cases member
  | case4 => exact List.mem_singleton.1 member ▸ knows

/-! ## Putting together -/

/-- The attacker has the public half of this key. Its own seeds are numbers. -/
def addressable (known : List Term) : Term → Bool
  | .longTerm _ | .number _ => true
  | key => .publicKey key ∈ known

theorem knows_public (sound : ∀ term ∈ known, Knows w term) (has : addressable known term) :
    Knows w (.publicKey term) := by
  unfold addressable at has
  split at has
  · exact .certified .issued
  · exact .publicKey .number
  · exact sound _ (of_decide_eq_true has)

/-- The goal says which ciphertext to decapsulate and which record to open, so there is no search. -/
def builds (w : World) (known : List Term) (term : Term) : Bool :=
  (match term with
    | .number _ | .bytes _ => true
    | .coin _ _ use => use ∈ [Use.random, .sessionId, .cookie]
    | .longTerm _ => false
    | .pair one two | .absorbed one two | .mac one two | .extract one two | .expand one _ two | .sealed one two =>
      builds w known one && builds w known two
    | .digest input | .exported input _ => builds w known input
    | .publicKey key => addressable known key || builds w known key
    | .certificate name key => key = .publicKey (.longTerm name) || w.Corrupt name && builds w known key
    | .shared key coins => addressable known key && builds w known coins ||
      builds w known key && .ciphertext key (.shared key coins) coins ∈ known
    | .ciphertext key secret coins => addressable known key && builds w known coins && builds w known secret
    | .rejected key wrong => decapsulate key wrong = .rejected key wrong && builds w known key && builds w known wrong
    | .data key => builds w known key && .sealed key (.data key) ∈ known) ||
  term ∈ known

theorem knows_built (sound : ∀ term ∈ known, Knows w term) (built : builds w known term) : Knows w term := by
  induction term <;> rw [builds, Bool.or_eq_true] at built <;>
    refine built.elim (fun made => ?_) fun seen => sound _ (of_decide_eq_true seen)
  all_goals try simp only [Bool.or_eq_true, Bool.and_eq_true, decide_eq_true_eq] at made
  case number => exact .number
  case bytes => exact .bytes
  case coin => exact .nonce made
  case longTerm => cases made
  case pair one two => exact .pair (one made.1) (two made.2)
  case absorbed one two => exact .absorbed (one made.1) (two made.2)
  case mac one two => exact .mac (one made.1) (two made.2)
  case extract one two => exact .extract (one made.1) (two made.2)
  case expand one two => exact .expand (one made.1) (two made.2)
  case «sealed» one two => exact .sealed (one made.1) (two made.2)
  case digest input => exact .digest (input made)
  case exported input => exact .exported (input made)
  case publicKey key => exact made.elim (knows_public sound) (.publicKey <| key ·)
  case certificate key => exact made.elim (· ▸ .issued) fun both => .registered both.1 (key both.2)
  case shared key coins =>
    obtain made | made := made
    · exact .shared (knows_public sound made.1) (coins made.2)
    · simpa [decapsulate] using Knows.decapsulated (key made.1) (sound _ made.2)
  case ciphertext secret coins => exact .ciphertext (knows_public sound made.1.1) (secret made.2) (coins made.1.2)
  case rejected key wrong => exact made.1.1 ▸ .decapsulated (key made.1.2) (wrong made.2)
  case data key => exact .opened (key made.1) (sound _ made.2)

/-! ## Listening -/

/-- Adds what was sent in this epoch under a key that the attacker can build. -/
def listen (w : World) (known : List Term) (epoch : Epoch) : List Term :=
  known ++ w.logs.flatMap fun log =>
    if (protection log epoch).all (builds w known) then (sentIn log epoch).flatMap fields else []

def dataRecords (w : World) : List Term :=
  (w.logs.flatMap writeKeys).map fun key => .sealed key.secret (.data key.secret)

/-- One pass is enough, since an epoch's keys cover only messages of the epochs before it. -/
def heard (w : World) : List Term :=
  [.Plaintext, .EarlyHandshake, .Handshake, .AuthenticatedHandshake].foldl (listen w) w.revealed ++ dataRecords w

theorem knows_heard (member : term ∈ heard w) : Knows w term := by
  have step {known} epoch (sound : ∀ term ∈ known, Knows w term) : ∀ term ∈ listen w known epoch, Knows w term := by
    simp only [listen, List.mem_append, List.mem_flatMap, List.mem_ite_nil_right]
    rintro term (old | ⟨log, logged, -, raw, given, field⟩)
    · exact sound _ old
    · exact knows_field (knows_sent logged given) field
  obtain opened | record := List.mem_append.1 member
  · exact step _ (step _ (step _ (step _ fun _ => .revealed))) _ opened
  · simp only [dataRecords, writeKeys, List.mem_map, List.mem_flatMap, List.mem_filterMap] at record
    obtain ⟨key, ⟨log, logged, output, given, same⟩, rfl⟩ := record
    cases output <;> cases same
    exact .written (w.gave logged given)

def derives (w : World) (term : Term) : Bool := builds w (heard w) term

theorem derives_sound (derived : derives w term) : Knows w term := knows_built (fun _ => knows_heard) derived

/-- The session that wrote `log` can be made to read `raw`: the attacker forwards a record that is under the right key,
or derives that key and makes one. -/
def deliverable (w : World) (log : List (Output Term)) (raw : Term) : Bool :=
  let key := (readKeys log).getLast?
  let epoch := (key.map (·.epoch)).getD .Plaintext
  w.logs.any (fun sender => raw ∈ sentIn sender epoch && protection sender epoch = key.map (·.secret)) ||
    derives w raw && key.all (derives w ·.secret)

theorem deliverable_sound {log} (allowed : deliverable w log term) : Knows w term := by
  simp only [deliverable, Bool.or_eq_true, Bool.and_eq_true, List.any_eq_true, decide_eq_true_eq] at allowed
  obtain ⟨_, logged, member, -⟩ | ⟨derived, -⟩ := allowed
  · exact knows_sent logged member
  · exact derives_sound derived

end Kemtls.Security
