import Proofs.Traces.Check

/-! # The actions of a script, and how each changes the world -/

noncomputable section

namespace Kemtls.Security

open kemtls_spec output message key_schedule

/-! ## Configurations -/

structure ClientOptions where
  server : Nat := bob
  /-- The name in its certificate. -/
  own : Option Nat := none
  /-- The owner of the key that it has stored for `server`. -/
  stored : Option Nat := none
  earlyAuth : Bool := true
  earlyData : Bool := false
  byAddress : Bool := false
  suites : List u16 := [profile.TLS_AES_128_GCM_SHA256]
  groups : List u16 := [profile.X25519MLKEM768]
  protocols : List Nat := []

structure ServerOptions where
  names : List Nat := [bob]
  clientAuth : server.ClientAuth := .Off
  /-- The KEMs that a client may authenticate with. -/
  schemes : List u16 := [standard.mlkem768]
  acceptStoredKey : Bool := true
  earlyData : Bool := true
  cookie : Bool := false
  suites : List u16 := [profile.TLS_AES_128_GCM_SHA256]
  groups : List u16 := [profile.X25519MLKEM768]
  protocols : List Nat := []

/-- Alice, in one of the four variants. -/
def usualClient (pdk auth : Bool) : ClientOptions :=
  { own := if auth then some alice else none, stored := if pdk then some bob else none }

def usualServer (auth : Bool) : ServerOptions := { clientAuth := if auth then .Required else .Off }

def ClientOptions.config (options : ClientOptions) : client.Config Term where
  profile := standard
  suites := options.suites
  groups := options.groups
  schemes := [standard.mlkem768]
  ca_schemes := [0x0403]
  max_chain_length := 1
  server_name := .number options.server
  by_address := options.byAddress
  send_server_name := true
  protocols := options.protocols.map .number
  identity := options.own.elim .None fun name => .Some (identityOf name)
  stored_key := options.stored.elim .None fun name => .Some (identityOf name).public_key
  early_auth := options.earlyAuth
  early_data := options.earlyData
  compatibility_mode := false

def ServerOptions.config (options : ServerOptions) : server.Config Term where
  profile := standard
  suites := options.suites
  groups := options.groups
  identities := options.names.map identityOf
  client_auth := options.clientAuth
  schemes := options.schemes
  ca_schemes := [0x0403]
  max_chain_length := 1
  known_schemes := [standard.mlkem768]
  protocols := options.protocols.map .number
  accept_stored_key := options.acceptStoredKey
  early_data := options.earlyData
  send_cookie := options.cookie

/-! ## Actions -/

/-- Sessions of each kind count from 0. A fake is the attacker's way to find a message: the specification, run on the
attacker's coins. It may use any key and read anything, since all that it sends to a session must be `deliverable`. -/
inductive Party | client (id : Nat) | server (id : Nat) | fakeClient (id : Nat) | fakeServer (id : Nat)

structure Scene where
  world : World := {}
  fakes : World := {}

/-- What the party has received, and its outputs. -/
def Scene.history (scene : Scene) (party : Party) : List Term × List (Output Term) :=
  let find {Config State} (runs : List (Run Config State)) (id : Nat) :=
    runs[id]?.elim ([], []) fun run => (run.received, run.outputs)
  match party with
  | .client id => find scene.world.clients id
  | .server id => find scene.world.servers id
  | .fakeClient id => find scene.fakes.clients id
  | .fakeServer id => find scene.fakes.servers id

def Scene.message (scene : Scene) (sender : Party) (index : Nat) : Term :=
  (sent (scene.history sender).2).getD index (.number 0)

/-- The sender's next message for this receiver, which skips the epochs that it has no key for. -/
def Scene.next (scene : Scene) (sender receiver : Party) : Option Term :=
  let (received, log) := scene.history receiver
  let epochs := Epoch.Plaintext :: (readKeys log).map (·.epoch)
  (sent <| (scene.history sender).2.filter fun | .Send epoch _ => epoch ∈ epochs | _ => false)[received.length]?

inductive Action
  | client (options : ClientOptions)
  | server (options : ServerOptions)
  | fakeClient (options : ClientOptions)
  | fakeServer (options : ServerOptions)
  | corrupt (name : Nat)
  /-- Reveals the seed of a client's key share, or the coins of a server's encapsulation to it. -/
  | leak (role : Role) (id : Nat) (retried : Bool := false)
  | revealKey (party : Party) (label : Label)
  | deliver (receiver : Party) (build : Scene → Term)
  /-- Relays the next message, with this change. -/
  | relay (sender receiver : Party) (change : Message Term → Message Term := id)
  /-- Relays all that the sender has for the receiver. -/
  | flight (sender receiver : Party)
  /-- Relays both ways, until neither has more to say. -/
  | talk (one other : Party)

/-! ## Playing them -/

