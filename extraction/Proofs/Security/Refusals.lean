import Proofs.Safety.Consequences

/-! # A step that fails gives no output, so the traces lose nothing by leaving it out -/

namespace Kemtls.Security

open kemtls_spec

variable {B : Type} {c : Primitives B}

theorem client_refusals_are_silent {config coins state raw next}
    (step : client.step B _ c config coins state raw = pure next) : Client.phase next._0 = .failed → next._1 = [] :=
  Client.step_cases (Q := fun next => Client.phase next._0 = .failed → next._1 = []) step (fun _ _ => rfl)
    fun _ _ _ stepped failed => absurd failed (Client.receive_lives _ stepped)

theorem server_refusals_are_silent {config coins state raw next}
    (step : server.step B _ c config coins state raw = pure next) : Server.phase next._0 = .failed → next._1 = [] :=
  Server.step_cases (Q := fun next => Server.phase next._0 = .failed → next._1 = []) step (fun _ _ => rfl)
    fun _ _ _ stepped failed => absurd failed (Server.receive_lives _ stepped).2

end Kemtls.Security
