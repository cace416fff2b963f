import toy

theorem small : secret < 10 := by decide

theorem secrecy (guess : Nat) (wrong : guess = 0) : guess ≠ secret := by
  subst wrong
  decide

theorem honest_run : ∃ guess : Nat, guess = 0 := ⟨0, rfl⟩

theorem replay : ∃ guess : Nat, guess = secret := ⟨_, rfl⟩
