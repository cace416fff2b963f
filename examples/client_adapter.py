#!/usr/bin/env python3
"""A small KEMTLS client, as an adapter for the differential test.

    kemtls difftest --against "python3 examples/client_adapter.py"

It has one suite, one group and one KEM, and says so in its capabilities. It is an example of
docs/adapter.md and no library: X25519 is not post-quantum, and it wipes no secret. It needs the
package `cryptography`.
"""

from __future__ import annotations

import hashlib
import hmac
import json
import os
import sys
from collections.abc import Generator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

SUITE, GROUP, KEM, KEM_ID = 0x1301, 0x001D, "DHKEM-X25519", 0x0020
CAPABILITIES = {"suites": [SUITE], "groups": [GROUP], "kems": [KEM], "features": []}

CHANGE_CIPHER_SPEC, ALERT, HANDSHAKE, DATA = 20, 21, 22, 23
CLIENT_HELLO, SERVER_HELLO, ENCRYPTED_EXTENSIONS, CERTIFICATE, FINISHED = 1, 2, 8, 11, 20
NEW_SESSION_TICKET, CERTIFICATE_REQUEST, KEY_UPDATE = 4, 13, 24
SERVER_NAME, GROUPS, SCHEMES, VERSIONS, CA_SCHEMES, KEY_SHARE = 0, 10, 13, 43, 50, 51
ALPN, EARLY_DATA = 16, 42
MAX_RECORD, MAX_MESSAGE, MAX_CHAIN, MAX_EMPTY_RECORDS = 1 << 14, 1 << 17, 32, 32
ZEROS = bytes(32)

Json = dict[str, Any]


class Alert(IntEnum):
    CLOSE_NOTIFY = 0
    UNEXPECTED_MESSAGE = 10
    BAD_RECORD_MAC = 20
    RECORD_OVERFLOW = 22
    BAD_CERTIFICATE = 42
    ILLEGAL_PARAMETER = 47
    UNKNOWN_CA = 48
    DECODE_ERROR = 50
    DECRYPT_ERROR = 51
    PROTOCOL_VERSION = 70
    USER_CANCELED = 90
    MISSING_EXTENSION = 109
    UNSUPPORTED_EXTENSION = 110


class Refusal(Exception):
    """Ends the connection with the alert that is its argument."""


class Unsupported(Exception):
    """A tampered flight can ask for what the capabilities leave out. The case is declined."""


def require(condition: bool, alert: int) -> None:
    if not condition:
        raise Refusal(alert)


def vector(width: int, content: bytes) -> bytes:
    return len(content).to_bytes(width, "big") + content


def codes(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(2, "big") for number in numbers)


@dataclass
class Reader:
    rest: bytes

    def take(self, length: int) -> bytes:
        require(length <= len(self.rest), Alert.DECODE_ERROR)
        taken, self.rest = self.rest[:length], self.rest[length:]
        return taken

    def number(self, width: int) -> int:
        return int.from_bytes(self.take(width), "big")

    def vector(self, width: int, least: int = 0) -> bytes:
        content = self.take(self.number(width))
        require(len(content) >= least, Alert.DECODE_ERROR)
        return content

    def extensions(self) -> list[tuple[int, bytes]]:
        block, found = Reader(self.vector(2)), []
        while block.rest:
            found.append((block.number(2), block.vector(2)))
        return found

    def end(self) -> None:
        require(not self.rest, Alert.DECODE_ERROR)


def extract(salt: bytes, secret: bytes) -> bytes:
    return hmac.digest(salt, secret, "sha256")


def expand(secret: bytes, info: bytes, length: int = 32) -> bytes:
    return bytes(HKDFExpand(SHA256(), length, info).derive(secret))


def expand_label(secret: bytes, label: bytes, context: bytes, length: int = 32) -> bytes:
    return expand(secret, codes(length) + vector(1, b"tls13 " + label) + vector(1, context), length)


def next_stage(stage: bytes, secret: bytes) -> bytes:
    return extract(expand_label(stage, b"derived", hashlib.sha256().digest()), secret)


def agree(own: X25519PrivateKey, public: bytes, alert: Alert) -> bytes:
    try:
        return bytes(own.exchange(X25519PublicKey.from_public_bytes(public)))
    except ValueError:
        raise Refusal(alert) from None


