import Proofs.Safety.Client
import Proofs.Safety.Server
import Proofs.Security.Roles
import Proofs.Security.Speech

/-! # In every trace, all that the attacker knows is `Public` -/

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule

theorem Client.start_sends {B : Type} {c : Primitives B} {config coins next}
    (start : client.start B _ c config coins = pure next) : Client.phase next._0 ≠ .failed → sent next._1 ≠ [] := by
  refine Client.start_cases (Q := fun next => Client.phase next._0 ≠ .failed → sent next._1 ≠ []) start
    (fun _ live => absurd rfl live) fun _ started _ silent => ?_
  obtain ⟨_, opens, -⟩ := Client.send_hello_post (inbox := []) _ started
  rw [silent] at opens
  cases opens

variable {w later : World} {client : ClientRun} {server : ServerRun}

structure ClientRun.Sound (client : ClientRun) (w : World) : Prop where
  reaches : Client.Reaches symbolic client.config (clientCoins client.id) client.received client.state client.outputs
  live : Client.phase client.state ≠ .failed
  setup : ∃ name, ClientSetup (Public w) client.config name
  read : ∀ raw ∈ client.received, Public w raw
  opened : sent client.outputs ≠ []

structure ServerRun.Sound (server : ServerRun) (w : World) : Prop where
  reaches : Server.Reaches symbolic server.config (serverCoins server.id) server.received server.state server.outputs
  live : Server.phase server.state ≠ .failed
  setup : ServerSetup (Public w) server.config
  read : ∀ raw ∈ server.received, Public w raw

structure Sound (w : World) : Prop where
  clients : ∀ client ∈ w.clients, client.Sound w
  servers : ∀ server ∈ w.servers, server.Sound w
  revealed : ∀ secret ∈ w.revealed, Public w secret

theorem ClientRun.Sound.profile (sound : client.Sound w) : client.config.profile = standard :=
  sound.setup.elim fun _ => (·.profile)

theorem ClientRun.Sound.invariant (sound : client.Sound w) : client.Invariant :=
  Client.invariant sound.reaches (.refl _)
theorem ServerRun.Sound.invariant (sound : server.Sound w) : server.Invariant :=
  Server.invariant sound.reaches (.refl _)

theorem ClientRun.Sound.account (sound : client.Sound w) :
    ∃ plan, Account client.voice client.first client.outputs client.session client.Facts plan :=
  ClientRun.account sound.invariant sound.profile sound.live

theorem ServerRun.Sound.account (sound : server.Sound w) :
    ∃ plan, Account server.voice server.first server.outputs server.session server.Facts plan :=
  ServerRun.account sound.invariant sound.setup.profile sound.live

/-- Each output belongs to an account whose voice is public. -/
theorem Sound.source (sound : Sound w) {output} (gave : w.Gave output) : ∃ voice first outputs state Facts plan,
    Account voice first outputs state Facts plan ∧ output ∈ outputs ∧ ∀ message, voice.Says message →
      Public w (wire message) := by
  obtain ⟨client, running, given⟩ | ⟨server, running, given⟩ := gave
  · have sound := sound.clients _ running
    obtain ⟨⟨_, account⟩, _, setup⟩ := And.intro sound.account sound.setup
    exact ⟨_, _, _, _, _, _, account, given, fun _ => Client.says_public setup sound.read⟩
  · have sound := sound.servers _ running
    obtain ⟨_, account⟩ := sound.account
    exact ⟨_, _, _, _, _, _, account, given, fun _ => Server.says_public sound.setup sound.read⟩

theorem Sound.sent (sound : Sound w) {epoch raw} (gave : w.Gave (.Send epoch raw)) : Public w raw := by
  obtain ⟨_, _, _, _, _, _, account, given, spoken⟩ := sound.source gave
  obtain ⟨message, rfl⟩ := account.sends given
  obtain says | ⟨_, _, rfl⟩ := account.says given
  · exact spoken _ says
  · exact public_finished.2 (.inr ⟨_, gave⟩)

theorem Sound.knows (sound : Sound w) {term} (known : Knows w term) : Public w term := by
  induction known
  case sent gave => exact sound.sent gave
  case revealed revealed => exact sound.revealed _ revealed
  case decapsulated key ciphertext => exact public_decapsulate key ciphertext
  case certified issued => rcases issued with rfl | ⟨-, known⟩ <;> trivial
  case opened key sealed => rcases sealed with rfl | known <;> assumption
  case nonce open' => exact .inl open'
  all_goals simp only [Public, true_or, or_true, and_self, *] at *
  all_goals simp only [*]

theorem ClientSetup.mono {known more : Term → Prop} {config name} (setup : ClientSetup known config name)
    (grows : ∀ {term}, known term → more term) : ClientSetup more config name :=
  ⟨setup.profile, setup.name, fun _ own => grows (setup.protocols _ own), setup.identity, fun _ own =>
    grows (setup.stored _ own)⟩

theorem ServerSetup.mono {known more : Term → Prop} {config} (setup : ServerSetup known config)
    (grows : ∀ {term}, known term → more term) : ServerSetup more config :=
  ⟨setup.profile, fun _ own => grows (setup.protocols _ own), setup.identities⟩

