import Proofs.Correctness.Choose

/-! # From the start to the ClientHello that is answered, with and without a retry -/

namespace Kemtls.Evaluate

open kemtls_spec

variable {B : Type} {c : Primitives B} {setup : Setup B}

@[local simp] private theorem hello_fields {extensions} : (setup.hello c extensions).extensions = extensions ∧
    (setup.hello c extensions).random = setup.clientCoins.random ∧
    (setup.hello c extensions).session_id = crypto.empty.fn c := ⟨rfl, rfl, rfl⟩

open server.hello in
attribute [local simp] read_hello.fn server.negotiation.first_common.fn encapsulate_to_share.fn

theorem ends_without_retry (honest : Honest c setup) (retry : setup.retry = false) :
    ∃ count, Agreed c setup (exchange c setup count) := by
  have groups : setup.client.groups = [setup.group] := by simp [Setup.client, retry]
  have certificate : setup.sendsCertificate = setup.offersCertificate := by simp [Branch.sendsCertificate, retry]
  have data : setup.sendsData = setup.offersData := by simp [Branch.sendsData, retry]
  have answered : setup.answeredHello c =
      setup.hello c (setup.extensions c false setup.offersCertificate setup.offersData setup.group setup.share) := by
    simp [Setup.answeredHello, retry, certificate, data]
  refine first_flight honest (by rw [groups]; rfl) (by simpa [retry] using honest.share) rfl (.inl answered.symm)
    fun hello early write secrets encoded decoded wrote => Ends.by_server (honest.decodes encoded) ?_
  have passes := hello_passes (cookie := false) (data := setup.offersData) (share := setup.share) honest
    (group := setup.group) (by simp [groups]) fun offers => ((offer_flags setup.toBranch).1 offers).1
  have ends := choice_ends honest (earlier := hello) (hello := hello) (certificate := early) (write := write)
    (secrets := secrets) (log := hello :: if setup.offersCertificate then [early] else [])
    (fun sends => honest.filter sends _ (answered ▸ encoded)) (certificate ▸ decoded)
    (by simpa [data, throughHello, retry] using wrote) (by
      have offered : setup.acceptsCertificate → setup.offersCertificate := by
        grind [Branch.acceptsCertificate, Branch.readsCertificate]
      cases offers : setup.offersCertificate <;> cases accepts : setup.acceptsCertificate <;>
        simp [Hashed, Setup.transcript, throughHello, retry, offers, accepts] at offered ⊢)
  simpa [server.hello.accept_first_hello.fn, passes, hello_chosen honest, honest.to_share, pending, offer, throughHello,
    answered, retry, certificate, data] using ends

