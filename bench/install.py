"""Installs the peers and makes the data, once, under $RACE_HOME."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from suite import HERE

HOME = Path(os.environ.get("RACE_HOME", Path.home() / ".cache/mrsql-race")).resolve()
DUCKDB = HOME / "env/bin/duckdb"
PYTHON = HOME / "env/bin/python"
CHDB = HOME / "node_modules/chdb"


def install_peers() -> None:
    HOME.mkdir(parents=True, exist_ok=True)
    if not DUCKDB.exists():
        if not shutil.which("micromamba"):
            sys.exit("bench: micromamba is needed, to install DuckDB and Polars from conda-forge")
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", str(HOME / "env"), "--override-channels",
                        "-c", "conda-forge", "duckdb-cli", "polars", "python=3.12"], check=True)
    if not CHDB.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", str(HOME), "chdb"], check=True)


def make_data(name: str, seed: int, scale: float) -> Path:
    recipe = (HERE / "macros.sql").read_text() + (HERE / name / "data.sql").read_text()
    folder = HOME / f"{name}-{seed}-{scale:g}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    if not folder.exists():
        print(f"making {folder}", file=sys.stderr)
        script = f"CREATE MACRO seed() AS {seed}; CREATE MACRO scale() AS {scale};\n{recipe}"
        with tempfile.TemporaryDirectory(dir=HOME) as scratch:
            staging = Path(scratch, "data")
            staging.mkdir()
            subprocess.run([DUCKDB, "-bail"], input=script, text=True, cwd=staging, check=True)
            staging.rename(folder)
    return folder


def build_plugin(folder: Path) -> Path:
    plugin = folder / "plugin.so"
    subprocess.run(["cc", "-O3", "-shared", "-fPIC", f"-I{HERE.parent / 'udf'}", "-o", str(plugin),
                    str(HERE / "plugin.c")], check=True)
    return plugin
