import Proofs.Codec.Messages
import Proofs.Correctness.Exchange

/-! # The real codec with worthless cryptography: enough to meet the hypotheses of correctness -/

noncomputable section

namespace Kemtls.Toy

open kemtls_spec
open kemtls_spec.base.bytes (Bytes)

noncomputable def primitives : Primitives Bytes where
  literal bytes := bytes
  equal left right := left == right
  is_member value values := values.contains value
  has_hash_length _ _ := true
  encode := codec.messages.encode.fn
  decode := codec.messages.decode.fn
  message_type raw := raw.headD 0
  digest _ _ := [0]
  hmac _ _ _ := [0]
  extract _ _ _ := [0]
  expand_label _ _ _ _ _ := [0]
  hpke_export _ _ _ _ := [0]
  generate_share _ _ := .Some ⟨[0], [0]⟩
  encapsulate_share _ _ _ := .Some ⟨[0], [0]⟩
  decapsulate_share _ _ _ := .Some [0]
  -- As with a real KEM, not any coins will do.
  encapsulate _ coins := if coins.length = 1 then .Some ⟨[0], [0]⟩ else .None
  decapsulate _ _ _ := .Some [0]
  fingerprint _ := [0]
  validate_chain _ _ := .Ok ⟨.MlKem768, [0]⟩
  covers_name _ _ := true
  has_exact_name _ _ := true
  is_signed_with _ _ := true

def identity : handshake.Identity Bytes := ⟨[⟨[0], []⟩], ⟨.MlKem768, [0]⟩, [0]⟩

def setup (pdk mutualAuth earlyData : Bool) : Setup Bytes where
  pdk; mutualAuth; earlyData
  suite := profile.TLS_AES_128_GCM_SHA256
  group := profile.MLKEM768
  schemes := [standardProfile.mlkem768]
  caScheme := 0x0403
  name := [0x61]
  serverIdentity := identity
  clientIdentity := identity
  clientCoins := ⟨List.replicate 32 0, [], [], [], [0], [0]⟩
  serverCoins := ⟨List.replicate 32 0, [], [], [0]⟩

theorem certified {peer} : Certified primitives [standardProfile.mlkem768] peer identity [0] :=
  ⟨⟨_, rfl, rfl⟩, .head _, rfl, nofun, by decide, by simp [identity]⟩

theorem coins {pdk mutualAuth earlyData} : (setup pdk mutualAuth earlyData).serverAuthCoins = [0] := by
  cases pdk <;> rfl

/-- Lean's kernel encodes each message, down to the bytes. -/
theorem encodes (pdk mutualAuth earlyData : Bool) (message)
    (sends : (setup pdk mutualAuth earlyData).Sends primitives message) :
    ∃ raw, primitives.encode standardProfile message = .Some raw := by
  suffices (primitives.encode standardProfile message matches .Some _) by
    split at this
    · exact ⟨_, ‹_›⟩
    · contradiction
  cases message <;> simp only [Setup.Sends, coins] at sends
  case' ClientHello | ServerHello => obtain ⟨_, _, ⟨⟩, ⟨⟩, rfl⟩ := sends
  case' EncryptedExtensions | CertificateRequest => subst sends
  case' Certificate => obtain rfl | ⟨-, rfl⟩ := sends
  case' KemEncapsulation => obtain ⟨_, ⟨⟩, rfl⟩ | ⟨_, ⟨⟩, -, rfl⟩ := sends
  case' Finished => obtain ⟨_, _, _, rfl : _ = [0]⟩ := sends
  all_goals cases pdk <;> cases mutualAuth <;> cases earlyData <;> decide +kernel

theorem honest (pdk mutualAuth earlyData : Bool) : Honest primitives (setup pdk mutualAuth earlyData) where
  equal_self value := beq_self_eq_true value
  hmac_length _ _ _ := rfl
  encodes := encodes pdk mutualAuth earlyData
  decodes := Codec.message_complete (by decide)
  share_correct := ⟨_, _, rfl, rfl, rfl⟩
  not_retry := rfl
  covers_name := rfl
  server := coins ▸ certified
  client _ := certified

end Kemtls.Toy
