import Proofs.Codec.Messages

/-! # One message of each type, with every shape of extension among them -/

noncomputable section

namespace Kemtls.Codec

open kemtls_spec base.bytes message extension

def samples : List (Message Bytes) := [
  .ClientHello ⟨0x0303, List.replicate 32 7, [], [0x1301], [0], [
    ⟨SERVER_NAME, .HostName [97]⟩, ⟨SUPPORTED_GROUPS, .Codes [0x0201]⟩, ⟨ALPN, .Protocols [[104, 50]]⟩,
    ⟨SUPPORTED_VERSIONS, .Versions [0x0304]⟩, ⟨COOKIE, .Cookie [1]⟩,
    ⟨KEY_SHARE, .KeyShares [⟨0x0201, [2]⟩]⟩, ⟨0xff30, .StoredKey ⟨[3], [4]⟩⟩, ⟨EARLY_DATA, .Empty⟩,
    ⟨0x0a0a, .Opaque [5]⟩]⟩,
  .ServerHello ⟨0x0303, List.replicate 32 8, [], 0x1301, 0, [
    ⟨SUPPORTED_VERSIONS, .Code 0x0304⟩, ⟨KEY_SHARE, .KeyShare ⟨0x0201, [6]⟩⟩,
    ⟨0xff30, .StoredKeyAccepted⟩]⟩,
  .NewSessionTicket ⟨List.replicate 8 0, [], [7], []⟩,
  .EndOfEarlyData,
  .EncryptedExtensions [⟨ALPN, .Protocol [104, 50]⟩],
  .Certificate ⟨[], [⟨[8], []⟩]⟩,
  .CertificateRequest ⟨[], [⟨SIGNATURE_ALGORITHMS, .Codes [0xfe41]⟩]⟩,
  .Finished [9],
  .KeyUpdate 1,
  .KemEncapsulation ⟨[], [10]⟩,
  .MessageHash [11]]

theorem samples_cover : ∀ type ∈ (profile.standard.fn ⟨⟩).kem_encapsulation_type :: fixedTypes,
    ∃ message ∈ samples, codec.messages.type_of.fn (profile.standard.fn ⟨⟩) message = type := by
  decide +kernel

theorem samples_encode : ∀ message ∈ samples,
    ∃ raw, codec.messages.encode.fn (profile.standard.fn ⟨⟩) message = .Some raw := by
  have evaluated : ∀ message ∈ samples,
      alert.is_present.fn (codec.messages.encode.fn (profile.standard.fn ⟨⟩) message) := by
    decide +kernel
  intro message member
  have present := evaluated message member
  generalize codec.messages.encode.fn _ message = result at present
  cases result
  · exact ⟨_, rfl⟩
  · cases present

end Kemtls.Codec
