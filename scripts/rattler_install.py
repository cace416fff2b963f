"""Solve and install conda-forge packages: rattler_install.py PREFIX PACKAGE..."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def install_packages(prefix: str, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_packages(sys.argv[1], sys.argv[2:]))
    # Skips the interpreter's shutdown, which rattler's worker threads can race with and crash.
    os._exit(0)
