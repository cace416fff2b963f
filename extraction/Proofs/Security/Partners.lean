import Proofs.Security.Inputs

/-! # A client and a server with one transcript and one Main secret agree on everything -/

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake extension

/-- What a Finished under a secret key shows of the session that sent it and the one that verified it. -/
structure Partners (w : World) (client : ClientRun) (server : ServerRun) (identity : Identity Term)
    (ours theirs : Session Term) (our their : Story Term) : Prop where
  clientSound : client.Sound w
  serverSound : server.Sound w
  clientSession : ours ∈ client.session
  serverSession : theirs ∈ server.session
  clientSettled : client.Settled ours our
  serverSettled : server.Settled identity theirs their
  reading : our.reading = their.reading
  main : storySecret our ours .main = storySecret their theirs .main

namespace Partners

variable {w later : World} {client : ClientRun} {server : ServerRun} {identity : Identity Term}
  {ours theirs : Session Term} {our their : Story Term} {name : Nat}
  (both : Partners w client server identity ours theirs our their)

include both

theorem same : our.hello = their.hello ∧ our.answer = their.answer ∧ our.extensions = their.extensions ∧
    our.chains = their.chains := by
  simpa using both.reading

theorem last : our.last = their.last := (Term.extract.inj both.main).2

theorem authenticated : ours.client_authenticated = theirs.client_authenticated := by
  have answered := both.clientSettled.2.2.2
  have challenged := both.serverSettled.2.2
  cases own : ours.client_authenticated <;> cases peer : theirs.client_authenticated <;>
    simp only [Client.Answered, Server.Answered, own, peer, if_true, Bool.false_eq_true, if_false]
      at answered challenged ⊢
  · obtain ⟨_, _, -, -, -, secret⟩ := both.serverSound.certified both.serverSettled peer
    exact absurd (both.last ▸ answered) (secret _)
  · obtain ⟨-, _, -, _, ok⟩ := answered
    exact absurd (both.last.trans challenged) (decapsulate_as_ok (both.clientSound.profile ▸ ok) ▸ authSecret_ne_zero)

theorem negotiated : choices ours = choices theirs := by
  obtain ⟨⟨-, suite, pdk, _, _, _, -, found, group, -⟩, ⟨protocol, early⟩, -⟩ := both.clientSettled
  obtain ⟨_, _, -, -, answer⟩ := both.serverSettled.1.answer
  obtain ⟨_, extensions⟩ := both.serverSettled.1.extensions
  have used := both.serverSound.setup.profile
  rw [both.same.2.1, answer] at suite pdk found early
  rw [both.same.2.2.1, extensions] at protocol early
  cases (read_answerWith used).1.symm.trans found
  rw [both.clientSound.profile, (read_answerWith used).2.1] at pdk
  rw [(read_answerWith used).2.2, (read_extensionsWith used).2, Bool.false_or] at early
  rw [(read_extensionsWith used).1] at protocol
  simp only [choices, suite, ← group, pdk, early, protocol, both.authenticated, Server.answerWith]

theorem pdk : ours.stored_key_accepted = theirs.stored_key_accepted := congrArg (·.2.2.1) both.negotiated

