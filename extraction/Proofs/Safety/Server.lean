import Proofs.Safety.SplitPair
import Proofs.Safety.Stages

/-! # The server's invariant: which secrets each state holds -/

namespace Kemtls.Server

open kemtls_spec server key_schedule handshake connected output
open rust_primitives.hax (Tuple2)

variable {B : Type} (c : Primitives B) (config : Config B) (coins : Randomness B) (inbox : List B)

@[simp] def OwnChoice (choice : Choice B) : Prop :=
  choice.identity ∈ config.identities ∧
  ∀ identity, choice.stored_identity = .Some identity → identity ∈ config.identities

@[simp] def Answerable (pending : Pending B) : Prop :=
  OwnChoice config pending.choice ∧ (origins c config coins inbox).SSe pending.group pending.share.secret

@[simp] def FromMain (p : Progress B) (secrets : ServerSecrets B) : Prop :=
  ApplicationKey c config.profile .Server p.session.suite p.secret p.transcript secrets.key ∧
  ExporterSecret c config.profile p.session.suite p.secret p.transcript secrets.exporter

@[simp] def Invariant : State B → Prop
  | .WaitClientHello | .WaitSecondClientHello _ | .Failed _ => True
  | .WaitEarlyCertificate pending known =>
    Answerable c config coins inbox pending ∧ (origins c config coins inbox).storedSSs known.ss_s
  | .WaitKemEncapsulation p identity => identity ∈ config.identities ∧
    p.session.client_authenticated = false ∧ p.session.stored_key_accepted = false ∧
    AtHandshake c (origins c config coins inbox) p.session.suite p.session.group false p.secret
  | .WaitCertificate p => p.session.client_authenticated = false ∧ ∀ chain,
    BeforeMain c (origins c config coins inbox) p.session.suite p.session.group p.session.stored_key_accepted chain p.secret
  | .WaitEndOfEarlyData p secrets => IsMain c (origins c config coins inbox) p.session p.secret ∧ FromMain c config p secrets
  | .WaitFinished p held => IsMain c (origins c config coins inbox) p.session p.secret ∧
    ∀ secrets, held = .Some secrets → FromMain c config p secrets
  | .Connected connection => IsMain c (origins c config coins inbox) connection.session connection.main ∧
    KeyedFromMain c config.profile .Server .Client connection

@[simp] def Sound (next : Tuple2 (State B) (List (Output B))) : Prop := Invariant c config coins inbox next._0

variable {c config coins inbox} {raw : B} {p : Progress B} {pending : Pending B} {known : KnownKey B} {unread : Bool}

attribute [local simp] KeyedFromMain answer.send_encapsulation.fn

theorem only_subset {profile identities wanted} : identity.only.fn c profile identities wanted ⊆ identities :=
  fun _ kept => (List.mem_filter.1 kept).1

theorem prefer_subset {profile identities wanted} : identity.prefer.fn c profile identities wanted ⊆ identities := by
  unfold identity.prefer.fn
  dsimp only
  split
  · exact List.Subset.refl _
  · exact only_subset

theorem first_mem {identities : List (Identity B)} {chosen} (found : identity.first.fn identities = .Some chosen) :
    chosen ∈ identities := by
  cases identities <;> cases found
  exact .head _

theorem stored_identity_mem {hello schemes chosen}
    (found : identity.find_stored_identity.fn c config hello schemes = .Some chosen) :
    chosen ∈ config.identities := by
  unfold identity.find_stored_identity.fn at found
  dsimp only at found
  cases offer : extension.stored_key.fn hello.extensions config.profile <;> rw [offer] at found
  · exact only_subset (only_subset (only_subset (first_mem found)))
  · contradiction

theorem choose_post {hello schemes} : Post (negotiation.choose.fn c config hello schemes) (OwnChoice config) := by
  unfold negotiation.choose.fn
  refine .skip fun _ => .skip fun _ => post_andThen.2 <| post_present.2 fun _ found =>
    .skip fun _ => post_ok.2 ⟨?_, fun _ => stored_identity_mem⟩
  exact only_subset (prefer_subset (prefer_subset (prefer_subset (first_mem found))))

theorem check_hello_post {offer} : Post (negotiation.check_hello.fn c config.profile offer)
    fun offered => extension.key_shares.fn offer.extensions = .Some offered.shares := by
  unfold negotiation.check_hello.fn
  iterate 6 refine .skip fun _ => ?_
  exact post_andThen.2 <| post_present.2 fun _ found => .skip fun _ => .skip fun _ => post_ok.2 found

