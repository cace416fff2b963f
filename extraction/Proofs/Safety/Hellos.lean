import Proofs.Vocabulary

/-! # What the hellos, and the early Certificate, put in the running hash -/

namespace Kemtls

open kemtls_spec handshake output key_schedule
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B) (used : profile.Profile)

/-- `running` has absorbed just the synthetic message that stands for the ClientHello `first`, and then `rest`. -/
def Restarts (suite : u16) (first : B) (rest : List B) (running : B) : Prop :=
  ∃ standIn, c.encode used (.MessageHash (c.digest (c.absorb (empty_transcript.fn c suite) first))) = .Some standIn ∧
    running = absorbAll c (empty_transcript.fn c suite) (standIn :: rest)

@[simp] def listOf : Maybe B → List B
  | .Some raw => [raw]
  | .None => []

def IsOwnHello (raw : B) : Prop := ∃ hello, c.encode used (.ClientHello hello) = .Some raw

/-- The client's first flight is the ClientHello that it keeps, then any early Certificate that it keeps. -/
def Client.Opens (answer : List B) : client.State B → Prop
  | .Failed _ => True
  | .WaitServerHello offer =>
    IsOwnHello c used offer.hello ∧ offer.retry = .None ∧ answer = offer.hello :: listOf offer.early_certificate
  | _ => False

/-- Where a client in `WaitServerHello offer` goes when it reads `raw` and sends `answer`. -/
def Client.Greets (offer : client.Offer B) (raw : B) (answer : List B) : client.State B → Prop
  | .Failed _ => True
  | .WaitServerHello second => ∃ request running, c.decode used raw = .Some (.ServerHello request) ∧
    offer.retry = .None ∧ IsOwnHello c used second.hello ∧ answer = [second.hello] ∧ second.early_certificate = .None ∧
    second.retry = .Some ⟨request.suite, running⟩ ∧ Restarts c used request.suite offer.hello [raw] running
  | .WaitEncryptedExtensions p _ => ∃ hello, c.decode used raw = .Some (.ServerHello hello) ∧
    answer = [] ∧ p.session.suite = hello.suite ∧ (∀ retry, offer.retry = .Some retry → hello.suite = retry.suite) ∧
    p.transcript = absorbAll c
      (match offer.retry with | .Some retry => retry.transcript | .None => empty_transcript.fn c hello.suite)
      (offer.hello ::
        (if extension.has.fn hello.extensions used.early_auth then listOf offer.early_certificate else []) ++ [raw])
  | _ => False

/-- The server has accepted a ClientHello and is not connected. It has this suite and this running hash, and
`authenticated` says whether it counts the client as authenticated. -/
@[simp] def Server.Holds (suite : u16) (running : B) (authenticated : Bool) : server.State B → Prop
  | .WaitEarlyCertificate pending _ =>
    pending.choice.suite = suite ∧ pending.transcript = running ∧ authenticated = false
  | .WaitKemEncapsulation p _ | .WaitEndOfEarlyData p _ | .WaitFinished p _ =>
    p.session.suite = suite ∧ p.transcript = running ∧ p.session.client_authenticated = authenticated
  | _ => False

/-- Where a server that has not sent ServerHello goes when it reads `raw` and sends `answer`. -/
inductive Server.Greets (raw : B) (answer : List B) : (state next : server.State B) → Prop
  | failed {state refusal} : Greets raw answer state (.Failed refusal)
  | first {suite next} : Holds suite (absorbAll c (empty_transcript.fn c suite) (raw :: answer)) false next →
    Greets raw answer .WaitClientHello next
  | retry {retry} : Restarts c used retry.suite raw answer retry.transcript →
    Greets raw answer .WaitClientHello (.WaitSecondClientHello retry)
  | second {retry next} : Holds retry.suite (absorbAll c retry.transcript (raw :: answer)) false next →
    Greets raw answer (.WaitSecondClientHello retry) next
  | accepted {pending known next} :
    Holds pending.choice.suite (absorbAll c pending.transcript (raw :: answer)) true next →
    Greets raw answer (.WaitEarlyCertificate pending known) next
  | declined {pending known next} : Holds pending.choice.suite (absorbAll c pending.transcript answer) false next →
    Greets raw answer (.WaitEarlyCertificate pending known) next

variable {c used} {raw : B}

namespace Client

open client

variable {config : Config B} {coins : Randomness B}

theorem early_certificate_sent {offered suite stored hello} :
    Post (offer.offer_early_certificate.fn c config offered suite stored hello)
      fun result => sent result._1 = listOf result._0 := by
  walk [offer.offer_early_certificate.fn, offer.send_early_certificate.fn] <;> simp

theorem early_data_silent {offered suite stored hello} :
    sent (offer.offer_early_data.fn c offered suite stored hello) = [] := by
  cases offered <;> cases stored <;> rfl

theorem send_hello_opens :
    Post (offer.C1_send_hello.fn c config coins) fun next => Opens c config.profile (sent next._1) next._0 := by
  have silent (stored) : sent (offer.accept_stored_secret.fn (B := B) stored) = [] := by cases stored <;> rfl
  walk [offer.C1_send_hello.fn, offer.encode_hello.fn, encode.fn]
  exact ⟨⟨_, ‹_›⟩, rfl, by simp [silent, early_data_silent, early_certificate_sent _ ‹_›]⟩

