import Proofs.Safety.Client
import Proofs.Safety.Server

/-! # From the two invariants to the words of `Proofs/Vocabulary.lean` -/

namespace Kemtls

open kemtls_spec key_schedule handshake connected output

variable {B : Type} {c : Primitives B} {inbox received : List B} {outputs : List (Output B)} {session : Session B}
  {story : Story B} {first : B}

section

variable {profile : profile.Profile} {voice : Voice B} {plan : Plan B} {key : TrafficKey B}

theorem Follows.writes (log : Follows c profile voice plan outputs) (installed : .WriteKey key ∈ outputs)
    (epoch : key.epoch = .Application) :
    key.secret = (plan.finish voice.role).secret c plan.suite plan.main (applicationLabel voice.role) := by
  have planned := log _ installed
  cases role : voice.role <;> simp_all

theorem Follows.reads (log : Follows c profile voice plan outputs) (installed : .ReadKey key ∈ outputs)
    (epoch : key.epoch = .Application) : key.secret =
      (plan.finish (peerOf voice.role)).secret c plan.suite plan.main (applicationLabel (peerOf voice.role)) := by
  have planned := log _ installed
  cases role : voice.role <;> simp_all

end

theorem Story.main_eq {suite pdk} (full : pdk = false → story.early = zero.fn c suite) : story.main c suite pdk =
    mainSecret c suite pdk story.SSe (if pdk then story.early else story.middle) story.last := by
  cases pdk <;> simp [mainSecret, full]

namespace Client

variable {config : client.Config B} {coins : client.Randomness B} {state : client.State B}

theorem Settled.isMain (settled : Settled c config coins inbox session story) :
    IsMain c (origins c config coins inbox) session (story.main c session.suite session.stored_key_accepted) := by
  obtain ⟨greeted, -, challenged, answered⟩ := settled
  obtain ⟨read, -, -, pair, stored, share, ⟨own, origin, -⟩, offered, group, opened, early⟩ := greeted
  refine ⟨_, _, _, Story.main_eq fun full => by simpa [full] using early,
    ⟨pair, _, share, own, read, offered, group, opened⟩, ?_, ?_⟩
  · cases pdk : session.stored_key_accepted <;> simp only [pdk, Bool.false_eq_true, if_true, if_false] at early ⊢
    · exact (challenged pdk).2
    · obtain ⟨made, rfl, same⟩ := early
      exact same ▸ origin.origin
  · unfold Answered at answered
    split <;> simp_all

theorem receive_lives {message raw} :
    Post (client.receive.fn c config coins state message raw) fun next => phase next._0 ≠ .failed := by
  walk [client.receive.fn, client.hello.read_hello.fn, client.hello.C1R_retry_hello.fn,
    client.hello.read_server_hello.fn, client.parameters.read_encrypted_extensions.fn,
    client.parameters.read_certificate_request.fn, client.finish.C2_encapsulate_to_server.fn,
    client.finish.answer_request.fn, client.finish.read_encapsulation.fn, client.finish.C3_send_finished.fn,
    client.finish.C4_confirm_server.fn, client.finish.C2P_confirm_server.fn]
  all_goals exact fun same => by cases same

/-- A step that fails gives no output, so any outputs are those of a client that has not failed. -/
theorem Reaches.before_failure (run : Reaches c config coins received state outputs) : outputs = [] ∨
    ∃ earlier live, earlier ⊆ received ∧ phase live ≠ .failed ∧ Reaches c config coins earlier live outputs := by
  induction run with
  | start start =>
    refine Or.imp_right (fun live => ⟨_, _, List.Subset.refl _, live, .start start⟩)
      (start_cases (Q := fun next => next._1 = [] ∨ phase next._0 ≠ .failed) start (fun _ => .inl rfl) ?_)
    walk [client.offer.C1_send_hello.fn]
    exact .inr fun same => by cases same
  | step run step ih =>
    obtain silent | live := step_cases (Q := fun next => next._1 = [] ∨ phase next._0 ≠ .failed) step
      (fun _ => .inl rfl) fun _ _ _ stepped => .inr (receive_lives _ stepped)
    · dsimp only at silent
      rw [silent, List.append_nil]
      exact ih.imp_right fun ⟨_, _, read, rest⟩ => ⟨_, _, List.subset_append_of_subset_left _ read, rest⟩
    · exact .inr ⟨_, _, List.Subset.refl _, live, run.step step⟩

