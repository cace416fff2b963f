import Proofs.Records.Labels
import Proofs.Records.Steps

/-! # What holds all through a run -/

namespace Kemtls.Records

open kemtls_spec output endpoint endpoint.messages record record.protection record.reader record.writer
open kemtls_spec.base.bytes (Bytes)

variable {B : Type} (c : Primitives B) (settings : Settings) (party : Party B) (history : List (Turn B))

/-- `fragments` is the end of what the records under the present key have brought. -/
def Buffered (key : Maybe (TrafficKey B)) (fragments : Bytes) : Prop :=
  ∃ since, since <:+ history ∧ (∀ turn ∈ since, readKey turn.before = key) ∧
    fragments <:+ since.flatMap fun turn => contentOf HANDSHAKE key turn.input

structure Listens (now : Endpoint B) : Prop where
  buffered : Buffered history (readKey now) now.reader.fragments
  held : ∀ part ∈ now.reader.held, CameEarly history part
  deaf : now.reader.closed = true → now.reader.fragments = []
  failed : ∀ failure, now.phase = .Failed failure → now = fail.fn failure

structure Tracks (now : Endpoint B) (actions : List (Action B)) (received : List B) (outputs : List (Output B)) : Prop where
  follows : Follows c party received now.phase outputs
  written : Written c settings outputs now.writer actions
  key : ∀ key, readKey now = .Some key → ∃ first count, .ReadKey first ∈ outputs ∧ key = afterUpdates c first count
  messages : ∀ raw ∈ received, ∃ key turns message, turns <:+: history ∧ ReadUnder key turns message ∧ raw = c.literal message

variable {c settings party history} {now next : Endpoint B} {actions more : List (Action B)} {input : Input}

theorem Buffered.empty {key} : Buffered history key [] := ⟨[], List.nil_suffix, vacuous, List.nil_suffix⟩

theorem Buffered.turn {old new} (buffered : Buffered history (readKey now) old)
    (rest : new <:+ old ++ contentOf HANDSHAKE (readKey now) input) : Buffered (history ++ [⟨now, input⟩]) (readKey now) new := by
  obtain ⟨since, ⟨earlier, rfl⟩, same, taken, all⟩ := buffered
  exact ⟨since ++ [⟨now, input⟩], ⟨earlier, by simp⟩, List.forall_mem_append.2 ⟨same, by simp⟩,
    rest.trans ⟨taken, by simp [← all]⟩⟩

theorem Listens.message {message} (listens : Listens history now) (found : next_message.fn settings now = .Some (.Ok message)) :
    ∃ since, since <:+ history ∧ ReadUnder (readKey now) since message.raw := by
  obtain ⟨since, latest, same, rest⟩ := listens.buffered
  exact ⟨since, latest, same, (List.prefix_append ..).isInfix.trans (next_message_splits found ▸ rest.isInfix)⟩

theorem CameEarly.later {part turns} (early : CameEarly history part) : CameEarly (history ++ turns) part :=
  early.imp fun _ => .imp_left (List.mem_append_left _)

theorem heeded (active : is_ignored.fn now input = false) :
    Alive now.phase ∧ ∀ record, input = .Record record → now.reader.closed = false := by
  obtain ⟨phase, _, _⟩ := now
  constructor
  · rintro _ ⟨⟩
    cases input <;> cases active
  · rintro _ rfl
    cases phase <;> first | exact active | cases active

theorem Listens.fail {failure} : Listens history (fail.fn failure) := ⟨.empty, vacuous, vacuous, by rintro _ ⟨⟩; rfl⟩

theorem Listens.ignored (listens : Listens history now) (ignored : is_ignored.fn now input = true) :
    Listens (history ++ [⟨now, input⟩]) now := by
  have empty : now.reader.fragments = [] := by
    unfold is_ignored.fn at ignored
    split at ignored
    · rw [listens.failed _ (congrArg (·._0) ‹_ = rust_primitives.hax.Tuple2.mk (Phase.Failed _) _›)]; rfl
    all_goals first | exact listens.deaf ignored | cases ignored
  exact { listens with buffered := empty ▸ .empty, held := fun _ kept => (listens.held _ kept).later }

