import Proofs.Correctness.Exchange
import Proofs.Safety.Post

/-! # Running the specification on unknown keys, coins and primitives, one message at a time -/

namespace Kemtls

open kemtls_spec alert handshake

variable {B T U : Type} (c : Primitives B) (setup : Setup B) {Q : T → Prop}

/-- `result` is a success that satisfies `Q`. -/
def Yields (result : Result T Alert) (Q : T → Prop) : Prop :=
  match result with
  | .Ok value => Q value
  | .Err _ => False

def Encodes (message : message.Message B) : Prop := ∃ raw, c.encode standardProfile message = .Some raw

def Ends (limit : Nat) (network : Network B) : Prop := Agreed setup (deliver c setup limit network)

variable {c setup}

theorem yields_ok {value : T} : Yields (.Ok value) Q ↔ Q value := .rfl

theorem yields_andThen {first : Result U Alert} {next : U → Result T Alert} :
    Yields (first.andThen next) Q ↔ Yields first fun value => Yields (next value) Q := by
  cases first <;> rfl

theorem yields_encode {message} {Q : B → Prop} :
    Yields (encode.fn c standardProfile message) Q ↔
      Encodes c message ∧ ∀ raw, c.encode standardProfile message = .Some raw → Q raw := by
  unfold encode.fn Encodes
  cases c.encode standardProfile message <;> simp [present.fn, Yields]

theorem ok_andThen {value : U} {next : U → Result T Alert} : core_models.result.Result.andThen (.Ok value) next = next value := rfl

theorem some_andThen {value : U} {next : U → Maybe T} :
    (core_models.option.Option.andThen (.Some value) next) = next value := rfl

theorem Ends.by_server {limit clientState serverState raw toServer toClient log message}
    (decoded : c.decode standardProfile raw = .Some message)
    (alive : Network.hasFailed ⟨clientState, serverState, raw :: toServer, toClient, log⟩ = false)
    (next : Yields (server.receive.fn c setup.server setup.serverCoins serverState message raw) fun next =>
      Ends c setup limit ⟨clientState, next._0, toServer, toClient ++ sent next._1, log ++ sent next._1⟩) :
    Ends c setup (limit + 1) ⟨clientState, serverState, raw :: toServer, toClient, log⟩ := by
  have decoded : c.decode setup.server.profile raw = .Some message := decoded
  simp only [Ends, deliver, alive, server.step.fn, decoded, Bool.false_eq_true, if_false] at next ⊢
  generalize server.receive.fn c setup.server setup.serverCoins serverState message raw = result at next ⊢
  cases result
  · exact next
  · exact next.elim

theorem Ends.by_client {limit clientState serverState raw toClient log message}
    (decoded : c.decode standardProfile raw = .Some message)
    (alive : Network.hasFailed ⟨clientState, serverState, [], raw :: toClient, log⟩ = false)
    (next : Yields (client.receive.fn c setup.client setup.clientCoins clientState message raw) fun next =>
      Ends c setup limit ⟨next._0, serverState, sent next._1, toClient, log ++ sent next._1⟩) :
    Ends c setup (limit + 1) ⟨clientState, serverState, [], raw :: toClient, log⟩ := by
  have decoded : c.decode setup.client.profile raw = .Some message := decoded
  simp only [Ends, deliver, alive, client.step.fn, client.settle.fn, decoded, Bool.false_eq_true, if_false] at next ⊢
  generalize client.receive.fn c setup.client setup.clientCoins clientState message raw = result at next ⊢
  cases result
  · exact next
  · exact next.elim

theorem Ends.done {limit client server log} (agreed : Agreed setup ⟨client, server, [], [], log⟩) :
    Ends c setup limit ⟨client, server, [], [], log⟩ := by
  cases limit <;> simp [Ends, deliver, agreed]

theorem Ends.start (next : Yields (client.hello.send_hello.fn c setup.client setup.clientCoins) fun first =>
      Ends c setup 10 ⟨first._0, .WaitClientHello, sent first._1, [], sent first._1⟩) :
    Agreed setup (exchange c setup) := by
  unfold exchange client.start.fn client.settle.fn
  generalize client.hello.send_hello.fn c setup.client setup.clientCoins = result at next ⊢
  cases result
  · exact next
  · exact next.elim

/-- What encapsulating to a certified identity, and decapsulating, come to. -/
theorem Certified.runs {schemes peer identity coins} (certified : Certified c schemes peer identity coins)
    (owner : key_schedule.Role) (owns : owner = match peer with | .Server _ => .Server | .Client => .Client) :
    ∃ made, key_schedule.encapsulate_to.fn c standardProfile owner identity.public_key coins = .Some made ∧
      authentication.encapsulate_to_chain.fn c standardProfile peer schemes identity.chain coins = .Ok made ∧
      authentication.open_ciphertext.fn c standardProfile owner identity made.ciphertext = .Ok made.secret := by
  obtain ⟨made, encapsulated, decapsulated⟩ := certified.kem_correct
  have short : base.sizeOfList identity.chain ≤ authentication.MAX_CHAIN_LENGTH := by
    have := certified.short
    show min identity.chain.length (2 ^ 64 - 1) % 2 ^ 64 ≤ 32
    omega
  have plain : authentication.has_no_extensions.fn identity.chain := by
    simpa [authentication.has_no_extensions.fn] using certified.no_extensions
  refine ⟨⟨made.ciphertext, key_schedule.auth_secret.fn c standardProfile owner identity.public_key.kem made.secret⟩, ?_⟩
  cases peer <;> subst owns <;>
    simp [authentication.encapsulate_to_chain.fn, authentication.open_ciphertext.fn, key_schedule.encapsulate_to.fn,
      key_schedule.decapsulate_as.fn, require.fn, present.fn, ok_andThen, some_andThen, short, plain,
      certified.valid, certified.listed, encapsulated, decapsulated]

end Kemtls
