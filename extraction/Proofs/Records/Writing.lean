import Proofs.Records.Frames

/-! # What holds of a writer and of all that it has sent -/

namespace Kemtls.Records

open kemtls_spec output endpoint record record.protection record.writer

variable {B : Type} (c : Primitives B) (settings : Settings) (outputs : List (Output B))

def Installed (key : TrafficKey B) (updates : Nat) : Prop :=
  ∃ first, .WriteKey first ∈ outputs ∧ key = afterUpdates c first updates

/-- Whatever the writer seals next comes after `records`. -/
structure Ahead (current : Maybe (Protection B)) (newest : Epoch) (records : List (Sealed B)) (updates : Nat) : Prop where
  fresh : updates = 0 ∨ newest = .Application
  older : ∀ record ∈ records, rank.fn record.key.epoch ≤ rank.fn newest
  next : ∀ now, current = .Some now → now.key.epoch = newest ∧ Installed c outputs now.key updates ∧
    ∀ record ∈ records, record.Before ⟨now.key, updates, now.sequence⟩

structure Sound (actions : List (Action B)) : Prop where
  sorted : (sealed actions).Pairwise Sealed.Before
  keys : ∀ record ∈ sealed actions, Installed c outputs record.key record.updates
  batches : ∀ batch, .Send batch ∈ actions → WellSent c settings outputs batch

structure Written (writer : Writer B) (actions : List (Action B)) (updates := actions.countP isKeyUpdate) : Prop where
  sound : Sound c settings outputs actions
  ahead : writer.closed = false → Ahead c outputs writer.protection writer.newest (sealed actions) updates

variable {c settings outputs} {writer : Writer B} {actions : List (Action B)}

theorem sealed_append {first second : List (Action B)} {updates} :
    sealed (first ++ second) updates = sealed first updates ++ sealed second (updates + first.countP isKeyUpdate) := by
  induction first generalizing updates with
  | nil => rfl
  | cons action later ih => simp [sealed, ih, List.countP_cons, Nat.add_assoc, Nat.add_comm]

theorem sealed_push {action} :
    sealed (actions ++ [action]) = sealed actions ++ sealedBy (actions.countP isKeyUpdate) action := by
  simp [sealed_append, sealed]

theorem rank_injective {a b : Epoch} (same : rank.fn a = rank.fn b) : a = b := by
  cases a <;> cases b <;> first | rfl | exact absurd same (by decide)

theorem Sealed.Before.later {record : Sealed B} {key updates first second}
    (before : record.Before ⟨key, updates, first⟩) (le : first ≤ second) : record.Before ⟨key, updates, second⟩ := by
  unfold Sealed.Before at *
  grind

theorem Written.start : Written c settings outputs (new_writer.fn ⟨⟩) [] :=
  ⟨⟨.nil, vacuous, vacuous⟩, fun _ => ⟨.inl rfl, vacuous, vacuous⟩⟩

theorem Written.mono {more} (written : Written c settings outputs writer actions) :
    Written c settings (outputs ++ more) writer actions := by
  have installed {key updates} : Installed c outputs key updates → Installed c (outputs ++ more) key updates :=
    fun ⟨first, given, same⟩ => ⟨first, List.mem_append_left _ given, same⟩
  obtain ⟨⟨sorted, keys, batches⟩, ahead⟩ := written
  refine ⟨⟨sorted, fun _ sent => installed (keys _ sent), fun _ sent => ⟨(batches _ sent).data, fun type => ?_⟩⟩,
    fun live => { ahead live with next := fun _ now => ((ahead live).next _ now).imp_right (.imp_left installed) }⟩
  obtain ⟨raw, carries, source⟩ := (batches _ sent).message type
  exact ⟨raw, carries, source.imp_left (.imp_right (List.mem_append_left _))⟩

theorem Sound.closed {updates} (sound : Sound c settings outputs actions) (closed : writer.closed = true) :
    Written c settings outputs writer actions updates := ⟨sound, by simp [closed]⟩

theorem Sound.unless_closed {batch} (sound : Sound c settings outputs actions) (closed : Bool) (same : writer.closed = closed)
    (live : closed = false → Written c settings outputs writer (actions ++ [.Send batch])) :
    Written c settings outputs writer (actions ++ sending.fn (if closed then .None else .Some batch)) := by
  cases closed
  · exact live rfl
  · exact Sound.closed (by simpa [sending.fn]) same

/-- An action that seals nothing. -/
theorem Written.quiet {action} (written : Written c settings outputs writer actions)
    (plain : ∀ batch, action = .Send batch → batch.key = .None ∧ WellSent c settings outputs batch) :
    Written c settings outputs writer (actions ++ [action]) := by
  have quiet : isKeyUpdate action = false ∧ ∀ updates, sealedBy updates action = [] := by
    obtain ⟨_, _, key, _⟩ | _ | _ | _ := action
    · cases (plain _ rfl).1; simp [isKeyUpdate, sealedBy, epochOf]
    all_goals simp [isKeyUpdate, sealedBy]
  obtain ⟨⟨sorted, keys, batches⟩, ahead⟩ := written
  refine ⟨⟨?_, ?_, by grind⟩, ?_⟩ <;> simpa [sealed_push, quiet]

