import Proofs.Total

/-!
# Well-formed messages

The bounds of RFC 9846's presentation language, stated without the encoder.
`Kemtls.Codec.encodes_iff_well_formed` shows that these are the messages that have an encoding.
This is syntax only: a repeated extension, say, is well formed, and the state machines refuse it.
-/

namespace Kemtls.Codec

open kemtls_spec base.bytes base.list codec.extensions extension message

variable (profile : profile.Profile)

/-- `<floor..ceiling>` -/
abbrev Between (floor ceiling length : Nat) : Prop := floor ≤ length ∧ length ≤ ceiling

def totalSize {T : Type} (size : T → Nat) (items : List T) : Nat := (items.map size).sum

def protocolSize (name : Bytes) : Nat := 1 + name.length

def keyShareSize (share : Entry Bytes) : Nat := 4 + share.value.length

def bodySize : Body Bytes → Nat
  | .Opaque bytes => bytes.length
  | .Empty => 0
  | .HostName name => 5 + name.length
  | .Code _ => 2
  | .Codes codes => 2 + 2 * codes.length
  | .Versions versions => 1 + 2 * versions.length
  | .Protocols names => 2 + totalSize protocolSize names
  | .Protocol name => 2 + protocolSize name
  | .Cookie cookie => 2 + cookie.length
  | .KeyShares shares => 2 + totalSize keyShareSize shares
  | .KeyShare share => keyShareSize share
  | .StoredKey stored => 3 + stored.fingerprint.length + stored.ciphertext.length
  | .StoredKeyAccepted => profile.stored_key_acknowledgement.length

def extensionSize (extension : Entry (Body Bytes)) : Nat := 4 + bodySize profile extension.value

def certificateSize (entry : CertificateEntry Bytes) : Nat :=
  5 + entry.certificate.length + totalSize (extensionSize profile) entry.extensions

def bodyShape : Body Bytes → Shape
  | .Opaque _ => .Opaque
  | .Empty => .Empty
  | .HostName _ => .HostName
  | .Code _ => .Code
  | .Codes _ => .Codes
  | .Versions _ => .Versions
  | .Protocols _ => .Protocols
  | .Protocol _ => .Protocol
  | .Cookie _ => .Cookie
  | .KeyShares _ => .KeyShares
  | .KeyShare _ => .KeyShare
  | .StoredKey _ => .StoredKey
  | .StoredKeyAccepted => .StoredKeyAccepted

def WellFormedBody : Body Bytes → Prop
  | .Opaque _ | .Empty | .Code _ | .StoredKeyAccepted => True
  | .HostName name => Between 1 (0xffff - 3) name.length
  | .Codes codes => Between 2 0xffff (2 * codes.length)
  | .Versions versions => Between 2 0xff (2 * versions.length)
  | .Protocols names =>
    (∀ name ∈ names, Between 1 0xff name.length) ∧ Between 2 0xffff (totalSize protocolSize names)
  | .Protocol name => Between 1 0xff name.length
  | .Cookie cookie => Between 1 0xffff cookie.length
  | .KeyShares shares =>
    (∀ share ∈ shares, Between 1 0xffff share.value.length) ∧ totalSize keyShareSize shares ≤ 0xffff
  | .KeyShare share => Between 1 0xffff share.value.length
  | .StoredKey stored =>
    Between 1 0xff stored.fingerprint.length ∧ Between 1 0xffff stored.ciphertext.length

/-- The body has the shape that the extension's type calls for in this place. -/
def WellFormedExtension (place : Place) (extension : Entry (Body Bytes)) : Prop :=
  bodyShape extension.value = shape_of.fn profile place extension.code ∧
  WellFormedBody extension.value ∧ bodySize profile extension.value ≤ 0xffff

def WellFormedExtensions (place : Place) (extensions : List (Entry (Body Bytes))) : Prop :=
  (∀ extension ∈ extensions, WellFormedExtension profile place extension) ∧
  totalSize (extensionSize profile) extensions ≤ 0xffff

def WellFormedCertificate (entry : CertificateEntry Bytes) : Prop :=
  Between 1 0xffffff entry.certificate.length ∧ WellFormedExtensions profile .Elsewhere entry.extensions

def WellFormed : Message Bytes → Prop
  | .ClientHello hello =>
    hello.random.length = 32 ∧ hello.session_id.length ≤ 32 ∧
    Between 2 0xffff (2 * hello.suites.length) ∧ Between 1 0xff hello.compression_methods.length ∧
    WellFormedExtensions profile .ClientHello hello.extensions
  | .ServerHello hello =>
    hello.random.length = 32 ∧ hello.session_id.length ≤ 32 ∧
    WellFormedExtensions profile (codec.messages.server_hello_place.fn hello.random) hello.extensions
  | .EncryptedExtensions extensions => WellFormedExtensions profile .EncryptedExtensions extensions
  | .CertificateRequest request =>
    request.context.length ≤ 0xff ∧ WellFormedExtensions profile .CertificateRequest request.extensions
  | .Certificate certificate =>
    certificate.context.length ≤ 0xff ∧
    (∀ entry ∈ certificate.chain, WellFormedCertificate profile entry) ∧
    4 + certificate.context.length + totalSize (certificateSize profile) certificate.chain ≤ 0xffffff
  | .KemEncapsulation message => message.context.length ≤ 0xff ∧ message.encapsulation.length ≤ 0xffff
  | .NewSessionTicket message =>
    message.timing.length = 8 ∧ message.nonce.length ≤ 0xff ∧ Between 1 0xffff message.ticket.length ∧
    WellFormedExtensions profile .Elsewhere message.extensions
  | .Finished bytes | .MessageHash bytes => bytes.length ≤ 0xffffff
  | .EndOfEarlyData | .KeyUpdate _ => True

end Kemtls.Codec
