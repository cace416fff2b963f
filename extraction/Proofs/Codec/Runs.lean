import Proofs.Safety.Post

/-! # The state machines put nothing into a transcript but what they encoded or decoded -/

namespace Kemtls.Codec

open kemtls_spec handshake
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B) (profile : profile.Profile)

def IsMessage (raw : B) : Prop :=
  ∃ message, c.encode profile message = .Some raw ∨ c.decode profile raw = .Some message

def AllMessages (parts : List B) : Prop := ∀ raw ∈ parts, IsMessage c profile raw

/-- The messages that a client holds for hashing. -/
@[simp] def Client.transcript : client.State B → List B
  | .WaitServerHello offer => offer.transcript
  | .WaitEncryptedExtensions p _ | .WaitCertificateOrRequest p | .WaitCertificate p _
  | .WaitKemEncapsulation p | .WaitFinished p _ => p.transcript
  | .Connected connection => connection.transcript
  | .Failed _ => []

/-- The messages that a server holds for hashing. -/
@[simp] def Server.transcript : server.State B → List B
  | .WaitSecondClientHello retry => retry.transcript
  | .WaitEarlyCertificate pending _ => pending.transcript
  | .WaitKemEncapsulation p _ | .WaitCertificate p | .WaitEndOfEarlyData p _
  | .WaitFinished p _ => p.transcript
  | .Connected connection => connection.transcript
  | .WaitClientHello | .Failed _ => []

variable {c profile} {raw : B} {parts more : List B}

@[local simp] theorem allMessages_nil : AllMessages c profile [] := nofun

@[local simp] theorem allMessages_cons :
    AllMessages c profile (raw :: parts) ↔ IsMessage c profile raw ∧ AllMessages c profile parts :=
  List.forall_mem_cons

@[local simp] theorem allMessages_append :
    AllMessages c profile (parts ++ more) ↔ AllMessages c profile parts ∧ AllMessages c profile more :=
  List.forall_mem_append

@[local simp ↓] theorem post_encode {message} {Q : B → Prop} :
    Post (encode.fn c profile message) Q ↔
      ∀ raw, IsMessage c profile raw → c.encode profile message = .Some raw → Q raw :=
  post_present.trans ⟨fun holds raw _ => holds raw,
    fun holds raw encoded => holds raw ⟨_, .inl encoded⟩ encoded⟩

theorem encode_post {message} : Post (encode.fn c profile message) (IsMessage c profile) :=
  post_encode.2 fun _ encoded _ => encoded

attribute [-simp] handshake.encode.fn

namespace Client

open client

variable {config : Config B} {coins : Randomness B}

variable (c config) in
/-- The early Certificate waits outside the transcript until the server accepts it. -/
@[simp] def Invariant (state : State B) : Prop :=
  AllMessages c config.profile (transcript state) ∧
  match state with
  | .WaitServerHello offer => ∀ raw, offer.early_certificate = .Some raw → IsMessage c config.profile raw
  | _ => True

local notation "Keeps " result =>
  Post result fun next => Invariant c config (Tuple2._0 next)

theorem early_certificate_post {offered suite stored first} :
    Post (hello.offer_early_certificate.fn c config offered suite stored first)
      fun result => ∀ raw, result._0 = .Some raw → IsMessage c config.profile raw := by
  unfold hello.offer_early_certificate.fn
  split <;> simp +contextual [hello.send_early_certificate.fn]

theorem send_hello_keeps : Keeps hello.send_hello.fn c config coins := by
  unfold hello.send_hello.fn
  iterate 4 refine .skip fun _ => ?_
  refine .then encode_post fun _ hello => .then early_certificate_post fun _ certificate => ?_
  exact post_ok.2 ⟨allMessages_cons.2 ⟨hello, nofun⟩, certificate⟩

