import toy

abbrev secrecy.Violated : Prop := 0 = secret

theorem secrecy.violated : secrecy.Violated := by decide
