import Proofs.Safety.ClientFacts

/-! # The client keeps its invariant through ServerHello -/

namespace Kemtls.Client

open kemtls_spec client crypto key_schedule handshake connected output message extension authentication
open rust_primitives.hax (Tuple2)

variable {B : Type}

/-- If `step` succeeds after the outputs `earlier`, the invariant holds. -/
abbrev Keeps (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B) (first : B)
    (earlier : List (Output B)) (step : Result (Tuple2 (State B) (List (Output B))) alert.Refusal) : Prop :=
  Post step fun next => Invariant c config coins inbox first (earlier ++ next._1) next._0

variable {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs : List (Output B)} {stored : Maybe (Encapsulation B)}

theorem stored_post :
    Post (offer.encapsulate_to_stored_key.fn c config coins.stored_key_coins) (Stored c config coins) := by
  walk [offer.encapsulate_to_stored_key.fn, offer.encapsulate_to_key.fn]
  · rintro _ ⟨⟩
    exact ⟨_, ‹_›, ‹_›⟩
  · nofun

theorem Stored.origin {made} (stored : Stored c config coins (.Some made)) :
    (origins c config coins inbox).storedSSs made.secret :=
  have ⟨key, named, encapsulated⟩ := stored made rfl
  ⟨key, made, named, encapsulated, rfl⟩

theorem early_certificate_post {offered suite hello} (origin : Stored c config coins stored) :
    Post (offer.offer_early_certificate.fn c config offered suite stored hello) fun result =>
      (∀ plan, Logged c config coins inbox result._1 plan) ∧ ∀ raw, result._0 = .Some raw →
        ∃ chain, OwnChain config chain ∧ c.encode config.profile (certificate_message.fn c chain) = .Some raw := by
  walk [offer.offer_early_certificate.fn, offer.send_early_certificate.fn, encode.fn]
  · have own : OwnChain config _ := ⟨_, ‹config.identity = _›, rfl⟩
    have spoken := Spoken.of (voice := voice c config coins inbox) (.certificate (.inr own)) ‹_›
    refine ⟨fun _ => ?_, by rintro _ ⟨⟩; exact ⟨_, own, ‹_›⟩⟩
    simp [spoken]
    exact .of ⟨origin.origin, nofun⟩
  · simp

theorem early_data_logged {suite hello plan} (origin : Stored c config coins stored) :
    Logged c config coins inbox
      (offer.offer_early_data.fn c (alert.is_present.fn stored && config.early_data) suite stored hello) plan := by
  cases stored <;> cases wanted : config.early_data <;> simp [offer.offer_early_data.fn]
  have traffic {label} : (voice c config coins inbox).Early label _ := ⟨origin.origin, fun _ => wanted⟩
  exact ⟨.of traffic, .of traffic, .of traffic⟩

theorem stored_secret_silent : sent (offer.accept_stored_secret.fn stored) = [] := by
  cases stored <;> rfl

theorem stored_secret_logged {plan} : Logged c config coins inbox (offer.accept_stored_secret.fn stored) plan := by
  cases stored <;> simp [offer.accept_stored_secret.fn]

theorem send_hello_post : Post (offer.C1_send_hello.fn c config coins) fun next =>
    ∃ first, (sent next._1).head? = some first ∧ Invariant c config coins inbox first next._1 next._0 := by
  walk [offer.C1_send_hello.fn, offer.generate_share.fn, offer.encode_hello.fn, encode.fn]
  have origin := stored_post _ ‹_›
  have certificate := early_certificate_post (inbox := inbox) origin _ ‹_›
  have offers {earlyAuth earlyData} : Offers c config coins inbox _ _ _ _ :=
    ⟨.inl ‹_›, origin, .None, earlyAuth, earlyData, rfl, .inl rfl⟩
  have spoken := Spoken.of (voice := voice c config coins inbox) (.hello offers) ‹c.encode _ _ = _›
  refine ⟨_, ?_, fun plan => ?_, _, offers, ‹_›, certificate.2, fun _ => rfl, nofun⟩
  · simp [stored_secret_silent]
  · simp [-alert.is_present.fn, spoken, certificate.1, stored_secret_logged, early_data_logged origin]

theorem retry_share_post {offer : Offer B} {named} (own : OwnShare c coins offer.group offer.share) :
    Post (hello.retry_share.fn c config coins offer named) fun share => OwnShare c coins share._0 share._1 := by
  walk [hello.retry_share.fn, hello.new_share.fn, client.offer.generate_share.fn]
  · exact .inr ‹_›
  · exact own