theorem Written.drop (written : Written c settings outputs writer actions) :
    Written c settings outputs (drop_write_key.fn writer) actions :=
  ⟨written.sound, fun live => { written.ahead live with next := vacuous }⟩

theorem Written.change_key {key} (written : Written c settings outputs writer actions) (given : .WriteKey key ∈ outputs) :
    Post (change_write_key.fn writer key) (Written c settings outputs · actions) := by
  walk [change_write_key.fn]
  have newer : rank.fn writer.newest < rank.fn key.epoch := of_decide_eq_true ‹_›
  refine ⟨written.sound, fun live => ?_⟩
  obtain ⟨fresh, older, -⟩ := written.ahead live
  have earlier (record sent) := UInt8.lt_of_le_of_lt (older record sent) newer
  obtain none | last := fresh
  · refine ⟨.inl none, fun _ sent => UInt8.le_of_lt (earlier _ sent), ?_⟩
    rintro _ ⟨⟩
    exact ⟨rfl, ⟨key, given, by rw [none]; rfl⟩, fun _ sent => .inl (earlier _ sent)⟩
  · exact absurd (last ▸ newer) (by cases key.epoch <;> decide)

theorem epochOf_eq {type content frames} {current : Maybe (Protection B)} :
    epochOf ⟨type, content, key_of.fn current, frames⟩ = epoch_of.fn current := by cases current <;> rfl

/-- The writer's key is as it was, so its count of updates is too. -/
theorem Written.batch {type content frames protection} (written : Written c settings outputs writer actions)
    (live : writer.closed = false) (advances : Advances frames protection writer.protection)
    (well : WellSent c settings outputs ⟨type, content, key_of.fn writer.protection, frames⟩) :
    Written c settings outputs { writer with protection }
      (actions ++ [.Send ⟨type, content, key_of.fn writer.protection, frames⟩]) (actions.countP isKeyUpdate) := by
  obtain ⟨⟨sorted, keys, batches⟩, ahead⟩ := written
  obtain ⟨fresh, older, next⟩ := ahead live
  obtain ⟨now | _, newest, _⟩ := writer
  · obtain ⟨stop, rfl, grows, increasing, within⟩ := advances
    obtain ⟨rfl, installed, before⟩ := next _ rfl
    refine ⟨⟨?_, ?_, by grind⟩, fun _ => ⟨fresh, ?_, ?next⟩⟩
    case' next => rintro _ ⟨⟩; refine ⟨rfl, installed, ?_⟩
    all_goals simp only [sealed_push, sealedBy, key_of_some, List.pairwise_append, List.pairwise_map,
      List.forall_mem_append, List.forall_mem_map]
    · exact ⟨fun _ sent => (before _ sent).later grows, fun _ made => .inr ⟨rfl, .inr ⟨rfl, (within _ made).2⟩⟩⟩
    · exact ⟨sorted, increasing.imp fun less => .inr ⟨rfl, .inr ⟨rfl, less⟩⟩,
        fun _ sent _ made => (before _ sent).later (within _ made).1⟩
    · exact ⟨keys, fun _ _ => installed⟩
    · exact ⟨older, fun _ _ => UInt8.le_refl _⟩
  · cases advances
    refine ⟨⟨?_, ?_, by grind⟩, fun _ => ⟨fresh, ?_, vacuous⟩⟩ <;> simpa only [sealed_push, sealedBy, key_of_none, List.append_nil]

/-- Any batch but a KeyUpdate. -/
theorem Written.write {type content cuts} (written : Written c settings outputs writer actions)
    (ordinary : type = HANDSHAKE → epoch_of.fn writer.protection ≠ .Application)
    (well : ∀ frames, frames.map (·.piece) = cuts →
      WellSent c settings outputs ⟨type, content, key_of.fn writer.protection, frames⟩) :
    Post (record.writer.write.fn settings.limits writer type content cuts) fun made =>
      Written c settings outputs made._0 (actions ++ sending.fn made._1) := by
  intro _ wrote
  obtain ⟨frames, protection, rfl, cut, advances⟩ := write_spec _ wrote
  refine written.sound.unless_closed writer.closed rfl fun live => ?_
  have same : isKeyUpdate (.Send ⟨type, content, key_of.fn writer.protection, frames⟩) = false := by
    simp only [isKeyUpdate, epochOf_eq]; grind
  simpa [same] using written.batch live advances (well _ cut)

theorem carries {message type key frames} {size : usize}
    (cut : frames.map (·.piece) = base.number.pieces (base.sizeOfList message).toNat (max size.toNat 1) (2 ^ 64 - 1)) :
    Carries (⟨type, .Some message, key, frames⟩ : Batch B) message :=
  ⟨rfl, fun fits => by
    have := pieces_cover (size := max size.toNat 1) fits (by omega)
    rwa [← toNat_size fits, ← cut, List.flatMap_map] at this⟩

