import Proofs.Safety.Post

/-- Splits a Rust `match (state, message)`, with one goal for each arm, in order. -/
macro "split_pair" : tactic =>
  `(tactic| (split <;> try cases ‹rust_primitives.hax.Tuple2.mk _ _ = _›))
