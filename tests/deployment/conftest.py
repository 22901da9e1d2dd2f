import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def pip(environment, *arguments):
    subprocess.run([environment / "bin" / "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="package")
def installed(tmp_path_factory):
    """Give an environment outside the checkout, with only a built wheel and what it asks for."""
    folder = tmp_path_factory.mktemp("installed")
    environment = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pip(environment, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    pins = ROOT / "requirements.txt"
    pip(environment, "install", "--no-compile", "--constraint", pins, *folder.glob("*.whl"))
    return environment
