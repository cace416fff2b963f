import Proofs.Correctness.Exchange

/-! # Running the specification on unknown keys, coins and primitives, one message at a time -/

namespace Kemtls.Evaluate

open kemtls_spec alert output

variable {B T U : Type} (c : Primitives B) (setup : Setup B) {Q : T → Prop}

/-- `result` is a success that satisfies `Q`. -/
def Yields (result : Result T Refusal) (Q : T → Prop) : Prop :=
  match result with
  | .Ok value => Q value
  | .Err _ => False

def Encodes (message : message.Message B) : Prop := ∃ raw, c.encode standardProfile message = .Some raw

def Ends (network : Network B) : Prop := ∃ count, Agreed c setup (deliver c setup count network)

/-- The run ends well if the server now makes this transition. -/
def ServerGoesOn (client : client.State B) (clientSide serverSide : Side B) (log : List B) (dataRead : Bool)
    (next : rust_primitives.hax.Tuple2 (server.State B) (List (Output B))) : Prop :=
  Ends c setup ⟨client, next._0, clientSide, next._1.foldl Side.obey serverSide, log ++ sent next._1, dataRead⟩

/-- These are early records, and if there are any, the server has been told to skip them. -/
def Skippable (skipping : Bool) (packets : List (Packet B)) : Prop :=
  ∀ packet ∈ packets, skipping ∧ packet.key.map (·.epoch) ∈ [some .EarlyHandshake, some .EarlyData]

variable {c setup}

/-! ## Rust's `?`

The two congruences keep `simp` out of a continuation until its argument is known. -/

@[scoped congr] theorem yields_congr {first other : Result T Refusal} (same : first = other) :
    Yields first Q ↔ Yields other Q := same ▸ .rfl

@[scoped congr] theorem andThen_congr {E : Type} {first other : Result U E} {next : U → Result T E}
    (same : first = other) : first.andThen next = other.andThen next := same ▸ rfl

@[scoped simp] theorem ok_andThen {E : Type} {value : U} {next : U → Result T E} :
    core_models.result.Result.andThen (.Ok value) next = next value := id rfl

@[scoped simp] theorem yields_ok {value : T} : Yields (.Ok value) Q ↔ Q value := .rfl

@[scoped simp] theorem yields_andThen {first : Result U Refusal} {next : U → Result T Refusal} :
    Yields (first.andThen next) Q ↔ Yields first fun value => Yields (next value) Q := by
  cases first <;> rfl

@[scoped simp] theorem yields_encode {message} {Q : B → Prop} :
    Yields (handshake.encode.fn c standardProfile message) Q ↔
      Encodes c message ∧ ∀ raw, c.encode standardProfile message = .Some raw → Q raw := by
  unfold handshake.encode.fn Encodes
  cases c.encode standardProfile message <;> simp [present.fn, Yields]

theorem Yields.mono {result : Result T Refusal} {P : T → Prop} (yields : Yields result P)
    (weaker : ∀ value, P value → Q value) : Yields result Q := by
  cases result
  · exact weaker _ yields
  · exact yields

/-! ## The network -/

theorem Ends.next {network : Network B} : Ends c setup (network.next c setup) → Ends c setup network :=
  fun ⟨count, agreed⟩ => ⟨count + 1, agreed⟩

