import Proofs.Security
import Proofs.Traces.Attacks
import Proofs.Traces.Violations

/-!
# The security theorems with their witnesses and attacks

The ledger names this file, so that one run checks them all. It also ties the theorems to the counterexamples that the
mutants' attacks establish: each is refuted here by the theorem that it is named after.
-/

namespace Kemtls.Security

open kemtls_spec key_schedule

private theorem early_stage : ∀ label ∈ earlyDataKeys, stageOf label = .early := by decide
private theorem handshake_stage : ∀ label ∈ handshakeKeys, stageOf label ≠ .early := by decide
private theorem application_stage : ∀ label ∈ applicationKeys, stageOf label = .main := by decide

private theorem StaysSecret.no_leak {w later role sender client server handshake}
    (secret : StaysSecret w role client server handshake) (agreed : Agreement sender client server handshake)
    (steps : Later w later) (keeps : client.keepsEphemeral later) :
    ¬Leaks later role (byRole client.outputs server.outputs role) applicationKeys := by
  rintro ⟨_, listed, _, holds, learns⟩
  obtain ⟨_, _, _, _, share, lost⟩ := ((secret _ _ _ steps holds learns).2 (application_stage _ listed)).ephemeral
  have kept := List.all_eq_true.1 keeps handshake.answer
    (List.mem_filterMap.2 ⟨_, List.mem_map_of_mem agreed.answer.1, by simp⟩)
  simp only [share, decide_eq_true_eq] at kept
  exact lost.elim kept.1 kept.2

theorem violations_are_excluded :
    ¬client_early_secrecy.Violated ∧ ¬server_early_secrecy.Violated ∧
    ¬client_keys_wfs1.Violated ∧ ¬server_keys_wfs1.Violated ∧
    ¬client_keys_wfs2.Violated ∧ ¬server_keys_wfs2.Violated ∧ ¬application_secrecy.Violated ∧
    ¬client_keys_fs.Violated ∧ ¬server_keys_fs.Violated ∧ ¬forward_secrecy.Violated ∧
    ¬server_authentication.Violated ∧ ¬client_authentication.Violated := by
  refine ⟨?_, ?_, ?_, ?_, ?_, ?_, ?_, ?_, ?_, ?_, ?_, ?_⟩
  · rintro ⟨_, trace, honest, _, running, names, _, listed, _, holds, learns⟩
    exact honest (client_early_secrecy trace running names holds (early_stage _ listed) learns)
  · rintro ⟨_, trace, nothing, _, running, _, partner, hears, _, listed, _, holds, learns⟩
    obtain ⟨_, _, -, -, -, corrupt⟩ :=
      server_early_secrecy trace running partner hears holds (early_stage _ listed) learns
    exact List.ne_nil_of_mem corrupt nothing
  · rintro ⟨_, trace, _, running, _, partner, hears, kept, _, listed, _, holds, learns⟩
    exact kept (client_keys_wfs1 trace running partner hears holds (handshake_stage _ listed) learns)
  · rintro ⟨_, trace, _, partner, _, running, hears, kept, _, listed, _, holds, learns⟩
    exact kept (server_keys_wfs1 trace running partner hears holds (handshake_stage _ listed) learns)
  · rintro ⟨_, trace, honest, _, running, names, _, listed, _, holds, learns⟩
    exact honest <| client_keys_wfs2 trace running names holds
      (fun first => absurd (first.symm.trans (application_stage _ listed)) (by decide)) learns
  · rintro ⟨_, trace, honest, _, running, names, _, listed, _, holds, learns⟩
    exact honest (server_keys_wfs2 trace running names holds (application_stage _ listed) learns)
  · rintro (⟨_, trace, honest, _, running, names, _, listed, _, holds, learns⟩ |
      ⟨_, trace, honest, _, running, names, _, listed, _, holds, learns⟩)
    · exact honest (application_secrecy trace (application_stage _ listed) learns (.inl ⟨_, running, names, holds⟩))
    · exact honest (application_secrecy trace (application_stage _ listed) learns (.inr ⟨_, running, names, holds⟩))
  · rintro ⟨_, _, trace, steps, honest, keep, _, running, finished, names, leaks⟩
    obtain ⟨_, -, _, -, agreed, secret⟩ := client_keys_fs trace running finished names honest
    exact secret.no_leak agreed steps (keep _ running) leaks
  · rintro ⟨_, _, trace, steps, honest, keep, _, running, finished, names, leaks⟩
    obtain ⟨_, partner, _, -, agreed, secret⟩ := server_keys_fs trace running finished names honest
    exact secret.no_leak agreed steps (keep _ partner) leaks
  · rintro (⟨_, _, trace, steps, honest, keep, _, running, finished, names, leaks⟩ |
      ⟨_, _, trace, steps, honest, keep, _, running, finished, names, leaks⟩)
    · obtain ⟨_, -, _, agreed, secret⟩ := (forward_secrecy trace honest).1 _ running finished names
      exact secret.no_leak agreed steps (keep _ running) leaks
    · obtain ⟨_, partner, _, agreed, secret⟩ := (forward_secrecy trace honest).2 _ running finished names
      exact secret.no_leak agreed steps (keep _ partner) leaks
  · rintro ⟨_, trace, honest, _, running, finished, names, alone⟩
    obtain ⟨_, partner, _, -, agreed, -⟩ := server_authentication trace running finished names honest
    exact alone _ partner _ agreed
  · rintro ⟨_, trace, honest, _, running, finished, names, alone⟩
    obtain ⟨_, partner, _, -, meant, agreed, -⟩ := client_authentication trace running finished names honest
    exact (alone _ partner).elim (· meant) (· _ agreed)

end Kemtls.Security
