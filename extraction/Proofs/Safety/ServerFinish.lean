import Proofs.Safety.ServerFacts

/-! # The server keeps its invariant from its first flight on -/

namespace Kemtls.Server

open kemtls_spec server crypto key_schedule handshake connected output message extension authentication

variable {B : Type} {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs : List (Output B)} {p : Progress B} {story : Story B} {identity : Identity B}

/-- The invariant holds after the transition `result`, for a server that gave `earlier` before it. -/
local notation "Keeps " result:max " after " earlier:max =>
  Post result fun next => Invariant c config coins inbox first (earlier ++ rust_primitives.hax.Tuple2._1 next)
    (rust_primitives.hax.Tuple2._0 next)

attribute [local simp] Story.plan Finish.secret Accepted

theorem encapsulate_to_client_post {chain} : Post (finish.encapsulate_to_client.fn c config coins chain) fun made =>
    ∃ key, c.validate_chain .Client chain = .Ok key ∧
      encapsulate_to.fn c config.profile .Client key coins.auth_coins = .Ok made := by
  walk [finish.encapsulate_to_client.fn, challenge.fn]
  exact ⟨_, certified_key_post _ ‹_›, ‹_›⟩

/-- The client's chain comes after the server's. -/
theorem Greeted.certificate {session} (greeted : Greeted c config coins inbox identity session story) (chain) :
    Greeted c config coins inbox identity session { story with chains := story.chains ++ [chain] } := by
  refine { greeted with early := ?_ }
  have early := greeted.early
  split <;> simp_all

theorem decapsulate_keeps {message}
    (before : Invariant c config coins inbox first outputs (.WaitKemEncapsulation p identity))
    (decoded : c.decode config.profile raw = .Some (.KemEncapsulation message)) :
    Keeps (finish.S2_decapsulate.fn c config p identity message raw) after outputs := by
  obtain ⟨story, flows, greeted, full, anonymous, secret, log⟩ := before
  simp only [Logged, Story.handshake] at log
  refine .andThen fun SSs opened => ?_
  have challenged := open_encapsulation_post _ opened
  walk []
  · refine ⟨identity, { story with middle := SSs }, { flows with covers := flows.covers.read decoded },
      { greeted with }, fun _ => challenged, full, anonymous, ?_, ?_⟩ <;> simp [secret, log]
  · refine ⟨identity, { story with middle := SSs, last := zero.fn c p.session.suite },
      { flows with covers := flows.covers.read decoded }, ⟨{ greeted with }, fun _ => challenged, rfl⟩, full, ?_, ?_⟩
    all_goals simp [secret, log]

theorem read_certificate_keeps {certificate}
    (before : Invariant c config coins inbox first outputs (.WaitCertificate p))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.Certificate certificate)) :
    Keeps (finish.read_certificate.fn c config coins p certificate raw) after outputs := by
  obtain ⟨identity, story, flows, greeted, challenged, full, -, secret, log⟩ := before
  have covers := flows.covers.read decoded
  have greeted := greeted.certificate certificate.chain
  simp [Logged, secret] at log
  walk [finish.read_certificate.fn, finish.S3_encapsulate_to_client.fn, finish.send_encapsulation.fn, send.fn,
    encode.fn]
  · refine ⟨identity, { story with chains := _, last := zero.fn c p.session.suite }, { flows with covers },
      ⟨{ greeted with }, challenged, rfl⟩, full, ?_, ?_⟩ <;> simp [secret, log]
  · obtain ⟨key, validated, encapsulated⟩ := encapsulate_to_client_post _ ‹finish.encapsulate_to_client.fn .. = _›
    have spoken := Spoken.of (voice := voice c config coins inbox) (.encapsulation encapsulated) ‹_›
    refine ⟨identity, { story with chains := story.chains ++ [certificate.chain], last := (‹Encapsulation B›).secret },
      { flows with covers := covers.sent (message := encapsulation_message.fn c _) ‹_› },
      ⟨{ greeted with }, challenged, List.getLast?_concat, ⟨_, _, read, decoded⟩,
        key, _, validated, encapsulated, rfl⟩, full, ?_, ?_⟩
    all_goals simp [secret, log, spoken]

theorem end_early_data_keeps {exporter}
    (before : Invariant c config coins inbox first outputs (.WaitEndOfEarlyData p exporter))
    (decoded : c.decode config.profile raw = .Some .EndOfEarlyData) :
    Keeps (.Ok (finish.end_early_data.fn c p exporter raw) : Result _ alert.Refusal) after outputs := by
  obtain ⟨identity, story, own, flows, settled, pdk, secret, vouched, exported, log⟩ := before
  refine .ok ⟨identity, story, own, { flows with covers := flows.covers.read decoded }, settled, pdk, secret,
    vouched.later, exported, fun client => follows_append.2 ⟨log client, ?_⟩⟩
  simpa [finish.end_early_data.fn, flows.epoch] using flows.derived

theorem verify_finished_post {tag} (flows : Flows c config first p story) (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Post (verify_finished.fn c config.profile .Client p tag) fun accepted =>
      (∀ plan, Logged c config coins inbox accepted plan) ∧
      Verified c config.profile .Client first story.reading p.session.suite p.secret inbox ⟨p.transcript, raw⟩ := by
  walk [verify_finished.fn]
  exact ⟨by simp, flows.covers, read, tag, decoded, ‹_›⟩

theorem confirm_client_keeps {tag} (before : Invariant c config coins inbox first outputs (.WaitFinished p .None))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Keeps (finish.S4_confirm_client.fn c config p tag raw) after outputs := by
  obtain ⟨identity, story, flows, settled, full, secret, log⟩ := before
  walk [finish.S4_confirm_client.fn, send_finished.fn, send.fn, encode.fn]
  obtain ⟨quiet, verified⟩ := verify_finished_post (coins := coins) flows read decoded _ ‹_›
  rw [← full] at secret log
  refine ⟨identity, story, ⟨c.absorb p.transcript raw, _⟩, _, settled,
    secret ▸ (⟨flows.covers.read decoded, ‹_›, ?_, ?_⟩ : Vouched c _ _ _ _ p.session.suite p.secret _ _),
    secret ▸ verified, ?_, follows_append.2 ⟨log _ _ _, ?_⟩⟩
  all_goals simp [secret, quiet]

theorem confirm_stored_key_keeps {tag exporter}
    (before : Invariant c config coins inbox first outputs (.WaitFinished p (.Some exporter)))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Keeps (finish.S2P_confirm_client.fn c config p exporter tag raw) after outputs := by
  obtain ⟨identity, story, own, flows, settled, pdk, secret, vouched, exported, log⟩ := before
  walk [finish.S2P_confirm_client.fn]
  obtain ⟨quiet, verified⟩ := verify_finished_post (coins := coins) flows read decoded _ ‹_›
  rw [← pdk] at secret
  rw [secret] at vouched verified exported
  refine ⟨identity, story, own, _, settled, vouched.later, verified, exported, follows_append.2 ⟨?_, ?_⟩⟩
  · simpa [pdk] using log _
  · simp [secret, quiet]

end Kemtls.Server