theorem inputs : our.early = their.early ∧ (ours.stored_key_accepted = false → our.middle = their.middle) := by
  have next {suite suite' secret secret' input input'}
      (same : next_secret.fn symbolic suite secret input = next_secret.fn symbolic suite' secret' input') :
      secret = secret' ∧ input = input' := (Term.extract.inj same).imp_left fun salt => (Term.expand.inj salt).1
  have authenticated := (next both.main).1
  cases pdk : ours.stored_key_accepted <;>
    simp only [Story.authenticated, ← both.pdk, pdk, if_true, Bool.false_eq_true, if_false] at authenticated
  · exact ⟨(Term.extract.inj (next (next authenticated).1).1).2, fun _ => (next authenticated).2⟩
  · exact ⟨(Term.extract.inj (next authenticated).1).2, (absurd · (by decide))⟩

theorem chain {own} (authenticated : theirs.client_authenticated) (present : client.config.identity = .Some own) :
    theirs.peer_chain = own.chain := by
  obtain ⟨ownLast, -⟩ := (if_pos (both.authenticated ▸ authenticated)).mp both.clientSettled.2.2.2
  obtain ⟨last, -⟩ := (if_pos authenticated).mp both.serverSettled.2.2
  obtain ⟨_, same, chain⟩ := ownLast _ (both.same.2.2.2 ▸ last)
  cases present.symm.trans same
  exact chain

theorem clientName : client.Is name ↔ server.Names name := by
  constructor
  · rintro ⟨_, current, authenticated, present⟩
    cases Option.mem_unique both.clientSession current
    rw [both.authenticated] at authenticated
    exact ⟨_, both.serverSession, authenticated, _, both.chain authenticated present⟩
  · rintro ⟨_, current, authenticated, _, chain⟩
    cases Option.mem_unique both.serverSession current
    obtain ⟨-, _, present, -⟩ := (if_pos (both.authenticated ▸ authenticated)).mp both.clientSettled.2.2.2
    obtain ⟨_, setup⟩ := both.clientSound.setup
    obtain ⟨_, rfl⟩ := setup.identity _ present
    obtain ⟨rfl, -⟩ := chainOf_injective.1 (chain.symm.trans (both.chain authenticated present))
    exact ⟨_, both.clientSession, both.authenticated ▸ authenticated, present⟩

/-- The server is `own`, whose key locks SSs. The client names `own`, unless it stored a copy of that key under a
corrupt name and sent no name. -/
theorem serverName (names : client.Names name) :
    ∃ own, server.Is own ∧ Locked (.longTerm own) (if ours.stored_key_accepted then our.early else our.middle) ∧
    (name = own ∨ client.UsesStoredKey ∧ client.config.by_address ∧ w.Corrupt name) := by
  have greeted := both.serverSettled.1
  have early := greeted.early
  cases pdk : ours.stored_key_accepted <;> simp only [← both.pdk, pdk, if_true, Bool.false_eq_true, if_false] at early
  · obtain ⟨own, rfl⟩ := both.serverSound.setup.identities _ greeted.own
    obtain ⟨_, chain, locked, -⟩ := both.clientSound.certified names both.clientSettled.2.2.1 pdk
    have head := (both.clientSettled.2.2.1 pdk).1
    rw [both.same.2.2.2, early.2, chain] at head
    obtain ⟨rfl, ⟨⟩⟩ := chainOf_injective.1 (Option.some.inj head)
    exact ⟨own, ⟨_, both.serverSession, greeted.key⟩, locked,
      .inl rfl⟩
  · obtain ⟨-, -, -, _, _, _, offers, -⟩ := both.clientSettled.1
    obtain ⟨own, _, rfl, present, isKey, locked, named⟩ :=
      opens_with both.serverSound both.clientSound.profile (both.same.1 ▸ offers) early
    refine ⟨own, ⟨_, both.serverSession, greeted.key⟩, by rw [if_pos rfl, both.inputs.1]; exact locked, ?_⟩
    cases address : client.config.by_address
    · exact .inl (Term.number.inj (names.symm.trans (named address)))
    · obtain same | ⟨corrupt, -⟩ := (both.clientSound.named names).stored _ present
      · exact .inl (by simpa [isKey, eq_comm] using same)
      · exact .inr ⟨⟨_, both.clientSession, pdk⟩, rfl, corrupt⟩

/-- From the stage that mixes SSs in, the secrets of both need the server's key. -/
theorem serverKey {stage} (mixed : stage = .handshake → client.UsesStoredKey) (is : server.Is name)
    (known : Public later (storySecret our ours stage) ∨ Public later (storySecret their theirs stage)) :
    later.Corrupt name := by
  have inputs : Public later our.early ∧ (ours.stored_key_accepted = false → Public later our.middle) := by
    have past (full : ours.stored_key_accepted = false) : stage ≠ .handshake := fun first => by
      obtain ⟨_, current, pdk⟩ := mixed first
      simp [Option.mem_unique both.clientSession current, pdk] at full
    obtain known | known := known
    · exact ⟨known.inputs.1, fun full => known.inputs.2.2.1 (past full) full⟩
    · exact ⟨both.inputs.1 ▸ known.inputs.1, fun full =>
        both.inputs.2 full ▸ known.inputs.2.2.1 (past full) (both.pdk ▸ full)⟩
  obtain ⟨_, setup⟩ := both.clientSound.setup
  obtain ⟨⟨_, current, key⟩, own, ⟨_, current', key'⟩, locked, -⟩ := And.intro is (both.serverName setup.name)
  cases Option.mem_unique current current'
  cases key.symm.trans key'
  cases pdk : ours.stored_key_accepted <;> rw [pdk] at locked
  · exact locked _ (inputs.2 pdk)
  · exact locked _ inputs.1

/-- Both hold the secret of the server's encapsulation to the client's own key share. -/
theorem ephemeral {transcript} (known : Public later our.SSe ∨ Public later their.SSe) :
    Handshake.LostEphemeral ⟨transcript, our.hello, our.answer⟩ later := by
  obtain ⟨-, -, -, _, _, _, offers, found, -, opened, -⟩ := both.clientSettled.1
  obtain ⟨_, _, shares, secret, answer⟩ := both.serverSettled.1.answer
  obtain rfl := shares_with both.clientSound.profile (both.same.1 ▸ offers) shares
  obtain ⟨use, ephemeral, rfl⟩ := own_share offers.1
  have share := (read_answerWith both.serverSound.setup.profile).1.symm.trans (answer ▸ both.same.2.1 ▸ found)
  cases share
  refine ⟨_, _, _, _, found, Or.imp (Public.revealed · ephemeral) (Public.revealed · (by simp)) ?_⟩
  rw [← ok_injective opened, secret] at known
  exact known.elim (·.decapsulated) id

theorem everything {transcript} (known : Public later (storySecret our ours .main)) :
    LostEverything later client server ⟨transcript, our.hello, our.answer⟩ where
  ephemeral := both.ephemeral (.inl known.inputs.2.1)
  server _ is := both.serverKey (stage := .main) (absurd · (by decide)) is (.inl known)
  client name := by
    rintro ⟨_, current, authenticated, present⟩
    cases Option.mem_unique both.clientSession current
    rw [both.authenticated] at authenticated
    obtain ⟨_, _, chain, locked, -⟩ := both.serverSound.certified both.serverSettled authenticated
    obtain ⟨-, ⟨⟩⟩ := chainOf_injective.1 (chain.symm.trans (both.chain authenticated present))
    exact locked _ (both.last ▸ known.inputs.2.2.2 rfl)

theorem sameHandshake {transcript} (sameFirst : client.first = server.first)
    (covers : Covers symbolic standard client.first transcript our.reading) :
    SameHandshake client server ⟨transcript, our.hello, our.answer⟩ := by
  obtain ⟨answered, -, -, _, _, _, ⟨-, -, _, _, _, hello, -⟩, -⟩ := both.clientSettled.1
  obtain ⟨_, _, -, -, answer⟩ := both.serverSettled.1.answer
  have offered := received_iff.1 both.serverSettled.1.read
  refine ⟨⟨_, _, _, ?_, ?_, covers⟩, ⟨both.same.1 ▸ offered, ?_⟩, ⟨received_iff.1 answered, ?_⟩,
    ⟨_, both.clientSession, _, both.serverSession, both.negotiated⟩, fun _ => both.clientName⟩
  · obtain ⟨_, _, opened⟩ := List.exists_cons_of_ne_nil both.clientSound.opened
    simp [ClientRun.first, opened]
  · obtain ⟨_, _, opened⟩ := List.exists_cons_of_ne_nil (List.ne_nil_of_mem offered)
    rw [sameFirst]
    simp [ServerRun.first, opened]
  · dsimp only
    rw [hello]
    exact ⟨rfl, rfl, (read_helloWith both.clientSound.profile).1⟩
  · dsimp only
    rw [both.same.2.1, answer]
    rfl

end Partners

end Kemtls.Security