theorem Listens.read {record reader arrival} (listens : Listens history now) (read : Read now.reader record reader arrival)
    (active : is_ignored.fn now (.Record record) = false) : Listens (history ++ [⟨now, .Record record⟩]) { now with reader } where
  buffered := by
    rw [show readKey { now with reader } = readKey now from read.key]
    exact listens.buffered.turn (read.fragments ▸ List.suffix_rfl)
  held part kept := (read.held part kept).elim (fun old => (listens.held _ old).later)
    fun ⟨key, inner, under, early, decrypted, same⟩ =>
      ⟨⟨now, .Record record⟩, by simp, key, inner, under, early, congrArg _ decrypted, same⟩
  deaf := by simp [read.closed, (heeded active).2 _ rfl]
  failed _ failed := absurd failed ((heeded active).1 _)

theorem Listens.take {message} (listens : Listens history now) (found : next_message.fn settings now = .Some (.Ok message)) :
    Buffered (history ++ [⟨now, .Message⟩]) (readKey now) message.rest ∧ (now.reader.closed = true → message.rest = []) :=
  have splits := next_message_splits found
  ⟨listens.buffered.turn (by simp [splits, contentOf]), fun closed => (List.append_eq_nil_iff.1 (splits ▸ listens.deaf closed)).2⟩

theorem Listens.effect {received outputs} (listens : Listens history now) (follows : Follows c party received now.phase outputs)
    (active : is_ignored.fn now input = false) (effect : Effect c settings now input next more) :
    Listens (history ++ [⟨now, input⟩]) next := by
  have held (part kept) : CameEarly (history ++ [⟨now, input⟩]) part := (listens.held part kept).later
  have alive {Q : Failure → Prop} (failure failed) : Q failure := absurd failed ((heeded active).1 failure)
  cases effect with
  | failed => exact .fail
  | wrote nothing => exact ⟨listens.buffered.turn (by simp [nothing]), held, listens.deaf, alive⟩
  | read read | delivered read => exact listens.read read active
  | closed read =>
    have after := listens.read read active
    exact ⟨after.buffered, after.held, fun _ => read.alert _ rfl, alive⟩
  | ticket found => exact ⟨(listens.take found).1, held, (listens.take found).2, alive⟩
  | updated empty => exact ⟨empty ▸ .empty, held, fun _ => empty, alive⟩
  | advanced found stepped done =>
    have carried := carry_out_reads _ done
    refine ⟨?_, carried.held ▸ held, carried.closed ▸ carried.fragments ▸ (listens.take found).2,
      fun _ failed => absurd (carried.phase ▸ failed) ((follows.step _ stepped).1 _)⟩
    obtain same | ⟨empty, -⟩ := carried.key
    · exact same ▸ carried.fragments ▸ (listens.take found).1
    · exact empty ▸ .empty

theorem Tracks.later {received outputs turns} (tracks : Tracks c settings party history now actions received outputs) :
    Tracks c settings party (history ++ turns) now actions received outputs :=
  { tracks with
    messages := fun raw read =>
      have ⟨key, stretch, message, within, rest⟩ := tracks.messages raw read
      ⟨key, stretch, message, within.trans (List.prefix_append ..).isInfix, rest⟩ }

/-- `now` has its new phase already. -/
theorem Tracks.carry_out {received outputs asked after} (done : carry_out.fn c settings now asked = .Ok after)
    (tracks : Tracks c settings party history now actions received outputs) (known : ∀ output ∈ asked, output ∈ outputs) :
    Tracks c settings party history after._0 (actions ++ after._1) received outputs := by
  have carried := carry_out_reads _ done
  refine ⟨carried.phase ▸ tracks.follows,
    carry_out_writes known (fun _ _ given => tracks.follows.fits _ given) tracks.written _ done, ?_, tracks.messages⟩
  obtain same | ⟨-, key, given, new⟩ := carried.key
  · exact same ▸ tracks.key
  · rw [new]
    rintro _ ⟨⟩
    exact ⟨key, 0, known _ given, rfl⟩