theorem share_post {offer shares group refusal} (read : Received c config.profile inbox (.ClientHello offer))
    (offered : extension.key_shares.fn offer.extensions = .Some shares) :
    Post (alert.present.fn (hello.encapsulate_to_share.fn c coins shares group) refusal)
      fun share => (origins c config coins inbox).SSe share._0 share._1.secret := by
  unfold hello.encapsulate_to_share.fn
  rcases found : base.list.firstUnder group shares with share | _
  · dsimp only [core_models.option.Option.andThen]
    cases made : c.encapsulate_share group share coins.key_share_coins
    · exact post_ok.2 ⟨offer, shares, share, _, read, offered, found, made, rfl⟩
    · exact post_err
  · exact post_err

variable (c config coins inbox) in
/-- A stage that messages do not change. -/
@[simp] def Handshaking (pdk : Bool) (p : Progress B) : Prop :=
  p.session.client_authenticated = false ∧ p.session.stored_key_accepted = pdk ∧
  AtHandshake c (origins c config coins inbox) p.session.suite p.session.group pdk p.secret

theorem send_server_hello_post {terms : answer.Terms B} (before : Answerable c config coins inbox pending)
    (origin : ∀ SSs, terms.ss_s = .Some SSs → (origins c config coins inbox).storedSSs SSs) :
    Post (answer.send_server_hello.fn c config coins pending terms)
      fun next => Handshaking c config coins inbox (alert.is_present.fn terms.ss_s) next._0 := by
  unfold answer.send_server_hello.fn
  refine .skip fun _ => ?_
  obtain ⟨_, SSs, client, _⟩ := terms
  cases SSs <;> cases client <;> simp_all

theorem send_encrypted_extensions_post {pdk identity} (before : Handshaking c config coins inbox pdk p) :
    Post (answer.send_encrypted_extensions.fn c config p identity) fun next => Handshaking c config coins inbox pdk next._0 := by
  unfold answer.send_encrypted_extensions.fn
  dsimp only
  split <;> split <;> exact .skip fun _ => post_ok.2 before

theorem answer_hello_post (before : Answerable c config coins inbox pending) :
    Post (answer.answer_hello.fn c config coins pending unread) (Sound c config coins inbox) := by
  unfold answer.answer_hello.fn
  refine .then (send_server_hello_post before nofun) fun _ stage =>
    .then (send_encrypted_extensions_post stage) fun _ stage' => ?_
  have own := before.1.1
  clear stage before
  simp_all [answer.request_certificate.fn]

theorem answer_stored_key_post {client : Maybe (answer.EarlyClient B)}
    (before : Invariant c config coins inbox (.WaitEarlyCertificate pending known))
    (origin : ∀ early, client = .Some early → (origins c config coins inbox).SSc early.chain early.ss_c.secret) :
    Post (answer.answer_stored_key.fn c config coins pending known client unread) (Sound c config coins inbox) := by
  unfold answer.answer_stored_key.fn
  refine .then (send_server_hello_post before.1 (by simpa using before.2)) fun _ stage =>
    .then (send_encrypted_extensions_post stage) fun _ stage' => ?_
  clear stage before
  cases client <;> simp_all [answer.authenticate_early_client.fn] <;> intros <;> constructor <;> intros <;>
    exact ⟨.derived (.sent ‹_›), _, .sent ‹_›, rfl⟩

theorem answer_without_certificate_post (before : Invariant c config coins inbox (.WaitEarlyCertificate pending known)) :
    Post (answer.answer_without_certificate.fn c config coins pending known unread) (Sound c config coins inbox) :=
  post_ite.2 ⟨fun _ => answer_hello_post before.1, fun _ => answer_stored_key_post before nofun⟩

theorem choose_handshake_post (before : Answerable c config coins inbox pending) :
    Post (hello.choose_handshake.fn c config coins pending) (Sound c config coins inbox) := by
  unfold hello.choose_handshake.fn
  cases stored : pending.choice.stored_identity <;>
    cases extension.stored_key.fn pending.hello.extensions config.profile <;> try exact answer_hello_post before
  refine .then open_ciphertext_post fun SSs opened => ?_
  have origin : (origins c config coins inbox).storedSSs SSs := ⟨_, before.1.2 _ stored, opened⟩
  exact post_ite.2 ⟨fun _ => post_ok.2 ⟨before, origin⟩, fun _ => answer_without_certificate_post ⟨before, origin⟩⟩

theorem read_hello_post {offer} (read : Received c config.profile inbox (.ClientHello offer)) :
    Post (hello.read_hello.fn c config coins offer raw) (Sound c config coins inbox) := by
  unfold hello.read_hello.fn
  refine .then check_hello_post fun _ offered => .then choose_post fun _ choice => ?_
  dsimp only
  split
  · exact .then (share_post read offered) fun _ share => choose_handshake_post ⟨choice, share⟩
  · unfold hello.request_retry.fn
    simp

