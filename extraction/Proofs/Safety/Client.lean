import Proofs.Safety.SplitPair
import Proofs.Safety.Stages

/-! # The client's invariant: which secrets each state holds, and which keys it may write with -/

namespace Kemtls.Client

open kemtls_spec client key_schedule handshake connected output
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B)

@[simp] def Early (p : Progress B) : Prop :=
  p.session.client_authenticated = false ∧ p.client_handshake_key.epoch = .Handshake

@[simp] def Invariant : State B → Prop
  | .WaitServerHello offer => OwnShare c coins offer.group offer.share ∧
    ∀ made, offer.stored = .Some made → (origins c config coins inbox).storedSSs made.secret
  | .WaitEncryptedExtensions p _ => Early p ∧
    AtHandshake c (origins c config coins inbox) p.session.suite p.session.group p.session.stored_key_accepted p.secret
  | .WaitCertificateOrRequest p | .WaitCertificate p _ => Early p ∧ p.session.stored_key_accepted = false ∧
    AtHandshake c (origins c config coins inbox) p.session.suite p.session.group false p.secret
  | .WaitKemEncapsulation p => Early p ∧
    BeforeMain c (origins c config coins inbox) p.session.suite p.session.group p.session.stored_key_accepted
      p.session.peer_chain p.secret
  | .WaitFinished p key => p.client_handshake_key.epoch = .Handshake ∧
    IsMain c (origins c config coins inbox) p.session p.secret ∧
    ∀ write, key = .Some write → ApplicationKey c config.profile .Client p.session.suite p.secret p.transcript write
  | .Connected connection => IsMain c (origins c config coins inbox) connection.session connection.main ∧
    KeyedFromMain c config.profile .Client .Server connection
  | .Failed _ => True

/-- The application write key that a state holds. -/
@[simp] def writeKey : State B → Maybe (TrafficKey B)
  | .WaitFinished _ key => key
  | .Connected connection => .Some connection.write_key
  | _ => .None

def writeKeys (outputs : List (Output B)) : List (TrafficKey B) :=
  outputs.filterMap fun | .WriteKey key => some key | _ => none

@[simp] theorem writeKeys_nil : writeKeys ([] : List (Output B)) = [] := rfl

@[simp] theorem writeKeys_append {first second : List (Output B)} :
    writeKeys (first ++ second) = writeKeys first ++ writeKeys second := List.filterMap_append

@[simp] theorem writeKeys_cons {output : Output B} {others : List (Output B)} :
    writeKeys (output :: others) = (match output with | .WriteKey key => [key] | _ => []) ++ writeKeys others := by
  cases output <;> rfl

@[simp] theorem writeKeys_ite {condition : Prop} [Decidable condition] {yes no : List (Output B)} :
    writeKeys (if condition then yes else no) = if condition then writeKeys yes else writeKeys no :=
  apply_ite ..

theorem mem_writeKeys {outputs : List (Output B)} {key} (given : .WriteKey key ∈ outputs) :
    key ∈ writeKeys outputs :=
  List.mem_filterMap.2 ⟨_, given, rfl⟩

@[simp] def CarriesNoData (key : TrafficKey B) : Prop := key.epoch ≠ .EarlyData ∧ key.epoch ≠ .Application

/-- The new state is sound, and the only data key that the step installs is the one in it. -/
@[simp] def Sound (next : Tuple2 (State B) (List (Output B))) : Prop :=
  Invariant c config coins inbox next._0 ∧
  ∀ key ∈ writeKeys next._1, CarriesNoData key ∨ writeKey next._0 = .Some key

/-- `key` is `c e traffic`, made from the SSs of the stored key, and the user asked for 0-RTT. -/
def EarlyDataKey (key : TrafficKey B) : Prop :=
  config.early_data ∧ ∃ suite SSs hello, (origins c config coins inbox).storedSSs SSs ∧
    key = ⟨.EarlyData, suite, derive_secret.fn c suite (early_secret.fn c suite SSs) .ClientEarlyTraffic hello⟩

