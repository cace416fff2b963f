import Proofs.Safety.SplitPair

/-! # Each step makes one of the moves that `Advances` allows -/

namespace Kemtls

open kemtls_spec handshake output

variable {B : Type} {c : Primitives B} {raw : B}

attribute [local simp] Advances ValidFinished key_schedule.verify_data.fn

theorem Advances.failed {profile peer answer before} : Advances c profile peer raw answer before .failed := by
  simp

/-- The phases that can follow `hello`. -/
@[simp] def Phase.Unconnected : Phase B → Prop
  | .connected .. => False
  | _ => True

theorem Advances.from_hello {profile peer answer} {after : Phase B} (unconnected : after.Unconnected) :
    Advances c profile peer raw answer .hello after := by
  cases after <;> simp_all

namespace Client

open client

variable {config : Config B} {coins : Randomness B}

theorem start_unconnected : Post (hello.send_hello.fn c config coins) fun next => phase next._0 = .hello := by
  unfold hello.send_hello.fn
  repeat refine .skip fun _ => ?_
  exact post_ok.2 rfl

theorem read_hello_unconnected {offer answer} :
    Post (hello.read_hello.fn c config coins offer answer raw) fun next => (phase next._0).Unconnected := by
  refine post_ite.2 ⟨fun _ => ?_, fun _ => ?_⟩
  · unfold hello.retry_hello.fn
    repeat refine .skip fun _ => ?_
    exact post_ok.2 trivial
  · unfold hello.read_server_hello.fn
    repeat refine .skip fun _ => ?_
    simp

attribute [local simp] finish.encapsulate_to_server.fn finish.answer_request.fn finish.send_client_finished.fn

theorem receive_advances {state message} (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) fun next =>
      Advances c config.profile .Server raw (sent next._1) (phase state) (phase next._0) := by
  unfold receive.fn
  split_pair
  · exact read_hello_unconnected.weaken fun _ => .from_hello
  · refine .skip fun _ => .skip fun _ => ?_
    dsimp only
    split <;> simp
  · simp [parameters.read_certificate_request.fn]
  · simp
  · simp
  · simp [finish.read_encapsulation.fn]
  · simp +contextual [decoded, finish.confirm_server.fn]
  · simp +contextual [decoded, finish.confirm_stored_key_server.fn, finish.end_early_data.fn,
      finish.send_end_of_early_data.fn]
  · simp [update_keys.fn]
  · simp
  all_goals exact post_err

end Client

namespace Server

open server

variable {config : Config B} {coins : Randomness B} {pending : Pending B}

abbrev StaysUnconnected (result : Result (rust_primitives.hax.Tuple2 (State B) (List (Output B))) alert.Alert) : Prop :=
  Post result fun next => (phase next._0).Unconnected

theorem answer_hello_unconnected {unread} :
    StaysUnconnected <| answer.answer_hello.fn c config coins pending unread := by
  unfold answer.answer_hello.fn
  repeat refine .skip fun _ => ?_
  exact post_ok.2 trivial

theorem answer_stored_key_unconnected {known client unread} :
    StaysUnconnected <| answer.answer_stored_key.fn c config coins pending known client unread :=
  .skip fun _ => .skip fun _ => .skip fun _ => .skip fun _ =>
    post_ite.2 ⟨fun _ => post_ok.2 trivial, fun _ => post_ok.2 trivial⟩

theorem answer_without_certificate_unconnected {known unread} :
    StaysUnconnected <| answer.answer_without_certificate.fn c config coins pending known unread :=
  post_ite.2 ⟨fun _ => answer_hello_unconnected, fun _ => answer_stored_key_unconnected⟩

theorem choose_handshake_unconnected : StaysUnconnected <| hello.choose_handshake.fn c config coins pending := by
  unfold hello.choose_handshake.fn
  split
  · exact .skip fun _ => post_ite.2 ⟨fun _ => post_ok.2 trivial, fun _ => answer_without_certificate_unconnected⟩
  · exact answer_hello_unconnected

theorem read_hello_unconnected {offer} : StaysUnconnected <| hello.read_hello.fn c config coins offer raw := by
  refine .skip fun _ => .skip fun _ => ?_
  dsimp only
  split
  · exact .skip fun _ => choose_handshake_unconnected
  · simp [hello.request_retry.fn]

theorem read_second_hello_unconnected {retry offer} :
    StaysUnconnected <| hello.read_second_hello.fn c config coins retry offer raw := by
  iterate 6 refine .skip fun _ => ?_
  exact choose_handshake_unconnected

theorem read_early_certificate_unconnected {known certificate} :
    StaysUnconnected <| answer.read_early_certificate.fn c config coins pending known certificate raw := by
  refine .skip fun _ => ?_
  dsimp only
  split
  · exact answer_stored_key_unconnected
  · exact answer_without_certificate_unconnected

theorem receive_advances {state message} (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) fun next =>
      Advances c config.profile .Client raw (sent next._1) (phase state) (phase next._0) := by
  unfold receive.fn
  split_pair
  · exact Post.weaken read_hello_unconnected fun _ => .from_hello
  · exact Post.weaken read_second_hello_unconnected fun _ => .from_hello
  · exact Post.weaken read_early_certificate_unconnected fun _ => .from_hello
  · simp [finish.decapsulate.fn]
  · simp [finish.read_certificate.fn, finish.authenticate_client.fn, answer.send_encapsulation.fn]
  · simp [finish.end_early_data.fn]
  · simp +contextual [decoded, finish.confirm_client.fn]
  · simp +contextual [decoded, finish.confirm_stored_key_client.fn]
  · simp [update_keys.fn]
  all_goals exact post_err

end Server

end Kemtls
