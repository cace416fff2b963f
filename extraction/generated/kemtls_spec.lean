
-- Legacy lean backend for Hax
-- The Hax prelude library can be found in hax/proof-libs/legacy-lean
import Hax
import Std.Tactic.Do
import Std.Do.Triple
import Std.Tactic.Do.Syntax
open Std.Do
open Std.Tactic

set_option mvcgen.warning false
set_option linter.unusedVariables false


namespace kemtls_spec.alert

inductive Alert : Type
| UnexpectedMessage : Alert
| BadRecordMac : Alert
| RecordOverflow : Alert
| HandshakeFailure : Alert
| BadCertificate : Alert
| UnsupportedCertificate : Alert
| CertificateExpired : Alert
| IllegalParameter : Alert
| UnknownCa : Alert
| DecodeError : Alert
| DecryptError : Alert
| ProtocolVersion : Alert
| InternalError : Alert
| MissingExtension : Alert
| UnsupportedExtension : Alert
| UnrecognizedName : Alert
| CertificateRequired : Alert
| GeneralError : Alert
| NoApplicationProtocol : Alert
| --  Any other description, which only path validation gives.
    Other : u8 -> Alert

--  The AlertDescription on the wire.
@[spec]
def description (alert : Alert) : RustM u8 := do
  match alert with
    | (Alert.UnexpectedMessage ) => do (pure (10 : u8))
    | (Alert.BadRecordMac ) => do (pure (20 : u8))
    | (Alert.RecordOverflow ) => do (pure (22 : u8))
    | (Alert.HandshakeFailure ) => do (pure (40 : u8))
    | (Alert.BadCertificate ) => do (pure (42 : u8))
    | (Alert.UnsupportedCertificate ) => do (pure (43 : u8))
    | (Alert.CertificateExpired ) => do (pure (45 : u8))
    | (Alert.IllegalParameter ) => do (pure (47 : u8))
    | (Alert.UnknownCa ) => do (pure (48 : u8))
    | (Alert.DecodeError ) => do (pure (50 : u8))
    | (Alert.DecryptError ) => do (pure (51 : u8))
    | (Alert.ProtocolVersion ) => do (pure (70 : u8))
    | (Alert.InternalError ) => do (pure (80 : u8))
    | (Alert.MissingExtension ) => do (pure (109 : u8))
    | (Alert.UnsupportedExtension ) => do (pure (110 : u8))
    | (Alert.UnrecognizedName ) => do (pure (112 : u8))
    | (Alert.CertificateRequired ) => do (pure (116 : u8))
    | (Alert.GeneralError ) => do (pure (117 : u8))
    | (Alert.NoApplicationProtocol ) => do (pure (120 : u8))
    | (Alert.Other  description) => do (pure description)

inductive Reason : Type
| Protocol : String -> Reason
| --  What gave an ordinary TLS peer away.
    NotKemtls : String -> Reason
| --  What is wrong with the peer's chain.
    Certificate : String -> Reason
| --  A handshake message of this type does not decode.
    Malformed : u8 -> Reason
| --  A handshake message of this type is not due.
    OutOfOrder : u8 -> Reason

--  An alert to send, and the cause to tell the user.
structure Refusal where
  alert : Alert
  reason : Reason

@[spec]
def refusal (alert : Alert) (text : String) : RustM Refusal := do
  let reason : Reason := (Reason.Protocol text);
  (pure (Refusal.mk (alert := alert) (reason := reason)))

@[spec]
def illegal_parameter (text : String) : RustM Refusal := do
  (refusal Alert.IllegalParameter text)

@[spec]
def unexpected_message (text : String) : RustM Refusal := do
  (refusal Alert.UnexpectedMessage text)

@[spec]
def missing_extension (text : String) : RustM Refusal := do
  (refusal Alert.MissingExtension text)

@[spec]
def internal_error (text : String) : RustM Refusal := do
  (refusal Alert.InternalError text)

@[spec]
def not_kemtls (alert : Alert) (text : String) : RustM Refusal := do
  let reason : Reason := (Reason.NotKemtls text);
  (pure (Refusal.mk (alert := alert) (reason := reason)))

@[spec]
def refused_chain (alert : Alert) (text : String) : RustM Refusal := do
  let reason : Reason := (Reason.Certificate text);
  (pure (Refusal.mk (alert := alert) (reason := reason)))

--  For a message that cannot be taken. If its type is due, the fault is in its syntax.
@[spec]
def refused_message (message_type : u8) (is_due : Bool) : RustM Refusal := do
  if is_due then do
    (pure (Refusal.mk
      (alert := Alert.DecodeError)
      (reason := (Reason.Malformed message_type))))
  else do
    (pure (Refusal.mk
      (alert := Alert.UnexpectedMessage)
      (reason := (Reason.OutOfOrder message_type))))

@[spec]
def require (condition : Bool) (refusal : Refusal) :
    RustM (core_models.result.Result rust_primitives.hax.Tuple0 Refusal) := do
  if condition then do
    (pure (core_models.result.Result.Ok rust_primitives.hax.Tuple0.mk))
  else do
    (pure (core_models.result.Result.Err refusal))

@[spec]
def present (T : Type)
    (value : (core_models.option.Option T))
    (refusal : Refusal) :
    RustM (core_models.result.Result T Refusal) := do
  match value with
    | (core_models.option.Option.Some  value) => do
      (pure (core_models.result.Result.Ok value))
    | (core_models.option.Option.None ) => do
      (pure (core_models.result.Result.Err refusal))

@[spec]
def is_present (T : Type) (value : (core_models.option.Option T)) :
    RustM Bool := do
  match value with
    | (core_models.option.Option.Some  _value) => do (pure true)
    | _ => do (pure false)

end kemtls_spec.alert


namespace kemtls_spec.client

structure Randomness (B : Type) where
  random : B
  session_id : B
  key_share_seed : B
  retry_key_share_seed : B
  auth_coins : B
  stored_key_coins : B

--  A HelloRetryRequest that was answered.
structure Retry (B : Type) where
  suite : u16
  transcript : B

--  What EncryptedExtensions is checked against.
structure Expectation where
  extensions : (kemtls_spec.base.list.List u16)
  early_auth_accepted : Bool
  writing_early_data : Bool
  early_data_possible : Bool

end kemtls_spec.client


namespace kemtls_spec.codec.extensions

--  The variants of [`Body`], without their contents.
inductive Shape : Type
| Opaque : Shape
| Empty : Shape
| HostName : Shape
| Code : Shape
| Codes : Shape
| Versions : Shape
| Protocols : Shape
| Protocol : Shape
| Cookie : Shape
| KeyShares : Shape
| KeyShare : Shape
| StoredKey : Shape
| StoredKeyAccepted : Shape

@[spec]
def Shape_cast_to_repr (x : Shape) : RustM isize := do
  match x with
    | (Shape.Opaque ) => do (pure (0 : isize))
    | (Shape.Empty ) => do (pure (1 : isize))
    | (Shape.HostName ) => do (pure (2 : isize))
    | (Shape.Code ) => do (pure (3 : isize))
    | (Shape.Codes ) => do (pure (4 : isize))
    | (Shape.Versions ) => do (pure (5 : isize))
    | (Shape.Protocols ) => do (pure (6 : isize))
    | (Shape.Protocol ) => do (pure (7 : isize))
    | (Shape.Cookie ) => do (pure (8 : isize))
    | (Shape.KeyShares ) => do (pure (9 : isize))
    | (Shape.KeyShare ) => do (pure (10 : isize))
    | (Shape.StoredKey ) => do (pure (11 : isize))
    | (Shape.StoredKeyAccepted ) => do (pure (12 : isize))

end kemtls_spec.codec.extensions


namespace kemtls_spec.codec.vectors

def MAX_8 : usize := (255 : usize)

def MAX_16 : usize := (65535 : usize)

def MAX_24 : usize := (16777215 : usize)

@[spec]
def check (condition : Bool) :
    RustM (core_models.option.Option rust_primitives.hax.Tuple0) := do
  if condition then do
    (pure (core_models.option.Option.Some rust_primitives.hax.Tuple0.mk))
  else do
    (pure core_models.option.Option.None)

--  A value that was read, provided that nothing follows it.
@[spec]
def whole (T : Type)
    (taken :
    (core_models.option.Option
      (rust_primitives.hax.Tuple2 T kemtls_spec.base.bytes.Bytes))) :
    RustM (core_models.option.Option T) := do
  match taken with
    | (core_models.option.Option.Some  ⟨value, rest⟩) => do
      match (← (check (← (kemtls_spec.base.bytes.Impl.is_empty rest)))) with
        | (core_models.option.Option.Some  _) => do
          (pure (core_models.option.Option.Some value))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  How many bytes the length of a vector takes.
@[spec]
def width (ceiling : usize) : RustM usize := do
  if (← (ceiling <=? MAX_8)) then do
    (pure (1 : usize))
  else do
    if (← (ceiling <=? MAX_16)) then do
      (pure (2 : usize))
    else do
      (pure (3 : usize))

--  `opaque body[length]`, which [`Bytes::take`] reads.
@[spec]
def put_fixed (length : usize) (body : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (check (← ((← (kemtls_spec.base.bytes.Impl.len body)) ==? length))))
  with
    | (core_models.option.Option.Some  _) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes body))))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  `opaque body<floor..ceiling>`
@[spec]
def put_opaque
    (floor : usize)
    (ceiling : usize)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (check
      (← ((← (floor <=? (← (kemtls_spec.base.bytes.Impl.len body))))
        &&? (← ((← (kemtls_spec.base.bytes.Impl.len body)) <=? ceiling))))))
  with
    | (core_models.option.Option.Some  _) => do
      match
        (← (kemtls_spec.base.bytes.Impl.of_length
          (← (width ceiling))
          (← (kemtls_spec.base.bytes.Impl.len body))))
      with
        | (core_models.option.Option.Some  length) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat length body))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.vectors


namespace kemtls_spec.codec.extensions

--  RFC 6066, section 3: a list of exactly one name, of type host_name.
@[spec]
def encode_host_name (name : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_16
      name))
  with
    | (core_models.option.Option.Some  name) => do
      (kemtls_spec.codec.vectors.put_opaque
        (1 : usize)
        kemtls_spec.codec.vectors.MAX_16
        (← (kemtls_spec.base.bytes.Impl.concat
          (← (kemtls_spec.base.bytes.Impl.of_u8 (0 : u8)))
          name)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 7301, section 3.1: a list of exactly one protocol.
@[spec]
def encode_protocol (name : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_8
      name))
  with
    | (core_models.option.Option.Some  name) => do
      (kemtls_spec.codec.vectors.put_opaque
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        name)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.extensions


namespace kemtls_spec.codec.vectors

@[spec]
def take_opaque
    (floor : usize)
    (ceiling : usize)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        kemtls_spec.base.bytes.Bytes
        kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.base.bytes.Impl.take_length input (← (width ceiling))))
  with
    | (core_models.option.Option.Some  ⟨length, rest⟩) => do
      match
        (← (check (← ((← (floor <=? length)) &&? (← (length <=? ceiling))))))
      with
        | (core_models.option.Option.Some  _) => do
          (kemtls_spec.base.bytes.Impl.take rest length)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  `T items<floor..ceiling>`, where the bounds count bytes.
@[spec]
def put_list
    (T : Type)
    (I : Type)
    [trait_constr_put_list_associated_type_i0 :
      kemtls_spec.base.list.Item.AssociatedTypes
      I
      T]
    [trait_constr_put_list_i0 : kemtls_spec.base.list.Item I T ]
    (format : I)
    (floor : usize)
    (ceiling : usize)
    (items : (kemtls_spec.base.list.List T)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match (← (kemtls_spec.base.list.put_all T I format items)) with
    | (core_models.option.Option.Some  body) => do
      (put_opaque floor ceiling body)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def take_list
    (T : Type)
    (I : Type)
    [trait_constr_take_list_associated_type_i0 :
      kemtls_spec.base.list.Item.AssociatedTypes
      I
      T]
    [trait_constr_take_list_i0 : kemtls_spec.base.list.Item I T ]
    (format : I)
    (floor : usize)
    (ceiling : usize)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.base.list.List T)
        kemtls_spec.base.bytes.Bytes))
    := do
  match (← (take_opaque floor ceiling input)) with
    | (core_models.option.Option.Some  ⟨body, rest⟩) => do
      match (← (kemtls_spec.base.list.take_all T I format body)) with
        | (core_models.option.Option.Some  items) => do
          (pure (core_models.option.Option.Some
            (rust_primitives.hax.Tuple2.mk items rest)))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  `uint16`
structure CodePoint where
  -- no fields

@[spec]
def Impl.put_hoisted (self : CodePoint) (item : u16) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  (pure (core_models.option.Option.Some
    (← (kemtls_spec.base.bytes.Impl.of_u16 item))))

@[spec]
def Impl.take_hoisted
    (self : CodePoint)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2 u16 kemtls_spec.base.bytes.Bytes))
    := do
  (kemtls_spec.base.bytes.Impl.take_u16 input)

@[reducible] instance Impl.AssociatedTypes :
  kemtls_spec.base.list.Item.AssociatedTypes CodePoint u16
  where

instance Impl : kemtls_spec.base.list.Item CodePoint u16 where
  put := (Impl.put_hoisted)
  take := (Impl.take_hoisted)

--  `opaque ProtocolName<1..2^8-1>`
structure ProtocolName where
  -- no fields

@[spec]
def Impl_1.put_hoisted
    (self : ProtocolName)
    (item : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  (put_opaque (1 : usize) MAX_8 item)

@[spec]
def Impl_1.take_hoisted
    (self : ProtocolName)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        kemtls_spec.base.bytes.Bytes
        kemtls_spec.base.bytes.Bytes))
    := do
  (take_opaque (1 : usize) MAX_8 input)

@[reducible] instance Impl_1.AssociatedTypes :
  kemtls_spec.base.list.Item.AssociatedTypes
  ProtocolName
  kemtls_spec.base.bytes.Bytes
  where

instance Impl_1 :
  kemtls_spec.base.list.Item ProtocolName kemtls_spec.base.bytes.Bytes
  where
  put := (Impl_1.put_hoisted)
  take := (Impl_1.take_hoisted)

--  `struct { NamedGroup group; opaque key_exchange<1..2^16-1>; }`
structure KeyShareEntry where
  -- no fields

--  `struct { uint16 code; opaque value<floor..2^16-1>; }`
@[spec]
def put_entry
    (floor : usize)
    (code : u16)
    (value : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match (← (put_opaque floor MAX_16 value)) with
    | (core_models.option.Option.Some  value) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.bytes.Impl.concat
          (← (kemtls_spec.base.bytes.Impl.of_u16 code))
          value))))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def Impl_2.put_hoisted
    (self : KeyShareEntry)
    (item : (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  (put_entry
    (1 : usize)
    (kemtls_spec.base.list.Entry.code item)
    (kemtls_spec.base.list.Entry.value item))

@[spec]
def take_entry (floor : usize) (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
        kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take_u16 input)) with
    | (core_models.option.Option.Some  ⟨code, rest⟩) => do
      match (← (take_opaque floor MAX_16 rest)) with
        | (core_models.option.Option.Some  ⟨value, rest⟩) => do
          (pure (core_models.option.Option.Some
            (rust_primitives.hax.Tuple2.mk
              (kemtls_spec.base.list.Entry.mk (code := code) (value := value))
              rest)))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def Impl_2.take_hoisted
    (self : KeyShareEntry)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
        kemtls_spec.base.bytes.Bytes))
    := do
  (take_entry (1 : usize) input)

@[reducible] instance Impl_2.AssociatedTypes :
  kemtls_spec.base.list.Item.AssociatedTypes
  KeyShareEntry
  (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
  where

instance Impl_2 :
  kemtls_spec.base.list.Item
  KeyShareEntry
  (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
  where
  put := (Impl_2.put_hoisted)
  take := (Impl_2.take_hoisted)

end kemtls_spec.codec.vectors


namespace kemtls_spec.connected

--  What a message after the handshake calls for.
inductive Notice : Type
| --  A ticket: nothing here resumes.
    Nothing : Notice
| --  With whether the peer asks us to update too.
    KeyUpdate : Bool -> Notice

@[spec]
def read_key_update (request : u8) :
    RustM (core_models.result.Result Notice kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.require
      (← (request <=? (1 : u8)))
      (← (kemtls_spec.alert.illegal_parameter
        "KeyUpdate has an unknown request"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (pure (core_models.result.Result.Ok
        (Notice.KeyUpdate (← (request ==? (1 : u8))))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.connected


namespace kemtls_spec.crypto

structure KeyPair (B : Type) where
  private_key : B
  public_key : B

structure Encapsulation (B : Type) where
  ciphertext : B
  secret : B

end kemtls_spec.crypto


namespace kemtls_spec.client

--  What the client has sent before ServerHello.
structure Offer (B : Type) where
  hello : B
  extensions : (kemtls_spec.base.list.List u16)
  group : u16
  share : (kemtls_spec.crypto.KeyPair B)
  stored : (core_models.option.Option (kemtls_spec.crypto.Encapsulation B))
  early_certificate : (core_models.option.Option B)
  early_data : Bool
  retry : (core_models.option.Option (Retry B))

end kemtls_spec.client


namespace kemtls_spec.client.hello

@[spec]
def keeps_suite (B : Type)
    (offer : (kemtls_spec.client.Offer B))
    (suite : u16) :
    RustM Bool := do
  match (kemtls_spec.client.Offer.retry offer) with
    | (core_models.option.Option.Some  retry) => do
      (suite ==? (kemtls_spec.client.Retry.suite retry))
    | (core_models.option.Option.None ) => do (pure true)

end kemtls_spec.client.hello


namespace kemtls_spec.crypto

inductive KemError : Type
| --  The key or the ciphertext fails its checks.
    Invalid : KemError
| --  The fault is ours, such as a lack of randomness.
    Internal : KemError

@[spec]
def KemError_cast_to_repr (x : KemError) : RustM isize := do
  match x with
    | (KemError.Invalid ) => do (pure (0 : isize))
    | (KemError.Internal ) => do (pure (1 : isize))

--  Whose chain is being validated.
inductive Peer (B : Type) : Type
| --  A server, which must have this name.
    Server : B -> Peer (B : Type)
| Client : Peer (B : Type)

--  The outcome of a KEM operation, with the refusal for an invalid key or ciphertext.
@[spec]
def valid (T : Type)
    (outcome : (core_models.result.Result T KemError))
    (refusal : kemtls_spec.alert.Refusal) :
    RustM (core_models.result.Result T kemtls_spec.alert.Refusal) := do
  match outcome with
    | (core_models.result.Result.Ok  value) => do
      (pure (core_models.result.Result.Ok value))
    | (core_models.result.Result.Err  (KemError.Invalid )) => do
      (pure (core_models.result.Result.Err refusal))
    | (core_models.result.Result.Err  (KemError.Internal )) => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.internal_error "a KEM failed"))))

end kemtls_spec.crypto


namespace kemtls_spec.endpoint

def WARNING : u8 := (1 : u8)

def FATAL : u8 := (2 : u8)

inductive Failure : Type
| Refused : kemtls_spec.alert.Refusal -> Failure
| --  The peer sent an alert with this description.
    Received : u8 -> Failure
| --  The transport ended before close_notify.
    Truncated : Failure

end kemtls_spec.endpoint


namespace kemtls_spec.extension

def SERVER_NAME : u16 := (0 : u16)

def SUPPORTED_GROUPS : u16 := (10 : u16)

def SIGNATURE_ALGORITHMS : u16 := (13 : u16)

def ALPN : u16 := (16 : u16)

def EARLY_DATA : u16 := (42 : u16)

def SUPPORTED_VERSIONS : u16 := (43 : u16)

def COOKIE : u16 := (44 : u16)

def SIGNATURE_ALGORITHMS_CERT : u16 := (50 : u16)

def KEY_SHARE : u16 := (51 : u16)

--  `stored_auth_key` in ClientHello.
structure StoredKey (B : Type) where
  fingerprint : B
  ciphertext : B

end kemtls_spec.extension


namespace kemtls_spec.codec.extensions

--  AuthKEM-PSK, "Stored Auth Key".
@[spec]
def encode_stored_key
    (stored : (kemtls_spec.extension.StoredKey kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_8
      (kemtls_spec.extension.StoredKey.fingerprint stored)))
  with
    | (core_models.option.Option.Some  fingerprint) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (1 : usize)
          kemtls_spec.codec.vectors.MAX_16
          (kemtls_spec.extension.StoredKey.ciphertext stored)))
      with
        | (core_models.option.Option.Some  ciphertext) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat fingerprint ciphertext))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.extensions


namespace kemtls_spec.extension

--  What an extension holds.
inductive Body (B : Type) : Type
| --  An extension that is unknown, or has no meaning in its message.
    Opaque : B -> Body (B : Type)
| Empty : Body (B : Type)
| HostName : B -> Body (B : Type)
| --  A selected version or group.
    Code : u16 -> Body (B : Type)
| --  Groups or signature schemes.
    Codes : (kemtls_spec.base.list.List u16) -> Body (B : Type)
| Versions : (kemtls_spec.base.list.List u16) -> Body (B : Type)
| Protocols : (kemtls_spec.base.list.List B) -> Body (B : Type)
| Protocol : B -> Body (B : Type)
| Cookie : B -> Body (B : Type)
| KeyShares : (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry B)) ->
  Body (B : Type)
| KeyShare : (kemtls_spec.base.list.Entry B) -> Body (B : Type)
| StoredKey : (StoredKey B) -> Body (B : Type)
| StoredKeyAccepted : Body (B : Type)

end kemtls_spec.extension


namespace kemtls_spec.codec.extensions

@[spec]
def decode_constant
    (expected : kemtls_spec.base.bytes.Bytes)
    (body : (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.check
      (← (kemtls_spec.base.bytes.Impl.equal input expected))))
  with
    | (core_models.option.Option.Some  _) => do
      (pure (core_models.option.Option.Some body))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_host_name (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
      (← (kemtls_spec.codec.vectors.take_opaque
        (1 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  names) => do
      match (← (kemtls_spec.base.bytes.Impl.take_u8 names)) with
        | (core_models.option.Option.Some  ⟨name_type, rest⟩) => do
          match
            (← (kemtls_spec.codec.vectors.check (← (name_type ==? (0 : u8)))))
          with
            | (core_models.option.Option.Some  _) => do
              match
                (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
                  (← (kemtls_spec.codec.vectors.take_opaque
                    (1 : usize)
                    kemtls_spec.codec.vectors.MAX_16
                    rest))))
              with
                | (core_models.option.Option.Some  name) => do
                  (pure (core_models.option.Option.Some
                    (kemtls_spec.extension.Body.HostName name)))
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_protocol (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
      (← (kemtls_spec.codec.vectors.take_opaque
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  names) => do
      match
        (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
          (← (kemtls_spec.codec.vectors.take_opaque
            (1 : usize)
            kemtls_spec.codec.vectors.MAX_8
            names))))
      with
        | (core_models.option.Option.Some  name) => do
          (pure (core_models.option.Option.Some
            (kemtls_spec.extension.Body.Protocol name)))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_stored_key (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.take_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_8
      input))
  with
    | (core_models.option.Option.Some  ⟨fingerprint, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
          (← (kemtls_spec.codec.vectors.take_opaque
            (1 : usize)
            kemtls_spec.codec.vectors.MAX_16
            rest))))
      with
        | (core_models.option.Option.Some  ciphertext) => do
          (pure (core_models.option.Option.Some
            (kemtls_spec.extension.Body.StoredKey
              (kemtls_spec.extension.StoredKey.mk
                (fingerprint := fingerprint)
                (ciphertext := ciphertext)))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_code (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole u16
      (← (kemtls_spec.base.bytes.Impl.take_u16 input))))
  with
    | (core_models.option.Option.Some  code) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Code code)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_codes (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole (kemtls_spec.base.list.List u16)
      (← (kemtls_spec.codec.vectors.take_list
        u16
        kemtls_spec.codec.vectors.CodePoint
        kemtls_spec.codec.vectors.CodePoint.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  codes) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Codes codes)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_versions (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole (kemtls_spec.base.list.List u16)
      (← (kemtls_spec.codec.vectors.take_list
        u16
        kemtls_spec.codec.vectors.CodePoint
        kemtls_spec.codec.vectors.CodePoint.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_8
        input))))
  with
    | (core_models.option.Option.Some  versions) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Versions versions)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_protocols (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole
      (kemtls_spec.base.list.List kemtls_spec.base.bytes.Bytes)
      (← (kemtls_spec.codec.vectors.take_list
        kemtls_spec.base.bytes.Bytes
        kemtls_spec.codec.vectors.ProtocolName
        kemtls_spec.codec.vectors.ProtocolName.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  names) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Protocols names)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_cookie (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
      (← (kemtls_spec.codec.vectors.take_opaque
        (1 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  cookie) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Cookie cookie)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_key_shares (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole
      (kemtls_spec.base.list.List
        (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes))
      (← (kemtls_spec.codec.vectors.take_list
        (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
        kemtls_spec.codec.vectors.KeyShareEntry
        kemtls_spec.codec.vectors.KeyShareEntry.mk
        (0 : usize)
        kemtls_spec.codec.vectors.MAX_16
        input))))
  with
    | (core_models.option.Option.Some  shares) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.KeyShares shares)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_key_share (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole
      (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
      (← (kemtls_spec.codec.vectors.take_entry (1 : usize) input))))
  with
    | (core_models.option.Option.Some  share) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.KeyShare share)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.extensions


namespace kemtls_spec.extension

--  Where a list of extensions stands.
inductive Place : Type
| ClientHello : Place
| HelloRetryRequest : Place
| ServerHello : Place
| EncryptedExtensions : Place
| CertificateRequest : Place
| --  A certificate entry or NewSessionTicket.
    Elsewhere : Place

end kemtls_spec.extension


namespace kemtls_spec.codec.extensions

@[spec]
def offer_or_answer
    (place : kemtls_spec.extension.Place)
    (offer : Shape)
    (answer : Shape) :
    RustM Shape := do
  match place with
    | (kemtls_spec.extension.Place.ClientHello ) => do (pure offer)
    | _ => do (pure answer)

@[spec]
def key_share_shape (place : kemtls_spec.extension.Place) : RustM Shape := do
  match place with
    | (kemtls_spec.extension.Place.ClientHello ) => do (pure Shape.KeyShares)
    | (kemtls_spec.extension.Place.HelloRetryRequest ) => do (pure Shape.Code)
    | _ => do (pure Shape.KeyShare)

end kemtls_spec.codec.extensions


namespace kemtls_spec.extension

@[spec]
def Place_cast_to_repr (x : Place) : RustM isize := do
  match x with
    | (Place.ClientHello ) => do (pure (0 : isize))
    | (Place.HelloRetryRequest ) => do (pure (1 : isize))
    | (Place.ServerHello ) => do (pure (2 : isize))
    | (Place.EncryptedExtensions ) => do (pure (3 : isize))
    | (Place.CertificateRequest ) => do (pure (4 : isize))
    | (Place.Elsewhere ) => do (pure (5 : isize))

@[spec]
def extension (B : Type) (code : u16) (value : (Body B)) :
    RustM (kemtls_spec.base.list.Entry (Body B)) := do
  (pure (kemtls_spec.base.list.Entry.mk (code := code) (value := value)))

--  `signature_algorithms`, and `signature_algorithms_cert` if there is something to put in it.
@[spec]
def algorithm_extensions (B : Type)
    (schemes : (kemtls_spec.base.list.List u16))
    (ca_schemes : (kemtls_spec.base.list.List u16)) :
    RustM
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))
    := do
  (kemtls_spec.base.list.Impl.push_if (kemtls_spec.base.list.Entry (Body B))
    (← (kemtls_spec.base.list.Impl.of (kemtls_spec.base.list.Entry (Body B))
      (← (extension B
        SIGNATURE_ALGORITHMS
        (Body.Codes
          (← (kemtls_spec.base.copy (kemtls_spec.base.list.List u16)
            schemes)))))))
    (← (!? (← (kemtls_spec.base.list.Impl.is_empty u16 ca_schemes))))
    (← (extension B
      SIGNATURE_ALGORITHMS_CERT
      (Body.Codes
        (← (kemtls_spec.base.copy (kemtls_spec.base.list.List u16)
          ca_schemes))))))

@[spec]
def cookie_extension
    (B : Type)
    [trait_constr_cookie_extension_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_cookie_extension_i0 : core_models.clone.Clone B ]
    (cookie : (core_models.option.Option B)) :
    RustM
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))
    := do
  match cookie with
    | (core_models.option.Option.Some  cookie) => do
      (kemtls_spec.base.list.Impl.of (kemtls_spec.base.list.Entry (Body B))
        (← (extension B
          COOKIE
          (Body.Cookie (← (kemtls_spec.base.copy B cookie))))))
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.list.Impl.empty (kemtls_spec.base.list.Entry (Body B))
        rust_primitives.hax.Tuple0.mk)

@[spec]
def has (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B))))
    (code : u16) :
    RustM Bool := do
  (kemtls_spec.alert.is_present (Body B)
    (← (kemtls_spec.base.list.lookup (Body B) extensions code)))

@[spec]
def host_name (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option B) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions SERVER_NAME)) with
    | (core_models.option.Option.Some  (Body.HostName  name)) => do
      (pure (core_models.option.Option.Some name))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def selected (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B))))
    (code : u16) :
    RustM (core_models.option.Option u16) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions code)) with
    | (core_models.option.Option.Some  (Body.Code  choice)) => do
      (pure (core_models.option.Option.Some choice))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def listed (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B))))
    (code : u16) :
    RustM (core_models.option.Option (kemtls_spec.base.list.List u16)) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions code)) with
    | (core_models.option.Option.Some  (Body.Codes  choices)) => do
      (pure (core_models.option.Option.Some choices))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def versions (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option (kemtls_spec.base.list.List u16)) := do
  match
    (← (kemtls_spec.base.list.lookup (Body B) extensions SUPPORTED_VERSIONS))
  with
    | (core_models.option.Option.Some  (Body.Versions  versions)) => do
      (pure (core_models.option.Option.Some versions))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def protocols (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option (kemtls_spec.base.list.List B)) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions ALPN)) with
    | (core_models.option.Option.Some  (Body.Protocols  protocols)) => do
      (pure (core_models.option.Option.Some protocols))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def protocol (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option B) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions ALPN)) with
    | (core_models.option.Option.Some  (Body.Protocol  protocol)) => do
      (pure (core_models.option.Option.Some protocol))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def cookie (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option B) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions COOKIE)) with
    | (core_models.option.Option.Some  (Body.Cookie  cookie)) => do
      (pure (core_models.option.Option.Some cookie))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def key_shares (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM
    (core_models.option.Option
      (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry B)))
    := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions KEY_SHARE)) with
    | (core_models.option.Option.Some  (Body.KeyShares  shares)) => do
      (pure (core_models.option.Option.Some shares))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def key_share (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B)))) :
    RustM (core_models.option.Option (kemtls_spec.base.list.Entry B)) := do
  match (← (kemtls_spec.base.list.lookup (Body B) extensions KEY_SHARE)) with
    | (core_models.option.Option.Some  (Body.KeyShare  share)) => do
      (pure (core_models.option.Option.Some share))
    | _ => do (pure core_models.option.Option.None)

end kemtls_spec.extension


namespace kemtls_spec.handshake

--  RFC 9846, section 4.3.
@[spec]
def require_distinct (B : Type)
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))) :
    RustM
    (core_models.result.Result
      rust_primitives.hax.Tuple0
      kemtls_spec.alert.Refusal)
    := do
  (kemtls_spec.alert.require
    (← (kemtls_spec.base.list.all_distinct
      (← (kemtls_spec.base.list.codes (kemtls_spec.extension.Body B)
        extensions))))
    (← (kemtls_spec.alert.illegal_parameter "an extension occurs twice")))

end kemtls_spec.handshake


namespace kemtls_spec.kdf

--  HkdfLabel (RFC 9846, section 7.1). The floor is one below the RFC's, for exporters with no label.
@[spec]
def hkdf_label
    (label : kemtls_spec.base.bytes.Bytes)
    (context : kemtls_spec.base.bytes.Bytes)
    (length : u16) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (6 : usize)
      kemtls_spec.codec.vectors.MAX_8
      (← (kemtls_spec.base.bytes.Impl.concat
        (← (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(116 : u8),
                                  (108 : u8),
                                  (115 : u8),
                                  (49 : u8),
                                  (51 : u8),
                                  (32 : u8)])))))
        label))))
  with
    | (core_models.option.Option.Some  label) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_8
          context))
      with
        | (core_models.option.Option.Some  context) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat
              (← (kemtls_spec.base.bytes.Impl.concat
                (← (kemtls_spec.base.bytes.Impl.of_u16 length))
                label))
              context))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.kdf


namespace kemtls_spec.key_schedule

inductive Role : Type
| Client : Role
| Server : Role

@[spec]
def Role_cast_to_repr (x : Role) : RustM isize := do
  match x with
    | (Role.Client ) => do (pure (0 : isize))
    | (Role.Server ) => do (pure (1 : isize))

--  Every label but those of the Finished keys, which the profile holds.
inductive Label : Type
| Derived : Label
| ClientEarlyHandshakeTraffic : Label
| ClientEarlyTraffic : Label
| EarlyExporter : Label
| ClientHandshakeTraffic : Label
| ServerHandshakeTraffic : Label
| ClientAuthenticatedTraffic : Label
| ServerAuthenticatedTraffic : Label
| ClientApplicationTraffic : Label
| ServerApplicationTraffic : Label
| ExporterMain : Label
| ResumptionMain : Label
| TrafficUpdate : Label
| Exporter : Label
| Key : Label
| Iv : Label

@[spec]
def Label_cast_to_repr (x : Label) : RustM isize := do
  match x with
    | (Label.Derived ) => do (pure (0 : isize))
    | (Label.ClientEarlyHandshakeTraffic ) => do (pure (1 : isize))
    | (Label.ClientEarlyTraffic ) => do (pure (2 : isize))
    | (Label.EarlyExporter ) => do (pure (3 : isize))
    | (Label.ClientHandshakeTraffic ) => do (pure (4 : isize))
    | (Label.ServerHandshakeTraffic ) => do (pure (5 : isize))
    | (Label.ClientAuthenticatedTraffic ) => do (pure (6 : isize))
    | (Label.ServerAuthenticatedTraffic ) => do (pure (7 : isize))
    | (Label.ClientApplicationTraffic ) => do (pure (8 : isize))
    | (Label.ServerApplicationTraffic ) => do (pure (9 : isize))
    | (Label.ExporterMain ) => do (pure (10 : isize))
    | (Label.ResumptionMain ) => do (pure (11 : isize))
    | (Label.TrafficUpdate ) => do (pure (12 : isize))
    | (Label.Exporter ) => do (pure (13 : isize))
    | (Label.Key ) => do (pure (14 : isize))
    | (Label.Iv ) => do (pure (15 : isize))

@[spec]
def label_text (label : Label) : RustM kemtls_spec.base.bytes.Bytes := do
  match label with
    | (Label.Derived ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(100 : u8),
                                (101 : u8),
                                (114 : u8),
                                (105 : u8),
                                (118 : u8),
                                (101 : u8),
                                (100 : u8)]))))
    | (Label.ClientEarlyHandshakeTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(99 : u8),
                                (32 : u8),
                                (101 : u8),
                                (32 : u8),
                                (104 : u8),
                                (115 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ClientEarlyTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(99 : u8),
                                (32 : u8),
                                (101 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.EarlyExporter ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(101 : u8),
                                (32 : u8),
                                (101 : u8),
                                (120 : u8),
                                (112 : u8),
                                (32 : u8),
                                (109 : u8),
                                (97 : u8),
                                (115 : u8),
                                (116 : u8),
                                (101 : u8),
                                (114 : u8)]))))
    | (Label.ClientHandshakeTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(99 : u8),
                                (32 : u8),
                                (104 : u8),
                                (115 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ServerHandshakeTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(115 : u8),
                                (32 : u8),
                                (104 : u8),
                                (115 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ClientAuthenticatedTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(99 : u8),
                                (32 : u8),
                                (97 : u8),
                                (104 : u8),
                                (115 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ServerAuthenticatedTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(115 : u8),
                                (32 : u8),
                                (97 : u8),
                                (104 : u8),
                                (115 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ClientApplicationTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(99 : u8),
                                (32 : u8),
                                (97 : u8),
                                (112 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ServerApplicationTraffic ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(115 : u8),
                                (32 : u8),
                                (97 : u8),
                                (112 : u8),
                                (32 : u8),
                                (116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8)]))))
    | (Label.ExporterMain ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(101 : u8),
                                (120 : u8),
                                (112 : u8),
                                (32 : u8),
                                (109 : u8),
                                (97 : u8),
                                (115 : u8),
                                (116 : u8),
                                (101 : u8),
                                (114 : u8)]))))
    | (Label.ResumptionMain ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(114 : u8),
                                (101 : u8),
                                (115 : u8),
                                (32 : u8),
                                (109 : u8),
                                (97 : u8),
                                (115 : u8),
                                (116 : u8),
                                (101 : u8),
                                (114 : u8)]))))
    | (Label.TrafficUpdate ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(116 : u8),
                                (114 : u8),
                                (97 : u8),
                                (102 : u8),
                                (102 : u8),
                                (105 : u8),
                                (99 : u8),
                                (32 : u8),
                                (117 : u8),
                                (112 : u8),
                                (100 : u8)]))))
    | (Label.Exporter ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(101 : u8),
                                (120 : u8),
                                (112 : u8),
                                (111 : u8),
                                (114 : u8),
                                (116 : u8),
                                (101 : u8),
                                (114 : u8)]))))
    | (Label.Key ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(107 : u8), (101 : u8), (121 : u8)]))))
    | (Label.Iv ) => do
      (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(105 : u8), (118 : u8)]))))

end kemtls_spec.key_schedule


namespace kemtls_spec.message

def CLIENT_HELLO : u8 := (1 : u8)

def SERVER_HELLO : u8 := (2 : u8)

def NEW_SESSION_TICKET : u8 := (4 : u8)

def END_OF_EARLY_DATA : u8 := (5 : u8)

def ENCRYPTED_EXTENSIONS : u8 := (8 : u8)

def CERTIFICATE : u8 := (11 : u8)

def CERTIFICATE_REQUEST : u8 := (13 : u8)

def FINISHED : u8 := (20 : u8)

def KEY_UPDATE : u8 := (24 : u8)

def MESSAGE_HASH : u8 := (254 : u8)

structure ClientHello (B : Type) where
  legacy_version : u16
  random : B
  session_id : B
  suites : (kemtls_spec.base.list.List u16)
  compression_methods : B
  extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))

structure ServerHello (B : Type) where
  legacy_version : u16
  random : B
  session_id : B
  suite : u16
  compression_method : u8
  extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))

structure CertificateRequest (B : Type) where
  context : B
  extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))

structure CertificateEntry (B : Type) where
  certificate : B
  extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))

end kemtls_spec.message


namespace kemtls_spec.handshake

--  What has been negotiated. It is authentic only in Connected.
structure Session (B : Type) where
  suite : u16
  group : u16
  retried : Bool
  stored_key_accepted : Bool
  early_data_offered : Bool
  early_data_accepted : Bool
  client_authenticated : Bool
  server_name : (core_models.option.Option B)
  protocol : (core_models.option.Option B)
  own_key : (core_models.option.Option B)
  peer_chain : (kemtls_spec.base.list.List
      (kemtls_spec.message.CertificateEntry B))

end kemtls_spec.handshake


namespace kemtls_spec.connected

--  Both Finished messages are done, so the peer has confirmed all of this. The Main secret and the
--  transcript are gone, and only the record layer has the traffic keys: after a KeyUpdate, nothing
--  that is left gives an earlier one.
structure Connection (B : Type) where
  session : (kemtls_spec.handshake.Session B)
  exporter : B

end kemtls_spec.connected


namespace kemtls_spec.message

structure Certificate (B : Type) where
  context : B
  chain : (kemtls_spec.base.list.List (CertificateEntry B))

structure KemEncapsulation (B : Type) where
  context : B
  encapsulation : B

end kemtls_spec.message


namespace kemtls_spec.codec.messages

--  AuthKEM, "Protocol messages".
@[spec]
def encode_kem_encapsulation
    (message :
    (kemtls_spec.message.KemEncapsulation kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      (kemtls_spec.message.KemEncapsulation.context message)))
  with
    | (core_models.option.Option.Some  context) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_16
          (kemtls_spec.message.KemEncapsulation.encapsulation message)))
      with
        | (core_models.option.Option.Some  encapsulation) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat context encapsulation))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.messages


namespace kemtls_spec.message

structure NewSessionTicket (B : Type) where
  timing : B
  nonce : B
  ticket : B
  extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))

inductive Message (B : Type) : Type
| ClientHello : (ClientHello B) -> Message (B : Type)
| --  Also HelloRetryRequest, whose random is [`retry_random`].
    ServerHello : (ServerHello B) -> Message (B : Type)
| EncryptedExtensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) -> Message
  (B : Type)
| CertificateRequest : (CertificateRequest B) -> Message (B : Type)
| Certificate : (Certificate B) -> Message (B : Type)
| KemEncapsulation : (KemEncapsulation B) -> Message (B : Type)
| EndOfEarlyData : Message (B : Type)
| Finished : B -> Message (B : Type)
| NewSessionTicket : (NewSessionTicket B) -> Message (B : Type)
| KeyUpdate : u8 -> Message (B : Type)
| --  Stands for the first ClientHello in a transcript after HelloRetryRequest. Never sent.
    MessageHash : B -> Message (B : Type)

end kemtls_spec.message


namespace kemtls_spec.codec.messages

@[spec]
def decode_kem_encapsulation (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.take_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      body))
  with
    | (core_models.option.Option.Some  ⟨context, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
          (← (kemtls_spec.codec.vectors.take_opaque
            (0 : usize)
            kemtls_spec.codec.vectors.MAX_16
            rest))))
      with
        | (core_models.option.Option.Some  encapsulation) => do
          (pure (core_models.option.Option.Some
            (kemtls_spec.message.Message.KemEncapsulation
              (kemtls_spec.message.KemEncapsulation.mk
                (context := context)
                (encapsulation := encapsulation)))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, section 4.6.
@[spec]
def decode_end_of_early_data (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.check
      (← (kemtls_spec.base.bytes.Impl.is_empty body))))
  with
    | (core_models.option.Option.Some  _) => do
      (pure (core_models.option.Option.Some
        kemtls_spec.message.Message.EndOfEarlyData))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, section 4.7.3.
@[spec]
def decode_key_update (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole u8
      (← (kemtls_spec.base.bytes.Impl.take_u8 body))))
  with
    | (core_models.option.Option.Some  request) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.message.Message.KeyUpdate request)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.messages


namespace kemtls_spec.message

--  The SHA-256 of "HelloRetryRequest" (RFC 9846, section 4.2.3).
@[spec]
def retry_random (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.base.bytes.Bytes := do
  (kemtls_spec.base.bytes.Impl.of
    (← (rust_primitives.unsize
      (RustArray.ofVec #v[(207 : u8),
                            (33 : u8),
                            (173 : u8),
                            (116 : u8),
                            (229 : u8),
                            (154 : u8),
                            (97 : u8),
                            (17 : u8),
                            (190 : u8),
                            (29 : u8),
                            (140 : u8),
                            (2 : u8),
                            (30 : u8),
                            (101 : u8),
                            (184 : u8),
                            (145 : u8),
                            (194 : u8),
                            (162 : u8),
                            (17 : u8),
                            (22 : u8),
                            (122 : u8),
                            (187 : u8),
                            (140 : u8),
                            (94 : u8),
                            (7 : u8),
                            (158 : u8),
                            (9 : u8),
                            (226 : u8),
                            (200 : u8),
                            (168 : u8),
                            (51 : u8),
                            (156 : u8)]))))

end kemtls_spec.message


namespace kemtls_spec.codec.messages

@[spec]
def server_hello_place (random : kemtls_spec.base.bytes.Bytes) :
    RustM kemtls_spec.extension.Place := do
  if
  (← (kemtls_spec.base.bytes.Impl.equal
    random
    (← (kemtls_spec.message.retry_random rust_primitives.hax.Tuple0.mk)))) then
  do
    (pure kemtls_spec.extension.Place.HelloRetryRequest)
  else do
    (pure kemtls_spec.extension.Place.ServerHello)

end kemtls_spec.codec.messages


namespace kemtls_spec.output

--  Which key protects a record. Each direction has its own.
inductive Epoch : Type
| Plaintext : Epoch
| --  `c e hs traffic`
    EarlyHandshake : Epoch
| --  `c e traffic`
    EarlyData : Epoch
| --  `c hs traffic`, `s hs traffic`
    Handshake : Epoch
| --  `c ahs traffic`, `s ahs traffic`
    AuthenticatedHandshake : Epoch
| --  `c ap traffic`, `s ap traffic`, and their updates
    Application : Epoch

@[spec]
def Epoch_cast_to_repr (x : Epoch) : RustM isize := do
  match x with
    | (Epoch.Plaintext ) => do (pure (0 : isize))
    | (Epoch.EarlyHandshake ) => do (pure (1 : isize))
    | (Epoch.EarlyData ) => do (pure (2 : isize))
    | (Epoch.Handshake ) => do (pure (3 : isize))
    | (Epoch.AuthenticatedHandshake ) => do (pure (4 : isize))
    | (Epoch.Application ) => do (pure (5 : isize))

--  Where an epoch stands in the order in which a party goes through them.
@[spec]
def rank (epoch : Epoch) : RustM u8 := do
  match epoch with
    | (Epoch.Plaintext ) => do (pure (0 : u8))
    | (Epoch.EarlyHandshake ) => do (pure (1 : u8))
    | (Epoch.EarlyData ) => do (pure (2 : u8))
    | (Epoch.Handshake ) => do (pure (3 : u8))
    | (Epoch.AuthenticatedHandshake ) => do (pure (4 : u8))
    | (Epoch.Application ) => do (pure (5 : u8))

inductive SecretName : Type
| SSe : SecretName
| SSs : SecretName
| SSc : SecretName
| Early : SecretName
| Handshake : SecretName
| AuthenticatedHandshake : SecretName
| Main : SecretName
| Derived : kemtls_spec.key_schedule.Label -> SecretName
| FinishedKey : kemtls_spec.key_schedule.Role -> SecretName

structure TrafficKey (B : Type) where
  epoch : Epoch
  suite : u16
  secret : B

end kemtls_spec.output


namespace kemtls_spec.handshake

--  A handshake after ServerHello.
structure Progress (B : Type) where
  session : (Session B)
  transcript : B
  secret : B
  client_handshake_key : (kemtls_spec.output.TrafficKey B)

end kemtls_spec.handshake


namespace kemtls_spec.client

inductive State (B : Type) : Type
| WaitServerHello : (Offer B) -> State (B : Type)
| WaitEncryptedExtensions : (kemtls_spec.handshake.Progress B) -> Expectation ->
  State (B : Type)
| WaitCertificateOrRequest : (kemtls_spec.handshake.Progress B) -> State
  (B : Type)
| --  With the KEMs that CertificateRequest listed.
    WaitCertificate : (kemtls_spec.handshake.Progress B) ->
    (kemtls_spec.base.list.List u16) -> State (B : Type)
| WaitKemEncapsulation : (kemtls_spec.handshake.Progress B) -> State (B : Type)
| WaitFinished : (kemtls_spec.handshake.Progress B) -> State (B : Type)
| Connected : (kemtls_spec.connected.Connection B) -> State (B : Type)
| Failed : kemtls_spec.alert.Refusal -> State (B : Type)

end kemtls_spec.client


namespace kemtls_spec.output

inductive Output (B : Type) : Type
| --  Send a handshake message under the write key, which is that of this epoch.
    Send : Epoch -> B -> Output (B : Type)
| SendChangeCipherSpec : Output (B : Type)
| --  The step accepted a secret. After a PDK fallback, SSs and Early are accepted anew.
    Secret : SecretName -> B -> Output (B : Type)
| --  Data may be written exactly while this is an EarlyData or Application key.
    WriteKey : (TrafficKey B) -> Output (B : Type)
| --  Data may be read exactly while this is an EarlyData or Application key.
    ReadKey : (TrafficKey B) -> Output (B : Type)
| --  HelloRetryRequest: the client writes plaintext again.
    DropEarlyKeys : Output (B : Type)
| --  P10: the client may have sent early records that the server will not read.
    SkipEarlyRecords : Output (B : Type)

end kemtls_spec.output


namespace kemtls_spec.client

abbrev Transition (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    kemtls_spec.alert.Refusal)

--  A step that fails has no other effect.
@[spec]
def settle (B : Type)
    (transition :
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)) :
    RustM
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  match transition with
    | (core_models.result.Result.Ok  next) => do (pure next)
    | (core_models.result.Result.Err  refusal) => do
      (pure (rust_primitives.hax.Tuple2.mk
        (State.Failed refusal)
        (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
          rust_primitives.hax.Tuple0.mk))))

end kemtls_spec.client


namespace kemtls_spec.handshake

@[spec]
def accept
    (B : Type)
    [trait_constr_accept_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_accept_i0 : core_models.clone.Clone B ]
    (name : kemtls_spec.output.SecretName)
    (secret : B) :
    RustM (kemtls_spec.output.Output B) := do
  (pure (kemtls_spec.output.Output.Secret
    name
    (← (kemtls_spec.base.copy B secret))))

end kemtls_spec.handshake


namespace kemtls_spec.client.offer

@[spec]
def accept_stored_secret
    (B : Type)
    [trait_constr_accept_stored_secret_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_accept_stored_secret_i0 : core_models.clone.Clone B ]
    (stored : (core_models.option.Option (kemtls_spec.crypto.Encapsulation B)))
    :
    RustM (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) := do
  match stored with
    | (core_models.option.Option.Some  stored) => do
      (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
        (← (kemtls_spec.handshake.accept B
          kemtls_spec.output.SecretName.SSs
          (kemtls_spec.crypto.Encapsulation.secret stored))))
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
        rust_primitives.hax.Tuple0.mk)

end kemtls_spec.client.offer


namespace kemtls_spec.profile

def TLS_1_2 : u16 := (771 : u16)

def TLS_1_3 : u16 := (772 : u16)

def TLS_AES_128_GCM_SHA256 : u16 := (4865 : u16)

def TLS_AES_256_GCM_SHA384 : u16 := (4866 : u16)

def TLS_CHACHA20_POLY1305_SHA256 : u16 := (4867 : u16)

def X25519 : u16 := (29 : u16)

def MLKEM512 : u16 := (512 : u16)

def MLKEM768 : u16 := (513 : u16)

def MLKEM1024 : u16 := (514 : u16)

def X25519MLKEM768 : u16 := (4588 : u16)

inductive Hash : Type
| Sha256 : Hash
| Sha384 : Hash
| Sha512 : Hash

end kemtls_spec.profile


namespace kemtls_spec.kdf

--  RFC 5869, on secrets of type `S`.
class Hkdf.AssociatedTypes (Self : Type) (S : Type) where

class Hkdf (Self : Type) (S : Type)
  [associatedTypes : outParam (Hkdf.AssociatedTypes (Self : Type) (S : Type))]
  where
  hkdf_extract (Self) (S) :
    (Self ->
    kemtls_spec.profile.Hash ->
    S ->
    kemtls_spec.base.bytes.Bytes ->
    RustM S)
  hkdf_expand (Self) (S) :
    (Self ->
    kemtls_spec.profile.Hash ->
    S ->
    kemtls_spec.base.bytes.Bytes ->
    u16 ->
    RustM (core_models.option.Option S))

--  HKDF-Expand-Label (RFC 9846, section 7.1).
@[spec]
def expand_label
    (S : Type)
    (H : Type)
    [trait_constr_expand_label_associated_type_i0 : Hkdf.AssociatedTypes H S]
    [trait_constr_expand_label_i0 : Hkdf H S ]
    (h : H)
    (hash : kemtls_spec.profile.Hash)
    (secret : S)
    (label : kemtls_spec.base.bytes.Bytes)
    (context : kemtls_spec.base.bytes.Bytes)
    (length : u16) :
    RustM (core_models.option.Option S) := do
  match (← (hkdf_label label context length)) with
    | (core_models.option.Option.Some  info) => do
      (Hkdf.hkdf_expand H S h hash secret info length)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def hpke_kdf_id (hash : kemtls_spec.profile.Hash) : RustM u16 := do
  match hash with
    | (kemtls_spec.profile.Hash.Sha256 ) => do (pure (1 : u16))
    | (kemtls_spec.profile.Hash.Sha384 ) => do (pure (2 : u16))
    | (kemtls_spec.profile.Hash.Sha512 ) => do (pure (3 : u16))

--  LabeledExtract (RFC 9180, section 4).
@[spec]
def labeled_extract
    (S : Type)
    (H : Type)
    [trait_constr_labeled_extract_associated_type_i0 : Hkdf.AssociatedTypes H S]
    [trait_constr_labeled_extract_i0 : Hkdf H S ]
    (h : H)
    (hash : kemtls_spec.profile.Hash)
    (suite_id : kemtls_spec.base.bytes.Bytes)
    (salt : S)
    (label : kemtls_spec.base.bytes.Bytes)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM S := do
  (Hkdf.hkdf_extract
    H
    S
    h
    hash
    salt
    (← (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.concat
        (← (kemtls_spec.base.bytes.Impl.concat
          (← (kemtls_spec.base.bytes.Impl.of
            (← (rust_primitives.unsize
              (RustArray.ofVec #v[(72 : u8),
                                    (80 : u8),
                                    (75 : u8),
                                    (69 : u8),
                                    (45 : u8),
                                    (118 : u8),
                                    (49 : u8)])))))
          suite_id))
        label))
      input)))

--  LabeledExpand (RFC 9180, section 4).
@[spec]
def labeled_expand
    (S : Type)
    (H : Type)
    [trait_constr_labeled_expand_associated_type_i0 : Hkdf.AssociatedTypes H S]
    [trait_constr_labeled_expand_i0 : Hkdf H S ]
    (h : H)
    (hash : kemtls_spec.profile.Hash)
    (suite_id : kemtls_spec.base.bytes.Bytes)
    (key : S)
    (label : kemtls_spec.base.bytes.Bytes)
    (info : kemtls_spec.base.bytes.Bytes)
    (length : u16) :
    RustM (core_models.option.Option S) := do
  let labeled : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.concat
        (← (kemtls_spec.base.bytes.Impl.of_u16 length))
        (← (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(72 : u8),
                                  (80 : u8),
                                  (75 : u8),
                                  (69 : u8),
                                  (45 : u8),
                                  (118 : u8),
                                  (49 : u8)])))))))
      suite_id);
  (Hkdf.hkdf_expand
    H
    S
    h
    hash
    key
    (← (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.concat labeled label))
      info))
    length)

end kemtls_spec.kdf


namespace kemtls_spec.profile

@[spec]
def Hash_cast_to_repr (x : Hash) : RustM isize := do
  match x with
    | (Hash.Sha256 ) => do (pure (0 : isize))
    | (Hash.Sha384 ) => do (pure (1 : isize))
    | (Hash.Sha512 ) => do (pure (2 : isize))

@[spec]
def hash_of (suite : u16) : RustM Hash := do
  if (← (suite ==? TLS_AES_256_GCM_SHA384)) then do
    (pure Hash.Sha384)
  else do
    (pure Hash.Sha256)

@[spec]
def hash_length (hash : Hash) : RustM u16 := do
  match hash with
    | (Hash.Sha256 ) => do (pure (32 : u16))
    | (Hash.Sha384 ) => do (pure (48 : u16))
    | (Hash.Sha512 ) => do (pure (64 : u16))

--  An authentication KEM.
inductive Kem : Type
| DhKemX25519 : Kem
| MlKem512 : Kem
| MlKem768 : Kem
| MlKem1024 : Kem
| MlKem768X25519 : Kem
| --  Any other, by its value in `signature_algorithms` and its HPKE identifier.
    Other : u16 -> u16 -> Kem

end kemtls_spec.profile


namespace kemtls_spec.crypto

--  A long-term public key.
structure PublicKey (B : Type) where
  kem : kemtls_spec.profile.Kem
  key : B

--  A long-term key with its certificate chain, leaf first. A server's key without a chain serves
--  only the clients that have stored it.
structure Identity (B : Type) where
  chain : (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))
  public_key : (PublicKey B)
  private_key : B

end kemtls_spec.crypto


namespace kemtls_spec.kdf

@[spec]
def hpke_kem_id (kem : kemtls_spec.profile.Kem) : RustM u16 := do
  match kem with
    | (kemtls_spec.profile.Kem.DhKemX25519 ) => do (pure (32 : u16))
    | (kemtls_spec.profile.Kem.MlKem512 ) => do (pure (64 : u16))
    | (kemtls_spec.profile.Kem.MlKem768 ) => do (pure (65 : u16))
    | (kemtls_spec.profile.Kem.MlKem1024 ) => do (pure (66 : u16))
    | (kemtls_spec.profile.Kem.MlKem768X25519 ) => do (pure (25722 : u16))
    | (kemtls_spec.profile.Kem.Other  _ id) => do (pure id)

--  ExtractAndExpand of DHKEM(X25519, HKDF-SHA256) (RFC 9180, section 4.1).
@[spec]
def dhkem_secret
    (H : Type)
    [trait_constr_dhkem_secret_associated_type_i0 : Hkdf.AssociatedTypes
      H
      kemtls_spec.base.bytes.Bytes]
    [trait_constr_dhkem_secret_i0 : Hkdf H kemtls_spec.base.bytes.Bytes ]
    (h : H)
    (dh : kemtls_spec.base.bytes.Bytes)
    (ephemeral_key : kemtls_spec.base.bytes.Bytes)
    (recipient_key : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  let id : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(75 : u8), (69 : u8), (77 : u8)])))))
      (← (kemtls_spec.base.bytes.Impl.of_u16
        (← (hpke_kem_id kemtls_spec.profile.Kem.DhKemX25519)))));
  let key : kemtls_spec.base.bytes.Bytes ←
    (labeled_extract kemtls_spec.base.bytes.Bytes H
      h
      kemtls_spec.profile.Hash.Sha256
      id
      (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk))
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(101 : u8),
                                (97 : u8),
                                (101 : u8),
                                (95 : u8),
                                (112 : u8),
                                (114 : u8),
                                (107 : u8)])))))
      dh);
  let context : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.concat ephemeral_key recipient_key);
  (labeled_expand kemtls_spec.base.bytes.Bytes H
    h
    kemtls_spec.profile.Hash.Sha256
    id
    key
    (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(115 : u8),
                              (104 : u8),
                              (97 : u8),
                              (114 : u8),
                              (101 : u8),
                              (100 : u8),
                              (95 : u8),
                              (115 : u8),
                              (101 : u8),
                              (99 : u8),
                              (114 : u8),
                              (101 : u8),
                              (116 : u8)])))))
    context
    (32 : u16))

end kemtls_spec.kdf


namespace kemtls_spec.profile

structure HpkeSuite where
  kdf : Hash
  aead : u16
  info : kemtls_spec.base.bytes.Bytes
  export_length : u16

end kemtls_spec.profile


namespace kemtls_spec.kdf

@[spec]
def hpke_suite_id
    (suite : kemtls_spec.profile.HpkeSuite)
    (kem : kemtls_spec.profile.Kem) :
    RustM kemtls_spec.base.bytes.Bytes := do
  (kemtls_spec.base.bytes.Impl.concat
    (← (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.concat
        (← (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(72 : u8), (80 : u8), (75 : u8), (69 : u8)])))))
        (← (kemtls_spec.base.bytes.Impl.of_u16 (← (hpke_kem_id kem))))))
      (← (kemtls_spec.base.bytes.Impl.of_u16
        (← (hpke_kdf_id (kemtls_spec.profile.HpkeSuite.kdf suite)))))))
    (← (kemtls_spec.base.bytes.Impl.of_u16
      (kemtls_spec.profile.HpkeSuite.aead suite))))

--  `key_schedule_context` in base mode (RFC 9180, section 5.1). No secret enters it.
@[spec]
def hpke_context
    (H : Type)
    [trait_constr_hpke_context_associated_type_i0 : Hkdf.AssociatedTypes
      H
      kemtls_spec.base.bytes.Bytes]
    [trait_constr_hpke_context_i0 : Hkdf H kemtls_spec.base.bytes.Bytes ]
    (h : H)
    (suite : kemtls_spec.profile.HpkeSuite)
    (kem : kemtls_spec.profile.Kem) :
    RustM kemtls_spec.base.bytes.Bytes := do
  let hash : kemtls_spec.profile.Hash :=
    (kemtls_spec.profile.HpkeSuite.kdf suite);
  let id : kemtls_spec.base.bytes.Bytes ← (hpke_suite_id suite kem);
  let empty : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk);
  let psk_id_hash : kemtls_spec.base.bytes.Bytes ←
    (labeled_extract kemtls_spec.base.bytes.Bytes H
      h
      hash
      id
      empty
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(112 : u8),
                                (115 : u8),
                                (107 : u8),
                                (95 : u8),
                                (105 : u8),
                                (100 : u8),
                                (95 : u8),
                                (104 : u8),
                                (97 : u8),
                                (115 : u8),
                                (104 : u8)])))))
      empty);
  let info_hash : kemtls_spec.base.bytes.Bytes ←
    (labeled_extract kemtls_spec.base.bytes.Bytes H
      h
      hash
      id
      empty
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(105 : u8),
                                (110 : u8),
                                (102 : u8),
                                (111 : u8),
                                (95 : u8),
                                (104 : u8),
                                (97 : u8),
                                (115 : u8),
                                (104 : u8)])))))
      (kemtls_spec.profile.HpkeSuite.info suite));
  (kemtls_spec.base.bytes.Impl.concat
    (← (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.of_u8 (0 : u8)))
      psk_id_hash))
    info_hash)

--  The rest of KeySchedule, from that context, then Export (RFC 9180, section 5.3).
@[spec]
def hpke_export
    (S : Type)
    (H : Type)
    [trait_constr_hpke_export_associated_type_i0 : Hkdf.AssociatedTypes H S]
    [trait_constr_hpke_export_i0 : Hkdf H S ]
    (h : H)
    (suite : kemtls_spec.profile.HpkeSuite)
    (kem : kemtls_spec.profile.Kem)
    (schedule_context : kemtls_spec.base.bytes.Bytes)
    (shared_secret : S)
    (exporter_context : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option S) := do
  let hash : kemtls_spec.profile.Hash :=
    (kemtls_spec.profile.HpkeSuite.kdf suite);
  let id : kemtls_spec.base.bytes.Bytes ← (hpke_suite_id suite kem);
  let secret : S ←
    (labeled_extract S H
      h
      hash
      id
      shared_secret
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(115 : u8),
                                (101 : u8),
                                (99 : u8),
                                (114 : u8),
                                (101 : u8),
                                (116 : u8)])))))
      (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk)));
  match
    (← (labeled_expand S H
      h
      hash
      id
      secret
      (← (kemtls_spec.base.bytes.Impl.of
        (← (rust_primitives.unsize
          (RustArray.ofVec #v[(101 : u8), (120 : u8), (112 : u8)])))))
      schedule_context
      (← (kemtls_spec.profile.hash_length hash))))
  with
    | (core_models.option.Option.Some  exporter) => do
      (labeled_expand S H
        h
        hash
        id
        exporter
        (← (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(115 : u8), (101 : u8), (99 : u8)])))))
        exporter_context
        (kemtls_spec.profile.HpkeSuite.export_length suite))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.kdf


namespace kemtls_spec.profile

--  How SSs and SSc come from the KEM's shared secret.
inductive AuthSecret : Type
| Hpke : HpkeSuite -> AuthSecret
| --  The shared secret itself, as in the KEMTLS papers.
    Plain : AuthSecret

structure Profile where
  kem_encapsulation_type : u8
  stored_auth_key : u16
  early_auth : u16
  dhkem_x25519 : u16
  mlkem512 : u16
  mlkem768 : u16
  mlkem1024 : u16
  mlkem768_x25519 : u16
  stored_key_acknowledgement : kemtls_spec.base.bytes.Bytes
  auth_secret : AuthSecret
  client_finished_label : kemtls_spec.base.bytes.Bytes
  server_finished_label : kemtls_spec.base.bytes.Bytes
  early_data_in_server_hello : Bool

end kemtls_spec.profile


namespace kemtls_spec.client

--  Lists are in order of preference.
structure Config (B : Type) where
  profile : kemtls_spec.profile.Profile
  suites : (kemtls_spec.base.list.List u16)
  groups : (kemtls_spec.base.list.List u16)
  schemes : (kemtls_spec.base.list.List u16)
  ca_schemes : (kemtls_spec.base.list.List u16)
  max_chain_length : usize
  server_name : B
  by_address : Bool
  send_server_name : Bool
  protocols : (kemtls_spec.base.list.List B)
  identity : (core_models.option.Option (kemtls_spec.crypto.Identity B))
  stored_key : (core_models.option.Option (kemtls_spec.crypto.PublicKey B))
  early_auth : Bool
  early_data : Bool
  compatibility_mode : Bool

end kemtls_spec.client


namespace kemtls_spec.client.hello

--  Whether the one ChangeCipherSpec of compatibility mode is still to be sent.
@[spec]
def owes_change_cipher_spec (B : Type)
    (config : (kemtls_spec.client.Config B))
    (offer : (kemtls_spec.client.Offer B)) :
    RustM Bool := do
  let sent : Bool ←
    ((← ((← (kemtls_spec.alert.is_present B
          (kemtls_spec.client.Offer.early_certificate offer)))
        ||? (kemtls_spec.client.Offer.early_data offer)))
      ||? (← (kemtls_spec.alert.is_present (kemtls_spec.client.Retry B)
        (kemtls_spec.client.Offer.retry offer))));
  ((kemtls_spec.client.Config.compatibility_mode config) &&? (← (!? sent)))

end kemtls_spec.client.hello


namespace kemtls_spec.client.offer

--  P9: early records go under it.
@[spec]
def first_suite (B : Type) (config : (kemtls_spec.client.Config B)) :
    RustM (core_models.result.Result u16 kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.present u16
      (← (kemtls_spec.base.list.first u16
        (kemtls_spec.client.Config.suites config)))
      (← (kemtls_spec.alert.internal_error "no cipher suite is enabled"))))
  with
    | (core_models.result.Result.Ok  suite) => do
      (pure (core_models.result.Result.Ok suite))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  P14: nothing else tells the holder of a stored key whom the client meant.
@[spec]
def names_the_server (B : Type) (config : (kemtls_spec.client.Config B)) :
    RustM Bool := do
  ((← (!? (kemtls_spec.client.Config.by_address config)))
    &&? (← ((kemtls_spec.client.Config.send_server_name config)
      ||? (← (kemtls_spec.alert.is_present (kemtls_spec.crypto.PublicKey B)
        (kemtls_spec.client.Config.stored_key config))))))

end kemtls_spec.client.offer


namespace kemtls_spec.client.hello

@[spec]
def indicated_name
    (B : Type)
    [trait_constr_indicated_name_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_indicated_name_i0 : core_models.clone.Clone B ]
    (config : (kemtls_spec.client.Config B)) :
    RustM (core_models.option.Option B) := do
  if (← (kemtls_spec.client.offer.names_the_server B config)) then do
    (pure (core_models.option.Option.Some
      (← (kemtls_spec.base.copy B
        (kemtls_spec.client.Config.server_name config)))))
  else do
    (pure core_models.option.Option.None)

end kemtls_spec.client.hello


namespace kemtls_spec.client

--  For a message that does not decode.
@[spec]
def refuse (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (state : (State B))
    (sent : u8) :
    RustM kemtls_spec.alert.Refusal := do
  match state with
    | (State.WaitServerHello  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.SERVER_HELLO)))
    | (State.WaitEncryptedExtensions  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.ENCRYPTED_EXTENSIONS)))
    | (State.WaitCertificateOrRequest  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← ((← (sent ==? kemtls_spec.message.CERTIFICATE))
          ||? (← (sent ==? kemtls_spec.message.CERTIFICATE_REQUEST)))))
    | (State.WaitCertificate  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.CERTIFICATE)))
    | (State.WaitKemEncapsulation  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent
          ==? (kemtls_spec.profile.Profile.kem_encapsulation_type profile))))
    | (State.WaitFinished  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.FINISHED)))
    | (State.Connected  _) => do (kemtls_spec.alert.refused_message sent false)
    | (State.Failed  refusal) => do
      (kemtls_spec.base.copy kemtls_spec.alert.Refusal refusal)

end kemtls_spec.client


namespace kemtls_spec.codec.extensions

--  Fails if the body does not have the shape.
@[spec]
def encode_body
    (profile : kemtls_spec.profile.Profile)
    (shape : Shape)
    (body : (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match (rust_primitives.hax.Tuple2.mk shape body) with
    | ⟨(Shape.Opaque ), (kemtls_spec.extension.Body.Opaque  bytes)⟩ => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes bytes))))
    | ⟨(Shape.Empty ), (kemtls_spec.extension.Body.Empty )⟩ => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk))))
    | ⟨(Shape.HostName ), (kemtls_spec.extension.Body.HostName  name)⟩ => do
      (encode_host_name name)
    | ⟨(Shape.Code ), (kemtls_spec.extension.Body.Code  code)⟩ => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.bytes.Impl.of_u16 code))))
    | ⟨(Shape.Codes ), (kemtls_spec.extension.Body.Codes  codes)⟩ => do
      (kemtls_spec.codec.vectors.put_list
        u16
        kemtls_spec.codec.vectors.CodePoint
        kemtls_spec.codec.vectors.CodePoint.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        codes)
    | ⟨(Shape.Versions ), (kemtls_spec.extension.Body.Versions  versions)⟩ => do
      (kemtls_spec.codec.vectors.put_list
        u16
        kemtls_spec.codec.vectors.CodePoint
        kemtls_spec.codec.vectors.CodePoint.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_8
        versions)
    | ⟨(Shape.Protocols ), (kemtls_spec.extension.Body.Protocols  names)⟩ => do
      (kemtls_spec.codec.vectors.put_list
        kemtls_spec.base.bytes.Bytes
        kemtls_spec.codec.vectors.ProtocolName
        kemtls_spec.codec.vectors.ProtocolName.mk
        (2 : usize)
        kemtls_spec.codec.vectors.MAX_16
        names)
    | ⟨(Shape.Protocol ), (kemtls_spec.extension.Body.Protocol  name)⟩ => do
      (encode_protocol name)
    | ⟨(Shape.Cookie ), (kemtls_spec.extension.Body.Cookie  cookie)⟩ => do
      (kemtls_spec.codec.vectors.put_opaque
        (1 : usize)
        kemtls_spec.codec.vectors.MAX_16
        cookie)
    | ⟨(Shape.KeyShares ), (kemtls_spec.extension.Body.KeyShares  shares)⟩ => do
      (kemtls_spec.codec.vectors.put_list
        (kemtls_spec.base.list.Entry kemtls_spec.base.bytes.Bytes)
        kemtls_spec.codec.vectors.KeyShareEntry
        kemtls_spec.codec.vectors.KeyShareEntry.mk
        (0 : usize)
        kemtls_spec.codec.vectors.MAX_16
        shares)
    | ⟨(Shape.KeyShare ), (kemtls_spec.extension.Body.KeyShare  share)⟩ => do
      (kemtls_spec.codec.vectors.put_entry
        (1 : usize)
        (kemtls_spec.base.list.Entry.code share)
        (kemtls_spec.base.list.Entry.value share))
    | ⟨(Shape.StoredKey ), (kemtls_spec.extension.Body.StoredKey  stored)⟩ => do
      (encode_stored_key stored)
    | ⟨(Shape.StoredKeyAccepted ),
       (kemtls_spec.extension.Body.StoredKeyAccepted )⟩ => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes
          (kemtls_spec.profile.Profile.stored_key_acknowledgement profile)))))
    | _ => do (pure core_models.option.Option.None)

@[spec]
def decode_body
    (profile : kemtls_spec.profile.Profile)
    (shape : Shape)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    := do
  match shape with
    | (Shape.Opaque ) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.extension.Body.Opaque
          (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes input)))))
    | (Shape.Empty ) => do
      (decode_constant
        (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk))
        kemtls_spec.extension.Body.Empty
        input)
    | (Shape.HostName ) => do (decode_host_name input)
    | (Shape.Code ) => do (decode_code input)
    | (Shape.Codes ) => do (decode_codes input)
    | (Shape.Versions ) => do (decode_versions input)
    | (Shape.Protocols ) => do (decode_protocols input)
    | (Shape.Protocol ) => do (decode_protocol input)
    | (Shape.Cookie ) => do (decode_cookie input)
    | (Shape.KeyShares ) => do (decode_key_shares input)
    | (Shape.KeyShare ) => do (decode_key_share input)
    | (Shape.StoredKey ) => do (decode_stored_key input)
    | (Shape.StoredKeyAccepted ) => do
      (decode_constant
        (kemtls_spec.profile.Profile.stored_key_acknowledgement profile)
        kemtls_spec.extension.Body.StoredKeyAccepted
        input)

--  `struct { ExtensionType extension_type; opaque extension_data<0..2^16-1>; }`
structure ExtensionFormat where
  profile : kemtls_spec.profile.Profile
  place : kemtls_spec.extension.Place

end kemtls_spec.codec.extensions


namespace kemtls_spec.codec.messages

@[spec]
def type_of (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (message : (kemtls_spec.message.Message B)) :
    RustM u8 := do
  match message with
    | (kemtls_spec.message.Message.ClientHello  _) => do
      (pure kemtls_spec.message.CLIENT_HELLO)
    | (kemtls_spec.message.Message.ServerHello  _) => do
      (pure kemtls_spec.message.SERVER_HELLO)
    | (kemtls_spec.message.Message.EncryptedExtensions  _) => do
      (pure kemtls_spec.message.ENCRYPTED_EXTENSIONS)
    | (kemtls_spec.message.Message.CertificateRequest  _) => do
      (pure kemtls_spec.message.CERTIFICATE_REQUEST)
    | (kemtls_spec.message.Message.Certificate  _) => do
      (pure kemtls_spec.message.CERTIFICATE)
    | (kemtls_spec.message.Message.KemEncapsulation  _) => do
      (pure (kemtls_spec.profile.Profile.kem_encapsulation_type profile))
    | (kemtls_spec.message.Message.EndOfEarlyData ) => do
      (pure kemtls_spec.message.END_OF_EARLY_DATA)
    | (kemtls_spec.message.Message.Finished  _) => do
      (pure kemtls_spec.message.FINISHED)
    | (kemtls_spec.message.Message.NewSessionTicket  _) => do
      (pure kemtls_spec.message.NEW_SESSION_TICKET)
    | (kemtls_spec.message.Message.KeyUpdate  _) => do
      (pure kemtls_spec.message.KEY_UPDATE)
    | (kemtls_spec.message.Message.MessageHash  _) => do
      (pure kemtls_spec.message.MESSAGE_HASH)

--  `struct { opaque cert_data<1..2^24-1>; Extension extensions<0..2^16-1>; }`
structure CertificateFormat where
  profile : kemtls_spec.profile.Profile

end kemtls_spec.codec.messages


namespace kemtls_spec.crypto

class Crypto.AssociatedTypes (Self : Type) (B : Type) where

class Crypto (Self : Type) (B : Type)
  [associatedTypes : outParam (Crypto.AssociatedTypes (Self : Type) (B : Type))]
  where
  literal (Self) (B) : (Self -> kemtls_spec.base.bytes.Bytes -> RustM B)
  bytes_of (Self) (B) : (Self -> B -> RustM kemtls_spec.base.bytes.Bytes)
  equal (Self) (B) : (Self -> B -> B -> RustM Bool)
  has_hash_length (Self) (B) :
    (Self -> kemtls_spec.profile.Hash -> B -> RustM Bool)
  encode (Self) (B) :
    (Self ->
    kemtls_spec.profile.Profile ->
    (kemtls_spec.message.Message B) ->
    RustM (core_models.option.Option B))
  decode (Self) (B) :
    (Self ->
    kemtls_spec.profile.Profile ->
    B ->
    RustM (core_models.option.Option (kemtls_spec.message.Message B)))
  start_hash (Self) (B) : (Self -> kemtls_spec.profile.Hash -> RustM B)
  absorb (Self) (B) : (Self -> B -> B -> RustM B)
  digest (Self) (B) : (Self -> B -> RustM B)
  hmac (Self) (B) : (Self -> kemtls_spec.profile.Hash -> B -> B -> RustM B)
  extract (Self) (B) : (Self -> kemtls_spec.profile.Hash -> B -> B -> RustM B)
  expand_label (Self) (B) :
    (Self ->
    kemtls_spec.profile.Hash ->
    B ->
    kemtls_spec.base.bytes.Bytes ->
    B ->
    u16 ->
    RustM B)
  hpke_export (Self) (B) :
    (Self ->
    kemtls_spec.profile.HpkeSuite ->
    kemtls_spec.profile.Kem ->
    B ->
    kemtls_spec.base.bytes.Bytes ->
    RustM B)
  generate_share (Self) (B) :
    (Self -> u16 -> B -> RustM (core_models.option.Option (KeyPair B)))
  encapsulate_share (Self) (B) :
    (Self ->
    u16 ->
    B ->
    B ->
    RustM (core_models.result.Result (Encapsulation B) KemError))
  decapsulate_share (Self) (B) :
    (Self -> u16 -> B -> B -> RustM (core_models.result.Result B KemError))
  encapsulate (Self) (B) :
    (Self ->
    (PublicKey B) ->
    B ->
    RustM (core_models.result.Result (Encapsulation B) KemError))
  decapsulate (Self) (B) :
    (Self ->
    kemtls_spec.profile.Kem ->
    B ->
    B ->
    RustM (core_models.result.Result B KemError))
  fingerprint (Self) (B) : (Self -> (PublicKey B) -> RustM B)
  validate_chain (Self) (B) :
    (Self ->
    (Peer B) ->
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B)) ->
    RustM (core_models.result.Result (PublicKey B) kemtls_spec.alert.Alert))
  covers_name (Self) (B) : (Self -> (Identity B) -> B -> RustM Bool)
  has_exact_name (Self) (B) : (Self -> (Identity B) -> B -> RustM Bool)
  is_signed_with (Self) (B) :
    (Self -> (Identity B) -> (kemtls_spec.base.list.List u16) -> RustM Bool)
  is_first_use (Self) (B) : (Self -> B -> RustM Bool)

end kemtls_spec.crypto


namespace kemtls_spec.authentication

@[spec]
def validate
    (B : Type)
    (C : Type)
    [trait_constr_validate_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_validate_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (peer : (kemtls_spec.crypto.Peer B))
    (chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.PublicKey B)
      kemtls_spec.alert.Refusal)
    := do
  match (← (kemtls_spec.crypto.Crypto.validate_chain C B c peer chain)) with
    | (core_models.result.Result.Ok  key) => do
      (pure (core_models.result.Result.Ok key))
    | (core_models.result.Result.Err  alert) => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.refused_chain alert "it fails path validation"))))

end kemtls_spec.authentication


namespace kemtls_spec.client.offer

@[spec]
def generate_share
    (B : Type)
    (C : Type)
    [trait_constr_generate_share_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_generate_share_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (group : u16)
    (seed : B) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.KeyPair B)
      kemtls_spec.alert.Refusal)
    := do
  (kemtls_spec.alert.present (kemtls_spec.crypto.KeyPair B)
    (← (kemtls_spec.crypto.Crypto.generate_share C B c group seed))
    (← (kemtls_spec.alert.internal_error "no key share can be made")))

end kemtls_spec.client.offer


namespace kemtls_spec.client.hello

@[spec]
def new_share
    (B : Type)
    (C : Type)
    [trait_constr_new_share_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_new_share_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (group : u16) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 u16 (kemtls_spec.crypto.KeyPair B))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (kemtls_spec.base.list.contains
          (kemtls_spec.client.Config.groups config)
          group))
        &&? (← (group !=? (kemtls_spec.client.Offer.group offer)))))
      (← (kemtls_spec.alert.illegal_parameter
        "HelloRetryRequest names a group that it may not"))))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.client.offer.generate_share B C
          c
          group
          (kemtls_spec.client.Randomness.retry_key_share_seed randomness)))
      with
        | (core_models.result.Result.Ok  share) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk group share)))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def retry_share
    (B : Type)
    (C : Type)
    [trait_constr_retry_share_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_retry_share_i0 : core_models.clone.Clone B ]
    [trait_constr_retry_share_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_retry_share_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (named_group : (core_models.option.Option u16)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 u16 (kemtls_spec.crypto.KeyPair B))
      kemtls_spec.alert.Refusal)
    := do
  match named_group with
    | (core_models.option.Option.Some  group) => do
      (new_share B C c config randomness offer group)
    | (core_models.option.Option.None ) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.client.Offer.group offer)
          (← (kemtls_spec.base.copy (kemtls_spec.crypto.KeyPair B)
            (kemtls_spec.client.Offer.share offer))))))

end kemtls_spec.client.hello


namespace kemtls_spec.client.offer

--  The extensions of both hellos. P13: `stored_auth_key` is the same in each.
@[spec]
def hello_extensions
    (B : Type)
    (C : Type)
    [trait_constr_hello_extensions_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_hello_extensions_i0 : core_models.clone.Clone B ]
    [trait_constr_hello_extensions_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_hello_extensions_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (cookie : (core_models.option.Option B))
    (group : u16)
    (share : (kemtls_spec.crypto.KeyPair B))
    (stored : (core_models.option.Option (kemtls_spec.crypto.Encapsulation B)))
    :
    RustM
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))
    := do
  let shares : (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry B)) ←
    (kemtls_spec.base.list.Impl.of (kemtls_spec.base.list.Entry B)
      (kemtls_spec.base.list.Entry.mk
        (code := group)
        (value := (← (kemtls_spec.base.copy B
          (kemtls_spec.crypto.KeyPair.public_key share))))));
  let
    stored_auth_key : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) ←
    match
      (rust_primitives.hax.Tuple2.mk
        (kemtls_spec.client.Config.stored_key config)
        stored)
    with
      | ⟨(core_models.option.Option.Some  key),
         (core_models.option.Option.Some  stored)⟩ => do
        let body : (kemtls_spec.extension.StoredKey B) :=
          (kemtls_spec.extension.StoredKey.mk
            (fingerprint := (← (kemtls_spec.crypto.Crypto.fingerprint
              C
              B c key)))
            (ciphertext := (← (kemtls_spec.base.copy B
              (kemtls_spec.crypto.Encapsulation.ciphertext stored)))));
        (kemtls_spec.base.list.Impl.of
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.extension.extension B
            (kemtls_spec.profile.Profile.stored_auth_key
              (kemtls_spec.client.Config.profile config))
            (kemtls_spec.extension.Body.StoredKey body))))
      | _ => do
        (kemtls_spec.base.list.Impl.empty
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          rust_primitives.hax.Tuple0.mk);
  (kemtls_spec.base.list.Impl.concat
    (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
    (← (kemtls_spec.base.list.Impl.push
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
      (← (kemtls_spec.base.list.Impl.concat
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        (← (kemtls_spec.base.list.Impl.push
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.base.list.Impl.push_if
            (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
            (← (kemtls_spec.base.list.Impl.concat
              (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
              (← (kemtls_spec.base.list.Impl.push
                (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
                (← (kemtls_spec.base.list.Impl.push_if
                  (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
                  (← (kemtls_spec.base.list.Impl.empty
                    (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
                    rust_primitives.hax.Tuple0.mk))
                  (← (names_the_server B config))
                  (← (kemtls_spec.extension.extension B
                    kemtls_spec.extension.SERVER_NAME
                    (kemtls_spec.extension.Body.HostName
                      (← (kemtls_spec.base.copy B
                        (kemtls_spec.client.Config.server_name config))))))))
                (← (kemtls_spec.extension.extension B
                  kemtls_spec.extension.SUPPORTED_GROUPS
                  (kemtls_spec.extension.Body.Codes
                    (← (kemtls_spec.base.copy (kemtls_spec.base.list.List u16)
                      (kemtls_spec.client.Config.groups config))))))))
              (← (kemtls_spec.extension.algorithm_extensions B
                (kemtls_spec.client.Config.schemes config)
                (kemtls_spec.client.Config.ca_schemes config)))))
            (← (!? (← (kemtls_spec.base.list.Impl.is_empty B
              (kemtls_spec.client.Config.protocols config)))))
            (← (kemtls_spec.extension.extension B
              kemtls_spec.extension.ALPN
              (kemtls_spec.extension.Body.Protocols
                (← (kemtls_spec.base.copy (kemtls_spec.base.list.List B)
                  (kemtls_spec.client.Config.protocols config))))))))
          (← (kemtls_spec.extension.extension B
            kemtls_spec.extension.SUPPORTED_VERSIONS
            (kemtls_spec.extension.Body.Versions
              (← (kemtls_spec.base.list.Impl.of u16
                kemtls_spec.profile.TLS_1_3)))))))
        (← (kemtls_spec.extension.cookie_extension B cookie))))
      (← (kemtls_spec.extension.extension B
        kemtls_spec.extension.KEY_SHARE
        (kemtls_spec.extension.Body.KeyShares shares)))))
    stored_auth_key)

end kemtls_spec.client.offer


namespace kemtls_spec.crypto

@[spec]
def empty
    (B : Type)
    (C : Type)
    [trait_constr_empty_associated_type_i0 : Crypto.AssociatedTypes C B]
    [trait_constr_empty_i0 : Crypto C B ]
    (c : C) :
    RustM B := do
  (Crypto.literal
    C
    B c (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk)))

end kemtls_spec.crypto


namespace kemtls_spec.authentication

@[spec]
def certificate_message
    (B : Type)
    (C : Type)
    [trait_constr_certificate_message_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_certificate_message_i0 : core_models.clone.Clone B ]
    [trait_constr_certificate_message_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_certificate_message_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))) :
    RustM (kemtls_spec.message.Message B) := do
  (pure (kemtls_spec.message.Message.Certificate
    (kemtls_spec.message.Certificate.mk
      (context := (← (kemtls_spec.crypto.empty B C c)))
      (chain := (← (kemtls_spec.base.copy
        (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))
        chain))))))

--  The context repeats that of the Certificate answered, which is empty during a handshake.
@[spec]
def encapsulation_message
    (B : Type)
    (C : Type)
    [trait_constr_encapsulation_message_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_encapsulation_message_i0 : core_models.clone.Clone B ]
    [trait_constr_encapsulation_message_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulation_message_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (ciphertext : B) :
    RustM (kemtls_spec.message.Message B) := do
  (pure (kemtls_spec.message.Message.KemEncapsulation
    (kemtls_spec.message.KemEncapsulation.mk
      (context := (← (kemtls_spec.crypto.empty B C c)))
      (encapsulation := (← (kemtls_spec.base.copy B ciphertext))))))

end kemtls_spec.authentication


namespace kemtls_spec.client.offer

@[spec]
def session_id
    (B : Type)
    (C : Type)
    [trait_constr_session_id_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_session_id_i0 : core_models.clone.Clone B ]
    [trait_constr_session_id_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_session_id_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B)) :
    RustM B := do
  if (kemtls_spec.client.Config.compatibility_mode config) then do
    (kemtls_spec.base.copy B
      (kemtls_spec.client.Randomness.session_id randomness))
  else do
    (kemtls_spec.crypto.empty B C c)

end kemtls_spec.client.offer


namespace kemtls_spec.client.hello

--  RFC 9846, section 4.2.3: the checks that ServerHello and HelloRetryRequest share.
@[spec]
def check_hello
    (B : Type)
    (C : Type)
    [trait_constr_check_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_check_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_check_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_check_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (hello : (kemtls_spec.message.ServerHello B)) :
    RustM
    (core_models.result.Result
      rust_primitives.hax.Tuple0
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.require_distinct B
      (kemtls_spec.message.ServerHello.extensions hello)))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.alert.present u16
          (← (kemtls_spec.extension.selected B
            (kemtls_spec.message.ServerHello.extensions hello)
            kemtls_spec.extension.SUPPORTED_VERSIONS))
          (← (kemtls_spec.alert.not_kemtls
            kemtls_spec.alert.Alert.ProtocolVersion
            "it chose a version before TLS 1.3"))))
      with
        | (core_models.result.Result.Ok  version) => do
          match
            (← (kemtls_spec.alert.require
              (← ((kemtls_spec.message.ServerHello.legacy_version hello)
                ==? kemtls_spec.profile.TLS_1_2))
              (← (kemtls_spec.alert.refusal
                kemtls_spec.alert.Alert.ProtocolVersion
                "the server\'s legacy_version is not 0x0303"))))
          with
            | (core_models.result.Result.Ok  _) => do
              match
                (← (kemtls_spec.alert.require
                  (← (version ==? kemtls_spec.profile.TLS_1_3))
                  (← (kemtls_spec.alert.illegal_parameter
                    "the server chose a version that we did not offer"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  match
                    (← (kemtls_spec.alert.require
                      (← (kemtls_spec.crypto.Crypto.equal
                        C
                        B
                        c
                        (kemtls_spec.message.ServerHello.session_id hello)
                        (← (kemtls_spec.client.offer.session_id B C
                          c
                          config
                          randomness))))
                      (← (kemtls_spec.alert.illegal_parameter
                        "the server did not echo our session id"))))
                  with
                    | (core_models.result.Result.Ok  _) => do
                      match
                        (← (kemtls_spec.alert.require
                          (← (kemtls_spec.base.list.contains
                            (kemtls_spec.client.Config.suites config)
                            (kemtls_spec.message.ServerHello.suite hello)))
                          (← (kemtls_spec.alert.illegal_parameter
                            "the server chose a cipher suite that we did not offer"))))
                      with
                        | (core_models.result.Result.Ok  _) => do
                          match
                            (← (kemtls_spec.alert.require
                              (← (keeps_suite B
                                offer
                                (kemtls_spec.message.ServerHello.suite hello)))
                              (← (kemtls_spec.alert.illegal_parameter
                                "the server changed its cipher suite after HelloRetryRequest"))))
                          with
                            | (core_models.result.Result.Ok  _) => do
                              (kemtls_spec.alert.require
                                (←
                                ((kemtls_spec.message.ServerHello.compression_method
                                    hello)
                                  ==? (0 : u8)))
                                (← (kemtls_spec.alert.illegal_parameter
                                  "the server chose compression")))
                            | (core_models.result.Result.Err  err) => do
                              (pure (core_models.result.Result.Err err))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.hello


namespace kemtls_spec.crypto

@[spec]
def is_empty
    (B : Type)
    (C : Type)
    [trait_constr_is_empty_associated_type_i0 : Crypto.AssociatedTypes C B]
    [trait_constr_is_empty_i0 : Crypto C B ]
    (c : C)
    (value : B) :
    RustM Bool := do
  (Crypto.equal C B c value (← (empty B C c)))

end kemtls_spec.crypto


namespace kemtls_spec.authentication

@[spec]
def require_no_context
    (B : Type)
    (C : Type)
    [trait_constr_require_no_context_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_require_no_context_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (certificate : (kemtls_spec.message.Certificate B)) :
    RustM
    (core_models.result.Result
      rust_primitives.hax.Tuple0
      kemtls_spec.alert.Refusal)
    := do
  (kemtls_spec.alert.require
    (← (kemtls_spec.crypto.is_empty B C
      c
      (kemtls_spec.message.Certificate.context certificate)))
    (← (kemtls_spec.alert.illegal_parameter
      "Certificate has a request context")))

end kemtls_spec.authentication


namespace kemtls_spec.crypto

@[spec]
def is_member
    (B : Type)
    (C : Type)
    [trait_constr_is_member_associated_type_i0 : Crypto.AssociatedTypes C B]
    [trait_constr_is_member_i0 : Crypto C B ]
    (c : C)
    (value : B)
    (values : (kemtls_spec.base.list.List B)) :
    RustM Bool := do
  (!? (← (kemtls_spec.base.list.all B (B -> RustM Bool)
    values
    (fun other =>
      (do (!? (← (Crypto.equal C B c value other))) : RustM Bool)))))

end kemtls_spec.crypto


namespace kemtls_spec.client.parameters

@[spec]
def was_offered
    (B : Type)
    (C : Type)
    [trait_constr_was_offered_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_was_offered_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (protocol : (core_models.option.Option B)) :
    RustM Bool := do
  match protocol with
    | (core_models.option.Option.Some  name) => do
      (kemtls_spec.crypto.is_member B C
        c
        name
        (kemtls_spec.client.Config.protocols config))
    | (core_models.option.Option.None ) => do (pure true)

end kemtls_spec.client.parameters


namespace kemtls_spec.crypto

--  The first byte of a message. It only chooses how one that cannot be taken is refused.
@[spec]
def message_type
    (B : Type)
    (C : Type)
    [trait_constr_message_type_associated_type_i0 : Crypto.AssociatedTypes C B]
    [trait_constr_message_type_i0 : Crypto C B ]
    (c : C)
    (message : B) :
    RustM u8 := do
  match
    (← (kemtls_spec.base.bytes.Impl.take_u8
      (← (Crypto.bytes_of C B c message))))
  with
    | (core_models.option.Option.Some  ⟨first, _rest⟩) => do (pure first)
    | (core_models.option.Option.None ) => do (pure (0 : u8))

end kemtls_spec.crypto


namespace kemtls_spec.connected

--  RFC 9846, section 4.7. `role` is the reader's.
@[spec]
def read_notice
    (B : Type)
    (C : Type)
    [trait_constr_read_notice_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_notice_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (role : kemtls_spec.key_schedule.Role)
    (raw : B) :
    RustM (core_models.result.Result Notice kemtls_spec.alert.Refusal) := do
  match
    (rust_primitives.hax.Tuple2.mk
      role
      (← (kemtls_spec.crypto.Crypto.decode C B c profile raw)))
  with
    | ⟨_,
       (core_models.option.Option.Some
          (kemtls_spec.message.Message.KeyUpdate  request))⟩ => do
      (read_key_update request)
    | ⟨(kemtls_spec.key_schedule.Role.Client ),
       (core_models.option.Option.Some
          (kemtls_spec.message.Message.NewSessionTicket  _))⟩ => do
      (pure (core_models.result.Result.Ok Notice.Nothing))
    | _ => do
      let sent : u8 ← (kemtls_spec.crypto.message_type B C c raw);
      let is_ticket : Bool ←
        ((← (sent ==? kemtls_spec.message.NEW_SESSION_TICKET))
          &&? (← match role with
            | (kemtls_spec.key_schedule.Role.Client ) => do (pure true)
            | _ => do (pure false)));
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.refused_message
          sent
          (← ((← (sent ==? kemtls_spec.message.KEY_UPDATE)) ||? is_ticket))))))

end kemtls_spec.connected


namespace kemtls_spec.endpoint

structure ClientInputs (B : Type) where
  config : (kemtls_spec.client.Config B)
  randomness : (kemtls_spec.client.Randomness B)

end kemtls_spec.endpoint


namespace kemtls_spec.extension

--  Whether an extension has a meaning in a place. ClientHello may carry all that we know.
@[spec]
def is_permitted
    (profile : kemtls_spec.profile.Profile)
    (place : Place)
    (code : u16) :
    RustM Bool := do
  let is_pdk : Bool ←
    ((← (code ==? (kemtls_spec.profile.Profile.stored_auth_key profile)))
      ||? (← (code ==? (kemtls_spec.profile.Profile.early_auth profile))));
  let negotiates : Bool ←
    ((← (code ==? SUPPORTED_VERSIONS)) ||? (← (code ==? KEY_SHARE)));
  let is_parameter : Bool ←
    ((← ((← (code ==? SERVER_NAME)) ||? (← (code ==? SUPPORTED_GROUPS))))
      ||? (← (code ==? ALPN)));
  let lists_algorithms : Bool ←
    ((← (code ==? SIGNATURE_ALGORITHMS))
      ||? (← (code ==? SIGNATURE_ALGORITHMS_CERT)));
  let is_early_data : Bool ← (code ==? EARLY_DATA);
  match place with
    | (Place.ClientHello ) => do
      ((← ((← ((← ((← (is_pdk ||? negotiates)) ||? is_parameter))
            ||? lists_algorithms))
          ||? is_early_data))
        ||? (← (code ==? COOKIE)))
    | (Place.HelloRetryRequest ) => do (negotiates ||? (← (code ==? COOKIE)))
    | (Place.ServerHello ) => do
      ((← (negotiates ||? is_pdk))
        ||? (← (is_early_data
          &&? (kemtls_spec.profile.Profile.early_data_in_server_hello
            profile))))
    | (Place.EncryptedExtensions ) => do
      (is_parameter
        ||? (← (is_early_data
          &&? (← (!? (kemtls_spec.profile.Profile.early_data_in_server_hello
            profile))))))
    | (Place.CertificateRequest ) => do (pure lists_algorithms)
    | (Place.Elsewhere ) => do (pure false)

end kemtls_spec.extension


namespace kemtls_spec.client.hello

--  RFC 9846, section 4.3: a server only answers what was offered, and each in its place.
@[spec]
def check_answers (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (offered : (kemtls_spec.base.list.List u16))
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))) :
    RustM
    (core_models.result.Result
      rust_primitives.hax.Tuple0
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (kemtls_spec.base.list.all
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        ((kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)) ->
        RustM Bool)
        extensions
        (fun answer =>
          (do
          (kemtls_spec.base.list.contains
            offered
            (kemtls_spec.base.list.Entry.code answer)) :
          RustM Bool))))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.UnsupportedExtension
        "the server sent an extension that we did not offer"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (kemtls_spec.alert.require
        (← (kemtls_spec.base.list.all
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          ((kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)) ->
          RustM Bool)
          extensions
          (fun answer =>
            (do
            (kemtls_spec.extension.is_permitted
              profile
              place
              (kemtls_spec.base.list.Entry.code answer)) :
            RustM Bool))))
        (← (kemtls_spec.alert.illegal_parameter
          "an extension is in the wrong message")))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.hello


namespace kemtls_spec.client.parameters

--  An extension that we do not know is ignored.
@[spec]
def fits_request (profile : kemtls_spec.profile.Profile) (code : u16) :
    RustM Bool := do
  ((← (kemtls_spec.extension.is_permitted
      profile
      kemtls_spec.extension.Place.CertificateRequest
      code))
    ||? (← (!? (← (kemtls_spec.extension.is_permitted
      profile
      kemtls_spec.extension.Place.ClientHello
      code)))))

end kemtls_spec.client.parameters


namespace kemtls_spec.codec.extensions

@[spec]
def shape_of
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (code : u16) :
    RustM Shape := do
  if
  (← (!? (← (kemtls_spec.extension.is_permitted profile place code)))) then do
    (pure Shape.Opaque)
  else do
    if (← (code ==? kemtls_spec.extension.SERVER_NAME)) then do
      (offer_or_answer place Shape.HostName Shape.Empty)
    else do
      if (← (code ==? kemtls_spec.extension.ALPN)) then do
        (offer_or_answer place Shape.Protocols Shape.Protocol)
      else do
        if (← (code ==? kemtls_spec.extension.SUPPORTED_VERSIONS)) then do
          (offer_or_answer place Shape.Versions Shape.Code)
        else do
          if (← (code ==? kemtls_spec.extension.KEY_SHARE)) then do
            (key_share_shape place)
          else do
            if (← (code ==? kemtls_spec.extension.COOKIE)) then do
              (pure Shape.Cookie)
            else do
              if
              (← (code
                ==? (kemtls_spec.profile.Profile.stored_auth_key profile))) then
              do
                (offer_or_answer place Shape.StoredKey Shape.StoredKeyAccepted)
              else do
                if
                (← ((← (code
                    ==? (kemtls_spec.profile.Profile.early_auth profile)))
                  ||? (← (code ==? kemtls_spec.extension.EARLY_DATA)))) then do
                  (pure Shape.Empty)
                else do
                  (pure Shape.Codes)

@[spec]
def Impl.put_hoisted
    (self : ExtensionFormat)
    (item :
    (kemtls_spec.base.list.Entry
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  let shape : Shape ←
    (shape_of
      (ExtensionFormat.profile self)
      (ExtensionFormat.place self)
      (kemtls_spec.base.list.Entry.code item));
  match
    (← (encode_body
      (ExtensionFormat.profile self)
      shape
      (kemtls_spec.base.list.Entry.value item)))
  with
    | (core_models.option.Option.Some  data) => do
      (kemtls_spec.codec.vectors.put_entry
        (0 : usize)
        (kemtls_spec.base.list.Entry.code item)
        data)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def Impl.take_hoisted
    (self : ExtensionFormat)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
        kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.codec.vectors.take_entry (0 : usize) input)) with
    | (core_models.option.Option.Some  ⟨entry, rest⟩) => do
      let shape : Shape ←
        (shape_of
          (ExtensionFormat.profile self)
          (ExtensionFormat.place self)
          (kemtls_spec.base.list.Entry.code entry));
      match
        (← (decode_body
          (ExtensionFormat.profile self)
          shape
          (kemtls_spec.base.list.Entry.value entry)))
      with
        | (core_models.option.Option.Some  value) => do
          (pure (core_models.option.Option.Some
            (rust_primitives.hax.Tuple2.mk
              (kemtls_spec.base.list.Entry.mk
                (code := (kemtls_spec.base.list.Entry.code entry))
                (value := value))
              rest)))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[reducible] instance Impl.AssociatedTypes :
  kemtls_spec.base.list.Item.AssociatedTypes
  ExtensionFormat
  (kemtls_spec.base.list.Entry
    (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
  where

instance Impl :
  kemtls_spec.base.list.Item
  ExtensionFormat
  (kemtls_spec.base.list.Entry
    (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
  where
  put := (Impl.put_hoisted)
  take := (Impl.take_hoisted)

@[spec]
def put_extensions
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry
        (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  (kemtls_spec.codec.vectors.put_list
    (kemtls_spec.base.list.Entry
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    ExtensionFormat
    (ExtensionFormat.mk (profile := profile) (place := place))
    (0 : usize)
    kemtls_spec.codec.vectors.MAX_16
    extensions)

@[spec]
def take_extensions
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.base.list.List
          (kemtls_spec.base.list.Entry
            (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))
        kemtls_spec.base.bytes.Bytes))
    := do
  (kemtls_spec.codec.vectors.take_list
    (kemtls_spec.base.list.Entry
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
    ExtensionFormat
    (ExtensionFormat.mk (profile := profile) (place := place))
    (0 : usize)
    kemtls_spec.codec.vectors.MAX_16
    input)

--  A hello without extensions has no block at all. Older versions of TLS send such hellos, and
--  are owed `protocol_version`.
@[spec]
def encode_hello_extensions
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry
        (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  if
  (← (kemtls_spec.base.list.Impl.is_empty
    (kemtls_spec.base.list.Entry
      (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)) extensions))
  then do
    (pure (core_models.option.Option.Some
      (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk))))
  else do
    (put_extensions profile place extensions)

@[spec]
def decode_some_extensions
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.base.list.List
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole
      (kemtls_spec.base.list.List
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))
      (← (take_extensions profile place input))))
  with
    | (core_models.option.Option.Some  extensions) => do
      match
        (← (kemtls_spec.codec.vectors.check
          (← (!? (← (kemtls_spec.base.list.Impl.is_empty
            (kemtls_spec.base.list.Entry
              (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
            extensions))))))
      with
        | (core_models.option.Option.Some  _) => do
          (pure (core_models.option.Option.Some extensions))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_hello_extensions
    (profile : kemtls_spec.profile.Profile)
    (place : kemtls_spec.extension.Place)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.base.list.List
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))))
    := do
  if (← (kemtls_spec.base.bytes.Impl.is_empty input)) then do
    (pure (core_models.option.Option.Some
      (← (kemtls_spec.base.list.Impl.empty
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes))
        rust_primitives.hax.Tuple0.mk))))
  else do
    (decode_some_extensions profile place input)

end kemtls_spec.codec.extensions


namespace kemtls_spec.codec.messages

--  RFC 9846, section 4.2.2.
@[spec]
def encode_client_hello
    (profile : kemtls_spec.profile.Profile)
    (hello : (kemtls_spec.message.ClientHello kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  let version : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.of_u16
      (kemtls_spec.message.ClientHello.legacy_version hello));
  match
    (← (kemtls_spec.codec.vectors.put_fixed
      (32 : usize)
      (kemtls_spec.message.ClientHello.random hello)))
  with
    | (core_models.option.Option.Some  random) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          (32 : usize)
          (kemtls_spec.message.ClientHello.session_id hello)))
      with
        | (core_models.option.Option.Some  session_id) => do
          match
            (← (kemtls_spec.codec.vectors.put_list
              u16
              kemtls_spec.codec.vectors.CodePoint
              kemtls_spec.codec.vectors.CodePoint.mk
              (2 : usize)
              kemtls_spec.codec.vectors.MAX_16
              (kemtls_spec.message.ClientHello.suites hello)))
          with
            | (core_models.option.Option.Some  suites) => do
              match
                (← (kemtls_spec.codec.vectors.put_opaque
                  (1 : usize)
                  kemtls_spec.codec.vectors.MAX_8
                  (kemtls_spec.message.ClientHello.compression_methods hello)))
              with
                | (core_models.option.Option.Some  compression) => do
                  match
                    (← (kemtls_spec.codec.extensions.encode_hello_extensions
                      profile
                      kemtls_spec.extension.Place.ClientHello
                      (kemtls_spec.message.ClientHello.extensions hello)))
                  with
                    | (core_models.option.Option.Some  extensions) => do
                      (pure (core_models.option.Option.Some
                        (← (kemtls_spec.base.bytes.Impl.concat
                          (← (kemtls_spec.base.bytes.Impl.concat
                            (← (kemtls_spec.base.bytes.Impl.concat
                              (← (kemtls_spec.base.bytes.Impl.concat
                                (← (kemtls_spec.base.bytes.Impl.concat
                                  version
                                  random))
                                session_id))
                              suites))
                            compression))
                          extensions))))
                    | (core_models.option.Option.None ) => do
                      (pure core_models.option.Option.None)
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_client_hello
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take_u16 body)) with
    | (core_models.option.Option.Some  ⟨legacy_version, rest⟩) => do
      match (← (kemtls_spec.base.bytes.Impl.take rest (32 : usize))) with
        | (core_models.option.Option.Some  ⟨random, rest⟩) => do
          match
            (← (kemtls_spec.codec.vectors.take_opaque
              (0 : usize)
              (32 : usize)
              rest))
          with
            | (core_models.option.Option.Some  ⟨session_id, rest⟩) => do
              match
                (← (kemtls_spec.codec.vectors.take_list
                  u16
                  kemtls_spec.codec.vectors.CodePoint
                  kemtls_spec.codec.vectors.CodePoint.mk
                  (2 : usize)
                  kemtls_spec.codec.vectors.MAX_16
                  rest))
              with
                | (core_models.option.Option.Some  ⟨suites, rest⟩) => do
                  match
                    (← (kemtls_spec.codec.vectors.take_opaque
                      (1 : usize)
                      kemtls_spec.codec.vectors.MAX_8
                      rest))
                  with
                    | (core_models.option.Option.Some
                         ⟨compression_methods, rest⟩) => do
                      match
                        (← (kemtls_spec.codec.extensions.decode_hello_extensions
                          profile
                          kemtls_spec.extension.Place.ClientHello
                          rest))
                      with
                        | (core_models.option.Option.Some  extensions) => do
                          (pure (core_models.option.Option.Some
                            (kemtls_spec.message.Message.ClientHello
                              (kemtls_spec.message.ClientHello.mk
                                (legacy_version := legacy_version)
                                (random := random)
                                (session_id := session_id)
                                (suites := suites)
                                (compression_methods := compression_methods)
                                (extensions := extensions)))))
                        | (core_models.option.Option.None ) => do
                          (pure core_models.option.Option.None)
                    | (core_models.option.Option.None ) => do
                      (pure core_models.option.Option.None)
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, sections 4.2.3 and 4.2.4.
@[spec]
def encode_server_hello
    (profile : kemtls_spec.profile.Profile)
    (hello : (kemtls_spec.message.ServerHello kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  let version : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.of_u16
      (kemtls_spec.message.ServerHello.legacy_version hello));
  match
    (← (kemtls_spec.codec.vectors.put_fixed
      (32 : usize)
      (kemtls_spec.message.ServerHello.random hello)))
  with
    | (core_models.option.Option.Some  random) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          (32 : usize)
          (kemtls_spec.message.ServerHello.session_id hello)))
      with
        | (core_models.option.Option.Some  session_id) => do
          let suite : kemtls_spec.base.bytes.Bytes ←
            (kemtls_spec.base.bytes.Impl.of_u16
              (kemtls_spec.message.ServerHello.suite hello));
          let compression : kemtls_spec.base.bytes.Bytes ←
            (kemtls_spec.base.bytes.Impl.of_u8
              (kemtls_spec.message.ServerHello.compression_method hello));
          match
            (← (kemtls_spec.codec.extensions.encode_hello_extensions
              profile
              (← (server_hello_place
                (kemtls_spec.message.ServerHello.random hello)))
              (kemtls_spec.message.ServerHello.extensions hello)))
          with
            | (core_models.option.Option.Some  extensions) => do
              (pure (core_models.option.Option.Some
                (← (kemtls_spec.base.bytes.Impl.concat
                  (← (kemtls_spec.base.bytes.Impl.concat
                    (← (kemtls_spec.base.bytes.Impl.concat
                      (← (kemtls_spec.base.bytes.Impl.concat
                        (← (kemtls_spec.base.bytes.Impl.concat version random))
                        session_id))
                      suite))
                    compression))
                  extensions))))
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_server_hello
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take_u16 body)) with
    | (core_models.option.Option.Some  ⟨legacy_version, rest⟩) => do
      match (← (kemtls_spec.base.bytes.Impl.take rest (32 : usize))) with
        | (core_models.option.Option.Some  ⟨random, rest⟩) => do
          match
            (← (kemtls_spec.codec.vectors.take_opaque
              (0 : usize)
              (32 : usize)
              rest))
          with
            | (core_models.option.Option.Some  ⟨session_id, rest⟩) => do
              match (← (kemtls_spec.base.bytes.Impl.take_u16 rest)) with
                | (core_models.option.Option.Some  ⟨suite, rest⟩) => do
                  match (← (kemtls_spec.base.bytes.Impl.take_u8 rest)) with
                    | (core_models.option.Option.Some
                         ⟨compression_method, rest⟩) => do
                      match
                        (← (kemtls_spec.codec.extensions.decode_hello_extensions
                          profile
                          (← (server_hello_place random))
                          rest))
                      with
                        | (core_models.option.Option.Some  extensions) => do
                          (pure (core_models.option.Option.Some
                            (kemtls_spec.message.Message.ServerHello
                              (kemtls_spec.message.ServerHello.mk
                                (legacy_version := legacy_version)
                                (random := random)
                                (session_id := session_id)
                                (suite := suite)
                                (compression_method := compression_method)
                                (extensions := extensions)))))
                        | (core_models.option.Option.None ) => do
                          (pure core_models.option.Option.None)
                    | (core_models.option.Option.None ) => do
                      (pure core_models.option.Option.None)
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, section 4.4.1.
@[spec]
def decode_encrypted_extensions
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.whole
      (kemtls_spec.base.list.List
        (kemtls_spec.base.list.Entry
          (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))
      (← (kemtls_spec.codec.extensions.take_extensions
        profile
        kemtls_spec.extension.Place.EncryptedExtensions
        body))))
  with
    | (core_models.option.Option.Some  extensions) => do
      (pure (core_models.option.Option.Some
        (kemtls_spec.message.Message.EncryptedExtensions extensions)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, section 4.4.2.
@[spec]
def encode_certificate_request
    (profile : kemtls_spec.profile.Profile)
    (request :
    (kemtls_spec.message.CertificateRequest kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      (kemtls_spec.message.CertificateRequest.context request)))
  with
    | (core_models.option.Option.Some  context) => do
      match
        (← (kemtls_spec.codec.extensions.put_extensions
          profile
          kemtls_spec.extension.Place.CertificateRequest
          (kemtls_spec.message.CertificateRequest.extensions request)))
      with
        | (core_models.option.Option.Some  extensions) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat context extensions))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_certificate_request
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.take_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      body))
  with
    | (core_models.option.Option.Some  ⟨context, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.whole
          (kemtls_spec.base.list.List
            (kemtls_spec.base.list.Entry
              (kemtls_spec.extension.Body kemtls_spec.base.bytes.Bytes)))
          (← (kemtls_spec.codec.extensions.take_extensions
            profile
            kemtls_spec.extension.Place.CertificateRequest
            rest))))
      with
        | (core_models.option.Option.Some  extensions) => do
          (pure (core_models.option.Option.Some
            (kemtls_spec.message.Message.CertificateRequest
              (kemtls_spec.message.CertificateRequest.mk
                (context := context)
                (extensions := extensions)))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def Impl.put_hoisted
    (self : CertificateFormat)
    (item : (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes))
    :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_24
      (kemtls_spec.message.CertificateEntry.certificate item)))
  with
    | (core_models.option.Option.Some  certificate) => do
      match
        (← (kemtls_spec.codec.extensions.put_extensions
          (CertificateFormat.profile self)
          kemtls_spec.extension.Place.Elsewhere
          (kemtls_spec.message.CertificateEntry.extensions item)))
      with
        | (core_models.option.Option.Some  extensions) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat certificate extensions))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def Impl.take_hoisted
    (self : CertificateFormat)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (rust_primitives.hax.Tuple2
        (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes)
        kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.take_opaque
      (1 : usize)
      kemtls_spec.codec.vectors.MAX_24
      input))
  with
    | (core_models.option.Option.Some  ⟨certificate, rest⟩) => do
      match
        (← (kemtls_spec.codec.extensions.take_extensions
          (CertificateFormat.profile self)
          kemtls_spec.extension.Place.Elsewhere
          rest))
      with
        | (core_models.option.Option.Some  ⟨extensions, rest⟩) => do
          (pure (core_models.option.Option.Some
            (rust_primitives.hax.Tuple2.mk
              (kemtls_spec.message.CertificateEntry.mk
                (certificate := certificate)
                (extensions := extensions))
              rest)))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[reducible] instance Impl.AssociatedTypes :
  kemtls_spec.base.list.Item.AssociatedTypes
  CertificateFormat
  (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes)
  where

instance Impl :
  kemtls_spec.base.list.Item
  CertificateFormat
  (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes)
  where
  put := (Impl.put_hoisted)
  take := (Impl.take_hoisted)

--  RFC 9846, section 4.5.1.
@[spec]
def encode_certificate
    (profile : kemtls_spec.profile.Profile)
    (certificate :
    (kemtls_spec.message.Certificate kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      (kemtls_spec.message.Certificate.context certificate)))
  with
    | (core_models.option.Option.Some  context) => do
      match
        (← (kemtls_spec.codec.vectors.put_list
          (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes)
          CertificateFormat
          (CertificateFormat.mk (profile := profile))
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_24
          (kemtls_spec.message.Certificate.chain certificate)))
      with
        | (core_models.option.Option.Some  chain) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat context chain))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_certificate
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match
    (← (kemtls_spec.codec.vectors.take_opaque
      (0 : usize)
      kemtls_spec.codec.vectors.MAX_8
      body))
  with
    | (core_models.option.Option.Some  ⟨context, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.whole
          (kemtls_spec.base.list.List
            (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes))
          (← (kemtls_spec.codec.vectors.take_list
            (kemtls_spec.message.CertificateEntry kemtls_spec.base.bytes.Bytes)
            CertificateFormat
            (CertificateFormat.mk (profile := profile))
            (0 : usize)
            kemtls_spec.codec.vectors.MAX_24
            rest))))
      with
        | (core_models.option.Option.Some  chain) => do
          (pure (core_models.option.Option.Some
            (kemtls_spec.message.Message.Certificate
              (kemtls_spec.message.Certificate.mk
                (context := context)
                (chain := chain)))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

--  RFC 9846, section 4.7.1.
@[spec]
def encode_new_session_ticket
    (profile : kemtls_spec.profile.Profile)
    (message :
    (kemtls_spec.message.NewSessionTicket kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match
    (← (kemtls_spec.codec.vectors.put_fixed
      (8 : usize)
      (kemtls_spec.message.NewSessionTicket.timing message)))
  with
    | (core_models.option.Option.Some  timing) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_8
          (kemtls_spec.message.NewSessionTicket.nonce message)))
      with
        | (core_models.option.Option.Some  nonce) => do
          match
            (← (kemtls_spec.codec.vectors.put_opaque
              (1 : usize)
              kemtls_spec.codec.vectors.MAX_16
              (kemtls_spec.message.NewSessionTicket.ticket message)))
          with
            | (core_models.option.Option.Some  ticket) => do
              match
                (← (kemtls_spec.codec.extensions.put_extensions
                  profile
                  kemtls_spec.extension.Place.Elsewhere
                  (kemtls_spec.message.NewSessionTicket.extensions message)))
              with
                | (core_models.option.Option.Some  extensions) => do
                  (pure (core_models.option.Option.Some
                    (← (kemtls_spec.base.bytes.Impl.concat
                      (← (kemtls_spec.base.bytes.Impl.concat
                        (← (kemtls_spec.base.bytes.Impl.concat timing nonce))
                        ticket))
                      extensions))))
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def encode_message_body
    (profile : kemtls_spec.profile.Profile)
    (message : (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match message with
    | (kemtls_spec.message.Message.ClientHello  hello) => do
      (encode_client_hello profile hello)
    | (kemtls_spec.message.Message.ServerHello  hello) => do
      (encode_server_hello profile hello)
    | (kemtls_spec.message.Message.EncryptedExtensions  extensions) => do
      (kemtls_spec.codec.extensions.put_extensions
        profile
        kemtls_spec.extension.Place.EncryptedExtensions
        extensions)
    | (kemtls_spec.message.Message.CertificateRequest  request) => do
      (encode_certificate_request profile request)
    | (kemtls_spec.message.Message.Certificate  certificate) => do
      (encode_certificate profile certificate)
    | (kemtls_spec.message.Message.KemEncapsulation  encapsulation) => do
      (encode_kem_encapsulation encapsulation)
    | (kemtls_spec.message.Message.EndOfEarlyData ) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.bytes.Impl.empty rust_primitives.hax.Tuple0.mk))))
    | (kemtls_spec.message.Message.Finished  verify_data) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes verify_data))))
    | (kemtls_spec.message.Message.NewSessionTicket  ticket) => do
      (encode_new_session_ticket profile ticket)
    | (kemtls_spec.message.Message.KeyUpdate  request) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.bytes.Impl.of_u8 request))))
    | (kemtls_spec.message.Message.MessageHash  digest) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes digest))))

@[spec]
def encode
    (profile : kemtls_spec.profile.Profile)
    (message : (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes)) :
    RustM (core_models.option.Option kemtls_spec.base.bytes.Bytes) := do
  match (← (encode_message_body profile message)) with
    | (core_models.option.Option.Some  body) => do
      match
        (← (kemtls_spec.codec.vectors.put_opaque
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_24
          body))
      with
        | (core_models.option.Option.Some  body) => do
          (pure (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.concat
              (← (kemtls_spec.base.bytes.Impl.of_u8
                (← (type_of kemtls_spec.base.bytes.Bytes profile message))))
              body))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_new_session_ticket
    (profile : kemtls_spec.profile.Profile)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take body (8 : usize))) with
    | (core_models.option.Option.Some  ⟨timing, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.take_opaque
          (0 : usize)
          kemtls_spec.codec.vectors.MAX_8
          rest))
      with
        | (core_models.option.Option.Some  ⟨nonce, rest⟩) => do
          match
            (← (kemtls_spec.codec.vectors.take_opaque
              (1 : usize)
              kemtls_spec.codec.vectors.MAX_16
              rest))
          with
            | (core_models.option.Option.Some  ⟨ticket, rest⟩) => do
              match
                (← (kemtls_spec.codec.vectors.whole
                  (kemtls_spec.base.list.List
                    (kemtls_spec.base.list.Entry
                      (kemtls_spec.extension.Body
                        kemtls_spec.base.bytes.Bytes)))
                  (← (kemtls_spec.codec.extensions.take_extensions
                    profile
                    kemtls_spec.extension.Place.Elsewhere
                    rest))))
              with
                | (core_models.option.Option.Some  extensions) => do
                  (pure (core_models.option.Option.Some
                    (kemtls_spec.message.Message.NewSessionTicket
                      (kemtls_spec.message.NewSessionTicket.mk
                        (timing := timing)
                        (nonce := nonce)
                        (ticket := ticket)
                        (extensions := extensions)))))
                | (core_models.option.Option.None ) => do
                  (pure core_models.option.Option.None)
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def decode_message_body
    (profile : kemtls_spec.profile.Profile)
    (message_type : u8)
    (body : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  if (← (message_type ==? kemtls_spec.message.CLIENT_HELLO)) then do
    (decode_client_hello profile body)
  else do
    if (← (message_type ==? kemtls_spec.message.SERVER_HELLO)) then do
      (decode_server_hello profile body)
    else do
      if (← (message_type ==? kemtls_spec.message.ENCRYPTED_EXTENSIONS)) then do
        (decode_encrypted_extensions profile body)
      else do
        if
        (← (message_type ==? kemtls_spec.message.CERTIFICATE_REQUEST)) then do
          (decode_certificate_request profile body)
        else do
          if (← (message_type ==? kemtls_spec.message.CERTIFICATE)) then do
            (decode_certificate profile body)
          else do
            if
            (← (message_type ==? kemtls_spec.message.END_OF_EARLY_DATA)) then do
              (decode_end_of_early_data body)
            else do
              if (← (message_type ==? kemtls_spec.message.FINISHED)) then do
                (pure (core_models.option.Option.Some
                  (kemtls_spec.message.Message.Finished
                    (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes
                      body)))))
              else do
                if
                (← (message_type ==? kemtls_spec.message.NEW_SESSION_TICKET))
                then do
                  (decode_new_session_ticket profile body)
                else do
                  if
                  (← (message_type ==? kemtls_spec.message.KEY_UPDATE)) then do
                    (decode_key_update body)
                  else do
                    if
                    (← (message_type ==? kemtls_spec.message.MESSAGE_HASH)) then
                    do
                      (pure (core_models.option.Option.Some
                        (kemtls_spec.message.Message.MessageHash
                          (← (kemtls_spec.base.copy kemtls_spec.base.bytes.Bytes
                            body)))))
                    else do
                      if
                      (← (message_type
                        ==? (kemtls_spec.profile.Profile.kem_encapsulation_type
                          profile))) then do
                        (decode_kem_encapsulation body)
                      else do
                        (pure core_models.option.Option.None)

@[spec]
def decode
    (profile : kemtls_spec.profile.Profile)
    (input : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (kemtls_spec.message.Message kemtls_spec.base.bytes.Bytes))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take_u8 input)) with
    | (core_models.option.Option.Some  ⟨message_type, rest⟩) => do
      match
        (← (kemtls_spec.codec.vectors.whole kemtls_spec.base.bytes.Bytes
          (← (kemtls_spec.codec.vectors.take_opaque
            (0 : usize)
            kemtls_spec.codec.vectors.MAX_24
            rest))))
      with
        | (core_models.option.Option.Some  body) => do
          (decode_message_body profile message_type body)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.codec.messages


namespace kemtls_spec.extension

@[spec]
def stored_key (B : Type)
    (extensions :
    (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry (Body B))))
    (profile : kemtls_spec.profile.Profile) :
    RustM (core_models.option.Option (StoredKey B)) := do
  match
    (← (kemtls_spec.base.list.lookup (Body B)
      extensions
      (kemtls_spec.profile.Profile.stored_auth_key profile)))
  with
    | (core_models.option.Option.Some  (Body.StoredKey  stored)) => do
      (pure (core_models.option.Option.Some stored))
    | _ => do (pure core_models.option.Option.None)

end kemtls_spec.extension


namespace kemtls_spec.handshake

--  A message of our own that does not fit its encoding is our fault.
@[spec]
def encode
    (B : Type)
    (C : Type)
    [trait_constr_encode_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encode_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (message : (kemtls_spec.message.Message B)) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  (kemtls_spec.alert.present B
    (← (kemtls_spec.crypto.Crypto.encode C B c profile message))
    (← (kemtls_spec.alert.internal_error "a message of ours is too large")))

end kemtls_spec.handshake


namespace kemtls_spec.client.offer

@[spec]
def encode_hello
    (B : Type)
    (C : Type)
    [trait_constr_encode_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_encode_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_encode_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encode_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  let hello : (kemtls_spec.message.ClientHello B) :=
    (kemtls_spec.message.ClientHello.mk
      (legacy_version := kemtls_spec.profile.TLS_1_2)
      (random := (← (kemtls_spec.base.copy B
        (kemtls_spec.client.Randomness.random randomness))))
      (session_id := (← (session_id B C c config randomness)))
      (suites := (← (kemtls_spec.base.copy (kemtls_spec.base.list.List u16)
        (kemtls_spec.client.Config.suites config))))
      (compression_methods := (← (kemtls_spec.crypto.Crypto.literal
        C
        B c (← (kemtls_spec.base.bytes.Impl.of_u8 (0 : u8))))))
      (extensions := extensions));
  (kemtls_spec.handshake.encode B C
    c
    (kemtls_spec.client.Config.profile config)
    (kemtls_spec.message.Message.ClientHello hello))

end kemtls_spec.client.offer


namespace kemtls_spec.handshake

@[spec]
def record
    (B : Type)
    (C : Type)
    [trait_constr_record_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_record_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (Progress B))
    (message : B) :
    RustM (Progress B) := do
  (pure {progress
  with transcript := (← (kemtls_spec.crypto.Crypto.absorb
    C
    B c (Progress.transcript progress) message))})

end kemtls_spec.handshake


namespace kemtls_spec.client.parameters

--  Nothing authenticates this message before the server's Finished (AuthKEM, "Authenticating
--  CertificateRequest").
@[spec]
def read_certificate_request
    (B : Type)
    (C : Type)
    [trait_constr_read_certificate_request_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_certificate_request_i0 : core_models.clone.Clone B ]
    [trait_constr_read_certificate_request_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_certificate_request_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (request : (kemtls_spec.message.CertificateRequest B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.require_distinct B
      (kemtls_spec.message.CertificateRequest.extensions request)))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.alert.require
          (← (kemtls_spec.crypto.is_empty B C
            c
            (kemtls_spec.message.CertificateRequest.context request)))
          (← (kemtls_spec.alert.illegal_parameter
            "CertificateRequest has a request context"))))
      with
        | (core_models.result.Result.Ok  _) => do
          match
            (← (kemtls_spec.alert.require
              (← (kemtls_spec.base.list.all
                (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
                ((kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)) ->
                RustM Bool)
                (kemtls_spec.message.CertificateRequest.extensions request)
                (fun entry =>
                  (do
                  (fits_request
                    (kemtls_spec.client.Config.profile config)
                    (kemtls_spec.base.list.Entry.code entry)) :
                  RustM Bool))))
              (← (kemtls_spec.alert.illegal_parameter
                "an extension is in the wrong message"))))
          with
            | (core_models.result.Result.Ok  _) => do
              match
                (← (kemtls_spec.alert.present (kemtls_spec.base.list.List u16)
                  (← (kemtls_spec.extension.listed B
                    (kemtls_spec.message.CertificateRequest.extensions request)
                    kemtls_spec.extension.SIGNATURE_ALGORITHMS))
                  (← (kemtls_spec.alert.missing_extension
                    "CertificateRequest has no signature_algorithms"))))
              with
                | (core_models.result.Result.Ok  schemes) => do
                  let progress : (kemtls_spec.handshake.Progress B) ←
                    (kemtls_spec.handshake.record B C c progress raw);
                  (pure (core_models.result.Result.Ok
                    (rust_primitives.hax.Tuple2.mk
                      (kemtls_spec.client.State.WaitCertificate
                        progress
                        (← (kemtls_spec.base.copy
                          (kemtls_spec.base.list.List u16) schemes)))
                      (← (kemtls_spec.base.list.Impl.empty
                        (kemtls_spec.output.Output B)
                        rust_primitives.hax.Tuple0.mk)))))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.parameters


namespace kemtls_spec.handshake

--  Encodes a message, adds it to the transcript and sends it.
@[spec]
def send
    (B : Type)
    (C : Type)
    [trait_constr_send_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (progress : (Progress B))
    (epoch : kemtls_spec.output.Epoch)
    (message : (kemtls_spec.message.Message B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (encode B C c profile message)) with
    | (core_models.result.Result.Ok  raw) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (← (record B C c progress raw))
          (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
            (kemtls_spec.output.Output.Send epoch raw))))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.handshake


namespace kemtls_spec.client.finish

@[spec]
def send_end_of_early_data
    (B : Type)
    (C : Type)
    [trait_constr_send_end_of_early_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_end_of_early_data_i0 : core_models.clone.Clone B ]
    [trait_constr_send_end_of_early_data_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_end_of_early_data_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let message : (kemtls_spec.message.Message B) :=
    kemtls_spec.message.Message.EndOfEarlyData;
  match
    (← (kemtls_spec.handshake.send B C
      c
      (kemtls_spec.client.Config.profile config)
      progress
      kemtls_spec.output.Epoch.EarlyData
      message))
  with
    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          sent
          (kemtls_spec.output.Output.WriteKey
            (← (kemtls_spec.base.copy (kemtls_spec.output.TrafficKey B)
              (kemtls_spec.handshake.Progress.client_handshake_key
                progress)))));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk progress outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def end_early_data
    (B : Type)
    (C : Type)
    [trait_constr_end_early_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_end_early_data_i0 : core_models.clone.Clone B ]
    [trait_constr_end_early_data_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_end_early_data_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  if
  (kemtls_spec.handshake.Session.early_data_accepted
    (kemtls_spec.handshake.Progress.session progress)) then do
    (send_end_of_early_data B C c config progress)
  else do
    (pure (core_models.result.Result.Ok
      (rust_primitives.hax.Tuple2.mk
        progress
        (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
          rust_primitives.hax.Tuple0.mk)))))

end kemtls_spec.client.finish


namespace kemtls_spec.key_schedule

--  `0`: a hash length of zero bytes.
@[spec]
def zero
    (B : Type)
    (C : Type)
    [trait_constr_zero_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_zero_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16) :
    RustM B := do
  (kemtls_spec.crypto.Crypto.literal
    C
    B
    c
    (← (kemtls_spec.base.bytes.Impl.zeros
      (← (rust_primitives.hax.cast_op
        (← (kemtls_spec.profile.hash_length
          (← (kemtls_spec.profile.hash_of suite)))) :
        RustM usize)))))

end kemtls_spec.key_schedule


namespace kemtls_spec.client.hello

--  SSs in PDK. P12: after a fallback, the Early secret is that of the full handshake.
@[spec]
def early_input
    (B : Type)
    (C : Type)
    [trait_constr_early_input_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_early_input_i0 : core_models.clone.Clone B ]
    [trait_constr_early_input_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_early_input_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (offer : (kemtls_spec.client.Offer B))
    (suite : u16)
    (stored_key_accepted : Bool) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  match
    (rust_primitives.hax.Tuple2.mk
      stored_key_accepted
      (kemtls_spec.client.Offer.stored offer))
  with
    | ⟨true, (core_models.option.Option.Some  stored)⟩ => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.base.copy B
          (kemtls_spec.crypto.Encapsulation.secret stored)))))
    | ⟨true, (core_models.option.Option.None )⟩ => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.refusal
          kemtls_spec.alert.Alert.UnsupportedExtension
          "the server accepted a key that we did not name"))))
    | ⟨false, _⟩ => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.key_schedule.zero B C c suite))))

end kemtls_spec.client.hello


namespace kemtls_spec.key_schedule

--  HKDF-Expand-Label, to the length of the suite's hash.
@[spec]
def expand
    (B : Type)
    (C : Type)
    [trait_constr_expand_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_expand_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B)
    (label : kemtls_spec.base.bytes.Bytes)
    (context : B) :
    RustM B := do
  let hash : kemtls_spec.profile.Hash ← (kemtls_spec.profile.hash_of suite);
  (kemtls_spec.crypto.Crypto.expand_label
    C
    B c hash secret label context (← (kemtls_spec.profile.hash_length hash)))

--  The running hash of a transcript that is still empty.
@[spec]
def empty_transcript
    (B : Type)
    (C : Type)
    [trait_constr_empty_transcript_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_empty_transcript_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16) :
    RustM B := do
  (kemtls_spec.crypto.Crypto.start_hash
    C
    B c (← (kemtls_spec.profile.hash_of suite)))

end kemtls_spec.key_schedule


namespace kemtls_spec.client.hello

--  P10: an early Certificate is in the transcript only if it was accepted.
@[spec]
def transcript_before_hello
    (B : Type)
    (C : Type)
    [trait_constr_transcript_before_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_transcript_before_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_transcript_before_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_transcript_before_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (offer : (kemtls_spec.client.Offer B))
    (suite : u16)
    (early_auth_accepted : Bool) :
    RustM B := do
  let earlier : B ←
    match (kemtls_spec.client.Offer.retry offer) with
      | (core_models.option.Option.Some  retry) => do
        (kemtls_spec.base.copy B (kemtls_spec.client.Retry.transcript retry))
      | (core_models.option.Option.None ) => do
        (kemtls_spec.key_schedule.empty_transcript B C c suite);
  let transcript : B ←
    (kemtls_spec.crypto.Crypto.absorb
      C
      B c earlier (kemtls_spec.client.Offer.hello offer));
  match
    (rust_primitives.hax.Tuple2.mk
      early_auth_accepted
      (kemtls_spec.client.Offer.early_certificate offer))
  with
    | ⟨true, (core_models.option.Option.Some  certificate)⟩ => do
      (kemtls_spec.crypto.Crypto.absorb C B c transcript certificate)
    | _ => do (pure transcript)

end kemtls_spec.client.hello


namespace kemtls_spec.key_schedule

--  The suite's hash of one string.
@[spec]
def hash
    (B : Type)
    (C : Type)
    [trait_constr_hash_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_hash_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (bytes : B) :
    RustM B := do
  (kemtls_spec.crypto.Crypto.digest
    C
    B
    c
    (← (kemtls_spec.crypto.Crypto.absorb
      C
      B c (← (empty_transcript B C c suite)) bytes)))

end kemtls_spec.key_schedule


namespace kemtls_spec.handshake

--  RFC 9846, section 4.1: the transcript through HelloRetryRequest, in which a hash stands for the
--  first ClientHello.
@[spec]
def retried_transcript
    (B : Type)
    (C : Type)
    [trait_constr_retried_transcript_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_retried_transcript_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (suite : u16)
    (first_hello : B)
    (request : B) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  match
    (← (encode B C
      c
      profile
      (kemtls_spec.message.Message.MessageHash
        (← (kemtls_spec.key_schedule.hash B C c suite first_hello)))))
  with
    | (core_models.result.Result.Ok  stand_in) => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.crypto.Crypto.absorb
          C
          B
          c
          (← (kemtls_spec.crypto.Crypto.absorb
            C
            B
            c
            (← (kemtls_spec.key_schedule.empty_transcript B C c suite))
            stand_in))
          request))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.handshake


namespace kemtls_spec.client.hello

--  The second ClientHello (RFC 9846, section 4.2.4; P13).
@[spec]
def C1R_retry_hello
    (B : Type)
    (C : Type)
    [trait_constr_C1R_retry_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C1R_retry_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_C1R_retry_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C1R_retry_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (request : (kemtls_spec.message.ServerHello B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (!? (← (kemtls_spec.alert.is_present (kemtls_spec.client.Retry B)
        (kemtls_spec.client.Offer.retry offer)))))
      (← (kemtls_spec.alert.unexpected_message
        "the server sent a second HelloRetryRequest"))))
  with
    | (core_models.result.Result.Ok  _) => do
      match (← (check_hello B C c config randomness offer request)) with
        | (core_models.result.Result.Ok  _) => do
          match
            (← (check_answers B
              (kemtls_spec.client.Config.profile config)
              kemtls_spec.extension.Place.HelloRetryRequest
              (← (kemtls_spec.base.list.Impl.push u16
                (← (kemtls_spec.base.copy (kemtls_spec.base.list.List u16)
                  (kemtls_spec.client.Offer.extensions offer)))
                kemtls_spec.extension.COOKIE))
              (kemtls_spec.message.ServerHello.extensions request)))
          with
            | (core_models.result.Result.Ok  _) => do
              let cookie : (core_models.option.Option B) ←
                (kemtls_spec.extension.cookie B
                  (kemtls_spec.message.ServerHello.extensions request));
              let named_group : (core_models.option.Option u16) ←
                (kemtls_spec.extension.selected B
                  (kemtls_spec.message.ServerHello.extensions request)
                  kemtls_spec.extension.KEY_SHARE);
              match
                (← (kemtls_spec.alert.require
                  (← ((← (kemtls_spec.alert.is_present B cookie))
                    ||? (← (kemtls_spec.alert.is_present u16 named_group))))
                  (← (kemtls_spec.alert.illegal_parameter
                    "HelloRetryRequest asks for no change"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  match
                    (← (retry_share B C c config randomness offer named_group))
                  with
                    | (core_models.result.Result.Ok  ⟨group, share⟩) => do
                      let suite : u16 :=
                        (kemtls_spec.message.ServerHello.suite request);
                      match
                        (← (kemtls_spec.handshake.retried_transcript B C
                          c
                          (kemtls_spec.client.Config.profile config)
                          suite
                          (kemtls_spec.client.Offer.hello offer)
                          raw))
                      with
                        | (core_models.result.Result.Ok  transcript) => do
                          let
                            extensions : (kemtls_spec.base.list.List
                              (kemtls_spec.base.list.Entry
                                (kemtls_spec.extension.Body B))) ←
                            (kemtls_spec.client.offer.hello_extensions B C
                              c
                              config
                              cookie
                              group
                              share
                              (kemtls_spec.client.Offer.stored offer));
                          let offered : (kemtls_spec.base.list.List u16) ←
                            (kemtls_spec.base.list.codes
                              (kemtls_spec.extension.Body B) extensions);
                          match
                            (← (kemtls_spec.client.offer.encode_hello B C
                              c
                              config
                              randomness
                              extensions))
                          with
                            | (core_models.result.Result.Ok  hello) => do
                              let
                                outputs : (kemtls_spec.base.list.List
                                  (kemtls_spec.output.Output B)) ←
                                (kemtls_spec.base.list.Impl.push
                                  (kemtls_spec.output.Output B)
                                  (← (kemtls_spec.base.list.Impl.push_if
                                    (kemtls_spec.output.Output B)
                                    (← (kemtls_spec.base.list.Impl.of
                                      (kemtls_spec.output.Output B)
                                      kemtls_spec.output.Output.DropEarlyKeys))
                                    (← (owes_change_cipher_spec B config offer))
                                    kemtls_spec.output.Output.SendChangeCipherSpec))
                                  (kemtls_spec.output.Output.Send
                                    kemtls_spec.output.Epoch.Plaintext
                                    (← (kemtls_spec.base.copy B hello))));
                              let offer : (kemtls_spec.client.Offer B) :=
                                (kemtls_spec.client.Offer.mk
                                  (hello := hello)
                                  (extensions := offered)
                                  (group := group)
                                  (share := share)
                                  (stored := (kemtls_spec.client.Offer.stored
                                    offer))
                                  (early_certificate :=
                                  core_models.option.Option.None)
                                  (early_data := false)
                                  (retry := (core_models.option.Option.Some
                                    (kemtls_spec.client.Retry.mk
                                      (suite := suite)
                                      (transcript := transcript)))));
                              (pure (core_models.result.Result.Ok
                                (rust_primitives.hax.Tuple2.mk
                                  (kemtls_spec.client.State.WaitServerHello
                                    offer)
                                  outputs)))
                            | (core_models.result.Result.Err  err) => do
                              (pure (core_models.result.Result.Err err))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.hello


namespace kemtls_spec.key_schedule

--  Derive-Secret (RFC 9846, section 7.1), given the hash of its messages.
@[spec]
def derive_secret
    (B : Type)
    (C : Type)
    [trait_constr_derive_secret_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_derive_secret_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B)
    (label : Label)
    (transcript_hash : B) :
    RustM B := do
  (expand B C c suite secret (← (label_text label)) transcript_hash)

end kemtls_spec.key_schedule


namespace kemtls_spec.handshake

--  Derives and accepts a secret.
@[spec]
def derive
    (B : Type)
    (C : Type)
    [trait_constr_derive_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_derive_i0 : core_models.clone.Clone B ]
    [trait_constr_derive_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_derive_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (stage : B)
    (label : kemtls_spec.key_schedule.Label)
    (transcript_hash : B) :
    RustM
    (rust_primitives.hax.Tuple2
      B
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let derived : B ←
    (kemtls_spec.key_schedule.derive_secret B C
      c
      suite
      stage
      label
      transcript_hash);
  let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
    (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
      (← (accept B (kemtls_spec.output.SecretName.Derived label) derived)));
  (pure (rust_primitives.hax.Tuple2.mk derived outputs))

end kemtls_spec.handshake


namespace kemtls_spec.connected

--  `res master`. The transcript ends with the later Finished.
@[spec]
def connect
    (B : Type)
    (C : Type)
    [trait_constr_connect_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_connect_i0 : core_models.clone.Clone B ]
    [trait_constr_connect_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_connect_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (kemtls_spec.handshake.Progress B))
    (exporter : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (Connection B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let session : (kemtls_spec.handshake.Session B) :=
    (kemtls_spec.handshake.Progress.session progress);
  let hash : B ←
    (kemtls_spec.crypto.Crypto.digest
      C
      B c (kemtls_spec.handshake.Progress.transcript progress));
  let ⟨_, outputs⟩ ←
    (kemtls_spec.handshake.derive B C
      c
      (kemtls_spec.handshake.Session.suite session)
      (kemtls_spec.handshake.Progress.secret progress)
      kemtls_spec.key_schedule.Label.ResumptionMain
      hash);
  (pure (rust_primitives.hax.Tuple2.mk
    (Connection.mk (session := session) (exporter := exporter))
    outputs))

end kemtls_spec.connected


namespace kemtls_spec.handshake

--  Derives and accepts a traffic secret.
@[spec]
def traffic_key
    (B : Type)
    (C : Type)
    [trait_constr_traffic_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_traffic_key_i0 : core_models.clone.Clone B ]
    [trait_constr_traffic_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_traffic_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (stage : B)
    (epoch : kemtls_spec.output.Epoch)
    (label : kemtls_spec.key_schedule.Label)
    (transcript_hash : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.output.TrafficKey B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let ⟨secret, outputs⟩ ← (derive B C c suite stage label transcript_hash);
  (pure (rust_primitives.hax.Tuple2.mk
    (kemtls_spec.output.TrafficKey.mk
      (epoch := epoch)
      (suite := suite)
      (secret := secret))
    outputs))

end kemtls_spec.handshake


namespace kemtls_spec.connected

--  `c ap traffic`. The transcript ends with the client's Finished (P6).
@[spec]
def client_application_key
    (B : Type)
    (C : Type)
    [trait_constr_client_application_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_client_application_key_i0 : core_models.clone.Clone B ]
    [trait_constr_client_application_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_client_application_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (kemtls_spec.handshake.Progress B)) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.output.TrafficKey B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  (kemtls_spec.handshake.traffic_key B C
    c
    (kemtls_spec.handshake.Session.suite
      (kemtls_spec.handshake.Progress.session progress))
    (kemtls_spec.handshake.Progress.secret progress)
    kemtls_spec.output.Epoch.Application
    kemtls_spec.key_schedule.Label.ClientApplicationTraffic
    (← (kemtls_spec.crypto.Crypto.digest
      C
      B c (kemtls_spec.handshake.Progress.transcript progress))))

--  `s ap traffic` and `exp master`. The transcript ends with the server's Finished (P6).
@[spec]
def server_secrets
    (B : Type)
    (C : Type)
    [trait_constr_server_secrets_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_server_secrets_i0 : core_models.clone.Clone B ]
    [trait_constr_server_secrets_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_server_secrets_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (kemtls_spec.handshake.Progress B)) :
    RustM
    (rust_primitives.hax.Tuple3
      (kemtls_spec.output.TrafficKey B)
      B
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let suite : u16 :=
    (kemtls_spec.handshake.Session.suite
      (kemtls_spec.handshake.Progress.session progress));
  let main : B := (kemtls_spec.handshake.Progress.secret progress);
  let hash : B ←
    (kemtls_spec.crypto.Crypto.digest
      C
      B c (kemtls_spec.handshake.Progress.transcript progress));
  let label : kemtls_spec.key_schedule.Label :=
    kemtls_spec.key_schedule.Label.ServerApplicationTraffic;
  let ⟨key, traffic⟩ ←
    (kemtls_spec.handshake.traffic_key B C
      c
      suite
      main
      kemtls_spec.output.Epoch.Application
      label
      hash);
  let ⟨exporter, accepted⟩ ←
    (kemtls_spec.handshake.derive B C
      c
      suite
      main
      kemtls_spec.key_schedule.Label.ExporterMain
      hash);
  (pure (rust_primitives.hax.Tuple3.mk
    key
    exporter
    (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
      traffic
      accepted))))

end kemtls_spec.connected


namespace kemtls_spec.key_schedule

--  The Early secret. `input` is SSs in PDK, and `0` in the full handshake.
@[spec]
def early_secret
    (B : Type)
    (C : Type)
    [trait_constr_early_secret_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_early_secret_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (input : B) :
    RustM B := do
  (kemtls_spec.crypto.Crypto.extract
    C
    B c (← (kemtls_spec.profile.hash_of suite)) (← (zero B C c suite)) input)

end kemtls_spec.key_schedule


namespace kemtls_spec.handshake

--  P9: the key of the early Certificate, over the hash of ClientHello alone.
@[spec]
def early_handshake_key
    (B : Type)
    (C : Type)
    [trait_constr_early_handshake_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_early_handshake_key_i0 : core_models.clone.Clone B ]
    [trait_constr_early_handshake_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_early_handshake_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (ss_s : B)
    (hello_hash : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.output.TrafficKey B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let early : B ← (kemtls_spec.key_schedule.early_secret B C c suite ss_s);
  let label : kemtls_spec.key_schedule.Label :=
    kemtls_spec.key_schedule.Label.ClientEarlyHandshakeTraffic;
  (traffic_key B C
    c
    suite
    early
    kemtls_spec.output.Epoch.EarlyHandshake
    label
    hello_hash)

end kemtls_spec.handshake


namespace kemtls_spec.client.offer

--  P9: under `c e hs traffic`, with the first suite.
@[spec]
def send_early_certificate
    (B : Type)
    (C : Type)
    [trait_constr_send_early_certificate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_early_certificate_i0 : core_models.clone.Clone B ]
    [trait_constr_send_early_certificate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_early_certificate_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (identity : (kemtls_spec.crypto.Identity B))
    (suite : u16)
    (ss_s : B)
    (hello : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (core_models.option.Option B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.encode B C
      c
      profile
      (← (kemtls_spec.authentication.certificate_message B C
        c
        (kemtls_spec.crypto.Identity.chain identity)))))
  with
    | (core_models.result.Result.Ok  certificate) => do
      let ⟨key, accepted⟩ ←
        (kemtls_spec.handshake.early_handshake_key B C
          c
          suite
          ss_s
          (← (kemtls_spec.key_schedule.hash B C c suite hello)));
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
            accepted
            (kemtls_spec.output.Output.WriteKey key)))
          (kemtls_spec.output.Output.Send
            kemtls_spec.output.Epoch.EarlyHandshake
            (← (kemtls_spec.base.copy B certificate))));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (core_models.option.Option.Some certificate)
          outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def offer_early_certificate
    (B : Type)
    (C : Type)
    [trait_constr_offer_early_certificate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_offer_early_certificate_i0 : core_models.clone.Clone B ]
    [trait_constr_offer_early_certificate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_offer_early_certificate_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (offered : Bool)
    (suite : u16)
    (stored : (core_models.option.Option (kemtls_spec.crypto.Encapsulation B)))
    (hello : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (core_models.option.Option B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (rust_primitives.hax.Tuple3.mk
      offered
      stored
      (kemtls_spec.client.Config.identity config))
  with
    | ⟨true,
       (core_models.option.Option.Some  stored),
       (core_models.option.Option.Some  identity)⟩ => do
      (send_early_certificate B C
        c
        (kemtls_spec.client.Config.profile config)
        identity
        suite
        (kemtls_spec.crypto.Encapsulation.secret stored)
        hello)
    | _ => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          core_models.option.Option.None
          (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
            rust_primitives.hax.Tuple0.mk)))))

end kemtls_spec.client.offer


namespace kemtls_spec.handshake

--  The key of 0-RTT data, and the early exporter secret, over the hash of ClientHello alone.
@[spec]
def early_data_key
    (B : Type)
    (C : Type)
    [trait_constr_early_data_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_early_data_key_i0 : core_models.clone.Clone B ]
    [trait_constr_early_data_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_early_data_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (ss_s : B)
    (hello_hash : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.output.TrafficKey B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let early : B ← (kemtls_spec.key_schedule.early_secret B C c suite ss_s);
  let label : kemtls_spec.key_schedule.Label :=
    kemtls_spec.key_schedule.Label.ClientEarlyTraffic;
  let ⟨key, traffic⟩ ←
    (traffic_key B C
      c
      suite
      early
      kemtls_spec.output.Epoch.EarlyData
      label
      hello_hash);
  let ⟨_, exporter⟩ ←
    (derive B C
      c
      suite
      early
      kemtls_spec.key_schedule.Label.EarlyExporter
      hello_hash);
  (pure (rust_primitives.hax.Tuple2.mk
    key
    (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
      traffic
      exporter))))

end kemtls_spec.handshake


namespace kemtls_spec.client.offer

@[spec]
def offer_early_data
    (B : Type)
    (C : Type)
    [trait_constr_offer_early_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_offer_early_data_i0 : core_models.clone.Clone B ]
    [trait_constr_offer_early_data_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_offer_early_data_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (offered : Bool)
    (suite : u16)
    (stored : (core_models.option.Option (kemtls_spec.crypto.Encapsulation B)))
    (hello : B) :
    RustM (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) := do
  match (rust_primitives.hax.Tuple2.mk offered stored) with
    | ⟨true, (core_models.option.Option.Some  stored)⟩ => do
      let ⟨key, accepted⟩ ←
        (kemtls_spec.handshake.early_data_key B C
          c
          suite
          (kemtls_spec.crypto.Encapsulation.secret stored)
          (← (kemtls_spec.key_schedule.hash B C c suite hello)));
      (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
        accepted
        (kemtls_spec.output.Output.WriteKey key))
    | _ => do
      (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
        rust_primitives.hax.Tuple0.mk)

end kemtls_spec.client.offer


namespace kemtls_spec.key_schedule

--  The secret of the next stage, with `input` mixed in.
@[spec]
def next_secret
    (B : Type)
    (C : Type)
    [trait_constr_next_secret_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_next_secret_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B)
    (input : B) :
    RustM B := do
  let nothing : B ←
    (kemtls_spec.crypto.Crypto.digest C B c (← (empty_transcript B C c suite)));
  let salt : B ← (derive_secret B C c suite secret Label.Derived nothing);
  (kemtls_spec.crypto.Crypto.extract
    C
    B c (← (kemtls_spec.profile.hash_of suite)) salt input)

end kemtls_spec.key_schedule


namespace kemtls_spec.handshake

--  The Early and Handshake secrets, and `s hs traffic`. `transcript` ends with ServerHello, and
--  `early_input` is SSs in PDK and `0` otherwise.
@[spec]
def enter_handshake
    (B : Type)
    (C : Type)
    [trait_constr_enter_handshake_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_enter_handshake_i0 : core_models.clone.Clone B ]
    [trait_constr_enter_handshake_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_enter_handshake_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (session : (Session B))
    (transcript : B)
    (early_input : B)
    (ss_e : B) :
    RustM
    (rust_primitives.hax.Tuple3
      (Progress B)
      (kemtls_spec.output.TrafficKey B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let suite : u16 := (Session.suite session);
  let early : B ←
    (kemtls_spec.key_schedule.early_secret B C c suite early_input);
  let secret : B ←
    (kemtls_spec.key_schedule.next_secret B C c suite early ss_e);
  let hash : B ← (kemtls_spec.crypto.Crypto.digest C B c transcript);
  let ⟨client, client_accepted⟩ ←
    (traffic_key B C
      c
      suite
      secret
      kemtls_spec.output.Epoch.Handshake
      kemtls_spec.key_schedule.Label.ClientHandshakeTraffic
      hash);
  let ⟨server, server_accepted⟩ ←
    (traffic_key B C
      c
      suite
      secret
      kemtls_spec.output.Epoch.Handshake
      kemtls_spec.key_schedule.Label.ServerHandshakeTraffic
      hash);
  let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
    (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
      (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
        (← (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
              (← (accept B kemtls_spec.output.SecretName.Early early))))
            (← (accept B kemtls_spec.output.SecretName.SSe ss_e))))
          (← (accept B kemtls_spec.output.SecretName.Handshake secret))))
        client_accepted))
      server_accepted);
  let progress : (Progress B) :=
    (Progress.mk
      (session := session)
      (transcript := transcript)
      (secret := secret)
      (client_handshake_key := client));
  (pure (rust_primitives.hax.Tuple3.mk progress server outputs))

end kemtls_spec.handshake


namespace kemtls_spec.client.hello

--  ServerHello: the first part of C2_encapsulate_to_server and of C2P_confirm_server.
@[spec]
def read_server_hello
    (B : Type)
    (C : Type)
    [trait_constr_read_server_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_server_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_read_server_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_server_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (hello : (kemtls_spec.message.ServerHello B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (check_hello B C c config randomness offer hello)) with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (check_answers B
          (kemtls_spec.client.Config.profile config)
          kemtls_spec.extension.Place.ServerHello
          (kemtls_spec.client.Offer.extensions offer)
          (kemtls_spec.message.ServerHello.extensions hello)))
      with
        | (core_models.result.Result.Ok  _) => do
          match
            (← (kemtls_spec.alert.present (kemtls_spec.base.list.Entry B)
              (← (kemtls_spec.extension.key_share B
                (kemtls_spec.message.ServerHello.extensions hello)))
              (← (kemtls_spec.alert.missing_extension
                "ServerHello has no key share"))))
          with
            | (core_models.result.Result.Ok  share) => do
              match
                (← (kemtls_spec.alert.require
                  (← ((kemtls_spec.base.list.Entry.code share)
                    ==? (kemtls_spec.client.Offer.group offer)))
                  (← (kemtls_spec.alert.illegal_parameter
                    "the server\'s key share is for another group"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  match (← (kemtls_spec.client.offer.first_suite B config)) with
                    | (core_models.result.Result.Ok  first_suite) => do
                      let stored_key_accepted : Bool ←
                        (kemtls_spec.extension.has B
                          (kemtls_spec.message.ServerHello.extensions hello)
                          (kemtls_spec.profile.Profile.stored_auth_key
                            (kemtls_spec.client.Config.profile config)));
                      let early_auth_accepted : Bool ←
                        (kemtls_spec.extension.has B
                          (kemtls_spec.message.ServerHello.extensions hello)
                          (kemtls_spec.profile.Profile.early_auth
                            (kemtls_spec.client.Config.profile config)));
                      let early_keys_fit : Bool ←
                        (stored_key_accepted
                          &&? (← ((kemtls_spec.message.ServerHello.suite hello)
                            ==? first_suite)));
                      match
                        (← (kemtls_spec.alert.require
                          (← (early_keys_fit ||? (← (!? early_auth_accepted))))
                          (← (kemtls_spec.alert.illegal_parameter
                            "the server accepted early_auth without its key"))))
                      with
                        | (core_models.result.Result.Ok  _) => do
                          match
                            (← (early_input B C
                              c
                              offer
                              (kemtls_spec.message.ServerHello.suite hello)
                              stored_key_accepted))
                          with
                            | (core_models.result.Result.Ok  early_input) => do
                              match
                                (← (kemtls_spec.crypto.valid B
                                  (←
                                  (kemtls_spec.crypto.Crypto.decapsulate_share
                                    C
                                    B
                                    c
                                    (kemtls_spec.client.Offer.group offer)
                                    (kemtls_spec.crypto.KeyPair.private_key
                                      (kemtls_spec.client.Offer.share offer))
                                    (kemtls_spec.base.list.Entry.value share)))
                                  (← (kemtls_spec.alert.illegal_parameter
                                    "the server\'s key share is invalid"))))
                              with
                                | (core_models.result.Result.Ok  ss_e) => do
                                  let
                                    session : (kemtls_spec.handshake.Session
                                      B) :=
                                    (kemtls_spec.handshake.Session.mk
                                      (suite :=
                                      (kemtls_spec.message.ServerHello.suite
                                        hello))
                                      (group := (kemtls_spec.client.Offer.group
                                        offer))
                                      (retried := (←
                                      (kemtls_spec.alert.is_present
                                        (kemtls_spec.client.Retry B)
                                        (kemtls_spec.client.Offer.retry
                                          offer))))
                                      (stored_key_accepted :=
                                      stored_key_accepted)
                                      (early_data_offered :=
                                      (kemtls_spec.client.Offer.early_data
                                        offer))
                                      (early_data_accepted := (←
                                      (kemtls_spec.extension.has B
                                        (kemtls_spec.message.ServerHello.extensions
                                          hello)
                                        kemtls_spec.extension.EARLY_DATA)))
                                      (client_authenticated := false)
                                      (server_name := (← (indicated_name B
                                        config)))
                                      (protocol :=
                                      core_models.option.Option.None)
                                      (own_key :=
                                      core_models.option.Option.None)
                                      (peer_chain := (←
                                      (kemtls_spec.base.list.Impl.empty
                                        (kemtls_spec.message.CertificateEntry B)
                                        rust_primitives.hax.Tuple0.mk))));
                                  let before : B ←
                                    (transcript_before_hello B C
                                      c
                                      offer
                                      (kemtls_spec.message.ServerHello.suite
                                        hello)
                                      early_auth_accepted);
                                  let ⟨progress, read_key, accepted⟩ ←
                                    (kemtls_spec.handshake.enter_handshake B C
                                      c
                                      session
                                      (← (kemtls_spec.crypto.Crypto.absorb
                                        C
                                        B c before raw))
                                      early_input
                                      ss_e);
                                  let writing_early_data : Bool ←
                                    ((kemtls_spec.client.Offer.early_data offer)
                                      &&? stored_key_accepted);
                                  let early_auth_declined : Bool ←
                                    ((← (kemtls_spec.alert.is_present B
                                        (kemtls_spec.client.Offer.early_certificate
                                          offer)))
                                      &&? (← (!? early_auth_accepted)));
                                  let early_data_possible : Bool ←
                                    ((← ((kemtls_spec.client.Offer.early_data
                                          offer)
                                        &&? early_keys_fit))
                                      &&? (← (!? early_auth_declined)));
                                  let
                                    outputs : (kemtls_spec.base.list.List
                                      (kemtls_spec.output.Output B)) ←
                                    (kemtls_spec.base.list.Impl.push_if
                                      (kemtls_spec.output.Output B)
                                      (← (kemtls_spec.base.list.Impl.push_if
                                        (kemtls_spec.output.Output B)
                                        (← (kemtls_spec.base.list.Impl.push
                                          (kemtls_spec.output.Output B)
                                          accepted
                                          (kemtls_spec.output.Output.ReadKey
                                            read_key)))
                                        (← (owes_change_cipher_spec B
                                          config
                                          offer))
                                        kemtls_spec.output.Output.SendChangeCipherSpec))
                                      (← (!? writing_early_data))
                                      (kemtls_spec.output.Output.WriteKey
                                        (← (kemtls_spec.base.copy
                                          (kemtls_spec.output.TrafficKey B)
                                          (kemtls_spec.handshake.Progress.client_handshake_key
                                            progress)))));
                                  let
                                    expectation :
                                    kemtls_spec.client.Expectation :=
                                    (kemtls_spec.client.Expectation.mk
                                      (extensions :=
                                      (kemtls_spec.client.Offer.extensions
                                        offer))
                                      (early_auth_accepted :=
                                      early_auth_accepted)
                                      (writing_early_data := writing_early_data)
                                      (early_data_possible :=
                                      early_data_possible));
                                  (pure (core_models.result.Result.Ok
                                    (rust_primitives.hax.Tuple2.mk
                                      (kemtls_spec.client.State.WaitEncryptedExtensions
                                        progress
                                        expectation)
                                      outputs)))
                                | (core_models.result.Result.Err  err) => do
                                  (pure (core_models.result.Result.Err err))
                            | (core_models.result.Result.Err  err) => do
                              (pure (core_models.result.Result.Err err))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_hello
    (B : Type)
    (C : Type)
    [trait_constr_read_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_read_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (offer : (kemtls_spec.client.Offer B))
    (hello : (kemtls_spec.message.ServerHello B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  if
  (← (kemtls_spec.crypto.Crypto.equal
    C
    B
    c
    (kemtls_spec.message.ServerHello.random hello)
    (← (kemtls_spec.crypto.Crypto.literal
      C
      B
      c
      (← (kemtls_spec.message.retry_random rust_primitives.hax.Tuple0.mk))))))
  then do
    (C1R_retry_hello B C c config randomness offer hello raw)
  else do
    (read_server_hello B C c config randomness offer hello raw)

end kemtls_spec.client.hello


namespace kemtls_spec.handshake

--  The Authenticated Handshake secret, and both its keys. The transcript ends with the client's
--  KEMEncapsulation.
@[spec]
def enter_authenticated
    (B : Type)
    (C : Type)
    [trait_constr_enter_authenticated_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_enter_authenticated_i0 : core_models.clone.Clone B ]
    [trait_constr_enter_authenticated_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_enter_authenticated_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (role : kemtls_spec.key_schedule.Role)
    (progress : (Progress B))
    (ss_s : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (Progress B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let suite : u16 := (Session.suite (Progress.session progress));
  let secret : B ←
    (kemtls_spec.key_schedule.next_secret B C
      c
      suite
      (Progress.secret progress)
      ss_s);
  let hash : B ←
    (kemtls_spec.crypto.Crypto.digest C B c (Progress.transcript progress));
  let ⟨client, client_accepted⟩ ←
    (traffic_key B C
      c
      suite
      secret
      kemtls_spec.output.Epoch.AuthenticatedHandshake
      kemtls_spec.key_schedule.Label.ClientAuthenticatedTraffic
      hash);
  let ⟨server, server_accepted⟩ ←
    (traffic_key B C
      c
      suite
      secret
      kemtls_spec.output.Epoch.AuthenticatedHandshake
      kemtls_spec.key_schedule.Label.ServerAuthenticatedTraffic
      hash);
  let ⟨own, peer⟩ ←
    match role with
      | (kemtls_spec.key_schedule.Role.Client ) => do
        (pure (rust_primitives.hax.Tuple2.mk client server))
      | (kemtls_spec.key_schedule.Role.Server ) => do
        (pure (rust_primitives.hax.Tuple2.mk server client));
  let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
    (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
      (← (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
        (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
              (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
                (← (accept B kemtls_spec.output.SecretName.SSs ss_s))))
              (← (accept B
                kemtls_spec.output.SecretName.AuthenticatedHandshake
                secret))))
            client_accepted))
          server_accepted))
        (kemtls_spec.output.Output.WriteKey own)))
      (kemtls_spec.output.Output.ReadKey peer));
  (pure (rust_primitives.hax.Tuple2.mk
    {progress with secret := secret}
    outputs))

--  The Main secret. P5: only here does a client come to count as authenticated.
@[spec]
def enter_main
    (B : Type)
    (C : Type)
    [trait_constr_enter_main_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_enter_main_i0 : core_models.clone.Clone B ]
    [trait_constr_enter_main_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_enter_main_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (Progress B))
    (ss_c : (core_models.option.Option B)) :
    RustM
    (rust_primitives.hax.Tuple2
      (Progress B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let suite : u16 := (Session.suite (Progress.session progress));
  let ⟨client_authenticated, outputs, input⟩ ←
    match ss_c with
      | (core_models.option.Option.Some  ss_c) => do
        (pure (rust_primitives.hax.Tuple3.mk
          true
          (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
            (← (accept B kemtls_spec.output.SecretName.SSc ss_c))))
          ss_c))
      | (core_models.option.Option.None ) => do
        (pure (rust_primitives.hax.Tuple3.mk
          false
          (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
            rust_primitives.hax.Tuple0.mk))
          (← (kemtls_spec.key_schedule.zero B C c suite))));
  let progress : (Progress B) := progress;
  let progress : (Progress B) :=
    {progress
    with secret := (← (kemtls_spec.key_schedule.next_secret B C
      c
      suite
      (Progress.secret progress)
      input))};
  let progress : (Progress B) :=
    {progress
    with session := {(Progress.session progress)
    with client_authenticated := client_authenticated}};
  let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
    (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
      outputs
      (← (accept B
        kemtls_spec.output.SecretName.Main
        (Progress.secret progress))));
  (pure (rust_primitives.hax.Tuple2.mk progress outputs))

end kemtls_spec.handshake


namespace kemtls_spec.client.parameters

@[spec]
def read_encrypted_extensions
    (B : Type)
    (C : Type)
    [trait_constr_read_encrypted_extensions_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_encrypted_extensions_i0 : core_models.clone.Clone B ]
    [trait_constr_read_encrypted_extensions_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_encrypted_extensions_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (expectation : kemtls_spec.client.Expectation)
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (kemtls_spec.handshake.require_distinct B extensions)) with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.client.hello.check_answers B
          (kemtls_spec.client.Config.profile config)
          kemtls_spec.extension.Place.EncryptedExtensions
          (kemtls_spec.client.Expectation.extensions expectation)
          extensions))
      with
        | (core_models.result.Result.Ok  _) => do
          let protocol : (core_models.option.Option B) ←
            (kemtls_spec.extension.protocol B extensions);
          match
            (← (kemtls_spec.alert.require
              (← (was_offered B C c config protocol))
              (← (kemtls_spec.alert.illegal_parameter
                "the server chose a protocol that we did not offer"))))
          with
            | (core_models.result.Result.Ok  _) => do
              let early_data_accepted : Bool ←
                ((kemtls_spec.handshake.Session.early_data_accepted
                    (kemtls_spec.handshake.Progress.session progress))
                  ||? (← (kemtls_spec.extension.has B
                    extensions
                    kemtls_spec.extension.EARLY_DATA)));
              match
                (← (kemtls_spec.alert.require
                  (← ((kemtls_spec.client.Expectation.early_data_possible
                      expectation)
                    ||? (← (!? early_data_accepted))))
                  (← (kemtls_spec.alert.illegal_parameter
                    "the server accepted 0-RTT data that it may not"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  let progress : (kemtls_spec.handshake.Progress B) ←
                    (kemtls_spec.handshake.record B C c progress raw);
                  let progress : (kemtls_spec.handshake.Progress B) :=
                    {progress
                    with session := {(kemtls_spec.handshake.Progress.session
                      progress)
                    with protocol := (← (kemtls_spec.base.copied B protocol))}};
                  let progress : (kemtls_spec.handshake.Progress B) :=
                    {progress
                    with session := {(kemtls_spec.handshake.Progress.session
                      progress)
                    with early_data_accepted := early_data_accepted}};
                  let
                    outputs : (kemtls_spec.base.list.List
                      (kemtls_spec.output.Output B)) ←
                    (kemtls_spec.base.list.Impl.push_if
                      (kemtls_spec.output.Output B)
                      (← (kemtls_spec.base.list.Impl.empty
                        (kemtls_spec.output.Output B)
                        rust_primitives.hax.Tuple0.mk))
                      (← ((kemtls_spec.client.Expectation.writing_early_data
                          expectation)
                        &&? (← (!? early_data_accepted))))
                      (kemtls_spec.output.Output.WriteKey
                        (← (kemtls_spec.base.copy
                          (kemtls_spec.output.TrafficKey B)
                          (kemtls_spec.handshake.Progress.client_handshake_key
                            progress)))));
                  if
                  (← (!? (kemtls_spec.handshake.Session.stored_key_accepted
                    (kemtls_spec.handshake.Progress.session progress)))) then do
                    (pure (core_models.result.Result.Ok
                      (rust_primitives.hax.Tuple2.mk
                        (kemtls_spec.client.State.WaitCertificateOrRequest
                          progress)
                        outputs)))
                  else do
                    if
                    (kemtls_spec.client.Expectation.early_auth_accepted
                      expectation) then do
                      (pure (core_models.result.Result.Ok
                        (rust_primitives.hax.Tuple2.mk
                          (kemtls_spec.client.State.WaitKemEncapsulation
                            progress)
                          outputs)))
                    else do
                      let ⟨progress, accepted⟩ ←
                        (kemtls_spec.handshake.enter_main B C
                          c
                          progress
                          core_models.option.Option.None);
                      (pure (core_models.result.Result.Ok
                        (rust_primitives.hax.Tuple2.mk
                          (kemtls_spec.client.State.WaitFinished progress)
                          (← (kemtls_spec.base.list.Impl.concat
                            (kemtls_spec.output.Output B) outputs accepted)))))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.parameters


namespace kemtls_spec.key_schedule

--  AuthKEM, "Explicit Authentication Messages"; P7.
@[spec]
def finished_key
    (B : Type)
    (C : Type)
    [trait_constr_finished_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_finished_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (suite : u16)
    (main : B)
    (sender : Role) :
    RustM B := do
  let label : kemtls_spec.base.bytes.Bytes ←
    match sender with
      | (Role.Client ) => do
        (pure (kemtls_spec.profile.Profile.client_finished_label profile))
      | (Role.Server ) => do
        (pure (kemtls_spec.profile.Profile.server_finished_label profile));
  (expand B C c suite main label (← (kemtls_spec.crypto.empty B C c)))

--  `transcript` has absorbed every message before this Finished.
@[spec]
def verify_data
    (B : Type)
    (C : Type)
    [trait_constr_verify_data_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_verify_data_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (finished_key : B)
    (transcript : B) :
    RustM B := do
  (kemtls_spec.crypto.Crypto.hmac
    C
    B
    c
    (← (kemtls_spec.profile.hash_of suite))
    finished_key
    (← (kemtls_spec.crypto.Crypto.digest C B c transcript)))

end kemtls_spec.key_schedule


namespace kemtls_spec.handshake

--  `progress.secret` is the Main secret.
@[spec]
def send_finished
    (B : Type)
    (C : Type)
    [trait_constr_send_finished_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_finished_i0 : core_models.clone.Clone B ]
    [trait_constr_send_finished_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_finished_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (sender : kemtls_spec.key_schedule.Role)
    (epoch : kemtls_spec.output.Epoch)
    (progress : (Progress B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let suite : u16 := (Session.suite (Progress.session progress));
  let key : B ←
    (kemtls_spec.key_schedule.finished_key B C
      c
      profile
      suite
      (Progress.secret progress)
      sender);
  let finished : (kemtls_spec.message.Message B) :=
    (kemtls_spec.message.Message.Finished
      (← (kemtls_spec.key_schedule.verify_data B C
        c
        suite
        key
        (Progress.transcript progress))));
  match (← (send B C c profile progress epoch finished)) with
    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
      let accepted : (kemtls_spec.output.Output B) ←
        (accept B (kemtls_spec.output.SecretName.FinishedKey sender) key);
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          progress
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
              accepted))
            sent)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.handshake


namespace kemtls_spec.client.finish

--  Data may follow at once, to a server that is only implicitly authenticated.
@[spec]
def C3_send_finished
    (B : Type)
    (C : Type)
    [trait_constr_C3_send_finished_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C3_send_finished_i0 : core_models.clone.Clone B ]
    [trait_constr_C3_send_finished_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C3_send_finished_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (ss_c : (core_models.option.Option B))
    (outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B))) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨progress, main⟩ ← (kemtls_spec.handshake.enter_main B C c progress ss_c);
  let epoch : kemtls_spec.output.Epoch :=
    kemtls_spec.output.Epoch.AuthenticatedHandshake;
  match
    (← (kemtls_spec.handshake.send_finished B C
      c
      (kemtls_spec.client.Config.profile config)
      kemtls_spec.key_schedule.Role.Client
      epoch
      progress))
  with
    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
      let ⟨write_key, accepted⟩ ←
        (kemtls_spec.connected.client_application_key B C c progress);
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
              (← (kemtls_spec.base.list.Impl.concat
                (kemtls_spec.output.Output B) outputs main))
              sent))
            accepted))
          (kemtls_spec.output.Output.WriteKey write_key));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.client.State.WaitFinished progress)
          outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.finish


namespace kemtls_spec.handshake

--  `progress.secret` is the Main secret, and the transcript does not yet hold this Finished.
@[spec]
def verify_finished
    (B : Type)
    (C : Type)
    [trait_constr_verify_finished_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_verify_finished_i0 : core_models.clone.Clone B ]
    [trait_constr_verify_finished_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_verify_finished_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (sender : kemtls_spec.key_schedule.Role)
    (progress : (Progress B))
    (received : B) :
    RustM
    (core_models.result.Result
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B))
      kemtls_spec.alert.Refusal)
    := do
  let suite : u16 := (Session.suite (Progress.session progress));
  match
    (← (kemtls_spec.alert.require
      (← (kemtls_spec.crypto.Crypto.has_hash_length
        C
        B c (← (kemtls_spec.profile.hash_of suite)) received))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.DecodeError
        "Finished has the wrong length"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let key : B ←
        (kemtls_spec.key_schedule.finished_key B C
          c
          profile
          suite
          (Progress.secret progress)
          sender);
      let expected : B ←
        (kemtls_spec.key_schedule.verify_data B C
          c
          suite
          key
          (Progress.transcript progress));
      match
        (← (kemtls_spec.alert.require
          (← (kemtls_spec.crypto.Crypto.equal C B c received expected))
          (← (kemtls_spec.alert.refusal
            kemtls_spec.alert.Alert.DecryptError
            "the peer\'s Finished is wrong"))))
      with
        | (core_models.result.Result.Ok  _) => do
          (pure (core_models.result.Result.Ok
            (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
              (← (accept B
                (kemtls_spec.output.SecretName.FinishedKey sender)
                key))))))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.handshake


namespace kemtls_spec.client.finish

--  The server becomes explicitly authenticated.
@[spec]
def C4_confirm_server
    (B : Type)
    (C : Type)
    [trait_constr_C4_confirm_server_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C4_confirm_server_i0 : core_models.clone.Clone B ]
    [trait_constr_C4_confirm_server_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C4_confirm_server_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (verify_data : B)
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.verify_finished B C
      c
      (kemtls_spec.client.Config.profile config)
      kemtls_spec.key_schedule.Role.Server
      progress
      verify_data))
  with
    | (core_models.result.Result.Ok  verified) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      let ⟨read_key, exporter, accepted⟩ ←
        (kemtls_spec.connected.server_secrets B C c progress);
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            verified
            accepted))
          (kemtls_spec.output.Output.ReadKey read_key));
      let ⟨connection, resumption⟩ ←
        (kemtls_spec.connected.connect B C c progress exporter);
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.client.State.Connected connection)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            outputs
            resumption)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  Checks the server's Finished, then sends EndOfEarlyData and Finished.
@[spec]
def C2P_confirm_server
    (B : Type)
    (C : Type)
    [trait_constr_C2P_confirm_server_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C2P_confirm_server_i0 : core_models.clone.Clone B ]
    [trait_constr_C2P_confirm_server_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C2P_confirm_server_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (verify_data : B)
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.verify_finished B C
      c
      (kemtls_spec.client.Config.profile config)
      kemtls_spec.key_schedule.Role.Server
      progress
      verify_data))
  with
    | (core_models.result.Result.Ok  verified) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      let ⟨read_key, exporter, server_accepted⟩ ←
        (kemtls_spec.connected.server_secrets B C c progress);
      match (← (end_early_data B C c config progress)) with
        | (core_models.result.Result.Ok  ⟨progress, ended⟩) => do
          match
            (← (kemtls_spec.handshake.send_finished B C
              c
              (kemtls_spec.client.Config.profile config)
              kemtls_spec.key_schedule.Role.Client
              kemtls_spec.output.Epoch.Handshake
              progress))
          with
            | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
              let ⟨write_key, client_accepted⟩ ←
                (kemtls_spec.connected.client_application_key B C c progress);
              let
                outputs : (kemtls_spec.base.list.List
                  (kemtls_spec.output.Output B)) ←
                (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
                  (← (kemtls_spec.base.list.Impl.concat
                    (kemtls_spec.output.Output B)
                    (← (kemtls_spec.base.list.Impl.concat
                      (kemtls_spec.output.Output B)
                      (← (kemtls_spec.base.list.Impl.concat
                        (kemtls_spec.output.Output B)
                        (← (kemtls_spec.base.list.Impl.push
                          (kemtls_spec.output.Output B)
                          (← (kemtls_spec.base.list.Impl.concat
                            (kemtls_spec.output.Output B)
                            verified
                            server_accepted))
                          (kemtls_spec.output.Output.ReadKey read_key)))
                        ended))
                      sent))
                    client_accepted))
                  (kemtls_spec.output.Output.WriteKey write_key));
              let ⟨connection, resumption⟩ ←
                (kemtls_spec.connected.connect B C c progress exporter);
              (pure (core_models.result.Result.Ok
                (rust_primitives.hax.Tuple2.mk
                  (kemtls_spec.client.State.Connected connection)
                  (← (kemtls_spec.base.list.Impl.concat
                    (kemtls_spec.output.Output B) outputs resumption)))))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.finish


namespace kemtls_spec.key_schedule

--  RFC 9846, section 7.2.
@[spec]
def updated_traffic_secret
    (B : Type)
    (C : Type)
    [trait_constr_updated_traffic_secret_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_updated_traffic_secret_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B) :
    RustM B := do
  (expand B C
    c
    suite
    secret
    (← (label_text Label.TrafficUpdate))
    (← (kemtls_spec.crypto.empty B C c)))

--  The record key and IV (RFC 9846, section 7.3).
@[spec]
def traffic_keys
    (B : Type)
    (C : Type)
    [trait_constr_traffic_keys_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_traffic_keys_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B) :
    RustM (rust_primitives.hax.Tuple2 B B) := do
  let hash : kemtls_spec.profile.Hash ← (kemtls_spec.profile.hash_of suite);
  let key_length : u16 ←
    if (← (suite ==? kemtls_spec.profile.TLS_AES_128_GCM_SHA256)) then do
      (pure (16 : u16))
    else do
      (pure (32 : u16));
  let key : B ←
    (kemtls_spec.crypto.Crypto.expand_label
      C
      B
      c
      hash
      secret
      (← (label_text Label.Key))
      (← (kemtls_spec.crypto.empty B C c))
      key_length);
  let iv : B ←
    (kemtls_spec.crypto.Crypto.expand_label
      C
      B
      c
      hash
      secret
      (← (label_text Label.Iv))
      (← (kemtls_spec.crypto.empty B C c))
      (12 : u16));
  (pure (rust_primitives.hax.Tuple2.mk key iv))

--  TLS-Exporter (RFC 9846, section 7.5). `secret` is `exp master` or `e exp master`.
@[spec]
def exported_key
    (B : Type)
    (C : Type)
    [trait_constr_exported_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_exported_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (secret : B)
    (label : kemtls_spec.base.bytes.Bytes)
    (context : B)
    (length : u16) :
    RustM B := do
  let nothing : B ←
    (kemtls_spec.crypto.Crypto.digest C B c (← (empty_transcript B C c suite)));
  let labelled : B ← (expand B C c suite secret label nothing);
  let context : B ← (hash B C c suite context);
  (kemtls_spec.crypto.Crypto.expand_label
    C
    B
    c
    (← (kemtls_spec.profile.hash_of suite))
    labelled
    (← (label_text Label.Exporter))
    context
    length)

--  SSs or SSc, by the role of the key's owner (AuthKEM, "Computations of KEM shared secrets"; P4).
@[spec]
def auth_secret
    (B : Type)
    (C : Type)
    [trait_constr_auth_secret_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_auth_secret_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : Role)
    (kem : kemtls_spec.profile.Kem)
    (shared_secret : B) :
    RustM B := do
  let context : kemtls_spec.base.bytes.Bytes ←
    match owner with
      | (Role.Client ) => do
        (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(99 : u8),
                                  (108 : u8),
                                  (105 : u8),
                                  (101 : u8),
                                  (110 : u8),
                                  (116 : u8),
                                  (32 : u8),
                                  (97 : u8),
                                  (117 : u8),
                                  (116 : u8),
                                  (104 : u8),
                                  (101 : u8),
                                  (110 : u8),
                                  (116 : u8),
                                  (105 : u8),
                                  (99 : u8),
                                  (97 : u8),
                                  (116 : u8),
                                  (105 : u8),
                                  (111 : u8),
                                  (110 : u8)]))))
      | (Role.Server ) => do
        (kemtls_spec.base.bytes.Impl.of
          (← (rust_primitives.unsize
            (RustArray.ofVec #v[(115 : u8),
                                  (101 : u8),
                                  (114 : u8),
                                  (118 : u8),
                                  (101 : u8),
                                  (114 : u8),
                                  (32 : u8),
                                  (97 : u8),
                                  (117 : u8),
                                  (116 : u8),
                                  (104 : u8),
                                  (101 : u8),
                                  (110 : u8),
                                  (116 : u8),
                                  (105 : u8),
                                  (99 : u8),
                                  (97 : u8),
                                  (116 : u8),
                                  (105 : u8),
                                  (111 : u8),
                                  (110 : u8)]))));
  match (kemtls_spec.profile.Profile.auth_secret profile) with
    | (kemtls_spec.profile.AuthSecret.Hpke  suite) => do
      (kemtls_spec.crypto.Crypto.hpke_export
        C
        B c suite kem shared_secret context)
    | (kemtls_spec.profile.AuthSecret.Plain ) => do (pure shared_secret)

--  The drafts' `Encapsulate(pk, context_string)`.
@[spec]
def encapsulate_to
    (B : Type)
    (C : Type)
    [trait_constr_encapsulate_to_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulate_to_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : Role)
    (key : (kemtls_spec.crypto.PublicKey B))
    (coins : B) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.Encapsulation B)
      kemtls_spec.crypto.KemError)
    := do
  match (← (kemtls_spec.crypto.Crypto.encapsulate C B c key coins)) with
    | (core_models.result.Result.Ok  plain) => do
      let secret : B ←
        (auth_secret B C
          c
          profile
          owner
          (kemtls_spec.crypto.PublicKey.kem key)
          (kemtls_spec.crypto.Encapsulation.secret plain));
      (pure (core_models.result.Result.Ok
        (kemtls_spec.crypto.Encapsulation.mk
          (ciphertext := (kemtls_spec.crypto.Encapsulation.ciphertext plain))
          (secret := secret))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.key_schedule


namespace kemtls_spec.authentication

--  SSs or SSc, by the role of the certified key's owner.
@[spec]
def challenge
    (B : Type)
    (C : Type)
    [trait_constr_challenge_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_challenge_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : kemtls_spec.key_schedule.Role)
    (key : (kemtls_spec.crypto.PublicKey B))
    (coins : B) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.Encapsulation B)
      kemtls_spec.alert.Refusal)
    := do
  (kemtls_spec.crypto.valid (kemtls_spec.crypto.Encapsulation B)
    (← (kemtls_spec.key_schedule.encapsulate_to B C c profile owner key coins))
    (← (kemtls_spec.alert.refused_chain
      kemtls_spec.alert.Alert.BadCertificate
      "its KEM public key is invalid")))

end kemtls_spec.authentication


namespace kemtls_spec.client.offer

@[spec]
def encapsulate_to_key
    (B : Type)
    (C : Type)
    [trait_constr_encapsulate_to_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulate_to_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (key : (kemtls_spec.crypto.PublicKey B))
    (coins : B) :
    RustM
    (core_models.result.Result
      (core_models.option.Option (kemtls_spec.crypto.Encapsulation B))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.crypto.valid (kemtls_spec.crypto.Encapsulation B)
      (← (kemtls_spec.key_schedule.encapsulate_to B C
        c
        profile
        kemtls_spec.key_schedule.Role.Server
        key
        coins))
      (← (kemtls_spec.alert.internal_error "the stored key is invalid"))))
  with
    | (core_models.result.Result.Ok  stored) => do
      (pure (core_models.result.Result.Ok
        (core_models.option.Option.Some stored)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def encapsulate_to_stored_key
    (B : Type)
    (C : Type)
    [trait_constr_encapsulate_to_stored_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulate_to_stored_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (coins : B) :
    RustM
    (core_models.result.Result
      (core_models.option.Option (kemtls_spec.crypto.Encapsulation B))
      kemtls_spec.alert.Refusal)
    := do
  match (kemtls_spec.client.Config.stored_key config) with
    | (core_models.option.Option.Some  key) => do
      (encapsulate_to_key B C
        c
        (kemtls_spec.client.Config.profile config)
        key
        coins)
    | (core_models.option.Option.None ) => do
      (pure (core_models.result.Result.Ok core_models.option.Option.None))

--  ClientHello; in PDK also the early Certificate and the key for 0-RTT data.
@[spec]
def C1_send_hello
    (B : Type)
    (C : Type)
    [trait_constr_C1_send_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C1_send_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_C1_send_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C1_send_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (first_suite B config)) with
    | (core_models.result.Result.Ok  suite) => do
      match
        (← (kemtls_spec.alert.present u16
          (← (kemtls_spec.base.list.first u16
            (kemtls_spec.client.Config.groups config)))
          (← (kemtls_spec.alert.internal_error "no group is enabled"))))
      with
        | (core_models.result.Result.Ok  group) => do
          match
            (← (generate_share B C
              c
              group
              (kemtls_spec.client.Randomness.key_share_seed randomness)))
          with
            | (core_models.result.Result.Ok  share) => do
              match
                (← (encapsulate_to_stored_key B C
                  c
                  config
                  (kemtls_spec.client.Randomness.stored_key_coins randomness)))
              with
                | (core_models.result.Result.Ok  stored) => do
                  let early_auth : Bool ←
                    ((← ((← (kemtls_spec.alert.is_present
                          (kemtls_spec.crypto.Encapsulation B) stored))
                        &&? (kemtls_spec.client.Config.early_auth config)))
                      &&? (← (kemtls_spec.alert.is_present
                        (kemtls_spec.crypto.Identity B)
                        (kemtls_spec.client.Config.identity config))));
                  let early_data : Bool ←
                    ((← (kemtls_spec.alert.is_present
                        (kemtls_spec.crypto.Encapsulation B) stored))
                      &&? (kemtls_spec.client.Config.early_data config));
                  let
                    extensions : (kemtls_spec.base.list.List
                      (kemtls_spec.base.list.Entry
                        (kemtls_spec.extension.Body B))) ←
                    (kemtls_spec.base.list.Impl.push_if
                      (kemtls_spec.base.list.Entry
                        (kemtls_spec.extension.Body B))
                      (← (kemtls_spec.base.list.Impl.push_if
                        (kemtls_spec.base.list.Entry
                          (kemtls_spec.extension.Body B))
                        (← (hello_extensions B C
                          c
                          config
                          core_models.option.Option.None
                          group
                          share
                          stored))
                        early_auth
                        (← (kemtls_spec.extension.extension B
                          (kemtls_spec.profile.Profile.early_auth
                            (kemtls_spec.client.Config.profile config))
                          kemtls_spec.extension.Body.Empty))))
                      early_data
                      (← (kemtls_spec.extension.extension B
                        kemtls_spec.extension.EARLY_DATA
                        kemtls_spec.extension.Body.Empty)));
                  let offered : (kemtls_spec.base.list.List u16) ←
                    (kemtls_spec.base.list.codes (kemtls_spec.extension.Body B)
                      extensions);
                  match
                    (← (encode_hello B C c config randomness extensions))
                  with
                    | (core_models.result.Result.Ok  hello) => do
                      match
                        (← (offer_early_certificate B C
                          c
                          config
                          early_auth
                          suite
                          stored
                          hello))
                      with
                        | (core_models.result.Result.Ok
                             ⟨early_certificate, certificate_outputs⟩) => do
                          let
                            outputs : (kemtls_spec.base.list.List
                              (kemtls_spec.output.Output B)) ←
                            (kemtls_spec.base.list.Impl.concat
                              (kemtls_spec.output.Output B)
                              (← (kemtls_spec.base.list.Impl.concat
                                (kemtls_spec.output.Output B)
                                (← (kemtls_spec.base.list.Impl.push_if
                                  (kemtls_spec.output.Output B)
                                  (← (kemtls_spec.base.list.Impl.push
                                    (kemtls_spec.output.Output B)
                                    (← (accept_stored_secret B stored))
                                    (kemtls_spec.output.Output.Send
                                      kemtls_spec.output.Epoch.Plaintext
                                      (← (kemtls_spec.base.copy B hello)))))
                                  (←
                                  ((kemtls_spec.client.Config.compatibility_mode
                                      config)
                                    &&? (← (early_auth ||? early_data))))
                                  kemtls_spec.output.Output.SendChangeCipherSpec))
                                certificate_outputs))
                              (← (offer_early_data B C
                                c
                                early_data
                                suite
                                stored
                                hello)));
                          let offer : (kemtls_spec.client.Offer B) :=
                            (kemtls_spec.client.Offer.mk
                              (hello := hello)
                              (extensions := offered)
                              (group := group)
                              (share := share)
                              (stored := stored)
                              (early_certificate := early_certificate)
                              (early_data := early_data)
                              (retry := core_models.option.Option.None));
                          (pure (core_models.result.Result.Ok
                            (rust_primitives.hax.Tuple2.mk
                              (kemtls_spec.client.State.WaitServerHello offer)
                              outputs)))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.offer


namespace kemtls_spec.client

@[spec]
def start
    (B : Type)
    (C : Type)
    [trait_constr_start_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_start_i0 : core_models.clone.Clone B ]
    [trait_constr_start_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_start_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (Config B))
    (randomness : (Randomness B)) :
    RustM
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  (settle B
    (← (kemtls_spec.client.offer.C1_send_hello B C c config randomness)))

end kemtls_spec.client


namespace kemtls_spec.key_schedule

--  The drafts' `Decapsulate(enc, sk, context_string)`.
@[spec]
def decapsulate_as
    (B : Type)
    (C : Type)
    [trait_constr_decapsulate_as_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_decapsulate_as_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : Role)
    (kem : kemtls_spec.profile.Kem)
    (private_key : B)
    (ciphertext : B) :
    RustM (core_models.result.Result B kemtls_spec.crypto.KemError) := do
  match
    (← (kemtls_spec.crypto.Crypto.decapsulate C B c kem private_key ciphertext))
  with
    | (core_models.result.Result.Ok  plain) => do
      (pure (core_models.result.Result.Ok
        (← (auth_secret B C c profile owner kem plain))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.key_schedule


namespace kemtls_spec.authentication

--  SSs or SSc, from an encapsulation to our own key.
@[spec]
def open_ciphertext
    (B : Type)
    (C : Type)
    [trait_constr_open_ciphertext_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_open_ciphertext_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : kemtls_spec.key_schedule.Role)
    (identity : (kemtls_spec.crypto.Identity B))
    (ciphertext : B) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  let kem : kemtls_spec.profile.Kem :=
    (kemtls_spec.crypto.PublicKey.kem
      (kemtls_spec.crypto.Identity.public_key identity));
  (kemtls_spec.crypto.valid B
    (← (kemtls_spec.key_schedule.decapsulate_as B C
      c
      profile
      owner
      kem
      (kemtls_spec.crypto.Identity.private_key identity)
      ciphertext))
    (← (kemtls_spec.alert.illegal_parameter
      "the encapsulation to our key is invalid")))

@[spec]
def open_encapsulation
    (B : Type)
    (C : Type)
    [trait_constr_open_encapsulation_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_open_encapsulation_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (owner : kemtls_spec.key_schedule.Role)
    (identity : (kemtls_spec.crypto.Identity B))
    (message : (kemtls_spec.message.KemEncapsulation B)) :
    RustM (core_models.result.Result B kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.require
      (← (kemtls_spec.crypto.is_empty B C
        c
        (kemtls_spec.message.KemEncapsulation.context message)))
      (← (kemtls_spec.alert.illegal_parameter
        "KEMEncapsulation has the wrong request context"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (open_ciphertext B C
        c
        profile
        owner
        identity
        (kemtls_spec.message.KemEncapsulation.encapsulation message))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.authentication


namespace kemtls_spec.client.finish

--  The server's KEMEncapsulation gives SSc.
@[spec]
def read_encapsulation
    (B : Type)
    (C : Type)
    [trait_constr_read_encapsulation_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_encapsulation_i0 : core_models.clone.Clone B ]
    [trait_constr_read_encapsulation_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_encapsulation_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (message : (kemtls_spec.message.KemEncapsulation B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present (kemtls_spec.crypto.Identity B)
      (← (kemtls_spec.base.copy
        (core_models.option.Option (kemtls_spec.crypto.Identity B))
        (kemtls_spec.client.Config.identity config)))
      (← (kemtls_spec.alert.unexpected_message "we sent no certificate"))))
  with
    | (core_models.result.Result.Ok  identity) => do
      match
        (← (kemtls_spec.authentication.open_encapsulation B C
          c
          (kemtls_spec.client.Config.profile config)
          kemtls_spec.key_schedule.Role.Client
          identity
          message))
      with
        | (core_models.result.Result.Ok  ss_c) => do
          let progress : (kemtls_spec.handshake.Progress B) ←
            (kemtls_spec.handshake.record B C c progress raw);
          let progress : (kemtls_spec.handshake.Progress B) :=
            {progress
            with session := {(kemtls_spec.handshake.Progress.session progress)
            with own_key := (core_models.option.Option.Some
              (kemtls_spec.crypto.PublicKey.key
                (kemtls_spec.crypto.Identity.public_key identity)))}};
          if
          (kemtls_spec.handshake.Session.stored_key_accepted
            (kemtls_spec.handshake.Progress.session progress)) then do
            let ⟨progress, outputs⟩ ←
              (kemtls_spec.handshake.enter_main B C
                c
                progress
                (core_models.option.Option.Some ss_c));
            (pure (core_models.result.Result.Ok
              (rust_primitives.hax.Tuple2.mk
                (kemtls_spec.client.State.WaitFinished progress)
                outputs)))
          else do
            (C3_send_finished B C
              c
              config
              progress
              (core_models.option.Option.Some ss_c)
              (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
                rust_primitives.hax.Tuple0.mk)))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.finish


namespace kemtls_spec.profile

--  P4: HKDF-SHA256 and the export-only AEAD.
@[spec]
def standard_hpke (_ : rust_primitives.hax.Tuple0) : RustM HpkeSuite := do
  (pure (HpkeSuite.mk
    (kdf := Hash.Sha256)
    (aead := (65535 : u16))
    (info := (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(116 : u8),
                              (108 : u8),
                              (115 : u8),
                              (49 : u8),
                              (51 : u8),
                              (32 : u8),
                              (97 : u8),
                              (117 : u8),
                              (116 : u8),
                              (104 : u8),
                              (45 : u8),
                              (107 : u8),
                              (101 : u8),
                              (109 : u8)]))))))
    (export_length := (32 : u16))))

--  This project's profile.
@[spec]
def standard (_ : rust_primitives.hax.Tuple0) : RustM Profile := do
  (pure (Profile.mk
    (kem_encapsulation_type := (30 : u8))
    (stored_auth_key := (65328 : u16))
    (early_auth := (65329 : u16))
    (dhkem_x25519 := (65025 : u16))
    (mlkem512 := (65088 : u16))
    (mlkem768 := (65089 : u16))
    (mlkem1024 := (65090 : u16))
    (mlkem768_x25519 := (65146 : u16))
    (stored_key_acknowledgement := (← (kemtls_spec.base.bytes.Impl.of_u8
      (1 : u8))))
    (auth_secret := (AuthSecret.Hpke
      (← (standard_hpke rust_primitives.hax.Tuple0.mk))))
    (client_finished_label := (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(116 : u8),
                              (108 : u8),
                              (115 : u8),
                              (49 : u8),
                              (51 : u8),
                              (32 : u8),
                              (99 : u8),
                              (108 : u8),
                              (105 : u8),
                              (101 : u8),
                              (110 : u8),
                              (116 : u8),
                              (32 : u8),
                              (102 : u8),
                              (105 : u8),
                              (110 : u8),
                              (105 : u8),
                              (115 : u8),
                              (104 : u8),
                              (101 : u8),
                              (100 : u8)]))))))
    (server_finished_label := (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(116 : u8),
                              (108 : u8),
                              (115 : u8),
                              (49 : u8),
                              (51 : u8),
                              (32 : u8),
                              (115 : u8),
                              (101 : u8),
                              (114 : u8),
                              (118 : u8),
                              (101 : u8),
                              (114 : u8),
                              (32 : u8),
                              (102 : u8),
                              (105 : u8),
                              (110 : u8),
                              (105 : u8),
                              (115 : u8),
                              (104 : u8),
                              (101 : u8),
                              (100 : u8)]))))))
    (early_data_in_server_hello := false)))

--  The profile of the drafts' authors' implementation.
@[spec]
def rustls_authkem (_ : rust_primitives.hax.Tuple0) : RustM Profile := do
  let profile : Profile ← (standard rust_primitives.hax.Tuple0.mk);
  let profile : Profile := {profile with kem_encapsulation_type := (48 : u8)};
  let profile : Profile :=
    {profile
    with client_finished_label := (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(115 : u8),
                              (32 : u8),
                              (102 : u8),
                              (105 : u8),
                              (110 : u8),
                              (105 : u8),
                              (115 : u8),
                              (104 : u8),
                              (101 : u8),
                              (100 : u8)])))))};
  let profile : Profile :=
    {profile
    with server_finished_label := (← (kemtls_spec.base.bytes.Impl.of
      (← (rust_primitives.unsize
        (RustArray.ofVec #v[(99 : u8),
                              (32 : u8),
                              (102 : u8),
                              (105 : u8),
                              (110 : u8),
                              (105 : u8),
                              (115 : u8),
                              (104 : u8),
                              (101 : u8),
                              (100 : u8)])))))};
  (pure profile)

--  The KEM's value in `signature_algorithms`.
@[spec]
def scheme_of (profile : Profile) (kem : Kem) : RustM u16 := do
  match kem with
    | (Kem.DhKemX25519 ) => do (pure (Profile.dhkem_x25519 profile))
    | (Kem.MlKem512 ) => do (pure (Profile.mlkem512 profile))
    | (Kem.MlKem768 ) => do (pure (Profile.mlkem768 profile))
    | (Kem.MlKem1024 ) => do (pure (Profile.mlkem1024 profile))
    | (Kem.MlKem768X25519 ) => do (pure (Profile.mlkem768_x25519 profile))
    | (Kem.Other  scheme _) => do (pure scheme)

end kemtls_spec.profile


namespace kemtls_spec.authentication

--  Whether `schemes` lists the identity's KEM.
@[spec]
def is_listed (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (identity : (kemtls_spec.crypto.Identity B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM Bool := do
  (kemtls_spec.base.list.contains
    schemes
    (← (kemtls_spec.profile.scheme_of
      profile
      (kemtls_spec.crypto.PublicKey.kem
        (kemtls_spec.crypto.Identity.public_key identity)))))

--  The key of a chain that passes every check. `schemes` are the KEMs that we listed.
@[spec]
def certified_key
    (B : Type)
    (C : Type)
    [trait_constr_certified_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_certified_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (peer : (kemtls_spec.crypto.Peer B))
    (schemes : (kemtls_spec.base.list.List u16))
    (max_length : usize)
    (chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.PublicKey B)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (kemtls_spec.base.list.Impl.len
          (kemtls_spec.message.CertificateEntry B) chain))
        <=? max_length))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.BadCertificate
        "the peer\'s chain is too long"))))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.alert.require
          (← (kemtls_spec.base.list.all
            (kemtls_spec.message.CertificateEntry B)
            ((kemtls_spec.message.CertificateEntry B) -> RustM Bool)
            chain
            (fun entry =>
              (do
              (kemtls_spec.base.list.Impl.is_empty
                (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
                (kemtls_spec.message.CertificateEntry.extensions entry)) :
              RustM Bool))))
          (← (kemtls_spec.alert.refusal
            kemtls_spec.alert.Alert.UnsupportedExtension
            "a certificate entry has an extension that we did not offer"))))
      with
        | (core_models.result.Result.Ok  _) => do
          match (← (validate B C c peer chain)) with
            | (core_models.result.Result.Ok  key) => do
              match
                (← (kemtls_spec.alert.require
                  (← (kemtls_spec.base.list.contains
                    schemes
                    (← (kemtls_spec.profile.scheme_of
                      profile
                      (kemtls_spec.crypto.PublicKey.kem key)))))
                  (← (kemtls_spec.alert.refused_chain
                    kemtls_spec.alert.Alert.UnsupportedCertificate
                    "we did not offer the KEM of its key"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  (pure (core_models.result.Result.Ok key))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.authentication


namespace kemtls_spec.client.finish

@[spec]
def suitable_chain
    (B : Type)
    [trait_constr_suitable_chain_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_suitable_chain_i0 : core_models.clone.Clone B ]
    (config : (kemtls_spec.client.Config B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))
    := do
  match (kemtls_spec.client.Config.identity config) with
    | (core_models.option.Option.Some  identity) => do
      if
      (← (kemtls_spec.authentication.is_listed B
        (kemtls_spec.client.Config.profile config)
        identity
        schemes)) then do
        (kemtls_spec.base.copy
          (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))
          (kemtls_spec.crypto.Identity.chain identity))
      else do
        (kemtls_spec.base.list.Impl.empty
          (kemtls_spec.message.CertificateEntry B)
          rust_primitives.hax.Tuple0.mk)
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.list.Impl.empty (kemtls_spec.message.CertificateEntry B)
        rust_primitives.hax.Tuple0.mk)

--  P8: after an empty Certificate there is no KEMEncapsulation to wait for.
@[spec]
def answer_request
    (B : Type)
    (C : Type)
    [trait_constr_answer_request_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_answer_request_i0 : core_models.clone.Clone B ]
    [trait_constr_answer_request_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_answer_request_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (schemes : (kemtls_spec.base.list.List u16))
    (outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B))) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let
    chain : (kemtls_spec.base.list.List
      (kemtls_spec.message.CertificateEntry B)) ←
    (suitable_chain B config schemes);
  let message : (kemtls_spec.message.Message B) ←
    (kemtls_spec.authentication.certificate_message B C c chain);
  let epoch : kemtls_spec.output.Epoch :=
    kemtls_spec.output.Epoch.AuthenticatedHandshake;
  match
    (← (kemtls_spec.handshake.send B C
      c
      (kemtls_spec.client.Config.profile config)
      progress
      epoch
      message))
  with
    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
      if
      (← (kemtls_spec.base.list.Impl.is_empty
        (kemtls_spec.message.CertificateEntry B) chain)) then do
        (C3_send_finished B C
          c
          config
          progress
          core_models.option.Option.None
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            outputs
            sent)))
      else do
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (kemtls_spec.client.State.WaitKemEncapsulation progress)
            (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
              outputs
              sent)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  Reads the server's Certificate and sends KEMEncapsulation. `request` holds the KEMs that a
--  CertificateRequest listed.
@[spec]
def C2_encapsulate_to_server
    (B : Type)
    (C : Type)
    [trait_constr_C2_encapsulate_to_server_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_C2_encapsulate_to_server_i0 : core_models.clone.Clone B ]
    [trait_constr_C2_encapsulate_to_server_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_C2_encapsulate_to_server_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.client.Config B))
    (randomness : (kemtls_spec.client.Randomness B))
    (progress : (kemtls_spec.handshake.Progress B))
    (request : (core_models.option.Option (kemtls_spec.base.list.List u16)))
    (certificate : (kemtls_spec.message.Certificate B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.client.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let profile : kemtls_spec.profile.Profile :=
    (kemtls_spec.client.Config.profile config);
  match
    (← (kemtls_spec.authentication.require_no_context B C c certificate))
  with
    | (core_models.result.Result.Ok  _) => do
      let
        chain : (kemtls_spec.base.list.List
          (kemtls_spec.message.CertificateEntry B)) :=
        (kemtls_spec.message.Certificate.chain certificate);
      match
        (← (kemtls_spec.alert.require
          (← (!? (← (kemtls_spec.base.list.Impl.is_empty
            (kemtls_spec.message.CertificateEntry B) chain))))
          (← (kemtls_spec.alert.refusal
            kemtls_spec.alert.Alert.DecodeError
            "the peer\'s chain is empty"))))
      with
        | (core_models.result.Result.Ok  _) => do
          let server : (kemtls_spec.crypto.Peer B) :=
            (kemtls_spec.crypto.Peer.Server
              (← (kemtls_spec.base.copy B
                (kemtls_spec.client.Config.server_name config))));
          match
            (← (kemtls_spec.authentication.certified_key B C
              c
              profile
              server
              (kemtls_spec.client.Config.schemes config)
              (kemtls_spec.client.Config.max_chain_length config)
              chain))
          with
            | (core_models.result.Result.Ok  key) => do
              match
                (← (kemtls_spec.authentication.challenge B C
                  c
                  profile
                  kemtls_spec.key_schedule.Role.Server
                  key
                  (kemtls_spec.client.Randomness.auth_coins randomness)))
              with
                | (core_models.result.Result.Ok  ss_s) => do
                  let progress : (kemtls_spec.handshake.Progress B) ←
                    (kemtls_spec.handshake.record B C c progress raw);
                  let progress : (kemtls_spec.handshake.Progress B) :=
                    {progress
                    with session := {(kemtls_spec.handshake.Progress.session
                      progress)
                    with peer_chain := chain}};
                  let message : (kemtls_spec.message.Message B) ←
                    (kemtls_spec.authentication.encapsulation_message B C
                      c
                      (kemtls_spec.crypto.Encapsulation.ciphertext ss_s));
                  match
                    (← (kemtls_spec.handshake.send B C
                      c
                      profile
                      progress
                      kemtls_spec.output.Epoch.Handshake
                      message))
                  with
                    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
                      let ⟨progress, keys⟩ ←
                        (kemtls_spec.handshake.enter_authenticated B C
                          c
                          kemtls_spec.key_schedule.Role.Client
                          progress
                          (kemtls_spec.crypto.Encapsulation.secret ss_s));
                      let
                        outputs : (kemtls_spec.base.list.List
                          (kemtls_spec.output.Output B)) ←
                        (kemtls_spec.base.list.Impl.concat
                          (kemtls_spec.output.Output B) sent keys);
                      match request with
                        | (core_models.option.Option.Some  schemes) => do
                          (answer_request B C c config progress schemes outputs)
                        | (core_models.option.Option.None ) => do
                          (C3_send_finished B C
                            c
                            config
                            progress
                            core_models.option.Option.None
                            outputs)
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.client.finish


namespace kemtls_spec.client

@[spec]
def receive
    (B : Type)
    (C : Type)
    [trait_constr_receive_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_receive_i0 : core_models.clone.Clone B ]
    [trait_constr_receive_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_receive_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (Config B))
    (randomness : (Randomness B))
    (state : (State B))
    (message : (kemtls_spec.message.Message B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (rust_primitives.hax.Tuple2.mk state message) with
    | ⟨(State.WaitServerHello  offer),
       (kemtls_spec.message.Message.ServerHello  hello)⟩ => do
      (kemtls_spec.client.hello.read_hello B C
        c
        config
        randomness
        offer
        hello
        raw)
    | ⟨(State.WaitEncryptedExtensions  progress expectation),
       (kemtls_spec.message.Message.EncryptedExtensions  extensions)⟩ => do
      (kemtls_spec.client.parameters.read_encrypted_extensions B C
        c
        config
        progress
        expectation
        extensions
        raw)
    | ⟨(State.WaitCertificateOrRequest  progress),
       (kemtls_spec.message.Message.CertificateRequest  request)⟩ => do
      (kemtls_spec.client.parameters.read_certificate_request B C
        c
        config
        progress
        request
        raw)
    | ⟨(State.WaitCertificateOrRequest  progress),
       (kemtls_spec.message.Message.Certificate  certificate)⟩ => do
      (kemtls_spec.client.finish.C2_encapsulate_to_server B C
        c
        config
        randomness
        progress
        core_models.option.Option.None
        certificate
        raw)
    | ⟨(State.WaitCertificate  progress schemes),
       (kemtls_spec.message.Message.Certificate  certificate)⟩ => do
      let
        request : (core_models.option.Option
          (kemtls_spec.base.list.List u16)) :=
        (core_models.option.Option.Some schemes);
      (kemtls_spec.client.finish.C2_encapsulate_to_server B C
        c
        config
        randomness
        progress
        request
        certificate
        raw)
    | ⟨(State.WaitKemEncapsulation  progress),
       (kemtls_spec.message.Message.KemEncapsulation  encapsulation)⟩ => do
      (kemtls_spec.client.finish.read_encapsulation B C
        c
        config
        progress
        encapsulation
        raw)
    | ⟨(State.WaitFinished  progress),
       (kemtls_spec.message.Message.Finished  verify_data)⟩ => do
      if
      (kemtls_spec.handshake.Session.stored_key_accepted
        (kemtls_spec.handshake.Progress.session progress)) then do
        (kemtls_spec.client.finish.C2P_confirm_server B C
          c
          config
          progress
          verify_data
          raw)
      else do
        (kemtls_spec.client.finish.C4_confirm_server B C
          c
          config
          progress
          verify_data
          raw)
    | ⟨(State.Failed  refusal), _⟩ => do
      (pure (core_models.result.Result.Err refusal))
    | _ => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.refused_message
          (← (kemtls_spec.crypto.message_type B C c raw))
          false))))

--  `raw` is one whole handshake message, received under the current read key.
@[spec]
def step
    (B : Type)
    (C : Type)
    [trait_constr_step_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_i0 : core_models.clone.Clone B ]
    [trait_constr_step_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (Config B))
    (randomness : (Randomness B))
    (state : (State B))
    (raw : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  (settle B
    (← match
      (← (kemtls_spec.crypto.Crypto.decode C B c (Config.profile config) raw))
    with
      | (core_models.option.Option.Some  message) => do
        (receive B C c config randomness state message raw)
      | (core_models.option.Option.None ) => do
        (pure (core_models.result.Result.Err
          (← (refuse B
            (Config.profile config)
            state
            (← (kemtls_spec.crypto.message_type B C c raw))))))))

end kemtls_spec.client


namespace kemtls_spec.profile

--  Every named authentication KEM, in the default order of preference.
@[spec]
def all_schemes (profile : Profile) :
    RustM (kemtls_spec.base.list.List u16) := do
  (kemtls_spec.base.list.Impl.push u16
    (← (kemtls_spec.base.list.Impl.push u16
      (← (kemtls_spec.base.list.Impl.push u16
        (← (kemtls_spec.base.list.Impl.push u16
          (← (kemtls_spec.base.list.Impl.of u16 (Profile.mlkem768 profile)))
          (Profile.mlkem1024 profile)))
        (Profile.mlkem512 profile)))
      (Profile.mlkem768_x25519 profile)))
    (Profile.dhkem_x25519 profile))

end kemtls_spec.profile


namespace kemtls_spec.record.header

--  256 bytes more than the content.
def MAX_CIPHERTEXT : usize := (16640 : usize)

structure Header where
  outer_type : u8
  length : usize

@[spec]
def put_header (outer_type : u8) (length : usize) :
    RustM
    (core_models.result.Result
      kemtls_spec.base.bytes.Bytes
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present kemtls_spec.base.bytes.Bytes
      (← (kemtls_spec.base.bytes.Impl.of_length (2 : usize) length))
      (← (kemtls_spec.alert.internal_error "a record of ours is too long"))))
  with
    | (core_models.result.Result.Ok  length) => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.base.bytes.Impl.concat
          (← (kemtls_spec.base.bytes.Impl.concat
            (← (kemtls_spec.base.bytes.Impl.of_u8 outer_type))
            (← (kemtls_spec.base.bytes.Impl.of_u16
              kemtls_spec.profile.TLS_1_2))))
          length))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  The version is ignored.
@[spec]
def take_header (input : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option Header) := do
  match (← (kemtls_spec.base.bytes.Impl.take_u8 input)) with
    | (core_models.option.Option.Some  ⟨outer_type, rest⟩) => do
      match (← (kemtls_spec.base.bytes.Impl.take_u16 rest)) with
        | (core_models.option.Option.Some  ⟨_version, rest⟩) => do
          match
            (← (kemtls_spec.base.bytes.Impl.take_length rest (2 : usize)))
          with
            | (core_models.option.Option.Some  ⟨length, _rest⟩) => do
              (pure (core_models.option.Option.Some
                (Header.mk (outer_type := outer_type) (length := length))))
            | (core_models.option.Option.None ) => do
              (pure core_models.option.Option.None)
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.record.header


namespace kemtls_spec.record.protection

--  [`crate::key_schedule::traffic_keys`] gives the AEAD's key and IV.
structure Protection (B : Type) where
  key : (kemtls_spec.output.TrafficKey B)
  sequence : u64

--  Twelve bytes, as two big-endian numbers.
structure Nonce where
  high : u32
  low : u64

--  RFC 9846, section 5.3.
@[spec]
def nonce (iv : Nonce) (sequence : u64) : RustM Nonce := do
  (pure (Nonce.mk
    (high := (Nonce.high iv))
    (low := (← ((Nonce.low iv) ^^^? sequence)))))

@[spec]
def start_using (B : Type) (key : (kemtls_spec.output.TrafficKey B)) :
    RustM (core_models.option.Option (Protection B)) := do
  (pure (core_models.option.Option.Some
    (Protection.mk (key := key) (sequence := (0 : u64)))))

@[spec]
def epoch_of (B : Type)
    (protection : (core_models.option.Option (Protection B))) :
    RustM kemtls_spec.output.Epoch := do
  match protection with
    | (core_models.option.Option.Some  protection) => do
      (kemtls_spec.base.copy kemtls_spec.output.Epoch
        (kemtls_spec.output.TrafficKey.epoch (Protection.key protection)))
    | (core_models.option.Option.None ) => do
      (pure kemtls_spec.output.Epoch.Plaintext)

@[spec]
def key_of
    (B : Type)
    [trait_constr_key_of_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_key_of_i0 : core_models.clone.Clone B ]
    (protection : (core_models.option.Option (Protection B))) :
    RustM (core_models.option.Option (kemtls_spec.output.TrafficKey B)) := do
  match protection with
    | (core_models.option.Option.Some  protection) => do
      (pure (core_models.option.Option.Some
        (← (kemtls_spec.base.copy (kemtls_spec.output.TrafficKey B)
          (Protection.key protection)))))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def is_early_data (epoch : kemtls_spec.output.Epoch) : RustM Bool := do
  match epoch with
    | (kemtls_spec.output.Epoch.EarlyData ) => do (pure true)
    | _ => do (pure false)

@[spec]
def is_application (epoch : kemtls_spec.output.Epoch) : RustM Bool := do
  match epoch with
    | (kemtls_spec.output.Epoch.Application ) => do (pure true)
    | _ => do (pure false)

--  RFC 9846, section 7.2.
@[spec]
def updated
    (B : Type)
    (C : Type)
    [trait_constr_updated_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_updated_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (key : (kemtls_spec.output.TrafficKey B)) :
    RustM (kemtls_spec.output.TrafficKey B) := do
  (pure (kemtls_spec.output.TrafficKey.mk
    (epoch := (← (kemtls_spec.base.copy kemtls_spec.output.Epoch
      (kemtls_spec.output.TrafficKey.epoch key))))
    (suite := (kemtls_spec.output.TrafficKey.suite key))
    (secret := (← (kemtls_spec.key_schedule.updated_traffic_secret B C
      c
      (kemtls_spec.output.TrafficKey.suite key)
      (kemtls_spec.output.TrafficKey.secret key))))))

end kemtls_spec.record.protection


namespace kemtls_spec.record.reader

--  One whole record.
inductive Record : Type
| --  The outer type and the body of a record that is not protected.
    Plaintext : u8 -> (RustSlice u8) -> Record
| --  The TLSInnerPlaintext of one that decrypted under [`Reader::protection`].
    Decrypted : (RustSlice u8) -> Record
| --  The length of the body of one that did not, or for which there is no key.
    Undecryptable : usize -> Record

end kemtls_spec.record.reader


namespace kemtls_spec.endpoint

inductive Input : Type
| Record : kemtls_spec.record.reader.Record -> Input
| --  Take the next whole handshake message.
    Message : Input
| EndOfStream : Input
| --  The user has so many bytes of data to send.
    Write : usize -> Input
| --  Move to the next write key, and perhaps ask the peer to do the same.
    KeyUpdate : Bool -> Input
| Close : Input
| --  A record's header was refused, or the caller cannot go on.
    Abort : kemtls_spec.alert.Refusal -> Input

end kemtls_spec.endpoint


namespace kemtls_spec.record.reader

structure Reader (B : Type) where
  protection : (core_models.option.Option
      (kemtls_spec.record.protection.Protection B))
  fragments : kemtls_spec.base.bytes.Bytes
  skipped : (core_models.option.Option usize)
  peer_has_keys : Bool
  empty_records : usize
  early_data : usize
  held : (kemtls_spec.base.list.List kemtls_spec.base.bytes.Bytes)
  closed : Bool

--  What a record leaves for the endpoint to act on.
inductive Arrival : Type
| Nothing : Arrival
| Alert : u8 -> Arrival
| --  So many bytes at the start of the record are data, under an application key.
    Data : usize -> Arrival

abbrev Reading (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2 (Reader B) Arrival)
    kemtls_spec.alert.Refusal)

@[spec]
def new_reader (B : Type) (_ : rust_primitives.hax.Tuple0) :
    RustM (Reader B) := do
  (pure (Reader.mk
    (protection := core_models.option.Option.None)
    (fragments := (← (kemtls_spec.base.bytes.Impl.empty
      rust_primitives.hax.Tuple0.mk)))
    (skipped := core_models.option.Option.None)
    (peer_has_keys := false)
    (empty_records := (0 : usize))
    (early_data := (0 : usize))
    (held := (← (kemtls_spec.base.list.Impl.empty kemtls_spec.base.bytes.Bytes
      rust_primitives.hax.Tuple0.mk)))
    (closed := false)))

@[spec]
def spans_key_change (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.alert.Refusal := do
  (kemtls_spec.alert.unexpected_message "a handshake record spans a key change")

--  RFC 9846, section 5.1: no handshake bytes carry over from one key to the next.
@[spec]
def change_read_key (B : Type)
    (reader : (Reader B))
    (key : (kemtls_spec.output.TrafficKey B)) :
    RustM (core_models.result.Result (Reader B) kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.require
      (← (kemtls_spec.base.bytes.Impl.is_empty (Reader.fragments reader)))
      (← (spans_key_change rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  _) => do
      let
        protection : (core_models.option.Option
          (kemtls_spec.record.protection.Protection B)) ←
        (kemtls_spec.record.protection.start_using B key);
      (pure (core_models.result.Result.Ok
        {reader with protection := protection}))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def update_read_key
    (B : Type)
    (C : Type)
    [trait_constr_update_read_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_update_read_key_i0 : core_models.clone.Clone B ]
    [trait_constr_update_read_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_update_read_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (reader : (Reader B)) :
    RustM (core_models.result.Result (Reader B) kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.present (kemtls_spec.record.protection.Protection B)
      (← (kemtls_spec.base.copy
        (core_models.option.Option (kemtls_spec.record.protection.Protection B))
        (Reader.protection reader)))
      (← (kemtls_spec.alert.internal_error "there is no key to update"))))
  with
    | (core_models.result.Result.Ok  protection) => do
      (change_read_key B
        reader
        (← (kemtls_spec.record.protection.updated B C
          c
          (kemtls_spec.record.protection.Protection.key protection))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def before_any_key (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.alert.Refusal := do
  (kemtls_spec.alert.unexpected_message
    "a protected record came before any key")

@[spec]
def undecryptable (B : Type) (reader : (Reader B)) :
    RustM kemtls_spec.alert.Refusal := do
  if
  (← (kemtls_spec.alert.is_present (kemtls_spec.record.protection.Protection B)
    (Reader.protection reader))) then do
    (kemtls_spec.alert.refusal
      kemtls_spec.alert.Alert.BadRecordMac
      "a record did not decrypt")
  else do
    (before_any_key rust_primitives.hax.Tuple0.mk)

@[spec]
def add_fragment (B : Type)
    (reader : (Reader B))
    (fragment : kemtls_spec.base.bytes.Bytes) :
    RustM (Reader B) := do
  let reader : (Reader B) := reader;
  let reader : (Reader B) :=
    {reader
    with fragments := (← (kemtls_spec.base.bytes.Impl.append
      (Reader.fragments reader)
      fragment))};
  let reader : (Reader B) := {reader with empty_records := (0 : usize)};
  (pure reader)

--  The level is ignored.
@[spec]
def take_alert (content : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.option.Option u8) := do
  match (← (kemtls_spec.base.bytes.Impl.take_u8 content)) with
    | (core_models.option.Option.Some  ⟨_level, rest⟩) => do
      (kemtls_spec.codec.vectors.whole u8
        (← (kemtls_spec.base.bytes.Impl.take_u8 rest)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

@[spec]
def data_before_finished (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.alert.Refusal := do
  (kemtls_spec.alert.unexpected_message
    "the peer sent data before its Finished")

end kemtls_spec.record.reader


namespace kemtls_spec.record.reassembly

--  A whole handshake message.
structure Reassembled where
  message_type : u8
  raw : kemtls_spec.base.bytes.Bytes
  rest : kemtls_spec.base.bytes.Bytes

@[spec]
def whole_message
    (message_type : u8)
    (length : usize)
    (fragments : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (core_models.result.Result Reassembled kemtls_spec.alert.Refusal))
    := do
  match
    (← (kemtls_spec.base.bytes.Impl.take
      fragments
      (← (kemtls_spec.base.number.plus (4 : usize) length))))
  with
    | (core_models.option.Option.Some  ⟨raw, rest⟩) => do
      (pure (core_models.option.Option.Some
        (core_models.result.Result.Ok
          (Reassembled.mk
            (message_type := message_type)
            (raw := raw)
            (rest := rest)))))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.record.reassembly


namespace kemtls_spec.record.writer

--  RFC 9846, section 4.7.3. It binds only the sender.
def MAX_UPDATES : u64 := (281474976710655 : u64)

def EVERY_PIECE : u64 := (18446744073709551615 : u64)

structure Writer (B : Type) where
  protection : (core_models.option.Option
      (kemtls_spec.record.protection.Protection B))
  newest : kemtls_spec.output.Epoch
  updates : u64
  awaits_update : Bool
  early_data : usize
  closed : Bool

--  One record. After its header come its piece of the content and, if there is a key, the content
--  type and the padding, all sealed with the header as additional data.
structure Frame where
  header : kemtls_spec.base.bytes.Bytes
  piece : kemtls_spec.base.number.Piece
  padding : usize
  sequence : u64

--  Records that carry one message, alert or write of data.
structure Batch (B : Type) where
  content_type : u8
  content : (core_models.option.Option kemtls_spec.base.bytes.Bytes)
  key : (core_models.option.Option (kemtls_spec.output.TrafficKey B))
  frames : (kemtls_spec.base.list.List Frame)

end kemtls_spec.record.writer


namespace kemtls_spec.endpoint

inductive Action (B : Type) : Type
| Send : (kemtls_spec.record.writer.Batch B) -> Action (B : Type)
| --  So many bytes at the start of the decrypted record are the peer's data.
    Deliver : usize -> Action (B : Type)
| --  0-RTT data, which may be a replay.
    DeliverEarly : (kemtls_spec.base.list.List kemtls_spec.base.bytes.Bytes) ->
  Action (B : Type)
| --  For key logs and testers.
    Secret : kemtls_spec.output.SecretName -> B -> Action (B : Type)

@[spec]
def sending (B : Type)
    (batch : (core_models.option.Option (kemtls_spec.record.writer.Batch B))) :
    RustM (kemtls_spec.base.list.List (Action B)) := do
  match batch with
    | (core_models.option.Option.Some  batch) => do
      (kemtls_spec.base.list.Impl.of (Action B) (Action.Send batch))
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.list.Impl.empty (Action B)
        rust_primitives.hax.Tuple0.mk)

end kemtls_spec.endpoint


namespace kemtls_spec.record.writer

--  No batch comes of a writer that is closed.
abbrev Writing (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (Writer B)
      (core_models.option.Option (Batch B)))
    kemtls_spec.alert.Refusal)

@[spec]
def new_writer (B : Type) (_ : rust_primitives.hax.Tuple0) :
    RustM (Writer B) := do
  (pure (Writer.mk
    (protection := core_models.option.Option.None)
    (newest := kemtls_spec.output.Epoch.Plaintext)
    (updates := (0 : u64))
    (awaits_update := false)
    (early_data := (0 : usize))
    (closed := false)))

--  A new key restarts the sequence numbers, so no epoch gets a second one.
@[spec]
def change_write_key (B : Type)
    (writer : (Writer B))
    (key : (kemtls_spec.output.TrafficKey B)) :
    RustM (core_models.result.Result (Writer B) kemtls_spec.alert.Refusal) := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (kemtls_spec.output.rank (Writer.newest writer)))
        <? (← (kemtls_spec.output.rank
          (kemtls_spec.output.TrafficKey.epoch key)))))
      (← (kemtls_spec.alert.internal_error "a write key comes out of turn"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let writer : (Writer B) := writer;
      let writer : (Writer B) :=
        {writer
        with newest := (← (kemtls_spec.base.copy kemtls_spec.output.Epoch
          (kemtls_spec.output.TrafficKey.epoch key)))};
      let writer : (Writer B) :=
        {writer
        with protection := (← (kemtls_spec.record.protection.start_using B
          key))};
      (pure (core_models.result.Result.Ok writer))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def drop_write_key (B : Type) (writer : (Writer B)) : RustM (Writer B) := do
  (pure {writer with protection := core_models.option.Option.None})

end kemtls_spec.record.writer


namespace kemtls_spec.endpoint

--  Before ServerHello, a client cannot expect the server to have its early keys.
@[spec]
def alert_writer (B : Type)
    (reader : (kemtls_spec.record.reader.Reader B))
    (writer : (kemtls_spec.record.writer.Writer B)) :
    RustM (kemtls_spec.record.writer.Writer B) := do
  if
  (← (kemtls_spec.alert.is_present (kemtls_spec.record.protection.Protection B)
    (kemtls_spec.record.reader.Reader.protection reader))) then do
    (pure writer)
  else do
    (kemtls_spec.record.writer.drop_write_key B writer)

end kemtls_spec.endpoint


namespace kemtls_spec.record.writer

@[spec]
def may_write_data (B : Type) (writer : (Writer B)) : RustM Bool := do
  let epoch : kemtls_spec.output.Epoch ←
    (kemtls_spec.record.protection.epoch_of B (Writer.protection writer));
  ((← (!? (Writer.closed writer)))
    &&? (← ((← (kemtls_spec.record.protection.is_application epoch))
      ||? (← (kemtls_spec.record.protection.is_early_data epoch)))))

@[spec]
def may_update (B : Type) (writer : (Writer B)) : RustM Bool := do
  ((Writer.updates writer) <? MAX_UPDATES)

@[spec]
def key_update (B : Type) (request_update : Bool) :
    RustM (kemtls_spec.message.Message B) := do
  if request_update then do
    (pure (kemtls_spec.message.Message.KeyUpdate (1 : u8)))
  else do
    (pure (kemtls_spec.message.Message.KeyUpdate (0 : u8)))

@[spec]
def unless_closed (B : Type) (writer : (Writer B)) (batch : (Batch B)) :
    RustM
    (rust_primitives.hax.Tuple2
      (Writer B)
      (core_models.option.Option (Batch B)))
    := do
  if (Writer.closed writer) then do
    (pure (rust_primitives.hax.Tuple2.mk writer core_models.option.Option.None))
  else do
    (pure (rust_primitives.hax.Tuple2.mk
      writer
      (core_models.option.Option.Some batch)))

abbrev Framing (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (core_models.option.Option (kemtls_spec.record.protection.Protection B))
      (kemtls_spec.base.list.List Frame))
    kemtls_spec.alert.Refusal)

@[spec]
def add_plaintext
    (content_type : u8)
    (frames : (kemtls_spec.base.list.List Frame))
    (piece : kemtls_spec.base.number.Piece) :
    RustM
    (core_models.result.Result
      (kemtls_spec.base.list.List Frame)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.record.header.put_header
      content_type
      (kemtls_spec.base.number.Piece.length piece)))
  with
    | (core_models.result.Result.Ok  header) => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.base.list.Impl.push Frame
          frames
          (Frame.mk
            (header := header)
            (piece := piece)
            (padding := (0 : usize))
            (sequence := (0 : u64)))))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def frame_plaintext (B : Type)
    (content_type : u8)
    (pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (core_models.option.Option (kemtls_spec.record.protection.Protection B))
        (kemtls_spec.base.list.List Frame))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.base.list.try_fold
      kemtls_spec.base.number.Piece
      (kemtls_spec.base.list.List Frame)
      kemtls_spec.alert.Refusal
      ((kemtls_spec.base.list.List Frame) ->
      kemtls_spec.base.number.Piece ->
      RustM (core_models.result.Result
        (kemtls_spec.base.list.List Frame)
        kemtls_spec.alert.Refusal))
      pieces
      (← (kemtls_spec.base.list.Impl.empty Frame rust_primitives.hax.Tuple0.mk))
      (fun frames piece =>
        (do
        (add_plaintext content_type frames piece) :
        RustM
        (core_models.result.Result
          (kemtls_spec.base.list.List Frame)
          kemtls_spec.alert.Refusal)))))
  with
    | (core_models.result.Result.Ok  frames) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk core_models.option.Option.None frames)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.record.writer


namespace kemtls_spec.record

def CHANGE_CIPHER_SPEC : u8 := (20 : u8)

end kemtls_spec.record


namespace kemtls_spec.record.writer

@[spec]
def write_change_cipher_spec (B : Type) (writer : (Writer B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Writer B)
        (core_models.option.Option (Batch B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.base.list.try_fold
      kemtls_spec.base.number.Piece
      (kemtls_spec.base.list.List Frame)
      kemtls_spec.alert.Refusal
      ((kemtls_spec.base.list.List Frame) ->
      kemtls_spec.base.number.Piece ->
      RustM (core_models.result.Result
        (kemtls_spec.base.list.List Frame)
        kemtls_spec.alert.Refusal))
      (← (kemtls_spec.base.number.cut (1 : usize) (1 : usize) (1 : u64)))
      (← (kemtls_spec.base.list.Impl.empty Frame rust_primitives.hax.Tuple0.mk))
      (fun frames piece =>
        (do
        (add_plaintext kemtls_spec.record.CHANGE_CIPHER_SPEC frames piece) :
        RustM
        (core_models.result.Result
          (kemtls_spec.base.list.List Frame)
          kemtls_spec.alert.Refusal)))))
  with
    | (core_models.result.Result.Ok  frames) => do
      let batch : (Batch B) :=
        (Batch.mk
          (content_type := kemtls_spec.record.CHANGE_CIPHER_SPEC)
          (content := (core_models.option.Option.Some
            (← (kemtls_spec.base.bytes.Impl.of_u8 (1 : u8)))))
          (key := core_models.option.Option.None)
          (frames := frames));
      (pure (core_models.result.Result.Ok (← (unless_closed B writer batch))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.record.writer


namespace kemtls_spec.record

def ALERT : u8 := (21 : u8)

def HANDSHAKE : u8 := (22 : u8)

def APPLICATION_DATA : u8 := (23 : u8)

def CLOSE_NOTIFY : u8 := (0 : u8)

def USER_CANCELED : u8 := (90 : u8)

def HEADER_LENGTH : usize := (5 : usize)

def TAG_LENGTH : usize := (16 : usize)

--  The most content in one record.
def MAX_FRAGMENT : usize := (16384 : usize)

end kemtls_spec.record


namespace kemtls_spec.record.header

@[spec]
def longest_body (outer_type : u8) : RustM usize := do
  if (← (outer_type ==? kemtls_spec.record.APPLICATION_DATA)) then do
    (pure MAX_CIPHERTEXT)
  else do
    (pure kemtls_spec.record.MAX_FRAGMENT)

--  The checks that need not wait for the body.
@[spec]
def read_header (input : kemtls_spec.base.bytes.Bytes) :
    RustM (core_models.result.Result Header kemtls_spec.alert.Refusal) := do
  let not_tls : kemtls_spec.alert.Refusal ←
    (kemtls_spec.alert.unexpected_message
      "the peer sent something that is not a TLS record");
  match
    (← (kemtls_spec.alert.present Header
      (← (take_header input))
      (← (kemtls_spec.base.copy kemtls_spec.alert.Refusal not_tls))))
  with
    | (core_models.result.Result.Ok  header) => do
      let outer_type : u8 := (Header.outer_type header);
      match
        (← (kemtls_spec.alert.require
          (← ((← (kemtls_spec.record.CHANGE_CIPHER_SPEC <=? outer_type))
            &&? (← (outer_type <=? kemtls_spec.record.APPLICATION_DATA))))
          not_tls))
      with
        | (core_models.result.Result.Ok  _) => do
          match
            (← (kemtls_spec.alert.require
              (← ((Header.length header) <=? (← (longest_body outer_type))))
              (← (kemtls_spec.alert.refusal
                kemtls_spec.alert.Alert.RecordOverflow
                "a record is too long"))))
          with
            | (core_models.result.Result.Ok  _) => do
              (pure (core_models.result.Result.Ok header))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.record.header


namespace kemtls_spec.record

--  AES-GCM is safe for 2^24.5 records (RFC 9846, section 5.5), which leaves room for those that end
--  a key's use.
def MAX_RECORDS_PER_KEY : u64 := (16777216 : u64)

structure Limits where
  message_size : usize
  skipped_early_data : usize
  empty_records : usize
  early_data : usize
  max_fragment : usize
  padding : usize
  records_per_key : u64

end kemtls_spec.record


namespace kemtls_spec.endpoint

--  What stays the same for a connection's life.
structure Settings where
  role : kemtls_spec.key_schedule.Role
  profile : kemtls_spec.profile.Profile
  limits : kemtls_spec.record.Limits

end kemtls_spec.endpoint


namespace kemtls_spec.record.reader

--  P10. A record that is skipped uses no sequence number.
@[spec]
def skip (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (skipped : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (skipped <=? (kemtls_spec.record.Limits.skipped_early_data limits)))
      (← (kemtls_spec.alert.unexpected_message
        "the client sent too many early records that we declined"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let skipped : (core_models.option.Option usize) :=
        (core_models.option.Option.Some skipped);
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {reader with skipped := skipped}
          Arrival.Nothing)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def hold_early_data (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (data : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  let reader : (Reader B) := reader;
  let reader : (Reader B) :=
    {reader
    with early_data := (← (kemtls_spec.base.number.plus
      (Reader.early_data reader)
      (← (kemtls_spec.base.bytes.Impl.len data))))};
  match
    (← (kemtls_spec.alert.require
      (← ((Reader.early_data reader)
        <=? (kemtls_spec.record.Limits.early_data limits)))
      (← (kemtls_spec.alert.unexpected_message
        "the client sent more 0-RTT data than we take"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let reader : (Reader B) :=
        {reader
        with held := (← (kemtls_spec.base.list.Impl.push
          kemtls_spec.base.bytes.Bytes (Reader.held reader) data))};
      let reader : (Reader B) := {reader with empty_records := (0 : usize)};
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk reader Arrival.Nothing)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def count_empty_record (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  let empty_records : usize ←
    (kemtls_spec.base.number.plus (Reader.empty_records reader) (1 : usize));
  match
    (← (kemtls_spec.alert.require
      (← (empty_records <=? (kemtls_spec.record.Limits.empty_records limits)))
      (← (kemtls_spec.alert.unexpected_message
        "the peer sent too many empty records"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {reader with empty_records := empty_records}
          Arrival.Nothing)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_change_cipher_spec (B : Type)
    (limits : kemtls_spec.record.Limits)
    (in_handshake : Bool)
    (reader : (Reader B))
    (body : (RustSlice u8)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← ((← (kemtls_spec.base.bytes.Impl.equal
            (← (kemtls_spec.base.bytes.Impl.of body))
            (← (kemtls_spec.base.bytes.Impl.of_u8 (1 : u8)))))
          &&? in_handshake))
        &&? (← (kemtls_spec.base.bytes.Impl.is_empty
          (Reader.fragments reader)))))
      (← (kemtls_spec.alert.unexpected_message
        "ChangeCipherSpec is malformed or out of place"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (count_empty_record B limits reader)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_alert (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (content : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present u8
      (← (take_alert content))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.DecodeError
        "an alert is malformed"))))
  with
    | (core_models.result.Result.Ok  description) => do
      if (← (description ==? kemtls_spec.record.USER_CANCELED)) then do
        (count_empty_record B limits reader)
      else do
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk reader (Arrival.Alert description))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_data (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (buffer : (RustSlice u8))
    (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  let epoch : kemtls_spec.output.Epoch ←
    (kemtls_spec.record.protection.epoch_of B (Reader.protection reader));
  match
    (← (kemtls_spec.alert.require
      (← ((← (kemtls_spec.record.protection.is_application epoch))
        ||? (← (kemtls_spec.record.protection.is_early_data epoch))))
      (← (data_before_finished rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  _) => do
      if (← (length ==? (0 : usize))) then do
        (count_empty_record B limits reader)
      else do
        if (← (kemtls_spec.record.protection.is_early_data epoch)) then do
          (hold_early_data B
            limits
            reader
            (← (kemtls_spec.base.buffer.prefix buffer length)))
        else do
          let reader : (Reader B) := {reader with empty_records := (0 : usize)};
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk reader (Arrival.Data length))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  The content is the first `length` bytes of `buffer`.
@[spec]
def read_content (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (content_type : u8)
    (buffer : (RustSlice u8))
    (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (content_type ==? kemtls_spec.record.HANDSHAKE))
        ||? (← (kemtls_spec.base.bytes.Impl.is_empty
          (Reader.fragments reader)))))
      (← (kemtls_spec.alert.unexpected_message
        "a record interrupts a handshake message"))))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.alert.require
          (← ((← (content_type ==? kemtls_spec.record.APPLICATION_DATA))
            ||? (← (length !=? (0 : usize)))))
          (← (kemtls_spec.alert.unexpected_message
            "a handshake or alert record is empty"))))
      with
        | (core_models.result.Result.Ok  _) => do
          if (← (content_type ==? kemtls_spec.record.HANDSHAKE)) then do
            (pure (core_models.result.Result.Ok
              (rust_primitives.hax.Tuple2.mk
                (← (add_fragment B
                  reader
                  (← (kemtls_spec.base.buffer.prefix buffer length))))
                Arrival.Nothing)))
          else do
            if (← (content_type ==? kemtls_spec.record.ALERT)) then do
              (read_alert B
                limits
                reader
                (← (kemtls_spec.base.buffer.prefix buffer length)))
            else do
              (read_data B limits reader buffer length)
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_plaintext_alert (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (body : (RustSlice u8)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (!? (Reader.peer_has_keys reader)))
      (← (kemtls_spec.alert.unexpected_message
        "the peer sent an unprotected alert"))))
  with
    | (core_models.result.Result.Ok  _) => do
      (read_content B
        limits
        reader
        kemtls_spec.record.ALERT
        body
        (← (kemtls_spec.base.buffer.length body)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_plaintext_handshake (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (outer_type : u8)
    (body : (RustSlice u8)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (outer_type ==? kemtls_spec.record.HANDSHAKE))
        &&? (← (!? (← (kemtls_spec.alert.is_present
          (kemtls_spec.record.protection.Protection B)
          (Reader.protection reader)))))))
      (← (kemtls_spec.alert.unexpected_message
        "the peer sent an unprotected handshake record"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let reader : (Reader B) :=
        {reader with skipped := core_models.option.Option.None};
      (read_content B
        limits
        reader
        kemtls_spec.record.HANDSHAKE
        body
        (← (kemtls_spec.base.buffer.length body)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_decrypted (B : Type)
    (limits : kemtls_spec.record.Limits)
    (reader : (Reader B))
    (inner : (RustSlice u8)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  let reader : (Reader B) := reader;
  match
    (← (kemtls_spec.alert.present (kemtls_spec.record.protection.Protection B)
      (Reader.protection reader)
      (← (before_any_key rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  protection) => do
      match
        (← (kemtls_spec.alert.present u64
          (← (kemtls_spec.base.number.successor
            (kemtls_spec.record.protection.Protection.sequence protection)))
          (← (kemtls_spec.alert.internal_error "the record numbers ran out"))))
      with
        | (core_models.result.Result.Ok  sequence) => do
          let reader : (Reader B) :=
            {reader
            with peer_has_keys := (← ((Reader.peer_has_keys reader)
              ||? (← ((← (kemtls_spec.output.rank
                  kemtls_spec.output.Epoch.Handshake))
                <=? (← (kemtls_spec.output.rank
                  (kemtls_spec.output.TrafficKey.epoch
                    (kemtls_spec.record.protection.Protection.key
                      protection))))))))};
          let reader : (Reader B) :=
            {reader
            with protection := (core_models.option.Option.Some
              {protection with sequence := sequence})};
          let reader : (Reader B) :=
            {reader with skipped := core_models.option.Option.None};
          match
            (← (kemtls_spec.alert.require
              (← ((← (kemtls_spec.base.buffer.length inner))
                <=? (← (kemtls_spec.base.number.plus
                  kemtls_spec.record.MAX_FRAGMENT
                  (1 : usize)))))
              (← (kemtls_spec.alert.refusal
                kemtls_spec.alert.Alert.RecordOverflow
                "the plaintext of a record is too long"))))
          with
            | (core_models.result.Result.Ok  _) => do
              let no_type : kemtls_spec.alert.Refusal ←
                (kemtls_spec.alert.unexpected_message
                  "a protected record has no valid content type");
              match
                (← (kemtls_spec.alert.present
                  (rust_primitives.hax.Tuple2 usize u8)
                  (← (kemtls_spec.base.buffer.last_nonzero inner))
                  (← (kemtls_spec.base.copy kemtls_spec.alert.Refusal
                    no_type))))
              with
                | (core_models.result.Result.Ok  ⟨_end, content_type⟩) => do
                  match
                    (← (kemtls_spec.alert.require
                      (← ((← (kemtls_spec.record.ALERT <=? content_type))
                        &&? (← (content_type
                          <=? kemtls_spec.record.APPLICATION_DATA))))
                      no_type))
                  with
                    | (core_models.result.Result.Ok  _) => do
                      (read_content B limits reader content_type inner _end)
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  `in_handshake` says that the first ClientHello is past, and the peer's Finished is not.
@[spec]
def read_record
    (B : Type)
    [trait_constr_read_record_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_record_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (in_handshake : Bool)
    (reader : (Reader B))
    (record : Record) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 (Reader B) Arrival)
      kemtls_spec.alert.Refusal)
    := do
  match record with
    | (Record.Plaintext  outer_type body) => do
      if (← (outer_type ==? kemtls_spec.record.CHANGE_CIPHER_SPEC)) then do
        (read_change_cipher_spec B limits in_handshake reader body)
      else do
        if (← (outer_type ==? kemtls_spec.record.ALERT)) then do
          (read_plaintext_alert B limits reader body)
        else do
          (read_plaintext_handshake B limits reader outer_type body)
    | (Record.Decrypted  inner) => do (read_decrypted B limits reader inner)
    | (Record.Undecryptable  length) => do
      match (Reader.skipped reader) with
        | (core_models.option.Option.Some  skipped) => do
          (skip B
            limits
            reader
            (← (kemtls_spec.base.number.plus
              skipped
              (← (kemtls_spec.base.number.plus
                kemtls_spec.record.HEADER_LENGTH
                length)))))
        | (core_models.option.Option.None ) => do
          (pure (core_models.result.Result.Err (← (undecryptable B reader))))

end kemtls_spec.record.reader


namespace kemtls_spec.record.reassembly

--  The message at the front, if all of it is there. One that is too long is refused by its header.
@[spec]
def first_message
    (limits : kemtls_spec.record.Limits)
    (fragments : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.option.Option
      (core_models.result.Result Reassembled kemtls_spec.alert.Refusal))
    := do
  match (← (kemtls_spec.base.bytes.Impl.take_u8 fragments)) with
    | (core_models.option.Option.Some  ⟨message_type, body⟩) => do
      match (← (kemtls_spec.base.bytes.Impl.take_length body (3 : usize))) with
        | (core_models.option.Option.Some  ⟨length, _body⟩) => do
          if
          (← (length <=? (kemtls_spec.record.Limits.message_size limits))) then
          do
            (whole_message message_type length fragments)
          else do
            (pure (core_models.option.Option.Some
              (core_models.result.Result.Err
                (← (kemtls_spec.alert.refusal
                  kemtls_spec.alert.Alert.DecodeError
                  "a handshake message is over the size limit")))))
        | (core_models.option.Option.None ) => do
          (pure core_models.option.Option.None)
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.record.reassembly


namespace kemtls_spec.record.writer

--  How many more records of data the write key may protect.
@[spec]
def records_left (B : Type)
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B)) :
    RustM u64 := do
  match (Writer.protection writer) with
    | (core_models.option.Option.Some  protection) => do
      (kemtls_spec.base.number.below
        (kemtls_spec.record.protection.Protection.sequence protection)
        (kemtls_spec.record.Limits.records_per_key limits))
    | (core_models.option.Option.None ) => do (pure (0 : u64))

@[spec]
def early_data_left (B : Type)
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B)) :
    RustM usize := do
  (kemtls_spec.base.number.minus
    (kemtls_spec.record.Limits.early_data limits)
    (Writer.early_data writer))

@[spec]
def count_early_data (B : Type)
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (length : usize) :
    RustM (rust_primitives.hax.Tuple2 (Writer B) usize) := do
  if
  (← (kemtls_spec.record.protection.is_early_data
    (← (kemtls_spec.record.protection.epoch_of B (Writer.protection writer)))))
  then do
    let length : usize ←
      (kemtls_spec.base.number.least
        length
        (← (early_data_left B limits writer)));
    let early_data : usize ←
      (kemtls_spec.base.number.plus (Writer.early_data writer) length);
    (pure (rust_primitives.hax.Tuple2.mk
      {writer with early_data := early_data}
      length))
  else do
    (pure (rust_primitives.hax.Tuple2.mk writer length))

--  RFC 9846, sections 5.3 and 5.4: each record takes the next number, and may be padded.
@[spec]
def add_protected
    (limits : kemtls_spec.record.Limits)
    (done : (rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame)))
    (piece : kemtls_spec.base.number.Piece) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨sequence, frames⟩ := done;
  match
    (← (kemtls_spec.alert.present u64
      (← (kemtls_spec.base.number.successor sequence))
      (← (kemtls_spec.alert.internal_error "the record numbers ran out"))))
  with
    | (core_models.result.Result.Ok  next) => do
      let typed : usize ←
        (kemtls_spec.base.number.plus
          (kemtls_spec.base.number.Piece.length piece)
          (1 : usize));
      let padding : usize ←
        (kemtls_spec.base.number.least
          (← (kemtls_spec.base.number.short_of_multiple
            typed
            (kemtls_spec.record.Limits.padding limits)))
          (← (kemtls_spec.base.number.minus
            kemtls_spec.record.MAX_FRAGMENT
            (kemtls_spec.base.number.Piece.length piece))));
      match
        (← (kemtls_spec.record.header.put_header
          kemtls_spec.record.APPLICATION_DATA
          (← (kemtls_spec.base.number.plus
            (← (kemtls_spec.base.number.plus typed padding))
            kemtls_spec.record.TAG_LENGTH))))
      with
        | (core_models.result.Result.Ok  header) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk
              next
              (← (kemtls_spec.base.list.Impl.push Frame
                frames
                (Frame.mk
                  (header := header)
                  (piece := piece)
                  (padding := padding)
                  (sequence := sequence)))))))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def frame_protected
    (B : Type)
    [trait_constr_frame_protected_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_frame_protected_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (protection : (kemtls_spec.record.protection.Protection B))
    (pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (core_models.option.Option (kemtls_spec.record.protection.Protection B))
        (kemtls_spec.base.list.List Frame))
      kemtls_spec.alert.Refusal)
    := do
  let
    start : (rust_primitives.hax.Tuple2
      u64
      (kemtls_spec.base.list.List Frame)) :=
    (rust_primitives.hax.Tuple2.mk
      (kemtls_spec.record.protection.Protection.sequence protection)
      (← (kemtls_spec.base.list.Impl.empty Frame
        rust_primitives.hax.Tuple0.mk)));
  match
    (← (kemtls_spec.base.list.try_fold
      kemtls_spec.base.number.Piece
      (rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame))
      kemtls_spec.alert.Refusal
      ((rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame)) ->
      kemtls_spec.base.number.Piece ->
      RustM (core_models.result.Result
        (rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame))
        kemtls_spec.alert.Refusal))
      pieces
      start
      (fun done piece =>
        (do
        (add_protected limits done piece) :
        RustM
        (core_models.result.Result
          (rust_primitives.hax.Tuple2 u64 (kemtls_spec.base.list.List Frame))
          kemtls_spec.alert.Refusal)))))
  with
    | (core_models.result.Result.Ok  ⟨sequence, frames⟩) => do
      let key : (kemtls_spec.output.TrafficKey B) ←
        (kemtls_spec.base.copy (kemtls_spec.output.TrafficKey B)
          (kemtls_spec.record.protection.Protection.key protection));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (core_models.option.Option.Some
            (kemtls_spec.record.protection.Protection.mk
              (key := key)
              (sequence := sequence)))
          frames)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def frame
    (B : Type)
    [trait_constr_frame_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_frame_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (protection :
    (core_models.option.Option (kemtls_spec.record.protection.Protection B)))
    (content_type : u8)
    (pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (core_models.option.Option (kemtls_spec.record.protection.Protection B))
        (kemtls_spec.base.list.List Frame))
      kemtls_spec.alert.Refusal)
    := do
  match protection with
    | (core_models.option.Option.Some  protection) => do
      (frame_protected B limits protection pieces)
    | (core_models.option.Option.None ) => do
      (frame_plaintext B content_type pieces)

@[spec]
def write
    (B : Type)
    [trait_constr_write_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (content_type : u8)
    (content : (core_models.option.Option kemtls_spec.base.bytes.Bytes))
    (pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Writer B)
        (core_models.option.Option (Batch B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (frame B limits (Writer.protection writer) content_type pieces)) with
    | (core_models.result.Result.Ok  ⟨protection, frames⟩) => do
      let batch : (Batch B) :=
        (Batch.mk
          (content_type := content_type)
          (content := content)
          (key := (← (kemtls_spec.record.protection.key_of B
            (Writer.protection writer))))
          (frames := frames));
      (pure (core_models.result.Result.Ok
        (← (unless_closed B {writer with protection := protection} batch))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def write_message
    (B : Type)
    [trait_constr_write_message_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_message_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (epoch : kemtls_spec.output.Epoch)
    (raw : kemtls_spec.base.bytes.Bytes) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Writer B)
        (core_models.option.Option (Batch B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← ((← (kemtls_spec.output.rank epoch))
        ==? (← (kemtls_spec.output.rank
          (← (kemtls_spec.record.protection.epoch_of B
            (Writer.protection writer)))))))
      (← (kemtls_spec.alert.internal_error "a message of ours lacks its key"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece) ←
        (kemtls_spec.base.number.cut
          (← (kemtls_spec.base.bytes.Impl.len raw))
          (kemtls_spec.record.Limits.max_fragment limits)
          EVERY_PIECE);
      (write B
        limits
        writer
        kemtls_spec.record.HANDSHAKE
        (core_models.option.Option.Some raw)
        pieces)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  The last record of a connection, so it uses the writer up. It is never split.
@[spec]
def write_alert
    (B : Type)
    [trait_constr_write_alert_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_alert_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (level : u8)
    (description : u8) :
    RustM (core_models.option.Option (Batch B)) := do
  let content : kemtls_spec.base.bytes.Bytes ←
    (kemtls_spec.base.bytes.Impl.concat
      (← (kemtls_spec.base.bytes.Impl.of_u8 level))
      (← (kemtls_spec.base.bytes.Impl.of_u8 description)));
  match
    (← (write B
      limits
      writer
      kemtls_spec.record.ALERT
      (core_models.option.Option.Some content)
      (← (kemtls_spec.base.number.cut (2 : usize) (2 : usize) (1 : u64)))))
  with
    | (core_models.result.Result.Ok  ⟨_writer, batch⟩) => do (pure batch)
    | (core_models.result.Result.Err  _) => do
      (pure core_models.option.Option.None)

--  As much of `length` bytes as the limits allow under the present key.
@[spec]
def write_data
    (B : Type)
    [trait_constr_write_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_data_i0 : core_models.clone.Clone B ]
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Writer B)
        (core_models.option.Option (Batch B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (may_write_data B writer))
      (← (kemtls_spec.alert.internal_error "there is no key for data"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let ⟨writer, length⟩ ← (count_early_data B limits writer length);
      let pieces : (kemtls_spec.base.list.List kemtls_spec.base.number.Piece) ←
        (kemtls_spec.base.number.cut
          length
          (kemtls_spec.record.Limits.max_fragment limits)
          (← (records_left B limits writer)));
      (write B
        limits
        writer
        kemtls_spec.record.APPLICATION_DATA
        core_models.option.Option.None
        pieces)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  RFC 9846, section 4.7.3: a request is not repeated while one is unanswered.
@[spec]
def write_key_update
    (B : Type)
    (C : Type)
    [trait_constr_write_key_update_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_key_update_i0 : core_models.clone.Clone B ]
    [trait_constr_write_key_update_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_write_key_update_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (limits : kemtls_spec.record.Limits)
    (writer : (Writer B))
    (request_update : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Writer B)
        (core_models.option.Option (Batch B)))
      kemtls_spec.alert.Refusal)
    := do
  let worn_out : kemtls_spec.alert.Refusal ←
    (kemtls_spec.alert.refusal
      kemtls_spec.alert.Alert.GeneralError
      "the connection has had all the key updates that it may");
  match
    (← (kemtls_spec.alert.require
      (← (may_update B writer))
      (← (kemtls_spec.base.copy kemtls_spec.alert.Refusal worn_out))))
  with
    | (core_models.result.Result.Ok  _) => do
      match
        (← (kemtls_spec.alert.present u64
          (← (kemtls_spec.base.number.successor (Writer.updates writer)))
          worn_out))
      with
        | (core_models.result.Result.Ok  updates) => do
          match
            (← (kemtls_spec.alert.present (kemtls_spec.output.TrafficKey B)
              (← (kemtls_spec.record.protection.key_of B
                (Writer.protection writer)))
              (← (kemtls_spec.alert.internal_error
                "there is no key to update"))))
          with
            | (core_models.result.Result.Ok  key) => do
              match
                (← (kemtls_spec.handshake.encode B C
                  c
                  profile
                  (← (key_update B
                    (← (request_update
                      &&? (← (!? (Writer.awaits_update writer)))))))))
              with
                | (core_models.result.Result.Ok  raw) => do
                  match
                    (← (write_message B
                      limits
                      writer
                      kemtls_spec.output.Epoch.Application
                      (← (kemtls_spec.crypto.Crypto.bytes_of C B c raw))))
                  with
                    | (core_models.result.Result.Ok  ⟨writer, batch⟩) => do
                      let writer : (Writer B) := writer;
                      let writer : (Writer B) :=
                        {writer
                        with protection := (←
                        (kemtls_spec.record.protection.start_using B
                          (← (kemtls_spec.record.protection.updated B C
                            c
                            key))))};
                      let writer : (Writer B) :=
                        {writer with updates := updates};
                      let writer : (Writer B) :=
                        {writer
                        with awaits_update := (← ((Writer.awaits_update writer)
                          ||? request_update))};
                      (pure (core_models.result.Result.Ok
                        (rust_primitives.hax.Tuple2.mk writer batch)))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.record.writer


namespace kemtls_spec.server.answer

--  What ServerHello and EncryptedExtensions agree to.
structure Terms (B : Type) where
  identity : (kemtls_spec.crypto.Identity B)
  ss_s : (core_models.option.Option B)
  early_certificate : (core_models.option.Option B)
  early_data : Bool

@[spec]
def offers_early_records (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (hello : (kemtls_spec.message.ClientHello B)) :
    RustM Bool := do
  ((← (kemtls_spec.extension.has B
      (kemtls_spec.message.ClientHello.extensions hello)
      (kemtls_spec.profile.Profile.early_auth profile)))
    ||? (← (kemtls_spec.extension.has B
      (kemtls_spec.message.ClientHello.extensions hello)
      kemtls_spec.extension.EARLY_DATA)))

--  ServerHello or HelloRetryRequest, with `supported_versions` before `extensions`.
@[spec]
def server_hello
    (B : Type)
    [trait_constr_server_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_server_hello_i0 : core_models.clone.Clone B ]
    (random : B)
    (answered : (kemtls_spec.message.ClientHello B))
    (suite : u16)
    (extensions :
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))) :
    RustM (kemtls_spec.message.Message B) := do
  (pure (kemtls_spec.message.Message.ServerHello
    (kemtls_spec.message.ServerHello.mk
      (legacy_version := kemtls_spec.profile.TLS_1_2)
      (random := (← (kemtls_spec.base.copy B random)))
      (session_id := (← (kemtls_spec.base.copy B
        (kemtls_spec.message.ClientHello.session_id answered))))
      (suite := suite)
      (compression_method := (0 : u8))
      (extensions := (← (kemtls_spec.base.list.Impl.concat
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        (← (kemtls_spec.base.list.Impl.of
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.extension.extension B
            kemtls_spec.extension.SUPPORTED_VERSIONS
            (kemtls_spec.extension.Body.Code kemtls_spec.profile.TLS_1_3)))))
        extensions))))))

@[spec]
def early_input
    (B : Type)
    (C : Type)
    [trait_constr_early_input_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_early_input_i0 : core_models.clone.Clone B ]
    [trait_constr_early_input_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_early_input_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (suite : u16)
    (terms : (Terms B)) :
    RustM B := do
  match (Terms.ss_s terms) with
    | (core_models.option.Option.Some  ss_s) => do
      (kemtls_spec.base.copy B ss_s)
    | (core_models.option.Option.None ) => do
      (kemtls_spec.key_schedule.zero B C c suite)

@[spec]
def is_covered
    (B : Type)
    (C : Type)
    [trait_constr_is_covered_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_is_covered_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (identity : (kemtls_spec.crypto.Identity B))
    (name : (core_models.option.Option B)) :
    RustM Bool := do
  match name with
    | (core_models.option.Option.Some  name) => do
      (kemtls_spec.crypto.Crypto.covers_name C B c identity name)
    | (core_models.option.Option.None ) => do (pure false)

@[spec]
def protocol_extension
    (B : Type)
    [trait_constr_protocol_extension_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_protocol_extension_i0 : core_models.clone.Clone B ]
    (protocol : (core_models.option.Option B)) :
    RustM
    (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B)))
    := do
  match protocol with
    | (core_models.option.Option.Some  name) => do
      (kemtls_spec.base.list.Impl.of
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        (← (kemtls_spec.extension.extension B
          kemtls_spec.extension.ALPN
          (kemtls_spec.extension.Body.Protocol
            (← (kemtls_spec.base.copy B name))))))
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.list.Impl.empty
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        rust_primitives.hax.Tuple0.mk)

end kemtls_spec.server.answer


namespace kemtls_spec.server.hello

@[spec]
def wrong_share (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.alert.Refusal := do
  (kemtls_spec.alert.illegal_parameter
    "the second ClientHello does not have just the share that we asked for")

@[spec]
def same_stored_key
    (B : Type)
    (C : Type)
    [trait_constr_same_stored_key_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_same_stored_key_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (second : (kemtls_spec.message.ClientHello B))
    (first : (kemtls_spec.message.ClientHello B)) :
    RustM Bool := do
  match
    (rust_primitives.hax.Tuple2.mk
      (← (kemtls_spec.extension.stored_key B
        (kemtls_spec.message.ClientHello.extensions second)
        profile))
      (← (kemtls_spec.extension.stored_key B
        (kemtls_spec.message.ClientHello.extensions first)
        profile)))
  with
    | ⟨(core_models.option.Option.Some  second),
       (core_models.option.Option.Some  first)⟩ => do
      ((← (kemtls_spec.crypto.Crypto.equal
          C
          B
          c
          (kemtls_spec.extension.StoredKey.fingerprint second)
          (kemtls_spec.extension.StoredKey.fingerprint first)))
        &&? (← (kemtls_spec.crypto.Crypto.equal
          C
          B
          c
          (kemtls_spec.extension.StoredKey.ciphertext second)
          (kemtls_spec.extension.StoredKey.ciphertext first))))
    | ⟨(core_models.option.Option.None ), (core_models.option.Option.None )⟩ =>
      do
      (pure true)
    | _ => do (pure false)

@[spec]
def check_cookie
    (B : Type)
    (C : Type)
    [trait_constr_check_cookie_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_check_cookie_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (sent : (core_models.option.Option B))
    (echoed : (core_models.option.Option B)) :
    RustM
    (core_models.result.Result
      rust_primitives.hax.Tuple0
      kemtls_spec.alert.Refusal)
    := do
  match (rust_primitives.hax.Tuple2.mk sent echoed) with
    | ⟨(core_models.option.Option.Some  sent),
       (core_models.option.Option.Some  echoed)⟩ => do
      (kemtls_spec.alert.require
        (← (kemtls_spec.crypto.Crypto.equal C B c sent echoed))
        (← (kemtls_spec.alert.illegal_parameter
          "the second ClientHello has the wrong cookie")))
    | ⟨(core_models.option.Option.Some  _), (core_models.option.Option.None )⟩
      => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.missing_extension
          "the second ClientHello has no cookie"))))
    | ⟨(core_models.option.Option.None ), _⟩ => do
      (pure (core_models.result.Result.Ok rust_primitives.hax.Tuple0.mk))

end kemtls_spec.server.hello


namespace kemtls_spec.server.identity

@[spec]
def no_certificate (_ : rust_primitives.hax.Tuple0) :
    RustM kemtls_spec.alert.Refusal := do
  (kemtls_spec.alert.refusal
    kemtls_spec.alert.Alert.UnsupportedCertificate
    "we have no certificate for the KEMs that the client lists")

--  RFC 9846, section 4.3.3.
@[spec]
def ca_schemes (B : Type)
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM (kemtls_spec.base.list.List u16) := do
  match
    (← (kemtls_spec.extension.listed B
      (kemtls_spec.message.ClientHello.extensions hello)
      kemtls_spec.extension.SIGNATURE_ALGORITHMS_CERT))
  with
    | (core_models.option.Option.Some  ca_schemes) => do (pure ca_schemes)
    | (core_models.option.Option.None ) => do (pure schemes)

inductive Wanted (B : Type) : Type
| Name : (core_models.option.Option B) -> Wanted (B : Type)
| ExactName : (core_models.option.Option B) -> Wanted (B : Type)
| Signatures : (kemtls_spec.base.list.List u16) -> Wanted (B : Type)

@[spec]
def is_wanted
    (B : Type)
    (C : Type)
    [trait_constr_is_wanted_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_is_wanted_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (identity : (kemtls_spec.crypto.Identity B))
    (wanted : (Wanted B)) :
    RustM Bool := do
  match wanted with
    | (Wanted.Name  (core_models.option.Option.Some  name)) => do
      (kemtls_spec.crypto.Crypto.covers_name C B c identity name)
    | (Wanted.ExactName  (core_models.option.Option.Some  name)) => do
      (kemtls_spec.crypto.Crypto.has_exact_name C B c identity name)
    | (Wanted.Name  (core_models.option.Option.None )) => do (pure true)
    | (Wanted.ExactName  (core_models.option.Option.None )) => do (pure true)
    | (Wanted.Signatures  schemes) => do
      (kemtls_spec.crypto.Crypto.is_signed_with C B c identity schemes)

--  The wanted identities, or all of them if none is.
@[spec]
def prefer
    (B : Type)
    (C : Type)
    [trait_constr_prefer_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_prefer_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (identities : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)))
    (wanted : (Wanted B)) :
    RustM (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)) := do
  if
  (← (kemtls_spec.base.list.all
    (kemtls_spec.crypto.Identity B)
    ((kemtls_spec.crypto.Identity B) -> RustM Bool)
    identities
    (fun identity =>
      (do (!? (← (is_wanted B C c identity wanted))) : RustM Bool)))) then do
    (pure identities)
  else do
    (kemtls_spec.base.list.keep
      (kemtls_spec.crypto.Identity B)
      ((kemtls_spec.crypto.Identity B) -> RustM Bool)
      identities
      (fun identity => (do (is_wanted B C c identity wanted) : RustM Bool)))

end kemtls_spec.server.identity


namespace kemtls_spec.server.negotiation

--  The extensions that every ClientHello must have.
structure Offered (B : Type) where
  schemes : (kemtls_spec.base.list.List u16)
  groups : (kemtls_spec.base.list.List u16)
  shares : (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry B))

@[spec]
def check_hello
    (B : Type)
    (C : Type)
    [trait_constr_check_hello_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_check_hello_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (profile : kemtls_spec.profile.Profile)
    (hello : (kemtls_spec.message.ClientHello B)) :
    RustM
    (core_models.result.Result (Offered B) kemtls_spec.alert.Refusal)
    := do
  let
    extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) :=
    (kemtls_spec.message.ClientHello.extensions hello);
  match (← (kemtls_spec.handshake.require_distinct B extensions)) with
    | (core_models.result.Result.Ok  _) => do
      let too_old : kemtls_spec.alert.Refusal ←
        (kemtls_spec.alert.not_kemtls
          kemtls_spec.alert.Alert.ProtocolVersion
          "it does not offer TLS 1.3");
      match
        (← (kemtls_spec.alert.present (kemtls_spec.base.list.List u16)
          (← (kemtls_spec.extension.versions B extensions))
          (← (kemtls_spec.base.copy kemtls_spec.alert.Refusal too_old))))
      with
        | (core_models.result.Result.Ok  versions) => do
          match
            (← (kemtls_spec.alert.require
              (← (kemtls_spec.base.list.contains
                versions
                kemtls_spec.profile.TLS_1_3))
              too_old))
          with
            | (core_models.result.Result.Ok  _) => do
              match
                (← (kemtls_spec.alert.require
                  (← ((kemtls_spec.message.ClientHello.legacy_version hello)
                    ==? kemtls_spec.profile.TLS_1_2))
                  (← (kemtls_spec.alert.refusal
                    kemtls_spec.alert.Alert.ProtocolVersion
                    "the client\'s legacy_version is not 0x0303"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  match
                    (← (kemtls_spec.alert.require
                      (← (kemtls_spec.crypto.Crypto.equal
                        C
                        B
                        c
                        (kemtls_spec.message.ClientHello.compression_methods
                          hello)
                        (← (kemtls_spec.crypto.Crypto.literal
                          C
                          B
                          c
                          (← (kemtls_spec.base.bytes.Impl.of_u8 (0 : u8)))))))
                      (← (kemtls_spec.alert.illegal_parameter
                        "the client offers compression"))))
                  with
                    | (core_models.result.Result.Ok  _) => do
                      match
                        (← (kemtls_spec.alert.present
                          (kemtls_spec.base.list.List u16)
                          (← (kemtls_spec.extension.listed B
                            extensions
                            kemtls_spec.extension.SIGNATURE_ALGORITHMS))
                          (← (kemtls_spec.alert.missing_extension
                            "ClientHello has no signature_algorithms"))))
                      with
                        | (core_models.result.Result.Ok  schemes) => do
                          match
                            (← (kemtls_spec.alert.present
                              (kemtls_spec.base.list.List u16)
                              (← (kemtls_spec.extension.listed B
                                extensions
                                kemtls_spec.extension.SUPPORTED_GROUPS))
                              (← (kemtls_spec.alert.missing_extension
                                "ClientHello has no supported_groups"))))
                          with
                            | (core_models.result.Result.Ok  groups) => do
                              match
                                (← (kemtls_spec.alert.present
                                  (kemtls_spec.base.list.List
                                    (kemtls_spec.base.list.Entry B))
                                  (← (kemtls_spec.extension.key_shares B
                                    extensions))
                                  (← (kemtls_spec.alert.missing_extension
                                    "ClientHello has no key_share"))))
                              with
                                | (core_models.result.Result.Ok  shares) => do
                                  match
                                    (← (kemtls_spec.alert.require
                                      (← (kemtls_spec.base.list.all_distinct
                                        (← (kemtls_spec.base.list.codes B
                                          shares))))
                                      (← (kemtls_spec.alert.illegal_parameter
                                        "ClientHello has two key shares for one group"))))
                                  with
                                    | (core_models.result.Result.Ok  _) => do
                                      match
                                        (← (kemtls_spec.alert.require
                                          (← (kemtls_spec.base.list.is_subset
                                            (← (kemtls_spec.base.list.codes B
                                              shares))
                                            groups))
                                          (←
                                          (kemtls_spec.alert.illegal_parameter
                                            "ClientHello has a key share for a group that it does not list"))))
                                      with
                                        | (core_models.result.Result.Ok  _) =>
                                          do
                                          match
                                            (← (kemtls_spec.alert.require
                                              (← ((← (kemtls_spec.extension.has
                                                  B
                                                  extensions
                                                  (kemtls_spec.profile.Profile.stored_auth_key
                                                    profile)))
                                                ||? (← (!? (←
                                                (kemtls_spec.extension.has B
                                                  extensions
                                                  (kemtls_spec.profile.Profile.early_auth
                                                    profile)))))))
                                              (←
                                              (kemtls_spec.alert.illegal_parameter
                                                "ClientHello has early_auth without stored_auth_key"))))
                                          with
                                            | (core_models.result.Result.Ok  _)
                                              => do
                                              (pure
                                              (core_models.result.Result.Ok
                                                (Offered.mk
                                                  (schemes := schemes)
                                                  (groups := groups)
                                                  (shares := shares))))
                                            | (core_models.result.Result.Err
                                                 err) => do
                                              (pure
                                              (core_models.result.Result.Err
                                                err))
                                        | (core_models.result.Result.Err  err)
                                          => do
                                          (pure (core_models.result.Result.Err
                                            err))
                                    | (core_models.result.Result.Err  err) => do
                                      (pure (core_models.result.Result.Err err))
                                | (core_models.result.Result.Err  err) => do
                                  (pure (core_models.result.Result.Err err))
                            | (core_models.result.Result.Err  err) => do
                              (pure (core_models.result.Result.Err err))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  The first of `preferred` that is also in `others`.
@[spec]
def first_common
    (preferred : (kemtls_spec.base.list.List u16))
    (others : (kemtls_spec.base.list.List u16)) :
    RustM (core_models.option.Option u16) := do
  (kemtls_spec.base.copied u16
    (← (kemtls_spec.base.list.find u16 (u16 -> RustM Bool)
      preferred
      (fun code =>
        (do (kemtls_spec.base.list.contains others code) : RustM Bool)))))

@[spec]
def common_protocol
    (B : Type)
    (C : Type)
    [trait_constr_common_protocol_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_common_protocol_i0 : core_models.clone.Clone B ]
    [trait_constr_common_protocol_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_common_protocol_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (ours : (kemtls_spec.base.list.List B))
    (theirs : (kemtls_spec.base.list.List B)) :
    RustM
    (core_models.result.Result
      (core_models.option.Option B)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present B
      (← (kemtls_spec.base.list.find B (B -> RustM Bool)
        ours
        (fun protocol =>
          (do
          (kemtls_spec.crypto.is_member B C c protocol theirs) : RustM Bool))))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.NoApplicationProtocol
        "we have no application protocol in common"))))
  with
    | (core_models.result.Result.Ok  protocol) => do
      (pure (core_models.result.Result.Ok
        (core_models.option.Option.Some
          (← (kemtls_spec.base.copy B protocol)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  RFC 7301, section 3.2.
@[spec]
def choose_protocol
    (B : Type)
    (C : Type)
    [trait_constr_choose_protocol_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_choose_protocol_i0 : core_models.clone.Clone B ]
    [trait_constr_choose_protocol_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_choose_protocol_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (ours : (kemtls_spec.base.list.List B))
    (theirs : (core_models.option.Option (kemtls_spec.base.list.List B))) :
    RustM
    (core_models.result.Result
      (core_models.option.Option B)
      kemtls_spec.alert.Refusal)
    := do
  match
    (rust_primitives.hax.Tuple2.mk
      (← (kemtls_spec.base.list.Impl.is_empty B ours))
      theirs)
  with
    | ⟨false, (core_models.option.Option.Some  theirs)⟩ => do
      (common_protocol B C c ours theirs)
    | _ => do
      (pure (core_models.result.Result.Ok core_models.option.Option.None))

end kemtls_spec.server.negotiation


namespace kemtls_spec.server.stored_key

--  An early Certificate that the server accepts.
structure EarlyClient (B : Type) where
  raw : B
  chain : (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))
  ss_c : (kemtls_spec.crypto.Encapsulation B)

@[spec]
def is_our_fault (refusal : kemtls_spec.alert.Refusal) : RustM Bool := do
  match (kemtls_spec.alert.Refusal.alert refusal) with
    | (kemtls_spec.alert.Alert.InternalError ) => do (pure true)
    | _ => do (pure false)

@[spec]
def certificate_of (B : Type)
    (early_client : (core_models.option.Option (EarlyClient B))) :
    RustM (core_models.option.Option B) := do
  match early_client with
    | (core_models.option.Option.Some  client) => do
      (pure (core_models.option.Option.Some (EarlyClient.raw client)))
    | (core_models.option.Option.None ) => do
      (pure core_models.option.Option.None)

end kemtls_spec.server.stored_key


namespace kemtls_spec.server

inductive ClientAuth : Type
| Off : ClientAuth
| Optional : ClientAuth
| Required : ClientAuth

@[spec]
def ClientAuth_cast_to_repr (x : ClientAuth) : RustM isize := do
  match x with
    | (ClientAuth.Off ) => do (pure (0 : isize))
    | (ClientAuth.Optional ) => do (pure (1 : isize))
    | (ClientAuth.Required ) => do (pure (2 : isize))

--  Lists are in order of preference, but the client's order of suites prevails.
structure Config (B : Type) where
  profile : kemtls_spec.profile.Profile
  suites : (kemtls_spec.base.list.List u16)
  groups : (kemtls_spec.base.list.List u16)
  identities : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B))
  client_auth : ClientAuth
  schemes : (kemtls_spec.base.list.List u16)
  ca_schemes : (kemtls_spec.base.list.List u16)
  max_chain_length : usize
  known_schemes : (kemtls_spec.base.list.List u16)
  protocols : (kemtls_spec.base.list.List B)
  accept_stored_key : Bool
  early_data : Bool
  send_cookie : Bool

end kemtls_spec.server


namespace kemtls_spec.server.answer

@[spec]
def send_encrypted_extensions
    (B : Type)
    (C : Type)
    [trait_constr_send_encrypted_extensions_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_encrypted_extensions_i0 : core_models.clone.Clone B ]
    [trait_constr_send_encrypted_extensions_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_encrypted_extensions_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (identity : (kemtls_spec.crypto.Identity B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let session : (kemtls_spec.handshake.Session B) :=
    (kemtls_spec.handshake.Progress.session progress);
  let early_data : Bool ←
    ((kemtls_spec.handshake.Session.early_data_accepted session)
      &&? (← (!? (kemtls_spec.profile.Profile.early_data_in_server_hello
        (kemtls_spec.server.Config.profile config)))));
  let
    extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) ←
    (kemtls_spec.base.list.Impl.push_if
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
      (← (kemtls_spec.base.list.Impl.concat
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        (← (kemtls_spec.base.list.Impl.push_if
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.base.list.Impl.empty
            (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
            rust_primitives.hax.Tuple0.mk))
          (← (is_covered B C
            c
            identity
            (kemtls_spec.handshake.Session.server_name session)))
          (← (kemtls_spec.extension.extension B
            kemtls_spec.extension.SERVER_NAME
            kemtls_spec.extension.Body.Empty))))
        (← (protocol_extension B
          (kemtls_spec.handshake.Session.protocol session)))))
      early_data
      (← (kemtls_spec.extension.extension B
        kemtls_spec.extension.EARLY_DATA
        kemtls_spec.extension.Body.Empty)));
  let message : (kemtls_spec.message.Message B) :=
    (kemtls_spec.message.Message.EncryptedExtensions extensions);
  (kemtls_spec.handshake.send B C
    c
    (kemtls_spec.server.Config.profile config)
    progress
    kemtls_spec.output.Epoch.Handshake
    message)

end kemtls_spec.server.answer


namespace kemtls_spec.server.finish

--  P5: the server's KEMEncapsulation, and the Main secret with SSc in it.
@[spec]
def send_encapsulation
    (B : Type)
    (C : Type)
    [trait_constr_send_encapsulation_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_encapsulation_i0 : core_models.clone.Clone B ]
    [trait_constr_send_encapsulation_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_encapsulation_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (epoch : kemtls_spec.output.Epoch)
    (peer_chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B)))
    (ss_c : (kemtls_spec.crypto.Encapsulation B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let progress : (kemtls_spec.handshake.Progress B) := progress;
  let progress : (kemtls_spec.handshake.Progress B) :=
    {progress
    with session := {(kemtls_spec.handshake.Progress.session progress)
    with peer_chain := peer_chain}};
  let message : (kemtls_spec.message.Message B) ←
    (kemtls_spec.authentication.encapsulation_message B C
      c
      (kemtls_spec.crypto.Encapsulation.ciphertext ss_c));
  match
    (← (kemtls_spec.handshake.send B C
      c
      (kemtls_spec.server.Config.profile config)
      progress
      epoch
      message))
  with
    | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
      let ⟨progress, accepted⟩ ←
        (kemtls_spec.handshake.enter_main B C
          c
          progress
          (core_models.option.Option.Some
            (kemtls_spec.crypto.Encapsulation.secret ss_c)));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          progress
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            sent
            accepted)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.finish


namespace kemtls_spec.server.identity

--  For a full handshake. It needs a chain, and a KEM that the client lists. The rest are
--  preferences, the strongest first.
@[spec]
def choose_identity
    (B : Type)
    (C : Type)
    [trait_constr_choose_identity_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_choose_identity_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM (core_models.option.Option (kemtls_spec.crypto.Identity B)) := do
  let name : (core_models.option.Option B) ←
    (kemtls_spec.extension.host_name B
      (kemtls_spec.message.ClientHello.extensions hello));
  let usable : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)) ←
    (kemtls_spec.base.list.keep
      (kemtls_spec.crypto.Identity B)
      ((kemtls_spec.crypto.Identity B) -> RustM Bool)
      (← (kemtls_spec.base.list.borrow_each (kemtls_spec.crypto.Identity B)
        (kemtls_spec.server.Config.identities config)))
      (fun identity =>
        (do
        ((← (!? (← (kemtls_spec.base.list.Impl.is_empty
            (kemtls_spec.message.CertificateEntry B)
            (kemtls_spec.crypto.Identity.chain identity)))))
          &&? (← (kemtls_spec.authentication.is_listed B
            (kemtls_spec.server.Config.profile config)
            identity
            schemes))) :
        RustM Bool)));
  let named : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)) ←
    (prefer B C c usable (Wanted.Name name));
  let
    verifiable : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)) ←
    (prefer B C c named (Wanted.Signatures (← (ca_schemes B hello schemes))));
  let exact : (kemtls_spec.base.list.List (kemtls_spec.crypto.Identity B)) ←
    (prefer B C c verifiable (Wanted.ExactName name));
  (kemtls_spec.base.copied (kemtls_spec.crypto.Identity B)
    (← (kemtls_spec.base.list.first (kemtls_spec.crypto.Identity B) exact)))

--  Whether the client has stored this key, and we take it up on that.
@[spec]
def is_stored
    (B : Type)
    (C : Type)
    [trait_constr_is_stored_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_is_stored_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16))
    (identity : (kemtls_spec.crypto.Identity B)) :
    RustM Bool := do
  match
    (← (kemtls_spec.extension.stored_key B
      (kemtls_spec.message.ClientHello.extensions hello)
      (kemtls_spec.server.Config.profile config)))
  with
    | (core_models.option.Option.Some  stored) => do
      ((← ((kemtls_spec.server.Config.accept_stored_key config)
          &&? (← (kemtls_spec.authentication.is_listed B
            (kemtls_spec.server.Config.profile config)
            identity
            schemes))))
        &&? (← (kemtls_spec.crypto.Crypto.equal
          C
          B
          c
          (← (kemtls_spec.crypto.Crypto.fingerprint
            C
            B c (kemtls_spec.crypto.Identity.public_key identity)))
          (kemtls_spec.extension.StoredKey.fingerprint stored))))
    | (core_models.option.Option.None ) => do (pure false)

--  P14: a stored key serves only the names in its certificate, or a client that names no server.
@[spec]
def find_stored_identity
    (B : Type)
    (C : Type)
    [trait_constr_find_stored_identity_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_find_stored_identity_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM (core_models.option.Option (kemtls_spec.crypto.Identity B)) := do
  let name : (Wanted B) :=
    (Wanted.Name
      (← (kemtls_spec.extension.host_name B
        (kemtls_spec.message.ClientHello.extensions hello))));
  (kemtls_spec.base.list.find
    (kemtls_spec.crypto.Identity B)
    ((kemtls_spec.crypto.Identity B) -> RustM Bool)
    (kemtls_spec.server.Config.identities config)
    (fun identity =>
      (do
      ((← (is_stored B C c config hello schemes identity))
        &&? (← (is_wanted B C c identity name))) :
      RustM Bool)))

--  For a client that no identity fits.
@[spec]
def no_identity
    (B : Type)
    (C : Type)
    [trait_constr_no_identity_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_no_identity_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM kemtls_spec.alert.Refusal := do
  if
  (← (!? (← (kemtls_spec.base.list.all
    (kemtls_spec.crypto.Identity B)
    ((kemtls_spec.crypto.Identity B) -> RustM Bool)
    (kemtls_spec.server.Config.identities config)
    (fun identity =>
      (do
      (!? (← (is_stored B C c config hello schemes identity))) :
      RustM Bool)))))) then do
    (kemtls_spec.alert.refusal
      kemtls_spec.alert.Alert.UnrecognizedName
      "the client holds our key, but asks for a name that is not that key\'s")
  else do
    if
    (← (kemtls_spec.base.list.all u16 (u16 -> RustM Bool)
      (kemtls_spec.server.Config.known_schemes config)
      (fun scheme =>
        (do
        (!? (← (kemtls_spec.base.list.contains schemes scheme))) :
        RustM Bool)))) then do
      (kemtls_spec.alert.not_kemtls
        kemtls_spec.alert.Alert.HandshakeFailure
        "its signature_algorithms lists no authentication KEM")
    else do
      (no_certificate rust_primitives.hax.Tuple0.mk)

end kemtls_spec.server.identity


namespace kemtls_spec.server.stored_key

@[spec]
def authenticate_early_client
    (B : Type)
    (C : Type)
    [trait_constr_authenticate_early_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_authenticate_early_client_i0 : core_models.clone.Clone B ]
    [trait_constr_authenticate_early_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_authenticate_early_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (early_client : (core_models.option.Option (EarlyClient B))) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match early_client with
    | (core_models.option.Option.Some  client) => do
      (kemtls_spec.server.finish.send_encapsulation B C
        c
        config
        progress
        kemtls_spec.output.Epoch.Handshake
        (EarlyClient.chain client)
        (EarlyClient.ss_c client))
    | (core_models.option.Option.None ) => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.handshake.enter_main B C
          c
          progress
          core_models.option.Option.None))))

end kemtls_spec.server.stored_key


namespace kemtls_spec.server

structure Randomness (B : Type) where
  random : B
  cookie : B
  key_share_coins : B
  auth_coins : B

end kemtls_spec.server


namespace kemtls_spec.endpoint

structure ServerInputs (B : Type) where
  config : (kemtls_spec.server.Config B)
  randomness : (kemtls_spec.server.Randomness B)

end kemtls_spec.endpoint


namespace kemtls_spec.server.finish

--  Checks a client's chain, and encapsulates SSc to it.
@[spec]
def encapsulate_to_client
    (B : Type)
    (C : Type)
    [trait_constr_encapsulate_to_client_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulate_to_client_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))) :
    RustM
    (core_models.result.Result
      (kemtls_spec.crypto.Encapsulation B)
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (!? (← (kemtls_spec.base.list.Impl.is_empty
        (kemtls_spec.message.CertificateEntry B) chain))))
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.CertificateRequired
        "the client has no certificate that we accept"))))
  with
    | (core_models.result.Result.Ok  _) => do
      let profile : kemtls_spec.profile.Profile :=
        (kemtls_spec.server.Config.profile config);
      match
        (← (kemtls_spec.authentication.certified_key B C
          c
          profile
          kemtls_spec.crypto.Peer.Client
          (kemtls_spec.server.Config.schemes config)
          (kemtls_spec.server.Config.max_chain_length config)
          chain))
      with
        | (core_models.result.Result.Ok  key) => do
          (kemtls_spec.authentication.challenge B C
            c
            profile
            kemtls_spec.key_schedule.Role.Client
            key
            (kemtls_spec.server.Randomness.auth_coins randomness))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.finish


namespace kemtls_spec.server.hello

--  The group, the server's share and SSe.
@[spec]
def encapsulate_to_share
    (B : Type)
    (C : Type)
    [trait_constr_encapsulate_to_share_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_encapsulate_to_share_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (randomness : (kemtls_spec.server.Randomness B))
    (shares : (kemtls_spec.base.list.List (kemtls_spec.base.list.Entry B)))
    (group : u16) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 u16 (kemtls_spec.crypto.Encapsulation B))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present B
      (← (kemtls_spec.base.list.lookup B shares group))
      (← (wrong_share rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  share) => do
      match
        (← (kemtls_spec.crypto.valid (kemtls_spec.crypto.Encapsulation B)
          (← (kemtls_spec.crypto.Crypto.encapsulate_share
            C
            B
            c
            group
            share
            (kemtls_spec.server.Randomness.key_share_coins randomness)))
          (← (kemtls_spec.alert.illegal_parameter
            "the client\'s key share is invalid"))))
      with
        | (core_models.result.Result.Ok  encapsulation) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk group encapsulation)))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def own_cookie (B : Type)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B)) :
    RustM (core_models.option.Option B) := do
  if (kemtls_spec.server.Config.send_cookie config) then do
    (pure (core_models.option.Option.Some
      (kemtls_spec.server.Randomness.cookie randomness)))
  else do
    (pure core_models.option.Option.None)

end kemtls_spec.server.hello


namespace kemtls_spec.server

--  What the server takes from a ClientHello, but for the group.
structure Choice (B : Type) where
  suite : u16
  is_first_suite : Bool
  identity : (core_models.option.Option (kemtls_spec.crypto.Identity B))
  stored_identity : (core_models.option.Option (kemtls_spec.crypto.Identity B))
  protocol : (core_models.option.Option B)

end kemtls_spec.server


namespace kemtls_spec.server.negotiation

@[spec]
def choose
    (B : Type)
    (C : Type)
    [trait_constr_choose_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_choose_i0 : core_models.clone.Clone B ]
    [trait_constr_choose_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_choose_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (hello : (kemtls_spec.message.ClientHello B))
    (schemes : (kemtls_spec.base.list.List u16)) :
    RustM
    (core_models.result.Result
      (kemtls_spec.server.Choice B)
      kemtls_spec.alert.Refusal)
    := do
  let no_suite : kemtls_spec.alert.Refusal ←
    (kemtls_spec.alert.refusal
      kemtls_spec.alert.Alert.HandshakeFailure
      "we have no cipher suite in common");
  match
    (← (kemtls_spec.alert.present u16
      (← (first_common
        (kemtls_spec.message.ClientHello.suites hello)
        (kemtls_spec.server.Config.suites config)))
      (← (kemtls_spec.base.copy kemtls_spec.alert.Refusal no_suite))))
  with
    | (core_models.result.Result.Ok  suite) => do
      match
        (← (kemtls_spec.alert.present u16
          (← (kemtls_spec.base.list.first u16
            (kemtls_spec.message.ClientHello.suites hello)))
          no_suite))
      with
        | (core_models.result.Result.Ok  first_suite) => do
          let
            identity : (core_models.option.Option
              (kemtls_spec.crypto.Identity B)) ←
            (kemtls_spec.server.identity.choose_identity B C
              c
              config
              hello
              schemes);
          let
            stored_identity : (core_models.option.Option
              (kemtls_spec.crypto.Identity B)) ←
            (kemtls_spec.server.identity.find_stored_identity B C
              c
              config
              hello
              schemes);
          match
            (← (kemtls_spec.alert.require
              (← ((← (kemtls_spec.alert.is_present
                  (kemtls_spec.crypto.Identity B) identity))
                ||? (← (kemtls_spec.alert.is_present
                  (kemtls_spec.crypto.Identity B) stored_identity))))
              (← (kemtls_spec.server.identity.no_identity B C
                c
                config
                hello
                schemes))))
          with
            | (core_models.result.Result.Ok  _) => do
              match
                (← (choose_protocol B C
                  c
                  (kemtls_spec.server.Config.protocols config)
                  (← (kemtls_spec.extension.protocols B
                    (kemtls_spec.message.ClientHello.extensions hello)))))
              with
                | (core_models.result.Result.Ok  protocol) => do
                  (pure (core_models.result.Result.Ok
                    (kemtls_spec.server.Choice.mk
                      (suite := suite)
                      (is_first_suite := (← (suite ==? first_suite)))
                      (identity := (← (kemtls_spec.base.copied
                        (kemtls_spec.crypto.Identity B) identity)))
                      (stored_identity := (← (kemtls_spec.base.copied
                        (kemtls_spec.crypto.Identity B) stored_identity)))
                      (protocol := protocol))))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.negotiation


namespace kemtls_spec.server

--  A HelloRetryRequest that was sent.
structure Retry (B : Type) where
  first_hello : (kemtls_spec.message.ClientHello B)
  transcript : B
  suite : u16
  group : u16
  cookie : (core_models.option.Option B)

--  A ClientHello that is acceptable, and not yet answered.
structure Pending (B : Type) where
  hello : (kemtls_spec.message.ClientHello B)
  raw : B
  transcript : B
  retried : Bool
  choice : (Choice B)
  group : u16
  share : (kemtls_spec.crypto.Encapsulation B)

end kemtls_spec.server


namespace kemtls_spec.server.answer

--  P10: an early Certificate is in the transcript only if it is accepted.
@[spec]
def transcript_before_hello
    (B : Type)
    (C : Type)
    [trait_constr_transcript_before_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_transcript_before_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_transcript_before_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_transcript_before_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (pending : (kemtls_spec.server.Pending B))
    (terms : (Terms B)) :
    RustM B := do
  match (Terms.early_certificate terms) with
    | (core_models.option.Option.Some  certificate) => do
      (kemtls_spec.crypto.Crypto.absorb
        C
        B
        c
        (← (kemtls_spec.base.copy B
          (kemtls_spec.server.Pending.transcript pending)))
        certificate)
    | (core_models.option.Option.None ) => do
      (kemtls_spec.base.copy B (kemtls_spec.server.Pending.transcript pending))

@[spec]
def send_server_hello
    (B : Type)
    (C : Type)
    [trait_constr_send_server_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_server_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_send_server_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_send_server_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (terms : (Terms B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let profile : kemtls_spec.profile.Profile :=
    (kemtls_spec.server.Config.profile config);
  let suite : u16 :=
    (kemtls_spec.server.Choice.suite
      (kemtls_spec.server.Pending.choice pending));
  let share : (kemtls_spec.base.list.Entry B) :=
    (kemtls_spec.base.list.Entry.mk
      (code := (kemtls_spec.server.Pending.group pending))
      (value := (← (kemtls_spec.base.copy B
        (kemtls_spec.crypto.Encapsulation.ciphertext
          (kemtls_spec.server.Pending.share pending))))));
  let
    extensions : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) ←
    (kemtls_spec.base.list.Impl.push_if
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
      (← (kemtls_spec.base.list.Impl.push_if
        (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
        (← (kemtls_spec.base.list.Impl.push_if
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.base.list.Impl.of
            (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
            (← (kemtls_spec.extension.extension B
              kemtls_spec.extension.KEY_SHARE
              (kemtls_spec.extension.Body.KeyShare share)))))
          (← (kemtls_spec.alert.is_present B (Terms.ss_s terms)))
          (← (kemtls_spec.extension.extension B
            (kemtls_spec.profile.Profile.stored_auth_key profile)
            kemtls_spec.extension.Body.StoredKeyAccepted))))
        (← (kemtls_spec.alert.is_present B (Terms.early_certificate terms)))
        (← (kemtls_spec.extension.extension B
          (kemtls_spec.profile.Profile.early_auth profile)
          kemtls_spec.extension.Body.Empty))))
      (← ((Terms.early_data terms)
        &&? (kemtls_spec.profile.Profile.early_data_in_server_hello profile)))
      (← (kemtls_spec.extension.extension B
        kemtls_spec.extension.EARLY_DATA
        kemtls_spec.extension.Body.Empty)));
  let hello : (kemtls_spec.message.Message B) ←
    (server_hello B
      (kemtls_spec.server.Randomness.random randomness)
      (kemtls_spec.server.Pending.hello pending)
      suite
      extensions);
  match (← (kemtls_spec.handshake.encode B C c profile hello)) with
    | (core_models.result.Result.Ok  hello) => do
      let session : (kemtls_spec.handshake.Session B) :=
        (kemtls_spec.handshake.Session.mk
          (suite := suite)
          (group := (kemtls_spec.server.Pending.group pending))
          (retried := (kemtls_spec.server.Pending.retried pending))
          (stored_key_accepted := (← (kemtls_spec.alert.is_present B
            (Terms.ss_s terms))))
          (early_data_offered := (← (kemtls_spec.extension.has B
            (kemtls_spec.message.ClientHello.extensions
              (kemtls_spec.server.Pending.hello pending))
            kemtls_spec.extension.EARLY_DATA)))
          (early_data_accepted := (Terms.early_data terms))
          (client_authenticated := false)
          (server_name := (← (kemtls_spec.base.copied B
            (← (kemtls_spec.extension.host_name B
              (kemtls_spec.message.ClientHello.extensions
                (kemtls_spec.server.Pending.hello pending)))))))
          (protocol := (← (kemtls_spec.base.copy (core_models.option.Option B)
            (kemtls_spec.server.Choice.protocol
              (kemtls_spec.server.Pending.choice pending)))))
          (own_key := (core_models.option.Option.Some
            (← (kemtls_spec.base.copy B
              (kemtls_spec.crypto.PublicKey.key
                (kemtls_spec.crypto.Identity.public_key
                  (Terms.identity terms)))))))
          (peer_chain := (← (kemtls_spec.base.list.Impl.empty
            (kemtls_spec.message.CertificateEntry B)
            rust_primitives.hax.Tuple0.mk))));
      let transcript : B ←
        (kemtls_spec.crypto.Crypto.absorb
          C
          B c (← (transcript_before_hello B C c pending terms)) hello);
      let early_input : B ← (early_input B C c suite terms);
      let ⟨progress, write_key, accepted⟩ ←
        (kemtls_spec.handshake.enter_handshake B C
          c
          session
          transcript
          early_input
          (kemtls_spec.crypto.Encapsulation.secret
            (kemtls_spec.server.Pending.share pending)));
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.push_if (kemtls_spec.output.Output B)
              (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
                (kemtls_spec.output.Output.Send
                  kemtls_spec.output.Epoch.Plaintext
                  hello)))
              (← ((← (!? (kemtls_spec.server.Pending.retried pending)))
                &&? (← (!? (← (kemtls_spec.crypto.is_empty B C
                  c
                  (kemtls_spec.message.ClientHello.session_id
                    (kemtls_spec.server.Pending.hello pending))))))))
              kemtls_spec.output.Output.SendChangeCipherSpec))
            accepted))
          (kemtls_spec.output.Output.WriteKey write_key));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk progress outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.answer


namespace kemtls_spec.server.stored_key

--  P9, P11. The replay filter is asked last, since it remembers what it is asked.
@[spec]
def accepts_early_data
    (B : Type)
    (C : Type)
    [trait_constr_accepts_early_data_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_accepts_early_data_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (pending : (kemtls_spec.server.Pending B))
    (early_auth_accepted : Bool) :
    RustM Bool := do
  let
    offered : (kemtls_spec.base.list.List
      (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) :=
    (kemtls_spec.message.ClientHello.extensions
      (kemtls_spec.server.Pending.hello pending));
  let early_auth_declined : Bool ←
    ((← (kemtls_spec.extension.has B
        offered
        (kemtls_spec.profile.Profile.early_auth
          (kemtls_spec.server.Config.profile config))))
      &&? (← (!? early_auth_accepted)));
  ((← ((← ((← ((← (kemtls_spec.extension.has B
            offered
            kemtls_spec.extension.EARLY_DATA))
          &&? (kemtls_spec.server.Config.early_data config)))
        &&? (kemtls_spec.server.Choice.is_first_suite
          (kemtls_spec.server.Pending.choice pending))))
      &&? (← (!? early_auth_declined))))
    &&? (← (kemtls_spec.crypto.Crypto.is_first_use
      C
      B c (kemtls_spec.server.Pending.raw pending))))

end kemtls_spec.server.stored_key


namespace kemtls_spec.server

--  A stored key that the server knows.
structure KnownKey (B : Type) where
  identity : (kemtls_spec.crypto.Identity B)
  ss_s : B

inductive State (B : Type) : Type
| WaitClientHello : State (B : Type)
| WaitSecondClientHello : (Retry B) -> State (B : Type)
| WaitEarlyCertificate : (Pending B) -> (KnownKey B) -> State (B : Type)
| WaitKemEncapsulation : (kemtls_spec.handshake.Progress B) ->
    (kemtls_spec.crypto.Identity B) -> State (B : Type)
| WaitCertificate : (kemtls_spec.handshake.Progress B) -> State (B : Type)
| --  With `exp master`.
    WaitEndOfEarlyData : (kemtls_spec.handshake.Progress B) -> B -> State
  (B : Type)
| --  With `exp master` in PDK, where the server's Finished comes first.
    WaitFinished : (kemtls_spec.handshake.Progress B) ->
    (core_models.option.Option B) -> State (B : Type)
| Connected : (kemtls_spec.connected.Connection B) -> State (B : Type)
| Failed : kemtls_spec.alert.Refusal -> State (B : Type)

end kemtls_spec.server


namespace kemtls_spec.endpoint

--  The configuration and the randomness are dropped with the handshake.
inductive Phase (B : Type) : Type
| Client : (ClientInputs B) -> (kemtls_spec.client.State B) -> Phase (B : Type)
| Server : (ServerInputs B) -> (kemtls_spec.server.State B) -> Phase (B : Type)
| Connected : (kemtls_spec.connected.Connection B) -> Phase (B : Type)
| Failed : Failure -> Phase (B : Type)

end kemtls_spec.endpoint


namespace kemtls_spec.endpoint.messages

@[spec]
def awaits_early_certificate (B : Type)
    (phase : (kemtls_spec.endpoint.Phase B)) :
    RustM Bool := do
  match phase with
    | (kemtls_spec.endpoint.Phase.Server  _ state) => do
      match state with
        | (kemtls_spec.server.State.WaitEarlyCertificate  _ _) => do (pure true)
        | _ => do (pure false)
    | _ => do (pure false)

--  Whether the peer's next record may be under another key (RFC 9846, section 5.1).
@[spec]
def ends_epoch (B : Type)
    (settings : kemtls_spec.endpoint.Settings)
    (phase : (kemtls_spec.endpoint.Phase B))
    (sent : u8) :
    RustM Bool := do
  let by_role : Bool ←
    match (kemtls_spec.endpoint.Settings.role settings) with
      | (kemtls_spec.key_schedule.Role.Client ) => do
        (sent ==? kemtls_spec.message.CERTIFICATE)
      | (kemtls_spec.key_schedule.Role.Server ) => do
        ((← (sent
            ==? (kemtls_spec.profile.Profile.kem_encapsulation_type
              (kemtls_spec.endpoint.Settings.profile settings))))
          ||? (← ((← (sent ==? kemtls_spec.message.CERTIFICATE))
            &&? (← (awaits_early_certificate B phase)))));
  let is_hello : Bool ←
    ((← (sent ==? kemtls_spec.message.CLIENT_HELLO))
      ||? (← (sent ==? kemtls_spec.message.SERVER_HELLO)));
  ((← ((← ((← (by_role ||? is_hello))
        ||? (← (sent ==? kemtls_spec.message.END_OF_EARLY_DATA))))
      ||? (← (sent ==? kemtls_spec.message.FINISHED))))
    ||? (← (sent ==? kemtls_spec.message.KEY_UPDATE)))

abbrev Stepped (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (kemtls_spec.endpoint.Phase B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    kemtls_spec.alert.Refusal)

@[spec]
def client_phase (B : Type)
    (inputs : (kemtls_spec.endpoint.ClientInputs B))
    (state : (kemtls_spec.client.State B)) :
    RustM
    (core_models.result.Result
      (kemtls_spec.endpoint.Phase B)
      kemtls_spec.alert.Refusal)
    := do
  match state with
    | (kemtls_spec.client.State.Failed  refusal) => do
      (pure (core_models.result.Result.Err refusal))
    | (kemtls_spec.client.State.Connected  connection) => do
      (pure (core_models.result.Result.Ok
        (kemtls_spec.endpoint.Phase.Connected connection)))
    | waiting => do
      (pure (core_models.result.Result.Ok
        (kemtls_spec.endpoint.Phase.Client inputs waiting)))

@[spec]
def step_client
    (B : Type)
    (C : Type)
    [trait_constr_step_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_client_i0 : core_models.clone.Clone B ]
    [trait_constr_step_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (inputs : (kemtls_spec.endpoint.ClientInputs B))
    (state : (kemtls_spec.client.State B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Phase B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨state, outputs⟩ ←
    (kemtls_spec.client.step B C
      c
      (kemtls_spec.endpoint.ClientInputs.config inputs)
      (kemtls_spec.endpoint.ClientInputs.randomness inputs)
      state
      raw);
  match (← (client_phase B inputs state)) with
    | (core_models.result.Result.Ok  phase) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk phase outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def server_phase (B : Type)
    (inputs : (kemtls_spec.endpoint.ServerInputs B))
    (state : (kemtls_spec.server.State B)) :
    RustM
    (core_models.result.Result
      (kemtls_spec.endpoint.Phase B)
      kemtls_spec.alert.Refusal)
    := do
  match state with
    | (kemtls_spec.server.State.Failed  refusal) => do
      (pure (core_models.result.Result.Err refusal))
    | (kemtls_spec.server.State.Connected  connection) => do
      (pure (core_models.result.Result.Ok
        (kemtls_spec.endpoint.Phase.Connected connection)))
    | waiting => do
      (pure (core_models.result.Result.Ok
        (kemtls_spec.endpoint.Phase.Server inputs waiting)))

end kemtls_spec.endpoint.messages


namespace kemtls_spec.endpoint

structure Endpoint (B : Type) where
  phase : (Phase B)
  reader : (kemtls_spec.record.reader.Reader B)
  writer : (kemtls_spec.record.writer.Writer B)

end kemtls_spec.endpoint


namespace kemtls_spec.endpoint.messages

--  What [`super::Input::Message`] would take, if anything is there to take or to refuse.
@[spec]
def next_message (B : Type)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B)) :
    RustM
    (core_models.option.Option
      (core_models.result.Result
        kemtls_spec.record.reassembly.Reassembled
        kemtls_spec.alert.Refusal))
    := do
  match
    (← (kemtls_spec.record.reassembly.first_message
      (kemtls_spec.endpoint.Settings.limits settings)
      (kemtls_spec.record.reader.Reader.fragments
        (kemtls_spec.endpoint.Endpoint.reader endpoint))))
  with
    | (core_models.option.Option.Some  (core_models.result.Result.Ok  message))
      => do
      if
      (← ((← (kemtls_spec.base.bytes.Impl.is_empty
          (kemtls_spec.record.reassembly.Reassembled.rest message)))
        ||? (← (!? (← (ends_epoch B
          settings
          (kemtls_spec.endpoint.Endpoint.phase endpoint)
          (kemtls_spec.record.reassembly.Reassembled.message_type message)))))))
      then do
        (pure (core_models.option.Option.Some
          (core_models.result.Result.Ok message)))
      else do
        (pure (core_models.option.Option.Some
          (core_models.result.Result.Err
            (← (kemtls_spec.record.reader.spans_key_change
              rust_primitives.hax.Tuple0.mk)))))
    | other => do (pure other)

@[spec]
def written (B : Type)
    (phase : (kemtls_spec.endpoint.Phase B))
    (reader : (kemtls_spec.record.reader.Reader B))
    (actions : (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
    (writing :
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.record.writer.Writer B)
        (core_models.option.Option (kemtls_spec.record.writer.Batch B)))
      kemtls_spec.alert.Refusal)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match writing with
    | (core_models.result.Result.Ok  ⟨writer, batch⟩) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.endpoint.Endpoint.mk
            (phase := phase)
            (reader := reader)
            (writer := writer))
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.endpoint.Action B)
            actions
            (← (kemtls_spec.endpoint.sending B batch)))))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def write_with (B : Type)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (actions : (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
    (key : (kemtls_spec.output.TrafficKey B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.record.writer.change_write_key B
      (kemtls_spec.endpoint.Endpoint.writer endpoint)
      key))
  with
    | (core_models.result.Result.Ok  writer) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {endpoint with writer := writer}
          actions)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_with (B : Type)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (actions : (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
    (key : (kemtls_spec.output.TrafficKey B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.record.reader.change_read_key B
      (kemtls_spec.endpoint.Endpoint.reader endpoint)
      key))
  with
    | (core_models.result.Result.Ok  reader) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {endpoint with reader := reader}
          actions)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def apply
    (B : Type)
    (C : Type)
    [trait_constr_apply_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_apply_i0 : core_models.clone.Clone B ]
    [trait_constr_apply_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_apply_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (done :
    (rust_primitives.hax.Tuple2
      (kemtls_spec.endpoint.Endpoint B)
      (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B))))
    (output : (kemtls_spec.output.Output B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨endpoint, actions⟩ := done;
  let {phase := phase, reader := reader, writer := writer} := endpoint;
  match output with
    | (kemtls_spec.output.Output.Send  epoch raw) => do
      let
        writing : (core_models.result.Result
          (rust_primitives.hax.Tuple2
            (kemtls_spec.record.writer.Writer B)
            (core_models.option.Option (kemtls_spec.record.writer.Batch B)))
          kemtls_spec.alert.Refusal) ←
        (kemtls_spec.record.writer.write_message B
          (kemtls_spec.endpoint.Settings.limits settings)
          writer
          epoch
          (← (kemtls_spec.crypto.Crypto.bytes_of C B c raw)));
      (written B phase reader actions writing)
    | (kemtls_spec.output.Output.SendChangeCipherSpec ) => do
      (written B
        phase
        reader
        actions
        (← (kemtls_spec.record.writer.write_change_cipher_spec B writer)))
    | (kemtls_spec.output.Output.Secret  name secret) => do
      let endpoint : (kemtls_spec.endpoint.Endpoint B) :=
        (kemtls_spec.endpoint.Endpoint.mk
          (phase := phase)
          (reader := reader)
          (writer := writer));
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          endpoint
          (← (kemtls_spec.base.list.Impl.push (kemtls_spec.endpoint.Action B)
            actions
            (kemtls_spec.endpoint.Action.Secret name secret))))))
    | (kemtls_spec.output.Output.WriteKey  key) => do
      (write_with B
        (kemtls_spec.endpoint.Endpoint.mk
          (phase := phase)
          (reader := reader)
          (writer := writer))
        actions
        key)
    | (kemtls_spec.output.Output.ReadKey  key) => do
      (read_with B
        (kemtls_spec.endpoint.Endpoint.mk
          (phase := phase)
          (reader := reader)
          (writer := writer))
        actions
        key)
    | (kemtls_spec.output.Output.DropEarlyKeys ) => do
      let writer : (kemtls_spec.record.writer.Writer B) ←
        (kemtls_spec.record.writer.drop_write_key B writer);
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.endpoint.Endpoint.mk
            (phase := phase)
            (reader := reader)
            (writer := writer))
          actions)))
    | (kemtls_spec.output.Output.SkipEarlyRecords ) => do
      let reader : (kemtls_spec.record.reader.Reader B) :=
        {reader with skipped := (core_models.option.Option.Some (0 : usize))};
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.endpoint.Endpoint.mk
            (phase := phase)
            (reader := reader)
            (writer := writer))
          actions)))

@[spec]
def carry_out
    (B : Type)
    (C : Type)
    [trait_constr_carry_out_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_carry_out_i0 : core_models.clone.Clone B ]
    [trait_constr_carry_out_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_carry_out_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B))) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  (kemtls_spec.base.list.try_fold
    (kemtls_spec.output.Output B)
    (rust_primitives.hax.Tuple2
      (kemtls_spec.endpoint.Endpoint B)
      (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
    kemtls_spec.alert.Refusal
    ((rust_primitives.hax.Tuple2
      (kemtls_spec.endpoint.Endpoint B)
      (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B))) ->
    (kemtls_spec.output.Output B) ->
    RustM (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal))
    outputs
    (rust_primitives.hax.Tuple2.mk
      endpoint
      (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.endpoint.Action B)
        rust_primitives.hax.Tuple0.mk)))
    (fun done output =>
      (do
      (apply B C c settings done output) :
      RustM
      (core_models.result.Result
        (rust_primitives.hax.Tuple2
          (kemtls_spec.endpoint.Endpoint B)
          (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
        kemtls_spec.alert.Refusal))))

end kemtls_spec.endpoint.messages


namespace kemtls_spec.endpoint

abbrev Transition (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (Endpoint B)
      (kemtls_spec.base.list.List (Action B)))
    kemtls_spec.alert.Refusal)

@[spec]
def begin (B : Type) (phase : (Phase B)) : RustM (Endpoint B) := do
  (pure (Endpoint.mk
    (phase := phase)
    (reader := (← (kemtls_spec.record.reader.new_reader B
      rust_primitives.hax.Tuple0.mk)))
    (writer := (← (kemtls_spec.record.writer.new_writer B
      rust_primitives.hax.Tuple0.mk)))))

--  With the first flight.
@[spec]
def start_client
    (B : Type)
    (C : Type)
    [trait_constr_start_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_start_client_i0 : core_models.clone.Clone B ]
    [trait_constr_start_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_start_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : Settings)
    (inputs : (ClientInputs B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨state, outputs⟩ ←
    (kemtls_spec.client.start B C
      c
      (ClientInputs.config inputs)
      (ClientInputs.randomness inputs));
  match (← (kemtls_spec.endpoint.messages.client_phase B inputs state)) with
    | (core_models.result.Result.Ok  phase) => do
      (kemtls_spec.endpoint.messages.carry_out B C
        c
        settings
        (← (begin B phase))
        outputs)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def start_server (B : Type) (inputs : (ServerInputs B)) :
    RustM (Endpoint B) := do
  (begin B (Phase.Server inputs kemtls_spec.server.State.WaitClientHello))

@[spec]
def fail (B : Type) (failure : Failure) : RustM (Endpoint B) := do
  let endpoint : (Endpoint B) ← (begin B (Phase.Failed failure));
  let endpoint : (Endpoint B) :=
    {endpoint with writer := {(Endpoint.writer endpoint) with closed := true}};
  (pure endpoint)

--  Nothing follows a failure, and nothing is read after close_notify.
@[spec]
def is_ignored (B : Type) (endpoint : (Endpoint B)) (input : Input) :
    RustM Bool := do
  match (rust_primitives.hax.Tuple2.mk (Endpoint.phase endpoint) input) with
    | ⟨(Phase.Failed  _), _⟩ => do (pure true)
    | ⟨_, (Input.Record  _)⟩ => do
      (pure (kemtls_spec.record.reader.Reader.closed
        (Endpoint.reader endpoint)))
    | ⟨_, (Input.EndOfStream )⟩ => do
      (pure (kemtls_spec.record.reader.Reader.closed
        (Endpoint.reader endpoint)))
    | _ => do (pure false)

@[spec]
def is_connected (B : Type) (phase : (Phase B)) : RustM Bool := do
  match phase with
    | (Phase.Connected  _) => do (pure true)
    | _ => do (pure false)

--  RFC 9846, section 5: ChangeCipherSpec may come only now.
@[spec]
def is_in_handshake (B : Type) (phase : (Phase B)) : RustM Bool := do
  match phase with
    | (Phase.Client  _ _) => do (pure true)
    | (Phase.Server  _ state) => do
      (!? (← match state with
        | (kemtls_spec.server.State.WaitClientHello ) => do (pure true)
        | _ => do (pure false)))
    | _ => do (pure false)

--  Before the handshake is complete, close_notify is a failure too.
@[spec]
def read_alert (B : Type) (endpoint : (Endpoint B)) (description : u8) :
    RustM (Endpoint B) := do
  if
  (← ((← (description ==? kemtls_spec.record.CLOSE_NOTIFY))
    &&? (← (is_connected B (Endpoint.phase endpoint))))) then do
    let reader : (kemtls_spec.record.reader.Reader B) :=
      {(Endpoint.reader endpoint) with closed := true};
    (pure {endpoint with reader := reader})
  else do
    (fail B (Failure.Received description))

@[spec]
def deliver (B : Type) (endpoint : (Endpoint B)) (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.require
      (← (is_connected B (Endpoint.phase endpoint)))
      (← (kemtls_spec.record.reader.data_before_finished
        rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  _) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          endpoint
          (← (kemtls_spec.base.list.Impl.of (Action B)
            (Action.Deliver length))))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def send_data
    (B : Type)
    [trait_constr_send_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_send_data_i0 : core_models.clone.Clone B ]
    (settings : Settings)
    (endpoint : (Endpoint B))
    (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.record.writer.write_data B
      (Settings.limits settings)
      (Endpoint.writer endpoint)
      length))
  with
    | (core_models.result.Result.Ok  ⟨writer, batch⟩) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {endpoint with writer := writer}
          (← (sending B batch)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def update_keys
    (B : Type)
    (C : Type)
    [trait_constr_update_keys_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_update_keys_i0 : core_models.clone.Clone B ]
    [trait_constr_update_keys_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_update_keys_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : Settings)
    (endpoint : (Endpoint B))
    (request_update : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  let limits : kemtls_spec.record.Limits := (Settings.limits settings);
  match
    (← (kemtls_spec.record.writer.write_key_update B C
      c
      (Settings.profile settings)
      limits
      (Endpoint.writer endpoint)
      request_update))
  with
    | (core_models.result.Result.Ok  ⟨writer, batch⟩) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          {endpoint with writer := writer}
          (← (sending B batch)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.endpoint


namespace kemtls_spec.endpoint.messages

--  RFC 9846, section 4.7.3.
@[spec]
def follow_key_update
    (B : Type)
    (C : Type)
    [trait_constr_follow_key_update_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_follow_key_update_i0 : core_models.clone.Clone B ]
    [trait_constr_follow_key_update_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_follow_key_update_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (requested : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.record.reader.update_read_key B C
      c
      (kemtls_spec.endpoint.Endpoint.reader endpoint)))
  with
    | (core_models.result.Result.Ok  reader) => do
      let endpoint : (kemtls_spec.endpoint.Endpoint B) :=
        {endpoint with reader := reader};
      let endpoint : (kemtls_spec.endpoint.Endpoint B) :=
        {endpoint
        with writer := {(kemtls_spec.endpoint.Endpoint.writer endpoint)
        with awaits_update := false}};
      if
      (← (requested
        &&? (← (kemtls_spec.record.writer.may_update B
          (kemtls_spec.endpoint.Endpoint.writer endpoint))))) then do
        (kemtls_spec.endpoint.update_keys B C c settings endpoint false)
      else do
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            endpoint
            (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.endpoint.Action B)
              rust_primitives.hax.Tuple0.mk)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def after_handshake
    (B : Type)
    (C : Type)
    [trait_constr_after_handshake_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_after_handshake_i0 : core_models.clone.Clone B ]
    [trait_constr_after_handshake_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_after_handshake_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.connected.read_notice B C
      c
      (kemtls_spec.endpoint.Settings.profile settings)
      (kemtls_spec.endpoint.Settings.role settings)
      raw))
  with
    | (core_models.result.Result.Ok  notice) => do
      match notice with
        | (kemtls_spec.connected.Notice.Nothing ) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk
              endpoint
              (← (kemtls_spec.base.list.Impl.empty
                (kemtls_spec.endpoint.Action B)
                rust_primitives.hax.Tuple0.mk)))))
        | (kemtls_spec.connected.Notice.KeyUpdate  requested) => do
          (follow_key_update B C c settings endpoint requested)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.endpoint.messages


namespace kemtls_spec.endpoint

--  An application key that has reached its limit is updated instead, and the caller writes again.
--  The key of 0-RTT data cannot be, so that data ends there.
@[spec]
def write
    (B : Type)
    (C : Type)
    [trait_constr_write_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_write_i0 : core_models.clone.Clone B ]
    [trait_constr_write_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_write_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : Settings)
    (endpoint : (Endpoint B))
    (length : usize) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  let writer : (kemtls_spec.record.writer.Writer B) :=
    (Endpoint.writer endpoint);
  if
  (← ((← (kemtls_spec.record.protection.is_application
      (← (kemtls_spec.record.protection.epoch_of B
        (kemtls_spec.record.writer.Writer.protection writer)))))
    &&? (← ((← (kemtls_spec.record.writer.records_left B
        (Settings.limits settings)
        writer))
      ==? (0 : u64))))) then do
    (update_keys B C c settings endpoint false)
  else do
    (send_data B settings endpoint length)

@[spec]
def close
    (B : Type)
    [trait_constr_close_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_close_i0 : core_models.clone.Clone B ]
    (settings : Settings)
    (endpoint : (Endpoint B)) :
    RustM
    (rust_primitives.hax.Tuple2
      (Endpoint B)
      (kemtls_spec.base.list.List (Action B)))
    := do
  let spare : (kemtls_spec.record.writer.Writer B) ←
    (alert_writer B
      (Endpoint.reader endpoint)
      (← (kemtls_spec.base.copy (kemtls_spec.record.writer.Writer B)
        (Endpoint.writer endpoint))));
  let alert : (core_models.option.Option (kemtls_spec.record.writer.Batch B)) ←
    (kemtls_spec.record.writer.write_alert B
      (Settings.limits settings)
      spare
      WARNING
      kemtls_spec.record.CLOSE_NOTIFY);
  let endpoint : (Endpoint B) := endpoint;
  let endpoint : (Endpoint B) :=
    {endpoint with writer := {(Endpoint.writer endpoint) with closed := true}};
  (pure (rust_primitives.hax.Tuple2.mk endpoint (← (sending B alert))))

end kemtls_spec.endpoint


namespace kemtls_spec.server.finish

@[spec]
def S3_encapsulate_to_client
    (B : Type)
    (C : Type)
    [trait_constr_S3_encapsulate_to_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S3_encapsulate_to_client_i0 : core_models.clone.Clone B ]
    [trait_constr_S3_encapsulate_to_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S3_encapsulate_to_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (progress : (kemtls_spec.handshake.Progress B))
    (chain :
    (kemtls_spec.base.list.List (kemtls_spec.message.CertificateEntry B))) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (← (encapsulate_to_client B C c config randomness chain)) with
    | (core_models.result.Result.Ok  ss_c) => do
      let epoch : kemtls_spec.output.Epoch :=
        kemtls_spec.output.Epoch.AuthenticatedHandshake;
      match (← (send_encapsulation B C c config progress epoch chain ss_c)) with
        | (core_models.result.Result.Ok  ⟨progress, outputs⟩) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk
              (kemtls_spec.server.State.WaitFinished
                progress
                core_models.option.Option.None)
              outputs)))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  Checks the client's Finished, and sends the server's.
@[spec]
def S4_confirm_client
    (B : Type)
    (C : Type)
    [trait_constr_S4_confirm_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S4_confirm_client_i0 : core_models.clone.Clone B ]
    [trait_constr_S4_confirm_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S4_confirm_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (verify_data : B)
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.verify_finished B C
      c
      (kemtls_spec.server.Config.profile config)
      kemtls_spec.key_schedule.Role.Client
      progress
      verify_data))
  with
    | (core_models.result.Result.Ok  verified) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      let ⟨read_key, client_accepted⟩ ←
        (kemtls_spec.connected.client_application_key B C c progress);
      let epoch : kemtls_spec.output.Epoch :=
        kemtls_spec.output.Epoch.AuthenticatedHandshake;
      match
        (← (kemtls_spec.handshake.send_finished B C
          c
          (kemtls_spec.server.Config.profile config)
          kemtls_spec.key_schedule.Role.Server
          epoch
          progress))
      with
        | (core_models.result.Result.Ok  ⟨progress, sent⟩) => do
          let ⟨write_key, exporter, server_accepted⟩ ←
            (kemtls_spec.connected.server_secrets B C c progress);
          let
            outputs : (kemtls_spec.base.list.List
              (kemtls_spec.output.Output B)) ←
            (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
              (← (kemtls_spec.base.list.Impl.concat
                (kemtls_spec.output.Output B)
                (← (kemtls_spec.base.list.Impl.concat
                  (kemtls_spec.output.Output B)
                  (← (kemtls_spec.base.list.Impl.push
                    (kemtls_spec.output.Output B)
                    (← (kemtls_spec.base.list.Impl.concat
                      (kemtls_spec.output.Output B) verified client_accepted))
                    (kemtls_spec.output.Output.ReadKey read_key)))
                  sent))
                server_accepted))
              (kemtls_spec.output.Output.WriteKey write_key));
          let ⟨connection, resumption⟩ ←
            (kemtls_spec.connected.connect B C c progress exporter);
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk
              (kemtls_spec.server.State.Connected connection)
              (← (kemtls_spec.base.list.Impl.concat
                (kemtls_spec.output.Output B) outputs resumption)))))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  RFC 9846, section 4.6.
@[spec]
def end_early_data
    (B : Type)
    (C : Type)
    [trait_constr_end_early_data_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_end_early_data_i0 : core_models.clone.Clone B ]
    [trait_constr_end_early_data_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_end_early_data_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (progress : (kemtls_spec.handshake.Progress B))
    (exporter : B)
    (raw : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.server.State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
    (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
      (kemtls_spec.output.Output.ReadKey
        (← (kemtls_spec.base.copy (kemtls_spec.output.TrafficKey B)
          (kemtls_spec.handshake.Progress.client_handshake_key progress)))));
  let progress : (kemtls_spec.handshake.Progress B) ←
    (kemtls_spec.handshake.record B C c progress raw);
  (pure (rust_primitives.hax.Tuple2.mk
    (kemtls_spec.server.State.WaitFinished
      progress
      (core_models.option.Option.Some exporter))
    outputs))

--  Checks the client's Finished.
@[spec]
def S2P_confirm_client
    (B : Type)
    (C : Type)
    [trait_constr_S2P_confirm_client_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S2P_confirm_client_i0 : core_models.clone.Clone B ]
    [trait_constr_S2P_confirm_client_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S2P_confirm_client_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (exporter : B)
    (verify_data : B)
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.handshake.verify_finished B C
      c
      (kemtls_spec.server.Config.profile config)
      kemtls_spec.key_schedule.Role.Client
      progress
      verify_data))
  with
    | (core_models.result.Result.Ok  verified) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      let ⟨read_key, accepted⟩ ←
        (kemtls_spec.connected.client_application_key B C c progress);
      let outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
        (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            verified
            accepted))
          (kemtls_spec.output.Output.ReadKey read_key));
      let ⟨connection, resumption⟩ ←
        (kemtls_spec.connected.connect B C c progress exporter);
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk
          (kemtls_spec.server.State.Connected connection)
          (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
            outputs
            resumption)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.finish


namespace kemtls_spec.server.hello

--  RFC 9846, section 4.2.4.
@[spec]
def S1R_request_retry
    (B : Type)
    (C : Type)
    [trait_constr_S1R_request_retry_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S1R_request_retry_i0 : core_models.clone.Clone B ]
    [trait_constr_S1R_request_retry_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S1R_request_retry_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (hello : (kemtls_spec.message.ClientHello B))
    (suite : u16)
    (common_group : (core_models.option.Option u16))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present u16
      common_group
      (← (kemtls_spec.alert.refusal
        kemtls_spec.alert.Alert.HandshakeFailure
        "we have no key-exchange group in common"))))
  with
    | (core_models.result.Result.Ok  group) => do
      let cookie : (core_models.option.Option B) ←
        (own_cookie B config randomness);
      let
        extensions : (kemtls_spec.base.list.List
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))) ←
        (kemtls_spec.base.list.Impl.concat
          (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
          (← (kemtls_spec.base.list.Impl.of
            (kemtls_spec.base.list.Entry (kemtls_spec.extension.Body B))
            (← (kemtls_spec.extension.extension B
              kemtls_spec.extension.KEY_SHARE
              (kemtls_spec.extension.Body.Code group)))))
          (← (kemtls_spec.extension.cookie_extension B cookie)));
      let request : (kemtls_spec.message.Message B) ←
        (kemtls_spec.server.answer.server_hello B
          (← (kemtls_spec.crypto.Crypto.literal
            C
            B
            c
            (← (kemtls_spec.message.retry_random
              rust_primitives.hax.Tuple0.mk))))
          hello
          suite
          extensions);
      match
        (← (kemtls_spec.handshake.encode B C
          c
          (kemtls_spec.server.Config.profile config)
          request))
      with
        | (core_models.result.Result.Ok  request) => do
          match
            (← (kemtls_spec.handshake.retried_transcript B C
              c
              (kemtls_spec.server.Config.profile config)
              suite
              raw
              request))
          with
            | (core_models.result.Result.Ok  transcript) => do
              let
                outputs : (kemtls_spec.base.list.List
                  (kemtls_spec.output.Output B)) ←
                (kemtls_spec.base.list.Impl.push_if
                  (kemtls_spec.output.Output B)
                  (← (kemtls_spec.base.list.Impl.push_if
                    (kemtls_spec.output.Output B)
                    (← (kemtls_spec.base.list.Impl.of
                      (kemtls_spec.output.Output B)
                      (kemtls_spec.output.Output.Send
                        kemtls_spec.output.Epoch.Plaintext
                        request)))
                    (← (!? (← (kemtls_spec.crypto.is_empty B C
                      c
                      (kemtls_spec.message.ClientHello.session_id hello)))))
                    kemtls_spec.output.Output.SendChangeCipherSpec))
                  (← (kemtls_spec.server.answer.offers_early_records B
                    (kemtls_spec.server.Config.profile config)
                    hello))
                  kemtls_spec.output.Output.SkipEarlyRecords);
              let retry : (kemtls_spec.server.Retry B) :=
                (kemtls_spec.server.Retry.mk
                  (first_hello := hello)
                  (transcript := transcript)
                  (suite := suite)
                  (group := group)
                  (cookie := (← (kemtls_spec.base.copied B cookie))));
              (pure (core_models.result.Result.Ok
                (rust_primitives.hax.Tuple2.mk
                  (kemtls_spec.server.State.WaitSecondClientHello retry)
                  outputs)))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.hello


namespace kemtls_spec.server.stored_key

--  ServerHello, EncryptedExtensions, KEMEncapsulation and Finished. Data may follow at once, to a
--  client that is at most implicitly authenticated.
@[spec]
def S1P_answer_stored_key
    (B : Type)
    (C : Type)
    [trait_constr_S1P_answer_stored_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S1P_answer_stored_key_i0 : core_models.clone.Clone B ]
    [trait_constr_S1P_answer_stored_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S1P_answer_stored_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (known : (kemtls_spec.server.KnownKey B))
    (early_client : (core_models.option.Option (EarlyClient B)))
    (unread : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let early_data : Bool ←
    (accepts_early_data B C
      c
      config
      pending
      (← (kemtls_spec.alert.is_present (EarlyClient B) early_client)));
  let terms : (kemtls_spec.server.answer.Terms B) :=
    (kemtls_spec.server.answer.Terms.mk
      (identity := (kemtls_spec.server.KnownKey.identity known))
      (ss_s := (core_models.option.Option.Some
        (kemtls_spec.server.KnownKey.ss_s known)))
      (early_certificate := (← (certificate_of B early_client)))
      (early_data := early_data));
  match
    (← (kemtls_spec.server.answer.send_server_hello B C
      c
      config
      randomness
      pending
      terms))
  with
    | (core_models.result.Result.Ok  ⟨progress, hello⟩) => do
      match
        (← (kemtls_spec.server.answer.send_encrypted_extensions B C
          c
          config
          progress
          (kemtls_spec.server.KnownKey.identity known)))
      with
        | (core_models.result.Result.Ok  ⟨progress, extensions⟩) => do
          match
            (← (authenticate_early_client B C c config progress early_client))
          with
            | (core_models.result.Result.Ok  ⟨progress, main⟩) => do
              match
                (← (kemtls_spec.handshake.send_finished B C
                  c
                  (kemtls_spec.server.Config.profile config)
                  kemtls_spec.key_schedule.Role.Server
                  kemtls_spec.output.Epoch.Handshake
                  progress))
              with
                | (core_models.result.Result.Ok  ⟨progress, finished⟩) => do
                  let ⟨write_key, exporter, accepted⟩ ←
                    (kemtls_spec.connected.server_secrets B C c progress);
                  let
                    outputs : (kemtls_spec.base.list.List
                      (kemtls_spec.output.Output B)) ←
                    (kemtls_spec.base.list.Impl.push
                      (kemtls_spec.output.Output B)
                      (← (kemtls_spec.base.list.Impl.concat
                        (kemtls_spec.output.Output B)
                        (← (kemtls_spec.base.list.Impl.concat
                          (kemtls_spec.output.Output B)
                          (← (kemtls_spec.base.list.Impl.concat
                            (kemtls_spec.output.Output B)
                            (← (kemtls_spec.base.list.Impl.concat
                              (kemtls_spec.output.Output B)
                              (← (kemtls_spec.base.list.Impl.concat
                                (kemtls_spec.output.Output B)
                                (← (kemtls_spec.base.list.Impl.of
                                  (kemtls_spec.output.Output B)
                                  (← (kemtls_spec.handshake.accept B
                                    kemtls_spec.output.SecretName.SSs
                                    (kemtls_spec.server.KnownKey.ss_s known)))))
                                hello))
                              extensions))
                            main))
                          finished))
                        accepted))
                      (kemtls_spec.output.Output.WriteKey write_key));
                  if early_data then do
                    let hello_hash : B ←
                      (kemtls_spec.crypto.Crypto.digest
                        C
                        B c (kemtls_spec.server.Pending.transcript pending));
                    let ⟨key, accepted⟩ ←
                      (kemtls_spec.handshake.early_data_key B C
                        c
                        (kemtls_spec.server.Choice.suite
                          (kemtls_spec.server.Pending.choice pending))
                        (kemtls_spec.server.KnownKey.ss_s known)
                        hello_hash);
                    let
                      outputs : (kemtls_spec.base.list.List
                        (kemtls_spec.output.Output B)) ←
                      (kemtls_spec.base.list.Impl.push
                        (kemtls_spec.output.Output B)
                        (← (kemtls_spec.base.list.Impl.concat
                          (kemtls_spec.output.Output B) outputs accepted))
                        (kemtls_spec.output.Output.ReadKey key));
                    (pure (core_models.result.Result.Ok
                      (rust_primitives.hax.Tuple2.mk
                        (kemtls_spec.server.State.WaitEndOfEarlyData
                          progress
                          exporter)
                        outputs)))
                  else do
                    let
                      outputs : (kemtls_spec.base.list.List
                        (kemtls_spec.output.Output B)) ←
                      (kemtls_spec.base.list.Impl.push_if
                        (kemtls_spec.output.Output B)
                        (← (kemtls_spec.base.list.Impl.push
                          (kemtls_spec.output.Output B)
                          outputs
                          (kemtls_spec.output.Output.ReadKey
                            (← (kemtls_spec.base.copy
                              (kemtls_spec.output.TrafficKey B)
                              (kemtls_spec.handshake.Progress.client_handshake_key
                                progress))))))
                        unread
                        kemtls_spec.output.Output.SkipEarlyRecords);
                    (pure (core_models.result.Result.Ok
                      (rust_primitives.hax.Tuple2.mk
                        (kemtls_spec.server.State.WaitFinished
                          progress
                          (core_models.option.Option.Some exporter))
                        outputs)))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.stored_key


namespace kemtls_spec.server

abbrev Transition (B : Type) :
  Type :=
  (core_models.result.Result
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    kemtls_spec.alert.Refusal)

--  For a message that does not decode.
@[spec]
def refuse (B : Type)
    (profile : kemtls_spec.profile.Profile)
    (state : (State B))
    (sent : u8) :
    RustM kemtls_spec.alert.Refusal := do
  match state with
    | (State.WaitClientHello ) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.CLIENT_HELLO)))
    | (State.WaitSecondClientHello  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.CLIENT_HELLO)))
    | (State.WaitEarlyCertificate  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.CERTIFICATE)))
    | (State.WaitKemEncapsulation  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent
          ==? (kemtls_spec.profile.Profile.kem_encapsulation_type profile))))
    | (State.WaitCertificate  _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.CERTIFICATE)))
    | (State.WaitEndOfEarlyData  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.END_OF_EARLY_DATA)))
    | (State.WaitFinished  _ _) => do
      (kemtls_spec.alert.refused_message
        sent
        (← (sent ==? kemtls_spec.message.FINISHED)))
    | (State.Connected  _) => do (kemtls_spec.alert.refused_message sent false)
    | (State.Failed  refusal) => do
      (kemtls_spec.base.copy kemtls_spec.alert.Refusal refusal)

@[spec]
def authenticates_clients (B : Type) (config : (Config B)) : RustM Bool := do
  (!? (← match (Config.client_auth config) with
    | (ClientAuth.Off ) => do (pure true)
    | _ => do (pure false)))

end kemtls_spec.server


namespace kemtls_spec.server.answer

@[spec]
def request_certificate
    (B : Type)
    (C : Type)
    [trait_constr_request_certificate_associated_type_i0 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_request_certificate_i0 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.handshake.Progress B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  if (← (kemtls_spec.server.authenticates_clients B config)) then do
    let request : (kemtls_spec.message.Message B) :=
      (kemtls_spec.message.Message.CertificateRequest
        (kemtls_spec.message.CertificateRequest.mk
          (context := (← (kemtls_spec.crypto.empty B C c)))
          (extensions := (← (kemtls_spec.extension.algorithm_extensions B
            (kemtls_spec.server.Config.schemes config)
            (kemtls_spec.server.Config.ca_schemes config))))));
    (kemtls_spec.handshake.send B C
      c
      (kemtls_spec.server.Config.profile config)
      progress
      kemtls_spec.output.Epoch.Handshake
      request)
  else do
    (pure (core_models.result.Result.Ok
      (rust_primitives.hax.Tuple2.mk
        progress
        (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
          rust_primitives.hax.Tuple0.mk)))))

--  ServerHello, EncryptedExtensions, CertificateRequest and Certificate.
@[spec]
def S1_answer_hello
    (B : Type)
    (C : Type)
    [trait_constr_S1_answer_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S1_answer_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_S1_answer_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S1_answer_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (unread : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present (kemtls_spec.crypto.Identity B)
      (← (kemtls_spec.base.copy
        (core_models.option.Option (kemtls_spec.crypto.Identity B))
        (kemtls_spec.server.Choice.identity
          (kemtls_spec.server.Pending.choice pending))))
      (← (kemtls_spec.server.identity.no_certificate
        rust_primitives.hax.Tuple0.mk))))
  with
    | (core_models.result.Result.Ok  identity) => do
      let terms : (Terms B) :=
        (Terms.mk
          (identity := identity)
          (ss_s := core_models.option.Option.None)
          (early_certificate := core_models.option.Option.None)
          (early_data := false));
      match (← (send_server_hello B C c config randomness pending terms)) with
        | (core_models.result.Result.Ok  ⟨progress, hello⟩) => do
          match
            (← (send_encrypted_extensions B C c config progress identity))
          with
            | (core_models.result.Result.Ok  ⟨progress, extensions⟩) => do
              match (← (request_certificate B C c config progress)) with
                | (core_models.result.Result.Ok  ⟨progress, request⟩) => do
                  let message : (kemtls_spec.message.Message B) ←
                    (kemtls_spec.authentication.certificate_message B C
                      c
                      (kemtls_spec.crypto.Identity.chain identity));
                  match
                    (← (kemtls_spec.handshake.send B C
                      c
                      (kemtls_spec.server.Config.profile config)
                      progress
                      kemtls_spec.output.Epoch.Handshake
                      message))
                  with
                    | (core_models.result.Result.Ok  ⟨progress, certificate⟩) =>
                      do
                      let
                        outputs : (kemtls_spec.base.list.List
                          (kemtls_spec.output.Output B)) ←
                        (kemtls_spec.base.list.Impl.push_if
                          (kemtls_spec.output.Output B)
                          (← (kemtls_spec.base.list.Impl.push
                            (kemtls_spec.output.Output B)
                            (← (kemtls_spec.base.list.Impl.concat
                              (kemtls_spec.output.Output B)
                              (← (kemtls_spec.base.list.Impl.concat
                                (kemtls_spec.output.Output B)
                                (← (kemtls_spec.base.list.Impl.concat
                                  (kemtls_spec.output.Output B)
                                  hello
                                  extensions))
                                request))
                              certificate))
                            (kemtls_spec.output.Output.ReadKey
                              (← (kemtls_spec.base.copy
                                (kemtls_spec.output.TrafficKey B)
                                (kemtls_spec.handshake.Progress.client_handshake_key
                                  progress))))))
                          unread
                          kemtls_spec.output.Output.SkipEarlyRecords);
                      (pure (core_models.result.Result.Ok
                        (rust_primitives.hax.Tuple2.mk
                          (kemtls_spec.server.State.WaitKemEncapsulation
                            progress
                            identity)
                          outputs)))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.answer


namespace kemtls_spec.server.finish

--  The client's KEMEncapsulation gives SSs.
@[spec]
def S2_decapsulate
    (B : Type)
    (C : Type)
    [trait_constr_S2_decapsulate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_S2_decapsulate_i0 : core_models.clone.Clone B ]
    [trait_constr_S2_decapsulate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_S2_decapsulate_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (progress : (kemtls_spec.handshake.Progress B))
    (identity : (kemtls_spec.crypto.Identity B))
    (message : (kemtls_spec.message.KemEncapsulation B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.authentication.open_encapsulation B C
      c
      (kemtls_spec.server.Config.profile config)
      kemtls_spec.key_schedule.Role.Server
      identity
      message))
  with
    | (core_models.result.Result.Ok  ss_s) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      let ⟨progress, outputs⟩ ←
        (kemtls_spec.handshake.enter_authenticated B C
          c
          kemtls_spec.key_schedule.Role.Server
          progress
          ss_s);
      if (← (kemtls_spec.server.authenticates_clients B config)) then do
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (kemtls_spec.server.State.WaitCertificate progress)
            outputs)))
      else do
        let ⟨progress, accepted⟩ ←
          (kemtls_spec.handshake.enter_main B C
            c
            progress
            core_models.option.Option.None);
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (kemtls_spec.server.State.WaitFinished
              progress
              core_models.option.Option.None)
            (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
              outputs
              accepted)))))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.finish


namespace kemtls_spec.server

@[spec]
def requires_client_auth (B : Type) (config : (Config B)) : RustM Bool := do
  match (Config.client_auth config) with
    | (ClientAuth.Required ) => do (pure true)
    | _ => do (pure false)

end kemtls_spec.server


namespace kemtls_spec.server.finish

--  P8: only an empty Certificate lets the handshake go on without client authentication.
@[spec]
def read_certificate
    (B : Type)
    (C : Type)
    [trait_constr_read_certificate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_certificate_i0 : core_models.clone.Clone B ]
    [trait_constr_read_certificate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_certificate_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (progress : (kemtls_spec.handshake.Progress B))
    (certificate : (kemtls_spec.message.Certificate B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.authentication.require_no_context B C c certificate))
  with
    | (core_models.result.Result.Ok  _) => do
      let progress : (kemtls_spec.handshake.Progress B) ←
        (kemtls_spec.handshake.record B C c progress raw);
      if
      (← ((← (kemtls_spec.base.list.Impl.is_empty
          (kemtls_spec.message.CertificateEntry B)
          (kemtls_spec.message.Certificate.chain certificate)))
        &&? (← (!? (← (kemtls_spec.server.requires_client_auth B config))))))
      then do
        let ⟨progress, outputs⟩ ←
          (kemtls_spec.handshake.enter_main B C
            c
            progress
            core_models.option.Option.None);
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (kemtls_spec.server.State.WaitFinished
              progress
              core_models.option.Option.None)
            outputs)))
      else do
        (S3_encapsulate_to_client B C
          c
          config
          randomness
          progress
          (kemtls_spec.message.Certificate.chain certificate))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.finish


namespace kemtls_spec.server.stored_key

--  P12: PDK has no CertificateRequest, so a server that needs a certificate falls back.
@[spec]
def answer_without_certificate
    (B : Type)
    (C : Type)
    [trait_constr_answer_without_certificate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_answer_without_certificate_i0 : core_models.clone.Clone B ]
    [trait_constr_answer_without_certificate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_answer_without_certificate_i1 : kemtls_spec.crypto.Crypto
      C
      B
      ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (known : (kemtls_spec.server.KnownKey B))
    (unread : Bool) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  if (← (kemtls_spec.server.requires_client_auth B config)) then do
    (kemtls_spec.server.answer.S1_answer_hello B C
      c
      config
      randomness
      pending
      unread)
  else do
    (S1P_answer_stored_key B C
      c
      config
      randomness
      pending
      known
      core_models.option.Option.None
      unread)

--  The first part of S1P_answer_stored_key: SSs, and the key of any early Certificate.
@[spec]
def open_stored_key
    (B : Type)
    (C : Type)
    [trait_constr_open_stored_key_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_open_stored_key_i0 : core_models.clone.Clone B ]
    [trait_constr_open_stored_key_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_open_stored_key_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (identity : (kemtls_spec.crypto.Identity B))
    (ciphertext : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.authentication.open_ciphertext B C
      c
      (kemtls_spec.server.Config.profile config)
      kemtls_spec.key_schedule.Role.Server
      identity
      ciphertext))
  with
    | (core_models.result.Result.Ok  ss_s) => do
      let known : (kemtls_spec.server.KnownKey B) :=
        (kemtls_spec.server.KnownKey.mk (identity := identity) (ss_s := ss_s));
      let early_auth : Bool ←
        (kemtls_spec.extension.has B
          (kemtls_spec.message.ClientHello.extensions
            (kemtls_spec.server.Pending.hello pending))
          (kemtls_spec.profile.Profile.early_auth
            (kemtls_spec.server.Config.profile config)));
      if
      (← ((← (early_auth
          &&? (← (kemtls_spec.server.authenticates_clients B config))))
        &&? (kemtls_spec.server.Choice.is_first_suite
          (kemtls_spec.server.Pending.choice pending)))) then do
        let hello_hash : B ←
          (kemtls_spec.crypto.Crypto.digest
            C
            B c (kemtls_spec.server.Pending.transcript pending));
        let ⟨key, accepted⟩ ←
          (kemtls_spec.handshake.early_handshake_key B C
            c
            (kemtls_spec.server.Choice.suite
              (kemtls_spec.server.Pending.choice pending))
            (kemtls_spec.server.KnownKey.ss_s known)
            hello_hash);
        let
          outputs : (kemtls_spec.base.list.List (kemtls_spec.output.Output B)) ←
          (kemtls_spec.base.list.Impl.push (kemtls_spec.output.Output B)
            (← (kemtls_spec.base.list.Impl.concat (kemtls_spec.output.Output B)
              (← (kemtls_spec.base.list.Impl.of (kemtls_spec.output.Output B)
                (← (kemtls_spec.handshake.accept B
                  kemtls_spec.output.SecretName.SSs
                  (kemtls_spec.server.KnownKey.ss_s known)))))
              accepted))
            (kemtls_spec.output.Output.ReadKey key));
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (kemtls_spec.server.State.WaitEarlyCertificate pending known)
            outputs)))
      else do
        let unread : Bool ←
          (kemtls_spec.server.answer.offers_early_records B
            (kemtls_spec.server.Config.profile config)
            (kemtls_spec.server.Pending.hello pending));
        (answer_without_certificate B C
          c
          config
          randomness
          pending
          known
          unread)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.stored_key


namespace kemtls_spec.server.hello

--  P12: a fingerprint that the server does not know leads to the full handshake.
@[spec]
def choose_handshake
    (B : Type)
    (C : Type)
    [trait_constr_choose_handshake_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_choose_handshake_i0 : core_models.clone.Clone B ]
    [trait_constr_choose_handshake_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_choose_handshake_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (rust_primitives.hax.Tuple2.mk
      (← (kemtls_spec.base.copy
        (core_models.option.Option (kemtls_spec.crypto.Identity B))
        (kemtls_spec.server.Choice.stored_identity
          (kemtls_spec.server.Pending.choice pending))))
      (← (kemtls_spec.base.copied (kemtls_spec.extension.StoredKey B)
        (← (kemtls_spec.extension.stored_key B
          (kemtls_spec.message.ClientHello.extensions
            (kemtls_spec.server.Pending.hello pending))
          (kemtls_spec.server.Config.profile config))))))
  with
    | ⟨(core_models.option.Option.Some  identity),
       (core_models.option.Option.Some  stored)⟩ => do
      (kemtls_spec.server.stored_key.open_stored_key B C
        c
        config
        randomness
        pending
        identity
        (kemtls_spec.extension.StoredKey.ciphertext stored))
    | _ => do
      let unread : Bool ←
        (kemtls_spec.server.answer.offers_early_records B
          (kemtls_spec.server.Config.profile config)
          (kemtls_spec.server.Pending.hello pending));
      (kemtls_spec.server.answer.S1_answer_hello B C
        c
        config
        randomness
        pending
        unread)

@[spec]
def accept_first_hello
    (B : Type)
    (C : Type)
    [trait_constr_accept_first_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_accept_first_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_accept_first_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_accept_first_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (hello : (kemtls_spec.message.ClientHello B))
    (choice : (kemtls_spec.server.Choice B))
    (share :
    (core_models.result.Result
      (rust_primitives.hax.Tuple2 u16 (kemtls_spec.crypto.Encapsulation B))
      kemtls_spec.alert.Refusal))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match share with
    | (core_models.result.Result.Ok  ⟨group, share⟩) => do
      let pending : (kemtls_spec.server.Pending B) :=
        (kemtls_spec.server.Pending.mk
          (hello := hello)
          (raw := (← (kemtls_spec.base.copy B raw)))
          (transcript := (← (kemtls_spec.crypto.Crypto.absorb
            C
            B
            c
            (← (kemtls_spec.key_schedule.empty_transcript B C
              c
              (kemtls_spec.server.Choice.suite choice)))
            raw)))
          (retried := false)
          (choice := choice)
          (group := group)
          (share := share));
      (choose_handshake B C c config randomness pending)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def read_hello
    (B : Type)
    (C : Type)
    [trait_constr_read_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_read_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (hello : (kemtls_spec.message.ClientHello B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.server.negotiation.check_hello B C
      c
      (kemtls_spec.server.Config.profile config)
      hello))
  with
    | (core_models.result.Result.Ok  offered) => do
      match
        (← (kemtls_spec.server.negotiation.choose B C
          c
          config
          hello
          (kemtls_spec.server.negotiation.Offered.schemes offered)))
      with
        | (core_models.result.Result.Ok  choice) => do
          match
            (← (kemtls_spec.server.negotiation.first_common
              (kemtls_spec.server.Config.groups config)
              (← (kemtls_spec.base.list.codes B
                (kemtls_spec.server.negotiation.Offered.shares offered)))))
          with
            | (core_models.option.Option.Some  group) => do
              let
                share : (core_models.result.Result
                  (rust_primitives.hax.Tuple2
                    u16
                    (kemtls_spec.crypto.Encapsulation B))
                  kemtls_spec.alert.Refusal) ←
                (encapsulate_to_share B C
                  c
                  randomness
                  (kemtls_spec.server.negotiation.Offered.shares offered)
                  group);
              (accept_first_hello B C
                c
                config
                randomness
                hello
                choice
                share
                raw)
            | (core_models.option.Option.None ) => do
              let group : (core_models.option.Option u16) ←
                (kemtls_spec.server.negotiation.first_common
                  (kemtls_spec.server.Config.groups config)
                  (kemtls_spec.server.negotiation.Offered.groups offered));
              (S1R_request_retry B C
                c
                config
                randomness
                hello
                (kemtls_spec.server.Choice.suite choice)
                group
                raw)
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

--  RFC 9846, section 4.2.2; P13.
@[spec]
def read_second_hello
    (B : Type)
    (C : Type)
    [trait_constr_read_second_hello_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_second_hello_i0 : core_models.clone.Clone B ]
    [trait_constr_read_second_hello_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_second_hello_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (retry : (kemtls_spec.server.Retry B))
    (hello : (kemtls_spec.message.ClientHello B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.server.negotiation.check_hello B C
      c
      (kemtls_spec.server.Config.profile config)
      hello))
  with
    | (core_models.result.Result.Ok  offered) => do
      match
        (← (kemtls_spec.server.negotiation.choose B C
          c
          config
          hello
          (kemtls_spec.server.negotiation.Offered.schemes offered)))
      with
        | (core_models.result.Result.Ok  choice) => do
          let unchanged : Bool ←
            ((← ((← ((← (kemtls_spec.crypto.Crypto.equal
                    C
                    B
                    c
                    (kemtls_spec.message.ClientHello.random hello)
                    (kemtls_spec.message.ClientHello.random
                      (kemtls_spec.server.Retry.first_hello retry))))
                  &&? (← (kemtls_spec.crypto.Crypto.equal
                    C
                    B
                    c
                    (kemtls_spec.message.ClientHello.session_id hello)
                    (kemtls_spec.message.ClientHello.session_id
                      (kemtls_spec.server.Retry.first_hello retry))))))
                &&? (← ((kemtls_spec.server.Choice.suite choice)
                  ==? (kemtls_spec.server.Retry.suite retry)))))
              &&? (← (same_stored_key B C
                c
                (kemtls_spec.server.Config.profile config)
                hello
                (kemtls_spec.server.Retry.first_hello retry))));
          match
            (← (kemtls_spec.alert.require
              unchanged
              (← (kemtls_spec.alert.illegal_parameter
                "the second ClientHello differs from the first"))))
          with
            | (core_models.result.Result.Ok  _) => do
              match
                (← (kemtls_spec.alert.require
                  (← (!? (← (kemtls_spec.server.answer.offers_early_records B
                    (kemtls_spec.server.Config.profile config)
                    hello))))
                  (← (kemtls_spec.alert.illegal_parameter
                    "the second ClientHello announces early records"))))
              with
                | (core_models.result.Result.Ok  _) => do
                  match
                    (← (kemtls_spec.alert.require
                      (← ((← ((← (kemtls_spec.base.list.Impl.len
                            (kemtls_spec.base.list.Entry B)
                            (kemtls_spec.server.negotiation.Offered.shares
                              offered)))
                          ==? (1 : usize)))
                        &&? (← (kemtls_spec.alert.is_present B
                          (← (kemtls_spec.base.list.lookup B
                            (kemtls_spec.server.negotiation.Offered.shares
                              offered)
                            (kemtls_spec.server.Retry.group retry)))))))
                      (← (wrong_share rust_primitives.hax.Tuple0.mk))))
                  with
                    | (core_models.result.Result.Ok  _) => do
                      match
                        (← (check_cookie B C
                          c
                          (kemtls_spec.server.Retry.cookie retry)
                          (← (kemtls_spec.extension.cookie B
                            (kemtls_spec.message.ClientHello.extensions
                              hello)))))
                      with
                        | (core_models.result.Result.Ok  _) => do
                          match
                            (← (encapsulate_to_share B C
                              c
                              randomness
                              (kemtls_spec.server.negotiation.Offered.shares
                                offered)
                              (kemtls_spec.server.Retry.group retry)))
                          with
                            | (core_models.result.Result.Ok  ⟨group, share⟩) =>
                              do
                              let pending : (kemtls_spec.server.Pending B) :=
                                (kemtls_spec.server.Pending.mk
                                  (hello := hello)
                                  (raw := (← (kemtls_spec.base.copy B raw)))
                                  (transcript := (←
                                  (kemtls_spec.crypto.Crypto.absorb
                                    C
                                    B
                                    c
                                    (kemtls_spec.server.Retry.transcript retry)
                                    raw)))
                                  (retried := true)
                                  (choice := choice)
                                  (group := group)
                                  (share := share));
                              (choose_handshake B C c config randomness pending)
                            | (core_models.result.Result.Err  err) => do
                              (pure (core_models.result.Result.Err err))
                        | (core_models.result.Result.Err  err) => do
                          (pure (core_models.result.Result.Err err))
                    | (core_models.result.Result.Err  err) => do
                      (pure (core_models.result.Result.Err err))
                | (core_models.result.Result.Err  err) => do
                  (pure (core_models.result.Result.Err err))
            | (core_models.result.Result.Err  err) => do
              (pure (core_models.result.Result.Err err))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.hello


namespace kemtls_spec.server.stored_key

--  An early Certificate that is not acceptable is declined, with no alert (P10, P12).
@[spec]
def read_early_certificate
    (B : Type)
    (C : Type)
    [trait_constr_read_early_certificate_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_read_early_certificate_i0 : core_models.clone.Clone B ]
    [trait_constr_read_early_certificate_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_read_early_certificate_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (kemtls_spec.server.Config B))
    (randomness : (kemtls_spec.server.Randomness B))
    (pending : (kemtls_spec.server.Pending B))
    (known : (kemtls_spec.server.KnownKey B))
    (certificate : (kemtls_spec.message.Certificate B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.server.State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.authentication.require_no_context B C c certificate))
  with
    | (core_models.result.Result.Ok  _) => do
      let unread : Bool ←
        (kemtls_spec.extension.has B
          (kemtls_spec.message.ClientHello.extensions
            (kemtls_spec.server.Pending.hello pending))
          kemtls_spec.extension.EARLY_DATA);
      match
        (← (kemtls_spec.server.finish.encapsulate_to_client B C
          c
          config
          randomness
          (kemtls_spec.message.Certificate.chain certificate)))
      with
        | (core_models.result.Result.Ok  ss_c) => do
          let client : (EarlyClient B) :=
            (EarlyClient.mk
              (raw := (← (kemtls_spec.base.copy B raw)))
              (chain := (kemtls_spec.message.Certificate.chain certificate))
              (ss_c := ss_c));
          (S1P_answer_stored_key B C
            c
            config
            randomness
            pending
            known
            (core_models.option.Option.Some client)
            unread)
        | (core_models.result.Result.Err  refusal) => do
          if (← (is_our_fault refusal)) then do
            (pure (core_models.result.Result.Err refusal))
          else do
            (answer_without_certificate B C
              c
              config
              randomness
              pending
              known
              unread)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.server.stored_key


namespace kemtls_spec.server

@[spec]
def receive
    (B : Type)
    (C : Type)
    [trait_constr_receive_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_receive_i0 : core_models.clone.Clone B ]
    [trait_constr_receive_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_receive_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (Config B))
    (randomness : (Randomness B))
    (state : (State B))
    (message : (kemtls_spec.message.Message B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match (rust_primitives.hax.Tuple2.mk state message) with
    | ⟨(State.WaitClientHello ),
       (kemtls_spec.message.Message.ClientHello  hello)⟩ => do
      (kemtls_spec.server.hello.read_hello B C c config randomness hello raw)
    | ⟨(State.WaitSecondClientHello  retry),
       (kemtls_spec.message.Message.ClientHello  hello)⟩ => do
      (kemtls_spec.server.hello.read_second_hello B C
        c
        config
        randomness
        retry
        hello
        raw)
    | ⟨(State.WaitEarlyCertificate  pending known),
       (kemtls_spec.message.Message.Certificate  certificate)⟩ => do
      (kemtls_spec.server.stored_key.read_early_certificate B C
        c
        config
        randomness
        pending
        known
        certificate
        raw)
    | ⟨(State.WaitKemEncapsulation  progress identity),
       (kemtls_spec.message.Message.KemEncapsulation  encapsulation)⟩ => do
      (kemtls_spec.server.finish.S2_decapsulate B C
        c
        config
        progress
        identity
        encapsulation
        raw)
    | ⟨(State.WaitCertificate  progress),
       (kemtls_spec.message.Message.Certificate  certificate)⟩ => do
      (kemtls_spec.server.finish.read_certificate B C
        c
        config
        randomness
        progress
        certificate
        raw)
    | ⟨(State.WaitEndOfEarlyData  progress exporter),
       (kemtls_spec.message.Message.EndOfEarlyData )⟩ => do
      (pure (core_models.result.Result.Ok
        (← (kemtls_spec.server.finish.end_early_data B C
          c
          progress
          exporter
          raw))))
    | ⟨(State.WaitFinished  progress (core_models.option.Option.None )),
       (kemtls_spec.message.Message.Finished  verify_data)⟩ => do
      (kemtls_spec.server.finish.S4_confirm_client B C
        c
        config
        progress
        verify_data
        raw)
    | ⟨(State.WaitFinished
          progress (core_models.option.Option.Some  exporter)),
       (kemtls_spec.message.Message.Finished  verify_data)⟩ => do
      (kemtls_spec.server.finish.S2P_confirm_client B C
        c
        config
        progress
        exporter
        verify_data
        raw)
    | ⟨(State.Failed  refusal), _⟩ => do
      (pure (core_models.result.Result.Err refusal))
    | _ => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.refused_message
          (← (kemtls_spec.crypto.message_type B C c raw))
          false))))

--  `raw` is one whole handshake message, received under the current read key. A step that fails
--  has no other effect.
@[spec]
def step
    (B : Type)
    (C : Type)
    [trait_constr_step_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_i0 : core_models.clone.Clone B ]
    [trait_constr_step_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (config : (Config B))
    (randomness : (Randomness B))
    (state : (State B))
    (raw : B) :
    RustM
    (rust_primitives.hax.Tuple2
      (State B)
      (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
    := do
  let
    transition : (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (State B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal) ←
    match
      (← (kemtls_spec.crypto.Crypto.decode C B c (Config.profile config) raw))
    with
      | (core_models.option.Option.Some  message) => do
        (receive B C c config randomness state message raw)
      | (core_models.option.Option.None ) => do
        (pure (core_models.result.Result.Err
          (← (refuse B
            (Config.profile config)
            state
            (← (kemtls_spec.crypto.message_type B C c raw))))));
  match transition with
    | (core_models.result.Result.Ok  next) => do (pure next)
    | (core_models.result.Result.Err  refusal) => do
      (pure (rust_primitives.hax.Tuple2.mk
        (State.Failed refusal)
        (← (kemtls_spec.base.list.Impl.empty (kemtls_spec.output.Output B)
          rust_primitives.hax.Tuple0.mk))))

end kemtls_spec.server


namespace kemtls_spec.endpoint.messages

@[spec]
def step_server
    (B : Type)
    (C : Type)
    [trait_constr_step_server_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_server_i0 : core_models.clone.Clone B ]
    [trait_constr_step_server_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_server_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (inputs : (kemtls_spec.endpoint.ServerInputs B))
    (state : (kemtls_spec.server.State B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Phase B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  let ⟨state, outputs⟩ ←
    (kemtls_spec.server.step B C
      c
      (kemtls_spec.endpoint.ServerInputs.config inputs)
      (kemtls_spec.endpoint.ServerInputs.randomness inputs)
      state
      raw);
  match (← (server_phase B inputs state)) with
    | (core_models.result.Result.Ok  phase) => do
      (pure (core_models.result.Result.Ok
        (rust_primitives.hax.Tuple2.mk phase outputs)))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def step_machine
    (B : Type)
    (C : Type)
    [trait_constr_step_machine_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_machine_i0 : core_models.clone.Clone B ]
    [trait_constr_step_machine_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_machine_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (phase : (kemtls_spec.endpoint.Phase B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Phase B)
        (kemtls_spec.base.list.List (kemtls_spec.output.Output B)))
      kemtls_spec.alert.Refusal)
    := do
  match phase with
    | (kemtls_spec.endpoint.Phase.Client  inputs state) => do
      (step_client B C c inputs state raw)
    | (kemtls_spec.endpoint.Phase.Server  inputs state) => do
      (step_server B C c inputs state raw)
    | _ => do
      (pure (core_models.result.Result.Err
        (← (kemtls_spec.alert.internal_error "the handshake is over"))))

end kemtls_spec.endpoint.messages


namespace kemtls_spec.server

--  Whether 0-RTT data is arriving, and came with no certificate.
@[spec]
def has_anonymous_early_data (B : Type) (state : (State B)) : RustM Bool := do
  match state with
    | (State.WaitEndOfEarlyData  progress _) => do
      (!? (kemtls_spec.handshake.Session.client_authenticated
        (kemtls_spec.handshake.Progress.session progress)))
    | _ => do (pure false)

end kemtls_spec.server


namespace kemtls_spec.endpoint.messages

--  Anyone can send a client's certificate, so 0-RTT data that came with one waits for that client's
--  Finished, and is dropped without it.
@[spec]
def may_deliver_early_data (B : Type) (phase : (kemtls_spec.endpoint.Phase B)) :
    RustM Bool := do
  match phase with
    | (kemtls_spec.endpoint.Phase.Server  _ state) => do
      (kemtls_spec.server.has_anonymous_early_data B state)
    | (kemtls_spec.endpoint.Phase.Connected  _) => do (pure true)
    | _ => do (pure false)

@[spec]
def release_early_data (B : Type)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (actions : (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B))) :
    RustM
    (rust_primitives.hax.Tuple2
      (kemtls_spec.endpoint.Endpoint B)
      (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
    := do
  if
  (← ((← (!? (← (kemtls_spec.base.list.Impl.is_empty
      kemtls_spec.base.bytes.Bytes
      (kemtls_spec.record.reader.Reader.held
        (kemtls_spec.endpoint.Endpoint.reader endpoint))))))
    &&? (← (may_deliver_early_data B
      (kemtls_spec.endpoint.Endpoint.phase endpoint))))) then do
    let actions : (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)) ←
      (kemtls_spec.base.list.Impl.push (kemtls_spec.endpoint.Action B)
        actions
        (kemtls_spec.endpoint.Action.DeliverEarly
          (kemtls_spec.record.reader.Reader.held
            (kemtls_spec.endpoint.Endpoint.reader endpoint))));
    let reader : (kemtls_spec.record.reader.Reader B) :=
      {(kemtls_spec.endpoint.Endpoint.reader endpoint)
      with held := (← (kemtls_spec.base.list.Impl.empty
        kemtls_spec.base.bytes.Bytes rust_primitives.hax.Tuple0.mk))};
    (pure (rust_primitives.hax.Tuple2.mk
      {endpoint with reader := reader}
      actions))
  else do
    (pure (rust_primitives.hax.Tuple2.mk endpoint actions))

@[spec]
def advance_handshake
    (B : Type)
    (C : Type)
    [trait_constr_advance_handshake_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_advance_handshake_i0 : core_models.clone.Clone B ]
    [trait_constr_advance_handshake_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_advance_handshake_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B))
    (raw : B) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (step_machine B C c (kemtls_spec.endpoint.Endpoint.phase endpoint) raw))
  with
    | (core_models.result.Result.Ok  ⟨phase, outputs⟩) => do
      match
        (← (carry_out B C c settings {endpoint with phase := phase} outputs))
      with
        | (core_models.result.Result.Ok  ⟨endpoint, actions⟩) => do
          (pure (core_models.result.Result.Ok
            (← (release_early_data B endpoint actions))))
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def take_message
    (B : Type)
    (C : Type)
    [trait_constr_take_message_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_take_message_i0 : core_models.clone.Clone B ]
    [trait_constr_take_message_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_take_message_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : kemtls_spec.endpoint.Settings)
    (endpoint : (kemtls_spec.endpoint.Endpoint B)) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (kemtls_spec.endpoint.Endpoint B)
        (kemtls_spec.base.list.List (kemtls_spec.endpoint.Action B)))
      kemtls_spec.alert.Refusal)
    := do
  match
    (← (kemtls_spec.alert.present
      (core_models.result.Result
        kemtls_spec.record.reassembly.Reassembled
        kemtls_spec.alert.Refusal)
      (← (next_message B settings endpoint))
      (← (kemtls_spec.alert.internal_error "no message is waiting"))))
  with
    | (core_models.result.Result.Ok  next) => do
      match next with
        | (core_models.result.Result.Ok  message) => do
          let endpoint : (kemtls_spec.endpoint.Endpoint B) := endpoint;
          let endpoint : (kemtls_spec.endpoint.Endpoint B) :=
            {endpoint
            with reader := {(kemtls_spec.endpoint.Endpoint.reader endpoint)
            with fragments := (kemtls_spec.record.reassembly.Reassembled.rest
              message)}};
          let raw : B ←
            (kemtls_spec.crypto.Crypto.literal
              C
              B c (kemtls_spec.record.reassembly.Reassembled.raw message));
          if
          (← (kemtls_spec.endpoint.is_connected B
            (kemtls_spec.endpoint.Endpoint.phase endpoint))) then do
            (after_handshake B C c settings endpoint raw)
          else do
            (advance_handshake B C c settings endpoint raw)
        | (core_models.result.Result.Err  err) => do
          (pure (core_models.result.Result.Err err))
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

end kemtls_spec.endpoint.messages


namespace kemtls_spec.endpoint

@[spec]
def receive
    (B : Type)
    [trait_constr_receive_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_receive_i0 : core_models.clone.Clone B ]
    (settings : Settings)
    (endpoint : (Endpoint B))
    (record : kemtls_spec.record.reader.Record) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  let in_handshake : Bool ← (is_in_handshake B (Endpoint.phase endpoint));
  match
    (← (kemtls_spec.record.reader.read_record B
      (Settings.limits settings)
      in_handshake
      (Endpoint.reader endpoint)
      record))
  with
    | (core_models.result.Result.Ok  ⟨reader, arrival⟩) => do
      let endpoint : (Endpoint B) := {endpoint with reader := reader};
      match arrival with
        | (kemtls_spec.record.reader.Arrival.Nothing ) => do
          (pure (core_models.result.Result.Ok
            (← (kemtls_spec.endpoint.messages.release_early_data B
              endpoint
              (← (kemtls_spec.base.list.Impl.empty (Action B)
                rust_primitives.hax.Tuple0.mk))))))
        | (kemtls_spec.record.reader.Arrival.Alert  description) => do
          (pure (core_models.result.Result.Ok
            (rust_primitives.hax.Tuple2.mk
              (← (read_alert B endpoint description))
              (← (kemtls_spec.base.list.Impl.empty (Action B)
                rust_primitives.hax.Tuple0.mk)))))
        | (kemtls_spec.record.reader.Arrival.Data  length) => do
          (deliver B endpoint length)
    | (core_models.result.Result.Err  err) => do
      (pure (core_models.result.Result.Err err))

@[spec]
def attempt
    (B : Type)
    (C : Type)
    [trait_constr_attempt_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_attempt_i0 : core_models.clone.Clone B ]
    [trait_constr_attempt_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_attempt_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : Settings)
    (endpoint : (Endpoint B))
    (input : Input) :
    RustM
    (core_models.result.Result
      (rust_primitives.hax.Tuple2
        (Endpoint B)
        (kemtls_spec.base.list.List (Action B)))
      kemtls_spec.alert.Refusal)
    := do
  if (← (is_ignored B endpoint input)) then do
    (pure (core_models.result.Result.Ok
      (rust_primitives.hax.Tuple2.mk
        endpoint
        (← (kemtls_spec.base.list.Impl.empty (Action B)
          rust_primitives.hax.Tuple0.mk)))))
  else do
    match input with
      | (Input.Record  record) => do (receive B settings endpoint record)
      | (Input.Message ) => do
        (kemtls_spec.endpoint.messages.take_message B C c settings endpoint)
      | (Input.EndOfStream ) => do
        (pure (core_models.result.Result.Ok
          (rust_primitives.hax.Tuple2.mk
            (← (fail B Failure.Truncated))
            (← (kemtls_spec.base.list.Impl.empty (Action B)
              rust_primitives.hax.Tuple0.mk)))))
      | (Input.Write  length) => do (write B C c settings endpoint length)
      | (Input.KeyUpdate  request_update) => do
        (update_keys B C c settings endpoint request_update)
      | (Input.Close ) => do
        (pure (core_models.result.Result.Ok (← (close B settings endpoint))))
      | (Input.Abort  refusal) => do
        (pure (core_models.result.Result.Err refusal))

--  A step that is refused has no effect but to send the alert and forget every key.
@[spec]
def step
    (B : Type)
    (C : Type)
    [trait_constr_step_associated_type_i0 :
      core_models.clone.Clone.AssociatedTypes
      B]
    [trait_constr_step_i0 : core_models.clone.Clone B ]
    [trait_constr_step_associated_type_i1 :
      kemtls_spec.crypto.Crypto.AssociatedTypes
      C
      B]
    [trait_constr_step_i1 : kemtls_spec.crypto.Crypto C B ]
    (c : C)
    (settings : Settings)
    (endpoint : (Endpoint B))
    (input : Input) :
    RustM
    (rust_primitives.hax.Tuple2
      (Endpoint B)
      (kemtls_spec.base.list.List (Action B)))
    := do
  let spare : (kemtls_spec.record.writer.Writer B) ←
    (alert_writer B
      (Endpoint.reader endpoint)
      (← (kemtls_spec.base.copy (kemtls_spec.record.writer.Writer B)
        (Endpoint.writer endpoint))));
  match (← (attempt B C c settings endpoint input)) with
    | (core_models.result.Result.Ok  next) => do (pure next)
    | (core_models.result.Result.Err  refusal) => do
      let
        alert : (core_models.option.Option
          (kemtls_spec.record.writer.Batch B)) ←
        (kemtls_spec.record.writer.write_alert B
          (Settings.limits settings)
          spare
          FATAL
          (← (kemtls_spec.alert.description
            (kemtls_spec.alert.Refusal.alert refusal))));
      (pure (rust_primitives.hax.Tuple2.mk
        (← (fail B (Failure.Refused refusal)))
        (← (sending B alert))))

end kemtls_spec.endpoint