variable {c config coins inbox} {raw : B} {p : Progress B} {outputs : List (Output B)}

attribute [local simp] KeyedFromMain or_imp forall_and

theorem stored_post : Post (hello.encapsulate_to_stored_key.fn c config coins.stored_key_coins)
    fun stored => ∀ made, stored = .Some made → (origins c config coins inbox).storedSSs made.secret := by
  unfold hello.encapsulate_to_stored_key.fn hello.encapsulate_to_key.fn
  split
  · simp only [post_andThen, post_present, post_ok]
    rintro made encapsulated _ ⟨⟩
    exact ⟨_, made, ‹_›, encapsulated, rfl⟩
  · simp

theorem early_certificate_post {offered suite stored transcript} :
    Post (hello.offer_early_certificate.fn c config offered suite stored transcript)
      fun result => ∀ key ∈ writeKeys result._1, CarriesNoData key := by
  unfold hello.offer_early_certificate.fn
  split <;> simp [hello.send_early_certificate.fn]

theorem send_hello_post : Post (hello.send_hello.fn c config coins) fun next =>
    Invariant c config coins inbox next._0 ∧
    ∀ key ∈ writeKeys next._1, CarriesNoData key ∨ EarlyDataKey c config coins inbox key := by
  unfold hello.send_hello.fn
  refine .skip fun _ => .skip fun _ => post_andThen.2 <| post_present.2 fun _ generated =>
    .then (stored_post (inbox := inbox)) fun stored origin =>
    .skip fun _ => .then early_certificate_post fun _ keys => post_ok.2 ⟨⟨.inl generated, origin⟩, ?_⟩
  cases stored <;> cases wanted : config.early_data <;>
    simp [hello.accept_stored_secret.fn, hello.offer_early_data.fn, -CarriesNoData]
  case Some.true =>
    exact ⟨fun key given => .inl (keys key given), .inr ⟨wanted, _, _, _, origin _ rfl, rfl⟩⟩
  all_goals exact fun key given => .inl (keys key given)

theorem retry_share_post {offer : Offer B} {named} (own : OwnShare c coins offer.group offer.share) :
    Post (hello.retry_share.fn c config coins offer named) fun share => OwnShare c coins share._0 share._1 := by
  unfold hello.retry_share.fn
  split
  · exact .skip fun _ => post_andThen.2 <| post_present.2 fun _ generated => post_ok.2 (.inr generated)
  · exact post_ok.2 own

theorem retry_hello_post {offer request} (before : Invariant c config coins inbox (.WaitServerHello offer)) :
    Post (hello.retry_hello.fn c config coins offer request raw) (Sound c config coins inbox) := by
  unfold hello.retry_hello.fn
  iterate 4 refine .skip fun _ => ?_
  refine .then (retry_share_post before.1) fun _ own => ?_
  repeat refine .skip fun _ => ?_
  simpa using ⟨own, before.2⟩

theorem early_input_post {offer suite pdk} (before : Invariant c config coins inbox (.WaitServerHello offer)) :
    Post (hello.early_input.fn c offer suite pdk) fun input =>
      if pdk then (origins c config coins inbox).storedSSs input else input = zero.fn c suite := by
  unfold hello.early_input.fn
  cases pdk <;> cases stored : offer.stored <;> simp_all

theorem read_server_hello_post {offer answer} (before : Invariant c config coins inbox (.WaitServerHello offer))
    (read : Received c config.profile inbox (.ServerHello answer)) :
    Post (hello.read_server_hello.fn c config coins offer answer raw) (Sound c config coins inbox) := by
  unfold hello.read_server_hello.fn
  refine .skip fun _ => .skip fun _ => post_andThen.2 <| post_present.2 fun share found =>
    post_andThen.2 <| post_require.2 fun same => .skip fun _ => .skip fun _ => ?_
  refine .then (early_input_post before) fun input origin =>
    post_andThen.2 <| post_present.2 fun SSe opened => ?_
  have ephemeral : (origins c config coins inbox).SSe offer.group SSe :=
    ⟨_, _, share, before.1, read, found, by simpa using same, opened⟩
  dsimp only
  split <;> refine post_ok.2 ⟨⟨⟨rfl, rfl⟩, SSe, input, rfl, ephemeral, origin⟩, ?_⟩ <;>
    simp +contextual

