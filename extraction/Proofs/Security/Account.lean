import Proofs.Security.Calculus

/-! # What a session's invariant says about its outputs, in any state and for either role -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec crypto output message key_schedule handshake

/-- A term that is never public. It stands for the secrets of stages that a session has not reached. -/
def unreached : Term := .coin .Client 0 .auth

@[simp] def planSecret (plan : Plan Term) : Stage → Term
  | .early => unreached
  | .handshake => plan.handshake
  | .authenticated => plan.authenticated
  | .main => plan.main

@[simp] def storySecret (story : Story Term) (session : Session Term) : Stage → Term
  | .early => unreached
  | .handshake => story.handshake symbolic session.suite
  | .authenticated => story.authenticated symbolic session.suite session.stored_key_accepted
  | .main => story.main symbolic session.suite session.stored_key_accepted

/-- The outputs follow a plan, each of whose secrets has a story of which `Facts` holds. -/
structure Account (voice : Voice Term) (first : Term) (outputs : List (Output Term)) (state : Option (Session Term))
    (Facts : Stage → Session Term → Story Term → Prop) (plan : Plan Term) : Prop where
  follows : Follows symbolic standard voice plan outputs
  secrets : ∀ stage, planSecret plan stage = unreached ∨
    ∃ session ∈ state, ∃ story, Facts stage session story ∧ planSecret plan stage = storySecret story session stage
  vouched : plan.vouched → ∃ session ∈ state, ∃ story, Facts .main session story ∧
    Vouched symbolic standard voice.role first story.reading session.suite (storySecret story session .main) outputs
      (plan.finish voice.role)

variable {w : World} {voice : Voice Term} {plan : Plan Term} {outputs : List (Output Term)} {label : Label}
  {key first : Term} {state : Option (Session Term)} {Facts : Stage → Session Term → Story Term → Prop}

@[simp] theorem public_unreached : ¬Public w unreached := by simp [unreached]

theorem Holds.planned (follows : Follows symbolic standard voice plan outputs)
    (holds : Holds voice.role outputs label key) :
    Planned symbolic voice plan label key := by
  cases holds <;> exact follows _ ‹_›

/-- A planned key is derived, under its label, from an Early secret or from the plan's secret for its stage. -/
theorem planned_derived (planned : Planned symbolic voice plan label key) : label ≠ .Derived ∧
    ∃ suite secret hash, key = derive_secret.fn symbolic suite secret label hash ∧
      if stageOf label = .early then ∃ SSs, voice.Early label SSs ∧ secret = early_secret.fn symbolic suite SSs
      else secret = planSecret plan (stageOf label) := by
  cases label <;> simp only [Planned] at planned <;> refine ⟨nofun, ?_⟩ <;> first
    | (obtain ⟨_, _, _, origin, rfl⟩ := planned; exact ⟨_, _, _, rfl, _, origin, rfl⟩)
    | (obtain ⟨_, rfl⟩ := planned; exact ⟨_, _, _, rfl, rfl⟩)
    | (obtain ⟨rfl, -⟩ := planned; exact ⟨_, _, _, rfl, rfl⟩)
    | exact ⟨_, _, _, planned, rfl⟩

/-- The attacker can make the key itself. -/
def Broken (w : World) (key : Term) : Prop := Public w key ∧ key ∉ w.revealed

theorem Broken.stage (broken : Broken w key) (planned : Planned symbolic voice plan label key) :
    if stageOf label = .early then ∃ SSs, voice.Early label SSs ∧ Public w SSs
    else Public w (planSecret plan (stageOf label)) := by
  obtain ⟨-, _, secret, _, rfl, origin⟩ := planned_derived planned
  have known := broken.1.stage broken.2
  split <;> simp only [*, if_true, if_false] at origin
  · obtain ⟨SSs, origin, rfl⟩ := origin
    exact ⟨SSs, origin, public_early_secret.1 known⟩
  · exact origin ▸ known

theorem Account.early (account : Account voice first outputs state Facts plan)
    (holds : Holds voice.role outputs label key)
    (early : stageOf label = .early) (broken : Broken w key) : ∃ SSs, voice.Early label SSs ∧ Public w SSs := by
  simpa only [early, if_true] using broken.stage (holds.planned account.follows)

