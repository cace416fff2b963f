import Proofs.Security.Account

/-! # The account of a client, and of a server -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake

namespace ClientRun

variable (client : ClientRun)

abbrev first : Term := (sent client.outputs).headD (clientCoins client.id).random
abbrev voice := Client.voice symbolic client.config (clientCoins client.id) client.received
abbrev Greeted := Client.Greeted symbolic client.config (clientCoins client.id) client.received
abbrev Challenged := Client.Challenged symbolic client.config (clientCoins client.id) client.received
abbrev Settled := Client.Settled symbolic client.config (clientCoins client.id) client.received

abbrev Invariant : Prop :=
  Client.Invariant symbolic client.config
    (clientCoins client.id) client.received client.first client.outputs client.state

def Facts (stage : Stage) (session : Session Term) (story : Story Term) : Prop :=
  client.Greeted session story ∧ (stage ≠ .handshake → client.Challenged session story) ∧
  (stage = .main → client.Settled session story)

end ClientRun

namespace ServerRun

variable (server : ServerRun)

abbrev first : Term := server.received.headD (serverCoins server.id).random
abbrev voice := Server.voice symbolic server.config (serverCoins server.id) server.received
abbrev Greeted := Server.Greeted symbolic server.config (serverCoins server.id) server.received
abbrev Settled := Server.Settled symbolic server.config (serverCoins server.id) server.received

abbrev Invariant : Prop :=
  Server.Invariant symbolic server.config
    (serverCoins server.id) server.received server.first server.outputs server.state

def Facts (stage : Stage) (session : Session Term) (story : Story Term) : Prop :=
  ∃ identity, server.Greeted identity session story ∧ (stage = .main → server.Settled identity session story)

end ServerRun

theorem ClientRun.account {client : ClientRun} (invariant : client.Invariant) (used : client.config.profile = standard)
    (live : Client.phase client.state ≠ .failed) :
    ∃ plan, Account client.voice client.first client.outputs client.session client.Facts plan := by
  have settled {session story} (settled : client.Settled session story) stage : client.Facts stage session story :=
    ⟨settled.1, fun _ => settled.2.2.1, fun _ => settled⟩
  have logged {plan} : Follows symbolic client.config.profile client.voice plan client.outputs →
    Follows symbolic standard client.voice plan client.outputs := used ▸ id
  unfold ClientRun.Invariant ClientRun.session at *
  generalize client.state = state at *
  cases state
  case WaitServerHello => exact Account.empty fun plan => logged (invariant.1 plan)
  case WaitEncryptedExtensions | WaitCertificateOrRequest | WaitCertificate =>
    obtain ⟨story, known, -⟩ := invariant
    exact Account.atHandshake ⟨known.greeted, nofun, nofun⟩ (logged (known.log _ _ _ _ _))
  case WaitKemEncapsulation =>
    obtain ⟨story, known, -⟩ := invariant
    have log := known.log unreached noFinish noFinish false
    rw [known.secret] at log
    exact Account.beforeMain (fun _ other => ⟨known.greeted, fun _ => known.challenged, (absurd · other)⟩) (logged log)
  case WaitFinished p =>
    obtain ⟨story, -, facts, main, log⟩ := invariant
    cases pdk : p.session.stored_key_accepted <;> simp only [pdk, if_true, Bool.false_eq_true, if_false] at log
    · obtain ⟨own, vouched, log⟩ := log
      rw [main, used] at vouched
      exact Account.atMain (settled facts) (by rw [pdk]; exact logged (log noFinish)) fun _ => vouched
    · exact Account.atMain (vouched := false) (settled facts)
        (by rw [pdk]; exact logged (log noFinish noFinish false)) nofun
  case Connected =>
    obtain ⟨story, own, _, facts, vouched, -, -, log⟩ := invariant
    exact Account.atMain (settled facts) (logged log) fun _ => used ▸ vouched
  case Failed => exact absurd rfl live

theorem ServerRun.account {server : ServerRun} (invariant : server.Invariant) (used : server.config.profile = standard)
    (live : Server.phase server.state ≠ .failed) :
    ∃ plan, Account server.voice server.first server.outputs server.session server.Facts plan := by
  have settled {identity session story} (settled : server.Settled identity session story) stage :
    server.Facts stage session story := ⟨_, settled.1, fun _ => settled⟩
  have logged {plan} : Follows symbolic server.config.profile server.voice plan server.outputs →
    Follows symbolic standard server.voice plan server.outputs := used ▸ id
  unfold ServerRun.Invariant ServerRun.session at *
  generalize server.state = state at *
  rcases state with _ | _ | _ | _ | _ | _ | ⟨_, _ | _⟩ | _ | _
  case WaitClientHello => exact Account.empty fun _ => (invariant : server.outputs = []) ▸ follows_nil
  case WaitSecondClientHello | WaitEarlyCertificate => exact Account.empty fun plan => logged (invariant.1 plan)
  case WaitKemEncapsulation =>
    obtain ⟨story, -, greeted, -, -, -, log⟩ := invariant
    exact Account.atHandshake ⟨_, greeted, nofun⟩ (logged (log _ _ _ _ _))
  case WaitCertificate =>
    obtain ⟨_, story, -, greeted, -, full, -, secret, log⟩ := invariant
    have log := log unreached noFinish noFinish false
    rw [secret, ← congrArg (story.authenticated symbolic _) full] at log
    exact Account.beforeMain (fun _ other => ⟨_, greeted, (absurd · other)⟩) (logged log)
  case WaitFinished.None =>
    obtain ⟨_, story, -, facts, full, -, log⟩ := invariant
    exact Account.atMain (vouched := false) (settled facts)
      (by rw [full]; exact logged (log noFinish noFinish false)) nofun
  case WaitEndOfEarlyData | WaitFinished.Some =>
    obtain ⟨_, story, own, -, facts, pdk, main, vouched, -, log⟩ := invariant
    rw [main, used, ← congrArg (story.main symbolic _) pdk] at vouched
    exact Account.atMain (settled facts) (by rw [pdk]; exact logged (log noFinish)) fun _ => vouched
  case Connected =>
    obtain ⟨_, story, own, _, facts, vouched, -, -, log⟩ := invariant
    exact Account.atMain (settled facts) (logged log) fun _ => used ▸ vouched
  case Failed => exact absurd rfl live

end Kemtls.Security
