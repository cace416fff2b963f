import Proofs.Safety.Post

/-! # From single moves to whole runs: a connection was confirmed by a Finished -/

namespace Kemtls

open kemtls_spec connected

variable {B : Type} (c : Primitives B) (profile : profile.Profile) (peer : key_schedule.Role)

def Confirmed (received own : List B) : Phase B → Prop
  | .connected session transcript main =>
    ∃ before, ∃ finished ∈ received, ∃ after, after ⊆ own ∧ transcript = before ++ finished :: after ∧
      ValidFinished c profile peer session.suite main before finished
  | _ => True

variable {c profile peer} {received own answer : List B} {raw : B}

theorem Confirmed.advance {before after} (confirmed : Confirmed c profile peer received own before)
    (move : Advances c profile peer raw answer before after) :
    Confirmed c profile peer (received ++ [raw]) (own ++ answer) after := by
  cases after <;> try trivial
  cases before <;> try contradiction
  · exact ⟨_, raw, by simp, answer, by simp, move⟩
  · cases (move : _ = _)
    obtain ⟨before, finished, isReceived, after, isOwn, rest⟩ := confirmed
    exact ⟨before, finished, by simp [isReceived], after, List.subset_append_of_subset_left _ isOwn, rest⟩

theorem Confirmed.update {connection next : Connection B} {request more}
    (confirmed : Confirmed c profile peer received own
      (.connected connection.session connection.transcript connection.main))
    (update : send_key_update B _ c profile connection request = pure (.Ok ⟨next, more⟩)) :
    Confirmed c profile peer received (own ++ answer) (.connected next.session next.transcript next.main) := by
  obtain ⟨before, finished, isReceived, after, isOwn, rest⟩ := confirmed
  refine update_cases update (Q := fun next =>
    Confirmed c profile peer received (own ++ answer) (.connected next._0.session next._0.transcript next._0.main)) ?_
  unfold send_key_update.fn
  dsimp only
  split <;> refine .skip fun _ => post_ok.2 ?_ <;>
    exact ⟨before, finished, isReceived, after, List.subset_append_of_subset_left _ isOwn, rest⟩

end Kemtls
