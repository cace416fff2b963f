import Proofs.Safety.SplitPair

/-! # What the hellos, and the early Certificate, put in the transcript -/

namespace Kemtls

open kemtls_spec handshake output
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B)

/-- `hash` is the synthetic message that stands for `transcript` after HelloRetryRequest. -/
def StandsFor (used : profile.Profile) (suite : u16) (transcript : List B) (hash : B) : Prop :=
  c.encode used (.MessageHash (c.digest (profile.hash_of.fn suite) transcript)) = .Some hash

/-- The client's first flight is its transcript, then any early Certificate. -/
def Client.Opens (answer : List B) : client.State B → Prop
  | .Failed _ => True
  | .WaitServerHello offer =>
    answer = offer.transcript ++ match offer.early_certificate with | .Some raw => [raw] | .None => []
  | _ => False

/-- Where a client in `WaitServerHello offer` goes when it reads `raw` and sends `answer`. -/
def Client.Greets (used : profile.Profile) (offer : client.Offer B) (raw : B) (answer : List B) :
    client.State B → Prop
  | .Failed _ => True
  | .WaitServerHello second => second.early_certificate = .None ∧ ∃ suite hash,
    StandsFor c used suite offer.transcript hash ∧ second.transcript = hash :: raw :: answer
  | .WaitEncryptedExtensions p expectation => answer = [] ∧
    p.transcript = offer.transcript ++ (match offer.early_certificate with
      | .Some certificate => if expectation.early_auth_accepted then [certificate] else []
      | .None => []) ++ [raw]
  | _ => False

@[simp] def Phase.Anonymous : Phase B → Prop
  | .handshaking session .. | .connected session .. => session.client_authenticated = false
  | _ => True

/-- The transcript of a server that has not failed. -/
def Server.transcript : server.State B → Option (List B)
  | .WaitClientHello => some []
  | .WaitSecondClientHello retry => some retry.transcript
  | .WaitEarlyCertificate pending _ => some pending.transcript
  | .WaitKemEncapsulation p _ | .WaitCertificate p | .WaitEndOfEarlyData p _ | .WaitFinished p _ =>
    some p.transcript
  | .Connected connection => some connection.transcript
  | .Failed _ => none

/-- Where a server that has not sent ServerHello goes when it reads `raw` and sends `answer`. It
fails; or records both; or asks for a retry; or declines an early Certificate and records `answer` alone. -/
def Server.Greets (used : profile.Profile) (state : server.State B) (raw : B) (answer : List B)
    (next : server.State B) : Prop :=
  ∀ before after, transcript state = some before → transcript next = some after →
    after = before ++ raw :: answer ∨
    (∃ retry hash, state = .WaitClientHello ∧ next = .WaitSecondClientHello retry ∧
      StandsFor c used retry.suite [raw] hash ∧ after = hash :: answer) ∨
    (∃ pending known, state = .WaitEarlyCertificate pending known ∧ after = before ++ answer ∧
      (phase next).Anonymous)

variable {c} {raw : B}

namespace Client

open client

variable {config : Config B} {coins : Randomness B}

theorem early_certificate_sent {offered suite stored transcript} :
    Post (hello.offer_early_certificate.fn c config offered suite stored transcript)
      fun result => sent result._1 = match result._0 with | .Some raw => [raw] | .None => [] := by
  unfold hello.offer_early_certificate.fn
  split <;> simp [hello.send_early_certificate.fn]

theorem send_hello_opens : Post (hello.send_hello.fn c config coins) fun next => Opens (sent next._1) next._0 := by
  unfold hello.send_hello.fn
  refine .skip fun _ => .skip fun _ => .skip fun _ => .skip fun stored => .skip fun _ =>
    .then early_certificate_sent fun _ certificate => post_ok.2 ?_
  cases stored <;> cases config.early_data <;>
    simp [Opens, hello.accept_stored_secret.fn, hello.offer_early_data.fn, certificate]

theorem read_hello_greets {offer answer} : Post (hello.read_hello.fn c config coins offer answer raw)
    fun next => Greets c config.profile offer raw (sent next._1) next._0 := by
  refine post_ite.2 ⟨fun _ => ?_, fun _ => ?_⟩
  · unfold hello.retry_hello.fn
    iterate 5 refine .skip fun _ => ?_
    refine post_andThen.2 <| post_present.2 fun hash stands => .skip fun _ => post_ok.2 ⟨rfl, _, hash, stands, ?_⟩
    simp
  · unfold hello.read_server_hello.fn
    iterate 8 refine .skip fun _ => ?_
    cases certificate : offer.early_certificate <;> simp [Greets, hello.transcript_before_hello.fn, certificate]

end Client

namespace Server

open server

variable {config : Config B} {coins : Randomness B} {pending : Pending B} {p : Progress B}

/-- The transcript is `before` and then what was sent. `anonymous` says that there is no SSc. -/
@[simp] def Answers (before : List B) (anonymous : Bool) (next : Tuple2 (State B) (List (Output B))) : Prop :=
  transcript next._0 = some (before ++ sent next._1) ∧
  (anonymous → (phase next._0).Anonymous)

