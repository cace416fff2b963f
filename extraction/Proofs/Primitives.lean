import kemtls_spec

/-!
# What the theorems assume of a caller

The specification reaches cryptography through the traits `Crypto` and `Hkdf`. The theorems hold for
every implementation whose methods return, and depend on their arguments alone. Such an
implementation is a record of functions, with no laws.
-/

namespace Kemtls

open kemtls_spec crypto profile message
open kemtls_spec.base.bytes (Bytes)

export core_models.result (Result)

/-- Rust's `Option`. -/
abbrev Maybe := core_models.option.Option

structure Primitives (B : Type) where
  literal : Bytes → B
  bytes_of : B → Bytes
  equal : B → B → Bool
  has_hash_length : Hash → B → Bool
  encode : Profile → Message B → Maybe B
  decode : Profile → B → Maybe (Message B)
  start_hash : Hash → B
  absorb : (running bytes : B) → B
  digest : (running : B) → B
  hmac : Hash → (key data : B) → B
  extract : Hash → (salt input : B) → B
  expand_label : Hash → (secret : B) → (label : Bytes) → (context : B) → (length : u16) → B
  hpke_export : HpkeSuite → Kem → (secret : B) → (context : Bytes) → B
  generate_share : (group : u16) → (seed : B) → Maybe (KeyPair B)
  encapsulate_share : (group : u16) → (share coins : B) → Result (Encapsulation B) KemError
  decapsulate_share : (group : u16) → (private_key ciphertext : B) → Result B KemError
  encapsulate : PublicKey B → (coins : B) → Result (Encapsulation B) KemError
  decapsulate : Kem → (private_key ciphertext : B) → Result B KemError
  fingerprint : PublicKey B → B
  validate_chain : Peer B → List (CertificateEntry B) → Result (PublicKey B) alert.Alert
  covers_name : Identity B → B → Bool
  has_exact_name : Identity B → B → Bool
  is_signed_with : Identity B → List u16 → Bool
  is_first_use : B → Bool

instance {B : Type} : Crypto.AssociatedTypes (Primitives B) B := {}

instance {B : Type} : Crypto (Primitives B) B where
  literal c bytes := pure (c.literal bytes)
  equal c left right := pure (c.equal left right)
  bytes_of c message := pure (c.bytes_of message)
  has_hash_length c hash value := pure (c.has_hash_length hash value)
  encode c profile message := pure (c.encode profile message)
  decode c profile raw := pure (c.decode profile raw)
  start_hash c hash := pure (c.start_hash hash)
  absorb c running bytes := pure (c.absorb running bytes)
  digest c running := pure (c.digest running)
  hmac c hash key data := pure (c.hmac hash key data)
  extract c hash salt input := pure (c.extract hash salt input)
  expand_label c hash key label context length := pure (c.expand_label hash key label context length)
  hpke_export c suite kem secret context := pure (c.hpke_export suite kem secret context)
  generate_share c group seed := pure (c.generate_share group seed)
  encapsulate_share c group share coins := pure (c.encapsulate_share group share coins)
  decapsulate_share c group key ciphertext := pure (c.decapsulate_share group key ciphertext)
  encapsulate c key coins := pure (c.encapsulate key coins)
  decapsulate c kem key ciphertext := pure (c.decapsulate kem key ciphertext)
  fingerprint c key := pure (c.fingerprint key)
  validate_chain c peer chain := pure (c.validate_chain peer chain)
  covers_name c identity name := pure (c.covers_name identity name)
  has_exact_name c identity name := pure (c.has_exact_name identity name)
  is_signed_with c identity schemes := pure (c.is_signed_with identity schemes)
  is_first_use c hello := pure (c.is_first_use hello)

structure HkdfPrimitives (S : Type) where
  extract : Hash → (salt : S) → (input : Bytes) → S
  expand : Hash → (key : S) → (info : Bytes) → (length : u16) → Maybe S

instance {S : Type} : kdf.Hkdf.AssociatedTypes (HkdfPrimitives S) S := {}

instance {S : Type} : kdf.Hkdf (HkdfPrimitives S) S where
  hkdf_extract h hash salt input := pure (h.extract hash salt input)
  hkdf_expand h hash key info length := pure (h.expand hash key info length)

end Kemtls
