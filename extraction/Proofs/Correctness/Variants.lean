import Proofs.Correctness.Evaluate

/-! # The honest run of each variant -/

namespace Kemtls

open kemtls_spec

open alert authentication extension

attribute [local simp] yields_ok yields_andThen yields_encode ok_andThen some_andThen
  Setup.client Setup.server require.fn present.fn crypto.is_empty.fn
  base.list.splitFirst base.list.firstUnder handshake.require_distinct.fn
  certificate_message.fn encapsulation_message.fn require_no_context.fn is_listed.fn open_encapsulation.fn
  SERVER_NAME SUPPORTED_GROUPS SIGNATURE_ALGORITHMS ALPN EARLY_DATA SUPPORTED_VERSIONS COOKIE
  SIGNATURE_ALGORITHMS_CERT KEY_SHARE permitted.fn extension.fn algorithm_extensions.fn cookie_extension.fn
  has.fn host_name.fn selected.fn listed.fn versions.fn protocols.fn protocol.fn key_shares.fn key_share.fn
  stored_key.fn profile.TLS_1_2 profile.TLS_1_3

attribute [-simp] handshake.encode.fn

open client.hello client.parameters client.finish in
attribute [local simp] client.receive.fn send_hello.fn encapsulate_to_stored_key.fn encapsulate_to_key.fn
  accept_stored_secret.fn names_the_server.fn hello_extensions.fn session_id.fn encode_hello.fn offer_early_certificate.fn
  send_early_certificate.fn offer_early_data.fn read_hello.fn check_hello.fn check_answers.fn
  owes_change_cipher_spec.fn read_server_hello.fn early_input.fn transcript_before_hello.fn
  read_encrypted_extensions.fn read_certificate_request.fn encapsulate_to_server.fn suitable_chain.fn
  answer_request.fn read_encapsulation.fn send_client_finished.fn confirm_server.fn
  confirm_stored_key_server.fn end_early_data.fn send_end_of_early_data.fn

open server.hello server.identity server.negotiation server.answer server.finish in
attribute [local simp] server.receive.fn server.authenticates_clients.fn server.requires_client_auth.fn
  check_hello.fn first_common.fn choose.fn choose_identity.fn find_stored_identity.fn is_wanted.fn
  server.identity.only.fn server.identity.first.fn
  choose_protocol.fn read_hello.fn encapsulate_to_share.fn accept_first_hello.fn offers_early_records.fn
  choose_handshake.fn open_stored_key.fn answer_hello.fn request_certificate.fn read_early_certificate.fn
  encapsulate_to_client.fn answer_without_certificate.fn answer_stored_key.fn authenticate_early_client.fn
  send_encapsulation.fn server_hello.fn send_server_hello.fn send_encrypted_extensions.fn decapsulate.fn
  read_certificate.fn authenticate_client.fn confirm_client.fn end_early_data.fn confirm_stored_key_client.fn

@[local simp] private theorem standard_codes : standardProfile.stored_auth_key = 0xff30 ∧
    standardProfile.early_auth = 0xff31 ∧ standardProfile.early_data_in_server_hello = false :=
  ⟨rfl, rfl, rfl⟩

variable {B : Type} {c : Primitives B} {setup : Setup B}

@[local simp] private theorem prefer_only_choice {profile identity wanted} :
    server.identity.prefer.fn c profile [identity] wanted = [identity] := by
  unfold server.identity.prefer.fn server.identity.only.fn
  cases kept : server.identity.is_wanted.fn c profile identity wanted <;> simp only [List.filter, kept] <;> rfl

set_option hygiene false in
/-- Evaluates the step at the head of the goal, and names the messages that it sends. -/
local macro "evaluate" : tactic => `(tactic| (
  simp [pdk, mutualAuth, earlyData, honest.equal_self, honest.not_retry, honest.covers_name, honest.server.listed,
    honest.server.not_empty, key_schedule.verify_data.fn, honest.hmac_length, share, server, client]
  repeat first
    | with_reducible intro _
    | with_reducible refine (⟨?encodes, ?_⟩ : Encodes _ _ ∧ _)
      case encodes =>
        refine honest.encodes _ ?_
        first
        | exact ⟨_, _, _, rfl⟩
        | simp [Setup.Sends, Setup.serverAuthCoins, pdk, mutualAuth, earlyData, share, server, client]))

set_option hygiene false in
local macro "deliver_next" : tactic => `(tactic| first
  | with_reducible refine Ends.by_server (honest.decodes (by assumption)) ?alive ?_
  | with_reducible refine Ends.by_client (honest.decodes (by assumption)) ?alive ?_)

set_option hygiene false in
local macro "run_handshake" : tactic => `(tactic| (
  obtain ⟨pair, made, share⟩ := honest.share_correct
  refine Ends.start ?_
  evaluate
  repeat (deliver_next; (case alive => rfl); evaluate)
  exact Ends.done ⟨_, _, rfl, rfl, by simp [pdk, mutualAuth, earlyData]⟩))

theorem kemtls_ends (honest : Honest c setup) (pdk : setup.pdk = false)
    (mutualAuth : setup.mutualAuth = false) : Agreed setup (exchange c setup) := by
  obtain ⟨SSs, server⟩ := honest.server.runs .Server rfl
  simp only [Setup.serverAuthCoins, pdk, Bool.false_eq_true, reduceIte] at server
  have client := trivial
  have earlyData := trivial
  run_handshake

theorem kemtls_mutual_ends (honest : Honest c setup) (pdk : setup.pdk = false)
    (mutualAuth : setup.mutualAuth = true) : Agreed setup (exchange c setup) := by
  obtain ⟨SSs, server⟩ := honest.server.runs .Server rfl
  simp only [Setup.serverAuthCoins, pdk, Bool.false_eq_true, reduceIte] at server
  obtain ⟨SSc, opens⟩ := (honest.client mutualAuth).runs .Client rfl
  have client := And.intro opens (And.intro (honest.client mutualAuth).listed (honest.client mutualAuth).not_empty)
  have earlyData := trivial
  run_handshake

set_option maxHeartbeats 400000

theorem pdk_ends (honest : Honest c setup) (pdk : setup.pdk = true)
    (mutualAuth : setup.mutualAuth = false) : Agreed setup (exchange c setup) := by
  obtain ⟨SSs, server⟩ := honest.server.runs .Server rfl
  simp only [Setup.serverAuthCoins, pdk, reduceIte] at server
  have client := trivial
  cases earlyData : setup.earlyData <;> run_handshake

theorem pdk_mutual_ends (honest : Honest c setup) (pdk : setup.pdk = true)
    (mutualAuth : setup.mutualAuth = true) : Agreed setup (exchange c setup) := by
  obtain ⟨SSs, server⟩ := honest.server.runs .Server rfl
  simp only [Setup.serverAuthCoins, pdk, reduceIte] at server
  obtain ⟨SSc, opens⟩ := (honest.client mutualAuth).runs .Client rfl
  have client := And.intro opens (And.intro (honest.client mutualAuth).listed (honest.client mutualAuth).not_empty)
  cases earlyData : setup.earlyData <;> run_handshake

end Kemtls
