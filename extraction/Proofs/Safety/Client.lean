import Proofs.Safety.ClientHello

/-! # Every step of the client keeps its invariant -/

namespace Kemtls.Client

open kemtls_spec client crypto key_schedule handshake connected output message extension authentication

variable {B : Type} {c : Primitives B} {config : Config B} {coins : Randomness B} {inbox : List B} {first raw : B}
  {outputs more : List (Output B)} {p : Progress B} {story : Story B} {SSc : Maybe B}

attribute [local simp] Story.plan Finish.secret Accepted

/-- What the Main secret asks of its last input. -/
abbrev Proves (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B) (p : Progress B)
    (story : Story B) (SSc : Maybe B) : Prop :=
  ∀ secret, SSc = .Some secret → OwnLast config story ∧ (origins c config coins inbox).SSc p.session.peer_chain secret

theorem BeforeMain.main (before : BeforeMain c config coins inbox first outputs p story)
    (origin : Proves c config coins inbox p story SSc) :
    let next := (enter_main.fn c p SSc)._0
    ∃ story, Flows c config first next story ∧ Settled c config coins inbox next.session story ∧
      next.secret = story.main c p.session.suite p.session.stored_key_accepted ∧
      ∀ client server vouched, Logged c config coins inbox outputs
        (story.plan c p.session.suite p.session.stored_key_accepted client server vouched) := by
  obtain ⟨flows, greeted, negotiated, challenged, secret, log⟩ := before
  rw [secret] at log
  obtain last | _ := SSc
  · exact ⟨{ story with last }, { flows with }, ⟨greeted, negotiated, challenged, origin _ rfl⟩,
      by simp [secret], log _⟩
  · exact ⟨{ story with last := zero.fn c p.session.suite }, { flows with }, ⟨greeted, negotiated, challenged, rfl⟩,
      by simp [secret], log _⟩

/-- In PDK the client waits for the server's Finished before it sends its own. -/
theorem BeforeMain.wait (before : BeforeMain c config coins inbox first outputs p story)
    (pdk : p.session.stored_key_accepted) (origin : Proves c config coins inbox p story SSc) :
    Invariant c config coins inbox first (outputs ++ (enter_main.fn c p SSc)._1)
      (.WaitFinished (enter_main.fn c p SSc)._0) := by
  obtain ⟨story, flows, settled, secret, log⟩ := before.main origin
  cases SSc <;> exact ⟨story, flows, settled, secret, by simpa [pdk] using log⟩

theorem send_finished_keeps (before : BeforeMain c config coins inbox first (outputs ++ more) p story)
    (full : p.session.stored_key_accepted = false) (origin : Proves c config coins inbox p story SSc) :
    Keeps c config coins inbox first outputs (finish.C3_send_finished.fn c config p SSc more) := by
  obtain ⟨story, flows, settled, secret, log⟩ := before.main origin
  unfold Keeps
  cases SSc <;> walk [finish.C3_send_finished.fn, send_finished.fn, send.fn, encode.fn]
  all_goals
    have covers := flows.covers.sent ‹c.encode _ (.Finished _) = _›
    refine ⟨story, { flows with covers }, settled, secret, ?_⟩
    rw [if_neg (by simp [full])]
    refine ⟨⟨p.transcript, _⟩, ⟨flows.covers, ‹_›, by simp, nofun⟩, fun server => ?_⟩
    simp [full] at secret log
    simp [secret, log]

