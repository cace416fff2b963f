import Proofs.Safety.Moves

/-!
# What one step does to the transcript

Nothing is assumed of the primitives, the configuration, the state or the message received.
`Proofs/Vocabulary.lean` defines `Advances`, and `Proofs/Safety/Hellos.lean` opens with `Opens` and `Greets`.
-/

namespace Kemtls

open kemtls_spec

variable {B : Type} {c : Primitives B}

/-- The client keeps the ClientHello that it sent until the server chooses a hash. HelloRetryRequest replaces
it by its hash, and ServerHello adds the early Certificate if it accepts it. -/
theorem client_records_hellos {config coins next} :
    (client.start B _ c config coins = pure next → Client.Opens c config.profile (sent next._1) next._0) ∧
    ∀ offer raw, client.step B _ c config coins (.WaitServerHello offer) raw = pure next →
      Client.Greets c config.profile offer raw (sent next._1) next._0 :=
  ⟨fun start => Client.start_cases (Q := fun next => Client.Opens c _ (sent next._1) next._0) start
      (fun _ => trivial) Client.send_hello_opens,
    fun _ _ step => Client.step_cases (Q := fun next => Client.Greets c _ _ _ (sent next._1) next._0) step
      (fun _ => trivial) fun _ => Client.receive_greets⟩

/-- Through its first flight, the server hashes what it reads and sends, but for the ClientHello that a retry
replaces and an early Certificate that it declines. -/
theorem server_records_hellos {config coins state raw next} (early : Server.phase state = .hello)
    (step : server.step B _ c config coins state raw = pure next) :
    Server.Greets c config.profile raw (sent next._1) state next._0 :=
  Server.step_cases (Q := fun next => Server.Greets c _ _ (sent next._1) _ next._0) step
    (fun _ => .failed) fun _ _ => Server.receive_greets early

/-- After ServerHello, a step of the client fails, or hashes exactly what it read and sent, or connects. Only a
valid Finished over the running hash connects it, and with the session that it had. -/
theorem client_advances {config coins state raw next}
    (step : client.step B _ c config coins state raw = pure next) :
    Advances c config.profile .Server raw (sent next._1) (Client.phase state) (Client.phase next._0) :=
  Client.step_cases (Q := fun next => Advances c _ _ _ (sent next._1) _ (Client.phase next._0))
    step (fun _ => .failed) fun _ => Client.receive_advances

/-- The same for the server, after its first flight. -/
theorem server_advances {config coins state raw next}
    (step : server.step B _ c config coins state raw = pure next) :
    Advances c config.profile .Client raw (sent next._1) (Server.phase state) (Server.phase next._0) :=
  Server.step_cases (Q := fun next => Advances c _ _ _ (sent next._1) _ (Server.phase next._0))
    step (fun _ => .failed) fun _ => Server.receive_advances

/-- A failed party keeps its refusal and does nothing, whatever it receives. -/
theorem failure_is_final {refusal raw} :
    (∀ config coins, client.step B _ c config coins (.Failed refusal) raw = pure ⟨.Failed refusal, []⟩) ∧
    (∀ config coins, server.step B _ c config coins (.Failed refusal) raw = pure ⟨.Failed refusal, []⟩) := by
  constructor <;> intro config coins
  · rw [client.step.total, client.step.fn]
    obtain message | _ := c.decode config.profile raw
    · cases message <;> rfl
    · rfl
  · rw [server.step.total, server.step.fn]
    obtain message | _ := c.decode config.profile raw
    · cases message <;> rfl
    · rfl

end Kemtls
