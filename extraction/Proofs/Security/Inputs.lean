import Proofs.Security.Soundness

/-! # What it takes to learn SSe, SSs or SSc -/

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake extension

variable {w : World} {client : ClientRun} {server : ServerRun} {session : Session Term} {story : Story Term}
  {name : Nat} {secret : Term}

theorem ok_injective {T E : Type} {one two : T} (same : (.Ok one : Result T E) = .Ok two) : one = two := by
  cases same; rfl

/-- `secret` was encapsulated, with coins that never leak, to the public half of `key`. -/
def Locked (key secret : Term) : Prop := ∀ later, Public later secret → Public later key

theorem locked {owner key role id use} (hidden : use = .auth ∨ use = .storedKey) :
    Locked key (authSecret owner (.shared key (.coin role id use))) := by
  rcases hidden with rfl | rfl <;> simp [Locked]

/-- If the name is not corrupt in `w`, then `secret` needs its long-term key, now and later. -/
def Guarded (w : World) (name : Nat) (secret : Term) : Prop := ¬w.Corrupt name → Locked (.longTerm name) secret

theorem Locked.guarded {key} (locked : Locked key secret) (issued : Public w (.certificate name (.publicKey key))) :
    Guarded w name secret := fun honest => by
  obtain ⟨⟨⟩⟩ | ⟨corrupt, -⟩ := issued
  · exact locked
  · exact absurd corrupt honest

theorem Guarded.corrupt (guarded : Guarded w name secret) (known : Public w secret) : w.Corrupt name :=
  Classical.byContradiction fun honest => honest (guarded honest w known)

/-! ## The client's view -/

theorem ClientRun.Sound.named (sound : client.Sound w) (names : client.Names name) :
    ClientSetup (Public w) client.config name := by
  obtain ⟨_, setup⟩ := sound.setup
  cases setup.name.symm.trans names
  exact setup

theorem ClientRun.Sound.stored (sound : client.Sound w)
    (origin : (Client.origins symbolic client.config (clientCoins client.id) client.received).storedSSs secret) :
    ∃ stored key, client.config.stored_key = .Some stored ∧ stored.key = .publicKey key ∧ Locked key secret := by
  obtain ⟨stored, _, present, ok, rfl⟩ := origin
  obtain ⟨key, isKey, rfl⟩ := encapsulate_to_ok (sound.profile ▸ ok)
  exact ⟨stored, key, present, isKey, locked (owner := .Server) (role := .Client) (id := client.id) (.inr rfl)⟩

theorem ClientRun.Sound.stored_guarded (sound : client.Sound w) (names : client.Names name)
    (origin : (Client.origins symbolic client.config (clientCoins client.id) client.received).storedSSs secret) :
    Guarded w name secret :=
  have ⟨_, _, present, isKey, locked⟩ := sound.stored origin
  locked.guarded (isKey ▸ (sound.named names).stored _ present)

theorem Client.Greeted.origin (greeted : client.Greeted session story) (pdk : session.stored_key_accepted) :
    (Client.origins symbolic client.config (clientCoins client.id) client.received).storedSSs story.early := by
  obtain ⟨-, -, -, _, _, _, ⟨-, stored, -⟩, -, -, -, early⟩ := greeted
  obtain ⟨made, rfl, same⟩ := (if_pos pdk).mp early
  obtain ⟨key, present, ok⟩ := stored _ rfl
  exact ⟨key, made, present, ok, same.symm⟩

theorem ClientRun.Sound.certified (sound : client.Sound w) (names : client.Names name)
    (challenged : client.Challenged session story)
    (full : session.stored_key_accepted = false) :
    ∃ key, session.peer_chain = chainOf name (.publicKey key) ∧ Locked key story.middle ∧
    Guarded w name story.middle := by
  have origin := (challenged full).2
  obtain ⟨_, received⟩ := origin.1
  obtain ⟨_, key, chain, named, same⟩ := encapsulatedTo_ok origin sound.profile
  cases names.symm.trans (named _ rfl)
  have issued := (public_certificate.1 (sound.read _ (received_iff.1 received))).2
  have locked : Locked key story.middle := same ▸ locked (.inl rfl)
  exact ⟨key, chain, locked, locked.guarded (public_chainOf.1 (chain ▸ issued))⟩

