import Proofs.Safety.ServerFlight

/-! # Every step of the server keeps its invariant -/

namespace Kemtls.Server

open kemtls_spec server crypto key_schedule handshake output message extension

variable {B : Type} {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs : List (Output B)} {offered : ClientHello B}

local notation "Keeps " result:max " after " earlier:max =>
  Post result fun next => Invariant c config coins inbox first (earlier ++ rust_primitives.hax.Tuple2._1 next)
    (rust_primitives.hax.Tuple2._0 next)

private theorem maybe_some {T : Type} {option : Option T} {value} (same : base.maybe option = .Some value) :
    option = some value := by
  cases option <;> cases same; rfl

theorem chosen_identity_is_own {schemes chosen}
    (chose : identity.choose_identity.fn c config offered schemes = .Some chosen) : chosen ∈ config.identities := by
  have prefer {identities wanted} (kept : chosen ∈ identity.prefer.fn c identities wanted) : chosen ∈ identities := by
    unfold identity.prefer.fn at kept
    split at kept
    · exact kept
    · exact (List.mem_filter.1 kept).1
  exact (List.mem_filter.1 (prefer (prefer (prefer (List.mem_of_head? (maybe_some chose)))))).1

theorem stored_identity_is_named {schemes found}
    (finds : identity.find_stored_identity.fn c config offered schemes = .Some found) :
    ∃ stored, Names c config offered found stored := by
  have own := List.mem_of_find?_eq_some (maybe_some finds)
  have passes := List.find?_some (maybe_some finds)
  obtain ⟨isStored, wanted⟩ := Bool.and_eq_true_iff.1 passes
  unfold identity.is_stored.fn at isStored
  split at isStored
  · exact ⟨_, own, ‹_›, (Bool.and_eq_true_iff.1 isStored).2, fun _ named => by rwa [named] at wanted⟩
  · cases isStored

theorem choose_protocol_post {theirs} :
    Post (negotiation.choose_protocol.fn c config.protocols theirs) (OwnProtocol config) := by
  walk [negotiation.choose_protocol.fn, negotiation.common_protocol.fn]
  · rintro _ ⟨⟩
    exact List.mem_of_find?_eq_some (maybe_some ‹_›)
  · nofun

/-- The checks that a first and a second ClientHello both pass. -/
theorem answerable_post {group transcript retried request} (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some (.ClientHello offered))
    (covers : Covers c config.profile first transcript { hello := offered, answer := request }) :
    Post (negotiation.check_hello.fn c config.profile offered) fun lists =>
    Post (negotiation.choose.fn c config offered lists.schemes) fun choice =>
    Post (hello.encapsulate_to_share.fn c coins lists.shares group) fun share =>
      Answerable c config coins inbox first ⟨offered, raw, transcript, retried, choice, share._0, share._1⟩ := by
  walk [negotiation.check_hello.fn, negotiation.choose.fn, hello.encapsulate_to_share.fn]
  exact ⟨⟨_, read, decoded⟩, ⟨_, covers⟩, ⟨_, _, ‹key_shares.fn _ = _›, ‹_›, ‹_›⟩, fun _ => chosen_identity_is_own,
    fun _ => stored_identity_is_named, choose_protocol_post _ ‹_›⟩

theorem read_hello_keeps (read : first ∈ inbox)
    (decoded : c.decode config.profile first = .Some (.ClientHello offered)) :
    Keeps (hello.read_hello.fn c config coins offered first) after [] := by
  walk [hello.read_hello.fn, hello.accept_first_hello.fn, hello.S1R_request_retry.fn, retried_transcript.fn, encode.fn]
  · refine choose_handshake_keeps (by simp) ?_ _ ‹_›
    exact answerable_post read decoded (.opening (.inr decoded)) _ ‹_› _ ‹_› _ ‹_›
  · have request : c.encode _ (answer.server_hello.fn ..) = _ := ‹_›
    have spoken := Spoken.of (voice := voice c config coins inbox) (.retry ⟨_, read, decoded⟩) request
    exact ⟨by simp [spoken], _, (Covers.retried ‹c.encode _ (.MessageHash _) = _›).sent request⟩

theorem read_second_hello_keeps {retry}
    (before : Invariant c config coins inbox first outputs (.WaitSecondClientHello retry))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.ClientHello offered)) :
    Keeps (hello.read_second_hello.fn c config coins retry offered raw) after outputs := by
  obtain ⟨log, _, covers⟩ := before
  walk [hello.read_second_hello.fn]
  refine choose_handshake_keeps log ?_ _ ‹_›
  exact answerable_post read decoded (covers.read decoded) _ ‹_› _ ‹_› _ ‹_›

theorem receive_keeps {state message} (before : Invariant c config coins inbox first outputs state)
    (opening : state = .WaitClientHello → first = raw) (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some message) :
    Keeps (receive.fn c config coins state message raw) after outputs := by
  walk [receive.fn]
  · rw [opening rfl]
    exact read_hello_keeps read decoded _ ‹_›
  · exact read_second_hello_keeps before read decoded _ ‹_›
  · exact read_early_certificate_keeps before read decoded _ ‹_›
  · exact decapsulate_keeps before decoded _ ‹_›
  · exact read_certificate_keeps before read decoded _ ‹_›
  · exact end_early_data_keeps before decoded _ rfl
  · exact confirm_client_keeps before read decoded _ ‹_›
  · exact confirm_stored_key_keeps before read decoded _ ‹_›

theorem receive_lives {state message} : Post (receive.fn c config coins state message raw) fun next =>
    next._0 ≠ .WaitClientHello ∧ phase next._0 ≠ .failed := by
  walk [receive.fn, hello.read_hello.fn, hello.accept_first_hello.fn, hello.S1R_request_retry.fn,
    hello.read_second_hello.fn, hello.choose_handshake.fn, answer.S1_answer_hello.fn, stored_key.open_stored_key.fn,
    stored_key.read_early_certificate.fn, stored_key.answer_without_certificate.fn,
    stored_key.S1P_answer_stored_key.fn, finish.S2_decapsulate.fn, finish.read_certificate.fn,
    finish.S3_encapsulate_to_client.fn, finish.S4_confirm_client.fn, finish.S2P_confirm_client.fn]
  all_goals constructor <;> exact fun same => by cases same

theorem Reaches.fresh {received state} (run : Reaches c config coins received state outputs) :
    state = .WaitClientHello ↔ received = [] := by
  induction run with
  | start => exact iff_of_true rfl rfl
  | step _ step =>
    exact iff_of_false (step_cases (Q := fun next => next._0 ≠ .WaitClientHello) step
      (fun _ same => by cases same) fun _ _ _ stepped => (receive_lives _ stepped).1) (by simp)

theorem invariant {config coins received state outputs inbox} (run : Reaches c config coins received state outputs)
    (read : received ⊆ inbox) : Invariant c config coins inbox (received.headD coins.random) outputs state := by
  induction run with
  | start => rfl
  | @step received state outputs raw _ _ run step ih =>
    obtain ⟨earlier, latest⟩ := List.append_subset.1 read
    refine step_cases (Q := fun next => Invariant c config coins inbox _ (outputs ++ next._1) next._0) step
      (fun _ => trivial) fun _ => receive_keeps ?_ (fun fresh => by simp [run.fresh.1 fresh]) (latest (.head _))
    cases received
    · obtain rfl := run.fresh.2 rfl
      exact ih earlier
    · exact ih earlier

end Kemtls.Server