@[simp] def earlyRaw : Maybe (answer.EarlyClient B) → List B
  | .Some client => [client.raw]
  | .None => []

theorem send_server_hello_records {terms : answer.Terms B} :
    Post (answer.send_server_hello.fn c config coins pending terms) fun next =>
      next._0.transcript = pending.transcript ++ earlyRaw terms.early_client ++ sent next._1 ∧
      next._0.session.client_authenticated = false := by
  unfold answer.send_server_hello.fn
  refine .skip fun _ => ?_
  obtain ⟨_, SSs, client, _⟩ := terms
  cases SSs <;> cases client <;> simp

theorem send_encrypted_extensions_records {identity} :
    Post (answer.send_encrypted_extensions.fn c config p identity) fun next =>
      next._0.transcript = p.transcript ++ sent next._1 ∧ next._0.session = p.session := by
  unfold answer.send_encrypted_extensions.fn
  dsimp only
  split <;> split <;> exact .skip fun _ => post_ok.2 ⟨rfl, rfl⟩

theorem answer_hello_records {unread} :
    Post (answer.answer_hello.fn c config coins pending unread) (Answers pending.transcript true) := by
  unfold answer.answer_hello.fn
  refine .then send_server_hello_records fun _ hello => .then send_encrypted_extensions_records fun _ extensions => ?_
  simp [answer.request_certificate.fn, transcript, hello, extensions]

theorem answer_stored_key_records {known client unread} :
    Post (answer.answer_stored_key.fn c config coins pending known client unread)
      (Answers (pending.transcript ++ earlyRaw client) (earlyRaw client).isEmpty) := by
  unfold answer.answer_stored_key.fn
  refine .then send_server_hello_records fun _ hello => .then send_encrypted_extensions_records fun _ extensions => ?_
  cases client <;>
    simp [answer.authenticate_early_client.fn, answer.send_encapsulation.fn, transcript, hello, extensions]

theorem answer_without_certificate_records {known unread} :
    Post (answer.answer_without_certificate.fn c config coins pending known unread) (Answers pending.transcript true) :=
  post_ite.2 ⟨fun _ => answer_hello_records, fun _ => by simpa using answer_stored_key_records (client := .None)⟩

theorem choose_handshake_records :
    Post (hello.choose_handshake.fn c config coins pending) (Answers pending.transcript true) := by
  unfold hello.choose_handshake.fn
  split
  · exact .skip fun _ => post_ite.2 ⟨fun _ => by simp [transcript], fun _ => answer_without_certificate_records⟩
  · exact answer_hello_records

theorem Answers.greets {used state before anonymous next} (known : transcript state = some before)
    (answers : Answers (before ++ [raw]) anonymous next) : Greets c used state raw (sent next._1) next._0 := by
  intro _ _ old new
  cases known.symm.trans old
  cases answers.1.symm.trans new
  exact .inl (by simp)

theorem read_hello_greets {offer} : Post (hello.read_hello.fn c config coins offer raw)
    fun next => Greets c config.profile .WaitClientHello raw (sent next._1) next._0 := by
  refine .skip fun _ => .skip fun _ => ?_
  dsimp only
  split
  · exact .skip fun _ => choose_handshake_records.weaken fun _ => Answers.greets (before := []) rfl
  · unfold hello.request_retry.fn
    refine .skip fun _ => ?_
    dsimp only
    split <;> refine .skip fun _ => post_andThen.2 <| post_present.2 fun hash stands => post_ok.2 ?_ <;>
      rintro _ _ - ⟨⟩ <;> exact .inr (.inl ⟨_, hash, rfl, rfl, stands, by simp⟩)

theorem read_second_hello_greets {retry offer} : Post (hello.read_second_hello.fn c config coins retry offer raw)
    fun next => Greets c config.profile (.WaitSecondClientHello retry) raw (sent next._1) next._0 := by
  iterate 6 refine .skip fun _ => ?_
  exact choose_handshake_records.weaken fun _ => Answers.greets (before := retry.transcript) rfl

theorem read_early_certificate_greets {known certificate} :
    Post (answer.read_early_certificate.fn c config coins pending known certificate raw)
      fun next => Greets c config.profile (.WaitEarlyCertificate pending known) raw (sent next._1) next._0 := by
  refine .skip fun _ => ?_
  dsimp only
  split
  · exact answer_stored_key_records.weaken fun _ => Answers.greets (before := pending.transcript) rfl
  · refine answer_without_certificate_records.weaken fun _ answers => ?_
    rintro _ _ ⟨⟩ new
    cases answers.1.symm.trans new
    exact .inr (.inr ⟨_, _, rfl, rfl, answers.2 rfl⟩)

theorem receive_greets {state message} (hello : phase state = .hello) :
    Post (receive.fn c config coins state message raw)
      fun next => Greets c config.profile state raw (sent next._1) next._0 := by
  unfold receive.fn
  split_pair
  · exact read_hello_greets
  · exact read_second_hello_greets
  · exact read_early_certificate_greets
  all_goals first | with_reducible exact post_err | cases hello

end Server

end Kemtls
