import Proofs.Codec.Format

/-! # A reader for HkdfLabel, which the specification only writes -/

namespace Kemtls.Codec

open kemtls_spec base.bytes codec.vectors

noncomputable def readHkdfLabel (info : Bytes) : Maybe (Bytes × Bytes × u16) :=
  (takeU16 info).andThen fun length =>
  (take_opaque.fn 6 MAX_8 length._1).andThen fun label =>
  (take_opaque.fn 0 MAX_8 label._1).andThen fun context =>
    .Some (label._0.drop "tls13 ".length, context._0, length._0)

theorem read_hkdf_label {label context length info} : kdf.hkdf_label.fn label context length = .Some info →
    readHkdfLabel info = .Some (label, context, length) := by
  steps_of [kdf.hkdf_label.fn, opaque_format.put_eq_some]
  replay [readHkdfLabel, show "tls13 ".length = 6 by decide]

end Kemtls.Codec
