import Proofs.Correctness.Hello

/-! # PDK from ServerHello on, with or without an early Certificate and 0-RTT data -/

namespace Kemtls.Evaluate

open kemtls_spec output

variable {B : Type} {c : Primitives B} {setup : Setup B}

attribute [local simp] core_models.option.Option.andThen

theorem stored_key_flags {b : Branch} (accepted : b.acceptsKey) :
    b.pdk ∧ b.authenticatesClient = b.acceptsCertificate ∧
    (b.acceptsCertificate → b.sendsCertificate ∧ b.hasCertificate) ∧
    (b.acceptsData → b.sendsData ∧ b.sendsCertificate = b.acceptsCertificate) := by
  grind [Branch.acceptsKey, Branch.acceptsCertificate, Branch.readsCertificate, Branch.acceptsData,
    Branch.authenticatesClient, Branch.knowsKey, Branch.sendsCertificate, Branch.offersCertificate]

/-- Where the client's write key changes depends on whether it sent 0-RTT data. -/
@[local simp] private theorem obey_write {condition : Prop} [Decidable condition] {key write read skipping secrets packets} :
    List.foldl Side.obey (⟨write, read, skipping, secrets, packets⟩ : Side B) (if condition then [.WriteKey key] else []) =
      ⟨if condition then some key else write, read, skipping, secrets, packets⟩ := by
  split <;> rfl

@[local simp] private theorem sooner_or_later {T : Type} {later : Bool} {key old : T} :
    (if later = true then key else if later = false then key else old) = key := by
  cases later <;> rfl

set_option maxHeartbeats 400000 in
theorem stored_key_ends (honest : Honest c setup) (accepted : setup.acceptsKey)
    {earlier hello certificate unread write read secrets secrets' early log}
    (filter : setup.sendsData → c.is_first_use hello = setup.fresh)
    (skippable : Skippable unread early)
    (data : setup.acceptsData →
      early = [⟨write, none⟩] ∧ WroteData c setup (throughHello c setup earlier hello) write secrets)
    (hashed : Hashed c setup log (if setup.acceptsCertificate then
      c.absorb (throughHello c setup earlier hello) certificate else throughHello c setup earlier hello)) :
    Yields (server.stored_key.S1P_answer_stored_key.fn c setup.server setup.serverCoins (pending c setup earlier hello)
        ⟨setup.serverIdentity, storedSecret c setup⟩
        (if setup.acceptsCertificate then
          .Some ⟨certificate, setup.clientIdentity.chain, authenticating c .Client setup.clientIdentity setup.toClient⟩
        else .None) unread)
      (ServerGoesOn c setup (.WaitServerHello (offer c setup earlier hello certificate))
        ⟨write, none, false, secrets, early⟩ ⟨none, read, false, secrets', []⟩ log false) := by
  obtain ⟨pdk, authenticates, withCertificate, withData⟩ := stored_key_flags accepted
  have decision : server.stored_key.accepts_early_data.fn c setup.server (pending c setup earlier hello)
      setup.acceptsCertificate = setup.acceptsData := by
    simp [server.stored_key.accepts_early_data.fn, Branch.acceptsData, accepted]
    grind
  have stored : setup.stored c = .Some (authenticating c .Server setup.serverIdentity setup.toStoredKey) := if_pos pdk
  have common := And.intro (And.intro accepted pdk) (And.intro authenticates stored)
  unfold server.stored_key.S1P_answer_stored_key.fn storedSecret
  rw [is_present_ite, decision]
  cases acceptsCertificate : setup.acceptsCertificate
  case' false => have common := And.intro common acceptsCertificate
  case' true =>
    have ⟨_, opens⟩ := honest.client (authenticates.trans acceptsCertificate)
    have common := And.intro (And.intro common acceptsCertificate)
      (And.intro (withCertificate acceptsCertificate) (opens.runs .Client))
  all_goals
    cases acceptsData : setup.acceptsData
    · have facts := And.intro common acceptsData
      evaluate
      refine Ends.by_skipping skippable ?_ ?_
      · simp
      run_to_end
    · obtain ⟨rfl, rfl, kept⟩ := data acceptsData
      unfold earlySecret storedSecret at kept ⊢
      have facts := And.intro (And.intro common acceptsData) (And.intro (withData acceptsData) kept)
      evaluate
      refine Ends.by_data ?_
      run_to_end

end Kemtls.Evaluate
