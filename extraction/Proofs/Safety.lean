import Proofs.Safety.Consequences
import Proofs.Safety.OneReading
import Proofs.Safety.Transcript

/-!
# 4. State-machine safety, for every sequence of inputs

Nothing is assumed of the configuration or the messages received, and only the last theorem assumes anything
of the primitives. `Proofs/Vocabulary.lean` defines `IsMain`, and `Proofs/Safety/Story.lean` defines `Covers`,
`Verified` and `Vouched`. Each role's `Settled` says that the messages of a story are those that gave the
session and the Main secret. `Proofs/Safety/Transcript.lean` has the theorems about single steps.
-/

namespace Kemtls

open kemtls_spec key_schedule

variable {B : Type} {c : Primitives B}

/-! ## Finished -/

/-- A connected client has received a server Finished that is valid, under its Main secret, for a transcript
from its first ClientHello through the messages that settled the session. -/
theorem client_connects_only_after_finished {config coins received session exporter outputs}
    (run : Client.Reaches c config coins received (.Connected ⟨session, exporter⟩) outputs) :
    ∃ story main finish, Client.Settled c config coins received session story ∧
      main = story.main c session.suite session.stored_key_accepted ∧
      IsMain c (Client.origins c config coins received) session main ∧
      Verified c config.profile .Server ((sent outputs).headD coins.random) story.reading session.suite main
        received finish ∧
      exporter = finish.secret c session.suite main .ExporterMain ∧
      ∀ key, .ReadKey key ∈ outputs → key.epoch = .Application →
        key.secret = finish.secret c session.suite main .ServerApplicationTraffic := by
  obtain ⟨story, _, finish, settled, -, verified, exported, log⟩ := Client.invariant run (List.Subset.refl _)
  exact ⟨story, _, finish, settled, rfl, settled.isMain, verified, exported, fun _ => log.reads⟩

/-- The same for a server. Its exporter secret is over its `own` Finished. -/
theorem server_connects_only_after_finished {config coins received session exporter outputs}
    (run : Server.Reaches c config coins received (.Connected ⟨session, exporter⟩) outputs) :
    ∃ identity story main own finish, Server.Settled c config coins received identity session story ∧
      main = story.main c session.suite session.stored_key_accepted ∧
      IsMain c (Server.origins c config coins received) session main ∧
      Verified c config.profile .Client (received.headD coins.random) story.reading session.suite main
        received finish ∧
      Vouched c config.profile .Server (received.headD coins.random) story.reading session.suite main outputs own ∧
      exporter = own.secret c session.suite main .ExporterMain ∧
      ∀ key, .ReadKey key ∈ outputs → key.epoch = .Application →
        key.secret = finish.secret c session.suite main .ClientApplicationTraffic := by
  obtain ⟨identity, story, own, finish, settled, vouched, verified, exported, log⟩ :=
    Server.invariant run (List.Subset.refl _)
  exact ⟨identity, story, _, own, finish, settled, rfl, settled.isMain, verified, vouched, exported, fun _ => log.reads⟩

/-! ## Client data -/