theorem encrypted_extensions_keeps {expectation extensions}
    (before : Invariant c config coins inbox first outputs (.WaitEncryptedExtensions p expectation))
    (decoded : c.decode config.profile raw = .Some (.EncryptedExtensions extensions)) :
    Keeps c config coins inbox first outputs
      (parameters.read_encrypted_extensions.fn c config p expectation extensions raw) := by
  obtain ⟨story, ⟨flows, greeted, secret, log⟩, early, own, unchained⟩ := before
  let session := { p.session with
    protocol := protocol.fn extensions
    early_data_accepted := p.session.early_data_accepted || has.fn extensions EARLY_DATA }
  let next := { p with session, transcript := c.absorb p.transcript raw }
  have negotiated : Negotiated session { story with extensions } := ⟨rfl, by simp [session, early]⟩
  have keyed {switch : Bool} : AtHandshake c config coins inbox first
      (outputs ++ ([] ++ if switch then [.WriteKey p.client_handshake_key] else [])) next { story with extensions } :=
    ⟨{ flows with covers := flows.covers.read decoded }, greeted, secret, by
      have derived := flows.derived
      simp_all [next, session, flows.epoch]⟩
  have ready (pdk : p.session.stored_key_accepted) {switch : Bool} : BeforeMain c config coins inbox first _ next _ :=
    ⟨(@keyed switch).flows, greeted, negotiated, by simp [Challenged, next, session, pdk],
      by simp [next, session, secret, pdk], (@keyed switch).log _⟩
  unfold Keeps
  walk [parameters.read_encrypted_extensions.fn]
  · have full : p.session.stored_key_accepted = false := by simpa using ‹(!_) = true›
    exact ⟨_, keyed, negotiated, full, unchained full⟩
  all_goals have pdk : p.session.stored_key_accepted := by simpa using ‹¬(!_) = true›
  · exact ⟨_, ready pdk, own⟩
  · exact List.append_assoc .. ▸ (ready pdk).wait (SSc := .None) pdk nofun

theorem certificate_request_keeps {request}
    (before : Invariant c config coins inbox first outputs (.WaitCertificateOrRequest p))
    (decoded : c.decode config.profile raw = .Some (.CertificateRequest request)) :
    Keeps c config coins inbox first outputs (parameters.read_certificate_request.fn c config p request raw) := by
  obtain ⟨story, ⟨flows, greeted, secret, log⟩, rest⟩ := before
  unfold Keeps
  walk [parameters.read_certificate_request.fn]
  exact ⟨story, ⟨{ flows with covers := flows.covers.read decoded }, greeted, secret, by simpa using log⟩, rest⟩

theorem suitable_chain_own (config : Config B) (schemes : List u16) :
    finish.suitable_chain.fn config schemes = [] ∨ OwnChain config (finish.suitable_chain.fn config schemes) := by
  unfold finish.suitable_chain.fn
  split
  · split
    · exact .inr ⟨_, ‹_›, rfl⟩
    · exact .inl rfl
  · exact .inl rfl

theorem BeforeMain.certificate {chain epoch} (before : BeforeMain c config coins inbox first outputs p story)
    (own : chain = [] ∨ OwnChain config chain)
    (encoded : c.encode config.profile (certificate_message.fn c chain) = .Some raw) :
    BeforeMain c config coins inbox first (outputs ++ [.Send epoch raw]) (record.fn c p raw)
      { story with chains := story.chains ++ [chain] } := by
  obtain ⟨flows, greeted, negotiated, challenged, secret, log⟩ := before
  have spoken := Spoken.of (voice := voice c config coins inbox) (.certificate own) encoded
  refine ⟨{ flows with covers := flows.covers.sent encoded }, greeted, negotiated, fun full => ?_, secret, ?_⟩
  · exact ⟨by simp [(challenged full).1], (challenged full).2⟩
  · simpa [spoken] using log

theorem answer_request_keeps {schemes} (before : BeforeMain c config coins inbox first (outputs ++ more) p story)
    (full : p.session.stored_key_accepted = false) :
    Keeps c config coins inbox first outputs (finish.answer_request.fn c config p schemes more) := by
  have own := suitable_chain_own config schemes
  unfold Keeps
  walk [finish.answer_request.fn, send.fn, encode.fn]
  all_goals
    have answered := before.certificate (epoch := .AuthenticatedHandshake) own ‹_›
    rw [List.append_assoc] at answered
  · exact send_finished_keeps (SSc := .None) answered full nofun _ ‹_›
  · exact ⟨_, answered, by simpa [OwnLast] using own.resolve_left (by simp_all)⟩

