import Proofs.Correctness.Evaluate

/-! # ClientHello: what the client sends with it, and what the server takes from it -/

namespace Kemtls.Evaluate

open kemtls_spec output

variable {B : Type} (c : Primitives B) (setup : Setup B)

noncomputable def storedSecret : B := (authenticating c .Server setup.serverIdentity setup.toStoredKey).secret

noncomputable def earlySecret (label : key_schedule.Label) (running : B) : B :=
  key_schedule.derive_secret.fn c setup.suite (key_schedule.early_secret.fn c setup.suite (storedSecret c setup))
    label (c.digest running)

/-- The client has written 0-RTT data after a ClientHello with this running hash. -/
def WroteData (running : B) (write : Option (TrafficKey B)) (secrets : List (SecretName × B)) : Prop :=
  write = some ⟨.EarlyData, setup.suite, earlySecret c setup .ClientEarlyTraffic running⟩ ∧
  latest (.Derived .ClientEarlyTraffic) secrets = some (earlySecret c setup .ClientEarlyTraffic running) ∧
  latest (.Derived .EarlyExporter) secrets = some (earlySecret c setup .EarlyExporter running)

noncomputable def earlyPackets (withCertificate withData : Bool) (running certificate : B) : List (Packet B) :=
  (if withCertificate then
    [⟨some ⟨.EarlyHandshake, setup.suite, earlySecret c setup .ClientEarlyHandshakeTraffic running⟩, some certificate⟩]
  else []) ++
  if withData then [⟨some ⟨.EarlyData, setup.suite, earlySecret c setup .ClientEarlyTraffic running⟩, none⟩] else []

variable {c setup}

theorem earlyPackets_skippable {withCertificate withData running certificate} :
    Skippable (withCertificate || withData) (earlyPackets c setup withCertificate withData running certificate) := by
  cases withCertificate <;> cases withData <;> simp [Skippable, earlyPackets]

theorem offer_flags (b : Branch) : (b.offersCertificate → b.pdk ∧ b.hasCertificate) ∧ (b.offersData → b.pdk) := by
  grind [Branch.offersCertificate, Branch.offersData]