theorem read_hello_keeps {offer answer} (before : Invariant c config (.WaitServerHello offer))
    (read : IsMessage c config.profile raw) : Keeps hello.read_hello.fn c config coins offer answer raw := by
  refine post_ite.2 ⟨fun _ => ?_, fun _ => ?_⟩
  · unfold hello.retry_hello.fn
    iterate 5 refine .skip fun _ => ?_
    refine .then encode_post fun _ first => .then encode_post fun _ second => ?_
    simp [*]
  · have earlier accepted :
        AllMessages c config.profile (hello.transcript_before_hello.fn offer accepted) := by
      unfold hello.transcript_before_hello.fn
      cases accepted <;> split <;> simp_all
    unfold hello.read_server_hello.fn
    repeat refine .skip fun _ => ?_
    simp [earlier, read]

attribute [local simp] finish.encapsulate_to_server.fn finish.answer_request.fn finish.send_client_finished.fn

theorem receive_keeps {state message} (before : Invariant c config state)
    (read : IsMessage c config.profile raw) : Keeps receive.fn c config coins state message raw := by
  have earlier := before.1
  cases state <;> cases message <;> (try exact post_err) <;> dsimp only [transcript] at earlier
  case WaitServerHello.ServerHello => exact read_hello_keeps before read
  case WaitEncryptedExtensions.EncryptedExtensions =>
    refine .skip fun _ => .skip fun _ => ?_
    dsimp only
    split <;> simp [earlier, read]
  case WaitCertificateOrRequest.CertificateRequest =>
    simp [receive.fn, parameters.read_certificate_request.fn, earlier, read]
  case WaitCertificateOrRequest.Certificate => simp +contextual [receive.fn, earlier, read]
  case WaitCertificate.Certificate => simp +contextual [receive.fn, earlier, read]
  case WaitKemEncapsulation.KemEncapsulation =>
    simp +contextual [receive.fn, finish.read_encapsulation.fn, earlier, read]
  case WaitFinished.Finished p key tag =>
    cases key <;> simp +contextual [receive.fn, finish.confirm_server.fn,
      finish.confirm_stored_key_server.fn, finish.end_early_data.fn, finish.send_end_of_early_data.fn,
      earlier, read]
  case Connected.KeyUpdate => simp [receive.fn, update_keys.fn, earlier]
  case Connected.NewSessionTicket => exact post_ok.2 before
  all_goals cases ‹Maybe _› <;> exact post_err

theorem invariant {received state outputs}
    (run : Kemtls.Client.Reaches c config coins received state outputs) :
    Invariant c config state := by
  induction run with
  | start start => exact Kemtls.Client.start_cases start (fun _ => by simp) send_hello_keeps
  | step _ step ih =>
    exact Kemtls.Client.step_cases step (fun _ => by simp)
      fun _ decoded => receive_keeps ih ⟨_, .inr decoded⟩
  | update _ update ih =>
    exact update_cases (Q := fun next => Invariant c config (.Connected next._0)) update
      (by simp [show AllMessages c _ (connected.Connection.transcript _) from ih.1])

end Client

namespace Server

open server

variable {config : Config B} {coins : Randomness B} {pending : Pending B}

local notation "Keeps " result =>
  Post result fun next => AllMessages c (Config.profile config) (transcript (Tuple2._0 next))

local notation "Extends " result =>
  Post result fun next => AllMessages c (Config.profile config) (Progress.transcript (Tuple2._0 next))

theorem send_server_hello_post {terms : answer.Terms B}
    (before : AllMessages c config.profile pending.transcript)
    (early : ∀ client, terms.early_client = .Some client → IsMessage c config.profile client.raw) :
    Extends answer.send_server_hello.fn c config coins pending terms := by
  unfold answer.send_server_hello.fn
  refine .then encode_post fun _ hello => ?_
  obtain ⟨_, SSs, client, _⟩ := terms
  cases SSs <;> cases client <;> simp_all

theorem send_encrypted_extensions_post {p : Progress B} {identity}
    (before : AllMessages c config.profile p.transcript) :
    Extends answer.send_encrypted_extensions.fn c config p identity := by
  unfold answer.send_encrypted_extensions.fn
  dsimp only
  split <;> split <;> simp +contextual [before]

