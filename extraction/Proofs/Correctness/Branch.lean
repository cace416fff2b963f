import Proofs.Primitives

/-! # Which way a handshake goes, and how it should end -/

namespace Kemtls

/-- The choices that steer a handshake. Each is independent of the others. -/
structure Branch where
  /-- The client has stored the server's key. -/
  pdk : Bool
  hasCertificate : Bool
  /-- In PDK, the client wants to send its Certificate early. -/
  earlyAuth : Bool
  /-- In PDK, the client wants to send 0-RTT data. -/
  earlyData : Bool
  /-- The server does not have the client's first group. -/
  retry : Bool
  /-- A HelloRetryRequest carries a cookie. -/
  cookie : Bool
  clientAuth : kemtls_spec.server.ClientAuth
  /-- The server accepts the client's chain. -/
  trusted : Bool
  allowsStoredKey : Bool
  allowsEarlyData : Bool
  /-- The replay filter has no objection. -/
  fresh : Bool

namespace Branch

variable (b : Branch)

def asks : Bool := !b.clientAuth matches .Off
def insists : Bool := b.clientAuth matches .Required

/-! What follows the first ClientHello. -/

def offersCertificate : Bool := b.pdk && b.earlyAuth && b.hasCertificate
def offersData : Bool := b.pdk && b.earlyData

/-! What follows the ClientHello that is answered: a retry drops the early records. -/

def sendsCertificate : Bool := b.offersCertificate && !b.retry
def sendsData : Bool := b.offersData && !b.retry

/-! What the server makes of it. -/

def knowsKey : Bool := b.pdk && b.allowsStoredKey
def readsCertificate : Bool := b.knowsKey && b.sendsCertificate && b.asks
def acceptsCertificate : Bool := b.readsCertificate && b.trusted

/-- The handshake ends as PDK, and not as the full one. -/
def acceptsKey : Bool := b.knowsKey && (b.acceptsCertificate || !b.insists)

def acceptsData : Bool :=
  b.acceptsKey && b.sendsData && b.allowsEarlyData && b.fresh && (b.acceptsCertificate || !b.sendsCertificate)

def authenticatesClient : Bool := if b.acceptsKey then b.acceptsCertificate else b.asks && b.hasCertificate

/-- Leaves out the two cases in which a server must refuse: it requires a certificate and the client
has none, or its CertificateRequest is answered with a chain that it does not accept. -/
def Viable : Prop := (b.insists → b.hasCertificate) ∧ (b.authenticatesClient → b.trusted)

end Branch

end Kemtls