open client.offer in
theorem first_flight (honest : Honest c setup) {group share}
    (first : setup.client.groups.head? = some group)
    (generated : c.generate_share group setup.clientCoins.key_share_seed = .Some share)
    {offered} (named : offered = setup.extensions c false setup.offersCertificate setup.offersData group share)
    (sends : setup.Sends c (.ClientHello (setup.hello c offered)))
    (rest : ∀ hello certificate write secrets,
      c.encode standardProfile (.ClientHello (setup.hello c offered)) = .Some hello →
      (setup.offersCertificate →
        c.decode standardProfile certificate = .Some (.Certificate ⟨crypto.empty.fn c, setup.clientIdentity.chain⟩)) →
      (setup.offersData → WroteData c setup (c.absorb (key_schedule.empty_transcript.fn c setup.suite) hello) write secrets) →
      Ends c setup ⟨.WaitServerHello ⟨hello, offered.map (·.code), group, share, setup.stored c,
          if setup.offersCertificate then .Some certificate else .None, setup.offersData, .None⟩, .WaitClientHello,
        ⟨write, none, false, secrets, ⟨none, some hello⟩ :: earlyPackets c setup setup.offersCertificate setup.offersData
          (c.absorb (key_schedule.empty_transcript.fn c setup.suite) hello) certificate⟩,
        {}, hello :: if setup.offersCertificate then [certificate] else [], false⟩) :
    ∃ count, Agreed c setup (exchange c setup count) := by
  have stored : encapsulate_to_stored_key.fn c setup.client setup.clientCoins.stored_key_coins = .Ok (setup.stored c) := by
    cases pdk : setup.pdk
    · simp [encapsulate_to_stored_key.fn, Setup.client, Setup.stored, pdk]
    · simp [encapsulate_to_stored_key.fn, encapsulate_to_key.fn, Setup.client, Setup.stored, pdk,
        (honest.to_stored_key pdk).runs]
  have certificate : (alert.is_present.fn (setup.stored c) && setup.client.early_auth &&
      alert.is_present.fn setup.client.identity) = setup.offersCertificate := by
    simp only [Setup.stored, Setup.client, is_present_ite, Branch.offersCertificate]
  have data : (alert.is_present.fn (setup.stored c) && setup.client.early_data) = setup.offersData := by
    simp only [Setup.stored, Setup.client, is_present_ite, Branch.offersData]
  have suite : first_suite.fn setup.client = .Ok setup.suite := rfl
  have encoding : encode_hello.fn c setup.client setup.clientCoins offered =
    handshake.encode.fn c standardProfile (.ClientHello (setup.hello c offered)) := rfl
  have folded : (hello_extensions.fn c setup.client .None group share (setup.stored c) ++
      if setup.offersCertificate then [extension.extension.fn setup.client.profile.early_auth .Empty] else []) ++
      (if setup.offersData then [extension.extension.fn extension.EARLY_DATA .Empty] else []) = offered := named.symm
  refine Ends.start ?_
  simp only [C1_send_hello.fn, suite, first, base.maybe, alert.present.fn, generate_share.fn, generated, stored, ok_andThen,
    certificate, data, folded, encoding, yields_andThen, yields_encode, yields_ok]
  refine ⟨honest.encodes _ sends, fun hello encoded => ?_⟩
  replace rest := fun certificate write secrets => rest hello certificate write secrets encoded
  obtain ⟨withCertificate, withData⟩ := offer_flags setup.toBranch
  clear stored certificate data suite encoding folded named sends
  cases offersCertificate : setup.offersCertificate <;> cases offersData : setup.offersData <;> cases pdk : setup.pdk <;>
    simp only [offersCertificate, offersData, pdk, Bool.false_eq_true, false_and, true_and, forall_const] at withCertificate withData
  all_goals
    simp [offersCertificate, offersData, pdk, Setup.stored, earlyPackets, WroteData, earlySecret, storedSecret] at rest
    simp [pdk, withCertificate, Setup.stored, offer_early_certificate.fn, send_early_certificate.fn, offer_early_data.fn,
      accept_stored_secret.fn, Network.start, key_schedule.hash.fn]
    try refine ⟨honest.encodes _ (by simp [Setup.Sends, withCertificate]), fun certificate encoded => ?_⟩
    first | have decoded := honest.decodes ‹c.encode _ (.Certificate _) = _› | skip
    apply rest <;> first | assumption | simp [latest]

variable {cookie certificate data : Bool} {group : u16} {share : crypto.KeyPair B}

theorem hello_passes (honest : Honest c setup) (listed : group ∈ setup.client.groups) (stored : certificate → setup.pdk) :
    server.negotiation.check_hello.fn c standardProfile (setup.hello c (setup.extensions c cookie certificate data group share)) =
      .Ok ⟨setup.schemes, setup.client.groups, [⟨group, share.public_key⟩]⟩ := by
  have stored : setup.pdk = true ∨ certificate = false := by grind
  simp [server.negotiation.check_hello.fn, Setup.hello, honest.equal_self, listed, stored]

private theorem prefer_only_choice {identity wanted} : server.identity.prefer.fn c [identity] wanted = [identity] := by
  cases kept : server.identity.is_wanted.fn c identity wanted <;> simp [server.identity.prefer.fn, kept]

open server.negotiation server.identity in
theorem hello_chosen (honest : Honest c setup) :
    choose.fn c setup.server (setup.hello c (setup.extensions c cookie certificate data group share)) setup.schemes =
      .Ok (choice setup) := by
  cases pdk : setup.pdk <;> cases allows : setup.allowsStoredKey <;>
    simp [choose.fn, first_common.fn, choose_identity.fn, find_stored_identity.fn, is_stored.fn, is_wanted.fn,
      choose_protocol.fn, prefer_only_choice, Setup.hello, choice, Branch.knowsKey, honest.equal_self,
      honest.covers_name, honest.server.runs, pdk, allows]

end Kemtls.Evaluate