open server.hello client.hello in
theorem ends_with_retry (honest : Honest c setup) (retry : setup.retry) :
    ∃ count, Agreed c setup (exchange c setup count) := by
  have groups : setup.client.groups = [setup.refusedGroup, setup.group] := by simp [Setup.client, retry]
  have dropped : setup.sendsCertificate = false ∧ setup.sendsData = false ∧ setup.acceptsCertificate = false := by
    simp [Branch.sendsCertificate, Branch.sendsData, Branch.acceptsCertificate, Branch.readsCertificate, retry]
  obtain ⟨differs, generated⟩ := honest.refused_share retry
  refine first_flight honest (by rw [groups]; rfl) generated rfl (.inr ⟨retry, rfl⟩)
    fun first early write secrets encoded _ _ => Ends.by_server (honest.decodes encoded) ?_
  obtain ⟨request, requested⟩ := honest.encodes (.ServerHello (setup.retryRequest c)) (.inl ⟨retry, rfl⟩)
  obtain ⟨standIn, stood⟩ := honest.encodes (.MessageHash (key_schedule.hash.fn c setup.suite first)) ⟨retry, _, rfl⟩
  obtain ⟨hello, answered⟩ := honest.encodes (.ClientHello (setup.answeredHello c)) (.inl rfl)
  have requestRead := honest.decodes requested
  have helloRead := honest.decodes answered
  simp [Setup.retryRequest, Setup.answer] at requested requestRead
  simp [Setup.answeredHello, retry, dropped] at answered helloRead
  have cookies : extension.cookie_extension.fn (if setup.cookie then .Some setup.serverCoins.cookie else .None) =
      if setup.cookie then [⟨44, .Cookie setup.serverCoins.cookie⟩] else [] := by cases setup.cookie <;> rfl
  have passes := hello_passes (cookie := false) (data := setup.offersData) (share := setup.refusedShare) honest
    (group := setup.refusedGroup) (by simp [groups]) fun offers => ((offer_flags setup.toBranch).1 offers).1
  simp [passes, hello_chosen honest, differs.symm, groups, S1R_request_retry.fn, own_cookie.fn, cookies,
    handshake.retried_transcript.fn, handshake.encode.fn, requested, stood, honest.equal_self, -Bool.or_eq_true]
  refine Ends.by_skipping earlyPackets_skippable (by simp) (Ends.by_client requestRead ?_)
  have echoed : extension.cookie.fn (⟨43, .Code 772⟩ :: ⟨51, .Code setup.group⟩ ::
      if setup.cookie then [⟨44, .Cookie setup.serverCoins.cookie⟩] else []) =
      if setup.cookie then .Some setup.serverCoins.cookie else .None := by cases setup.cookie <;> rfl
  have checked {offer : client.Offer B} (first : offer.retry = .None) {random} :
      check_hello.fn c setup.client setup.clientCoins offer ⟨771, random, crypto.empty.fn c, setup.suite, 0,
        ⟨43, .Code 772⟩ :: ⟨51, .Code setup.group⟩ ::
          if setup.cookie then [⟨44, .Cookie setup.serverCoins.cookie⟩] else []⟩ = .Ok ⟨⟩ := by
    cases setup.cookie <;> simp [keeps_suite.fn, first, honest.equal_self]
  have answers {pdk certificate data} : check_answers.fn standardProfile .HelloRetryRequest
      (offeredCodes false pdk certificate data ++ [44]) (⟨43, .Code 772⟩ :: ⟨51, .Code setup.group⟩ ::
        if setup.cookie then [⟨44, .Cookie setup.serverCoins.cookie⟩] else []) = .Ok ⟨⟩ := by
    cases setup.cookie <;> simp
  have folded : client.offer.hello_extensions.fn c setup.client
      (if setup.cookie then .Some setup.serverCoins.cookie else .None) setup.group setup.share (setup.stored c) =
      setup.extensions c setup.cookie false false setup.group setup.share := by simp [Setup.extensions]
  have encoding {offered} : client.offer.encode_hello.fn c setup.client setup.clientCoins offered =
    handshake.encode.fn c standardProfile (.ClientHello (setup.hello c offered)) := rfl
  have share := honest.share
  rw [if_pos retry] at share
  simp [C1R_retry_hello.fn, checked, answers, echoed, folded, encoding, retry_share.fn, new_share.fn, groups,
    differs.symm, client.offer.generate_share.fn, share, handshake.retried_transcript.fn, handshake.encode.fn, stood,
    answered, honest.equal_self, -client.hello.check_hello.fn, -check_answers.fn]
  refine Ends.by_server helloRead ?_
  have passes := hello_passes (cookie := setup.cookie) (certificate := false) (data := false) (share := setup.share) honest
    (group := setup.group) (by simp [groups]) nofun
  have sameKey {a b d e f g h i j k} : same_stored_key.fn c standardProfile
      (setup.hello c (setup.extensions c a b d e f)) (setup.hello c (setup.extensions c g h i j k)) := by
    cases pdk : setup.pdk <;> simp [same_stored_key.fn, pdk, honest.equal_self]
  have sameCookie {cookie} : check_cookie.fn c cookie cookie = .Ok ⟨⟩ := by
    cases cookie <;> simp [check_cookie.fn, honest.equal_self]
  have single {share : base.list.Entry B} : base.sizeOfList [share] = 1 := rfl
  have ends := choice_ends honest
    (earlier := c.absorb (c.absorb (key_schedule.empty_transcript.fn c setup.suite) standIn) request) (hello := hello)
    (certificate := early) (write := none) (secrets := secrets)
    (log := first :: ((if setup.offersCertificate then [early] else []) ++ [request, hello]))
    (by simp [dropped]) (by simp [dropped]) (by simp [dropped]) (by
      cases offers : setup.offersCertificate <;> simp [Hashed, Setup.transcript, throughHello, retry, offers, dropped, stood])
  simpa [read_second_hello.fn, passes, hello_chosen honest, honest.to_share, honest.equal_self, sameKey, sameCookie, single,
    pending, offer, throughHello, earlyPackets, Setup.answeredHello, retry, dropped] using ends

end Kemtls.Evaluate
