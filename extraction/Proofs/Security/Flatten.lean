import Proofs.Security.Term

/-! # Messages as nested pairs, from which each field can be taken back -/

namespace Kemtls.Security

open kemtls_spec message extension
open kemtls_spec.base.list (Entry)

class Flat (T : Type) where
  flatten : T → Term
  restore : Term → T
  restore_flatten : ∀ value, restore (flatten value) = value

export Flat (flatten restore)

attribute [simp] Flat.restore_flatten

@[simp] def Term.left : Term → Term
  | .pair left _ => left
  | other => other

@[simp] def Term.right : Term → Term
  | .pair _ right => right
  | other => other

@[simp] def Term.value : Term → Nat
  | .number value => value
  | _ => 0

variable {T U : Type} [Flat T] [Flat U]

instance : Flat Term := ⟨id, id, fun _ => rfl⟩
instance : Flat UInt8 := ⟨(.number ·.toNat), (.ofNat ·.value), by simp⟩
instance : Flat UInt16 := ⟨(.number ·.toNat), (.ofNat ·.value), by simp⟩

instance : Flat (T × U) :=
  ⟨fun both => .pair (flatten both.1) (flatten both.2), fun term => (restore term.left, restore term.right), by simp⟩

def flattenAll : List T → Term
  | [] => .number 0
  | item :: others => .pair (flatten item) (flattenAll others)

def restoreAll : Term → List T
  | .pair item others => restore item :: restoreAll others
  | _ => []

instance : Flat (List T) :=
  ⟨flattenAll, restoreAll, fun items => by induction items <;> simp [flattenAll, restoreAll, *]⟩

/-- A structure is the tuple of its fields. -/
abbrev Flat.via {S : Type} (fields : S → T) (make : T → S)
    (same : ∀ value, make (fields value) = value := by intro; rfl) :
    Flat S := ⟨fun value => flatten (fields value), fun term => make (restore term), by simp [same]⟩

instance : Flat (Entry T) := .via (fun entry => (entry.code, entry.value)) fun (code, value) => ⟨code, value⟩

def tagged (tag : Nat) (content : T) : Term := .pair (.number tag) (flatten content)

def flattenBody : Body Term → Term
  | .Opaque content => tagged 0 content
  | .Empty => .number 1
  | .HostName name => tagged 2 name
  | .Code code => tagged 3 code
  | .Codes codes => tagged 4 codes
  | .Versions versions => tagged 5 versions
  | .Protocols names => tagged 6 names
  | .Protocol name => tagged 7 name
  | .Cookie cookie => tagged 8 cookie
  | .KeyShares shares => tagged 9 shares
  | .KeyShare share => tagged 10 share
  | .StoredKey stored => tagged 11 (stored.fingerprint, stored.ciphertext)
  | .StoredKeyAccepted => .number 12

def restoreBody (term : Term) : Body Term :=
  match term.left.value, term.right with
  | 0, content => .Opaque content
  | 1, _ => .Empty
  | 2, name => .HostName name
  | 3, code => .Code (restore code)
  | 4, codes => .Codes (restore codes)
  | 5, versions => .Versions (restore versions)
  | 6, names => .Protocols (restore names)
  | 7, name => .Protocol name
  | 8, cookie => .Cookie cookie
  | 9, shares => .KeyShares (restore shares)
  | 10, share => .KeyShare (restore share)
  | 11, stored => .StoredKey ⟨stored.left, stored.right⟩
  | _, _ => .StoredKeyAccepted

instance : Flat (Body Term) :=
  ⟨flattenBody, restoreBody, fun body => by cases body <;> first | rfl | simp [flattenBody, restoreBody, tagged]⟩

instance : Flat (CertificateEntry Term) :=
  .via (fun entry => (entry.certificate, entry.extensions)) fun (certificate, extensions) => ⟨certificate, extensions⟩

instance : Flat (ClientHello Term) :=
  .via (fun m => (m.legacy_version, m.random, m.session_id, m.suites, m.compression_methods, m.extensions))
    fun (version, random, id, suites, compression, extensions) => ⟨version, random, id, suites, compression, extensions⟩

instance : Flat (ServerHello Term) :=
  .via (fun m => (m.legacy_version, m.random, m.session_id, m.suite, m.compression_method, m.extensions))
    fun (version, random, id, suite, compression, extensions) => ⟨version, random, id, suite, compression, extensions⟩

instance : Flat (CertificateRequest Term) :=
  .via (fun m => (m.context, m.extensions)) fun (context, extensions) => ⟨context, extensions⟩

instance : Flat (Certificate Term) := .via (fun m => (m.context, m.chain)) fun (context, chain) => ⟨context, chain⟩

instance : Flat (KemEncapsulation Term) :=
  .via (fun m => (m.context, m.encapsulation)) fun (context, encapsulation) => ⟨context, encapsulation⟩

instance : Flat (NewSessionTicket Term) :=
  .via (fun m => (m.timing, m.nonce, m.ticket, m.extensions))
    fun (timing, nonce, ticket, extensions) => ⟨timing, nonce, ticket, extensions⟩

def flattenMessage : Message Term → Term
  | .ClientHello hello => tagged 0 hello
  | .ServerHello hello => tagged 1 hello
  | .EncryptedExtensions extensions => tagged 2 extensions
  | .CertificateRequest request => tagged 3 request
  | .Certificate certificate => tagged 4 certificate
  | .KemEncapsulation encapsulation => tagged 5 encapsulation
  | .EndOfEarlyData => .number 6
  | .Finished tag => tagged 7 tag
  | .NewSessionTicket ticket => tagged 8 ticket
  | .KeyUpdate request => tagged 9 request
  | .MessageHash hash => tagged 10 hash

def restoreMessage (term : Term) : Message Term :=
  match term.left.value, term.right with
  | 0, hello => .ClientHello (restore hello)
  | 1, hello => .ServerHello (restore hello)
  | 2, extensions => .EncryptedExtensions (restore extensions)
  | 3, request => .CertificateRequest (restore request)
  | 4, certificate => .Certificate (restore certificate)
  | 5, encapsulation => .KemEncapsulation (restore encapsulation)
  | 6, _ => .EndOfEarlyData
  | 7, tag => .Finished tag
  | 8, ticket => .NewSessionTicket (restore ticket)
  | 9, request => .KeyUpdate (restore request)
  | _, hash => .MessageHash hash

instance : Flat (Message Term) :=
  ⟨flattenMessage, restoreMessage, fun message => by
    cases message <;> first | rfl | simp [flattenMessage, restoreMessage, tagged]⟩

/-- A message as it is sent. -/
def wire (message : Message Term) : Term := flatten message

@[simp] theorem restore_wire {message} : restore (wire message) = message := Flat.restore_flatten _

@[simp] theorem wire_injective {one two} : wire one = wire two ↔ one = two :=
  ⟨fun same => by simpa using congrArg (restore (T := Message Term)) same, congrArg _⟩

end Kemtls.Security
