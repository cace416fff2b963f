import Proofs.Security.Account

/-! # Whatever an honest session says is public, if all that it was given is -/

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule extension

variable {w : World} {id : Nat} {inbox : List Term} {message : Message Term}

theorem public_cookie {extensions : Extensions Term} {value} (all : Public w (flatten extensions))
    (found : cookie.fn extensions = .Some value) : Public w value := by
  unfold cookie.fn at found
  split at found <;> cases found
  exact (public_firstUnder (value := Body.Cookie value) all ‹_›).2

theorem Client.says_public {config name} (setup : ClientSetup (Public w) config name)
    (read : ∀ raw ∈ inbox, Public w raw)
    (says : Client.Says symbolic config (clientCoins id) inbox message) : Public w (wire message) := by
  cases says
  case hello pair stored offers =>
    obtain ⟨own, origin, echo, _, _, rfl, echoed⟩ := offers
    have share : Public w pair.public_key := by rcases own with ⟨⟨⟩⟩ | ⟨⟨⟩⟩ <;> trivial
    have cookie : Public w (flatten (cookie_extension.fn echo)) := by
      obtain rfl | ⟨request, received, rfl⟩ := echoed
      · trivial
      · have all := (public_serverHello.1 (read _ (received_iff.1 received))).2.2
        cases found : cookie.fn request.extensions <;> simp
        exact public_cookie all found
    have ciphertext : ∀ made, stored = .Some made → Public w made.ciphertext := fun made present => by
      obtain ⟨_, -, ok⟩ := origin made present
      obtain ⟨_, -, rfl⟩ := encapsulate_to_ok (setup.profile ▸ ok)
      exact .inl rfl
    have protocols : Public w (flatten config.protocols) := public_list.2 setup.protocols
    have session : Public w (client.offer.session_id.fn symbolic config (clientCoins id)) := by
      unfold client.offer.session_id.fn
      split <;> simp [clientCoins]
    have random : Public w (clientCoins id).random := by simp [clientCoins]
    simp only [Client.helloWith, client.offer.hello_extensions.fn]
    cases config.stored_key <;> cases stored <;> simp_all [-cookie_extension.fn, setup.name]
  case certificate chain own =>
    obtain rfl | ⟨identity, present, rfl⟩ := own
    · simp [authentication.certificate_message.fn]
    · obtain ⟨name, rfl⟩ := setup.identity _ present
      simp [authentication.certificate_message.fn, identityOf]
  case encapsulation ok =>
    obtain ⟨_, -, rfl⟩ := encapsulate_to_ok (setup.profile ▸ ok)
    simp [authentication.encapsulation_message.fn]
  case endOfEarlyData => trivial

theorem Server.says_public {config} (setup : ServerSetup (Public w) config) (read : ∀ raw ∈ inbox, Public w raw)
    (says : Server.Says symbolic config (serverCoins id) inbox message) : Public w (wire message) := by
  have echo {hello} (received : Received symbolic config.profile inbox (.ClientHello hello)) :
    Public w hello.session_id :=
    (public_clientHello.1 (read _ (received_iff.1 received))).2.1
  cases says
  case retry received =>
    cases wanted : config.send_cookie <;>
      simp [server.answer.server_hello.fn, server.hello.own_cookie.fn, serverCoins, echo received, wanted]
  case answer received shares =>
    obtain ⟨_, _, -, -, ok⟩ := shares
    obtain ⟨_, -, rfl⟩ := encapsulate_ok ok
    simp [Server.answerWith, serverCoins, echo received, encapsulation]
  case extensions chosen _ own =>
    cases chosen <;> simp [Server.extensionsWith, server.answer.protocol_extension.fn]
    exact setup.protocols _ (own _ rfl)
  case request => simp
  case certificate own =>
    obtain ⟨name, rfl⟩ := setup.identities _ own
    simp [authentication.certificate_message.fn, identityOf]
  case encapsulation ok =>
    obtain ⟨_, -, rfl⟩ := encapsulate_to_ok (setup.profile ▸ ok)
    simp [authentication.encapsulation_message.fn]

theorem Client.no_finished {config coins tag} : ¬Client.Says symbolic config coins inbox (.Finished tag) := by
  generalize same : Message.Finished tag = message
  rintro (_ | _) <;> cases same

theorem Server.no_finished {config coins tag} : ¬Server.Says symbolic config coins inbox (.Finished tag) := by
  generalize same : Message.Finished tag = message
  rintro (_ | _) <;> cases same

end Kemtls.Security