variable {ours : client.State B} {theirs : server.State B} {write read write' read' : Option (TrafficKey B)}
  {skipping skipping' dataRead : Bool} {secrets secrets' : List (SecretName × B)} {later later' : List (Packet B)}
  {log : List B} {raw : B} {message : message.Message B}

theorem Ends.by_server (decoded : c.decode standardProfile raw = .Some message)
    (next : Yields (server.receive.fn c setup.server setup.serverCoins theirs message raw)
      (ServerGoesOn c setup ours ⟨write, read, skipping, secrets, later⟩ ⟨write', read', false, secrets', later'⟩
        log dataRead)) :
    Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, ⟨read', some raw⟩ :: later⟩,
      ⟨write', read', skipping', secrets', later'⟩, log, dataRead⟩ := by
  have decoded : c.decode setup.server.profile raw = .Some message := decoded
  refine .next ?_
  simp only [Network.next, server.step.fn, decoded, if_true]
  generalize server.receive.fn c setup.server setup.serverCoins theirs message raw = result at next ⊢
  cases result
  · exact next
  · exact next.elim

theorem Ends.by_client (decoded : c.decode standardProfile raw = .Some message)
    (next : Yields (client.receive.fn c setup.client setup.clientCoins ours message raw) fun next =>
      Ends c setup ⟨next._0, theirs, next._1.foldl Side.obey ⟨write, read, skipping, secrets, []⟩,
        ⟨write', read', skipping', secrets', later'⟩, log ++ sent next._1, dataRead⟩) :
    Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, []⟩,
      ⟨write', read', skipping', secrets', ⟨read, some raw⟩ :: later'⟩, log, dataRead⟩ := by
  have decoded : c.decode setup.client.profile raw = .Some message := decoded
  refine .next ?_
  simp only [Network.next, client.step.fn, client.settle.fn, decoded, if_true]
  generalize client.receive.fn c setup.client setup.clientCoins ours message raw = result at next ⊢
  cases result
  · exact next
  · exact next.elim

theorem Ends.by_data (next : Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, later⟩,
      ⟨write', read', false, secrets', later'⟩, log, true⟩) :
    Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, ⟨read', none⟩ :: later⟩,
      ⟨write', read', skipping', secrets', later'⟩, log, dataRead⟩ :=
  .next (by simpa only [Network.next, if_true] using next)

theorem Ends.by_skipping (early : Skippable skipping' later)
    (other : read'.map (·.epoch) ∉ [some .EarlyHandshake, some .EarlyData])
    (next : Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, []⟩,
      ⟨write', read', skipping', secrets', later'⟩, log, dataRead⟩) :
    Ends c setup ⟨ours, theirs, ⟨write, read, skipping, secrets, later⟩,
      ⟨write', read', skipping', secrets', later'⟩, log, dataRead⟩ := by
  induction later with
  | nil => exact next
  | cons packet later ih =>
    obtain ⟨rfl, epoch⟩ := early packet (.head _)
    have unreadable : packet.key ≠ read' := fun same => other (same ▸ epoch)
    have hidden : packet.key ≠ none := fun same => by simp [same] at epoch
    exact .next (by simpa [Network.next, unreadable, hidden] using ih fun _ member => early _ (.tail _ member))

theorem Ends.start (next : Yields (client.offer.C1_send_hello.fn c setup.client setup.clientCoins) fun first =>
    Ends c setup (.start first._0 first._1)) : ∃ count, Agreed c setup (exchange c setup count) := by
  unfold exchange client.start.fn client.settle.fn
  generalize client.offer.C1_send_hello.fn c setup.client setup.clientCoins = result at next ⊢
  cases result
  · exact next
  · exact next.elim

@[scoped simp] theorem obey_skip {unread : Bool} :
    List.foldl Side.obey ⟨write, read, false, secrets, later⟩ (if unread then [.SkipEarlyRecords] else []) =
      ⟨write, read, unread, secrets, later⟩ := by
  cases unread <;> rfl

/-! ## The configurations -/

@[scoped simp] theorem standard_codes : standardProfile.stored_auth_key = 0xff30 ∧
    standardProfile.early_auth = 0xff31 ∧ standardProfile.early_data_in_server_hello = false :=
  ⟨rfl, rfl, rfl⟩

@[scoped simp] theorem client_config : setup.client.profile = standardProfile ∧ setup.client.suites = [setup.suite] ∧
    setup.client.schemes = setup.schemes ∧ setup.client.max_chain_length = setup.maxChain ∧
    setup.client.server_name = setup.name ∧ setup.client.compatibility_mode = false ∧
    setup.client.identity = (if setup.hasCertificate then .Some setup.clientIdentity else .None) :=
  ⟨rfl, rfl, rfl, rfl, rfl, rfl, rfl⟩

@[scoped simp] theorem server_config : setup.server.profile = standardProfile ∧ setup.server.suites = [setup.suite] ∧
    setup.server.groups = [setup.group] ∧ setup.server.identities = [setup.serverIdentity] ∧
    setup.server.schemes = setup.schemes ∧ setup.server.ca_schemes = [setup.caScheme] ∧
    setup.server.max_chain_length = setup.maxChain ∧ setup.server.protocols = [] ∧
    setup.server.accept_stored_key = setup.allowsStoredKey ∧ setup.server.early_data = setup.allowsEarlyData ∧
    setup.server.send_cookie = setup.cookie :=
  ⟨rfl, rfl, rfl, rfl, rfl, rfl, rfl, rfl, rfl, rfl, rfl⟩

@[scoped simp] theorem server_policy : server.authenticates_clients.fn setup.server = setup.asks ∧
    server.requires_client_auth.fn setup.server = setup.insists := by
  simp only [server.authenticates_clients.fn, server.requires_client_auth.fn, Setup.server, Branch.asks, Branch.insists]
  cases setup.clientAuth <;> exact ⟨rfl, rfl⟩

@[scoped simp ↓] theorem is_present_ite {present : Bool} {value : T} :
    is_present.fn (if present then .Some value else .None) = present := by
  cases present <;> rfl

/-! ## ClientHello, whatever its flags -/

open extension base.list

def offeredCodes (cookie pdk certificate data : Bool) : List u16 :=
  [0, 10, 13, 50, 43] ++ (if cookie then [44] else []) ++ [51] ++ (if pdk then [0xff30] else []) ++
    (if certificate then [0xff31] else []) ++ if data then [42] else []

@[scoped simp] theorem offeredCodes_facts : ∀ cookie pdk certificate data,
    (offeredCodes cookie pdk certificate data).Nodup ∧ 0 ∈ offeredCodes cookie pdk certificate data ∧
    43 ∈ offeredCodes cookie pdk certificate data ∧ 51 ∈ offeredCodes cookie pdk certificate data ∧
    (0xff30 ∈ offeredCodes cookie pdk certificate data ↔ pdk) ∧
    (0xff31 ∈ offeredCodes cookie pdk certificate data ↔ certificate) ∧
    (42 ∈ offeredCodes cookie pdk certificate data ↔ data) := by decide +kernel

private theorem firstUnder_optional {present : Bool} {code} {entry : Entry T} {others} :
    firstUnder code ((if present then [entry] else []) ++ others) =
      if entry.code = code then (if present then .Some entry.value else firstUnder code others)
      else firstUnder code others := by
  cases present <;> simp [firstUnder]

theorem extensions_listed {cookie certificate data group share} :
    setup.extensions c cookie certificate data group share =
      ⟨0, .HostName setup.name⟩ :: ⟨10, .Codes setup.client.groups⟩ :: ⟨13, .Codes setup.schemes⟩ ::
      ⟨50, .Codes [setup.caScheme]⟩ :: ⟨43, .Versions [0x0304]⟩ ::
      ((if cookie then [⟨44, .Cookie setup.serverCoins.cookie⟩] else []) ++ ⟨51, .KeyShares [⟨group, share.public_key⟩]⟩ ::
      ((if setup.pdk then
        [⟨0xff30, .StoredKey ⟨c.fingerprint setup.serverIdentity.public_key, setup.toStoredKey.ciphertext⟩⟩] else []) ++
      ((if certificate then [⟨0xff31, .Empty⟩] else []) ++ ((if data then [⟨42, .Empty⟩] else []) ++ [])))) := by
  rw [List.append_nil]
  unfold Setup.extensions Setup.stored Setup.client
  cases setup.pdk <;> cases cookie <;> rfl

@[scoped simp ↓] theorem extensions_facts {cookie certificate data group share} :
    (setup.extensions c cookie certificate data group share).map (·.code) = offeredCodes cookie setup.pdk certificate data ∧
    host_name.fn (setup.extensions c cookie certificate data group share) = .Some setup.name ∧
    versions.fn (setup.extensions c cookie certificate data group share) = .Some [0x0304] ∧
    listed.fn (setup.extensions c cookie certificate data group share) 10 = .Some setup.client.groups ∧
    listed.fn (setup.extensions c cookie certificate data group share) 13 = .Some setup.schemes ∧
    key_shares.fn (setup.extensions c cookie certificate data group share) = .Some [⟨group, share.public_key⟩] ∧
    extension.cookie.fn (setup.extensions c cookie certificate data group share) =
      (if cookie then .Some setup.serverCoins.cookie else .None) ∧
    stored_key.fn (setup.extensions c cookie certificate data group share) standardProfile =
      (if setup.pdk then .Some ⟨c.fingerprint setup.serverIdentity.public_key, setup.toStoredKey.ciphertext⟩ else .None) ∧
    has.fn (setup.extensions c cookie certificate data group share) 0xff30 = setup.pdk ∧
    has.fn (setup.extensions c cookie certificate data group share) 0xff31 = certificate ∧
    has.fn (setup.extensions c cookie certificate data group share) 42 = data := by
  rw [extensions_listed]
  refine ⟨by simp [offeredCodes, apply_ite (List.map _)], ?_⟩
  simp [host_name.fn, versions.fn, listed.fn, key_shares.fn, extension.cookie.fn, stored_key.fn, has.fn, SERVER_NAME,
    SUPPORTED_VERSIONS, KEY_SHARE, COOKIE, firstUnder_optional, firstUnder,
    -List.append_nil, -is_present.fn]
  cases cookie <;> cases setup.pdk <;> exact ⟨rfl, rfl⟩

/-! ## Both parties, as the server answers -/

variable (c setup)

/-- The running hash through the ClientHello that is answered. `earlier` counts only after a retry. -/
noncomputable def throughHello (earlier hello : B) : B :=
  c.absorb (if setup.retry then earlier else key_schedule.empty_transcript.fn c setup.suite) hello

noncomputable def offer (earlier hello certificate : B) : client.Offer B :=
  ⟨hello, offeredCodes (setup.retry && setup.cookie) setup.pdk setup.sendsCertificate setup.sendsData, setup.group,
    setup.share, setup.stored c, if setup.sendsCertificate then .Some certificate else .None, setup.sendsData,
    if setup.retry then .Some ⟨setup.suite, earlier⟩ else .None⟩

def choice : server.Choice B :=
  ⟨setup.suite, true, .Some setup.serverIdentity, if setup.knowsKey then .Some setup.serverIdentity else .None, .None⟩

noncomputable def pending (earlier hello : B) : server.Pending B :=
  ⟨setup.answeredHello c, hello, throughHello c setup earlier hello, setup.retry, choice setup, setup.group, setup.toShare⟩

/-- Whatever is sent after `log` goes into the transcript, after `running`. -/
def Hashed (log : List B) (running : B) : Prop :=
  ∀ more, setup.transcript c (log ++ more) = some (more.foldl c.absorb running)

variable {c setup} {earlier hello certificate : B}

@[scoped simp] theorem offer_fields : (offer c setup earlier hello certificate).extensions =
      offeredCodes (setup.retry && setup.cookie) setup.pdk setup.sendsCertificate setup.sendsData ∧
    (offer c setup earlier hello certificate).group = setup.group ∧
    (offer c setup earlier hello certificate).share = setup.share ∧
    (offer c setup earlier hello certificate).stored = setup.stored c ∧
    (offer c setup earlier hello certificate).early_data = setup.sendsData :=
  ⟨rfl, rfl, rfl, rfl, rfl⟩

@[scoped simp ↓] theorem offer_facts : is_present.fn (offer c setup earlier hello certificate).retry = setup.retry ∧
    is_present.fn (offer c setup earlier hello certificate).early_certificate = setup.sendsCertificate ∧
    client.hello.keeps_suite.fn (offer c setup earlier hello certificate) setup.suite = true := by
  refine ⟨is_present_ite, is_present_ite, ?_⟩
  cases retry : setup.retry <;> simp [offer, client.hello.keeps_suite.fn, retry]

@[scoped simp] theorem offer_transcript {accepted} :
    client.hello.transcript_before_hello.fn c (offer c setup earlier hello certificate) setup.suite accepted =
      if accepted && setup.sendsCertificate then c.absorb (throughHello c setup earlier hello) certificate
      else throughHello c setup earlier hello := by
  unfold offer throughHello
  cases setup.retry <;> cases setup.sendsCertificate <;> cases accepted <;> rfl

@[scoped simp] theorem pending_fields : (pending c setup earlier hello).hello.session_id = crypto.empty.fn c ∧
    (pending c setup earlier hello).hello.extensions = setup.extensions c (setup.retry && setup.cookie)
      setup.sendsCertificate setup.sendsData setup.group setup.share ∧
    (pending c setup earlier hello).raw = hello ∧
    (pending c setup earlier hello).transcript = throughHello c setup earlier hello ∧
    (pending c setup earlier hello).retried = setup.retry ∧ (pending c setup earlier hello).choice = choice setup ∧
    (pending c setup earlier hello).group = setup.group ∧ (pending c setup earlier hello).share = setup.toShare :=
  ⟨rfl, rfl, rfl, rfl, rfl, rfl, rfl, rfl⟩

@[scoped simp] theorem choice_fields : (choice setup).suite = setup.suite ∧ (choice setup).is_first_suite = true ∧
    (choice setup).identity = .Some setup.serverIdentity ∧ (choice setup).protocol = .None :=
  ⟨rfl, rfl, rfl, rfl⟩

/-! ## What `simp` unfolds -/

open authentication handshake in
attribute [scoped simp] ServerGoesOn Side.obey require.fn present.fn crypto.valid.fn crypto.is_empty.fn base.maybe
  firstUnder require_distinct.fn send.fn send_finished.fn verify_finished.fn key_schedule.verify_data.fn
  certificate_message.fn encapsulation_message.fn require_no_context.fn is_listed.fn open_encapsulation.fn
  SERVER_NAME SUPPORTED_GROUPS SIGNATURE_ALGORITHMS ALPN EARLY_DATA SUPPORTED_VERSIONS COOKIE
  SIGNATURE_ALGORITHMS_CERT KEY_SHARE is_permitted.fn extension.fn algorithm_extensions.fn
  selected.fn protocol.fn key_share.fn profile.TLS_1_2 profile.TLS_1_3

@[scoped simp] theorem has_nil {code} : has.fn ([] : List (Entry (Body B))) code = false := rfl

@[scoped simp] theorem has_cons {entry : Entry (Body B)} {others code} :
    has.fn (entry :: others) code = if entry.code = code then true else has.fn others code := by
  by_cases same : entry.code = code <;> simp [has.fn, same]

open client.offer client.hello client.parameters client.finish in
attribute [scoped simp] client.receive.fn first_suite.fn session_id.fn read_hello.fn check_hello.fn check_answers.fn
  owes_change_cipher_spec.fn read_server_hello.fn early_input.fn read_encrypted_extensions.fn was_offered.fn
  read_certificate_request.fn fits_request.fn C2_encapsulate_to_server.fn suitable_chain.fn answer_request.fn
  read_encapsulation.fn C3_send_finished.fn C4_confirm_server.fn C2P_confirm_server.fn end_early_data.fn
  send_end_of_early_data.fn

open server.answer server.stored_key server.finish in
attribute [scoped simp] server.receive.fn offers_early_records.fn request_certificate.fn server_hello.fn
  send_server_hello.fn transcript_before_hello.fn early_input.fn send_encrypted_extensions.fn is_covered.fn
  protocol_extension.fn certificate_of.fn authenticate_early_client.fn S2_decapsulate.fn read_certificate.fn
  S3_encapsulate_to_client.fn encapsulate_to_client.fn send_encapsulation.fn S4_confirm_client.fn end_early_data.fn
  S2P_confirm_client.fn

/-! ## The hypotheses, as rewrite rules -/

@[scoped simp] theorem authenticating_ciphertext {owner identity made} :
    (authenticating c owner identity made).ciphertext = made.ciphertext := rfl

theorem _root_.Kemtls.Opens.runs {identity coins made} (opens : Opens c identity coins made) (owner) :
    key_schedule.encapsulate_to.fn c standardProfile owner identity.public_key coins =
      .Ok (authenticating c owner identity made) ∧
    authentication.challenge.fn c standardProfile owner identity.public_key coins =
      .Ok (authenticating c owner identity made) ∧
    authentication.open_ciphertext.fn c standardProfile owner identity made.ciphertext =
      .Ok (authenticating c owner identity made).secret := by
  simp [authentication.challenge.fn, authentication.open_ciphertext.fn, key_schedule.encapsulate_to.fn,
    key_schedule.decapsulate_as.fn, opens.encapsulates, opens.decapsulates, authenticating]

theorem _root_.Kemtls.Certified.runs {peer identity} (certified : Certified c setup peer identity) :
    authentication.certified_key.fn c standardProfile peer setup.schemes setup.maxChain identity.chain =
      .Ok identity.public_key ∧ identity.chain ≠ [] ∧
    profile.scheme_of.fn standardProfile identity.public_key.kem ∈ setup.schemes := by
  have plain : identity.chain.all (fun entry => entry.extensions.isEmpty) := by simpa using certified.no_extensions
  simp [authentication.certified_key.fn, authentication.validate.fn, ↓plain, certified.short, certified.valid,
    certified.listed, certified.not_empty]

set_option hygiene false in
/-- Evaluates the step at the head of the goal under `honest` and `facts`, and names the messages that it sends. -/
scoped macro "evaluate" : tactic => `(tactic| (
  simp [honest.equal_self, honest.not_retry, honest.covers_name, honest.hmac_length, honest.from_share, facts]
  repeat first
    | with_reducible intro _
    | with_reducible refine (⟨?encodes, ?_⟩ : Encodes _ _ ∧ _)
      case encodes =>
        refine honest.encodes _ ?_
        first
        | exact ⟨_, _, _, rfl⟩
        | simp [Setup.Sends, Setup.answer, facts]))

set_option hygiene false in
/-- Delivers every message that is left, and checks the outcome against `hashed`. -/
scoped macro "run_to_end" : tactic => `(tactic| (
  repeat (
    first
    | with_reducible refine Ends.by_server (honest.decodes (by assumption)) ?_
    | with_reducible refine Ends.by_client (honest.decodes (by assumption)) ?_
    evaluate)
  refine ⟨0, _, _, rfl, rfl, ?_⟩
  simp [deliver, Side.TalksTo, Network.Shares, latest, hashed _, facts]))

end Kemtls.Evaluate