theorem answer_hello_keeps {unread} (before : AllMessages c config.profile pending.transcript) :
    Keeps answer.answer_hello.fn c config coins pending unread := by
  unfold answer.answer_hello.fn
  refine .then (send_server_hello_post before nofun) fun _ hello =>
    .then (send_encrypted_extensions_post hello) fun _ extensions => ?_
  simp +contextual [answer.request_certificate.fn, extensions]

theorem answer_stored_key_keeps {known unread} {client : Maybe (answer.EarlyClient B)}
    (before : AllMessages c config.profile pending.transcript)
    (early : ∀ given, client = .Some given → IsMessage c config.profile given.raw) :
    Keeps answer.answer_stored_key.fn c config coins pending known client unread := by
  unfold answer.answer_stored_key.fn
  refine .then (send_server_hello_post before early) fun _ hello =>
    .then (send_encrypted_extensions_post hello) fun _ extensions => ?_
  cases client <;>
    simp +contextual [answer.authenticate_early_client.fn, answer.send_encapsulation.fn, extensions]

theorem answer_without_certificate_keeps {known unread}
    (before : AllMessages c config.profile pending.transcript) :
    Keeps answer.answer_without_certificate.fn c config coins pending known unread :=
  post_ite.2 ⟨fun _ => answer_hello_keeps before, fun _ => answer_stored_key_keeps before nofun⟩

theorem choose_handshake_keeps (before : AllMessages c config.profile pending.transcript) :
    Keeps hello.choose_handshake.fn c config coins pending := by
  unfold hello.choose_handshake.fn
  split
  · exact .skip fun _ =>
      post_ite.2 ⟨fun _ => post_ok.2 before, fun _ => answer_without_certificate_keeps before⟩
  · exact answer_hello_keeps before

theorem receive_keeps {state message} (before : AllMessages c config.profile (transcript state))
    (read : IsMessage c config.profile raw) : Keeps receive.fn c config coins state message raw := by
  have alone : AllMessages c config.profile [raw] := allMessages_cons.2 ⟨read, nofun⟩
  cases state <;> cases message <;> (try exact post_err) <;> dsimp only [transcript] at before
  case WaitClientHello.ClientHello =>
    refine .skip fun _ => .skip fun _ => ?_
    dsimp only
    split
    · exact .skip fun _ => choose_handshake_keeps alone
    · simp +contextual [hello.request_retry.fn, message_hash.fn]
  case WaitSecondClientHello.ClientHello =>
    iterate 6 refine .skip fun _ => ?_
    exact choose_handshake_keeps (allMessages_append.2 ⟨before, alone⟩)
  case WaitEarlyCertificate.Certificate =>
    refine .skip fun _ => ?_
    dsimp only
    split
    · exact answer_stored_key_keeps before (by simpa using read)
    · exact answer_without_certificate_keeps before
  case WaitKemEncapsulation.KemEncapsulation => simp [receive.fn, finish.decapsulate.fn, before, read]
  case WaitCertificate.Certificate =>
    simp +contextual [receive.fn, finish.read_certificate.fn, finish.authenticate_client.fn,
      answer.send_encapsulation.fn, before, read]
  case WaitEndOfEarlyData.EndOfEarlyData => simp [receive.fn, finish.end_early_data.fn, before, read]
  case WaitFinished.Finished p secrets tag =>
    cases secrets <;> simp +contextual [receive.fn, finish.confirm_client.fn,
      finish.confirm_stored_key_client.fn, before, read]
  case Connected.KeyUpdate => simp [receive.fn, update_keys.fn, before]
  all_goals cases ‹Maybe _› <;> exact post_err

theorem invariant {received state outputs}
    (run : Kemtls.Server.Reaches c config coins received state outputs) :
    AllMessages c config.profile (transcript state) := by
  induction run with
  | start => exact allMessages_nil
  | step _ step ih =>
    exact Kemtls.Server.step_cases step (fun _ => by simp)
      fun _ decoded => receive_keeps ih ⟨_, .inr decoded⟩
  | update _ update ih =>
    dsimp only [transcript] at ih
    exact update_cases (Q := fun next => AllMessages c config.profile next._0.transcript) update
      (by simp [ih])

end Server

end Kemtls.Codec