def encapsulate(key: bytes, hpke: Json) -> tuple[bytes, bytes]:
    """The ciphertext and SSs: DHKEM, and then an export (RFC 9180, sections 4.1, 5.1 and 5.3)."""
    ephemeral = X25519PrivateKey.generate()
    ciphertext = ephemeral.public_key().public_bytes_raw()
    head = b"HPKE-v1KEM" + codes(KEM_ID)
    secret = extract(b"", head + b"eae_prk" + agree(ephemeral, key, Alert.BAD_CERTIFICATE))
    shared = expand(secret, codes(32) + head + b"shared_secret" + ciphertext + key)

    head, length = b"HPKE-v1HPKE" + codes(KEM_ID, hpke["kdf"], hpke["aead"]), hpke["export_length"]
    context = b"\0" + extract(b"", head + b"psk_id_hash")
    context += extract(b"", head + b"info_hash" + bytes.fromhex(hpke["info"]))
    exporter = expand(extract(shared, head + b"secret"), codes(32) + head + b"exp" + context)
    info = codes(length) + head + b"sec" + b"server authentication"
    return ciphertext, expand(exporter, info, length)


@dataclass
class TrafficKey:
    secret: bytes
    is_for_data: bool
    sequence: int = 0

    def next_record(self) -> tuple[AESGCM, bytes]:
        iv = int.from_bytes(expand_label(self.secret, b"iv", b"", 12), "big")
        nonce = (iv ^ self.sequence).to_bytes(12, "big")
        self.sequence += 1
        return AESGCM(expand_label(self.secret, b"key", b"", 16)), nonce


