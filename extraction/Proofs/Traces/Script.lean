import Proofs.Traces.Actions

/-!
# Scripts: traces that the kernel can run

    example : ∃ w, Reachable w ∧ ∃ client ∈ w.clients, client.Finished ∧ w.servers.length = 0 :=
      witness [.corrupt bob, .client {}, .fakeServer {}, .talk (.client 0) (.fakeServer 0)] (by decide +kernel)

A script stops with `none` if a session refuses a message, or if the attacker could not have delivered it. This file and
its imports rest on no proof of what the specification does, so they also run against one with a planted bug.
-/

noncomputable section

namespace Kemtls.Security

open kemtls_spec output message key_schedule

variable {scene next : Scene} {w later : World}

private theorem Later.chain {first : World} (one : Later first w) (two : Later w later) : Later first later := by
  induction two with
  | now => exact one
  | step _ step before => exact before.step step

theorem Scene.deliver_sound {receiver raw} (moved : scene.deliver receiver raw = some next) :
    Later scene.world next.world := by
  cases receiver <;> simp only [Scene.deliver, Option.ite_none_right_eq_some, Option.map_eq_some_iff] at moved
  case fakeClient | fakeServer => obtain ⟨_, -, rfl⟩ := moved; exact .now
  all_goals
    obtain ⟨allowed, _, moved, rfl⟩ := moved
    simp only [World.toClient, World.toServer] at moved
    split at moved
    · cases moved
    rename_i dropped
    obtain ⟨alive, ⟨⟩⟩ := Option.ite_none_left_eq_some.1 moved
    have known := deliverable_sound allowed
  · exact .step .now <| .toClient (by rw [← dropped, List.take_append_drop]) known (client.step.total ..)
      fun failed => alive (by rw [failed])
  · exact .step .now <| .toServer (by rw [← dropped, List.take_append_drop]) known (server.step.total ..)
      fun failed => alive (by rw [failed])

theorem Scene.drain_sound {links fuel} (moved : scene.drain links fuel = some next) : Later scene.world next.world := by
  induction fuel generalizing scene with
  | zero => cases moved
  | succ fuel rest =>
    unfold Scene.drain at moved
    split at moved
    · cases moved; exact .now
    · have ⟨_, first, others⟩ := Option.bind_eq_some_iff.1 moved
      exact (deliver_sound first).chain (rest others)

theorem ClientOptions.setup (options : ClientOptions)
    (stored : options.stored.all fun owner => derives w (.certificate options.server (.publicKey (.longTerm owner)))) :
    ClientSetup (Knows w) options.config options.server where
  profile := rfl
  name := rfl
  protocols := List.forall_mem_map.2 fun _ _ => .number
  identity _ same := by
    cases own : options.own <;> simp only [config, own] at same <;> cases same
    exact ⟨_, rfl⟩
  stored _ same := by
    cases owner : options.stored <;> simp only [config, owner] at same stored <;> cases same
    exact derives_sound stored

theorem Scene.act_sound {action} (moved : scene.act action = some next) : Later scene.world next.world := by
  cases action <;> simp only [Scene.act, Option.ite_none_right_eq_some, Option.map_eq_some_iff] at moved
  case client options =>
    obtain ⟨stored, _, started, rfl⟩ := moved
    obtain ⟨alive, ⟨⟩⟩ := Option.ite_none_left_eq_some.1 started
    exact .step .now <| .startClient (options.setup stored) (client.start.total ..) fun failed => alive (by rw [failed])
  case server =>
    cases moved
    exact .step .now <|
      .startServer ⟨rfl, List.forall_mem_map.2 fun _ _ => .number, List.forall_mem_map.2 fun _ _ => ⟨_, rfl⟩⟩
  case fakeClient => obtain ⟨_, -, rfl⟩ := moved; exact .now
  case fakeServer => cases moved; exact .now
  case corrupt => cases moved; exact .step .now (.reveal .longTerm)
  case leak => cases moved; exact .step .now (.reveal (.ephemeral (by split <;> simp)))
  case revealKey =>
    obtain ⟨key, found, rfl⟩ := moved
    obtain ⟨log, logged, member⟩ := List.mem_flatMap.1 (of_decide_eq_true (List.find?_some found :))
    obtain ⟨output, given, same⟩ := List.mem_filterMap.1 member
    split at same <;> simp at same
    exact .step .now (.reveal (.stageKey (same.2 ▸ World.gave logged given)))
  case deliver => exact deliver_sound moved
  case relay => exact (Option.bind_eq_some_iff.1 moved).elim fun _ both => deliver_sound both.2
  case flight | talk => exact drain_sound moved

theorem Scene.play_sound {script} (played : scene.play script = some next) : Later scene.world next.world := by
  induction script generalizing scene with
  | nil => cases played; exact .now
  | cons action others rest =>
    have ⟨_, first, others⟩ := Option.bind_eq_some_iff.1 played
    exact (act_sound first).chain (rest others)

theorem play_sound {script} (played : play script = some w) : Reachable w := by
  obtain ⟨_, acted, rfl⟩ := Option.map_eq_some_iff.1 played
  exact Scene.play_sound acted

theorem witness {P : World → Prop} [∀ w, Check (P w)] (script : List Action)
    (passes : (play script).any fun w => test (P w)) : ∃ w, Reachable w ∧ P w :=
  have ⟨w, played, passed⟩ := (Option.any_eq_true ..).1 passes
  ⟨w, play_sound played, Check.sound passed⟩

/-- For a statement about two moments: after `script`, and after `sequel` as well. -/
theorem witnessLater {P : World → World → Prop} [∀ w later, Check (P w later)] (script sequel : List Action)
    (passes : (Scene.play {} script).any fun now => (now.play sequel).any fun later => test (P now.world later.world)) :
    ∃ w later, Reachable w ∧ Later w later ∧ P w later :=
  have ⟨_, played, passes⟩ := (Option.any_eq_true ..).1 passes
  have ⟨_, continued, passed⟩ := (Option.any_eq_true ..).1 passes
  ⟨_, _, Scene.play_sound played, Scene.play_sound continued, Check.sound passed⟩

end Kemtls.Security