theorem read_encrypted_extensions_post {expectation extensions}
    (before : Invariant c config coins inbox (.WaitEncryptedExtensions p expectation)) :
    Post (parameters.read_encrypted_extensions.fn c config p expectation extensions raw)
      (Sound c config coins inbox) := by
  unfold parameters.read_encrypted_extensions.fn
  refine .skip fun _ => .skip fun _ => ?_
  dsimp only
  split <;> refine .skip fun _ => .skip fun _ => ?_ <;>
    cases pdk : p.session.stored_key_accepted <;> simp_all +contextual

theorem read_certificate_request_post {request}
    (before : Invariant c config coins inbox (.WaitCertificateOrRequest p)) :
    Post (parameters.read_certificate_request.fn c config p request raw) (Sound c config coins inbox) := by
  unfold parameters.read_certificate_request.fn
  repeat refine .skip fun _ => ?_
  simpa using before

theorem send_client_finished_post {SSc} (before : Sound c config coins inbox ⟨.WaitKemEncapsulation p, outputs⟩)
    (origin : ∀ secret, SSc = .Some secret → (origins c config coins inbox).SSc p.session.peer_chain secret) :
    Post (finish.send_client_finished.fn c config p SSc outputs) (Sound c config coins inbox) := by
  cases SSc <;> simp_all +contextual [finish.send_client_finished.fn] <;>
    exact fun _ encoded => .derived (.sent encoded)

theorem answer_request_post {schemes} (before : Sound c config coins inbox ⟨.WaitKemEncapsulation p, outputs⟩) :
    Post (finish.answer_request.fn c config p schemes outputs) (Sound c config coins inbox) := by
  unfold finish.answer_request.fn
  simp only [send.fn, handshake.encode.fn, post_andThen, post_present, post_ok, post_ite]
  refine fun _ _ => ⟨fun _ => send_client_finished_post ?_ nofun, fun _ => ?_⟩ <;> simpa using before

theorem encapsulate_to_server_post {request certificate}
    (before : Invariant c config coins inbox (.WaitCertificateOrRequest p)) :
    Post (finish.encapsulate_to_server.fn c config coins p request certificate raw) (Sound c config coins inbox) := by
  unfold finish.encapsulate_to_server.fn
  refine .skip fun _ => .skip fun _ => .then encapsulate_to_chain_post fun made
    (origin : (origins c config coins inbox).certifiedSSs certificate.chain made.secret) => ?_
  simp only [send.fn, handshake.encode.fn, post_andThen, post_present, post_ok]
  intro _ _
  cases request
  · exact answer_request_post (by simp_all)
  · exact send_client_finished_post (by simp_all) nofun

theorem read_encapsulation_post {message} (before : Invariant c config coins inbox (.WaitKemEncapsulation p)) :
    Post (finish.read_encapsulation.fn c config p message raw) (Sound c config coins inbox) := by
  unfold finish.read_encapsulation.fn
  refine post_andThen.2 <| post_present.2 fun identity own => .then open_encapsulation_post fun SSc opened => ?_
  have origin : (origins c config coins inbox).SSc p.session.peer_chain SSc := ⟨identity, own, opened⟩
  refine post_ite.2 ⟨fun _ => ?_, fun _ => send_client_finished_post ?_ ?_⟩ <;> simp_all

