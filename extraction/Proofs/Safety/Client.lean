import Proofs.Safety.ClientFacts

/-! # Every step of the client keeps its invariant -/

namespace Kemtls.Client

open kemtls_spec client crypto key_schedule handshake connected output message extension authentication

variable {B : Type} {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs : List (Output B)} {p : Progress B} {story : Story B}

local notation "Keeps " result:max " after " earlier:max =>
  Post result fun next => Invariant c config coins inbox first (earlier ++ rust_primitives.hax.Tuple2._1 next)
    (rust_primitives.hax.Tuple2._0 next)

attribute [local simp] Story.plan Finish.secret Accepted

theorem stored_post : Post (offer.encapsulate_to_stored_key.fn c config coins.stored_key_coins) (Stored c config coins) := by
  walk [offer.encapsulate_to_stored_key.fn, offer.encapsulate_to_key.fn]
  · rintro _ ⟨⟩
    exact ⟨_, ‹_›, ‹_›⟩
  · nofun

theorem Stored.origin {made} (stored : Stored c config coins (.Some made)) :
    (origins c config coins inbox).storedSSs made.secret :=
  have ⟨key, named, encapsulated⟩ := stored made rfl
  ⟨key, made, named, encapsulated, rfl⟩

theorem early_certificate_post {offered suite stored hello} (origin : Stored c config coins stored) :
    Post (offer.offer_early_certificate.fn c config offered suite stored hello) fun result =>
      (∀ plan, Logged c config coins inbox result._1 plan) ∧ ∀ raw, result._0 = .Some raw →
        ∃ chain, OwnChain config chain ∧ c.encode config.profile (certificate_message.fn c chain) = .Some raw := by
  walk [offer.offer_early_certificate.fn, offer.send_early_certificate.fn, encode.fn]
  · have own : OwnChain config _ := ⟨_, ‹config.identity = _›, rfl⟩
    have spoken := Spoken.of (voice := voice c config coins inbox) (.certificate (.inr own)) ‹_›
    refine ⟨fun _ => ?_, by rintro _ ⟨⟩; exact ⟨_, own, ‹_›⟩⟩
    simpa [spoken] using EarlyKey.of (voice := voice c config coins inbox) ⟨origin.origin, nofun⟩
  · simp

theorem send_hello_post : Post (offer.C1_send_hello.fn c config coins) fun next =>
    ∃ first, (sent next._1).head? = some first ∧ Invariant c config coins inbox first next._1 next._0 := by
  walk [offer.C1_send_hello.fn, offer.generate_share.fn, offer.encode_hello.fn, encode.fn]
  have origin := stored_post _ ‹_›
  have certificate := early_certificate_post (inbox := inbox) origin _ ‹_›
  have offers {earlyAuth earlyData} : Offers c config coins inbox _ _ _ _ :=
    ⟨.inl ‹_›, origin, .None, earlyAuth, earlyData, rfl, .inl rfl⟩
  have spoken := Spoken.of (voice := voice c config coins inbox) (.hello offers) ‹c.encode _ _ = _›
  refine ⟨_, ?_, fun plan => ?_, _, offers, ‹_›, certificate.2, fun _ => rfl, nofun⟩
  · cases ‹Maybe (Encapsulation B)› <;> simp [offer.accept_stored_secret.fn]
  · have logged := certificate.1 plan
    obtain made | _ := ‹Maybe (Encapsulation B)› <;> cases wanted : config.early_data <;>
      simp [offer.accept_stored_secret.fn, offer.offer_early_data.fn, spoken, logged]
    exact ⟨.of ⟨origin.origin, fun _ => wanted⟩, .of ⟨origin.origin, nofun⟩, .of ⟨origin.origin, fun _ => wanted⟩⟩

theorem retry_share_post {offer : Offer B} {named} (own : OwnShare c coins offer.group offer.share) :
    Post (hello.retry_share.fn c config coins offer named) fun share => OwnShare c coins share._0 share._1 := by
  walk [hello.retry_share.fn, hello.new_share.fn, offer.generate_share.fn]
  · exact .inr ‹_›
  · exact own

theorem retry_hello_keeps {offer request} (before : Invariant c config coins inbox first outputs (.WaitServerHello offer))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.ServerHello request)) :
    Keeps (hello.C1R_retry_hello.fn c config coins offer request raw) after outputs := by
  obtain ⟨log, _, ⟨own, stored, -⟩, -, -, opening, -⟩ := before
  walk [hello.C1R_retry_hello.fn, retried_transcript.fn, client.offer.encode_hello.fn, encode.fn]
  obtain rfl := opening (by cases retry : offer.retry <;> simp_all)
  have offers : Offers c config coins inbox _ _ _ _ :=
    ⟨retry_share_post own _ ‹_›, stored, _, false, false, rfl, .inr ⟨_, ⟨_, read, decoded⟩, rfl⟩⟩
  simp only [helloWith, Bool.false_eq_true, if_false, List.append_nil] at offers
  have spoken := Spoken.of (voice := voice c config coins inbox) (.hello offers) ‹_›
  refine ⟨by simp [log, spoken], _, offers, ‹_›, nofun, nofun, ?_⟩
  rintro _ ⟨⟩
  exact ⟨_, (Covers.retried ‹c.encode _ (.MessageHash _) = _›).read decoded⟩

theorem transcript_before_hello_covers {offer suite accepted}
    (before : Invariant c config coins inbox first outputs (.WaitServerHello offer)) :
    ∃ hello answer chains, Offers c config coins inbox hello offer.group offer.share offer.stored ∧
      Covers c config.profile first (hello.transcript_before_hello.fn c offer suite accepted) ⟨some hello, answer, [], chains⟩ ∧
      (accepted = false → chains = []) ∧ ∀ chain, chains.getLast? = some chain → OwnChain config chain := by
  sorry

end Kemtls.Client
