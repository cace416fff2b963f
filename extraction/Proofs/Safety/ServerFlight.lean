import Proofs.Safety.ServerFinish

/-! # The server's first flight establishes its invariant -/

namespace Kemtls.Server

open kemtls_spec server crypto key_schedule handshake connected output message extension authentication

variable {B : Type} {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs : List (Output B)} {pending : Pending B} {known : KnownKey B} {unread : Bool}

local notation "Keeps " result:max " after " earlier:max =>
  Post result fun next => Invariant c config coins inbox first (earlier ++ rust_primitives.hax.Tuple2._1 next)
    (rust_primitives.hax.Tuple2._0 next)

attribute [local simp] Story.plan Finish.secret Accepted

theorem Opens.own {hello identity SSs} (opens : Opens c config hello identity SSs) : identity ∈ config.identities :=
  have ⟨_, names, _⟩ := opens
  names.1

variable (c config coins inbox first) in
/-- What holds after ServerHello and EncryptedExtensions, which gave `outputs`. -/
structure AtHandshake (terms : answer.Terms B) (outputs : List (Output B)) (p : Progress B) (story : Story B) :
    Prop where
  flows : Flows c config first p story
  pdk : p.session.stored_key_accepted = alert.is_present.fn terms.ss_s
  anonymous : p.session.client_authenticated = false
  secret : p.secret = story.handshake c p.session.suite
  /-- In a full handshake, the server's chain is still to come. -/
  greeted : ∀ chains, (terms.ss_s = .None → chains.head? = some terms.identity.chain) →
    Greeted c config coins inbox terms.identity p.session { story with chains }
  log : ∀ authenticated main client server vouched, Logged c config coins inbox outputs
    ⟨p.session.suite, story.handshake c p.session.suite, authenticated, main, client, server, vouched⟩

theorem greeting_post {terms : answer.Terms B} {request chains} (ready : Answerable c config coins inbox first pending)
    (own : terms.identity ∈ config.identities)
    (opens : ∀ SSs, terms.ss_s = .Some SSs → Opens c config pending.hello terms.identity SSs)
    (covers : Covers c config.profile first (answer.transcript_before_hello.fn c pending terms)
      ⟨pending.hello, request, [], chains⟩) :
    Post (answer.send_server_hello.fn c config coins pending terms) fun hello =>
    Post (answer.send_encrypted_extensions.fn c config hello._0 terms.identity) fun extensions =>
      ∃ story, story.chains = chains ∧
        AtHandshake c config coins inbox first terms (hello._1 ++ extensions._1) extensions._0 story := by
  walk [answer.send_server_hello.fn, answer.send_encrypted_extensions.fn, send.fn, encode.fn]
  have hello : c.encode _ (.ServerHello (answerWith config coins _ _ _ _ _ _ _)) = _ := ‹_›
  have extensions : c.encode _ (.EncryptedExtensions (extensionsWith config _ _ _)) = _ := ‹_›
  have spokenHello := Spoken.of (voice := voice c config coins inbox) (.answer ready.read ready.shares) hello
  have spokenExtensions := Spoken.of (voice := voice c config coins inbox) (.extensions ready.protocol) extensions
  refine ⟨⟨pending.hello, _, _, chains, answer.early_input.fn c pending.choice.suite terms, pending.share.secret,
    coins.random, coins.random⟩, rfl, ⟨(covers.sent hello).sent extensions, rfl, _, rfl⟩, rfl, rfl, rfl,
    fun chains certified => ⟨ready.read, own, rfl, ⟨_, _, ready.shares, rfl, rfl⟩, ⟨_, rfl⟩, ?_⟩, ?_⟩
  · cases stored : terms.ss_s <;> simp [answer.early_input.fn, stored, opens, certified]
  · simp [spokenHello, spokenExtensions]

