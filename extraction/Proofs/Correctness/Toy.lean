import Proofs.Codec.Messages
import Proofs.Correctness.Evaluate

/-! # The real codec with worthless cryptography: enough to meet the hypotheses of correctness -/

namespace Kemtls.Toy

open kemtls_spec
open kemtls_spec.base.bytes (Bytes)

noncomputable def primitives (branch : Branch) : Primitives Bytes where
  literal bytes := bytes
  bytes_of bytes := bytes
  equal left right := left == right
  has_hash_length _ _ := true
  encode := codec.messages.encode.fn
  decode := codec.messages.decode.fn
  start_hash _ := []
  absorb running bytes := running ++ bytes
  digest _ := [0]
  hmac _ _ _ := [0]
  extract _ _ _ := [0]
  expand_label _ _ _ _ _ := [0]
  hpke_export _ _ _ _ := [0]
  generate_share _ _ := .Some ⟨[0], [0]⟩
  encapsulate_share _ _ _ := .Ok ⟨[0], [0]⟩
  decapsulate_share _ _ _ := .Ok [0]
  -- As with a real KEM, not any coins will do.
  encapsulate _ coins := if coins.length = 1 then .Ok ⟨[0], [0]⟩ else .Err .Internal
  decapsulate _ _ _ := .Ok [0]
  fingerprint _ := [0]
  validate_chain
    | .Server _, _ => .Ok ⟨.MlKem768, [0]⟩
    | .Client, _ => if branch.trusted then .Ok ⟨.MlKem768, [0]⟩ else .Err .BadCertificate
  covers_name _ _ := true
  has_exact_name _ _ := true
  is_signed_with _ _ := true
  is_first_use _ := branch.fresh

noncomputable def identity : crypto.Identity Bytes := ⟨[⟨[0], []⟩], ⟨.MlKem768, [0]⟩, [0]⟩

noncomputable def setup (branch : Branch) : Setup Bytes where
  toBranch := branch
  suite := profile.TLS_AES_128_GCM_SHA256
  group := profile.MLKEM768
  refusedGroup := profile.X25519
  schemes := [standardProfile.mlkem768]
  caScheme := 0x0403
  maxChain := 1
  name := [0x61]
  serverIdentity := identity
  clientIdentity := identity
  clientCoins := ⟨List.replicate 32 0, [], [], [], [0], [0]⟩
  serverCoins := ⟨List.replicate 32 0, [0], [], [0]⟩
  share := ⟨[0], [0]⟩
  refusedShare := ⟨[0], [0]⟩
  toShare := ⟨[0], [0]⟩
  toStoredKey := ⟨[0], [0]⟩
  toServer := ⟨[0], [0]⟩
  toClient := ⟨[0], [0]⟩

variable {branch : Branch}

theorem certified {peer} (valid : (primitives branch).validate_chain peer identity.chain = .Ok identity.public_key) :
    Certified (primitives branch) (setup branch) peer identity :=
  ⟨.head _, valid, nofun, show base.sizeOfList identity.chain ≤ 1 by decide, by simp [identity]⟩

noncomputable def fits (message : message.Message Bytes) : Bool := codec.messages.encode.fn standardProfile message matches .Some _

/-- Lean's kernel encodes each message, down to the bytes. -/
theorem all_fit (message) (sends : (setup branch).Sends (primitives branch) message) : fits message := by
  cases message <;> simp only [Setup.Sends] at sends
  case' ClientHello => obtain rfl | ⟨-, rfl⟩ := sends
  case' ServerHello => obtain ⟨-, rfl⟩ | rfl := sends
  case' EncryptedExtensions | CertificateRequest => subst sends
  case' Certificate => obtain rfl | rfl := sends
  case' KemEncapsulation => obtain ⟨-, rfl⟩ | ⟨-, rfl⟩ := sends
  case' Finished => obtain ⟨_, _, _, rfl⟩ := sends
  case' MessageHash => obtain ⟨-, _, rfl⟩ := sends
  all_goals
    try simp only [Setup.answeredHello, Setup.refusedHello, Evaluate.extensions_listed, Setup.retryRequest,
      Setup.client, ← Bool.cond_eq_ite]
    try simp only [Setup.hello, Setup.answer, crypto.empty.fn, setup, primitives]
  case ClientHello.inl =>
    generalize branch.sendsCertificate = certificate, branch.sendsData = data
    cases branch.retry <;> cases branch.cookie <;> cases branch.pdk <;> decide +kernel +revert
  case ClientHello.inr =>
    generalize branch.offersCertificate = certificate, branch.offersData = data
    cases branch.retry <;> cases branch.pdk <;> decide +kernel +revert
  case ServerHello.inl => cases branch.cookie <;> decide +kernel
  case ServerHello.inr => cases branch.acceptsKey <;> cases branch.acceptsCertificate <;> decide +kernel
  case EncryptedExtensions => cases branch.acceptsData <;> decide +kernel
  case Certificate.inr => cases branch.hasCertificate <;> decide +kernel
  all_goals decide +kernel

theorem honest (viable : branch.Viable) : Honest (primitives branch) (setup branch) where
  viable
  equal_self value := beq_self_eq_true value
  hmac_length _ _ _ := rfl
  encodes message sends := by
    have fit := all_fit message sends
    unfold fits at fit
    split at fit
    · exact ⟨_, ‹_›⟩
    · contradiction
  decodes := Codec.message_complete (by decide)
  refused_share _ := ⟨show profile.X25519 ≠ profile.MLKEM768 by decide, rfl⟩
  share := rfl
  to_share := rfl
  from_share := rfl
  not_retry := rfl
  covers_name := rfl
  server := certified rfl
  to_stored_key _ := ⟨rfl, rfl⟩
  to_server _ := ⟨rfl, rfl⟩
  client authenticates := ⟨certified (if_pos (viable.2 authenticates)), rfl, rfl⟩
  distrusted distrusted := ⟨.BadCertificate, nofun, if_neg (ne_true_of_eq_false distrusted)⟩
  filter _ _ _ := rfl

end Kemtls.Toy
