import Proofs.Security.Partners

/-! # A Finished that verifies under a secret key comes from a partner -/

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake

variable {w : World} {client : ClientRun} {server : ServerRun} {name : Nat}

/-- The message that a verified Finished is. -/
theorem Verified.message {sender first reading suite main inbox finish}
    (verified : Verified symbolic standard sender first reading suite main inbox finish) :
    finish.raw = wire (.Finished (finishedMac symbolic standard sender suite main finish.before)) := by
  obtain ⟨_, decoded, same⟩ := verified.valid
  exact equal_iff.1 same ▸ decode_iff.1 decoded

/-- A session that sent that message has the sender's role, the same transcript and the same Main secret. -/
theorem Account.vouches {voice first outputs state Facts plan epoch sender first' reading suite main inbox finish}
    (account : Account voice first outputs state Facts plan) (silent : ∀ {tag}, ¬voice.Says (.Finished tag))
    (verified : Verified symbolic standard sender first' reading suite main inbox finish)
    (given : .Send epoch finish.raw ∈ outputs) :
    voice.role = sender ∧ first = first' ∧ ∃ session ∈ state, ∃ story, Facts .main session story ∧
      story.reading = reading ∧ storySecret story session .main = main ∧
      Vouched symbolic standard sender first story.reading suite main outputs finish := by
  have message := Verified.message verified
  obtain ⟨vouched, same⟩ := account.finished silent (message ▸ given)
  obtain ⟨session, current, story, facts, own⟩ := account.vouched vouched
  obtain ⟨key, hash⟩ := Term.mac.inj (Message.Finished.inj (wire_injective.1 (same.trans (encode_iff.1 own.made))))
  obtain ⟨rfl, rfl⟩ := finished_key_injective key
  obtain rfl : finish = plan.finish voice.role := by
    cases finish
    exact congr (congrArg Finish.mk (Term.digest.inj hash)) (message.trans same)
  obtain ⟨sameFirst, sameReading⟩ := own.covers.unique ideal_transcripts verified.covers
  exact ⟨rfl, sameFirst, session, current, story, facts, sameReading, rfl, own.covers, own.made, own.key, own.exporter⟩

theorem Verified.sent {sender first reading suite main inbox finish}
    (verified : Verified symbolic standard sender first reading suite main inbox finish)
    (read : ∀ raw ∈ inbox, Public w raw) (secret : ¬Public w main) : ∃ epoch, w.Gave (.Send epoch finish.raw) := by
  have known := read _ verified.read
  rw [Verified.message verified] at known ⊢
  exact (public_finished.1 known).resolve_left (secret ∘ public_finished_key.1)

/-- What a finished session and its partner have in common, and what it takes to learn the former's keys. -/
structure Confirmed (role : Role) (outputs : List (Output Term)) (client : ClientRun) (server : ServerRun)
    (handshake : Handshake) : Prop where
  agreement : Agreement (peerOf role) client server handshake
  ephemeral : ∀ {later label key}, Holds role outputs label key → stageOf label ≠ .early → Broken later key →
    handshake.LostEphemeral later ∧
    ((stageOf label = .handshake → client.UsesStoredKey) → ∀ name, server.Is name → later.Corrupt name)
  everything : ∀ {later label key}, Holds role outputs label key → stageOf label = .main → Broken later key →
    LostEverything later client server handshake

theorem broken_story {voice outputs story session label key own peer vouched}
    (log : Follows symbolic standard voice
    (Story.plan symbolic story session.suite session.stored_key_accepted own peer vouched) outputs)
    (holds : Holds voice.role outputs label key) (late : stageOf label ≠ .early) (broken : Broken w key) :
    Public w (storySecret story session (stageOf label)) := by
  have known := broken.stage (holds.planned log)
  rw [if_neg late] at known
  revert known
  cases stageOf label <;> exact id

theorem client_confirmed (sound : Sound w) (running : client ∈ w.clients) (finished : client.Finished)
    (names : client.Names name) (honest : ¬w.Corrupt name) :
    ∃ server ∈ w.servers, ∃ handshake, server.Is name ∧ Confirmed .Client client.outputs client server handshake := by
  have own := sound.clients _ running
  obtain ⟨⟨session, exporter⟩, connected⟩ := finished
  have invariant := own.invariant
  rw [ClientRun.Invariant, connected] at invariant
  obtain ⟨story, _, finish, settled, -, verified, exported, log⟩ := invariant
  rw [Client.Logged, own.profile] at log
  rw [own.profile] at verified
  have guarded := own.guarded (stage := .main) names ⟨settled.1, fun _ => settled.2.2.1, fun _ => settled⟩
    (absurd · (by decide))
  obtain ⟨_, ⟨_, other, given⟩ | ⟨server, serving, given⟩⟩ := Verified.sent verified own.read (honest ∘ guarded.corrupt)
  · obtain ⟨_, account⟩ := (sound.clients _ other).account
    cases (account.vouches Client.no_finished verified given).1
  obtain ⟨_, account⟩ := (sound.servers _ serving).account
  obtain ⟨-, first, theirs, current, their, ⟨_, -, facts⟩, reading, main, vouched⟩ :=
    account.vouches Server.no_finished verified given
  have both : Partners w client server _ session theirs story their :=
    ⟨own, sound.servers _ serving, by simp [ClientRun.session, connected], current, settled, facts rfl, reading.symm,
      main.symm⟩
  obtain ⟨_, is, -, rfl | ⟨-, -, corrupt⟩⟩ := both.serverName names
  case inr => exact absurd corrupt honest
  refine ⟨server, serving, _, is, ⟨both.sameHandshake first.symm verified.covers, ?_, ?_, ?_⟩, ?_, ?_⟩
  · exact ⟨_, Verified.message verified ▸ mem_sent.2 ⟨_, given⟩, Verified.message verified ▸ verified.read⟩
  · exact fun _ holds => (holds.planned log : _ = _) ▸ vouched.key
  · intro _ _ same
    cases connected.symm.trans same
    exact exported ▸ vouched.exporter rfl
  · intro _ _ _ holds late broken
    have known := broken_story log holds late broken
    exact ⟨both.ephemeral (.inl known.inputs.2.1), fun mixed _ is => both.serverKey mixed is (.inl known)⟩
  · exact fun holds last broken => both.everything (last ▸ broken_story log holds (by simp only [last]; decide) broken)

theorem server_confirmed (sound : Sound w) (running : server ∈ w.servers) (finished : server.Finished)
    (names : server.Names name) (honest : ¬w.Corrupt name) :
    ∃ client ∈ w.clients, ∃ handshake, client.Is name ∧ client.Meant w server ∧
      Confirmed .Server server.outputs client server handshake := by
  have own := sound.servers _ running
  obtain ⟨⟨session, _⟩, connected⟩ := finished
  have current : session ∈ server.session := by simp [ServerRun.session, connected]
  have invariant := own.invariant
  rw [ServerRun.Invariant, connected] at invariant
  obtain ⟨_, story, _, finish, settled, -, verified, -, log⟩ := invariant
  rw [Server.Logged, own.setup.profile] at log
  rw [own.setup.profile] at verified
  have guarded := own.guarded names current settled
  obtain ⟨_, ⟨client, asking, given⟩ | ⟨_, other, given⟩⟩ := Verified.sent verified own.read (honest ∘ guarded.corrupt)
  case inr =>
    obtain ⟨_, account⟩ := (sound.servers _ other).account
    cases (account.vouches Server.no_finished verified given).1
  obtain ⟨_, account⟩ := (sound.clients _ asking).account
  obtain ⟨-, first, ours, clientSession, our, facts, reading, main, vouched⟩ :=
    account.vouches Client.no_finished verified given
  have both : Partners w client server _ ours session our story :=
    ⟨sound.clients _ asking, own, clientSession, current, facts.2.2 rfl, settled, reading, main⟩
  refine ⟨client, asking, _, both.clientName.2 names, fun _ named => ?_,
    ⟨both.sameHandshake first vouched.covers, ?_, ?_, (absurd · (by decide))⟩, ?_, ?_⟩
  · obtain ⟨_, is, -, rfl | copied⟩ := both.serverName named
    · exact .inl is
    · exact .inr copied
  · exact ⟨_, Verified.message verified ▸ mem_sent.2 ⟨_, given⟩, Verified.message verified ▸ verified.read⟩
  · exact fun _ holds => (holds.planned log).1 ▸ vouched.key
  · intro _ _ _ holds late broken
    have known := broken_story log holds late broken
    exact ⟨both.ephemeral (.inr known.inputs.2.1), fun mixed _ is => both.serverKey mixed is (.inr known)⟩
  · exact fun holds last broken =>
      both.everything (both.main ▸ last ▸ broken_story log holds (by simp only [last]; decide) broken)

/-- A session sends one Finished, so all that agree with it on one have the same hellos. -/
theorem same_hellos {voice first outputs state Facts plan sender client server handshake client' server' handshake'}
    (account : Account voice first outputs state Facts plan) (silent : ∀ {tag}, ¬voice.Says (.Finished tag))
    (one : Agreement sender client server handshake) (two : Agreement sender client' server' handshake')
    (sends : byRole client.outputs server.outputs sender = outputs)
    (sends' : byRole client'.outputs server'.outputs sender = outputs) :
    client.id = client'.id ∧ server.id = server'.id := by
  obtain ⟨⟨_, given, -⟩, _, given', -⟩ := And.intro one.finished two.finished
  obtain ⟨⟨_, given⟩, _, given'⟩ := And.intro (mem_sent.1 (sends ▸ given)) (mem_sent.1 (sends' ▸ given'))
  have same := (account.finished silent given).2.trans (account.finished silent given').2.symm
  simp only [wire_injective, Message.Finished.injEq, Term.mac.injEq, Term.digest.injEq] at same
  obtain ⟨⟨_, _, _, -, -, covers⟩, _, _, _, -, -, covers'⟩ := And.intro one.covers two.covers
  have reading := (covers.unique ideal_transcripts (same.2 ▸ covers')).2
  simp only [Reading.mk.injEq, Option.some.injEq] at reading
  exact ⟨(Term.coin.inj (one.offer.2.1.symm.trans (reading.1 ▸ two.offer.2.1))).2.1,
    (Term.coin.inj (one.answer.2.symm.trans (reading.2.1 ▸ two.answer.2))).2.1⟩

end Kemtls.Security
