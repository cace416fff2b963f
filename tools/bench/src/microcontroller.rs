//! The client on a Cortex-M4: records a handshake, and has impl/embedded replay it under qemu.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use kemtls::pki_types::{CertificateDer, ServerName, UnixTime};
use kemtls::provider::{Purpose, Random};
use kemtls::verify::{PeerKey, ServerCertVerifier};
use kemtls::{Error, Variant};
use object::{Object, ObjectSection, ObjectSymbol};

use crate::exchange::{RESPONSE, Wire};
use crate::report::{Report, Table};
use crate::row;
use crate::setup::{Algorithms, Pki};

const QEMU: &str = "qemu-system-arm";
/// The board's RAM. The firmware uses the start of it.
const RAM_START: u64 = 0x2100_0000;
const RAM_SIZE: usize = 16 << 20;
/// What the RAM holds before the firmware starts.
const PAINT: u8 = 0xA5;

const COLUMNS: &[&str] = &[
    "algorithms",
    "handshake",
    "flash",
    "stack",
    "heap",
    "ram",
    "instructions",
    "key_generation",
    "encapsulation",
    "decapsulation",
    "signature_check",
];

pub fn run(report: &mut Report) -> Result<()> {
    if Command::new(QEMU).arg("--version").output().is_err() {
        report.skip("microcontroller", format!("{QEMU} is not on PATH"));
        return Ok(());
    }
    let images = build()?;
    let mut table = Table::new("microcontroller", COLUMNS);
    for (algorithms, level, ca_scheme) in [
        (Algorithms::LEVEL_1, 512, 0x0904),
        (Algorithms::LEVEL_3, 768, 0x0905),
    ] {
        for (variant, kind) in [
            (Variant::Kemtls, "full"),
            (Variant::KemtlsMutual, "full"),
            (Variant::Pdk, "pdk"),
            (Variant::PdkMutual, "pdk"),
        ] {
            let folder = report.path(&format!("microcontroller/{variant}-{level}"));
            let image = images.join(format!("{kind}-{level}"));
            let expected = record(&folder, variant, algorithms, ca_scheme)?;
            let (printed, ram) = emulate(&image, &folder)?;
            ensure!(
                fs::read(folder.join("to-server"))? == expected,
                "the {variant} firmware sent other bytes than the host's client"
            );
            let field = |name| {
                printed
                    .get(name)
                    .with_context(|| format!("the firmware printed no {name}"))
            };
            ensure!(
                *field("variant")? == variant.to_string()
                    && field("response")?.parse() == Ok(RESPONSE.len()),
                "the {variant} firmware ran another exchange"
            );
            let Footprint {
                flash,
                statics,
                stack,
                heap,
            } = Footprint::read(&fs::read(&image)?, &ram)?;
            let mut row = row![
                algorithms.name(),
                variant.to_string(),
                flash,
                stack,
                heap,
                statics + stack + heap
            ];
            for name in ["everything"].iter().chain(&COLUMNS[row.len() + 1..]) {
                row.push(field(name)?.parse::<u64>()?.into());
            }
            table.push(row);
        }
    }
    report.add(&table);
    Ok(())
}

/// Returns the folder with the firmware images.
fn build() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let script = root.join("impl/embedded/cross");
    let status = Command::new(&script)
        .arg("build")
        .status()
        .with_context(|| format!("cannot run {}", script.display()))?;
    ensure!(status.success(), "the firmware did not build");
    Ok(root.join("target/embedded/thumbv7em-none-eabi/release"))
}

/// Keeps what another generator gives.
struct RecordingRandom(Arc<dyn Random>, Mutex<Vec<u8>>);

impl Random for RecordingRandom {
    fn fill(&self, purpose: Purpose, bytes: &mut [u8]) -> Result<(), Error> {
        self.0.fill(purpose, bytes)?;
        self.1
            .lock()
            .expect("no holder panics")
            .extend_from_slice(bytes);
        Ok(())
    }
}

/// Offers one CA signature, as the firmware does.
struct OneScheme(Arc<dyn ServerCertVerifier>, [u16; 1]);

impl ServerCertVerifier for OneScheme {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
    ) -> Result<PeerKey, Error> {
        self.0.verify_server_cert(leaf, intermediates, name)
    }

    fn signature_schemes(&self) -> &[u16] {
        &self.1
    }
}