theorem Written.message {epoch raw} (written : Written c settings outputs writer actions)
    (given : .Send epoch raw ∈ outputs) (early : epoch ≠ .Application) :
    Post (write_message.fn settings.limits writer epoch (c.bytes_of raw)) fun made =>
      Written c settings outputs made._0 (actions ++ sending.fn made._1) := by
  walk [write_message.fn]
  obtain rfl : epoch = epoch_of.fn writer.protection := rank_injective (eq_of_beq ‹_›)
  refine written.write (fun _ => early) (fun frames cut => ⟨?_, fun _ => ?_⟩) _ ‹_›
  · simp +decide
  · exact ⟨raw, carries cut, .inl (epochOf_eq ▸ ⟨early, given⟩)⟩

theorem Written.change_cipher_spec (written : Written c settings outputs writer actions) :
    Post (write_change_cipher_spec.fn writer) fun made => Written c settings outputs made._0 (actions ++ sending.fn made._1) := by
  walk [write_change_cipher_spec.fn]
  rw [unless_closed_eq]
  refine written.sound.unless_closed writer.closed rfl fun _ => written.quiet ?_
  rintro _ ⟨⟩
  exact ⟨rfl, by simp +decide, by simp +decide⟩

theorem Written.alert {reader : reader.Reader B} {level description} (written : Written c settings outputs writer actions) :
    Sound c settings outputs
      (actions ++ sending.fn (write_alert.fn settings.limits (alert_writer.fn reader writer) level description)) := by
  have spare : Written c settings outputs (alert_writer.fn reader writer) actions := by
    unfold alert_writer.fn
    split
    · exact written
    · exact written.drop
  simp only [write_alert.fn]
  split
  · exact (spare.write (type := ALERT) (content := .Some _) (by simp +decide) (fun _ _ => ⟨by simp +decide, by simp +decide⟩) _ ‹_›).sound
  · exact List.append_nil _ ▸ written.sound

theorem Written.data {length} (written : Written c settings outputs writer actions) :
    Post (write_data.fn settings.limits writer length) fun made =>
      Written c settings outputs made._0 (actions ++ sending.fn made._1) := by
  walk [write_data.fn]
  have allowed : may_write_data.fn writer = true := ‹_›
  obtain ⟨sent, counted⟩ : ∃ sent, (count_early_data.fn settings.limits writer length)._0 = { writer with early_data := sent } := by
    unfold count_early_data.fn
    split <;> exact ⟨_, rfl⟩
  refine Written.write (writer := (count_early_data.fn settings.limits writer length)._0) (type := APPLICATION_DATA)
    (counted ▸ ⟨written.sound, written.ahead⟩) (by simp +decide) (fun _ _ => ⟨fun _ => ?_, by simp +decide⟩) _ ‹_›
  rw [epochOf_eq, counted]
  revert allowed
  simp only [may_write_data.fn]
  cases epoch_of.fn writer.protection <;> simp [is_application.fn, is_early_data.fn]

theorem Written.key_update {request} (written : Written c settings outputs writer actions) :
    Post (write_key_update.fn c settings.profile settings.limits writer request) fun made =>
      Written c settings outputs made._0 (actions ++ sending.fn made._1) := by
  walk [write_key_update.fn, write_message.fn, handshake.encode.fn]
  have last : .Application = epoch_of.fn writer.protection := rank_injective (eq_of_beq ‹_›)
  obtain ⟨frames, protection, rfl, cut, advances⟩ := write_spec _ ‹_›
  refine written.sound.unless_closed writer.closed rfl fun live => ?_
  have encoded := ‹c.encode _ _ = _›
  obtain ⟨sound, ahead⟩ := written.batch (type := HANDSHAKE) live advances ⟨by simp +decide, fun _ =>
    ⟨_, carries cut, .inr ⟨epochOf_eq.trans last.symm, by unfold key_update.fn at encoded; split at encoded <;> exact ⟨_, encoded⟩⟩⟩⟩
  refine ⟨sound, fun _ => ?_⟩
  obtain ⟨-, older, next⟩ := ahead live
  have counted : (actions ++ [Action.Send ⟨HANDSHAKE, .Some (c.bytes_of ‹B›), key_of.fn writer.protection, frames⟩]).countP
      isKeyUpdate = actions.countP isKeyUpdate + 1 := by simp [isKeyUpdate, epochOf_eq, ← last]
  simp only [counted]
  obtain ⟨now | _, newest, _⟩ := writer
  · cases ‹key_of.fn _ = _›
    obtain ⟨stop, rfl, -⟩ := advances
    obtain ⟨rfl, ⟨first, given, same⟩, before⟩ := next _ rfl
    refine ⟨.inr last.symm, older, ?_⟩
    rintro _ ⟨⟩
    refine ⟨rfl, ⟨first, given, congrArg (updated.fn c) same⟩, fun _ sent => (before _ sent).imp_right (.imp_right fun less => .inl ?_)⟩
    dsimp only at less ⊢
    omega
  · cases last

end Kemtls.Records
