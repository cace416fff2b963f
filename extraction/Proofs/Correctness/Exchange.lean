import Proofs.Correctness.Setup

/-! # A faithful network, with a record layer at each end -/

noncomputable section

namespace Kemtls

open kemtls_spec output Classical

/-- `key` is `none` in plaintext. `message` is `none` for 0-RTT data. -/
structure Packet (B : Type) where
  key : Option (TrafficKey B)
  message : Option B

/-- What a party's outputs have come to. -/
structure Side (B : Type) where
  write : Option (TrafficKey B) := none
  read : Option (TrafficKey B) := none
  skipping : Bool := false
  /-- The newest first. -/
  secrets : List (SecretName × B) := []
  /-- Sent, and not yet taken by the peer. -/
  inFlight : List (Packet B) := []

variable {B : Type} (c : Primitives B) (setup : Setup B)

def Side.obey (side : Side B) : Output B → Side B
  | .Send _ raw => { side with inFlight := side.inFlight ++ [⟨side.write, some raw⟩] }
  | .SendChangeCipherSpec => side
  | .Secret name secret => { side with secrets := (name, secret) :: side.secrets }
  | .WriteKey key => { side with write := some key }
  | .ReadKey key => { side with read := some key }
  | .DropEarlyKeys => { side with write := none }
  | .SkipEarlyRecords => { side with skipping := true }

structure Network (B : Type) where
  client : client.State B
  server : server.State B
  clientSide : Side B
  serverSide : Side B
  /-- Every handshake message sent so far. -/
  log : List B
  /-- The server has read the 0-RTT data. -/
  dataRead : Bool

/-- The first flight. A client that is left with a write key for 0-RTT data sends some. -/
def Network.start (state : client.State B) (outputs : List (Output B)) : Network B :=
  let side := outputs.foldl Side.obey {}
  let data := if side.write.map (·.epoch) = some .EarlyData then [⟨side.write, none⟩] else []
  ⟨state, .WaitClientHello, { side with inFlight := side.inFlight ++ data }, {}, sent outputs, false⟩

/-- Takes one packet, the client's first. A packet is read only under the key that it was written
with. Another is dropped if it is protected and the server is skipping, which it does until it next
reads one. Otherwise the network is stuck. -/
def Network.next (network : Network B) : Network B :=
  match network.clientSide.inFlight, network.serverSide.inFlight with
  | packet :: later, _ =>
    let taken := { network with clientSide.inFlight := later }
    if packet.key = network.serverSide.read then
      let side := { network.serverSide with skipping := false }
      match packet.message with
      | some raw =>
        let ⟨server, outputs⟩ := server.step.fn c setup.server setup.serverCoins network.server raw
        { taken with server, serverSide := outputs.foldl Side.obey side, log := network.log ++ sent outputs }
      | none => { taken with serverSide := side, dataRead := true }
    else if network.serverSide.skipping ∧ packet.key ≠ none then taken
    else network
  | [], ⟨key, some raw⟩ :: later =>
    if key = network.clientSide.read then
      let ⟨client, outputs⟩ := client.step.fn c setup.client setup.clientCoins network.client raw
      { network with
        client, clientSide := outputs.foldl Side.obey network.clientSide, serverSide.inFlight := later
        log := network.log ++ sent outputs }
    else network
  | [], _ => network

def deliver : (count : Nat) → Network B → Network B
  | 0, network => network
  | count + 1, network => deliver count (network.next c setup)

def exchange (count : Nat) : Network B :=
  let first := client.start.fn c setup.client setup.clientCoins
  deliver c setup count (.start first._0 first._1)

/-! ## The outcome -/

def latest (name : SecretName) : List (SecretName × B) → Option B
  | [] => none
  | (other, secret) :: earlier => if other = name then some secret else latest name earlier

/-- The running hash of the messages sent, but for two changes: an early Certificate that was not
accepted is left out, and after a retry a `message_hash` stands for the first ClientHello. -/
def Setup.transcript : List B → Option B
  | [] => none
  | hello :: later =>
    let kept := if setup.offersCertificate && !setup.acceptsCertificate then later.tail else later
    let first : Maybe B :=
      if setup.retry then c.encode standardProfile (.MessageHash (key_schedule.hash.fn c setup.suite hello))
      else .Some hello
    match first with
    | .Some first => some ((first :: kept).foldl c.absorb (key_schedule.empty_transcript.fn c setup.suite))
    | .None => none

/-- The writer's key is the reader's, and is an Application key. -/
def Side.TalksTo (writer reader : Side B) : Prop :=
  writer.inFlight = [] ∧ writer.write = reader.read ∧ writer.write.map (·.epoch) = some .Application

def Network.Shares (network : Network B) (name : SecretName) (secret : B) : Prop :=
  latest name network.clientSide.secrets = some secret ∧ latest name network.serverSide.secrets = some secret

/-- Both are connected as the branch says, with the same keys and secrets. -/
def Agreed (network : Network B) : Prop :=
  ∃ client server, network.client = .Connected client ∧ network.server = .Connected server ∧
    (∀ session ∈ [client.session, server.session],
      session.retried = setup.retry ∧ session.stored_key_accepted = setup.acceptsKey ∧
      session.client_authenticated = setup.authenticatesClient ∧ session.early_data_accepted = setup.acceptsData) ∧
    network.clientSide.TalksTo network.serverSide ∧ network.serverSide.TalksTo network.clientSide ∧
    client.exporter = server.exporter ∧
    (∃ main, network.Shares .Main main ∧ ∃ transcript, setup.transcript c network.log = some transcript ∧
      network.Shares (.Derived .ResumptionMain)
        (key_schedule.derive_secret.fn c setup.suite main .ResumptionMain (c.digest transcript))) ∧
    network.dataRead = setup.acceptsData ∧
    (setup.acceptsData → (∃ secret, network.Shares (.Derived .ClientEarlyTraffic) secret) ∧
      ∃ secret, network.Shares (.Derived .EarlyExporter) secret)

end Kemtls