theorem read_hello_greets {offer answer} (decoded : c.decode config.profile raw = .Some (.ServerHello answer)) :
    Post (hello.read_hello.fn c config coins offer answer raw)
      fun next => Greets c config.profile offer raw (sent next._1) next._0 := by
  walk [hello.read_hello.fn, hello.C1R_retry_hello.fn, retried_transcript.fn, encode.fn, hello.read_server_hello.fn,
    hello.check_hello.fn, client.offer.encode_hello.fn]
  · exact ⟨_, _, decoded, by cases retry : offer.retry <;> simp_all, ⟨_, ‹_›⟩, by simp, rfl, rfl, _, ‹_›, rfl⟩
  · refine ⟨_, decoded, by simp, rfl, fun _ retried => ?_, ?_⟩
    · have kept := ‹hello.keeps_suite.fn _ _ = true›
      rw [hello.keeps_suite.fn, retried] at kept
      exact eq_of_beq kept
    · unfold hello.transcript_before_hello.fn
      cases offer.retry <;> cases offer.early_certificate <;>
        cases extension.has.fn answer.extensions config.profile.early_auth <;> rfl

theorem receive_greets {offer message} (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins (.WaitServerHello offer) message raw)
      fun next => Greets c config.profile offer raw (sent next._1) next._0 := by
  cases message
  case ServerHello => exact read_hello_greets decoded
  all_goals exact .err

end Client

namespace Server

open server

variable {config : Config B} {coins : Randomness B} {pending : Pending B} {p : Progress B}

/-- The running hash is that of `pending`, then `certificate` if there is one, then what was sent. -/
abbrev Answers (c : Primitives B) (pending : Pending B) (certificate : List B)
    (next : Tuple2 (State B) (List (Output B))) : Prop :=
  Holds pending.choice.suite (absorbAll c pending.transcript (certificate ++ sent next._1)) (!certificate.isEmpty)
    next._0

theorem send_server_hello_records {terms : answer.Terms B} :
    Post (answer.send_server_hello.fn c config coins pending terms) fun next =>
      next._0.transcript = absorbAll c pending.transcript (listOf terms.early_certificate ++ sent next._1) ∧
      next._0.session.suite = pending.choice.suite ∧ next._0.session.client_authenticated = false := by
  walk [answer.send_server_hello.fn]
  cases certificate : terms.early_certificate <;> simp [answer.transcript_before_hello.fn, certificate]

theorem send_encrypted_extensions_records {identity} :
    Post (answer.send_encrypted_extensions.fn c config p identity) fun next =>
      next._0.transcript = absorbAll c p.transcript (sent next._1) ∧ next._0.session = p.session := by
  walk [answer.send_encrypted_extensions.fn, send.fn] <;> simp

theorem answer_hello_records {unread} :
    Post (answer.S1_answer_hello.fn c config coins pending unread) (Answers c pending []) := by
  walk [answer.S1_answer_hello.fn, answer.request_certificate.fn, send.fn] <;>
    simp [Answers, send_server_hello_records _ ‹_›, send_encrypted_extensions_records _ ‹_›]

theorem answer_stored_key_records {known client unread} :
    Post (stored_key.S1P_answer_stored_key.fn c config coins pending known client unread)
      (Answers c pending (listOf (stored_key.certificate_of.fn client))) := by
  cases client <;>
    walk [stored_key.S1P_answer_stored_key.fn, stored_key.authenticate_early_client.fn, finish.send_encapsulation.fn,
      send_finished.fn, send.fn] <;>
    simp [Answers, stored_key.certificate_of.fn, core_models.option.Option.andThen,
      send_server_hello_records _ ‹_›, send_encrypted_extensions_records _ ‹_›]

theorem answer_without_certificate_records {known unread} :
    Post (stored_key.answer_without_certificate.fn c config coins pending known unread) (Answers c pending []) :=
  .ite (fun _ => answer_hello_records) fun _ => answer_stored_key_records (client := .None)

theorem choose_handshake_records : Post (hello.choose_handshake.fn c config coins pending) (Answers c pending []) := by
  walk [hello.choose_handshake.fn, stored_key.open_stored_key.fn]
  · simp [Answers]
  · exact answer_without_certificate_records _ ‹_›
  · exact answer_hello_records _ ‹_›

theorem read_hello_greets {offer} : Post (hello.read_hello.fn c config coins offer raw)
    fun next => Greets c config.profile raw (sent next._1) .WaitClientHello next._0 := by
  walk [hello.read_hello.fn, hello.accept_first_hello.fn, hello.S1R_request_retry.fn, retried_transcript.fn, encode.fn]
  · have answers := choose_handshake_records _ ‹_›
    exact .first answers
  all_goals exact .retry ⟨_, ‹c.encode _ (.MessageHash _) = _›, by simp⟩

theorem read_second_hello_greets {retry offer} : Post (hello.read_second_hello.fn c config coins retry offer raw)
    fun next => Greets c config.profile raw (sent next._1) (.WaitSecondClientHello retry) next._0 := by
  walk [hello.read_second_hello.fn]
  have answers := choose_handshake_records _ ‹_›
  exact .second (by simp_all [Answers, -Holds])

theorem read_early_certificate_greets {known certificate} :
    Post (stored_key.read_early_certificate.fn c config coins pending known certificate raw)
      fun next => Greets c config.profile raw (sent next._1) (.WaitEarlyCertificate pending known) next._0 := by
  walk [stored_key.read_early_certificate.fn]
  · have answers := answer_stored_key_records _ ‹_›
    exact .accepted answers
  · exact .declined (answer_without_certificate_records _ ‹_›)

theorem receive_greets {state message} (early : phase state = .hello) :
    Post (receive.fn c config coins state message raw)
      fun next => Greets c config.profile raw (sent next._1) state next._0 := by
  walk [receive.fn] <;> cases early
  · exact read_hello_greets _ ‹_›
  · exact read_second_hello_greets _ ‹_›
  · exact read_early_certificate_greets _ ‹_›

end Server

end Kemtls
