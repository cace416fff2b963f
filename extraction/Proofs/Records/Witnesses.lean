import Proofs.Records.Vocabulary

/-! # The hypotheses of `Proofs/Records.lean` can be met, by runs that seal and deliver -/

noncomputable section

namespace Kemtls.Records

open kemtls_spec output endpoint record
open kemtls_spec.base.bytes (Bytes)

namespace Toy

inductive Value
  | bytes (bytes : Bytes)
  | expanded (hash : profile.Hash) (secret : Value) (label : Bytes)

def nil : Value := .bytes []

def standard := profile.standard.fn ⟨⟩

/-- It offers a stored key and 0-RTT data. -/
def hello : message.ClientHello Value :=
  ⟨profile.TLS_1_2, nil, nil, [0x1301], nil,
    [⟨extension.SUPPORTED_VERSIONS, .Versions [profile.TLS_1_3]⟩, ⟨extension.SIGNATURE_ALGORITHMS, .Codes [standard.mlkem768]⟩,
      ⟨extension.SUPPORTED_GROUPS, .Codes [1]⟩, ⟨extension.KEY_SHARE, .KeyShares [⟨1, nil⟩]⟩,
      ⟨standard.stored_auth_key, .StoredKey ⟨nil, nil⟩⟩, ⟨extension.EARLY_DATA, .Empty⟩]⟩

/-- Only HKDF-Expand-Label does any work, and a message is decoded by its type alone. -/
def primitives : Primitives Value where
  literal := .bytes
  bytes_of | .bytes bytes => bytes | _ => []
  equal _ _ := true
  has_hash_length _ _ := true
  encode _ _ := .Some (.bytes [0, 0, 0, 0])
  decode
    | _, .bytes [1, 0, 0, 0] => .Some (.ClientHello hello)
    | _, .bytes [5, 0, 0, 0] => .Some .EndOfEarlyData
    | _, .bytes [20, 0, 0, 0] => .Some (.Finished nil)
    | _, _ => .None
  start_hash _ := nil
  absorb _ _ := nil
  digest _ := nil
  hmac _ _ _ := nil
  extract _ _ _ := nil
  expand_label hash secret label _ _ := .expanded hash secret label
  hpke_export _ _ _ _ := nil
  generate_share _ _ := .Some ⟨nil, nil⟩
  encapsulate_share _ _ _ := .Ok ⟨nil, nil⟩
  decapsulate_share _ _ _ := .Ok nil
  encapsulate _ _ := .Ok ⟨nil, nil⟩
  decapsulate _ _ _ := .Ok nil
  fingerprint _ := nil
  validate_chain _ _ := .Ok ⟨.MlKem768, nil⟩
  covers_name _ _ := true
  has_exact_name _ _ := true
  is_signed_with _ _ := true
  is_first_use _ := true

def settings (role : key_schedule.Role) : Settings :=
  ⟨role, standard, {
    message_size := 9, skipped_early_data := 0, empty_records := 0, early_data := 9, max_fragment := 4, padding := 0,
    records_per_key := 9 }⟩

def client : ClientInputs Value :=
  ⟨{ profile := standard, suites := [0x1301], groups := [1], schemes := [], ca_schemes := [], max_chain_length := 1,
     server_name := nil, by_address := false, send_server_name := true, protocols := [], identity := .None,
     stored_key := .Some ⟨.MlKem768, nil⟩, early_auth := false, early_data := true, compatibility_mode := false },
    ⟨nil, nil, nil, nil, nil, nil⟩⟩

def server : ServerInputs Value :=
  ⟨{ profile := standard, suites := [0x1301], groups := [1], identities := [⟨[], ⟨.MlKem768, nil⟩, nil⟩], client_auth := .Off,
     schemes := [], ca_schemes := [], max_chain_length := 1, known_schemes := [], protocols := [], accept_stored_key := true,
     early_data := true, send_cookie := false },
    ⟨nil, nil, nil, nil⟩⟩

def play (role : key_schedule.Role) (now : Endpoint Value) (actions : List (Action Value)) :
    List Input → Endpoint Value × List (Action Value)
  | [] => (now, actions)
  | input :: later =>
    let next := step.fn primitives (settings role) now input
    play role next._0 (actions ++ next._1) later

theorem plays {role party history now actions} (run : Endpoint.Reaches primitives (settings role) party history now actions)
    (inputs) : ∃ history, Endpoint.Reaches primitives (settings role) party history (play role now actions inputs).1
      (play role now actions inputs).2 := by
  induction inputs generalizing history now actions with
  | nil => exact ⟨_, run⟩
  | cons input later ih => exact ih (run.step (step.total ..))

def slice (bytes : Array u8) (fits : bytes.size < USize64.size := by decide) : RustSlice u8 := ⟨bytes, fits⟩

end Toy

/-- The rank of the epoch, the updates and the sequence number of each record. -/
def numbers {B : Type} (actions : List (Action B)) : List (u8 × Nat × u64) :=
  (sealed actions).map fun record => (rank.fn record.key.epoch, record.updates, record.sequence)

open Toy in
theorem endpoints_seal_and_deliver : ∃ (B : Type) (c : Primitives B), ExpandIsInjective c ∧
    (∃ settings inputs history now actions, Endpoint.Reaches c settings (.client inputs) history now actions ∧
      numbers actions = [(2, 0, 0), (2, 0, 1)]) ∧
    ∃ settings inputs history now actions, Endpoint.Reaches c settings (.server inputs) history now actions ∧
      numbers actions = [(3, 0, 0), (3, 0, 1), (5, 0, 0), (5, 0, 1), (5, 0, 2), (5, 1, 0), (5, 1, 1)] ∧
      actions.any (· matches .DeliverEarly [[7]]) ∧ actions.any (· matches .Deliver _) ∧ now.phase matches .Failed _ := by
  refine ⟨_, primitives, fun same => Value.expanded.inj same, ?_, ?_⟩
  · have works : (match start_client.fn primitives (settings .Client) client with
        | .Ok start => numbers (play .Client start._0 start._1 [.Write 5]).2 == [(2, 0, 0), (2, 0, 1)]
        | .Err _ => false) = true := by decide +kernel
    split at works
    · obtain ⟨_, run⟩ := plays (.client ((start_client.total ..).trans (congrArg pure ‹_›))) [.Write 5]
      exact ⟨_, _, _, _, _, run, eq_of_beq works⟩
    · cases works
  · obtain ⟨_, run⟩ := plays (role := .Server) (.server (start_server.total server))
      [.Record (.Plaintext HANDSHAKE (slice #[1, 0])), .Record (.Plaintext HANDSHAKE (slice #[0, 0])), .Message,
        .Record (.Decrypted (slice #[7, APPLICATION_DATA])),
        .Record (.Decrypted (slice #[5, 0, 0, 0, HANDSHAKE])), .Message,
        .Record (.Decrypted (slice #[20, 0, 0, 0, HANDSHAKE])), .Message,
        .Record (.Decrypted (slice #[8, APPLICATION_DATA, 0])),
        .Write 5, .KeyUpdate false, .Write 1, .Record (.Undecryptable 17)]
    exact ⟨_, _, _, _, _, run, by decide +kernel⟩

end Kemtls.Records