theorem ClientRun.Sound.grow (sound : client.Sound w) (grows : Grows w later) : client.Sound later :=
  { sound with setup := sound.setup.imp fun _ setup => setup.mono (.grow grows), read :=
    fun _ read => (sound.read _ read).grow grows }

theorem ServerRun.Sound.grow (sound : server.Sound w) (grows : Grows w later) : server.Sound later :=
  { sound with setup := sound.setup.mono (.grow grows), read := fun _ read => (sound.read _ read).grow grows }

theorem Step.grows (step : Step w later) : Grows w later := by
  have extended {Config State} {before after : List (Run Config State)} {run raw state more output} :
      (∃ one ∈ before ++ run :: after, output ∈ one.outputs) →
      ∃ one ∈ before ++ run.after raw state more :: after, output ∈ one.outputs := by
    simp only [List.mem_append, List.mem_cons]
    rintro ⟨one, early | rfl | late, given⟩
    · exact ⟨one, .inl early, given⟩
    · exact ⟨_, .inr (.inl rfl), List.mem_append_left _ given⟩
    · exact ⟨one, .inr (.inr late), given⟩
  cases step
  case reveal => exact ⟨List.subset_cons_self _ _, id⟩
  case startClient => exact ⟨.refl _, .imp_left (.imp fun _ => .imp_left (List.mem_append_left _))⟩
  case startServer => exact ⟨.refl _, .imp_right (.imp fun _ => .imp_left (List.mem_append_left _))⟩
  case toClient position _ _ _ => exact ⟨.refl _, .imp_left fun gave => extended (position ▸ gave)⟩
  case toServer position _ _ _ => exact ⟨.refl _, .imp_right fun gave => extended (position ▸ gave)⟩

theorem Sound.revealable (sound : Sound w) {secret} (allowed : Revealable w secret)
    (revealed : secret ∈ later.revealed) :
    Public later secret := by
  cases allowed
  case longTerm => exact revealed
  case ephemeral use => exact .inr ⟨use, revealed⟩
  case stageKey gave =>
    obtain ⟨_, _, _, _, _, _, account, given, -⟩ := sound.source gave
    obtain ⟨stage, _, _, _, rfl, -⟩ := planned_derived (account.follows _ given)
    exact .inr ⟨⟨_, stage, rfl⟩, revealed⟩

theorem Sound.step (sound : Sound w) (step : Step w later) : Sound later := by
  have grows := step.grows
  have clients client running := (sound.clients client running).grow grows
  have servers server running := (sound.servers server running).grow grows
  have revealed secret lost := (sound.revealed secret lost).grow grows
  have known {term} (knows : Knows w term) := (sound.knows knows).grow grows
  cases step
  case reveal allowed => exact ⟨clients, servers, List.forall_mem_cons.2 ⟨sound.revealable allowed (.head _), revealed⟩⟩
  case startClient setup start live =>
    refine ⟨List.forall_mem_append.2 ⟨clients, List.forall_mem_singleton.2 ?_⟩, servers, revealed⟩
    exact ⟨.start start, live, ⟨_, setup.mono known⟩, List.forall_mem_nil _, Client.start_sends start live⟩
  case startServer setup =>
    exact ⟨clients, List.forall_mem_append.2
      ⟨servers, List.forall_mem_singleton.2 ⟨.start, (nomatch ·), setup.mono known, List.forall_mem_nil _⟩⟩, revealed⟩
  case toClient position knows step live =>
    simp only [position, List.forall_mem_append, List.forall_mem_cons] at clients
    obtain ⟨before, run, after⟩ := clients
    refine ⟨List.forall_mem_append.2 ⟨before, List.forall_mem_cons.2 ⟨?_, after⟩⟩, servers, revealed⟩
    exact ⟨run.reaches.step step, live, run.setup,
      List.forall_mem_append.2 ⟨run.read, List.forall_mem_singleton.2 (known knows)⟩,
      by simp [Run.after, run.opened]⟩
  case toServer position knows step live =>
    simp only [position, List.forall_mem_append, List.forall_mem_cons] at servers
    obtain ⟨before, run, after⟩ := servers
    refine ⟨clients, List.forall_mem_append.2 ⟨before, List.forall_mem_cons.2 ⟨?_, after⟩⟩, revealed⟩
    exact ⟨run.reaches.step step, live, run.setup,
      List.forall_mem_append.2 ⟨run.read, List.forall_mem_singleton.2 (known knows)⟩⟩

theorem Sound.onward (sound : Sound w) (steps : Later w later) : Sound later := by
  induction steps with
  | now => exact sound
  | step _ step ih => exact ih.step step

theorem Later.sound (reachable : Reachable w) : Sound w :=
  Sound.onward ⟨List.forall_mem_nil _, List.forall_mem_nil _, List.forall_mem_nil _⟩ reachable

theorem Sound.broken (sound : Sound w) {key} (learns : Learns w key) : Broken w key :=
  ⟨learns.1.elim sound.knows (sound.knows (term := .data key)), learns.2⟩

end Kemtls.Security
