import Proofs.Primitives

/-! # Terms: two values are equal only if they were made in the same way -/

namespace Kemtls.Security

open kemtls_spec.key_schedule (Role)

/-- What a session draws a random value for. -/
inductive Use
  | random | sessionId | cookie
  /-- A client's seed for its first key share; a server's coins for SSe. -/
  | share
  | retryShare
  /-- The coins of an encapsulation to a certified key, and to a stored key. -/
  | auth | storedKey
  deriving DecidableEq

deriving instance DecidableEq for Role

inductive Term
  /-- A code point, a name, or a value of the attacker's own. -/
  | number (value : Nat)
  | bytes (value : List UInt8)
  | pair (left right : Term)
  | coin (role : Role) (session : Nat) (use : Use)
  /-- The private key of a name, for both roles. -/
  | longTerm (name : Nat)
  | publicKey (privateKey : Term)
  | certificate (name : Nat) (key : Term)
  /-- The secret that these coins give when encapsulating to `publicKey recipient`. -/
  | shared (recipient coins : Term)
  /-- Any secret can be encapsulated to any key, in many ways: the KEM binds nothing. -/
  | ciphertext (recipient secret coins : Term)
  /-- What a wrong ciphertext decapsulates to. -/
  | rejected (privateKey ciphertext : Term)
  | absorbed (running message : Term)
  | digest (input : Term)
  | mac (key input : Term)
  | extract (salt input : Term)
  | expand (secret : Term) (label : List UInt8) (context : Term)
  /-- HPKE's export. Like the real one, it takes neither public key nor ciphertext. -/
  | exported (secret : Term) (context : List UInt8)
  /-- The application or 0-RTT data that an honest session writes under this traffic secret. -/
  | data (key : Term)
  | sealed (key plaintext : Term)
  deriving DecidableEq

end Kemtls.Security
