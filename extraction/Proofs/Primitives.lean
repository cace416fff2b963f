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
  equal : B → B → Bool
  is_member : B → List B → Bool
  has_hash_length : Hash → B → Bool
  encode : Profile → Message B → Maybe B
  decode : Profile → B → Maybe (Message B)
  message_type : B → u8
  digest : Hash → List B → B
  hmac : Hash → (key data : B) → B
  extract : Hash → (salt input : B) → B
  expand_label : Hash → (secret : B) → (label : Bytes) → (context : B) → (length : u16) → B
  hpke_export : HpkeSuite → Kem → (secret : B) → (context : Bytes) → B
  generate_share : (group : u16) → (seed : B) → Maybe (KeyPair B)
  encapsulate_share : (group : u16) → (share coins : B) → Maybe (Encapsulation B)
  decapsulate_share : (group : u16) → (private_key ciphertext : B) → Maybe B
  encapsulate : PublicKey B → (coins : B) → Maybe (Encapsulation B)
  decapsulate : Kem → (private_key ciphertext : B) → Maybe B
  fingerprint : PublicKey B → B
  validate_chain : Peer B → List (CertificateEntry B) → Result (PublicKey B) alert.Alert
  covers_name : List (CertificateEntry B) → B → Bool
  has_exact_name : List (CertificateEntry B) → B → Bool
  is_signed_with : List (CertificateEntry B) → List u16 → Bool

instance {B : Type} : Crypto.AssociatedTypes (Primitives B) B := {}

instance {B : Type} : Crypto (Primitives B) B where
  literal c bytes := pure (c.literal bytes)
  equal c left right := pure (c.equal left right)
  is_member c value values := pure (c.is_member value values)
  has_hash_length c hash value := pure (c.has_hash_length hash value)
  encode c profile message := pure (c.encode profile message)
  decode c profile raw := pure (c.decode profile raw)
  message_type c raw := pure (c.message_type raw)
  digest c hash parts := pure (c.digest hash parts)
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
  covers_name c chain name := pure (c.covers_name chain name)
  has_exact_name c chain name := pure (c.has_exact_name chain name)
  is_signed_with c chain schemes := pure (c.is_signed_with chain schemes)

structure HkdfPrimitives where
  extract : Hash → (salt input : Bytes) → Bytes
  expand : Hash → (key info : Bytes) → (length : u16) → Maybe Bytes

instance : kdf.Hkdf.AssociatedTypes HkdfPrimitives := {}

instance : kdf.Hkdf HkdfPrimitives where
  hkdf_extract h hash salt input := pure (h.extract hash salt input)
  hkdf_expand h hash key info length := pure (h.expand hash key info length)

end Kemtls
