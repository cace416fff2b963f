import Proofs.Records.Invariant
import Proofs.Records.Keys

/-!
# The record layer

For any primitives, settings and inputs. `Proofs/Records/Vocabulary.lean` defines the words, and
`Proofs/Records/Witnesses.lean` shows that the hypotheses can be met. The caller does the AEAD: the
theorems take its word that a `Record.Decrypted` did decrypt under the read key.
-/

namespace Kemtls.Records

open kemtls_spec output endpoint record

variable {B : Type} {c : Primitives B} {settings : Settings} {party : Party B} {history : List (Turn B)}
  {now next : Endpoint B} {actions more : List (Action B)} {input : Input}

/-- What is proved of the state machines holds of an endpoint: it gives them only messages that came
under one key, and has only the keys, and sends only the messages, that they gave it. -/
theorem endpoint_follows_its_state_machine (run : Endpoint.Reaches c settings party history now actions) :
    ∃ received outputs, Follows c party received now.phase outputs ∧
      (∀ raw ∈ received, ∃ key turns message, turns <:+: history ∧ ReadUnder key turns message ∧ raw = c.literal message) ∧
      (∀ key, readKey now = .Some key → ∃ first count, .ReadKey first ∈ outputs ∧ key = afterUpdates c first count) ∧
      (∀ record ∈ sealed actions, ∃ first, .WriteKey first ∈ outputs ∧ record.key = afterUpdates c first record.updates) ∧
      ∀ batch, .Send batch ∈ actions → WellSent c settings outputs batch :=
  have ⟨_, received, outputs, tracks⟩ := run.invariant
  ⟨received, outputs, tracks.follows, tracks.messages, tracks.key, tracks.written.sound.keys, tracks.written.sound.batches⟩

/-! ## No pair of key and nonce is used twice -/

theorem record_numbers_increase (run : Endpoint.Reaches c settings party history now actions) :
    (sealed actions).Pairwise Sealed.Before :=
  have ⟨_, _, _, tracks⟩ := run.invariant
  tracks.written.sound.sorted

