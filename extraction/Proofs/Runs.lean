import Proofs.Walk

/-!
# Runs of the two state machines

`f.fn` is the extracted function `f`, taken out of hax's monad (see `Proofs/Total.lean`).
-/

namespace Kemtls

open kemtls_spec output handshake connected

variable {B : Type} (c : Primitives B)

/-- After the messages `received`, whatever they are, the client is in `state` and has given `outputs`. -/
inductive Client.Reaches (config : client.Config B) (coins : client.Randomness B) :
    (received : List B) → (state : client.State B) → (outputs : List (Output B)) → Prop
  | start {state outputs} :
    client.start B _ c config coins = pure ⟨state, outputs⟩ → Reaches config coins [] state outputs
  | step {received state outputs raw next more} :
    Reaches config coins received state outputs →
    client.step B _ c config coins state raw = pure ⟨next, more⟩ →
    Reaches config coins (received ++ [raw]) next (outputs ++ more)

/-- The same for the server. -/
inductive Server.Reaches (config : server.Config B) (coins : server.Randomness B) :
    (received : List B) → (state : server.State B) → (outputs : List (Output B)) → Prop
  | start : Reaches config coins [] .WaitClientHello []
  | step {received state outputs raw next more} :
    Reaches config coins received state outputs →
    server.step B _ c config coins state raw = pure ⟨next, more⟩ →
    Reaches config coins (received ++ [raw]) next (outputs ++ more)

/-- The handshake messages among some outputs. -/
def sent (outputs : List (Output B)) : List B :=
  outputs.filterMap fun | .Send _ raw => some raw | _ => none

variable {c}

@[simp] theorem sent_nil : sent ([] : List (Output B)) = [] := rfl

@[simp] theorem sent_append {first second : List (Output B)} :
    sent (first ++ second) = sent first ++ sent second := List.filterMap_append

@[simp] theorem sent_cons {output : Output B} {others : List (Output B)} :
    sent (output :: others) = (match output with | .Send _ raw => [raw] | _ => []) ++ sent others := by
  cases output <;> rfl

@[simp] theorem sent_ite {condition : Prop} [Decidable condition] {yes no : List (Output B)} :
    sent (if condition then yes else no) = if condition then sent yes else sent no := apply_ite ..

theorem mem_sent {outputs : List (Output B)} {raw} : raw ∈ sent outputs ↔ ∃ epoch, .Send epoch raw ∈ outputs := by
  simp only [sent, List.mem_filterMap]
  exact ⟨fun ⟨output, given, same⟩ => by cases output <;> cases same; exact ⟨_, given⟩, fun ⟨_, given⟩ =>
    ⟨_, given, rfl⟩⟩

attribute [simp] record.fn accept.fn derive.fn traffic_key.fn early_handshake_key.fn early_data_key.fn
  enter_handshake.fn enter_authenticated.fn enter_main.fn client_application_key.fn server_secrets.fn connect.fn
  alert.is_present.fn

theorem pure_injective {T : Type} {a b : T} (same : (pure a : RustM T) = pure b) : a = b := by
  cases same; rfl

/-- A step fails, or does what `receive` does with the decoded message. -/
theorem Client.step_cases {config coins state raw next} {Q : _ → Prop}
    (step : client.step B _ c config coins state raw = pure next)
    (failed : ∀ refusal, Q ⟨.Failed refusal, []⟩)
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
    (failed : ∀ refusal, Q ⟨.Failed refusal, []⟩)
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
    (start : client.start B _ c config coins = pure next) (failed : ∀ refusal, Q ⟨.Failed refusal, []⟩)
    (started : Post (client.offer.C1_send_hello.fn c config coins) Q) : Q next := by
  rw [client.start.total] at start
  rw [← pure_injective start]
  unfold client.start.fn client.settle.fn
  split
  · exact started _ ‹_›
  · exact failed _

end Kemtls