/-- From the stage that mixes SSs in, a client's secrets need the server's key. -/
theorem ClientRun.Sound.guarded {stage} (sound : client.Sound w) (names : client.Names name)
    (facts : client.Facts stage session story) (mixed : stage = .handshake → session.stored_key_accepted) :
    Guarded w name (storySecret story session stage) := fun honest later known => by
  obtain ⟨early, -, middle, -⟩ := known.inputs
  cases pdk : session.stored_key_accepted
  · have past : stage ≠ .handshake := fun first => by simp [mixed first] at pdk
    obtain ⟨_, -, -, guarded⟩ := sound.certified names (facts.2.1 past) pdk
    exact guarded honest later (middle past pdk)
  · exact sound.stored_guarded names (Client.Greeted.origin facts.1 pdk) honest later early

theorem own_share {id group pair} (own : OwnShare symbolic (clientCoins id) group pair) :
    ∃ use ∈ [Use.share, .retryShare], pair = ⟨.coin .Client id use, .publicKey (.coin .Client id use)⟩ := by
  rcases own with ⟨⟨⟩⟩ | ⟨⟨⟩⟩ <;> exact ⟨_, by simp, rfl⟩

theorem Public.revealed {role id use} (known : Public w (.coin role id use))
    (ephemeral : use ∈ [Use.share, .retryShare]) :
    .coin role id use ∈ w.revealed := by
  cases use <;> simp_all

theorem lostEphemeral {use} (ephemeral : use ∈ [Use.share, .retryShare])
    (known : Public w (.coin .Client client.id use) ∨ Public w (.coin .Server server.id .share)) :
    LostEphemeral w client server := by
  obtain known | known := known
  · exact ⟨_, known.revealed ephemeral, by cases use <;> simp_all⟩
  · exact ⟨_, known.revealed (by simp), by simp⟩

/-- Of what a server sends, only a ServerHello with its own encapsulation has a key share. -/
theorem ServerRun.Sound.own_answer {hello share} (sound : server.Sound w)
    (own : wire (.ServerHello hello) ∈ sent server.outputs)
    (found : key_share.fn hello.extensions = .Some share) :
    ∃ recipient, share.value = (encapsulation recipient (.coin .Server server.id .share)).ciphertext := by
  obtain ⟨⟨_, account⟩, _, given⟩ := And.intro sound.account (mem_sent.1 own)
  obtain says | ⟨_, _, ⟨⟩⟩ := account.says given
  generalize same : Message.ServerHello hello = message at says
  cases says <;> cases same
  case inl.retry.refl => simp [key_share.fn] at found
  case inl.answer.refl shares =>
    obtain ⟨_, _, -, -, ok⟩ := shares
    obtain ⟨recipient, -, rfl⟩ := encapsulate_ok ok
    cases (read_answerWith sound.setup.profile).1.symm.trans found
    exact ⟨recipient, rfl⟩

theorem Client.Greeted.passive (greeted : client.Greeted session story) (partner : server.Sound w)
    (hears : client.HearsOnly server)
    (known : Public w story.SSe) : LostEphemeral w client server := by
  obtain ⟨received, -, -, _, _, share, ⟨own, -⟩, found, -, opened, -⟩ := greeted
  obtain ⟨use, ephemeral, rfl⟩ := own_share own
  obtain ⟨_, honest⟩ := partner.own_answer (hears _ _ (received_iff.1 received) found) found
  rw [← ok_injective opened, honest] at known
  exact lostEphemeral ephemeral known.decapsulated

/-! ## The server's view -/

theorem ClientRun.Sound.own_offer {hello} (sound : client.Sound w)
    (own : wire (.ClientHello hello) ∈ sent client.outputs) :
    ∃ group pair stored, Client.Offers symbolic client.config
    (clientCoins client.id) client.received hello group pair stored := by
  obtain ⟨⟨_, account⟩, _, given⟩ := And.intro sound.account (mem_sent.1 own)
  obtain says | ⟨_, _, ⟨⟩⟩ := account.says given
  generalize same : Message.ClientHello hello = message at says
  cases says <;> cases same
  exact ⟨_, _, _, ‹_›⟩