theorem answer_hello_keeps (log : ∀ plan, Logged c config coins inbox outputs plan)
    (ready : Answerable c config coins inbox first pending) :
    Keeps (answer.S1_answer_hello.fn c config coins pending unread) after outputs := by
  obtain ⟨_, covers⟩ := ready.covers
  walk [answer.S1_answer_hello.fn, answer.request_certificate.fn, send.fn, encode.fn]
  all_goals
    have own := ready.identity _ ‹_›
    obtain ⟨story, chains, flows, full, anonymous, secret, greeted, flight⟩ :=
      greeting_post (terms := ⟨_, .None, .None, false⟩) ready own nofun covers _ ‹_› _ ‹_›
    have certificate : c.encode _ (certificate_message.fn c _) = _ := ‹_›
    have spoken := Spoken.of (voice := voice c config coins inbox) (.certificate own) certificate
    have key := flows.derived
    simp only [Logged, Story.handshake, follows_append] at flight key
  · have asked := Spoken.of (voice := voice c config coins inbox) .request ‹_›
    refine ⟨_, ?_, greeted (story.chains ++ [_]) fun _ => by rw [chains]; rfl, full, anonymous, secret, ?_⟩
    · exact { flows with covers := (flows.covers.sent (message := .CertificateRequest _) ‹_›).sent certificate }
    · simp [log, flight, spoken, asked, flows.epoch, key]
  · refine ⟨_, ?_, greeted (story.chains ++ [_]) fun _ => by rw [chains]; rfl, full, anonymous, secret, ?_⟩
    · exact { flows with covers := flows.covers.sent certificate }
    · simp [log, flight, spoken, flows.epoch, key]

variable (c config coins inbox) in
/-- The server read this early Certificate, and encapsulated SSc to it. -/
def Admitted (client : stored_key.EarlyClient B) : Prop :=
  finish.encapsulate_to_client.fn c config coins client.chain = .Ok client.ss_c ∧ client.raw ∈ inbox ∧
  ∃ context, c.decode config.profile client.raw = .Some (.Certificate ⟨context, client.chain⟩)

/-- PDK, up to the Main secret. -/
theorem stored_key_main_post {client earlyData} (ready : Answerable c config coins inbox first pending)
    (opens : Opens c config pending.hello known.identity known.ss_s)
    (admitted : ∀ early, client = .Some early → Admitted c config coins inbox early) :
    Post (answer.send_server_hello.fn c config coins pending
      ⟨known.identity, .Some known.ss_s, stored_key.certificate_of.fn client, earlyData⟩) fun hello =>
    Post (answer.send_encrypted_extensions.fn c config hello._0 known.identity) fun extensions =>
    Post (stored_key.authenticate_early_client.fn c config extensions._0 client) fun ⟨p, main⟩ =>
      ∃ story, Flows c config first p story ∧ Settled c config coins inbox known.identity p.session story ∧
        p.session.stored_key_accepted = true ∧ p.secret = story.main c p.session.suite true ∧
        ∀ client server, Logged c config coins inbox (hello._1 ++ extensions._1 ++ main)
          (story.plan c p.session.suite true client server true) := by
  obtain ⟨_, covers⟩ := ready.covers
  intro hello sentHello ⟨p, extensions⟩ sentExtensions
  obtain early | _ := client
  · obtain ⟨checked, read, _, decoded⟩ := admitted _ rfl
    obtain ⟨key, validated, encapsulated⟩ := encapsulate_to_client_post _ checked
    obtain ⟨story, chains, flows, pdk, -, secret, greeted, flight⟩ :=
      greeting_post (terms := ⟨known.identity, .Some known.ss_s, .Some early.raw, earlyData⟩) ready opens.own
        (by rintro _ ⟨⟩; exact opens) (covers.read decoded) _ sentHello _ sentExtensions
    walk [stored_key.authenticate_early_client.fn, finish.send_encapsulation.fn, send.fn, encode.fn]
    have spoken := Spoken.of (voice := voice c config coins inbox) (.encapsulation encapsulated) ‹_›
    refine ⟨{ story with last := early.ss_c.secret },
      { flows with covers := flows.covers.sent (message := encapsulation_message.fn c _) ‹_› },
      ⟨{ greeted story.chains nofun with }, fun full => (nomatch pdk.symm.trans full), congrArg List.getLast? chains,
        ⟨_, _, read, decoded⟩, key, _, validated, encapsulated, rfl⟩, pdk, congrArg (next_secret.fn c _ · _) secret,
      fun _ _ => follows_append.2 ⟨flight _ _ _ _ _, by simp [spoken]⟩⟩
  · obtain ⟨story, -, flows, pdk, -, secret, greeted, flight⟩ :=
      greeting_post (terms := ⟨known.identity, .Some known.ss_s, .None, earlyData⟩) ready opens.own
        (by rintro _ ⟨⟩; exact opens) covers _ sentHello _ sentExtensions
    exact .ok ⟨{ story with last := zero.fn c p.session.suite }, { flows with },
      ⟨{ greeted story.chains nofun with }, fun full => (nomatch pdk.symm.trans full), rfl⟩, pdk,
      congrArg (next_secret.fn c _ · _) secret, fun _ _ => follows_append.2 ⟨flight _ _ _ _ _, by simp⟩⟩

