import Proofs.Safety.Client
import Proofs.Safety.Confirmed
import Proofs.Safety.Hellos
import Proofs.Safety.Moves
import Proofs.Safety.Server

/-!
# 4. State-machine safety, for every sequence of inputs

Nothing is assumed of the primitives, the configuration or the messages received.
`Proofs/Vocabulary.lean` defines `Reaches`, `Advances`, `ValidFinished` and `IsMain`, and
`Proofs/Safety/Hellos.lean` opens with `Opens` and `Greets`.
-/

namespace Kemtls

open kemtls_spec key_schedule

variable {B : Type} {c : Primitives B}

/-! ## The transcript, and Finished -/

/-- The client's transcript starts with the ClientHello that it sent. HelloRetryRequest replaces that
by its hash, and ServerHello adds the early Certificate if it accepts it. -/
theorem client_records_hellos {config coins next} :
    (client.start B _ c config coins = pure next → Client.Opens (sent next._1) next._0) ∧
    ∀ offer raw, client.step B _ c config coins (.WaitServerHello offer) raw = pure next →
      Client.Greets c config.profile offer raw (sent next._1) next._0 := by
  refine ⟨fun start => ?_, fun offer raw step => ?_⟩
  · exact Client.start_cases (Q := fun next => Client.Opens (sent next._1) next._0) start
      (fun _ => trivial) Client.send_hello_opens
  · refine Client.step_cases (Q := fun next => Client.Greets c _ _ _ (sent next._1) next._0) step
      (fun _ => trivial) fun message _ => ?_
    cases message
    case ServerHello => exact Client.read_hello_greets
    all_goals exact post_err

/-- Through its first flight, the server records what it reads and sends, but for the ClientHello
that a retry hashes and an early Certificate that it declines. -/
theorem server_records_hellos {config coins state raw next} (early : Server.phase state = .hello)
    (step : server.step B _ c config coins state raw = pure next) :
    Server.Greets c config.profile state raw (sent next._1) next._0 :=
  Server.step_cases (Q := fun next => Server.Greets c _ _ _ (sent next._1) next._0) step
    (fun _ _ _ _ failed => nomatch failed) fun _ _ => Server.receive_greets early

/-- From ServerHello on, each step of the client adds to the transcript exactly what it read and
sent. Only a valid Finished over that transcript connects it, and then nothing changes the session. -/
theorem client_advances {config coins state raw next}
    (step : client.step B _ c config coins state raw = pure next) :
    Advances c config.profile .Server raw (sent next._1) (Client.phase state) (Client.phase next._0) :=
  Client.step_cases (Q := fun next => Advances c _ _ _ (sent next._1) _ (Client.phase next._0))
    step (fun _ => .failed) fun _ => Client.receive_advances

theorem server_advances {config coins state raw next}
    (step : server.step B _ c config coins state raw = pure next) :
    Advances c config.profile .Client raw (sent next._1) (Server.phase state) (Server.phase next._0) :=
  Server.step_cases (Q := fun next => Advances c _ _ _ (sent next._1) _ (Server.phase next._0))
    step (fun _ => .failed) fun _ => Server.receive_advances

/-- A connected client has received a server Finished that is valid, under the connection's Main
secret, for all of the transcript before it. After it stand only messages that the client sent. -/
theorem client_connects_only_after_finished {config coins received connection outputs}
    (run : Client.Reaches c config coins received (.Connected connection) outputs) :
    ∃ before, ∃ finished ∈ received, ∃ after, after ⊆ sent outputs ∧
      connection.transcript = before ++ finished :: after ∧
      ValidFinished c config.profile .Server connection.session.suite connection.main before finished := by
  suffices ∀ {state}, Client.Reaches c config coins received state outputs →
      Confirmed c config.profile .Server received (sent outputs) (Client.phase state) from this run
  clear run
  intro state run
  induction run with
  | start start =>
    exact Client.start_cases (Q := fun next => Confirmed c _ _ _ _ (Client.phase next._0)) start
      (fun _ => trivial) (Client.start_unconnected.weaken fun _ hello => hello ▸ trivial)
  | step _ step ih => exact sent_append ▸ ih.advance (client_advances step)
  | update _ update ih => exact sent_append ▸ ih.update update

