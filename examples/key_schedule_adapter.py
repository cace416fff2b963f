#!/usr/bin/env python3
"""The KEMTLS key schedule, as an adapter for the differential test.

    kemtls difftest --against "python3 examples/key_schedule_adapter.py"

It needs only the standard library. docs/adapter.md describes the protocol.
"""

from __future__ import annotations

import hashlib
import hmac
import json
import sys
from dataclasses import dataclass, field
from typing import Any

TLS_AES_256_GCM_SHA384 = 0x1302
MESSAGE_HASH = 254


@dataclass
class Schedule:
    """The transcript so far, and every secret derived so far."""

    hash_name: str
    transcript: bytes = b""
    secrets: dict[str, bytes] = field(default_factory=dict)

    def digest(self, data: bytes) -> bytes:
        return hashlib.new(self.hash_name, data).digest()

    def expand_label(self, secret: bytes, label: bytes, context: bytes) -> bytes:
        """HKDF-Expand-Label to the hash's length, which takes a single block."""
        label = b"tls13 " + label
        info = bytes([0, len(secret), len(label)]) + label + bytes([len(context)]) + context
        return hmac.digest(secret, info + b"\x01", self.hash_name)

    def extract(self, name: str, previous: str | None, kem_secret: bytes | None) -> None:
        zeros = bytes(len(self.digest(b"")))
        salt = zeros
        if previous:
            salt = self.expand_label(self.secrets[previous], b"derived", self.digest(b""))
        self.secrets[name] = hmac.digest(salt, kem_secret or zeros, self.hash_name)

    def derive(self, source: str, *labels: str) -> None:
        for label in labels:
            context = self.digest(self.transcript)
            self.secrets[label] = self.expand_label(self.secrets[source], label.encode(), context)


def key_schedule(request: dict[str, Any]) -> dict[str, bytes]:
    kem = {name: bytes.fromhex(value) for name, value in request["kem_secrets"].items()}
    pdk: bool = request["pdk"]
    schedule = Schedule("sha384" if request["suite"] == TLS_AES_256_GCM_SHA384 else "sha256")

    schedule.extract("Early", None, kem["SSs"] if pdk else None)
    schedule.extract("Handshake", "Early", kem["SSe"])
    if pdk:
        schedule.extract("Main", "Handshake", kem.get("SSc"))
    else:
        schedule.extract("Authenticated Handshake", "Handshake", kem["SSs"])
        schedule.extract("Main", "Authenticated Handshake", kem.get("SSc"))
    for role in ("client", "server"):
        label = bytes.fromhex(request["profile"][f"{role}_finished_label"])
        key = schedule.expand_label(schedule.secrets["Main"], label, b"")
        schedule.secrets[f"{role} finished key"] = key

    for message in request["messages"]:
        sent = (message["from"], message["name"])
        if sent == ("server", "HelloRetryRequest"):
            hello = schedule.digest(schedule.transcript)
            schedule.transcript = bytes([MESSAGE_HASH, 0, 0, len(hello)]) + hello
        schedule.transcript += bytes.fromhex(message["bytes"])

        if sent == ("client", "ClientHello") and pdk:
            schedule.derive("Early", "c e hs traffic", "c e traffic", "e exp master")
        elif sent == ("server", "ServerHello"):
            schedule.derive("Handshake", "c hs traffic", "s hs traffic")
        elif sent == ("client", "KEMEncapsulation"):
            schedule.derive("Authenticated Handshake", "c ahs traffic", "s ahs traffic")
        elif sent == ("client", "Finished"):
            schedule.derive("Main", "c ap traffic")
        elif sent == ("server", "Finished"):
            schedule.derive("Main", "s ap traffic", "exp master")
    schedule.derive("Main", "res master")
    return schedule.secrets


def answer(request: dict[str, Any]) -> dict[str, object]:
    if request["op"] == "hello":
        return {"version": 1, "key_schedule": True}
    if request["op"] == "key_schedule":
        return {"secrets": {name: value.hex() for name, value in key_schedule(request).items()}}
    return {"unsupported": request["op"]}


def main() -> None:
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
