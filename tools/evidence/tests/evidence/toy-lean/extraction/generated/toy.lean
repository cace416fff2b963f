def secret : Nat := 7
