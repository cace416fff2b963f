import Proofs.Safety.Hellos

/-! # Each step makes one of the moves that `Advances` allows -/

namespace Kemtls

open kemtls_spec handshake output

variable {B : Type} {c : Primitives B} {raw : B}

attribute [local simp] Advances ValidFinished finishedMac key_schedule.verify_data.fn

theorem Advances.failed {profile peer answer before} : Advances c profile peer raw answer before .failed := by
  simp

namespace Client

open client

theorem Greets.advances {used offer answer next} (greets : Greets c used offer raw answer next) :
    Advances c used .Server raw answer .hello (phase next) := by
  cases next <;> trivial

theorem receive_advances {config coins state message} (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) fun next =>
      Advances c config.profile .Server raw (sent next._1) (phase state) (phase next._0) := by
  walk [receive.fn, parameters.read_encrypted_extensions.fn, parameters.read_certificate_request.fn,
    finish.C2_encapsulate_to_server.fn, finish.answer_request.fn, finish.read_encapsulation.fn,
    finish.C3_send_finished.fn, finish.C4_confirm_server.fn, finish.C2P_confirm_server.fn, finish.end_early_data.fn,
    finish.send_end_of_early_data.fn, verify_finished.fn, send_finished.fn, send.fn]
  · exact (read_hello_greets decoded _ ‹_›).advances
  all_goals first | exact ⟨rfl, _, decoded, ‹_›⟩ | simp

end Client

namespace Server

open server

theorem Greets.advances {used state answer next} (greets : Greets c used raw answer state next) :
    Advances c used .Client raw answer .hello (phase next) := by
  cases next
  case Connected => cases greets <;> contradiction
  all_goals trivial

theorem receive_advances {config coins state message} (decoded : c.decode config.profile raw = .Some message) :
    Post (receive.fn c config coins state message raw) fun next =>
      Advances c config.profile .Client raw (sent next._1) (phase state) (phase next._0) := by
  walk [receive.fn, finish.S2_decapsulate.fn, finish.read_certificate.fn, finish.S3_encapsulate_to_client.fn,
    finish.send_encapsulation.fn, finish.S4_confirm_client.fn, finish.S2P_confirm_client.fn, verify_finished.fn,
    send_finished.fn, send.fn]
  · exact (read_hello_greets _ ‹_›).advances
  · exact (read_second_hello_greets _ ‹_›).advances
  · exact (read_early_certificate_greets _ ‹_›).advances
  all_goals first | exact ⟨rfl, _, decoded, ‹_›⟩ | simp [finish.end_early_data.fn]

end Server

end Kemtls
