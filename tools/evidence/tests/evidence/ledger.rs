use std::fs;

use crate::{LEDGER, Toy, assert_mentions};

#[test]
fn a_faulty_ledger_is_refused_with_its_cause() {
    for (find, replace, cause) in [
        ("version = 1", "version = 2", "format version 2"),
        (
            "kemtls/replay",
            "kemtls/secrecy",
            "kemtls/secrecy is listed twice",
        ),
        ("kemtls/replay", "tls/replay", "an id is VARIANT/PROPERTY"),
        ("\"attack\"", "\"unknown\"", "expected is holds or attack"),
        ("\"attack\"", "\"broken\"", "line 22"),
        ("witness = ", "witnes = ", "unknown field `witnes`"),
        (
            "{variant}/honest-run",
            "{variant}/secrecy",
            "is not a witness or an attack",
        ),
        (
            "\"toy.pv\"",
            "\"../toy.pv\"",
            "not a file name inside the proverif folder",
        ),
        (
            "\"toy.pv\"",
            "\"-help.pv\"",
            "not a file name inside the proverif folder",
        ),
        (
            "lemma = \"replay\"",
            "lemma = \"re*\"",
            "not a lemma, query or theorem name",
        ),
        (
            ", lemma = \"replay\"",
            "",
            "tamarin needs a model and a name",
        ),
    ] {
        let error = Toy::new()
            .edit(LEDGER, find, replace)
            .project()
            .ledger()
            .unwrap_err()
            .to_string();
        assert_mentions(&error, cause);
        assert_mentions(&error, "claims.toml");
    }
}

#[test]
fn patterns_are_globs_and_must_select_something() {
    let ledger = Toy::new().project().ledger().unwrap();
    let ids = |pattern| {
        ledger
            .select(pattern)
            .unwrap()
            .iter()
            .map(|claim| claim.id.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("*secrecy"), ["kemtls/secrecy"]);
    assert_eq!(ids("kemtls/[hr]*"), ["kemtls/honest-run", "kemtls/replay"]);
    assert_mentions(
        &ledger.select("pdk/*").unwrap_err().to_string(),
        "no claim matches",
    );
    assert_mentions(&ledger.select("[").unwrap_err().to_string(), "bad pattern");
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let toy = Toy::new();
    for file in [
        LEDGER,
        "models/tamarin/toy.spthy",
        "models/proverif/toy.pv",
        "proofs-notes/results/tamarin/toy.json",
    ] {
        let text = fs::read_to_string(toy.path(file)).unwrap();
        fs::write(
            toy.path(file),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        )
        .unwrap();
    }
    assert_eq!(toy.audit(), "");
}