theorem server_connects_only_after_finished {config coins received connection outputs}
    (run : Server.Reaches c config coins received (.Connected connection) outputs) :
    ∃ before, ∃ finished ∈ received, ∃ after, after ⊆ sent outputs ∧
      connection.transcript = before ++ finished :: after ∧
      ValidFinished c config.profile .Client connection.session.suite connection.main before finished := by
  suffices ∀ {state}, Server.Reaches c config coins received state outputs →
      Confirmed c config.profile .Client received (sent outputs) (Server.phase state) from this run
  clear run
  intro state run
  induction run with
  | start => trivial
  | step _ step ih => exact sent_append ▸ ih.advance (server_advances step)
  | update _ update ih => exact sent_append ▸ ih.update update

/-! ## Client data -/

/-- The record layer sends data only under an EarlyData or Application key. The client installs the
first only if asked for 0-RTT, and the second only from a Main secret. Both hold SSs. -/
theorem client_data_needs_SSs {config coins received state outputs key}
    (run : Client.Reaches c config coins received state outputs) (installed : .WriteKey key ∈ outputs) :
    (key.epoch = .EarlyData → config.early_data ∧ ∃ SSs hello,
      (Client.origins c config coins received).storedSSs SSs ∧
      key.secret = derive_secret.fn c key.suite (early_secret.fn c key.suite SSs) .ClientEarlyTraffic hello) ∧
    (key.epoch = .Application → ∃ session main transcript,
      IsMain c (Client.origins c config coins received) session main ∧
      ApplicationKey c config.profile .Client session.suite main transcript key) := by
  obtain handshake | ⟨wanted, _, SSs, hello, origin, rfl⟩ | ⟨session, main, transcript, mixed, derived⟩ :=
    (Client.invariant run (List.Subset.refl _)).2 key (Client.mem_writeKeys installed)
  · exact ⟨(absurd · handshake.1), (absurd · handshake.2)⟩
  · exact ⟨fun _ => ⟨wanted, SSs, hello, origin, rfl⟩, nofun⟩
  · exact ⟨fun early => (nomatch derived.epoch ▸ early), fun _ => ⟨session, main, transcript, mixed, derived⟩⟩

/-! ## Client authentication -/

/-- In any state, a server that calls the client authenticated holds a Main secret whose last input
it encapsulated to the key of the validated chain that it reports. -/
theorem authenticated_client_needs_SSc {config coins received state outputs session transcript secret}
    (run : Server.Reaches c config coins received state outputs)
    (holds : Server.phase state = .handshaking session transcript secret ∨
      Server.phase state = .connected session transcript secret)
    (authenticated : session.client_authenticated) :
    ∃ SSe SSs SSc, secret = mainSecret c session.suite session.stored_key_accepted SSe SSs SSc ∧
      EncapsulatedTo c config.profile .Client .Client coins.auth_coins session.peer_chain SSc := by
  have invariant := Server.invariant run (List.Subset.refl _)
  obtain ⟨SSe, SSs, SSc, schedule, -, -, origin⟩ : IsMain c (Server.origins c config coins received) session secret := by
    clear run
    cases state <;> simp_all
  rw [if_pos authenticated] at origin
  exact ⟨SSe, SSs, SSc, schedule, origin⟩

/-! ## Failure -/

/-- A failed party keeps its alert and does nothing, whatever it receives. -/
theorem failure_is_final {alert raw} :
    (∀ config coins, client.step B _ c config coins (.Failed alert) raw = pure ⟨.Failed alert, []⟩) ∧
    (∀ config coins, server.step B _ c config coins (.Failed alert) raw = pure ⟨.Failed alert, []⟩) := by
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