theorem certificate_keeps {request certificate}
    (before : Invariant c config coins inbox first outputs (.WaitCertificateOrRequest p))
    (read : raw ∈ inbox) (decoded : c.decode config.profile raw = .Some (.Certificate certificate)) :
    Keeps c config coins inbox first outputs
      (finish.C2_encapsulate_to_server.fn c config coins p request certificate raw) := by
  obtain ⟨story, ⟨flows, greeted, secret, log⟩, negotiated, full, unchained⟩ := before
  unfold Keeps
  walk [finish.C2_encapsulate_to_server.fn, challenge.fn, send.fn, encode.fn]
  all_goals
    have encapsulated := ‹encapsulate_to.fn _ _ _ _ _ = _›
    have spoken := Spoken.of (voice := voice c config coins inbox) (.encapsulation encapsulated) ‹_›
    let next := { story with chains := story.chains ++ [certificate.chain], middle := ‹Encapsulation B›.secret }
    first
    | refine answer_request_keeps (story := next) ?_ ?_ _ ‹_›
    | refine send_finished_keeps (story := next) (SSc := .None) ?_ ?_ nofun _ ‹_›
    have covers := (flows.covers.read decoded).sent ‹_›
    refine ⟨{ flows with covers }, greeted, negotiated,
      fun _ => ⟨by simp [next, unchained], ⟨_, _, read, decoded⟩,
        _, _, certified_key_post _ ‹_›, encapsulated, rfl⟩, ?_, ?_⟩
    · simp [next, secret, full]
    · simpa [next, spoken] using fun _ => log _ _
    · exact full

theorem encapsulation_keeps {message} (before : Invariant c config coins inbox first outputs (.WaitKemEncapsulation p))
    (decoded : c.decode config.profile raw = .Some (.KemEncapsulation message)) :
    Keeps c config coins inbox first outputs (finish.read_encapsulation.fn c config p message raw) := by
  obtain ⟨story, before, own⟩ := before
  have ready {own_key} : BeforeMain c config coins inbox first outputs
      { p with session := { p.session with own_key }, transcript := c.absorb p.transcript raw } story :=
    { before with flows := { before.flows with covers := before.flows.covers.read decoded } }
  unfold Keeps
  walk [finish.read_encapsulation.fn]
  all_goals have opened := open_encapsulation_post _ ‹_›
  · exact ready.wait ‹_› (SSc := .Some _) (by rintro _ ⟨⟩; exact ⟨own, _, ‹_›, opened⟩)
  · refine send_finished_keeps (story := story) ?_ ?_ ?_ _ ‹_›
    · exact (List.append_nil outputs).symm ▸ ready
    · exact Bool.eq_false_iff.2 ‹_›
    · rintro _ ⟨⟩
      exact ⟨own, _, ‹_›, opened⟩

variable {tag : B} (before : Invariant c config coins inbox first outputs (.WaitFinished p)) (read : raw ∈ inbox)
  (decoded : c.decode config.profile raw = .Some (.Finished tag))

include before read decoded in
theorem confirm_server_keeps (full : ¬p.session.stored_key_accepted) :
    Keeps c config coins inbox first outputs (finish.C4_confirm_server.fn c config p tag raw) := by
  obtain ⟨story, flows, settled, secret, waiting⟩ := before
  obtain ⟨own, vouched, log⟩ := if_neg full ▸ waiting
  unfold Keeps
  walk [finish.C4_confirm_server.fn, verify_finished.fn]
  refine ⟨story, own, ⟨p.transcript, raw⟩, settled, secret ▸ vouched.later,
    ⟨flows.covers, read, tag, decoded, secret ▸ ‹_›⟩, by simp [secret], ?_⟩
  simpa [secret, full] using log _