theorem Tracks.effect {received outputs} (tracks : Tracks c settings party history now actions received outputs)
    (listens : Listens history now) (effect : Effect c settings now input next more) :
    ∃ received outputs, Tracks c settings party history next (actions ++ more) received outputs := by
  obtain ⟨follows, written, key, messages⟩ := tracks
  have same : Written c settings outputs now.writer (actions ++ []) := by rwa [List.append_nil]
  cases effect with
  | failed sends => exact ⟨_, _, follows.failed, sends.written written, vacuous, messages⟩
  | wrote _ sends => exact ⟨_, _, follows, sends.written written, key, messages⟩
  | read read | closed read => exact ⟨_, _, follows, same, fun _ under => key _ (read.key.symm.trans under), messages⟩
  | delivered read => exact ⟨_, _, follows, written.quiet vacuous, fun _ under => key _ (read.key.symm.trans under), messages⟩
  | ticket => exact ⟨_, _, follows, same, key, messages⟩
  | updated _ present sends =>
    refine ⟨_, _, follows, sends.written written, ?_, messages⟩
    rintro _ ⟨⟩
    obtain ⟨first, count, given, same⟩ := key _ (congrArg key_of.fn present)
    exact ⟨first, count + 1, given, congrArg (updated.fn c) same⟩
  | advanced found stepped done =>
    obtain ⟨since, latest, under⟩ := listens.message found
    refine ⟨_, _, Tracks.carry_out done ⟨(follows.step _ stepped).2, written.mono, fun _ under => ?_, ?_⟩
      fun _ => List.mem_append_right _⟩
    · obtain ⟨first, count, given, same⟩ := key _ under
      exact ⟨first, count, List.mem_append_left _ given, same⟩
    · exact List.forall_mem_append.2 ⟨messages, List.forall_mem_singleton.2 ⟨_, _, _, latest.isInfix, under, rfl⟩⟩

theorem client_start {inputs} : Post (start_client.fn c settings inputs) fun done =>
    (Listens [] done._0 ∧ ∃ received outputs, Tracks c settings (.client inputs) [] done._0 done._1 received outputs) ∧
      DeliversNothing done._1 := by
  walk [start_client.fn]
  obtain ⟨alive, follows⟩ := client_phase_follows (.start (client.start.total c ..)) _ ‹_›
  have carried := carry_out_reads _ ‹_›
  refine ⟨⟨⟨carried.fragments ▸ .empty, carried.held ▸ List.forall_mem_nil _, fun _ => carried.fragments,
    fun _ failed => absurd (carried.phase ▸ failed) (alive _)⟩, [], _,
    Tracks.carry_out (actions := []) ‹_› ⟨follows, .start, vacuous, vacuous⟩ fun _ => id⟩, carried.silent⟩

theorem Endpoint.Reaches.invariant (run : Endpoint.Reaches c settings party history now actions) :
    Listens history now ∧ ∃ received outputs, Tracks c settings party history now actions received outputs := by
  induction run with
  | client start => exact (client_start _ (pure_injective (start_client.total .. ▸ start))).1
  | server start =>
    cases pure_injective ((start_server.total ..).symm.trans start)
    exact ⟨⟨.empty, vacuous, vacuous, vacuous⟩, [], [], .server .start, .start, vacuous, vacuous⟩
  | step _ step ih =>
    obtain ⟨listens, _, _, tracks⟩ := ih
    obtain ⟨ignored, ⟨⟩⟩ | ⟨active, _, _, effect, last⟩ := step_cases step
    · rw [List.append_nil]
      exact ⟨listens.ignored ignored, _, _, tracks.later⟩
    have after := listens.effect tracks.follows active effect
    obtain ⟨received, outputs, tracks⟩ := tracks.effect listens effect
    obtain ⟨⟨⟩⟩ | ⟨allowed, ⟨⟩⟩ := last
    · exact ⟨after, _, _, tracks.later⟩
    · refine ⟨⟨after.buffered, vacuous, after.deaf, fun _ failed => ?_⟩, received, outputs, Tracks.later ?_⟩
      · cases (show Endpoint.phase _ = _ from failed) ▸ allowed
      · rw [← List.append_assoc]
        exact ⟨tracks.follows, tracks.written.quiet vacuous, tracks.key, tracks.messages⟩

/-- What an effect delivers. -/
theorem Effect.delivers (effect : Effect c settings now input next more) : DeliversNothing more ∨
    ∃ record reader length, more = [.Deliver length] ∧ input = .Record record ∧
      Read now.reader record reader (.Data length) ∧ is_connected.fn now.phase = true := by
  cases effect with
  | failed sends | wrote _ sends | updated _ _ sends => exact .inl sends.silent
  | read | closed | ticket => exact .inl vacuous
  | delivered read connected => exact .inr ⟨_, _, _, rfl, rfl, read, connected⟩
  | advanced _ _ done => exact .inl (carry_out_reads _ done).silent

end Kemtls.Records
