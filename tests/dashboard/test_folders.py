"""What a visitor can read and write on the server."""

import tomllib
from contextlib import suppress

import pytest
import streamlit

from genomil.core.errors import InputError
from genomil.core.paths import MODELS, ROOT
from genomil.dashboard import catalog, server_files, settings
from genomil.dashboard.models import cards, model_store
from genomil.folders import building
from genomil.io.limits import UPLOAD_BYTES
from genomil.mutations import Upload


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv(settings.DATA_DIR, str(tmp_path / "data"))
    monkeypatch.setenv(settings.ALLOW, "paths,models")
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
    assert own_models() == ["own/copy"]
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
    ((folder, problem),) = catalog.refused().items()
    assert problem == "Model broken is damaged: its model.json cannot be read."
    model_store.remove(folder)
    assert not catalog.refused()


def own_models():
    return [entry.name for entry in catalog.models() if not entry.shipped]


def test_a_folder_is_offered_just_while_it_is_whole():
    folder = model_store.add(uploaded_model("copy"))
    whole = (file := folder / "predictions.parquet").read_bytes()
    for content, expected in (whole[:100], []), (whole, ["own/copy"]), (b"", []):
        file.write_bytes(content)
        assert own_models() == expected


@pytest.mark.parametrize(("allow", "shown"), [("none", 0), ("paths", 0), ("models", 1), ("training", 1)])
def test_own_models_and_leftovers_are_hidden_unless_allowed(home, monkeypatch, allow, shown):
    model_store.add(uploaded_model("copy"))
    for name in "empty", "stopped.partial":
        (home / "models" / name).mkdir()
    monkeypatch.setenv(settings.ALLOW, allow)
    assert [len(own_models()), len(catalog.refused()), len(catalog.unfinished())] == [shown] * 3


def test_a_stopped_run_can_be_removed_but_not_a_running_one(home):
    with suppress(KeyboardInterrupt), building(home / "models" / "run", kind="mil", title="", key="k"):
        with pytest.raises(InputError, match="Another run is writing run"):
            model_store.remove(*catalog.unfinished())
        (home / "models" / "run.partial" / "k" / "fold0").mkdir()
        raise KeyboardInterrupt
    model_store.remove(*catalog.unfinished())
    assert not list((home / "models").iterdir())


def test_a_card_can_hold_no_image():
    assert cards.inert("# T\n![a](http://x.invalid)\n[b]: y") == "## T\n![a] (http://x.invalid)\n[b] : y"
