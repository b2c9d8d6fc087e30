"""What the app was started with: its folders, and what visitors may do."""

import ipaddress
import os
from pathlib import Path

DATA_DIR, READ_DIRS, ALLOW = "GENOMIL_DATA_DIR", "GENOMIL_READ_DIRS", "GENOMIL_ALLOW"
DEVICE = "GENOMIL_DEVICE"
POWERS = {
    "paths": "Reading files on the server",
    "training": "Training",
    "models": "Adding and removing models",
}


def data_dir() -> Path:
    """It may not exist yet."""
    return Path(os.environ.get(DATA_DIR) or "~/genomil-data").expanduser().resolve()


def models_dir() -> Path:
    return data_dir() / "models"


def readable_dirs() -> list[Path]:
    """The only folders whose files a visitor can choose."""
    others = filter(None, os.environ.get(READ_DIRS, "").split(os.pathsep))
    return [data_dir(), *(Path(folder).resolve() for folder in others)]


def device() -> str:
    return os.environ.get(DEVICE, "auto")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def allowed(power: str) -> bool:
    """Whether visitors have one of `POWERS`: all of them on loopback, else only those turned on."""
    from streamlit import get_option

    granted = os.environ.get(ALLOW)
    return is_loopback(get_option("server.address")) if granted is None else power in granted.split(",")


def refusal(power: str) -> str:
    return f"{POWERS[power]} is off on this shared server. Whoever runs it can turn that on."