class Client:
    def __init__(self, setup: Json) -> None:
        self.setup, self.profile = setup, setup["profile"]
        if not self.profile["hpke"] or self.profile["hpke"]["kdf"] != 1:
            raise Unsupported("a profile without HKDF-SHA256")
        self.state = "Handshaking"
        self.wire = self.data = self.unread = self.fragments = self.transcript = b""
        self.secrets: dict[str, str] = {}
        self.read_key: TrafficKey | None = None
        self.write_key: TrafficKey | None = None
        self.closed = self.peer_closed = self.peer_has_keys = False
        self.empty_records = 0
        self.steps = self.handshake()
        next(self.steps)

    def handshake(self) -> Generator[None, bytes, None]:
        """Each `yield` waits for one message."""
        share = X25519PrivateKey.generate()
        session_id = os.urandom(32) if self.setup["client"]["compatibility_mode"] else b""
        offered = self.send_hello(share, session_id)
        public = self.read_hello(self.expect((yield), SERVER_HELLO), session_id, offered)
        stage = next_stage(extract(ZEROS, ZEROS), agree(share, public, Alert.ILLEGAL_PARAMETER))
        self.read_key = self.derive(stage, "s hs traffic")
        self.write_key = self.derive(stage, "c hs traffic")

        self.read_extensions(self.expect((yield), ENCRYPTED_EXTENSIONS), offered)
        message = yield
        if message[0] == CERTIFICATE_REQUEST:
            raise Unsupported("CertificateRequest")
        key = self.read_certificate(self.expect(message, CERTIFICATE))
        ciphertext, secret = encapsulate(key, self.profile["hpke"])
        self.send_message(self.profile["kem_encapsulation"], b"\0" + vector(2, ciphertext))
        stage = next_stage(stage, secret)
        self.read_key = self.derive(stage, "s ahs traffic")
        self.write_key = self.derive(stage, "c ahs traffic")

        main = next_stage(stage, ZEROS)
        self.send_message(FINISHED, self.verify_data(main, "client"))
        self.write_key = self.derive(main, "c ap traffic")
        due = self.verify_data(main, "server")
        found = self.expect((yield), FINISHED).rest
        require(len(found) == len(due), Alert.DECODE_ERROR)
        require(hmac.compare_digest(found, due), Alert.DECRYPT_ERROR)
        self.read_key = self.derive(main, "s ap traffic")
        self.state = "Connected"
        if (yield)[0] in (KEY_UPDATE, NEW_SESSION_TICKET):
            raise Unsupported("a message after the handshake")
        raise Refusal(Alert.UNEXPECTED_MESSAGE)

    def derive(self, stage: bytes, label: str) -> TrafficKey:
        secret = expand_label(stage, label.encode(), hashlib.sha256(self.transcript).digest())
        self.secrets[label] = secret.hex()
        return TrafficKey(secret, is_for_data=" ap " in label)

    def verify_data(self, main: bytes, role: str) -> bytes:
        key = expand_label(main, bytes.fromhex(self.profile[f"{role}_finished_label"]), b"")
        return hmac.digest(key, hashlib.sha256(self.transcript).digest(), "sha256")

    def send_hello(self, share: X25519PrivateKey, session_id: bytes) -> set[int]:
        entry = codes(GROUP) + vector(2, share.public_key().public_bytes_raw())
        offer = {
            GROUPS: vector(2, codes(GROUP)),
            SCHEMES: vector(2, codes(*self.setup["schemes"])),
            VERSIONS: vector(1, codes(0x0304)),
            KEY_SHARE: vector(2, entry),
        }
        if self.setup["client"]["send_server_name"]:
            name = self.setup["client"]["server_name"].encode()
            offer[SERVER_NAME] = vector(2, b"\0" + vector(2, name))
        if self.setup["ca_schemes"]:
            offer[CA_SCHEMES] = vector(2, codes(*self.setup["ca_schemes"]))
        extensions = b"".join(codes(code) + vector(2, body) for code, body in offer.items())
        start = codes(0x0303) + os.urandom(32) + vector(1, session_id) + vector(2, codes(SUITE))
        self.send_message(CLIENT_HELLO, start + vector(1, b"\0") + vector(2, extensions))
        return set(offer)

    def read_hello(self, hello: Reader, session_id: bytes, offered: set[int]) -> bytes:
        legacy_version, random, echo = hello.number(2), hello.take(32), hello.vector(1)
        if random == hashlib.sha256(b"HelloRetryRequest").digest():
            raise Unsupported("HelloRetryRequest")
        choice = hello.take(3)
        has_block = bool(hello.rest)
        extensions = hello.extensions() if has_block else []
        hello.end()
        require(len(echo) <= 32 and has_block == bool(extensions), Alert.DECODE_ERROR)
        group, public = None, b""
        for code, body in extensions:
            if code in (self.profile["stored_auth_key"], self.profile["early_auth"]):
                raise Unsupported("an extension of PDK")
            require(code != VERSIONS or len(body) == 2, Alert.DECODE_ERROR)
            if code == KEY_SHARE:
                entry = Reader(body)
                group, public = entry.number(2), entry.vector(2, least=1)
                entry.end()

        bodies = dict(extensions)
        require(len(bodies) == len(extensions), Alert.ILLEGAL_PARAMETER)
        require(VERSIONS in bodies and legacy_version == 0x0303, Alert.PROTOCOL_VERSION)
        due = (codes(0x0304), session_id, codes(SUITE) + b"\0")
        require((bodies[VERSIONS], echo, choice) == due, Alert.ILLEGAL_PARAMETER)
        require(set(bodies) <= offered, Alert.UNSUPPORTED_EXTENSION)
        require(set(bodies) <= {VERSIONS, KEY_SHARE}, Alert.ILLEGAL_PARAMETER)
        require(KEY_SHARE in bodies, Alert.MISSING_EXTENSION)
        require(group == GROUP, Alert.ILLEGAL_PARAMETER)
        return public

    def read_extensions(self, message: Reader, offered: set[int]) -> None:
        extensions = message.extensions()
        message.end()
        for code, body in extensions:
            if code in (GROUPS, ALPN, EARLY_DATA):
                raise Unsupported("an extension that it does not read")
            require(code != SERVER_NAME or not body, Alert.DECODE_ERROR)
        found = {code for code, _ in extensions}
        require(len(found) == len(extensions), Alert.ILLEGAL_PARAMETER)
        require(found <= offered, Alert.UNSUPPORTED_EXTENSION)
        require(found <= {SERVER_NAME}, Alert.ILLEGAL_PARAMETER)

    def read_certificate(self, message: Reader) -> bytes:
        context, entries = message.vector(1), Reader(message.vector(3))
        message.end()
        chain, extensions = [], []
        while entries.rest:
            chain.append(entries.vector(3, least=1).hex())
            extensions += entries.extensions()
        require(not context, Alert.ILLEGAL_PARAMETER)
        require(bool(chain), Alert.DECODE_ERROR)
        require(len(chain) <= MAX_CHAIN, Alert.BAD_CERTIFICATE)
        require(not extensions, Alert.UNSUPPORTED_EXTENSION)
        # The case's table stands in for path validation.
        for certified in self.setup["trusted"]:
            if certified["chain"] == chain:
                require(certified["refusal"] is None, certified["refusal"])
                name = self.setup["client"]["server_name"]
                require(name in certified["names"], Alert.BAD_CERTIFICATE)
                return bytes.fromhex(certified["public_key"]["key"])
        raise Refusal(Alert.UNKNOWN_CA)

    def expect(self, message: bytes, message_type: int) -> Reader:
        require(message[0] == message_type, Alert.UNEXPECTED_MESSAGE)
        self.transcript += message
        return Reader(message[4:])

    def send_message(self, message_type: int, body: bytes) -> None:
        message = bytes([message_type]) + vector(3, body)
        self.transcript += message
        self.send(HANDSHAKE, message)

    def send(self, content_type: int, content: bytes) -> None:
        for start in range(0, 0 if self.closed else len(content), MAX_RECORD):
            part = content[start : start + MAX_RECORD]
            if self.write_key is None:
                self.wire += bytes([content_type, 3, 3]) + vector(2, part)
            else:
                header = bytes([DATA, 3, 3]) + codes(len(part) + 17)
                cipher, nonce = self.write_key.next_record()
                self.wire += header + cipher.encrypt(nonce, part + bytes([content_type]), header)

    def close(self, alert: int) -> None:
        self.send(ALERT, bytes([1 if alert == Alert.CLOSE_NOTIFY else 2, alert]))
        self.closed = True

    def receive(self, wire: bytes) -> None:
        self.unread += wire
        try:
            while len(self.unread) >= 5 and self.state != "Failed" and not self.peer_closed:
                header, length = self.unread[:5], int.from_bytes(self.unread[3:5], "big")
                require(CHANGE_CIPHER_SPEC <= header[0] <= DATA, Alert.UNEXPECTED_MESSAGE)
                require(length <= MAX_RECORD + 256 * (header[0] == DATA), Alert.RECORD_OVERFLOW)
                if len(self.unread) < 5 + length:
                    break
                body, self.unread = self.unread[5 : 5 + length], self.unread[5 + length :]
                self.read_content(*self.unprotect(header, body))
        except Refusal as refusal:
            self.close(refusal.args[0])
            self.state = "Failed"

    def unprotect(self, header: bytes, body: bytes) -> tuple[int, bytes]:
        if header[0] != DATA or self.read_key is None:
            allowed = {
                CHANGE_CIPHER_SPEC: body == b"\1" and self.state != "Connected",
                ALERT: not self.peer_has_keys,
                HANDSHAKE: self.read_key is None,
            }
            require(allowed.get(header[0], False), Alert.UNEXPECTED_MESSAGE)
            return header[0], body
        cipher, nonce = self.read_key.next_record()
        try:
            padded = cipher.decrypt(nonce, body, header)
        except InvalidTag:
            raise Refusal(Alert.BAD_RECORD_MAC) from None
        self.peer_has_keys = True
        require(len(padded) <= MAX_RECORD + 1, Alert.RECORD_OVERFLOW)
        inner = padded.rstrip(b"\0")
        require(bool(inner) and ALERT <= inner[-1] <= DATA, Alert.UNEXPECTED_MESSAGE)
        return inner[-1], inner[:-1]

    def read_content(self, content_type: int, content: bytes) -> None:
        takes_data = self.read_key is not None and self.read_key.is_for_data
        require(takes_data if content_type == DATA else bool(content), Alert.UNEXPECTED_MESSAGE)
        require(content_type == HANDSHAKE or not self.fragments, Alert.UNEXPECTED_MESSAGE)
        require(content_type != ALERT or len(content) == 2, Alert.DECODE_ERROR)
        alert = content[1] if content_type == ALERT else None
        if content_type == CHANGE_CIPHER_SPEC or not content or alert == Alert.USER_CANCELED:
            self.empty_records += 1
            require(self.empty_records <= MAX_EMPTY_RECORDS, Alert.UNEXPECTED_MESSAGE)
        elif alert == Alert.CLOSE_NOTIFY and self.state == "Connected":
            self.peer_closed = True
        elif content_type == ALERT:
            self.state, self.closed = "Failed", True
        elif content_type == DATA:
            self.data, self.empty_records = self.data + content, 0
        else:
            self.fragments, self.empty_records = self.fragments + content, 0
            self.read_messages()

    def read_messages(self) -> None:
        while len(self.fragments) >= 4:
            end = 4 + int.from_bytes(self.fragments[1:4], "big")
            require(end <= 4 + MAX_MESSAGE, Alert.DECODE_ERROR)
            if len(self.fragments) < end:
                break
            message, self.fragments = self.fragments[:end], self.fragments[end:]
            changes_key = message[0] in (SERVER_HELLO, CERTIFICATE, FINISHED)
            require(not (changes_key and self.fragments), Alert.UNEXPECTED_MESSAGE)
            self.steps.send(message)

    def answer(self, request: Json) -> Json:
        refused = False
        if request["op"] == "receive":
            self.receive(bytes.fromhex(request["bytes"]))
        elif request["op"] == "write":
            refused = self.closed or self.write_key is None or not self.write_key.is_for_data
            self.send(DATA, b"" if refused else bytes.fromhex(request["bytes"]))
        elif request["op"] == "close":
            self.close(Alert.CLOSE_NOTIFY)
        elif request["op"] != "start":
            raise Unsupported(request["op"])
        reply: Json = {"wire": self.wire.hex(), "data": self.data.hex(), "secrets": self.secrets}
        self.wire, self.data, self.secrets = b"", b"", {}
        return reply | {"state": self.state, "peer_closed": self.peer_closed, "refused": refused}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        reply: Json = {"version": 1, "roles": ["client"], "capabilities": CAPABILITIES}
        try:
            if request["op"] == "start":
                client = Client(request)
            if request["op"] != "hello":
                reply = client.answer(request)
        except Unsupported as lack:
            reply = {"unsupported": str(lack)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