theorem Answerable.earlyKey {label suite hash} (ready : Answerable c config coins inbox first pending)
    (opens : Opens c config pending.hello known.identity known.ss_s) :
    EarlyKey c (voice c config coins inbox) label
      (derive_secret.fn c suite (early_secret.fn c suite known.ss_s) label hash) :=
  .of ⟨_, _, ready.read, opens⟩

theorem answer_stored_key_keeps {client}
    (before : Invariant c config coins inbox first outputs (.WaitEarlyCertificate pending known))
    (admitted : ∀ early, client = .Some early → Admitted c config coins inbox early) :
    Keeps (stored_key.S1P_answer_stored_key.fn c config coins pending known client unread) after outputs := by
  obtain ⟨log, ready, opens⟩ := before
  walk [stored_key.S1P_answer_stored_key.fn, send_finished.fn, send.fn, encode.fn]
  all_goals
    obtain ⟨story, flows, settled, pdk, secret, flight⟩ := stored_key_main_post ready opens admitted _ ‹_› _ ‹_› _ ‹_›
    have finished : c.encode _ (.Finished _) = _ := ‹_›
    have key := flows.derived
    refine ⟨_, story, ⟨_, _⟩, { flows with covers := flows.covers.sent finished }, settled, pdk, secret,
      ⟨flows.covers, finished, by simp, by simp⟩, rfl, fun _ => ?_⟩
    simp at flight key
    simp [log, flight, secret, flows.epoch, key, ready.earlyKey opens]

theorem answer_without_certificate_keeps
    (before : Invariant c config coins inbox first outputs (.WaitEarlyCertificate pending known)) :
    Keeps (stored_key.answer_without_certificate.fn c config coins pending known unread) after outputs := by
  walk [stored_key.answer_without_certificate.fn]
  · exact answer_hello_keeps before.1 before.2.1 _ ‹_›
  · exact answer_stored_key_keeps (client := .None) before nofun _ ‹_›

theorem read_early_certificate_keeps {certificate}
    (before : Invariant c config coins inbox first outputs (.WaitEarlyCertificate pending known))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.Certificate certificate)) :
    Keeps (stored_key.read_early_certificate.fn c config coins pending known certificate raw) after outputs := by
  walk [stored_key.read_early_certificate.fn]
  · refine answer_stored_key_keeps before ?_ _ ‹_›
    rintro _ ⟨⟩
    exact ⟨‹_›, read, _, decoded⟩
  · exact answer_without_certificate_keeps before _ ‹_›

theorem choose_handshake_keeps (log : ∀ plan, Logged c config coins inbox outputs plan)
    (ready : Answerable c config coins inbox first pending) :
    Keeps (hello.choose_handshake.fn c config coins pending) after outputs := by
  have opening {identity stored SSs} (chosen : pending.choice.stored_identity = .Some identity)
      (offered : stored_key.fn pending.hello.extensions config.profile = .Some stored)
      (opened : decapsulate_as.fn c config.profile .Server identity.public_key.kem identity.private_key
        stored.ciphertext = .Ok SSs) : Opens c config pending.hello identity SSs := by
    obtain ⟨_, names⟩ := ready.stored _ chosen
    cases offered.symm.trans names.2.1
    exact ⟨_, names, opened⟩
  walk [hello.choose_handshake.fn, stored_key.open_stored_key.fn, open_ciphertext.fn]
  · have opens := opening ‹_› ‹_› ‹_›
    exact ⟨by simp [log, ready.earlyKey (known := ⟨_, _⟩) opens], ready, opens⟩
  · exact answer_without_certificate_keeps (known := ⟨_, _⟩) ⟨log, ready, opening ‹_› ‹_› ‹_›⟩ _ ‹_›
  · exact answer_hello_keeps log ready _ ‹_›

end Kemtls.Server
