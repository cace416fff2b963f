import Proofs.Correctness.Full
import Proofs.Correctness.StoredKey

/-! # The server chooses between PDK and the full handshake -/

namespace Kemtls.Evaluate

open kemtls_spec server.stored_key

variable {B : Type} {c : Primitives B} {setup : Setup B}

attribute [-simp] server.finish.encapsulate_to_client.fn

theorem choice_flags (b : Branch) : (b.knowsKey → b.pdk) ∧ (b.knowsKey = false → b.acceptsKey = false) ∧
    (b.acceptsKey = false → b.acceptsCertificate = false) ∧ (b.acceptsData → b.sendsData) ∧
    (b.acceptsCertificate → b.acceptsKey ∧ b.authenticatesClient) ∧
    (b.acceptsCertificate = false → b.acceptsData → b.sendsCertificate = false) := by
  grind [Branch.acceptsKey, Branch.acceptsCertificate, Branch.readsCertificate, Branch.acceptsData,
    Branch.authenticatesClient, Branch.knowsKey]

theorem client_is_declined (honest : Honest c setup) (distrusted : setup.trusted = false) : ∃ refusal,
    server.finish.encapsulate_to_client.fn c setup.server setup.serverCoins setup.clientIdentity.chain = .Err refusal ∧
    is_our_fault.fn refusal = false := by
  obtain ⟨alert, theirs, invalid⟩ := honest.distrusted distrusted
  simp only [server.finish.encapsulate_to_client.fn, authentication.certified_key.fn, authentication.validate.fn, invalid]
  generalize (!List.isEmpty _) = present, decide ((_ : usize) ≤ _) = short, List.all _ _ = plain
  cases present <;> cases short <;> cases plain <;> refine ⟨_, rfl, ?_⟩ <;> try rfl
  cases alert <;> first | rfl | exact absurd rfl theirs

theorem choice_ends (honest : Honest c setup) {earlier hello certificate write secrets log}
    (filter : setup.sendsData → c.is_first_use hello = setup.fresh)
    (decoded : setup.sendsCertificate →
      c.decode standardProfile certificate = .Some (.Certificate ⟨crypto.empty.fn c, setup.clientIdentity.chain⟩))
    (wrote : setup.sendsData → WroteData c setup (throughHello c setup earlier hello) write secrets)
    (hashed : Hashed c setup log (if setup.acceptsCertificate then
      c.absorb (throughHello c setup earlier hello) certificate else throughHello c setup earlier hello)) :
    Yields (server.hello.choose_handshake.fn c setup.server setup.serverCoins (pending c setup earlier hello))
      (ServerGoesOn c setup (.WaitServerHello (offer c setup earlier hello certificate))
        ⟨write, none, false, secrets,
          earlyPackets c setup setup.sendsCertificate setup.sendsData (throughHello c setup earlier hello) certificate⟩
        ⟨none, none, false, [], []⟩ log false) := by
  obtain ⟨pdk, unknown, full, dataSent, accepted, alone⟩ := choice_flags setup.toBranch
  have data (accepts : setup.acceptsData) :
      earlyPackets c setup false setup.sendsData (throughHello c setup earlier hello) certificate = [⟨write, none⟩] ∧
      WroteData c setup (throughHello c setup earlier hello) write secrets :=
    ⟨by rw [dataSent accepts, (wrote (dataSent accepts)).1]; rfl, wrote (dataSent accepts)⟩
  have identity : (choice setup).stored_identity = if setup.knowsKey then .Some setup.serverIdentity else .None := rfl
  cases knows : setup.knowsKey
  · simpa [server.hello.choose_handshake.fn, identity, knows] using
      full_ends honest (unknown knows) earlyPackets_skippable (by simpa [full (unknown knows)] using hashed)
  have anonymous (declined : setup.acceptsCertificate = false) {unread read secrets'}
      (same : setup.acceptsData → unread = false) :
      Yields (answer_without_certificate.fn c setup.server setup.serverCoins (pending c setup earlier hello)
          ⟨setup.serverIdentity, storedSecret c setup⟩ (unread || setup.sendsData))
        (ServerGoesOn c setup (.WaitServerHello (offer c setup earlier hello certificate))
          ⟨write, none, false, secrets,
            earlyPackets c setup unread setup.sendsData (throughHello c setup earlier hello) certificate⟩
          ⟨none, read, false, secrets', []⟩ log false) := by
    have key : setup.acceptsKey = !setup.insists := by simp [Branch.acceptsKey, knows, declined]
    cases insists : setup.insists <;> rw [insists] at key
    · simpa [answer_without_certificate.fn, insists, declined] using
        stored_key_ends honest key filter earlyPackets_skippable (fun accepts => same accepts ▸ data accepts) hashed
    · simpa [answer_without_certificate.fn, insists] using
        full_ends honest key earlyPackets_skippable (by simpa [declined] using hashed)
  have opens := (honest.to_stored_key (pdk knows)).runs .Server
  have reading : setup.readsCertificate = (setup.sendsCertificate && setup.asks) := by simp [Branch.readsCertificate, knows]
  cases reads : setup.readsCertificate
  · have declined : setup.acceptsCertificate = false := by simp [Branch.acceptsCertificate, reads]
    simpa [server.hello.choose_handshake.fn, open_stored_key.fn, identity, knows, pdk knows, opens, ↓← reading, reads,
      storedSecret] using anonymous declined (alone declined)
  obtain ⟨sends, asks⟩ : setup.sendsCertificate ∧ setup.asks := by simpa [reads] using reading
  have verdict : setup.acceptsCertificate = setup.trusted := by simp [Branch.acceptsCertificate, reads]
  simp [server.hello.choose_handshake.fn, open_stored_key.fn, identity, knows, pdk knows, opens, sends, asks]
  refine Ends.by_server (later := earlyPackets c setup false setup.sendsData _ certificate) (decoded sends) ?_
  cases trusted : setup.trusted <;> rw [trusted] at verdict
  · obtain ⟨refusal, refused, theirs⟩ := client_is_declined honest trusted
    simpa [read_early_certificate.fn, honest.equal_self, refused, theirs, storedSecret] using
      anonymous verdict (unread := false) fun _ => rfl
  · obtain ⟨certified, opens⟩ := honest.client (accepted verdict).2
    simpa [read_early_certificate.fn, server.finish.encapsulate_to_client.fn, honest.equal_self, certified.runs,
      opens.runs, verdict, storedSecret] using
      stored_key_ends honest (accepted verdict).1 filter (earlyPackets_skippable (withCertificate := false)) data hashed

end Kemtls.Evaluate
