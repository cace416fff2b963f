import Proofs.Records.Frames

/-! # What one record, or one message taken out, does to the reader -/

namespace Kemtls.Records

open kemtls_spec output endpoint record record.protection record.reader record.reassembly

variable {B : Type} {limits : Limits} {before : Reader B}

/-- `content` is that of a record of type `type`, which ends at `length`. -/
structure Took (before : Reader B) (type : u8) (content : List u8) (length : usize) (after : Reader B) (arrival : Arrival) :
    Prop where
  key : after.protection = before.protection
  closed : after.closed = before.closed
  fragments : after.fragments = before.fragments ++ if type = HANDSHAKE then content else []
  held : ∀ part ∈ after.held,
    part ∈ before.held ∨ type = APPLICATION_DATA ∧ epoch_of.fn before.protection = .EarlyData ∧ part = content
  alert : ∀ description, arrival = .Alert description → after.fragments = []
  data : ∀ count, arrival = .Data count →
    type = APPLICATION_DATA ∧ epoch_of.fn before.protection = .Application ∧ count = length

theorem is_early_data_iff {epoch} : is_early_data.fn epoch = true ↔ epoch = .EarlyData := by
  cases epoch <;> simp [is_early_data.fn]

theorem is_application_iff {epoch} : is_application.fn epoch = true ↔ epoch = .Application := by
  cases epoch <;> simp [is_application.fn]

theorem read_content_spec {type buffer length} (known : type = ALERT ∨ type = HANDSHAKE ∨ type = APPLICATION_DATA) :
    Post (read_content.fn limits before type buffer length) fun read =>
      Took before type (buffer.val.toList.take length.toNat) length read._0 read._1 := by
  walk [read_content.fn, reader.read_alert.fn, read_data.fn, hold_early_data.fn, count_empty_record.fn]
  all_goals
    simp only [Bool.or_eq_true, beq_iff_eq, is_early_data_iff, is_application_iff, List.isEmpty_iff] at *
    constructor <;> grind [add_fragment.fn]

structure Read (before : Reader B) (record : Record) (after : Reader B) (arrival : Arrival) : Prop where
  key : key_of.fn after.protection = key_of.fn before.protection
  closed : after.closed = before.closed
  fragments : after.fragments = before.fragments ++ contentOf HANDSHAKE (key_of.fn before.protection) (.Record record)
  held : ∀ part ∈ after.held, part ∈ before.held ∨ ∃ key inner, key_of.fn before.protection = .Some key ∧
    key.epoch = .EarlyData ∧ record = .Decrypted inner ∧ part = contentOf APPLICATION_DATA (.Some key) (.Record record)
  alert : ∀ description, arrival = .Alert description → after.fragments = []
  data : ∀ count, arrival = .Data count → ∃ key inner, key_of.fn before.protection = .Some key ∧
    key.epoch = .Application ∧ record = .Decrypted inner ∧
    base.buffer.lastNonzero inner.val.toList = .Some ⟨count, APPLICATION_DATA⟩

theorem read_decrypted_spec {inner} :
    Post (read_decrypted.fn limits before inner) fun read => Read before (.Decrypted inner) read._0 read._1 := by
  walk [read_decrypted.fn]
  have known {type : u8} (range : (decide (ALERT ≤ type) && decide (type ≤ APPLICATION_DATA)) = true) :
      type = ALERT ∨ type = HANDSHAKE ∨ type = APPLICATION_DATA := by
    simp only [Bool.and_eq_true, decide_eq_true_eq] at range
    change 21 ≤ type ∧ type ≤ 23 at range
    change type = 21 ∨ type = 22 ∨ type = 23
    grind
  obtain ⟨key, closed, fragments, held, alert, data⟩ := read_content_spec (known ‹_›) _ ‹_›
  have present := ‹before.protection = _›
  have last := ‹base.buffer.lastNonzero _ = _›
  simp only [epoch_of.fn] at key fragments held data
  refine ⟨?_, closed, ?_, ?_, alert, ?_⟩ <;> simp only [key, present, key_of_some, contentOf, last]
  · exact fragments
  · exact fun part kept => (held part kept).imp_right fun ⟨type, early, same⟩ => ⟨_, _, rfl, early, rfl, by simp [type, same]⟩
  · intro count arrived
    obtain ⟨type, application, rfl⟩ := data count arrived
    exact ⟨_, _, rfl, application, rfl, type ▸ last⟩

theorem read_record_spec {waiting record} :
    Post (read_record.fn limits waiting before record) fun read => Read before record read._0 read._1 := by
  have other {type body key} (differs : type ≠ HANDSHAKE) :
      contentOf (B := B) HANDSHAKE key (.Record (.Plaintext type body)) = [] := by cases key <;> simp [contentOf, differs]
  obtain ⟨type, body⟩ | inner | length := record
  · walk [read_record.fn, read_change_cipher_spec.fn, count_empty_record.fn, read_plaintext_alert.fn,
      read_plaintext_handshake.fn]
    · obtain rfl : type = CHANGE_CIPHER_SPEC := eq_of_beq ‹_›
      exact ⟨rfl, rfl, by simp +decide [other], fun _ => .inl, vacuous, vacuous⟩
    · obtain rfl : type = ALERT := eq_of_beq ‹_›
      obtain ⟨key, closed, fragments, held, alert, data⟩ := read_content_spec (.inl rfl) _ ‹_›
      exact ⟨congrArg _ key, closed, by simp +decide [fragments, other], fun _ kept => .inl (by simpa +decide using held _ kept),
        alert, fun _ arrived => absurd (data _ arrived).1 (by decide)⟩
    · obtain ⟨key, closed, fragments, held, alert, data⟩ := read_content_spec (.inr (.inl rfl)) _ ‹_›
      obtain ⟨rfl, none⟩ : type = HANDSHAKE ∧ before.protection = .None := by
        have checked := ‹(type == HANDSHAKE && _) = true›
        revert checked
        cases before.protection <;> simp
      have whole := toNat_size (items := body.val.toList) body.size_lt_usizeSize
      exact ⟨congrArg _ key, closed, by rw [fragments, whole, List.take_length, none]; rfl,
        fun _ kept => .inl (by simpa +decide using held _ kept), alert, fun _ arrived => absurd (data _ arrived).1 (by decide)⟩
  · exact read_decrypted_spec
  · walk [read_record.fn, skip.fn]
    exact ⟨rfl, rfl, by simp [contentOf], fun _ => .inl, vacuous, vacuous⟩

theorem first_message_splits {fragments message} (found : first_message.fn limits fragments = .Some (.Ok message)) :
    fragments = message.raw ++ message.rest := by
  have some {T U : Type} {first : Maybe T} {next : T → Maybe U} {value} (both : first.andThen next = .Some value) :
      ∃ middle, first = .Some middle ∧ next middle = .Some value := by
    cases first
    · exact ⟨_, rfl, both⟩
    · cases both
  obtain ⟨_, -, found⟩ := some found
  obtain ⟨_, -, found⟩ := some found
  split at found
  · obtain ⟨_, taken, ⟨⟩⟩ := some found
    split at taken <;> cases taken
    exact (List.take_append_drop ..).symm
  · cases found

theorem next_message_splits {settings} {now : Endpoint B} {message}
    (found : messages.next_message.fn settings now = .Some (.Ok message)) :
    now.reader.fragments = message.raw ++ message.rest := by
  unfold messages.next_message.fn at found
  split at found
  · split at found <;> cases found
    exact first_message_splits ‹_›
  · exact first_message_splits found

end Kemtls.Records