theorem Account.later (account : Account voice first outputs state Facts plan)
    (holds : Holds voice.role outputs label key)
    (later : stageOf label ≠ .early) (broken : Broken w key) :
    ∃ session ∈ state, ∃ story, Facts (stageOf label) session story ∧
    Public w (storySecret story session (stageOf label)) := by
  have known := broken.stage (holds.planned account.follows)
  rw [if_neg later] at known
  obtain unknown | ⟨session, settled, story, facts, same⟩ := account.secrets (stageOf label)
  · exact absurd (unknown ▸ known) public_unreached
  · exact ⟨session, settled, story, facts, same ▸ known⟩

/-- A secret of the key schedule needs every input so far. -/
theorem Public.inputs {story session stage} (known : Public w (storySecret story session stage)) :
    Public w story.early ∧ Public w story.SSe ∧
    (stage ≠ .handshake → session.stored_key_accepted = false → Public w story.middle) ∧
    (stage = .main → Public w story.last) := by
  cases stage <;> cases pdk : session.stored_key_accepted <;> simp_all [-Public]

/-- A voice that never says Finished sends one only to vouch for its story. -/
theorem Account.finished {epoch tag} (account : Account voice first outputs state Facts plan)
    (silent : ¬voice.Says (.Finished tag)) (given : .Send epoch (wire (.Finished tag)) ∈ outputs) :
    plan.vouched ∧ wire (.Finished tag) = (plan.finish voice.role).raw := by
  obtain ⟨_, same, says⟩ | own := account.follows _ given
  · exact absurd (by simp_all) silent
  · exact own

theorem Account.says {epoch message} (account : Account voice first outputs state Facts plan)
    (given : .Send epoch (wire message) ∈ outputs) :
    voice.Says message ∨ ∃ key input, message = .Finished (.mac key input) := by
  obtain ⟨_, same, says⟩ | ⟨vouched, same⟩ := account.follows _ given
  · simp_all
  · obtain ⟨_, -, _, -, own⟩ := account.vouched vouched
    exact .inr ⟨_, _, wire_injective.1 (same.trans (encode_iff.1 own.made))⟩

theorem Account.sends {epoch raw} (account : Account voice first outputs state Facts plan)
    (given : .Send epoch raw ∈ outputs) :
    ∃ message, raw = wire message := by
  obtain ⟨_, same, -⟩ | ⟨vouched, same⟩ := account.follows _ given
  · exact ⟨_, encode_iff.1 same⟩
  · obtain ⟨_, -, _, -, own⟩ := account.vouched vouched
    exact ⟨_, same.trans (encode_iff.1 own.made)⟩

/-! ## Making an account -/

def noFinish : Finish Term := ⟨unreached, unreached⟩

theorem Account.empty (log : ∀ plan, Follows symbolic standard voice plan outputs) :
    ∃ plan, Account voice first outputs state Facts plan :=
  ⟨⟨0, unreached, unreached, unreached, noFinish, noFinish, false⟩, log _, fun stage => by cases stage <;> simp, nofun⟩

section

variable {session : Session Term} {story : Story Term}

theorem Account.atHandshake (facts : Facts .handshake session story)
    (log : Follows symbolic standard voice
      ⟨session.suite, story.handshake symbolic session.suite, unreached, unreached, noFinish, noFinish,
        false⟩ outputs) :
    ∃ plan, Account voice first outputs (some session) Facts plan :=
  ⟨_, log, fun | .handshake => .inr ⟨_, rfl, _, facts, rfl⟩ | .early | .authenticated | .main => .inl rfl, nofun⟩

theorem Account.beforeMain (facts : ∀ stage, stage ≠ .main → Facts stage session story)
    (log : Follows symbolic standard voice ⟨session.suite, story.handshake symbolic session.suite,
      storySecret story session .authenticated, unreached, noFinish, noFinish, false⟩ outputs) :
    ∃ plan, Account voice first outputs (some session) Facts plan :=
  ⟨_, log, fun | .handshake | .authenticated => .inr ⟨_, rfl, _, facts _ nofun, rfl⟩ | .early | .main => .inl rfl,
    nofun⟩

theorem Account.atMain {client server vouched} (facts : ∀ stage, Facts stage session story)
    (log : Follows symbolic standard voice
      (story.plan symbolic session.suite session.stored_key_accepted client server vouched) outputs)
    (own : vouched → Vouched symbolic standard voice.role first story.reading session.suite
      (storySecret story session .main) outputs (byRole client server voice.role)) :
    ∃ plan, Account voice first outputs (some session) Facts plan :=
  ⟨_, log, fun stage => .inr ⟨_, rfl, _, facts _, by cases stage <;> rfl⟩,
    fun vouched => ⟨_, rfl, _, facts _, by have := own vouched; revert this; cases voice.role <;> exact id⟩⟩

end

end Kemtls.Security