theorem read_second_hello_post {retry offer} (read : Received c config.profile inbox (.ClientHello offer)) :
    Post (hello.read_second_hello.fn c config coins retry offer raw) (Sound c config coins inbox) :=
  .then check_hello_post fun _ offered => .then choose_post fun _ choice => .skip fun _ => .skip fun _ => .skip fun _ =>
    .then (share_post read offered) fun _ share => choose_handshake_post ⟨choice, share⟩

theorem encapsulate_to_client_post {chain} : Post (answer.encapsulate_to_client.fn c config coins chain)
    fun made => (origins c config coins inbox).SSc chain made.secret :=
  .skip fun _ => encapsulate_to_chain_post

theorem read_early_certificate_post {certificate}
    (before : Invariant c config coins inbox (.WaitEarlyCertificate pending known)) :
    Post (answer.read_early_certificate.fn c config coins pending known certificate raw) (Sound c config coins inbox) := by
  unfold answer.read_early_certificate.fn
  refine .skip fun _ => ?_
  dsimp only
  split
  · exact answer_stored_key_post before (by simpa using encapsulate_to_client_post (inbox := inbox) _ ‹_›)
  · exact answer_without_certificate_post before

theorem decapsulate_post {identity message} (before : Invariant c config coins inbox (.WaitKemEncapsulation p identity)) :
    Post (finish.decapsulate.fn c config p identity message raw) (Sound c config coins inbox) := by
  unfold finish.decapsulate.fn
  refine .then open_encapsulation_post fun SSs opened => ?_
  have origin chain : (origins c config coins inbox).certifiedSSs chain SSs := ⟨identity, before.1, opened⟩
  simp_all

theorem read_certificate_post {certificate} (before : Invariant c config coins inbox (.WaitCertificate p)) :
    Post (finish.read_certificate.fn c config coins p certificate raw) (Sound c config coins inbox) := by
  unfold finish.read_certificate.fn
  refine .skip fun _ => post_ite.2 ⟨fun _ => ?_, fun _ => .then (encapsulate_to_client_post (inbox := inbox)) fun _ origin => ?_⟩ <;>
    simp_all

theorem confirm_client_post {tag} (before : Invariant c config coins inbox (.WaitFinished p .None))
    (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Post (finish.confirm_client.fn c config p tag raw) (Sound c config coins inbox) := by
  simp_all [finish.confirm_client.fn]
  exact fun _ valid _ encoded => ⟨.derived (.sent encoded), .derived (.verified decoded valid), _, .sent encoded, rfl⟩

theorem confirm_stored_key_client_post {secrets tag}
    (before : Invariant c config coins inbox (.WaitFinished p (.Some secrets)))
    (decoded : c.decode config.profile raw = .Some (.Finished tag)) :
    Post (finish.confirm_stored_key_client.fn c config p secrets tag raw) (Sound c config coins inbox) := by
  have written := (before.2 secrets rfl).1.later [raw]
  have exported := (before.2 secrets rfl).2.later [raw]
  simp_all [finish.confirm_stored_key_client.fn]
  exact fun _ valid => .derived (.verified decoded valid)

theorem receive_post {state message} (before : Invariant c config coins inbox state) (read : raw ∈ inbox)
    (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) (Sound c config coins inbox) := by
  unfold receive.fn
  split_pair
  · exact read_hello_post ⟨raw, read, decoded⟩
  · exact read_second_hello_post ⟨raw, read, decoded⟩
  · exact read_early_certificate_post before
  · exact decapsulate_post before
  · exact read_certificate_post before
  · simpa [finish.end_early_data.fn] using ⟨before.1, before.2.1.later _, before.2.2.later _⟩
  · exact confirm_client_post before decoded
  · exact confirm_stored_key_client_post before decoded
  · simp_all [update_keys.fn]
  all_goals exact post_err

theorem invariant {received state outputs} (run : Reaches c config coins received state outputs)
    (within : received ⊆ inbox) : Invariant c config coins inbox state := by
  induction run with
  | start => trivial
  | step _ step ih =>
    exact step_cases (Q := Sound c config coins inbox) step (fun _ => trivial)
      fun _ => receive_post (ih (List.append_subset.1 within).1) (within (by simp))
  | update _ update ih =>
    have ih := ih within
    exact update_cases (Q := fun next => Invariant c config coins inbox (.Connected next._0)) update (by simp_all)

end Kemtls.Server
