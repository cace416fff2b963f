import Proofs.Vocabulary

/-! # Postconditions, which `simp` pushes backwards through the specification's code -/

namespace Kemtls

open kemtls_spec alert handshake connected output key_schedule

/-- If `result` is a success, its value satisfies `Q`. -/
def Post {T E : Type} (result : Result T E) (Q : T → Prop) : Prop := ∀ value, result = .Ok value → Q value

variable {B T U E : Type} {Q : T → Prop} {c : Primitives B}

theorem pure_injective {a b : T} (same : (pure a : RustM T) = pure b) : a = b := by
  cases same; rfl

theorem Post.weaken {result : Result T E} {P : T → Prop} (post : Post result P)
    (implies : ∀ value, P value → Q value) : Post result Q :=
  fun value success => implies value (post value success)

theorem Post.of_forall {result : Result T E} (always : ∀ value, Q value) : Post result Q :=
  fun value _ => always value

@[simp] theorem post_ok {value : T} : Post (.Ok value : Result T E) Q ↔ Q value := by simp [Post]
@[simp] theorem post_err {error : E} : Post (.Err error) Q := by simp [Post]
@[simp] theorem post_true {result : Result T E} : Post result fun _ => True := by simp [Post]

@[simp] theorem post_andThen {first : Result U E} {next : U → Result T E} :
    Post (first.andThen next) Q ↔ Post first fun value => Post (next value) Q := by
  cases first <;> simp [core_models.result.Result.andThen]

@[simp] theorem post_ite {condition : Prop} [Decidable condition] {yes no : Result T E} :
    Post (if condition then yes else no) Q ↔ (condition → Post yes Q) ∧ (¬condition → Post no Q) := by
  split <;> simp [*]

@[simp] theorem post_require {condition : Bool} {alert : Alert} {Q : _ → Prop} :
    Post (require.fn condition alert) Q ↔ (condition → Q ⟨⟩) := by
  simp [require.fn]

@[simp] theorem post_present {option : Maybe T} {alert : Alert} :
    Post (present.fn option alert) Q ↔ ∀ value, option = .Some value → Q value := by
  cases option <;> simp [present.fn]

@[simp] theorem sent_nil : sent ([] : List (Output B)) = [] := rfl

@[simp] theorem sent_append {first second : List (Output B)} :
    sent (first ++ second) = sent first ++ sent second := List.filterMap_append

@[simp] theorem sent_cons {output : Output B} {others : List (Output B)} :
    sent (output :: others) = (match output with | .Send _ raw => [raw] | _ => []) ++ sent others := by
  cases output <;> rfl

@[simp] theorem sent_ite {condition : Prop} [Decidable condition] {yes no : List (Output B)} :
    sent (if condition then yes else no) = if condition then sent yes else sent no := apply_ite ..

attribute [simp] handshake.encode.fn record.fn send.fn accept.fn derive.fn traffic_key.fn
  early_handshake_key.fn early_data_key.fn enter_handshake.fn enter_authenticated.fn enter_main.fn
  send_finished.fn verify_finished.fn client_application_key.fn server_secrets.fn connect.fn
  updated.fn send_key_update.fn read_key_update.fn answer_key_update.fn is_present.fn

/-- Steps past a `?` whose success tells us nothing that we need. -/
theorem Post.skip {first : Result U E} {next : U → Result T E} (rest : ∀ value, Post (next value) Q) :
    Post (first.andThen next) Q :=
  post_andThen.2 (.of_forall rest)

/-- Steps past a `?` with what is known of it. -/
theorem Post.then {first : Result U E} {next : U → Result T E} {P : U → Prop} (known : Post first P)
    (rest : ∀ value, P value → Post (next value) Q) : Post (first.andThen next) Q :=
  post_andThen.2 (known.weaken rest)

/-- A step fails, or does what `receive` does with the decoded message. -/
theorem Client.step_cases {config coins state raw next} {Q : _ → Prop}
    (step : client.step B _ c config coins state raw = pure next)
    (failed : ∀ alert, Q ⟨.Failed alert, []⟩)
    (received : ∀ message, c.decode config.profile raw = .Some message →
      Post (client.receive.fn c config coins state message raw) Q) : Q next := by
  rw [client.step.total] at step
  rw [← pure_injective step]
  unfold client.step.fn client.settle.fn
  split
  · split
    · exact received _ ‹_› _ ‹_›
    · exact failed _
  · exact failed _

theorem Server.step_cases {config coins state raw next} {Q : _ → Prop}
    (step : server.step B _ c config coins state raw = pure next)
    (failed : ∀ alert, Q ⟨.Failed alert, []⟩)
    (received : ∀ message, c.decode config.profile raw = .Some message →
      Post (server.receive.fn c config coins state message raw) Q) : Q next := by
  rw [server.step.total] at step
  rw [← pure_injective step]
  unfold server.step.fn
  split <;> dsimp only
  · split
    · exact received _ ‹_› _ ‹_›
    · exact failed _
  · exact failed _

theorem Client.start_cases {config coins next} {Q : _ → Prop}
    (start : client.start B _ c config coins = pure next) (failed : ∀ alert, Q ⟨.Failed alert, []⟩)
    (started : Post (client.hello.send_hello.fn c config coins) Q) : Q next := by
  rw [client.start.total] at start
  rw [← pure_injective start]
  unfold client.start.fn client.settle.fn
  split
  · exact started _ ‹_›
  · exact failed _

theorem update_cases {profile connection request next} {Q : _ → Prop}
    (update : send_key_update B _ c profile connection request = pure (.Ok next))
    (updated : Post (send_key_update.fn c profile connection request) Q) : Q next :=
  updated _ (pure_injective ((send_key_update.total ..).symm.trans update))

end Kemtls
