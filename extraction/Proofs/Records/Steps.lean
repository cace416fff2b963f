import Proofs.Records.Reading
import Proofs.Records.Writing

/-! # The few things that a step of an endpoint can do -/

namespace Kemtls.Records

open kemtls_spec output endpoint endpoint.messages record record.protection record.reader record.writer
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B) (settings : Settings)

def DeliversNothing (actions : List (Action B)) : Prop :=
  ∀ action ∈ actions, (∀ length, action ≠ .Deliver length) ∧ ∀ parts, action ≠ .DeliverEarly parts

/-- Sending that needs nothing of the state machine. -/
structure Sends (before after : Writer B) (more : List (Action B)) : Prop where
  written {outputs actions} : Written c settings outputs before actions → Written c settings outputs after (actions ++ more)
  silent : DeliversNothing more

/-- A step, but for the release of 0-RTT data at its end. -/
inductive Effect (now : Endpoint B) : Input → Endpoint B → List (Action B) → Prop
  | failed {input failure more} : Sends c settings now.writer (fail.fn failure).writer more →
    Effect now input (fail.fn failure) more
  | wrote {input writer more} : (∀ key, contentOf (B := B) HANDSHAKE key input = []) → Sends c settings now.writer writer more →
    Effect now input { now with writer } more
  | read {record reader arrival} : Read now.reader record reader arrival → Effect now (.Record record) { now with reader } []
  | closed {record reader description} : Read now.reader record reader (.Alert description) →
    Effect now (.Record record) { now with reader := { reader with closed := true } } []
  | delivered {record reader length} : Read now.reader record reader (.Data length) → is_connected.fn now.phase = true →
    Effect now (.Record record) { now with reader } [.Deliver length]
  | ticket {message} : next_message.fn settings now = .Some (.Ok message) →
    Effect now .Message { now with reader.fragments := message.rest } []
  | updated {fragments current writer more} : fragments = [] → now.reader.protection = .Some current →
    Sends c settings now.writer writer more → Effect now .Message
      ⟨now.phase, { now.reader with fragments, protection := start_using.fn (updated.fn c current.key) }, writer⟩ more
  | advanced {message stepped done} : next_message.fn settings now = .Some (.Ok message) →
    step_machine.fn c now.phase (c.literal message.raw) = .Ok stepped →
    carry_out.fn c settings { now with phase := stepped._0, reader.fragments := message.rest } stepped._1 = .Ok done →
    Effect now .Message done._0 done._1

def Acts (now : Endpoint B) (input : Input) (next : Tuple2 (Endpoint B) (List (Action B))) : Prop :=
  ∃ middle more, Effect c settings now input middle more ∧ (next = ⟨middle, more⟩ ∨
    may_deliver_early_data.fn middle.phase = true ∧
      next = ⟨{ middle with reader.held := [] }, more ++ [.DeliverEarly middle.reader.held]⟩)

variable {c settings} {now : Endpoint B} {input : Input}

theorem Effect.acts {next more} (effect : Effect c settings now input next more) : Acts c settings now input ⟨next, more⟩ :=
  ⟨_, _, effect, .inl rfl⟩

theorem Effect.released {next more} (effect : Effect c settings now input next more) :
    Acts c settings now input (release_early_data.fn next more) := by
  unfold release_early_data.fn
  split
  · exact ⟨_, _, effect, .inr ⟨(Bool.and_eq_true_iff.1 ‹_›).2, rfl⟩⟩
  · exact effect.acts

theorem sending_silent {batch : Maybe (Batch B)} : DeliversNothing (sending.fn batch) := by
  cases batch <;> simp [DeliversNothing, sending.fn]

theorem Sends.alert {after : Writer B} {level description} (closed : after.closed = true) :
    Sends c settings now.writer after
      (sending.fn (write_alert.fn settings.limits (alert_writer.fn now.reader now.writer) level description)) :=
  ⟨fun written => written.alert.closed closed, sending_silent⟩

theorem Effect.ended {failure} : Effect c settings now input (fail.fn failure) [] :=
  .failed ⟨fun written => Sound.closed (by simpa using written.sound) rfl, vacuous⟩

theorem receive_acts {record} : Post (receive.fn settings now record) (Acts c settings now (.Record record)) := by
  walk [receive.fn, deliver.fn]
  all_goals have read : Read .. := read_record_spec _ ‹read_record.fn .. = _›
  · exact (Effect.read read).released
  · unfold endpoint.read_alert.fn
    split
    · exact (Effect.closed (‹_ = Arrival.Alert _› ▸ read)).acts
    · exact Effect.ended.acts
  · exact (Effect.delivered (‹_ = Arrival.Data _› ▸ read) ‹_›).acts

theorem take_message_acts : Post (take_message.fn c settings now) (Acts c settings now .Message) := by
  walk [take_message.fn, after_handshake.fn, follow_key_update.fn, update_read_key.fn, change_read_key.fn, update_keys.fn,
    advance_handshake.fn]
  all_goals subst_vars
  · exact (Effect.ticket ‹_›).acts
  · refine (Effect.updated (List.isEmpty_iff.1 ‹_›) ‹_› ⟨fun written => ?_, sending_silent⟩).acts
    exact Written.key_update (writer := { now.writer with awaits_update := false }) ⟨written.sound, written.ahead⟩ _ ‹_›
  · refine (Effect.updated (more := []) (List.isEmpty_iff.1 ‹_›) ‹_› ⟨fun written => ?_, vacuous⟩).acts
    rw [List.append_nil]
    exact ⟨written.sound, written.ahead⟩
  · exact (Effect.advanced ‹_› ‹_› ‹_›).released