/-- Either the client has sent its Finished, or its outputs fit a plan without one. -/
theorem Invariant.plan (invariant : Invariant c config coins inbox first outputs state) (live : phase state ≠ .failed) :
    ∃ plan, Logged c config coins inbox outputs plan ∧ (plan.vouched → ∃ session story,
      Settled c config coins inbox session story ∧ plan.suite = session.suite ∧
      plan.main = story.main c session.suite session.stored_key_accepted ∧
      Vouched c config.profile .Client first story.reading plan.suite plan.main outputs plan.client) := by
  let unsent : Finish B := ⟨first, first⟩
  cases state
  case WaitServerHello => exact ⟨⟨0, first, first, first, unsent, unsent, false⟩, invariant.1 _, nofun⟩
  case WaitEncryptedExtensions | WaitCertificateOrRequest | WaitCertificate =>
    obtain ⟨_, known, -⟩ := invariant
    exact ⟨_, known.log first first unsent unsent false, nofun⟩
  case WaitKemEncapsulation =>
    obtain ⟨_, known, -⟩ := invariant
    exact ⟨_, known.log first unsent unsent false, nofun⟩
  case WaitFinished p =>
    obtain ⟨story, -, settled, secret, log⟩ := invariant
    cases pdk : p.session.stored_key_accepted <;> simp only [pdk, Bool.false_eq_true, if_true, if_false] at log
    · obtain ⟨own, vouched, log⟩ := log
      rw [secret, pdk] at vouched
      exact ⟨_, log unsent, fun _ => ⟨_, _, settled, rfl, by rw [pdk]; rfl, vouched⟩⟩
    · exact ⟨_, log unsent unsent false, nofun⟩
  case Connected =>
    obtain ⟨_, _, _, settled, vouched, -, -, log⟩ := invariant
    exact ⟨_, log, fun _ => ⟨_, _, settled, rfl, rfl, vouched⟩⟩
  case Failed => exact absurd rfl live

theorem Invariant.covers {transcript secret} (invariant : Invariant c config coins inbox first outputs state)
    (holds : phase state = .handshaking session transcript secret) :
    ∃ reading, Covers c config.profile first transcript reading := by
  cases state <;> cases holds
  case WaitFinished => exact invariant.elim fun _ known => ⟨_, known.1.covers⟩
  all_goals exact invariant.elim fun _ known => ⟨_, known.1.flows.covers⟩

theorem Invariant.keyed {connection}
    (invariant : Invariant c config coins inbox first outputs (.Connected connection)) :
    ∃ main, IsMain c (origins c config coins inbox) connection.session main ∧
      KeyedFromMain c config.profile .Client inbox outputs connection main := by
  obtain ⟨_, own, peer, settled, vouched, verified, exported, log⟩ := invariant
  exact ⟨_, settled.isMain, own, peer, vouched.made, verified.read, verified.valid, fun _ => log.writes,
    fun _ => log.reads, exported⟩

end Client

namespace Server

variable {config : server.Config B} {coins : server.Randomness B} {state : server.State B}

theorem Settled.isMain {identity} (settled : Settled c config coins inbox identity session story) :
    IsMain c (origins c config coins inbox) session (story.main c session.suite session.stored_key_accepted) := by
  obtain ⟨greeted, challenged, answered⟩ := settled
  obtain ⟨made, -, ⟨shares, share, offered, found, encapsulated⟩, SSe, -⟩ := greeted.answer
  have early := greeted.early
  refine ⟨_, _, _, Story.main_eq fun full => by simp [full] at early; exact early.1,
    ⟨_, shares, share, made, greeted.read, offered, found, encapsulated, SSe.symm⟩, ?_, ?_⟩
  · cases pdk : session.stored_key_accepted <;> simp only [pdk, Bool.false_eq_true, if_true, if_false] at early ⊢
    · exact ⟨_, greeted.own, challenged pdk⟩
    · obtain ⟨_, -, opened⟩ := early
      exact ⟨_, greeted.own, _, opened⟩
  · unfold Answered at answered
    split <;> simp_all

/-- Between its first flight and Connected, a server calls the client authenticated only with a Main secret. -/
theorem Invariant.handshaking {transcript secret} (invariant : Invariant c config coins inbox first outputs state)
    (holds : phase state = .handshaking session transcript secret) :
    (∃ reading, Covers c config.profile first transcript reading) ∧
    (session.client_authenticated → IsMain c (origins c config coins inbox) session secret) := by
  rcases state with _ | _ | _ | _ | _ | _ | ⟨_, _ | _⟩ | _ | _ <;> cases holds
  case WaitKemEncapsulation =>
    obtain ⟨_, flows, -, -, anonymous, -⟩ := invariant
    exact ⟨⟨_, flows.covers⟩, by simp [anonymous]⟩
  case WaitCertificate =>
    obtain ⟨_, _, flows, -, -, -, anonymous, -⟩ := invariant
    exact ⟨⟨_, flows.covers⟩, by simp [anonymous]⟩
  case WaitFinished.None =>
    obtain ⟨_, _, flows, settled, kind, secret, -⟩ := invariant
    exact ⟨⟨_, flows.covers⟩, fun _ => by simpa only [secret, kind] using settled.isMain⟩
  all_goals
    obtain ⟨_, _, _, flows, settled, kind, secret, -⟩ := invariant
    exact ⟨⟨_, flows.covers⟩, fun _ => by simpa only [secret, kind] using settled.isMain⟩

theorem Invariant.keyed {connection}
    (invariant : Invariant c config coins inbox first outputs (.Connected connection)) :
    ∃ main, IsMain c (origins c config coins inbox) connection.session main ∧
      KeyedFromMain c config.profile .Server inbox outputs connection main := by
  obtain ⟨_, _, own, peer, settled, vouched, verified, exported, log⟩ := invariant
  exact ⟨_, settled.isMain, own, peer, vouched.made, verified.read, verified.valid, fun _ => log.writes,
    fun _ => log.reads, exported⟩

end Server

end Kemtls
