import Proofs.Correctness.Evaluate

/-! # The full handshake from ServerHello on, however the parties came to it -/

namespace Kemtls.Evaluate

open kemtls_spec

variable {B : Type} {c : Primitives B} {setup : Setup B}

attribute [local simp] extension.listed.fn

theorem full_flags {b : Branch} (viable : b.Viable) (full : b.acceptsKey = false) :
    b.acceptsCertificate = false ∧ b.acceptsData = false ∧ b.authenticatesClient = (b.asks && b.hasCertificate) ∧
    (b.hasCertificate = false → b.insists = false) := by
  grind [Branch.Viable, Branch.acceptsKey, Branch.acceptsCertificate, Branch.readsCertificate, Branch.acceptsData,
    Branch.authenticatesClient]

theorem full_ends (honest : Honest c setup) (full : setup.acceptsKey = false)
    {earlier hello certificate unread write read secrets secrets' early log}
    (skippable : Skippable unread early) (hashed : Hashed c setup log (throughHello c setup earlier hello)) :
    Yields (server.answer.S1_answer_hello.fn c setup.server setup.serverCoins (pending c setup earlier hello) unread)
      (ServerGoesOn c setup (.WaitServerHello (offer c setup earlier hello certificate))
        ⟨write, none, false, secrets, early⟩ ⟨none, read, false, secrets', []⟩ log false) := by
  obtain ⟨noCertificate, noData, authenticates, optional⟩ := full_flags honest.viable full
  have common := And.intro (And.intro full (And.intro noCertificate (And.intro noData authenticates)))
    (And.intro honest.server.runs ((honest.to_server full).runs .Server))
  unfold server.answer.S1_answer_hello.fn
  cases asks : setup.asks
  case' false => have facts := And.intro common asks
  case' true =>
    cases has : setup.hasCertificate
    case' false => have facts := And.intro (And.intro common asks) (And.intro has (optional has))
    case' true =>
      have ⟨certified, opens⟩ := honest.client (by rw [authenticates, asks, has]; rfl)
      have facts := And.intro (And.intro common asks) (And.intro has (And.intro certified.runs (opens.runs .Client)))
  all_goals
    evaluate
    refine Ends.by_skipping skippable ?_ ?_
    · simp
    run_to_end

end Kemtls.Evaluate