/// Writes the firmware's input, and returns what the client sent. The keys are thrown away.
fn record(
    folder: &Path,
    variant: Variant,
    algorithms: Algorithms,
    ca_scheme: u16,
) -> Result<Vec<u8>> {
    let pki = Pki::generate(algorithms, algorithms.kem.into())?;
    let (mut client, server) = pki.kemtls_configs(variant, algorithms.group)?;
    let random = Arc::new(RecordingRandom(client.provider.random, Mutex::default()));
    client.provider.random = random.clone();
    client.provider.auth_kems = vec![algorithms.kem.auth_kem()];
    kemtls::crypto::seed_encapsulation(&mut client.provider);
    client.verifier = Arc::new(OneScheme(client.verifier, [ca_scheme]));

    fs::create_dir_all(folder)?;
    let write = |name, bytes: &[u8]| fs::write(folder.join(name), bytes);
    let last = |bytes: &[u8], count| bytes[bytes.len() - count..].to_vec();
    write("root.der", &pki.root)?;
    write("now", &UnixTime::now().as_secs().to_be_bytes())?;
    if client.stored_key.is_some() {
        let spki = pki.server.key.public_key_der();
        write("server.spki", spki)?;
        write(
            "server.key",
            &last(spki, algorithms.kem.auth_kem().kem().sizes().public_key),
        )?;
    }
    if client.identity.is_some() {
        write("client.der", &pki.client.chain[0])?;
        write("client.spki", pki.client.key.public_key_der())?;
        write("client.seed", &last(pki.client.key.secret_pkcs8_der(), 64))?;
    }
    let mut wire = Wire::new();
    wire.exchange(&(client, server).into())?;
    let sent_by = |side| {
        wire.flights()
            .skip(side)
            .step_by(2)
            .collect::<Vec<_>>()
            .concat()
    };
    write("random", &random.1.lock().expect("no holder panics"))?;
    write("from-server", &sent_by(1))?;
    write("to-server", &[])?;
    Ok(sent_by(0))
}

/// Returns the names and values that the firmware printed, and the RAM as it left it.
fn emulate(image: &Path, folder: &Path) -> Result<(BTreeMap<String, String>, Vec<u8>)> {
    let ram_file = folder.join("ram");
    fs::write(&ram_file, vec![PAINT; RAM_SIZE])?;
    let output = Command::new("timeout")
        .args([
            "120",
            QEMU,
            "-machine",
            "mps2-an386,memory-backend=ram",
            "-object",
        ])
        .arg(format!(
            "memory-backend-file,id=ram,mem-path=ram,share=on,size={RAM_SIZE}"
        ))
        .args([
            "-display", "none", "-nic", "none", "-serial", "none", "-monitor", "none",
        ])
        .args([
            "-icount",
            "shift=0",
            "-semihosting-config",
            "enable=on,target=native",
            "-kernel",
        ])
        .arg(image)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .context("cannot run `timeout`")?;
    let ram = fs::read(&ram_file)?;
    fs::remove_file(&ram_file)?;
    let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
    ensure!(
        output.status.success(),
        "{} failed ({}): {complaint}",
        image.display(),
        output.status
    );
    let printed = String::from_utf8(output.stdout)?;
    let fields = printed.lines().filter_map(|line| line.split_once(' '));
    Ok((
        fields
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
        ram,
    ))
}

/// In bytes.
struct Footprint {
    flash: usize,
    statics: usize,
    stack: usize,
    /// Up to the highest address that was used, so fragmentation counts.
    heap: usize,
}

impl Footprint {
    fn read(elf: &[u8], ram: &[u8]) -> Result<Self> {
        /// A flag lies behind the buffer.
        const HEAP_TRAILER: usize = 16;
        let elf = object::File::parse(elf)?;
        let size = |names: &[&str]| -> usize {
            names
                .iter()
                .filter_map(|name| elf.section_by_name(name))
                .map(|section| section.size() as usize)
                .sum()
        };
        let symbol = |name| -> Result<(usize, usize)> {
            let symbol = elf
                .symbols()
                .find(|symbol| symbol.name().is_ok_and(|own| own.contains(name)));
            let symbol = symbol.with_context(|| format!("the firmware has no symbol {name}"))?;
            Ok((
                (symbol.address() - RAM_START) as usize,
                symbol.size() as usize,
            ))
        };
        let (heap_start, heap_size) = symbol("KEMTLS_HEAP")?;
        let stack = &ram[symbol("_stack_end")?.0..symbol("_stack_start")?.0];
        let untouched = stack.iter().take_while(|&&byte| byte == PAINT).count();
        ensure!(untouched > 0, "the firmware ran out of stack");
        // The heap starts as zeros, and the allocator writes a header behind its highest block.
        let heap = ram[heap_start..][..heap_size - HEAP_TRAILER]
            .iter()
            .rposition(|&byte| byte != 0);
        Ok(Self {
            flash: size(&[".vector_table", ".text", ".rodata", ".data"]),
            statics: size(&[".data", ".bss", ".uninit"]) - heap_size,
            stack: stack.len() - untouched,
            heap: heap.context("the firmware never used its heap")? + 1,
        })
    }
}
