import Proofs.Safety.Consequences

/-!
# 3. The key schedule

`Proofs/Vocabulary.lean` defines `IsMain`, `KeyedFromMain` and `mainSecret`.
-/

namespace Kemtls

open kemtls_spec key_schedule

variable {B : Type} {c : Primitives B}

/-- The labels of `Label` and the two Finished labels are pairwise distinct, in both built-in profiles. -/
theorem labels_are_distinct :
    (∀ first second, label_text first = label_text second → first = second) ∧
    ∀ used, profile.standard ⟨⟩ = pure used ∨ profile.rustls_authkem ⟨⟩ = pure used →
      used.client_finished_label ≠ used.server_finished_label ∧
      ∀ label, label_text label ≠ pure used.client_finished_label ∧
        label_text label ≠ pure used.server_finished_label := by
  have same {T : Type} (a b : T) : (pure a : RustM T) = pure b ↔ a = b := ⟨pure_injective, congrArg _⟩
  simp only [label_text.total, profile.standard.total, profile.rustls_authkem.total, ne_eq, same]
  constructor
  · intro first second
    cases first <;> cases second <;> first | exact fun _ => rfl | exact fun equal => absurd equal (by decide)
  · rintro _ (rfl | rfl) <;> exact ⟨by decide, fun label => by cases label <;> decide⟩

/-- A connected client's traffic keys and exporter secret come from a Main secret that mixes SSe,
SSs and, exactly if the session calls the client authenticated, SSc. Each covers the transcript through a
Finished. -/
theorem client_application_secrets {config coins received connection outputs}
    (run : Client.Reaches c config coins received (.Connected connection) outputs) :
    ∃ main, IsMain c (Client.origins c config coins received) connection.session main ∧
      KeyedFromMain c config.profile .Client received outputs connection main :=
  (Client.invariant run (List.Subset.refl _)).keyed

/-- So do a connected server's. -/
theorem server_application_secrets {config coins received connection outputs}
    (run : Server.Reaches c config coins received (.Connected connection) outputs) :
    ∃ main, IsMain c (Server.origins c config coins received) connection.session main ∧
      KeyedFromMain c config.profile .Server received outputs connection main :=
  (Server.invariant run (List.Subset.refl _)).keyed

/-- HKDF has no collisions, as in the symbolic models. -/
structure IdealHkdf (c : Primitives B) : Prop where
  extract : ∀ {hash salt input salt' input'},
    c.extract hash salt input = c.extract hash salt' input' → salt = salt' ∧ input = input'
  expand : ∀ {hash secret label context length secret' label' context'},
    c.expand_label hash secret label context length = c.expand_label hash secret' label' context' length →
    secret = secret'

/-- Mixing an input in loses nothing: changing SSe, SSs or SSc changes every secret derived from Main. -/
theorem secrets_depend_on_every_input (ideal : IdealHkdf c)
    {suite pdk label transcript transcript' SSe SSs SSc SSe' SSs' SSc'}
    (same : derive_secret B _ c suite (mainSecret c suite pdk SSe SSs SSc) label transcript =
      derive_secret B _ c suite (mainSecret c suite pdk SSe' SSs' SSc') label transcript') :
    SSe = SSe' ∧ SSs = SSs' ∧ SSc = SSc' := by
  have next {secret input secret' input'}
      (same : next_secret.fn c suite secret input = next_secret.fn c suite secret' input') :
      secret = secret' ∧ input = input' :=
    (ideal.extract same).imp_left ideal.expand
  rw [derive_secret.total, derive_secret.total] at same
  have main := ideal.expand (pure_injective same)
  cases pdk
  · obtain ⟨authenticated, sameSSc⟩ := next main
    obtain ⟨handshake, sameSSs⟩ := next authenticated
    exact ⟨(next handshake).2, sameSSs, sameSSc⟩
  · obtain ⟨handshake, sameSSc⟩ := next main
    obtain ⟨early, sameSSe⟩ := next handshake
    exact ⟨sameSSe, (ideal.extract early).2, sameSSc⟩

end Kemtls