variable {offer : Offer B} {answer : ServerHello B}
  (before : Invariant c config coins inbox first outputs (.WaitServerHello offer))
include before

theorem retry_hello_keeps (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.ServerHello answer)) :
    Keeps c config coins inbox first outputs (hello.C1R_retry_hello.fn c config coins offer answer raw) := by
  obtain ⟨log, _, ⟨own, stored, -⟩, -, -, opening, -⟩ := before
  unfold Keeps
  walk [client.hello.C1R_retry_hello.fn, retried_transcript.fn, client.offer.encode_hello.fn, encode.fn]
  obtain rfl := opening (by cases retry : offer.retry <;> simp_all)
  have offers : Offers c config coins inbox _ _ _ _ :=
    ⟨retry_share_post own _ ‹_›, stored, _, false, false, rfl, .inr ⟨_, ⟨_, read, decoded⟩, rfl⟩⟩
  simp only [helloWith, Bool.false_eq_true, if_false, List.append_nil] at offers
  have spoken := Spoken.of (voice := voice c config coins inbox) (.hello offers) ‹_›
  refine ⟨by simp [log, spoken], _, offers, ‹_›, nofun, nofun, ?_⟩
  rintro _ ⟨⟩
  exact ⟨_, (Covers.retried ‹c.encode _ (.MessageHash _) = _›).read decoded⟩

theorem transcript_before_hello_covers (suite : u16) (accepted : Bool) : ∃ hello request chains,
    Offers c config coins inbox hello offer.group offer.share offer.stored ∧
    Covers c config.profile first (client.hello.transcript_before_hello.fn c offer suite accepted)
      ⟨some hello, request, [], chains⟩ ∧
    (accepted = false → chains = []) ∧ ∀ chain, chains.getLast? = some chain → OwnChain config chain := by
  obtain ⟨-, hello, offers, encoded, certificate, opening, retried⟩ := before
  obtain ⟨request, covers⟩ : ∃ request, Covers c config.profile first
      (client.hello.transcript_before_hello.fn c offer suite false) ⟨some hello, request, [], []⟩ := by
    unfold client.hello.transcript_before_hello.fn
    cases retry : offer.retry
    · have ⟨_, covers⟩ := retried _ retry
      exact ⟨_, covers.sent encoded⟩
    · obtain rfl := opening retry
      exact ⟨_, .opening (.inl encoded)⟩
  cases accepted
  · exact ⟨_, _, [], offers, covers, by simp⟩
  unfold client.hello.transcript_before_hello.fn at covers ⊢
  cases early : offer.early_certificate
  · have ⟨chain, own, made⟩ := certificate _ early
    refine ⟨_, request, [chain], offers, ?_, by simpa⟩
    split at covers <;> exact covers.sent made
  · refine ⟨_, request, [], offers, ?_, by simp⟩
    split at covers <;> exact covers

omit before in
theorem early_input_post {suite accepted} : Post (hello.early_input.fn c offer suite accepted) fun early =>
    if accepted then ∃ made, offer.stored = .Some made ∧ early = made.secret else early = zero.fn c suite := by
  unfold hello.early_input.fn
  cases accepted <;> cases offer.stored <;> walk [] <;> simp

theorem server_hello_keeps (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.ServerHello answer)) :
    Keeps c config coins inbox first outputs (hello.read_server_hello.fn c config coins offer answer raw) := by
  obtain ⟨opening, _, chains, offers, covers, declined, own⟩ :=
    transcript_before_hello_covers before answer.suite (has.fn answer.extensions config.profile.early_auth)
  unfold Keeps
  walk [hello.read_server_hello.fn]
  -- The later inputs are not known yet: any value stands for them.
  refine ⟨⟨opening, answer, [], chains, _, _, raw, raw⟩,
    ⟨⟨covers.read decoded, rfl, ⟨_, rfl⟩⟩, ?_, rfl, ?_⟩, rfl, own, fun full => declined ?_⟩
  · exact ⟨⟨_, read, decoded⟩, rfl, rfl, _, _, _, offers, ‹_›, by simp_all, ‹_›, early_input_post _ ‹_›⟩
  · simp [before.1]
  · simp_all

end Kemtls.Client