private theorem same_key {settings' party' history' now' actions' a b} (injective : ExpandIsInjective c)
    (run : Endpoint.Reaches c settings party history now actions)
    (run' : Endpoint.Reaches c settings' party' history' now' actions')
    (first : a ∈ sealed actions) (second : b ∈ sealed actions') (same : a.aeadKey c = b.aeadKey c) :
    party.role = party'.role ∧ a.key.epoch = b.key.epoch ∧ a.updates = b.updates := by
  obtain ⟨-, _, _, tracks⟩ := run.invariant
  obtain ⟨-, _, _, tracks'⟩ := run'.invariant
  obtain ⟨_, given, key⟩ := tracks.written.sound.keys _ first
  obtain ⟨_, given', key'⟩ := tracks'.written.sound.keys _ second
  have secrets := (key_tells injective same).1
  rw [key, key'] at secrets ⊢
  simpa only [afterUpdates_epoch] using
    secret_tells injective (tracks.follows.fits _ given) (tracks'.follows.fits _ given') secrets

theorem no_key_and_nonce_twice (injective : ExpandIsInjective c) (read : B → protection.Nonce)
    (run : Endpoint.Reaches c settings party history now actions) :
    ((sealed actions).map fun record => (record.aeadKey c, record.nonce c read)).Nodup := by
  refine List.pairwise_map.2 ((record_numbers_increase run).imp_of_mem fun first second before same => ?_)
  obtain ⟨keys, nonces⟩ := Prod.mk.inj same
  obtain ⟨-, epochs, updates⟩ := same_key injective run run first second keys
  rw [Sealed.nonce, (key_tells injective keys).2] at nonces
  simp [Sealed.Before, epochs, updates, nonce_tells nonces] at before

/-- The two runs need not be of one connection. -/
theorem roles_share_no_key {client server settings' history' now' actions'} (injective : ExpandIsInjective c)
    (run : Endpoint.Reaches c settings (.client client) history now actions)
    (run' : Endpoint.Reaches c settings' (.server server) history' now' actions') :
    ∀ a ∈ sealed actions, ∀ b ∈ sealed actions', a.aeadKey c ≠ b.aeadKey c :=
  fun _ first _ second same => key_schedule.Role.noConfusion (same_key injective run run' first second same).1

/-! ## No handshake message spans a key change -/

/-- `Input.Message` takes what `next_message` shows, during the handshake and after it. -/
theorem no_message_spans_a_key_change {message} (run : Endpoint.Reaches c settings party history now actions)
    (found : messages.next_message B settings now = pure (.Some (.Ok message))) :
    ∃ latest, latest <:+ history ∧ ReadUnder (readKey now) latest message.raw :=
  run.invariant.1.message (settings := settings) (pure_injective (messages.next_message.total settings now ▸ found))

/-! ## No data is released before its check -/

theorem nothing_is_delivered_at_the_start {inputs} (start : start_client B _ c settings inputs = pure (.Ok ⟨now, actions⟩)) :
    (∀ length, .Deliver length ∉ actions) ∧ ∀ parts, .DeliverEarly parts ∉ actions := by
  rw [start_client.total] at start
  have silent := (client_start _ (pure_injective start)).2
  exact ⟨fun _ given => (silent _ given).1 _ rfl, fun _ given => (silent _ given).2 _ rfl⟩

/-- For every endpoint, whether or not a run reaches it. -/
theorem data_is_delivered_only_when_connected {length} (step : endpoint.step B _ c settings now input = pure ⟨next, more⟩)
    (delivered : .Deliver length ∈ more) :
    (∃ connection, now.phase = .Connected connection) ∧
      ∃ key inner, readKey now = .Some key ∧ key.epoch = .Application ∧ input = .Record (.Decrypted inner) ∧
        base.buffer.lastNonzero inner.val.toList = .Some ⟨length, APPLICATION_DATA⟩ := by
  obtain ⟨-, ⟨⟩⟩ | ⟨-, _, first, effect, last⟩ := step_cases step
  · cases delivered
  have delivered : .Deliver length ∈ first := by obtain ⟨⟨⟩⟩ | ⟨-, ⟨⟩⟩ := last <;> simpa using delivered
  obtain silent | ⟨_, _, _, rfl, rfl, read, connected⟩ := effect.delivers
  · exact absurd rfl ((silent _ delivered).1 _)
  cases List.mem_singleton.1 delivered
  obtain ⟨key, inner, under, application, rfl, content⟩ := read.data _ rfl
  refine ⟨?_, key, inner, under, application, rfl, content⟩
  revert connected
  cases now.phase <;> simp [is_connected.fn]

/-- Data that came with a client's certificate waits for that client's Finished. -/
theorem early_data_waits_for_its_check {parts} (run : Endpoint.Reaches c settings party history now actions)
    (step : endpoint.step B _ c settings now input = pure ⟨next, more⟩) (delivered : .DeliverEarly parts ∈ more) :
    ((∃ connection, next.phase = .Connected connection) ∨
      ∃ inputs progress exporter, next.phase = .Server inputs (.WaitEndOfEarlyData progress exporter) ∧
        progress.session.client_authenticated = false) ∧
    ∀ part ∈ parts, CameEarly (history ++ [⟨now, input⟩]) part := by
  obtain ⟨listens, _, _, tracks⟩ := run.invariant
  obtain ⟨-, ⟨⟩⟩ | ⟨active, middle, first, effect, last⟩ := step_cases step
  · cases delivered
  have late : .DeliverEarly parts ∉ first := by
    obtain silent | ⟨_, _, _, rfl, -⟩ := effect.delivers
    · exact fun given => (silent _ given).2 _ rfl
    · simp
  obtain ⟨⟨⟩⟩ | ⟨allowed, ⟨⟩⟩ := last
  · contradiction
  obtain rfl : parts = middle.reader.held := by simpa [late] using delivered
  refine ⟨?_, (listens.effect tracks.follows active effect).held⟩
  obtain ⟨_ | ⟨_, state⟩ | _ | _, _, _⟩ := middle
  case Connected => exact .inl ⟨_, rfl⟩
  case Server =>
    cases state
    case WaitEndOfEarlyData => exact .inr ⟨_, _, _, rfl, (Bool.not_eq_true' _).mp allowed⟩
    all_goals cases allowed
  all_goals cases allowed

/-! ## Failure is final -/

theorem failed_endpoint_is_inert {failure} (run : Endpoint.Reaches c settings party history now actions)
    (failed : now.phase = .Failed failure) :
    now.reader.protection = .None ∧ now.writer.protection = .None ∧ now.reader.fragments = [] ∧ now.reader.held = [] ∧
      ∀ input next more, endpoint.step B _ c settings now input = pure ⟨next, more⟩ → next = now ∧ more = [] := by
  have blank := run.invariant.1.failed _ failed
  refine ⟨congrArg (·.reader.protection) blank, congrArg (·.writer.protection) blank, congrArg (·.reader.fragments) blank,
    congrArg (·.reader.held) blank, fun _ _ _ step => ?_⟩
  obtain ⟨-, ⟨⟩⟩ | ⟨active, -⟩ := step_cases step
  · exact ⟨rfl, rfl⟩
  · exact absurd failed ((heeded active).1 _)

end Kemtls.Records
