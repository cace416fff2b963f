import Proofs.Records.Vocabulary

/-! # Each write key is derived under the label of its role and epoch -/

namespace Kemtls.Records

open kemtls_spec output handshake key_schedule

variable {B : Type} (c : Primitives B)

abbrev trafficLabel : Role → Epoch → Option Label
  | .Client, .EarlyHandshake => some .ClientEarlyHandshakeTraffic
  | .Client, .EarlyData => some .ClientEarlyTraffic
  | .Client, .Handshake => some .ClientHandshakeTraffic
  | .Client, .AuthenticatedHandshake => some .ClientAuthenticatedTraffic
  | .Client, .Application => some .ClientApplicationTraffic
  | .Server, .Handshake => some .ServerHandshakeTraffic
  | .Server, .AuthenticatedHandshake => some .ServerAuthenticatedTraffic
  | .Server, .Application => some .ServerApplicationTraffic
  | _, _ => none

def Labelled (role : Role) (key : TrafficKey B) : Prop :=
  ∃ label stage hash, trafficLabel role key.epoch = some label ∧ key.secret = derive_secret.fn c key.suite stage label hash

def Fits (role : Role) : Output B → Prop
  | .WriteKey key => Labelled c role key
  | .Send epoch _ => epoch ≠ .Application
  | _ => True

def AllFit (role : Role) (outputs : List (Output B)) : Prop := ∀ output ∈ outputs, Fits c role output

/-- The client writes with this key some steps after it derives it. -/
def KeepsLabel : client.State B → Prop
  | .WaitEncryptedExtensions progress _ | .WaitCertificateOrRequest progress | .WaitCertificate progress _
  | .WaitKemEncapsulation progress | .WaitFinished progress => Labelled c .Client progress.client_handshake_key
  | _ => True

variable {c} {role : Role}

theorem labelled {epoch suite stage label hash} (fits : trafficLabel role epoch = some label) :
    Labelled c role ⟨epoch, suite, derive_secret.fn c suite stage label hash⟩ := ⟨_, _, _, fits, rfl⟩

@[simp] theorem allFit_nil : AllFit c role [] := List.forall_mem_nil _

@[simp] theorem allFit_cons {output others} :
    AllFit c role (output :: others) ↔ Fits c role output ∧ AllFit c role others := List.forall_mem_cons

@[simp] theorem allFit_append {first second} :
    AllFit c role (first ++ second) ↔ AllFit c role first ∧ AllFit c role second := List.forall_mem_append

@[simp] theorem allFit_ite {condition : Prop} [Decidable condition] {yes} :
    AllFit c role (if condition then yes else []) ↔ condition → AllFit c role yes := by
  split <;> simp [*]

attribute [local simp] Fits KeepsLabel labelled trafficLabel

open client client.offer in
theorem client_start_fits {config coins} :
    Post (C1_send_hello.fn c config coins) fun next => KeepsLabel c next._0 ∧ AllFit c .Client next._1 := by
  have stored (stored) : AllFit c .Client (accept_stored_secret.fn stored) := by
    cases stored <;> simp [accept_stored_secret.fn]
  have early (offered suite stored hello) : AllFit c .Client (offer_early_data.fn c offered suite stored hello) := by
    cases offered <;> cases stored <;> simp [offer_early_data.fn]
  walk [C1_send_hello.fn, offer_early_certificate.fn, send_early_certificate.fn]
  all_goals simp [stored, early]

open client client.hello client.parameters client.finish in
theorem client_step_fits {config coins state message raw} (kept : KeepsLabel c state) :
    Post (receive.fn c config coins state message raw) fun next => KeepsLabel c next._0 ∧ AllFit c .Client next._1 := by
  have finish {progress ss_c outputs next} (sent : C3_send_finished.fn c config progress ss_c outputs = .Ok next)
      (before : Labelled c .Client progress.client_handshake_key ∧ AllFit c .Client outputs) :
      KeepsLabel c next._0 ∧ AllFit c .Client next._1 := by
    revert next
    change Post _ _
    walk [C3_send_finished.fn, send_finished.fn, send.fn]
    cases ss_c <;> simp [before]
  walk [receive.fn, read_hello.fn, C1R_retry_hello.fn, read_server_hello.fn, read_encrypted_extensions.fn,
    read_certificate_request.fn, C2_encapsulate_to_server.fn, answer_request.fn, read_encapsulation.fn,
    C4_confirm_server.fn, C2P_confirm_server.fn, end_early_data.fn, send_end_of_early_data.fn,
    send.fn, send_finished.fn, verify_finished.fn]
  all_goals
    dsimp only [KeepsLabel] at kept
    try with_reducible refine finish ‹_› ?_
    simp [kept]

open server server.hello server.answer server.stored_key server.finish in
theorem server_step_fits {config coins state message raw} :
    Post (receive.fn c config coins state message raw) fun next => AllFit c .Server next._1 := by
  have full (pending unread) :
      Post (S1_answer_hello.fn c config coins pending unread) fun next => AllFit c .Server next._1 := by
    walk [S1_answer_hello.fn, send_server_hello.fn, send_encrypted_extensions.fn, request_certificate.fn, send.fn]
    all_goals simp
  have pdk (pending known client unread) :
      Post (S1P_answer_stored_key.fn c config coins pending known client unread) fun next => AllFit c .Server next._1 := by
    walk [S1P_answer_stored_key.fn, send_server_hello.fn, send_encrypted_extensions.fn, authenticate_early_client.fn,
      send_encapsulation.fn, send_finished.fn, send.fn]
    all_goals simp
  unfold Post at full pdk
  walk [receive.fn, read_hello.fn, accept_first_hello.fn, S1R_request_retry.fn, read_second_hello.fn,
    choose_handshake.fn, open_stored_key.fn, read_early_certificate.fn, answer_without_certificate.fn,
    S2_decapsulate.fn, read_certificate.fn, S3_encapsulate_to_client.fn, send_encapsulation.fn, S4_confirm_client.fn,
    S2P_confirm_client.fn, send.fn, send_finished.fn, verify_finished.fn]
  all_goals first
    | (with_reducible first | exact full _ _ _ ‹_› | exact pdk _ _ _ _ _ ‹_›)
    | simp [end_early_data.fn]

theorem client_fits {config coins received state outputs} (run : Client.Reaches c config coins received state outputs) :
    KeepsLabel c state ∧ AllFit c .Client outputs := by
  induction run with
  | start start =>
    exact Client.start_cases (Q := fun next => KeepsLabel c next._0 ∧ AllFit c .Client next._1) start (by simp)
      client_start_fits
  | step _ step ih =>
    have := Client.step_cases (Q := fun next => KeepsLabel c next._0 ∧ AllFit c .Client next._1) step (by simp)
      fun _ _ => client_step_fits ih.1
    exact ⟨this.1, allFit_append.2 ⟨ih.2, this.2⟩⟩

theorem server_fits {config coins received state outputs} (run : Server.Reaches c config coins received state outputs) :
    AllFit c .Server outputs := by
  induction run with
  | start => simp
  | step _ step ih =>
    exact allFit_append.2 ⟨ih,
      Server.step_cases (Q := fun next => AllFit c .Server next._1) step (by simp) fun _ _ => server_step_fits⟩

theorem Follows.fits {party received phase outputs} (follows : Follows c party received phase outputs) :
    AllFit c party.role outputs := by
  induction follows with
  | client run | connectedClient run => exact (client_fits run).2
  | server run | connectedServer run => exact server_fits run
  | failed _ ih => exact ih

end Kemtls.Records