theorem confirm_server_post {key tag} (before : Invariant c config coins inbox (.WaitFinished p (.Some key)))
    (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Post (finish.confirm_server.fn c config p key tag raw) (Sound c config coins inbox) := by
  have written := (before.2.2 key rfl).later [raw]
  simp_all [finish.confirm_server.fn]
  exact ⟨fun _ valid => .derived (.verified decoded valid), fun _ valid => ⟨_, .verified decoded valid, rfl⟩⟩

theorem confirm_stored_key_server_post {tag} (before : Invariant c config coins inbox (.WaitFinished p .None))
    (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Post (finish.confirm_stored_key_server.fn c config p tag raw) (Sound c config coins inbox) := by
  cases early : p.session.early_data_accepted <;>
    simp_all +contextual [finish.confirm_stored_key_server.fn, finish.end_early_data.fn,
      finish.send_end_of_early_data.fn] <;>
    refine ⟨?_, ?_, ?_⟩ <;> intro _ valid <;> intros <;> first
      | exact .derived (.sent ‹_›)
      | exact .derived (.verified decoded valid)
      | exact ⟨_, .verified decoded valid, rfl⟩

theorem receive_post {state message} (before : Invariant c config coins inbox state) (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) (Sound c config coins inbox) := by
  unfold receive.fn
  split_pair
  · exact post_ite.2 ⟨fun _ => retry_hello_post before, fun _ => read_server_hello_post before ⟨raw, read, decoded⟩⟩
  · exact read_encrypted_extensions_post before
  · exact read_certificate_request_post before
  · exact encapsulate_to_server_post (request := .None) before
  · exact encapsulate_to_server_post (request := .Some _) before
  · exact read_encapsulation_post before
  · exact confirm_server_post before decoded
  · exact confirm_stored_key_server_post before decoded
  · simp_all +contextual [update_keys.fn]
  · exact post_ok.2 ⟨before, nofun⟩
  all_goals exact post_err

variable (c config coins inbox) in
/-- `key` is `c ap traffic` or an update of it, from a Main secret that holds SSe and SSs. -/
def ApplicationDataKey (key : TrafficKey B) : Prop :=
  ∃ session main transcript, IsMain c (origins c config coins inbox) session main ∧
    ApplicationKey c config.profile .Client session.suite main transcript key

theorem writeKey_is_sound {state key} (sound : Invariant c config coins inbox state)
    (held : writeKey state = .Some key) : ApplicationDataKey c config coins inbox key := by
  cases state <;> try contradiction
  · exact ⟨_, _, _, sound.2.1, sound.2.2 _ held⟩
  · cases held
    exact ⟨_, _, _, sound.1, sound.2.1⟩

theorem invariant {received state} (run : Reaches c config coins received state outputs)
    (within : received ⊆ inbox) :
    Invariant c config coins inbox state ∧ ∀ key ∈ writeKeys outputs,
      CarriesNoData key ∨ EarlyDataKey c config coins inbox key ∨ ApplicationDataKey c config coins inbox key := by
  have extend {next more} {earlier : List (Output B)} (sound : Sound c config coins inbox ⟨next, more⟩)
      {P : _ → Prop} (before : ∀ key ∈ writeKeys earlier, CarriesNoData key ∨ P key ∨ ApplicationDataKey c config coins inbox key) :
      ∀ key ∈ writeKeys (earlier ++ more), CarriesNoData key ∨ P key ∨ ApplicationDataKey c config coins inbox key := by
    intro key given
    rw [writeKeys_append, List.mem_append] at given
    exact given.elim (before key) fun given => (sound.2 key given).imp_right (.inr <| writeKey_is_sound sound.1 ·)
  induction run with
  | start start =>
    have sound := start_cases start (fun _ => by simp) (send_hello_post (inbox := inbox))
    exact ⟨sound.1, fun key given => (sound.2 key given).imp_right .inl⟩
  | step _ step ih =>
    have ih := ih (List.append_subset.1 within).1
    have sound := step_cases step (fun _ => by simp) fun _ => receive_post ih.1 (within (by simp))
    exact ⟨sound.1, extend sound ih.2⟩
  | update _ update ih =>
    have ih := ih within
    have sound := update_cases (Q := fun next => Sound c config coins inbox ⟨.Connected next._0, next._1⟩) update
      (by have := ih.1; clear extend; simp_all)
    exact ⟨sound.1, extend sound ih.2⟩

end Kemtls.Client
