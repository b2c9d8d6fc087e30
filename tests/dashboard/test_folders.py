"""What a visitor can read and write on the server."""

import tomllib

import pytest
import streamlit

from genomil.core.errors import InputError
from genomil.core.paths import MODELS, ROOT
from genomil.dashboard import catalog, server_files, settings
from genomil.dashboard.models import cards, model_store
from genomil.io.limits import UPLOAD_BYTES
from genomil.mutations import Upload


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv(settings.DATA_DIR, str(tmp_path / "data"))
    monkeypatch.setenv(settings.ALLOW, "paths")
    return tmp_path / "data"


def uploaded_model(name):
    folder = MODELS / "msi"
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [Upload(f"{name}/{path.relative_to(folder)}", path.read_bytes()) for path in files]


def test_a_bare_streamlit_run_is_private():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert settings.is_loopback(config["server"]["address"])
    assert config["server"]["maxUploadSize"] * 2**20 == UPLOAD_BYTES
    assert (config["browser"]["gatherUsageStats"], config["client"]["showErrorDetails"]) == (False, "none")


@pytest.mark.parametrize(
    ("address", "allow", "expected"),
    [
        ("127.0.0.1", None, ["paths", "training", "models"]),
        ("0.0.0.0", None, []),
        (None, None, []),
        ("0.0.0.0", "training", ["training"]),
        ("localhost", "none", []),
    ],
)
def test_powers_are_off_beyond_loopback_unless_turned_on(monkeypatch, address, allow, expected):
    monkeypatch.setattr(streamlit, "get_option", {"server.address": address}.get)
    monkeypatch.setenv(settings.ALLOW, allow) if allow else monkeypatch.delenv(settings.ALLOW)
    assert list(filter(settings.allowed, settings.POWERS)) == expected


def test_only_files_inside_the_named_folders_are_listed(home, tmp_path, monkeypatch):
    outside = tmp_path / "outside"
    for path in outside / "a.maf", home / "runs" / "B.MAF", home / "models" / "c.maf", home / ".d.maf":
        path.parent.mkdir(exist_ok=True)
        path.touch()
    (home / "link.maf").symlink_to(outside / "a.maf")
    (home / "linked").symlink_to(outside)
    assert list(server_files.listing([".maf"])) == ["runs/B.MAF"]
    monkeypatch.setenv(settings.READ_DIRS, str(outside))
    assert {path.name for path in server_files.listing([".maf"]).values()} == {"a.maf", "B.MAF", "link.maf"}
    monkeypatch.setenv(settings.ALLOW, "none")
    assert not server_files.listing([".maf"])


def test_an_added_model_is_listed_without_stray_files_and_never_overwritten(home):
    folder = model_store.add([*uploaded_model("copy"), Upload("copy/run.py", b"print()")])
    assert not (folder / "run.py").exists()
    assert [entry.name for entry in catalog.models() if not entry.shipped] == ["own/copy"]
    with pytest.raises(InputError, match="named copy already"):
        model_store.add(uploaded_model("copy"))


def test_an_added_model_cannot_write_outside_its_folder(home):
    with pytest.raises(InputError, match="leads out"):
        model_store.add([*uploaded_model("copy"), Upload("copy/../../stray.json", b"{}")])
    assert not list(home.iterdir())
    assert model_store.place_for("../../up").parent == home / "models"


def test_a_damaged_folder_is_named_and_not_offered(home):
    (home / "models" / "broken").mkdir(parents=True)
    (home / "models" / "broken" / "model.json").write_text("{")
    assert all(entry.shipped for entry in catalog.models())
    assert catalog.refused() == ["Model broken is damaged: its model.json cannot be read."]


def test_a_card_can_hold_no_image():
    assert cards.inert("# T\n![a](http://x.invalid)\n[b]: y") == "## T\n![a] (http://x.invalid)\n[b] : y"