/-- A server's encapsulation to a client's own ClientHello goes to that client's key share. -/
theorem shares_with {hello group pair stored chosen made id} (used : client.config.profile = standard)
    (offers : Client.Offers symbolic client.config (clientCoins client.id) client.received hello group pair stored)
    (shares : Server.Shares symbolic (serverCoins id) hello chosen made) :
    made = encapsulation pair.private_key (.coin .Server id .share) := by
  obtain ⟨own, -, _, _, _, rfl, -⟩ := offers
  obtain ⟨_, -, rfl⟩ := own_share own
  obtain ⟨_, _, listed, found, ok⟩ := shares
  cases (read_helloWith used).2.1.symm.trans listed
  simp only [base.list.firstUnder] at found
  split at found <;> cases found
  exact (ok_injective ok).symm

theorem Server.Greeted.passive {identity} (greeted : server.Greeted identity session story) (partner : client.Sound w)
    (hears : server.HearsOnly client) (known : Public w story.SSe) : LostEphemeral w client server := by
  obtain ⟨_, _, _, offers⟩ := partner.own_offer (hears _ (received_iff.1 greeted.read))
  obtain ⟨_, _, shares, same, -⟩ := greeted.answer
  obtain ⟨use, ephemeral, rfl⟩ := own_share offers.1
  rw [same, shares_with partner.profile offers shares] at known
  exact lostEphemeral ephemeral known

/-- A server that opens a client's own ClientHello has the key that the client stored. -/
theorem opens_with {hello group pair stored identity} (sound : server.Sound w) (used : client.config.profile = standard)
    (offers : Client.Offers symbolic client.config (clientCoins client.id) client.received hello group pair stored)
    (opens : Server.Opens symbolic server.config hello identity secret) :
    ∃ own key, identity = identityOf own ∧ client.config.stored_key = .Some key ∧ key.key = .publicKey (.longTerm own) ∧
      Locked (.longTerm own) secret ∧ (client.config.by_address = false → client.Names own) := by
  obtain ⟨-, origin, _, _, _, rfl, -⟩ := offers
  obtain ⟨_, ⟨listed, found, fingerprint, covered⟩, ok⟩ := opens
  obtain ⟨own, rfl⟩ := sound.setup.identities _ listed
  rw [sound.setup.profile] at found ok
  obtain ⟨key, made, present, rfl, rfl⟩ := (read_helloWith used).2.2.2 _ found
  obtain ⟨_, -, encapsulated⟩ := origin _ rfl
  obtain ⟨_, -, rfl⟩ := encapsulate_to_ok (used ▸ encapsulated)
  refine ⟨own, key, rfl, present, (Term.digest.inj (equal_iff.1 fingerprint)).symm, fun later known => ?_, fun named =>
    ?_⟩
  · rw [decapsulate_as_ok ok, public_authSecret] at known
    exact known.decapsulated.resolve_right (by simp [clientCoins])
  · exact covers_name_iff.1 (covered _ ((read_helloWith used).2.2.1
      (by simp [kemtls_spec.client.offer.names_the_server.fn, named, present])))

theorem ServerRun.Sound.certified {identity} (sound : server.Sound w) (settled : server.Settled identity session story)
    (authenticated : session.client_authenticated) : ∃ name key, session.peer_chain = chainOf name (.publicKey key) ∧
      Locked key story.last ∧ Guarded w name story.last ∧ ∀ suite, story.last ≠ zero.fn symbolic suite := by
  obtain ⟨-, origin⟩ := (if_pos authenticated).mp settled.2.2
  obtain ⟨_, received⟩ := origin.1
  obtain ⟨name, key, chain, -, same⟩ := encapsulatedTo_ok origin sound.setup.profile
  have issued := (public_certificate.1 (sound.read _ (received_iff.1 received))).2
  have locked : Locked key story.last := same ▸ locked (.inl rfl)
  exact ⟨name, key, chain, locked, locked.guarded (public_chainOf.1 (chain ▸ issued)), by simp [same]⟩

/-- The Main secret of a server that names a client needs that client's key. -/
theorem ServerRun.Sound.guarded {identity} (sound : server.Sound w) (names : server.Names name)
    (current : session ∈ server.session)
    (settled : server.Settled identity session story) : Guarded w name (storySecret story session .main) :=
    fun honest later known => by
  obtain ⟨_, same, authenticated, _, chain⟩ := names
  cases Option.mem_unique current same
  obtain ⟨_, _, chain', -, guarded, -⟩ := sound.certified settled authenticated
  obtain ⟨rfl, -⟩ := chainOf_injective.1 (chain.symm.trans chain')
  exact guarded honest later (known.inputs.2.2.2 rfl)

end Kemtls.Security