/-- The record layer sends data only under an EarlyData or Application key. The client installs the first only
if asked for 0-RTT, and the second only from a Main secret. Both hold SSs. The client may since have failed. -/
theorem client_data_needs_SSs {config coins received state outputs key}
    (run : Client.Reaches c config coins received state outputs) (installed : .WriteKey key ∈ outputs) :
    (key.epoch = .EarlyData → config.early_data ∧ ∃ suite SSs hash,
      (Client.origins c config coins received).storedSSs SSs ∧
      key.secret = derive_secret.fn c suite (early_secret.fn c suite SSs) .ClientEarlyTraffic hash) ∧
    (key.epoch = .Application → ∃ session story main own, Client.Settled c config coins received session story ∧
      main = story.main c session.suite session.stored_key_accepted ∧
      IsMain c (Client.origins c config coins received) session main ∧
      Vouched c config.profile .Client ((sent outputs).headD coins.random) story.reading session.suite main
        outputs own ∧
      key.secret = own.secret c session.suite main .ClientApplicationTraffic) := by
  obtain rfl | ⟨_, _, read, live, run⟩ := run.before_failure
  · cases installed
  obtain ⟨plan, log, finished⟩ := (Client.invariant run read).plan live
  have planned := log _ installed
  constructor <;> intro epoch <;> simp only [Fits, epoch] at planned
  · obtain ⟨suite, SSs, hash, ⟨origin, wanted⟩, derived⟩ := planned
    exact ⟨wanted rfl, suite, SSs, hash, origin, derived⟩
  · obtain ⟨session, story, settled, suite, main, vouched⟩ := finished (planned.2 rfl)
    exact ⟨session, story, plan.main, plan.client, settled, main, main ▸ settled.isMain, suite ▸ vouched,
      suite ▸ planned.1⟩

/-! ## Client authentication -/

/-- A server that calls the client authenticated has a Main secret whose last input it encapsulated to the key
of the validated chain that it reports. Once connected, it has only what it derived from that secret. -/
theorem authenticated_client_needs_SSc {config coins received state outputs session}
    (run : Server.Reaches c config coins received state outputs) (authenticated : session.client_authenticated) :
    let MixesSSc main := ∃ SSe SSs SSc, main = mainSecret c session.suite session.stored_key_accepted SSe SSs SSc ∧
      EncapsulatedTo c config.profile received .Client .Client coins.auth_coins session.peer_chain SSc
    (∀ transcript secret, Server.phase state = .handshaking session transcript secret → MixesSSc secret) ∧
    ∀ exporter, state = .Connected ⟨session, exporter⟩ →
      ∃ main, MixesSSc main ∧ KeyedFromMain c config.profile .Server received outputs ⟨session, exporter⟩ main := by
  intro MixesSSc
  have mixes {main} : IsMain c (Server.origins c config coins received) session main → MixesSSc main :=
    fun ⟨SSe, SSs, SSc, schedule, _, _, origin⟩ => ⟨SSe, SSs, SSc, schedule, by rwa [if_pos authenticated] at origin⟩
  have invariant := Server.invariant run (List.Subset.refl _)
  refine ⟨fun _ _ holds => mixes ((invariant.handshaking holds).2 authenticated), ?_⟩
  rintro _ rfl
  exact invariant.keyed.imp fun _ => And.imp_left mixes

/-! ## The transcript -/

/-- Without collisions, the running hash of a handshake in progress covers one first ClientHello and one
reading, and no other. -/
theorem Codec.transcripts_have_one_reading {received outputs session transcript secret} :
    let HasOneReading profile first := IdealTranscripts c profile → ∃ reading, ∀ first' reading',
      Covers c profile first' transcript reading' ↔ first' = first ∧ reading' = reading
    (∀ config coins state, Client.Reaches c config coins received state outputs →
      Client.phase state = .handshaking session transcript secret →
      HasOneReading config.profile ((sent outputs).headD coins.random)) ∧
    ∀ config coins state, Server.Reaches c config coins received state outputs →
      Server.phase state = .handshaking session transcript secret →
      HasOneReading config.profile (received.headD coins.random) := by
  intro HasOneReading
  have unique {profile first} : (∃ reading, Covers c profile first transcript reading) → HasOneReading profile first :=
    fun ⟨reading, covers⟩ ideal =>
      ⟨reading, fun _ _ => ⟨(·.unique ideal covers), fun ⟨first, reading⟩ => first ▸ reading ▸ covers⟩⟩
  exact ⟨fun _ _ _ run holds => unique ((Client.invariant run (List.Subset.refl _)).covers holds),
    fun _ _ _ run holds => unique ((Server.invariant run (List.Subset.refl _)).handshaking holds).1⟩

end Kemtls