theorem step_cases {next} (step : endpoint.step B _ c settings now input = pure next) :
    is_ignored.fn now input = true ∧ next = ⟨now, []⟩ ∨ is_ignored.fn now input = false ∧ Acts c settings now input next := by
  rw [endpoint.step.total] at step
  rw [← pure_injective step]
  cases ignored : is_ignored.fn now input
  case true => simp [endpoint.step.fn, attempt.fn, ignored]
  refine .inr ⟨rfl, ?_⟩
  suffices attempted : Post (attempt.fn c settings now input) (Acts c settings now input) by
    simp only [endpoint.step.fn]
    split
    · exact attempted _ ‹_›
    · exact (Effect.failed (.alert rfl)).acts
  walk [attempt.fn, endpoint.write.fn, update_keys.fn, send_data.fn]
  · simp_all
  · exact receive_acts _ ‹_›
  · exact take_message_acts _ ‹_›
  · exact Effect.ended.acts
  · exact (Effect.wrote (by simp [contentOf]) ⟨fun written => written.key_update _ ‹_›, sending_silent⟩).acts
  · exact (Effect.wrote (by simp [contentOf]) ⟨fun written => written.data _ ‹_›, sending_silent⟩).acts
  · exact (Effect.wrote (by simp [contentOf]) ⟨fun written => written.key_update _ ‹_›, sending_silent⟩).acts
  · exact (Effect.wrote (by simp [contentOf]) (.alert rfl)).acts

/-! ## Carrying out what the state machine asks -/

structure Carried (outputs : List (Output B)) (now next : Endpoint B) (more : List (Action B)) : Prop where
  phase : next.phase = now.phase
  held : next.reader.held = now.reader.held
  closed : next.reader.closed = now.reader.closed
  fragments : next.reader.fragments = now.reader.fragments
  key : readKey next = readKey now ∨ next.reader.fragments = [] ∧ ∃ key, .ReadKey key ∈ outputs ∧ readKey next = .Some key
  silent : DeliversNothing more

theorem carry_out_reads {outputs} :
    Post (carry_out.fn c settings now outputs) fun done => Carried outputs now done._0 done._1 := by
  refine Post.try_fold ⟨rfl, rfl, rfl, rfl, .inl rfl, vacuous⟩ fun done output given before => ?_
  walk [apply.fn, written.fn, write_with.fn, read_with.fn, change_read_key.fn]
  all_goals refine ⟨before.phase, before.held, before.closed, before.fragments, ?_, ?_⟩
  all_goals first
    | exact before.key
    | exact .inr ⟨List.isEmpty_iff.1 ‹_›, _, given, rfl⟩
    | exact before.silent
    | exact List.forall_mem_append.2 ⟨before.silent, sending_silent⟩
    | exact List.forall_mem_append.2 ⟨before.silent, by simp⟩

theorem carry_out_writes {outputs all actions} (known : ∀ output ∈ outputs, output ∈ all)
    (early : ∀ epoch raw, .Send epoch raw ∈ all → epoch ≠ .Application) (start : Written c settings all now.writer actions) :
    Post (carry_out.fn c settings now outputs) fun done => Written c settings all done._0.writer (actions ++ done._1) := by
  refine Post.try_fold (by dsimp only; rwa [List.append_nil]) fun done output given before => ?_
  have given := known _ given
  walk [apply.fn, written.fn, write_with.fn, read_with.fn]
  all_goals dsimp only; try rw [← List.append_assoc]
  · exact before.message given (early _ _ given) _ ‹_›
  · exact before.change_cipher_spec _ ‹_›
  · exact before.quiet vacuous
  · exact before.change_key given _ ‹_›
  · exact before
  · exact before.drop
  · exact before

def Alive (phase : Phase B) : Prop := ∀ failure, phase ≠ .Failed failure

theorem client_phase_follows {inputs received state outputs}
    (run : Client.Reaches c inputs.config inputs.randomness received state outputs) :
    Post (client_phase.fn inputs state) fun phase => Alive phase ∧ Follows c (.client inputs) received phase outputs := by
  walk [client_phase.fn]
  · exact ⟨vacuous, .connectedClient run⟩
  · exact ⟨vacuous, .client run⟩

theorem server_phase_follows {inputs received state outputs}
    (run : Server.Reaches c inputs.config inputs.randomness received state outputs) :
    Post (server_phase.fn inputs state) fun phase => Alive phase ∧ Follows c (.server inputs) received phase outputs := by
  walk [server_phase.fn]
  · exact ⟨vacuous, .connectedServer run⟩
  · exact ⟨vacuous, .server run⟩

theorem Follows.step {party received phase outputs raw} (follows : Follows c party received phase outputs) :
    Post (step_machine.fn c phase raw) fun next =>
      Alive next._0 ∧ Follows c party (received ++ [raw]) next._0 (outputs ++ next._1) := by
  cases follows
  case client run =>
    walk [step_machine.fn, step_client.fn]
    exact client_phase_follows (run.step (client.step.total ..)) _ ‹_›
  case server run =>
    walk [step_machine.fn, step_server.fn]
    exact server_phase_follows (run.step (server.step.total ..)) _ ‹_›
  all_goals exact .err

end Kemtls.Records