def fakeClientCoins (id : Nat) : client.Randomness Term :=
  let coin (use : Nat) := Term.number (1000 + 10 * id + use)
  ⟨coin 0, coin 1, coin 2, coin 3, coin 4, coin 5⟩

def fakeServerCoins (id : Nat) : server.Randomness Term :=
  let coin (use : Nat) := Term.number (2000 + 10 * id + use)
  ⟨coin 0, coin 1, coin 2, coin 3⟩

def World.startClient (w : World) (coins : Nat → client.Randomness Term) (options : ClientOptions) : Option World :=
  let next := client.start.fn symbolic options.config (coins w.clients.length)
  if Client.phase next._0 matches .failed then none
  else some { w with clients := w.clients ++ [⟨w.clients.length, options.config, next._0, [], next._1⟩] }

def World.startServer (w : World) (options : ServerOptions) : World :=
  { w with servers := w.servers ++ [⟨w.servers.length, options.config, .WaitClientHello, [], []⟩] }

def World.toClient (w : World) (coins : Nat → client.Randomness Term) (id : Nat) (raw : Term) : Option World :=
  match w.clients.drop id with
  | [] => none
  | run :: after =>
    let next := client.step.fn symbolic run.config (coins run.id) run.state raw
    if Client.phase next._0 matches .failed then none
    else some { w with clients := w.clients.take id ++ run.after raw next._0 next._1 :: after }

def World.toServer (w : World) (coins : Nat → server.Randomness Term) (id : Nat) (raw : Term) : Option World :=
  match w.servers.drop id with
  | [] => none
  | run :: after =>
    let next := server.step.fn symbolic run.config (coins run.id) run.state raw
    if Server.phase next._0 matches .failed then none
    else some { w with servers := w.servers.take id ++ run.after raw next._0 next._1 :: after }

def Scene.deliver (scene : Scene) (receiver : Party) (raw : Term) : Option Scene :=
  let allowed := deliverable scene.world (scene.history receiver).2 raw
  match receiver with
  | .client id => if allowed then (scene.world.toClient clientCoins id raw).map (⟨·, scene.fakes⟩) else none
  | .server id => if allowed then (scene.world.toServer serverCoins id raw).map (⟨·, scene.fakes⟩) else none
  | .fakeClient id => (scene.fakes.toClient fakeClientCoins id raw).map (⟨scene.world, ·⟩)
  | .fakeServer id => (scene.fakes.toServer fakeServerCoins id raw).map (⟨scene.world, ·⟩)

/-- Relays along the first of these links that has a message waiting, until none has. -/
def Scene.drain (scene : Scene) (links : List (Party × Party)) : (fuel : Nat) → Option Scene
  | 0 => none
  | fuel + 1 =>
    match links.findSome? fun (sender, receiver) => (scene.next sender receiver).map (receiver, ·) with
    | none => some scene
    | some (receiver, raw) => (scene.deliver receiver raw).bind (·.drain links fuel)

def Scene.reveal (scene : Scene) (secret : Term) : Scene :=
  ⟨{ scene.world with revealed := secret :: scene.world.revealed }, scene.fakes⟩

def stageKeys (log : List (Output Term)) (label : Label) : List Term :=
  log.filterMap fun | .Secret (.Derived used) key => if used = label then some key else none | _ => none

def Scene.act (scene : Scene) : Action → Option Scene
  | .client options =>
    if options.stored.all fun owner => derives scene.world (.certificate options.server (.publicKey (.longTerm owner)))
    then (scene.world.startClient clientCoins options).map (⟨·, scene.fakes⟩) else none
  | .server options => some ⟨scene.world.startServer options, scene.fakes⟩
  | .fakeClient options => (scene.fakes.startClient fakeClientCoins options).map (⟨scene.world, ·⟩)
  | .fakeServer options => some ⟨scene.world, scene.fakes.startServer options⟩
  | .corrupt name => some (scene.reveal (.longTerm name))
  | .leak role id retried => some (scene.reveal (.coin role id (if retried then .retryShare else .share)))
  | .revealKey party label =>
    let revealable := scene.world.logs.flatMap (stageKeys · label)
    ((stageKeys (scene.history party).2 label).find? (· ∈ revealable)).map scene.reveal
  | .deliver receiver build => scene.deliver receiver (build scene)
  | .relay sender receiver change =>
    (scene.next sender receiver).bind fun raw => scene.deliver receiver (wire (change (restore raw)))
  | .flight sender receiver => scene.drain [(sender, receiver)] 16
  | .talk one other => scene.drain [(one, other), (other, one)] 16

def Scene.play (scene : Scene) : List Action → Option Scene
  | [] => some scene
  | action :: others => (scene.act action).bind (·.play others)

def play (script : List Action) : Option World := (Scene.play {} script).map (·.world)

end Kemtls.Security