include before read decoded in
theorem confirm_stored_key_keeps (pdk : p.session.stored_key_accepted) :
    Keeps c config coins inbox first outputs (finish.C2P_confirm_server.fn c config p tag raw) := by
  obtain ⟨story, flows, settled, secret, log⟩ := before
  rw [if_pos pdk] at log
  have covers := flows.covers.read decoded
  unfold Keeps
  walk [finish.C2P_confirm_server.fn, verify_finished.fn, finish.end_early_data.fn,
    finish.send_end_of_early_data.fn, send_finished.fn, send.fn, encode.fn]
  case' _ =>
    have spoken := Spoken.of (voice := voice c config coins inbox) .endOfEarlyData ‹_›
    replace covers := covers.sent ‹c.encode _ .EndOfEarlyData = _›
  all_goals
    have made : OwnFinished c config.profile .Client p.session.suite p.secret ⟨_, _⟩ := ‹c.encode _ (.Finished _) = _›
    rw [secret] at made
    refine ⟨story, _, ⟨p.transcript, raw⟩, settled, ⟨by exact covers, made, ?_, nofun⟩,
      ⟨flows.covers, read, tag, decoded, secret ▸ ‹_›⟩, by simp [secret], ?_⟩
    · simp [secret]
    · have derived := flows.derived
      simp at log derived
      simp [*, flows.epoch]

theorem receive_keeps {state message} (before : Invariant c config coins inbox first outputs state) (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some message) :
    Keeps c config coins inbox first outputs (receive.fn c config coins state message raw) := by
  unfold Keeps
  walk [receive.fn, hello.read_hello.fn]
  · exact retry_hello_keeps before read decoded _ ‹_›
  · exact server_hello_keeps before read decoded _ ‹_›
  · exact encrypted_extensions_keeps before decoded _ ‹_›
  · exact certificate_request_keeps before decoded _ ‹_›
  · exact certificate_keeps before read decoded _ ‹_›
  · exact certificate_keeps (by exact before) read decoded _ ‹_›
  · exact encapsulation_keeps before decoded _ ‹_›
  · exact confirm_stored_key_keeps before read decoded ‹_› _ ‹_›
  · exact confirm_server_keeps before read decoded ‹_› _ ‹_›

/-- Whatever the client receives, its invariant holds. Its transcript starts at the first message that it sent. -/
theorem invariant {received state} (run : Reaches c config coins received state outputs) (read : received ⊆ inbox) :
    Invariant c config coins inbox ((sent outputs).headD coins.random) outputs state := by
  -- A client that fails at the start sends nothing.
  let Good (state : State B) (outputs : List (Output B)) := (∃ refusal, state = .Failed refusal) ∨
    ∃ first, (sent outputs).head? = some first ∧ Invariant c config coins inbox first outputs state
  suffices Good state outputs by
    obtain ⟨_, rfl⟩ | ⟨first, opens, holds⟩ := this
    · trivial
    · simpa [opens] using holds
  induction run with
  | start start =>
    exact start_cases (Q := fun next => Good next._0 next._1) start (fun _ => .inl ⟨_, rfl⟩)
      fun _ started => .inr (send_hello_post _ started)
  | @step _ _ outputs _ _ _ _ step ih =>
    refine step_cases (Q := fun next => Good next._0 (outputs ++ next._1)) step (fun _ => .inl ⟨_, rfl⟩)
      fun message decoded => ?_
    obtain ⟨_, rfl⟩ | ⟨first, opens, holds⟩ := ih (List.append_subset.1 read).1
    · cases message <;> exact .err
    · exact fun _ stepped => .inr ⟨first, by simp [opens], receive_keeps holds (read (by simp)) decoded _ stepped⟩

end Kemtls.Client
